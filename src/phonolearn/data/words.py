"""Words as they were heard, and as a grammar says them."""

from typing import NamedTuple

from phonolearn.data.problems import NOWHERE, Location


class Observation(NamedTuple):
    """An input heard as an overt form. With a lexicon the input names morphemes: `cat+PL`."""

    input: str
    overt: str
    frequency: float = 1.0
    item_class: str = ""  # groups items for accuracy by class
    foil: str | None = None  # the other option in a forced choice
    where: Location = NOWHERE


class Outcome(NamedTuple):
    """An overt form of some input, and the likeliest way to it."""

    overt: str
    probability: float
    steps: tuple[str, ...] = ()  # underlying form, parse, stages of a derivation
