"""How far the data settle MaxEnt's weights."""

from functools import partial

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.learners.likelihood import Objective

FLAT = 1e-3  # a lower curvature is a standard error above 30
INVOLVED = 0.01  # the share of a weight that must lie in flat directions for it to have none
_RIDGE, _SOLVING_STEPS = 1e-6, 100  # for the other numbers, many of which may be flat
_ROUNDING = 1e-6  # of the steepest slope
MOST_SLOPES = 5_000  # numbers


def standard_errors(objective: Objective, numbers: Floats, *, negative: bool) -> list[float | None]:
    """From the curvature at the optimum, with the lexicon free to adjust."""
    size = objective.weights
    bends = objective.curvature(numbers)
    curvature = (bends[:, :size] + bends[:, :size].T) / 2
    if len(numbers) > size and np.linalg.eigvalsh(curvature)[-1] > FLAT:
        curvature -= bends[:, size:] @ _adjustments(objective, numbers, bends[:, size:])
    errors = _errors(curvature, np.arange(size))
    if not negative:
        # Where a weight that presses against 0 is in a flat direction, holding it there may help.
        free = np.flatnonzero((numbers != 0)[:size] | (objective(numbers)[1][:size] < FLAT))
        errors = np.where(np.isnan(errors), _errors(curvature, free), errors)
    return [None if np.isnan(error) else error for error in errors.tolist()]


def _errors(curvature: Floats, free: Ints) -> Floats:
    curvatures, directions = np.linalg.eigh(curvature[np.ix_(free, free)])
    flat, errors = curvatures < FLAT, np.full(len(curvature), np.nan)
    variances = directions[:, ~flat] ** 2 @ (1 / curvatures[~flat])
    involved = (directions[:, flat] ** 2).sum(axis=1) > INVOLVED
    errors[free] = np.where(involved, np.nan, np.sqrt(variances))
    return errors


def _adjustments(objective: Objective, numbers: Floats, pulls: Floats) -> Floats:
    """(other numbers, weights): how they would best follow a change in each weight."""
    from scipy.sparse.linalg import LinearOperator, cg

    size = objective.weights

    def bend(direction: Floats) -> Floats:
        whole = np.append(np.zeros(size), direction)
        return objective.bend(numbers, whole)[size:] + _RIDGE * direction

    among = LinearOperator((pulls.shape[1],) * 2, bend, dtype=float)
    solve = partial(cg, among, rtol=1e-4, atol=_RIDGE, maxiter=_SOLVING_STEPS)
    return np.array([solve(pull)[0] for pull in pulls]).T


def identified(objective: Objective) -> int | None:
    """In how many independent ways the weights and lexicon can move the observations' chances.

    That is the same at almost every point, so it is measured at a mild and irregular one.
    """
    if objective.morphemes or objective.odds.stop > MOST_SLOPES:
        return None
    slopes = objective.slopes(0.1 + 0.1 * np.sin(np.arange(len(objective.mu)) ** 2))
    lengths = np.linalg.norm(slopes, axis=0)
    slopes = (slopes / lengths.clip(min=1e-300))[:, lengths > _ROUNDING]
    return int((np.linalg.eigvalsh(slopes.T @ slopes) > _ROUNDING**2).sum()) if slopes.size else 0
