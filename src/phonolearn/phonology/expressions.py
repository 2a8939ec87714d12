"""Constraints that are regular expressions over spelled forms, within a limit of time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from time import process_time

import regex

from phonolearn.errors import error

MOST_REPEATS = 100_000  # counted repeats are unrolled when a regular expression is compiled
MOST_SECONDS = 2.0  # for one regular expression in one tableau
_SECONDS_PER_FORM = 1e-4  # on top of that; an ordinary expression needs a twentieth of it


class RegularExpression:
    """One mark for each letter at which a user's expression begins to match `_form_`."""

    def __init__(self, name: str, expression: str) -> None:
        self.name = name
        counts = re.findall(r"\{(\d+)", "".join(expression.split()))
        if prod(max(float(count), 1) for count in counts) > MOST_REPEATS:
            raise error("too-large", f"'{expression}' repeats too often.", "Use smaller counts.")
        try:
            self._expression = regex.compile(expression, regex.VERSION1)
        except (regex.error, RecursionError, ValueError, KeyError) as fault:
            message = f"'{expression}' is not a regular expression: {fault}."
            raise error("bad-pattern", message, "Correct it.") from None
        with _in_time(name):
            matches_nothing = self._expression.match("", timeout=MOST_SECONDS)
        if matches_nothing:
            message = f"'{expression}' matches even where there is nothing."
            raise error("bad-pattern", message, "Make some part of it obligatory.")

    def marks(self, forms: Sequence[str]) -> list[int]:
        deadline, marks = process_time() + MOST_SECONDS + _SECONDS_PER_FORM * len(forms), []
        with _in_time(self.name):
            for form in forms:
                left = max(deadline - process_time(), 1e-9)
                marks.append(
                    len(self._expression.findall(f"_{form}_", overlapped=True, timeout=left))
                )
        return marks


@contextmanager
def _in_time(name: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError, MemoryError:
        remedy = "Simplify it: repeats that overlap or nest, as in (a*)*, can take for ever."
        raise error("too-slow", f"The pattern of '{name}' takes too long.", remedy) from None
