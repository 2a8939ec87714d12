"""Sources with no tableaux and no theory may still be just what another command takes."""

from contextlib import suppress
from typing import NamedTuple

from phonolearn.errors import InputError
from phonolearn.gui.command import Call
from phonolearn.gui.sources import DATA
from phonolearn.io.paradigms import read_paradigms
from phonolearn.io.phonotactic_words import read_words

_NO_DATASET = ("unknown-format", "no-theory")


class BareData(NamedTuple):
    command: str
    description: str


def recognise(call: Call, fault: InputError) -> BareData | None:
    """These readers take much, so only what they read without a doubt is recognised."""
    if fault.problems[0].kind not in _NO_DATASET:
        return None
    with suppress(InputError):
        listed = read_words(call.one(DATA), rated=False)
        if listed.words[1:] and all(problem.kind == "no-heading" for problem in listed.problems):
            return BareData("phonotactics", f"a list of {len(listed.words):,} words")
    with suppress(InputError):
        table = read_paradigms(call.sources())
        if table.columns[1:] and all(problem.severity == "note" for problem in table.problems):
            return BareData("induce", f"a table of paradigms, with {len(table.forms):,} forms")
    return None
