"""Words as they are written: their segments, stress marks, tones and syllable dots.

Inside the program stress and tone belong to a vowel. On paper the stress mark stands before the
syllable, and tone letters after it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple
from unicodedata import combining, normalize

from phonolearn.errors import InputError, error
from phonolearn.phonology.forms import (
    ABSENT,
    BOUNDARY,
    DOT,
    LEIPZIG,
    MAIN,
    SIGNS,
    STRESS_MARKS,
    Form,
    Segment,
    unchanged,
)
from phonolearn.phonology.ipa import TONE_LETTERS
from phonolearn.phonology.prosody import Parser
from phonolearn.phonology.segments import Inventory, decomposed

type Slots = Sequence[Sequence[str]]
"""The fillers of each slot of a morpheme."""

HEARD: Mapping[str, tuple[int, ...]] = {"all": (1, 2), "main": (1,), "none": ()}
MARKS: Mapping[str, tuple[str, ...]] = {
    "ipa": STRESS_MARKS,
    "ascii": ("", "'", STRESS_MARKS[2]),
    "accents": ("", "\u0301", "\u0300"),
}
SYLLABLES_KEPT = 100_000
APOSTROPHES = "'’′"
_SILENT = str.maketrans("", "", "".join(SIGNS))
_ACCENT = attrgetter("accent")
_TONES = re.compile(f"[{TONE_LETTERS}]+")


class Transcription(NamedTuple):
    """What the overt forms show."""

    stress: str = "all"  # a key of `HEARD`
    marks: str = "ipa"  # a key of `MARKS`
    dots: bool = False


class Spelling:
    def __init__(self, inventory: Inventory, parser: Parser, shown: Transcription) -> None:
        self._inventory, self._parser, self._shown = inventory, parser, shown
        self._heard, self._marks = HEARD[shown.stress], MARKS[shown.marks]
        stress = dict.fromkeys(APOSTROPHES, MAIN) | {STRESS_MARKS[n]: n for n in (1, 2)}
        self._stress = {sign: n for sign, n in stress.items() if sign not in inventory.signs}
        signs = {*self._stress, DOT, *(() if inventory.closed else TONE_LETTERS)}
        signs = (signs - inventory.signs) | {*(self._marks[1:] if shown.marks == "accents" else ())}
        self._special = re.compile(f"[{re.escape(''.join(sorted(signs)))}]")
        self._token = re.compile(rf"({inventory.pattern})|(\S[\u0300-\u036f]*)")
        self._known: set[str] = set()
        self._segment = cache(lambda segment: unchanged([segment])[0])
        self._syllable = lru_cache(SYLLABLES_KEPT)(self._new_syllable)

    def bare(self, form: str) -> str:
        """A form without the slashes or square brackets around it, and with + for its hyphens."""
        signs = self._inventory.signs
        form = LEIPZIG.sub(lambda sign: sign[0] if sign[0] in signs else BOUNDARY, form.strip())
        enclosed = len(form) > 1 and form[0] + form[-1] in ("//", "[]")
        return form[1:-1] if enclosed and not self._inventory.has(form[0]) else form

    def split(self, form: str, *, signs: str = "") -> list[str]:
        """A form's segments, the longest first, among any of the `signs` that it has.

        A space keeps two segments apart. A stressed vowel has its mark in front. With such a
        mark in `signs`, a dot stands where it stood.
        """
        typed = self._inventory.typed(form)
        found = self._token.findall(typed)
        segments = [segment for segment, _ in found]
        if self._known.issuperset(segments) and not self._special.search(typed):
            return segments
        segments, stress, vowel = [], 0, None
        for n, (segment, other) in enumerate(found):
            if other in self._stress:
                self._check_apostrophe(other, found[n - 1 : n + 2] if n else (), form)
                if stress:
                    raise _misplaced(other, form)
                stress = self._stress[other]
                if STRESS_MARKS[MAIN] in signs:
                    segments.append(DOT)
            elif other and other in f"{signs}{DOT}":
                if other in signs:
                    segments.append(other)
            else:
                closed = self._inventory.closed
                tones = "" if closed else "".join(_TONES.findall(segment or other))
                segment, accent = self._accented(segment if closed else _TONES.sub("", segment))
                if not (segment in self._known or other == tones != ""):
                    if other or not self._inventory.has(segment):
                        raise self._inventory.stranger(other or segment, form)
                    self._known.add(segment)
                if segment and self._inventory.is_vowel(segment):
                    segment, stress = STRESS_MARKS[stress or accent] + segment, 0
                    vowel = len(segments)
                if segment:
                    segments.append(segment)
                if tones and vowel is None:
                    raise error("bad-tone", f"No vowel comes before the tone in '{form}'.")
                segments[vowel or 0] += tones
        if stress:
            raise _misplaced(STRESS_MARKS[stress], form)
        return segments

    def _accented(self, segment: str) -> tuple[str, int]:
        for stress in (1, 2) if self._shown.marks == "accents" else ():
            if self._marks[stress] in segment:
                return segment.replace(self._marks[stress], ""), stress
        return segment, 0

    def _check_apostrophe(self, sign: str, around: Sequence[tuple[str, str]], form: str) -> None:
        """In `k'a` it could be an ejective, since a stress mark would stand before the k."""
        if sign in APOSTROPHES and len(around) == 3:
            value, (before, _), _, (after, _) = self._inventory.value, *around
            voiceless = value("voice", before) == value("sonorant", before) == "-"
            if voiceless and self._inventory.is_vowel(after):
                message = f"In '{form}', the {sign} after {before} could be stress or an ejective."
                remedy = f"Write {before}ʼ for an ejective, or put the stress mark before {before}."
                raise error("bad-stress", message, remedy)

    def split_slots(self, morpheme: Slots) -> list[list[list[str]]] | None:
        """Each filler's segments, or None if a segment could lie across two slots."""
        segments = self._inventory.segments
        if morpheme[1:] and any(combining(segment[0]) for segment in segments):
            return None
        try:
            split = [[self.split(filler) for filler in slot] for slot in morpheme]
        except InputError:
            return None
        joined = {pair for segment in segments for pair in pairwise(segment)}
        last: set[str] = set()
        for slot in split:
            if any(
                (letter, filler[0][0]) in joined for letter in last for filler in slot if filler
            ):
                return None
            last = {filler[-1][-1] for filler in slot if filler} | (set() if all(slot) else last)
        return split

    def respelled(self, overt: str) -> str:
        """An overt form as `spell` would give it."""
        typed = self.bare(overt).replace(BOUNDARY, "").replace(ABSENT, "")
        marked = self._special.search(typed := self._inventory.typed(typed))
        if not (marked or (self._parser.stress and self._heard)):
            return normalize("NFC", "".join(typed.split()))
        form, starts = self.divided(typed)
        vowels = [n for n, segment in enumerate(form) if self._inventory.is_vowel(segment.output)]
        if len(vowels) == 1 and self._parser.stress:  # a monosyllable needs no mark
            form[vowels[0]] = form[vowels[0]]._replace(accent=MAIN)
        return self._written(tuple(form), starts if self._shown.dots else None)

    def divided(self, overt: str, *, marks: bool = True) -> tuple[list[Segment], list[int]]:
        """Its segments, and where its dots, and any stress `marks`, show a syllable to start."""
        form, starts = list[Segment](), {0}
        for segment in self.split(overt, signs=DOT + STRESS_MARKS[MAIN] * marks):
            if segment == DOT:
                starts.add(len(form))
            else:
                form.append(self._segment(segment))
        return form, sorted(starts - {len(form)})

    def shows_syllables(self, overt: str) -> bool:
        """Whether a dot or a stress mark stands between every two vowels."""
        form, starts = self.divided(self.bare(overt).replace(BOUNDARY, "").replace(ABSENT, ""))
        return len(starts) >= sum(self._inventory.is_vowel(segment.output) for segment in form)

    def spell(self, form: Form) -> str:
        """What is heard of a candidate."""
        plain = "".join([segment.output for segment in form]).translate(_SILENT)
        marked = self._heard and (self._parser.stress or any(map(_ACCENT, form)))
        if not (marked or self._shown.dots or (not plain.isascii() and _TONES.search(plain))):
            return normalize("NFC", plain)
        sounds = tuple([segment for segment in form if segment.output not in SIGNS])
        return self._written(sounds, self._starts(sounds) if self._shown.dots else None)

    def label(self, form: Form) -> str:
        """A candidate with all of its prosody, as in `(ˈpa.ta).ka`; "" if it has none."""
        if not self._parser.active:
            return ""
        sounds = tuple([segment for segment in form if segment.output not in SIGNS])
        return self._written(sounds, self._starts(sounds), whole=True)

    def _starts(self, sounds: Form) -> list[int]:
        if not self._parser.syllables:
            return self._parser.starts([segment.output for segment in sounds])
        return [
            n
            for n, segment in enumerate(sounds)
            if not n or (segment.prosody and segment.prosody.first)
        ]

    def _written(self, sounds: Form, starts: Sequence[int] | None, *, whole: bool = False) -> str:
        """Without `starts` there are no dots, and the fixed rule places the other marks."""
        syllable, dotted = self._syllable, starts is not None
        if starts is None:
            starts = self._parser.starts([segment.output for segment in sounds])
        parts = [syllable(sounds[a:b], whole, dotted) for a, b in pairwise([*starts, len(sounds)])]
        return "".join(parts).removeprefix(DOT * dotted)

    def _new_syllable(self, sounds: Form, whole: bool, dotted: bool) -> str:
        """If `whole`, it shows even what is not heard. A stress mark stands for its dot."""
        syllable, mark, foot = "", "", ""
        for segment in sounds:
            sound = segment.output
            if (whole or segment.stress in self._heard) and self._inventory.is_vowel(sound):
                mark = self._marks[segment.stress]
                if self._shown.marks == "accents":
                    sound, mark = sound[0] + mark + sound[1:], ""
            foot += segment.prosody.foot if whole and segment.prosody else ""
            syllable += sound
        syllable = _TONES.sub("", syllable) + "".join(_TONES.findall(syllable))
        opens, closes = ("(" if "(" in foot else ""), (")" if ")" in foot else "")
        dot = DOT if dotted and (opens or not mark) else ""
        return normalize("NFC", dot + opens + mark + syllable + closes)

    def letters(self, segment: Segment) -> str:
        """What a lattice matches a segment by. Those of a word join to `letters_of` its form."""
        if segment.output in SIGNS:
            return ""
        dot = DOT if self._shown.dots and segment.prosody and segment.prosody.first else ""
        heard = segment.stress in self._heard and self._inventory.is_vowel(segment.output)
        return dot + STRESS_MARKS[segment.stress * heard] + segment.output

    def letters_of(self, overt: str) -> str:
        if not (self._shown.dots or self._special.search(decomposed(overt))):
            return decomposed(overt)
        try:
            form, starts = self.divided(overt)
        except InputError:
            return overt  # which no candidate spells
        dotted = self._shown.dots and any(
            self._inventory.is_vowel(segment.output) for segment in form
        )
        return "".join(
            (DOT if dotted and n in starts else "") + STRESS_MARKS[segment.accent] + segment.output
            for n, segment in enumerate(form)
        )

    def filler(self, segment: str) -> str:
        """One of the segments that `split` gives, as it stands in a lexicon."""
        accents = self._shown.marks == "accents"
        written = self._syllable(unchanged([segment]), True, False) if accents else segment
        return normalize("NFC", written)


def _misplaced(sign: str, form: str) -> InputError:
    remedy = "Put each stress mark before its syllable. An ejective is written with ʼ."
    return error("bad-stress", f"In '{form}', a {sign} has no vowel of its own.", remedy)
