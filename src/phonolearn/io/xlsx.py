"""What an xlsx file holds that calamine does not tell: its extent, and formulas with no value."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from phonolearn.errors import error
from phonolearn.io.source import MOST_BYTES, Source

ZIP = b"PK\x03\x04"
MOST_SHEET_CELLS = 20_000_000
_CELL = rb"""<(?:\w+:)?c\s(?=[^>]*?\br=["']([A-Z]+)(\d+))"""
_FILLED = re.compile(_CELL + rb"[^>]*+(?<!/)>(?!</)")
_FORMULA = re.compile(
    _CELL + rb"([^>]*+)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _column(letters: bytes) -> int:
    return sum((c - 64) * 26**n for n, c in enumerate(letters[::-1])) - 1


class Xlsx:
    """Any other kind of workbook has no sheets here."""

    def __init__(self, source: Source) -> None:
        self._source, self._paths = source, dict[str, str]()
        self._uncalculated = False
        if not source.raw.startswith(ZIP):
            return
        self._archive = archive = zipfile.ZipFile(io.BytesIO(source.raw))
        if sum(member.file_size for member in archive.infolist()) > 4 * MOST_BYTES:
            self._refuse()
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = archive.read("xl/workbook.xml")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet"):
            target = targets[next(id for key, id in sheet.items() if key.endswith("}id"))]
            self._paths[sheet.get("name", "")] = "xl/" + target.lstrip("/").removeprefix("xl/")
        # A program that cannot calculate asks Excel to, and may store 0 meanwhile.
        self._uncalculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', book))

    def _refuse(self) -> None:
        message = f"A sheet spans more than the limit of {MOST_SHEET_CELLS:,} cells."
        remedy = "Delete stray cells far from the table, or save the sheet as CSV."
        raise error("too-large", message, remedy, self._source.at())

    def empty_formulas(self, sheet: str) -> Iterator[tuple[int, int]]:
        """The line and column of each. It refuses a sheet that spans too many cells.

        calamine fills the whole rectangle up to the last cell, whatever size the sheet claims.
        """
        xml = self._archive.read(self._paths[sheet]) if sheet in self._paths else b""
        columns, height = set(), 0
        for cell in _FILLED.finditer(xml):
            columns.add(cell[1])
            height = max(height, int(cell[2]))
        if height * (max(map(_column, columns), default=0) + 1) > MOST_SHEET_CELLS:
            self._refuse()
        formulas = _FORMULA.findall(xml) if re.search(rb"[<:]f[ >/]", xml) else []
        placeholders = self._uncalculated and all(value in (b"", b"0") for *_, value in formulas)
        for letters, line, attributes, value in formulas:
            if placeholders or not (value or b'"str"' in attributes):
                yield int(line), _column(letters)
