"""From a dataset and settings to a result."""

import platform
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numba
import numpy as np

from phonolearn.analysis.diagnosis import Diagnosis, diagnose, find_conflict
from phonolearn.analysis.screening import screen
from phonolearn.data.arrays import Numbered
from phonolearn.errors import Location, Problem, error, raise_errors
from phonolearn.experiments.workers import Progress, Shipped, Workers
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.theory import Theory
from phonolearn.learners.base import Learner, learner_class, resolve
from phonolearn.learners.beliefs import with_fixed
from phonolearn.learners.exceptions import WithExceptions
from phonolearn.learners.fitting import fit
from phonolearn.learners.settings import Settings
from phonolearn.results.lexicon import entries, with_entries
from phonolearn.results.predictions import evaluate, refuse_other_theory
from phonolearn.results.result import Result, Run
from phonolearn.results.trace import Curves, Trace
from phonolearn.results.wording import wrong_inputs
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.indexed import indexed_like
from phonolearn.theories.shapes import pooled, shape_of, shaped

# Kinds of problem: forms that no grammar gives, and forms that only weights can give.
NO_GRAMMAR, NO_RANKING = {"no-parse"}, {"bounded", "unreachable"}


@dataclass(frozen=True)
class Task:
    """A dataset that has been screened, with complete settings: all that a run needs but a seed."""

    dataset: Dataset
    learnable: Dataset
    test: Dataset | None
    settings: Settings
    problems: tuple[Problem, ...]
    whole: bool
    """Whether every observation is among those that are `learnable`."""

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, test: Dataset | None = None) -> Task:
        where = Location(", ".join(dataset.files))
        if not dataset.observations:
            remedy = "Add a list of words, or give the forms that are heard a frequency above 0."
            raise error("no-data", "There is nothing to learn from.", remedy, where)
        dataset = with_fixed(dataset, settings.fix)
        screened = screen(dataset)
        problems = [*dataset.problems, *screened]
        if test is not None:
            refuse_other_theory(dataset.theory, test)
            problems += [*test.problems, *screen(test)]
        raise_errors(problems)
        learnable = pooled(dataset) if _by_shape(settings) else dataset
        settings = resolve(settings, learnable)
        unlearnable = NO_GRAMMAR | NO_RANKING
        if learner_class(settings.learner).learns_bounded(settings):
            problems = [_with_weights(problem, settings) for problem in problems]
            unlearnable = NO_GRAMMAR
        pairs = ((p.input or "", p.overt or "") for p in screened if p.kind in unlearnable)
        lost = {shape_of(dataset.theory, *pair) for pair in pairs}
        kept = tuple(
            o
            for o in learnable.observations
            if not lost or shape_of(dataset.theory, *o[:2]) not in lost
        )
        if not kept:
            message = "No observed form can be learned, so the grammar stays as it began."
            problems.append(Problem("no-data", message, "Add constraints.", where, "warning"))
            settings = settings.but(iterations=0)
        learnable = replace(learnable, observations=kept) if lost and kept else learnable
        if settings.cross_validate:
            settings, note = _with_best_sigma(learnable, settings)
            problems.append(note)
        return cls(dataset, learnable, test, settings, tuple(dict.fromkeys(problems)), not lost)

    def run(self, seed: int, *, threads: int = 1, progress: Progress | None = None) -> Run:
        began = time.process_time()
        learning, predicting = np.random.default_rng(seed).spawn(2)
        settings, cap = self.settings, self.settings.iterations or 1
        kind: Any = WithExceptions if settings.exceptions else learner_class(settings.learner)
        learner: Learner = kind(self.learnable, settings.own(), learning, threads)
        test = self.test if self.test is not None and self.test.observations else None
        pairs = [(d.theory, Curves.watched(d)) for d in (self.dataset, test) if d]
        watched, rows = zip(
            *(_watched(*pair, by_shape=_by_shape(settings)) for pair in pairs), strict=True
        )
        course = fit(learner, list(watched), progress and (lambda done: progress(done / cap)))
        grammar, seconds = learner.final_grammar(), time.process_time() - began

        grown = None if learner.dataset.theory is self.dataset.theory else learner.dataset.theory

        def adapted(dataset: Dataset) -> Dataset:
            return (
                replace(dataset, theory=indexed_like(grown, dataset.theory)) if grown else dataset
            )

        training = evaluate(grammar, heard := adapted(self.dataset), predicting, threads)
        lexicon, tested = entries(heard, grammar, training), None
        training = with_entries(training, heard.theory, grammar, lexicon)
        if self.test:
            tested = evaluate(grammar, held := adapted(self.test), predicting, threads)
            tested = with_entries(tested, held.theory, grammar, lexicon)
        accuracies = np.array(list(training.accuracies().values()))
        checkpoints = course.checkpoints
        seen, held_out = np.hsplit(
            np.array([c.predicted for c in checkpoints]), [len(watched[0].inputs)]
        )
        return Run(
            seed=seed,
            success=(course.learned and self.whole) or learner.succeeded(accuracies),
            iterations=course.iterations,
            grammar=grammar,
            training=training,
            test=tested,
            trace=Trace(
                tuple(c.iteration for c in checkpoints),
                Curves.of(self.dataset, seen[:, rows[0]]),
                Curves.of(test, held_out[:, rows[1]]) if test else None,
                {name: [c.numbers[name] for c in checkpoints] for name in checkpoints[0].numbers},
            ),
            notes=tuple(learner.notes),
            theory=grown,
            lexicon=lexicon,
            seconds=seconds,
        )

    def _diagnosis(self, runs: Sequence[Run]) -> Diagnosis | None:
        failed = not all(run.success for run in runs)
        if not self.dataset.categorical:
            # Among many words, a few in conflict leave the mean high enough for success.
            failed = failed or all(wrong_inputs(run.training) for run in runs)
        elif not learner_class(self.settings.learner).learns_bounded(self.settings):
            return diagnose(self.dataset) if failed else None
        return find_conflict(self.dataset) if failed else None

    def result(self, runs: Sequence[Run]) -> Result:
        """The runs together, with a diagnosis if one of them failed."""
        return Result(
            self.dataset,
            self.settings,
            tuple(runs),
            self.test,
            self.problems,
            self._diagnosis(runs),
            environment={
                "python": platform.python_version(),
                "numpy": np.__version__,
                "numba": numba.__version__,
            },
        )


