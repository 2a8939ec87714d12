"""MaxEnt's sums over a word's candidates, by the forward-backward algorithm.

A candidate is a form with its correspondence to the input, and each is one path.
"""

from collections import Counter
from collections.abc import Iterable
from math import exp

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.inference.candidates import Tableau
from phonolearn.inference.kernels import sums
from phonolearn.inference.theory import Theory
from phonolearn.inference.word_lattice import WordLattice
from phonolearn.phonology.forms import EDGE_FORM

MOST_SHOWN = 20  # candidates of a sample
_SHARP = 1e9  # times the weights, which leaves a chance only to the best candidates


class WeightedLattice:
    """For a word with one underlying form, in parallel OT."""

    def __init__(self, word: WordLattice) -> None:
        self._word = word
        form = sum((slot.fillers[0] for slot in word.slots), EDGE_FORM) + EDGE_FORM
        self._symbols = word.pieces.symbols(form)
        self._parses: dict[str, Ints] = {}

    @classmethod
    def of(cls, theory: Theory, input: str) -> "WeightedLattice | None":
        plain = not theory.parameters and len(theory.strata) == 1
        return cls(word) if plain and (word := theory.word_lattice(input)) else None

    def _arcs(self, overt: str | None) -> Ints:
        pieces = self._word.pieces
        if overt is None:
            return pieces.lattice(self._symbols, self._word.name)
        if overt not in self._parses:
            self._parses[overt] = pieces.parses(self._arcs(None), overt)
        return self._parses[overt]

    def expectation(self, weights: Floats, overt: str | None = None) -> tuple[float, Floats]:
        """ln Σ exp(harmony) and the mean marks, of all the candidates or of those for `overt`."""
        if not len(arcs := self._arcs(overt)):
            return -np.inf, np.zeros(len(weights))
        return sums.expectation(arcs, weights, self._word.columns)

    def probabilities(self, weights: Floats, forms: Iterable[str]) -> list[float]:
        total = self.expectation(weights)[0]
        return [min(1.0, exp(self.expectation(weights, form)[0] - total)) for form in forms]

    def sample(self, weights: Floats, draws: int, seed: int, overt: str | None = None) -> Tableau:
        """The best candidate, then the likeliest of those drawn. Some must spell any `overt`."""
        arcs, columns = self._arcs(overt), self._word.columns
        best = sums.sample(arcs, weights * _SHARP, columns, 1, seed)
        drawn = Counter(map(np.ndarray.tobytes, sums.sample(arcs, weights, columns, draws, seed)))
        rows = [np.frombuffer(row, np.int64) for row, _ in drawn.most_common(MOST_SHOWN)]
        marks, symbols = np.hsplit(np.vstack([best, *rows]), [len(weights)])
        pieces = self._word.pieces
        candidates = [*map(pieces.form, symbols.tolist())]
        forms, underlying = [*map(pieces.spelling.spell, candidates)], self._word.label(())
        labels = [
            " → ".join(filter(None, (underlying, pieces.spelling.label(x)))) for x in candidates
        ]
        labels, forms = ([*map(self._word.respell, own)] for own in (labels, forms))
        return Tableau(0, marks.astype(float), labels, forms).distinct()
