"""Each lexeme's class and stem under a grammar, and the forms that must then be listed."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from phonolearn.induction.analogy import Analogy
from phonolearn.induction.inflection import GUESSED, Affixes, Row
from phonolearn.induction.speaker import Speaker
from phonolearn.induction.words import STEM

OPTIONS_TRIED, FORMS_CUT = 8, 12


class Assigner:
    """The speaker has a column for each class and cell."""

    def __init__(self, speaker: Speaker, classes: Sequence[Affixes], analogy: Analogy) -> None:
        self._speaker, self._classes, self._words = speaker, classes, speaker.words
        self._width, self._analogy = len(classes[0]), analogy

    def _stems(self, row: Row, affixes: Affixes) -> Iterator[bytes]:
        """What is left of each word, if its affixes are about their own lengths."""
        for column, form in [*row.items()][:: 1 + len(row) // FORMS_CUT]:
            before, after = map(len, affixes[column])
            for less, more in product(
                (0, 1)[: 1 + bool(before)], (0, 1, -1)[: 1 + 2 * bool(after)]
            ):
                yield form[before - less : max(0, len(form) - after + more)]

    def _nearest(self, row: Row, options: list[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
        """Those from which the words are fewest changes away."""
        strings = [
            x
            for own, stem in options
            for column, form in row.items()
            for before, after in [self._classes[own][column]]
            for x in (before, stem, after, form)
        ]
        distances = self._words.distances(self._words.numbers(strings).reshape(-1, 4))
        order = distances.reshape(len(options), -1).sum(axis=1).argsort(kind="stable")
        return [options[n] for n in order[:OPTIONS_TRIED]]

    def best(
        self, lexeme: int, first: tuple[int, bytes], classes: Sequence[int]
    ) -> tuple[int, bytes]:
        """The class and stem that give most of its words, and then most of its guesses."""
        heard, guessed = self._analogy.rows[lexeme], self._analogy.guesses[lexeme]
        row, fixed = {**heard, **guessed}, self._words.fixed[STEM].get(lexeme)
        first = first[0], fixed or first[1]

        @cache
        def faults(option: tuple[int, bytes]) -> float:
            own, stem = option
            return sum(
                1.0 if column in heard else GUESSED / len(guessed)
                for column, form in row.items()
                if self._speaker.says(lexeme, own * self._width + column, stem)
                != [self._speaker.spelled(form)]
            )

        if first[1] and not faults(first):
            return first
        options = [first] * bool(first[1]) + [
            (own, stem)
            for own in classes
            for stem in ([fixed] if fixed else self._stems(row, self._classes[own]))
            if stem
        ]
        options = [*dict.fromkeys(options)] or [(first[0], min(row.values(), key=len))]
        return min([*self._nearest(row, options), options[0]], key=faults)
