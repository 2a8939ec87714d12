"""The winner-loser pairs of a stratum, and what each constraint says of them.

A set of pairs is an integer, with a bit for each.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from phonolearn.data.arrays import Bits, Flags, Ints
from phonolearn.data.bits import from_rows, to_rows
from phonolearn.induction.constraints import Change, Constraint
from phonolearn.induction.inventing import Inventor, views
from phonolearn.induction.markedness import known_markedness
from phonolearn.induction.masks import Masks
from phonolearn.induction.naming import named
from phonolearn.induction.rivals import Rivals, View
from phonolearn.induction.sounds import Sounds
from phonolearn.inference.kernels import inducing
from phonolearn.inference.kernels.inducing import Choices, Prices, Windows

LISTING, DEPTHS = 60.0, (20.0, 23.0, 25.5, 28.0, 30.5, 33.0, 36.0, 39.0, 43.0)  # bits
CHEAPEST = 12.0  # bits: no invented constraint that is of use costs less
CALL = 20_000  # Work is counted in steps of a kernel, and this is what it takes to call one.


def bits(flags: Flags) -> int:
    return from_rows(flags[None])[0]


class Pool:
    """The constraints that are known, and those invented so far, for any analysis of a table."""

    def __init__(
        self,
        sounds: Sounds,
        given: Sequence[Constraint],
        count: Callable[[Sequence[Constraint], Rivals], Ints],
    ) -> None:
        self.masks, self.given, self.count = Masks(sounds), tuple(given), count
        """`count` gives the margins of a constraint that has no patterns."""
        self.markedness, self.inventor = known_markedness(self.masks), Inventor(self.masks)
        self.invented: dict[Constraint, None] = {}
        self.work = 0.0


class Pairs:
    """Those of one stratum, with what each constraint says of them."""

    def __init__(self, pool: Pool, rivals: Rivals, changes: Sequence[Change]) -> None:
        self._pool, self.rivals, self._changes = pool, rivals, changes
        self._verdicts: dict[Constraint, tuple[int, int]] = {}
        self._choices: dict[View, tuple[Choices, float]] = {}
        self._of_word: dict[int, int] = {}
        self._known, self._numbers = list[Constraint](), dict[tuple[int, int], int]()
        self._table, self._costs = self._blocks(0, 0)[None][:0], np.empty(0)
        self._seen = 0  # of those that were invented
        self.every = (1 << len(rivals)) - 1

    def judge(self, constraints: Iterable[Constraint]) -> None:
        by_view: dict[View | None, list[Constraint]] = {}
        for own in dict.fromkeys(own for own in constraints if own not in self._verdicts):
            by_view.setdefault(own.view, []).append(own)
        masks = self._pool.masks.table(self.rivals.changes) if by_view else None
        for view, some in by_view.items():
            found = np.zeros((len(some), len(self.rivals)), np.int16)
            if view is not None and masks is not None:
                owner = np.repeat(np.arange(len(some)), [len(own.patterns) for own in some])
                patterns = np.array([x for own in some for x in own.patterns])
                inducing.margins(
                    windows := self.rivals.windows(view), masks, patterns, owner, found
                )
                self._pool.work += len(patterns) * len(windows.pair) + CALL
            else:
                found[:] = self._pool.count(some, self.rivals)
            verdicts = zip(from_rows(found > 0), from_rows(found < 0), strict=True)
            self._verdicts.update(zip(some, verdicts, strict=True))

    def verdict(self, constraint: Constraint) -> tuple[int, int]:
        """The pairs in which it prefers the winner, and those in which it prefers the loser."""
        if constraint not in self._verdicts:
            self.judge([constraint])
        return self._verdicts[constraint]

    def of_words(self, words: Iterable[int]) -> int:
        for word in words:
            if word not in self._of_word:
                self._of_word[word] = bits(self.rivals.word == word)
        return sum(self._of_word[word] for word in set(words))

    def flags(self, pairs: int) -> Flags:
        return to_rows([pairs], len(self.rivals))[0]

    def words(self, pairs: int) -> list[int]:
        """Those that some pairs are about."""
        return np.unique(self.rivals.word[self.flags(pairs)]).tolist() if pairs else []

    def _blocks(self, *sets: int) -> Bits:
        size = len(self.rivals) // 64 + 1
        packed = bytearray().join(own.to_bytes(8 * size, "little") for own in sets)
        return np.frombuffer(packed, np.uint64).reshape(len(sets), size)

    def know(self, constraints: Sequence[Constraint]) -> None:
        """Of those that say the same of these pairs, only the cheapest is kept."""
        self.judge(constraints)
        for own in constraints:
            if (verdict := self._verdicts[own])[0]:
                at = self._numbers.setdefault(verdict, len(self._known))
                if at == len(self._known) or own.cost < self._known[at].cost:
                    self._known[at : at + 1] = [own]
        new = self._blocks(
            *(x for own in islice(self._numbers, len(self._table), None) for x in own)
        )
        self._table = np.concatenate([self._table, new.reshape(-1, *self._table.shape[1:])])
        self._costs = np.array([own.cost for own in self._known])

    def best_known(
        self,
        left: int,
        wanted: int,
        rng: np.random.Generator,
        noise: float = 0.0,
    ) -> tuple[float, Constraint | None]:
        """The one with the most gain for its cost, which `noise` shakes up; and that ratio."""
        if self._seen < len(invented := self._pool.invented):
            self.know([*islice(invented, self._seen, None)])
            self._seen = len(invented)
        luck = np.exp(-2 * noise * rng.random(len(self._known)))
        aim, open = self._blocks(wanted, left)
        ratio, best = inducing.best_known(
            self._table, self._costs, luck, aim, open, self.rivals.word, LISTING
        )
        self._pool.work += len(self._known) * np.count_nonzero(aim) / 2 + CALL
        return ratio, self._known[best] if best >= 0 else None

    def ranked(self, constraints: Sequence[Constraint], left: int) -> tuple[list[Constraint], int]:
        """Those that demotion has a use for, the earlier ones by preference; and what is left."""
        waiting, ranking = [(own, *self.verdict(own)) for own in constraints], []
        while left and (
            found := next((x for x in waiting if x[1] & left and not x[2] & left), None)
        ):
            ranking.append(found[0])
            left &= ~found[1]
        return ranking, left

    def losers(self, ranking: Sequence[Constraint]) -> Ints:
        """The words whose winners do not beat all their rivals under a ranking."""
        left, lost = self.every, 0
        for for_winner, for_loser in map(self.verdict, ranking):
            left, lost = left & ~for_winner, lost | left & for_loser
        return self.rivals.word[self.flags(left | lost)]

    def invent(
        self,
        left: int,
        wanted: int,
        seeds: Sequence[int],
        bar: float,
        dearest: float,
        patience: int,
    ) -> Constraint | None:
        """The best constraint for one of the `seeds`, if its gain for its cost is above the bar."""
        if (dearest := min(dearest, wanted.bit_count() / bar)) < CHEAPEST:
            return None
        open, gain, best = self.flags(left), self.flags(wanted).astype(float), None
        searches = [
            own for view in views(self._changes) if (own := self._search(view, open, seeds))
        ]
        work, least = 0, 0.0
        # Cheap patterns raise the bar, which spares trying most dear ones.
        for most in dict.fromkeys(min(own, dearest) for own in DEPTHS):
            unfinished = []
            for search in searches:
                view, windows, firsts, starts = search
                (choices, base), pattern = self._choices[view], np.zeros(starts.shape[1], np.int64)
                prices = Prices(base, least, most, LISTING, gain, self.rivals.word)
                ratio, spent, cut = inducing.best_pattern(
                    windows, firsts, starts, choices, prices, bar, pattern
                )
                if ratio > bar:
                    bar, best = ratio, (view, pattern.tolist(), base + _cost(choices, pattern))
                work += spent + CALL
                unfinished += [search] * cut
            searches, least = unfinished, most
            if work > patience * (1 if best else 4):
                break
        self._pool.work += work
        return best and named(self._pool.masks, *best)

    def _search(
        self, view: View, open: Flags, seeds: Sequence[int]
    ) -> tuple[View, Windows, Ints, Ints] | None:
        pair, sign, symbols = self.rivals.windows(view)
        ends = pair.searchsorted([n for seed in seeds for n in (seed, seed + 1)]).tolist()
        ranges = (range(*ends[n : n + 2]) for n in range(0, len(ends), 2))
        if not (starts := [n for own in ranges for n in own if sign[n] > 0][:62]):
            return None
        if view not in self._choices:
            self._choices[view] = self._pool.inventor.choices(
                view, self._changes, self.rivals.changes
            )
        kept = open[pair].nonzero()[0]
        windows = Windows(own := pair[kept], sign[kept], symbols.take(kept, axis=0))
        steps = (own[1:] != own[:-1]).nonzero()[0] + 1
        firsts = np.empty((len(steps) + 1, 2), np.int64)
        firsts[0, 0], firsts[1:, 0], firsts[:-1, 1], firsts[-1, 1] = 0, steps, steps, len(own)
        return view, windows, firsts, symbols[starts]


def _cost(choices: Choices, pattern: Ints) -> float:
    own = (slice(*choices.starts[n : n + 2]) for n in range(len(pattern)))
    return sum(
        float(choices.costs[x][choices.numbers[x] == n].sum())
        for x, n in zip(own, pattern, strict=True)
    )
