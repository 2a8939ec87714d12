"""Merging the classes whose differences a grammar can derive in fewer bits than they take."""

from collections.abc import Iterator
from functools import cache
from itertools import product, starmap
from typing import NamedTuple

import numpy as np

from phonolearn.induction.conditions import Questions, choice_bits
from phonolearn.induction.inflection import CLASS, Affixes, Classes, extensions, size_beside
from phonolearn.induction.rivals import Rivals, Step
from phonolearn.induction.search import Guess, Search, Tried
from phonolearn.induction.selection import Pairs, Selection
from phonolearn.induction.verifying import verified
from phonolearn.induction.words import Lexicon, Words
from phonolearn.inference.kernels.inducing import Flags

CONDITION, A_KIND = 12.0, 8.0  # bits: to say where a class is used; the least to rule a change
EVIDENCE = 13.0  # the most bits of grammar for each doubling of the lexemes that need them
MOST_CHECKED, FIRST_SHOWN, NEXT_SHOWN, ROUNDS = 4000, 24, 16, 5  # words
FEW, TOLERATED = 0.3, 0.05  # odd members of a class; words that the grammar gets wrong
UNTESTED = 36.0  # bits; classes with less to tell them apart could not pay for a question
TARGETS, MOST_WORK, MOST_SAVED = 2, 4e9, 75.0


class Merger(NamedTuple):
    heads: tuple[int, ...]
    """For each surface class, the one whose affixes are its underlying ones."""
    ends: tuple[tuple[bytes, bytes], ...]
    """For each surface class, what its stems have at each end that is not always heard."""
    odd: frozenset[int] = frozenset()
    """The words that go against others of their shape. No grammar is asked to derive them."""


def lexicon_of(classes: list[Affixes], stems: list[bytes]) -> Lexicon:
    """With the columns of one class after those of another."""
    prefixes, suffixes = zip(*(affix for own in classes for affix in own), strict=True)
    return Lexicon(prefixes, (*stems,), suffixes)


