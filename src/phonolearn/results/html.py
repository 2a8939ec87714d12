"""A result as HTML. The report, Jupyter and the web page all use the parts in `parts.html`."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from phonolearn.data.text import bracketed, slashed
from phonolearn.results import pictures, tableaux, wording
from phonolearn.results.command import command_line
from phonolearn.results.document import MANY_COLUMNS, Block
from phonolearn.results.predictions import Evaluation, Prediction
from phonolearn.results.result import Result, Run

if TYPE_CHECKING:
    from phonolearn.results.panels import Picture

MOST_ROWS, MOST_FORMS = 100, 8
_COMMAND = re.compile(
    r"(?<!\S)(--[a-z][a-z-]*+(?![\w=])|`(?:phonolearn [^`]+|induce|learn|predict|solve)`)"
)


@dataclass(frozen=True)
class RunView:
    """What the templates ask of a result, and of the run in it that is shown."""

    result: Result
    run: Run

    @property
    def number(self) -> int:
        return self.result.runs.index(self.run) + 1

    def plot(self, kind: str) -> Picture:
        """Curves are of all the runs, and any other picture is of this one."""
        return pictures.plot(self.result, kind, run=None if "curves" in kind else self.number)

    def picture(self, kind: str) -> str:
        """A picture as an address that holds it, or nothing if the result has none."""
        if pictures.lacking(self.result, kind):
            return ""
        return _address(self.plot(kind))


def _address(picture: Picture) -> str:
    return f"data:image/svg+xml;base64,{b64encode(picture.render('svg')).decode()}"


def advice(message: object) -> Markup:
    """A message with its flags and commands marked, so that the web page can name its controls."""
    pieces = _COMMAND.split(str(message))
    marked = Markup('<code class="command">{}</code>')
    return Markup().join(marked.format(x.strip("`")) if n % 2 else x for n, x in enumerate(pieces))


def worst_first(evaluation: Evaluation) -> list[tuple[bool, list[Prediction]]]:
    """For each input, whether it is wrong, and the forms worth showing."""
    wrong, by_input = dict.fromkeys(wording.wrong_inputs(evaluation)), evaluation.by_input()
    return [
        (
            input in wrong,
            [p for p in by_input[input] if wording.worth_showing(p)] or by_input[input],
        )
        for input in wrong | by_input
    ]


@cache
def templates() -> Environment:
    made = Environment(
        loader=PackageLoader("phonolearn.results"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {"number": format, "slashed": slashed, "bracketed": bracketed}
    made.filters["advice"] = advice
    made.globals |= {
        "address": _address,
        "kind_of": lambda block: type(block).__name__,
        "MANY_COLUMNS": MANY_COLUMNS,
        "KINDS": pictures.KINDS,
        "MOST_FORMS": MOST_FORMS,
        "MOST_ROWS": MOST_ROWS,
        "command_line": command_line,
        "derivations": tableaux.derivations,
        "inputs_of": tableaux.inputs_of,
        "runs_function": tableaux.runs_function,
        "wording": wording,
        "worst_first": worst_first,
    }
    return made


def part(name: str, *arguments: Any) -> str:
    """One of the macros of `parts.html`."""
    return str(getattr(templates().get_template("parts.html").module, name)(*arguments))


def report(result: Result, run: Run) -> str:
    return templates().get_template("report.html").render(view=RunView(result, run))


def document(blocks: Sequence[Block]) -> str:
    return templates().get_template("document.html").render(blocks=blocks)
