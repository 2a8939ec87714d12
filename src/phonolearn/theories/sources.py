"""GEN backwards: what could have surfaced as each segment of a word that was heard."""

from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import compress

import numpy as np

from phonolearn.phonology.forms import (
    ABSENT,
    BOUNDARY,
    BOUNDARY_FORM,
    EDGE_FORM,
    MAIN,
    STRESS_MARKS,
    Form,
    Segment,
    settled,
)
from phonolearn.phonology.spelling import Spelling
from phonolearn.phonology.system import System
from phonolearn.theories.phonology import Phonology

type Pairs = Set[tuple[str, str]]
"""Segments that alternate with each other; "" stands for none."""


def heard_morphs(spelling: Spelling, overt: str) -> list[list[str]]:
    """Each morph's segments. A stress mark goes with its vowel, even across a boundary."""
    morphs: list[list[str]] = [[]]
    for segment in spelling.split(overt, signs=BOUNDARY):
        if segment == BOUNDARY:
            morphs.append([])
        else:
            morphs[-1].append(segment)
    return morphs


def accents(system: System, segment: Segment) -> tuple[str, ...]:
    """A segment that was heard, with each stress that it may have in the lexicon."""
    if not system.parser.stress:  # then stress is only ever copied
        return (STRESS_MARKS[segment.accent] + segment.output,)
    lexical = segment.accent and system.notation.mentioned & {"accent", "lost_accent"}
    return segment.output, *[STRESS_MARKS[MAIN] + segment.output] * bool(lexical)


def sources(
    theory: Phonology, names: Sequence[str], morphs: Sequence[Sequence[str]], pairs: Pairs | None
) -> list[list[tuple[tuple[str, ...], tuple[str, ...]]]]:
    """For each segment of each morph: itself, and whatever else could surface as it in that place
    ("" if it could be inserted). With `pairs`, only what it alternates with somewhere counts."""
    system = theory.system
    pieces = (BOUNDARY_FORM + theory.form(*pair) for pair in zip(names, morphs, strict=True))
    form = EDGE_FORM + sum(pieces, ())[1:] + EDGE_FORM
    possible = [
        (n, source)
        for n, source in (() if pairs == set() else system.transducer.origins(form))
        if pairs is None or (source.strip(ABSENT), form[n].output) in pairs
    ]
    unrepaired = [
        form[:n] + settled((form[n]._replace(output=x),)) + form[n + 1 :] for n, x in possible
    ]
    marker = system.transducer.marker
    opaque = theory.framework != "parallel" or marker.sees_input or marker.sees_morphemes
    if pairs is not None or not opaque:
        possible = list(compress(possible, _worse(system, form, unrepaired)))
    others = defaultdict[int, tuple[str, ...]](tuple)
    for n, source in possible:
        others[n] += accents(system, form[n]._replace(output=source)) if source != ABSENT else ("",)
    found: list[list[tuple[tuple[str, ...], tuple[str, ...]]]] = [[]]
    for n, own in enumerate(form[1:-1], 1):
        if own.input == BOUNDARY:
            found.append([])
        else:
            found[-1].append((accents(system, own), others[n]))
    return found


def _worse(system: System, form: Form, others: Sequence[Form]) -> Sequence[bool]:
    """Whether each of `others` is more marked in some way, and so could be changed into `form`."""
    forms, stressed = [form, *others], system.shown.stress == "all"
    counts = [system.lister.fewest_marks(own, stressed=stressed) for own in forms if others]
    spelled = [x.marks([*map(system.spelling.spell, forms)]) for x in system.expressions.values()]
    marks = np.column_stack([counts, *spelled]) if others else np.zeros((1, 1))
    return (marks[1:] > marks[0]).any(axis=1).tolist()
