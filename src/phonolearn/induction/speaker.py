"""An analysis at work: saying any cell, and finding a stem from the cells that were heard."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import numpy as np

from phonolearn.data.words import Observation
from phonolearn.induction.grammar import Theories, said
from phonolearn.induction.search import Tried
from phonolearn.induction.words import STEM, Lexicon
from phonolearn.phonology.forms import BOUNDARY
from phonolearn.theories.lexicon import WithLexicon
from phonolearn.theories.tendencies import Tendencies

STEMS_TRIED, NEGLIGIBLE, UNLIKELY = 40, 0.05, 0.2


class Speaker:
    def __init__(
        self, theories: Theories, tried: Tried, unheard: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.words, self.names, self.tried = theories.words, theories.names, tried
        self.lexicon: Lexicon = tried.guess.lexicon
        self.unheard = unheard
        rankings = tried.selector.rankings(tried.selection)
        description = theories.description(
            tried.changes, tried.selection.constraints, len(rankings), unheard
        )
        self.theory = theories.theory(description)
        self.rankings = [
            [self.theory.constraints.index(x.name) for x in own] or [0] for own in rankings
        ]
        self._said = cache(self._say)

    def says(self, lexeme: int, column: int, stem: bytes | None = None) -> list[str]:
        """Several forms if they tie."""
        return self._said(lexeme, column, *self._underlying(lexeme, column, stem))

    def _underlying(self, lexeme: int, column: int, stem: bytes | None = None) -> tuple[bytes, ...]:
        prefixes, stems, suffixes = self.lexicon
        return prefixes[column], stems[lexeme] if stem is None else stem, suffixes[column]

    def _say(self, lexeme: int, column: int, *forms: bytes) -> list[str]:
        if not self.tried.changes:
            return [self.spelled(b"".join(forms))]
        return self._under(self.rankings, lexeme, column, forms)

    def _under(
        self, rankings: list[list[int]], lexeme: int, column: int, forms: Sequence[bytes]
    ) -> list[str]:
        start = self.theory.start_from(self.words.morphs(lexeme, column, forms))
        return sorted(map(str, said(self.theory, rankings, start)))

    def spelled(self, form: bytes) -> str:
        return self.words.sounds.written(form).replace(" ", "")

    def derives(self, word: int, stem: bytes | None = None) -> bool:
        at = int(self.words.lexeme[word]), int(self.words.column[word])
        return self.says(*at, stem) == [self.spelled(self.words.bare[word])]

    def needing(self, constraint: str) -> Iterator[int]:
        """The lexemes of which some word would be said otherwise without it."""
        left_out, found = self.theory.constraints.index(constraint), set[int]()
        rankings = [[n for n in own if n != left_out] for own in self.rankings]
        cells = zip(self.words.lexeme.tolist(), self.words.column.tolist(), strict=True)
        for lexeme, column in cells:
            if lexeme in found:
                continue
            without = self._under(rankings, lexeme, column, self._underlying(lexeme, column))
            if without != self.says(lexeme, column):
                found.add(lexeme)
                yield lexeme

    def input(self, lexeme: int, column: int) -> str:
        prefix, stem, suffix = self.names.of_word(lexeme, column)
        own = (
            prefix * bool(self.lexicon.prefixes[column]),
            stem,
            suffix * bool(self.lexicon.suffixes[column]),
        )
        return BOUNDARY.join(filter(None, own))

    def observation(self, word: int) -> Observation:
        input = self.input(self.words.lexeme[word], self.words.column[word])
        return Observation(input, self.words.sounds.written(self.words.bare[word]))

    def morphemes(self) -> dict[str, str]:
        every = zip(
            (self.names.prefixes, self.names.stems, self.names.suffixes), self.lexicon, strict=True
        )
        own = ((n, *pair) for n, part in enumerate(every) for pair in zip(*part, strict=True))
        ordered = sorted(own, key=lambda x: x[0] != STEM)
        return {
            name: self.words.sounds.written(form) for n, name, form in ordered if form or n == STEM
        }

    def tendencies(self, words: Sequence[int]) -> Tendencies:
        forms = {name: [form] for name, form in self.morphemes().items()}
        affixes = {*self.names.prefixes, *self.names.suffixes}
        return Tendencies(
            WithLexicon(self.theory, []), map(self.observation, words), forms, affixes
        )

    def stems(self, tendencies: Tendencies, lexeme: int) -> dict[bytes, float]:
        """The underlying forms that give all its words, with their weights in the lexicon."""
        own, name = np.flatnonzero(self.words.lexeme == lexeme).tolist(), self.names.stems[lexeme]
        word, found = (
            self.observation(max(own, key=lambda w: len(self.words.bare[w]))),
            dict[bytes, float](),
        )
        now = self.lexicon.stems[lexeme]
        likeliest = [form for form, _ in islice(tendencies.likeliest(word, name), STEMS_TRIED)]
        weights = {
            x: tendencies.weight(word, name, x)
            for x in (self.words.sounds.written(now), *likeliest)
        }
        # With one word to go by, an unlikely stem would only hide a fault of the grammar.
        least = 0 if own[1:] else UNLIKELY * max(weights.values())
        for form, weight in sorted(weights.items(), key=lambda item: -item[1]):
            stem = self.words.sounds.encoded(form)
            if (
                stem
                and weight > max(least, NEGLIGIBLE * sum(found.values()))
                and all(self.derives(w, stem) for w in own)
            ):
                found[stem] = weight
        return found

    def settle(
        self, tendencies: Tendencies, lexeme: int, blanks: Mapping[int, Mapping[bytes, float]]
    ) -> dict[bytes, float]:
        """Give it the stem whose forms for the blanks are likeliest. Returns all that will do.

        `blanks` has the odds of each form by analogy, which have half a say.
        """
        stems, by_forms = self.stems(tendencies, lexeme), dict[tuple[str, ...], list[bytes]]()
        for stem in stems:
            forms = tuple(self.says(lexeme, column, stem)[0] for column in blanks)
            by_forms.setdefault(forms, []).append(stem)
        odds = [{self.spelled(x): p for x, p in own.items()} for own in blanks.values()]
        support = {
            forms: 1e-9 + sum(own.get(form, 0) for form, own in zip(forms, odds, strict=True))
            for forms in by_forms
        }
        found = {}
        for forms, own in by_forms.items():
            share = sum(stems[x] for x in own) / sum(stems.values())
            found[own[0]] = (share + support[forms] / sum(support.values())) / 2
        if found:
            self.lexicon = self.lexicon.but(STEM, {lexeme: max(found, key=found.__getitem__)})
        return found
