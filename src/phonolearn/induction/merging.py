"""Merging the classes whose differences a grammar can derive in fewer bits than they take."""

from collections.abc import Iterator
from functools import cache
from itertools import product, starmap
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Flags
from phonolearn.induction.changes import kind_bits
from phonolearn.induction.conditions import Questions, choice_bits
from phonolearn.induction.inflection import CLASS, Affixes, SurfaceClasses, extensions, size_beside
from phonolearn.induction.sampling import Sample, SampledGrammar, Sampling
from phonolearn.induction.search import Tried
from phonolearn.induction.selection import Selection
from phonolearn.induction.words import Lexicon, Words

CONDITION, A_KIND = 12.0, 8.0  # bits: to say where a class is used; the least to rule a change
EVIDENCE = 13.0  # the most bits of grammar for each doubling of the lexemes that need them
MOST_CHECKED, FIRST_SHOWN = 4000, 24  # words: in all; of each class, to begin with
FEW = 0.3  # the share of a class that may go against the shape of its stems
UNTESTED = 36.0  # bits; classes with less to tell them apart could not pay for a question
MOST_SAVED = 75.0  # bits, by one merger
TARGETS, MOST_WORK = 2, 4e9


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
        self, words: Words, classes: SurfaceClasses, questions: Questions, rng: np.random.Generator
    ) -> None:
        self._classes, self._questions, self._rng = classes, questions, rng
        cells = zip(words.lexeme.tolist(), words.column.tolist(), strict=True)
        regular = np.flatnonzero([column in classes.regular[n] for n, column in cells])
        own = classes.of_lexeme[words.lexeme[regular]]
        turns = rng.random(len(regular)) * np.sqrt(np.bincount(own))[own]  # small classes first
        kept = np.sort(regular[turns.argsort()[:MOST_CHECKED]])
        self._class, self._column = classes.of_lexeme[words.lexeme[kept]], words.column[kept]
        count, every = len(classes.affixes), np.ones(len(kept), bool)
        self._words = words.by_class(classes.of_lexeme, count, kept)
        self._sampling = sampling = Sampling(self._words, rng)
        self._odd = cache(self._unexpected)
        self._beside = cache(lambda a, b: size_beside(classes.affixes[a], classes.affixes[b]))
        self.merger = Merger((*range(count),), ((b"", b""),) * count)
        # The first grammar is empty, unless stems change in stress.
        sample = Sample(every, sampling.some(every, 2 * FIRST_SHOWN))
        first = sampling.fit(self._lexicon(self.merger), sample, np.inf, Selection())
        assert first
        self._fit = sampling.mended(first, np.inf) or first

    def stems(self, merger: Merger) -> list[bytes]:
        own = zip(self._classes.stems, self._classes.of_lexeme.tolist(), strict=True)
        return [stem.join(merger.ends[n]) for stem, n in own]

    def _lexicon(self, merger: Merger) -> Lexicon:
        return lexicon_of([self._classes.affixes[n] for n in merger.heads], self.stems(merger))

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
        lexemes = np.unique(self._words.lexeme[telling := self._telling(one, other)])
        labels = (self._classes.of_lexeme[lexemes] == other).astype(int)
        if not (sizes := np.bincount(labels, minlength=2)).all():
            return frozenset()
        stems = [self._classes.stems[n].join(ends[x]) for n, x in zip(lexemes, labels, strict=True)]
        odd = self._questions.unexpected(stems, labels.tolist())
        if (np.bincount(labels[odd], minlength=2) > FEW * sizes).any():
            return frozenset() if choice_bits(sizes) < UNTESTED else None
        return frozenset(
            np.flatnonzero(telling & np.isin(self._words.lexeme, lexemes[odd])).tolist()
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

    def _size(self, head: int) -> int:
        return int(np.isin(self._classes.of_lexeme, self._members(head)).sum())

    def _attempt(
        self, merger: Merger, shown: Flags, saving: float
    ) -> tuple[SampledGrammar, float] | None:
        """A grammar for a merger, and the most that it may cost, unless that is not worth it."""
        sounds, lexicon, now = self._words.sounds, self._lexicon(merger), self._fit.tried
        asked = ~np.isin(np.arange(len(shown)), [*merger.odd])
        new, old = self._words.mapping(lexicon).changes(asked & shown), now.changes
        # New changes count twice, or odd ones would hide in GEN.
        surcharge = kind_bits(sounds, new) - kind_bits(sounds, old)
        deletes = all(result for _, result in old) and not all(result for _, result in new)
        if deletes and merger.ends != self.merger.ends:
            surcharge += CONDITION  # a stem that holds what is deleted needed no condition
        kinds = {*starmap(sounds.change, new)} - {*starmap(sounds.change, old)}
        if 2 * surcharge + A_KIND * len(kinds) >= saving:
            return None
        most = now.cost + saving - surcharge
        fit = self._sampling.fit(lexicon, Sample(asked, shown), most, now.selection)
        return fit and (fit, most)

    def _merge(self, source: int, target: int, limit: float) -> None:
        pairs = product(self._members(source), self._members(target))
        one, other = min(pairs, key=lambda own: self._beside(*own))
        lexemes, telling = self._size(source), self._telling(one, other)
        total = len(self._classes.stems)  # in a long list, a small class more often fits by chance
        support = np.log2(2 * lexemes) + 3 * lexemes / total - max(0.0, np.log10(total / 30))
        saving = min(limit, self._beside(one, other) + CONDITION, EVIDENCE * support)
        shown = self._fit.sample.shown.copy()
        for own in (one, other):
            shown |= self._sampling.some(telling & (self._class == own), FIRST_SHOWN)
        mergers = [*self._mergers(source, target, 3)]
        mergers += self._mergers(target, source, 1) if 4 * lexemes > self._size(target) else ()
        found = {x: both for x in mergers if (both := self._attempt(x, shown, saving))}

        def excess(merger: Merger) -> float:
            """The commoner class is the likelier to show the underlying forms."""
            fit, most = found[merger]
            return fit.tried.cost - most + CLASS * (merger.heads[source] == source)

        for merger in sorted(found, key=excess)[:2]:
            if mended := self._sampling.mended(*found[merger]):
                self.merger, self._fit = merger, mended
                return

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
            any_rule = limit > CONDITION or self._fit.tried.changes
            while any_rule and self._sampling.work < MOST_WORK:
                keys = ((*own, *map(self._size, own)) for own in self._pairs())
                if not (key := next((own for own in keys if own not in refused), None)):
                    break
                refused.add(key)
                self._merge(key[0], key[1], limit)
                yield min(1.0, self._sampling.work / MOST_WORK)

    def finished(self, thorough: bool) -> Tried:
        return self._sampling.finished(self._fit, thorough)
