"""The theory that a name or a theory file describes, with its lexicon and fixed rankings."""

from collections.abc import Callable, Mapping
from typing import Any

from phonolearn.data.options import FRAMEWORKS, ReadOptions
from phonolearn.data.rankings import ranked_pairs
from phonolearn.data.suggestions import unknown
from phonolearn.errors import Location, error
from phonolearn.inference.theory import Theory
from phonolearn.phonology.description import (
    Finder,
    constraint_names,
    entry,
    one_of,
    section,
    text,
    texts,
)
from phonolearn.theories.contents import Contents
from phonolearn.theories.lexicon import Morpheme
from phonolearn.theories.metrical import CONSTRAINTS, Metrical
from phonolearn.theories.phonology import KEYS, Phonology
from phonolearn.theories.stress_parameters import StressParameters
from phonolearn.theories.syntax import four_parameters, three_parameters

BUILT_IN: dict[str, Callable[[], Theory]] = {
    "metrical": Metrical,
    "stress-parameters": StressParameters,
    "syntax-3": three_parameters,
    "syntax-4": four_parameters,
}
FILE_KEYS = (*KEYS, "theory", "lexicon", "fixed")
_METRICAL_KEYS = ("standard", "constraints", "weight", "stress")


def interpret(contents: Contents, options: ReadOptions) -> None:
    """Fill in the theory, morphemes and fixed rankings from what is `written`."""
    written, find = contents.written, contents.find
    for key in written:
        if key not in FILE_KEYS:
            raise unknown("key", key, FILE_KEYS, find(key))
    if "theory" in written:
        contents.theory = _built_in(written, find)
    elif written.keys() & KEYS:
        contents.theory = _phonology(contents, options)
    for name, forms in section(written, "lexicon", find).items():
        with entry(find, "lexicon", name):
            contents.morphemes.append(Morpheme.described(name.strip(), texts(forms)))
            if isinstance(contents.theory, Phonology):
                for slot in contents.morphemes[-1].slots:
                    contents.theory.spelling.split(" ".join(slot))
    with entry(find, "fixed"):
        for ranking in texts(written["fixed"]) if written.get("fixed", []) != [] else ():
            known = contents.theory.constraints if contents.theory else None
            contents.fixed += ranked_pairs(ranking, known)


def _phonology(contents: Contents, options: ReadOptions) -> Phonology:
    """In the framework, and with the strata, that the options ask for."""
    description = {key: value for key, value in contents.written.items() if key in KEYS}
    if options.theory in FRAMEWORKS:
        description["framework"] = options.theory
        contents.used.add("theory")
    if options.strata is not None and description.get("framework") == "stratal":
        description["strata"] = options.strata
        contents.used.add("strata")
    if options.weight is not None:
        description["weight"] = options.weight
        contents.used.add("weight")
    theory = Phonology(description, contents.find)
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
