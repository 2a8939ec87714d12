"""A grammar for many words, found from a sample that grows by the words that it gets wrong."""

from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Flags
from phonolearn.induction.pairs import Pairs
from phonolearn.induction.rivals import Rivals, Step
from phonolearn.induction.search import Guess, Search, Tried
from phonolearn.induction.selection import Selection
from phonolearn.induction.verifying import verified
from phonolearn.induction.words import Lexicon, Words

NEXT_SHOWN, ROUNDS = 16, 5  # words at a time; times
TOLERATED = 0.05  # the words that it gets wrong, as a share of those that alternate
CHECKING = 500  # the work for one rival


class Sample(NamedTuple):
    """Both are (words,)."""

    asked: Flags  # those that the grammar should derive
    shown: Flags  # those that the search sees, if they are asked for


class SampledGrammar(NamedTuple):
    tried: Tried
    """Its cost is that of the grammar alone."""
    sample: Sample


class Sampling:
    def __init__(self, words: Words, rng: np.random.Generator) -> None:
        self._words, self._rng = words, rng
        self._search = Search(words, np.zeros(len(words.forms), bool), rng)

    @property
    def work(self) -> float:
        return self._search.pool.work

    def some(self, among: Flags, size: int) -> Flags:
        found = np.zeros_like(among)
        found[self._rng.permutation(np.flatnonzero(among))[:size]] = True
        return found

    def fit(
        self, lexicon: Lexicon, sample: Sample, most: float, start: Selection
    ) -> SampledGrammar | None:
        """None if it would cost more than `most`."""
        self._search.counted = sample.asked & sample.shown
        tried = self._search.attempt(Guess(lexicon), most, start, with_lexicon=False)
        return SampledGrammar(tried, sample) if tried and tried.cost <= most else None

    def _wrong(self, fit: SampledGrammar) -> tuple[Flags, float]:
        """The words that lose to a near rival, and their share of those that alternate."""
        tried, pool, asked = fit.tried, self._search.pool, fit.sample.asked.copy()
        input, output, part, possible = self._words.mapping(tried.guess.lexicon)
        asked[[*tried.selection.listed]] = False
        in_gen = possible & tried.allowed[input, output].all(axis=1)
        step, wrong = Step(input, output, part), asked & ~in_gen
        rivals = Rivals.near(self._words.sounds, step, tried.allowed, asked & in_gen)
        (ranking,) = tried.selector.rankings(tried.selection)
        wrong[Pairs(pool, rivals, ()).losers(ranking)] = True
        pool.work += CHECKING * len(rivals)
        return wrong, wrong.sum() / max(1, (asked & (input != output).any(axis=1)).sum())

    def mended(self, fit: SampledGrammar, most: float) -> SampledGrammar | None:
        """None if too many words are still wrong once it costs `most`."""
        wrong, share = self._wrong(fit)
        for _ in range(ROUNDS):
            tried, (asked, shown) = fit
            if not (new := self.some(wrong & ~shown, NEXT_SHOWN)).any():
                break
            again = self.fit(tried.guess.lexicon, Sample(asked, shown | new), most, tried.selection)
            if not again:
                break
            fit, (wrong, share) = again, self._wrong(again)
        return fit if share <= TOLERATED else None

    def finished(self, fit: SampledGrammar, thorough: bool) -> Tried:
        """With a longer search for its constraints, and tested on the lattice."""
        search, tried = self._search, fit.tried
        if not tried.changes:
            return tried
        search.tried[tried.guess] = tried
        shorter = search.improved(tried, 2, thorough * search.allowance() / 6)
        fit = self.mended(fit._replace(tried=shorter), tried.cost) or fit
        search.counted = fit.sample.asked & fit.sample.shown
        return verified(search, fit.tried)
