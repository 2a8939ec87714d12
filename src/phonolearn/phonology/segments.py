"""A language's segments, with their classes and features."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from unicodedata import normalize

from phonolearn.data.suggestions import unknown
from phonolearn.data.text import difference, looks
from phonolearn.errors import InputError, error
from phonolearn.phonology import ipa
from phonolearn.phonology.description import Finder, entry, names, section, table, text
from phonolearn.phonology.forms import BOUNDARY

MOST_SEGMENTS = 500
_RESERVED = re.compile(r"[\s+#_∅]")


def decomposed(text: str) -> str:
    """One spelling for an accented letter, however it was typed."""
    return normalize("NFD", text)


def longest_first(words: Iterable[str]) -> str:
    """A regular expression for the longest of some words."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


class Inventory:
    """Segments are held decomposed. Without a list of `segments`, any in the IPA will do."""

    def __init__(self, description: Mapping[str, Any], find: Finder) -> None:
        self.closed = "segments" in description
        self.segments: list[str] = []
        """Those that GEN may give: the listed ones, or else all that the data or theory name."""
        self._given: dict[str, Mapping[str, str]] = {}  # the features of `more_segments`
        self._style = ""  # a text whose ASCII stand-ins are kept in the answers
        self._differences: dict[tuple[str, str, bool], list[str]] = {}
        self._vowels: dict[str, bool] = {}
        self._read_segments(description, find)
        self.signs = set("".join(self.segments if self.closed else self._given))
        self.pattern = longest_first(self.segments if self.closed else self._given)
        """A regular expression for one segment."""
        if not self.closed:
            # A listed segment yields to a longer one: with `ts` listed, `tsʰ` is still one.
            self.pattern = f"(?:{self.pattern}){ipa.DIACRITICS}*|{ipa.segment_pattern()}"
        self.classes: dict[str, tuple[str, ...]] = {}
        self.features: dict[str, dict[str, str]] = {}
        """The user's own. Each has its value for some segments, and under "" that of the rest."""
        for name, members in section(description, "classes", find).items():
            with entry(find, "classes", name):
                if self.has(self.typed(name)) or re.search(r"[\s+#]|^_$", name):
                    message = "A class cannot have a segment's name, or one with a space, + or #."
                    raise error("bad-class", message, "Rename it.")
                self.classes[decomposed(name)] = self.listed(names(members))
        for name, values in section(description, "features", find).items():
            with entry(find, "features", name):
                self.features[decomposed(name)] = self._feature(values)

    def _read_segments(self, description: Mapping[str, Any], find: Finder) -> None:
        for key in ("more_segments", "inventory"):
            if self.closed and key in description:
                remedy = f"Keep `segments` and list them all there, or keep `{key}`."
                raise error("bad-segments", f"`{key}` adds to the IPA.", remedy, find(key))
        for key in ("segments", "inventory", "more_segments"):
            with entry(find, key):
                listed = description.get(key, "")
                declared = (
                    [*listed] if isinstance(listed, Mapping) else names(listed) if listed else []
                )
                if key == "inventory":
                    self._style += "".join(declared)
                for name in declared:
                    self.add(self.typed(name))
                    if key == "more_segments":
                        like = text(listed[name]) if isinstance(listed, Mapping) else name
                        self._given[self.typed(name)] = _described(name, like)
                if key == "segments" and self.closed and not declared:
                    raise _miscounted(0)

    def add(self, segment: str) -> None:
        if not segment or _RESERVED.search(segment):
            remedy = "Spaces and the signs + # _ ∅ have other uses."
            raise error("bad-segments", f"'{segment}' cannot be a segment.", remedy)
        if segment not in self.segments:
            self.segments.append(segment)
        if len(self.segments) > MOST_SEGMENTS:
            raise _miscounted(len(self.segments))

    def typed(self, text: str) -> str:
        """Text in the inventory's spelling."""
        text = decomposed(text)
        return text if self.closed else ipa.as_typed(text.translate(ipa.STAND_INS), self._style)

    def has(self, segment: str) -> bool:
        if self.closed or segment in self._given:
            return segment in self.segments
        return bool(re.fullmatch(self.pattern, segment) and self._values(segment))

    def _feature(self, values: Any) -> dict[str, str]:
        if not isinstance(values, Mapping):
            return dict.fromkeys(self.listed(names(values)), "+") | {"": "-"}
        value_of: dict[str, str] = {}
        for value, members in table(values).items():
            for segment in self.listed(names(members)):
                if segment in value_of:
                    raise error("bad-feature", f"'{segment}' has two values.", "Keep one.")
                value_of[segment] = decomposed(value).replace("−", "-")
        return value_of

    def listed(self, listed: Iterable[str]) -> tuple[str, ...]:
        """The segments that a list of segments and the user's classes names."""
        members: list[str] = []
        for name in listed:
            if decomposed(name) in self.classes:
                members += self.classes[decomposed(name)]
            elif self.has(segment := self.typed(name)):
                self.add(segment)
                members.append(segment)
            elif self.closed:
                raise unknown("segment", name, [*self.classes, *self.segments])
            else:
                raise self.stranger(name, name)
        return tuple(dict.fromkeys(members))

    def stranger(self, symbol: str, form: str) -> InputError:
        """The error for a symbol that is no segment."""
        symbol, place = normalize("NFC", symbol), (f" in '{form}'" if form != symbol else "")
        if self.closed:
            remedy = f"Add it to `segments`, or correct the form. Morphemes join with {BOUNDARY}."
            for twin in sorted(self.signs - {symbol}):
                if looks(twin) == looks(symbol):
                    remedy = f"It looks like '{twin}' in `segments`. {difference(symbol, twin)}"
            return error("unknown-segment", f"Unknown segment '{symbol}'{place}.", remedy)
        codes = " ".join(f"U+{ord(sign):04X}" for sign in symbol)
        message = f"Unknown symbol '{symbol}' ({codes}){place}: it is not a segment of the IPA."
        remedy = "Correct it, or declare it under `more_segments`."
        twins = (x for x in (looks(symbol), symbol) if x != symbol and ipa.features(x))
        advice = ipa.advice(symbol) or "".join(f"It looks like {twin}." for twin in twins)
        return error("unknown-segment", message, f"{advice} {remedy}".strip())

    def feature(self, name: str) -> str:
        """The full name of a feature."""
        full = ipa.SHORT_NAMES.get(name.casefold(), name.casefold())
        if name not in self.features and (full not in ipa.FEATURES or self._shadowed(name, full)):
            raise unknown("feature", name, dict.fromkeys([*self.features, *ipa.FEATURES]))
        return name if name in self.features else full

    def _shadowed(self, name: str, full: str) -> bool:
        """Whether it may be a slip for one of the user's own features."""
        return name != full and full in self.features

    def range(self, feature: str) -> tuple[str, ...]:
        defined = self.features.get(feature)
        return ipa.FEATURES[feature] if defined is None else tuple(dict.fromkeys(defined.values()))

    def _values(self, segment: str) -> Mapping[str, str]:
        return self._given[segment] if segment in self._given else ipa.features(segment)

    def value(self, feature: str, segment: str) -> str | None:
        if (defined := self.features.get(feature)) is not None:
            return defined.get(segment, defined.get(""))
        if feature == "syllabic":
            vowel = segment in self.classes.get("V", ())
            return "+" if vowel else self._values(segment).get(feature, "-")
        return self._values(segment).get(feature)

    def is_vowel(self, segment: str) -> bool:
        """Syllabic consonants are vowels too."""
        if segment not in self._vowels:
            self._vowels[segment] = self.value("syllabic", segment) == "+"
        return self._vowels[segment]

    def differences(self, one: str, other: str, *, own: bool = False) -> list[str]:
        """The features in which two segments differ; with `own`, only the user's."""
        if (one, other, own) not in self._differences:
            built_in = () if own else (name for name in ipa.FEATURES if name not in ipa.DERIVED)
            features = dict.fromkeys([*self.features, *built_in])
            found = [x for x in features if self.value(x, one) != self.value(x, other)]
            self._differences[one, other, own] = found
        return self._differences[one, other, own]


def _miscounted(count: int) -> InputError:
    remedy = f'List 1 to {MOST_SEGMENTS}, as in segments = "p t k a i u".'
    return error("bad-segments", f"There are {count} segments.", remedy)


def _described(name: str, like: str) -> Mapping[str, str]:
    """Read `n [0place]`: a segment that it is like, values of features, or both."""
    model, _, bundle = decomposed(like).rstrip("] ").partition("[")
    values = dict(ipa.features(model.strip()))
    if not values and (model.strip() or not bundle):
        remedy = f'Under [more_segments], say what it is like: "{name}" = "n [0place]".'
        raise error("bad-segments", f"'{like}' is not IPA.", remedy)
    for value in bundle.replace(",", " ").replace("−", "-").split():
        feature, sign = value.split("=", 1) if "=" in value else (value[1:], value[0])
        feature = ipa.SHORT_NAMES.get(feature.casefold(), feature.casefold())
        if feature not in ipa.FEATURES:
            raise unknown("feature", feature, ipa.FEATURES)
        if sign not in (*ipa.FEATURES[feature], "0"):
            raise unknown(f"value of {feature}", sign, (*ipa.FEATURES[feature], "0"))
        values[feature] = sign
    return {feature: value for feature, value in values.items() if value != "0"}
