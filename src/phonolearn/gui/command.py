"""What a command must declare to be on the page, and what an order for it holds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from phonolearn import api
from phonolearn.errors import error
from phonolearn.experiments.workers import Progress
from phonolearn.gui.fields import READING, Field
from phonolearn.gui.sources import TRAINING, Sheet, opened
from phonolearn.io.source import Source
from phonolearn.theories.dataset import Dataset

OUTPUTS = "results"
"""In a download of everything, the folder of the result's own files."""
Options = Mapping[str, str]
"""What the reader has chosen within a result, such as a run or a search."""
Files = Mapping[str, Callable[[], str | bytes]]
"""Downloads by name. Each is made only when it is asked for."""


class Shown(NamedTuple):
    html: str
    files: Files = MappingProxyType({})


class Basis(NamedTuple):
    """The learned grammar that a command builds on."""

    result: int
    run: str  # blank for the best
    path: Path


@dataclass(frozen=True)
class Order:
    """All that makes a result. It is out of date when the same command would get another order."""

    command: str
    sheets: tuple[Sheet, ...]
    typed: Mapping[str, str]
    """By field, the settings that are not blank."""
    basis: Basis | None = None


@dataclass(frozen=True)
class Call:
    """An order as a command's functions get it."""

    sheets: tuple[Sheet, ...]
    options: dict[str, Any]
    progress: Progress
    learned: Any = None  # the `Result` of the basis

    def sources(self, *roles: str) -> list[Source]:
        return opened(self.sheets, *(roles or TRAINING))

    def dataset(self) -> Dataset:
        """The training sources, read with the reading options."""
        return api.as_dataset(self.sources(), **api.take_read_options(dict(self.options)))

    def one(self, role: str) -> Source:
        if len(found := self.sources(role)) != 1:
            message = f"This needs one source with the role “{role}”, and there are {len(found)}."
            raise error("no-files", message, "Choose each source's role beside its name.")
        return found[0]

    @property
    def names(self) -> list[str]:
        return [sheet.name for sheet in self.sheets]


Part = Callable[[Any, Options], Shown]
"""One view of a command's record."""


@dataclass(frozen=True, kw_only=True)
class Command:
    title: str
    summary: str
    button: str = ""
    """Its title, unless that is no verb."""
    run: Callable[[Call], Any]
    """From the sources and settings to a record, which the other functions are given."""
    parts: Mapping[str, Part]
    head: Part | None = None
    """Stands above every part, and its options hold for them all."""
    repeat: Callable[[Any, Call], str] | None = None
    """The command line that gives the same record."""
    saved: Callable[[Any, Options], Mapping[str, str | bytes]] = lambda *_: {}
    """The files that the command line would write."""
    documents: Callable[[Any, Options], Files] = lambda *_: {}
    """Those of them that are worth having by themselves."""
    fields: Callable[[Options], tuple[Field, ...]] = lambda _: ()
    """They may depend on what is typed, as a learner's do on the learner."""
    roles: tuple[str, ...] = TRAINING
    reads_dataset: bool = True
    """Whether it reads tableaux or a theory, so that the reading options and the check apply."""
    on_grammar: bool = False
    """Whether it builds on the result that is shown under Learn."""
    stops_early: bool = False
    """Whether it answers `Stop` from its `progress` with the best that it has so far."""
    adopted: Callable[[Any, Options], Mapping[str, str | bytes]] | None = None
    """Files of its result that can become the sources."""

    def all_fields(self, typed: Options) -> Iterator[Field]:
        yield from self.fields(typed)
        yield from READING if self.reads_dataset else ()
