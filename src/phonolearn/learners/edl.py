"""Batch and online Expectation Driven Learning, as published (Jarosz 2015, §2.2 and §4.1)."""

from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.inference.evaluator import Targets
from phonolearn.learners.beliefs import long_words
from phonolearn.learners.catalogue import EdlSettings, OnlineEdlSettings
from phonolearn.learners.choices import ChoiceLearner, has_lexicon
from phonolearn.learners.enumeration import ExactEStep
from phonolearn.learners.expectation import EStep
from phonolearn.learners.hardening import released
from phonolearn.learners.settings import Settings
from phonolearn.theories.dataset import Dataset

PHONOTACTIC_PASSES = 50
BIASED_PASSES = 10  # after those; by then the data have settled what they can of long words
# A word that is right less often than this passes 100 draws about once in ten billion tries.
HOPELESS = 0.8


class Edl(ChoiceLearner):
    """What the expectation driven learners share: the E-step and the M-step."""

    settings: EdlSettings

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        defaults = super().defaults(dataset, asked)
        del defaults["samples" if asked.exact and not dataset.theory.strata else "exact"]
        if not dataset.theory.strata:
            del defaults["exceptions"]
        if has_lexicon(dataset):
            cap = defaults["iterations"] if asked.iterations is None else asked.iterations
            passes = PHONOTACTIC_PASSES * (min(len(dataset.observations), 20) if cls.online else 1)
            defaults["phonotactic"] = min(passes, cap // 2)
        else:
            del defaults["phonotactic"]
        return defaults

    @property
    def warm_up(self) -> int:
        return self.settings.phonotactic

    @cached_property
    def e_step(self) -> EStep:
        theory, observations = self.dataset.theory, self.dataset.observations
        if self.settings.exact:
            return ExactEStep(theory, observations)
        return EStep(theory, observations, self.settings.samples, self.threads)

    @cached_property
    def targets(self) -> Targets:
        return self.e_step.targets

    def move_to(self, p: Floats, iteration: int) -> None:
        """The M-step. In the phonotactic phase the lexicon stays as it is."""
        if iteration < self.settings.phonotactic:
            p = np.where(self.grammar.options.lexical, self.grammar.p, p)
        self.grammar = self.grammar.updated(p)
        passes = BIASED_PASSES * (len(self.dataset.observations) if self.online else 1)
        if iteration >= self.settings.phonotactic + passes:
            self.grammar, self.heard_bias = self.unbiased(self.grammar), None

    def has_learned(self, predicted: Floats) -> bool:
        hopeful = self.heard_bias is None and bool(predicted.min() > HOPELESS)
        if not (hopeful and self.makes_no_error(self.grammar)):
            return False
        if long_words(self.dataset):  # their few matches make the values that do not matter drift
            even = ChoiceGrammar.initial(self.dataset.theory)
            self.grammar = released(self.dataset, self.grammar, even, self.rng)
        return True


class BatchEdl(Edl):
    """Each probability becomes its mean reward over all the data (Jarosz 2015, example 11)."""

    patience = 100

    def advance(self, done: int, until: int) -> int:
        for iteration in range(done, until):
            self.move_to(self.e_step.expected(self.grammar.p, self.rng), iteration)
        return until


class OnlineEdl(Edl):
    """Each probability moves towards its reward from one datum (Jarosz 2015, example 12)."""

    online = True
    longest_gap = 100
    patience = 4_000
    settings: OnlineEdlSettings
    _average: Floats | float = 0.0

    def advance(self, done: int, until: int) -> int:
        e_step, rate, variable = self.e_step, self.settings.rate, not self.dataset.categorical
        shares = e_step.frequencies / e_step.frequencies.sum()
        words = self.rng.choice(len(shares), until - done, p=shares).tolist()
        for iteration, word in enumerate(words, done):
            p = self.grammar.p
            if (rewards := e_step.expected(p, self.rng, word)) is not p:
                self.move_to(p + rate * (rewards - p), iteration)
            if variable:
                self._average += (
                    (self.unbiased(self.grammar).p - self._average) * 2 / (iteration + 2)
                )
        return until

    def final_grammar(self) -> ChoiceGrammar:
        """On variable data each datum swings the grammar, so the result is its recent average."""
        if isinstance(self._average, float):
            return super().final_grammar()
        self.notes.append("The data vary, so this is the grammar's average over the run.")
        return self.grammar.closed(self.grammar.options, self._average)
