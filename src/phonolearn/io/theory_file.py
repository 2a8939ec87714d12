"""A theory in TOML: GEN and CON or a built-in theory, a lexicon, and fixed rankings."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

from phonolearn.data.rankings import ranked_pairs
from phonolearn.data.suggestions import unknown
from phonolearn.errors import Location, error
from phonolearn.inference.theory import Theory
from phonolearn.io.contents import Contents
from phonolearn.io.lexicon_table import morpheme
from phonolearn.io.options import FRAMEWORKS, ReadOptions
from phonolearn.io.source import Source
from phonolearn.phonology.description import (
    Finder,
    constraint_names,
    entry,
    one_of,
    section,
    text,
    texts,
)
from phonolearn.phonology.prosody import WEIGHTS
from phonolearn.phonology.spelling import HEARD
from phonolearn.theories.built_in import BUILT_IN
from phonolearn.theories.metrical import CONSTRAINTS, Metrical
from phonolearn.theories.phonology import KEYS, Phonology

_OWN_KEYS = ("theory", "lexicon", "fixed")
_SECTIONS = (
    *("classes", "features", "operations", "candidates", "constraints", "lexicon"),
    *("affixes", "more_segments"),
)
_SETTINGS = [key for key in (*KEYS, *_OWN_KEYS) if key not in _SECTIONS]
_METRICAL_KEYS = ("standard", "constraints", "weight", "stress")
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


def phonology(
    description: Mapping[str, Any], find: Finder, options: ReadOptions, contents: Contents
) -> Phonology:
    """The theory described, in the framework and with the strata that the options ask for."""
    description = dict(description)
    if options.theory in FRAMEWORKS:
        description["framework"] = options.theory
        contents.used.add("theory")
    if options.strata is not None and description.get("framework") == "stratal":
        description["strata"] = options.strata
        contents.used.add("strata")
    if options.weight is not None:
        description["weight"] = options.weight
        contents.used.add("weight")
    theory = Phonology(description, find)
    contents.problems += theory.problems
    return theory


def _built_in(written: Mapping[str, Any], find: Finder) -> Theory:
    with entry(find, "theory"):
        if text(written["theory"]) in FRAMEWORKS:
            remedy = f'Write framework = "{written["theory"]}".'
            raise error("bad-theory", "This names a built-in theory.", remedy)
        name = one_of(written["theory"], BUILT_IN, "theory")
    if name != Metrical.kind and "constraints" in written:
        message = "constraints: This theory has parameters, not constraints."
        raise error("bad-theory", message, "Remove it.", find("constraints"))
    for key in KEYS:
        if key in written and (name != Metrical.kind or key not in _METRICAL_KEYS):
            message = f"A built-in theory has no use for '{key}'."
            raise error("bad-theory", message, "Remove it, or remove `theory`.", find(key))
    return _metrical(written, find) if name == Metrical.kind else BUILT_IN[name]()


def _metrical(written: Mapping[str, Any], find: Finder) -> Metrical:
    """`constraints` is a table of the user's own, or a list like `standard`."""
    defined = written["constraints"] if isinstance(written.get("constraints"), Mapping) else {}
    lists = [key for key in ("standard", "constraints") if written.get(key, defined) is not defined]
    chosen = [] if lists else list(CONSTRAINTS)
    for key in lists:
        with entry(find, key):
            chosen += constraint_names(written[key])

    def place(*keys: str) -> Location:
        return find(lists[-1]) if lists and keys[0] == "standard" else find(*keys)

    options = {key: written[key] for key in ("weight", "stress") if key in written}
    return Metrical([*chosen, *defined], own=defined, find=place, **options)


def read_theory_file(source: Source, options: ReadOptions) -> Contents:
    written, find, contents = parse_toml(source), finder(source), Contents(source.name)
    for key in written:
        if key not in (*KEYS, *_OWN_KEYS):
            raise unknown("key", key, (*KEYS, *_OWN_KEYS), find(key))
    description = {key: value for key, value in written.items() if key in KEYS}
    if "theory" in written:
        contents.theory = _built_in(written, find)
    elif description:
        contents.theory = phonology(description, find, options, contents)
    for name, forms in section(written, "lexicon", find).items():
        with entry(find, "lexicon", name):
            contents.morphemes.append(morpheme(name, texts(forms)))
            if isinstance(contents.theory, Phonology):
                for slot in contents.morphemes[-1].slots:
                    contents.theory.spelling.split(" ".join(slot))
    with entry(find, "fixed"):
        for ranking in texts(written["fixed"]) if written.get("fixed", []) != [] else ():
            known = contents.theory.constraints if contents.theory else None
            contents.fixed += ranked_pairs(ranking, known)
    return contents
