"""The reading in which all lexemes take the same affixes, and the grammar does all the rest."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from phonolearn.data.arrays import Flags
from phonolearn.induction.analogy import Analogy
from phonolearn.induction.assigning import Assigner
from phonolearn.induction.close_rivals import close_rivals
from phonolearn.induction.division import Division
from phonolearn.induction.grammar import Theories
from phonolearn.induction.proportions import shared_start
from phonolearn.induction.reading import Reading
from phonolearn.induction.search import Search, Tried
from phonolearn.induction.speaker import Speaker
from phonolearn.induction.unheard import with_unheard
from phonolearn.induction.verifying import verified, with_syllables
from phonolearn.induction.words import STEM, Words

MOST_SEARCHED, FINALISTS = 400, 6  # words; analyses
MOST_MENDED = 2 * MOST_SEARCHED  # words of a table for all of which the grammar can be mended
SHARE_FOR_A_LEXICON = 0.3  # of the work, since the search for classes has had its own


def _telling(words: Words, rng: np.random.Generator) -> Flags:
    """The lexemes to search on. One form alone may hide its stem, so it waits if it can."""
    sizes = np.bincount(words.lexeme)
    chosen = sizes > 1 if 2 * np.count_nonzero(sizes > 1) >= len(sizes) else sizes > 0
    order = np.lexsort((rng.random(len(sizes)), -sizes))
    chosen[order[(sizes[order].cumsum() > MOST_SEARCHED).nonzero()[0][1:]]] = False
    for column in set(words.column) - set(words.column[chosen[words.lexeme]]):
        chosen[words.lexeme[words.column == column][: MOST_SEARCHED // 20]] = True
    return chosen


class OneClass:
    def __init__(
        self, words: Words, analogy: Analogy, rng: np.random.Generator, bar: float = np.inf
    ) -> None:
        """It gives up if it does not soon come near the `bar`, in bits."""
        self._words, self._analogy, chosen = words, analogy, _telling(words, rng)
        if len(words.forms) <= MOST_MENDED:
            self._search = Search(words, chosen[words.lexeme], rng, bar=bar)
        else:
            some = words.of_lexemes(chosen)
            self._search = Search(some, np.ones(len(some.forms), bool), rng, SHARE_FOR_A_LEXICON)

    def run(self) -> Iterator[float]:
        return self._search.run()

    def reading(self, thorough: bool) -> Reading:
        search = self._search
        finalists = self._finalists(FINALISTS if thorough and not search.exhausted else 1)
        tried = with_syllables(search, finalists[0])
        if search.words is not self._words:
            return self._for_a_lexicon(tried)
        found = self._for_all_words(tried)
        if not thorough:
            return found
        speaker = with_unheard(search.theories, found.speaker, self._analogy.blanks)
        return replace(found, speaker=speaker, rivals=close_rivals(search, speaker, finalists[1:]))

    def _finalists(self, most: int) -> list[Tried]:
        """Verifying can only add to the cost, so it stops at the first that is dearer already."""
        found: list[Tried] = []
        waiting = self._search.best
        while waiting and len(found) < most and not any(x.cost <= waiting[0].cost for x in found):
            found.append(verified(self._search, waiting.pop(0)))
        return [*sorted(found, key=lambda own: own.cost), *waiting[:most]]

    def _for_a_lexicon(self, tried: Tried) -> Reading:
        """With a stem for each lexeme that the search has not seen."""
        words, speaker = self._words, Speaker(Theories(self._words), tried)
        prefixes, stems, suffixes = speaker.lexicon
        known = dict(zip(self._search.words.paradigms.lexemes, stems, strict=True))
        assigner = Assigner(speaker, [tuple(zip(prefixes, suffixes, strict=True))], self._analogy)
        found = (
            assigner.best(n, (0, known.get(name, b"")), [0])[1]
            for n, name in enumerate(words.paradigms.lexemes)
        )
        speaker.lexicon = speaker.lexicon._replace(stems=(*found,))
        return Reading(speaker, [0] * len(words.paradigms.lexemes))

    def _for_all_words(self, tried: Tried) -> Reading:
        """With the likeliest stem for each lexeme that has blanks, or that waited."""
        search, words, blanks = self._search, self._words, self._analogy.blanks
        speaker, classes = Speaker(search.theories, tried), [0] * len(blanks)
        wrong = np.isin(np.arange(len(words.forms)), [*tried.selection.listed, *tried.unaligned])
        doubtful = {n for n, own in enumerate(blanks) if own}
        doubtful |= {*words.lexeme[wrong | ~search.counted].tolist()}
        if not (doubtful := doubtful - words.fixed[STEM].keys()):
            return Reading(speaker, classes)
        waited = {*words.lexeme[~search.counted].tolist()} & doubtful
        plain = Division(words).with_best_stems(speaker.lexicon)[1].stems
        speaker.lexicon = speaker.lexicon.but(STEM, {n: plain[n] for n in waited})
        sizes = np.bincount(words.lexeme)[words.lexeme]
        sure = search.counted & ~wrong & (sizes >= np.median(sizes[search.counted]))
        tendencies = speaker.tendencies(np.flatnonzero(sure).tolist())
        stems = {n: speaker.settle(tendencies, n, blanks[n]) for n in sorted(doubtful)}
        if new := [n for n in sorted(waited) if not stems[n]]:
            speaker = self._mended(speaker, new)
        return Reading(speaker, classes, stems=stems)

    def _mended(self, speaker: Speaker, lexemes: list[int]) -> Speaker:
        """For some that waited, and show something new: a changed affix, or else a lost one."""
        search, (prefixes, _, suffixes), whole = self._search, speaker.lexicon, {}
        for n in lexemes:
            column, form = next(iter(self._analogy.rows[n].items()))
            form = form[shared_start(form[:-1], prefixes[column]) :]
            whole[n] = form[: len(form) - shared_start(form[:0:-1], suffixes[column][::-1])]
        search.counted, tried = np.ones_like(search.counted), speaker.tried
        lexicons = dict.fromkeys([speaker.lexicon, speaker.lexicon.but(STEM, whole)])
        guesses = (tried.guess._replace(lexicon=own) for own in lexicons)
        found = filter(None, (search.attempt(own, start=tried.selection) for own in guesses))
        best = min(found, key=lambda own: own.cost, default=None)
        return Speaker(search.theories, verified(search, best)) if best else speaker
