"""What can be wrong with a user's input, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

PROBLEMS_SHOWN = 20


class Location(NamedTuple):
    """A place in a user's file. Line 0 means the file as a whole."""

    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


NOWHERE = Location()


@dataclass(frozen=True)
class Problem:
    """One finding. An error stops learning; a warning or a note is only shown.

    Attributes
    ----------
    kind
        A short name by which a script can tell it, such as "tie".
    message, remedy
        What is wrong, and what to do about it.
    where
        The `file` and the `line`.
    severity
        "error", "warning" or "note".
    """

    kind: str
    message: str
    remedy: str = ""
    where: Location = NOWHERE
    severity: Literal["error", "warning", "note"] = "error"
    input: str | None = None
    overt: str | None = None

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where.file else ""
        return f"{place}{self.message} {self.remedy}".rstrip()

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "where"}
        return fields | self.where._asdict()

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Problem:
        fields = dict(saved)
        return cls(where=Location(fields.pop("file"), fields.pop("line")), **fields)


class InputError(ValueError):
    """Bad data or options. The command line shows it without a traceback and exits with 2.

    Attributes
    ----------
    problems
        A `Problem` for each error.

    Examples
    --------
    >>> try:
    ...     phonolearn.example("turkis")
    ... except phonolearn.InputError as fault:
    ...     print(fault.problems[0].message)
    Unknown example 'turkis'.

    References
    ----------
    See :doc:`/analysis` for the kinds of problem.
    """

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:PROBLEMS_SHOWN]]
        if (more := len(self.problems) - PROBLEMS_SHOWN) > 0:
            lines.append(f"... and {more:,} more; `phonolearn check` lists them all.")
        return "\n".join(lines)


def error(kind: str, message: str, remedy: str = "", where: Location = NOWHERE) -> InputError:
    """An `InputError` with one problem, ready to raise."""
    return InputError(Problem(kind, message, remedy, where))


def raise_errors(problems: Iterable[Problem]) -> None:
    """Raise the errors among `problems`, if there are any, all at once."""
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InputError(*errors)


class Stop(Exception):
    """Raised by the `progress` of `induce`, it ends the search with the best analysis so far.

    Examples
    --------
    This gives the search half a minute:

    >>> import time
    >>> import pandas as pd
    >>> deadline = time.monotonic() + 30
    >>> def hurry(share):
    ...     if time.monotonic() > deadline:
    ...         raise phonolearn.Stop
    >>> table = pd.DataFrame({"lexeme": ["a", "b"], "sg": ["nak", "bok"], "pl": ["nagi", "boki"]})
    >>> phonolearn.induce(table, progress=hurry).stopped
    False

    References
    ----------
    See :doc:`/induce`.
    """
