"""A phonotactic constraint, in the pattern language of a theory file, and its violations."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Ints
from phonolearn.induction.phonotactics.alphabet import Alphabet, Corpus, Mask


class Phonotactic(NamedTuple):
    """One mark wherever a pattern matches. All are equally long, and no two match in one place."""

    patterns: tuple[str, ...]
    tier: str = ""
    gloss: str = ""  # which stands for a list of patterns in the name

    @property
    def name(self) -> str:
        return f"*{self.gloss or self.patterns[0]}" + f" on the tier {self.tier}" * bool(self.tier)

    @property
    def entry(self) -> dict[str, Any]:
        """As it stands under [constraints] in a theory file."""
        patterns = list(self.patterns) if self.patterns[1:] else self.patterns[0]
        return {"markedness": patterns} | ({"tier": self.tier} if self.tier else {})

    def readings(self, alphabet: Alphabet) -> list[Mask]:
        """Each has a row for each item, which says what symbols it matches."""
        on = alphabet.tier(self.tier)
        return [own & on for pattern in self.patterns for own in alphabet.readings(pattern)]

    def cells(self, alphabet: Alphabet) -> Mask:
        """The runs of symbols that violate it, with an axis for each item."""
        each = (reduce(np.logical_and.outer, own) for own in self.readings(alphabet))
        return reduce(np.logical_or, each, np.zeros(len(alphabet), bool))


def violations(constraints: Sequence[Phonotactic], corpus: Corpus) -> Ints:
    """Of shape (words, constraints)."""
    marks = np.zeros((len(corpus.counts), len(constraints)), np.int64)
    windows: dict[tuple[str, int], tuple[list[Ints], Ints]] = {}
    for k, constraint in enumerate(constraints):
        cells = constraint.cells(corpus.alphabet)
        if (key := (constraint.tier, cells.ndim)) not in windows:
            windows[key] = corpus.windows(*key)
        places, owners = windows[key]
        marks[:, k] = np.bincount(owners[cells[tuple(places)]], minlength=len(marks))
    return marks
