"""Nazarov & Jarosz (2017): EDPL and the Naive Parameter Learner on 280 stress systems."""

from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import product
from statistics import median
from time import process_time
from typing import cast

import numpy as np

from phonolearn.data.words import Observation
from phonolearn.errors import error
from phonolearn.experiments.trials import Runner, Trial
from phonolearn.experiments.workers import Progress
from phonolearn.grammars.base import Grammar
from phonolearn.inference.candidates import State
from phonolearn.learners.base import learner_class, resolve
from phonolearn.learners.settings import Settings
from phonolearn.replications.replication import Finding, Replication, grouped, percent
from phonolearn.results.tables import Row
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.decisions import Decision
from phonolearn.theories.stress_parameters import PARAMETERS, StressParameters

WORDS = tuple(
    " ".join(word)
    for length in range(3, 7)
    for word in product(("CV", "CVC", "CVV"), repeat=length)
)
SYSTEMS = range(1, 281)
MEASURES = ("runs", "systems in some run", "systems in every run", "median iterations")
_EDPL = {"learner": "edl-online", "samples": 50, "iterations": 100_000, "every": 100}
_NPL = {"learner": "npl", "iterations": 10_000_000}
PUBLISHED = {
    "EDPL": (_EDPL, (94.7, 95.7, 92.1, 200)),
    "NPL, no batch": (_NPL | {"batch": 0}, (0.8, 1.1, 0.7, 200_000)),
    "NPL, batch 5": (_NPL | {"batch": 5}, (6.3, 8.9, 3.6, 70_000)),
    "NPL, batch 10": (_NPL | {"batch": 10}, (5.3, 8.6, 4.3, 4_100)),
}


@cache
def stress_systems() -> tuple[StressParameters, dict[tuple[str, ...], list[tuple[int, ...]]]]:
    """The theory, and each way in which it stresses `WORDS` with the settings that do so."""
    theory = StressParameters()
    settings = list(product((0, 1), repeat=len(PARAMETERS)))
    values = np.array(settings, bool).T

    @lru_cache(maxsize=2_000)
    def said(successor: State) -> np.ndarray:
        if isinstance(successor, str):
            return np.array(successor, object)
        step = cast(Decision, successor).step
        return np.where(values[step.parameter], said(step.successors[1]), said(step.successors[0]))

    systems: dict[tuple[str, ...], list[tuple[int, ...]]] = {}
    columns = [said(theory.start(word)).tolist() for word in WORDS]
    for setting, forms in zip(settings, zip(*columns, strict=True), strict=True):
        systems.setdefault(forms, []).append(setting)
    return theory, systems


@lru_cache(maxsize=4)
def stress_system(number: int) -> Dataset:
    """The 1,080 words of one system. Systems are numbered from 1, by their first settings."""
    if number not in SYSTEMS:
        raise error("no-language", f"There is no system {number}.", "They run from 1 to 280.")
    theory, systems = stress_systems()
    return Dataset(theory, tuple(map(Observation, WORDS, list(systems)[number - 1], strict=True)))


def _within_reach(system: int, grammar: Grammar) -> bool:
    """EDPL never revives a value whose probability is 0, so without this it can only fail."""
    possible = np.reshape([*grammar.numbers.values()], (-1, 2)) > 0
    settings = list(stress_systems()[1].values())[system - 1]
    return bool(possible[np.arange(len(possible)), settings].all(axis=1).any())


@dataclass(frozen=True)
class _Convergence(Trial):
    """Only whether and when a run stops: a trace of 1,080 words would cost more than learning."""

    def __call__(self, threads: int = 1, progress: Progress | None = None) -> Row:
        dataset, began = self.dataset(), process_time()
        settings = resolve(self.settings, dataset)
        rng = np.random.default_rng(settings.seed).spawn(1)[0]
        learner = learner_class(settings.learner)(dataset, settings.own(), rng)
        done, learned, gap = 0, False, settings.every or settings.iterations
        while done < settings.iterations and not learned:
            done = learner.advance(done, done + gap)
            learned = learner.has_learned(np.ones(1))  # no estimate, so the full test is made
            if not _within_reach(self.labels["system"], learner.grammar):
                break
        seconds = process_time() - began
        return {**self.labels, "success": learned, "iterations": done, "seconds": seconds}


def _cells(name: str, rows: list[Row]) -> list[Finding]:
    systems = [[row["success"] for row in group] for group in grouped(rows, "system").values()]
    costs = [row["iterations"] for row in rows if row["success"]]
    measured = (
        percent(row["success"] for row in rows),
        percent(map(any, systems)),
        percent(map(all, systems)),
        median(costs) if costs else None,
    )
    cells = zip(MEASURES, PUBLISHED[name][1], measured, strict=True)
    return [Finding(f"{name}: {measure}", published, found) for measure, published, found in cells]


def trials(name: str, *, runs: int, seed: int) -> list[Trial]:
    """`runs` trials on each system, for one of the `PUBLISHED` learners."""
    settings = Settings.of({**PUBLISHED[name][0], "rate": 0.1, "runs": runs, "seed": seed})
    each = (
        _Convergence({"name": name, "system": n}, partial(stress_system, n), settings)
        for n in SYSTEMS
    )
    return [run for trial in each for run in trial.repeated()]


def reproduce(runner: Runner, *, quick: bool, seed: int) -> Replication:
    runs, names = (1, ["EDPL"]) if quick else (10, list(PUBLISHED))
    rows = runner.rows([trial for name in names for trial in trials(name, runs=runs, seed=seed)])
    return Replication(
        f"Nazarov & Jarosz (2017): percent learned of 280 stress systems, {runs} run(s) each",
        tuple(
            cell for name, group in grouped(rows, "name").items() for cell in _cells(name, group)
        ),
        seed,
        (
            "The stress theory, the success test and the batch counters are reconstructions.",
            "A run succeeds when, at a multiple of 100 data, 100 drawn grammars make no error.",
        ),
    )
