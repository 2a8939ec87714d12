"""Ranking conditions (Prince 2002) and constraint demotion (Tesar & Smolensky 2000).

A set of constraints is an integer with a bit for each. With several strata, constraint `k` of
stratum `s` is bit `s * len(constraints) + k`, so one demotion ranks every stratum at once.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import TypeAlias, TypeVar

from phonolearn.data.bits import from_rows, to_rows

Erc: TypeAlias = tuple[int, int]
"""(W, L): some constraint of W outranks every constraint of L."""

T = TypeVar("T")


def inconsistent(conditions: Iterable[Erc]) -> list[Erc]:
    """The conditions on which demotion gets stuck: none if some ranking meets them all."""
    left = list(conditions)
    while left:
        demoted = 0
        for _, lower in left:
            demoted |= lower
        rest = [condition for condition in left if not condition[0] & ~demoted]
        if len(rest) == len(left):
            break
        left = rest
    return left


def stuck_together(first: Erc, stuck: Sequence[Erc]) -> set[Erc]:
    """A few of some `inconsistent` conditions that are so with one of them, `first`.

    Each W of those chosen is an L of another, so that demotion can place none.
    """
    chosen, (higher, lower) = {first}, first
    while free := higher & ~lower:
        demoting = (own for own in stuck if own[1] & free & -free)
        chosen.add(best := min(demoting, key=lambda own: (own[0] & ~higher).bit_count()))
        higher, lower = higher | best[0], lower | best[1]
    return chosen


def dominated(size: int, conditions: Collection[Erc]) -> list[int]:
    """For each constraint, those that it outranks in every ranking that meets some conditions.

    They are those that demotion cannot place while it is withheld. Here a set of conditions is an
    integer too.
    """
    sides = (to_rows([own[side] for own in conditions], size) for side in (0, 1))
    favours, disfavours = (from_rows(rows.T) for rows in sides)

    def demote(unplaced: list[int]) -> tuple[list[int], list[int]]:
        left, placed = (1 << len(conditions)) - 1, []
        while True:
            stuck = []
            for k in unplaced:
                if left & disfavours[k]:
                    stuck.append(k)
                else:
                    left &= ~favours[k]
                    placed.append(k)
            if len(stuck) == len(unplaced):
                return placed, stuck
            unplaced = stuck

    order = [*chain(*demote([*range(size)]))]  # in which one sweep places nearly all
    return [
        sum(1 << k for k in demote([k for k in order if k != withheld])[1]) if own else 0
        for withheld, own in enumerate(favours)
    ]


def minimal(items: Sequence[T], conflict: Callable[[list[T]], Collection[T]]) -> list[T]:
    """Some of `items` that conflict, but not without any one of them; early ones are preferred.

    `conflict(some)` gives a part of `some` that conflicts, or nothing if they are consistent.
    """
    needed: list[T] = []
    left = list(items)
    while left:
        item = left.pop()
        if part := set(conflict(left + needed)):
            left = [other for other in left if other in part]
        else:
            needed.insert(0, item)
    return needed


def ranked(
    size: int, conditions: Iterable[Erc], together: Collection[tuple[int, ...]]
) -> list[int]:
    """A ranking that meets consistent conditions, for the columns of a tableau.

    Where it can, the lower of a (higher, lower) pair of `together` comes straight after the higher.
    """
    left, unplaced, order = list(conditions), dict.fromkeys(range(size)), [-1]
    paired = {k for pair in together for k in pair}
    while unplaced:
        demoted = favouring = 0
        for higher, lower in left:
            demoted, favouring = demoted | lower, favouring | higher
        free = (k for k in unplaced if not demoted >> k & 1)
        k = max(free, key=lambda k: ((order[-1], k) in together, favouring >> k & 1, k in paired))
        left = [condition for condition in left if not condition[0] >> k & 1]
        order.append(k)
        del unplaced[k]
    return order[1:]
