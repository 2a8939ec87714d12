"""From what a user gives, be it a path, a folder, a workbook or a data frame, to sources."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from phonolearn.data.files import path_of
from phonolearn.errors import Problem, error
from phonolearn.io import sheets
from phonolearn.io.source import Source


def expand(sources: Iterable[Any]) -> Iterator[tuple[Any, bool]]:
    """Each path or data frame, and whether it was only found in a folder."""
    for given in sources:
        path = path_of(given) if isinstance(given, str | os.PathLike) else None
        if path and os.path.isdir(path):
            # Editors and Excel keep their own files beside those that are open.
            names = [p for p in sorted(path.glob("[!.~]*")) if p.is_file() and p.name[-1] != "~"]
            names = [name for name in names if name.name != "result.json"]  # which `induce` leaves
            yield from ((name, True) for name in names)
        else:
            yield path or given, False


def open_source(given: Any, number: int = 1) -> Source:
    if isinstance(given, str | os.PathLike):
        return Source.open(path_of(given))
    if isinstance(given, Source):  # an upload, or pasted cells
        return given
    if hasattr(given, "columns") and hasattr(given, "notna"):
        return sheets.from_frame(given, f"data frame {number}")
    message = f"A {type(given).__name__} cannot be read."
    raise error("unreadable", message, "Give paths or pandas data frames, one by one.")


def one_sheet(
    source: Source, sheet: str | None = None, fits: Callable[[Source], Any] = bool
) -> tuple[Source, list[Problem]]:
    """Of a workbook, the first sheet that `fits`, with a warning if others go unread."""
    if not sheets.is_workbook(source):
        return source, []
    filled = [page for page in sheets.sheets(source, sheet) if page.head] or [Source(source.name)]
    chosen = next(filter(fits, filled), filled[0])
    remedy = "Choose another with --sheet, or save it as a file of its own."
    others = Problem("other-sheets", "Only this sheet was read.", remedy, chosen.at(), "warning")
    return chosen, [others] * (len(filled) > 1)
