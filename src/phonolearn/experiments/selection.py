"""Choosing among MaxEnt models: the prior by cross-validation, and constraints by their fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from math import comb, isfinite
from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.rankings import among
from phonolearn.errors import error
from phonolearn.experiments.folds import split
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.inference.evaluator import Targets
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.maxent import MaxEnt
from phonolearn.learners.settings import Settings
from phonolearn.learners.uncertainty import identified
from phonolearn.theories.dataset import Dataset

SIGMAS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
SIGNIFICANT = 0.05
NO_GAIN = 1e-3  # a statistic up to this is the optimiser's rounding
MOST_SETS = 300  # that are fitted to prove that no smaller set will do


def _fitted(dataset: Dataset, settings: Settings) -> MaxEnt:
    of_maxent = settings.own()
    assert isinstance(of_maxent, MaxEntSettings)
    learner = MaxEnt(dataset, of_maxent, np.random.default_rng(settings.seed))
    learner.advance(0, of_maxent.iterations)
    return learner


def _log_likelihood(grammar: MaxEntWeights, dataset: Dataset) -> float:
    targets = Targets.of(dataset.theory, dataset.observations)
    said = grammar.probabilities(targets, np.random.default_rng(0)).clip(min=1e-300)
    return float(np.log(said) @ [o.frequency for o in dataset.observations])


def held_out_fits(dataset: Dataset, settings: Settings) -> dict[float, float]:
    """For each of `SIGMAS`, the log-likelihood of the data when each fold is held out in turn."""
    if not (parts := split(dataset, None, settings.seed)[1]):
        raise error("bad-setting", "One datum cannot be cross-validated.", "Give --sigma instead.")
    return {
        sigma: sum(
            _log_likelihood(_fitted(rest, settings.but(sigma=sigma, restarts=0)).grammar, part)
            for rest, part in parts
        )
        for sigma in SIGMAS
    }


def with_constraints(dataset: Dataset, names: Sequence[str]) -> Dataset:
    if len(names) == len(dataset.theory.constraints):
        return dataset
    theory, fixed = dataset.theory.with_constraints(names), among(dataset.fixed, names)
    return replace(dataset, theory=theory, fixed=fixed)


class Model(NamedTuple):
    log_likelihood: float
    parameters: int | None


def likelihood_ratio(smaller: Model, larger: Model) -> dict[str, Any]:
    """Wilks's test. It has no p unless the larger model can do more."""
    from scipy.stats import chi2

    gain = larger.log_likelihood - smaller.log_likelihood
    statistic = max(0.0, 2 * gain) if isfinite(gain) else None
    if larger.parameters is None or smaller.parameters is None:
        return {"statistic": statistic, "df": None, "p": None}
    df, p = larger.parameters - smaller.parameters, None
    # A further weight that can only be positive may help even where it adds no new direction.
    if statistic is not None and (df or statistic > NO_GAIN):
        p = float(chi2.sf(statistic, df or 1))
    return {"statistic": statistic, "df": df, "p": p}


class Smallest(NamedTuple):
    constraints: tuple[str, ...]
    proven: bool  # whether every smaller set is known to be inadequate


def smallest_set(dataset: Dataset, settings: Settings, tried: Callable[[], None]) -> Smallest:
    """The fewest constraints that fit not significantly worse than all; of those, the best."""

    @cache
    def model(names: tuple[str, ...]) -> Model:
        tried()
        learner = _fitted(narrowed := with_constraints(dataset, names), settings)
        return Model(_log_likelihood(learner.grammar, narrowed), identified(learner.objective))

    def adequate(names: tuple[str, ...]) -> bool:
        p = likelihood_ratio(model(names), model(every))["p"]
        return p is None or p >= SIGNIFICANT

    def best(sets: Sequence[tuple[str, ...]]) -> tuple[str, ...] | None:
        return max(
            filter(adequate, sets), key=lambda names: model(names).log_likelihood, default=None
        )

    kept = every = dataset.theory.constraints
    if model(every).parameters is None:
        message = "The parameters of this model cannot be counted, so its sets cannot be tested."
        raise error("bad-setting", message, "Leave out --smallest.")
    while kept[1:] and (fewer := best([*combinations(kept, len(kept) - 1)])):
        kept = fewer
    # A constraint is in every adequate set if its loss alone is too much for any of them.
    needed = set()
    for name in every if every[1:] else ():
        without = model(tuple(other for other in every if other != name))
        if (likelihood_ratio(without._replace(parameters=0), model(every))["p"] or 0) < SIGNIFICANT:
            needed.add(name)
    others, budget = [name for name in every if name not in needed], MOST_SETS
    for size in range(0 if needed else 1, len(kept) - len(needed)):
        if (budget := budget - comb(len(others), size)) < 0:
            return Smallest(kept, False)
        sets = [
            tuple(x for x in every if x in {*needed, *added})
            for added in combinations(others, size)
        ]
        if found := best(sets):
            return Smallest(found, True)
    return Smallest(kept, True)
