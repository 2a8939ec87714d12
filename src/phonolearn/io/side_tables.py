"""Tables about constraints: OTSoft's a-priori rankings, and priors on weights."""

from math import sqrt

from phonolearn.data.files import unguard_cell
from phonolearn.data.options import ReadOptions
from phonolearn.io.cells import Frequencies, is_number, number
from phonolearn.io.column_names import plain
from phonolearn.io.headings import find_headings
from phonolearn.io.source import Source, SourceRow
from phonolearn.theories.contents import Contents
from phonolearn.theories.dataset import Prior

_SPREADS = ("sigma", "sigma2", "sigma^2", "variance")


def _matrix_heading(source: Source) -> SourceRow | None:
    """A row of names after a blank corner, some of which also begin rows."""
    starts = {row.cells[0].casefold() for row in source.head} - {""}
    row = next((row for row in source.head if any(row.cells[1:])), None)
    if row and not row.cells[0] and row.cells[1] and starts & set(map(str.casefold, row.cells)):
        return row
    return None


def is_apriori(source: Source) -> bool:
    return _matrix_heading(source) is not None


def read_apriori(source: Source, options: ReadOptions) -> Contents:
    contents, heading, marks = Contents(source.name), _matrix_heading(source), Frequencies()
    assert heading is not None
    for line, cells in source.below(heading):
        for column, cell in enumerate(cells[1:], 1):
            try:
                if marks[cell] > 0:
                    contents.fixed.append((cells[0], unguard_cell(heading.cells[column])))
            except ValueError, IndexError:
                message = f"'{cell}' in column {column + 1} is not a ranking."
                remedy = "Write 1 where the row's constraint dominates the column's."
                contents.report("bad-ranking", message, remedy, line)
    return contents


def _prior_columns(source: Source) -> tuple[SourceRow, list[int], str] | None:
    """The heading, the columns of name, mu and spread, and what the spread is called."""
    for row in source.head:
        names = list(map(plain, row.cells))
        if "mu" in names and (spread := next((s for s in _SPREADS if s in names), "")):
            name = next((n for n, cell in enumerate(names) if cell.startswith("constraint")), 0)
            return row, [name, names.index("mu"), names.index(spread)], spread
    shapes = [[is_number(cell) for cell in row.cells if cell] for row in source.head]
    bare = shapes[:1] == [[False, True, True]] and max(map(len, shapes)) == 3
    return (SourceRow(0, [""] * 3), [0, 1, 2], "") if bare else None


def is_priors(source: Source) -> bool:
    """A sheet of tableaux may have a block of priors too."""
    if _prior_columns(source) is None:
        return False
    headings = find_headings(source)
    return headings is None or headings.by_position


def read_priors(source: Source, options: ReadOptions) -> Contents:
    contents, layout = Contents(source.name), _prior_columns(source)
    assert layout is not None
    heading, columns, called = layout
    if not called:
        message = (
            "With no headings these are priors of the MaxEnt Grammar Tool: mu is the size of a "
            "weight whatever its sign, and the penalty is (weight − |mu|)² / the third column."
        )
        remedy = "If the third column is sigma, add the headings Constraint, Mu, Sigma."
        contents.report("variance", message, remedy, severity="note")
    for line, cells in source.below(heading, columns):
        name, *values = (cells[column] for column in columns)
        try:
            mu, spread = (number(value, source) for value in values)
        except ValueError:
            mu = spread = 0
        if spread <= 0 or name in contents.priors:
            message = f"The prior of '{name}' is given twice, or is not two plain numbers."
            contents.report("bad-prior", message, "Give one mean and one spread above 0.", line)
        elif called:
            contents.priors[name] = Prior(mu, spread if called == "sigma" else sqrt(spread))
        else:
            contents.priors[name] = Prior(abs(mu), sqrt(spread / 2))
    if source.head[-1] == heading:
        contents.report("bad-prior", "There is nothing under the headings.", "", heading.line)
    return contents
