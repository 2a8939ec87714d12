"""What EDL and the NPL share: a probability for each choice, and the stopping rule."""

from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.grammars.wide import is_wide
from phonolearn.inference.evaluator import Targets
from phonolearn.learners.base import Learner
from phonolearn.learners.beliefs import heard_bias, starting_heights
from phonolearn.learners.catalogue import ChoiceSettings
from phonolearn.learners.settings import Settings
from phonolearn.theories.dataset import Dataset

STOP_ROUNDS = 100


def has_lexicon(dataset: Dataset) -> bool:
    return any(parameter.morpheme is not None for parameter in dataset.theory.parameters)


class ChoiceLearner(Learner):
    grammar: ChoiceGrammar
    settings: ChoiceSettings

    def __init__(
        self, dataset: Dataset, settings: ChoiceSettings, rng: np.random.Generator, threads: int = 1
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
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        defaults = super().defaults(dataset, asked)
        if not dataset.theory.strata:
            del defaults["bias"]
        return defaults | {"stop_draws": 10_000} if has_lexicon(dataset) else defaults

    @cached_property
    def targets(self) -> Targets:
        return Targets.of(self.dataset.theory, self.dataset.observations)

    def makes_no_error(self, grammar: ChoiceGrammar) -> bool:
        if is_wide(self.dataset.theory):
            draws = self.settings.stop_draws
            return bool(grammar.wide_matches(self.targets, draws, self.rng, self.threads)[1].all())
        # Lanes share only an order of pairs, so without a ranking one round is as good as many.
        rounds = min(self.settings.stop_draws, STOP_ROUNDS) if grammar.strata else 1
        lanes = -(-self.settings.stop_draws // rounds)
        sampler = Sampler(grammar.options, rounds, lanes=lanes, threads=self.threads)
        drawn = sampler.draw(grammar.p, self.rng)
        matches = self.targets.matches(drawn, self.rng, threads=self.threads)
        return bool((matches == drawn.drawn).all())
