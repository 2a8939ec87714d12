"""What people write beside a candidate: a winner's mark, and a letter."""

import re
from collections.abc import Iterable

from phonolearn.io.cells import ARROWS, POINTERS, TICKS

_LETTER = r"\(?([a-zA-Z]|\d{1,3})[.)]"
_LETTERED = re.compile(rf"{_LETTER}(?:\s+|(?=\[))(?=\S)")
# An arrow further inside a candidate is part of a derivation.
_MARK = re.compile(rf"\s*[{POINTERS}{TICKS}]\s*|^((?:{_LETTER})?\s*)(?:{'|'.join(ARROWS)})\s*")
ANY_MARK = re.compile(f"[{POINTERS}{TICKS}]|{'|'.join(ARROWS)}")
OTHER_SIGN = re.compile("[\u2600-\u27bf\uf020-\uf0ff\U0001f300-\U0001faff]")
"""Faces, bombs and crosses, to which authors give meanings of their own."""


def unmarked(cell: str) -> str:
    return _MARK.sub(r"\1 ", cell).strip()


def is_mark(cell: str) -> bool:
    """Whether a cell holds a winner's mark, a candidate's letter, or both, and no more."""
    return not (rest := unmarked(cell)) or bool(re.fullmatch(f"{_LETTER}|[a-z]", rest))


def without_letters(candidates: Iterable[str]) -> list[str] | None:
    """A tableau's candidates without their a., b., c.; None unless all have them, in order."""
    places, bare = [], []
    for candidate in candidates:
        if not (found := _LETTERED.match(candidate)):
            return None
        places.append(int(found[1]) if found[1].isdigit() else ord(found[1]))
        bare.append(candidate[found.end() :])
    return bare if bare[1:] and places == [*range(places[0], places[0] + len(bare))] else None
