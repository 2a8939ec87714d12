"""Eleven stress parameters in the manner of Dresher & Kaye (1990).

This is a reconstruction, checked against no text of theirs. It yields the 280 systems that
Nazarov & Jarosz (2017) count.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from phonolearn.errors import error
from phonolearn.inference.candidates import State
from phonolearn.inference.theory import Parameter, Step, Theory
from phonolearn.phonology.forms import BOUNDARY
from phonolearn.theories.decisions import Branch, Decision, Decisions

PARAMETERS = (
    Parameter("main stress", ("left", "right")),
    Parameter("foot size", ("bounded", "unbounded")),
    Parameter("direction", ("left to right", "right to left")),
    Parameter("foot type", ("trochee", "iamb")),
    Parameter("quantity", ("insensitive", "sensitive")),
    Parameter("CVC", ("light", "heavy")),
    Parameter("foot heads", ("any", "heavy")),
    Parameter("extrametricality", ("no", "yes")),
    Parameter("extrametrical edge", ("left", "right")),
    Parameter("degenerate feet", ("allowed", "banned")),
    Parameter("secondary stress", ("yes", "no")),
)
_MAIN, _SIZE, _DIRECTION, _TYPE, _QUANTITY, _CVC, _HEADS, _APART, _EDGE, _LONE, _SECOND = range(11)
# In the order of the derivation, which is also the order in which `_structures` varies them.
_AFTER_WEIGHT = (_APART, _EDGE, _SIZE, _TYPE, _DIRECTION, _HEADS, _LONE, _MAIN, _SECOND)
MOST_SYLLABLES = 40

_BREAKS = re.compile(r"[\s\-–.,_|/\[\]]+")
# Where no break is written, a syllable takes one consonant as its onset.
_SYLLABLE = re.compile(r"([ˈˌ']?)([LH]|C*V[Vː:]?(?:C+(?!V))?)([012]?)")
_STRESS_MARKS = {"ˈ": "1", "'": "1", "ˌ": "2", "": "0"}


class _HeadedFoot(NamedTuple):
    head: int
    syllables: range


def _feet(
    weights: str, domain: range, unbounded: int, iambic: int, leftward: int
) -> list[_HeadedFoot]:
    """Feet that cover the domain, from left to right. A heavy syllable is always a head."""
    backward = iambic if unbounded else leftward
    groups: list[list[int]] = []
    for n in reversed(domain) if backward else domain:
        joins = bool(groups) and (bool(unbounded) or len(groups[-1]) == 1)
        # The head is met first, unless the feet are built from the side of their weak syllable.
        if joins and weights[n if backward == iambic else groups[-1][0]] == "L":
            groups[-1].append(n)
        else:
            groups.append([n])
    spans = [range(min(group), max(group) + 1) for group in sorted(groups)]
    return [_HeadedFoot(span[-1 if iambic else 0], span) for span in spans]


def _stressed(weights: str, domain: range, feet: list[_HeadedFoot]) -> Iterator[Branch]:
    """The structure and the stresses, for each side of main stress, with and without secondary."""
    marked = [weight if n in domain else f"<{weight}>" for n, weight in enumerate(weights)]
    for _, syllables in feet:
        marked[syllables[0]] = f"({marked[syllables[0]]}"
        marked[syllables[-1]] += ")"
    structure, heads = "".join(marked), [foot.head for foot in feet]
    for side, secondary in product((0, -1), "20"):
        stresses = [secondary if n in heads else "0" for n in range(len(weights))]
        stresses[(heads or domain)[side]] = "1"
        yield structure, "".join(stresses)


def _structures(weights: str) -> Iterator[Branch]:
    """What a string of L and H becomes under each setting of `_AFTER_WEIGHT`."""
    whole = range(len(weights))
    for apart, right, *footing in product((0, 1), repeat=5):
        # A word of one syllable keeps it, or nothing would be left to stress.
        domain = (whole[:-1] if right else whole[1:]) if apart and len(whole) > 1 else whole
        feet = _feet(weights, domain, *footing)
        heavy = [foot for foot in feet if weights[foot.head] == "H"]
        sturdy = [foot for foot in feet if foot in heavy or len(foot.syllables) > 1]
        for surviving in (feet, sturdy, heavy, heavy):
            yield from _stressed(weights, domain, surviving)


def _syllables(word: str) -> list[tuple[str, str, str]]:
    """The stress mark, shape and stress digit of each syllable; none if it is not syllables."""
    pieces = _BREAKS.split(word.upper().replace(BOUNDARY, ""))
    found = [syllable for piece in pieces for syllable in _SYLLABLE.findall(piece)]
    return found if "".join(map("".join, found)) == "".join(pieces) else []


def _rhymes(word: str) -> str:
    """For each syllable: L if it is open and short, C if closed and short, H if long."""
    shapes = [shape for _, shape, _ in _syllables(word)]
    if not shapes:
        remedy = "Write it as in 'CV CVC CVV' or 'L H L'."
        raise error("no-tableau", f"'{word}' is not a string of syllables.", remedy)
    if len(shapes) > MOST_SYLLABLES:
        message = f"'{word}' has {len(shapes)} syllables; the limit is {MOST_SYLLABLES}."
        raise error("too-large", message, "Leave this word out.")
    return "".join(
        "H" if re.search("H|V[Vː:]", shape) else "C" if shape.endswith("C") else "L"
        for shape in shapes
    )


class StressParameters(Theory):
    """Stress for any word such as `CV CVC CVV`; `L` stands for CV and `H` for CVV.

    An overt form has a digit for each syllable: 1 for main stress, 2 for secondary, 0 for none.
    """

    kind = "stress-parameters"
    title = "eleven stress parameters"
    strata = ()
    parameters = PARAMETERS

    def start(self, input: str) -> State:
        rhymes = _rhymes(input)
        light = "L" * len(rhymes)
        weights = light, light, rhymes.replace("C", "L"), rhymes.replace("C", "H")
        return self.cached(Decisions).among([*map(self._footing, weights)], (_QUANTITY, _CVC))[1]

    def _footing(self, weights: str) -> Branch:
        decisions = self.cached(Decisions)
        if weights not in decisions.starts:
            decisions.starts[weights] = decisions.among([*_structures(weights)], _AFTER_WEIGHT)
        return decisions.starts[weights]

    def step(self, state: Decision) -> Step:
        return state.step

    def inputs_of(self, overt: str) -> Sequence[str]:
        shapes = [shape for _, shape, _ in _syllables(overt)]
        return [" ".join(shapes)] if shapes else []

    def spell(self, input: str, overt: str) -> str:
        length, digits = len(_rhymes(input)), _BREAKS.sub("", overt)
        if re.fullmatch("[012]+", digits):
            # A spreadsheet takes 0010 for a number, and saves it as 10.
            return digits.zfill(length) if re.fullmatch("[12][012]*", overt) else digits
        stresses = [digit or _STRESS_MARKS[mark] for mark, _, digit in _syllables(overt)]
        return "".join(stresses) if len(stresses) == length else overt

    def to_json(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> StressParameters:
        return cls()
