"""A document as a row of blocks, which HTML, LaTeX and Word each write in their own way."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from phonolearn.results.panels import Picture

MOST_STARS = 5
MANY_COLUMNS = 8  # past which a tableau's headings stand upright


class Heading(NamedTuple):
    heading: str
    level: int = 2


class Paragraph(NamedTuple):
    text: str
    aside: bool = False


class Items(NamedTuple):
    items: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def filled_table(columns: Mapping[str, Sequence[str]]) -> Table:
    """A table of those columns that have something in them."""
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    return Table(list(filled), list(zip(*filled.values(), strict=True)))


class Figure(NamedTuple):
    picture: Picture
    name: str  # of its file, without an ending
    description: str


class Column(NamedTuple):
    name: str
    weight: float | None
    settled: bool  # whether it surely outranks the next column


class PrintedCell(NamedTuple):
    marks: str  # with ! after a fatal one
    shaded: bool  # the candidate's fate is already decided


class PrintedRow(NamedTuple):
    candidate: str
    wins: bool
    heard: bool
    cells: list[PrintedCell]
    harmony: float | None  # −Σ weight × violations


class PrintedTableau(NamedTuple):
    input: str
    step: str  # the stratum, or the number of the step, in a derivation
    columns: list[Column]
    rows: list[PrintedRow]
    omitted: str

    @property
    def corner(self) -> str:
        return f"{self.step}: {self.input}" if self.step else self.input


type Block = Heading | Paragraph | Items | Table | Figure | PrintedTableau


def stars(count: float, allowed: float | None) -> str:
    """Violation marks, with ! after the first that is more than the winner's `allowed`."""
    if count not in range(MOST_STARS + 1) or allowed not in (None, *range(MOST_STARS)):
        return f"{count:g}" + ("!" if allowed is not None else "")
    if allowed is None:
        return "*" * int(count)
    return "*" * int(allowed + 1) + "!" + "*" * int(count - allowed - 1)
