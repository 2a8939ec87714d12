"""Forms, and the signs in them that are not segments."""

import re
from collections.abc import Iterable
from typing import NamedTuple

BOUNDARY = "+"
LEIPZIG = re.compile("[-‐‑=]")
"""The signs that glosses use for it."""
EDGE = "#"
ABSENT = "∅"
SIGNS = frozenset((BOUNDARY, EDGE, ABSENT))
DOT = "."
UNSTRESSED, MAIN, SECONDARY = range(3)
STRESS_MARKS = ("", "ˈ", "ˌ")


class Morph(NamedTuple):
    """A morpheme of a word, with the underlying form that it has this time."""

    name: str
    underlying: str


class Prosody(NamedTuple):
    """A segment's place in its syllable. A nucleus also carries what is true of the syllable."""

    role: str = ""  # onset, nucleus or coda; "" for a consonant, where there are no syllables
    first: bool = False  # in its syllable
    moras: int = 0  # for a nucleus, those of the whole syllable
    stress: int = UNSTRESSED
    foot: str = ""  # the brackets at this syllable: "(", ")" or both; none if it is unfooted
    main_foot: bool = False


class Segment(NamedTuple):
    """One place in a form. Edges and boundaries are places too."""

    output: str  # ABSENT if it is deleted
    input: str  # its correspondent; ABSENT if it is inserted
    morpheme: int = 0  # the same for all morphemes that the constraints cannot tell apart
    accent: int = UNSTRESSED  # its stress in the input
    prosody: Prosody | None = None

    @property
    def stress(self) -> int:
        if self.prosody:
            return self.prosody.stress
        return UNSTRESSED if self.output == ABSENT else self.accent


type Form = tuple[Segment, ...]
"""An input, whose segments are all unchanged, or a candidate."""

EDGE_FORM, BOUNDARY_FORM = (Segment(EDGE, EDGE),), (Segment(BOUNDARY, BOUNDARY),)


def unchanged(segments: Iterable[str], morpheme: int = 0) -> Form:
    """A segment may begin with a stress mark."""
    accents = ((STRESS_MARKS.index(s[0]) if s[0] in STRESS_MARKS else 0, s) for s in segments)
    return tuple([Segment(sound := s[bool(n) :], sound, morpheme, n) for n, s in accents])


def settled(candidate: Form) -> Form:
    """A candidate as the input to the next step, which keeps its stress but no other prosody."""
    return tuple(
        [
            segment
            if segment.output == segment.input and not segment.prosody
            else Segment(segment.output, segment.output, segment.morpheme, segment.stress)
            for segment in candidate
            if segment.output != ABSENT
        ]
    )
