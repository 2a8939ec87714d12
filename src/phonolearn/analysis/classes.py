"""All the rankings of a stratum, sorted into classes that choose the same winners.

Rankings are built from the top. What matters of the part built so far is only which candidates
survive in each tableau, so parts that leave the same survivors are merged and counted together.
A constraint that tells no survivors apart never will, and where it stands is irrelevant; each of
the others comes next in equally many rankings.
"""

from collections.abc import Sequence
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.bits import members
from phonolearn.errors import InputError, error
from phonolearn.inference.candidates import State, Tableau

type Numbers = NDArray[np.integer]

MOST_STATES = 200_000
"""Sets of survivors, over all tableaux."""
MOST_CELLS = 120_000_000
"""Partial rankings tried, times tableaux."""
MOST_PARTS = 3_000_000
"""Partial rankings tried."""


class Classes(NamedTuple):
    rankings: list[list[int]]  # one member of each class
    counts: list[int]  # how many rankings each class has
    ends: Numbers  # (classes, tableaux) where each tableau ends, as a key of `successors`
    successors: dict[int, list[State]]  # where the winners lead


def too_large(what: str) -> InputError:
    remedy = "Use fewer constraints or inputs, or fix some rankings."
    return error("too-large", f"This typology is past the limit of {what}.", remedy)


def _automaton(
    tableaux: Sequence[Tableau], size: int
) -> tuple[Numbers, list[int], dict[int, list[State]]]:
    """The moves (constraints, states), each tableau's first state, and the final ones' forms."""
    moves: list[list[int]] = []
    firsts, successors = [], {}
    for tableau in tableaux:
        successor_of = [tableau.successors[candidate] for candidate in tableau.viable]
        alike: dict[State, int] = {}
        for n, successor in enumerate(successor_of):
            alike[successor] = alike.get(successor, 0) | 1 << n
        contenders = set(tableau.winnable)
        first = sum(1 << n for n, c in enumerate(tableau.viable) if c in contenders)
        firsts.append(len(moves))
        states, queue = {first: len(moves)}, [first]
        for alive in queue:
            row = []
            for constraint in range(size):
                best = tableau.survivors(alive, constraint)
                same = alike[successor_of[best.bit_length() - 1]]
                # Once the survivors all lead to one place, it does not matter which wins.
                if not best & ~same:
                    best = alive if not alive & ~same else same & first
                if best not in states:
                    states[best] = firsts[-1] + len(queue)
                    queue.append(best)
                row.append(states[best])
            if all(state == len(moves) for state in row):
                successors[len(moves)] = list(
                    dict.fromkeys(successor_of[n] for n in members(alive))
                )
            moves.append(row)
            if len(moves) > MOST_STATES:
                raise too_large(f"{MOST_STATES:,} sets of surviving candidates")
    return np.array(moves, np.int32).reshape(len(moves), size).T.copy(), firsts, successors


def distinct_rows(rows: Numbers) -> tuple[Numbers, Numbers]:
    """Where each different row first stands, and for each row which of those it is."""
    if not rows.shape[1]:
        return np.zeros(min(1, len(rows)), np.int64), np.zeros(len(rows), np.int64)
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, which = np.unique(whole, return_index=True, return_inverse=True)
    return first, which


def _referee(higher: int, lower: int, size: int) -> Tableau:
    """A tableau whose winner leads to whether a fixed ranking is respected."""
    violations = np.eye(size)[[lower, higher]]
    return Tableau(0, violations, ("", ""), (True, False))


def ranking_classes(
    tableaux: Sequence[Tableau], size: int, fixed: Sequence[tuple[int, int]]
) -> Classes:
    """The classes of the rankings of `size` constraints that respect the (higher, lower) pairs."""
    moves, firsts, successors = _automaton([*tableaux, *(_referee(*p, size) for p in fixed)], size)
    broken = [state for state, ends in successors.items() if ends[0] is False]
    parts: Numbers = np.array([firsts], np.int32)
    tops = np.zeros((1, 0), np.int16)
    counts = np.array([factorial(size)], object)
    classes: dict[bytes, tuple[list[int], int]] = {}
    tried, most = 0, min(MOST_PARTS, MOST_CELLS // max(len(firsts), 1))
    while len(parts):
        if (tried := tried + size * len(parts)) > most:
            raise too_large(f"{most:,} partial rankings")
        active = np.array([(move[parts] != parts).any(axis=1) for move in moves])
        active = active.reshape(size, len(parts))
        for n in np.flatnonzero(~active.any(axis=0)):
            top, count = classes.get(parts[n].tobytes(), (tops[n].tolist(), 0))
            classes[parts[n].tobytes()] = top, count + counts[n]
        constraints, parents = np.nonzero(active)
        children = moves[constraints[:, None], parts[parents]]
        allowed = ~np.isin(children[:, len(tableaux) :], broken).any(axis=1)
        constraints, parents, children = constraints[allowed], parents[allowed], children[allowed]
        first, which = distinct_rows(children)
        shares = counts[parents] // active.sum(axis=0)[parents].astype(object)
        counts = np.zeros(len(first), object)
        np.add.at(counts, which, shares)
        parts = children[first]
        tops = np.column_stack([tops[parents[first]], constraints[first]])
    ends = np.frombuffer(b"".join(classes), np.int32).reshape(len(classes), len(firsts))
    rankings = [[*top, *(k for k in range(size) if k not in top)] for top, _ in classes.values()]
    return Classes(rankings, [count for _, count in classes.values()], ends, successors)
