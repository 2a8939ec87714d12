"""Tableaux as textbooks print them: each under its own headings, with its input in the corner."""

import re
from dataclasses import replace
from itertools import zip_longest

from phonolearn.data.options import ReadOptions
from phonolearn.errors import Problem, error
from phonolearn.io.cells import is_number, violations
from phonolearn.io.headings import find_headings
from phonolearn.io.source import Source, SourceRow
from phonolearn.io.table import read_table
from phonolearn.io.winners import ANY_MARK, is_mark
from phonolearn.theories.contents import Contents

_INPUT = re.compile(r"(?i)(?:input|ur)\s*:\s*(.+)|(/.+/.*)")


def _filled(row: SourceRow) -> dict[str, int]:
    """The column of each cell that is not blank, by its text in lower case."""
    return {cell.casefold(): n for n, cell in enumerate(row.cells) if cell}


def _is_heading(row: SourceRow) -> bool:
    corner, *names = filter(None, row.cells)
    return bool(names) and not is_mark(corner) and all(violations(n) is None for n in names)


def _first_heading(source: Source) -> SourceRow | None:
    """One whose corner is written as an input, or whose names come again after another corner."""
    other = find_headings(source)
    if other and not other.by_position and other.cells[other.roles.get("overt", 0)]:
        return None
    for n, row in enumerate(source.head[:-1]):
        if other and row.line > other.line:
            break
        if _is_heading(row) and not _is_heading(source.head[n + 1]):
            corner, *names = _filled(row)
            later = ([*_filled(each)] for each in source.head[n + 2 :])
            if _INPUT.fullmatch(corner) or any(c != corner and {*r} == {*names} for c, *r in later):
                return row
    return None


def is_corner(source: Source) -> bool:
    return _first_heading(source) is not None


def read_corner(source: Source, options: ReadOptions) -> Contents:
    """The same cells are laid out again, line for line, with a column of inputs."""
    first = _first_heading(source)
    assert first is not None
    source.refuse_spoilt(first.line)
    names, keys = [*filter(None, first.cells)][1:], [*_filled(first)][1:]
    if len(keys) < len(names):
        raise error(
            "bad-heading", "Two columns have one name.", "Rename one.", source.at(first.line)
        )
    lead, rows = first.cells.index(names[0]), [r for r in source.rows() if r.line >= first.line]
    grid: list[list[str]] = [[] for _ in range(rows[-1].line)]
    input, order, captions = "", list[int](), []
    for row, following in zip_longest(rows, rows[1:]):
        corner, headed = next(filter(None, row.cells)), [*_filled(row)][1:]
        typed = _INPUT.fullmatch(corner)
        if (_is_heading(row) and {*headed} & {*keys}) or (typed and not headed):
            if headed and sorted(headed) != sorted(keys):
                odd = ", ".join(f"'{name}'" for name in sorted({*headed} ^ {*keys}))
                message = f"This tableau and that on line {first.line} differ in the columns {odd}."
                remedy = "Give every tableau all the constraints, in any order."
                raise error("bad-heading", message, remedy, source.at(row.line))
            order = [_filled(row)[key] for key in keys] if headed else order
            input = typed[1] or typed[2] if typed else corner
        elif not (headed or ANY_MARK.search(corner)) and (not following or _is_heading(following)):
            message = f"'{corner}' was taken as a caption."
            remedy = "If it is a candidate, write 0 for its violations."
            captions.append(Problem("title", message, remedy, source.at(row.line), "warning"))
        else:
            cells = row.cells + [""] * (max(order) + 1 - len(row.cells))
            rest = (cell for n, cell in enumerate(cells) if n >= lead and n not in order and cell)
            grid[row.line - 1] = [input, *cells[:lead], *(cells[n] for n in order), *rest]
            input = ""
    body = [cells[1 : lead + 1] for cells in grid if cells]
    forms = [sum(not (is_mark(c[n]) or is_number(c[n])) for c in body) for n in range(lead)]
    overt = forms.index(max(forms))
    leading = ["overt" if n == overt else "" for n in range(lead)]
    grid[first.line - 1] = ["input", *leading, *names]
    contents = read_table(replace(source, grid=grid, spoilt={}), options)
    contents.problems += captions
    return contents
