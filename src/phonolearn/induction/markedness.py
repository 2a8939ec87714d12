"""The markedness constraints that `induce` knows before it invents any."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from phonolearn.induction import familiar
from phonolearn.induction.constraints import (
    FAMILIAR,
    FAMILIAR_CHANGE,
    IN_FUSION,
    STANDARD,
    Change,
    Constraint,
)
from phonolearn.induction.inventing import DISTANT, TIERS, agreement_cost
from phonolearn.induction.masks import Label, Masks
from phonolearn.induction.meanings import noun, one_of
from phonolearn.induction.naming import named, padded, standard_markedness, with_tier
from phonolearn.induction.rivals import SOUNDS, View
from phonolearn.inference.kernels.inducing import EDGE
from phonolearn.phonology.catalogue import standard_constraint
from phonolearn.phonology.constraints import Markedness
from phonolearn.phonology.patterns import Notation


def known_markedness(masks: Masks) -> list[Constraint]:
    """Of those that say the same of these sounds, only the cheapest."""
    kinds = _of_the_catalogue, _on_stress, _familiar, _on_identity, _ocp, _opaque
    found: dict[Hashable, Constraint] = {}
    for own in sorted((own for kind in kinds for own in kind(masks)), key=lambda own: own.cost):
        rows = tuple(masks.rows[n].tobytes() for pattern in own.patterns for n in pattern)
        found.setdefault((own.view, rows), own)
    return [*found.values()]


def agreement(masks: Masks, feature: str) -> Iterator[Constraint]:
    """The catalogue's harmony among vowels, and agreement between consonants."""
    cost = STANDARD + agreement_cost(feature)
    yield Constraint(f"Harmony({feature})", cost, None, View("V", False, feature), ((0, 0),))
    if both := masks.pattern("CC"):
        yield Constraint(f"Agree({feature}, C)", cost + 1, None, View("", False, feature), (both,))


def _of_the_catalogue(masks: Masks) -> Iterator[Constraint]:
    """Those that take no argument, and need no syllables."""
    for name, pattern in standard_markedness().items():
        if "$" in name or {"σ", "."} & {*str(pattern)}:
            continue
        notation = Notation(masks.sounds.inventory)
        definition = standard_constraint(name, notation.inventory)
        own = definition.constraint(notation, lambda _: frozenset())
        if isinstance(own, Markedness) and not notation.levels and "+" not in notation.mentioned:
            view = View(definition.options.get("tier", ""))
            every = ([masks.add(Label(""), masks.members(x)) for x in own] for own in own.patterns)
            yield Constraint(name, STANDARD, None, view, tuple(padded(view, x) for x in every))


def _against(
    masks: Masks, name: str, says: str, view: View, patterns: Iterable[Sequence[int]]
) -> Iterator[Constraint]:
    """One familiar constraint against several patterns, if there are any."""
    if every := [own for own in patterns if own]:
        texts = [" ".join(masks.labels[n].text for n in own) for own in every]
        definition = with_tier({"markedness": texts}, view)
        yield Constraint(
            name, FAMILIAR, definition, view, tuple(padded(view, x) for x in every), says=says
        )


def _on_stress(masks: Masks) -> Iterator[Constraint]:
    sounds = masks.sounds
    if not sounds.is_stress:
        return
    vowels = np.flatnonzero(sounds.vowel).tolist()
    stressed = [n for n in vowels if sounds.value("stress", n) == "+"]
    both = (masks.add(Label("[+stress]"), stressed),) * 2
    yield replace(
        named(masks, View("V", distant=True), both, STANDARD),
        name="OneStress",
        says="each two stressed vowels in a word",
    )
    for name, (says, patterns) in familiar.STRESS.items():
        yield from _against(masks, name, says, View("V"), map(masks.pattern, patterns))
    full = [n for n in vowels if n not in stressed and sounds.segments[n] not in familiar.REDUCED]
    if 1 < len(full) < len(vowels) - len(stressed):
        yield replace(named(masks, View(), [masks.of_set(full)], STANDARD), name="*UnstressedFullV")


def _patterns(masks: Masks, rows: Iterable[Sequence[str]]) -> Iterator[tuple[int, ...]]:
    return filter(None, dict.fromkeys(map(masks.pattern, rows)))


def _familiar(masks: Masks) -> Iterator[Constraint]:
    for tier, rows in familiar.sequences().items():
        yield from (named(masks, View(tier), own, FAMILIAR) for own in _patterns(masks, rows))
    for twice in _patterns(masks, ((x, x) for x in familiar.DISSIMILATED)):
        yield named(masks, View("C", distant=True), twice, FAMILIAR + DISTANT)
    says = "each [w] after a front vowel, [j] after a round one, and glide after a low one"
    yield from _against(
        masks, "*UnlikeGlide", says, View(), _patterns(masks, familiar.UNLIKE_GLIDES)
    )


def _on_identity(masks: Masks) -> Iterator[Constraint]:
    """Against two neighbours that are the same, accents aside, or that are not."""
    plain = np.frombuffer(masks.sounds.plain, np.uint8)

    def alike(mask: int) -> list[list[int]]:
        members = np.flatnonzero(masks.rows[mask][:SOUNDS])
        return [members[plain[members] == x].tolist() for x in np.unique(plain[members])]

    for (own,) in _patterns(masks, "CV"):
        doubles = ((masks.of_set(x),) * 2 for x in alike(own))
        says = f"each {noun(masks, own)} before the same one again"
        yield from _against(masks, f"*Double({masks.labels[own].text})", says, View(), doubles)
    for one, other in _patterns(masks, familiar.ASSIMILATED):
        rests = ((x, [n for y in alike(other) if y != x for n in y]) for x in alike(one))
        name = f"Agree(all): {masks.labels[one].text}{masks.labels[other].text}"
        says = f"each {noun(masks, one)} before {one_of(masks, other)}, unless they are the same"
        yield from _against(
            masks, name, says, View(), [(masks.of_set(x), masks.of_set(y)) for x, y in rests if y]
        )


def _ocp(masks: Masks) -> Iterator[Constraint]:
    for n in masks.searched:
        text, cost, natural, morpheme = masks.labels[n]
        for tier in ("", "C") if natural and text[0] == "[" and not morpheme else ():
            yield named(masks, View(tier), (n, n), STANDARD + cost + TIERS[tier])


def _opaque(masks: Masks) -> Iterator[Constraint]:
    """The familiar sequences in the input, where the reason for a change may not be heard."""
    kept = masks.of_change(Change("none"))
    for rows, cost in (
        (familiar.sequences()[""], FAMILIAR_CHANGE),
        (familiar.fusions(), IN_FUSION),
    ):
        for pattern in _patterns(masks, rows):
            for at, own in enumerate(pattern if pattern[1:] else ()):
                after, before = (*pattern[at + 1 :], 0, 0, 0), (*pattern[:at][::-1], 0, 0, 0)
                if not (masks.rows[own][EDGE] or after[2] or before[2]):
                    places = kept, own, after[0], before[0], after[1], before[1]
                    yield named(masks, View(input=True), places, cost)
