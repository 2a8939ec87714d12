"""The one underlying form that a run shows for each morpheme, wherever it shows it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np

from phonolearn.analysis.solve import WORK_FOR_LEXICON
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.underlying import heard_in, most_faithful
from phonolearn.errors import InputError
from phonolearn.grammars.base import Grammar
from phonolearn.inference.theory import Theory
from phonolearn.learners.open_values import OPEN, open_forms
from phonolearn.results.predictions import WRONG, Evaluation
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import lexicon_in


class Entry(NamedTuple):
    morpheme: str
    underlying: str
    alternatives: tuple[str, ...]  # the other forms that the data leave open
    probability: float  # that the run gives to `underlying`
    values: tuple[int, ...]  # of its features


def entries(dataset: Dataset, grammar: Grammar, training: Evaluation) -> tuple[Entry, ...]:
    """Of the forms that do equally well, the most faithful; else the likeliest."""
    if not (lexicon := lexicon_in(theory := dataset.theory)):
        return ()
    heard, chances = heard_in(dataset), [*map(grammar.choices.__getitem__, theory.parameters)]
    right = {p.input for p in training.predictions if p.observed == 1 and p.predicted >= WRONG}
    sure = {name for name, words in heard.words.items() if right.issuperset(words)}
    unsure = {n for n in heard.counts if theory.parameters[n].morpheme not in sure}
    likeliest = grammar.likeliest(theory)
    values = dict(likeliest.values)
    for n, counts in heard.counts.items():
        p = chances[n]
        open = np.flatnonzero(p > (1 - 1e-9 if n in unsure else OPEN) * p.max()).tolist()
        values[n] = max(open, key=lambda v: (counts[v], p[v]))
    heard = heard.among(right, but=unsure)
    if not grammar.weighted and any(heard.better(*choice) for choice in values.items()):
        with suppress(InputError):
            solver, start = Solver(dataset, {}, WORK_FOR_LEXICON), likeliest._replace(values=values)
            values = dict(most_faithful(solver, heard, start, ()).values)
    found = []
    for name, forms in open_forms(lexicon, grammar).items():
        underlying, features = lexicon.underlying(name, values), lexicon.features[name]
        chance = prod(round(float(chances[n][values[n]]), 9) for n in features)
        others = tuple(sorted({*forms.values()} - {underlying}))
        found.append(Entry(name, underlying, others, chance, tuple(values[n] for n in features)))
    return tuple(found)


def values_of(theory: Theory, shown: Sequence[Entry]) -> dict[int, int]:
    """For the morphemes that this theory's lexicon can spell in the same way."""
    if not (lexicon := lexicon_in(theory)):
        return {}
    values: dict[int, int] = {}
    for entry in shown:
        with suppress(LookupError, StopIteration):
            if lexicon.morphemes[entry.morpheme].underlying(entry.values) == entry.underlying:
                values |= dict(zip(lexicon.features[entry.morpheme], entry.values, strict=False))
    return values


def with_entries(
    evaluation: Evaluation, theory: Theory, grammar: Grammar, shown: Sequence[Entry]
) -> Evaluation:
    """With the hidden structure that goes with these underlying forms, where they can be it."""
    if not (lexicon := lexicon_in(theory)):
        return evaluation
    values = values_of(theory, shown)
    labels = {input: lexicon.label(input, values) for input in evaluation.by_input()}
    others = (p for p in evaluation.predictions if not p.hidden.startswith(labels[p.input]))
    if not (inputs := [*dict.fromkeys(p.input for p in others if p.steps)]):
        return evaluation
    parameters = ((theory.parameters[n], v) for n, v in values.items())
    pinned = grammar.with_choices(theory, {x: np.eye(len(x.values))[v] for x, v in parameters})
    said = zip(inputs, pinned.outcomes(theory, inputs, np.random.default_rng(0)), strict=True)
    steps = {
        (input, outcome.overt): outcome.steps for input, outcomes in said for outcome in outcomes
    }
    predictions = (p._replace(steps=steps.get(p[:2], p.steps)) for p in evaluation.predictions)
    return replace(evaluation, predictions=tuple(predictions))
