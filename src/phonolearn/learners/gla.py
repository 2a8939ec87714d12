"""The Gradual Learning Algorithm (Boersma 1997), with the parsers of Jarosz (2013)."""

import math
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.errors import error
from phonolearn.grammars.candidates import can_be_stacked, candidate_sets
from phonolearn.grammars.harmony import NoisyHg, by_input, paths_of
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.grammars.values import StochasticOt, ValueGrammar
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels import error_driven as loop
from phonolearn.learners.base import ALWAYS
from phonolearn.learners.catalogue import GlaSettings
from phonolearn.learners.error_driven import ErrorDriven
from phonolearn.learners.settings import Settings
from phonolearn.learners.weights import refuse_unranked, starting_values
from phonolearn.theories.dataset import Dataset

RELIABLE = 0.9  # a learned word that is right less often than this needs explaining
DATA_IN_LATTICES = 50_000  # each costs a thousand times the usual
FIXED_GAP = 10  # standard deviations of noise, which no draw bridges; OTSoft's 20 at noise 2
_MODELS: dict[str, tuple[int, type[ValueGrammar]]] = {
    "ot": (loop.OT, StochasticOt),
    "hg": (loop.HG, NoisyHg),
    "maxent": (loop.MAXENT, MaxEntWeights),
}
_PARSINGS = {"rip": loop.RIP, "rrip": loop.RRIP, "eip": loop.EIP, "random": loop.RANDOM}


class Gla(ErrorDriven):
    """On an error, raise what favours the datum's parse and lower what favours its own output."""

    # The noise-free test alone would also stop a run that is right for a moment by luck.
    period, most_errors = 1_000, 10
    settings: GlaSettings

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        refuse_unranked(dataset, "gla")
        defaults = super().defaults(dataset, asked)
        if cls.learns_bounded(asked) and not can_be_stacked(dataset.theory, dataset.totals):
            pruned = asked.model == "hg" and not asked.negative
            heard = by_input([o[:2] for o in dataset.observations])
            if paths_of(dataset.theory, heard, pruned=pruned).lattices:
                defaults["iterations"] = DATA_IN_LATTICES
        if not dataset.categorical and asked.rate is None:
            defaults["final_rate"] = 0.001  # or the values would keep jittering to the end
        if asked.bias == "file":
            del defaults["initial"]
        if asked.model == "maxent":
            del defaults["noise"]
        if not cls.learns_bounded(asked):
            del defaults["negative"]
        if (asked.final_rate or 0) > (asked.rate or defaults["rate"]):
            raise error("bad-setting", "--final-rate is above --rate.", "The rate can only fall.")
        return defaults

    @classmethod
    def learns_bounded(cls, settings: Settings) -> bool:
        return settings.model in ("hg", "maxent")

    def begin(self, rule: loop.UpdateRule) -> tuple[ValueGrammar, loop.UpdateRule]:
        settings, (model, kind) = self.settings, _MODELS[self.settings.model]
        negative, parsing = model == loop.OT or settings.negative, _PARSINGS[settings.parsing]
        theory = self.dataset.theory
        if (
            model == loop.MAXENT
            and parsing != loop.RANDOM
            and candidate_sets(theory, self.dataset.totals)
        ):
            parsing = loop.RIP  # all three draw a parse by its probability, and this is quickest
        values = starting_values(self.dataset, settings.bias, settings.initial, negative=negative)
        fall = math.log((settings.final_rate or settings.rate) / settings.rate)
        if self.dataset.priors:
            self.notes.append("gla does not use the priors in the files; the learner maxent does.")
        noise = 0.0 if model == loop.MAXENT else settings.noise or 0.0
        grammar = kind(theory.constraints, values, noise, negative, theory.strata)
        noise = float(max(noise, loop.LEAST_NOISE))
        return grammar, rule._replace(
            model=model,
            parsing=parsing,
            rate=float(settings.rate),
            fall=fall / max(1, settings.iterations - 1),
            floor=-math.inf if negative else 0.0,
            noise=noise,
            gap=FIXED_GAP * noise if model == loop.OT else 0.0,
        )

    def _explain_noise(self, accuracies: Floats) -> None:
        if accuracies.min() < RELIABLE:
            self.notes.append(
                "With the noise off every learnable word is right, which is the published test of "
                "success. The accuracy and the predictions are with the noise on."
            )

    def has_learned(self, predicted: Floats) -> bool:
        if self.finished:
            self._explain_noise(predicted)  # a rare word can be shaky while errors are few
        return self.finished

    def succeeded(self, accuracies: Floats) -> bool:
        """The published rule: with the noise off, every word is right."""
        grammar, heard = self.grammar, self.dataset.observations
        if not self.dataset.categorical:
            learned = super().succeeded(accuracies)
        else:
            kind = StochasticOt if self.rule.model == loop.OT else NoisyHg
            words = Targets.of(self.dataset.theory, heard)
            lexicon = {x: (p == p.max()) / (p == p.max()).sum() for x, p in grammar.lexicon.items()}
            quiet = kind(
                grammar.names, grammar.values, 0.0, grammar.negative, grammar.layers, lexicon
            )
            right = quiet.probabilities(words, self.rng).min() > ALWAYS
            learned = bool(right) and len(accuracies) == len(heard)
            if learned:
                self._explain_noise(accuracies)
        if not learned and (stuck := np.count_nonzero(self.searches[:, loop.FAILURES])):
            self.notes.append(
                f"EIP is stuck: for {stuck:,} of the forms it found no parse in "
                "all its draws, and so learned nothing more from them."
            )
        return learned
