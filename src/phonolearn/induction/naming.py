"""From a pattern of masks to a constraint's name, and its definition in a theory file."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

from phonolearn.induction.classes import having
from phonolearn.induction.constraints import Constraint
from phonolearn.induction.masks import Masks
from phonolearn.induction.rivals import View
from phonolearn.phonology.catalogue import catalogue
from phonolearn.phonology.marking import PAIRS_AT_A_PLACE

type _Described = tuple[str, dict[str, Any] | None]  # with no definition if it is the catalogue's
_BY_SHAPE = ("*($X)", "*Final($X)", "*Initial($X)", "*Intervocalic($X)", "OCP($X)")


@cache
def standard_markedness() -> dict[str, Any]:
    """The catalogue's patterns, by name."""
    entries = (own for group in catalogue()["constraints"].values() for own in group.items())
    return {name: entry["markedness"] for name, entry in entries if "markedness" in entry}


def with_tier(definition: dict[str, Any], view: View) -> dict[str, Any]:
    return definition | ({"tier": view.tier} if view.tier else {})


def padded(view: View, pattern: Sequence[int]) -> tuple[int, ...]:
    return (*pattern, *[0] * (view.width - len(pattern)))


def named(masks: Masks, view: View, pattern: Sequence[int], cost: float) -> Constraint:
    pattern = padded(view, pattern)
    describe = _on_input if view.input else _agreeing if view.differing else _on_surface
    name, definition = describe(masks, view, pattern)
    faithful = view.input and masks.changes[pattern[0]].kind != "none"
    width = PAIRS_AT_A_PLACE.bit_length() if view.distant else 1
    return Constraint(name, cost, definition, view, (pattern,), faithful, width)


def _on_surface(masks: Masks, view: View, pattern: Sequence[int]) -> _Described:
    items = [masks.labels[n].text for n in pattern if n]
    plain = [item for item in items if item[0] not in "#{" and item != "[]"]
    if view.distant:
        return f"*{items[0]}……{items[1]}", {"align": items[1], "edge": "left", "across": items[0]}
    if view.tier and plain and items == plain[:1] * 2:
        return f"OCP({items[0]}, {view.tier})", None
    for name, item in product(_BY_SHAPE * (not view.tier), plain):
        if standard_markedness()[name].replace("[$X]", item) == " ".join(items):
            return name.replace("$X", item), None
    name = "*" + ("…" * bool(view.tier)).join(items)
    name = "*MedialCCC" if name == "*CCC" else name  # the catalogue's also counts edges
    return name, with_tier({"markedness": " ".join(items)}, view)


def _agreeing(masks: Masks, view: View, pattern: Sequence[int]) -> _Described:
    one, other = (masks.labels[n].text for n in pattern[:2])
    shared = f", β{view.sharing}" * bool(view.sharing)
    items = (having(x, f"{sign}α{view.differing}{shared}") for x, sign in ((one, ""), (other, "-")))
    name = f"{'Harmony' if view.tier else 'Agree'}({view.differing})"
    alike = f", alike in {view.sharing}" * bool(view.sharing)
    name += f": {one}{'…' * bool(view.tier)}{other}{alike}"
    return name, with_tier({"markedness": " ".join(items)}, view)


def _on_input(masks: Masks, view: View, pattern: Sequence[int]) -> _Described:
    kind, feature, sign = masks.changes[pattern[0]]
    source, *around = (masks.labels[n] for n in pattern[1:])
    right, left = ([x.text for x in around[side::2] if x.text] for side in (0, 1))
    place = source.text or (f"[+{source.morpheme}]" if source.morpheme else "")
    where = f"/{('…' * bool(view.tier)).join([*left[::-1], '_', *right])}" * bool(left or right)
    if kind == "none":
        items = [*left[::-1], having(place or "[]", "-changed"), *right]
        definition = with_tier({"two_level": f"/{' '.join(items)}/"}, view)
        return f"Change{f'({place})' * bool(place)}{where}", definition
    if view.tier:
        right, left = ([_on_vowels(x) for x in side] for side in (right, left))
    if sign:
        definition = {"faithfulness": f"[{sign}{feature}] -> [{'+-'[sign == '+']}{feature}]"}
    else:
        definition = {kind: feature or "[]"}
    positions = [f"/{place}/"] * bool(source.text) or [place] * bool(place)
    if positions := positions + ["/V/"] * bool(view.tier):
        definition["position"] = positions if positions[1:] else positions[0]
    if left or right:
        definition["context"] = (" C* " if view.tier else " ").join([*left[::-1], "_", *right])
    inside = ", ".join(filter(None, (sign + feature.strip("*"), place)))
    return f"{kind.capitalize()}{f'({inside})' * bool(inside)}{where}", definition


def _on_vowels(text: str) -> str:
    """An item of a context that looks past consonants."""
    same = {"#": "#", "V": "V", "{V, #}": "{V, #}", "{C, #}": "#"}
    return same.get(text) or having(text, "+syllabic")
