"""Batch MaxEnt over hidden structure: the numbers that make the overt forms likeliest."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.errors import error
from phonolearn.grammars.candidates import StackedTableaux, can_be_stacked
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.learners.base import Learner
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.likelihood import OverPaths, objective_for
from phonolearn.learners.settings import Settings
from phonolearn.learners.uncertainty import identified, standard_errors
from phonolearn.learners.weights import fixed_pairs, refuse_unranked, starting_values
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import morpheme_names, stem_of

RESTART_RANGES = (10.0, 3.0, 20.0)  # in turn
PATIENT_RESTARTS = 40  # on categorical data, where success ends them
LEARNED = 0.9  # the probability that every word needs, as in Prickett's program
SUREST = 30.0  # odds, beyond which a value's probability is 1 but for rounding


def _affixes_and_stems(inputs: Collection[str]) -> tuple[list[str], list[str]]:
    words = [morpheme_names(input) for input in inputs]
    counts = Counter(name for word in words for name in word)
    stems = dict.fromkeys(stem_of(word, counts) for word in words)
    return [name for name in counts if name not in stems], [*stems]


class MaxEnt(Learner):
    """An iteration is one step of the optimiser. It runs to its end, and `advance` replays it."""

    grammar: MaxEntWeights
    settings: MaxEntSettings

    def __init__(
        self,
        dataset: Dataset,
        settings: MaxEntSettings,
        rng: np.random.Generator,
        threads: int = 1,
        *,
        affixes: Sequence[str] | None = None,
    ) -> None:
        """With `affixes`, only they have propensities."""
        super().__init__(dataset, settings, rng, threads)
        self._trend: MaxEnt | None = None
        """The weights and the affixes' propensities, fitted first, to each word once."""
        morphemes = [*(affixes or ())]
        if settings.propensity and affixes is None:
            affixes, stems = _affixes_and_stems(dataset.totals)
            totals, morphemes = dataset.totals, [*affixes, *stems]
            words = (
                o._replace(frequency=o.frequency / totals[o.input]) for o in dataset.observations
            )
            types = replace(dataset, observations=tuple(words))
            self._trend = MaxEnt(types, settings, rng, threads, affixes=affixes)
        self.objective = objective = objective_for(dataset, settings, morphemes)
        weights = starting_values(
            dataset, settings.bias, settings.initial, negative=settings.negative
        )
        self._numbers = self._first = np.append(weights, np.zeros(len(objective.mu) - len(weights)))
        self.grammar = objective.grammar(self._first)
        if objective.mu.min() < 0 and not settings.negative:
            self.notes.append(
                "A prior's mean is below 0, so it pulls that weight to 0. If it is the size of a "
                "penalty, leave out the minus sign; if it is a reward, add --negative."
            )

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        refuse_unranked(dataset, "maxent")
        # Without hidden structure the likelihood has no local maximum to escape from.
        hidden = not can_be_stacked(dataset.theory, dataset.totals)
        if not hidden:
            candidates = StackedTableaux.of(dataset.theory, dataset.totals)
            hidden = len(candidates.forms) < len(candidates.form)
        defaults = super().defaults(dataset, asked) | ({} if hidden else {"restarts": 0})
        objective = objective_for(dataset, MaxEntSettings()) if hidden else None
        dear = isinstance(objective, OverPaths) and objective.paths.lattices
        if hidden and dataset.categorical and asked.early_stop and not (dear or asked.sigma):
            defaults["restarts"] = PATIENT_RESTARTS
        if asked.bias == "file":
            del defaults["initial"]
        if asked.mu is not None and asked.sigma is None and not asked.cross_validate:
            raise error("bad-setting", "--mu is the mean of a prior.", "Give its --sigma too.")
        if asked.cross_validate and asked.sigma:
            raise error("bad-setting", "--cross-validate chooses --sigma.", "Leave one out.")
        if set(dataset.theory.constraints) <= set(dataset.priors):
            del defaults["sigma"], defaults["mu"], defaults["cross_validate"]
        return defaults

    @classmethod
    def learns_bounded(cls, settings: Settings) -> bool:
        return True

    def _descend(self, start: Floats, most: int) -> list[Floats]:
        """The numbers after each step."""
        from scipy.optimize import Bounds, LinearConstraint, minimize

        path: list[Floats] = []
        method: dict[str, Any] = {"method": "L-BFGS-B"}
        options = {"maxiter": most, "maxfun": 50 * most, "ftol": 1e-14, "gtol": 1e-9}
        objective, size = self.objective, len(self.dataset.theory.constraints)
        if len(fixed := fixed_pairs(self.dataset)) and not self._trend:
            pairs = np.concatenate([fixed + first for first in range(0, objective.weights, size)])
            higher, lower = np.eye(objective.weights, len(start))[pairs.T]
            method = {"method": "SLSQP", "constraints": LinearConstraint(higher - lower, 0)}
            options = {"maxiter": most, "ftol": 1e-14}
        scale = self.dataset.tokens  # so that the tolerances do not depend on the frequencies

        def scaled(numbers: Floats) -> tuple[float, Floats]:
            if self.heartbeat:
                self.heartbeat()
            value, gradient = objective(numbers)
            return value / scale, gradient / scale

        highest = np.full(len(start), np.inf)
        highest[objective.odds] = SUREST
        lowest = -highest
        lowest[: objective.weights * (not self.settings.negative)] = 0
        if self._trend:
            trend = np.r_[: objective.weights, objective.odds.stop : len(self._trend.path[-1])]
            lowest[trend] = highest[trend] = start[trend]
        found = minimize(
            scaled,
            start,
            jac=True,
            bounds=Bounds(lowest, highest),
            callback=lambda numbers: path.append(numbers.copy()),
            options=options,
            **method,
        )
        return [*path[:most][:-1], found.x]

    @cached_property
    def path(self) -> list[Floats]:
        """The numbers at each iteration, through all the starts, ending with the best found."""
        settings, objective, path, ends = self.settings, self.objective, [self._first], []
        start = self._first
        if self._trend:
            self._trend.heartbeat = self.heartbeat
            path = [np.append(own, start[len(own) :]) for own in self._trend.path]
            self.notes += self._trend.notes
            return path + self._descend(path[-1], settings.iterations)[-1:]
        for restart in range(1 + settings.restarts):
            path += self._descend(start, settings.iterations + 1 - len(path))
            ends.append(path[-1])
            if len(path) > settings.iterations:
                self.notes += ["The optimiser had not finished. Allow more --iterations."] * (
                    not restart
                )
                break
            stops = settings.early_stop and self.dataset.categorical
            if stops and objective.log_probabilities(path[-1]).min() > np.log(LEARNED):
                break
            start, reach = np.zeros(len(start)), RESTART_RANGES[restart % len(RESTART_RANGES)]
            start[: objective.weights] = self.rng.uniform(0, reach, objective.weights)
        path[-1] = min(ends, key=lambda numbers: objective(numbers)[0])
        return path

    def advance(self, done: int, until: int) -> int:
        done = min(until, len(self.path) - 1)
        self.finished = done == len(self.path) - 1 or until == self.settings.iterations > 0
        self._numbers = self.path[-1 if self.finished else done]
        self.grammar = self.objective.grammar(self._numbers)
        return done

    def has_learned(self, predicted: Floats) -> bool:
        return False  # the fit is the maximum, not the first grammar that is good enough

    def succeeded(self, accuracies: Floats) -> bool:
        categorical = self.dataset.categorical
        return bool(accuracies.min() > LEARNED) if categorical else super().succeeded(accuracies)

    def final_grammar(self) -> MaxEntWeights:
        if not self.finished or len(self.path) > self.settings.iterations:
            return self.grammar
        own = self._trend or self
        errors = standard_errors(own.objective, own.path[-1], negative=self.settings.negative)
        grammar = self.objective.grammar(
            self._numbers, errors=errors, identified=identified(self.objective)
        )
        if loose := [x.constraint for x in grammar.estimates if not x.standard_error]:
            self.notes.append(
                f"These weights are not identified: {', '.join(loose)}. Very different values fit "
                "as well, so trust the probabilities, not the weights. A prior such as --sigma 10 "
                "pins them down."
            )
        if any(errors) and (self.objective.frequency % 1).any() and not self.settings.propensity:
            self.notes.append(
                "The standard errors take the frequencies for counts, and some are not whole. If "
                "they are shares, give the counts instead."
            )
        return grammar
