"""Local search: move one constraint at a time to where it breaks the fewest nogoods.

A nogood that stays broken weighs more and more (Morris 1993), which leads out of local minima.
It cannot show that there is no ranking, but with many constraints it finds one where the
complete searches get lost.
"""

from collections.abc import Collection, Hashable, Sequence

import numpy as np

from phonolearn.analysis.nogoods import Budget, Nogood
from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.bits import to_rows
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.theory import Theory

WEIGHT_GAINED, JITTER = 0.3, 0.3
WORK_OF_A_MOVE, CELLS_IN_A_STEP = 50, 1_000


class _Board:
    """Nogoods as arrays. Number `size` is no constraint: it pads the rows, and is ranked last."""

    def __init__(self, nogoods: Sequence[Sequence[Erc]], size: int) -> None:
        sides = [to_rows([own[n] for some in nogoods for own in some], size + 1) for n in (0, 1)]
        self.favours, involved = sides[0], sides[0] | sides[1]
        self.favours[:, size] = ~sides[1].any(axis=1)
        width = 1 + int(involved.sum(axis=1).max())
        first = np.argsort(~involved, axis=1, kind="stable")[:, :width]
        self.members = np.where(np.take_along_axis(involved, first, 1), first, size)
        self.owner = np.repeat(np.arange(len(nogoods)), [*map(len, nogoods)])
        self._involved, self._rows = involved, dict[int, Ints]()

    def rows(self, constraint: int) -> Ints:
        """All the conditions of the nogoods that have it in one."""
        if constraint not in self._rows:
            touched = np.bincount(self.owner, self._involved[:, constraint]) > 0
            self._rows[constraint] = np.flatnonzero(touched[self.owner])
        return self._rows[constraint]

    def highest(self, rows: Ints, places: Ints) -> Ints:
        """The constraint that decides each of some conditions."""
        members = self.members[rows]
        return np.asarray(members[np.arange(len(rows)), places[members].argmin(axis=1)])

    def breaking(self, constraint: int, places: Ints) -> tuple[Ints, Ints, Ints]:
        """Its nogoods, each with the first and the end of the places at which it would break it.

        `places` are those of the others, with this constraint last of all.
        """
        rows, size = self.rows(constraint), len(places) - 1
        other = self.highest(rows, places)
        met, limit = self.favours[rows, other], np.minimum(places[other] + 1, size)
        helps = self.favours[rows, constraint]
        first = np.where(helps, limit, 0)
        end = np.where(met, limit * (self._involved[rows, constraint] & ~helps), size)
        starts = np.flatnonzero(np.diff(self.owner[rows], prepend=-1))
        first = np.maximum.reduceat(first, starts)
        return self.owner[rows[starts]], first, np.maximum(np.minimum.reduceat(end, starts), first)


class Repairing:
    """For one stratum. Each proposal starts from the last."""

    def __init__(self, theory: Theory, fixed: Collection[Erc]) -> None:
        self._size, self._fixed = len(theory.constraints), [(own,) for own in sorted(fixed)]
        self._nogoods: list[Nogood] = []
        self._weights = np.ones(0)  # kept from one turn to the next
        self._places, self._rng = np.arange(self._size + 1), np.random.default_rng(0)

    def add(self, nogood: Nogood) -> None:
        self._nogoods.append(nogood)

    def propose(
        self, sources: Collection[Hashable], also: Erc | None, budget: Budget
    ) -> CategoricalGrammar | set[Hashable]:
        """A grammar that heeds the sources' nogoods. It goes on until it has one or no budget."""
        heeded = [own for own in self._nogoods if own.source in sources]
        if hopeless := [own.source for own in heeded if not own.conditions]:
            return set(hopeless[:1])
        nogoods = [*(own.conditions for own in heeded), *self._fixed, *([(also,)] if also else [])]
        if nogoods:
            budget.spend(sum(map(len, nogoods)) * (1 + self._size // 200))
            if len(self._weights) != len(nogoods):
                self._weights = np.ones(len(nogoods))
            self._repair(_Board(nogoods, self._size), self._weights, budget)
        return CategoricalGrammar([self._places[:-1].argsort().tolist()], {})

    def _repair(self, board: _Board, weights: Floats, budget: Budget) -> None:
        size, rng, every = self._size, self._rng, np.arange(len(board.owner))
        broken = (
            np.bincount(board.owner, board.favours[every, board.highest(every, self._places)]) == 0
        )
        while len(left := np.flatnonzero(broken)):
            nogood = left[rng.integers(len(left))]
            row = rng.integers(*board.owner.searchsorted([nogood, nogood + 1]))
            members = board.members[row]  # to mend it, a W must rise or the highest L must sink
            highest = members[self._places[members].argmin()]
            members = np.append(members[board.favours[row, members]], highest)
            constraint = int(members[rng.integers(len(members))])
            cells = len(board.rows(constraint)) * board.members.shape[1]
            budget.spend(WORK_OF_A_MOVE + cells // CELLS_IN_A_STEP)
            places = self._places - (self._places > self._places[constraint])
            places[constraint] = size + 1
            owners, first, end = board.breaking(constraint, places)
            steps = [np.bincount(x, weights[owners], size + 1) for x in (first, end)]
            place = int(((steps[0] - steps[1]).cumsum()[:-1] + JITTER * rng.random(size)).argmin())
            self._places = places + (places >= place)
            self._places[constraint] = place
            broken[owners] = (first <= place) & (place < end)
            weights[nogood] += WEIGHT_GAINED * broken[nogood]
