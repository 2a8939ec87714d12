"""A table of people's accuracies, by item class and, if there are several, by language."""

from statistics import mean
from typing import Any, NamedTuple

from phonolearn.errors import Location, error
from phonolearn.io import sheets
from phonolearn.io.cells import Frequencies
from phonolearn.io.column_names import plain
from phonolearn.io.opening import open_source
from phonolearn.io.source import Source, SourceRow

COLUMNS = ("language", "class", "accuracy")


class HumanAccuracy(NamedTuple):
    language: str
    item_class: str
    accuracy: float
    where: Location


def read_accuracies(table: Any) -> list[HumanAccuracy]:
    """From a path or a data frame. Rows for one cell, such as participants, are averaged."""
    opened = open_source(table)
    for source in sheets.sheets(opened, None) if sheets.is_workbook(opened) else [opened]:
        for row in source.head:
            if {"class", "accuracy"} <= set(map(plain, row.cells)):
                return _below(source, row)
    remedy = "It needs the columns class and accuracy, and may have language."
    raise error("unknown-format", "This is not a table of accuracies.", remedy, opened.at())


def _below(source: Source, heading: SourceRow) -> list[HumanAccuracy]:
    numbers, rows = Frequencies(source), []
    headings = list(map(plain, heading.cells))
    used = [n for n, name in enumerate(headings) if name in COLUMNS]
    for line, cells in source.below(heading, used):
        named = dict(zip(headings, cells, strict=False))
        language, item_class, accuracy = (named.get(column, "") for column in COLUMNS)
        if not (item_class and accuracy.strip("-–—")) or any(cells[len(headings) :]):
            message = "The class or the accuracy is missing, or there are too many cells."
            raise error("bad-accuracy", message, "Correct or remove the row.", source.at(line))
        try:
            rows.append(HumanAccuracy(language, item_class, numbers[accuracy], source.at(line)))
        except ValueError as fault:
            message = f"The accuracy '{accuracy}' {fault}."
            raise error(
                "bad-accuracy", message, "Write as in 0.85 or 85%.", source.at(line)
            ) from None
    if not any(row.accuracy for row in rows):
        raise error("no-data", "No accuracy is above 0.", "Fill in the table.", source.at())
    scale = 1 if any(0 < row.accuracy <= 1 for row in rows) else 100
    cells_of: dict[tuple[str, str], list[HumanAccuracy]] = {}
    for row in rows:
        if row.accuracy > scale:
            remedy = "Give all as shares from 0 to 1, or all in percent."
            raise error("bad-accuracy", f"The accuracy is {row.accuracy:g}.", remedy, row.where)
        cells_of.setdefault(row[:2], []).append(row)
    return [o[0]._replace(accuracy=mean(r.accuracy for r in o) / scale) for o in cells_of.values()]
