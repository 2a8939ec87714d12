"""The baseline: keep a whole grammar until it errs, then guess another."""

from typing import Any

import numpy as np

from phonolearn.data.arrays import Bits, Floats
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.grammars.scoring import Scorer
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.learners.base import Learner
from phonolearn.learners.catalogue import GuessingSettings
from phonolearn.learners.settings import Settings
from phonolearn.theories.dataset import Dataset

MOST_ROUNDS = 64  # of 64 guesses each, drawn together
MOST_CELLS = 64_000  # rounds × observations
TIE_TRIALS = 40  # a guess that is right only by the luck of a tie does not pass so many


class Guessing(Learner):
    """Guesses are drawn and tried on all words in bulk. One that gets the share e of the data
    wrong lasts for a geometric number of data with mean 1/e, so no datum need be drawn."""

    online = True
    longest_gap = 50_000
    grammar: ChoiceGrammar

    def __init__(
        self,
        dataset: Dataset,
        settings: GuessingSettings,
        rng: np.random.Generator,
        threads: int = 1,
    ) -> None:
        super().__init__(dataset, settings, rng, threads)
        heard = dataset.observations
        self._targets = Targets.of(dataset.theory, heard)
        self._shares = Scorer(dataset).frequency / dataset.tokens
        self._even = ChoiceGrammar.initial(dataset.theory, fixed=dataset.fixed)
        rounds = min(MOST_ROUNDS, max(CHUNK, MOST_CELLS // len(heard)))
        self._sampler = Sampler(self._even.options, rounds, threads=threads)
        self._guess_from(0)
        self.advance(0, 0)

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        return super().defaults(dataset, asked) if dataset.categorical else {"iterations": 1_000}

    def _matches(self) -> Bits:
        found = self._targets.matches(self._draws, self.rng, threads=self.threads)
        return found[:, : self._sampler.rounds]

    def _guess_from(self, datum: int) -> None:
        """New guesses: the nth is held from `_starts[n]` up to `_starts[n + 1]`."""
        self._draws = self._sampler.draw(self._even.p, self.rng)
        matches = self._matches()
        for _ in range(TIE_TRIALS):
            flawless = np.bitwise_and.reduce(matches)
            if not flawless.any():
                break
            matches &= self._matches() | ~flawless
        wrong = np.unpackbits((~matches).astype("<u8").view(np.uint8), axis=1, bitorder="little")
        errors: Floats = np.einsum("w,wg->g", self._shares, wrong).clip(max=1)
        lives = np.full(len(errors), np.inf)
        lives[errors > 0] = self.rng.geometric(errors[errors > 0])
        self._starts = np.cumsum([datum, *lives.tolist()])

    def advance(self, done: int, until: int) -> int:
        while self._starts[-1] <= until:
            self._guess_from(int(self._starts[-1]))
        guess = int(self._starts.searchsorted(until, "right")) - 1
        word, bit = divmod(guess, 64)
        chosen = self._draws.planes[word // CHUNK, :, word % CHUNK] >> np.uint64(bit) & np.uint64(1)
        self.grammar = ChoiceGrammar(self._even.options, chosen.astype(float))
        self.finished = bool(self._starts[guess + 1] == np.inf and self.settings.early_stop)
        return int(self._starts[guess]) if self.finished else until
