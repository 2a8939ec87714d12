"""The default space of underlying forms, proposed from each morpheme's surface alternants.

The alternants are aligned, and each position gets a slot that holds the segments seen there.
Under a theory with a GEN, a slot also holds whatever GEN could have turned into those segments,
even in a morpheme that never alternates. Without that, a language with no long vowels would
have no long underlying vowel to shorten, and nothing would teach the grammar to ban them.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import partial
from typing import TypeAlias

import regex

from phonolearn.data.problems import error
from phonolearn.data.words import Observation
from phonolearn.inference.theory import Theory
from phonolearn.phonology.description import placed
from phonolearn.phonology.forms import ABSENT, BOUNDARY
from phonolearn.theories.lexicon import Morpheme, morpheme_names
from phonolearn.theories.phonology import LONGEST_FORM, Phonology

Slot: TypeAlias = tuple[str, ...]
_GAP, _UNRELATED = 2, 3  # the costs of an alignment; segments that share a source cost nothing


def propose(
    theory: Theory, words: Iterable[Observation], *, listed: Container[str] = ()
) -> list[Morpheme]:
    """The morphemes not `listed`, from words like `cat+PL` whose overt forms are like `kæt+s`."""
    alternants = defaultdict[str, dict[tuple[Slot, ...], None]](dict)
    for word in words:
        names = morpheme_names(word.input)
        if not word.frequency or all(name in listed for name in names):
            continue
        with placed(partial(getattr, word, "where")):
            for name, morph in zip(names, _sources(theory, word, names), strict=True):
                if name not in listed:
                    alternants[name][tuple(map(tuple, morph))] = None
    morphemes = []
    for name, seen in alternants.items():
        # The longest goes first, so that the others mostly fall into slots that exist.
        slots, *others = sorted(seen, key=lambda alternant: (-len(alternant), alternant))
        for other in others:
            slots = _aligned(slots, other)
        morphemes.append(Morpheme(name, tuple(tuple(sorted(slot)) for slot in slots)))
    return morphemes


def _sources(theory: Theory, word: Observation, names: Sequence[str]) -> list[list[list[str]]]:
    overt = theory.inventory.bare(word.overt) if isinstance(theory, Phonology) else word.overt
    morphs = morpheme_names(overt.replace(ABSENT, ""))
    if len(morphs) != len(names) or not all(names):
        message = f"'{word.overt}' is not divided into the {len(names)} morphemes of {word.input}."
        remedy = (
            f"Put {BOUNDARY} or - between them, or list their underlying forms in a lexicon. In "
            "the name of one morpheme, write a dot for a hyphen."
        )
        raise error("not-segmented", message, remedy)
    if len(overt) > 2 * LONGEST_FORM:
        raise error("too-large", f"The form of {word.input} is too long.", "Leave this word out.")
    if isinstance(theory, Phonology):
        return theory.sources(morphs)
    # A letter with its diacritics and any length mark.
    return [[[letter] for letter in regex.findall(r"\X[\p{Lm}:]*", morph)] for morph in morphs]


def _aligned(slots: Sequence[Slot], other: Sequence[Slot]) -> tuple[Slot, ...]:
    """Merge two rows of slots by the cheapest alignment; a slot without a partner may be empty."""

    def extended(
        path: tuple[int, tuple[Slot, ...]], a: Slot, b: Slot
    ) -> tuple[int, tuple[Slot, ...]]:
        related = not {*a}.isdisjoint({*b} - {""} or b)
        cost = 0 if related else _GAP if ("",) in (a, b) else _UNRELATED
        return path[0] + cost, (*path[1], tuple(dict.fromkeys(a + b)))

    row: list[tuple[int, tuple[Slot, ...]]] = [(0, ())]
    for b in other:
        row.append(extended(row[-1], b, ("",)))
    for a in slots:
        above, row = row, [extended(row[0], a, ("",))]
        for n, b in enumerate(other):
            ways = (
                extended(above[n], a, b),
                extended(above[n + 1], a, ("",)),
                extended(row[n], b, ("",)),
            )
            row.append(min(ways))
    return row[-1][1]
