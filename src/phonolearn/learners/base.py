"""What a learner must provide. `fitting` drives it, keeps the trace and decides when to stop."""

import math
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.errors import error
from phonolearn.grammars.base import Grammar
from phonolearn.learners.catalogue import LEARNERS, LearnerSettings
from phonolearn.learners.settings import JobSettings, Settings, declared, flag
from phonolearn.theories.dataset import Dataset

OF_EVERY_LEARNER = {f.name: f.default for f in fields(LearnerSettings) if f.name != "iterations"}
CATEGORICAL_SUCCESS, VARIABLE_SUCCESS = 0.99, 0.95
ALWAYS = 1 - 1e-9  # a probability above this differs from 1 only by rounding


class Learner(ABC):
    """One run of a learner. Its `dataset` holds only the observations that can be learned."""

    online: ClassVar[bool] = False
    """Whether an iteration is one datum, rather than one pass through the data."""
    longest_gap: ClassVar[int] = 25
    """The most iterations between two checkpoints, in a run of ordinary length."""
    patience: ClassVar[int | None] = None
    """On variable data, stop after this many iterations with no gain in likelihood."""

    grammar: Grammar
    finished = False
    """Set by a learner that knows by itself that it has nothing left to do."""

    def __init__(
        self,
        dataset: Dataset,
        settings: LearnerSettings,
        rng: np.random.Generator,
        threads: int = 1,
    ) -> None:
        self.dataset, self.settings, self.rng, self.threads = dataset, settings, rng, threads
        self.notes: list[str] = []
        self.heartbeat: Callable[[], None] | None = None
        """To be called during a long `advance`. It raises if the run has been cancelled."""

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        """A default for each setting that it reads on these data, `iterations` among them.

        These are its record's. A learner changes or removes those that depend on the data, and
        raises `InputError` if it cannot learn this kind of theory.
        """
        own = fields(LEARNERS[asked.learner])
        return {f.name: f.default for f in own if f.name not in OF_EVERY_LEARNER}

    @classmethod
    def learns_bounded(cls, settings: Settings) -> bool:
        """Whether a form that no ranking gives is still within its reach, as with weights."""
        return False

    @property
    def warm_up(self) -> int:
        """For so many iterations the likelihood need not rise."""
        return 0

    @abstractmethod
    def advance(self, done: int, until: int) -> int:
        """Go from iteration `done` to `until`, or to where it finishes, and return that."""

    def has_learned(self, predicted: Floats) -> bool:
        """Its stopping rule for categorical data, given a rough probability of each observation."""
        return self.finished

    def final_grammar(self) -> Grammar:
        return self.grammar

    def succeeded(self, accuracies: Floats) -> bool:
        """Its success rule for a run that the stopping rule did not end (Jarosz 2015, §3.2)."""
        needed = CATEGORICAL_SUCCESS if self.dataset.categorical else VARIABLE_SUCCESS
        return bool(accuracies.mean() >= needed and accuracies.min() > 0.5)


def learner_class(name: str) -> type[Learner]:
    return resolve_name(f"phonolearn.learners.{LEARNERS[name].home}")


def resolve(settings: Settings, dataset: Dataset) -> Settings:
    """Fill in the learner's defaults and a seed, and refuse any setting that it would ignore."""
    defaults = learner_class(settings.learner).defaults(dataset, settings)
    given = settings.given()
    for name, own in declared(LEARNERS[settings.learner]).items():
        if (high := own.metadata["high"]) < math.inf and given.get(name, 0) > high:
            message = f"{flag(name)} is {given[name]}."
            raise error("bad-setting", message, f"Use at most {high}.")
    for name in given:
        if name not in {*defaults, *OF_EVERY_LEARNER, *declared(JobSettings)}:
            message = f"{flag(name)} means nothing to {settings.learner} on these data."
            read = ", ".join(map(flag, defaults))
            remedy = f"Leave it out, or choose another --learner. It reads: {read}."
            raise error("bad-setting", message, remedy)
    return settings.but(**{"seed": secrets.randbits(31)} | defaults | given)
