"""The cheapest constraints with which each winner beats its rivals.

Constraint demotion ranks what it has. Where it sticks, the constraint is added that settles the
most pairs for its cost, or else a word is listed as an exception.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from phonolearn.induction.constraints import Change, Constraint
from phonolearn.induction.faithfulness import known_faithfulness
from phonolearn.induction.markedness import agreement
from phonolearn.induction.meanings import meaning
from phonolearn.induction.pairs import CALL, LISTING, Pairs, Pool, bits
from phonolearn.induction.rivals import Rivals
from phonolearn.inference.candidates import MOST_IN_A_LATTICE

PATIENCE, SHAKING = 1_000_000, 100_000  # work: to invent one constraint; to save one bit
UPHILL = 7.0  # bits, by which one step of the search may make a selection dearer


class Selection(NamedTuple):
    constraints: tuple[Constraint, ...] = ()
    listed: frozenset[int] = frozenset()

    @property
    def cost(self) -> float:
        return sum(own.cost for own in self.constraints) + LISTING * len(self.listed)


class Selector:
    """For the strata of one analysis, in which these `changes` are made."""

    def __init__(self, pool: Pool, strata: Sequence[Rivals], changes: Sequence[Change]) -> None:
        self._pool, self._changes = pool, changes
        self.strata = [Pairs(pool, rivals, changes) for rivals in strata]
        faithfulness = [known_faithfulness(pool.masks, own) for own in changes]
        self._general = [own[0] for own in faithfulness]
        self._guards = sorted((x for own in faithfulness for x in own[1:]), key=lambda x: x.cost)
        features = (x.feature for x in changes if x.kind == "ident" and x.feature != "*")
        self._standard = [
            *pool.markedness,
            *(x for f in features for x in agreement(pool.masks, f)),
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
            stuck = [*self._stuck(Selection(rest, selection.listed))]
            for other in others if not own.faithful else ():
                verdicts = zip((x.verdict(other) for x in self.strata), stuck, strict=True)
                helps = all(not x or (won & x and not lost & x) for (won, lost), x in verdicts)
                found = Selection((*rest, other), selection.listed)
                if helps and other not in selection.constraints and self.suffices(found):
                    yield found

    def meanings(self, selection: Selection) -> dict[str, str]:
        return {own.name: meaning(self._pool.masks, own) for own in selection.constraints}

    @property
    def known(self) -> list[Constraint]:
        return [*self._standard, *self._pool.invented]

    def _stuck(self, selection: Selection) -> Iterator[int]:
        """For each stratum, the pairs that demotion cannot settle."""
        constraints, listed = selection
        return (x.ranked(constraints, x.every & ~x.of_words(listed))[1] for x in self.strata)

    def suffices(self, selection: Selection) -> bool:
        return not any(self._stuck(selection))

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
                stuck = zip(
                    self.strata, self._stuck(Selection(rest, selection.listed)), strict=True
                )
                words = {word for pairs, left in stuck for word in pairs.words(left)}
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
                own, wrong = self._next(pairs, left, left & hard or left, rng, effort, most - spent)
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
        most: float,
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
            if new := pairs.invent(left, aim, seeds, bar * 1.001, most, PATIENCE * effort**2):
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
