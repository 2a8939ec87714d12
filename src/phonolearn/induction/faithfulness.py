"""The faithfulness constraints that `induce` knows before it invents any."""

from collections.abc import Sequence
from dataclasses import replace

from phonolearn.induction.classes import feature_cost
from phonolearn.induction.constraints import GENERAL, POSITIONAL, Change, Constraint
from phonolearn.induction.masks import Masks
from phonolearn.induction.naming import named, padded
from phonolearn.induction.rivals import View
from phonolearn.induction.sounds import Sounds
from phonolearn.phonology.constraints import MOST_FEATURES

_INPUT = View(input=True)
_POSITIONS = {  # in which faithfulness is commonly strong: what stands before and after; more bits
    "ident": {("", "V"): 0, ("V", ""): 1},
    "max": {("", "V"): 0, ("V", ""): 1, ("[+root]", "[+root]"): 1, ("#", ""): 2, ("", "#"): 2},
    "dep": {("[+root]", "[+root]"): 0, ("#", ""): 1, ("", "#"): 1},
}


def violated(sounds: Sounds, made: Sequence[tuple[int, int]]) -> list[Change]:
    """The kinds of faithfulness that some changes violate."""
    found = dict[Change, None]()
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


def known_faithfulness(masks: Masks, change: Change) -> list[Constraint]:
    """The general one first, and then those of a position or a direction."""
    kind, feature, _ = change
    head, tail = kind.capitalize(), f"({feature})" * (feature not in ("", "*"))
    extra = (feature_cost(feature) - 3.5) / 2 if tail else 0.5 * bool(feature)
    width = MOST_FEATURES.bit_length() if feature == "*" else 1

    def standard(name: str, cost: float, *items: int, own: Change = change) -> Constraint:
        pattern = padded(_INPUT, (masks.of_change(own), *items))
        if feature == "stress":  # the catalogue's is about another kind of stress
            return named(masks, _INPUT, pattern, cost)
        return Constraint(name, cost + extra, None, _INPUT, (pattern,), True, width)

    found = [standard(head + tail, GENERAL)]
    for n, (morpheme, own) in enumerate(masks.within.items()):
        found.append(standard(f"{head}-{morpheme}{tail}", POSITIONAL + n, own))
    for major in (x for x in "VC" if kind == "max" and x in masks.named):
        found.append(standard(f"Max-{major}", POSITIONAL - 2, masks.named[major]))
    for (before, after), cost in _POSITIONS[kind].items() if feature != "stress" else ():
        if {before, after} <= masks.named.keys():
            pattern = masks.of_change(change), 0, masks.named[after], masks.named[before]
            found.append(
                replace(named(masks, _INPUT, pattern, POSITIONAL + cost + extra), width=width)
            )
    for sign in masks.sounds.signs(feature):
        found.append(
            standard(f"Ident({sign}{feature})", POSITIONAL, own=change._replace(sign=sign))
        )
    return found
