"""A file, a sheet or a data frame, as text and as rows of cells."""

import csv
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from phonolearn.data.files import unguard_cell
from phonolearn.data.suggestions import suggest
from phonolearn.data.text import tidy
from phonolearn.errors import Location, Problem, error, raise_errors

MOST_BYTES = 250_000_000
HEAD_ROWS = 60  # a format must show itself within this many rows, or characters
HEAD_CHARACTERS = 50_000
SEPARATORS = "\t;,"

# A byte order mark comes before these. The last takes any bytes, so nothing is ever guessed.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_ALL_COLUMNS = range(2**31)
_DECIMAL = re.compile(r"[+-]?(?:0([.,])\d+|\d+([.,])(?:\d\d?|\d{4,}))%?")
_HEADING = r"""["' ]*(?:input|ur|morphemes?|constraints?|lexeme|lemma)["' ]*"""
_QUOTED = re.compile(r'"((?:[^"]|"")*)"|[“„](.*)[”“]')
_SPANNING = re.compile(r'(?m)"(?<![^\t\n]")[^"\t\n]++\n[^"\t]++"(?:\t|$)')


class SourceRow(NamedTuple):
    line: int
    cells: list[str]


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and not any(cells[1:])


@dataclass(frozen=True)
class Source:
    """A file's bytes, or else a `grid` of cells. Decoding and splitting happen on first use."""

    name: str
    raw: bytes = b""
    grid: list[list[str]] | None = None
    lossy: bool = False
    """Whether it is a data frame with missing values among its text."""
    spoilt: Mapping[tuple[int, int], Problem] = field(default_factory=dict)
    """By line and column, the cells whose value a spreadsheet has lost."""
    found: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """What readers have worked out about it."""

    @classmethod
    def open(cls, path: Path) -> Source:
        where = Location(str(path))
        try:
            with path.open("rb") as file:
                raw = file.read(MOST_BYTES + 1)
        except (OSError, ValueError) as fault:
            others = (other.name for other in path.parent.glob("*") if other.name != path.name)
            nearest = suggest(path.name, others, cutoff=0.7)
            message = f"This cannot be read: {getattr(fault, 'strerror', fault)}."
            raise error("unreadable", message, nearest or "Check the path.", where) from None
        if len(raw) > MOST_BYTES:
            message = f"This file is larger than the limit of {MOST_BYTES // 10**6} MB."
            raise error("too-large", message, "Use a part of it.", where)
        return cls(str(path), raw)

    def at(self, line: int = 0) -> Location:
        return Location(self.name, line)

    @cached_property
    def _decoded(self) -> tuple[str, bool]:
        """The whole text after `tidy`, and whether it was saved as Unicode."""
        from bs4 import UnicodeDammit

        decoded = UnicodeDammit(self.raw or b"\n", user_encodings=_ENCODINGS)
        if "\0" in (text := decoded.unicode_markup or ""):
            remedy = "Save it as UTF-8 text, or as a workbook."
            raise error("not-text", "This is not text in a known encoding.", remedy, self.at())
        return tidy(text), str(decoded.original_encoding).startswith("utf")

    @property
    def text(self) -> str:
        """A grid has none."""
        return self._decoded[0] if self.raw else ""

    def doubts(self) -> Iterator[Problem]:
        """A warning if its text was needed and is not Unicode, since any letter may be wrong."""
        if "_decoded" in vars(self) and not self._decoded[1]:
            words = ((n, w) for n, line in self.lines() for w in re.split(r'[\s,;"]', line))
            line, word = next(((n, w) for n, w in words if not w.isascii()), (0, ""))
            message = (
                "This is not saved as Unicode, so its letters are uncertain. Read as "
                f"Windows-1252 (Western European), it has '{word[:60]}'."
            )
            remedy = "If that is wrong, save it as UTF-8 (in Excel, 'CSV UTF-8') or as a workbook."
            yield Problem("not-unicode", message, remedy, self.at(line), "warning")

    def refuse_spoilt(self, first_line: int, used: Container[int] = _ALL_COLUMNS) -> None:
        """Raise for the spoilt cells from a line on, in the columns that are `used`."""
        places = self.spoilt.items()
        raise_errors(fault for (line, n), fault in places if line >= first_line and n in used)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, stripped, with its number."""
        for number, line in enumerate(self._lines, 1):
            if line := line.strip():
                yield number, line

    def has(self, pattern: str) -> bool:
        """Whether a line near the top begins with a regular expression, in any letter case."""
        return bool(re.search(rf"(?im)^[ \t]*+(?:{pattern})", self.text[:HEAD_CHARACTERS]))

    @cached_property
    def separator(self) -> str:
        """The one beside a known heading, or else the first that is on many lines."""
        lines = [line[:1000] for line in islice(filter(str.strip, self._lines), HEAD_ROWS)]
        for line in lines:
            for mark in (mark for mark in SEPARATORS if mark in line):
                if any(re.fullmatch(_HEADING, cell, re.I) for cell in set(line.split(mark))):
                    return mark
        counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
        return next(mark for mark in SEPARATORS if 2 * counts[mark] >= max(counts.values()))

    @cached_property
    def decimal_signs(self) -> set[str]:
        """The one that goes with the separator, and any that some number plainly has."""
        cells = {cell for _, cells in self.split() for cell in cells}
        found = filter(None, (_DECIMAL.fullmatch(self.clean(cell)) for cell in cells))
        return {"," if self.separator == ";" else ".", *(match[1] or match[2] for match in found)}

    @cached_property
    def _bare(self) -> bool:
        """With tabs, a lone " is the stress mark of X-SAMPA, unless a quoted cell spans lines."""
        return self.separator == "\t" and not _SPANNING.search(self.text)

    def clean(self, cell: str) -> str:
        """A cell as `split` gives it, without padding or the quotes that remain around it."""
        quoted = _QUOTED.fullmatch(cell := cell.strip())
        if quoted and quoted[1] is not None and self.grid is None and self._bare:
            cell = quoted[1].replace('""', '"')
        elif quoted and quoted[2]:
            cell = quoted[2]
        return cell.strip()

    def clean_all(self, cells: Sequence[str]) -> list[str]:
        joined = "".join(cells)
        return list(map(self.clean if '"' in joined or "“" in joined else str.strip, cells))

    def rows(self) -> Iterator[SourceRow]:
        """Each row that is not blank or a `# comment`, with its cells clean."""
        for line, cells in self.split():
            if any(cells := self.clean_all(cells)) and not is_comment(cells):
                yield SourceRow(line, cells)

    def below(self, heading: SourceRow, used: Container[int] = _ALL_COLUMNS) -> Iterator[SourceRow]:
        """The rows under a heading, except its repeats, each with at least as many cells."""
        self.refuse_spoilt(heading.line, used)
        for line, cells in self.rows():
            if line > heading.line and cells != heading.cells:
                padding = [""] * (len(heading.cells) - len(cells))
                yield SourceRow(line, [*map(unguard_cell, cells), *padding])

    @cached_property
    def head(self) -> list[SourceRow]:
        """The first rows, by which a table is recognised."""
        return list(islice(self.rows(), HEAD_ROWS))

    def split(self) -> Iterator[tuple[int, list[str]]]:
        """Every row's line, and its cells as they are."""
        if self.grid is not None:
            return enumerate(self.grid, 1)
        if self._bare:
            return enumerate((line.split("\t") for line in self._lines), 1)
        return self._split_quoted()

    def _split_quoted(self) -> Iterator[tuple[int, list[str]]]:
        lines: Iterable[str] = self._lines
        if '"' in self.text:
            padding = re.compile(rf'" ++(?={self.separator}|$)')
            lines = ((padding.sub('"', line) if '" ' in line else line) + "\n" for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        number = 1
        try:
            for cells in reader:
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as fault:
            message = f"This row cannot be split into cells ({fault})."
            remedy = 'Look for a quotation mark that is not closed; inside quotes, write it as "".'
            raise error("bad-quote", message, remedy, self.at(number)) from None
