"""The likely forms of a blank cell, by analogy with the lexemes that have it.

Each heard cell of the lexeme suggests forms, by the proportions that hold between the two cells
in words of a like shape (compare Albright & Hayes 2003). The suggestions are weighed so as to
predict the heard cells best, each from the rest of the table. The model is our own.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cache, cached_property
from math import log

import numpy as np
from scipy.special import softmax

from phonolearn.data.arrays import Floats
from phonolearn.induction.proportions import Proportion, proportion
from phonolearn.induction.words import Words

MOST_SOURCES, MOST_TRIALS, MOST_COMPARED = 5, 1500, 120_000  # cells; cells; pairs of words
UNSEEN, SMOOTHING, CHOOSINESS = 2e-3, 1.0, 2.0
LADDERS = 5
FIRST_WEIGHTS, PULL = (0.3, 0.3, 0.1, 0.1, 0.0, 0.5, 0.5, 0.1), 2.0
Contexts = tuple[tuple[Hashable, ...], ...]


class _Between:
    """The proportions from one column to another, counted by the shape of the first word."""

    def __init__(self) -> None:
        self.by_end = defaultdict[bytes, Counter[Proportion]](Counter)
        self.counts = defaultdict[Hashable, Counter[Proportion]](Counter)

    def add(self, own: Proportion, contexts: Contexts) -> None:
        self.by_end[own.old_end][own] += 1
        for context in (x for ladder in contexts for x in ladder):
            self.counts[context][own] += 1


class Analogy:
    def __init__(self, words: Words, rng: np.random.Generator) -> None:
        self._rng, self._vowel = rng, words.sounds.vowel.tobytes()
        self._manner = bytes(
            9 * int(words.sounds.values("voice")[n])
            + 3 * int(words.sounds.values("sibilant")[n])
            + int(words.sounds.values("syllabic")[n])
            for n in range(256)
        )
        self._consonants = bytes(np.flatnonzero(~words.sounds.vowel).tolist())
        self.rows = [dict[int, bytes]() for _ in words.paradigms.lexemes]
        self.columns = [dict[int, bytes]() for _ in words.paradigms.columns]
        for lexeme, column, form in zip(
            words.lexeme.tolist(), words.column.tolist(), words.bare, strict=True
        ):
            self.rows[lexeme][column] = self.columns[column][lexeme] = form
        self._between, self._doubt = cache(self._count), cache(self._surprise)
        self._contexts, self._endings = cache(self._shape), cache(self._sequences)

    def _shape(self, form: bytes) -> Contexts:
        """Ladders of ever narrower contexts: the end, last vowels, length, start, and none."""
        vowels, manner = form.translate(None, self._consonants), self._manner[form[-1]]
        last, length = vowels[-1:], min(len(vowels), 4)
        return (
            (manner, *(form[-n:] for n in range(1, min(len(form), 5) + 1))),
            ((last,), (last, manner), (last, form[-1:]), (vowels[-2:], form[-2:], 0)),
            (("n", manner), ("n", form[-1]), ("n", form[-1], length), ("n", form[-2:], length)),
            (("^", self._manner[form[0]]), ("^", form[:1]), ("^", form[:2]), ("^", form[:4], 0)),
            (),
        )

    def _pairs(self, source: int, target: int) -> Iterator[tuple[bytes, bytes]]:
        known = self.columns[target]
        return ((x, known[n]) for n, x in self.columns[source].items() if n in known)

    def _count(self, source: int, target: int) -> _Between:
        found = _Between()
        for one, other in self._pairs(source, target):
            found.add(proportion(one, other, self._vowel), self._contexts(one))
        return found

    def _surprise(self, source: int, target: int) -> float:
        """Roughly, the nats that it takes to learn one column from another, for each word."""
        pairs, seen, total = [*self._pairs(source, target)], Counter[Hashable](), 8.0
        pairs = pairs[
            :: 1 + len(pairs) // max(12, min(150, MOST_COMPARED // len(self.columns) ** 2))
        ]
        for one, other in pairs:
            own, chance = proportion(one, other, self._vowel), UNSEEN
            for context in (None, *self._contexts(one)[1][1:3]):
                chance = (seen[context, own] + chance) / (seen[context] + 1)
                seen.update([(context, own), context])
            total -= log(chance)
        return total / (len(pairs) + 1)

    def _suggested(self, form: bytes, between: _Between, truth: bytes) -> dict[bytes, Floats]:
        """Each form's probability by each ladder. The lexeme's own `truth` is not counted."""
        own = proportion(form, truth, self._vowel) if truth else None
        fitting = {
            each: (result, count - (each == own))
            for n in range(len(form) + 1)
            for each, count in between.by_end.get(form[n:], {}).items()
            if count > (each == own) and (result := each.applied(form, self._vowel))
        }
        total, found = sum(n for _, n in fitting.values()) + SMOOTHING / 2, []
        for ladder in self._contexts(form):
            chances = [n / total for _, n in fitting.values()]
            for context in ladder:
                counts = between.counts.get(context) or Counter()
                seen = [counts.get(each, 0) - (each == own) for each in fitting]
                weight = SMOOTHING * max(1, len(seen) - seen.count(0))
                every = sum(seen) + weight
                chances = [(n + weight * p) / every for n, p in zip(seen, chances, strict=True)]
            found.append(chances)
        forms = defaultdict[bytes, Floats](lambda: np.zeros(len(found)))
        for (result, _), column in zip(fitting.values(), np.transpose(found), strict=True):
            forms[result] += column
        return forms

    def _sequences(self, column: int) -> Counter[bytes]:
        return Counter(x for form in self.columns[column].values() for x in self._last(form))

    def _last(self, form: bytes) -> list[bytes]:
        vowels = form.translate(None, self._consonants)
        return [form[-2:], form[-3:], form[-4:], b"\0" + vowels[-2:], b"\0" + vowels[-3:]]

    def _evidence(self, lexeme: int, column: int) -> tuple[list[bytes], Floats]:
        """The forms that are suggested, and (forms, weights) the reasons for each."""
        row = self.rows[lexeme]
        truth = row.get(column, b"")
        sources = sorted((x for x in row if x != column), key=lambda x: self._doubt(x, column))
        tables = {
            x: self._suggested(row[x], self._between(x, column), truth)
            for x in sources[:MOST_SOURCES]
        }
        tables = {x: own for x, own in tables.items() if own}
        if not (forms := [*dict.fromkeys(x for own in tables.values() for x in own)]):
            return [], np.empty((0, len(FIRST_WEIGHTS)))
        nothing = np.zeros(LADDERS)
        chances = np.array([[own.get(x, nothing) for own in tables.values()] for x in forms])
        trust = softmax([-CHOOSINESS * self._doubt(x, column) for x in tables])
        plain, endings = chances[:, :, :2].mean(axis=2), self._endings(column)
        theirs = self._last(truth) * bool(truth)
        usual = [sum(log(endings[x] - (x in theirs) + 0.5) for x in self._last(f)) for f in forms]
        reasons = (
            *np.einsum("fsl,s->lf", np.log(chances + UNSEEN), trust),
            np.log(plain @ trust + UNSEEN),
            np.log(plain.max(axis=1) + UNSEEN),
            usual,
        )
        return forms, np.column_stack(reasons)

    @cached_property
    def _trials(self) -> list[Floats | None]:
        """Some heard cells, each hidden in turn: how far each form's reasons exceed the true one's.

        None stands for a cell whose true form was not thought of.
        """
        cells = [(n, column) for n, row in enumerate(self.rows) if len(row) > 1 for column in row]
        found = []
        for lexeme, column in (cells[n] for n in self._rng.permutation(len(cells))[:MOST_TRIALS]):
            (forms, reasons), truth = self._evidence(lexeme, column), self.rows[lexeme][column]
            found.append(reasons - reasons[forms.index(truth)] if truth in forms else None)
        return found

    @cached_property
    def _coverage(self) -> float:
        return (sum(own is not None for own in self._trials) + 1) / (len(self._trials) + 2)

    @cached_property
    def _weights(self) -> Floats:
        """Those under which the heard cells are likeliest."""
        from scipy.optimize import minimize  # slow to load, and only blanks need it

        first = np.array(FIRST_WEIGHTS)
        if not (tables := [own for own in self._trials if own is not None]):
            return first
        every, trial = np.vstack(tables), np.repeat(np.arange(len(tables)), [*map(len, tables)])

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = np.exp((every @ weights).clip(max=200))
            totals, away = np.bincount(trial, odds), weights - first
            slope = odds / totals[trial] @ every + 2 * PULL * away
            return np.log(totals).sum() + PULL * away @ away, slope

        return minimize(loss, first, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(first)).x

    def likely(self, lexeme: int, column: int) -> dict[bytes, float]:
        """From the likeliest. What is missing from 1 is for forms that were not thought of."""
        forms, reasons = self._evidence(lexeme, column)
        chances = (self._coverage * softmax(reasons @ self._weights)).tolist() if forms else []
        return dict(sorted(zip(forms, chances, strict=True), key=lambda own: -own[1]))

    @cached_property
    def blanks(self) -> list[dict[int, dict[bytes, float]]]:
        """By lexeme and column. A table of nouns and verbs has no blank for a noun's past tense."""
        together = np.eye(len(self.columns), dtype=bool)
        for own in {(*row,) for row in self.rows}:
            together[np.ix_(own, own)] = True
        while not ((further := together @ together) == together).all():
            together = further
        part = together.argmax(axis=1)
        alone = np.bincount(part)[part] == 1
        related = [
            np.flatnonzero((part == own) | alone | alone[n]).tolist() for n, own in enumerate(part)
        ]
        return [
            {x: self.likely(n, x) for x in related[min(row)] if x not in row}
            for n, row in enumerate(self.rows)
        ]

    @cached_property
    def guesses(self) -> list[dict[int, bytes]]:
        """The likeliest form of each blank that has any."""
        return [{x: next(iter(own)) for x, own in row.items() if own} for row in self.blanks]
