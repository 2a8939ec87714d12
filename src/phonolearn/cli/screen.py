"""Showing things in a terminal. Users' text is never taken for markup."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from phonolearn.data.json_text import to_json_text
from phonolearn.errors import PROBLEMS_SHOWN, Problem

COMPILING = "Compiling for this computer. It takes some seconds, and happens only once."


def console(*, errors: bool = False) -> Console:
    stream = sys.stderr if errors else sys.stdout
    width = None if stream.isatty() else 10_000  # a file or a pipe gets whole lines
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str = "", *, errors: bool = False) -> None:
    console(errors=errors).print(Text(text, style), soft_wrap=True)


def heading(text: str) -> None:
    say()
    say(text, "bold")


def show_json(found: dict[str, Any]) -> None:
    sys.stdout.write(to_json_text(found) + "\n")


def show_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="underline")
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    console().print(table)


def show_problems(problems: Sequence[Problem], most: int = PROBLEMS_SHOWN) -> None:
    """On standard error, so that they are seen with --json too."""
    for problem in problems[:most]:
        style = "" if problem.severity == "note" else "yellow"
        say(f"{problem.severity.capitalize()}: {problem}", style, errors=True)
    if (more := len(problems) - most) > 0:
        say(f"... and {more:,} more; `phonolearn check` lists them all.", errors=True)


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), errors=True)


@contextmanager
def busy(task: str) -> Iterator[None]:
    """On a terminal, a clock that runs during work whose length is not known."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn("line"), task, TimeElapsedColumn()
    with Progress(
        *columns, console=console(errors=True), transient=True, redirect_stdout=False
    ) as clock:
        clock.add_task(task)
        yield


@contextmanager
def working(task: str) -> Iterator[Callable[[float], None]]:
    """A progress bar on a terminal, and a word of explanation for any long wait."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, _: Any) -> None:
            if not self.given:
                self.given = True
                say(COMPILING, errors=True)

        def on_end(self, _: Any) -> None:
            return None

    with ExitStack() as stack:
        stack.enter_context(event.install_listener("numba:compile", Notice()))
        log, remarks = logging.getLogger("phonolearn"), _Remarks()
        stack.callback(log.setLevel, log.level)
        stack.callback(log.removeHandler, remarks)
        log.setLevel(logging.INFO)
        log.addHandler(remarks)
        if not sys.stderr.isatty():
            yield lambda _: None
            return
        from rich.progress import Progress

        bar = stack.enter_context(
            Progress(console=console(errors=True), transient=True, redirect_stdout=False)
        )
        line = bar.add_task(task, total=1)
        yield lambda share: bar.update(line, completed=share)
