"""The notation of patterns and rules."""

import operator
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from phonolearn.data.suggestions import unknown
from phonolearn.errors import InputError, error
from phonolearn.phonology import ipa
from phonolearn.phonology.forms import ABSENT, BOUNDARY, DOT, EDGE, SIGNS, Prosody, Segment
from phonolearn.phonology.prosody import PLACE_FEATURES
from phonolearn.phonology.segments import Inventory, decomposed, longest_first

MOST_ITEMS = 40
MOST_READINGS = 1000  # of a pattern with variables
SYLLABLE = "σ"
MORPHOLOGICAL = ("root", "affix")
_VALUE = re.compile(
    r"([+\-−]?[αβγ]|[+\-−])\s*([^\s,=<>]+)|([^\s,=<>]+)\s*([<>]=?|=)\s*([^\s,=<>]+)|([^\s,]+)"
)
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Value(NamedTuple):
    """A condition on a feature, which a segment that has no value for it never meets."""

    feature: str
    relation: str  # =, ≠, or a key of `_ORDER`
    value: str  # or a variable: α, β or γ


class Term(NamedTuple):
    """One way to match: to be among `names`, or else any segment, and to have the `values`."""

    names: tuple[str, ...] | None = None  # segments, or + # ∅
    values: tuple[Value, ...] = ()


class Item(NamedTuple):
    """One position in a pattern, which any of its terms may fill."""

    terms: tuple[Term, ...]
    braced: bool = False
    underlying: bool = False
    repeat: str = ""  # "?" or "*"
    morphemes: frozenset[int] | None = None  # if its segment must be in one of these
    tier: Item | None = None  # it looks past the segments that are not on this
    within: bool = False  # whether it stops at a morpheme boundary

    @property
    def names(self) -> tuple[str, ...]:
        """What it lists."""
        return tuple(name for term in self.terms for name in term.names or ())

    @property
    def values(self) -> list[Value]:
        return [value for term in self.terms for value in term.values]

    def having(self, values: Sequence[Value]) -> Item:
        """The same with further values, which the signs that it names are spared."""
        terms = [Term(term.names, (*term.values, *values)) for term in self.terms]
        return self._replace(terms=tuple(terms))


VOWEL = Item((Term(None, (Value("syllabic", "=", "+"),)),))


def is_variable(value: str) -> bool:
    return value in ("α", "β", "γ")


