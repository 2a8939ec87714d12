"""The tableaux of some inputs, indexed for the grammars that score every candidate."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.text import slashed
from phonolearn.data.words import Observation
from phonolearn.errors import error
from phonolearn.inference.candidates import MOST_LISTED, CandidateSet, Tableau, joined, unbounded
from phonolearn.inference.kernels.conditions import MOST_CONTENDERS
from phonolearn.inference.theory import Theory
from phonolearn.theories.tableaux import Tableaux, parallel_steps

MOST_LISTED_IN_ALL = 5_000_000
MOST_KEPT = 8  # sets of inputs for one theory


class StackedTableaux:
    """A *form* is an input with one of its overt forms. `form` and `tableau` are by candidate."""

    def __init__(self, tableaux: Tableaux) -> None:
        self.tableaux, self.starts = tableaux, tableaux.starts
        self.violations: Floats = np.ascontiguousarray(tableaux.violations, np.float64)
        self.tableau: Ints = np.repeat(np.arange(len(tableaux.names)), np.diff(self.starts))
        self.forms: dict[tuple[str, str], int] = {}
        pairs = zip((tableaux.names[t] for t in self.tableau.tolist()), tableaux.overt, strict=True)
        self.form: Ints = np.array([self.forms.setdefault(p, len(self.forms)) for p in pairs], int)

    @classmethod
    def of(
        cls, theory: Theory, inputs: Iterable[str], heard: Iterable[Observation] | None = None
    ) -> StackedTableaux:
        """With `heard`, only what a ranking could choose need be there, as a winner or a parse."""
        inputs = tuple(dict.fromkeys(inputs))
        listed = heard is None or all(
            isinstance(s, Tableau) for s in candidate_sets(theory, inputs)
        )
        return theory.cached(_stacks)(inputs, None if listed else (*(o[:2] for o in heard or ()),))

    def numbers(self, forms: Iterable[Observation | tuple[str, str]]) -> Ints:
        """The number of each form, or -1 if no candidate has it."""
        return np.array([self.forms.get(form[:2], -1) for form in forms], int)

    def parses(self, forms: Ints) -> tuple[Ints, Ints]:
        """The candidates of some forms, one form after another, and where each form starts."""
        place = np.full(len(self.forms), -1)
        place[forms] = np.arange(len(forms))
        parses = np.flatnonzero(place[self.form] >= 0)
        owner = place[self.form[parses]]
        order = owner.argsort(kind="stable")
        return parses[order], owner[order].searchsorted(np.arange(len(forms) + 1))

    @cached_property
    def alike(self) -> Ints:
        """The candidates, sorted so that those which always tie are together."""
        return np.lexsort([*self.violations.T, self.tableau])

    @cached_property
    def twins(self) -> Ints:
        """(candidates, 2): the range in `alike` of each candidate and those that tie with it."""
        marks = np.column_stack([self.tableau, self.violations])[self.alike]
        cuts = np.flatnonzero(np.r_[True, (marks[1:] != marks[:-1]).any(axis=1), True])
        twins = np.empty((len(marks), 2), np.int64)
        twins[self.alike] = np.repeat(np.column_stack([cuts[:-1], cuts[1:]]), np.diff(cuts), axis=0)
        return twins

    @cached_property
    def distinct(self) -> Ints:
        """One of each set of twins."""
        return np.unique(self.alike[self.twins[:, 0]])

    @cached_property
    def unbounded(self) -> Ints:
        """Of those, the ones that no single rival bounds: no other wins with positive weights."""
        tableaux = np.split(self.distinct, self.distinct.searchsorted(self.starts[1:-1]))
        return np.concatenate([own[unbounded(self.violations[own])] for own in tableaux])

    @property
    def can_win(self) -> NDArray[np.bool_]:
        """(candidates,): whether each is one of those, or ties with one."""
        return np.isin(self.twins[:, 0], self.twins[self.unbounded, 0])


def candidate_sets(theory: Theory, inputs: Iterable[str]) -> list[CandidateSet]:
    """One for each input if the theory is plain parallel OT, and otherwise none."""
    return theory.cached(_steps)(tuple(inputs)) or []


def can_be_stacked(theory: Theory, inputs: Iterable[str]) -> bool:
    """Whether each input has one tableau, and they are not too large to list."""
    return theory.cached(_stackable)(tuple(dict.fromkeys(inputs)))


def _stackable(theory: Theory) -> Callable[[tuple[str, ...]], bool]:
    @lru_cache(MOST_KEPT)
    def stackable(inputs: tuple[str, ...]) -> bool:
        if isinstance(theory, Tableaux):
            return True
        sizes = [own.size for own in candidate_sets(theory, inputs)]
        return bool(sizes) and max(sizes) <= MOST_LISTED and sum(sizes) <= MOST_LISTED_IN_ALL

    return stackable


def _steps(theory: Theory) -> Callable[[tuple[str, ...]], list[CandidateSet] | None]:
    return lru_cache(MOST_KEPT)(partial(parallel_steps, theory))


def _stacks(theory: Theory) -> Callable[..., StackedTableaux]:
    @lru_cache(MOST_KEPT)
    def stack(inputs: tuple[str, ...], heard: Sequence[tuple[str, str]] | None) -> StackedTableaux:
        steps = dict(zip(inputs, candidate_sets(theory, inputs), strict=True))
        if heard is None:
            tableaux = [step.listed() for step in steps.values()]
        else:
            parts = {input: [_contenders(input, step)] for input, step in steps.items()}
            for input, overt in heard:
                parts[input].append(steps[input].matching(overt))
            tableaux = [*map(joined, parts.values())]
        return StackedTableaux(Tableaux.stacked(theory, inputs, tableaux))

    return stack


def _contenders(input: str, candidates: CandidateSet) -> Tableau:
    if not (tableau := candidates.contenders(MOST_CONTENDERS)):
        message = f"Too many candidates for {slashed(input)} can win for them to be listed."
        raise error("too-large", message, "The edl learners need no list of them.")
    return tableau
