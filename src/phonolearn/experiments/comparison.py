"""Several learners, or several sets of constraints, on the same data over many seeds."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, permutations, product
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonolearn.data.files import write_files
from phonolearn.data.rankings import split_names
from phonolearn.data.text import typed
from phonolearn.errors import InputError, Problem, error
from phonolearn.experiments.folds import split
from phonolearn.experiments.learning import Task
from phonolearn.experiments.plan import refuse_many
from phonolearn.experiments.selection import Model, likelihood_ratio, smallest_set, with_constraints
from phonolearn.experiments.summaries import entrant_summary, groups, welch
from phonolearn.experiments.trials import Runner, Trial, fingerprint_of
from phonolearn.experiments.workers import Shipped
from phonolearn.learners.base import learner_class, resolve
from phonolearn.learners.catalogue import LEARNERS
from phonolearn.learners.settings import Settings
from phonolearn.results.result import Result
from phonolearn.results.tables import Row, frame, to_csv
from phonolearn.theories.dataset import Dataset

if TYPE_CHECKING:
    from pandas import DataFrame

TABLES = ("summary", "runs", "held_out", "tests", "likelihood_ratio_tests")
_NOT_FITTED = ("random", "edcd")  # their likelihood is no attempt at a maximum
_TESTED = ("success", "data", "log_likelihood")


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. `table` gives any of its tables as a pandas data frame.

    Attributes
    ----------
    summary
        A row for each learner with each set of constraints.
    runs, held_out
        A row for each run, and for each run on a fold.
    tests, likelihood_ratio_tests
        A row for each test between learners, and between nested sets of constraints.
    smallest
        The adequate set of fewest constraints, if it was asked for.
    """

    summary: list[Row]
    runs: list[Row]
    held_out: list[Row]
    tests: list[Row]
    likelihood_ratio_tests: list[Row]
    smallest: Row | None
    seed: int
    folds: int
    fold_unit: str | None  # "inputs" or "tokens"
    problems: tuple[Problem, ...]

    def table(self, name: str = "summary") -> DataFrame:
        return frame({table: getattr(self, table) for table in TABLES}, name)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"problems": [problem.to_json() for problem in self.problems]}

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write a CSV file for each table."""
        files = {Path(folder) / f"{name}.csv": to_csv(getattr(self, name)) for name in TABLES}
        return write_files(files, overwrite=overwrite)

    def __repr__(self) -> str:
        return f"<Comparison: {len(self.summary)} entrants, {len(self.runs)} runs>"


def parse_learner(text: str) -> dict[str, Any]:
    """'gla:parsing=rip,rate=0.5' as settings. A value such as a ranking may hold commas."""
    name, _, rest = text.partition(":")
    settings: dict[str, Any] = {"learner": name.strip()}
    for item in re.split(r",(?=\s*[\w-]+\s*=)", rest) if rest.strip() else ():
        key, equals, value = map(str.strip, item.partition("="))
        if not equals or key in settings:
            remedy = "Give each setting once, as in gla:parsing=rip,rate=0.5."
            raise error("bad-setting", f"'{item}' in '{text}' cannot be read.", remedy)
        try:
            settings[key] = json.loads(re.sub(r"^(-?)\.", r"\g<1>0.", value.lower()))
        except ValueError:
            settings[key] = value
    return settings


def _named(learners: Sequence[str | Mapping[str, Any]]) -> dict[str, Settings]:
    named: dict[str, Settings] = {}
    for learner in learners:
        given = parse_learner(learner) if isinstance(learner, str) else dict(learner)
        settings = Settings.of(given)
        variant = ",".join(f"{key}={value}" for key, value in given.items() if key != "learner")
        name = f"{settings.learner}:{variant}".rstrip(":")
        if {"runs", "seed"} & set(given):
            raise error("bad-setting", f"{name} has its own runs or seed.", "Use --runs or --seed.")
        if name in named:
            raise error("bad-setting", f"{name} is named twice.", "Leave one out.")
        named[name] = settings
    return named


def _suitable(dataset: Dataset) -> list[str]:
    """The learners that take this theory and, if the data vary, can match frequencies."""
    names = []
    for name in LEARNERS:
        try:
            resolve(Settings(learner=name), dataset)
        except InputError:
            continue
        names += [name] if dataset.categorical or name != "edcd" else []
    return names


def narrowed(dataset: Dataset, sets: Any) -> dict[str, Dataset]:
    """The dataset under each set of constraints, by the set's name."""
    known, datasets = dataset.theory.constraints, {}
    sets = [sets] if isinstance(sets, str) else sets or ["all"]
    for name, asked in sets.items() if isinstance(sets, Mapping) else (("", x) for x in sets):
        texts = known if asked == "all" else typed(asked)
        chosen = {name for text in texts for name in split_names(text, known)}
        names = [name for name in known if name in chosen]
        name = str(name) or ("all" if len(names) == len(known) else ", ".join(names))
        if known and not names:
            raise error("no-constraints", "A set has no constraints.", "Name at least one.")
        if name in datasets:
            raise error("bad-setting", f"The set '{name}' is given twice.", "Leave one out.")
        datasets[name] = with_constraints(dataset, names)
    return datasets


