"""An induced analysis as a document, and as files that the other commands take."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from phonolearn.data.files import refuse_unwritable, write_files
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.induction.analysis import Analysis, Cell
from phonolearn.learners.base import resolve
from phonolearn.learners.settings import Settings
from phonolearn.phonology.catalogue import says
from phonolearn.phonology.description import no_file
from phonolearn.phonology.forms import ABSENT
from phonolearn.phonology.segments import Inventory
from phonolearn.results import argument
from phonolearn.results.document import Block, Heading, Items, Paragraph
from phonolearn.results.lexicon import entries
from phonolearn.results.predictions import evaluate
from phonolearn.results.result import Result, Run
from phonolearn.results.saving import RESULT_FILE, result_json
from phonolearn.results.tables import to_csv
from phonolearn.results.trace import Curves, Trace

REPORT, CELLS = "report", "cells.csv"
TELLING = 0.7  # the share of stems of one shape that must be in one class
MANY_STEMS = 60
FILES = ("theory.toml", "lexicon.csv", "words.csv", RESULT_FILE)
_SECTIONS = ("more_segments", "classes", "features", "operations", "constraints")


def verdict(analysis: Analysis) -> str:
    heard, listed = len(analysis.paradigms.forms), len(analysis.listed)
    derived = (
        f"{heard - listed:,} of the {heard:,} forms are derived"
        if listed
        else f"All {heard:,} forms are derived"
    )
    cut = " The search was stopped, so a better analysis may exist." * analysis.stopped
    classes = f" There are {analysis.classes} inflection classes." * (analysis.classes > 1)
    return f"{derived}{f', and {listed:,} must be listed' * bool(listed)}.{classes}{cut}"


def _meaning(analysis: Analysis, inventory: Inventory, name: str) -> str:
    if (own := analysis.description.get("constraints", {}).get(name)) is None:
        return says(name, inventory)
    return analysis.meanings.get(name) or _value(own).removeprefix("{ ").removesuffix(" }")


def _affixes(analysis: Analysis) -> Iterator[Block]:
    affixes = [
        (x.column, x.prefix and f"/{x.prefix}-/", x.suffix and f"/-{x.suffix}/")
        for x in analysis.affixes
    ]
    kept = [n for n in range(3) if any(row[n] for row in affixes)]
    header = ("column", "prefix", "suffix")
    yield from argument.table(
        "Affixes", [header[n] for n in kept], [[row[n] or ABSENT for n in kept] for row in affixes]
    )


def _classes(analysis: Analysis) -> Iterator[Block]:
    """Each is told by how it differs from a larger one, where that is much shorter."""
    told, rows = list[list[str]](), list[tuple[str, ...]]()
    for number, own in groupby(analysis.affixes, lambda x: x.inflection_class):
        affixes = [
            f"{x.column} {f'{x.prefix}-{x.suffix}' if x.prefix or x.suffix else ABSENT}"
            for x in own
        ]
        others = ([x for x in affixes if x not in other] for other in told)
        like, new = min(enumerate(others, 1), key=lambda x: len(x[1]), default=(0, affixes))
        text = (
            f"as class {like}, but {', '.join(new)}"
            if 2 * len(new) < len(affixes)
            else ", ".join(affixes)
        )
        stems = [f"/{x.underlying}/" for x in analysis.stems if x.inflection_class == number]
        rows.append((str(number), f"{len(stems):,}", " ".join(stems[:2]), text))
        told.append(affixes)
    yield from argument.table(
        "Inflection classes", ("class", "lexemes", "such as", "affixes"), rows
    )
    telling = [
        x
        for x in analysis.conditions
        if max(x.classes.values()) >= TELLING * sum(x.classes.values())
    ]
    if all(next(iter(classes)) == 1 for _, classes in telling):
        telling = []  # which says no more than that the first class is the largest
    shapes = [("; ".join(shape), _shares(classes)) for shape, classes in telling]
    yield from argument.table("What a stem says about its class", ("where", "the class is"), shapes)
    if not shapes or len(shapes) < len(analysis.conditions):
        none = "No shape of stem was found that picks out one of the smaller classes."
        yield Paragraph("Stems of other shapes are in various classes." if shapes else none)


def _shares(classes: Mapping[int, int]) -> str:
    total, ((first, count), *others) = sum(classes.values()), classes.items()
    if not others:
        return f"{first} (all {total:,})"
    parts = [f"{first} ({count:,} of {total:,})", *(f"{x} ({n:,})" for x, n in others[:2])]
    if rest := sum(n for _, n in others[2:]):
        parts.append(f"others ({rest:,})")
    return ", ".join(parts)


def _stems(analysis: Analysis) -> Iterator[Block]:
    header = ("lexeme", "underlying", "class")[: 3 if analysis.classes > 1 else 2]
    rows = [(name, f"/{form}/", str(number)) for name, form, number in analysis.stems]
    return argument.table("Stems", header, [row[: len(header)] for row in rows])


def _changes(operations: Mapping[str, str | list[str]]) -> Iterator[str]:
    """All that one segment alone may become stands in one line."""
    results = defaultdict[str, list[str]](list)
    for own in operations.values():
        if isinstance(own, str) and "{" not in own:
            source, result = own.split(" -> ")
            results[source].append(result)
        else:
            yield (own if isinstance(own, str) else "; ".join(own)).replace("->", "→")
    yield from (f"{source} → {', '.join(own)}" for source, own in results.items())


def _grammar(analysis: Analysis) -> Iterator[Block]:
    if not (operations := analysis.description.get("operations")):
        yield Paragraph("No underlying form changes, so no ranking is needed.")
        return
    yield Heading("What may change")
    yield Items([*_changes(operations)])
    yield Heading("Ranking")
    orders = {stratum: " ≫ ".join(names) for stratum, names in analysis.rankings.items()}
    yield Items([f"{stratum}: {order}" if stratum else order for stratum, order in orders.items()])
    yield Paragraph("This is one order that works. The words need not force all of it.", True)
    names = dict.fromkeys(name for own in analysis.rankings.values() for name in own)
    inventory = Inventory(analysis.description, no_file)
    meanings = [(x, _meaning(analysis, inventory, x)) for x in names]
    yield from argument.table("Constraints", ("name", "one mark for"), meanings)
    if analysis.doubtful:
        yield Paragraph(
            "These invented constraints rest on so little that they may fit by accident."
        )
        yield Items(
            [f"{x} is needed only for {' and '.join(own)}." for x, own in analysis.doubtful.items()]
        )


def summary(analysis: Analysis) -> Iterator[Block]:
    """All but the argument."""
    yield Paragraph(verdict(analysis))
    yield from _classes(analysis) if analysis.classes > 1 else _affixes(analysis)
    # Pages of stems would bury the grammar.
    for part in (_grammar, _stems) if len(analysis.stems) > MANY_STEMS else (_stems, _grammar):
        yield from part(analysis)
    rows = [(x.lexeme, x.column, x.observed or "", x.predicted or "") for x in analysis.listed]
    yield from argument.table("Listed forms", ("lexeme", "column", "heard", "derived"), rows)
    blanks = [
        (x.lexeme, x.column, x.predicted or "", ", ".join(map(str, x.likely[:3])))
        for x in analysis.cells
        if x.likely
    ]
    yield from argument.table("Blank cells", ("lexeme", "column", "predicted", "likely"), blanks)
    if analysis.rivals:
        yield Heading("Close rivals")
        untested = "No word was found that tells the two apart."
        yield Items([f"{own.difference} {own.test or untested}" for own in analysis.rivals])


def blocks(analysis: Analysis) -> list[Block]:
    """With the argument, which takes the constraints and the lexicon as given."""
    note = (
        f"{argument.sources(analysis.dataset)}This is the shortest analysis that a search found, "
        f"with seed {analysis.seed}. The argument takes its constraints, its operations and its "
        "underlying forms as given."
    )
    found = [Heading("An analysis", 1), Paragraph(note, True), *summary(analysis)]
    proven = analysis.description.get("operations") and analysis.dataset.observations
    return [*found, *(argument.rankings(analysis.solution) if proven else ())]


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{_key(k)} = {_value(v)}' for k, v in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z][A-Za-z-]*", name) and name != "stress" else _value(name)


def theory_text(description: Mapping[str, Any]) -> str:
    sections = {key: own for key in _SECTIONS if isinstance(own := description.get(key), Mapping)}
    lines = [f"{key} = {_value(own)}" for key, own in description.items() if key not in sections]
    for key, own in sections.items():
        lines += ["", f"[{key}]", *(f"{_key(name)} = {_value(x)}" for name, x in own.items())]
    return "\n".join([*lines, ""])


def as_result(analysis: Analysis) -> Result:
    """With its ranking as the grammar of one run, for `predict` and `plot`."""
    dataset = replace(analysis.dataset, files=())
    grammar = ChoiceGrammar.certain(dataset.theory, analysis.grammar)
    training = evaluate(grammar, dataset, np.random.default_rng(analysis.seed))
    trace = Trace((0,), Curves.of(dataset, np.ones((1, len(dataset.observations)))), None, {})
    notes = ("This ranking was found by `induce`, and not by the learner.",)
    run = Run(
        analysis.seed,
        True,
        0,
        grammar,
        training,
        None,
        trace,
        notes,
        None,
        entries(dataset, grammar, training),
    )
    return Result(dataset, resolve(Settings(seed=analysis.seed), dataset), (run,))


def cell_table(analysis: Analysis) -> str:
    stems = {x.lexeme: {"stem": x.underlying, "class": x.inflection_class} for x in analysis.stems}
    columns = [*Cell._fields, "stem", *["class"] * (analysis.classes > 1)]
    return to_csv((x._asdict() | stems.get(x.lexeme, {}) for x in analysis.cells), columns)


def analysis_files(analysis: Analysis) -> dict[str, str | bytes]:
    """By their paths within one folder."""
    dataset, lexicon = analysis.dataset, analysis.solution.grammar
    assert lexicon
    morphemes = ({"morpheme": x, "underlying": own or ABSENT} for x, own in lexicon.lexicon.items())
    words = [*(own[:2] for own in dataset.observations), *((x, "") for x in dataset.unheard)]
    texts = [
        theory_text(analysis.description),
        to_csv(morphemes),
        to_csv({"morphemes": x, "overt": y} for x, y in words),
    ]
    texts += [result_json(as_result(analysis))] if dataset.observations else []
    report = argument.argument_files(blocks(analysis)) | {CELLS: cell_table(analysis)}
    return {
        **dict(zip(FILES, texts, strict=False)),
        **{f"{REPORT}/{x}": own for x, own in report.items()},
    }


def refuse_unsavable(folder: Path, overwrite: bool) -> None:
    refuse_unwritable(
        [*(folder / name for name in FILES), folder / REPORT / CELLS], overwrite=overwrite
    )
    argument.refuse_unsavable(folder / REPORT, overwrite)


def save(analysis: Analysis, folder: Path, overwrite: bool) -> list[Path]:
    files = analysis_files(analysis).items()
    return write_files({folder / name: content for name, content in files}, overwrite=overwrite)
