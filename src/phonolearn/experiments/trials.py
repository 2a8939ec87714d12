"""Many runs that each give one tidy row: what experiments, comparisons and replications are."""

import hashlib
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from phonolearn.data.files import refuse_unwritable, write_files
from phonolearn.errors import Location, error
from phonolearn.experiments.learning import Task, seeds
from phonolearn.experiments.workers import Progress, Workers
from phonolearn.learners.settings import Settings
from phonolearn.results.result import Result
from phonolearn.results.saving import dataset_to_json
from phonolearn.results.tables import Row
from phonolearn.theories.dataset import Dataset
from phonolearn.version import __version__

ROW_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Trial:
    """One run. Its callables go to workers: use functions that cache, or `Shipped` values."""

    labels: Mapping[str, Any]
    """Its first columns, such as the dataset's name."""
    dataset: Callable[[], Dataset]
    settings: Settings
    test: Callable[[], Dataset] | None = None
    measure: Callable[[Result], Row] | None = None
    """Further columns, of plain data, from a result that holds just this run."""
    fingerprint: str = field(default="", repr=False)
    """Changes whenever the data do, so that a run kept on disk is not taken for another."""
    version: str = __version__

    def repeated(self) -> list[Trial]:
        """A trial for each of `settings.runs`, with seeds that also depend on the labels."""
        labels = zlib.crc32(json.dumps(self.labels, sort_keys=True).encode())
        first = int(np.random.SeedSequence([self.settings.seed, labels]).generate_state(1)[0]) >> 1
        return [
            replace(
                self,
                labels={**self.labels, "run": n},
                settings=self.settings.but(seed=seed, runs=1),
            )
            for n, seed in enumerate(seeds(first, self.settings.runs), 1)
        ]

    @property
    def key(self) -> str:
        identity = [self.labels, self.settings.given(), self.fingerprint, self.version]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:24]

    def __call__(self, threads: int = 1, progress: Progress | None = None) -> Row:
        task = Task.of(self.dataset(), self.settings, self.test() if self.test else None)
        run = task.run(self.settings.seed, threads=threads, progress=progress)
        row = {**self.labels, **run.summary(), "seconds": run.seconds}
        result = Result(task.dataset, task.settings, (run,), task.test, task.problems)
        return row | self.measure(result) if self.measure else row


def fingerprint_of(*datasets: Dataset | None) -> str:
    """Of what the files say, so that moving them or the working directory changes nothing."""
    digest = hashlib.sha256()
    for dataset in filter(None, datasets):
        saved = dataset_to_json(dataset)
        said = [saved[key] for key in ("theory", "unheard", "fixed", "initial", "priors")]
        digest.update(json.dumps([said, [o[:-1] for o in dataset.observations]]).encode())
    return digest.hexdigest()


@dataclass(frozen=True)
class Runner:
    """Runs trials. With `keep`, each finished one is in that folder at once and is never redone."""

    workers: Workers = field(default_factory=Workers)
    progress: Progress | None = None
    keep: Path | None = None

    def __post_init__(self) -> None:
        if self.keep:
            refuse_unwritable([self.keep / "run.json"], overwrite=True)

    def rows(self, trials: Sequence[Trial]) -> list[Row]:
        """A row for each trial, in order."""
        rows = [self._kept(trial) for trial in trials]
        missing = [n for n, row in enumerate(rows) if not row]

        def finished(number: int, row: Row) -> None:
            text = json.dumps(
                {"format_version": ROW_FORMAT_VERSION, "row": row}, ensure_ascii=False
            )
            # Through JSON even when not kept, so that a resumed job gives the very same rows.
            rows[missing[number]] = json.loads(text)["row"]
            if self.keep:
                write_files(
                    {self.keep / f"{trials[missing[number]].key}.json": text}, overwrite=True
                )

        def report(share: float) -> None:
            if self.progress:
                self.progress(1 - (1 - share) * len(missing) / len(trials))

        self.workers.map([trials[n] for n in missing], report, finished)
        return rows

    def _kept(self, trial: Trial) -> Row:
        if not self.keep or not (file := self.keep / f"{trial.key}.json").exists():
            return {}
        try:
            return dict(json.loads(file.read_bytes())["row"])
        except OSError, ValueError, LookupError, TypeError:
            remedy = "Delete it, and that run is done again."
            raise error(
                "damaged", "This kept run is damaged.", remedy, Location(str(file))
            ) from None
