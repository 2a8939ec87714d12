"""The whole argument for a solution, or against there being one, as a document."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from phonolearn.analysis.forced import ForcedRankings
from phonolearn.analysis.pairs import Pair
from phonolearn.analysis.proofs import Proof
from phonolearn.analysis.remedies import MOST_CANDIDATES
from phonolearn.analysis.solve import Solution
from phonolearn.analysis.wording import INCOMPLETE, RankingCondition, bit_names, listed, other_forms
from phonolearn.data.bits import members
from phonolearn.data.files import refuse_unwritable, write_files
from phonolearn.data.text import counted
from phonolearn.phonology.forms import ABSENT
from phonolearn.results.document import (
    Block,
    Column,
    Figure,
    Heading,
    Items,
    Paragraph,
    PrintedCell,
    PrintedRow,
    PrintedTableau,
    Table,
    stars,
)
from phonolearn.theories.dataset import Dataset

FILES = ("argument.html", "argument.tex", "argument.docx")
FIGURES = ("forced", "needed")
MOST_PROOFS, MOST_ROWS, ROWS_OF_A_SUMMARY = 300, 2_000, 24
_LEGEND = (
    "☞ is the winner. W marks a constraint that prefers it to the rival, and L one that prefers "
    "the rival. Some W must outrank every L. A solid line says that the constraint on its left "
    "must outrank the one on its right, and a dashed line claims nothing. ! is the fatal mark "
    "with the constraints in this order, and the shaded cells come too late to matter. "
    "Constraints on which the candidates tie are left out."
)
_NO_REMEDY = "No single constraint in the catalogue was found to end it, so write one of your own."
_NOT_SOUGHT = (
    "The catalogue was not searched for one. That takes a theory file, the metrical theory, or a "
    f"table of up to {MOST_CANDIDATES:,} candidates in the IPA with no lexicon."
)


def _verdict(pair: Pair, k: int) -> str:
    return "W" if pair.erc[0] >> k & 1 else "L" if pair.erc[1] >> k & 1 else ""


def _deciding(pairs: Sequence[Pair], order: Sequence[int]) -> list[int]:
    return [k for k in order if any(_verdict(pair, k) for pair in pairs)]


def _columns(solution: Solution, kept: Sequence[int], forced: ForcedRankings) -> list[Column]:
    theory = solution.dataset.theory
    names, plain = bit_names(theory), theory.constraints * len(theory.strata)
    return [
        Column(plain[k], None, k == after or (names[k], names[after]) in forced.pairs)
        for k, after in pairwise([*kept, *kept[-1:]])
    ]


def _of_word(pair: Pair) -> str:
    """Its input, and its gloss if it has one."""
    return f"{pair.input} ‘{pair.word}’" if pair.glossed else pair.input


def proof_tableaux(
    solution: Solution, proof: Proof, forced: ForcedRankings
) -> Iterator[PrintedTableau]:
    """One for each winner, with violations as well as W and L (McCarthy's combination format)."""
    kept, theory = _deciding(proof.pairs, solution.column_order), solution.dataset.theory
    size, columns = len(theory.constraints), _columns(solution, kept, forced)
    for _, same in groupby(sorted(proof.pairs, key=lambda pair: pair[:4]), lambda pair: pair[:4]):
        pairs, rows, last = [*same], [], 0
        for pair in pairs:
            fatal = next(n for n, k in enumerate(kept) if _verdict(pair, k))
            cells, last = [], max(last, fatal)
            for n, k in enumerate(kept):
                allowed = pair.winner.marks[k % size] if n == fatal else None
                marks = f"{stars(pair.loser.marks[k % size], allowed)} {_verdict(pair, k)}"
                cells.append(PrintedCell(marks.strip(), n > fatal))
            rows.append(PrintedRow(pair.loser.name, False, False, cells, None))
        marks_of = (stars(pair.winner.marks[k % size], None) for k in kept)
        cells = [PrintedCell(violations, n > last) for n, violations in enumerate(marks_of)]
        rows.insert(0, PrintedRow(pair.winner.name, True, False, cells, None))
        yield PrintedTableau(_of_word(pair), theory.strata[pair.stratum], columns, rows, "")


def comparative(
    solution: Solution, pairs: Sequence[Pair], forced: ForcedRankings
) -> PrintedTableau:
    """A row of W and L for each pair (Prince 2002). All are of one stratum."""
    theory = solution.dataset.theory
    every = range(len(theory.constraints) * len(theory.strata))
    kept = _deciding(pairs, solution.column_order if solution.consistent else every)
    rows = []
    for pair in pairs:
        verdicts = [_verdict(pair, k) for k in kept]
        fatal = verdicts.index("W") if solution.consistent else len(kept)
        cells = [PrintedCell(verdict, n > fatal) for n, verdict in enumerate(verdicts)]
        name = f"{pair.input} → {pair.winner.name} ~ {pair.loser.name}"
        rows.append(PrintedRow(name, False, False, cells, None))
    columns, stratum = _columns(solution, kept, forced), theory.strata[pairs[0].stratum]
    return PrintedTableau("input → winner ~ rival", stratum, columns, rows, "")


def _summaries(
    solution: Solution, pairs: Sequence[Pair], forced: ForcedRankings
) -> Iterator[PrintedTableau]:
    place = {k: n for n, k in enumerate(solution.column_order if solution.consistent else ())}

    def height(pair: Pair) -> tuple[int, int]:
        return pair.stratum, min((place.get(k, 0) for k in members(pair.erc[0])), default=0)

    for _, same in groupby(sorted(dict.fromkeys(pairs), key=height), lambda pair: pair.stratum):
        rows = [*same]
        for first in range(0, len(rows), ROWS_OF_A_SUMMARY):
            yield comparative(solution, rows[first : first + ROWS_OF_A_SUMMARY], forced)


def conflict(solution: Solution) -> Iterator[Block]:
    """What follows the explanation, where there is no solution."""
    if not (pairs := solution.conflicting_pairs):
        return
    yield Heading("The conflict")
    if hidden := any(pair.hidden for pair in pairs):
        yield Paragraph("This is one choice of hidden structure. Every other choice fails too.")
    if any(pair.erc == (0, 0) for pair in pairs):
        yield Paragraph("No constraint tells the winner from its rival, so they always tie.")
    else:
        fixed = " that respects the fixed rankings" if solution.dataset.fixed else ""
        yield Paragraph(f"Each row needs some W above every L, and no ranking{fixed} does that.")
        yield from _summaries(solution, pairs, ForcedRankings())
    if len(solution.conflict) > len({form.input for form in solution.conflict}):
        return
    yield Heading("What would end it")
    who = "With this hidden structure, an" if hidden else "An"
    what = "at least one of these, and the opposite of none" if pairs[1:] else "this"
    yield Paragraph(f"{who} added constraint must do {what}:")
    yield Items([f"prefer {pair.preference} for {pair.input}" for pair in pairs])
    if not solution.remedies:
        yield Paragraph(_NO_REMEDY if solution.remedies_sought else _NOT_SOUGHT)
    for enough, alike in groupby(solution.remedies, lambda remedy: remedy.solves_all):
        effect = (
            "gives a grammar for all the data"
            if enough
            else "ends this conflict, but perhaps not every one"
        )
        names = ", ".join(remedy.constraint for remedy in alike)
        yield Paragraph(f"Adding any one of these from the catalogue {effect}: {names}.")


def _diagram(solution: Solution, forced: ForcedRankings, name: str, title: str) -> Figure:
    from phonolearn.results.panels import Picture
    from phonolearn.results.ranking_panels import forced_hasse

    theory = solution.dataset.theory
    panels = forced_hasse(forced, theory.constraints, theory.strata, title)
    return Figure(Picture.of(panels), name, f"A Hasse diagram: {'; '.join(forced.lines())}")


def _proofs(solution: Solution, proofs: Sequence[Proof], forced: ForcedRankings) -> Iterator[Block]:
    names = bit_names(solution.dataset.theory)
    for proof in proofs[:MOST_PROOFS]:
        proven = ForcedRankings(tuple(RankingCondition.of(erc, names) for erc in proof.conditions))
        yield Heading("; ".join(proven.lines()), 3)
        yield from proof_tableaux(solution, proof, forced)
        if proof.fixed:
            yield Paragraph(
                "This relies on the fixed rankings." if proof.pairs else "This is fixed.", True
            )
        elif proof.pairs[1:]:
            yield Paragraph(f"It follows from these {len(proof.pairs)} rivals together.", True)
        shown = {*_deciding(proof.pairs, range(len(names)))}
        if proof.pairs and any({*members(higher)} - shown for higher, _ in proof.conditions):
            yield Paragraph(
                "This shows more, but other hidden structure needs only that much.", True
            )
    if len(proofs) > MOST_PROOFS:
        yield Paragraph(
            f"{len(proofs) - MOST_PROOFS:,} more are left out; --json has them all.", True
        )


def rankings(solution: Solution) -> Iterator[Block]:
    forced, hidden = solution.forced, any(parse.hidden for parse in solution.parses)
    yield Heading("What the data force")
    if forced.conditions:
        whatever = ", whatever its hidden structure" if hidden else ""
        yield Paragraph(f"These hold in every grammar that generates the data{whatever}.")
        yield Items(forced.lines())
        yield _diagram(solution, forced, FIGURES[0], "What the data force")
    if remark := forced.remark:
        yield Paragraph(remark)
    if solution.proofs:
        yield Heading("The argument")
        if hidden:
            yield Paragraph(
                "Each tableau has the hidden structure of the analysis below. An exact search has "
                "shown that no other choice of hidden structure avoids these rankings."
            )
        yield Paragraph(_LEGEND, True)
        yield from _proofs(solution, solution.proofs, forced)
    if further := solution.further_proofs:
        yield Heading("What this analysis also needs")
        yield Paragraph(
            "These rankings are needed with the hidden structure below, and from here on they too "
            "get a solid line. They are not shown to hold in every other analysis of the data."
        )
        yield _diagram(solution, solution.needed, FIGURES[1], "What this analysis needs")
        if not solution.proofs:
            yield Paragraph(_LEGEND, True)
        yield from _proofs(solution, further, solution.needed)
    shown = (*solution.proofs, *further)[:MOST_PROOFS]
    if pairs := [pair for proof in shown for pair in proof.pairs]:
        yield Heading("Summary tableau")
        yield from _summaries(solution, pairs, solution.needed if further else forced)


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Block]:
    if rows:
        yield Heading(title)
        yield Table(header, rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        yield Paragraph(f"{len(rows) - MOST_ROWS:,} more are left out; --json has them all.", True)


def analysis(solution: Solution) -> Iterator[Block]:
    """The one solution that was found."""
    rows = [
        (x, f"/{form or ABSENT}/", other_forms(others)) for x, form, others in solution.lexicon()
    ]
    yield from table("Lexicon", ("morpheme", "underlying", "equally good"), rows)
    if not solution.alternatives.complete:
        yield Paragraph(INCOMPLETE, True)
    parses = [(p.input, " ~ ".join(p.overt), " → ".join(p.hidden)) for p in solution.parses]
    hidden = [row for row in parses if row[2] not in ("", row[1])]
    yield from table("Hidden structure", ("input", "overt", "hidden"), hidden)
    yield Heading("One solution")
    if solution.ranking:
        yield Paragraph("Whatever is not forced here is an arbitrary choice.", True)
    yield Items(str(solution.grammar).split("; "))


def sources(dataset: Dataset) -> str:
    files = [Path(file.replace("\\", "/")).name for file in dataset.files]
    return f"From {listed(files)}. " if files else ""


def blocks(solution: Solution) -> list[Block]:
    dataset = solution.dataset
    first, *reasons = solution.explanation.splitlines()
    size = counted(len(dataset.totals), "input")
    found: list[Block] = [
        Heading("A ranking argument" if solution.consistent else "Why there is no solution", 1),
        Paragraph(f"{sources(dataset)}{size}, {dataset.theory.title}.", True),
        Paragraph(first),
    ]
    found += (Paragraph(line) for line in reasons if not line.startswith("- "))
    found += [Items(items)] if (items := [x[2:] for x in reasons if x.startswith("- ")]) else []
    if not solution.consistent:
        return [*found, *conflict(solution)]
    return [*found, *(rankings(solution) if solution.ranking else ()), *analysis(solution)]


def refuse_unsavable(folder: Path, overwrite: bool) -> None:
    names = (*FILES, *(f"{name}.pdf" for name in FIGURES))
    refuse_unwritable([folder / name for name in names], overwrite=overwrite)


def writers() -> dict[str, Callable[[Sequence[Block]], str | bytes]]:
    """What writes each of the three documents, by the name of its file."""
    from phonolearn.results import html, latex, word

    page, tex, docx = FILES
    return {page: html.document, tex: latex.document, docx: word.document}


def argument_files(found: Sequence[Block]) -> dict[str, str | bytes]:
    """The three documents, and the pictures that LaTeX needs."""
    files = {name: write(found) for name, write in writers().items()}
    return files | {
        f"{x.name}.pdf": x.picture.render("pdf") for x in found if isinstance(x, Figure)
    }


def save(solution: Solution, folder: Path, overwrite: bool) -> list[Path]:
    files = argument_files(blocks(solution)).items()
    return write_files({folder / name: content for name, content in files}, overwrite=overwrite)
