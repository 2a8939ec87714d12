"""Table 2 of Jarosz (2015): batch and online EDL on the 124 stress languages."""

from functools import partial
from statistics import median, stdev

from phonolearn.examples.stress_languages import LANGUAGES, stress_language
from phonolearn.experiments.trials import Runner, Trial
from phonolearn.learners.settings import Settings
from phonolearn.replications.replication import Finding, Replication, grouped, percent
from phonolearn.results.tables import Row

PUBLISHED = {
    "edl-batch": {10: 95.54, 25: 95.65, 50: 95.73, 100: 95.65},
    "edl-online": {10: 95.32, 25: 95.08, 50: 95.32, 100: 95.65},
}


def benchmark_trials(name: str, settings: Settings) -> list[Trial]:
    """`settings.runs` trials on each of the 124 languages, labelled with `name`."""
    return [
        trial
        for n in LANGUAGES
        for trial in Trial(
            {"name": name, "language": n}, partial(stress_language, n), settings
        ).repeated()
    ]


def benchmark_cell(name: str, published: float | None, rows: list[Row]) -> Finding:
    """The share of runs that succeed, with its spread over runs and the cost of success."""
    by_run = [percent(row["success"] for row in run) for run in grouped(rows, "run").values()]
    costs = [row["iterations"] for row in rows if row["success"]]
    details = [f"sd {stdev(by_run):.2f}"] if len(by_run) > 1 else []
    details += [f"median {median(costs):,.0f} iterations"] if costs else []
    return Finding(name, published, percent(row["success"] for row in rows), ", ".join(details))


def reproduce(runner: Runner, *, quick: bool, seed: int) -> Replication:
    runs = 3 if quick else 10
    cells = {
        f"{learner.removeprefix('edl-')} r={samples}": (learner, samples, published)
        for learner, row in PUBLISHED.items()
        for samples, published in row.items()
        if not quick or (learner, samples) == ("edl-batch", 10)
    }
    trials = []
    for name, (learner, samples, _) in cells.items():
        settings = Settings.of({"learner": learner, "samples": samples, "runs": runs, "seed": seed})
        trials += benchmark_trials(name, settings)
    rows = runner.rows(trials)
    never = [
        n for n, group in grouped(rows, "language").items() if not any(r["success"] for r in group)
    ]
    return Replication(
        f"Jarosz (2015), Table 2: percent of 124 stress languages learned, {runs} runs each",
        tuple(
            benchmark_cell(name, cells[name][2], group)
            for name, group in grouped(rows, "name").items()
        ),
        seed,
        (f"Languages learned in no run: {', '.join(map(str, never)) or 'none'}.",),
    )
