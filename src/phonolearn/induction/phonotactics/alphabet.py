"""Words as rows of numbered symbols, and the symbols that each item of a pattern matches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.words import Observation
from phonolearn.errors import NOWHERE, InputError, Location, error
from phonolearn.phonology.description import for_each, no_file
from phonolearn.phonology.forms import BOUNDARY, EDGE, Prosody, Segment, unchanged
from phonolearn.phonology.patterns import Item, Notation
from phonolearn.phonology.prosody import Parser
from phonolearn.phonology.segments import Inventory
from phonolearn.phonology.spelling import Spelling, Transcription
from phonolearn.phonology.system import LONGEST_FORM

type Mask = NDArray[np.bool_]
type Symbols = tuple[str, ...]
"""A word's segments. A stressed vowel has its mark in front, and is a symbol of its own."""
EDGE_NUMBER = 0


class ListedWord(NamedTuple):
    """All that the learner gets to see of a row: there is no place for a rating."""

    form: str
    frequency: float = 1.0
    where: Location = NOWHERE


class _Chart(Inventory):
    """Segments with only the user's features, since a chart's `y` need not be the IPA's."""

    def _values(self, segment: str) -> Mapping[str, str]:
        return {}

    def stranger(self, symbol: str, form: str) -> InputError:
        problem = super().stranger(symbol, form).problems[0]
        remedy = "Give it a row in the chart of features, or correct the word."
        return InputError(replace(problem, remedy=remedy))


class Script:
    """How words are written. The `description` has keys of a theory file; none means the IPA."""

    def __init__(self, description: Mapping[str, Any]) -> None:
        self.description = description
        self.inventory = (_Chart if "segments" in description else Inventory)(description, no_file)
        parser = Parser(self.inventory, (), "", fixed=True)
        self._spelling = Spelling(self.inventory, parser, Transcription())

    def split(self, form: str) -> Symbols:
        """Syllable dots and morpheme boundaries are passed over."""
        symbols = self._spelling.split(self._spelling.bare(form).replace(BOUNDARY, " "))
        if not 0 < len(symbols) <= LONGEST_FORM:
            message = f"'{form[:40]}' has {len(symbols):,} segments."
            raise error("bad-word", message, f"A word may have 1 to {LONGEST_FORM}.")
        return tuple(symbols)

    def split_all(self, words: Sequence[ListedWord]) -> list[Symbols]:
        """The faults of all are raised together, each with its line."""
        heard = (Observation("", word.form, where=word.where) for word in words)
        return for_each(heard, lambda word: self.split(word.overt))

    def segment(self, symbol: str) -> Segment:
        """In a chart, a stress mark may be part of a segment's name."""
        if symbol in self.inventory.segments:
            return Segment(symbol, symbol)
        own = unchanged([symbol])[0]
        nucleus = Prosody("nucleus", stress=own.accent)
        return own._replace(prosody=nucleus) if self.inventory.is_vowel(own.output) else own


class Alphabet:
    """The edge of a word, which is number 0, and some symbols."""

    def __init__(self, script: Script, symbols: Sequence[str]) -> None:
        self.script, self.symbols = script, (EDGE, *symbols)
        self.segments = [script.segment(symbol) for symbol in self.symbols]
        self.notation = Notation(script.inventory)
        self._masks: dict[Item, Mask] = {}
        self._items: dict[str, Mask] = {}
        self._readings: dict[str, list[Mask]] = {}

    def __len__(self) -> int:
        return len(self.symbols)

    def readings(self, pattern: str) -> list[Mask]:
        """For each way to bind its variables, a row of the symbols that fill each place."""
        if pattern not in self._readings:
            found = self.notation.readings(self.notation.read(pattern))
            masks = (np.array([self._mask(item) for item in items]) for items in found)
            self._readings[pattern] = [own for own in masks if own.any(axis=1).all()]
        return self._readings[pattern]

    def mask(self, item: str) -> Mask:
        if item not in self._items:
            self._items[item] = self._mask(self.notation.read(item)[0])
        return self._items[item]

    def tier(self, item: str) -> Mask:
        """The edges are on every tier, and the tier with no name has every symbol."""
        return self.mask(item or "[]") | self.mask(EDGE)

    def _mask(self, item: Item) -> Mask:
        if item not in self._masks:
            self._masks[item] = np.array([self.notation.matches(item, x) for x in self.segments])
        return self._masks[item]


class Corpus:
    """Words end to end, with one edge between each and the next."""

    def __init__(self, alphabet: Alphabet, words: Sequence[Symbols], counts: Floats) -> None:
        numbers = {symbol: n for n, symbol in enumerate(alphabet.symbols)}
        self.alphabet, self.counts = alphabet, counts
        self.lengths = np.array([len(word) for word in words], np.int64)
        self._text = np.array([*(numbers[x] for word in words for x in (EDGE, *word)), EDGE_NUMBER])
        self._owners = np.cumsum(self._text == EDGE_NUMBER) - 1
        self._grams: dict[tuple[str, int], Floats] = {}

    def windows(self, tier: str, order: int) -> tuple[list[Ints], Ints]:
        """Each run of `order` symbols on a tier, as one array for each place, and its word."""
        on = self.alphabet.tier(tier)[self._text]
        text, owners = self._text[on], self._owners[on]
        runs = len(text) - max(order - 1, 1)
        inside = owners[:runs] == owners[max(order - 2, 0) :][:runs]
        return [text[n : n + runs][inside] for n in range(order)], owners[:runs][inside]

    def grams(self, tier: str, order: int) -> Floats:
        """How often each run is heard: an array with `order` axes of symbols."""
        if (tier, order) not in self._grams:
            (places, owners), shape = self.windows(tier, order), (len(self.alphabet),) * order
            cells = np.ravel_multi_index(places, shape)
            totals = np.bincount(cells, self.counts[owners], len(self.alphabet) ** order)
            self._grams[tier, order] = totals.astype(float).reshape(shape)
        return self._grams[tier, order]

    @cached_property
    def by_length(self) -> Floats:
        """How many words have no segments, one, two and so on."""
        return np.bincount(self.lengths, self.counts).astype(float)
