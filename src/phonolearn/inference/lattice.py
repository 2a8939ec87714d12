"""A candidate set that is never listed: every candidate is a path through one small graph."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial, wraps
from itertools import islice
from typing import Any, cast

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.errors import InputError, error
from phonolearn.inference.candidates import (
    MOST_IN_A_LATTICE,
    MOST_LISTED,
    CandidateSet,
    Relabelling,
    State,
    Tableau,
)
from phonolearn.inference.kernels import lattices, rivals, sums
from phonolearn.inference.pieces import Pieces
from phonolearn.phonology.forms import Form

MOST_TIED = 1_000  # forms; of a larger tie, so many stand for all
MOST_SAMPLED = 20  # different candidates
MOST_RIVALS = 2_000  # that it takes to tell when one form wins
MOST_WORK = 2_000_000  # in one search: sets of constraints tried, and arcs read, 500 to one
_NO_ARCS = np.empty((0, 4), np.int64)


def with_copies(columns: Ints, copies: Sequence[int]) -> Ints:
    """`columns` with further constraints, each of which copies one of them or, for -1, none."""
    if len(columns) + len(copies) > MOST_IN_A_LATTICE:
        message = f"Long words can be judged by up to {MOST_IN_A_LATTICE} constraints."
        raise error("too-large", message, "Use fewer.")
    return np.append(columns, np.append(columns, 0)[np.array(copies, np.int64)])


def _forms(arcs: Ints, same: Callable[[int], Hashable]) -> list[tuple[int, ...]]:
    """One path for each of up to `MOST_TIED` forms. Symbols that sound alike are the `same`."""
    if not len(arcs):
        return []
    endings = defaultdict[int, dict[tuple[Hashable, ...], tuple[int, ...]]](dict, {0: {(): ()}})
    for source, target, symbol, _ in arcs.tolist():
        head, sound = ((), ()) if symbol == lattices.SILENT else ((symbol,), (same(symbol),))
        for ending, path in islice(endings[source].items(), MOST_TIED - len(endings[target])):
            endings[target].setdefault(sound + ending, head + path)
    return list(endings[target].values())


def _or_listed[Question: Callable[..., Any]](question: Question) -> Question:
    """Where a lattice is past its limits, a list may still be within its own."""

    @wraps(question)
    def ask(lattice: Lattice, about: Any) -> Any:
        if "_whole" not in vars(lattice):
            try:
                return question(lattice, about)
            except InputError:
                if lattice.size > MOST_LISTED:
                    raise
        return lattice._whole

    return cast(Question, ask)


@dataclass(eq=False)
class Lattice(CandidateSet):
    """Its arcs are put together again for each question, which is quicker than to keep them."""

    stratum: int
    final: bool
    count: Callable[[], int]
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
    _parses: dict[str, Ints] = field(default_factory=dict)

    @cached_property
    def size(self) -> int:
        """Two ways to one form count as two. Where they are too many to list, it may be fewer."""
        return self.count()

    def listed(self) -> Tableau:
        return self.listing()

    @cached_property
    def _whole(self) -> Tableau:
        return self.listed()

    def _arcs(self) -> Ints:
        """Those that a ranking needs."""
        return self.pieces.lattice(self.symbols, self.name, lean=True)

    def arcs(self, overt: str | None = None) -> Ints:
        """Of all the candidates, or of the parses of one form. Each candidate is one path."""
        if overt is None:
            return self.pieces.lattice(self.symbols, self.name)
        if overt not in self._parses:
            self._parses[overt] = self.pieces.parses(self.arcs(), overt)
        return self._parses[overt]

    def expectation(self, weights: Floats, overt: str | None = None) -> tuple[float, Floats]:
        """ln Σ exp(harmony) and the mean marks, by the forward-backward algorithm."""
        if not len(arcs := self.arcs(overt)):
            return -np.inf, np.zeros(len(weights))
        return sums.expectation(arcs, weights, self.columns)

    def sample(self, weights: Floats, draws: int, seed: int, overt: str | None = None) -> Tableau:
        """The best candidate, then the likeliest of those drawn. Some must spell any `overt`."""
        arcs = self.arcs(overt)
        best = sums.sample(arcs, weights * sums.SHARP, self.columns, 1, seed)
        drawn = sums.sample(arcs, weights, self.columns, draws, seed) if draws else best[:0]
        counts = Counter(map(np.ndarray.tobytes, drawn)).most_common(MOST_SAMPLED)
        rows = np.vstack([best, *(np.frombuffer(row, np.int64) for row, _ in counts)])
        marks, symbols = np.hsplit(rows, [len(weights)])
        onward = [self.onward(self.pieces.form(own)) for own in symbols.tolist()]
        return Tableau(self.stratum, marks.astype(float), *zip(*onward, strict=True)).distinct()

    @_or_listed
    def contenders(self, most: int) -> Tableau | None:
        if None not in self._answers:
            arcs, order = self._arcs(), np.arange(len(self.columns))
            found = rivals.search(_NO_ARCS, arcs, order, self.columns, True, MOST_WORK, most)
            if not len(found):
                return None
            self._answers[None] = self._tableau(found)
        return self._answers[None]

    @_or_listed
    def matching(self, overt: str) -> Tableau:
        if overt not in self._answers:
            arcs, order = self._arcs(), np.arange(len(self.columns))
            parses = self.pieces.parses(self.arcs(), overt)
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

    def winning(self, ranking: Sequence[int]) -> set[State]:
        winners = lattices.optimal(self.arcs(), np.array(ranking, np.int64), self.columns)
        paths = _forms(winners, partial(self.pieces.sound, overt=self.final))
        return {self.onward(self.pieces.form(path))[1] for path in paths}

    def _with_rivals(
        self, arcs: Ints, among: Ints, order: Ints, overt: str | None = None
    ) -> Tableau:
        every = overt is not None
        found = rivals.search(arcs, among, order, self.columns, every, MOST_WORK, MOST_RIVALS)
        if not len(found):
            message = f"{self.name} has too many rivals for its winner to be worked out."
            raise error("too-large", message, "Use fewer constraints or operations.")
        return self._tableau(found, overt)

    def _tableau(self, found: Ints, overt: str | None = None) -> Tableau:
        """A row for each rival that was found, and for each form that ties as a winner."""
        size, rows, cut = len(self.columns), [], False
        onward: list[tuple[str, State]] = []
        same = cache(partial(self.pieces.sound, overt=self.final))
        for n, (known, *symbols) in enumerate(found[:, 2 * size :].tolist()):
            paths = [symbols]
            if known == rivals.TIED:
                order = found[n, size : 2 * size]
                tied = lattices.optimal(self.arcs(), order, self.columns)
                cut |= len(paths := _forms(tied, same)) >= MOST_TIED
                if overt is not None and len(paths) >= MOST_TIED:
                    paths += _forms(self.pieces.parses(tied, overt), same)
            own: dict[State, str] = {}
            for label, successor in map(self.onward, map(self.pieces.form, paths)):
                own.setdefault(successor, label)
            rows += [n] * len(own)
            onward += zip(own.values(), own, strict=True)
        tableau = Tableau(
            self.stratum, found[rows, :size].astype(float), *zip(*onward, strict=True)
        )
        tableau.cut = cut
        return tableau

    def extended(self, relabel: Relabelling, copies: Sequence[int] = ()) -> Lattice:
        return replace(
            self,
            columns=with_copies(self.columns, copies),
            onward=lambda form: relabel(*self.onward(form)),
            listing=lambda: self.listing().extended(relabel, copies),
            _answers={},
        )
