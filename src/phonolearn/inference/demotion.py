"""Ranking conditions (Prince 2002) and constraint demotion (Tesar & Smolensky 2000).

A set of constraints is an integer with a bit for each. With several strata, constraint `k` of
stratum `s` is bit `s * len(constraints) + k`, so one demotion ranks every stratum at once.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import reduce
from operator import or_

type Erc = tuple[int, int]
"""(W, L): some constraint of W outranks every constraint of L."""


def demote(left: list[Erc], withheld: int = 0) -> tuple[int, list[Erc]]:
    """Place every constraint that no condition demotes: that stratum, and the conditions left.

    The stratum is negative, since it is a complement. It holds those placed earlier too.
    """
    for _, lower in left:
        withheld |= lower
    stratum = ~withheld
    return stratum, [condition for condition in left if not condition[0] & stratum]


def inconsistent(conditions: Iterable[Erc], withheld: int = 0) -> list[Erc]:
    """The conditions on which demotion gets stuck: none if some ranking meets them all.

    The constraints `withheld` are never placed.
    """
    left = list(conditions)
    while left and len(rest := demote(left, withheld)[1]) < len(left):
        left = rest
    return left


def dominated(size: int, conditions: Iterable[Erc]) -> list[int]:
    """For each constraint, those that it outranks in every ranking that meets some conditions.

    They are those that demotion cannot place while it is withheld. That changes nothing above its
    own stratum, nor at all unless it is the only W of some condition there.
    """
    under, left = [0] * size, list(conditions)
    while left:
        stratum, rest = demote(left)
        for alone in {higher & stratum for higher, _ in left}:
            if alone.bit_count() == 1:
                placed, _ = demote(inconsistent(left, alone), alone)
                under[alone.bit_length() - 1] = ~placed & ~alone
        left = rest if len(rest) < len(left) else []
    return under


def minimal[T](items: Sequence[T], conflict: Callable[[list[T]], Collection[T]]) -> list[T]:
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
        stratum, favouring = demote(left)[0], reduce(or_, (higher for higher, _ in left), 0)
        free = (k for k in unplaced if stratum >> k & 1)
        k = max(free, key=lambda k: ((order[-1], k) in together, favouring >> k & 1, k in paired))
        left = [condition for condition in left if not condition[0] >> k & 1]
        order.append(k)
        del unplaced[k]
    return order[1:]
