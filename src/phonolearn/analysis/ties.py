"""Candidates that differ in form, but that no constraint tells apart."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

import numpy as np

from phonolearn.analysis.wording import listed
from phonolearn.data.text import bracketed, slashed
from phonolearn.errors import NOWHERE, Location, Problem
from phonolearn.inference.candidates import Tableau
from phonolearn.inference.demotion import inconsistent
from phonolearn.inference.derivations import Derivations
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.tableaux import Tableaux


class Tie(NamedTuple):
    input: str
    forms: tuple[str, ...]
    where: Location = NOWHERE


def listed_ties(tableaux: Tableaux) -> list[Tie]:
    # Rows can be the same only if their checksums are, which spares a look at most tableaux.
    owners = tableaux.owners
    checksum = owners.astype(float)
    for weight, marks in enumerate(tableaux.violations.T):
        checksum += np.sin(weight + 1) * marks
    _, which, counts = np.unique(checksum, return_inverse=True, return_counts=True)
    return [
        Tie(tableaux.names[t], forms, tableaux.where(tableaux.starts[t] + row))
        for t in np.unique(owners[counts[which] > 1]).tolist()
        for row, forms in _tied(cast(Tableau, tableaux.cached(Derivations).step(t)))
    ]


def ties_in(tableau: Tableau, input: str) -> Iterator[Tie]:
    """Those of a tableau that a theory made on the way from `input`."""
    return (Tie(input, forms) for _, forms in _tied(tableau))


def _tied(tableau: Tableau) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The first candidate and the forms of each tie that can win."""
    alike: dict[tuple[float, ...], list[int]] = {}
    marks = tableau.violations[tableau.viable].tolist()
    for candidate, own in zip(tableau.viable, marks, strict=True):
        alike.setdefault(tuple(own), []).append(candidate)
    for group in (group for group in alike.values() if group[1:]):
        successors = ((c, tableau.successors[c]) for c in group)
        forms = {
            successor if isinstance(successor, str) else tableau.name(c): 0
            for c, successor in successors
        }
        if len(forms) > 1 and not inconsistent(tableau.conditions(group[0])):
            yield group[0], tuple(forms)


def tie_problems(dataset: Dataset, ties: Iterable[Tie]) -> list[Problem]:
    """A warning for each tie in which a form was heard, and a note for each of the others."""
    distinct = {(tie.input, frozenset(tie.forms)): tie for tie in ties}
    inputs = {input for input, _ in distinct}
    heard = {word[:2]: word.where for word in dataset.observations if word.input in inputs}
    problems = []
    for input, forms, where in distinct.values():
        names = listed(map(bracketed, forms))
        message = f"For {slashed(input)}, {names} have the same violations, "
        message += "so they tie under every ranking."
        remedy = "Each is chosen equally often; add a constraint if one should win."
        places = [heard[input, form] for form in forms if (input, form) in heard]
        where = where if where.file or not places else places[0]
        problems.append(
            Problem("tie", message, remedy, where, "warning" if places else "note", input)
        )
    return problems
