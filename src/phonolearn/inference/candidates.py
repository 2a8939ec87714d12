"""One input's candidates, and the one exact way to pick a winner among them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.bits import from_rows, members
from phonolearn.inference.demotion import Erc, inconsistent

type State = Hashable
"""Where a branch goes: a `str` is a final overt form; anything else is a state with a step."""
type Relabelling = Callable[[str, State], tuple[str, State]]

MOST_IN_A_LATTICE = 62  # constraints, since a set of them is one machine word
MOST_LISTED = 100_000  # candidates of one input
SMALL_TABLEAU = 16
MANY_CONSTRAINTS = 40  # of which few have a say in any one tableau
FEW, AT_A_TIME = 32, 64  # candidates: few are compared all at once, and more in batches


class CandidateSet(ABC):
    """The ranking of `stratum` picks a candidate; ties are split evenly.

    There may be too many to list. So each question gets a `Tableau` with enough of them to answer
    it, which for a listed tableau is the tableau itself.
    """

    stratum: int
    final: bool
    """Whether the candidates are overt forms."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of candidates."""

    @abstractmethod
    def listed(self) -> Tableau:
        """All the candidates. Raises `InputError` if they are too many."""

    @abstractmethod
    def contenders(self, most: int) -> Tableau | None:
        """At least those that can win; None if finding them turns up more than `most`."""

    @abstractmethod
    def matching(self, overt: str) -> Tableau:
        """Its parses and their rivals: under every ranking, it wins here as it does among all."""

    @abstractmethod
    def best(self, ranking: Sequence[int]) -> Tableau:
        """The winners and their rivals: under every ranking, they win here as they do among all."""

    @abstractmethod
    def extended(self, relabel: Relabelling, copies: Sequence[int] = ()) -> CandidateSet:
        """With other labels and successors, and with copies of some constraints; -1 is idle."""

    def winning(self, ranking: Sequence[int]) -> set[State]:
        """Where the winners go, with no word on why."""
        own = self.best(ranking)
        return {own.successors[winner] for winner in own.winners(ranking)}

    def deciding(self, ranking: Sequence[int], heard: Collection[str]) -> Tableau:
        """Enough to tell whether a ranking gives just the forms heard."""
        if self.final and heard:
            return joined([self.matching(overt) for overt in sorted(heard)])
        return self.best(ranking)


@cache
def _bits(size: int, stratum: int) -> np.ndarray:
    bits = range(size * stratum, size * (stratum + 1))
    return np.array([1 << k for k in bits], np.int64)


def compared(winners: Floats, losers: Floats, stratum: int = 0) -> list[Erc]:
    """The condition of each row of losers' marks, against one winner's or a row of winners'."""
    size, sides = losers.shape[1], (losers > winners, losers < winners)
    if (first := size * stratum) + size >= 64:
        rows = zip(*map(from_rows, sides), strict=True)
        return [(higher << first, lower << first) for higher, lower in rows]
    bits = _bits(size, stratum)
    return list(zip(sides[0].dot(bits).tolist(), sides[1].dot(bits).tolist(), strict=True))


def _levels_of(column: list[float]) -> list[int]:
    with_marks: dict[float, int] = {}
    for n, marks in enumerate(column):
        with_marks[marks] = with_marks.get(marks, 0) | 1 << n
    return [with_marks[marks] for marks in sorted(with_marks)]


class _LevelsOnDemand(dict[int, list[int]]):
    def __init__(self, columns: Floats) -> None:
        self._columns = columns

    def __missing__(self, constraint: int) -> list[int]:
        return self.setdefault(constraint, _levels_of(self._columns[constraint].tolist()))


