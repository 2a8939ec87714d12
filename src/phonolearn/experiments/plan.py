"""An experiment file: datasets by learners by settings by runs."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from phonolearn.data.options import ReadOptions
from phonolearn.data.suggestions import unknown
from phonolearn.errors import InputError, Location, Problem, error
from phonolearn.examples import example_files
from phonolearn.examples.stress_languages import LANGUAGES, stress_language
from phonolearn.experiments.learning import Task
from phonolearn.experiments.trials import Trial, fingerprint_of
from phonolearn.experiments.workers import Shipped
from phonolearn.io.reading import read, read_like
from phonolearn.io.source import Source
from phonolearn.io.theory_file import parse_toml
from phonolearn.learners.settings import Settings
from phonolearn.results.result import Result
from phonolearn.results.tables import TABLES, Row, rows, settings_row
from phonolearn.theories.dataset import Dataset

MOST_RUNS = 1_000_000
_READING = [field.name for field in fields(ReadOptions)]
_ORIGINS = ("files", "example", "stress_languages")


class Plan(NamedTuple):
    trials: list[Trial]
    tables: tuple[str, ...]  # of each run, to be gathered beside `runs`
    problems: tuple[Problem, ...]


class _Data(NamedTuple):
    name: str
    dataset: Callable[[], Dataset]
    test: Callable[[], Dataset] | None = None
    fingerprint: str = ""


def read_plan(source: Source, seed: int | None = None) -> Plan:
    """Read an experiment, and check every pairing of dataset and learner before any is run."""
    written = parse_toml(source) | ({} if seed is None else {"seed": seed})
    try:
        return _plan(written, Path(source.name).parent)
    except InputError as fault:
        raise InputError(*(_located(problem, source) for problem in fault.problems)) from None


def _located(problem: Problem, source: Source) -> Problem:
    """The TOML parser keeps no lines, so look in the text for the word that a message names."""
    if problem.where.file:
        return problem
    named = re.search(r"'([^']+)'|--([\w-]+)", problem.message)
    word = named and (named[1] or named[2].replace("-", "_"))
    line = next((n for n, text in source.lines() if word and word in text), 0)
    return replace(problem, where=Location(source.name, line))


def _plan(written: dict[str, Any], folder: Path) -> Plan:
    listed = {key: _listed(written.pop(key, [])) for key in ("datasets", "learners")}
    tables = tuple(name for name in _listed(written.pop("tables", "trace")) if name != "runs")
    for name in tables:
        if not isinstance(name, str) or name not in TABLES:
            raise unknown("table", str(name), TABLES)
    grid = [
        settings
        for learner in listed["learners"] or [{}]
        for settings in _swept({"seed": 1} | written | _table(learner, "learner"))
    ]
    datasets = [
        data for entry in listed["datasets"] for data in _data(_table(entry, "files"), folder)
    ]
    if not datasets:
        raise error("no-data", "There are no datasets.", 'Add: datasets = ["tableaux.csv"]')
    if len({data.name for data in datasets}) < len(datasets) or len(set(grid)) < len(grid):
        message = "A dataset or a learner's settings are listed twice."
        remedy = "List each once, and give different datasets different names."
        raise error("repeated", message, remedy)
    refuse_many(len(datasets) * sum(settings.runs for settings in grid))

    trials: list[Trial] = []
    problems: list[Problem] = []
    for data, settings in product(datasets, grid):
        problems += Task.of(data.dataset(), settings, data.test() if data.test else None).problems
        labels = {"dataset": data.name} | settings_row(settings)
        measure, fingerprint = partial(_tables, tables), f"{data.fingerprint} {tables}"
        trials += Trial(labels, data.dataset, settings, data.test, measure, fingerprint).repeated()
    return Plan(trials, tables, tuple(dict.fromkeys(problems)))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _table(entry: Any, key: str) -> dict[str, Any]:
    """An entry may be just the value of its main key."""
    return dict(entry) if isinstance(entry, dict) else {key: entry}


def refuse_many(runs: int) -> None:
    if runs > MOST_RUNS:
        message = f"This asks for {runs:,} runs; the limit is {MOST_RUNS:,}."
        raise error("too-large", message, "Use fewer runs, or split the job.")


def _swept(given: Mapping[str, Any]) -> Iterator[Settings]:
    """The settings for each combination of the listed values."""
    values = {key: [value] if key == "fix" else _listed(value) for key, value in given.items()}
    for key, listed in values.items():
        if not listed or (key in ("seed", "runs") and len(listed) > 1):
            raise error("bad-setting", f"'{key}' has {len(listed)} values.", "Give it one.")
    refuse_many(prod(map(len, values.values())))
    for combination in product(*values.values()):
        yield Settings.of(dict(zip(values, combination, strict=True)))


def _data(entry: dict[str, Any], folder: Path) -> Iterator[_Data]:
    origins = [key for key in _ORIGINS if key in entry]
    built_in = origins == ["stress_languages"]
    known = origins if built_in else [*_ORIGINS, "name", "test", *_READING]
    for key in entry.keys() - known:
        raise unknown("key", key, known)
    if len(origins) != 1 or entry[origins[0]] == []:
        remedy = f"Give one of: {', '.join(_ORIGINS)}."
        raise error("no-data", "A dataset does not say where its data are.", remedy)
    if built_in:
        numbers = entry["stress_languages"]
        for n in LANGUAGES if numbers == "all" else _listed(numbers):
            number = n if type(n) is int else str(n)  # true and 1.0 would pass for 1
            yield _Data(f"stress language {number}", partial(stress_language, number))
        return

    def paths(key: str) -> list[Path]:
        return [folder / str(name) for name in _listed(entry.get(key, []))]

    options = {key: entry[key] for key in _READING if key in entry}
    dataset = read(*paths("files") or example_files(str(entry.get("example"))), **options)
    test = read_like(dataset, *paths("test")) if "test" in entry else None
    name = (
        entry.get("name") or entry.get("example") or " + ".join(map(str, _listed(entry["files"])))
    )
    yield _Data(
        str(name), Shipped(dataset), Shipped(test) if test else None, fingerprint_of(dataset, test)
    )


def _tables(names: tuple[str, ...], result: Result) -> Row:
    return {"tables": {name: list(rows(result, name)) for name in names}}
