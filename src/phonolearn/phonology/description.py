"""Checks on the plain data (a TOML file, a saved result, a dict) that describes a theory."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any

from phonolearn.data.suggestions import unknown
from phonolearn.data.words import Observation
from phonolearn.errors import NOWHERE, InputError, Location, Problem, error

type Finder = Callable[..., Location]
"""Gives the place of a key in the user's file: `find("constraints", "*VV")`."""


def no_file(*_: str) -> Location:
    return NOWHERE


@contextmanager
def placed(where: Callable[[], Location], label: str = "") -> Iterator[None]:
    """Give errors a place and a label, unless they have been placed already."""
    try:
        yield
    except InputError as fault:
        problems = [
            p if p.where.file else replace(p, message=label + p.message, where=where())
            for p in fault.problems
        ]
        raise InputError(*problems) from None


def for_each[T](words: Iterable[Observation], read: Callable[[Observation], T]) -> list[T]:
    """What is read from each word. The faults of all are raised together, each with its line."""
    found, problems = [], list[Problem]()
    for word in words:
        try:
            found.append(read(word))
        except InputError as fault:
            problems += (replace(problem, where=word.where) for problem in fault.problems)
    if problems:
        raise InputError(*problems)
    return found


def entry(find: Finder, *keys: str) -> AbstractContextManager[None]:
    """Say which entry of the description an error is about."""
    return placed(lambda: find(*keys), f"[{keys[0]}] {keys[1]}: " if keys[1:] else f"{keys[0]}: ")


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise error("bad-value", f"Expected text, not {value!r}.", "Put it in quotes.")
    return value


def texts(value: Any) -> list[str]:
    """One text or a list of them."""
    if value == []:
        raise error("bad-value", "The list is empty.", "Fill it in or remove it.")
    return [text(item) for item in (value if isinstance(value, list) else [value])]


def names(value: Any) -> list[str]:
    """Names in a list, or in one text with spaces or commas between them."""
    return texts(value) if isinstance(value, list) else text(value).replace(",", " ").split()


def constraint_names(value: Any) -> list[str]:
    """The same, where a name may have spaces and commas inside its brackets."""
    if isinstance(value, list):
        return texts(value)
    return re.findall(r"(?:\([^()]*\)|\[[^\[\]]*\]|[^\s,])+", text(value))


def table(value: Any, keys: Collection[str] = (), what: str = "key") -> Mapping[str, Any]:
    """A table; with `keys`, one that holds no others."""
    if not isinstance(value, Mapping):
        raise error(
            "bad-value", f"Expected a table, not {value!r}.", "Write lines of name = value."
        )
    for key in value:
        if not key.strip():
            raise error("bad-value", "A name is empty.", "Give it one.")
        if keys and key not in keys:
            raise unknown(what, key, keys)
    return value


def section(description: Mapping[str, Any], key: str, find: Finder) -> Mapping[str, Any]:
    with entry(find, key):
        return table(description.get(key, {}))


def one_of(value: Any, known: Collection[str], what: str) -> str:
    if text(value) not in known:
        raise unknown(what, value, known)
    return value


def count(value: Any, most: int) -> int:
    if type(value) is not int or not 1 <= value <= most:
        raise error("bad-value", f"{value!r} will not do.", f"Give a whole number, 1 to {most}.")
    return value
