"""Finding a table's heading row, and what each column holds."""

import re
from dataclasses import dataclass

from phonolearn.data.files import unguard_cell
from phonolearn.formats.candidates import refuse_large
from phonolearn.formats.cells import is_number
from phonolearn.formats.source import Row, Source

# The first name of each role is ours; the rest are those of other programs, in order of choice.
ROLES = {
    "input": (
        "input",
        "inputs",
        "ur",
        "underlying",
        "underlying form",
        "underlying representation",
    ),
    "morphemes": ("morphemes",),
    "overt": (
        *("overt", "overt form", "sr", "surface", "surface form", "surface representation"),
        *("output", "outputs", "candidate", "candidates"),
    ),
    "hidden": ("hidden", "hidden structure", "hr", "output", "candidate"),
    "frequency": (
        *("frequency", "frequencies", "freq", "count", "counts", "tokens", "probability", "prob"),
        *("observed", "winner", "opt", "optimal"),
    ),
    "class": ("class",),
    "foil": ("foil",),
}
REMARKS = ("cand#", "note", "notes", "comment", "comments", "remarks", "gloss")
ROW_NUMBERS = ("id", "no", "no.", "nr", "nr.", "#", "row", "index")


@dataclass
class Headings:
    line: int
    cells: list[str]
    roles: dict[str, int]
    constraints: dict[int, str]
    remarks: list[int]
    prose: dict[int, str]
    """Columns that hold words, and so are not constraints."""
    by_position: bool
    last_line: int
    """That of OTSoft's second heading row, if there is one."""
    short_names: dict[str, str]


def plain(heading: str) -> str:
    return " ".join(heading.casefold().replace("_", " ").strip(":").split())


def is_reserved(heading: str) -> bool:
    """Whether a constraint of this name would be taken for another kind of column."""
    return plain(heading) in (*ROLES, *ROLES["hidden"], *ROLES["frequency"], *REMARKS)


def remarks(cells: list[str], *, before: int) -> list[int]:
    """The columns that are only for people. After the input, one called ID is a constraint."""
    names = enumerate(map(plain, cells))
    return [n for n, name in names if name in REMARKS or (n < before and name in ROW_NUMBERS)]


def _headings(
    source: Source, row: Row, roles: dict[str, int], *, by_position: bool = False
) -> Headings:
    unused = remarks(row.cells, before=roles.get("input", roles.get("morphemes", 0)))
    taken = {*roles.values(), *unused}
    constraints = {
        column: " ".join(unguard_cell(cell).split())
        for column, cell in enumerate(row.cells)
        if cell and column not in taken
    }
    refuse_large(0, len(constraints), source.at(row.line))
    if "cand#" in map(plain, row.cells):  # OTWorkplace numbers the constraints of such a sheet
        constraints = {column: re.sub(r"^\d+:", "", name) for column, name in constraints.items()}
    body, last_line = [other for other in source.head if other.line > row.line], row.line
    filled = {
        n: unguard_cell(cell) for first in body[:1] for n, cell in enumerate(first.cells) if cell
    }
    short = {}
    if filled and filled.keys() <= constraints.keys():
        short = {cell: constraints[column] for column, cell in filled.items()}
        last_line = body.pop(0).line
    prose = {}
    for column in list(constraints):
        cells = [cells[column] for _, cells in body if cells[column : column + 1] not in ([], [""])]
        if cells and all(cell != "NA" and re.search(r"[^\W\d]{2}", cell) for cell in cells):
            prose[column] = constraints.pop(column)
    cells = row.cells[: 1 + max(column for column, cell in enumerate(row.cells) if cell)]
    return Headings(
        row.line, cells, roles, constraints, unused, prose, by_position, last_line, short
    )


def _named(source: Source, row: Row) -> Headings | None:
    names = list(map(plain, row.cells))
    roles: dict[str, int] = {}
    for role, known in ROLES.items():
        columns = [names.index(name) for name in known if name in names]
        if free := [column for column in columns if column not in roles.values()]:
            roles[role] = free[0]
    if names[2:3] in (["p"], ["n"]):  # anywhere else, one letter is a constraint
        roles.setdefault("frequency", 2)
    if not roles.keys() & {"input", "morphemes"}:
        return None
    headings = _headings(source, row, roles)
    return headings if "overt" in roles or not (headings.constraints or headings.prose) else None


def find_headings(source: Source) -> Headings | None:
    """Columns go by name; failing that by position, as in OTSoft and maxent.ot."""
    named = [headings for row in source.head if (headings := _named(source, row))]
    if named:
        return next((headings for headings in named if "overt" in headings.roles), named[0])
    for row, below in zip(source.head, source.head[1:], strict=False):
        first = next(column for column, cell in enumerate(row.cells) if cell)
        if first >= 3 and any(below.cells[first - 3 :]):
            return _headings(
                source, row, {"input": first - 3, "overt": first - 2, "frequency": first - 1}
            )
        worded = len(row.cells) > 3 and all(c and not is_number(c) for c in row.cells[:4])
        inputless = plain(row.cells[0]) in ROLES["overt"]
        if worded and not inputless and len(below.cells) > 3 and is_number(below.cells[2] or "0"):
            return _headings(
                source, row, {"input": 0, "overt": 1, "frequency": 2}, by_position=True
            )
    return None
