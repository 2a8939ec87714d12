"""Which words go through a `WordLattice`, because a tableau for each underlying form is dearer.

The answer depends on the draws alone, never on what has been built, so results repeat.
"""

from collections.abc import Sequence
from functools import cache
from itertools import starmap, zip_longest
from math import prod
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Bits, Ints
from phonolearn.inference.options import Draws, Options
from phonolearn.inference.theory import Theory
from phonolearn.inference.word_lattice import WordLattice

FORMS_ONE_BY_ONE = 128  # of one word
SMALL_TABLEAUX_KEPT = 4_096  # or its share of these, which soon repay their building


class Word(NamedTuple):
    lattice: WordLattice
    values: Ints  # the options that could yield its overt form
    starts: Ints  # of each feature, in `values`


class Router:
    def __init__(self, theory: Theory) -> None:
        self._theory, self._word = theory, cache(self._new_word)

    def _new_word(self, input: str, overt: str | None) -> Word | None:
        theory = self._theory
        own = {n: range(len(theory.parameters[n].values)) for n in theory.parameters_of(input)}
        if prod(map(len, own.values())) <= FORMS_ONE_BY_ONE:
            return None
        possible = own | dict({} if overt is None else theory.needs(input, overt))
        ways = prod(map(len, possible.values()))
        if ways <= FORMS_ONE_BY_ONE or not (lattice := theory.word_lattice(input)):
            return None
        first = theory.cached(Options.of).first_value
        values = [first[n] + value for n, some in possible.items() for value in some]
        return Word(lattice, np.array(values), np.cumsum([0, *map(len, possible.values())])[:-1])

    def in_question(self, inputs: Sequence[str], overt: Sequence[str]) -> dict[int, Word]:
        """By their places, those of some words that could have too many underlying forms."""
        found = starmap(self._word, zip_longest(inputs, overt))
        return {place: word for place, word in enumerate(found) if word}


def routed(
    words: dict[int, Word], draws: Draws, asked: Ints
) -> dict[int, tuple[WordLattice, Bits]]:
    """Those `asked` that do have too many in these draws, with the draws that could be right."""
    many = {}
    for place in words.keys() & asked.tolist() if words else ():
        lattice, values, starts = words[place]
        having = draws.planes[:, values] & draws.drawn.reshape(len(draws.planes), 1, -1)
        ways = np.add.reduceat(having.any(axis=(0, 2)), starts, dtype=float).prod()
        most = max(FORMS_ONE_BY_ONE, SMALL_TABLEAUX_KEPT * lattice.small // len(words))
        if ways > most and draws.size > FORMS_ONE_BY_ONE:
            fitting = np.bitwise_and.reduce(np.bitwise_or.reduceat(having, starts, 1), 1)
            many[place] = lattice, fitting.ravel()
    return many
