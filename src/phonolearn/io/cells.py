"""Numbers as people type them in tableaux."""

import math
import re
from functools import lru_cache

from phonolearn.io.source import Source
from phonolearn.theories.contents import Contents

# The last three are the hands and the thumb of Wingdings.
POINTERS = "☞☛👉☜☚👈➔➜➡➤►▶\uf046\uf045\uf043"
TICKS, ARROWS = "✓✔", ("→", "⇒", "->", "=>")
LARGEST = 1e15

_WINNERS = {*POINTERS, *TICKS, *ARROWS, "true", "yes", "y", "x", "winner"}
_LOSERS = {"false", "no", "n", "loser"}
_BLANKS = {"", "-", "–", "—"}
_PLAIN = re.compile(r"[+-]?(\d++\.?\d*+|\.\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ,.'’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def number(text: str, source: Source | None = None) -> float:
    """Raises `ValueError` with the reason. The rest of the `source` may show what 1.500 is."""
    text = text.lower().replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped[1]
        if mark not in ".," or len(re.findall("[.,]", text)) > 1:
            text = text.replace(mark, "")
        elif {mark} != (source.decimal_signs if source else {"."}):
            raise ValueError(f"could be {text.replace(mark, '')} or a fraction")
    text = text.replace(",", ".")
    if not _PLAIN.fullmatch(text):
        raise ValueError("is not a number")
    if abs(value := float(text)) > LARGEST:
        raise ValueError("is too large")
    return value


def is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text.lower().replace(",", ".")))


@lru_cache(1024)
def violations(text: str) -> float | None:
    """The violations that a cell stands for, with 0 for a blank; None if it is something else."""
    try:
        return Marks().parse(text)
    except ValueError:
        return None


class Marks(dict[str, float]):
    """Violations by their text, NaN for a blank. There are few kinds, so each is parsed once."""

    kind = "bad-violation"
    remedy = "Write violations as a plain number or as asterisks, or leave the cell blank."

    def __init__(self, source: Source | None = None) -> None:
        self.source = source

    def __missing__(self, text: str) -> float:
        bare = text.strip().strip('"“”').strip()
        self[text] = value = self.parse(bare) if bare else math.nan
        return value

    def read(self, text: str, line: int, contents: Contents, column: str = "frequency") -> float:
        """Like indexing, but a fault is reported instead of raised."""
        try:
            return self[text]
        except ValueError as fault:
            message = f"'{text.strip()}' under '{column}' {fault}."
            contents.report(self.kind, message, self.remedy, line)
            return 0.0

    def parse(self, text: str) -> float:
        text = text.replace("!", "").strip()
        if text in _BLANKS or text in TICKS:
            return 0.0
        if re.fullmatch("[*∗＊ ]+", text):
            return float(len(text.replace(" ", "")))
        return number(text, self.source)


class Frequencies(Marks):
    """Counts, shares, percentages and winners' marks by their text."""

    kind = "bad-frequency"
    remedy = "Write a plain number, or ☞ for the winner."

    def parse(self, text: str) -> float:
        word = text.lower()
        if word in _WINNERS or word in _LOSERS or word in _BLANKS:
            return float(word in _WINNERS)
        value = number(text.removesuffix("%").strip(), self.source)
        if value < 0:
            raise ValueError("is negative")
        return value / 100 if text.endswith("%") else value
