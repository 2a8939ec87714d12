"""Metrical stress with hidden feet: the GEN and constraints of Tesar & Smolensky (2000)."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.problems import error, unknown
from phonolearn.inference.candidates import State, Tableau
from phonolearn.inference.theory import Theory

CONSTRAINTS = (
    *("WSP", "FtNonfinal", "Iambic", "Parse", "FootBin", "WFL", "WFR"),
    *("Main-L", "Main-R", "AFL", "AFR", "Nonfinal"),
)
MOST_SYLLABLES = 10  # 90,000 candidates; each further syllable triples them
_PUNCTUATION = re.compile(r"[\s\-.|/\[\]+]")


class _Foot(NamedTuple):
    first: int
    last: int
    head: int


class _Parses(NamedTuple):
    """Every parse of a word of some length, before its syllables' weights are known."""

    overt: list[str]  # format strings with a field for each syllable
    footed: list[str]
    stresses: Ints  # (parses, syllables)
    alone: Ints  # (parses, syllables) 1 where the syllable is a foot by itself
    violations: Floats  # (parses, constraints), 0 for those that depend on weight


def _footings(first: int, length: int) -> Iterator[tuple[_Foot, ...]]:
    """Every way to place feet on the syllables from `first` on."""
    if first == length:
        yield ()
        return
    yield from _footings(first + 1, length)
    for last in range(first, min(first + 2, length)):
        for head in range(first, last + 1):
            for rest in _footings(last + 1, length):
                yield (_Foot(first, last, head), *rest)


def _marks(feet: tuple[_Foot, ...], main: _Foot, length: int) -> dict[str, int]:
    end = length - 1
    return {
        "FtNonfinal": sum(foot.head == foot.last for foot in feet),
        "Iambic": sum(foot.head < foot.last for foot in feet),
        "Parse": length - sum(foot.last - foot.first + 1 for foot in feet),
        "WFL": feet[0].first > 0,
        "WFR": feet[-1].last < end,
        "Main-L": main.first,
        "Main-R": end - main.last,
        "AFL": sum(foot.first for foot in feet),
        "AFR": sum(end - foot.last for foot in feet),
        "Nonfinal": feet[-1].last == end,
    }


@cache
def _parses(length: int) -> _Parses:
    overt, footed, stresses, alone, violations = [], [], [], [], []
    for feet in _footings(0, length):
        for main in feet:
            stress = {foot.head: 1 if foot is main else 2 for foot in feet}
            syllables = [f"{{}}{stress.get(n, '')}" for n in range(length)]
            overt.append(" ".join(syllables))
            for foot in feet:
                syllables[foot.first] = f"({syllables[foot.first]}"
                syllables[foot.last] += ")"
            footed.append(" ".join(syllables))
            stresses.append([stress.get(n, 0) for n in range(length)])
            alone.append([(n, n, n) in feet for n in range(length)])
            marks = _marks(feet, main, length)
            violations.append([marks.get(name, 0) for name in CONSTRAINTS])
    return _Parses(
        overt, footed, np.array(stresses), np.array(alone, int), np.array(violations, float)
    )


class Metrical(Theory):
    """Footing for any word of light and heavy syllables, such as `L H L`.

    An overt form marks main stress with 1 and secondary stress with 2: `L H1 L`, or `010`.
    """

    kind = "metrical"
    title = "metrical feet"

    def __init__(self, constraints: Sequence[str] = CONSTRAINTS) -> None:
        for name in constraints:
            if name not in CONSTRAINTS:
                raise unknown("constraint", name, CONSTRAINTS)
        self.constraints = tuple(dict.fromkeys(constraints))

    def with_constraints(self, constraints: Sequence[str]) -> "Metrical":
        return Metrical(constraints)

    def start(self, input: str) -> State:
        return tuple(self._weights(input))

    def _weights(self, input: str) -> str:
        weights = _PUNCTUATION.sub("", input).upper()
        if not re.fullmatch("[LH]+", weights):
            message = f"'{input}' is not a string of light and heavy syllables."
            raise error("no-tableau", message, "Write it as in 'L H L'.")
        if len(weights) > MOST_SYLLABLES:
            message = f"'{input}' has {len(weights)} syllables; the limit is {MOST_SYLLABLES}."
            raise error("too-large", message, "Leave this word out.")
        return weights

    def step(self, state: tuple[str, ...]) -> Tableau:
        parses = _parses(len(state))
        heavy = np.array(state) == "H"
        violations = parses.violations.copy()
        violations[:, CONSTRAINTS.index("WSP")] = (parses.stresses[:, heavy] == 0).sum(axis=1)
        violations[:, CONSTRAINTS.index("FootBin")] = parses.alone[:, ~heavy].sum(axis=1)
        return Tableau(
            0,
            violations[:, [CONSTRAINTS.index(name) for name in self.constraints]],
            [pattern.format(*state) for pattern in parses.footed],
            [pattern.format(*state) for pattern in parses.overt],
        )

    def inputs_of(self, overt: str) -> Sequence[str]:
        typed = _PUNCTUATION.sub("", overt).upper()
        return [" ".join(re.findall("[LH]", typed))] if re.fullmatch("([LH][012]?)+", typed) else []

    def spell(self, input: str, overt: str) -> str:
        weights, typed = self._weights(input), _PUNCTUATION.sub("", overt).upper()
        if re.fullmatch("[012]+", typed) and len(typed) == len(weights):
            typed = "".join(weight + stress for weight, stress in zip(weights, typed, strict=True))
        if not re.fullmatch("([LH][012]?)+", typed):
            return overt
        return " ".join(re.findall("[LH][12]?", typed))

    def to_json(self) -> dict[str, Any]:
        return {"constraints": list(self.constraints)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Metrical":
        return cls(saved["constraints"])
