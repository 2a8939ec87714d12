"""What constraints are made of: the classes of a tier, and relations between two neighbours."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from scipy.sparse import csr_array

from phonolearn.data.bits import members
from phonolearn.errors import InputError
from phonolearn.induction.classes import NaturalClass, feature_cost, having, natural_classes
from phonolearn.induction.phonotactics.alphabet import Alphabet, Mask
from phonolearn.phonology import ipa
from phonolearn.phonology.forms import EDGE
from phonolearn.phonology.segments import Inventory

MOST_CLASSES = 400  # the cheapest, besides the single segments
RELATED_CLASSES = 8  # the cheapest, which may limit what has to agree
EDGE_COST, WHOLE_TIER_COST, SONORITY_COST = 2.0, 2.0, 2.0  # in bits
AGREEING = (
    "voice spread_glottis constricted_glottis nasal continuant lateral place articulator anterior "
    "high low front back round tense tone"
)
"""The built-in features that are known to assimilate or dissimilate."""
CONSONANT_LEVELS = range(1, 6)  # of sonority


class Class(NamedTuple):
    text: str
    mask: Mask
    cost: float  # in bits

    def having(self, value: str) -> str:
        return having(self.text, value)


class Relation(NamedTuple):
    """A condition on two neighbours that no pair of classes expresses."""

    patterns: tuple[str, ...]
    cost: float
    gloss: str = ""  # with {} for the items


def classes_of(alphabet: Alphabet) -> list[Class]:
    """From the cheapest. Each is read back from its text, so that it means what it says."""
    inventory = alphabet.script.inventory
    segments = list(dict.fromkeys(own.output for own in alphabet.segments[1:]))
    natural = natural_classes(inventory, segments)
    natural = [x for n, x in enumerate(natural) if n < MOST_CLASSES or x.members.bit_count() == 1]
    vowels = sum(inventory.is_vowel(x) << n for n, x in enumerate(segments))
    names = {(normalize("NFC", x), 1 << n) for n, x in enumerate(segments)}
    natural = [x if (x.text, x.members) in names else _spelled_out(x, inventory) for x in natural]
    texts = [(own.text, own.cost) for own in natural]
    texts.append((EDGE, EDGE_COST))
    if not inventory.closed:
        levels = product(("<=", ">="), CONSONANT_LEVELS)
        texts += [(f"[C, sonority{sign}{n}]", SONORITY_COST) for sign, n in levels]
    if any(own.accent for own in alphabet.segments):
        for own, value in product(natural, ("+stress", "-stress", "+main", "-main")):
            if all(vowels >> n & 1 for n in members(own.members)):
                texts.append((own.having(value), own.cost + feature_cost("stress")))
    return _distinct(Class(text, _mask(text, alphabet), cost) for text, cost in texts)


def _spelled_out(own: NaturalClass, inventory: Inventory) -> NaturalClass:
    """In a user's chart, V and C may be the names of segments, and there may be no `syllabic`."""
    if not inventory.closed or not (major := re.match(r"\[?([VC])(?:, |$)", own.text)):
        return own
    rest = own.text[major.end() :].removesuffix("]")
    value = ipa.CLASSES[major[1]] * ("syllabic" in inventory.features)
    return own._replace(text=f"[{', '.join(filter(None, (value, rest)))}]")


def _mask(text: str, alphabet: Alphabet) -> Mask:
    try:
        return alphabet.mask(text)
    except InputError:  # a chart's name for a segment may be one that a pattern cannot hold
        return np.zeros(len(alphabet), bool)


def _distinct(classes: Iterable[Class]) -> list[Class]:
    found: dict[bytes, Class] = {}
    for own in sorted(classes, key=lambda own: own.cost):
        if own.mask.any():
            found.setdefault(own.mask.tobytes(), own)
    return list(found.values())


class Vocabulary:
    """Those of one tier. Classes that differ only off the tier are one."""

    def __init__(self, alphabet: Alphabet, classes: Iterable[Class], tier: str) -> None:
        self.alphabet, on = alphabet, alphabet.tier(tier)
        whole = Class("[]", on & alphabet.mask("[]"), WHOLE_TIER_COST)
        found = _distinct([whole, *(own._replace(mask=own.mask & on) for own in classes)])
        self.classes = [self._shortened(own, on) for own in found]
        self.masks = np.array([own.mask for own in self.classes], float)
        self.costs = np.array([own.cost for own in self.classes])
        relations: dict[bytes, Relation] = {}
        for cells, own in sorted(
            [*self._agreement(), *self._sonority(on)], key=lambda x: x[1].cost
        ):
            relations.setdefault(cells.tobytes(), own)
        self.relations = list(relations.values())
        cells = np.frombuffer(b"".join(relations), bool).reshape(-1, len(alphabet) ** 2)
        self.relation_cells: Any = csr_array(cells)
        """For each relation, the pairs of symbols that it holds of."""
        self.relation_costs = np.array([own.cost for own in self.relations])

    def _shortened(self, own: Class, on: Mask) -> Class:
        """Without a V or C that rules out nothing."""
        short = re.sub(r"^\[[VC], ", "[", own.text)
        same = short != own.text and np.array_equal(self.alphabet.mask(short) & on, own.mask)
        return own._replace(text=short) if same else own

    def _agreement(self) -> Iterator[tuple[Mask, Relation]]:
        inventory, sounds = self.alphabet.script.inventory, self.alphabet.segments
        scopes = [own for own in self.classes if own.mask.sum() > 1][:RELATED_CLASSES]
        for feature in inventory.features if inventory.closed else AGREEING.split():
            values = np.array(["", *(inventory.value(feature, x.output) or "" for x in sounds[1:])])
            same, valued = np.equal.outer(values, values), values != ""
            varied = [own for own in scopes if len({*values[own.mask & valued]}) > 1]
            for one, other in product(varied, varied):
                both = np.outer(one.mask & valued, other.mask & valued)
                cost = feature_cost(feature) + one.cost + (1 if one is other else other.cost)
                for sign, cells in (("", same), ("-", ~same)):
                    pattern = f"{one.having(f'α{feature}')} {other.having(f'{sign}α{feature}')}"
                    yield both & cells, Relation((pattern,), cost)

    def _sonority(self, on: Mask) -> Iterator[tuple[Mask, Relation]]:
        """Two consonants whose sonority rises too little, or falls too little."""
        if self.alphabet.script.inventory.closed or not on.all():
            return
        item, mask = "[C, sonority{}{}]".format, self.alphabet.mask
        for least, rising in product(range(-1, 4), (True, False)):
            pairs = [
                (item("=", n), item("<=", min(n + least - 1, CONSONANT_LEVELS[-1])))
                for n in CONSONANT_LEVELS
                if n + least > 1
            ]
            pairs = pairs if rising else [(b, a) for a, b in pairs]
            cells = np.any([np.outer(mask(a), mask(b)) for a, b in pairs], axis=0)
            gloss = f"{{}} ({_slope(least, rising)})"
            yield cells, Relation(tuple(map(" ".join, pairs)), SONORITY_COST, gloss)


def _slope(least: int, rising: bool) -> str:
    wanted, other = ("rises", "falls") if rising else ("falls", "rises")
    if least > 0:
        return f"unless sonority {wanted} by {least} or more"
    return f"if sonority {other} by {1 - least} or more"
