"""The natural classes of an inventory, each with its cheapest description."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple
from unicodedata import normalize

from phonolearn.phonology import ipa
from phonolearn.phonology.segments import Inventory

MOST_VALUES = 3  # in one bundle, besides V or C
# In bits. The features that most often define a class are the cheapest to mention.
_COMMON = "voice sonorant nasal continuant high low back front round long tone stress"
_USUAL = "articulator place sibilant consonantal approximant lateral spread_glottis dorsal coronal"
_COSTS = dict.fromkeys(_USUAL.split(), 4.5) | dict.fromkeys(_COMMON.split(), 3.5)
RARE_FEATURE, MAJOR_CLASS, ANY_SEGMENT = 6.5, 2.0, 3.0
LOOSE = 0.7
_WIDE = ("voice", "sonorant", "tone", "stress", "high", "low")  # whose classes may be large
_OF_BOTH = (
    "voice",
    "sonorant",
    "continuant",
    "nasal",
    "consonantal",
    "front",
    "high",
    "round",
    "long",
)
_OF_VOWELS = ("high", "low", "back", "front", "round", "tense")  # in a consonant, they are rare


class NaturalClass(NamedTuple):
    text: str  # as an item of a pattern
    members: int  # a bit for each segment
    cost: float  # in bits

    def having(self, values: str) -> str:
        return having(self.text, values)


def having(item: str, values: str) -> str:
    """An item of a pattern with more values, such as `+root`."""
    inside = item.removeprefix("[").removesuffix("]")
    return f"[{inside}, {values}]" if inside else f"[{values}]"


def feature_cost(feature: str) -> float:
    return _COSTS.get(feature, RARE_FEATURE)


def natural_classes(inventory: Inventory, segments: Sequence[str]) -> list[NaturalClass]:
    """Single segments and bundles of features, from the cheapest. No two have the same members."""

    def having(feature: str, value: str) -> int:
        return sum(1 << n for n, x in enumerate(segments) if inventory.value(feature, x) == value)

    everything, vowels = (1 << len(segments)) - 1, having("syllabic", "+")
    features = dict.fromkeys([*inventory.features, *ipa.FEATURES])
    values = [
        (feature, value + feature if value in "+-" else f"{feature}={value}", members)
        for feature in features
        for value in inventory.range(feature)
        if feature not in ("syllabic", "sonority", *["tone"] * ("stress" in features))
        and (members := having(feature, value))
    ]
    found: dict[int, tuple[float, tuple[str, ...]]] = {}

    def offer(members: int, cost: float, parts: tuple[str, ...]) -> bool:
        if better := bool(members) and cost < found.get(members, (cost + 1,))[0]:
            found[members] = cost, parts
        return better

    offer(vowels, MAJOR_CLASS, ("V",))
    offer(everything - vowels, MAJOR_CLASS, ("C",))
    offer(everything, ANY_SEGMENT, ())
    newest = dict(found)
    for _ in range(MOST_VALUES):
        earlier, newest = newest, {}
        for members, (cost, parts) in earlier.items():
            for feature, text, more in values:
                odd = feature in _OF_VOWELS and members & more & ~vowels
                price = cost * bool(parts) + (RARE_FEATURE if odd else feature_cost(feature))
                price += 2 * _is_loose(feature, members & more, vowels, everything)
                mixed = members & more & vowels and members & more & ~vowels
                if not (mixed and (parts or feature not in _OF_BOTH)) and offer(
                    members & more, price, (*parts, text)
                ):
                    newest[members & more] = found[members & more]
    classes = {
        members: NaturalClass(_bundle(parts), members, cost)
        for members, (cost, parts) in found.items()
    }
    for n, segment in enumerate(segments):
        cost = min(2 + log2(len(segments)), found.get(1 << n, (99.0,))[0] + 0.5)
        if 1 << n not in (vowels, everything - vowels):
            classes[1 << n] = NaturalClass(normalize("NFC", segment), 1 << n, cost)
    return sorted(classes.values(), key=lambda own: (own.cost, -own.members.bit_count()))


def _is_loose(feature: str, members: int, vowels: int, everything: int) -> bool:
    """Whether a class is hardly more than all segments but a few, as [-lateral] is."""
    whole = next((own for own in (vowels, everything - vowels) if not members & ~own), everything)
    return feature not in _WIDE and members.bit_count() > LOOSE * whole.bit_count()


def _bundle(parts: Sequence[str]) -> str:
    return parts[0] if parts in (("V",), ("C",)) else f"[{', '.join(parts)}]"
