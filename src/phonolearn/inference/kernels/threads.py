"""Sharing one large kernel call between cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

# Vector operations below which starting threads costs more than it saves (about a millisecond).
WORTH_SHARING = 3_000_000


def share[T](work: Callable[..., T], items: int, cost: int, threads: int, *given: Any) -> list[T]:
    """`work(*given, first, end)` over consecutive ranges of `items`, of `cost` operations each."""
    if threads < 2 or items < 2 or items * cost < WORTH_SHARING:
        return [work(*given, 0, items)]
    parts = min(threads, items)
    cuts = [items * part // parts for part in range(parts + 1)]
    with ThreadPoolExecutor(parts) as pool:
        return list(pool.map(partial(work, *given), cuts, cuts[1:]))
