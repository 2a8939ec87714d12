"""The default space of underlying forms, proposed from each morpheme's surface alternants.

The alternants are aligned, and each position gets a slot that holds the segments seen there.
Under a theory with a GEN, a slot also holds whatever GEN could have turned into those segments,
even in a morpheme that never alternates. Without that, a language with no long vowels would
have no long underlying vowel to shorten, and nothing would teach the grammar to ban them.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, partial
from itertools import permutations
from typing import NamedTuple

import regex

from phonolearn.data.words import Observation
from phonolearn.errors import error
from phonolearn.inference.theory import Theory
from phonolearn.phonology import alignment
from phonolearn.phonology.alignment import GAP, aligned
from phonolearn.phonology.description import no_file, placed
from phonolearn.phonology.forms import ABSENT, BOUNDARY
from phonolearn.phonology.segments import Inventory
from phonolearn.phonology.system import LONGEST_FORM
from phonolearn.theories.lexicon import Morpheme, morpheme_names
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.sources import Pairs, heard_morphs, sources

_UNRELATED = 12  # the cost of aligning two segments that share no source; likeness breaks ties


class _Slot(NamedTuple):
    fillers: tuple[str, ...]
    more: tuple[str, ...] = ()  # fillers that it has only if every alternant allows them


_EMPTY = _Slot(("",))
type _Row = tuple[_Slot, ...]
type _Distance = Callable[[str, str], float]


def propose(
    theory: Theory, words: Iterable[Observation], *, listed: Container[str] = ()
) -> list[Morpheme]:
    """The morphemes not `listed`, from words like `cat+PL` whose overt forms are like `kæt+s`."""
    words = [
        w for w in words if w.frequency and not all(n in listed for n in morpheme_names(w.input))
    ]
    inventory = theory.system.inventory if isinstance(theory, Phonology) else Inventory({}, no_file)
    distance = cache(partial(alignment.distance, inventory))
    if not (isinstance(theory, Phonology) and theory.system.general):
        slots = _slots(theory, words, listed, None, lambda *own: _UNRELATED + distance(*own) / 100)
    else:
        # This GEN could turn anything into anything, so only what alternates somewhere counts.
        heard = _slots(theory, words, listed, set(), distance).values()
        pairs = {pair for row in heard for slot in row for pair in permutations(slot.fillers, 2)}
        slots = _slots(theory, words, listed, pairs, distance)
    write = theory.spelling.filler if isinstance(theory, Phonology) else str
    return [
        Morpheme(name, tuple(tuple(sorted({x and write(x) for x in (*a, *b)})) for a, b in row))
        for name, row in slots.items()
    ]


def _slots(
    theory: Theory,
    words: Sequence[Observation],
    listed: Container[str],
    pairs: Pairs | None,
    distance: _Distance,
) -> dict[str, _Row]:
    alternants = defaultdict[str, dict[_Row, None]](dict)
    for word in words:
        names = morpheme_names(word.input)
        with placed(partial(getattr, word, "where")):
            for name, morph in zip(names, _morphs(theory, word, names, pairs), strict=True):
                if name not in listed:
                    alternants[name][morph] = None
    found = {}
    for name, seen in alternants.items():
        # The longest goes first, so that the others mostly fall into slots that exist.
        found[name], *others = sorted(seen, key=lambda alternant: (-len(alternant), alternant))
        for other in others:
            found[name] = _aligned(found[name], other, distance)
    return found


def _morphs(
    theory: Theory, word: Observation, names: Sequence[str], pairs: Pairs | None
) -> list[_Row]:
    overt = theory.spelling.bare(word.overt) if isinstance(theory, Phonology) else word.overt
    morphs = morpheme_names(overt := overt.replace(ABSENT, ""))
    if len(morphs) != len(names) or not all(names):
        message = f"'{word.overt}' is not divided into the {len(names)} morphemes of {word.input}."
        remedy = (
            f"Put {BOUNDARY} or - between them, or list their underlying forms in a lexicon. In "
            "the name of one morpheme, write a dot for a hyphen."
        )
        raise error("not-segmented", message, remedy)
    if len(overt) > 2 * LONGEST_FORM:
        raise error("too-large", f"The form of {word.input} is too long.", "Leave this word out.")
    if not isinstance(theory, Phonology):
        # A letter with its diacritics and any length mark.
        letters = (regex.findall(r"\X[\p{Lm}:]*", morph) for morph in morphs)
        own = theory.fillers(overt) or [[(letter,) for letter in morph] for morph in letters]
        return [tuple(map(_Slot, morph)) for morph in own]
    heard = heard_morphs(theory.spelling, overt)
    found = sources(theory, names, heard, pairs)
    return [
        tuple(_Slot(a + b) if pairs is None else _Slot(a, b) for a, b in morph) for morph in found
    ]


def _aligned(slots: _Row, other: _Row, distance: _Distance) -> _Row:
    """Merge two rows of slots by the cheapest alignment; a slot without a partner may be empty."""

    def cost(a: _Slot | None, b: _Slot | None) -> float:
        if not (a and b):
            return GAP * ("" not in (a or b or _EMPTY).fillers)
        if not {*a.fillers}.isdisjoint({*b.fillers} - {""}):
            return 0
        return min(distance(x, y) for x in a.fillers if x for y in b.fillers if y)

    pairs = ((a or _EMPTY, b or _EMPTY) for a, b in aligned(slots, other, cost))
    return tuple(
        _Slot((*dict.fromkeys(a.fillers + b.fillers),), (*(x for x in a.more if x in b.more),))
        for a, b in pairs
    )
