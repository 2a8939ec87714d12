"""Section 4.3 of Jarosz (2015): rankings and underlying forms in the 24 PAKA languages."""

from functools import partial

from phonolearn.experiments.trials import Runner, Trial
from phonolearn.learners.settings import Settings
from phonolearn.replications.paka_languages import LANGUAGES, crucial_rankings, paka_language
from phonolearn.replications.replication import Finding, Replication, grouped, percent
from phonolearn.results.result import Result
from phonolearn.results.tables import Row

_PAPER = {"learner": "edl-batch", "samples": 20}
VARIANTS = {
    "unbiased": (_PAPER | {"phonotactic": 0}, {"correct": 100.0, "restrictive": 77.5}),
    "phonotactic": (_PAPER | {"phonotactic": 50}, {"correct": 100.0, "restrictive": 100.0}),
    "default learner": ({}, {}),
}


def measure(language: int, result: Result) -> Row:
    """The paper's criteria: every form right 99% of the time; every crucial ranking at 1.00."""
    run = result.best
    index, p = run.grammar.constraints.index, run.grammar.pairwise[0]
    crucial = [p[index(higher), index(lower)] for higher, lower in crucial_rankings(language)]
    return {
        "correct": min(run.training.accuracies().values()) >= 0.99,
        "restrictive": bool(round(min(crucial), 2) == 1),
    }


def reproduce(runner: Runner, *, quick: bool, seed: int) -> Replication:
    runs, trials = 2 if quick else 10, []
    for name, (given, _) in VARIANTS.items():
        settings = Settings.of(given | {"runs": runs, "seed": seed})
        for n in LANGUAGES:
            labels, dataset = {"variant": name, "language": n}, partial(paka_language, n)
            trials += Trial(labels, dataset, settings, measure=partial(measure, n)).repeated()
    cells = []
    for name, rows in grouped(runner.rows(trials), "variant").items():
        for criterion in ("correct", "restrictive"):
            missed = grouped((row for row in rows if not row[criterion]), "language")
            detail = f"missed in languages {', '.join(map(str, missed))}" if missed else ""
            published, measured = VARIANTS[name][1].get(criterion), (r[criterion] for r in rows)
            cells.append(Finding(f"{name}: {criterion}", published, percent(measured), detail))
    title = f"Jarosz (2015), §4.3: percent of runs on the 24 PAKA languages, {runs} runs each"
    note = (
        "Correct: every form is right 99% of the time. Restrictive: every crucial ranking is at "
        "1.00, so that any underlying form gives a legal word."
    )
    return Replication(title, tuple(cells), seed, (note,))
