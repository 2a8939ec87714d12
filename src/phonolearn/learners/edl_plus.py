"""The default learner: batch EDL that hurries and does not get stuck. Not in the literature.

It first searches for a grammar that makes no error. If the data vary, or it finds none, it
maximises their likelihood instead. docs/learners.md gives the reasons for each part.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.scoring import Scorer
from phonolearn.grammars.wide import is_wide
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.learners.beliefs import long_words
from phonolearn.learners.choices import has_lexicon
from phonolearn.learners.edl import Edl
from phonolearn.learners.exact import ExactSearch
from phonolearn.learners.hardening import hardened
from phonolearn.learners.open_values import with_tendencies
from phonolearn.learners.pooled import Evidence, PooledEStep, WideEStep
from phonolearn.learners.settings import Settings
from phonolearn.theories.dataset import Dataset

FIRST_STRIDE, LONGEST_STRIDE, LONGEST_STEP = 6.0, 100.0, 1.5  # the last in log-probability
FLOOR, FINAL_FLOOR = 0.01, 1e-7
WEIGHT_KEPT, WEIGHT_GAINED = 0.97, 0.5
PLATEAU = 6  # passes without progress
PHONOTACTICS_SURE, ATTEMPTS_TRUSTING_PHONOTACTICS = 0.999, 4
FEWEST_PASSES = 200  # of the search; beyond them, as many as it can afford
SEARCH_WORK = 200_000_000  # options × words × passes
PLAIN_PASSES = 10
FEW_CONSTRAINTS = 20  # with more, the effort is what PAIRS_DRAWN allows
PAIRS_DRAWN, SMALL_POOL, SHORT_FIT = 600_000_000, 1_024, 120  # pairs × draws; draws; passes


class _Effort(NamedTuple):
    """The pools are multiples of `--samples`."""

    search_passes: int = 1_500
    passes_before_solving: int = 60
    starts: int = 8  # of the fit
    fit_passes: int = 150  # from each start, and in polishing
    patience: int = 2 * PLATEAU
    stride: float = 1  # the shortest
    pool: float = 2
    polish_pool: float = 16  # 0 for no polishing


THRIFTY = _Effort(search_passes=150, starts=2, pool=1, polish_pool=2)  # where draws are dear


class _Climb:
    """Over-relaxed EM: each option's stride grows while its steps agree, and halves when not."""

    def __init__(self, grammar: ChoiceGrammar, floor: float, shortest: float) -> None:
        self.grammar, self._floor, self._shortest = grammar, floor, shortest
        self._stride = np.full_like(grammar.p, shortest)
        self._last = np.zeros_like(grammar.p)

    def step(self, support: Floats, *, plain: bool = False) -> None:
        options, step = self.grammar.options, np.log(support)
        step -= (np.bincount(options.choice, step) / options.sizes)[options.choice]
        self._stride *= np.where(step * self._last > 0, 1.3, 0.5)
        self._stride = self._stride.clip(self._shortest, LONGEST_STRIDE)
        self._last = step
        self.move(step if plain else (step * self._stride).clip(-LONGEST_STEP, LONGEST_STEP))

    def move(self, step: Floats) -> None:
        options, p = self.grammar.options, self.grammar.scaled(np.exp(step)).p
        p = np.where(p > 0, np.maximum(p, self._floor), 0)  # so that no choice dies
        self.grammar = ChoiceGrammar(options, p / np.bincount(options.choice, p)[options.choice])


class _Plateau:
    """Notices when a cost has stopped falling."""

    def __init__(self, gain: float) -> None:
        self._gain, self._best, self._flat = gain, np.inf, 0

    def reached(self, cost: float, passes: int = PLATEAU) -> bool:
        self._flat += 1
        if cost < self._best * (1 - self._gain):
            self._best, self._flat = cost, 0
        return self._flat >= passes


def _dear(dataset: Dataset) -> bool:
    """Whether so many words are long that each draw costs a hundred times the usual."""
    return 4 * len(long_words(dataset)) > len(dataset.totals)


