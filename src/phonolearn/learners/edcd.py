"""Error-Driven Constraint Demotion with Robust Interpretive Parsing (Tesar & Smolensky 2000)."""

from dataclasses import replace
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.grammars.harmony import PooledStrata
from phonolearn.grammars.values import StochasticOt, ValueGrammar
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels import error_driven as loop
from phonolearn.learners.base import ALWAYS
from phonolearn.learners.catalogue import EdcdSettings
from phonolearn.learners.error_driven import ErrorDriven
from phonolearn.learners.settings import Settings
from phonolearn.learners.weights import refuse_unranked, starting_values
from phonolearn.theories.dataset import Dataset

DATA_PER_WORD = 100


class Edcd(ErrorDriven):
    """Strata are whole numbers. An error demotes what favours the loser to just below the highest
    constraint that favours the parse."""

    period, most_errors = 10, 0
    settings: EdcdSettings

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        refuse_unranked(dataset, "edcd")
        iterations = max(EdcdSettings.iterations, DATA_PER_WORD * len(dataset.observations))
        return super().defaults(dataset, asked) | {"iterations": iterations}

    def begin(self, rule: loop.UpdateRule) -> tuple[ValueGrammar, loop.UpdateRule]:
        if not self.dataset.categorical:
            self.notes.append("edcd cannot settle on variable data: this is its last hierarchy.")
        pooled = self.settings.ties == "pooled"
        strata = _numbered(starting_values(self.dataset, self.settings.bias, 0.0, negative=True))
        grammar = (PooledStrata if pooled else StochasticOt)(
            self.dataset.theory.constraints, strata, layers=self.dataset.theory.strata
        )
        return grammar, rule._replace(
            model=loop.POOLED if pooled else loop.OT, demote=True, gap=1.0
        )

    def advance(self, done: int, until: int) -> int:
        done = super().advance(done, until)
        self.grammar = replace(
            self.grammar,
            values=np.ravel([*map(_numbered, self.grammar.ordered(self.grammar.names))]),
        )
        return done

    def has_learned(self, predicted: Floats) -> bool:
        return False  # it stops when it makes no error, which with pooled marks is not enough

    def succeeded(self, accuracies: Floats) -> bool:
        """Every word is right, under every ranking that the hierarchy allows."""
        if not (self.dataset.categorical and accuracies.min() > ALWAYS):
            return False
        own = self.grammar
        permuted = StochasticOt(own.names, own.values, layers=own.layers, lexicon=own.lexicon)
        words = Targets.of(self.dataset.theory, self.dataset.observations)
        if (
            self.settings.ties == "permuted"
            or permuted.probabilities(words, self.rng).min() > ALWAYS
        ):
            return True
        self.notes.append(
            "The words come out right only because the marks in a stratum are added up: some "
            "ranking that this hierarchy allows gets one wrong. Try --ties permuted."
        )
        return False


def _numbered(values: Floats) -> Floats:
    """The same strata, numbered from 1 for the lowest."""
    return np.unique(values, return_inverse=True)[1].astype(np.float64) + 1
