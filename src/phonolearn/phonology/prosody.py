"""The part of GEN that builds syllables, moras, stress and feet, and the features that see them.

Each segment of a candidate is given every `Prosody` that it could have. Read from right to left,
an automaton then keeps the combinations that are well formed.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from phonolearn.phonology.forms import (
    ABSENT,
    EDGE,
    MAIN,
    SECONDARY,
    SIGNS,
    UNSTRESSED,
    Prosody,
    Segment,
)
from phonolearn.phonology.segments import Inventory

SYLLABLES, WEIGHT, STRESS, FEET = "syllables", "weight", "stress", "feet"
WEIGHTS = ("codas", "vowels", "free")
"""What makes a syllable heavy: a long vowel or a coda, a long vowel alone, or as GEN chooses."""
MOST_MORAS = 3


class PlaceFeature(NamedTuple):
    """A feature of a segment's place in a candidate, and not of its sound."""

    level: str  # of prosody that it needs; "" if it is about correspondence
    value: Callable[[Segment, Prosody], bool | int | None]
    range: tuple[str, ...] = ("+", "-")


def _of_syllable(level: str, value: Callable[[Prosody], bool]) -> PlaceFeature:
    return PlaceFeature(
        level, lambda _, prosody: value(prosody) if prosody.role == "nucleus" else None
    )


PLACE_FEATURES: Mapping[str, PlaceFeature] = {
    "onset": PlaceFeature(SYLLABLES, lambda _, prosody: prosody.role == "onset"),
    "nucleus": PlaceFeature(SYLLABLES, lambda _, prosody: prosody.role == "nucleus"),
    "coda": PlaceFeature(SYLLABLES, lambda _, prosody: prosody.role == "coda"),
    "syllable_initial": PlaceFeature(SYLLABLES, lambda _, prosody: prosody.first),
    "moras": PlaceFeature(WEIGHT, lambda _, prosody: prosody.moras, tuple("0123")),
    "heavy": _of_syllable(WEIGHT, lambda prosody: prosody.moras > 1),
    "stress": _of_syllable(STRESS, lambda prosody: prosody.stress != UNSTRESSED),
    "main": _of_syllable(STRESS, lambda prosody: prosody.stress == MAIN),
    "footed": _of_syllable(FEET, lambda prosody: bool(prosody.foot)),
    "foot_initial": _of_syllable(FEET, lambda prosody: "(" in prosody.foot),
    "foot_final": _of_syllable(FEET, lambda prosody: ")" in prosody.foot),
    "main_foot": _of_syllable(FEET, lambda prosody: prosody.main_foot),
    "accent": PlaceFeature("", lambda segment, _: segment.accent != UNSTRESSED),
    "lost_accent": PlaceFeature(
        STRESS, lambda segment, _: bool(segment.accent) and not segment.stress
    ),
    "inserted": PlaceFeature("", lambda segment, _: segment.input == ABSENT),
    "deleted": PlaceFeature("", lambda segment, _: segment.output == ABSENT),
    "changed": PlaceFeature("", lambda segment, _: segment.output != segment.input),
}

_FEET = (
    ("", UNSTRESSED, False),
    *((foot, n, n == MAIN) for foot in ("()", "(", ")") for n in (MAIN, SECONDARY)),
    *((foot, UNSTRESSED, main) for foot in "()" for main in (False, True)),
)


class ParserState(NamedTuple):
    """All that matters of the prosody to the right of a place."""

    awaits: str = "edge"  # then "rime" between syllables, or "coda" or "onset" inside one
    moras: int = 0  # of the coda
    foot: tuple[bool, ...] = ()  # of a syllable that needs a partner: stressed, and `main_foot`
    vowel: bool = False
    main: bool = False
    takes: str = ""  # under the fixed rule, what kind of sound a consonant here would precede
    initial: bool = False  # whether that rule allows this onset only at the start of a word