class EdlPlus(Edl):
    _learned = False
    _best: tuple[float, ChoiceGrammar] | None = None

    @classmethod
    def defaults(cls, dataset: Dataset, asked: Settings) -> dict[str, Any]:
        defaults = super().defaults(dataset, asked.but(exact=False))
        if is_wide(dataset.theory):
            return defaults | {"samples": 1}
        return defaults | {"samples": 2, "stop_draws": 2_000} if _dear(dataset) else defaults

    @cached_property
    def e_step(self) -> PooledEStep:
        return self._pool(1)

    def _pool(self, times: float) -> PooledEStep:
        theory, samples = self.dataset.theory, ceil(self.settings.samples * times)
        kind = WideEStep if is_wide(theory) else PooledEStep
        return kind(theory, self.dataset.observations, samples, self.threads)

    @cached_property
    def _effort(self) -> _Effort:
        full, theory = _Effort(), self.dataset.theory
        if self._thrifty:
            return THRIFTY
        if len(theory.constraints) <= FEW_CONSTRAINTS:
            return full
        passes = PAIRS_DRAWN // (self.grammar.options.pairs * SMALL_POOL)
        # So few draws hide slow progress, so a short fit makes all its passes.
        short = _Effort(starts=1, fit_passes=SHORT_FIT, patience=SHORT_FIT, stride=FIRST_STRIDE)
        if is_wide(theory):  # no draw will be flawless, so the exact search is called at once
            passes = min(max(20, 2 * passes), SHORT_FIT)
            return short._replace(
                search_passes=1,
                fit_passes=passes,
                stride=max(FIRST_STRIDE, 4 * SHORT_FIT / passes),
                pool=1,
                polish_pool=0,
            )
        fits = passes // SHORT_FIT
        return short._replace(
            search_passes=min(max(SHORT_FIT, passes) // 2, full.search_passes),
            passes_before_solving=min(1 + passes // 8, full.passes_before_solving),
            starts=min(max(1, fits // 2), full.starts),
            pool=0.5,
            polish_pool=min(fits // 3, full.polish_pool),
        )

    @cached_property
    def _thrifty(self) -> bool:
        return _dear(self.dataset)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.dataset)

    def advance(self, done: int, until: int) -> int:
        while done < until and not self.finished:
            done += 1
            self.finished = next(self._passes) and self.settings.early_stop
            if self.heartbeat:  # with many constraints, the next checkpoint may be far off
                self.heartbeat()
        return done

    def has_learned(self, predicted: Floats) -> bool:
        return self._learned

    def final_grammar(self) -> ChoiceGrammar:
        """Cut off in the middle of an attempt, it gives the best grammar that it has had."""
        return self.unbiased(self._best[1] if self._best else self.grammar)

    @cached_property
    def _passes(self) -> Iterator[bool]:
        """Makes a pass at each `next`, and says whether all the work is now done."""
        return self._script()

    def _script(self) -> Iterator[bool]:
        start = self.grammar
        # With many choices, a floor on each must still leave some draws without a slip.
        floor = min(FLOOR, 4 / max(1, start.free_parameters))
        climb = _Climb(start, FINAL_FLOOR, 1)
        if self.settings.phonotactic:
            yield from self._phonotactics(climb, self.settings.phonotactic)
        if self.dataset.categorical:
            yield from self._search(climb.grammar, floor)
        if not self._learned:
            yield from self._fit(climb.grammar, floor / 10)
        climb = _Climb(self.grammar, FINAL_FLOOR, 1)
        while True:
            self.grammar, self._best = climb.grammar, None
            yield True
            climb.step(self._evidence(climb, self.e_step.frequencies, True).support, plain=True)

    def _phonotactics(self, climb: _Climb, passes: int) -> Iterator[bool]:
        pool, plateau = self.e_step, _Plateau(0.02)
        # Each new underlying form needs a tableau, so where they are countless one sample serves.
        seed = kernel_seed(self.rng) if pool.outnumbered else None
        for _ in range(passes):
            evidence = pool.evidence(climb.grammar.p, pool.frequencies, self.rng, values_seed=seed)
            climb.step(np.where(pool.options.lexical, 1, evidence.support))
            self.grammar = climb.grammar
            yield False
            if self._thrifty and plateau.reached(-self._scorer.smoothed(evidence.predicted)):
                break

    def _evidence(
        self, climb: _Climb, weights: Floats, by_coin: bool = False, pool: PooledEStep | None = None
    ) -> Evidence:
        self.grammar = climb.grammar
        evidence = (pool or self.e_step).evidence(
            self.grammar.p, weights, self.rng, by_coin=by_coin
        )
        likelihood = self._scorer.smoothed(evidence.predicted)
        if not self._best or likelihood > self._best[0]:
            self._best = likelihood, self.grammar
        return evidence

    def _attempt(self, start: ChoiceGrammar, number: int, floor: float, stride: float) -> _Climb:
        """The first attempt begins at `start`, and the others somewhere around it."""
        climb = _Climb(start, floor, stride)
        climb.move(self.rng.normal(size=len(start.p)) * (number > 0))
        return climb

    def _search(self, start: ChoiceGrammar, floor: float) -> Iterator[bool]:
        words = len(self.dataset.observations)
        affordable = max(FEWEST_PASSES, SEARCH_WORK // (words * (2 * start.options.pairs + 100)))
        passes = min(affordable, self._effort.search_passes, self.settings.iterations * 2 // 3 + 1)
        # What phonotactics made sure of is kept, unless no lexicon seems to go with it.
        sure = np.bincount(start.options.choice, start.p > PHONOTACTICS_SURE) > 0
        strict = start.updated(np.where(sure[start.options.choice], start.p.round(), start.p))
        stubbornness = np.zeros(words)  # outlives restarts, so that each tries another way
        most_passes, exact = passes, ExactSearch(self)
        for attempt in count():
            base = strict if attempt < ATTEMPTS_TRUSTING_PHONOTACTICS or attempt % 4 > 1 else start
            climb, plateau = self._attempt(base, attempt, floor, FIRST_STRIDE), _Plateau(0.02)
            while True:
                evidence = self._evidence(climb, np.exp(stubbornness), by_coin=attempt % 2 == 1)
                if evidence.flawless.size:
                    found = self.targets, self.unbiased(base), climb.grammar.p, evidence.flawless
                    if self.makes_no_error(grammar := hardened(self.dataset, *found, self.rng)):
                        return self._finish(exact, grammar, self.unbiased(base))
                climb.step(evidence.support)
                stubbornness = WEIGHT_KEPT * stubbornness + WEIGHT_GAINED * (1 - evidence.predicted)
                yield False
                passes -= 1
                last = passes <= 0 and most_passes < self.settings.iterations * 2 // 3
                if last or most_passes - passes == self._effort.passes_before_solving:
                    starts = self.unbiased(strict), self.unbiased(start)
                    if solved := exact.solution(starts, thorough=last):
                        self.notes.append("The exact search of `solve` found this grammar.")
                        return self._finish(exact, solved, starts[0])
                if passes <= 0 or exact.impossible:
                    return None
                if plateau.reached(1 - evidence.predicted.mean()):
                    break
        return None

    def _finish(self, exact: ExactSearch, grammar: ChoiceGrammar, start: ChoiceGrammar) -> None:
        self.grammar, self._learned, self.heard_bias = grammar, True, None
        if has_lexicon(self.dataset):
            faithful = exact.faithful(
                grammar,
                (start, ChoiceGrammar.initial(self.dataset.theory, fixed=self.dataset.fixed)),
            )
            self.grammar = with_tendencies(self.dataset, faithful or grammar)

    def _fit(self, start: ChoiceGrammar, floor: float) -> Iterator[bool]:
        frequencies, scorer, effort = self.e_step.frequencies, self._scorer, self._effort
        perfect = scorer.log_likelihood(scorer.observed)

        def climbing(
            climb: _Climb, pool: PooledEStep, by_coin: bool, patience: int
        ) -> Iterator[bool]:
            plateau = _Plateau(0.005)
            for _ in range(effort.fit_passes):
                evidence = self._evidence(climb, frequencies, by_coin, pool)
                climb.step(evidence.support)
                yield False
                if plateau.reached(perfect - scorer.smoothed(evidence.predicted), patience):
                    break

        pool = self._pool(effort.pool)
        for attempt in range(effort.starts):
            climb = self._attempt(start, attempt, floor, effort.stride)
            yield from climbing(climb, pool, attempt % 2 == 1, effort.patience)
        by_coin = effort.polish_pool > 0  # which is too noisy for a small pool
        climb = _Climb(self.final_grammar(), FINAL_FLOOR if by_coin else floor, 1)
        if self.heard_bias is not None:
            self.heard_bias = self._best = None
        if by_coin:
            pool = self._pool(effort.polish_pool)
            yield from climbing(climb, pool, True, 4 * PLATEAU)
        last = []
        for _ in range(PLAIN_PASSES):
            climb.step(self._evidence(climb, frequencies, by_coin, pool).support, plain=True)
            last.append(climb.grammar.p)
            yield False
        self.grammar = ChoiceGrammar(start.options, np.mean(last, axis=0))  # less noisy than one
