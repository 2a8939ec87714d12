"""Recursive Constraint Demotion (Tesar & Smolensky 2000) for kernels.

A set of constraints is a row of 64-bit words, and a condition is a row of Ws with one of Ls.
"""

from phonolearn.data.arrays import Bits, Ints
from phonolearn.inference.kernels.primitives import NONE, ONE, count_set, inlined, lowest_set

AMONG, RANKED, STRATUM = range(3)  # the rows of `sets`


@inlined
def demote(wins: Bits, losses: Bits, rows: int, sets: Bits, order: Ints, places: int) -> bool:
    """Rank what can be of the set AMONG under those RANKED, and say if the first rows are all met.

    What is ranked joins RANKED, and is written in the first `places` of `order`.
    """
    words, moved, met = sets.shape[1], ONE, False
    while moved and not met:
        met, moved = True, NONE
        for word in range(words):
            sets[STRATUM, word] = sets[AMONG, word] & ~sets[RANKED, word]
        for row in range(rows):
            settled = NONE
            for word in range(words):
                settled |= wins[row, word] & sets[RANKED, word]
            if not settled:
                met = False
                for word in range(words):
                    sets[STRATUM, word] &= ~losses[row, word]
        place = 0
        for word in range(words):
            place += count_set(sets[RANKED, word])
        for word in range(words):
            free = sets[STRATUM, word]
            sets[RANKED, word] |= free
            moved |= free
            while free and place < places:
                order[place] = 64 * word + lowest_set(free)
                place, free = place + 1, free & (free - ONE)
    return met
