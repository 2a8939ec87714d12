"""What MaxEnt minimises: −Σ frequency × ln P(overt | input) + Σ (number − mu)² / 2 sigma².

Its *numbers* are the weights of each stratum, then the odds of the lexicon's values, and then each
morpheme's propensities.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.grammars.candidates import StackedTableaux, can_be_stacked
from phonolearn.grammars.harmony import by_input, paths_of
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.grammars.scoring import Scorer
from phonolearn.inference.likelihoods import Sums, log_softmax
from phonolearn.inference.options import Options
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.weights import lexicon_of
from phonolearn.theories.dataset import Dataset, Prior
from phonolearn.theories.lexicon import morpheme_names

NUDGE = 1e-5  # of a number, for a derivative
_TINY = 1e-300


class Objective(ABC):
    def __init__(
        self, dataset: Dataset, settings: MaxEntSettings, morphemes: Sequence[str] = ()
    ) -> None:
        """`morphemes` are those with propensities."""
        self.theory = theory = dataset.theory
        self.frequency, self._negative = Scorer(dataset).frequency, settings.negative
        self.weights = len(theory.constraints) * len(theory.strata)
        """How many of the numbers are."""
        options = theory.cached(Options.of) if theory.parameters else None
        self.odds = slice(
            self.weights, self.weights + (options.count - 2 * options.pairs if options else 0)
        )
        self.morphemes = {name: n for n, name in enumerate(morphemes)}
        usual = Prior(settings.mu or 0.0, settings.sigma or np.inf)
        priors = [dataset.priors.get(name, usual) for name in theory.constraints] * len(
            theory.strata
        )
        priors += [Prior(0, np.inf)] * (self.odds.stop - self.weights)
        propensities = len(self.morphemes) * len(theory.constraints)
        priors += [Prior(0, settings.propensity or 1)] * propensities
        self.mu, sigma = np.array(priors, float).T
        self.precision = sigma**-2

    @abstractmethod
    def _fit(self, numbers: Floats) -> tuple[Floats, Floats]:
        """ln P of each observation, and the gradient of −Σ frequency × that."""

    def __call__(self, numbers: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        (of_form, surplus), pull = self._fit(numbers), self.precision * (numbers - self.mu)
        return float(pull @ (numbers - self.mu) / 2 - self.frequency @ of_form), surplus + pull

    def log_probabilities(self, numbers: Floats) -> Floats:
        return self._fit(numbers)[0]

    def bend(self, numbers: Floats, direction: Floats) -> Floats:
        """The second derivatives, times a direction."""
        step = NUDGE / max(float(abs(direction).max()), _TINY)
        return (
            (self(numbers + step * direction)[1] - self(numbers - step * direction)[1]) / step / 2
        )

    def curvature(self, numbers: Floats) -> Floats:
        """(weights, numbers): the second derivatives."""
        return np.array([self.bend(numbers, own) for own in np.eye(self.weights, len(numbers))])

    @abstractmethod
    def slopes(self, numbers: Floats) -> Floats:
        """(observations, weights and odds): the derivatives of `log_probabilities`."""

    def grammar(self, numbers: Floats, **more: Any) -> MaxEntWeights:
        theory = self.theory
        rows = numbers[self.odds.stop :].reshape(-1, len(theory.constraints))
        return MaxEntWeights(
            theory.constraints,
            numbers[: self.weights] + 0.0,
            negative=self._negative,
            layers=theory.strata,
            lexicon=lexicon_of(theory, numbers[self.odds]),
            listed=isinstance(self, OverTableaux),
            propensities=dict(zip(self.morphemes, rows, strict=True)),
            **more,
        )


class OverTableaux(Objective):
    def __init__(self, dataset: Dataset, settings: MaxEntSettings) -> None:
        super().__init__(dataset, settings)
        self.candidates = candidates = StackedTableaux.of(dataset.theory, dataset.totals)
        self.parses, self.starts = candidates.parses(candidates.numbers(dataset.observations))
        self._heard = np.repeat(self.frequency, np.diff(self.starts))
        self._total = np.array([*dataset.totals.values()], float)[candidates.tableau]

    def _expect(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """ln P of each observation, P of each candidate, and P of each parse given its form."""
        log_p = log_softmax(self.candidates.violations @ -weights, self.candidates.starts)[0]
        if len(self.parses) == len(self.frequency):  # nothing is hidden
            return log_p[self.parses], np.exp(log_p), np.ones(len(self.parses))
        given_form, of_form = log_softmax(log_p[self.parses], self.starts)
        return of_form, np.exp(log_p), np.exp(given_form)

    def _fit(self, numbers: Floats) -> tuple[Floats, Floats]:
        of_form, said, parsed = self._expect(numbers)
        surplus = -self._total * said
        surplus[self.parses] += self._heard * parsed
        return of_form, surplus @ self.candidates.violations

    def curvature(self, numbers: Floats) -> Floats:
        """The spread of violations in production less that in parsing."""

        def spread(marks: Floats, p: Floats, starts: Ints, counts: Floats) -> Floats:
            centred = marks - np.repeat(_means(marks, p, starts), np.diff(starts), axis=0)
            centred *= np.sqrt(counts * p)[:, None]
            return centred.T @ centred

        (_, said, parsed), marks = self._expect(numbers), self.candidates.violations
        curvature = spread(marks, said, self.candidates.starts, self._total)
        if len(self.parses) > len(self.frequency):
            curvature -= spread(marks[self.parses], parsed, self.starts, self._heard)
        return curvature + np.diag(self.precision)

    def slopes(self, numbers: Floats) -> Floats:
        (_, said, parsed), candidates = self._expect(numbers), self.candidates
        usual = _means(candidates.violations, said, candidates.starts)
        heard = _means(candidates.violations[self.parses], parsed, self.starts)
        return usual[candidates.tableau[self.parses[self.starts[:-1]]]] - heard


def _means(marks: Floats, p: Floats, starts: Ints) -> Floats:
    from scipy.sparse import csr_array

    return np.asarray(csr_array((p, np.arange(len(p)), starts)) @ marks)


class OverPaths(Objective):
    def __init__(
        self, dataset: Dataset, settings: MaxEntSettings, morphemes: Sequence[str] = ()
    ) -> None:
        from scipy.sparse import csr_array

        super().__init__(dataset, settings, morphemes)
        pairs = [o[:2] for o in dataset.observations]
        self.paths = paths = paths_of(dataset.theory, by_input(pairs), pruned=False)
        self._forms, self._word = paths.numbers(pairs), Scorer(dataset).input
        words = [[x for x in morpheme_names(own) if x in self.morphemes] for own in paths.inputs]
        numbers = [self.morphemes[name] for names in words for name in names]
        entries = np.ones(len(numbers)), np.array(numbers, int), np.cumsum([0, *map(len, words)])
        self._having = csr_array(entries, (len(words), len(self.morphemes)))[paths.word]
        """(nodes, morphemes)"""

    def _sums(self, numbers: Floats) -> tuple[Sums, Floats]:
        """With the probability of each observation."""
        paths, size = self.paths, len(self.theory.constraints)
        weights = numbers[: self.weights].reshape(-1, size)[paths.stratum]
        weights += self._having @ numbers[self.odds.stop :].reshape(-1, size)
        sums = Sums(paths, weights, numbers[self.odds])
        return sums, paths.said(sums.flow)[self._forms].clip(min=_TINY)

    def _gradient(self, sums: Sums, worth: Floats, row: Ints) -> tuple[Floats, Floats]:
        """Of Σ worth × P(observation), with each word's part in its `row`; and by node."""
        paths, size, of_forms = (
            self.paths,
            len(self.theory.constraints),
            np.zeros(len(self.paths.forms.items) + 1),
        )
        of_forms[self._forms] = worth
        at_nodes, at_edges = sums.gradient(of_forms)
        ranked, chosen = paths.stratum >= 0, paths.option >= 0
        found = np.zeros((row.max() + 1, self.odds.stop))
        columns = size * paths.stratum[ranked, None] + np.arange(size)
        np.add.at(found, (row[paths.word[ranked], None], columns), at_nodes[ranked])
        where = row[paths.word[paths.node[chosen]]], self.weights + paths.option[chosen]
        np.add.at(found, where, at_edges[chosen])
        return found, at_nodes

    def _fit(self, numbers: Floats) -> tuple[Floats, Floats]:
        (sums, heard), together = self._sums(numbers), np.zeros(len(self.paths.inputs), np.int64)
        (gradient,), at_nodes = self._gradient(sums, -self.frequency / heard, together)
        return np.log(heard), np.append(gradient, self._having.T @ at_nodes)

    def slopes(self, numbers: Floats) -> Floats:
        sums, heard = self._sums(numbers)
        slopes, left = np.empty((len(heard), self.odds.stop)), np.arange(len(heard))
        while len(left):  # one form of every word at a time
            now, worth = (
                left[np.unique(self._word[left], return_index=True)[1]],
                np.zeros(len(heard)),
            )
            worth[now], left = 1 / heard[now], np.setdiff1d(left, now)
            apart = np.arange(len(self.paths.inputs))
            slopes[now] = self._gradient(sums, worth, apart)[0][self._word[now]]
        return slopes


def objective_for(
    dataset: Dataset, settings: MaxEntSettings, morphemes: Sequence[str] = ()
) -> Objective:
    if morphemes or not can_be_stacked(dataset.theory, dataset.totals):
        return OverPaths(dataset, settings, morphemes)
    return OverTableaux(dataset, settings)
