"""The notation of patterns and rules, and the text of cells in which they are looked for.

A candidate is a row of cells, each three characters long: a tag for its morpheme, its input
segment and its output segment. That keeps the correspondence that faithfulness, two-level and
indexed constraints need, and lets one regular expression judge a whole tableau in one call.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

from phonolearn.data.problems import InputError, error, unknown
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE
from phonolearn.phonology.segments import Inventory, Values, decomposed, is_variable, longest_first

WIDTH = 3
UNTAGGED = "\U000f0000"  # tags run from here up, apart from all other characters
ANY_TAG = f"[{UNTAGGED}-\U0010ffff]"
NOTHING = "0"
EDGE_CELL = UNTAGGED + EDGE * 2
BOUNDARY_CELL = UNTAGGED + BOUNDARY * 2
BETWEEN_CANDIDATES = "\n" * WIDTH
MOST_ITEMS = 40
MOST_READINGS = 1000  # of a pattern with variables
_FIRST_CODE = 0x4E00


class Item(NamedTuple):
    """One position in a pattern."""

    members: tuple[str, ...]  # segments, or + # ∅
    values: Values | None = None  # for a feature bundle, which has these in place of members
    braced: bool = False
    underlying: bool = False
    repeat: str = ""  # "?" or "*"


class Notation:
    """Reads patterns about an inventory, and writes regular expressions about cells."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.saw_boundary = False
        """Whether any pattern read so far mentions a morpheme boundary."""
        self.codes = {s: chr(_FIRST_CODE + n) for n, s in enumerate(inventory.segments)}
        self.segment_of = {code: segment for segment, code in self.codes.items()}
        self._spelling = str.maketrans(
            self.segment_of | dict.fromkeys(EDGE + BOUNDARY + NOTHING, "")
        )
        self.codes |= {EDGE: EDGE, BOUNDARY: BOUNDARY, ABSENT: NOTHING}
        # A name that the user declared wins over a sign of the notation.
        declared = longest_first([*inventory.segments, *inventory.classes])
        self._token = re.compile(
            rf"(?P<name>{declared})|\[(?P<bundle>[^\[\]]*)\]|\{{(?P<choice>[^{{}}]*)\}}|(?P<sign>\S)"
        )

    def cells(self, form: str, tag: str) -> str:
        return "".join([tag + self.codes[segment] * 2 for segment in self.inventory.split(form)])

    def spell(self, cells: str) -> str:
        """The output side of some cells, without boundaries."""
        return normalize("NFC", cells[2::WIDTH].translate(self._spelling))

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

    def one_of(self, members: Iterable[str]) -> str:
        return f"[{''.join(sorted({self.codes[member] for member in members}))}]"

    def cell(self, item: Item, tags: str = ANY_TAG) -> str:
        """A regular expression for one cell."""
        members = self.members(item)
        if not members or ABSENT in members:
            message = "An item here must stand for at least one segment, and not for ∅."
            raise error("bad-pattern", message, "Write (X) for an optional X.")
        found = self.one_of(members)
        return f"{tags}{found}." if item.underlying else f"{tags}.{found}"

    def sequence(
        self,
        items: Sequence[Item],
        *,
        anchored: bool = False,
        tagged: int = -1,
        tags: str = ANY_TAG,
    ) -> str:
        """A regular expression for items in a row, each after any cells that it cannot see.

        If `anchored`, a match begins on an item, and so is not found again from a boundary before
        it. Item number `tagged` must bear one of `tags`.
        """
        parts = []
        for n, item in enumerate(items):
            after_boundary = n > 0 and items[n - 1].members == (BOUNDARY,)
            skipped = f"{unseen(item, boundaries=not after_boundary)}*"
            if anchored and n == 0:
                parts.append(f"(?!{unseen(item)})" if item.repeat else "")
                skipped = skipped if item.repeat else ""
            cell = self.cell(item, tags if n == tagged else ANY_TAG)
            parts.append(f"(?:{skipped}{cell}){item.repeat}" if item.repeat else skipped + cell)
        return "".join(parts)


def unseen(item: Item, *, boundaries: bool = True) -> str:
    """A cell that an item looks past: a boundary, or one with no segment at the item's level."""
    silent = f"[{NOTHING}{BOUNDARY * boundaries}]"
    return f"(?:{ANY_TAG}{silent}.)" if item.underlying else f"(?:{ANY_TAG}.{silent})"


def bad_pattern(pattern: str, fault: str) -> InputError:
    remedy = "Items are segments, classes, [+feature], {a,b}, # and +; (X) is optional, X* repeats."
    return error("bad-pattern", f"'{pattern}' {fault}.", remedy)
