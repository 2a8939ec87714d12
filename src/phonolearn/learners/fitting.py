"""The loop around every learner: advance, look, record, and stop when it is time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.errors import error
from phonolearn.grammars.scoring import Scorer
from phonolearn.inference.evaluator import Targets
from phonolearn.learners.base import Learner
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.indexed import indexed_like

MOST_CHECKPOINTS = 100  # unless --every asks for more
MOST_TRACE_CELLS = 50_000_000
SETTLED = 1e-4  # a smaller gain in log-likelihood per token is no gain


class Checkpoint(NamedTuple):
    iteration: int
    predicted: Floats  # for each of the watched (input, overt) pairs
    numbers: dict[str, float]  # `Grammar.numbers`


@dataclass(frozen=True)
class Fit:
    iterations: int
    learned: bool  # whether the learner's stopping rule for categorical data ended the run
    checkpoints: list[Checkpoint]


def schedule(learner: Learner) -> Iterator[int]:
    """The iterations to look at: close together at first, when most changes."""
    cap, every = learner.settings.iterations, learner.settings.every
    longest = max(learner.longest_gap, cap // (10 * MOST_CHECKPOINTS))
    iteration = 0
    while iteration < cap:
        yield iteration
        if every:
            iteration += every
        elif iteration < 3 * longest:
            iteration += max(1, iteration // 3)
        else:
            iteration += longest - iteration % longest
    yield cap


def fit(
    learner: Learner,
    watched: list[Targets],
    progress: Callable[[int], None] | None = None,
) -> Fit:
    """Run a learner to its end, tracing the `watched` pairs, among which are its observations."""
    dataset, settings = learner.dataset, learner.settings
    _refuse_huge_trace(settings.iterations, settings.every, watched)
    own, scorer = _positions(dataset, watched[0]), Scorer(dataset)
    # Looking must not disturb learning, so it has random numbers of its own. They are the same
    # each time, so that curves move only when the grammar does, and meet no new tableaux otherwise.
    looking = learner.rng.spawn(1)[0]
    unused = looking.bit_generator.state
    checkpoints: list[Checkpoint] = []
    theory, first_watched = dataset.theory, watched
    done, learned, best, best_at, recorded_at = 0, False, -np.inf, 0, 0
    learner.heartbeat = progress and (lambda: progress(done))
    for until in schedule(learner):
        if until:
            done = learner.advance(done, until)
        if learner.dataset.theory is not theory:  # it has found exceptions
            theory = learner.dataset.theory
            watched = [replace(t, theory=indexed_like(theory, t.theory)) for t in first_watched]
        grammar, threads, looking.bit_generator.state = learner.grammar, learner.threads, unused
        predicted = np.concatenate(
            [grammar.probabilities(t, looking, threads=threads) for t in watched]
        )
        if progress:
            progress(done)
        stop = learner.finished
        if settings.early_stop and dataset.categorical:
            learned = learner.has_learned(predicted[own])
        elif settings.early_stop and learner.patience:
            likelihood = scorer.smoothed(predicted[own]) / dataset.tokens
            if likelihood > best + SETTLED or done <= learner.warm_up:
                best, best_at = likelihood, done
            stop |= done - best_at >= learner.patience
        last = stop or learned or until == settings.iterations
        # A long run is tested more often than it is recorded, to keep its trace small.
        if last or settings.every or done - recorded_at >= done // MOST_CHECKPOINTS * 5:
            checkpoints.append(Checkpoint(done, predicted, grammar.numbers))
            recorded_at = done
        if last:
            break
    return Fit(done, learned, checkpoints)


def _positions(dataset: Dataset, targets: Targets) -> list[int]:
    position = {pair: n for n, pair in enumerate(zip(targets.inputs, targets.overt, strict=True))}
    return [position[o.input, o.overt] for o in dataset.observations]


def _refuse_huge_trace(iterations: int, every: int | None, watched: list[Targets]) -> None:
    forms = sum(len(targets.inputs) for targets in watched)
    if every and iterations // every * (forms + 50) > MOST_TRACE_CELLS:
        message = f"A trace at every {every:,} of {iterations:,} iterations would be too large."
        raise error("too-large", message, "Use a larger --every.")
