"""What the kinds of change in an analysis cost, in bits."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations

import numpy as np

from phonolearn.data.arrays import Flags, Ints
from phonolearn.induction.sounds import Sounds
from phonolearn.induction.words import Mapping

# A kind of change, with one more for each feature; a second kind that gives the same sound; and a
# second sound that one may become.
KIND_OF_CHANGE, ALSO, SPLIT = 4.0, 3.0, 2.0
BACKWARDS, LONE = 12.0, 8.0  # on top of those
LIKE_INSERTION = 3.5  # is saved for each inserted vowel, or consonant, after the first
COPYING, EACH_COPY = 5.0, 1.0  # in place of the kinds that copy a neighbour


def change_bits(sounds: Sounds, mapping: Mapping, counted: Flags) -> float:
    """Of the changes in the `counted` words."""
    changes, copying = mapping.changes(counted), mapping.copying(counted)
    copies = {*zip(mapping.input[copying].tolist(), mapping.output[copying].tolist(), strict=True)}
    if len(copies) < 2:
        return kind_bits(sounds, changes)
    others = kind_bits(sounds, [own for own in changes if own not in copies])
    return min(kind_bits(sounds, changes), others + COPYING + EACH_COPY * len(copies))


def lone_changes(sounds: Sounds, mapping: Mapping, counted: Flags) -> Ints:
    """(words,): the kinds of change that only that word shows, as it would if it had a typo."""
    changed = (mapping.input != mapping.output) & counted[:, None]
    own = changed.nonzero()[0], *(x[changed] for x in (*mapping[:2], mapping.copying(counted)))
    sites = zip(*(x.tolist() for x in own), strict=True)
    shown = {(copied or sounds.change(a, b), word) for word, a, b, copied in sites}
    counts = Counter(kind for kind, _ in shown)
    lone = np.array([word for kind, word in shown if counts[kind] == 1], np.int64)
    return np.bincount(lone, minlength=len(counted))


def _basic_kinds(sounds: Sounds, changes: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """One change of each kind, but for those that two others make together."""
    every = {sounds.change(*own): own for own in changes}
    values: dict[Hashable, frozenset[Hashable]] = {
        x: frozenset(x) for x in every if isinstance(x, tuple) and isinstance(x[0], tuple)
    }
    together = {x | y for x, y in combinations(values.values(), 2) if not x & y}
    return [own for kind, own in every.items() if values.get(kind) not in together]


def kind_bits(sounds: Sounds, changes: Sequence[tuple[int, int]]) -> float:
    """Of the kinds among some changes, each a source and a result."""
    kinds, plain = _basic_kinds(sounds, changes), sounds.plain
    sizes = sorted((len(sounds.differences(a, b)) if a and b else 1, b) for a, b in kinds)
    first = {result: size for size, result in reversed(sizes)}
    bits = sum(KIND_OF_CHANGE + size for size in first.values()) + ALSO * (len(sizes) - len(first))
    ways = {(a, sounds.change(a, b)) for a, b in changes if a and b and plain[a] != plain[b]}
    bits += SPLIT * (len(ways) - len({source for source, _ in ways}))
    inserted = [bool(sounds.vowel[b]) for a, b in kinds if not a]
    bits -= LIKE_INSERTION * (len(inserted) - len(set(inserted)))
    return bits + BACKWARDS * sum(_is_backwards(sounds, a, b) for a, b in kinds if a and b)


def _is_backwards(sounds: Sounds, source: int, result: int) -> bool:
    """Whether it undoes a change that is much commoner in the other direction."""

    def loses(feature: str, value: str) -> bool:
        return sounds.value(feature, source) == value != sounds.value(feature, result)

    if sounds.vowel[source]:
        before, after = (sounds.segments[sounds.plain[n]] for n in (source, result))
        return loses("nasal", "+") or (before in ("ə", "ɐ") and after != before)
    if sounds.value("place", source) == "glottal":
        return loses("place", "glottal")
    if loses("place", "palatal") and sounds.value("place", result) == "velar":
        return True
    return loses("sonority", "5") and sounds.value("approximant", result) == "+"  # of a glide
