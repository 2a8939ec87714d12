"""The best new constraint in a table of observed and expected counts of runs of symbols.

A candidate's gain is the rise in log-likelihood that it would bring while the other weights
stand still (Della Pietra, Della Pietra & Lafferty 1997), with its violations taken as a Poisson
count. Its worth is that gain, less the prior on its weight and the price of its description.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.induction.phonotactics.constraints import Phonotactic
from phonolearn.induction.phonotactics.vocabulary import Relation, Vocabulary

COARSE_CLASSES = 36  # the cheapest, of which every triple is tried
CLIMBS, SHORTLIST, NEWTON_STEPS = 6, 400, 12
TINY = 1e-12


class Penalty(NamedTuple):
    variance: float  # of the Gaussian prior on each weight
    price: float  # in log-likelihood, of one bit of a constraint's description

    def worth(self, observed: Floats, expected: Floats, costs: Floats) -> tuple[Floats, Floats]:
        """Of each candidate, at its best weight; and that weight."""
        weights = np.zeros_like(expected)
        for _ in range(NEWTON_STEPS):  # on ln(expected × exp(−w)) = ln(observed + w / variance)
            weights = np.maximum(weights, 1e-3)
            pull = observed + weights / self.variance
            slope = 1 + 1 / (self.variance * pull)
            weights += (np.log((expected + TINY) / pull) - weights) / slope
        weights = np.maximum(weights, 0)
        return self.gain(observed, expected, weights) - self.price * costs, weights

    def gain(self, observed: Floats, expected: Floats, weights: Floats) -> Floats:
        fit = -weights * observed - expected * np.expm1(-weights)
        return fit - weights**2 / (2 * self.variance)


class Candidate(NamedTuple):
    constraint: Phonotactic
    worth: float
    weight: float
    cost: float


class Counts:
    """The bigrams or trigrams of a tier. `expected` is updated as constraints are chosen."""

    def __init__(
        self, tier: str, vocabulary: Vocabulary, prior: Penalty, observed: Floats, expected: Floats
    ) -> None:
        self.tier, self.observed, self.expected = tier, observed, expected
        self._vocabulary, self._prior = vocabulary, prior

    def choices(self) -> Iterator[Candidate]:
        """The best, then the best once that one has done its work, and so on."""
        total = self.expected.sum()
        while found := self.best():
            yield found
            cells = found.constraint.cells(self._vocabulary.alphabet)
            self.expected = self.expected * np.exp(-found.weight * cells)
            self.expected *= total / self.expected.sum()

    def best(self) -> Candidate | None:
        """None if no constraint is worth its price."""
        found = self._pairs() if self.observed.ndim == 2 else self._triples()
        # Rounding keeps the order of equal candidates from depending on the machine.
        return max((x for x in found if x.worth > 0), key=lambda x: round(x.worth, 6), default=None)

    def _top(
        self, count: Callable[[Floats], Floats], costs: Floats, most: int = 1
    ) -> Iterator[tuple[list[int], float, float, float]]:
        """The place, worth, weight and cost of the best in the array that `count` makes."""
        observed, expected = count(self.observed).ravel(), count(self.expected).ravel()
        rare = np.flatnonzero(expected > observed + TINY)
        seen, due, own = observed[rare], expected[rare], costs.ravel()[rare]
        if len(rare) > SHORTLIST:
            # One pseudo-observation stands in for the prior, and gives the gain a closed form.
            padded = seen + 1 / self._prior.variance
            rough = due - seen - padded * np.log1p((due - seen) / padded) - self._prior.price * own
            kept = np.sort(np.argpartition(-rough, SHORTLIST)[:SHORTLIST])
            rare, seen, due, own = rare[kept], seen[kept], due[kept], own[kept]
        worth, weights = self._prior.worth(seen, due, own)
        for n in np.argsort(-worth.round(6), kind="stable")[:most]:
            yield [*map(int, np.unravel_index(rare[n], costs.shape))], worth[n], weights[n], own[n]

    def _sequence(self, classes: Sequence[int]) -> Phonotactic:
        return Phonotactic(
            (" ".join(self._vocabulary.classes[n].text for n in classes),), self.tier
        )

    def _related(self, relation: Relation, frame: str = "{}") -> Phonotactic:
        patterns = tuple(frame.replace("{}", own) for own in relation.patterns)
        return Phonotactic(patterns, self.tier, relation.gloss.format(frame.replace("{}", "C C")))

    def _pairs(self) -> Iterator[Candidate]:
        own = self._vocabulary
        masks, costs = own.masks, own.costs
        if not self.tier:  # no symbol follows the last edge, so it is left out here
            sounds = masks * (np.arange(masks.shape[1]) > 0)
            for place, *found in self._top(lambda x: sounds @ x.sum(axis=0), costs):
                yield Candidate(self._sequence(place), *found)
        for place, *found in self._top(lambda x: masks @ x @ masks.T, np.add.outer(costs, costs)):
            yield Candidate(self._sequence(place), *found)
        cells = own.relation_cells.T
        for (n,), *found in self._top(lambda x: x.ravel() @ cells, own.relation_costs):
            yield Candidate(self._related(own.relations[n]), *found)

    def _triples(self) -> Iterator[Candidate]:
        own, size = self._vocabulary, len(self.observed)
        masks, costs = own.masks[:COARSE_CLASSES], own.costs[:COARSE_CLASSES]

        def count(grams: Floats) -> Floats:
            return (masks @ (masks @ grams @ masks.T).reshape(size, -1)).reshape((len(masks),) * 3)

        for place, *_ in self._top(count, np.add.outer(np.add.outer(costs, costs), costs), CLIMBS):
            yield self._climb(place)
        framed, cells = np.add.outer(costs, own.relation_costs), own.relation_cells.T
        for (a, n), *found in self._top(lambda x: masks @ x.reshape(size, -1) @ cells, framed):
            yield Candidate(self._related(own.relations[n], own.classes[a].text + " {}"), *found)
        for (a, n), *found in self._top(lambda x: masks @ x.reshape(-1, size).T @ cells, framed):
            yield Candidate(self._related(own.relations[n], "{} " + own.classes[a].text), *found)

    def _climb(self, classes: list[int]) -> Candidate:
        """Try every class in each place in turn, until none is better."""
        best, place, unchanged = None, 0, 0
        while unchanged < 3:
            found = self._vary(classes, place)
            if best is None or found.worth > best.worth + 1e-6:
                best, unchanged = found, 0
            place, unchanged = (place + 1) % 3, unchanged + 1
        assert best is not None
        return best

    def _vary(self, classes: list[int], place: int) -> Candidate:
        """Put the best class in one place."""
        masks, costs = self._vocabulary.masks, self._vocabulary.costs
        a, b = (own for n, own in enumerate(classes) if n != place)

        def count(grams: Floats) -> Floats:
            return masks @ (np.moveaxis(grams, place, 0) @ masks[b] @ masks[a])

        for (classes[place],), *found in self._top(count, costs + costs[a] + costs[b]):
            return Candidate(self._sequence(classes), *found)
        return Candidate(self._sequence(classes), 0, 0, 0)
