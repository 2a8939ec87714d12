"""The command line. Each command parses, calls the library, and shows what came back."""

import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter

from phonolearn.errors import InputError
from phonolearn.version import __version__

BAD_INPUT = 2
COMMANDS = {
    "induce": "Find the morphemes, constraints and ranking in a table of words.",
    "learn": "Fit a grammar and show it.",
    "predict": "Say what a learned grammar gives for new inputs.",
    "phonotactics": "Learn constraints from a list of words, and score new words.",
    "check": "Say what was read, and list every problem in it.",
    "solve": "Find a ranking that yields the data, or the forms that conflict.",
    "typology": "List every language that the constraints generate.",
    "compare": "Compare learners, or sets of constraints, on one dataset.",
    "human-fit": "Find the iteration that best fits a table of human accuracies.",
    "plot": "Draw a picture of a result, or write its tableaux as LaTeX.",
    "run": "Run an experiment in TOML, or a Hidden Structure Suite parameter file.",
    "convert": "Write the same data for another program.",
    "gui": "Open the local web page.",
    "example": "List the ready examples, write one out, or learn it.",
    "reproduce": "Show a published table beside the measured one.",
}
"""Each is a function of that name in a module of that name, imported only when it is used."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return the exit status. A command may return a status of its own."""
    app = App(
        name="phonolearn",
        help="Learn phonological grammars when structure is hidden.",
        version=__version__,
        default_parameter=Parameter(negative_bool=(), negative_iterable=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for name, summary in COMMANDS.items():
        module = name.replace("-", "_")
        app.command(f"phonolearn.cli.{module}:{module}", name=name, help=summary)
    for stream in (sys.stdout, sys.stderr):
        # Windows would otherwise fail on IPA as soon as output is redirected.
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return app(arguments, exit_on_error=False) or 0
    except CycloptsError:
        return BAD_INPUT
    except InputError as fault:
        print(f"Error: {fault}", file=sys.stderr)  # noqa: T201
        return BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
