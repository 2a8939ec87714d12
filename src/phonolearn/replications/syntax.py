"""EDL and the Naive Parameter Learner on two systems of word order (Prickett and others, draft)."""

from functools import cache, partial

from phonolearn.data.words import Observation
from phonolearn.experiments.trials import Runner, Trial
from phonolearn.learners.settings import Settings
from phonolearn.replications.replication import Finding, Replication, grouped, percent
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.syntax import four_parameters, three_parameters

SYSTEMS = {3: (three_parameters, 400), 4: (four_parameters, 1_600)}  # with the number of updates
LEARNERS: dict[str, dict[str, object]] = {
    "EDL": {"learner": "edl-online", "exact": True},
    "NPL": {"learner": "npl"},
}
PUBLISHED = {"EDL": "all", "NPL": "not all"}
SUCCESS = 0.9


@cache
def syntax_languages(parameters: int) -> list[Dataset]:
    """The language of each setting, in binary order. Some settings have the same one."""
    theory = SYSTEMS[parameters][0]()
    return [
        Dataset(theory, tuple(Observation(i, forms[n][1]) for i, forms in theory.outputs.items()))
        for n in range(2**parameters)
    ]


def _language(parameters: int, number: int) -> Dataset:
    return syntax_languages(parameters)[number]


def reproduce(runner: Runner, *, quick: bool, seed: int) -> Replication:
    runs, trials = 3 if quick else 10, []
    for size, (_, updates) in SYSTEMS.items():
        common = {"rate": 0.05, "iterations": updates, "every": updates, "early_stop": False}
        for name, given in LEARNERS.items():
            settings = Settings.of({**given, **common, "runs": runs, "seed": seed})
            for n in range(2**size):
                labels = {"name": f"{size} parameters, {name}", "learner": name, "language": n}
                trials += Trial(labels, partial(_language, size, n), settings).repeated()
    cells = []
    for name, rows in grouped(runner.rows(trials), "name").items():
        learned = [row["accuracy"] >= SUCCESS for row in rows]
        published = PUBLISHED[rows[0]["learner"]]
        detail = f"{sum(learned)} of {len(learned)} runs"
        cells += [
            Finding(f"{name}: languages", published, "all" if all(learned) else "not all"),
            Finding(
                f"{name}: runs", 100.0 if published == "all" else None, percent(learned), detail
            ),
        ]
    return Replication(
        f"Prickett and others (draft): word orders learned, {runs} runs for each setting",
        tuple(cells),
        seed,
        (
            "A run succeeds if it ends with an accuracy of at least 90%.",
            "The data of the four-parameter system are a reconstruction.",
        ),
    )
