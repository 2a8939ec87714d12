"""What a column's heading says about it."""

import re
from functools import lru_cache

# The first name of each role is ours; the rest are those of other programs, in order of choice.
ROLES = {
    "input": (
        *("input", "inputs", "ur", "underlying"),
        *("underlying form", "underlying representation"),
    ),
    "morphemes": ("morphemes",),
    "overt": (
        *("overt", "overt form", "overt forms", "sr", "surface", "surface form"),
        *("surface representation", "output", "outputs", "candidate", "candidates"),
    ),
    "hidden": ("hidden", "hidden structure", "hr", "output", "candidate"),
    "frequency": ("frequency",),  # and whatever `directness` knows
    "winner": ("winner", "winners", "wins", "opt", "optimal", "optimum"),
    "tableau weight": ("tab prob",),
    "class": ("class",),
    "foil": ("foil",),
}
WORDS = ("ipa", "transcription", "pronunciation", "form", "word", "words")
"""In a list of words with no column of overt forms, the first of these holds them."""
REMARKS = (
    *("cand#", "note", "notes", "comment", "comments", "remarks", "gloss", "lexeme"),
    *("item", "trial", "subject", "participant", "speaker", "tableau", "page"),
)
FEATURE_NAMES = ("features", "feature", "cell", "column", "tags", "tag", "msd", "category")
ROW_NUMBERS = ("id", "no", "nr", "#", "row", "index")

_COUNT = re.compile(
    r"freq(?:uenc(?:y|ies)|s)?\b|\b(?:frq|counts?|tokens?|occurrences|attestations|hits|responses)\b"
    r"|häufigkeit|fréquence|frecuencia|frequência|frequentie|frequenza"
)
_HEARD = re.compile(r"\b(?:obs|observed|observations|attested)\b")
_SHARE = re.compile(
    r"\b(?:prob|probs|probability|proportion|percent|percentage|share)\b|^%|[ (]%\)?$"
)
_WORKED = re.compile(
    r"\b(?:pred|predict(?:ed|ions?)|expected|fitted|model|likelihood|maxent|residuals?|log|ln)\b"
    r"|^(?:e|exp) ?[\^(]|^(?:e|exp) ?-?h(?:armony)?$|^(?:mu|sigma\W?2?|constraints?|logp|lnp)$"
)
_PERHAPS_WORKED = re.compile(
    r"[hpzn]|ll|p ?\(.*|harmony|harmony score|score|cost|penalty|sum|total|weights?|error|diff"
)
_CONSTRAINT = re.compile(r"\*|max(?!ent)|dep|id\b|ident|faith|align|anchor|agree|ocp|parse|use")


@lru_cache(10_000)  # every heading is asked about many times
def plain(heading: str) -> str:
    return " ".join(re.sub("[_.]", " ", heading.casefold()).strip(":").split())


def is_named_as_constraint(heading: str) -> bool:
    return bool(_CONSTRAINT.match(plain(heading)))


def is_worked(heading: str) -> bool:
    """Whether it names something that is calculated from a grammar, and never a constraint."""
    return bool(_WORKED.search(plain(heading))) and not is_named_as_constraint(heading)


def may_be_worked(heading: str) -> bool:
    return bool(_PERHAPS_WORKED.fullmatch(plain(heading)))


def directness(heading: str) -> int:
    """3 for a count of what was heard, 2 if it may be a share, 1 if it is; 0 for no frequency."""
    name = plain(heading)
    if is_worked(name) or is_named_as_constraint(name) or name in ROLES["tableau weight"]:
        return 0
    return 1 if _SHARE.search(name) else 3 if _COUNT.search(name) else 2 * bool(_HEARD.search(name))


def has_role(heading: str) -> bool:
    return any(plain(heading) in names for names in ROLES.values()) or bool(directness(heading))


def is_reserved(heading: str) -> bool:
    """Whether a constraint of this name would be taken for another kind of column."""
    return has_role(heading) or plain(heading) in REMARKS or is_worked(heading)


def remarks(cells: list[str], *, before: int) -> list[int]:
    """The columns that are only for people. After the input, one called ID is a constraint."""
    names = enumerate(map(plain, cells))
    return [n for n, name in names if name in REMARKS or (n < before and name in ROW_NUMBERS)]
