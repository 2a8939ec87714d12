"""Words as they were heard, and as a grammar says them."""

from typing import NamedTuple

from phonolearn.errors import NOWHERE, Location


class Observation(NamedTuple):
    """An input that was heard as an overt form.

    Attributes
    ----------
    input
        An underlying form or, with a lexicon, the names of some morphemes: `cat+PL`.
    overt
        What was heard.
    frequency
        How often it was heard.
    item_class
        A group, for accuracy by class.
    foil
        The other option in a forced choice.

    Examples
    --------
    >>> phonolearn.Observation("nag", "nak").frequency
    1.0

    References
    ----------
    See :doc:`/formats` for the columns that give these fields.
    """

    input: str
    overt: str
    frequency: float = 1.0
    item_class: str = ""
    foil: str | None = None
    where: Location = NOWHERE


class Outcome(NamedTuple):
    """An overt form of some input, and the likeliest way to it."""

    overt: str
    probability: float
    steps: tuple[str, ...] = ()  # underlying form, parse, stages of a derivation
