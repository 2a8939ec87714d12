"""Forms, and the signs in them that are not segments."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

BOUNDARY = "+"
LEIPZIG = re.compile("[-‐‑=]")
"""The signs that glosses use for it."""
EDGE = "#"
ABSENT = "∅"


class Morph(NamedTuple):
    """A morpheme of a word, with the underlying form that it has this time."""

    name: str
    underlying: str


class Segment(NamedTuple):
    """One place in a form. Edges and boundaries are places too."""

    output: str  # ABSENT if it is deleted
    input: str  # its correspondent; ABSENT if it is inserted
    morpheme: int = 0  # the same for all morphemes that the same constraints are indexed to


Form: TypeAlias = tuple[Segment, ...]
"""An input, whose segments are all unchanged, or a candidate."""

EDGE_FORM, BOUNDARY_FORM = (Segment(EDGE, EDGE),), (Segment(BOUNDARY, BOUNDARY),)
_SILENT = str.maketrans("", "", EDGE + BOUNDARY + ABSENT)


def unchanged(segments: Iterable[str], morpheme: int = 0) -> Form:
    return tuple([Segment(segment, segment, morpheme) for segment in segments])


def spell(form: Iterable[Segment]) -> str:
    """What is heard of a form."""
    return normalize("NFC", "".join([segment.output for segment in form]).translate(_SILENT))


def settled(candidate: Form) -> Form:
    """A candidate as the input to the next step."""
    return tuple(
        [
            own if own.output == own.input else Segment(own.output, own.output, own.morpheme)
            for own in candidate
            if own.output != ABSENT
        ]
    )
