"""Finding a table's heading rows, and what each column holds."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

from phonolearn.data.files import unguard_cell
from phonolearn.io.candidates import refuse_large
from phonolearn.io.cells import POINTERS, TICKS, is_number
from phonolearn.io.column_names import ROLES, WORDS, directness, has_role, plain, remarks
from phonolearn.io.source import Source, SourceRow
from phonolearn.io.winners import ANY_MARK, is_mark
from phonolearn.io.worksheets import doubtful_columns, is_labelled, worked_columns


@dataclass
class Headings:
    """Each column with a heading is in `roles`, `constraints`, `remarks`, `prose` or `worked`."""

    line: int
    last_line: int
    """That of the second heading row, if there is one."""
    cells: list[str]
    roles: dict[str, int]
    by_position: bool = False
    constraints: dict[int, str] = field(default_factory=dict)
    remarks: list[int] = field(default_factory=list)
    prose: list[int] = field(default_factory=list)
    """Columns that hold words."""
    worked: list[int] = field(default_factory=list)
    """Columns that are calculated from the others."""
    doubtful: list[int] = field(default_factory=list)
    """Constraints that may be something else."""
    short_names: dict[str, str] = field(default_factory=dict)

    @property
    def guarded(self) -> bool:
        """Whether an apostrophe may guard a cell. In OTSoft's layout it can only mark stress."""
        return any(self.cells[n] for n in self.roles.values() if n != self.roles.get("frequency"))


