"""One numbering of everything that a theory leaves to the grammar."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.errors import error
from phonolearn.inference.theory import Parameter, Theory

MOST_CONSTRAINTS = 1_000
_CELLS_AT_A_TIME = 100_000


class Options:
    """A *choice* is a pair of constraints in a stratum, or a parameter; its *options* are its ways.

    The pairs come first, so A ≫ B and B ≫ A are options `n` and `n ^ 1`.
    """

    def __init__(
        self,
        constraints: tuple[str, ...],
        strata: tuple[str, ...],
        parameters: tuple[Parameter, ...],
    ) -> None:
        size = len(constraints)
        if size > MOST_CONSTRAINTS:
            message = f"There are {size:,} constraints; the limit is {MOST_CONSTRAINTS:,}."
            raise error("too-large", message, "Choose some with --constraints.")
        self.constraints, self.strata, self.parameters = constraints, strata, parameters
        high, low = np.triu_indices(size, 1)
        self.pairs = len(strata) * len(high)
        self.ranking: Ints = np.full((len(strata), size, size), -1)
        """(strata, constraints, constraints): the option a ≫ b."""
        self.ranking[:, high, low] = 2 * np.arange(self.pairs).reshape(len(strata), len(high))
        self.ranking[:, low, high] = self.ranking[:, high, low] + 1
        self.sizes: Ints = np.array([2] * self.pairs + [len(p.values) for p in parameters], int)
        self.starts: Ints = np.concatenate([[0], self.sizes.cumsum()])
        """(choices + 1,): the first option of each choice."""
        self.first_value: list[int] = self.starts[self.pairs :].tolist()
        """The same, by parameter."""
        self.count = int(self.starts[-1])

    @classmethod
    def of(cls, theory: Theory) -> Options:
        return cls(theory.constraints, theory.strata, theory.parameters)

    def values(self, parameter: int) -> slice:
        return slice(*self.first_value[parameter : parameter + 2])

    def drawn_values(self, draws: Draws, draw: int, parameters: Sequence[int]) -> list[int]:
        """The number of the value that one draw gives to each of some parameters."""
        chunk, word = divmod(draw // 64, draws.planes.shape[2])
        having, bit, values = draws.planes[chunk, :, word].item, 1 << draw % 64, []
        for parameter in parameters:
            first = option = self.first_value[parameter]
            while option + 1 < self.first_value[parameter + 1] and not having(option) & bit:
                option += 1
            values.append(option - first)
        return values

    def rankings(self, draws: Draws, numbers: Ints) -> Ints:
        """(numbers, strata, constraints): the ranking of some draws, the highest first."""
        chunk, word = np.divmod(numbers >> 6, draws.planes.shape[2])
        bits, below = (numbers & 63).astype(np.uint64), []
        step = max(1, _CELLS_AT_A_TIME // max(1, self.ranking.size))
        for first in range(0, max(1, len(numbers)), step):
            some = slice(first, first + step), None, None, None
            over = draws.planes[chunk[some], self.ranking, word[some]] >> bits[some] & 1
            below.append((over * (self.ranking >= 0)).sum(axis=2))
        return np.concatenate(below).argsort(kind="stable")

    @cached_property
    def choice(self) -> Ints:
        """(options,): the choice that each option belongs to."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def lexical(self) -> NDArray[np.bool_]:
        """(options,): whether each is the value of a lexical feature."""
        lexical = [False] * self.pairs + [p.morpheme is not None for p in self.parameters]
        return np.array(lexical, bool)[self.choice]


class Draws(NamedTuple):
    """Whole grammars, one to a bit; `inference.kernels.draw` describes the layout."""

    planes: Bits  # (chunks, options, CHUNK) the draws that have each option
    drawn: Bits  # (chunks * CHUNK,) the bits that are draws at all
    size: int  # how many those are

    def share(self, some: Bits) -> Floats:
        """For each row of `some`, the share of the draws that it holds."""
        return np.bitwise_count(some).sum(axis=1) / self.size

    def thinned(self, fewest: int) -> Draws:
        """At least so many of the draws, if there are: the first few of every word."""
        each = min(64, -(-64 * fewest // self.size))
        drawn = self.drawn & np.uint64(2**each - 1)
        return Draws(self.planes, drawn, int(np.bitwise_count(drawn).sum()))
