"""What a constraint that is not in the catalogue gives a mark for, in plain words."""

from collections.abc import Sequence

import numpy as np

from phonolearn.analysis.wording import listed
from phonolearn.induction.constraints import Constraint
from phonolearn.induction.masks import Masks
from phonolearn.induction.rivals import View
from phonolearn.inference.kernels.inducing import AFFIX, EDGE

MOST_NAMED = 6  # sounds of one class
_NOUNS = {"V": "vowel", "C": "consonant", "": "segment"}
_TIERS = {"V": ", counting only vowels", "C": ", counting only consonants", "": ""}
_HOMES = {"root": " in a stem", "affix": " in an affix", "": ""}


def meaning(masks: Masks, constraint: Constraint) -> str:
    """Empty if the catalogue says it, or if the user defined it."""
    if constraint.says or constraint.view is None or constraint.definition is None:
        return constraint.says
    view, (pattern,) = constraint.view, constraint.patterns
    if view.input:
        return _on_input(masks, pattern, view.tier) + _TIERS[view.tier]
    if view.distant:
        return (
            f"each {noun(masks, pattern[0])}, for each {noun(masks, pattern[1])} later in the word"
        )
    if view.differing:
        both = f"each {noun(masks, pattern[0])} before {one_of(masks, pattern[1])}"
        return f"{both} that {_difference(view)}{_TIERS[view.tier]}"
    items = [n for n in pattern if n]
    at = next((n for n, own in enumerate(items) if masks.labels[own].text != "#"), None)
    if at is None:
        return f"a word with no {_NOUNS[view.tier]}" if items[1:] else "each edge of a word"
    at += bool(
        masks.rows[items[at]][EDGE] and not at and items[1:] and items[1] != masks.named["#"]
    )
    around = _context(masks, items[:at], items[at + 1 :])
    return f"each {noun(masks, items[at])}{around}{_TIERS[view.tier]}"


def noun(masks: Masks, number: int) -> str:
    """The sounds of a mask, leaving aside a word's edge."""
    text, _, _, morpheme = masks.labels[number]
    row, sounds = masks.rows[number].reshape(2, AFFIX).any(axis=0), masks.sounds
    members = np.flatnonzero(row[1 : len(sounds.segments)]) + 1
    text = text.removesuffix(", #}").removeprefix("{") if row[EDGE] else text
    text = text.replace(f", +{morpheme}", "").replace(f"+{morpheme}]", "]") if morpheme else text
    if whole := _NOUNS.get(text.strip("[]")):
        return whole + _HOMES[morpheme]
    if len(members) > MOST_NAMED:
        return f"{text} segment{_HOMES[morpheme]}"
    named = (f"[{sounds.as_typed(sounds.written([n]))}]" for n in members.tolist())
    return listed(named, "or") + _HOMES[morpheme]


def one_of(masks: Masks, number: int, edge: str = "") -> str:
    if masks.labels[number].text == "#":
        return edge
    own = noun(masks, number)
    own = own if own[0] == "[" and " segment" not in own else f"a {own}"
    return f"{own} or {edge}" if masks.rows[number][EDGE] else own


def _context(masks: Masks, before: Sequence[int], after: Sequence[int]) -> str:
    """Both are in the order of the word."""
    sides = ("after", before, "the start of a word"), ("before", after, "the end of a word")
    parts = []
    for word, items, edge in sides:
        if texts := [one_of(masks, n, edge) for n in items if n]:
            parts.append(f" {'at' if texts == [edge] else word} {' and then '.join(texts)}")
    return " and".join(parts)


def _difference(view: View) -> str:
    return f"differs from it in {view.differing}" + f", but not in {view.sharing}" * bool(
        view.sharing
    )


def _on_input(masks: Masks, pattern: Sequence[int], tier: str) -> str:
    change, source, right, left, far_right, far_left = pattern
    (kind, feature, sign), own = (
        masks.changes[change],
        noun(masks, source) if source else _NOUNS[tier],
    )
    context = _context(masks, (far_left, left), (right, far_right))
    happening = {
        "none": "stays as it is",
        "max": "is deleted",
        "dep": "is inserted",
        "ident": f"{'loses' if sign == '+' else 'gains' if sign else 'changes in'} {feature}",
    }[kind]
    if feature == "*":
        return f"each changed feature of each {own}{context} in the input"
    return f"each {own} that {happening}" + f",{context} in the input" * bool(context)
