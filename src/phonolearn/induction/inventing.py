"""What an invented constraint may be made of, and what it costs in bits."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from phonolearn.data.arrays import Ints
from phonolearn.induction.classes import MAJOR_CLASS, feature_cost
from phonolearn.induction.constraints import Change
from phonolearn.induction.masks import Masks
from phonolearn.induction.rivals import View
from phonolearn.inference.kernels.inducing import Choices
from phonolearn.phonology.forms import EDGE

PATTERN, AGREEMENT, IN_CONTEXT, TWO_LEVEL = 13.0, 10.5, 15.0, 8.0  # the last is on top of that
TIERS = {"": 0.0, "V": 2.0, "C": 5.0}
DISTANT, SHARED_VALUE = 2.0, 3.0
TONAL = 9.0  # is saved, since tones commonly move by just one vowel
LONGER = 1.5  # for a class after the second, unless it is as plain as V
_SPREADING = {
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
}
_SHARED = ("high", "back", "round")  # on which harmony may be parasitic
type _Priced = list[tuple[float, int]]  # the cost and number of each mask


def agreement_cost(feature: str) -> float:
    return 0.0 if feature in _SPREADING else feature_cost(feature)


def views(changes: Sequence[Change]) -> Iterator[View]:
    """Those in which to look for a pattern, if these changes are made."""
    yield from (View(), View("V"), View("C"), View("V", distant=True), View("C", distant=True))
    for feature in (x.feature for x in changes if x.kind == "ident" and x.feature != "*"):
        yield from (View(tier, False, feature) for tier in ("", "V", "C"))
        yield from (View("V", False, feature, x) for x in _SHARED if x != feature)
    yield from (View("", True), View("V", True))


class Inventor:
    def __init__(self, masks: Masks) -> None:
        self._masks, self._on_tier = masks, cache(self._fitting)

    def _fitting(self, tier: str) -> tuple[_Priced, _Priced]:
        """The masks that a search may use; and the natural classes among them."""
        masks = self._masks
        on = masks.rows[masks.named.get(tier or "[]", 0)] | masks.rows[masks.named[EDGE]]
        saving = bool(tier) * MAJOR_CLASS / 2  # on a tier, a class need not say that it is on it
        fitting = (n for n in masks.searched if not n or (masks.rows[n] <= on).all())
        every = [(max(0.0, masks.labels[n].cost - saving * (n > 1)), n) for n in fitting]
        return every, [(cost, n) for cost, n in every if masks.labels[n].natural]

    def _kinds(self, changes: Sequence[Change]) -> _Priced:
        masks, plain = self._masks, [own for own in changes if own.feature != "*"]
        signed = [x._replace(sign=sign) for x in plain for sign in masks.sounds.signs(x.feature)]
        kinds = [(1.0 + bool(x.sign) * 2, masks.of_change(x)) for x in (*plain, *signed)]
        return sorted([*kinds, (TWO_LEVEL, masks.of_change(Change("none")))])

    def choices(self, view: View, changes: Sequence[Change], codes: Ints) -> tuple[Choices, float]:
        """What a search may put at each place, and what any pattern of this view costs."""
        tier = view.tier or "C" * bool(view.differing)  # neighbours that agree are consonants
        (every, natural), parent, fewest = self._on_tier(tier), [-1] * view.width, 2
        if view.input:
            places, parent[4:] = [self._kinds(changes), [(0.0, 0), *natural], *[every] * 4], [2, 3]
            tonal = view.tier and any(own.feature == "tone" for own in changes)
            base = IN_CONTEXT - TONAL * bool(tonal)
        elif view.distant:
            places, base = [natural] * 2, PATTERN + DISTANT
        elif view.differing:
            places = [natural] * 2
            base = AGREEMENT + agreement_cost(view.differing) + SHARED_VALUE * bool(view.sharing)
        else:
            later = [(cost + LONGER * (cost > 3), n) for cost, n in every[1:]]
            places = [every[1:]] * 2 + [later] * (view.width - 2)
            base, fewest = PATTERN, 1 + bool(view.tier)
        costs, numbers = map(np.array, zip(*(x for own in places for x in own), strict=True))
        starts, table = np.cumsum([0, *map(len, places)]), self._masks.table(codes)
        return Choices(table, numbers, costs, starts, np.array(parent), fewest), base + TIERS[
            view.tier
        ]
