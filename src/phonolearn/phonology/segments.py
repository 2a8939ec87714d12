"""A language's segments, with their classes and features."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias
from unicodedata import combining, normalize

from phonolearn.data.problems import InputError, error, unknown
from phonolearn.data.text import difference, looks
from phonolearn.phonology.description import Finder, entry, names, section, table
from phonolearn.phonology.forms import BOUNDARY, LEIPZIG

MOST_SEGMENTS = 500
_RESERVED = re.compile(r"[\s+#_∅]")
_VALUE = re.compile(r"([+\-−]?[αβγ]|[+\-−])\s*([^\s,=]+)|([^\s,=]+)\s*=\s*([^\s,=]+)|([^\s,]+)")

Values: TypeAlias = list[tuple[str, str]]
"""(feature, value) pairs."""
Slots: TypeAlias = Sequence[Sequence[str]]
"""The fillers of each slot of a morpheme."""


def decomposed(text: str) -> str:
    """One spelling for an accented letter, however it was typed."""
    return normalize("NFD", text)


def longest_first(words: Iterable[str]) -> str:
    """A regular expression for the longest of some words."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


class Inventory:
    """Segments are held decomposed, in the order in which they were listed."""

    def __init__(self, description: Mapping[str, Any], find: Finder) -> None:
        with entry(find, "segments"):
            self.segments = self._declared(description.get("segments", ""))
        self._signs = set("".join(self.segments))
        self._segment = re.compile(rf"({longest_first(self.segments)})|(\S)")
        self.features: dict[str, dict[str, str]] = {}
        """The value of each feature for each segment that has one."""
        self.classes: dict[str, tuple[str, ...]] = {}
        for name, members in section(description, "classes", find).items():
            with entry(find, "classes", name):
                if decomposed(name) in self.segments or re.search(r"[\s+#]|^_$", name):
                    message = "A class cannot have a segment's name, or one with a space, + or #."
                    raise error("bad-class", message, "Rename it.")
                self.classes[decomposed(name)] = self.listed(names(members))
        for name, values in section(description, "features", find).items():
            with entry(find, "features", name):
                self.features[decomposed(name)] = self._feature(values)

    @staticmethod
    def _declared(listed: Any) -> tuple[str, ...]:
        segments = tuple(dict.fromkeys(map(decomposed, names(listed))))
        if not 0 < len(segments) <= MOST_SEGMENTS:
            remedy = f'List 1 to {MOST_SEGMENTS}, as in segments = "p t k a i u".'
            raise error("bad-segments", f"There are {len(segments)} segments.", remedy)
        for segment in segments:
            if not segment or _RESERVED.search(segment):
                remedy = "Spaces and the signs + # _ ∅ have other uses."
                raise error("bad-segments", f"'{segment}' cannot be a segment.", remedy)
        return segments

    def _feature(self, values: Any) -> dict[str, str]:
        if not isinstance(values, Mapping):
            plus = self.listed(names(values))
            return {segment: "+" if segment in plus else "-" for segment in self.segments}
        value_of: dict[str, str] = {}
        for value, members in table(values).items():
            for segment in self.listed(names(members)):
                if segment in value_of:
                    raise error("bad-feature", f"'{segment}' has two values.", "Keep one.")
                value_of[segment] = decomposed(value).replace("−", "-")
        return value_of

    def listed(self, listed: Iterable[str]) -> tuple[str, ...]:
        """The segments that a list of segments and classes names."""
        members: list[str] = []
        for name in map(decomposed, listed):
            if name not in self.segments and name not in self.classes:
                raise unknown("segment", name, [*self.classes, *self.segments])
            members += self.classes.get(name, [name])
        return tuple(dict.fromkeys(members))

    def feature(self, name: str) -> dict[str, str]:
        if name not in self.features:
            if not self.features:
                remedy = "Define it under [features]. Segments to choose from go in braces: {p,t}."
                raise error("unknown-feature", f"Unknown feature '{name}'.", remedy)
            raise unknown("feature", name, self.features)
        return self.features[name]

    def values(self, bundle: str) -> Values:
        """Read `+voice, place=labial`. A variable stays as it is written: `α` or `-α`."""
        values = []
        for sign, binary, name, value, other in _VALUE.findall(bundle):
            if other:
                self.feature(other)
                remedy = f"Write [+{other}], [-{other}] or [{other}=VALUE]."
                raise error("bad-pattern", f"The feature '{other}' needs a value.", remedy)
            name, value = binary or name, (sign or value).replace("−", "-")
            known = dict.fromkeys(self.feature(name).values())
            if value not in known and not is_variable(value):
                raise unknown(f"value of {name}", value, known)
            values.append((name, value))
        return values

    def having(self, values: Values, bound: Mapping[str, str]) -> tuple[str, ...]:
        """The segments with these values. `-α` is any value other than the one `α` is bound to."""

        def fits(own: str | None, value: str) -> bool:
            if not is_variable(value):
                return own == value
            if value[-1] not in bound:
                remedy = "Variables belong in markedness patterns; here, write out each value."
                raise error("bad-pattern", f"The variable {value} cannot be used here.", remedy)
            return own is not None and (own == bound[value[-1]]) != value.startswith("-")

        return tuple(
            segment
            for segment in self.segments
            if all(fits(self.features[name].get(segment), value) for name, value in values)
        )

    def changed(self, segment: str, values: Values) -> tuple[str, ...]:
        """The segment that has these values and is otherwise like `segment`, if there is one."""
        targets = self.having(values, {})
        if segment in targets:
            return ()
        others = [f for name, f in self.features.items() if name not in dict(values)]
        alike = tuple(t for t in targets if all(f.get(t) == f.get(segment) for f in others))
        if len(alike) > 1:
            message = f"The features do not say whether {segment} becomes {' or '.join(alike)}."
            remedy = "Add a feature that tells them apart, or pair segments off: {b,d} -> {p,t}."
            raise error("bad-operation", message, remedy)
        return alike

    def split(self, form: str) -> list[str]:
        """A form's segments, the longest first. A space keeps two segments apart."""
        found = self._segment.findall(decomposed(form))
        for _, other in found:
            if other:
                remedy = (
                    f"Add it to `segments`, or correct the form. Morphemes join with {BOUNDARY}."
                )
                for twin in sorted(self._signs - {other}):
                    if looks(twin) == looks(other):
                        remedy = f"It looks like '{twin}' in `segments`. {difference(other, twin)}"
                raise error("unknown-segment", f"Unknown segment '{other}' in '{form}'.", remedy)
        return [segment for segment, _ in found]

    def split_slots(self, morpheme: Slots) -> list[list[list[str]]] | None:
        """Each filler's segments, or None if a segment could lie across two slots."""
        if morpheme[1:] and any(combining(segment[0]) for segment in self.segments):
            return None
        try:
            split = [[self.split(filler) for filler in slot] for slot in morpheme]
        except InputError:
            return None
        joined = {pair for segment in self.segments for pair in pairwise(segment)}
        last: set[str] = set()
        for slot in split:
            if any((letter, own[0][0]) in joined for letter in last for own in slot if own):
                return None
            last = {own[-1][-1] for own in slot if own} | (set() if all(slot) else last)
        return split

    def bare(self, form: str) -> str:
        """A form without the slashes or square brackets around it, and with + for its hyphens."""
        form = LEIPZIG.sub(
            lambda sign: sign[0] if sign[0] in self._signs else BOUNDARY, form.strip()
        )
        enclosed = len(form) > 1 and form[0] + form[-1] in ("//", "[]")
        return form[1:-1] if enclosed and form[0] not in self.segments else form


def is_variable(value: str) -> bool:
    return value.removeprefix("-") in ("α", "β", "γ")
