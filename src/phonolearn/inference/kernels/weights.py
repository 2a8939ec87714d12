"""Weighted sums of violations, for many draws at once."""

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.inference.kernels.primitives import kernel

DRAWS_TOGETHER = 256


@kernel
def count_wins(
    excess: Floats, behind: Floats, starts: Ints, draws: Floats, reach: Floats, wins: Ints
) -> None:
    """Add to `wins` how often each candidate has the least weighted sum in its tableau.

    `excess` is (candidates, constraints), and the more of it is 0 the quicker. `draws` is
    (batches, constraints, DRAWS_TOGETHER). A batch ignores those `behind` by more than its `reach`.
    """
    cost, lowest = np.empty(DRAWS_TOGETHER, np.float64), np.empty(DRAWS_TOGETHER, np.float64)
    best = np.empty(DRAWS_TOGETHER, np.int64)
    for batch in range(len(draws)):
        for tableau in range(len(starts) - 1):
            for n in range(DRAWS_TOGETHER):
                lowest[n], best[n], cost[n] = np.inf, starts[tableau], 0
            for candidate in range(starts[tableau], starts[tableau + 1]):
                if behind[candidate] > reach[batch]:
                    continue
                for k in range(excess.shape[1]):
                    marks = excess[candidate, k]
                    if marks:
                        for n in range(DRAWS_TOGETHER):
                            cost[n] += marks * draws[batch, k, n]
                for n in range(DRAWS_TOGETHER):
                    best[n] = candidate if cost[n] < lowest[n] else best[n]
                    lowest[n], cost[n] = min(cost[n], lowest[n]), 0
            for candidate in range(starts[tableau], starts[tableau + 1]):
                if behind[candidate] <= reach[batch]:
                    won = 0
                    for n in range(DRAWS_TOGETHER):
                        won += best[n] == candidate
                    wins[candidate] += won
