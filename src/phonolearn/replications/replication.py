"""A published table beside the measured one."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from phonolearn.data.suggestions import unknown

if TYPE_CHECKING:
    from phonolearn.experiments.trials import Runner
    from phonolearn.results.tables import Row

StudyName = Literal["ts124", "paka", "rivals", "parameters", "syntax", "opacity", "abstract-urs"]
"""Each is a module here, with `reproduce(runner, *, quick, seed) -> Replication`."""


class Finding(NamedTuple):
    """Rates are in percent, and a qualitative prediction is a word. None: nothing is published."""

    name: str
    published: float | str | None
    measured: float | str | None
    detail: str = ""


@dataclass(frozen=True)
class Replication:
    """A published table beside the measured one.

    Attributes
    ----------
    rows
        Each with its `name`, and its `published` and `measured` figures.
    notes
        Remarks on the method.
    """

    title: str
    rows: tuple[Finding, ...]
    seed: int
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"rows": [row._asdict() for row in self.rows]}


def percent(flags: Iterable[bool]) -> float:
    listed = list(flags)
    return round(100 * sum(listed) / len(listed), 2)


def grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def replicate(name: str, runner: Runner, *, quick: bool, seed: int) -> Replication:
    if name not in get_args(StudyName):
        raise unknown("study", name, get_args(StudyName))
    study = import_module(f"phonolearn.replications.{name.replace('-', '_')}")
    return study.reproduce(runner, quick=quick, seed=seed)
