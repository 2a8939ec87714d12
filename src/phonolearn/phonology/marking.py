"""CON as one automaton, which reads a candidate from right to left and gives each place's marks.

The marks of all constraints stand side by side in one integer. Most take a single bit.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from phonolearn.phonology.automata import Automaton
from phonolearn.phonology.constraints import (
    Alignment,
    Conjunction,
    Counted,
    Faithfulness,
    Markedness,
)
from phonolearn.phonology.forms import BOUNDARY, Segment
from phonolearn.phonology.patterns import Notation

PAIRS_AT_A_PLACE = 511  # more than a word has segments, even with insertions
_FIRST, _SECOND, _BOTH = 1, 2, 3  # which parts of a conjunction have been violated


class Memory(NamedTuple):
    """All that the constraints need to know of what stands to the right."""

    patterns: int = 0
    later: tuple[int, ...] = ()  # for each kind of segment that alignment counts, how many
    violated: tuple[int, ...] = ()  # for each conjunction, its parts' marks so far in the domain


class Marker:
    """With `fusion`, one place may hold the changes of two segments."""

    def __init__(self, notation: Notation, constraints: Sequence[Counted], *, fusion: bool) -> None:
        self._notation, self._patterns = notation, Automaton(notation, backwards=True)
        conjunctions = [each for each in constraints if isinstance(each, Conjunction)]
        parts = [part for conjunction in conjunctions for part in conjunction.parts]
        self.columns: list[int] = []
        """The bits of each constraint, and after those, of the parts of the conjunctions."""
        self.faithfulness: list[tuple[int, Faithfulness]] = []
        """Each with the value of one mark."""
        self.sees_input = self.sees_morphemes = False
        """Whether anything but faithfulness does."""
        self._alignments: list[tuple[int, Alignment]] = []
        mark = 1
        for constraint in (*constraints, *parts):
            most = self._add(constraint, mark)
            if fusion and isinstance(constraint, Faithfulness):
                most *= 2
            self.columns.append(mark * (2 ** most.bit_length() - 1))
            mark <<= most.bit_length()
        of_parts = iter(self.columns[len(constraints) :])
        self._conjunctions = [
            (column, constraint.domain, [next(of_parts) for _ in constraint.parts])
            for column, constraint in zip(self.columns, constraints, strict=False)
            if isinstance(constraint, Conjunction)
        ]
        self.conjoined = sum(self.columns[len(constraints) :])
        self._later = list(dict.fromkeys(alignment.later for _, alignment in self._alignments))
        self.start = Memory(0, (0,) * len(self._later), (0,) * len(self._conjunctions))
        self._kinds: dict[Segment, tuple[int, tuple[bool, ...], tuple[bool, ...], set[str]]] = {}

    def _add(self, constraint: Counted, mark: int) -> int:
        """The most marks that it gives at one place."""
        if isinstance(constraint, Faithfulness):
            self.faithfulness.append((mark, constraint))
            return constraint.most
        if isinstance(constraint, Conjunction):
            self.sees_input = True
            return 1
        patterns = constraint.patterns if isinstance(constraint, Markedness) else [[*constraint]]
        for pattern in patterns:
            features = self._notation.place_features(pattern)
            self.sees_input |= any(item.underlying for item in pattern)
            self.sees_morphemes |= any(x.morphemes for x in pattern) or bool(
                features & {"root", "affix"}
            )
        if isinstance(constraint, Alignment):
            self._alignments.append((mark, constraint))
            return PAIRS_AT_A_PLACE
        for pattern in patterns:
            self._patterns.add(pattern, mark, anchored=True)
        return 1

    def _seen(self, segment: Segment) -> tuple[int, tuple[bool, ...], tuple[bool, ...], set[str]]:
        """Its positions in the patterns and in the alignments, and the domains that it begins."""
        if (known := self._kinds.get(segment)) is None:
            matches, begins = self._notation.matches, {"segment"}
            begins |= {"morpheme"} if segment.input == BOUNDARY else set()
            begins |= {"syllable"} if segment.prosody and segment.prosody.first else set()
            known = self._kinds[segment] = (
                self._patterns.fitting(segment),
                tuple(matches(alignment.earlier, segment) for _, alignment in self._alignments),
                tuple(matches(item, segment) for item in self._later),
                begins if self._conjunctions else set(),
            )
        return known

    def kind(self, segment: Segment) -> Hashable:
        """The same for segments that `step` treats alike."""
        *seen, begins = self._seen(segment)
        return *seen, *sorted(begins)

    def step(self, memory: Memory, segment: Segment, unfaithful: int) -> tuple[Memory, int]:
        """The memory before a segment, and its marks, among which are those `unfaithful`."""
        patterns, marks = self._patterns.step(memory.patterns, segment)
        marks, (_, later, violated) = marks + unfaithful, memory
        if not (later or violated):
            return Memory(patterns), marks
        _, is_earlier, is_later, begins = self._seen(segment)
        for (mark, alignment), counts in zip(self._alignments, is_earlier, strict=True):
            if counts:
                marks += mark * min(later[self._later.index(alignment.later)], PAIRS_AT_A_PLACE)
        so_far = []
        for (mark, domain, parts), before in zip(self._conjunctions, violated, strict=True):
            found = [(marks & part) // (part & -part) for part in parts]
            # For a part that is conjoined with itself, the first mark does not count as both.
            spent = 1 if len(parts) == 1 and not before else 0
            now = before | (_FIRST if found[0] else 0) | (_SECOND if found[-1] > spent else 0)
            if now == _BOTH and before != _BOTH:
                marks += mark
            so_far.append(0 if domain in begins else now)
        later = tuple(map(sum, zip(later, is_later, strict=True)))
        return Memory(patterns, later, tuple(so_far)), marks
