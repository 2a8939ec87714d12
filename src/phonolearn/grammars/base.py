"""What results, predictions and reports need from any grammar."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.words import Outcome
from phonolearn.errors import error
from phonolearn.grammars.closure import locked
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.theory import Parameter, Theory

if TYPE_CHECKING:
    from phonolearn.inference.evaluator import Targets


class Grammar(ABC):
    """An immutable distribution over outputs for each input of a theory."""

    kind: ClassVar[str]
    """Names the class in saved results; see `results.saving`."""
    weighted: ClassVar[bool] = False
    """Whether its numbers are weights that add up, so that it has no ranking to show."""
    exact: ClassVar[bool] = False
    """Whether `probabilities` are exact, even for forms too rare to be among the `outcomes`."""

    @property
    @abstractmethod
    def constraints(self) -> tuple[str, ...]: ...

    @property
    def strata(self) -> tuple[str, ...]:
        return ("",)

    @property
    @abstractmethod
    def pairwise(self) -> Floats:
        """(strata, constraints, constraints): the probability that a outranks (or outweighs) b."""

    @property
    @abstractmethod
    def choices(self) -> Mapping[Parameter, Floats]:
        """The probability of each value of each parameter and lexical feature."""

    @property
    def numbers(self) -> dict[str, float]:
        """The named numbers other than `pairwise`: weights, or probabilities of values."""
        return {
            f"{x.name} = {value}": p
            for x, shares in self.choices.items()
            for value, p in zip(x.values, shares.tolist(), strict=False)
        }

    @abstractmethod
    def with_choices(self, theory: Theory, choices: Mapping[Parameter, Floats]) -> Grammar:
        """For a theory with the same constraints, and with these probabilities for some values."""

    def likeliest(self, theory: Theory) -> CategoricalGrammar:
        """One likely ranking for each stratum, and each parameter's likeliest value."""
        numbers, choices = (
            np.array([*map(theory.constraints.index, self.constraints)]),
            self.choices,
        )
        below = (locked(p > 0.5, -p).sum(axis=0) for p in self.pairwise)
        rankings = [numbers[own.argsort(kind="stable")].tolist() for own in below]
        values = {n: int(choices[x].argmax()) for n, x in enumerate(theory.parameters)}
        return CategoricalGrammar(rankings, values)

    def choices_to_json(self) -> list[dict[str, Any]]:
        return [x._asdict() | {"probabilities": p.tolist()} for x, p in self.choices.items()]

    @property
    def free_parameters(self) -> int | None:
        """For AIC and BIC; None where they do not apply."""
        return None

    @abstractmethod
    def probabilities(
        self, targets: Targets, rng: np.random.Generator, *, threads: int = 1
    ) -> Floats:
        """A quick estimate of each target's probability given its input, for traces."""

    @abstractmethod
    def outcomes(
        self,
        theory: Theory,
        inputs: Sequence[str],
        rng: np.random.Generator,
        *,
        precise: bool = False,
        threads: int = 1,
    ) -> list[list[Outcome]]:
        """Each input's forms, likeliest first, from thousands of draws; more if `precise`.

        The theory's constraints are matched to the grammar's by name.
        """

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_json(cls, saved: dict[str, Any]) -> Grammar: ...


def choices_from_json(saved: Sequence[Mapping[str, Any]]) -> dict[Parameter, Floats]:
    choices = {
        Parameter(x["name"], tuple(x["values"]), x["morpheme"]): np.array(x["probabilities"], float)
        for x in saved
    }
    for x, p in choices.items():
        if not (len(p) == len(x.values) and (p >= 0).all() and np.isclose(p.sum(), 1)):
            raise error("damaged", "The grammar's probabilities do not add up to 1.")
    return choices
