"""The rivals that it takes to tell under which rankings a lattice's candidate wins.

A candidate that was found is a row: its marks, an order under which it was, what is known of it,
and its symbols.
"""

import numpy as np

from phonolearn.data.arrays import Bits, Ints
from phonolearn.inference.kernels.demotion import AMONG, RANKED, demote
from phonolearn.inference.kernels.lattices import (
    MARKS,
    SILENT,
    branches,
    drawn_path,
    filled,
    marks_of,
    optimal,
    same_items,
    symbols_of,
)
from phonolearn.inference.kernels.primitives import GAMMA, count_set, inner, kernel

RIVAL, WINNER, TIED = range(3)  # what is known of a candidate that was found
Ercs = tuple[Bits, Bits, Bits]  # rows of Ws, rows of Ls, and the sets that `demote` works on


@inner
def _winner(arcs: Ints, order: Ints, columns: Ints, known: int) -> Ints:
    """The row of what wins under an order."""
    arcs, size = optimal(arcs, order, columns), len(order)
    path = drawn_path(arcs, GAMMA)
    symbols = symbols_of(arcs, path)
    row = filled(2 * size + 1 + len(symbols), 0)
    for k in range(size):
        row[size + k] = order[k]
        for arc in path:
            row[k] += marks_of(arcs[arc, MARKS], columns[k])
    row[2 * size] = TIED if known == WINNER and branches(arcs) else known
    for n in range(len(symbols)):
        row[2 * size + 1 + n] = symbols[n]
    return row


@inner
def _demote(ercs: Ercs, rows: int, among: int, placed: int, order: Ints) -> int:
    wins, losses, sets = ercs
    sets[AMONG, 0], sets[RANKED, 0] = among, placed
    demote(wins, losses, rows, sets, order, len(order))
    return int(np.int64(sets[RANKED, 0]))


@inner
def _add_erc(ercs: Ercs, rows: int, own: Ints, rival: Ints, size: int) -> int:
    wins = losses = 0
    for k in range(size):
        wins, losses = wins | int(own[k] < rival[k]) << k, losses | int(own[k] > rival[k]) << k
    ercs[0][rows, 0], ercs[1][rows, 0] = wins, losses
    return rows + (losses != 0)


@inner
def _ways_out(ercs: Ercs, rows: int, stuck: int, placed: int) -> int:
    """Constraints of which one must be ranked before any of those that are stuck can be."""
    ways = 0
    while stuck:
        fewest = -1
        for row in range(rows):
            wins, losses = int(np.int64(ercs[0][row, 0])), int(np.int64(ercs[1][row, 0]))
            if (
                losses & stuck & -stuck
                and not wins & placed
                and count_set(wins) < count_set(fewest)
            ):
                fewest = wins
        ways, stuck = ways | fewest, stuck & (stuck - 1)
    return ways


@inner
def _certify(arcs: Ints, columns: Ints, found: list[Ints], n: int, work: int, most: int) -> int:
    """Add rivals until candidate `n` wins in the lattice whenever it wins among those `found`.

    A constraint that spares the candidate under some higher ones also spares it under more. So it
    is enough to try each constraint under the least sets that the rivals so far allow above it.
    Returns the work left, which is below 0 if it gave up.
    """
    size, own = len(columns), found[n]
    everything, order = (1 << size) - 1, np.empty(size, np.int64)
    shape = most + len(found), 1
    ercs = np.empty(shape, np.uint64), np.empty(shape, np.uint64), np.empty((3, 1), np.uint64)
    rows = nothing = int(np.int64(0))  # for a plain 0, each callee would be compiled once more
    for rival in found:
        rows = _add_erc(ercs, rows, own, rival, size)
    for k in range(size):
        tried = [0][: int(own[k] > 0)]
        next = 0
        while next < len(tried):
            above, work = tried[next], work - 1 - len(tried) // 100
            if work < 0 or len(found) > most:
                return -1
            placed = _demote(ercs, rows, above, nothing, order)
            if placed == above:
                placed = _demote(ercs, rows, above | 1 << k, above, order)
            if not placed >> k & 1:
                ways = _ways_out(ercs, rows, above & ~placed or 1 << k, placed) & ~above & ~(1 << k)
                while ways:
                    if above | (ways & -ways) not in tried:
                        tried.append(above | (ways & -ways))
                    ways &= ways - 1
                next += 1
            elif _demote(ercs, rows, everything, placed, order) != everything:
                return work
            else:
                rival, work = _winner(arcs, order, columns, RIVAL), work - len(arcs) // 500
                if same_items(rival[:size], own[:size]):
                    next += 1
                else:
                    found.append(rival)
                    rows = _add_erc(ercs, rows, own, rival, size)
    if _demote(ercs, rows, everything, nothing, order) == everything:
        found[n] = _winner(arcs, order, columns, WINNER)
    return work


@kernel
def search(
    arcs: Ints, among: Ints, order: Ints, columns: Ints, every: bool, work: int, most: int
) -> Ints:
    """The rows of what wins `among` some candidates under `order`, or under `every` order.

    After them come their rivals in `arcs`, unless that is empty. The rows are padded with SILENT.
    There are none if more than `most` were found, or the work ran out.
    """
    found = [_winner(among, order, columns, RIVAL)]
    n = 0
    while every and n < len(found) and work >= 0:
        work, n = _certify(among, columns, found, n, work, most), n + 1
    for n in range(len(found) if len(arcs) else 0):
        found[n][2 * len(order)] = RIVAL
        work = _certify(arcs, columns, found, n, work, most) if work >= 0 else work
    width = 0
    for row in found:
        width = max(width, len(row))
    rows = filled(len(found) * (work >= 0) * width, SILENT).reshape(-1, width)
    for n in range(len(rows)):
        for k in range(len(found[n])):
            rows[n, k] = found[n][k]
    return rows
