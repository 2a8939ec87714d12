"""Names and forms that were probably meant to be the same."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from phonolearn.data.text import difference, has_look_alikes, looks
from phonolearn.data.words import Observation
from phonolearn.errors import Location, Problem
from phonolearn.inference.theory import Theory
from phonolearn.theories.tableaux import Tableaux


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


def look_alikes(theory: Theory, words: Sequence[Observation]) -> Iterator[Problem]:
    """Two inputs, or two overt forms, that differ only as g and ɡ do."""
    inputs, overt = [word.input for word in words], [word.overt for word in words]
    for what, heard in (("inputs", inputs), ("overt forms", overt)):
        listed = theory.inputs if heard is inputs else getattr(theory, "overt", ())
        if has_look_alikes([*listed, *heard]):
            places = {form: word.where for form, word in zip(heard, words, strict=True)}
            if isinstance(theory, Tableaux):
                rows = theory.starts[:-1] if heard is inputs else range(len(listed))
                places = dict(zip(listed, map(theory.where, rows), strict=True)) | places
            yield from near_names(what, places)