class Parser:
    """`levels` are those that the constraints speak of. With `fixed`, syllables follow `starts`."""

    def __init__(
        self, inventory: Inventory, levels: Collection[str], weight: str, *, fixed: bool
    ) -> None:
        self._inventory, self._fixed = inventory, fixed
        self._weight = weight if WEIGHT in levels else ""
        self.syllables = SYLLABLES in levels or self._weight in ("codas", "free")
        self.feet = FEET in levels
        self.stress = self.feet or STRESS in levels
        self.active = bool(levels)

    def parses(self, segment: Segment) -> list[Segment]:
        """The segment with each prosody that it could have."""
        if not self.active or segment.output in SIGNS:
            return [segment]
        firsts = (True, False) if self.syllables else (False,)
        if self._inventory.is_vowel(segment.output):
            least = 1 + self._long(segment.output)
            weights = range(least, 1 + (least if self._weight == "vowels" else MOST_MORAS))
            stresses = range(3) if self.stress else [segment.accent]
            feet = _FEET if self.feet else [("", n, False) for n in stresses]
            ways = product(firsts, weights if self._weight else [0], feet)
            found = [Prosody("nucleus", f, m, n, foot, main) for f, m, (foot, n, main) in ways]
        elif self.syllables:
            codas = {"codas": [1], "free": [1, 0]}.get(self._weight, [0])
            found = [Prosody("onset", first) for first in firsts]
            found += [Prosody("coda", moras=moras) for moras in codas]
        else:
            found = [Prosody()]
        return [segment._replace(prosody=prosody) for prosody in found]

    def _long(self, segment: str) -> bool:
        return self._inventory.value("long", segment) == "+"

    def kind(self, segment: Segment) -> Hashable:
        """The same for segments that `step` treats alike."""
        if not (prosody := segment.prosody):
            return segment.output == EDGE
        joins = (*(self._joins(segment.output, kind) for kind in ("l", "r", "j")),)
        rule = (self._sound(segment.output), joins) if self._fixed else None
        return prosody, bool(self._weight) and self._long(segment.output), rule

    def step(self, state: ParserState, segment: Segment) -> ParserState | None:
        """The state before a segment, or None if no word can end in this way."""
        if not (prosody := segment.prosody):
            if segment.output != EDGE or not self.active:
                return state
            if state.awaits == "edge":
                return ParserState("rime")
            # A word without a vowel is all coda.
            whole = state.awaits == "rime" or not state.vowel
            headed = state.main or not (self.stress and state.vowel)
            return ParserState() if whole and headed and not state.foot else None
        if self.syllables:
            if not (inside := self._in_syllable(state, segment.output, prosody)):
                return None
            state = inside
        if prosody.role != "nucleus":
            return state
        if prosody.stress == MAIN and state.main and self.stress:
            return None
        if bool(state.foot) != (prosody.foot == "("):
            return None
        # A foot has one stressed syllable, and both syllables agree on whether it is the main foot.
        if state.foot and state.foot != (not prosody.stress, prosody.main_foot):
            return None
        foot = (bool(prosody.stress), prosody.main_foot) if prosody.foot == ")" else ()
        main = self.stress and (state.main or prosody.stress == MAIN)
        return state._replace(foot=foot, vowel=True, main=main)

    def _in_syllable(self, state: ParserState, sound: str, prosody: Prosody) -> ParserState | None:
        if (prosody.role == "onset") != (state.awaits == "onset"):
            return None
        joins = self._fixed and prosody.role != "nucleus" and self._joins(sound, state.takes)
        if prosody.role == "coda":
            moras = min(state.moras + prosody.moras, MOST_MORAS - 1)
            return None if joins else state._replace(awaits="coda", moras=moras, takes="")
        awaits = "rime" if prosody.first else "onset"
        if prosody.role == "nucleus":
            moras = min(1 + self._long(sound) + state.moras, MOST_MORAS) if self._weight else 0
            if prosody.moras != moras or state.initial:
                return None
            return state._replace(awaits=awaits, moras=0, takes="V" if self._fixed else "")
        # A long consonant closes the syllable before it too.
        closes = prosody.first and self._weight in ("codas", "free") and self._long(sound)
        takes = self._sound(sound) if state.takes == "V" else ""
        initial = state.initial or (self._fixed and not joins)
        return state._replace(awaits=awaits, moras=int(closes), takes=takes, initial=initial)

    def _sound(self, segment: str) -> str:
        """What kind of second consonant it would be in an onset: like l, r or j, or none."""
        value = self._inventory.value
        if value("sonority", segment) == "4":
            return "l" if value("lateral", segment) == "+" else "r"
        return "j" if value("sonority", segment) == "5" else ""

    def _joins(self, consonant: str, following: str) -> bool:
        """Whether it goes into one onset with what follows, inside a word."""
        value = self._inventory.value
        if following in ("", "V"):
            return following == "V"
        if value("sonorant", consonant) != "-" or value("place", consonant) == "glottal":
            return False
        return following != "l" or value("coronal", consonant) != "+"

    def starts(self, segments: Sequence[str]) -> list[int]:
        """Where each syllable of a word starts, by the fixed rule."""
        vowels = [n for n, segment in enumerate(segments) if self._inventory.is_vowel(segment)]
        return [0, *(n - self.onset(segments[before + 1 : n]) for before, n in pairwise(vowels))]

    def onset(self, cluster: Sequence[str]) -> int:
        """The fixed rule: how many of the consonants between two vowels go with the second.

        One does, or an obstruent and a liquid or glide, though not a coronal and l.
        """
        two = len(cluster) > 1 and self._joins(cluster[-2], self._sound(cluster[-1]))
        return bool(cluster) + two
