"""The segments of a table of words, numbered, so that a form is a string of bytes."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property
from itertools import permutations, starmap
from unicodedata import normalize

import numpy as np

from phonolearn.data.arrays import Ints
from phonolearn.data.words import Observation
from phonolearn.errors import NOWHERE, error
from phonolearn.induction.classes import NaturalClass, natural_classes
from phonolearn.induction.paradigms import SOUND_KEYS, Paradigms
from phonolearn.inference.kernels.inducing import JOINT, LONGEST
from phonolearn.phonology import ipa
from phonolearn.phonology.description import for_each
from phonolearn.phonology.forms import ABSENT, BOUNDARY, STRESS_MARKS, unchanged
from phonolearn.phonology.spelling import MARKS
from phonolearn.theories.phonology import Phonology

MOST_SOUNDS, MANNERS = 200, 9
_OF_PLACE = {"labial", "labiodental", "coronal", "anterior", "distributed", "strident", "dorsal"}
_OF_PLACE |= {"high", "low", "front", "back"}
_OF_MANNER = ("syllabic", "sonorant", "nasal", "continuant", "delayed_release")
_ACCENTS = MARKS["accents"]


class Sounds:
    """Number 0 is nothing. Stress is made an accent on its vowel, so that it can alternate."""

    def __init__(self, paradigms: Paradigms) -> None:
        self.description = {k: v for k, v in paradigms.theory.items() if k in SOUND_KEYS}
        style = {"inventory": ipa.as_typed("ɡ aː", "".join(paradigms.forms.values()))}
        own_style = {} if "segments" in self.description else style
        self._spelling = Phonology(self.description | own_style | {"standard": "Max"}).spelling
        cells = [
            Observation("", x, where=paradigms.places.get(k, NOWHERE))
            for k, x in paradigms.forms.items()
        ]
        cells += (Observation("", x, where=where) for x, where in paradigms.underlying.values())
        words = for_each(cells, self._split)
        typed = [x for word in words for x in word if x != BOUNDARY]
        self.marks_stress = any(x[0] in STRESS_MARKS for x in typed)
        written = normalize("NFD", " ".join(paradigms.forms.values()))
        after = {*re.findall("[ˈˌ] ?(.)", written)}
        self._marks_vowels = all(ipa.features(x).get("syllabic") == "+" for x in after)
        if self.marks_stress and any(
            ipa.features(x.lstrip("ˈˌ")).get("tone", "none") != "none" for x in typed
        ):
            message = "These words have both stress marks and tones or accents."
            raise error("bad-stress", message, "Keep the kind that alternates.", cells[0].where)
        heard = dict.fromkeys(map(self._accented, typed))
        self.segments = ["", *dict.fromkeys([*heard, *map(plain, heard)])]
        if len(self.segments) > MOST_SOUNDS:
            message = f"There are {len(self.segments)} segments; the limit is {MOST_SOUNDS}."
            raise error("too-large", message, "Transcribe more broadly.", cells[0].where)
        self.numbers = {x: n for n, x in enumerate(self.segments)} | {BOUNDARY: JOINT}
        if "segments" not in self.description:
            self.description["inventory"] = normalize("NFC", " ".join(self.segments[1:]))
        accented = [x for x in self.segments if _ACCENTS[1] in x]
        once = (
            sum(_ACCENTS[1] in self._accented(x) for x in word)
            for word in words[: len(paradigms.forms)]
        )
        self.is_stress = bool(accented) and (self.marks_stress or set(once) == {1})
        """Whether an acute accent is taken for stress, and not for tone."""
        if self.is_stress:
            own = {"stress": normalize("NFC", " ".join(accented))}
            self.description["features"] = own | dict(self.description.get("features", {}))
        self.inventory = Phonology(self.description | {"standard": "Max"}).system.inventory
        self.vowel = np.zeros(256, bool)
        self.vowel[1 : len(self.segments)] = [*map(self.inventory.is_vowel, self.segments[1:])]
        self.plain = bytes(self.numbers[plain(x)] for x in self.segments).ljust(256, b"\0")
        """Translates a form into the same without accents."""
        self.change, self.values = cache(self._change), cache(self._values)
        self.differences, self.value = cache(self._differences), cache(self._value)

    def _split(self, word: Observation) -> list[str]:
        found = self._spelling.split(
            self._spelling.bare(word.overt).replace(ABSENT, ""), signs=BOUNDARY
        )
        if len(found) > LONGEST // 2:
            message = f"'{word.overt[:40]}...' has more than {LONGEST // 2} segments."
            raise error("too-large", message, "Leave this word out.")
        return found

    @staticmethod
    def _accented(segment: str) -> str:
        own = unchanged([segment])[0]
        return normalize("NFD", own.output[0] + _ACCENTS[own.accent] + own.output[1:])

    def encoded(self, form: str) -> bytes:
        return bytes(self.numbers[self._accented(x)] for x in self._split(Observation("", form)))

    def written(self, form: Iterable[int]) -> str:
        """As the theory has it. A space keeps apart what would be read as one segment."""
        own = [self.segments[n] for n in form if n not in (0, JOINT)]
        apart = " " * (self._spelling.split("".join(own)) != own)
        return normalize("NFC", apart.join(own))

    def unbroken(self, form: str) -> str:
        """A form as it was typed, but without its boundaries."""
        return self._spelling.bare(form).replace(BOUNDARY, "")

    def as_typed(self, form: str) -> str:
        """A form of the theory's, with stress marks where the user writes them."""
        if not self.marks_stress:
            return form
        segments = self._spelling.split(form)
        marked = (
            STRESS_MARKS[max(n * (x in own) for n, x in enumerate(_ACCENTS))] + plain(own)
            for own in segments
        )
        return "".join(marked) if self._marks_vowels else self._spelling.spell(unchanged(marked))

    def _differences(self, one: int, other: int) -> list[str]:
        found = self.inventory.differences(self.segments[one], self.segments[other])
        return [x for x in found if not (x == "tone" and "stress" in found)]

    def _value(self, feature: str, sound: int) -> str | None:
        return self.inventory.value(feature, self.segments[sound]) if sound else None

    def signs(self, feature: str) -> str:
        """The two values of a binary feature; none for any other, or for no feature."""
        return "+-" * (feature not in ("", "*") and {*self.inventory.range(feature)} == {"+", "-"})

    def _values(self, feature: str) -> Ints:
        """Each sound's value, counted from 1; 0 if it has none."""
        numbers = {x: n for n, x in enumerate(self.inventory.range(feature), 1)}
        own = [numbers.get(self.value(feature, n) or "", 0) for n in range(len(self.segments))]
        return np.pad(own, (0, 256 - len(own)))

    @cached_property
    def classes(self) -> list[NaturalClass]:
        """Bit `n` of a class is sound `n + 1`."""
        return natural_classes(self.inventory, self.segments[1:])

    @cached_property
    def manner(self) -> Ints:
        """A number below `MANNERS` for each sound; 0 for any other symbol."""
        sonorant, nasal, voiced = (self._is(x) for x in ("sonorant", "nasal", "voice"))
        found = np.where(
            sonorant, 1 + nasal + 2 * self.vowel, 5 + voiced + 2 * self._is("sibilant")
        )
        return found * np.isin(np.arange(256), range(1, len(self.segments)))

    def _is(self, feature: str) -> Ints:
        own = [self.value(feature, n) == "+" for n in range(len(self.segments))]
        return np.pad(own, (0, 256 - len(own))).astype(np.int64)

    def _change(self, source: int, result: int) -> Hashable:
        """The same for like changes: d to t and b to p, any nasal to any, any vowel to nothing."""
        if not (source and result):
            return ("insertion", result) if result else ("deletion", bool(self.vowel[source]))
        features = self.differences(source, result)
        if self.value("place", source) != self.value("place", result) and {*features} <= _OF_PLACE:
            return "place", *(self.value(x, source) for x in _OF_MANNER)
        values = [(x, self.value(x, source), self.value(x, result)) for x in features]
        return (*values,) or (source, result)

    def alike(self, changes: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """Some changes, with all that are like them."""
        return [
            own
            for kind in dict.fromkeys(starmap(self.change, changes))
            for own in self._kinds[kind]
        ]

    @cached_property
    def _kinds(self) -> dict[Hashable, list[tuple[int, int]]]:
        found: dict[Hashable, list[tuple[int, int]]] = {}
        for own in permutations(range(len(self.segments)), 2):
            found.setdefault(self.change(*own), []).append((own[0], own[1]))
        return found


def plain(segment: str) -> str:
    """Without an acute or grave accent."""
    return re.sub(f"[{''.join(_ACCENTS)}]", "", segment)
