"""Forms, and the signs in them that are not segments."""

import re
from typing import NamedTuple

BOUNDARY = "+"
LEIPZIG = re.compile("[-‐‑=]")
"""The signs that glosses use for it."""
EDGE = "#"
ABSENT = "∅"


class Morph(NamedTuple):
    """A morpheme of a word, with the underlying form that it has this time."""

    name: str
    underlying: str
