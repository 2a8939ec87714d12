"""A candidate set that is never listed: every candidate is a path through one small graph."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from itertools import islice
from typing import Any, TypeVar, cast

import numpy as np

from phonolearn.data.arrays import Ints
from phonolearn.data.problems import InputError, error
from phonolearn.inference.candidates import (
    MOST_IN_A_LATTICE,
    MOST_LISTED,
    CandidateSet,
    Relabelling,
    State,
    Tableau,
)
from phonolearn.inference.kernels import lattices, rivals
from phonolearn.inference.pieces import Pieces
from phonolearn.phonology.forms import Form

MOST_TIED = 1_000  # forms; of a larger tie, so many stand for all
MOST_RIVALS = 2_000  # that it takes to tell when one form wins
MOST_WORK = 2_000_000  # in one search: sets of constraints tried, and arcs read, 500 to one
_Question = TypeVar("_Question", bound=Callable[..., Any])
_NO_ARCS = np.empty((0, 4), np.int64)


def with_copies(columns: Ints, copies: Sequence[int]) -> Ints:
    """`columns` with further constraints, each of which copies one of them or, for -1, none."""
    if len(columns) + len(copies) > MOST_IN_A_LATTICE:
        message = f"Long words can be judged by up to {MOST_IN_A_LATTICE} constraints."
        raise error("too-large", message, "Use fewer.")
    return np.append(columns, np.append(columns, 0)[np.array(copies, np.int64)])


def _forms(arcs: Ints) -> list[tuple[int, ...]]:
    """Up to `MOST_TIED` of a lattice's different forms."""
    if not len(arcs):
        return []
    endings = defaultdict[int, dict[tuple[int, ...], None]](dict, {0: {(): None}})
    for source, target, symbol, _ in arcs.tolist():
        head, room = (symbol,) * (symbol != lattices.SILENT), MOST_TIED - len(endings[target])
        endings[target] |= {head + ending: None for ending in islice(endings[source], room)}
    return sorted(endings[target])


def _or_listed(question: _Question) -> _Question:
    """Where a lattice is past its limits, a list may still be within its own."""

    @wraps(question)
    def ask(lattice: "Lattice", about: Any) -> Any:
        if "_whole" not in vars(lattice):
            try:
                return question(lattice, about)
            except InputError:
                if lattice.size > MOST_LISTED:
                    raise
        return lattice._whole

    return cast(_Question, ask)


@dataclass(eq=False)
class Lattice(CandidateSet):
    """Its arcs are put together again for each question, which is quicker than to keep them."""

    stratum: int
    final: bool
    paths: int
    name: str
    """The input, as messages call it."""
    pieces: Pieces
    symbols: Ints
    columns: Ints
    """The bits of an arc's marks that each ranked constraint reads; 0 if it has none here."""
    onward: Callable[[Form], tuple[str, State]]
    """A candidate's label and successor."""
    listing: Callable[[], Tableau]
    _answers: dict[str | bytes | None, Tableau] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """Two ways to one form count as two."""
        return self.paths

    def listed(self) -> Tableau:
        return self.listing()

    @cached_property
    def _whole(self) -> Tableau:
        return self.listed()

    def _arcs(self) -> Ints:
        return self.pieces.lattice(self.symbols, self.name)

    @_or_listed
    def contenders(self, most: int) -> Tableau | None:
        if None not in self._answers:
            arcs, order = self._arcs(), np.arange(len(self.columns))
            found = rivals.search(_NO_ARCS, arcs, order, self.columns, True, MOST_WORK, most)
            if not len(found):
                return None
            self._answers[None] = self._tableau(arcs, found)
        return self._answers[None]

    @_or_listed
    def matching(self, overt: str) -> Tableau:
        if overt not in self._answers:
            arcs, order = self._arcs(), np.arange(len(self.columns))
            parses = self.pieces.parses(arcs, overt)
            self._answers[overt] = (
                self._with_rivals(arcs, parses, order, overt)
                if len(parses)
                else self.best(order.tolist())
            )
        return self._answers[overt]

    @_or_listed
    def best(self, ranking: Sequence[int]) -> Tableau:
        arcs, order = self._arcs(), np.array(ranking, np.int64)
        winners = lattices.optimal(arcs, order, self.columns)
        if (key := winners.tobytes()) not in self._answers:
            self._answers[key] = self._with_rivals(arcs, winners, order)
        return self._answers[key]

    def _with_rivals(
        self, arcs: Ints, among: Ints, order: Ints, overt: str | None = None
    ) -> Tableau:
        every = overt is not None
        found = rivals.search(arcs, among, order, self.columns, every, MOST_WORK, MOST_RIVALS)
        if not len(found):
            message = f"{self.name} has too many rivals for its winner to be worked out."
            raise error("too-large", message, "Use fewer constraints or operations.")
        return self._tableau(arcs, found, overt)

    def _tableau(self, arcs: Ints, found: Ints, overt: str | None = None) -> Tableau:
        """A row for each rival that was found, and for each form that ties as a winner."""
        size, rows, cut = len(self.columns), [], False
        onward: list[tuple[str, State]] = []
        for n, (known, *symbols) in enumerate(found[:, 2 * size :].tolist()):
            forms = [symbols]
            if known == rivals.TIED:
                tied = lattices.optimal(arcs, found[n, size : 2 * size], self.columns)
                cut |= len(forms := _forms(tied)) >= MOST_TIED
                if overt is not None and len(forms) >= MOST_TIED:
                    forms += _forms(self.pieces.parses(tied, overt))
            own = dict.fromkeys(self.onward(self.pieces.form(form)) for form in forms)
            rows += [n] * len(own)
            onward += own
        tableau = Tableau(
            self.stratum, found[rows, :size].astype(float), *zip(*onward, strict=True)
        )
        tableau.cut = cut
        return tableau

    def extended(self, relabel: Relabelling, copies: Sequence[int] = ()) -> "Lattice":
        return replace(
            self,
            columns=with_copies(self.columns, copies),
            onward=lambda form: relabel(*self.onward(form)),
            listing=lambda: self.listing().extended(relabel, copies),
            _answers={},
        )