def _with_best_sigma(dataset: Dataset, settings: Settings) -> tuple[Settings, Problem]:
    """The settings with the prior that cross-validation chooses, and a note that says so."""
    from phonolearn.experiments.selection import held_out_fits

    fits = held_out_fits(dataset, settings)
    best = max(fits, key=fits.__getitem__)
    listed = "; ".join(f"{sigma:g}: {score:,.2f}" for sigma, score in fits.items())
    message = f"Cross-validation chose --sigma {best:g}. "
    message += f"The held-out log-likelihood for each sigma was {listed}."
    note = Problem("cross-validation", message, severity="note")
    return settings.but(sigma=best, cross_validate=False), note


def _with_weights(problem: Problem, settings: Settings) -> Problem:
    """A form that no ranking gives is still named, though weights may give it a share."""
    if problem.kind not in NO_RANKING:
        return problem
    if settings.negative or "harmonically bounded" not in problem.message:
        return replace(problem, remedy="Weights may still give it.", severity="note")
    remedy = "No weights of 0 or more put it ahead of that rival. If it should be, add a "
    return replace(problem, remedy=remedy + "constraint that favours it, or use --negative.")


def _by_shape(settings: Settings) -> bool:
    """Exceptions and propensities belong to words, and not to their shapes."""
    return not (settings.exceptions or settings.propensity)


def _watched(
    theory: Theory, pairs: tuple[Sequence[str], ...], *, by_shape: bool
) -> tuple[Targets, list[int]]:
    """The targets that stand for some inputs and overt forms, and the one for each of those."""
    distinct = Numbered[tuple[str, str]]()
    inputs, overt = shaped(theory, *pairs) if by_shape else pairs
    rows = [distinct.add(pair) for pair in zip(inputs, overt, strict=True)]
    return Targets(theory, *zip(*distinct.items, strict=True)), rows


def seeds(first: int, runs: int) -> list[int]:
    """A seed for each run. Those after the first are hashed, so seeds 1 and 2 share no runs."""
    return [first, *(np.random.SeedSequence(first).generate_state(runs - 1) >> 1).tolist()]


def _run(
    task: Callable[[], Task], seed: int, threads: int = 1, progress: Progress | None = None
) -> Run:
    return task().run(seed, threads=threads, progress=progress)


def learn_task(task: Task, workers: Workers, progress: Progress | None = None) -> Result:
    shipped = Shipped(task)
    jobs = [partial(_run, shipped, seed) for seed in seeds(task.settings.seed, task.settings.runs)]
    return task.result(workers.map(jobs, progress))