def compare(
    datasets: Mapping[str, Dataset],
    learners: Sequence[str | Mapping[str, Any]],
    runner: Runner,
    *,
    runs: int,
    seed: int | None,
    folds: int | None,
    smallest: bool = False,
) -> Comparison:
    """Each learner on each of `datasets`, which differ only in their constraints."""
    common = Settings(runs=runs, seed=seed)
    first = next(iter(datasets.values()))
    named = _named(learners or (["maxent"] if smallest else _suitable(first)))
    refuse_many(runs * len(named) * len(datasets))
    seed = int(resolve(common, first).seed)
    trials, fewest = [], None
    problems: dict[Problem, dict[str, None]] = {}  # with the sets that have each
    if smallest:
        datasets, fewest = _with_smallest(datasets, named, seed, runner)
    for constraints, dataset in datasets.items():
        tasks = {name: Task.of(dataset, settings) for name, settings in named.items()}
        for problem in (problem for task in tasks.values() for problem in task.problems):
            problems.setdefault(problem, {})[constraints] = None
        unit, parts = split(dataset, folds, seed)
        shipped = [(Shipped(rest), Shipped(part)) for rest, part in parts]
        whole, digest = Shipped(dataset), fingerprint_of(dataset)
        for name, settings in named.items():
            labels = {"learner": name, "constraints": constraints}
            settings = settings.but(runs=runs, seed=seed)
            trials += Trial(labels, whole, settings, None, _costs, digest).repeated()
            for n, (rest, part) in enumerate(shipped, 1):
                # Complete settings, so that a fold with no variation is learned like the rest.
                complete = tasks[name].settings.but(runs=math.ceil(runs / len(parts)), seed=seed)
                mark = f"{digest} {len(parts)} {seed}"
                trials += Trial(labels | {"fold": n}, rest, complete, part, None, mark).repeated()
    rows = runner.rows(trials)
    on_all, held_out = [r for r in rows if "fold" not in r], [r for r in rows if "fold" in r]
    entrants = groups(rows, ["learner", "constraints"])
    summary = [entrant_summary(entrant, runs, len(parts), first.tokens) for entrant in entrants]
    tests = [
        welch(a[:runs], b[:runs], measure)
        for (a, b), measure in product(combinations(entrants, 2), _TESTED)
    ]
    found = tuple(
        problem if len(sets) == len(datasets) else _only_with(problem, [*sets])
        for problem, sets in problems.items()
    )
    of_maxent = [row for row in summary if named[row["learner"]].learner == "maxent"]
    ratios = list(_nested_tests(of_maxent, datasets))
    return Comparison(
        summary, on_all, held_out, tests, ratios, fewest, seed, len(parts), unit, found
    )


def _nested_tests(summary: Sequence[Row], datasets: Mapping[str, Dataset]) -> Iterator[Row]:
    """A test for each two sets of constraints of which one holds the other."""
    for pair in permutations(summary, 2):
        smaller, larger = (row["constraints"] for row in pair)
        learner, other = (row["learner"] for row in pair)
        if learner == other and _names(datasets[smaller]) < _names(datasets[larger]):
            models = (Model(row["best_log_likelihood"], row["parameters"]) for row in pair)
            labels = {"learner": learner, "smaller": smaller, "larger": larger}
            yield labels | likelihood_ratio(*models)


def _only_with(problem: Problem, sets: Sequence[str]) -> Problem:
    names = " or ".join(f"'{name}'" for name in sets)
    return replace(problem, message=f"With the set {names}: {problem.message}")


def _names(dataset: Dataset) -> set[str]:
    return set(dataset.theory.constraints)


def _with_smallest(
    datasets: Mapping[str, Dataset], named: Mapping[str, Settings], seed: int, runner: Runner
) -> tuple[dict[str, Dataset], Row]:
    """With one more set, found within the largest."""
    if not (of_maxent := [settings for settings in named.values() if settings.learner == "maxent"]):
        raise error("bad-setting", "--smallest needs the learner maxent.", "Add --learner maxent.")
    whole = max(datasets.values(), key=lambda dataset: len(_names(dataset)))
    task = Task.of(whole, of_maxent[0].but(seed=seed))
    progress = partial(runner.progress, 0.0) if runner.progress else lambda: None
    names, proven = smallest_set(task.learnable, task.settings, progress)
    found = dict(datasets)
    if set(names) not in map(_names, datasets.values()):
        found[", ".join(names)] = with_constraints(whole, names)
    return found, {"constraints": list(names), "proven": proven}


def _costs(result: Result) -> Row:
    run, learner = result.runs[0], result.settings.learner
    per_iteration = 1 if learner_class(learner).online else len(result.dataset.observations)
    free = None if learner in _NOT_FITTED else run.grammar.free_parameters
    return {"data": run.iterations * per_iteration, "parameters": free}
