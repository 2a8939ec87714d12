"""What MaxEnt minimises: −Σ frequency × ln P(overt | input) + Σ (weight − mu)² / 2 sigma²."""

from abc import ABC, abstractmethod

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.grammars.candidates import (
    StackedTableaux,
    candidate_sets,
    log_softmax,
    weighted_lattices,
)
from phonolearn.grammars.scoring import Scorer
from phonolearn.inference.candidates import MOST_LISTED
from phonolearn.theories.dataset import Dataset, Prior

MOST_LISTED_IN_ALL = 5_000_000
_NUDGE = 1e-5  # of a weight, for its second derivatives


class Objective(ABC):
    def __init__(self, dataset: Dataset, sigma: float | None = None, mu: float = 0.0) -> None:
        self.frequency = Scorer(dataset).frequency
        usual = Prior(mu, sigma or np.inf)
        priors = [dataset.priors.get(name, usual) for name in dataset.theory.constraints]
        self.mu = np.array([prior.mu for prior in priors], float)
        self.precision = np.array([prior.sigma for prior in priors], float) ** -2

    @abstractmethod
    def _fit(self, weights: Floats) -> tuple[Floats, Floats]:
        """ln P of each observation, and the marks heard less the marks expected."""

    @abstractmethod
    def curvature(self, weights: Floats) -> Floats:
        """The second derivatives."""

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        (of_form, surplus), pull = self._fit(weights), self.precision * (weights - self.mu)
        return float(pull @ (weights - self.mu) / 2 - self.frequency @ of_form), surplus + pull

    def least_likely(self, weights: Floats) -> float:
        return float(np.exp(self._fit(weights)[0].min()))


class OverTableaux(Objective):
    def __init__(self, dataset: Dataset, sigma: float | None = None, mu: float = 0.0) -> None:
        super().__init__(dataset, sigma, mu)
        self.candidates = candidates = StackedTableaux.of(dataset.theory, dataset.totals)
        self.parses, self.starts = candidates.parses(candidates.numbers(dataset.observations))
        self._heard = np.repeat(self.frequency, np.diff(self.starts))
        self._total = np.array([*dataset.totals.values()], float)[candidates.tableau]

    def _expect(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """ln P of each observation, P of each candidate, and P of each parse given its form."""
        log_p = log_softmax(self.candidates.violations @ -weights, self.candidates.starts)[0]
        given_form, of_form = log_softmax(log_p[self.parses], self.starts)
        return of_form, np.exp(log_p), np.exp(given_form)

    def _fit(self, weights: Floats) -> tuple[Floats, Floats]:
        of_form, said, parsed = self._expect(weights)
        surplus = -self._total * said
        surplus[self.parses] += self._heard * parsed
        return of_form, surplus @ self.candidates.violations

    def curvature(self, weights: Floats) -> Floats:
        """The spread of violations in production less that in parsing."""

        def spread(marks: Floats, p: Floats, starts: Ints, counts: Floats) -> Floats:
            means = np.add.reduceat(marks * p[:, None], starts[:-1])
            centred = marks - np.repeat(means, np.diff(starts), axis=0)
            return centred.T * (counts * p) @ centred

        (_, said, parsed), marks = self._expect(weights), self.candidates.violations
        speaking = spread(marks, said, self.candidates.starts, self._total)
        parsing = spread(marks[self.parses], parsed, self.starts, self._heard)
        return speaking - parsing + np.diag(self.precision)


class OverLattices(Objective):
    def __init__(self, dataset: Dataset, sigma: float | None = None, mu: float = 0.0) -> None:
        super().__init__(dataset, sigma, mu)
        lattice, self._heard = dataset.theory.cached(weighted_lattices), dataset.observations
        self._lattices = {input: own for input in dataset.totals if (own := lattice(input))}

    def _fit(self, weights: Floats) -> tuple[Floats, Floats]:
        speaking = {input: own.expectation(weights) for input, own in self._lattices.items()}
        parsing = (self._lattices[o.input].expectation(weights, o.overt) for o in self._heard)
        totals, said = zip(*(speaking[o.input] for o in self._heard), strict=True)
        parts, parsed = zip(*parsing, strict=True)
        return np.subtract(parts, totals), self.frequency @ np.subtract(parsed, said)

    def curvature(self, weights: Floats) -> Floats:
        nudges = _NUDGE * np.eye(len(weights))
        bends = np.array([self(weights + n)[1] - self(weights - n)[1] for n in nudges])
        return (bends + bends.T) / (4 * _NUDGE)


def objective_for(dataset: Dataset) -> type[Objective]:
    """Candidates are listed unless they are too many."""
    sizes = [own.size for own in candidate_sets(dataset.theory, dataset.totals, "maxent")]
    few = max(sizes) <= MOST_LISTED and sum(sizes) <= MOST_LISTED_IN_ALL
    lattices = map(dataset.theory.cached(weighted_lattices), dataset.totals)
    return OverTableaux if few or not all(lattices) else OverLattices
