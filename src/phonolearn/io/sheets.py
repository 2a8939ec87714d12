"""Workbooks and data frames, as grids of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from typing import Any

from phonolearn.data.suggestions import unknown
from phonolearn.data.text import tidy
from phonolearn.errors import InputError, Location, Problem, error
from phonolearn.io.source import Source
from phonolearn.io.xlsx import ZIP, Xlsx, column_letters

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    KeyError,
    SyntaxError,
)
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_DATE, _FORMULA = "#DATE!", "#FORMULA!"
_FAULTS = {
    _DATE: (
        "holds a date or a time: the spreadsheet has made one of what was typed",
        "Format the column as Text, and type it again.",
    ),
    _FORMULA: (
        "holds a formula whose value was never stored",
        "Open the workbook in Excel or LibreOffice, and save it again.",
    ),
}


def _text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else tidy(value)
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() else repr(value)
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text  # a true number is plain
    # An error such as #DIV/0! is kept, as its `value`, so that it is not read as 0.
    return (
        _DATE if isinstance(value, date | time | timedelta) else str(getattr(value, "value", value))
    )


def _source(name: str, grid: list[list[str]], *, lossy: bool = False) -> Source:
    spoilt = {}
    for line, cells in enumerate(grid, 1):
        for column, cell in enumerate(cells) if _DATE in cells or _FORMULA in cells else ():
            if cell in _FAULTS:
                fault, remedy = _FAULTS[cell]
                message = f"The cell {column_letters(column)}{line} {fault}."
                spoilt[line, column] = Problem("spoilt-cell", message, remedy, Location(name, line))
    return Source(name, grid=grid, lossy=lossy, spoilt=spoilt)


def from_frame(frame: Any, name: str) -> Source:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    values = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    # pandas calls a column with a blank heading "Unnamed: 0".
    headings = [re.sub(r"^Unnamed: \d+$", "", _text(heading)) for heading in frame.columns]
    grid = [headings, *([*map(_text, row)] for row in values)]
    return _source(name, grid, lossy=frame.select_dtypes(exclude="number").isna().any(axis=None))


def is_workbook(source: Source) -> bool:
    return source.raw.startswith((ZIP, _OLD_EXCEL))


def choose(what: str, wanted: str, names: Sequence[str], source: Source) -> int:
    """The index of a sheet or column that is given by its name, or its number from 1."""
    for labels in ([*map(tidy, names)], [str(n + 1) for n in range(len(names))]):
        if str(wanted) in labels:
            return labels.index(str(wanted))
    raise unknown(what, str(wanted), names, source.at())


def _mend(
    grid: list[list[str]], formulas: Iterable[tuple[int, int]], merged: Iterable[Any]
) -> list[list[str]]:
    """Mark the formulas that have no value. A cell merged downwards holds for all its rows."""
    for line, column in formulas:
        grid += ([] for _ in range(line - len(grid)))
        grid[line - 1] += [""] * (column + 1 - len(grid[line - 1]))
        grid[line - 1][column] = _FORMULA
    for (top, column), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def sheets(source: Source, wanted: str | None) -> Iterator[Source]:
    """The sheet that is wanted, or else all of them."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        xlsx, book = Xlsx(source), CalamineWorkbook.from_filelike(io.BytesIO(source.raw))
        names, merges = book.sheet_names, b"opendocument" not in source.raw[:100]
        for name in names if wanted is None else [names[choose("sheet", wanted, names, source)]]:
            formulas = list(xlsx.empty_formulas(name))
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            grid = [[*map(_text, row)] for row in rows]
            merged = sheet.merged_cell_ranges if merges else ()
            yield _source(f"{source.name} [{name}]", _mend(grid, formulas, merged))
    except InputError:
        raise
    except (CalamineError, *_DAMAGED) as fault:
        message = f"This cannot be opened as a workbook ({fault})."
        remedy = "Save it again as .xlsx, without a password, or as CSV."
        raise error("bad-workbook", message, remedy, source.at()) from None
