"""What four theories of opacity predict about learning (Jarosz's slides, with Prickett).

The slides give three tables of predictions, but no procedure for reading them off the runs. The
rules here are ours: a bias is the larger of two contrasts, and an outcome is the likeliest one.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from phonolearn.experiments.trials import Runner, Trial
from phonolearn.learners.settings import Settings
from phonolearn.replications.interactions import (
    LANGUAGES,
    THEORIES,
    harmony_language,
    harmony_theory,
    interacting_words,
    outputs,
    segmented,
)
from phonolearn.replications.replication import Finding, Replication, grouped
from phonolearn.results.result import Result
from phonolearn.results.tables import Row
from phonolearn.results.tables import rows as table
from phonolearn.theories.dataset import Dataset

EPOCH = 20  # words
EARLY_EPOCHS = 20
BIASES = {"utilization": (-1, 1, 1, -1), "transparency": (1, 1, -1, -1)}
"""The languages that each bias makes easy (1) and hard (-1), in the order of `LANGUAGES`."""

_CLASSES = ("palatalizing", "interacting")
_SAME = "same as trained"
_SHORT = dict(zip(LANGUAGES, ("B", "F", "CB", "CF"), strict=True))
_REORDERED = {"B": "CB", "F": "CF", "CB": "B", "CF": "F"}
_T, _O = "transparent", "opaque"
# The bias on each of `_CLASSES`, novel suffixes, and the novel interaction in each language.
PUBLISHED = {
    "stratal": ("utilization", "transparency", _SAME, _T, _T, _T, _O),
    "serial": ("utilization", "transparency", _SAME, _T, _T, "faithful", _T),
    "two-level": ("utilization", "utilization", _SAME, _T, _O, _T, _O),
    "indexed": ("utilization", "transparency", "CF becomes F", _T, _O, _O, _O),
}


def bias(name: str, scores: Mapping[str, Sequence[float]]) -> tuple[float, float]:
    """One of `BIASES` and its standard error, from each language's score in two or more runs."""
    runs = [np.array(scores[language]) for language in LANGUAGES]
    contrast = np.dot(BIASES[name], [scores.mean() for scores in runs]) / 2
    return float(contrast), float(
        sum(scores.var(ddof=1) / len(scores) for scores in runs) ** 0.5 / 2
    )


def _probes(language: str) -> dict[str, dict[str, str]]:
    """For each test, its inputs and the words that they spell."""
    heard, unheard = interacting_words(language), interacting_words(language, trained=False)
    return {
        "trained": {segmented(word): word for word in heard},
        "novel suffix": {segmented(word, novel=True): word for word in heard},
        "novel interaction": {segmented(word): word for word in unheard},
    }


def withheld(language: str, theory: str) -> Dataset:
    inputs = tuple(input for words in _probes(language).values() for input in words)
    return Dataset(harmony_theory(theory), (), unheard=inputs)


def measure(language: str, result: Result) -> Row:
    """Each class's early forced-choice accuracy, and what the final grammar says in each test."""
    early = (r for r in table(result, "class_trace") if 0 < r["iteration"] <= EARLY_EPOCHS * EPOCH)
    row: Row = {
        name: float(np.mean([r["forced_choice"] for r in of_class]))
        for name, of_class in grouped(early, "class").items()
    }
    assert result.best.test is not None
    said = {(p.input, p.overt): p.predicted for p in result.best.test.predictions}
    for test, words in _probes(language).items():
        row[test] = {
            outcome: float(
                np.mean([said.get((i, outputs(w)[outcome]), 0) for i, w in words.items()])
            )
            for outcome in (_T, _O, "faithful")
        }
    return row


def _shares(rows: Sequence[Row], test: str) -> dict[str, float]:
    return {name: float(np.mean([row[test][name] for row in rows])) for name in rows[0][test]}


def _stronger_bias(languages: Mapping[str, Sequence[Row]], item_class: str) -> tuple[str, str]:
    scores = {language: [row[item_class] for row in rows] for language, rows in languages.items()}
    found = {name: bias(name, scores) for name in BIASES}
    name = max(found, key=found.__getitem__)
    detail = ", ".join(f"{n} {100 * size:+.1f} ± {100 * se:.1f}" for n, (size, se) in found.items())
    return name if found[name][0] > 2 * found[name][1] else "no bias", detail


def _novel_suffix(languages: Mapping[str, Sequence[Row]]) -> tuple[str, str]:
    changes, details = [], []
    for language, rows in languages.items():
        trained, novel = _shares(rows, "trained"), _shares(rows, "novel suffix")
        own, other = (_O, _T) if language.startswith("counter") else (_T, _O)
        if novel[other] > novel[own]:
            changes.append(f"{_SHORT[language]} becomes {_REORDERED[_SHORT[language]]}")
        details.append(f"{_SHORT[language]} {trained[own]:.0%} → {novel[own]:.0%}")
    return ", ".join(changes) or _SAME, ", ".join(details)


def _cells(theory: str, languages: Mapping[str, Sequence[Row]]) -> list[Finding]:
    found = {f"{name} bias": _stronger_bias(languages, name) for name in _CLASSES}
    found["novel morphemes"] = _novel_suffix(languages)
    for language, rows in languages.items():
        shares = _shares(rows, "novel interaction")
        detail = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
        found[f"novel interaction after {language}"] = max(shares, key=shares.__getitem__), detail
    return [
        Finding(f"{theory}: {name}", published, *measured)
        for (name, measured), published in zip(found.items(), PUBLISHED[theory], strict=True)
    ]


def reproduce(runner: Runner, *, quick: bool, seed: int) -> Replication:
    runs, epochs = (5, 50) if quick else (10, 100)
    settings = Settings(
        learner="edl-online",
        rate=0.05,
        samples=50,
        iterations=epochs * EPOCH,
        every=EPOCH,
        early_stop=False,
        runs=runs,
        seed=seed,
    )
    trials = [
        trial
        for theory in THEORIES
        for language in LANGUAGES
        for trial in Trial(
            {"theory": theory, "language": language},
            partial(harmony_language, language, theory),
            settings,
            partial(withheld, language, theory),
            partial(measure, language),
        ).repeated()
    ]
    by_theory = grouped(runner.rows(trials), "theory")
    cells = [c for name, rows in by_theory.items() for c in _cells(name, grouped(rows, "language"))]
    differing = [cell.name for cell in cells if cell.published != cell.measured]
    notes = (
        f"A bias is a difference in forced-choice accuracy over epochs 1 to {EARLY_EPOCHS}, in "
        "points. Utilization: F and CB against B and CF. Transparency: B and F against CB and CF.",
        "The slides do not define their two-level and indexed constraints in full: ours are "
        "reconstructions. The indexed theory adds *s, without which it has no counterbleeding, and "
        "copies all five constraints for high and for mid suffixes. That reading was chosen partly "
        "for its fit.",
        f"Cells that differ from the slides: {'; '.join(differing) or 'none'}.",
    )
    title = f"Predictions of four theories of opacity: {runs} runs of {epochs} epochs each"
    return Replication(title, tuple(cells), seed, notes)
