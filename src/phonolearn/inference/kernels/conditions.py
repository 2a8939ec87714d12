"""EVAL as logic: which candidates can win, and what a ranking must say for each to do so.

A candidate beats a rival when each constraint that prefers the rival (an L) is dominated by one
that prefers the candidate (a W). Sets of constraints are rows of 64-bit words.
"""

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.errors import error
from phonolearn.inference.kernels.demotion import AMONG, RANKED, demote
from phonolearn.inference.kernels.primitives import ALL, NONE, ONE, count_set, inlined, kernel

MOST_CONTENDERS = 5_000


@inlined
def _compare(
    violations: Floats, candidate: int, rival: int, wins: Bits, losses: Bits, row: int
) -> int:
    """Write a row of Ws and Ls. Returns the number of Ws, or -1 if the two candidates tie."""
    favouring, differences = 0, NONE
    for word in range(wins.shape[1]):
        w, loss = NONE, NONE
        for k in range(64 * word, min(64 * word + 64, violations.shape[1])):
            w |= np.uint64(violations[candidate, k] < violations[rival, k]) << np.uint64(k & 63)
            loss |= np.uint64(violations[candidate, k] > violations[rival, k]) << np.uint64(k & 63)
        wins[row, word], losses[row, word] = w, loss
        favouring += count_set(w)
        differences |= w | loss
    return favouring if differences else -1


@inlined
def _holds(bits: Bits, row: int, k: int) -> bool:
    return bool(bits[row, k >> 6] >> np.uint64(k & 63) & ONE)


@kernel
def _sift(violations: Floats, order: Ints, twin: Ints, wins: Bits, losses: Bits, sets: Bits) -> int:
    """Move one contender of each tie to the front of `order`, and return how many there are.

    `twin` gets the first candidate met with the same violations.
    """
    found, pool = 0, len(order)
    # What loses to the few contenders met so far loses to all, so most candidates go cheaply.
    for final in range(2):
        found = 0
        for position in range(pool):
            candidate, rows, beaten = order[position], 0, False
            twin[candidate] = candidate
            for other in range(pool if final else found):
                if order[other] != candidate:
                    favouring = _compare(violations, candidate, order[other], wins, losses, rows)
                    rows += 1
                    if favouring < 0:
                        twin[candidate] = order[other]
                    if favouring <= 0:
                        beaten = True
                        break
            for word in range(wins.shape[1]):
                sets[AMONG, word], sets[RANKED, word] = ALL, NONE
            if not beaten and demote(wins, losses, rows, sets, order, 0):
                order[position], order[found] = order[found], candidate
                found += 1
                if found > MOST_CONTENDERS:
                    return found
        pool = found
    return found


@kernel
def _clauses(
    violations: Floats, option: Ints, wins: Bits, losses: Bits, literals: Ints, ends: Ints
) -> int:
    """Write each contender's condition while it fits in `literals`; return the length needed."""
    count, size = violations.shape
    favouring = np.empty(count, np.int64)
    kept = np.empty(count, np.int64)
    length, gathered = 0, len(wins) - 1
    for candidate in range(count):
        for rival in range(count):
            favouring[rival] = _compare(violations, candidate, rival, wins, losses, rival)
        found = 0
        # Rivals with few Ws go first, since their conditions entail most of the others.
        for width in range(1, size):
            for rival in range(count):
                if favouring[rival] != width:
                    continue
                # The last row gathers this rival's Ws and all that they are known to dominate.
                for word in range(wins.shape[1]):
                    wins[gathered, word] = wins[rival, word]
                grown = ONE
                while grown:
                    grown = NONE
                    for earlier in range(found):
                        outside = NONE
                        for word in range(wins.shape[1]):
                            outside |= wins[kept[earlier], word] & ~wins[gathered, word]
                        for word in range(0 if outside else wins.shape[1]):
                            grown |= losses[kept[earlier], word] & ~wins[gathered, word]
                            wins[gathered, word] |= losses[kept[earlier], word]
                before = length
                for low in range(size):
                    if _holds(losses, rival, low) and not _holds(wins, gathered, low):
                        last = length + width - 1
                        for high in range(size):
                            if _holds(wins, rival, high):
                                if length < len(literals):
                                    literals[length] = 2 * option[high, low] + (length == last)
                                length += 1
                if length > before:
                    kept[found] = rival
                    found += 1
        ends[candidate] = length
    return length


def _rows(violations: Floats) -> tuple[Bits, Bits]:
    shape = (min(len(violations), MOST_CONTENDERS) + 1, (violations.shape[1] + 63) // 64)
    return np.empty(shape, np.uint64), np.empty(shape, np.uint64)


def contenders(violations: Floats) -> list[list[int]]:
    """The candidates that win under some ranking, with those that tie grouped together."""
    violations = np.ascontiguousarray(violations, np.float64)
    order = violations.sum(axis=1).argsort(kind="stable")
    twin = np.empty_like(order)
    wins, losses = _rows(violations)
    found = _sift(violations, order, twin, wins, losses, np.empty((3, wins.shape[1]), np.uint64))
    if found > MOST_CONTENDERS:
        message = f"A tableau has more than {MOST_CONTENDERS:,} candidates that could win."
        raise error("too-large", message, "Use fewer candidates or constraints.")
    groups: dict[int, list[int]] = {first: [] for first in sorted(order[:found].tolist())}
    for candidate, first in enumerate(twin.tolist()):
        if first in groups:
            groups[first].append(candidate)
    return list(groups.values())


def conditions(violations: Floats, option: Ints) -> tuple[Ints, Ints]:
    """The condition under which each of a tableau's contenders, none of them tied, wins.

    A condition is a list of clauses that must all hold, and a clause is a list of options
    (`option[a, b]` is a ≫ b) of which one must. Returns the literals, each twice an option plus 1
    if it closes its clause, and where each contender's literals end.
    """
    violations = np.ascontiguousarray(violations, np.float64)
    ends = np.empty(len(violations), np.int64)
    literals = np.empty(64 * len(violations), np.int64)
    rows = _rows(violations)
    while (length := _clauses(violations, option, *rows, literals, ends)) > len(literals):
        literals = np.empty(length, np.int64)
    return literals[:length], ends