def _cell(row: SourceRow, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _name(cell: str) -> str:
    return " ".join(cell.split())


def _has_pointer(rows: list[SourceRow]) -> bool:
    return any(ANY_MARK.search(cell) for row in rows for cell in row.cells if cell not in TICKS)


def _read_second_row(headings: Headings, row: SourceRow) -> None:
    """Under the names may stand short names or weights; or the names stand under their groups."""
    cells, taken = headings.cells, set(headings.roles.values())
    lower = {n: _name(cell) for n, cell in enumerate(row.cells) if cell and n not in taken}
    labels = ((_cell(row, n), cells[n]) for n in taken)
    if not lower or not all(label in ("", above) or has_role(label) for label, above in labels):
        return
    headings.last_line = row.line
    cells += [""] * (len(row.cells) - len(cells))
    upper = [cells[n] for n in lower]
    if (all(upper) and len(set(upper)) == len(upper)) or all(map(is_number, lower.values())):
        headings.short_names = {name: cells[n] for n, name in lower.items() if cells[n]}
        return
    group, counts = "", Counter(lower.values())
    for n, name in lower.items():
        group = cells[n] or group
        cells[n] = f"{group} {name}" if counts[name] > 1 else name


def _find_frequency(headings: Headings, body: list[SourceRow]) -> None:
    """The columns that say what was heard, whatever they are called."""
    roles, cells = headings.roles, headings.cells
    free = {
        n: [_cell(row, n) for row in body] for n in range(len(cells)) if n not in roles.values()
    }
    for n, column in free.items():
        if cells[n] and any(column) and all(map(is_mark, filter(None, column))):
            roles |= {"winner": roles.get("winner", n)} if {*column} & {*POINTERS} else {}
    named = [n for n in free if directness(cells[n])]
    if named and "frequency" not in roles:
        roles["frequency"] = max(named, key=lambda n: directness(cells[n]))
    marked = "winner" in roles or _has_pointer(body)
    if "frequency" not in roles and (n := roles.get("overt", -2) + 1) in free:
        # In OTSoft's place for it, but nowhere else, a blank or one letter heads the frequency.
        numbers = [is_number(cell) for cell in free[n] if cell]
        if numbers and all(numbers) and (not cells[n] or (plain(cells[n]) in "pn" and not marked)):
            roles["frequency"] = n
    if "frequency" not in roles and "winner" in roles:
        roles["frequency"] = roles.pop("winner")


def _headings(
    source: Source, row: SourceRow, roles: dict[str, int], *, by_position: bool = False
) -> Headings:
    cells = [*map(_name, row.cells), *[""] * (max(roles.values()) + 1 - len(row.cells))]
    refuse_large(0, len([*filter(None, cells)]) - len(roles), source.at(row.line))
    if "cand#" in map(plain, cells):  # OTWorkplace numbers the constraints of such a sheet
        cells = [re.sub(r"^\d+:", "", name) for name in cells]
    headings = Headings(row.line, row.line, cells, roles, by_position)
    for second in [other for other in source.head if other.line > row.line][:1]:
        _read_second_row(headings, second)
    while not cells[-1] and len(cells) - 1 not in roles.values():
        cells.pop()
    cells[:] = map(unguard_cell, cells) if headings.guarded else cells
    body = [other for other in source.head if other.line > headings.last_line]
    body = [other for other in body if other.cells != row.cells]
    _find_frequency(headings, body)
    unused = remarks(cells, before=roles.get("input", roles.get("morphemes", 0)))
    headings.remarks = [n for n in unused if n not in roles.values()]
    taken = {*roles.values(), *unused}
    names = {n: name for n, name in enumerate(cells) if name and n not in taken}
    forms = [roles[role] for role in ("overt", "hidden") if role in roles] or [*roles.values()]
    candidates = [r for r in body if any(_cell(r, n) for n in forms) and not is_labelled(r.cells)]
    columns = {n: [_cell(other, n) for other in candidates] for n in names}
    # Beside the counts, their shares are worked out from them.
    best = directness(cells[roles["frequency"]]) if "frequency" in roles else 0
    lesser = [n for n in names if 0 < directness(names[n]) < best]
    headings.worked = sorted({*lesser, *worked_columns(names, columns)})
    for n in (n for n in names if n not in headings.worked):
        filled = [cell for cell in columns[n] if cell]
        if filled and all(c != "NA" and re.match(r"(?!#).*[^\W\d]{2}", c) for c in filled):
            headings.prose.append(n)
        else:
            headings.constraints[n] = names[n]
    heard = "frequency" in roles or _has_pointer(body)
    headings.doubtful = list(doubtful_columns(headings.constraints, columns, heard=heard))
    return headings


def _named(source: Source, row: SourceRow) -> Headings | None:
    names = list(map(plain, row.cells))
    roles: dict[str, int] = {}
    for role, known in ROLES.items():
        columns = [names.index(name) for name in known if name in names]
        if free := [column for column in columns if column not in roles.values()]:
            roles[role] = free[0]
    has_input = bool(roles.keys() & {"input", "morphemes"})
    words = [] if "overt" in roles else [names.index(name) for name in WORDS if name in names]
    stress = "overt" not in roles and "stress" in names and bool(has_input or words)
    if stress and not has_input:
        roles["input"] = words.pop(0)
    if stress or words:
        roles["overt"] = names.index("stress") if stress else words.pop(0)
    if not (has_input or "overt" in roles):
        return None
    headings = _headings(source, row, roles)
    headings.remarks += [n for n in words if n in headings.prose]
    headings.prose = [n for n in headings.prose if n not in words]
    alone = not (headings.constraints or headings.prose)
    has_input = "input" in roles or "morphemes" in roles
    return headings if alone or (has_input and "overt" in roles) else None


def _heads_frequency(cell: str) -> bool:
    return bool(directness(cell)) or plain(cell) in ROLES["winner"]


def _placed(source: Source, row: SourceRow, below: SourceRow) -> Headings | None:
    """OTSoft's three columns, under any labels or none, and then the constraints."""
    first = next(column for column, cell in enumerate(row.cells) if cell)
    start = max(0, first - 3 + _heads_frequency(row.cells[first]))
    input, overt, frequency, name = (_cell(row, start + n) for n in range(4))
    roles = {"input": start, "overt": start + 1, "frequency": start + 2}
    if not name or is_number(name) or plain(input) in ROLES["overt"]:
        return None
    if not (input and overt) and (not frequency or _heads_frequency(frequency)):
        return _headings(source, row, roles) if any(below.cells[start:]) else None
    worded = all(cell and not is_number(cell) for cell in (input, overt, frequency))
    if worded and len(below.cells) > 3 and is_number(below.cells[2].removeprefix(frequency) or "0"):
        return _headings(source, row, roles, by_position=True)
    return None


def find_headings(source: Source) -> Headings | None:
    """Columns go by name; failing that by position, as in OTSoft and maxent.ot."""
    if "headings" not in source.found:  # several formats ask
        source.found["headings"] = _find(source)
    return source.found["headings"]


def _find(source: Source) -> Headings | None:
    named = [headings for row in source.head if (headings := _named(source, row))]
    with_input = [each for each in named if each.roles.keys() & {"input", "morphemes"}]
    pairs = zip(source.head, source.head[1:], strict=False)
    return next(
        chain(
            (headings for headings in with_input if "overt" in headings.roles),
            with_input,
            filter(None, (_placed(source, *pair) for pair in pairs)),
            named,
        ),
        None,
    )
