"""Sharing one large kernel call between cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Vector operations below which starting threads costs more than it saves (about a millisecond).
WORTH_SHARING = 3_000_000


def share(work: Callable[[int, int], T], items: int, cost: int, threads: int) -> list[T]:
    """`work(first, end)` over consecutive ranges that cover `items` of `cost` operations each."""
    parts = min(threads, items)
    if parts < 2 or items * cost < WORTH_SHARING:
        return [work(0, items)]
    cuts = [items * part // parts for part in range(parts + 1)]
    with ThreadPoolExecutor(parts) as pool:
        return list(pool.map(work, cuts, cuts[1:]))
