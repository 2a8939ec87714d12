"""A theory file: its TOML, and the line of each key."""

import re
import tomllib
from typing import Any

from phonolearn.data.options import ReadOptions
from phonolearn.errors import Location, error
from phonolearn.io.source import Source
from phonolearn.phonology.description import Finder
from phonolearn.phonology.prosody import WEIGHTS
from phonolearn.phonology.spelling import HEARD
from phonolearn.theories.contents import Contents
from phonolearn.theories.described import FILE_KEYS

_SECTIONS = (
    *("classes", "features", "operations", "candidates", "constraints", "lexicon"),
    *("affixes", "more_segments"),
)
_SETTINGS = [key for key in FILE_KEYS if key not in _SECTIONS]
_PLAIN = ("gen", "standard", "inventory", "syllables", "weight", "stress", "dots")
"""These could well name a feature or a morpheme, so only their value shows them to be settings."""
_WORDS = "|".join(["ranked", "fixed", "deletion", "insertion", "change", *WEIGHTS, *HEARD])
_SETTING = re.compile(rf"""= *(true|false|\[? *["']({_WORDS})["'])|^standard *= *\[""")
_NAME = r""""[^"]*"|'[^']*'|[\w-]+"""
_KEY = re.compile(rf"(\[?)\s*({_NAME})(?:\s*\.\s*({_NAME}))?\s*[\]=.]")


def is_theory_file(source: Source) -> bool:
    sections = "|".join(_SECTIONS)
    settings = "|".join(key for key in _SETTINGS if key not in _PLAIN[2:])  # Praat has weights
    return source.has(rf"\[ *({sections})[ \].]|({settings}) *=") or (
        source.name.lower().endswith(".toml") and bool(source.text.strip())
    )


def parse_toml(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as fault:
        line = re.search(r" \(at line (\d+),.*", str(fault))
        message = f"This is not valid TOML: {str(fault).removesuffix(line[0] if line else '')}."
        remedy = (
            "Give each name once, and put straight quotes around values and around names such as "
            '"*VV". Text with a backslash takes single quotes.'
        )
        raise error("bad-toml", message, remedy, source.at(int(line[1]) if line else 0)) from None


def finder(source: Source) -> Finder:
    """The TOML parser keeps no line numbers, so look the keys up in the text."""
    lines: dict[tuple[str, ...], int] = {}
    heading: tuple[str, ...] = ()
    for number, line in source.lines():
        key = _KEY.match(line)
        if not key or (key[1] and not re.fullmatch(r"\[.*\]\s*(#.*)?", line)):
            continue
        path = tuple(name.strip("\"'") for name in key.groups()[1:] if name)
        if key[1]:
            heading = path
        elif heading and key[2] in _SETTINGS and (key[2] not in _PLAIN or _SETTING.search(line)):
            message = f"'{key[2]}' stands under [{heading[0]}], so it would be an entry there."
            remedy = "Move it above the first [section]; or, if it is an entry, put it in quotes."
            raise error("misplaced-key", message, remedy, source.at(number))
        path = path if key[1] else heading + path
        for length in (1, 2):
            lines.setdefault(path[:length], number)

    def find(*keys: str) -> Location:
        return source.at(lines.get(keys) or lines.get(keys[:1], 0))

    return find


def read_theory_file(source: Source, options: ReadOptions) -> Contents:
    return Contents(source.name, written=parse_toml(source), find=finder(source))
