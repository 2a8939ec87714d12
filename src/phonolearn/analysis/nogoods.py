"""What the exact search learns from its errors, and the budget that it works within."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from phonolearn.inference.demotion import Erc


class Nogood(NamedTuple):
    """One of the `conditions` holds, or one of the `values` does not."""

    source: Hashable  # what to blame for it
    conditions: tuple[Erc, ...]
    values: tuple[tuple[int, int], ...] = ()  # (parameter, value)


class OutOfWork(Exception):
    """The search has used its budget."""


@dataclass
class Budget:
    """Counted in steps of production, about 2 µs each, and not in time, so results repeat."""

    left: int

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfWork
