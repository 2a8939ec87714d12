"""The cheapest constraints with which each winner beats its rivals.

Constraint demotion ranks what it has. Where it sticks, the constraint is added that settles the
most pairs for its cost, or else a word is listed as an exception. A set of pairs is an integer.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Bits, Ints
from phonolearn.induction.constraints import Change, Constraint, Vocabulary
from phonolearn.induction.rivals import Rivals, View
from phonolearn.inference.candidates import MOST_IN_A_LATTICE
from phonolearn.inference.kernels import inducing
from phonolearn.inference.kernels.inducing import (
    Choices,
    Flags,
    Prices,
    Windows,
)

LISTING, DEPTHS = 60.0, (20.0, 23.0, 25.5, 28.0, 30.5, 33.0, 36.0, 39.0, 43.0)  # bits
PATIENCE, SHAKING = 1_000_000, 100_000  # work: to invent one constraint; to save one bit

UPHILL = 7.0  # bits, by which one step of the search may make a selection dearer
CALL = 20_000  # Work is counted in steps of a kernel, and this is what it takes to call one.
_SHARED = ("high", "back", "round")  # on which harmony may be parasitic


def bits(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class Selection(NamedTuple):
    constraints: tuple[Constraint, ...] = ()
    listed: frozenset[int] = frozenset()

    @property
    def cost(self) -> float:
        return sum(own.cost for own in self.constraints) + LISTING * len(self.listed)


class Pool:
    """All that has been invented so far, since another analysis may need it too."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        given: Sequence[Constraint],
        count: Callable[[Sequence[Constraint], Rivals], Ints],
    ) -> None:
        self.vocabulary, self.given, self.count = vocabulary, tuple(given), count
        """`count` gives the margins of a constraint that has no patterns."""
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
        masks = self._pool.vocabulary.masks(self.rivals.changes) if by_view else None
        for view, some in by_view.items():
            found = np.zeros((len(some), len(self.rivals)), np.int64)
            if view is not None and masks is not None:
                owner = np.repeat(np.arange(len(some)), [len(own.patterns) for own in some])
                patterns = np.array([x for own in some for x in own.patterns])
                inducing.margins(
                    windows := self.rivals.windows(view), masks, patterns, owner, found
                )
                self._pool.work += len(patterns) * len(windows.pair) + CALL
            else:
                found[:] = self._pool.count(some, self.rivals)
            for own, margins in zip(some, found, strict=True):
                self._verdicts[own] = bits(margins > 0), bits(margins < 0)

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
        packed = np.frombuffer(pairs.to_bytes(len(self.rivals) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self.rivals), bitorder="little").view(bool)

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

    def _views(self) -> Iterator[View]:
        yield from (View(), View("V"), View("C"), View("V", distant=True), View("C", distant=True))
        for feature in (x.feature for x in self._changes if x.kind == "ident" and x.feature != "*"):
            yield from (View(tier, False, feature) for tier in ("", "V", "C"))
            yield from (View("V", False, feature, x) for x in _SHARED if x != feature)
        yield from (View("", True), View("V", True))

    def invent(
        self, left: int, wanted: int, seeds: Sequence[int], bar: float, patience: int
    ) -> Constraint | None:
        """The best constraint for one of the `seeds`, if its gain for its cost is above the bar."""
        open, gain, best = self.flags(left), self.flags(wanted).astype(float), None
        searches = [own for view in self._views() if (own := self._search(view, open, seeds))]
        work, least = 0, 0.0
        for most in DEPTHS:  # cheap patterns raise the bar, which spares trying most dear ones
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
        return best and self._pool.vocabulary.invented(*best)

    def _search(
        self, view: View, open: Flags, seeds: Sequence[int]
    ) -> tuple[View, Windows, Ints, Ints] | None:
        pair, sign, symbols = self.rivals.windows(view)
        ends = pair.searchsorted([n for seed in seeds for n in (seed, seed + 1)]).tolist()
        ranges = (range(*ends[n : n + 2]) for n in range(0, len(ends), 2))
        if not (starts := [n for own in ranges for n in own if sign[n] > 0][:62]):
            return None
        if view not in self._choices:
            self._choices[view] = self._pool.vocabulary.choices(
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


class Selector:
    """For the strata of one analysis, in which these `changes` are made."""

    def __init__(self, pool: Pool, strata: Sequence[Rivals], changes: Sequence[Change]) -> None:
        self._pool, self._changes = pool, changes
        self.strata = [Pairs(pool, rivals, changes) for rivals in strata]
        faithfulness = [pool.vocabulary.faithfulness(own) for own in changes]
        self._general = [own[0] for own in faithfulness]
        self._guards = sorted((x for own in faithfulness for x in own[1:]), key=lambda x: x.cost)
        features = (x.feature for x in changes if x.kind == "ident" and x.feature != "*")
        self._standard = [
            *pool.vocabulary.standard,
            *(x for f in features for x in pool.vocabulary.agreement(f)),
        ]
        for pairs in self.strata:
            pairs.judge([*pool.given, *self._general])
            pairs.know([*self._guards, *self._standard])

    def with_more(self, strata: Sequence[Rivals]) -> Selector:
        return Selector(self._pool, strata, self._changes)

    def blamed(self, selection: Selection) -> Iterator[list[int]]:
        """The listed words, and for each constraint the words that need it, the dearest first."""
        constraints, listed = selection
        yield from ([word] for word in sorted(listed))
        for own in sorted(constraints[len(self._pool.given) :], key=lambda x: -x.cost):
            words = []
            for pairs in self.strata:
                left = pairs.every & ~pairs.of_words(listed)
                above = takewhile(own.__ne__, ranking := pairs.ranked(constraints, left)[0])
                settled = _union(pairs.verdict(x)[0] for x in above)
                below = _union(pairs.verdict(x)[1] for x in ranking) & pairs.verdict(own)[0]
                words += pairs.rivals.word[pairs.flags(left & below & ~settled)].tolist()
            yield words

    def substitutes(
        self, selection: Selection, others: Sequence[Constraint]
    ) -> Iterator[Selection]:
        """With one of the others in place of one markedness constraint, wherever that will do."""
        for pairs in self.strata:
            pairs.judge(others)
        for own in selection.constraints[len(self._pool.given) :]:
            rest = tuple(x for x in selection.constraints if x != own)
            stuck = [
                x.ranked(rest, x.every & ~x.of_words(selection.listed))[1] for x in self.strata
            ]
            for other in others if not own.faithful else ():
                verdicts = zip((x.verdict(other) for x in self.strata), stuck, strict=True)
                helps = all(not x or (won & x and not lost & x) for (won, lost), x in verdicts)
                found = Selection((*rest, other), selection.listed)
                if helps and other not in selection.constraints and self.suffices(found):
                    yield found

    @property
    def known(self) -> list[Constraint]:
        return [*self._standard, *self._pool.invented]

    def suffices(self, selection: Selection) -> bool:
        constraints, listed = selection
        return not any(x.ranked(constraints, x.every & ~x.of_words(listed))[1] for x in self.strata)

    def rankings(self, selection: Selection) -> list[list[Constraint]]:
        """Markedness is as high as it can be, and what a stratum has no use for is lowest."""
        every, found = sorted(selection.constraints, key=lambda own: own.faithful), []
        for pairs in self.strata:
            ranking = pairs.ranked(every, pairs.every & ~pairs.of_words(selection.listed))[0]
            found.append([*dict.fromkeys([*ranking, *reversed(every)])])
        return found

    def pruned(self, selection: Selection) -> Selection:
        """Without what it can do without, the dearest first."""
        constraints, listed = selection
        used = {
            x: None
            for own in self.strata
            for x in own.ranked(constraints, own.every & ~own.of_words(listed))[0]
        }
        kept = [*dict.fromkeys([*self._pool.given, *used])]
        for word in sorted(listed):
            listed -= {word} if self.suffices(Selection((*kept,), listed - {word})) else set()
        for own in sorted(kept[len(self._pool.given) :], key=lambda own: -own.cost):
            if self.suffices(Selection((*(x for x in kept if x != own),), listed)):
                kept.remove(own)
        return self._narrowed(Selection((*kept,), listed))

    def _narrowed(self, selection: Selection) -> Selection:
        """With words listed in place of constraints, if a lattice could not hold them all."""
        while sum(own.width for own in selection.constraints) > MOST_IN_A_LATTICE:
            options = []
            for own in selection.constraints[len(self._pool.given) :]:
                rest = tuple(x for x in selection.constraints if x != own)
                stuck = (
                    x.ranked(rest, x.every & ~x.of_words(selection.listed))[1] for x in self.strata
                )
                words = {
                    w
                    for x, left in zip(self.strata, stuck, strict=True)
                    for w in x.rivals.word[x.flags(left)].tolist()
                }
                options.append((len(words) / own.width, Selection(rest, selection.listed | words)))
            if not options:
                break
            selection = min(options, key=itemgetter(0))[1]
        return selection

    def completed(
        self,
        start: Selection,
        rng: np.random.Generator,
        most: float,
        *,
        guarded: bool,
        effort: int,
    ) -> Selection | None:
        """None once it has added more than `most`. With no `effort`, nothing is invented.


        If `guarded`, special faithfulness is free at first, so that plain markedness can follow.
        """
        chosen, listed, spent = [*self._pool.given, *start.constraints], set(start.listed), 0.0
        free = [*self._general, *self._guards * guarded]
        for pairs, hard in zip(self.strata, self._hard, strict=True):
            left = pairs.every & ~pairs.of_words(listed)
            while left := pairs.ranked([*chosen, *free], left)[1]:
                own, wrong = self._next(pairs, left, left & hard or left, rng, effort)
                chosen += [own] if own else []
                listed.update(wrong)
                left &= ~pairs.of_words(wrong)
                if (spent := spent + (own.cost if own else 0) + LISTING * len(wrong)) > most:
                    return None
        return self.pruned(Selection((*chosen, *free), frozenset(listed)))

    @cached_property
    def _hard(self) -> list[int]:
        """The pairs that general faithfulness alone does not settle."""
        verdicts = ([*map(pairs.verdict, self._general)] for pairs in self.strata)
        return [~_union(x for x, _ in own) | _union(x for _, x in own) for own in verdicts]

    def _next(
        self,
        pairs: Pairs,
        left: int,
        wanted: int,
        rng: np.random.Generator,
        effort: int,
    ) -> tuple[Constraint | None, list[int]]:
        """A constraint, and the words that must be listed for it."""
        open = np.flatnonzero(pairs.flags(wanted))
        seed = open[rng.integers(len(open))]
        alike = open[pairs.rivals.kinds[open] == pairs.rivals.kinds[seed]]
        own_word = pairs.of_words(word := [int(pairs.rivals.word[seed])])
        # One kind of change at a time gives natural constraints, and all at once gives few.
        for some in [alike, *[open] * (effort > 1 and len(open) > len(alike))] * bool(effort):
            aim = bits(np.bincount(some, minlength=len(pairs.rivals)) > 0)
            bar = max(
                (aim & own_word).bit_count() / LISTING,
                pairs.best_known(left, aim, rng)[0],
            )
            seeds = [seed, *rng.choice(some, effort)]
            if new := pairs.invent(left, aim, seeds, bar * 1.001, PATIENCE * effort**2):
                self._pool.invented[new] = None
        ratio, own = pairs.best_known(left, wanted, rng, 0 if effort else rng.random())
        if own and ratio > (wanted & own_word).bit_count() / LISTING:
            return own, pairs.words(pairs.verdict(own)[1] & left)
        return None, word

    def first(self, rng: np.random.Generator, start: Selection, most: float) -> Selection | None:
        found = self.completed(start, rng, most, guarded=True, effort=1)
        other = self.completed(
            start, rng, min(most, found.cost if found else most), guarded=False, effort=1
        )
        found = min(filter(None, (found, other)), key=lambda own: own.cost, default=None)
        return found and self.improved(found, rng, 0, SHAKING * found.cost)

    def improved(
        self, best: Selection, rng: np.random.Generator, effort: int, work: float
    ) -> Selection:
        """Take out a few parts and fill the hole afresh, again and again."""
        end, now = self._pool.work + work, best
        while self._pool.work < end:
            parts = [x for x in now.constraints[len(self._pool.given) :] if x not in self._general]
            if not (parts or now.listed):
                break
            out = [parts[n] for n in rng.permutation(len(parts))[: rng.integers(1, 4)]]
            listed = frozenset(word for word in sorted(now.listed) if rng.random() < 0.6)
            rest = Selection((*(x for x in now.constraints if x not in out),), listed)
            other = self.completed(
                rest,
                rng,
                now.cost - rest.cost + 4 * UPHILL,
                guarded=rng.random() < 0.6,
                effort=effort,
            )
            self._pool.work += 10 * CALL
            if other and other.cost <= min(now.cost + UPHILL, best.cost + 3 * UPHILL):
                best, now = other if other.cost < best.cost else best, other
        return best


def _union(sets: Iterable[int]) -> int:
    found = 0
    for own in sets:
        found |= own
    return found
