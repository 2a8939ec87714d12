"""Ranking conditions (Prince 2002) and constraint demotion (Tesar & Smolensky 2000).

A set of constraints is an integer with a bit for each. With several strata, constraint `k` of
stratum `s` is bit `s * len(constraints) + k`, so one demotion ranks every stratum at once.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeAlias, TypeVar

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
