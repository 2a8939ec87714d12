"""Carrying out an experiment's plan in a folder, from which it can always be resumed."""

import hashlib
import json
import os
from dataclasses import dataclass, replace
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonolearn.data.files import path_of, refuse_unwritable, update_folder, write_files
from phonolearn.errors import Location, error
from phonolearn.experiments.plan import Plan
from phonolearn.experiments.summaries import summary_by
from phonolearn.experiments.trials import ROW_FORMAT_VERSION, Runner
from phonolearn.experiments.workers import Progress, Workers
from phonolearn.results.tables import TABLES, Row, frame, to_csv
from phonolearn.version import EARLIER_VERSIONS

if TYPE_CHECKING:
    from pandas import DataFrame

RECORD, KEPT = "experiment.json", "finished"


@dataclass(frozen=True, repr=False)
class Experiment:
    """A finished experiment. `table` gives any of its tables as a pandas data frame.

    Attributes
    ----------
    folder
        Where it was written.
    tables
        By name: `summary`, `runs`, `timings`, and those that the experiment asked for.
    """

    folder: Path
    tables: dict[str, list[Row]]

    def table(self, name: str) -> DataFrame:
        return frame(self.tables, name)

    def to_json(self) -> dict[str, Any]:
        return {name: self.tables[name] for name in ("summary", "runs")}

    def __repr__(self) -> str:
        return f"<Experiment: {len(self.tables['runs']):,} runs in {self.folder}>"


def results_folder(file: Path, out: str | PathLike[str] | None) -> Path:
    return path_of(out) if out else file.with_name(f"{file.stem}-results")


def carry_out(
    plan: Plan,
    folder: Path,
    workers: Workers,
    progress: Progress | None = None,
    *,
    overwrite: bool = False,
) -> Experiment:
    for version in EARLIER_VERSIONS:  # one that an earlier release finished opens as it is
        earlier = (replace(trial, version=version) for trial in plan.trials)
        kept = list(takewhile(lambda t: os.path.isfile(folder / KEPT / f"{t.key}.json"), earlier))
        if len(kept) == len(plan.trials) and not overwrite:
            plan = plan._replace(trials=kept)
    runner = Runner(workers, progress, folder / KEPT)
    _claim(plan, folder, overwrite)
    rows = runner.rows(plan.trials)
    labels = list(dict.fromkeys(name for trial in plan.trials for name in trial.labels))
    labels.sort(key="run".__eq__)
    heads = [{name: row.get(name) for name in labels} for row in rows]
    tables: dict[str, list[Row]] = {name: [] for name in ("runs", "timings", *plan.tables)}
    for head, row in zip(heads, rows, strict=True):
        # Times are a table of their own, so that the others are the same on every machine.
        tables["timings"].append(head | {"seconds": row.pop("seconds")})
        for name, lines in row.pop("tables").items():
            tables[name] += [head | line | head for line in lines]
        tables["runs"].append(head | row)
    tables["summary"] = list(summary_by(labels[:-1], tables["runs"]))

    texts = {
        f"{name}.csv": to_csv(table, dict.fromkeys(key for row in table for key in row))
        for name, table in tables.items()
    }
    update_folder(folder, texts, overwrite=overwrite)
    return Experiment(folder, tables)


def _claim(plan: Plan, folder: Path, overwrite: bool) -> None:
    """Before any work, make sure that the folder is new or holds this very experiment."""
    digest = hashlib.sha256("".join(trial.key for trial in plan.trials).encode()).hexdigest()
    record = json.dumps(
        {"format_version": ROW_FORMAT_VERSION, "runs": len(plan.trials), "digest": digest}
    )
    file = folder / RECORD
    refuse_unwritable([file], overwrite=True)
    tables = [folder / f"{name}.csv" for name in ("summary", "runs", "timings", *plan.tables)]
    refuse_unwritable(tables, overwrite=overwrite or file.is_file())
    if file.is_file() and file.read_bytes() != record.encode():
        if not overwrite:
            text = "This holds another experiment, or this one before its data or settings changed."
            remedy = "Choose another --out, or pass --overwrite; runs that still apply are reused."
            raise error("exists", text, remedy, Location(str(folder)))
        earlier = {f"{name}.csv": "" for name in ("summary", "timings", *TABLES)}
        update_folder(folder, earlier, overwrite=True)
    write_files({file: record}, overwrite=True)
