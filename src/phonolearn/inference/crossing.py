"""The arcs across one site of a transducer, from all the states of a layer at once."""

from collections.abc import Callable, Hashable
from typing import ClassVar, NamedTuple

import numpy as np

from phonolearn.data.arrays import Ints, Numbered, with_room
from phonolearn.phonology.forms import ABSENT, Segment
from phonolearn.phonology.transducer import DEAD, EMPTY, START, Edit, Site, Transducer

type Layer = tuple[int, ...]
"""Each state is the transducer's, the changes so far if those are limited, and a set of the
insertions that were passed up, side by side in one number.

Inserting before a deleted segment gives the same candidate as inserting after it. So what was
passed up may not be inserted until a segment has been kept, and each candidate is one path.
"""
_FIELD = 20  # bits
_UNKNOWN = -2


class _Edits(NamedTuple):
    """A site as arrays, with an entry for each edit."""

    kinds: Ints
    symbols: Ints
    marks: Ints
    changes: Ints
    offered: frozenset[Hashable]  # if it is a gap


class Crossing:
    START: ClassVar[Layer] = (START,)

    def __init__(
        self, transducer: Transducer, constraints: int, symbol: Callable[[Segment | None], int]
    ) -> None:
        self._transducer, self._symbol = transducer, symbol
        self._ranked = sum(transducer.columns[:constraints])
        marker = transducer.marker
        self._one_path = not (marker.sees_input or marker.sees_morphemes)
        self._kinds, self._examples = Numbered[Hashable](), list[Edit]()
        self._next, self._marks = np.full((1, 1), _UNKNOWN), np.zeros((1, 1), np.int64)
        self._sites: dict[Site, _Edits] = {}
        self._passed = Numbered[frozenset[Hashable]]([frozenset()])
        self._order: list[list[str]] = [[]]  # of those sets, by their content
        self._passing: dict[tuple[Site, int], Ints] = {}

    def _edits(self, site: Site) -> _Edits:
        if site not in self._sites:
            rows = []
            for edit in site.edits:
                if (kind := self._kinds.add(self._transducer.kind(edit))) == len(self._examples):
                    self._examples.append(edit)
                change = edit.change and self._transducer.most_changes is not None
                rows.append((kind, self._symbol(edit.segment), edit.marks & self._ranked, change))
            inserted = filter(None, map(_insertion, site.edits if self._one_path else ()))
            kinds, symbols, marks, changes = np.array(rows, np.int64).T
            self._sites[site] = _Edits(kinds, symbols, marks, changes, frozenset(inserted))
        return self._sites[site]

    def _after(self, site: Site, passed: int) -> Ints:
        """For each edit, the set that has then been passed up; DEAD if it is in that set."""
        if (site, passed) not in self._passing:
            before, after = self._passed.items[passed], []
            for edit in site.edits:
                if edit is EMPTY:
                    after.append(self._passed.add(before | self._edits(site).offered))
                elif _insertion(edit) in before:
                    after.append(DEAD)
                else:
                    after.append(passed * bool(edit.segment and edit.segment.output == ABSENT))
            self._order += [
                sorted(map(repr, own)) for own in self._passed.items[len(self._order) :]
            ]
            self._passing[site, passed] = np.array(after, np.int64)
        return self._passing[site, passed]

    def _steps(self, states: Ints, kinds: Ints) -> tuple[Ints, Ints]:
        """(kinds, states): the next state, and the marks beyond those of faithfulness."""
        transducer, shape = self._transducer, (len(self._examples), len(self._transducer.states))
        self._next, self._marks = (
            with_room(self._next, *shape, _UNKNOWN),
            with_room(self._marks, *shape, 0),
        )
        kinds, which = np.unique(kinds, return_inverse=True)
        rows, columns = np.nonzero(
            self._next[kinds[:, None], distinct := np.unique(states)] == _UNKNOWN
        )
        for kind, state in zip(kinds[rows].tolist(), distinct[columns].tolist(), strict=True):
            following, marks = transducer.step(state, example := self._examples[kind])
            self._marks[kind, state] = (marks & self._ranked) - (example.marks & self._ranked)
            self._next[kind, state] = DEAD if marks & transducer.columns[-1] else following
        return self._next[kinds[which, None], states], self._marks[kinds[which, None], states]

    def across(self, site: Site, layer: Layer, *, last: bool) -> tuple[Ints, Layer]:
        """The arcs, with the nodes of each layer counted from 0; and the next layer."""
        own, codes = self._edits(site), np.array(layer, np.int64)
        states, changes, passed = (codes >> _FIELD * n & 2**_FIELD - 1 for n in range(3))
        following, marks = self._steps(states, own.kinds)
        sets, which = np.unique(passed, return_inverse=True)
        after = np.array([self._after(site, n) for n in sets.tolist()]).reshape(-1, len(own.kinds))
        passed, changes = after[which].T, own.changes[:, None] + changes
        alive = (
            (following != DEAD)
            & (passed != DEAD)
            & (changes <= (self._transducer.most_changes or 0))
        )
        edits, sources = np.nonzero(alive)
        targets = (following | changes << _FIELD | passed << 2 * _FIELD)[alive] * (not last)
        found, which = np.unique(targets, return_inverse=True)
        # In an order that does not depend on which words came first, or results would.
        ordered = sorted(found.tolist(), key=self._content)
        nodes = np.argsort(ordered)[which] if ordered else which
        arcs = sources, nodes, own.symbols[edits], marks[alive] + own.marks[edits]
        return np.column_stack(arcs), tuple(ordered)

    def _content(self, code: int) -> tuple[object, ...]:
        state, changes, passed = (code >> _FIELD * n & 2**_FIELD - 1 for n in range(3))
        return self._transducer.states[state], changes, self._order[passed]


def _insertion(edit: Edit) -> Hashable:
    own = edit.segment
    return (own.output, own.prosody, edit.marks) if own and own.input == ABSENT else None
