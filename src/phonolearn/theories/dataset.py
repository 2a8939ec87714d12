"""A dataset: observations with the theory that should explain them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from phonolearn.data.words import Observation
from phonolearn.errors import Problem
from phonolearn.inference.demotion import Erc
from phonolearn.inference.theory import Theory
from phonolearn.theories.completion import awaits_data, completed


class Prior(NamedTuple):
    """A Gaussian prior on a weight. `sigma` is the standard deviation, never its square."""

    mu: float
    sigma: float


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A theory, and the observations that it should explain. `read` makes one from files.

    Attributes
    ----------
    theory
        The candidates and constraints, or the parameters.
    observations
        An `Observation` for each (input, overt) pair that was heard, with a frequency above 0.
    unheard
        Inputs with no observation, to be predicted.
    fixed
        (higher, lower) pairs of constraints that hold whatever the data say.
    problems
        Each `Problem` that reading found.

    Examples
    --------
    >>> heard = (phonolearn.Observation("L L", "L1 L"), phonolearn.Observation("L L L", "L L1 L"))
    >>> phonolearn.Dataset(phonolearn.Metrical(), heard).inputs
    ('L L', 'L L L')

    References
    ----------
    See :doc:`/python`.
    """

    theory: Theory
    observations: tuple[Observation, ...]
    unheard: tuple[str, ...] = ()
    fixed: tuple[tuple[str, str], ...] = ()
    initial: Mapping[str, float] = field(default_factory=dict)
    """Starting ranking values given in the files; used only when asked for."""
    priors: Mapping[str, Prior] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    files: tuple[str, ...] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The options that `read` was given, and the `files` if a command line could give them."""

    def __post_init__(self) -> None:
        if awaits_data(self.theory):
            words = [*self.observations, *(Observation(input, "", 0) for input in self.unheard)]
            object.__setattr__(self, "theory", completed(self.theory, words))

    @cached_property
    def totals(self) -> dict[str, float]:
        """The summed frequency of each observed input."""
        totals: dict[str, float] = {}
        for observation in self.observations:
            totals[observation.input] = totals.get(observation.input, 0) + observation.frequency
        return totals

    @property
    def inputs(self) -> tuple[str, ...]:
        """The observed inputs, then the unheard ones."""
        return tuple(dict.fromkeys([*self.totals, *self.unheard]))

    @property
    def tokens(self) -> float:
        return sum(self.totals.values())

    @property
    def categorical(self) -> bool:
        """Whether no input has more than one overt form."""
        return len(self.totals) == len(self.observations)

    def __repr__(self) -> str:
        return f"<Dataset: {len(self.inputs)} inputs, {self.tokens:g} tokens, {self.theory.title}>"


def fixed_ercs(dataset: Dataset) -> frozenset[Erc]:
    """The fixed rankings, which hold in every stratum."""
    names = dataset.theory.constraints
    bit = {name: 1 << k for k, name in enumerate(names)}
    return frozenset(
        (bit[higher] << stratum * len(names), bit[lower] << stratum * len(names))
        for higher, lower in dataset.fixed
        for stratum in range(len(dataset.theory.strata))
    )
