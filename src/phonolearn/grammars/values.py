"""Grammars with a number for each constraint: Stochastic OT, strata and Noisy HG."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.problems import error
from phonolearn.data.words import Outcome
from phonolearn.grammars.base import Grammar
from phonolearn.grammars.candidates import StackedTableaux, candidate_sets
from phonolearn.inference.evaluator import Evaluator, Targets
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.error_driven import LEAST_NOISE, TRACE
from phonolearn.inference.kernels.primitives import ALL, kernel_seed
from phonolearn.inference.kernels.weights import DRAWS_TOGETHER, count_wins
from phonolearn.inference.options import Draws, Options
from phonolearn.inference.theory import Theory

QUICK_DRAWS, FULL_DRAWS, PRECISE_DRAWS = 1_024, 10_240, 409_600
_MOST_PRECISE_WORK = 1_000_000_000  # draws × (constraints² + inputs × constraints)


@dataclass(frozen=True, eq=False)
class ValueGrammar(Grammar):
    """A ranking value or a weight for each constraint. `pairwise` ignores the floor at 0."""

    names: tuple[str, ...]
    values: Floats
    noise: float = 0.0
    """The standard deviation of the Gaussian noise that each draw adds to each value."""
    negative: bool = True
    """Whether a drawn value may be below 0."""

    @property
    def constraints(self) -> tuple[str, ...]:
        return self.names

    @property
    def pairwise(self) -> Floats:
        gaps = (self.values - self.values[:, None]) / (2 * max(self.noise, LEAST_NOISE))
        return np.vectorize(math.erfc, otypes=[float])(gaps)[None] / 2

    @property
    def numbers(self) -> dict[str, float]:
        return dict(zip(self.names, self.values.tolist(), strict=True))

    def ordered(self, constraints: Sequence[str]) -> Floats:
        return np.array([*map(self.numbers.__getitem__, constraints)], float)

    def _noisy(self, constraints: Sequence[str], draws: int, rng: np.random.Generator) -> Floats:
        """(constraints, draws)"""
        noise = rng.standard_normal((len(constraints), draws))
        return self.ordered(constraints)[:, None] + max(self.noise, LEAST_NOISE) * noise

    def _enough(self, inputs: Sequence[str], precise: bool) -> int:
        size = len(self.names) + 1
        affordable = _MOST_PRECISE_WORK // (size * (size + len(inputs))) // QUICK_DRAWS
        return max(FULL_DRAWS, min(PRECISE_DRAWS, affordable * QUICK_DRAWS) if precise else 0)

    def to_json(self) -> dict[str, Any]:
        return {"values": self.numbers, "noise": self.noise, "negative": self.negative}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        values, noise = np.array([*saved["values"].values()], float), float(saved["noise"])
        if not np.isfinite([*values, noise]).all():
            raise error("damaged", "The grammar's values are not all numbers.")
        return cls(tuple(saved["values"]), values, noise, bool(saved["negative"]))


class StochasticOt(ValueGrammar):
    """Each draw ranks by value plus noise (Boersma 1997). With no noise, ties are permuted."""

    kind = "stochastic-ot"

    @property
    def free_parameters(self) -> int | None:
        # Adding the same to every value changes nothing.
        return len(self.names) - 1 if self.noise else None

    def _draws(self, theory: Theory, draws: int, rng: np.random.Generator) -> Draws:
        options = theory.cached(Options.of)
        values = self._noisy(options.constraints, draws, rng)
        planes = np.empty((options.count, draws // 64), np.uint64)
        for a, option in enumerate(options.ranking[0]):
            above = np.packbits(values[a] > values[:a], axis=1).view(np.uint64)
            planes[option[:a]], planes[option[:a] ^ 1] = above, ~above
        chunks = planes.reshape(options.count, draws // 64 // CHUNK, CHUNK).swapaxes(0, 1).copy()
        return Draws(chunks, np.full(draws // 64, ALL), draws)

    def probabilities(
        self, targets: Targets, rng: np.random.Generator, *, threads: int = 1
    ) -> Floats:
        draws = self._draws(targets.theory, QUICK_DRAWS, rng)
        return targets.shares(draws, rng, threads)

    def outcomes(
        self,
        theory: Theory,
        inputs: Sequence[str],
        rng: np.random.Generator,
        *,
        precise: bool = False,
        threads: int = 1,
    ) -> list[list[Outcome]]:
        candidate_sets(theory, inputs)  # refuses any theory but parallel OT
        draws = self._draws(theory, self._enough(inputs, precise), rng)
        return theory.cached(Evaluator).outcomes(inputs, draws, kernel_seed(rng))


class ScoringGrammar(ValueGrammar):
    @abstractmethod
    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        """Each candidate's probability in its tableau."""

    def probabilities(
        self, targets: Targets, rng: np.random.Generator, *, threads: int = 1
    ) -> Floats:
        candidates = StackedTableaux.of(targets.theory, targets.inputs)
        forms = np.bincount(candidates.form, self.shares(candidates, QUICK_DRAWS, rng))
        asked = candidates.numbers(zip(targets.inputs, targets.overt, strict=True))
        return np.append(forms, 0)[asked]

    def outcomes(
        self,
        theory: Theory,
        inputs: Sequence[str],
        rng: np.random.Generator,
        *,
        precise: bool = False,
        threads: int = 1,
    ) -> list[list[Outcome]]:
        candidates = StackedTableaux.of(theory, inputs)
        shares = self.shares(candidates, self._enough(inputs, precise), rng)
        forms, tableaux = np.bincount(candidates.form, shares), candidates.tableaux
        said = np.flatnonzero(shares)
        said = said[np.argsort(-shares[said], kind="stable")]
        likeliest = said[np.unique(candidates.form[said], return_index=True)[1]]
        outcomes: list[list[Outcome]] = [[] for _ in tableaux.names]
        for c in likeliest[np.argsort(-forms[candidates.form[likeliest]], kind="stable")].tolist():
            share = min(1.0, float(forms[candidates.form[c]]))
            steps = (tableaux.hidden[c],) if tableaux.hidden[c] else ()
            outcomes[candidates.tableau[c]].append(Outcome(tableaux.overt[c], share, steps))
        return [outcomes[tableaux.index[input]] for input in inputs]


