"""Batch and online Expectation Driven Learning, as published (Jarosz 2015, §2.2 and §4.1)."""

from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.problems import error
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.inference.evaluator import Targets
from phonolearn.learners.base import Learner
from phonolearn.learners.beliefs import heard_bias, long_words, starting_heights
from phonolearn.learners.enumeration import ExactEStep
from phonolearn.learners.expectation import EStep
from phonolearn.learners.hardening import released
from phonolearn.learners.settings import Settings
from phonolearn.theories.dataset import Dataset

PHONOTACTIC_PASSES = 50
BIASED_PASSES = 10  # after those; by then the data have settled what they can of long words
STOP_ROUNDS = 100
# A word that is right less often than this passes 100 draws about once in ten billion tries.
HOPELESS = 0.8


def has_lexicon(dataset: Dataset) -> bool:
    return any(parameter.morpheme is not None for parameter in dataset.theory.parameters)


def checked_rate(settings: Settings, default: float) -> float:
    if settings.rate is not None and settings.rate > 1:
        raise error("bad-setting", f"--rate is {settings.rate}.", "Use at most 1.")
    return default


class Edl(Learner):
    """What the expectation driven learners share: the grammar, the E-step, the stopping rule."""

    grammar: ChoiceGrammar
    most_iterations = 1_000

    def __init__(
        self, dataset: Dataset, settings: Settings, rng: np.random.Generator, threads: int = 1
    ) -> None:
        super().__init__(dataset, settings, rng, threads)
        bias = starting_heights(dataset, settings.bias)
        self.heard_bias = heard_bias(dataset)
        even = ChoiceGrammar.initial(dataset.theory, fixed=dataset.fixed, bias=bias)
        self.grammar = self.biased(even)

    def biased(self, grammar: ChoiceGrammar) -> ChoiceGrammar:
        return grammar if self.heard_bias is None else grammar.scaled(self.heard_bias)

    def unbiased(self, grammar: ChoiceGrammar) -> ChoiceGrammar:
        """Take out the lexicon's head start, so that what the data leave open has even odds."""
        return grammar if self.heard_bias is None else grammar.scaled(1 / self.heard_bias)

    def final_grammar(self) -> ChoiceGrammar:
        return self.unbiased(self.grammar)

    @classmethod
    def defaults(cls, dataset: Dataset, settings: Settings) -> dict[str, Any]:
        defaults: dict[str, Any] = {
            "iterations": cls.most_iterations,
            "samples": 50,
            "stop_draws": 100,
        }
        if dataset.theory.strata:
            defaults |= {"bias": None, "exceptions": False}
        elif settings.exact:
            defaults["exact"] = True
            del defaults["samples"]
        if has_lexicon(dataset):
            cap = cls.most_iterations if settings.iterations is None else settings.iterations
            passes = PHONOTACTIC_PASSES * (min(len(dataset.observations), 20) if cls.online else 1)
            defaults |= {"phonotactic": min(passes, cap // 2), "stop_draws": 10_000}
        return defaults

    @cached_property
    def e_step(self) -> EStep:
        theory, observations = self.dataset.theory, self.dataset.observations
        if self.settings.exact:
            return ExactEStep(theory, observations)
        assert self.settings.samples is not None
        return EStep(theory, observations, self.settings.samples, self.threads)

    @cached_property
    def targets(self) -> Targets:
        return self.e_step.targets

    def move_to(self, p: Floats, iteration: int) -> None:
        """The M-step. In the phonotactic phase the lexicon stays as it is."""
        if iteration < (self.settings.phonotactic or 0):
            p = np.where(self.grammar.options.lexical, self.grammar.p, p)
        self.grammar = self.grammar.updated(p)
        passes = BIASED_PASSES * (len(self.dataset.observations) if self.online else 1)
        if iteration >= (self.settings.phonotactic or 0) + passes:
            self.grammar, self.heard_bias = self.unbiased(self.grammar), None

    def has_learned(self, predicted: Floats) -> bool:
        hopeful = self.heard_bias is None and bool(predicted.min() > HOPELESS)
        if not (hopeful and self.makes_no_error(self.grammar)):
            return False
        if long_words(self.dataset):  # their few matches make the values that do not matter drift
            even = ChoiceGrammar.initial(self.dataset.theory)
            self.grammar = released(self.dataset, self.grammar, even, self.rng)
        return True

    def makes_no_error(self, grammar: ChoiceGrammar) -> bool:
        assert self.settings.stop_draws is not None
        # Lanes share only an order of pairs, so without a ranking one round is as good as many.
        rounds = min(self.settings.stop_draws, STOP_ROUNDS) if grammar.strata else 1
        lanes = -(-self.settings.stop_draws // rounds)
        sampler = Sampler(grammar.options, rounds, lanes=lanes, threads=self.threads)
        draws = sampler.draw(grammar.p, self.rng)
        matches = self.targets.matches(draws, self.rng, threads=self.threads)
        return bool((matches == draws.drawn).all())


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
    most_iterations = 10_000
    longest_gap = 100
    patience = 4_000
    _average: Floats | float = 0.0

    @classmethod
    def defaults(cls, dataset: Dataset, settings: Settings) -> dict[str, Any]:
        return super().defaults(dataset, settings) | {"rate": checked_rate(settings, 0.25)}

    def advance(self, done: int, until: int) -> int:
        e_step, rate, variable = self.e_step, self.settings.rate, not self.dataset.categorical
        assert rate is not None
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
