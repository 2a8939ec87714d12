"""The 124 stress languages of Tesar & Smolensky (2000), generated from one ranking each."""

import csv
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

from phonolearn.data.words import Observation
from phonolearn.errors import error
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.metrical import Metrical
from phonolearn.theories.tableaux import Tableaux

WORDS = (
    *(" ".join(word) for length in range(2, 6) for word in product("LH", repeat=length)),
    *(" ".join("L" * length) for length in (6, 7)),
)
LANGUAGES = range(1, 125)


@cache
def stress_tableaux() -> Tableaux:
    """The tableaux of the 62 words, which every language shares."""
    tableaux = Tableaux.of(Metrical(), WORDS)
    assert tableaux is not None
    return tableaux


def language_of(ranking: Sequence[str]) -> Dataset:
    """The overt forms of the 62 words under a ranking, highest constraint first."""
    tableaux = stress_tableaux()
    grammar = CategoricalGrammar([[*map(tableaux.constraints.index, ranking)]], {})
    produce = tableaux.cached(Derivations).produce
    overt = [min(produce(word, tableaux.start(word), grammar)[0]) for word in WORDS]
    return Dataset(tableaux, tuple(map(Observation, WORDS, overt, strict=True)))


@cache
def stress_language(number: int) -> Dataset:
    """One of the 124 benchmark stress languages, numbered from 1 as by Prickett.

    Returns
    -------
    Dataset
        The language's words, as light and heavy syllables. No learner sees its ranking.

    Examples
    --------
    >>> len(phonolearn.stress_language(1).observations)
    62

    References
    ----------
    Tesar, B. & Smolensky, P. (2000). *Learnability in Optimality Theory*. MIT Press.
    """
    if number not in LANGUAGES:
        raise error("no-language", f"There is no language {number}.", "They run from 1 to 124.")
    table = Path(__file__).with_name("ts124-rankings.tsv").read_text("utf-8")
    rows = list(csv.DictReader(table.splitlines(), delimiter="\t"))
    return language_of(rows[LANGUAGES.index(number)]["ranking"].split(" >> "))
