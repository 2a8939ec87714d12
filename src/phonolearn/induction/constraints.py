"""The constraints that `induce` may use: the catalogue's, and any pattern of natural classes.

Each has a cost in bits, which is lowest for the catalogue's, and a definition for a theory file.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Ints
from phonolearn.induction import familiar
from phonolearn.induction.classes import (
    MAJOR_CLASS,
    NaturalClass,
    feature_cost,
    having,
    natural_classes,
)
from phonolearn.induction.rivals import SOUNDS, View
from phonolearn.induction.sounds import REDUCED, Sounds
from phonolearn.inference.kernels.inducing import AFFIX, EDGE, Bytes, Choices
from phonolearn.phonology.catalogue import catalogue, standard_constraint
from phonolearn.phonology.constraints import MOST_FEATURES, Markedness
from phonolearn.phonology.forms import EDGE as EDGE_SIGN
from phonolearn.phonology.patterns import Item, Notation

GENERAL, POSITIONAL, STANDARD = 6.0, 10.0, 10.0  # of faithfulness, and of named markedness
FAMILIAR, FAMILIAR_CHANGE = 12.0, 17.0
PATTERN, AGREEMENT, IN_CONTEXT, TWO_LEVEL = 13.0, 7.0, 15.0, 8.0  # the last is on top of that
TIERS = {"": 0.0, "V": 2.0, "C": 5.0}
AN_EDGE, A_CODA, A_MORPHEME, SHARED_VALUE, MOST_FOR_A_CLASS = 1.5, 3.0, 3.5, 3.0, 10.0
DISTANT, TONAL = 2.0, 9.0  # the second is saved, since tones commonly move by just one vowel
LONGER = 1.5  # for a class after the second, unless it is as plain as V
_WIDEST = 9  # of the marks of a constraint that counts pairs
_PLACES = 6  # of a window on the input
_SPREADING = (
    "voice",
    "place",
    "nasal",
    "back",
    "front",
    "round",
    "high",
    "tense",
    "anterior",
    "tone",
)
_POSITIONS = {  # in which faithfulness is commonly strong: what stands before and after; more bits
    "ident": {("", "V"): 0, ("V", ""): 1},
    "max": {("", "V"): 0, ("V", ""): 1, ("[+root]", "[+root]"): 1, ("#", ""): 2, ("", "#"): 2},
    "dep": {("[+root]", "[+root]"): 0, ("#", ""): 1, ("", "#"): 1},
}
_BY_SHAPE = ("*($X)", "*Final($X)", "*Initial($X)", "*Intervocalic($X)", "OCP($X)")


class Change(NamedTuple):
    """The changes that a constraint is about."""

    kind: str  # ident, max, dep, or none for no change at all
    feature: str = ""  # "*" for each; for dep, a segment if it is just that one
    sign: str = ""  # of the feature in the input, if only one direction counts


class Class(NamedTuple):
    text: str
    cost: float
    sounds: NaturalClass | None = None
    morpheme: str = ""  # root or affix


@dataclass(frozen=True)
class Constraint:
    name: str
    cost: float = field(compare=False)
    definition: Mapping[str, Any] | None = field(compare=False, default=None)  # None if standard
    view: View | None = field(compare=False, default=None)  # None if only a theory can count it
    patterns: tuple[tuple[int, ...], ...] = field(compare=False, default=())
    """A number of a mask for each place. On the input, the first is that of a `Change`."""
    faithful: bool = field(compare=False, default=False)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def width(self) -> int:
        """At most, the bits that a lattice needs for its marks at one place."""
        if self.view is None or self.view.distant:
            return _WIDEST if self.view or "align" in str(self.definition) else 1
        return (
            MOST_FEATURES.bit_length()
            if self.faithful and "(" not in self.name and "Ident" in self.name
            else 1
        )


class Vocabulary:
    """Masks over the symbols of windows, and what they are called. Mask 0 is no item at all."""

    def __init__(self, sounds: Sounds) -> None:
        self._sounds, self._notation = sounds, Notation(sounds.inventory)
        self.classes, self._rows = [Class("", 0.0)], [np.ones(2 * AFFIX, np.uint8)]
        natural = natural_classes(sounds.inventory, sounds.segments[1:])
        self._add(Class(EDGE_SIGN, AN_EDGE), [EDGE])
        for own in (own for own in natural if own.cost <= MOST_FOR_A_CLASS):
            members = [n + 1 for n in range(len(sounds.segments)) if own.members >> n & 1]
            self._add(Class(own.text, own.cost, own), members)
            if own.text in ("C", "V"):
                self._add(
                    Class(f"{{{own.text}, #}}", A_CODA + (own.text == "V") * 2), [*members, EDGE]
                )
            for morpheme in (
                ("root", "affix") if own.cost < 4 or own.members.bit_count() == 1 else ()
            ):
                cost = own.cost + A_MORPHEME - 2 * (own.text == "[]")
                self._add(Class(having(own.text, f"+{morpheme}"), cost, own, morpheme), members)
        self._searched = sorted(range(len(self.classes)), key=lambda n: self.classes[n].cost)
        self._in = {
            x: self._add(Class("", A_MORPHEME, None, x), range(SOUNDS)) for x in ("root", "affix")
        }
        self._changes: list[Change] = []
        self._named = {own.text: n for n, own in enumerate(self.classes)} | {"": 0}
        groups = catalogue()["constraints"].values()
        self._entries = {name: entry for group in groups for name, entry in group.items()}
        self._class = cache(self._read)
        self.standard = [*self._markedness(), *self._on_stress(), *self._familiar()]
        for n in (
            n for n in self._searched if self.classes[n].sounds and not self.classes[n].morpheme
        ):
            for tier in ("", "C") if self.classes[n].text[0] == "[" else ():
                cost = STANDARD + self.classes[n].cost + TIERS[tier]
                self.standard.append(
                    self.invented(View(tier), (n, n, 0, 0)[: View(tier).width], cost)
                )
        self._masks = np.array(self._rows)
        self._of_change, self._fitting = cache(self._marks), cache(self._on_tier)
        self._tables: dict[tuple[int, bytes], Bytes] = {}
        self.standard = self._distinct([*self.standard, *self._opaque()])

    def _add(self, own: Class, members: Iterable[int]) -> int:
        row = np.zeros((2, AFFIX), np.uint8)
        row[:, list(members)] = [[own.morpheme != "affix"], [own.morpheme != "root"]]
        self.classes.append(own)
        self._rows.append(row.ravel())
        return len(self._rows) - 1

    def _read(self, text: str) -> int | None:
        """The mask of an item of a familiar pattern; None if no segment here fits it."""
        if text in self._named or text.isalpha():
            return self._named.get(text)
        if not (members := self._members(text)):
            return None
        for value in text[1:-1].split(", ") if text[0] == "[" else ():
            shorter = text.replace(f"{value}, ", "").replace(f", {value}]", "]")
            text = shorter if self._members(shorter) == members else text
        text = text if members[1:] else self._sounds.written(members)
        return self._named.get(text.strip("[]")) or self._add(Class(text, 0.0), members)

    def _members(self, item: str | Item) -> list[int]:
        own = self._notation.read(item)[0] if isinstance(item, str) else item
        numbers = self._sounds.numbers | {EDGE_SIGN: EDGE}
        return [numbers[x] for x in self._notation.members(own)]

    def _pattern(self, items: Sequence[str]) -> tuple[int, ...]:
        found = [n for x in items if (n := self._class(x) if x else 0) is not None]
        return (*found,) * (len(found) == len(items))

    def _listed(
        self, name: str, tier: str, patterns: Iterable[Sequence[int]]
    ) -> Iterator[Constraint]:
        """One familiar constraint against several patterns, if there are any."""
        if every := [own for own in patterns if own]:
            texts = [" ".join(self.classes[n].text for n in own) for own in every]
            definition = {"markedness": texts} | ({"tier": tier} if tier else {})
            padded = tuple((*own, 0, 0, 0)[: View(tier).width] for own in every)
            yield Constraint(name, FAMILIAR, definition, View(tier), padded)

    def _set(self, members: Sequence[int]) -> int:
        text = ", ".join(self._sounds.written([n]) for n in members)
        return self._add(Class(f"{{{text}}}" if members[1:] else text, 0.0), members)

    def _familiar(self) -> Iterator[Constraint]:
        for tier, rows in familiar.sequences().items():
            for own in filter(None, map(self._pattern, rows)):
                yield self.invented(View(tier), (*own, 0, 0, 0)[: View(tier).width], FAMILIAR)
        for twice in filter(None, (self._pattern((x, x)) for x in familiar.DISSIMILATED)):
            yield self.invented(View("C", distant=True), twice, FAMILIAR + DISTANT)
        yield from self._listed("*UnlikeGlide", "", map(self._pattern, familiar.UNLIKE_GLIDES))
        plain = np.frombuffer(self._sounds.plain, np.uint8)

        def alike(mask: int) -> list[list[int]]:
            members = np.flatnonzero(self._rows[mask][:SOUNDS])
            return [members[plain[members] == x].tolist() for x in np.unique(plain[members])]

        for name in (x for x in "CV" if x in self._named):
            doubles = ((self._set(own),) * 2 for own in alike(self._named[name]))
            yield from self._listed(f"*Double({name})", "", doubles)
        for one, other in filter(None, dict.fromkeys(map(self._pattern, familiar.ASSIMILATED))):
            rests = ((x, [n for y in alike(other) if y != x for n in y]) for x in alike(one))
            name = f"Agree(all): {self.classes[one].text}{self.classes[other].text}"
            yield from self._listed(name, "", [(self._set(x), self._set(y)) for x, y in rests if y])

    def _distinct(self, constraints: Iterable[Constraint]) -> list[Constraint]:
        """Of those that say the same of these sounds, the cheapest."""
        found: dict[Hashable, Constraint] = {}
        masks = [*map(np.ndarray.tobytes, self._rows), b""]
        for own in sorted(constraints, key=lambda own: own.cost):
            patterns = tuple(masks[min(n, len(self._rows))] for x in own.patterns for n in x)
            found.setdefault((own.view, patterns), own)
        return [*found.values()]

    def _opaque(self) -> list[Constraint]:
        """The same sequences in the input, where the reason for a change may no longer be heard."""
        kept, found = self._number(Change("none")), []
        for pattern in dict.fromkeys(map(self._pattern, familiar.sequences()[""])):
            for at, own in enumerate(pattern if pattern[1:] else ()):
                after, before = (*pattern[at + 1 :], 0, 0, 0), (*pattern[:at][::-1], 0, 0, 0)
                if not (self._rows[own][EDGE] or after[2] or before[2]):
                    places = kept, own, after[0], before[0], after[1], before[1]
                    found.append(self.invented(View(input=True), places, FAMILIAR_CHANGE))
        return found

    def _markedness(self) -> Iterator[Constraint]:
        """Those of the catalogue that take no argument, and need no syllables."""
        for name in (x for x, own in self._entries.items() if "markedness" in own and "$" not in x):
            notation = Notation(self._sounds.inventory)
            definition = standard_constraint(name, notation.inventory)
            if definition.type != "markedness" or any(
                x in str(definition.value) for x in ("σ", ".")
            ):
                continue
            own = definition.constraint(notation, lambda _: frozenset())
            if (
                isinstance(own, Markedness)
                and not notation.levels
                and "+" not in notation.mentioned
            ):
                view = View(definition.options.get("tier", ""))
                patterns = (
                    [self._add(Class("", 0.0), self._members(x)) for x in items]
                    for items in own.patterns
                )
                padded = tuple((*x, 0, 0, 0)[: view.width] for x in patterns)
                yield Constraint(name, STANDARD, None, view, padded)

    def _on_stress(self) -> Iterator[Constraint]:
        """The catalogue's are about feet, and here stress is a feature of a vowel."""
        sounds = self._sounds
        if not sounds.is_stress:
            return
        vowels = np.flatnonzero(sounds.vowel).tolist()
        stressed = [n for n in vowels if sounds.value("stress", n) == "+"]
        both = (self._add(Class("[+stress]", 0.0), stressed),) * 2
        own = self.invented(View("V", distant=True), both, STANDARD)
        yield replace(own, name="OneStress")
        for name, patterns in familiar.STRESS.items():
            yield from self._listed(name, "V", map(self._pattern, patterns))
        full = [n for n in vowels if n not in stressed and sounds.segments[n] not in REDUCED]
        if 1 < len(full) < len(vowels) - len(stressed):
            own = self.invented(View(), (self._set(full), 0, 0, 0), STANDARD)
            yield replace(own, name="*UnstressedFullV")

    def _marks(self, change: Change, code: int) -> int:
        (source, result), (kind, feature, sign) = divmod(code, SOUNDS), change
        if code < 0:
            return 0
        if kind != "ident" or not (source and result):
            own = "none" if not code else "dep" if not source else "max" if not result else ""
            return kind == own and feature in ("", self._sounds.segments[result])
        if feature == "*":
            own_segments = (self._sounds.segments[n] for n in (source, result))
            return min(len(self._sounds.inventory.differences(*own_segments)) or 1, MOST_FEATURES)
        before, after = (self._sounds.value(feature, n) for n in (source, result))
        return bool(before and after and before != after and sign in ("", before))

    def _number(self, change: Change) -> int:
        if change not in self._changes:
            self._changes.append(change)
        return len(self._masks) + self._changes.index(change)

    def masks(self, codes: Ints) -> Bytes:
        """With a row for each `Change` so far, over the changes that some rivals have."""
        if (key := (len(self._changes), codes.tobytes())) not in self._tables:
            rows = np.zeros((len(self._changes), max(2 * AFFIX, len(codes))), np.uint8)
            rows[:, : len(codes)] = [
                [self._of_change(own, x) for x in codes.tolist()] for own in self._changes
            ] or 0
            wide = np.pad(self._masks, ((0, 0), (0, rows.shape[1] - 2 * AFFIX)))
            self._tables = {key: np.vstack([wide, rows])}  # it is large, so just the last is kept
        return self._tables[key]

    def changes(self, made: Sequence[tuple[int, int]]) -> list[Change]:
        """The kinds of faithfulness that some changes violate."""
        sounds, found = self._sounds, dict[Change, None]()
        for source, result in made:
            if not (source and result):
                found[Change("max" if source else "dep")] = None
                continue
            features = sorted(sounds.differences(source, result), key=feature_cost)
            if sounds.value("place", source) != sounds.value("place", result):
                features.insert(0, "place")
            both = (x for x in features if sounds.value(x, source) and sounds.value(x, result))
            found |= dict.fromkeys([*(Change("ident", x) for x in both), Change("ident", "*")])
        return [*found]

    def faithfulness(self, change: Change) -> list[Constraint]:
        """The catalogue's: the general one first, and then those of a position or a direction."""
        kind, feature, _ = change
        head, tail = kind.capitalize(), f"({feature})" * (feature not in ("", "*"))
        extra = (feature_cost(feature) - 3.5) / 2 if tail else 0.5 * bool(feature)

        def made(name: str, cost: float, *items: int, own: Change = change) -> Constraint:
            pattern = (self._number(own), *items, *[0] * _PLACES)[:_PLACES]
            if "stress" in name:  # the catalogue's is about another kind of stress
                return self.invented(View(input=True), pattern, cost)
            return Constraint(name, cost + extra, None, View(input=True), (pattern,), True)

        found = [made(head + tail, GENERAL)]
        found += (
            made(f"{head}-{x}{tail}", POSITIONAL + n, own)
            for n, (x, own) in enumerate(self._in.items())
        )
        if kind == "max":
            found += (
                made(f"Max-{x}", POSITIONAL - 2, self._named[x]) for x in "VC" if x in self._named
            )
        for (before, after), cost in _POSITIONS[kind].items() if feature != "stress" else ():
            if {before, after} <= self._named.keys():
                pattern = self._number(change), 0, self._named[after], self._named[before], 0, 0
                found.append(self.invented(View(input=True), pattern, POSITIONAL + cost + extra))
        if tail and self._sounds.inventory.range(feature) in (("+", "-"), ("-", "+")):
            found += (
                made(f"Ident({x}{feature})", POSITIONAL, own=change._replace(sign=x)) for x in "+-"
            )
        return found

    def agreement(self, feature: str) -> list[Constraint]:
        """The catalogue's harmony among vowels, and agreement between consonants."""
        cost, named = STANDARD + _agreement_cost(feature) - 3.5, self._named
        found = [
            Constraint(f"Harmony({feature})", cost, None, View("V", False, feature), ((0, 0),))
        ]
        if "C" in named:
            name = f"Agree({feature}, C)"
            found.append(
                Constraint(name, cost + 1, None, View("", False, feature), ((named["C"],) * 2,))
            )
        return found

    def _on_tier(self, tier: str) -> tuple[list[tuple[float, int]], list[tuple[float, int]]]:
        """The cost and number of each class that a search may use; and of those without edges."""
        on = self._masks[self._named.get(tier or "[]", 0)] | self._masks[self._named[EDGE_SIGN]]
        saving = bool(tier) * MAJOR_CLASS / 2  # on a tier, a class need not say that it is on it
        fitting = (n for n in self._searched if not n or (self._masks[n] <= on).all())
        classes = [(max(0.0, self.classes[n].cost - saving * (n > 1)), n) for n in fitting]
        return classes, [(cost, n) for cost, n in classes if self.classes[n].sounds]

    def choices(self, view: View, changes: Sequence[Change], codes: Ints) -> tuple[Choices, float]:
        """What a search may put at each place, and what any pattern of this view costs."""
        tier = view.tier or "C" * bool(view.differing)  # neighbours that agree are consonants
        classes, sounds = self._fitting(tier)
        if view.input:
            signed = [
                x._replace(sign=sign) for x in changes for sign in "+-" if x.feature in self._binary
            ]
            kinds = [
                (1.0 + bool(x.sign) * 2, self._number(x))
                for x in (*changes, *signed)
                if x.feature != "*"
            ]
            kinds.append((TWO_LEVEL, self._number(Change("none"))))
            places, parent = (
                [sorted(kinds), [(0.0, 0), *sounds], *[classes] * 4],
                [-1, -1, -1, -1, 2, 3],
            )
            tonal = view.tier and any(own.feature == "tone" for own in changes)
            base, fewest = IN_CONTEXT - TONAL * bool(tonal), 2
        elif view.distant:
            places, parent, fewest, base = [sounds, sounds], [-1, -1], 2, PATTERN + DISTANT
        elif view.differing:
            places, parent, fewest = [sounds, sounds], [-1, -1], 2
            base = AGREEMENT + _agreement_cost(view.differing) + SHARED_VALUE * bool(view.sharing)
        else:
            later = [(cost + LONGER * (cost > 3), n) for cost, n in classes[1:]]
            places, parent = [classes[1:]] * 2 + [later] * (view.width - 2), [-1] * view.width
            base, fewest = PATTERN, 1 + bool(view.tier)
        costs, numbers = (
            np.array(own) for own in zip(*(x for own in places for x in own), strict=True)
        )
        starts = np.cumsum([0, *map(len, places)])
        return Choices(
            self.masks(codes), numbers, costs, starts, np.array(parent), fewest
        ), base + TIERS[view.tier]

    @property
    def _binary(self) -> set[str]:
        inventory = self._sounds.inventory
        return {
            x.feature
            for x in self._changes
            if x.kind == "ident"
            and x.feature != "*"
            and {*inventory.range(x.feature)} == {"+", "-"}
        }

    def invented(self, view: View, pattern: Sequence[int], cost: float) -> Constraint:
        describe = (
            self._on_input if view.input else self._agreeing if view.differing else self._on_surface
        )
        name, definition = describe(view, pattern)
        faithful = view.input and self._changes[pattern[0] - len(self._masks)].kind != "none"
        return Constraint(name, cost, definition, view, (tuple(pattern),), faithful)

    def _on_surface(self, view: View, pattern: Sequence[int]) -> tuple[str, dict[str, Any] | None]:
        items = [self.classes[n].text for n in pattern if n]
        own = {"markedness": " ".join(items)} | ({"tier": view.tier} if view.tier else {})
        if view.distant:
            return f"*{items[0]}……{items[1]}", {
                "align": items[1],
                "edge": "left",
                "across": items[0],
            }
        if view.tier and items[1:] == items[:1] and items[0][0] not in "#{" and items[0] != "[]":
            return f"OCP({items[0]}, {view.tier})", None
        for name, item in product(_BY_SHAPE * (not view.tier), items):
            if (
                item[0] not in "#{"
                and item != "[]"
                and self._entries[name]["markedness"].replace("[$X]", item) == own["markedness"]
            ):
                return name.replace("$X", item), None
        name = "*" + ("…" * bool(view.tier)).join(items)
        return {"*CCC": "*MedialCCC"}.get(name, name), own  # the catalogue's also counts edges

    def _agreeing(self, view: View, pattern: Sequence[int]) -> tuple[str, dict[str, Any]]:
        one, other = (self.classes[n].text for n in pattern[:2])
        shared = f", β{view.sharing}" * bool(view.sharing)
        items = (
            having(x, f"{sign}α{view.differing}{shared}") for x, sign in ((one, ""), (other, "-"))
        )
        own = {"markedness": " ".join(items)} | ({"tier": view.tier} if view.tier else {})
        name = f"{'Harmony' if view.tier else 'Agree'}({view.differing})"
        alike = f", alike in {view.sharing}" * bool(view.sharing)
        return f"{name}: {one}{'…' * bool(view.tier)}{other}{alike}", own

    def _on_input(self, view: View, pattern: Sequence[int]) -> tuple[str, dict[str, Any]]:
        kind, feature, sign = self._changes[pattern[0] - len(self._masks)]
        source, *around = (self.classes[n] for n in pattern[1:])
        right, left = ([x.text for x in around[side::2] if x.text] for side in (0, 1))
        apart, place = (
            "…" * bool(view.tier),
            source.text or (f"[+{source.morpheme}]" if source.morpheme else ""),
        )
        where = f"/{apart.join([*left[::-1], '_', *right])}" * bool(left or right)
        own: dict[str, Any]
        if kind == "none":
            items = [*left[::-1], having(place or "[]", "-changed"), *right]
            own = {"two_level": f"/{' '.join(items)}/"} | ({"tier": view.tier} if view.tier else {})
            return f"Change{f'({place})' * bool(place)}{where}", own
        if view.tier:
            right, left = ([_on_vowels(x) for x in side] for side in (right, left))
        between = " C* " if view.tier else " "
        context = between.join([*left[::-1], "_", *right])
        if sign:
            own = {"faithfulness": f"[{sign}{feature}] -> [{'+-'[sign == '+']}{feature}]"}
        else:
            own = {kind: feature or "[]"}
        positions = [f"/{place}/"] * bool(source.text) or [place] * bool(place)
        positions += ["/V/"] * bool(view.tier)
        own |= {"position": positions if positions[1:] else positions[0]} if positions else {}
        own |= {"context": context} if left or right else {}
        inside = ", ".join(filter(None, (sign + feature.strip("*"), place)))
        return f"{kind.capitalize()}{f'({inside})' * bool(inside)}{where}", own


def _agreement_cost(feature: str) -> float:
    return 3.5 if feature in _SPREADING else 3.5 + feature_cost(feature)


def _on_vowels(text: str) -> str:
    """An item of a context that looks past consonants."""
    return {"#": "#", "V": "V", "{V, #}": "{V, #}", "{C, #}": "#"}.get(text) or having(
        text, "+syllabic"
    )
