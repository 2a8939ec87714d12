"""MaxEnt: a candidate's probability is in proportion to exp(−Σ weight × violations), exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.grammars.candidates import StackedTableaux
from phonolearn.grammars.harmony import ScoringGrammar
from phonolearn.grammars.values import QUICK_DRAWS
from phonolearn.inference.kernels.error_driven import MAXENT
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.lattice import Lattice
from phonolearn.inference.likelihoods import Sums, log_softmax
from phonolearn.inference.paths import Paths
from phonolearn.inference.theory import Theory
from phonolearn.theories.lexicon import morpheme_names

NORMAL_95 = 1.959964  # standard errors on each side of a 95% interval


class Estimate(NamedTuple):
    """A weight with Wald's 95% interval. It has none if the data do not identify it."""

    constraint: str
    weight: float
    standard_error: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, eq=False)
class MaxEntWeights(ScoringGrammar):
    kind, model = "maxent", MAXENT
    weighted = exact = True

    listed: bool = True
    """Whether it was fitted to listed candidates, which merge the parses that always tie."""
    propensities: Mapping[str, Floats] = field(default_factory=dict)
    """What each morpheme adds to each constraint's weight, in a word that has it."""
    errors: Sequence[float | None] = ()
    """The standard error of each weight, once it is fitted."""
    identified: int | None = None
    """How many of its numbers the likelihood can tell apart."""

    @property
    def free_parameters(self) -> int | None:
        if self.propensities:  # under their prior, they count for less than one each
            return None
        return self.size if self.identified is None else self.identified

    @property
    def estimates(self) -> list[Estimate]:
        found, floor = [], -np.inf if self.negative else 0.0
        errors = self.errors or [None] * len(self.values)
        for (name, weight), error in zip(self.named_values.items(), errors, strict=True):
            reach = NORMAL_95 * (error or 0)
            interval = (error, max(weight - reach, floor), weight + reach) if error else ()
            found.append(Estimate(name, weight, *interval))
        return found

    def weights_for(self, input: str, constraints: Sequence[str]) -> Floats:
        """(strata, constraints)"""
        weights, order = self.ordered(constraints), [*map(self.names.index, constraints)]
        for name in morpheme_names(input):
            weights += self.propensities[name][order] if name in self.propensities else 0
        return weights

    def stacks(self, theory: Theory, inputs: Sequence[str]) -> bool:
        return self.listed and not self.propensities and super().stacks(theory, inputs)

    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        harmony = candidates.violations @ -self.ordered(candidates.tableaux.constraints)[0]
        return np.exp(log_softmax(harmony, candidates.starts)[0])

    def flow(self, paths: Paths, draws: int, rng: np.random.Generator) -> Floats:
        constraints = paths.theory.constraints
        weights = self.ordered(constraints)[paths.stratum]
        if self.propensities:
            by_word = np.array([self.weights_for(input, constraints) for input in paths.inputs])
            weights = by_word[paths.word, paths.stratum]
        return Sums(paths, weights, self.odds(paths.theory)).flow

    def likely_forms(
        self, lattice: Lattice, input: str, constraints: Sequence[str], rng: np.random.Generator
    ) -> dict[str, str]:
        weights = self.weights_for(input, constraints)[lattice.stratum]
        drawn = lattice.sample(weights, QUICK_DRAWS, kernel_seed(rng))
        return {str(overt): drawn.labels[own[0]] for overt, own in drawn.parses.items()}

    def to_json(self) -> dict[str, Any]:
        saved = super().to_json() | ({} if self.listed else {"listed": False})
        if self.propensities:
            saved["propensities"] = {name: own.tolist() for name, own in self.propensities.items()}
        return saved | (
            {"errors": self.errors, "identified": self.identified} if self.errors else {}
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> MaxEntWeights:
        plain = super().from_json(saved)
        own = saved.get("propensities", {}).items()
        return replace(
            plain,
            listed=bool(saved.get("listed", True)),
            propensities={name: np.reshape(x, len(plain.names)).astype(float) for name, x in own},
            errors=[error and float(error) for error in saved.get("errors", ())],
            identified=saved.get("identified"),
        )
