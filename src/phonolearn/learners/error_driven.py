"""What the GLA and EDCD share: their data laid out for one compiled loop, and its stopping rule."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.grammars.candidates import StackedTableaux
from phonolearn.grammars.values import ValueGrammar
from phonolearn.inference.kernels import error_driven as loop
from phonolearn.inference.kernels.conditions import contenders
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.theory import Theory
from phonolearn.learners.base import Learner
from phonolearn.learners.catalogue import LearnerSettings
from phonolearn.learners.weights import fixed_pairs
from phonolearn.theories.dataset import Dataset

SLICES_PER_WORD = 16


class ErrorDriven(Learner):
    """Stops when `period` data bring at most `most_errors`, and without noise all is right."""

    period: ClassVar[int]
    most_errors: ClassVar[int]
    online = True
    longest_gap = 50_000  # the loop tests for success by itself, so these are only for the trace
    grammar: ValueGrammar

    def __init__(
        self,
        dataset: Dataset,
        settings: LearnerSettings,
        rng: np.random.Generator,
        threads: int = 1,
    ) -> None:
        super().__init__(dataset, settings, rng, threads)
        stops = settings.early_stop and dataset.categorical
        self.grammar, self.rule = self.begin(
            loop.UpdateRule(
                fixed=fixed_pairs(dataset),
                period=self.period,
                most_errors=self.most_errors if stops else -1,
                quantiles=_quantiles(),
                noise=loop.LEAST_NOISE,
            )
        )
        ranks = self.rule.model == loop.OT and self.rule.parsing != loop.RANDOM
        heard = dataset.observations if ranks else None
        self.candidates = StackedTableaux.of(dataset.theory, dataset.totals, heard)
        self._values = self.grammar.values.copy()
        loop.honour(self._values, self.rule.fixed, self.rule.gap, 0.0)
        self.grammar = replace(self.grammar, values=self._values.copy())
        layout = dataset.theory.cached(_last_layout)
        self._rivals = layout(self.candidates, self.rule.model, self.grammar.negative)
        self._words = _words(self.candidates, dataset)
        self.searches = np.zeros((len(dataset.observations), 2), np.int64)
        self._room = loop.Scratch.of(len(self._values), np.diff(self.candidates.starts).max())
        self._seed, self._errors = kernel_seed(rng), 0

    @abstractmethod
    def begin(self, rule: loop.UpdateRule) -> tuple[ValueGrammar, loop.UpdateRule]:
        """The first grammar, and the rule completed."""

    def advance(self, done: int, until: int) -> int:
        data = self._values, self.searches, self._rivals, self._words, self.rule, self._room
        done, self.finished, self._errors = loop.learn(*data, self._seed, done, until, self._errors)
        self.grammar = replace(self.grammar, values=self._values.copy())
        return done


@cache
def _quantiles() -> Floats:
    count, inverse = 2**loop.QUANTILE_BITS, NormalDist().inv_cdf
    half = np.array([inverse((n + 0.5) / count) for n in range(count // 2)])
    return np.concatenate([half, -half])


def _last_layout(_: Theory) -> Callable[[StackedTableaux, int, bool], loop.Rivals]:
    """The runs of one job all ask for the same."""
    return lru_cache(1)(_rivals)


def _rivals(candidates: StackedTableaux, model: int, negative: bool) -> loop.Rivals:
    violations, rows = candidates.violations, np.arange(len(candidates.form))
    if model == loop.HG:
        rows = candidates.distinct if negative else candidates.unbounded
    elif model == loop.POOLED:
        rows = np.flatnonzero(candidates.can_win)
    size, blocks = {loop.OT: 64, loop.POOLED: 1}.get(model, loop.BLOCK), []
    for first, end in pairwise(rows.searchsorted(candidates.starts)):
        own = rows[first:end]
        if model == loop.OT:
            own = own[[tied[0] for tied in contenders(violations[own])]]
        padded = np.arange(math.ceil(len(own) / size) * size)
        blocks.append(own[np.minimum(padded, len(own) - 1)].reshape(-1, size))
    members = np.concatenate(blocks)
    return loop.Rivals(
        np.cumsum([0, *map(len, blocks)]),
        members.ravel(),
        _levels(violations, members if model == loop.OT else members[:0]),
        violations[members if model >= loop.HG else members[:0]].swapaxes(1, 2).copy(),
        candidates.twins,
        candidates.alike,
        violations,
        candidates.form,
    )


def _levels(violations: Floats, members: Ints) -> Bits:
    """(blocks, constraints, levels): a bit for each member with the fewest marks, the next..."""
    levels = np.zeros((len(members), violations.shape[1], 0), np.uint64)
    padding = np.diff(members, prepend=-1) == 0
    marks = np.where(padding[:, None], np.inf, violations[members].swapaxes(1, 2))
    while (left := marks < np.inf).any():
        fewest = np.ascontiguousarray(left & (marks == marks.min(axis=2, keepdims=True)))
        bits = np.packbits(fewest, axis=2, bitorder="little").view("<u8")
        levels, marks[fewest] = np.concatenate([levels, bits], axis=2), np.inf
    return levels


def _words(candidates: StackedTableaux, dataset: Dataset) -> loop.Words:
    heard = dataset.observations
    forms = candidates.numbers(heard)
    parses, starts = candidates.parses(forms)
    cumulative = np.cumsum([o.frequency for o in heard], dtype=float)
    cumulative /= cumulative[-1]
    slices = np.linspace(0, 1, SLICES_PER_WORD * len(heard), endpoint=False)
    guide = cumulative.searchsorted(slices, "right")
    return loop.Words(
        candidates.tableau[parses[starts[:-1]]], forms, starts, parses, cumulative, guide
    )
