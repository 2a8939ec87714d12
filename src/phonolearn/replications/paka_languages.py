"""The 24 languages of the PAKA system (Tesar 2006), in which underlying forms are hidden."""

from functools import cache
from itertools import permutations, product

from phonolearn.data.words import Observation
from phonolearn.errors import error
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.phonology.forms import BOUNDARY
from phonolearn.replications.interactions import example_theory
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon

LANGUAGES = range(1, 25)
# Stress and length are two binary features of each morpheme, as in Jarosz (2015).
_FEATURES = (("unstressed", "stressed"), ("short", "long"))
_VOWELS = dict(zip(map(" ".join, product(*_FEATURES)), ("a", "a:", "A", "A:"), strict=True))
_MORPHEMES = [
    [(f"{kind}{n}", onset, vowel) for n, vowel in enumerate(_VOWELS.values(), 1)]
    for kind, onset in (("root", "p"), ("suffix", "k"))
]
WORDS = {
    BOUNDARY.join((root[0], suffix[0])): "".join(root[1:] + suffix[1:])
    for root, suffix in product(*_MORPHEMES)
}
"""Each word's morphemes, and the underlying form that made the data. No learner sees it."""


@cache
def paka_theory() -> WithLexicon:
    morphemes = [
        Morpheme(name, _FEATURES, {values: onset + vowel for values, vowel in _VOWELS.items()})
        for name, onset, _ in _MORPHEMES[0] + _MORPHEMES[1]
    ]
    return WithLexicon(example_theory("paka"), morphemes)


@cache
def _typology() -> list[tuple[tuple[str, ...], list[tuple[int, ...]]]]:
    """Each language's overt forms and rankings; those with the fewest contrasts come first."""
    theory = paka_theory().theory
    produce, starts = theory.cached(Derivations).produce, [*map(theory.start, WORDS.values())]
    rankings: dict[tuple[str, ...], list[tuple[int, ...]]] = {}
    for ranking in permutations(range(len(theory.constraints))):
        grammar = CategoricalGrammar([ranking], {})
        overt = (min(produce("", start, grammar)[0]) for start in starts)
        rankings.setdefault(tuple(overt), []).append(ranking)
    return sorted(rankings.items(), key=lambda language: (len(set(language[0])), language[0]))


def _language(number: int) -> tuple[tuple[str, ...], list[tuple[int, ...]]]:
    if number not in LANGUAGES:
        raise error("no-language", f"There is no language {number}.", "They run from 1 to 24.")
    return _typology()[number - 1]


def paka_language(number: int) -> Dataset:
    return Dataset(paka_theory(), tuple(map(Observation, WORDS, _language(number)[0], strict=True)))


def crucial_rankings(number: int) -> list[tuple[str, str]]:
    """The (higher, lower) pairs that hold in every ranking that gives the language."""
    names, rankings = paka_theory().constraints, _language(number)[1]
    return [
        (names[a], names[b])
        for a, b in permutations(range(len(names)), 2)
        if all(ranking.index(a) < ranking.index(b) for ranking in rankings)
    ]
