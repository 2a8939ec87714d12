"""A word with too many underlying forms to take one at a time, as a lattice with lexical slots.

Each draw finds its own winner in it, so the cost is linear in the draws and in the word's length,
however many combinations of values there are.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Ints
from phonolearn.data.bits import flags
from phonolearn.data.words import Outcome
from phonolearn.inference.kernels import lattices, speaking
from phonolearn.inference.lattice import with_copies
from phonolearn.inference.options import Draws, Options
from phonolearn.inference.pieces import Pieces
from phonolearn.phonology.forms import ABSENT, Form

type _Said = NDArray[np.int16]
_NOT_KEPT = np.empty((0, 0, 0), np.int16)


class Slot(NamedTuple):
    fillers: Sequence[Form]
    stratum: int  # at which it joins the word
    feature: int | None = None  # the parameter that picks among several fillers


class Speakers(NamedTuple):
    """Some of the draws, with their rankings."""

    options: Options
    draws: Draws
    numbers: Ints
    rankings: Ints  # (numbers, strata, constraints)

    @classmethod
    def of(cls, options: Options, draws: Draws) -> Speakers:
        numbers = np.flatnonzero(flags(draws.drawn))
        return cls(options, draws, numbers, options.rankings(draws, numbers))

    def among(self, some: Bits) -> Speakers:
        kept = flags(some)[self.numbers]
        return self._replace(numbers=self.numbers[kept], rankings=self.rankings[kept])


@dataclass(frozen=True, eq=False)
class WordLattice:
    name: str
    """The word, as messages call it."""
    pieces: Pieces
    columns: Ints
    """As in `Lattice`."""
    slots: Sequence[Slot]
    label: Callable[[Sequence[int]], str]
    """The underlying form that the features of `slots` give with these values."""
    small: bool
    """Whether each underlying form has so few candidates that they would be listed."""

    def extended(self, copies: Sequence[int]) -> WordLattice:
        return replace(self, columns=with_copies(self.columns, copies))

    @cached_property
    def _arrays(self) -> speaking.Slots:
        fillers = [filler for slot in self.slots for filler in slot.fillers]
        return speaking.Slots(
            np.array([slot.feature or 0 for slot in self.slots], np.int64),
            np.array([slot.stratum for slot in self.slots], np.int64),
            np.cumsum([0, *(len(slot.fillers) for slot in self.slots)]),
            np.cumsum([0, *map(len, fillers)]),
            self.pieces.symbols(sum(fillers, ())),
        )

    def _speak(self, speakers: Speakers, seed: int, overt: str, matches: Bits, said: _Said) -> bool:
        """Whether `said` had room."""
        options, draws, numbers, rankings = speakers
        slots = self._arrays._replace(option=options.starts[options.pairs + self._arrays.option])
        done, heard = 0, self.pieces.letters(overt)
        while done < len(numbers):
            whole, lean, as_input, as_overt = self.pieces.arrays
            theory = slots, whole, lean, self.columns, (as_input, as_overt)
            done, new = speaking.speak(
                *theory, draws.planes, numbers, rankings, done, seed, heard, matches, said
            )
            if len(new):
                self.pieces.lattice(new, self.name)
            elif done < len(numbers):
                return False
        return True

    def matches(self, speakers: Speakers, seed: int, overt: str) -> Bits:
        """The draws that say `overt`."""
        matches = np.zeros_like(speakers.draws.drawn)
        self._speak(speakers, seed, overt, matches, _NOT_KEPT)
        return matches

    def outcomes(self, speakers: Speakers, seed: int) -> list[Outcome]:
        strata, width = len(speakers.options.strata), len(self.slots) + 2
        unused = np.zeros_like(speakers.draws.drawn)
        while True:
            said = np.full((len(speakers.numbers), strata + 1, width), lattices.SILENT, np.int16)
            if self._speak(speakers, seed, "", unused, said):
                break
            width *= 2
        ways = Counter(said.reshape(len(said), -1).view(f"V{said[0].nbytes}")[:, 0].tolist())
        counts, likeliest = Counter[str](), dict[str, bytes]()
        spelled: dict[bytes, str] = {}
        for way, count in ways.most_common():
            if (last := way[-said[0, 0].nbytes :]) not in spelled:
                form = self.pieces.form(np.frombuffer(last, np.int16).tolist())
                spelled[last] = self.pieces.spelling.spell(form)
            counts[spelled[last]] += count
            likeliest.setdefault(spelled[last], way)
        hidden = (np.frombuffer(way, np.int16).reshape(-1, width) for way in likeliest.values())
        return [
            Outcome(overt, count / len(said), self._hidden(way))
            for (overt, count), way in zip(counts.items(), hidden, strict=True)
        ]

    def _hidden(self, said: _Said) -> tuple[str, ...]:
        chosen = zip(said[0].tolist(), self.slots, strict=False)
        underlying = self.label([value for value, slot in chosen if slot.feature is not None])
        spelling, forms = self.pieces.spelling, [*map(self.pieces.form, said[1:].tolist())]
        labels = (
            spelling.label(x) or (spelling.spell(x) or ABSENT) * bool(forms[1:]) for x in forms
        )
        return underlying, *filter(None, labels)
