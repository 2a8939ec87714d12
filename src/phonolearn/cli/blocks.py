"""A document on the screen."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from phonolearn.cli.screen import heading, say, show_table

if TYPE_CHECKING:
    from phonolearn.results.document import Block

ROWS_SHOWN = 100


def show_blocks(blocks: Iterable[Block]) -> None:
    from phonolearn.results.document import Heading, Items, Paragraph, PrintedTableau, Table

    for block in blocks:
        match block:
            case Heading(text, _):
                heading(text)
            case Paragraph(text, aside):
                say(text, "dim" if aside else "")
            case Items(items):
                say("\n".join(f"  {item}" for item in items))
            case Table(header, rows):
                show_table(header, rows[:ROWS_SHOWN])
                if (more := len(rows) - ROWS_SHOWN) > 0:
                    say(f"... and {more:,} more; --json lists them all.")
            case PrintedTableau(_, _, columns, candidates, _):
                marks = [[row.candidate, *(cell.marks for cell in row.cells)] for row in candidates]
                show_table([block.corner, *(column.name for column in columns)], marks)
