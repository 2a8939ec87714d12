"""A table of words, with a row for each lexeme and a column for each cell of its paradigm."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from phonolearn.errors import Location, Problem

SOUND_KEYS = ("segments", "more_segments", "classes", "features")
"""Those of a theory file that say what the sounds are."""


@dataclass(frozen=True, eq=False)
class Paradigms:
    lexemes: tuple[str, ...]
    columns: tuple[str, ...]
    forms: Mapping[tuple[str, str], str]
    """By lexeme and column, as typed. A `+` or `-` in one is a boundary that the user has fixed."""
    places: Mapping[tuple[str, str], Location] = field(default_factory=dict)
    underlying: Mapping[str, tuple[str, Location]] = field(default_factory=dict)
    """The stems that the user has fixed, by lexeme, and the affixes, by column."""
    theory: Mapping[str, Any] = field(default_factory=dict)
    """What the user has fixed of the theory file: constraints, and any segments and features."""
    problems: tuple[Problem, ...] = ()
    files: tuple[str, ...] = ()

    def filled(self) -> Paradigms:
        """Without the rows and columns that have no form at all."""
        lexemes, columns = ({cell[n] for cell in self.forms} for n in (0, 1))
        kept = (
            filter(lexemes.__contains__, self.lexemes),
            filter(columns.__contains__, self.columns),
        )
        return replace(self, lexemes=tuple(kept[0]), columns=tuple(kept[1]))


class Names:
    """Of the morphemes. Affixes are in capitals, and no name holds a sign that divides words."""

    def __init__(self, paradigms: Paradigms) -> None:
        taken: set[str] = set()

        def name(text: str) -> str:
            first = re.sub(r"[-‐‑=+\s]+", ".", text).strip(".") or "x"
            names = (f"{first}.{n}" if n > 1 else first for n in count(1))
            taken.add((own := next(x for x in names if x.casefold() not in taken)).casefold())
            return own

        self.stems = [*map(name, paradigms.lexemes)]
        self.suffixes = [name(column.upper()) for column in paradigms.columns]
        self.prefixes = [name(f"{suffix}.PRE") for suffix in self.suffixes]

    def of_word(self, lexeme: int, column: int) -> tuple[str, str, str]:
        return self.prefixes[column], self.stems[lexeme], self.suffixes[column]
