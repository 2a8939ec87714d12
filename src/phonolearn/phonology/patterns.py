"""The notation of patterns and rules."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from phonolearn.data.problems import InputError, error, unknown
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE
from phonolearn.phonology.segments import Inventory, Values, decomposed, is_variable, longest_first

MOST_ITEMS = 40
MOST_READINGS = 1000  # of a pattern with variables


class Item(NamedTuple):
    """One position in a pattern."""

    members: tuple[str, ...]  # segments, or + # ∅
    values: Values | None = None  # for a feature bundle, which has these in place of members
    braced: bool = False
    underlying: bool = False
    repeat: str = ""  # "?" or "*"
    morphemes: frozenset[int] | None = None  # if its segment must be in one of these


class Notation:
    """Reads patterns about an inventory."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.saw_boundary = False
        """Whether any pattern read so far mentions a morpheme boundary."""
        # A name that the user declared wins over a sign of the notation.
        declared = longest_first([*inventory.segments, *inventory.classes])
        self._token = re.compile(
            rf"(?P<name>{declared})|\[(?P<bundle>[^\[\]]*)\]|\{{(?P<choice>[^{{}}]*)\}}|(?P<sign>\S)"
        )

    def read(self, pattern: str) -> list[Item]:
        """The items of a pattern. The signs `_` and `/` of a rule are read by `Rule`."""
        items: list[Item] = []
        underlying, opened = False, None
        for token in self._token.finditer(decomposed(pattern)):
            sign = token["sign"]
            if sign == "/":
                underlying = not underlying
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
        return items

    def _item(self, token: re.Match[str], pattern: str) -> Item:
        if token["bundle"] is not None:
            return Item((), self.inventory.values(token["bundle"]))
        if token["choice"] is not None:
            listed = token["choice"].replace(",", " ").split()
            if not listed:
                raise bad_pattern(pattern, "has nothing between { and }")
            return Item(tuple(s for name in listed for s in self._named(name)), braced=True)
        if token["sign"] and token["sign"] in "()[]{}*|_":
            raise bad_pattern(pattern, f"has a misplaced {token['sign']}")
        if token["sign"] and token["sign"] not in "+#∅Ø0":
            # The whole word is a better guess at what was meant than its first stray letter.
            word = next(w for w in re.finditer(r"\S+", token.string) if w.end() > token.start())
            known = [*self.inventory.classes, *self.inventory.segments]
            raise unknown("segment", word[0] if word[0].isalpha() else token[0], known)
        return Item(self._named(token[0]))

    def _named(self, name: str) -> tuple[str, ...]:
        if name in (EDGE, BOUNDARY):
            self.saw_boundary |= name == BOUNDARY
            return (name,)
        if name in (ABSENT, "Ø", "0") and name not in self.inventory.segments:
            return (ABSENT,)
        return self.inventory.listed([name])

    def members(self, item: Item, bound: Mapping[str, str] | None = None) -> tuple[str, ...]:
        if item.values is None:
            return item.members
        return self.inventory.having(item.values, bound or {})

    def readings(self, items: Sequence[Item]) -> list[list[Item]]:
        """A pattern without bundles for each way to bind its variables, if it can match at all."""
        ranges: dict[str, dict[str, None]] = {}
        for name, value in (pair for item in items for pair in item.values or ()):
            if is_variable(value):
                ranges.setdefault(value[-1], dict.fromkeys(self.inventory.features[name].values()))
        readings = []
        for n, values in enumerate(product(*ranges.values())):
            if n == MOST_READINGS:
                raise error("too-large", "The variables have too many values.", "Use fewer.")
            bound = dict(zip(ranges, values, strict=True))
            reading = [i._replace(members=self.members(i, bound), values=None) for i in items]
            if all(item.members for item in reading):
                readings.append(reading)
        if not readings:
            raise error("bad-pattern", "No segment has all of these values.", "Check [features].")
        return readings


def matchable(items: Sequence[Item]) -> list[Item]:
    """The items, which have no bundles, once it is sure that each stands for some segment."""
    if any(not item.members or ABSENT in item.members for item in items):
        message = "An item here must stand for at least one segment, and not for ∅."
        raise error("bad-pattern", message, "Write (X) for an optional X.")
    return list(items)


def bad_pattern(pattern: str, fault: str) -> InputError:
    remedy = "Items are segments, classes, [+feature], {a,b}, # and +; (X) is optional, X* repeats."
    return error("bad-pattern", f"'{pattern}' {fault}.", remedy)
