"""The items of `induce`'s patterns, as masks over the symbols of a window."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Bytes, Ints
from phonolearn.induction.classes import having
from phonolearn.induction.constraints import Change
from phonolearn.induction.rivals import SOUNDS
from phonolearn.induction.sounds import Sounds
from phonolearn.inference.kernels.inducing import AFFIX, EDGE
from phonolearn.phonology.constraints import MOST_FEATURES
from phonolearn.phonology.forms import EDGE as EDGE_SIGN
from phonolearn.phonology.patterns import Item, Notation

AN_EDGE, A_CODA, A_MORPHEME, MOST_FOR_A_CLASS = 1.5, 3.0, 3.5, 10.0  # bits


class Label(NamedTuple):
    """What a mask is called, and what it costs to mention."""

    text: str
    cost: float = 0.0
    natural: bool = False  # whether it is a natural class, and so has no edge
    morpheme: str = ""  # root or affix, if it is in just one


class Masks:
    """Each has a number. Mask 0 matches anything, and stands for no item at all."""

    def __init__(self, sounds: Sounds) -> None:
        self.sounds, self._notation = sounds, Notation(sounds.inventory)
        self.labels, self.rows = [Label("")], [np.ones(2 * AFFIX, np.uint8)]
        self.add(Label(EDGE_SIGN, AN_EDGE), [EDGE])
        self._add_natural_classes()
        self.searched = sorted(range(len(self.labels)), key=lambda n: self.labels[n].cost)
        """Those from which constraints are invented, from the cheapest."""
        self.named = {own.text: n for n, own in enumerate(self.labels)}
        self.within = {
            x: self.add(Label("", A_MORPHEME, False, x), range(SOUNDS)) for x in ("root", "affix")
        }
        self.changes: dict[int, Change] = {}
        self.of_change = cache(self._add_change)
        self._item, self._marks = cache(self._read), cache(self._count)
        self._last_table: dict[tuple[int, bytes], Bytes] = {}

    def add(self, label: Label, members: Iterable[int]) -> int:
        row = np.zeros((2, AFFIX), np.uint8)
        row[:, list(members)] = [[label.morpheme != "affix"], [label.morpheme != "root"]]
        self.labels.append(label)
        self.rows.append(row.ravel())
        return len(self.rows) - 1

    def _add_natural_classes(self) -> None:
        segments = self.sounds.segments[1:]
        for own in self.sounds.classes:
            if own.cost > MOST_FOR_A_CLASS:
                break
            members = [n + 1 for n in range(len(segments)) if own.members >> n & 1]
            self.add(Label(own.text, own.cost, True), members)
            if own.text in ("C", "V"):
                cost = A_CODA + (own.text == "V") * 2
                self.add(Label(f"{{{own.text}, #}}", cost), [*members, EDGE])
            for morpheme in ("root", "affix") if own.cost < 4 or not members[1:] else ():
                cost = own.cost + A_MORPHEME - 2 * (own.text == "[]")
                self.add(Label(having(own.text, f"+{morpheme}"), cost, True, morpheme), members)

    def of_set(self, members: Sequence[int]) -> int:
        text = ", ".join(self.sounds.written([n]) for n in members)
        return self.add(Label(f"{{{text}}}" if members[1:] else text), members)

    def members(self, item: str | Item) -> list[int]:
        own = self._notation.read(item)[0] if isinstance(item, str) else item
        numbers = self.sounds.numbers | {EDGE_SIGN: EDGE}
        return [numbers[x] for x in self._notation.members(own)]

    def pattern(self, items: Sequence[str]) -> tuple[int, ...]:
        """Empty if one of the items fits none of these sounds."""
        found = [n for x in items if (n := self._item(x)) is not None]
        return (*found,) * (len(found) == len(items))

    def _read(self, text: str) -> int | None:
        """It is labelled with only the features that matter among these sounds."""
        if text in self.named or text.isalpha():
            return self.named.get(text)
        if not (members := self.members(text)):
            return None
        for value in text[1:-1].split(", ") if text[0] == "[" else ():
            shorter = text.replace(f"{value}, ", "").replace(f", {value}]", "]")
            text = shorter if self.members(shorter) == members else text
        text = text if members[1:] else self.sounds.written(members)
        return self.named.get(text.strip("[]")) or self.add(Label(text), members)

    def _add_change(self, change: Change) -> int:
        self.changes[number := self.add(Label(""), ())] = change
        return number

    def _count(self, change: Change, code: int) -> int:
        (source, result), (kind, feature, sign) = divmod(code, SOUNDS), change
        if code < 0:
            return 0
        if kind != "ident" or not (source and result):
            own = "none" if not code else "dep" if not source else "max" if not result else ""
            return kind == own and feature in ("", self.sounds.segments[result])
        if feature == "*":
            segments = (self.sounds.segments[n] for n in (source, result))
            return min(len(self.sounds.inventory.differences(*segments)) or 1, MOST_FEATURES)
        before, after = (self.sounds.value(feature, n) for n in (source, result))
        return bool(before and after and before != after and sign in ("", before))

    def table(self, codes: Ints) -> Bytes:
        """All the masks. That of a `Change` has its marks for each change that some rivals have."""
        if (key := (len(self.rows), codes.tobytes())) not in self._last_table:
            table = np.pad(self.rows, ((0, 0), (0, max(0, len(codes) - 2 * AFFIX))))
            for number, change in self.changes.items():
                table[number, : len(codes)] = [self._marks(change, x) for x in codes.tolist()]
            self._last_table = {key: table}
        return self._last_table[key]
