"""Writing our own table, and OTSoft's."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from math import prod
from pathlib import Path

from phonolearn.data.files import guard_cell
from phonolearn.data.text import BYTE_ORDER_MARK, mapping
from phonolearn.data.words import Observation
from phonolearn.errors import Location, Problem, error
from phonolearn.io.column_names import is_reserved
from phonolearn.io.draft import Draft, figure, spellings
from phonolearn.io.source import HEAD_ROWS
from phonolearn.io.worksheets import worked_columns
from phonolearn.phonology.forms import ABSENT
from phonolearn.theories.tableaux import Tableaux

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
MOST_FORMS = 10_000  # of one morpheme, since a lexicon table lists them whole


def _put(draft: Draft, path: Path, rows: Iterable[Sequence[str | float]]) -> None:
    if path.suffix.lower() not in _SEPARATORS:
        message = f"A table cannot be written as '{path.suffix}'."
        remedy = f"End the name with one of: {', '.join(_SEPARATORS)}."
        raise error("bad-suffix", message, remedy, Location(str(path)))

    @cache
    def cell(value: str | float) -> str:
        return guard_cell(value) if isinstance(value, str) else figure(value)

    text = io.StringIO()
    writer = csv.writer(text, delimiter=_SEPARATORS[path.suffix.lower()], lineterminator="\n")
    writer.writerows(map(cell, row) for row in rows)
    draft.files[path] = BYTE_ORDER_MARK + text.getvalue()


def _put_bare(draft: Draft, path: Path, rows: Iterable[Sequence[str | float]]) -> None:
    """OTSoft knows no quoting, and takes only Windows' line ends for such."""

    @cache
    def cell(value: str | float) -> str:
        if isinstance(value, str) and re.search("[\t\n]", value):
            message = f"OTSoft cannot hold the tab or line break in {value!r}."
            raise error("not-held", message, "Remove it.")
        return value if isinstance(value, str) else figure(value)

    draft.files[path] = text = "".join("\t".join(map(cell, row)) + "\r\n" for row in rows)
    if quoted := re.search(r'(?m)(?:^|\t)("[^\t\n]*")[\t\r]', text):
        draft.warn(f"phonolearn would read {quoted[1]} back without its quotation marks.")
    if risky := re.search(r"(?m)(?:^|\t)([=+@-](?!\d+(?:\.\d+)?\s)[^\t\r]*)", text):
        draft.warn(
            f"OTSoft needs '{risky[1]}' as it is, but a spreadsheet would take it for a formula.",
            f"Do not open {path.name} in one; --to table is safe there.",
        )


def _candidates(draft: Draft, tableaux: Tableaux) -> Iterator[tuple[int, Observation]]:
    """Each candidate's row and word. A frequency goes on the first parse of its overt form."""
    heard = {} if draft.lexicon else {word[:2]: word for word in draft.dataset.observations}
    if "" in tableaux.overt:
        draft.warn(f"A blank cell is not a candidate, so the silent one is written as {ABSENT}.")
    for tableau, input in enumerate(tableaux.names):
        for row in range(tableaux.starts[tableau], tableaux.starts[tableau + 1]):
            overt = tableaux.overt[row]
            word = heard.pop((input, overt), None) or Observation(input, overt, 0)
            yield row, word if overt else word._replace(overt=ABSENT)
    for input, overt in heard:
        draft.warn(f"{mapping(input, overt)} was left out, since it is not a candidate.")


def write_table(draft: Draft) -> None:
    dataset, tableaux = draft.dataset, draft.tableaux
    draft.leave_out("the table", "classes", "foils")
    extras = {
        name: Observation._fields.index(field)
        for name, field in (("class", "item_class"), ("foil", "foil"))
        if any(getattr(word, field) for word in dataset.observations)
    }

    def rest(word: Observation) -> list[str | float]:
        return [word.frequency, *(str(word[field] or "") for field in extras.values())]

    if tableaux:
        names, first = dict(enumerate(tableaux.constraints)), tableaux.violations[:HEAD_ROWS].T
        worked = worked_columns(names, {n: [*map(figure, first[n])] for n in names})
        for name in (name for n, name in names.items() if is_reserved(name) or n in worked):
            message = f"The constraint '{name}' would be read back as another kind of column."
            raise error("not-held", message, "Begin its name with *.")
        hidden = ["hidden"] if any(tableaux.hidden) else []
        headings = ["input", "overt", *hidden, "frequency", *extras, *tableaux.constraints]
        rows = (
            [*word[:2], *([tableaux.hidden[row]] if hidden else []), *rest(word), *marks]
            for row, word in _candidates(draft, tableaux)
            for marks in [tableaux.violations[row].tolist()]
        )
        _put(draft, draft.path, chain([headings], rows))
    else:
        draft.warn(f"A table cannot hold {dataset.theory.title}, so only the words were written.")
    if draft.lexicon or not tableaux:
        words = [*dataset.observations, *(Observation(input, "", 0) for input in dataset.unheard)]
        headings = ["morphemes" if draft.lexicon else "input", "overt", "frequency", *extras]
        path = draft.beside("words") if tableaux else draft.path
        _put(draft, path, [headings, *([*word[:2], *rest(word)] for word in words)])
    if draft.lexicon:
        morphemes = draft.lexicon.morphemes.values()
        if any(prod(map(len, morpheme.features)) > MOST_FORMS for morpheme in morphemes):
            message = f"A morpheme has more than {MOST_FORMS:,} underlying forms to list."
            raise error("too-large", message, "Keep this lexicon in its own file.")
        if any(len(morpheme.features) > 1 for morpheme in morphemes):
            draft.warn("The lexicon lists whole forms: their features are no longer independent.")
        forms = [(m.name, form or ABSENT) for m in morphemes for _, form in spellings(m)]
        _put(draft, draft.beside("lexicon"), [("morpheme", "underlying"), *dict.fromkeys(forms)])


def write_otsoft(draft: Draft) -> None:
    tableaux = draft.need_tableaux("OTSoft")
    if draft.path.suffix.lower() != ".txt":
        raise error("bad-suffix", "OTSoft reads tab-separated text.", "End the name with .txt.")
    draft.leave_out("OTSoft", "fixed rankings")
    names, firsts = tableaux.constraints, set(tableaux.starts.tolist())
    rows: list[Sequence[str | float]] = [["", "", "", *names]] * 2
    pairs = set()
    for row, word in _candidates(draft, tableaux):
        input = word.input if row in firsts else ""
        rows.append([input, word.overt, word.frequency, *tableaux.violations[row].tolist()])
        pairs.add(word[:2])
    if any(tableaux.hidden) or len(pairs) < len(tableaux.overt):
        draft.warn(
            "OTSoft has no hidden structure: each parse is written as its overt form, and the "
            "frequency on the first.",
            "phonolearn reads these back as parses, but OTSoft takes them for rivals.",
        )
    if (tableaux.violations % 1).any():
        draft.warn("OTSoft takes only whole violations; the fractions were written as they are.")
    _put_bare(draft, draft.path, rows)
    if fixed := set(draft.dataset.fixed):
        matrix = [[a, *("1" if (a, b) in fixed else "" for b in names)] for a in names]
        path = draft.path.with_name(f"{draft.path.stem}APriori.txt")
        _put_bare(draft, path, [["", *names], *matrix])
        message = f"OTSoft looks for {path.name} in its folder FilesFor{draft.path.stem}."
        draft.problems.append(Problem("a-priori", message, "Move it there.", severity="note"))
