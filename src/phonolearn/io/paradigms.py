"""A table of paradigms, wide or long, with any lexicon or theory file that fixes a part."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from os import PathLike
from statistics import fmean
from typing import Any

from phonolearn.data.files import path_of
from phonolearn.data.options import ReadOptions
from phonolearn.errors import Location, Problem, error, raise_errors
from phonolearn.induction.paradigms import SOUND_KEYS, Paradigms
from phonolearn.io import cldf, lexicon_table, sheets, theory_file
from phonolearn.io.column_names import FEATURE_NAMES, ROLES, ROW_NUMBERS, plain
from phonolearn.io.opening import expand, one_sheet, open_source
from phonolearn.io.source import Source, SourceRow
from phonolearn.phonology.description import entry, section, text
from phonolearn.phonology.system import System

MOST_WORDS, MOST_CELLS, MOST_COLUMNS = 150_000, 300_000, 200
_LEXEMES = ("lexeme", "lexemes", "lemma", "gloss", "meaning", "english", "translation", "item")
_FORMS = ("phon form", "form", "forms", "ipa", "word", "surface", "inflected form")
_REMARKS = (
    "note",
    "notes",
    "comment",
    "comments",
    "remarks",
    "source",
    "page",
    "frequency",
    "class",
    "declension",
    "conjugation",
    "gender",
    "pos",
)
_BLANKS = ("", "-", "–", "—", "--", "?", "NA", "N/A", "n/a", "*")
_USED = (*SOUND_KEYS, "standard", "constraints", "syllables", "weight")
_TAGS = re.compile(r"[A-Z][^a-z]*|[\w.]+(;[\w.+/{}()]+)+", re.ASCII)  # such as N;PL
_SHAPE = "Give a row for each lexeme and a column for each form: lexeme, singular, plural."
_Entry = tuple[str, str, str, int]  # lexeme, column, form, line


def read_paradigms(sources: Iterable[Any], sheet: str | None = None) -> Paradigms:
    tables, problems, files = list[Paradigms](), list[Problem](), list[str]()
    underlying, theory = dict[str, tuple[str, Location]](), dict[str, Any]()
    for number, (given, _) in enumerate(expand(map(_unpacked, sources)), 1):
        if sheets.is_workbook(source := open_source(given, number)):
            source, unread = one_sheet(source, sheet)
            problems, sheet = problems + unread, None
        if theory_file.is_theory_file(source):
            own, forms = _theory(source, problems)
            theory, underlying = theory | own, underlying | forms
        elif lexicon_table.is_lexicon_table(source):
            underlying |= _lexicon(source, problems)
        else:
            tables.append(_table(source))
        problems += source.doubts()
        files.append(source.name)
    if sheet is not None:
        raise error("no-effect", "--sheet has no effect: no file is a workbook.", "Leave it out.")
    if len(tables) != 1:
        message = f"There must be one table of words, and there are {len(tables)}."
        raise error("no-table", message, _SHAPE, Location(", ".join(files)))
    raise_errors(problems := [*tables[0].problems, *problems])
    return replace(
        tables[0], underlying=underlying, theory=theory, problems=(*problems,), files=(*files,)
    )


def _unpacked(given: Any) -> Any:
    """A CLDF wordlist as one table."""
    path = isinstance(given, str | PathLike) and cldf.wordlist_at(path_of(given))
    return cldf.read_wordlist(path) if path else given


def _theory(
    source: Source, problems: list[Problem]
) -> tuple[dict[str, Any], dict[str, tuple[str, Location]]]:
    written, find = theory_file.parse_toml(source), theory_file.finder(source)
    own = {key: value for key, value in written.items() if key in _USED}
    constraints = own.get("standard") or own.get("constraints")
    system = System(own if constraints else own | {"standard": "Max"}, find, (), serial=False)
    for name in (name for name in system.constraints if name not in system.counted):
        message = f"induce cannot count '{name}'."
        raise error("bad-constraint", message, "Write it as a pattern.", find("constraints", name))
    for key in (key for key in written if key not in (*_USED, "lexicon")):
        message = f"'{key}' is not used, since induce finds GEN, strata and affixes by itself."
        problems.append(Problem("left-out", message, "", find(key), "warning"))
    forms = {}
    for name, form in section(written, "lexicon", find).items():
        with entry(find, "lexicon", name):
            forms[name] = text(form), find("lexicon", name)
    return own, forms


def _lexicon(source: Source, problems: list[Problem]) -> dict[str, tuple[str, Location]]:
    contents, forms = lexicon_table.read_lexicon_table(source, ReadOptions()), {}
    problems += contents.problems
    for own in contents.morphemes:
        where = source.at(next((line for line, cells in source.rows() if own.name in cells), 0))
        if own.features:
            message, remedy = f"'{own.name}' has several forms.", "Give one, or leave it to induce."
            raise error("bad-lexicon", message, remedy, where)
        forms[own.name] = own.underlying([]), where
    return forms


def _likeness(forms: Sequence[str]) -> float:
    """How much of the shorter of two neighbours is in the other, on average."""
    pairs = [(a[:100], b[:100]) for a, b in pairwise(forms)]
    shared = (
        sum(own.size for own in SequenceMatcher(None, a, b).get_matching_blocks()) for a, b in pairs
    )
    return fmean(n / min(len(a), len(b)) for n, (a, b) in zip(shared, pairs, strict=True))


def _rows_alike(rows: Iterable[Sequence[str]]) -> float | None:
    """The same for the filled cells of the first rows; None if no row has two."""
    filled = ([cell for cell in row if cell not in _BLANKS] for row in rows)
    found = [_likeness(row[:6]) for row in filled if row[1:]][:60]
    return fmean(found) if found else None


def _table(source: Source) -> Paradigms:
    widest = max((sum(map(bool, row.cells)) for row in source.head), default=0)
    heading = next(
        (row for row in source.head if sum(map(bool, row.cells)) >= min(2, widest)), None
    )
    if heading is None:
        raise error("no-paradigms", "This is empty.", _SHAPE, source.at())
    names, problems = [*map(plain, heading.cells)], list[Problem]()
    if {*names} & {*ROLES["input"][:2], "morphemes"} and {*names} & {*ROLES["overt"]}:
        message = "This is a list of inputs and outputs, and not a table of paradigms."
        raise error(
            "no-paradigms", message, f"Use `learn` for it. {_SHAPE}", source.at(heading.line)
        )
    entries = _long(source, heading, names, problems) or [*_wide(source, heading, names, problems)]
    return _gathered(source, entries, problems)


def _long(
    source: Source, heading: SourceRow, names: list[str], problems: list[Problem]
) -> list[_Entry]:
    """One form to a row, as in UniMorph, which has no headings."""
    columns = [
        next((n for x in own for n, name in enumerate(names) if name == x), -1)
        for own in (_LEXEMES, FEATURE_NAMES, _FORMS)
    ]
    if min(columns) < 0:
        rows = [row.cells for row in source.head if row.line >= heading.line]
        tagged = [
            n
            for n in (2, 1)
            if 3 * sum(bool(row[n:] and _TAGS.fullmatch(row[n])) for row in rows) > 2 * len(rows)
            and _TAGS.fullmatch("".join(heading.cells[n : n + 1]))
        ]
        if not tagged or len({row[0] for row in rows}) == len(rows):
            return []
        columns, width = [0, tagged[0], 3 - tagged[0]], max(3, *map(len, rows))
        others = (
            str(n + 1) if any(any(x[n : n + 1]) for x in rows) else "" for n in range(3, width)
        )
        heading = SourceRow(heading.line - 1, ["", "", "", *others])
    for n in (n for n, name in enumerate(heading.cells) if name and n not in columns):
        message = f"The column '{heading.cells[n]}' is not used."
        problems.append(Problem("unused-column", message, "", source.at(heading.line), "note"))
    return [
        (x[columns[0]], x[columns[1]], x[columns[2]], line)
        for line, x in source.below(heading, columns)
    ]


def _wide(
    source: Source, heading: SourceRow, names: list[str], problems: list[Problem]
) -> Iterator[_Entry]:
    rows, where = [*source.below(heading)], source.at(heading.line)
    used = [
        n
        for n in range(max((len(row.cells) for row in rows), default=0))
        if any(row.cells[n:] and row.cells[n] for row in rows) or names[n : n + 1] not in ([], [""])
    ]
    if not rows:
        raise error("no-paradigms", "There are no words under the headings.", _SHAPE, where)
    named = [n for x in _LEXEMES for n in used if names[n : n + 1] == [x]]
    aside = [
        n
        for n in used
        if n in named[1:]
        or names[n : n + 1] in ([x] for x in _REMARKS)
        or (named and names[n : n + 1] in ([x] for x in ROW_NUMBERS))
    ]
    columns = [n for n in used if n not in aside and n not in named]
    if not named and columns[1:]:
        alike = _rows_alike(row.cells[columns[0] : columns[1] + 1] for row in rows) or 0
        named = [columns.pop(0)] if alike < 0.6 or names[columns[0]] in ("", *ROW_NUMBERS) else []
        titles = [heading.cells[n] for n in columns if n < len(names) and names[n]]
        if (
            titles[1:]
            and _likeness(titles) > 0.7
            and not re.search(r"[\dA-Z._;+ ]", "".join(titles))
        ):
            message = "This first row looks like words, and not like headings."
            raise error("no-paradigms", message, f"Add a row of headings. {_SHAPE}", where)
    for n in aside:
        problems.append(
            Problem(
                "unused-column", f"The column '{heading.cells[n]}' is not used.", "", where, "note"
            )
        )
    if any(not names[n : n + 1] or not names[n] for n in columns) or not columns:
        line = next(
            (line for line, x in rows for n in columns if n >= len(names) and x[n:] and x[n]),
            heading.line,
        )
        raise error("no-paradigms", "A column of words has no heading.", _SHAPE, source.at(line))
    for name, count in Counter(heading.cells[n] for n in columns).items():
        if count > 1:
            raise error("no-paradigms", f"Two columns are called '{name}'.", "Rename one.", where)
    seen = Counter[str]()
    for line, cells in rows:
        name = (
            cells[named[0]]
            if named
            else next((cells[n] for n in columns if cells[n] not in _BLANKS), f"line {line}")
        )
        seen[name] += 1  # homonyms, or two words with one gloss
        name += f" ({seen[name]})" * (seen[name] > 1 and bool(name))
        yield from ((name, heading.cells[n], cells[n], line) for n in columns)


def _gathered(source: Source, entries: Sequence[_Entry], problems: list[Problem]) -> Paradigms:
    forms, places = dict[tuple[str, str], str](), dict[tuple[str, str], Location]()
    for lexeme, column, form, line in entries:
        cell, where = (lexeme, column), source.at(line)
        if not (lexeme and column):
            problems.append(
                Problem("no-name", "This row lacks its lexeme or its cell.", "Name it.", where)
            )
        elif form not in _BLANKS and forms.get(cell, form) != form:
            message = f"'{lexeme}' has a second form under '{column}'. Only the first is used."
            remedy = "To analyse both, give each a lexeme of its own."
            problems.append(Problem("variants", message, remedy, where, "warning"))
        elif re.search(r"[~,;(\n\t]|\w ?/ ?\w", form):
            message = f"'{lexeme}' has more than one form under '{column}'."
            problems.append(
                Problem(
                    "variants",
                    message,
                    "Keep one, or give each variant a lexeme of its own.",
                    where,
                )
            )
        elif form not in _BLANKS:
            forms[cell], places[cell] = form, where
    raise_errors(problems := [*dict.fromkeys(problems)])
    lexemes, columns = (tuple(dict.fromkeys(str(own[n]) for own in entries)) for n in (0, 1))
    found = Paradigms(lexemes, columns, forms, places)
    if (
        len(lexemes) * len(columns) > MOST_CELLS
        or len(forms) > MOST_WORDS
        or len(columns) > MOST_COLUMNS
    ):
        message = (
            f"The limits are {MOST_WORDS:,} words, {MOST_CELLS:,} cells and {MOST_COLUMNS} columns."
        )
        raise error("too-large", message, "Use a part of the table.", source.at())
    if len((filled := found.filled()).lexemes) < 2:
        raise error(
            "no-paradigms", "It takes two lexemes to tell stems from affixes.", _SHAPE, source.at()
        )
    alike = _rows_alike([forms.get((x, column), "") for column in columns] for x in lexemes)
    if alike is not None and alike < 0.45:
        message = "The words in a row have too little in common to be forms of one lexeme."
        raise error("no-paradigms", message, _SHAPE, source.at())
    for name in sorted(({*lexemes} - {*filled.lexemes}) | ({*columns} - {*filled.columns})):
        message = f"'{name}' has no forms at all, so none can be predicted for it."
        problems.append(Problem("no-forms", message, "", source.at(), "warning"))
    return replace(found, problems=tuple(problems))
