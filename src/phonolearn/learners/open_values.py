"""The lexical values that a grammar leaves open."""

from collections import Counter
from itertools import islice, product

import numpy as np

from phonolearn.analysis.underlying import MOST_FORMS
from phonolearn.data.words import Observation
from phonolearn.grammars.base import Grammar
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import WithLexicon, lexicon_in, morpheme_names, stem_of
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.tendencies import Tendencies

OPEN = 0.02  # of the likeliest value's probability
NEVER_CLOSED = 0.025  # the least that an open value is given, on the same scale


def open_forms(lexicon: WithLexicon, grammar: Grammar) -> dict[str, dict[tuple[int, ...], str]]:
    """For each morpheme, its open underlying forms by their values, from the likeliest."""
    choices, found = grammar.choices, {}
    for name, morpheme in lexicon.morphemes.items():
        chances = (choices[lexicon.parameters[n]] for n in lexicon.features[name])
        open = (
            [v for v in (-p).argsort(kind="stable").tolist() if p[v] > OPEN * p.max()]
            for p in chances
        )
        found[name] = {own: morpheme.underlying(own) for own in islice(product(*open), MOST_FORMS)}
    return found


def tendencies_of(dataset: Dataset, grammar: Grammar) -> Tendencies | None:
    if not (lexicon := lexicon_in(dataset.theory)) or not isinstance(lexicon.theory, Phonology):
        return None
    forms = {name: [*own.values()] for name, own in open_forms(lexicon, grammar).items()}
    return Tendencies(lexicon, dataset.observations, forms)


def with_tendencies(dataset: Dataset, grammar: ChoiceGrammar) -> ChoiceGrammar:
    """Share out each stem's open values as the rest of the lexicon suggests."""
    lexicon = lexicon_in(dataset.theory)
    assert lexicon
    forms = {x: own for x, own in open_forms(lexicon, grammar).items() if 1 < len(own) < MOST_FORMS}
    if not (forms and (tendencies := tendencies_of(dataset, grammar))):
        return grammar
    counts = Counter(name for word in dataset.observations for name in morpheme_names(word.input))
    first: dict[str, Observation] = {}
    for word in dataset.observations:
        first.setdefault(stem_of(morpheme_names(word.input), counts), word)
    shares = {}
    for stem in (name for name in forms if name in first):
        weights = [tendencies.weight(first[stem], stem, form) for form in forms[stem].values()]
        for n, values in zip(lexicon.features[stem], np.array([*forms[stem]]).T, strict=True):
            own = np.bincount(values, weights, len(lexicon.parameters[n].values))
            own = np.maximum(own, NEVER_CLOSED * own.max()) * (own > 0)
            shares[lexicon.parameters[n]] = own / own.sum()
    return grammar.with_choices(dataset.theory, shares)
