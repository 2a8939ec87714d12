"""A phonotactic grammar and its scores as a document, for the report and the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from phonolearn.data.text import counted
from phonolearn.induction.phonotactics.grammar import Weighted
from phonolearn.results.document import Block, Figure, Heading, Items, Paragraph, Table
from phonolearn.results.phonotactics import Phonotactics
from phonolearn.results.ratings import FEWEST_FORMS, Scores, violated

MOST_ROWS = 1000  # of scores in the report
MOST_VIOLATIONS = 3  # of a word in the terminal


def summary(result: Phonotactics) -> str:
    tiers = f"The tiers are {'; '.join(result.tiers)}." if result.tiers else "No tier was needed."
    tiers = f"The one tier is {result.tiers[0]}." if len(result.tiers) == 1 else tiers
    count = len(result.constraints)
    return (
        f"{count} constraint{' was' if count == 1 else 's were'} learned from "
        f"{counted(result.words, 'different word')}. {tiers} "
        f"The mean log probability of a word is {result.log_likelihood:.3f}."
    )


def agreement(scores: Scores) -> Iterator[Block]:
    if found := scores.correlation:
        yield Paragraph(
            f"Over {found.forms:,} rated forms, Spearman's ρ between score and rating is "
            f"{found.spearman:.3f} (95% interval {found.low:.3f} to {found.high:.3f}), and "
            f"Pearson's r is {found.pearson:.3f}."
        )
    elif scores.ratings:
        yield Paragraph(
            f"There is no correlation to report. It takes {FEWEST_FORMS} rated forms, with some "
            "difference among their scores and among their ratings."
        )


def constraint_table(constraints: Sequence[Weighted]) -> Table:
    rows = [
        (
            weighted.name,
            f"{weighted.weight:.2f}",
            f"{weighted.observed:,.0f}",
            f"{weighted.expected:,.0f}",
        )
        for weighted in constraints
    ]
    return Table(("constraint", "weight", "observed", "expected"), rows)


def score_table(scores: Scores, most_violations: int | None = None) -> Table:
    rows = []
    for scored in scores.scores:
        rating = f"{scores.ratings[scored.form]:.4g}" if scored.form in scores.ratings else ""
        shown = [rating] if scores.ratings else []
        rows.append((scored.form, f"{scored.score:.2f}", *shown, violated(scored, most_violations)))
    return Table(("form", "score", *(["rating"] if scores.ratings else []), "violations"), rows)


def brief_scores(scores: Scores) -> Iterator[Block]:
    yield score_table(scores, MOST_VIOLATIONS)
    yield from agreement(scores)


def brief(result: Phonotactics) -> Iterator[Block]:
    yield Paragraph(summary(result))
    if result.constraints:
        yield from (Heading("Constraints"), constraint_table(result.constraints))
    if result.scores:
        yield Heading("Scores")
        yield from brief_scores(result.test)


def report(result: Phonotactics) -> list[Block]:
    blocks: list[Block] = [Heading(f"The phonotactics of {PurePath(result.file).name}", 1)]
    blocks.append(Paragraph(summary(result)))
    if result.problems:
        blocks.append(Items([str(problem) for problem in result.problems]))
    if result.test.ratings:
        blocks += [Heading("Scores and ratings"), *agreement(result.test)]
        blocks.append(Figure(result.plot("ratings"), "ratings", "Ratings against scores"))
    if result.constraints:
        legend = (
            "# is the edge of a word, and [] is any segment. A feature with α has the same value "
            "in both places, and with -α another. On a tier, all other segments are skipped. "
            "Sonority runs from 1 for stops, through fricatives, nasals and liquids, to 5 for "
            "glides. Observed counts the violations in the list, and expected those that it would "
            "have with no constraints. In both, a word counts as its frequency to the power "
            f"{result.settings.frequency_power:g}."
        )
        blocks += [Heading("Constraints"), Figure(result.plot("weights"), "weights", "The weights")]
        blocks += [Paragraph(legend, aside=True), constraint_table(result.constraints)]
    if result.scores:
        table = score_table(result.test)
        legend = "A score is 0 less marks × weight for each constraint, so higher is better."
        if len(table.rows) > MOST_ROWS:
            legend += f" These are the first {MOST_ROWS:,}; scores.csv has them all."
        blocks += [Heading("Scores"), Paragraph(legend, aside=True)]
        blocks.append(table._replace(rows=table.rows[:MOST_ROWS]))
    settings = ", ".join(f"{name} = {value}" for name, value in vars(result.settings).items())
    provenance = f"phonolearn {result.version}; seed {result.seed}; {settings}."
    return [*blocks, Paragraph(provenance, aside=True)]
