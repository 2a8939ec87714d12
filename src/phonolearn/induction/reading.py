"""One way to read a table: a grammar, a lexicon, and each lexeme's class."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from phonolearn.induction.analysis import RivalAnalysis
from phonolearn.induction.conditions import Leaf
from phonolearn.induction.constraints import FAMILIAR
from phonolearn.induction.inflection import CLASS
from phonolearn.induction.pairs import LISTING
from phonolearn.induction.speaker import Speaker
from phonolearn.induction.words import IN_A_WORD, Lexicon


@dataclass(frozen=True, eq=False)
class Reading:
    speaker: Speaker
    """It has all the words, with a column for each class and cell."""
    classes: Sequence[int]
    leaves: Sequence[Leaf] = ()
    class_bits: float = 0.0
    """Of the classes after the first, and of which lexeme is in which."""
    stems: Mapping[int, Mapping[bytes, float]] = field(default_factory=dict)
    """For lexemes whose stem is in doubt, the weight of each that would do."""
    rivals: tuple[RivalAnalysis, ...] = ()

    @cached_property
    def width(self) -> int:
        return len(self.speaker.lexicon.suffixes) // (max(self.classes) + 1)

    def column(self, lexeme: int, cell: int) -> int:
        """The speaker's column for a column of the table, in a lexeme's class."""
        return self.classes[lexeme] * self.width + cell

    @cached_property
    def listed(self) -> frozenset[int]:
        words = range(len(self.speaker.words.forms))
        return frozenset(word for word in words if not self.speaker.derives(word))

    @cached_property
    def grammar_bits(self) -> float:
        tried = self.speaker.tried
        return sum(own.cost for own in tried.selection.constraints) + tried.change_bits

    @cached_property
    def bits(self) -> float:
        words, (prefixes, stems, suffixes) = self.speaker.words, self.speaker.lexicon
        lexicon = words.size(Lexicon(prefixes[: self.width], stems, suffixes[: self.width]))
        return lexicon + self.grammar_bits + self.class_bits + LISTING * len(self.listed)

    @property
    def demerit(self) -> float:
        """To choose between readings. With enough changes, odd constraints can mimic classes."""
        input, output, *_ = self.speaker.words.mapping(self.speaker.lexicon)
        changes = min(self.speaker.words.unfaithfulness(input, output), IN_A_WORD * len(input))
        costs = (own.cost for own in self.speaker.tried.selection.constraints)
        suspect = self.grammar_bits - sum(x for x in costs if x <= FAMILIAR)
        return self.bits + suspect / 2 + changes + 2 * CLASS * max(self.classes)


class Route(Protocol):
    """A search for a reading."""

    def run(self) -> Iterator[float]:
        """Yields the share of its work that is done, once it has a reading to give."""

    def reading(self, thorough: bool) -> Reading: ...
