"""Questions about many listed tableaux at once, in arrays, for files of a million rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from phonolearn.analysis.classes import distinct_rows
from phonolearn.data.arrays import Ints
from phonolearn.inference.candidates import unbounded
from phonolearn.theories.tableaux import Tableaux

CELLS_AT_A_TIME = 2_000_000
LARGE_TABLEAU = 200
"""Past this many candidates, setting the bounded ones aside is cheaper than comparing all."""


def tableau_of(tableaux: Tableaux, candidates: Ints) -> Ints:
    return np.searchsorted(tableaux.starts, candidates, side="right") - 1


def can_win(tableaux: Tableaux, candidates: Ints) -> Iterator[bool]:
    """For each candidate, whether it wins or ties under some ranking."""
    sizes = np.diff(tableaux.starts)[tableau_of(tableaux, candidates)]
    batch = np.cumsum(sizes) * len(tableaux.constraints) // CELLS_AT_A_TIME
    for some in np.split(candidates, np.flatnonzero(np.diff(batch)) + 1):
        yield from _demote(tableaux, some).tolist()


def _demote(tableaux: Tableaux, candidates: Ints) -> np.ndarray:
    """`demotion.inconsistent` for each candidate, with a row for each of its rivals."""
    own = tableau_of(tableaux, candidates)
    sizes = tableaux.starts[own + 1] - tableaux.starts[own]
    owner = np.repeat(np.arange(len(candidates)), sizes)
    rivals = np.arange(len(owner)) + (tableaux.starts[own + 1] - np.cumsum(sizes))[owner]
    theirs, its = tableaux.violations[rivals], tableaux.violations[candidates[owner]]
    higher, lower = np.packbits(theirs > its, axis=1), np.packbits(theirs < its, axis=1)
    left = lower.any(axis=1)
    while len(owner := owner[left]):
        higher, lower = higher[left], lower[left]
        first = np.diff(owner, prepend=-1) > 0
        demoted = np.bitwise_or.reduceat(lower, np.flatnonzero(first))[np.cumsum(first) - 1]
        if (left := ~(higher & ~demoted).any(axis=1)).all():
            break
    return ~np.isin(np.arange(len(candidates)), owner)


def ties(tableaux: Tableaux) -> list[list[int]]:
    """The groups of candidates that have the same marks, can win, and differ in overt form."""
    rows = np.arange(len(tableaux.overt))
    # Only rows with the same checksum can be the same; comparing those in full makes it exact.
    checksum = tableau_of(tableaux, rows).astype(float)
    for weight, marks in enumerate(tableaux.violations.T):
        checksum += np.sin(weight + 1) * marks
    _, which, counts = np.unique(checksum, return_inverse=True, return_counts=True)
    repeated, rivals = counts[which] > 1, np.ones(len(rows), bool)
    for tableau in np.flatnonzero(np.diff(tableaux.starts) > LARGE_TABLEAU).tolist():
        if repeated[own := tableaux.rows(tableau)].any():
            rivals[own] = False
            rivals[own][unbounded(tableaux.violations[own])] = True
    kept, rows = rows[rivals], rows[repeated & rivals]
    keys = np.column_stack([tableau_of(tableaux, rows), tableaux.violations[rows] + 0.0])
    groups: dict[int, list[int]] = {}
    for row, group in zip(rows.tolist(), distinct_rows(keys)[1].tolist(), strict=True):
        groups.setdefault(group, []).append(row)
    tied = [group for group in groups.values() if len({tableaux.overt[c] for c in group}) > 1]
    starts = np.searchsorted(kept, tableaux.starts)
    thinned = replace(tableaux, starts=starts, violations=tableaux.violations[kept])
    winning = can_win(thinned, np.searchsorted(kept, [group[0] for group in tied]))
    return [group for group, wins in zip(tied, winning, strict=True) if wins]


def idle(tableaux: Tableaux) -> list[str]:
    """The constraints that give every candidate of a tableau the same marks, in every tableau."""
    rivals = np.diff(tableau_of(tableaux, np.arange(len(tableaux.overt)))) == 0
    differs = (tableaux.violations[1:] != tableaux.violations[:-1])[rivals].any(axis=0)
    return [name for name, does in zip(tableaux.constraints, differs, strict=True) if not does]
