"""What the GLA and EDCD share: their data laid out for one compiled loop, and its stopping rule."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import ClassVar

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.errors import error
from phonolearn.grammars.candidates import StackedTableaux, can_be_stacked, candidate_sets
from phonolearn.grammars.harmony import ScoringGrammar, by_input, paths_of
from phonolearn.grammars.values import ValueGrammar
from phonolearn.inference.kernels import error_driven as loop
from phonolearn.inference.kernels.conditions import contenders
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.theory import Theory
from phonolearn.learners.base import Learner
from phonolearn.learners.catalogue import LearnerSettings
from phonolearn.learners.weights import fixed_pairs, lexicon_of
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
                quantiles=loop.quantiles(),
                noise=loop.LEAST_NOISE,
            )
        )
        theory, heard = dataset.theory, dataset.observations
        self._values = self.grammar.ordered(theory.constraints)
        self._odds = self.grammar.odds(theory)
        for values in self._values:
            loop.honour(values, self.rule.fixed, self.rule.gap, 0.0)
        self._take_values()
        self.searches = np.zeros((len(heard), 2), np.int64)
        self._seed, self._errors = kernel_seed(rng), 0
        ranks = self.rule.model == loop.OT and self.rule.parsing != loop.RANDOM
        self.candidates: StackedTableaux | None = None
        """If the theory is one tableau to an input, which has a loop of its own for speed."""
        if (
            candidate_sets(theory, dataset.totals)
            if ranks
            else can_be_stacked(theory, dataset.totals)
        ):
            self.candidates = own = StackedTableaux.of(
                theory, dataset.totals, heard if ranks else None
            )
            packed = theory.cached(_last_layout)(own, self.rule.model, self.grammar.negative)
            room = loop.Scratch.of(len(theory.constraints), np.diff(own.starts).max())
            data = self._values[0], self.searches, packed, _tokens(own, dataset), self.rule, room
            self._learn: Callable[..., tuple[int, bool, int]] = partial(loop.learn, *data)
        else:
            self._learn = self._along_paths()

    def _along_paths(self) -> Callable[..., tuple[int, bool, int]]:
        from phonolearn.inference.kernels import deriving
        from phonolearn.inference.layout import data_of, graph_of

        theory, heard = self.dataset.theory, self.dataset.observations
        forms = by_input([o[:2] for o in heard])
        if isinstance(self.grammar, ScoringGrammar):
            paths = self.grammar.paths(theory, forms)
        else:
            paths = paths_of(theory, forms, ranked=True)
        if paths.lattices and self.rule.model == loop.POOLED:
            message = "Pooled marks are compared in a list, and there are too many candidates."
            raise error("too-large", message, "Use --ties permuted.")
        producer = deriving.Producer.of(self._values, self._odds, graph := graph_of(paths))
        data = producer, self.searches, graph, data_of(paths, heard), self.rule
        return partial(deriving.learn, *data)

    def _take_values(self) -> None:
        odds = self._odds / (loop.LEAST_NOISE if self.rule.demote else 1)
        lexicon = lexicon_of(self.dataset.theory, odds)
        self.grammar = replace(self.grammar, values=self._values.flatten(), lexicon=lexicon)

    @abstractmethod
    def begin(self, rule: loop.UpdateRule) -> tuple[ValueGrammar, loop.UpdateRule]:
        """The first grammar, and the rule completed."""

    def advance(self, done: int, until: int) -> int:
        done, self.finished, self._errors = self._learn(self._seed, done, until, self._errors)
        self._take_values()
        return done


def _last_layout(_: Theory) -> Callable[[StackedTableaux, int, bool], loop.PackedTableaux]:
    """The runs of one job all ask for the same."""
    return lru_cache(1)(_packed)


def _packed(candidates: StackedTableaux, model: int, negative: bool) -> loop.PackedTableaux:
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
    return loop.PackedTableaux(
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


def _tokens(candidates: StackedTableaux, dataset: Dataset) -> loop.Tokens:
    heard = dataset.observations
    forms = candidates.numbers(heard)
    parses, starts = candidates.parses(forms)
    cumulative = np.cumsum([o.frequency for o in heard], dtype=float)
    cumulative /= cumulative[-1]
    slices = np.linspace(0, 1, SLICES_PER_WORD * len(heard), endpoint=False)
    guide = cumulative.searchsorted(slices, "right")
    return loop.Tokens(
        candidates.tableau[parses[starts[:-1]]], forms, starts, parses, cumulative, guide
    )
