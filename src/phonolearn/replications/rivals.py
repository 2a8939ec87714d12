"""The error-driven learners on the 124 stress languages: Jarosz (2015), Table 1, and her slides."""

from typing import Any

from phonolearn.experiments.trials import Runner
from phonolearn.learners.base import ALWAYS
from phonolearn.learners.settings import Settings
from phonolearn.replications.replication import Replication, grouped
from phonolearn.replications.ts124 import benchmark_cell, benchmark_trials

RATES = (0.05, 0.1, 0.25, 0.5)
GRADUAL = {
    ("rip", "ot"): (55.81, 56.13, 56.21, 57.50),
    ("rrip", "ot"): (84.19, 82.58, 81.13, 80.08),
    ("eip", "ot"): (93.87, 93.95, 93.71, 92.82),
    ("rip", "hg"): (88.79, 88.71, 85.48, 82.90),
    ("rrip", "hg"): (89.44, 89.27, 87.58, 82.98),
    ("eip", "hg"): (88.23, 88.31, 85.56, 83.23),
}
QUICK_RATE = 0.1
POOLED = "RIP/EDCD pooled"
NOTES = (
    "GLA is Stochastic OT and SGA is Noisy HG, each given 1,000,000 data. Table 1 quotes the best "
    "rate of each GLA row, and also 58.95 for RIP/GLA from Boersma & Pater.",
    "Pooled EDCD is scored as published: every word is right with the marks in a stratum added "
    "up. The last row counts only the hierarchies that are right however strata are ordered.",
    "The slides do not give the SGA's settings. Here weights start at 10 and stop at 0, and "
    "success does not fall with the rate as it does there.",
    "The published MaxEnt figure is that of Prickett's program: 115 languages from weights of 1.",
    "Nothing is published for guessing. Given enough data it succeeds, so compare the costs.",
)


def _cells(*, quick: bool) -> dict[str, tuple[float | None, dict[str, Any]]]:
    """The published figure and the settings of each row."""
    cells: dict[str, tuple[float | None, dict[str, Any]]] = {
        POOLED: (60.48, {"learner": "edcd", "ties": "pooled"}),
        "RIP/EDCD permuted": (46.94, {"learner": "edcd", "ties": "permuted"}),
    }
    for (parsing, model), row in GRADUAL.items():
        for rate, published in zip(RATES, row, strict=True):
            if not quick or rate == QUICK_RATE:
                name = f"{parsing.upper()}/{'GLA' if model == 'ot' else 'SGA'} {rate:.2f}"
                settings = {"learner": "gla", "parsing": parsing, "model": model, "rate": rate}
                cells[name] = published, settings
    return cells | {
        "MaxEnt": (92.74, {"learner": "maxent", "restarts": 0, "runs": 1}),  # no chance in it
        "MaxEnt, 5 restarts": (None, {"learner": "maxent", "restarts": 5}),
        "random, 10,000 data": (None, {"learner": "random", "iterations": 10_000}),
        "random, 1,000,000 data": (None, {"learner": "random"}),
    }


def reproduce(runner: Runner, *, quick: bool, seed: int) -> Replication:
    runs, cells = 1 if quick else 10, _cells(quick=quick)
    common = {"runs": runs, "seed": seed, "every": 1_000_000}  # the trace is of no use here
    trials = [
        trial
        for name, (_, settings) in cells.items()
        for trial in benchmark_trials(name, Settings.of(common | settings))
    ]
    # Run by run, so that what an interrupted job has kept covers every cell.
    rows = grouped(runner.rows(sorted(trials, key=lambda trial: trial.labels["run"])), "name")
    ranked = benchmark_cell("RIP/EDCD pooled, right as a ranking", None, rows[POOLED])
    rows[POOLED] = [row | {"success": row["accuracy"] > ALWAYS} for row in rows[POOLED]]
    return Replication(
        f"Jarosz (2015), Table 1 and slides: percent of 124 stress languages learned, {runs} "
        f"run{'s' * (runs > 1)} each",
        (*(benchmark_cell(name, cells[name][0], group) for name, group in rows.items()), ranked),
        seed,
        NOTES,
    )