class Merging:
    def __init__(
        self, words: Words, classes: Classes, questions: Questions, rng: np.random.Generator
    ) -> None:
        self._classes, self._questions, self._rng = classes, questions, rng
        cells = zip(words.lexeme.tolist(), words.column.tolist(), strict=True)
        regular = np.flatnonzero([column in classes.regular[n] for n, column in cells])
        own = classes.of_lexeme[words.lexeme[regular]]
        turns = rng.random(len(regular)) * np.sqrt(np.bincount(own))[own]  # small classes first
        kept = np.sort(regular[turns.argsort()[:MOST_CHECKED]])
        self._class, self._column = classes.of_lexeme[words.lexeme[kept]], words.column[kept]
        self.words = words.by_class(classes.of_lexeme, len(classes.affixes), kept)
        self.search = Search(self.words, np.zeros(len(kept), bool), rng)
        count = len(classes.affixes)
        self.merger = Merger((*range(count),), ((b"", b""),) * count)
        self._shown = self._sample(np.ones(len(kept), bool), 2 * FIRST_SHOWN)
        self.tried = self._unmerged()
        self._odd = cache(self._unexpected)
        self._beside = cache(lambda a, b: size_beside(classes.affixes[a], classes.affixes[b]))

    def stems(self, merger: Merger) -> list[bytes]:
        own = zip(self._classes.stems, self._classes.of_lexeme.tolist(), strict=True)
        return [stem.join(merger.ends[n]) for stem, n in own]

    def _guess(self, merger: Merger) -> Guess:
        return Guess(
            lexicon_of([self._classes.affixes[n] for n in merger.heads], self.stems(merger))
        )

    def _unmerged(self) -> Tried:
        """Its grammar is empty, unless stems change in stress."""
        found = self._attempt(self.merger, self._shown, np.inf, Selection())
        assert found
        found, self._shown = self._mended(self.merger, found, self._shown, np.inf) or (
            found,
            self._shown,
        )
        return found

    def _sample(self, among: Flags, size: int) -> Flags:
        found = np.zeros_like(among)
        found[self._rng.permutation(np.flatnonzero(among))[:size]] = True
        return found

    def _members(self, head: int) -> list[int]:
        return [n for n, own in enumerate(self.merger.heads) if own == head]

    def _telling(self, one: int, other: int) -> Flags:
        """The words of two surface classes in the columns in which those differ."""
        affixes = self._classes.affixes
        differing = np.array([a != b for a, b in zip(affixes[one], affixes[other], strict=True)])
        return differing[self._column] & np.isin(self._class, (one, other))

    def _unexpected(
        self, one: int, other: int, ends: tuple[tuple[bytes, bytes], ...]
    ) -> frozenset[int] | None:
        """The odd words of two classes, or None if the shape of a stem does not tell them apart."""
        lexemes = np.unique(self.words.lexeme[telling := self._telling(one, other)])
        labels = (self._classes.of_lexeme[lexemes] == other).astype(int)
        if not (sizes := np.bincount(labels, minlength=2)).all():
            return frozenset()
        stems = [self._classes.stems[n].join(ends[x]) for n, x in zip(lexemes, labels, strict=True)]
        odd = self._questions.unexpected(stems, labels.tolist())
        if (np.bincount(labels[odd], minlength=2) > FEW * sizes).any():
            return frozenset() if choice_bits(sizes) < UNTESTED else None
        return frozenset(
            np.flatnonzero(telling & np.isin(self.words.lexeme, lexemes[odd])).tolist()
        )

    def _mergers(self, source: int, target: int, most: int) -> Iterator[Merger]:
        """In which the classes of one head take the affixes of another."""
        affixes, moved = self._classes.affixes, self._members(source)
        heads = tuple(target if own == source else own for own in self.merger.heads)
        for first, last in extensions(affixes[source], affixes[target])[:most]:
            ends = tuple(
                (first + a, b + last) if n in moved else (a, b)
                for n, (a, b) in enumerate(self.merger.ends)
            )
            pairs = (sorted(own) for own in product(moved, self._members(target)))
            odd = [self._odd(a, b, (ends[a], ends[b])) for a, b in pairs]
            if None not in odd:
                yield Merger(heads, ends, self.merger.odd.union(*filter(None, odd)))

    def _asked(self, merger: Merger, shown: Flags) -> Flags:
        return shown & ~np.isin(np.arange(len(shown)), [*merger.odd])

    def _attempt(self, merger: Merger, shown: Flags, most: float, start: Selection) -> Tried | None:
        self.search.counted = self._asked(merger, shown)
        return self.search.attempt(self._guess(merger), most, start, with_lexicon=False)

    def _wrong(self, merger: Merger, tried: Tried) -> tuple[Flags, float]:
        """The words that lose to a near rival, and their share of those that alternate."""
        input, output, part, possible = self.words.mapping(tried.guess.lexicon)
        asked = ~np.isin(np.arange(len(input)), [*merger.odd, *tried.selection.listed])
        given = possible & (tried.allowed[input, output]).all(axis=1)
        rivals = Rivals.near(
            self.words.sounds, Step(input, output, part), tried.allowed, asked & given
        )
        self.search.pool.work += 500 * len(rivals)
        wrong = asked & ~given
        wrong[
            Pairs(self.search.pool, rivals, ()).losers(*tried.selector.rankings(tried.selection))
        ] = True
        return wrong, wrong.sum() / max(1, (asked & (input != output).any(axis=1)).sum())

    def _mended(
        self, merger: Merger, tried: Tried, shown: Flags, most: float
    ) -> tuple[Tried, Flags] | None:
        """Words that it gets wrong are shown to it, a few at a time."""
        for _ in range(ROUNDS):
            wrong, share = self._wrong(merger, tried)
            if not (wrong & ~shown).any():
                break
            more = shown | self._sample(wrong & ~shown, NEXT_SHOWN)
            if (
                not (again := self._attempt(merger, more, most, tried.selection))
                or again.cost > most
            ):
                break
            tried, shown = again, more
        else:
            share = self._wrong(merger, tried)[1]
        return (tried, shown) if share <= TOLERATED else None

    def _size(self, head: int) -> int:
        return int(np.isin(self._classes.of_lexeme, self._members(head)).sum())

    def _surcharge(self, merger: Merger, shown: Flags) -> tuple[float, float]:
        """New changes count twice, or odd ones would hide in GEN. Also the least that all adds."""
        sounds, old = self.words.sounds, self.tried.changes
        new = self.words.mapping(self._guess(merger).lexicon).changes(self._asked(merger, shown))
        bits = sounds.cost(new) - sounds.cost(old)
        kinds = {*starmap(sounds.change, new)} - {*starmap(sounds.change, old)}
        if merger.ends != self.merger.ends and any(
            not b for _, b in {*new} - {*old} if all(x for _, x in old)
        ):
            bits += CONDITION  # a stem that holds what is deleted needed no condition
        return bits, 2 * bits + A_KIND * len(kinds)

    def _merge(self, source: int, target: int, limit: float) -> bool:
        pairs = product(self._members(source), self._members(target))
        one, other = min(pairs, key=lambda own: self._beside(*own))
        lexemes, telling = min(map(self._size, (source, target))), self._telling(one, other)
        support = np.log2(2 * lexemes) + 3 * lexemes / len(self._classes.stems)
        saving = min(limit, self._beside(one, other) + CONDITION, EVIDENCE * support)
        shown, found = self._shown.copy(), list[tuple[float, float, Tried, Merger]]()
        for own in (one, other):
            shown |= self._sample(telling & (self._class == own), FIRST_SHOWN)
        comparable = int(4 * lexemes > self._size(target))
        for merger in (
            *self._mergers(source, target, 3),
            *self._mergers(target, source, comparable),
        ):
            extra, least = self._surcharge(merger, shown)
            most = self.tried.cost + saving - extra
            tried = least < saving and self._attempt(merger, shown, most, self.tried.selection)
            if tried and tried.cost < most:
                # The commoner class is the likelier to show the underlying forms.
                found.append(
                    (
                        tried.cost + extra + CLASS * (merger.heads[source] == source),
                        most,
                        tried,
                        merger,
                    )
                )
        for _, most, tried, merger in sorted(found, key=lambda own: own[0])[:2]:
            if mended := self._mended(merger, tried, shown, most):
                self.merger, (self.tried, self._shown) = merger, mended
                return True
        return False

    def _pairs(self) -> Iterator[tuple[int, int]]:
        """Each head with the nearest of the larger ones, from the largest."""
        heads = self.merger.heads
        order = sorted({*heads}, key=lambda head: (-self._size(head), head))
        for n, source in enumerate(order):
            near = product(
                self._members(source), (x for x, own in enumerate(heads) if own in order[:n])
            )
            targets = dict.fromkeys(
                heads[x] for _, x in sorted(near, key=lambda x: self._beside(*x))
            )
            yield from ((source, target) for target in [*targets][:TARGETS])

    def run(self) -> Iterator[float]:
        """After each attempt, yields the share of the work that is done."""
        for limit in (MOST_SAVED, CONDITION):  # a later merger may have paid for a rule
            refused = set[tuple[int, ...]]()
            while self.search.pool.work < MOST_WORK and (self.tried.changes or limit > CONDITION):
                keys = ((*own, *map(self._size, own)) for own in self._pairs())
                if not (key := next((own for own in keys if own not in refused), None)):
                    break
                refused.add(key)
                self._merge(key[0], key[1], limit)
                yield min(1.0, self.search.pool.work / MOST_WORK)

    def finished(self, thorough: bool) -> Tried:
        """With a longer search for its constraints, and tested on the lattice."""
        search, tried = self.search, self.tried
        if not tried.changes:
            return tried
        search.tried[tried.guess] = tried
        shorter = search.improved(tried, 2, thorough * search.allowance() / 6)
        tried, shown = self._mended(self.merger, shorter, self._shown, tried.cost) or (
            tried,
            self._shown,
        )
        search.counted = self._asked(self.merger, shown)
        return verified(search, tried)
