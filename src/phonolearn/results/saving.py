"""Results as versioned JSON, and back. Loading builds plain records and never runs code."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from phonolearn.analysis.diagnosis import Diagnosis
from phonolearn.analysis.settled import Settled
from phonolearn.data.files import path_of, refuse_unwritable, update_folder
from phonolearn.data.json_text import to_json_text
from phonolearn.data.words import Observation
from phonolearn.errors import InputError, Location, Problem, error
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.learners.settings import Settings
from phonolearn.results import phonotactics
from phonolearn.results.lexicon import Entry, entries
from phonolearn.results.predictions import Evaluation
from phonolearn.results.result import Result, Run
from phonolearn.results.tables import TABLES, rows, to_csv
from phonolearn.results.trace import Trace
from phonolearn.theories.dataset import Dataset, Prior
from phonolearn.theories.saving import theory_from_json, theory_to_json

FORMAT, FORMAT_VERSION = "phonolearn-result", 2
RESULT_FILE, REPORT_FILE = "result.json", "report.html"
RESULT_FILES = (RESULT_FILE, REPORT_FILE, *(f"{name}.csv" for name in TABLES))
_GRAMMARS = {
    "choices": "choices:ChoiceGrammar",
    "stochastic-ot": "values:StochasticOt",
    "pooled-strata": "harmony:PooledStrata",
    "noisy-hg": "harmony:NoisyHg",
    "maxent": "maxent:MaxEntWeights",
}


def dataset_to_json(dataset: Dataset) -> dict[str, Any]:
    return {
        "theory": theory_to_json(dataset.theory),
        "observations": [o._asdict() for o in dataset.observations],
        "unheard": dataset.unheard,
        "fixed": dataset.fixed,
        "initial": dict(dataset.initial),
        "priors": dict(dataset.priors),
        "problems": [problem.to_json() for problem in dataset.problems],
        "files": dataset.files,
        "reading": dict(dataset.reading),
    }


def _dataset(saved: dict[str, Any]) -> Dataset:
    return Dataset(
        theory_from_json(saved["theory"]),
        tuple(Observation(**o | {"where": Location(*o["where"])}) for o in saved["observations"]),
        tuple(saved["unheard"]),
        tuple((higher, lower) for higher, lower in saved["fixed"]),
        saved["initial"],
        {name: Prior(*prior) for name, prior in saved["priors"].items()},
        tuple(map(Problem.from_json, saved["problems"])),
        tuple(saved["files"]),
        saved["reading"],
    )


def _run_to_json(result: Result, run: Run) -> dict[str, Any]:
    weights = run.grammar.estimates if isinstance(run.grammar, MaxEntWeights) else []
    return {
        **run.summary(),
        **run.training.to_json(),
        "test": run.test and run.test.to_json(),
        "grammar": {"kind": run.grammar.kind, **run.grammar.to_json()},
        **({"weights": [estimate._asdict() for estimate in weights]} if weights else {}),
        "lexicon": [entry._asdict() for entry in result.lexicon(run)],
        "trace": run.trace.to_json(),
        "notes": run.notes,
        "theory": run.theory and theory_to_json(run.theory),
    }


def _entry(saved: dict[str, Any]) -> Entry:
    entry = Entry(**saved)
    return entry._replace(alternatives=tuple(entry.alternatives), values=tuple(entry.values))


def _run(saved: dict[str, Any], dataset: Dataset) -> Run:
    kind = resolve_name(f"phonolearn.grammars.{_GRAMMARS[saved['grammar']['kind']]}")
    grammar, training = kind.from_json(saved["grammar"]), Evaluation.from_json(saved)
    theory = saved["theory"] and theory_from_json(saved["theory"])
    if "lexicon" in saved:
        lexicon = tuple(map(_entry, saved["lexicon"]))
    else:  # format 1
        lexicon = entries(replace(dataset, theory=theory or dataset.theory), grammar, training)
    return Run(
        saved["seed"],
        saved["success"],
        saved["iterations"],
        grammar,
        training,
        saved["test"] and Evaluation.from_json(saved["test"]),
        Trace.from_json(saved["trace"]),
        tuple(saved["notes"]),
        theory,
        lexicon,
    )


def findings_to_json(result: Result) -> dict[str, Any]:
    """All of a result but its data."""
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "version": result.version,
        "environment": result.environment,
        "settings": {k: v for k, v in vars(result.settings).items() if v is not None},
        "problems": [problem.to_json() for problem in result.problems],
        "diagnosis": result.diagnosis and result.diagnosis.to_json(),
        **result.settled().to_json(),
        "runs": [_run_to_json(result, run) for run in result.runs],
    }


def result_json(result: Result) -> str:
    data = {
        "dataset": dataset_to_json(result.dataset),
        "test": result.test and dataset_to_json(result.test),
    }
    return to_json_text(findings_to_json(result) | data)


def result_files(result: Result) -> dict[str, str]:
    """The text of each file that a result is saved as. An empty table has no file."""
    files = {RESULT_FILE: result_json(result)}
    files |= {f"{name}.csv": to_csv(rows(result, name)) for name in TABLES}
    return {name: text for name, text in files.items() if text}


def refuse_unsavable(folder: Path, overwrite: bool) -> None:
    refuse_unwritable([folder / name for name in RESULT_FILES], overwrite=overwrite)


def save(result: Result, folder: Path, overwrite: bool) -> list[Path]:
    refuse_unsavable(folder, overwrite)
    texts = dict.fromkeys(RESULT_FILES, "") | result_files(result)
    return save_with_report(folder, texts, result.report, overwrite)


def save_with_report(
    folder: Path, texts: Mapping[str, str], report: Callable[[], str], overwrite: bool
) -> list[Path]:
    written = update_folder(folder, texts, overwrite=overwrite)
    # The report comes last, so that no fault in drawing can lose the result.
    written += update_folder(folder, {REPORT_FILE: report()}, overwrite=overwrite)
    return list(dict.fromkeys(written))


def load(path: str | PathLike[str]) -> Result | phonotactics.Phonotactics:
    """Open a saved result, from its `result.json` or from the folder that holds it.

    The file is plain data, and opening it runs no code.

    Returns
    -------
    Result or Phonotactics
        What was saved, by this version of phonolearn or an earlier one.

    Examples
    --------
    >>> _ = phonolearn.learn(phonolearn.example("hidden-feet"), seed=7).save("saved")
    >>> phonolearn.load("saved").best.seed
    7

    References
    ----------
    See :doc:`/results`.
    """
    given = path_of(path)
    file = given / RESULT_FILE if given.is_dir() else given
    where, remedy = Location(str(file)), "Give the folder or result.json that `learn --out` wrote."
    try:
        saved = json.loads(file.read_bytes())
        latest = {FORMAT: FORMAT_VERSION, phonotactics.FORMAT: phonotactics.FORMAT_VERSION}
        if saved["format_version"] > latest[saved["format"]]:
            message = f"This was saved in format {saved['format_version']}, by a later phonolearn."
            raise error("newer-format", message, "Upgrade phonolearn.", where)
        if saved["format"] == phonotactics.FORMAT:
            return phonotactics.Phonotactics.from_json(saved)
        if not saved["runs"]:
            raise ValueError("no runs")
        result = Result(
            dataset := _dataset(saved["dataset"]),
            Settings.of(saved["settings"], where),
            tuple(_run(run, dataset) for run in saved["runs"]),
            saved["test"] and _dataset(saved["test"]),
            tuple(map(Problem.from_json, saved["problems"])),
            saved["diagnosis"] and Diagnosis.from_json(saved["diagnosis"]),
            saved["version"],
            saved["environment"],
        )
        if "forced" in saved:
            result.known[result.theory] = Settled.from_json(saved)
        return result
    except InputError as fault:
        first = fault.problems[0]
        raise error(first.kind, first.message, first.remedy or remedy, where) from None
    except OSError as fault:
        message = f"This cannot be read: {fault.strerror}."
        raise error("unreadable", message, remedy, where) from None
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise error("damaged", "This is not a whole phonolearn result.", remedy, where) from None
