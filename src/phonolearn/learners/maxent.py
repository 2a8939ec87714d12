"""Batch MaxEnt over hidden structure: the numbers that make the overt forms likeliest."""

from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.problems import error
from phonolearn.grammars.candidates import StackedTableaux, can_be_stacked, candidate_sets
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.learners.base import Learner
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.likelihood import OverTableaux, objective_for
from phonolearn.learners.settings import Settings
from phonolearn.learners.uncertainty import identified, standard_errors
from phonolearn.learners.weights import bounded_note, fixed_pairs, refuse_unranked, starting_values
from phonolearn.theories.dataset import Dataset

RESTART_RANGES = (10.0, 3.0, 20.0)  # in turn
PATIENT_RESTARTS = 40  # on categorical data, where success ends them
LEARNED = 0.9  # the probability that every word needs, as in Prickett's program
SUREST = 30.0  # odds, beyond which a value's probability is 1 but for rounding


class MaxEnt(Learner):
    """An iteration is one step of the optimiser. It runs to its end, and `advance` replays it."""

    grammar: MaxEntWeights
    settings: MaxEntSettings

    def __init__(
        self, dataset: Dataset, settings: MaxEntSettings, rng: np.random.Generator, threads: int = 1
    ) -> None:
        super().__init__(dataset, settings, rng, threads)
        self.objective = objective = objective_for(dataset, settings)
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
        # Each start on whole lattices is dear, and seldom ends elsewhere.
        dear = candidate_sets(dataset.theory, dataset.totals) and not can_be_stacked(
            dataset.theory, dataset.totals
        )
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
        if len(fixed := fixed_pairs(self.dataset)):
            pairs = np.concatenate([fixed + first for first in range(0, objective.weights, size)])
            higher, lower = np.eye(objective.weights, len(start))[pairs.T]
            method = {"method": "SLSQP", "constraints": LinearConstraint(higher - lower, 0)}
            options = {"maxiter": most, "ftol": 1e-14}
        scale = self.dataset.tokens  # so that the tolerances do not depend on the frequencies

        def scaled(numbers: Floats) -> tuple[float, Floats]:
            value, gradient = objective(numbers)
            return value / scale, gradient / scale

        highest = np.full(len(start), np.inf)
        highest[objective.odds] = SUREST
        lowest = -highest
        lowest[: objective.weights * (not self.settings.negative)] = 0
        found = minimize(  # type: ignore[call-overload]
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
        self._numbers, self.finished = self.path[done], done == len(self.path) - 1
        self.grammar = self.objective.grammar(self._numbers)
        return done

    def has_learned(self, predicted: Floats) -> bool:
        return False  # the fit is the maximum, not the first grammar that is good enough

    def succeeded(self, accuracies: Floats) -> bool:
        categorical = self.dataset.categorical
        learned = bool(accuracies.min() > LEARNED) if categorical else super().succeeded(accuracies)
        bounds = categorical and not (learned or self.settings.negative)
        if bounds and isinstance(self.objective, OverTableaux):
            self.notes += bounded_note(self.dataset, self.objective.candidates)
        return learned

    def final_grammar(self) -> MaxEntWeights:
        if not self.finished:
            return self.grammar
        errors = standard_errors(self.objective, self._numbers, negative=self.settings.negative)
        grammar = self.objective.grammar(
            self._numbers, errors=errors, identified=identified(self.objective)
        )
        if loose := [own.constraint for own in grammar.estimates if not own.standard_error]:
            self.notes.append(
                f"These weights are not identified: {', '.join(loose)}. Very different values fit "
                "as well, so trust the probabilities, not the weights. A prior such as --sigma 10 "
                "pins them down."
            )
        if any(errors) and (self.objective.frequency % 1).any():
            self.notes.append(
                "The standard errors take the frequencies for counts, and some are not whole. If "
                "they are shares, give the counts instead."
            )
        return grammar
