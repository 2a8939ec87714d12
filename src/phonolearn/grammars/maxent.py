"""MaxEnt: a candidate's probability is in proportion to exp(−Σ weight × violations), exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.words import Outcome
from phonolearn.grammars.candidates import (
    StackedTableaux,
    candidate_sets,
    log_softmax,
    weighted_lattices,
)
from phonolearn.grammars.values import QUICK_DRAWS, ScoringGrammar
from phonolearn.inference.candidates import MOST_LISTED
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.theory import Theory
from phonolearn.inference.weighted import WeightedLattice


@dataclass(frozen=True, eq=False)
class MaxEntWeights(ScoringGrammar):
    kind = "maxent"
    weighted = exact = True

    listed: bool = True
    """Whether it was fitted to listed candidates, which merge the parses that always tie."""

    @property
    def free_parameters(self) -> int:
        return len(self.names)

    def lattices(self, theory: Theory, inputs: Sequence[str]) -> dict[str, WeightedLattice]:
        """For those inputs whose candidates it does not list."""
        inputs, lattice = [*dict.fromkeys(inputs)], theory.cached(weighted_lattices)
        sets = zip(inputs, candidate_sets(theory, inputs), strict=True)
        unlisted = (input for input, own in sets if own.size > MOST_LISTED or not self.listed)
        return {input: own for input in unlisted if (own := lattice(input))}

    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        harmony = candidates.violations @ -self.ordered(candidates.tableaux.constraints)
        return np.exp(log_softmax(harmony, candidates.starts)[0])

    def probabilities(
        self, targets: Targets, rng: np.random.Generator, *, threads: int = 1
    ) -> Floats:
        if not (lattices := self.lattices(targets.theory, targets.inputs)):
            return super().probabilities(targets, rng)
        weights = self.ordered(targets.theory.constraints)
        pairs = [*zip(targets.inputs, targets.overt, strict=True)]
        shares = np.zeros(len(pairs))
        if rest := [n for n, (input, _) in enumerate(pairs) if input not in lattices]:
            others = Targets(targets.theory, *zip(*(pairs[n] for n in rest), strict=True))
            shares[rest] = super().probabilities(others, rng)
        for n, (input, overt) in enumerate(pairs):
            if lattice := lattices.get(input):
                shares[n] = lattice.probabilities(weights, [overt])[0]
        return shares

    def outcomes(
        self,
        theory: Theory,
        inputs: Sequence[str],
        rng: np.random.Generator,
        *,
        precise: bool = False,
        threads: int = 1,
    ) -> list[list[Outcome]]:
        """Of a lattice's countless forms it gives only the likeliest."""
        lattices, weights = self.lattices(theory, inputs), self.ordered(theory.constraints)
        rest = [input for input in inputs if input not in lattices]
        said = dict(zip(rest, super().outcomes(theory, rest, rng) if rest else (), strict=True))
        for input, lattice in lattices.items():
            drawn = lattice.sample(weights, QUICK_DRAWS, kernel_seed(rng))
            forms = [*map(str, drawn.parses)]
            hidden = [(*filter(None, [drawn.labels[own[0]]]),) for own in drawn.parses.values()]
            own = map(Outcome, forms, lattice.probabilities(weights, forms), hidden)
            said[input] = sorted(own, key=lambda outcome: -outcome.probability)
        return [said[input] for input in inputs]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | ({} if self.listed else {"listed": False})

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "MaxEntWeights":
        return replace(super().from_json(saved), listed=bool(saved.get("listed", True)))
