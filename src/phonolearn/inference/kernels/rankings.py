"""Drawing and evaluating one ranking at a time, for tables with very many constraints.

A draw in `draw` takes time in the fourth power of the constraints, and one here in about the
second. A set of constraints is a row of 64-bit words.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.inference.kernels.primitives import (
    GAMMA,
    ONE,
    count_set,
    inlined,
    kernel,
    lowest_set,
    stream,
    uniform,
)

ROUND = 16  # draws that share an order of pairs
BELOW, ABOVE = 0, 1
_SIX, _LOW_SIX, _HALF, _LOW_HALF = map(np.uint64, (6, 63, 16, 0xFFFF))


@inlined
def _spread(order: Bits, side: int, rows: Bits, source: Any) -> None:
    """Give each constraint in `rows` all that `source` has on one side."""
    for word in range(len(rows)):
        left = rows[word]
        while left:
            row = np.uint64(64 * word + lowest_set(left))
            left &= left - ONE
            for own in range(len(rows)):
                order[row, side, own] |= order[source, side, own]


@kernel
def draw_rankings(
    p: Floats,
    unset: NDArray[np.uint32],
    start: Bits,
    first: int,
    end: int,
    seed: int,
    rankings: NDArray[np.int16],
) -> None:
    """Fill the rounds `first` to `end` of `rankings`, the highest first (Jarosz 2015, §2.1).

    `p[a, b]` is the probability of a ≫ b, and `unset` lists the open pairs as `a << 16 | b`.
    `start[a, BELOW]` is a with all that it is known to dominate, and likewise ABOVE.
    """
    size, _, words = start.shape
    order, pairs = np.empty((size, 2, words), np.uint64), np.empty(len(unset), np.uint32)
    rising, sinking = np.empty(words, np.uint64), np.empty(words, np.uint64)
    for round in range(first, end):
        state = stream(seed, round)
        for n in range(len(pairs)):
            state += GAMMA
            place = np.uint64(uniform(state) * (n + 1))
            pairs[n] = pairs[place]
            pairs[place] = unset[n]
        for draw in range(round * ROUND, (round + 1) * ROUND):
            for k in range(size):
                for word in range(words):
                    order[k, BELOW, word] = start[k, BELOW, word]
                    order[k, ABOVE, word] = start[k, ABOVE, word]
            for pair in pairs:
                a, b = pair >> _HALF, pair & _LOW_HALF
                if (order[a, BELOW, b >> _SIX] | order[a, ABOVE, b >> _SIX]) >> (
                    b & _LOW_SIX
                ) & ONE:
                    continue
                state += GAMMA
                if uniform(state) >= p[a, b]:
                    a, b = b, a
                for word in range(words):
                    rising[word] = order[a, ABOVE, word] & ~order[b, ABOVE, word]
                    sinking[word] = order[b, BELOW, word] & ~order[a, BELOW, word]
                _spread(order, BELOW, rising, b)
                _spread(order, ABOVE, sinking, a)
            for k in range(size):
                above = 0
                for word in range(words):
                    above += count_set(order[k, ABOVE, word])
                rankings[draw, above - 1] = k


@kernel
def find_winners(
    marks: Floats,
    telling: NDArray[np.bool_],
    starts: Ints,
    tableaux: Ints,
    rankings: NDArray[np.int16],
    seed: int,
    winners: NDArray[np.int32],
) -> None:
    """`winners[n, draw]` gets the winner of tableau `tableaux[n]`; chance decides a tie.

    `marks` has a row for each constraint, and `telling[t, k]` says if k tells any of t's apart.
    """
    alive = np.empty(marks.shape[1], np.uint32)
    for n in range(len(tableaux)):
        t = tableaux[n]
        for draw in range(len(rankings)):
            left = starts[t + 1] - starts[t]
            for place in range(left):
                alive[place] = starts[t] + place
            for place in range(rankings.shape[1]):
                k = np.uint64(rankings[draw, place])
                if not telling[t, k]:
                    continue
                fewest, kept = np.inf, 0
                for own in range(left):
                    fewest = min(fewest, marks[k, alive[own]])
                for own in range(left):
                    alive[np.uint64(kept)] = alive[own]
                    kept += marks[k, alive[own]] == fewest
                left = kept
                if left == 1:
                    break
            lot = uniform(stream(stream(seed, t), draw)) if left > 1 else 0.0
            winners[n, draw] = alive[np.uint64(lot * left)]


@kernel
def add_pairs(places: NDArray[np.int16], weights: Floats, totals: Floats) -> None:
    """`totals[n, a, b]` gains `weights[n, draw]` for each draw that places a before b."""
    for a in range(places.shape[1]):
        for draw in range(len(places)):
            place = places[draw, a]
            for n in range(len(weights)):
                weight = weights[n, draw]
                for b in range(places.shape[1]):
                    totals[n, a, b] += weight if place < places[draw, b] else 0.0
