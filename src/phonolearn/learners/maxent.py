"""Batch MaxEnt over hidden structure: the weights that make the overt forms likeliest."""

from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.problems import error
from phonolearn.grammars.candidates import StackedTableaux
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.learners.base import Learner
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.likelihood import OverTableaux, objective_for
from phonolearn.learners.settings import Settings
from phonolearn.learners.weights import bounded_note, fixed_pairs, starting_values
from phonolearn.theories.dataset import Dataset

RESTART_RANGE = 10.0
LEARNED = 0.9  # the probability that every word needs, as in Prickett's program
FLAT = 1e-3  # a lower curvature is a standard error above 30
INVOLVED = 0.01  # the share of a weight that must lie in flat directions for it to be named


class MaxEnt(Learner):
    """An iteration is one step of the optimiser. It runs to its end, and `advance` replays it."""

    grammar: MaxEntWeights
    settings: MaxEntSettings

    def __init__(
        self, dataset: Dataset, settings: MaxEntSettings, rng: np.random.Generator, threads: int = 1
    ) -> None:
        super().__init__(dataset, settings, rng, threads)
        self.objective = objective_for(dataset)(dataset, settings.sigma, settings.mu or 0.0)
        self._fixed = fixed_pairs(dataset)
        self._first = starting_values(
            dataset, settings.bias, settings.initial, negative=settings.negative
        )
        self.grammar = self._with(self._first)
        if self.objective.mu.min() < 0 and not settings.negative:
            self.notes.append(
                "A prior's mean is below 0, so it pulls that weight to 0. If it is the size of a "
                "penalty, leave out the minus sign; if it is a reward, add --negative."
            )

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        # Without hidden structure the likelihood has no local maximum to escape from.
        hidden = objective_for(dataset) is not OverTableaux
        if not hidden:
            candidates = StackedTableaux.of(dataset.theory, dataset.totals)
            hidden = len(candidates.forms) < len(candidates.form)
        defaults = super().defaults(dataset, asked) | ({} if hidden else {"restarts": 0})
        if asked.bias == "file":
            del defaults["initial"]
        if asked.mu is not None and asked.sigma is None:
            raise error("bad-setting", "--mu is the mean of a prior.", "Give its --sigma too.")
        if set(dataset.theory.constraints) <= set(dataset.priors):
            del defaults["sigma"], defaults["mu"]
        return defaults

    @classmethod
    def learns_bounded(cls, settings: Settings) -> bool:
        return True

    def _with(self, weights: Floats) -> MaxEntWeights:
        names = self.dataset.theory.constraints
        negative, listed = self.settings.negative, isinstance(self.objective, OverTableaux)
        return MaxEntWeights(names, weights + 0.0, negative=negative, listed=listed)

    def _descend(self, start: Floats, most: int) -> list[Floats]:
        """The weights after each step."""
        from scipy.optimize import Bounds, LinearConstraint, minimize

        path: list[Floats] = []
        method: dict[str, Any] = {"method": "L-BFGS-B"}
        options = {"maxiter": most, "maxfun": 50 * most, "ftol": 1e-14, "gtol": 1e-9}
        if len(self._fixed):
            higher, lower = np.eye(len(start))[self._fixed.T]
            method = {"method": "SLSQP", "constraints": LinearConstraint(higher - lower, 0)}
            options = {"maxiter": most, "ftol": 1e-14}
        scale = self.dataset.tokens  # so that the tolerances do not depend on the frequencies

        def scaled(weights: Floats) -> tuple[float, Floats]:
            value, gradient = self.objective(weights)
            return value / scale, gradient / scale

        found = minimize(  # type: ignore[call-overload]
            scaled,
            start,
            jac=True,
            bounds=Bounds(-np.inf if self.settings.negative else 0.0),
            callback=lambda weights: path.append(weights.copy()),
            options=options,
            **method,
        )
        return [*path[:most][:-1], found.x]

    @cached_property
    def _path(self) -> list[Floats]:
        """The weights at each iteration, through all the starts, ending with the best found."""
        settings, path, ends = self.settings, [self._first], []
        start = self._first
        for _ in range(1 + settings.restarts):
            path += self._descend(start, settings.iterations + 1 - len(path))
            ends.append(path[-1])
            if len(path) > settings.iterations:
                self.notes.append("The optimiser had not finished. Allow more --iterations.")
                break
            stops = settings.early_stop and self.dataset.categorical
            if stops and self.objective.least_likely(path[-1]) > LEARNED:
                break
            start = self.rng.uniform(0, RESTART_RANGE, len(start))
        path[-1] = min(ends, key=lambda weights: self.objective(weights)[0])
        return path

    def advance(self, done: int, until: int) -> int:
        done = min(until, len(self._path) - 1)
        self.grammar, self.finished = self._with(self._path[done]), done == len(self._path) - 1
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
        if self.finished and (loose := self._unidentified(self.grammar.values)):
            self.notes.append(
                f"These weights are not identified: {', '.join(loose)}. Very different values fit "
                "as well, so trust the probabilities, not the weights. A prior such as --sigma 10 "
                "pins them down."
            )
        return self.grammar

    def _unidentified(self, weights: Floats) -> list[str]:
        """The constraints that take part in a direction in which the objective is flat."""
        # A weight that presses against 0 is held there.
        free = np.flatnonzero((weights != 0) | (self.objective(weights)[1] < FLAT))
        curvatures, directions = np.linalg.eigh(self.objective.curvature(weights)[free][:, free])
        involved = (directions[:, abs(curvatures) < FLAT] ** 2).sum(axis=1) > INVOLVED
        return [self.dataset.theory.constraints[k] for k in free[involved]]