class Tableau(CandidateSet):
    """Listed candidates. A set of the viable ones is an integer with a bit for each."""

    cut = False
    """Whether a tie in it is too large, so that some of its forms stand for all."""

    def __init__(
        self, stratum: int, violations: Floats, labels: Sequence[str], successors: Sequence[State]
    ) -> None:
        self.stratum = stratum
        self.violations = violations  # (candidates, constraints)
        self.labels = labels  # what each candidate adds to the hidden structure; "" for nothing
        self.successors = successors
        self._conditions: dict[int, frozenset[Erc]] = {}

    @property
    def size(self) -> int:
        return len(self.successors)

    def listed(self) -> Tableau:
        return self

    def contenders(self, most: int) -> Tableau:
        return self

    def matching(self, overt: str) -> Tableau:
        return self

    def best(self, ranking: Sequence[int]) -> Tableau:
        return self

    def deciding(self, ranking: Sequence[int], heard: Collection[str]) -> Tableau:
        return self

    def extended(self, relabel: Relabelling, copies: Sequence[int] = ()) -> Tableau:
        labels, successors = zip(
            *map(relabel, self.labels, self.successors, strict=True), strict=True
        )
        marks = self.violations
        if len(copies):
            marks = np.hstack([marks, marks[:, copies] * (np.array(copies) >= 0)])
        return Tableau(self.stratum, marks, labels, successors)

    def distinct(self) -> Tableau:
        """Deleting either of two like segments is one candidate, and gets one share of a tie."""
        if len(set(self.successors)) == self.size:
            return self
        keys = zip(self.successors, map(np.ndarray.tobytes, self.violations), strict=True)
        rows = list({key: row for row, key in enumerate(keys)}.values())
        labels, successors = [self.labels[n] for n in rows], [self.successors[n] for n in rows]
        return Tableau(self.stratum, self.violations[rows], labels, successors)

    def name(self, candidate: int) -> str:
        """A candidate's hidden structure where that tells it from its rivals, else its form."""
        label, successor = self.labels[candidate], self.successors[candidate]
        telling = label and any(other != label for other in self.labels)
        return successor if isinstance(successor, str) and not telling else label

    @cached_property
    def final(self) -> bool:  # type: ignore[override]
        return all(issubclass(kind, str) for kind in set(map(type, self.successors)))

    def compare(self, winner: int, losers: list[int]) -> list[Erc]:
        """For each loser, the constraints that prefer the winner and those that prefer it."""
        return compared(self.violations[winner], self.violations[losers], self.stratum)

    def conditions(self, candidate: int) -> frozenset[Erc]:
        """What a ranking must meet for a viable candidate to win, alone or in a tie."""
        if candidate not in self._conditions:
            rivals = self.compare(candidate, self.viable)
            self._conditions[candidate] = frozenset(c for c in rivals if c[1])
        return self._conditions[candidate]

    @cached_property
    def viable(self) -> list[int]:
        """The candidates worth comparing: in a large tableau, those that no single rival bounds."""
        small = len(self.successors) <= SMALL_TABLEAU
        return list(range(len(self.successors))) if small else unbounded(self.violations)

    @cached_property
    def parses(self) -> dict[State, list[int]]:
        """The candidates that go to each successor."""
        parses: dict[State, list[int]] = {}
        for candidate, successor in enumerate(self.successors):
            parses.setdefault(successor, []).append(candidate)
        return parses

    @cached_property
    def winnable(self) -> list[int]:
        """The candidates that win under some ranking."""
        return [
            candidate for candidate in self.viable if not inconsistent(self.conditions(candidate))
        ]

    @cached_property
    def _levels(self) -> Sequence[list[int]] | Mapping[int, list[int]]:
        """For each constraint and each number of marks, from the fewest up, who has that many."""
        columns = self.violations[self.viable].T
        size = len(self.viable)
        if len(columns) > MANY_CONSTRAINTS:
            return _LevelsOnDemand(columns)
        if size > SMALL_TABLEAU and len(counts := np.unique(columns)) < size:
            sets = np.packbits(columns[:, None] == counts[:, None], axis=2, bitorder="little")
            rows = np.ascontiguousarray(sets).view(f"V{sets.shape[2]}")[..., 0].tolist()
            return [[n for some in row if (n := int.from_bytes(some, "little"))] for row in rows]
        return [*map(_levels_of, columns.tolist())]

    @cached_property
    def _telling(self) -> Callable[[int], int]:
        """Whether a constraint tells any two candidates apart."""
        return (self.violations != self.violations[0]).any(axis=0).tobytes().__getitem__

    def survivors(self, alive: int, constraint: int) -> int:
        """Those of a set of viable candidates that have the fewest marks from a constraint."""
        for level in self._levels[constraint]:
            if alive & level:
                break
        return alive & level

    def winners(self, ranking: Sequence[int]) -> list[int]:
        alive = (1 << len(self.viable)) - 1
        many = len(ranking) > MANY_CONSTRAINTS
        for constraint in filter(self._telling, ranking) if many else ranking:
            alive = self.survivors(alive, constraint)
            if alive.bit_count() == 1:
                return [self.viable[alive.bit_length() - 1]]
        return [self.viable[n] for n in members(alive)]


def joined(tableaux: Iterable[Tableau]) -> Tableau:
    """The candidates of several parts of one candidate set."""
    first, *_ = parts = list(dict.fromkeys(tableaux))
    if len(parts) == 1:
        return first
    labels, successors = (
        [x for t in parts for x in t.labels],
        [x for t in parts for x in t.successors],
    )
    marks = np.concatenate([part.violations for part in parts])
    return Tableau(first.stratum, marks, labels, successors).distinct()


def unbounded(violations: Floats) -> list[int]:
    """The candidates that no single rival bounds."""
    if len(violations) <= FEW:
        no_worse = (violations[:, None] <= violations).all(axis=2)
        return np.flatnonzero((no_worse <= no_worse.T).all(axis=0)).tolist()
    totals = violations.sum(axis=1)
    left, found = np.argsort(totals, kind="stable"), []
    narrow = violations.clip(0, 255).astype(np.uint8)
    marks = (narrow if (narrow == violations).all() else violations)[left].T.copy()
    while len(left):
        # Nothing bounds a candidate but one with fewer marks, so the first few settle the rest.
        no_worse = (marks[:, :AT_A_TIME, None] <= marks[:, None]).all(axis=0)
        fewer = totals[left[:AT_A_TIME], None] < totals[left]
        free = np.logical_not((no_worse & fewer).any(axis=0))
        found += left[:AT_A_TIME][free[:AT_A_TIME]].tolist()
        free[:AT_A_TIME] = False
        left, marks = left[free], marks.compress(free, axis=1)
    return sorted(found)
