"""A transducer's candidates one by one, where they are few or no lattice can judge them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import prod
from operator import attrgetter, itemgetter

import numpy as np

from phonolearn.data.arrays import Ints
from phonolearn.phonology.forms import Form
from phonolearn.phonology.transducer import DEAD, EMPTY, START, Edit, Site, Transducer

_COUNT = np.dtype("<u2")  # a candidate's marks are added up side by side in one integer
_OUTPUT = attrgetter("output")
type _Row = tuple[int, int, int, int, Form]
"""The end of a candidate: how many changes it has, where they are, its state, marks and form."""


class Lister:
    def __init__(self, transducer: Transducer) -> None:
        self._transducer = transducer
        self._counts: dict[int, int] = {0: 0}

    def count(self, sites: Sequence[Site], enough: int) -> int:
        """How many candidates there are; past `enough`, some number that is larger."""
        transducer, most = self._transducer, self._transducer.most_changes
        if transducer.independent:
            return transducer.ways(sites)
        if most is None and (fewest := prod(site.sounds for site in sites)) > enough:
            return fewest
        paths = Counter({(START, 0): 1})
        for site in sites:
            before, paths = paths, Counter()
            for (state, changes), count in before.items():
                for edit in site.edits:
                    total = changes + (edit.change and most is not None)
                    if (following := transducer.step(state, edit)[0]) != DEAD:
                        paths[following, total] += count * (total <= (most or 0))
            if paths.total() > 100 * enough:  # most of them will turn out to be well formed
                break
        return paths.total()

    def candidates(
        self, sites: Sequence[Site], *, best_parses: bool = False
    ) -> tuple[list[Form], Ints, int]:
        """In order of their number of changes; their marks; and how many have no change.

        With `best_parses`, a parse is left out if another of the same segments is no worse.
        """
        most = self._transducer.most_changes or len(sites)
        rows: list[_Row] = [(0, 0, START, 0, ())]
        for fixed, site in _stretches(sites):
            states, longer = {row[2] for row in rows}, []
            for edit in site.edits:
                stretch, change = (*fixed, edit), edit.change
                form = tuple([edit.segment for edit in reversed(stretch) if edit.segment])
                read = {state: self._read(state, stretch) for state in states}
                for changes, where, state, marks, rest in rows:
                    state, more = read[state]
                    if changes + change <= most and state != DEAD:
                        longer.append(
                            (changes + change, 2 * where + change, state, marks + more, form + rest)
                        )
            rows = self._best_parses(longer) if best_parses else longer
        rows.sort(key=lambda row: row[:2])
        unchanged = sum(not row[0] for row in rows)
        return [row[4] for row in rows], self._unpacked([row[3] for row in rows]), unchanged

    def _best_parses(self, rows: list[_Row]) -> list[_Row]:
        bits = 8 * _COUNT.itemsize
        # Subtracting one row's counts from another's borrows these bits where it has more.
        tops = sum(1 << bits * k + bits - 1 for k in range(len(self._transducer.columns)))
        kept = defaultdict[Hashable, list[_Row]](list)
        for row in sorted(rows, key=itemgetter(3)):
            rivals, marks = kept[*row[:3], *map(_OUTPUT, row[4])], row[3] | tops
            if all(marks - rival[3] & tops != tops for rival in rivals):
                rivals.append(row)
        return [row for rows in kept.values() for row in rows]

    def _read(self, state: int, edits: Sequence[Edit]) -> tuple[int, int]:
        """The state after some edits from right to left, and their marks side by side."""
        step, counts = self._transducer.step, 0
        for edit in edits:
            state, marks = step(state, edit)
            if state == DEAD:
                break
            counts += marks and self._counted(marks)
        return state, counts

    def _counted(self, marks: int) -> int:
        if marks not in self._counts:
            self._counts[marks] = sum(
                (marks & column) // (column & -column) << 8 * _COUNT.itemsize * k
                for k, column in enumerate(self._transducer.columns)
            )
        return self._counts[marks]

    def _unpacked(self, counts: Sequence[int]) -> Ints:
        size = len(self._transducer.columns)
        packed = b"".join([count.to_bytes(_COUNT.itemsize * size, "little") for count in counts])
        return np.frombuffer(packed, _COUNT).reshape(len(counts), size).astype(np.int64)

    def parses(self, candidates: Sequence[Form]) -> tuple[list[Form], Ints, int]:
        """The same for given candidates, of which the first is taken to be unchanged."""
        transducer, found = self._transducer, []
        for candidate in candidates:
            holding = transducer.holding(candidate)[::-1]
            parses = zip(map(transducer.parser.parses, candidate[::-1]), holding, strict=True)
            edits = ([Edit(x, transducer.unfaithful(x, n)) for x in parsed] for parsed, n in parses)
            found.append(self.candidates([Site(tuple(choices)) for choices in edits]))
        forms, marks, _ = zip(*found, strict=True)
        return [form for some in forms for form in some], np.concatenate(marks), len(forms[0])

    def fewest_marks(self, form: Form, *, stressed: bool) -> Ints:
        """Each constraint's least marks for a form, over its parses; if `stressed`, as it is."""
        transducer = self._transducer
        if not transducer.parser.active:
            return self._unpacked([self._read(START, [*map(Edit, reversed(form))])[1]])[0]
        fewest = {START: self._unpacked([0])[0]}
        for segment in reversed(form):
            before, fewest = fewest, {}
            for parsed in transducer.parser.parses(segment):
                for state, so_far in (
                    before.items() if parsed.stress == parsed.accent or not stressed else ()
                ):
                    state, marks = self._read(state, [Edit(parsed)])
                    if state != DEAD:
                        total = so_far + self._unpacked([marks])[0] if marks else so_far
                        fewest[state] = np.minimum(fewest.get(state, total), total)
        most = np.full(len(transducer.columns), np.iinfo(_COUNT).max)
        return np.min([most, *fewest.values()], axis=0)


def _stretches(sites: Sequence[Site]) -> Iterator[tuple[list[Edit], Site]]:
    """Each site that has a choice, with the edits of the sites to its right that have none."""
    fixed: list[Edit] = []
    for n, site in enumerate(sites, 1):
        if site.edits[1:] or n == len(sites):
            yield fixed, site
            fixed = []
        elif site.edits[0] is not EMPTY:
            fixed.append(site.edits[0])