class Notation:
    """Reads patterns about an inventory, and says which segments their items match."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.mentioned: set[str] = set()
        """Of the boundary and the features of a place, those in any pattern read so far."""
        self.affixes: frozenset[int] = frozenset()
        """The numbers of the morphemes that are not roots."""
        self.strict = inventory.closed
        """Whether a pattern or rule that no segment fits is an error."""
        # A name that the user declared wins over a sign of the notation.
        known = longest_first([*inventory.classes, *(inventory.segments * inventory.closed)])
        bundle = r"\[[^\[\]]*\]"
        self._token = re.compile(
            rf"(?P<name>{known}|{inventory.pattern})|(?P<bundle>{bundle})|\{{(?P<choice>[^{{}}]*)\}}"
            rf"|(?P<syllable>{SYLLABLE}(?:{bundle})?)|(?P<sign>\S)"
        )
        self._choice = re.compile(rf"{SYLLABLE}?{bundle}|[^\s,]+")

    def read(self, pattern: str) -> list[Item]:
        """The items of a pattern. The signs `_` and `/` of a rule are read by `read_rule`."""
        items: list[Item] = []
        underlying, opened, dots = False, None, []
        for token in self._token.finditer(self._typed(pattern)):
            sign = token["sign"]
            if sign == "/":
                underlying = not underlying
            elif sign == DOT:
                dots.append(len(items))
            elif sign == "(" and opened is None:
                opened = len(items)
            elif sign == ")" and opened == len(items) - 1:
                items[-1], opened = items[-1]._replace(repeat=items[-1].repeat or "?"), None
            elif sign == "*" and items:
                items[-1] = items[-1]._replace(repeat="*")
            else:
                items.append(self._item(token, pattern)._replace(underlying=underlying))
        if underlying or opened is not None:
            raise bad_pattern(pattern, "has a / or ( that is not closed")
        if len(items) > MOST_ITEMS:
            raise bad_pattern(pattern, f"has more than {MOST_ITEMS} items")
        for n in dots:  # a syllable boundary is a property of what follows it
            if n == len(items):
                items.append(Item((Term(), Term((EDGE,)))))
            if items[n].repeat or items[n].underlying or items[n].tier:
                raise bad_pattern(pattern, "needs a plain item, or nothing, after its dot")
            items[n] = items[n].having(self._values("+syllable_initial")[0].values)
        if any(item.tier for item in items):
            if not all(item.tier or {*item.names} & SIGNS for item in items):
                raise bad_pattern(pattern, f"mixes syllables ({SYLLABLE}) with segments")
            items = [item._replace(tier=VOWEL) for item in items]
        return items

    def _typed(self, pattern: str) -> str:
        """Stand-ins are for segments, and so are left alone in a bundle or the name of a class."""
        kept = longest_first(self.inventory.classes)
        parts = re.split(rf"(\[[^\[\]]*\]|{kept})", decomposed(pattern))
        return "".join(x if n % 2 else self.inventory.typed(x) for n, x in enumerate(parts))

    def one(self, pattern: str) -> Item:
        """A pattern that must be a single item."""
        items = self.read(pattern)
        if len(items) != 1 or items[0].repeat or {*items[0].names} & SIGNS:
            raise bad_pattern(pattern, "must be one segment, class or bundle of features")
        return self.readings(items, variables=False)[0][0]

    def _item(self, token: re.Match[str], pattern: str) -> Item:
        if token["choice"] is not None:
            listed = self._choice.findall(token["choice"])
            if not listed:
                raise bad_pattern(pattern, "has nothing between { and }")
            tier = VOWEL if SYLLABLE in token["choice"] else None
            return Item(tuple(t for x in listed for t in self._terms(x)), braced=True, tier=tier)
        if token["sign"] and token["sign"] in "()[]{}*|_":
            raise bad_pattern(pattern, f"has a misplaced {token['sign']}")
        if token["sign"] and token["sign"] not in f"+#∅Ø0{''.join(ipa.CLASSES)}":
            # The whole word is a better guess at what was meant than its first stray letter.
            word = next(w for w in re.finditer(r"\S+", token.string) if w.end() > token.start())
            known = [*self.inventory.classes, *self.inventory.segments]
            name = word[0] if word[0].isalpha() else token[0]
            if self.inventory.closed:
                raise unknown("segment", name, known)
            raise unknown("class or segment", name, [*known, *ipa.CLASSES, SYLLABLE])
        return Item(self._terms(token[0]), tier=VOWEL if token["syllable"] else None)

    def _terms(self, name: str) -> tuple[Term, ...]:
        inventory = self.inventory
        if name not in inventory.classes and not inventory.has(name):
            if name.removeprefix(SYLLABLE)[:1] in ("[", ""):
                vowel = ", +syllabic" if name.startswith(SYLLABLE) else ""
                return self._values(name.removeprefix(SYLLABLE)[1:-1] + vowel)
            if name in ipa.CLASSES:
                return self._values(ipa.CLASSES[name])
            if name in (EDGE, BOUNDARY, ABSENT, "Ø", "0"):
                self.mentioned.add(name)
                return (Term((name if name in SIGNS else ABSENT,)),)
        return (Term(inventory.listed([name])),)

    def feature(self, name: str) -> str:
        """The full name of a feature of a sound, or of a place."""
        of_place = name in PLACE_FEATURES or name in MORPHOLOGICAL
        if of_place and name not in self.inventory.features:
            self.mentioned.add(name)
            return name
        try:
            return self.inventory.feature(name)
        except InputError:
            known = [*self.inventory.features, *ipa.FEATURES, *PLACE_FEATURES, *MORPHOLOGICAL]
            raise unknown("feature", name, dict.fromkeys(known)) from None

    def of_place(self, feature: str) -> bool:
        return feature in self.mentioned and feature not in SIGNS

    def range(self, feature: str) -> tuple[str, ...]:
        if not self.of_place(feature):
            return self.inventory.range(feature)
        return PLACE_FEATURES[feature].range if feature in PLACE_FEATURES else ("+", "-")

    def _values(self, bundle: str) -> tuple[Term, ...]:
        """Read `V, +back, tone=H`: the terms of any class or segment, with the values."""
        values, terms = [], [Term()]
        for sign, binary, name, relation, value, other in _VALUE.findall(bundle):
            if other:
                terms = [_both(a, b) for a in terms for b in self._class(other)]
                continue
            name, value = self.feature(binary or name), (sign or value).replace("−", "-")
            if is_variable(value[-1]) and value[:-1] in ("", "+", "-"):
                relation, value = "≠" if value[0] == "-" else relation, value[-1]
            elif value not in self.range(name):
                raise unknown(f"value of {name}", value, self.range(name))
            if relation in _ORDER and not all(map(str.isdecimal, self.range(name))):
                raise error("bad-pattern", f"The values of '{name}' are not numbers.", "Use =.")
            values.append(Value(name, relation or "=", value))
        return Item(tuple(terms)).having(values).terms

    def _class(self, name: str) -> tuple[Term, ...]:
        inventory = self.inventory
        if name in (*inventory.classes, *ipa.CLASSES) or inventory.has(inventory.typed(name)):
            return self._terms(name if name in inventory.classes else inventory.typed(name))
        self.feature(name)
        remedy = f"Write [+{name}], [-{name}] or [{name}=VALUE]."
        raise error("bad-pattern", f"The feature '{name}' needs a value.", remedy)

    def readings(self, items: Sequence[Item], *, variables: bool = True) -> list[list[Item]]:
        """The pattern once for each way to bind its variables, if it can match at all."""
        ranges: dict[str, tuple[str, ...]] = {}
        for feature, _, value in (value for item in items for value in item.values):
            if is_variable(value) and not variables:
                remedy = "Variables belong in markedness patterns; here, write out each value."
                raise error("bad-pattern", f"The variable {value} cannot be used here.", remedy)
            if is_variable(value):
                ranges.setdefault(value, self.range(feature))
        readings = []
        for n, values in enumerate(product(*ranges.values())):
            if n == MOST_READINGS:
                raise error("too-large", "The variables have too many values.", "Use fewer.")
            reading = [_bound(item, dict(zip(ranges, values, strict=True))) for item in items]
            if not self.inventory.closed or all(map(self.members, reading)):
                readings.append(reading)
        if not readings and self.strict:
            raise error("bad-pattern", "No segment has all of these values.", "Check [features].")
        return readings or ([list(items)] if not variables else [])

    def members(self, item: Item) -> list[str]:
        """The signs and the segments of the inventory that it could stand for, in its own order."""
        named = (name for term in item.terms for name in term.names or self.inventory.segments)
        return [name for name in dict.fromkeys(named) if self.admits(item, name)]

    def admits(self, item: Item, name: str, place: Segment | None = None) -> bool:
        """Without a `place`, only the features of the sound are asked about."""
        if name in SIGNS:
            return name in item.names
        return any(
            (term.names is None or name in term.names)
            and all(self._holds(value, name, place) for value in term.values)
            for term in item.terms
        )

    def _holds(self, condition: Value, name: str, place: Segment | None) -> bool:
        feature, relation, value = condition
        if not self.of_place(feature):
            actual = self.inventory.value(feature, name)
        elif place is None:
            return True
        elif feature in MORPHOLOGICAL:
            actual = _spelled((place.morpheme in self.affixes) == (feature == "affix"))
        else:
            actual = _spelled(PLACE_FEATURES[feature].value(place, place.prosody or Prosody()))
        if actual is None or relation not in _ORDER:
            return actual is not None and (actual == value) == (relation == "=")
        return _ORDER[relation](int(actual), int(value))

    def matches(self, item: Item, segment: Segment) -> bool:
        name = segment.input if item.underlying else segment.output
        return (
            self.admits(item, name, segment)
            and (item.morphemes is None or segment.morpheme in item.morphemes)
            and (not item.tier or name in SIGNS or self.admits(item.tier, name, segment))
        )

    def looks_past(self, item: Item, segment: Segment, *, boundaries: bool) -> bool:
        """A place with no segment at the item's level, one off its tier, or a boundary."""
        name = segment.input if item.underlying else segment.output
        if name in SIGNS:
            return name == ABSENT or (name == BOUNDARY and boundaries and not item.within)
        return item.tier is not None and not self.admits(item.tier, name, segment)

    @property
    def levels(self) -> set[str]:
        """The levels of prosody that the patterns speak of."""
        levels = {PLACE_FEATURES[name].level for name in self.mentioned & PLACE_FEATURES.keys()}
        return levels - {""}

    def place_features(self, items: Sequence[Item]) -> set[str]:
        """Those that some items mention."""
        items = [*items, *(item.tier for item in items if item.tier)]
        return set(filter(self.of_place, (v.feature for item in items for v in item.values)))


def _both(one: Term, other: Term) -> Term:
    names = one.names if other.names is None else other.names
    if one.names is not None and other.names is not None:
        names = tuple(name for name in one.names if name in other.names)
    return Term(names, one.values + other.values)


def _bound(item: Item, bound: Mapping[str, str]) -> Item:
    terms = (
        Term(
            names, tuple(term._replace(value=bound.get(term.value, term.value)) for term in values)
        )
        for names, values in item.terms
    )
    return item._replace(terms=tuple(terms)) if bound else item


def matchable(items: Sequence[Item]) -> list[Item]:
    """The items, once it is sure that none stands for ∅."""
    if any(ABSENT in item.names for item in items):
        message = "An item here must stand for at least one segment, and not for ∅."
        raise error("bad-pattern", message, "Write (X) for an optional X.")
    return list(items)


def bad_pattern(pattern: str, fault: str) -> InputError:
    remedy = "Items are segments, classes, [+feature], {a,b}, # and +; (X) is optional, X* repeats."
    return error("bad-pattern", f"'{pattern}' {fault}.", remedy)


def _spelled(value: bool | int | None) -> str | None:
    """A feature's value as a pattern writes it."""
    if isinstance(value, bool):
        return "+" if value else "-"
    return None if value is None else str(value)
