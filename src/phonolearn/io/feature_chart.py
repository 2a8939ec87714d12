"""The UCLA Phonotactic Learner's feature file: segments in rows, features in columns."""

import re
from typing import Any

from phonolearn.errors import InputError, Problem, error, raise_errors
from phonolearn.io.column_names import REMARKS
from phonolearn.io.opening import one_sheet, open_source
from phonolearn.io.source import SourceRow
from phonolearn.phonology.description import no_file
from phonolearn.phonology.segments import Inventory
from phonolearn.theories.contents import Contents

_VALUES = {"+": "+", "-": "-", "−": "-", "–": "-", "0": "", "": ""}
_EDGES = ("#", "<#", "#>")
_LAYOUT = "Name the features in the first row, and give each segment a row of +, - and 0."


def read_chart(table: Any) -> tuple[dict[str, Any], list[Problem]]:
    """The `segments` and `features` of a theory file, and any remarks."""
    source, problems = one_sheet(open_source(table))
    contents = Contents(source.name, problems=problems)
    first = next((n for n, row in enumerate(source.head) if _has_values(row)), 0)
    if not first:
        raise error("bad-chart", "This is not a chart of features.", _LAYOUT, source.at())
    heading = source.head[first - 1]
    if first > 1:
        message = f"All above the headings on line {heading.line} is taken for a title."
        contents.report("title", message, "", source.head[0].line, "note")
    rows = [row for row in source.below(heading) if row.cells[0] not in _EDGES]
    if heading.cells[0] and any(any(row.cells[len(heading.cells) :]) for row in rows):
        heading = heading._replace(cells=["", *heading.cells])  # the empty corner has been lost
    # A pattern has other uses for spaces and signs.
    names = [re.sub(r"\W+", "_", cell.casefold()).strip("_") for cell in heading.cells[1:]]
    for name in {name for name in names if name and names.count(name) > 1}:
        contents.report("bad-chart", f"'{name}' heads two columns.", "Rename one.", heading.line)
    segments: dict[str, int] = {}
    features: dict[str, dict[str, list[str]]] = {}
    for line, (segment, *cells) in rows:
        if segments.setdefault(segment, line) != line:
            message = f"'{segment}' is on line {segments[segment]} too."
            contents.report("bad-chart", message, "Keep one.", line)
        try:
            Inventory({"segments": [segment]}, no_file)
        except InputError as fault:
            first_fault = fault.problems[0]
            contents.report("bad-chart", first_fault.message, first_fault.remedy, line)
        for name, cell in zip([*names, *[""] * len(cells)], cells, strict=False):
            if name in REMARKS:
                continue
            if cell not in _VALUES or (cell and not name):
                message = f"'{cell}' under '{name}' is not a value of a feature."
                contents.report("bad-chart", message, _LAYOUT, line)
            elif value := _VALUES[cell]:
                features.setdefault(name, {}).setdefault(value, []).append(segment)
    raise_errors(contents.problems)
    in_order = {name: features[name] for name in names if name in features}
    return {"segments": list(segments), "features": in_order}, [*problems, *source.doubts()]


def _has_values(row: SourceRow) -> bool:
    return any(_VALUES.get(cell) for cell in row.cells[1:])