class PooledStrata(ScoringGrammar):
    """Constraints of equal value add up their marks (Tesar & Smolensky 2000)."""

    kind = "pooled-strata"

    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        values, starts = self.ordered(candidates.tableaux.constraints), candidates.starts[:-1]
        alive = np.ones(len(candidates.form), bool)
        for value in np.unique(values)[::-1]:
            marks = np.where(alive, candidates.violations @ (values == value), np.inf)
            alive &= marks == np.minimum.reduceat(marks, starts)[candidates.tableau]
        return alive / np.bincount(candidates.tableau, alive)[candidates.tableau]


class NoisyHg(ScoringGrammar):
    """Each draw adds noise to the weights, and the least weighted sum of violations wins."""

    kind = "noisy-hg"
    weighted = True

    @property
    def free_parameters(self) -> int | None:
        return len(self.names) if self.noise else None

    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        weights = self._noisy(candidates.tableaux.constraints, draws, rng)
        if not self.negative:
            low = weights < TRACE
            weights[low] = TRACE * rng.uniform(1, 2, np.count_nonzero(low))
        rivals = candidates.distinct if self.negative else candidates.unbounded
        marks, tableau = candidates.violations[rivals], candidates.tableau[rivals]
        centre = weights.mean(axis=1)
        best = np.lexsort([marks @ centre, tableau])[rivals.searchsorted(candidates.starts[:-1])]
        excess = marks - marks[best[tableau]]
        # By Cauchy-Schwarz, a candidate cannot catch up in a draw closer than this to the centre.
        behind = excess @ centre / np.linalg.norm(excess, axis=1).clip(min=TRACE)
        distance = np.linalg.norm(weights - centre[:, None], axis=0)
        batches = distance.argsort().reshape(-1, DRAWS_TOGETHER)
        starts, wins = rivals.searchsorted(candidates.starts), np.zeros(len(rivals), np.int64)
        batched = weights[:, batches].swapaxes(0, 1).copy()
        count_wins(excess, behind, starts, batched, distance[batches[:, -1]], wins)
        first, end = candidates.twins.T
        return np.bincount(first[rivals], wins, len(first))[first] / (end - first) / draws
