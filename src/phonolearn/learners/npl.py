"""The Naive Parameter Learner (Yang 2002): reward or punish every setting that was just used."""

from bisect import bisect
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.errors import error
from phonolearn.inference.candidates import State
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.inference.kernels.npl import LEAST_RATE, WIDTH, hear
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.learners.catalogue import NplSettings
from phonolearn.learners.choices import ChoiceLearner, has_lexicon
from phonolearn.learners.enumeration import AllSettings
from phonolearn.learners.settings import Settings
from phonolearn.theories.dataset import Dataset

TEST_EVERY = 100
SLOW_CAP = 100_000  # iterations, outside the kernel


def _fits_kernel(dataset: Dataset, rate: float) -> bool:
    sizes = [len(parameter.values) for parameter in dataset.theory.parameters]
    few = set(sizes) == {2} and len(sizes) <= WIDTH
    return few and not has_lexicon(dataset) and rate >= LEAST_RATE


class Npl(ChoiceLearner):
    """It has the grammar and the stopping rule of EDL, but no E-step: a reward is 1 or 0.

    With a `batch`, each value counts its matches less its mismatches, and moves only when the
    count reaches ± the batch. That is our reconstruction of Pearl (2011).
    """

    online = True
    longest_gap = 1_000_000  # it tests itself, so checkpoints serve only the trace
    settings: NplSettings

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        if dataset.theory.strata:
            message = "npl sets parameters, and this theory has a ranking."
            raise error("bad-setting", message, "Choose another --learner.")
        defaults = super().defaults(dataset, asked)
        fast = _fits_kernel(dataset, asked.rate or defaults["rate"])
        return defaults if fast else defaults | {"iterations": SLOW_CAP}

    @cached_property
    def counts(self) -> Ints:
        """(options,)"""
        return np.zeros(self.grammar.options.count, np.int64)

    @cached_property
    def _ends(self) -> Floats:
        """Where each word's share ends, out of the number of words."""
        ends = np.cumsum([observation.frequency for observation in self.dataset.observations])
        return ends / ends[-1] * len(ends)

    @cached_property
    def _starts(self) -> list[State]:
        return [self.dataset.theory.start(input) for input in self.targets.inputs]

    @cached_property
    def _table(self) -> tuple[Bits, NDArray[np.bool_], Floats, Ints]:
        settings, ends = self.dataset.theory.cached(AllSettings), self._ends
        says = settings.saying(self.targets)
        guide = ends.searchsorted(np.arange(len(ends)), side="right")
        return says, settings.unpacked(np.bitwise_and.reduce(says)), ends, guide

    def advance(self, done: int, until: int) -> int:
        settings = self.settings
        stops = settings.early_stop and self.dataset.categorical
        step = self._in_kernel if _fits_kernel(self.dataset, settings.rate) else self._one_by_one
        test_every = (settings.every or TEST_EVERY) if stops else 0
        return step(done, until, float(settings.rate), settings.batch or 1, test_every)

    def has_learned(self, predicted: Floats) -> bool:
        return self.finished

    def _in_kernel(self, done: int, until: int, rate: float, batch: int, test_every: int) -> int:
        size, cells = len(self.counts) // 2, np.ones((4, WIDTH), np.float32)
        p, counts = cells[0, :size], cells.view(np.int32)[2:]
        p += self.grammar.p[1::2]
        cells[1], counts[:] = rate, batch
        counts[:, :size] += self.counts.reshape(size, 2).T
        test = (self.settings.stop_draws, test_every) if test_every else (0, until)
        done, self.finished = hear(
            cells.view(np.uint64), *self._table, batch, *test, done, until, kernel_seed(self.rng)
        )
        self.counts, second = counts[:, :size].T.ravel() - np.int64(batch), p.astype(float) - 1
        self.grammar = self.grammar.updated(np.column_stack([1 - second, second]).ravel())
        return done

    def _one_by_one(self, done: int, until: int, rate: float, batch: int, test_every: int) -> int:
        """The same for any parameters. What a punished value loses, the others share equally."""
        theory, starts = self.dataset.theory, self.grammar.options.starts.tolist()
        p, counts = self.grammar.p.tolist(), self.counts.tolist()
        produce = theory.cached(Derivations).produce
        while done < until and not self.finished:
            word = bisect(self._ends, self.rng.random() * len(self._ends))
            parameters, drawn = theory.parameters_of(self.targets.inputs[word]), {}
            for n, chance in zip(
                parameters, self.rng.random(len(parameters)).tolist(), strict=True
            ):
                drawn[n] = starts[n]
                while drawn[n] + 1 < starts[n + 1] and (chance := chance - p[drawn[n]]) >= 0:
                    drawn[n] += 1
            setting = CategoricalGrammar((), {n: option - starts[n] for n, option in drawn.items()})
            said, _ = produce(self.targets.inputs[word], self._starts[word], setting)
            match = self.targets.overt[word] in said
            for n, option in drawn.items():
                counts[option] += 1 if match else -1
                if abs(counts[option]) == batch and (others := starts[n + 1] - starts[n] - 1):
                    counts[option] = 0
                    for each in range(starts[n], starts[n + 1]):
                        reward = each == option if match else (each != option) / others
                        p[each] += rate * (reward - p[each])
            done += 1
            testing = test_every and done % test_every == 0
            if testing or done == until:
                self.grammar, self.counts = self.grammar.updated(np.array(p)), np.array(counts)
                self.finished = bool(testing) and self.makes_no_error(self.grammar)
        return done
