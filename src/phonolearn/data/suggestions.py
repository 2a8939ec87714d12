"""What a user may have meant by a name that is not known."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

from phonolearn.data.text import difference, looks
from phonolearn.errors import NOWHERE, PROBLEMS_SHOWN, InputError, Location, Problem, error


def suggest(word: str, known: Iterable[str], *, cutoff: float = 0.5) -> str:
    """'Did you mean ...?' for the nearest known word, or nothing if none is near."""
    known = list(known)
    if alike := [k for k in known if looks(k) == looks(word) and k != word]:
        return f"Did you mean '{alike[0]}'? {difference(word, alike[0])}"
    nearest = [k for k in known if k.casefold() == word.casefold()]
    nearest = nearest or get_close_matches(word, known, n=1, cutoff=cutoff)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def unknown(what: str, word: str, known: Iterable[str], where: Location = NOWHERE) -> InputError:
    """The error for a name that is not on a list, with the nearest name and the list."""
    known = list(known)
    listed = ", ".join(known[:PROBLEMS_SHOWN]) + (", ..." if len(known) > PROBLEMS_SHOWN else "")
    remedy = f"{suggest(word, known)} Choose from: {listed}.".lstrip()
    return error(f"unknown-{what.replace(' ', '-')}", f"Unknown {what} '{word}'.", remedy, where)


def near_names(
    what: str, places: Mapping[str, Location], known: Iterable[str] = (), *, fold: bool = False
) -> Iterator[Problem]:
    """A warning for each name that looks like an earlier one; with `fold`, in any letter case."""

    def key(name: str) -> str:
        return looks(name.casefold() if fold else name)

    first_spelling = {key(name): name for name in known}
    for name, where in places.items():
        if (first := first_spelling.setdefault(key(name), name)) != name:
            message = f"'{first}' and '{name}' are taken as two {what}."
            message += f" {difference(first, name)}" if looks(first) == looks(name) else ""
            remedy = "If they are one, spell it alike."
            yield Problem("near-names", message, remedy, where, "warning")
