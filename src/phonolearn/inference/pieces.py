"""A transducer as the arrays that lattices are put together from, built as words need them.

A *layer* is the set of states that can stand between two segments. A *block* holds the arcs from
one layer to the next, through a segment and the gap before it. Words share their blocks.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Growing, Ints, Numbered, with_room
from phonolearn.errors import error
from phonolearn.inference.crossing import Crossing, Layer
from phonolearn.inference.kernels import lattices
from phonolearn.inference.kernels.lattices import (
    LONGEST,
    MARKS,
    SILENT,
    SOURCE,
    TARGET,
    UNKNOWN,
    Blocks,
    Letters,
)
from phonolearn.inference.theory import all_forbidden
from phonolearn.phonology.forms import ABSENT, EDGE_FORM, Form, Segment, settled
from phonolearn.phonology.spelling import Spelling
from phonolearn.phonology.transducer import Left, Right, Transducer

MOST_IN_A_BLOCK, MOST_ARCS = 400_000, 20_000_000  # arcs: at one place, and in all
_CELLS_COMPARED = 20_000_000


class Arrays(NamedTuple):
    whole: Blocks
    lean: Blocks
    """Enough for a ranking to find the same marks, and whether there is a tie."""
    as_input: Letters  # to another stratum
    as_overt: Letters


def _codes(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4").astype(np.int64)


class Pieces:
    """For the transducer's first so many `constraints`. Its last one forbids.

    A *symbol* is the number of an output segment with its prosody. No result may depend on it.
    """

    def __init__(self, transducer: Transducer, spelling: Spelling, constraints: int) -> None:
        self._transducer, self.spelling = transducer, spelling
        self.columns = np.array(transducer.columns[:constraints], np.int64)
        self._crossing = Crossing(transducer, constraints, self._symbol)
        self._symbols = Numbered[Segment]()
        self._inputs = Numbered[Segment]()  # what the symbols are to the next stratum
        self._as_input, self._letters, self._starts = Growing(), Growing(), Growing()
        self._starts.extend([0])
        self._symbol(EDGE_FORM[0])
        self._lefts = Numbered[Left]([transducer.start])
        self._layers = Numbered[tuple[Right, Layer]]([(transducer.end, Crossing.START)])
        self._numbers: dict[Hashable, int] = {}  # of the blocks
        self._blocks, self._arcs = Growing(4), Growing(4)
        self._lean = Growing(4)  # the same blocks, with their ranges of `lean` arcs
        self._left, self._block = np.full((1, 1), UNKNOWN), np.full((1, 1), UNKNOWN)
        self._arrays: Arrays | None = None

    def _symbol(self, segment: Segment | None) -> int:
        if not segment or segment.output == ABSENT:
            return SILENT
        own = segment._replace(input=segment.output, accent=segment.stress)
        if own not in self._symbols.numbers:
            self._as_input.extend([self._inputs.add(settled((own,))[0])])
            self._letters.extend(_codes(self.spelling.letters(own)))
            self._starts.extend([self._letters.length])
            self._arrays = None
        return self._symbols.add(own)

    @property
    def arrays(self) -> Arrays:
        if self._arrays is None:
            count, lefts = len(self._symbols.items), len(self._lefts.items)
            self._left = with_room(self._left, lefts, count, UNKNOWN)
            self._block = with_room(self._block, len(self._layers.items), lefts, UNKNOWN)
            whole = Blocks(self._left, self._block, self._blocks.array, self._arcs.array)
            self._arrays = Arrays(
                whole,
                whole._replace(blocks=self._lean.array),
                Letters(np.arange(count + 1), self._as_input.array),
                Letters(self._starts.array, self._letters.array),
            )
        return self._arrays

    def symbols(self, form: Form) -> Ints:
        known = self._symbols.numbers
        return np.array([known[x] if x in known else self._symbol(x) for x in form], np.int64)

    def sound(self, symbol: int, *, overt: bool) -> Hashable:
        """The same for symbols that are alike in an overt form, or else to the next stratum."""
        return (
            self.spelling.letters(self._symbols.items[symbol])
            if overt
            else self._as_input.array.item(symbol)
        )

    def form(self, symbols: Iterable[int]) -> Form:
        return tuple([self._symbols.items[symbol] for symbol in symbols if symbol != SILENT])

    def letters(self, overt: str) -> Ints:
        return _codes(self.spelling.letters_of(overt))

    def parses(self, arcs: Ints, overt: str) -> Ints:
        """The part of a lattice that spells an overt form."""
        return lattices.spelling_out(arcs, self.letters(overt), self.arrays.as_overt)

    def lattice(self, symbols: Ints, name: str, *, lean: bool = False) -> Ints:
        """The arcs for an input, which errors call `name`."""
        if len(symbols) > LONGEST + 2:
            raise error("too-large", f"{name} has more than {LONGEST} segments.", "Insert less.")
        while not len(
            arcs := lattices.assembled(symbols, self.arrays.lean if lean else self.arrays.whole)
        ):
            self._build(symbols.tolist(), name)
        return arcs

    def _build(self, symbols: Sequence[int], name: str) -> None:
        """Each entry is made only after the arrays have room for all that it leads to."""
        lefts, layer = [0], 0
        for symbol in symbols:
            if (left := self.arrays.whole.left.item(lefts[-1], symbol)) == UNKNOWN:
                segment = self._inputs.items[self._as_input.array[symbol]]
                left = self._lefts.add(self._transducer.left(self._lefts.items[lefts[-1]], segment))
                self._arrays = None
                self.arrays.whole.left[lefts[-1], symbol] = left
            lefts.append(left)
        for left in lefts[:0:-1]:
            if (block := self.arrays.whole.block.item(layer, left)) == UNKNOWN:
                block = self._new_block(layer, self._lefts.items[left], name)
                self._arrays = None
                self.arrays.whole.block[layer, left] = block
            layer = self._blocks.array.item(block, lattices.LAYER)

    def _new_block(self, layer: int, left: Left, name: str) -> int:
        right, states = self._layers.items[layer]
        own, gap, further = self._transducer.sites_at(left, right)
        if (key := (states, own, gap, further, last := left.previous is None)) not in self._numbers:
            arcs, first = [], 0
            for site in (own, gap) if gap.edits[1:] else (own,):
                if len(states) * len(site.edits) > MOST_IN_A_BLOCK or self._arcs.length > MOST_ARCS:
                    message = f"The constraints have too much to keep track of in {name}."
                    remedy = "Use fewer or shorter patterns, or fewer operations."
                    raise error("too-large", message, remedy)
                across, following = self._crossing.across(site, states, last=last)
                arcs.append(across + np.array([first, first + len(states), 0, 0]))
                first, states = first + len(states), following
                if not states:
                    raise all_forbidden(name)
            whole, onward = np.concatenate(arcs), (first, self._layers.add((further, states)))
            start = self._arcs.extend(whole)
            self._numbers[key] = self._blocks.extend([(start, self._arcs.length, *onward)])
            if len(lean := _lean(whole, self.columns)) < len(whole):
                start = self._arcs.extend(lean)
            self._lean.extend([(start, self._arcs.length, *onward)])
        return self._numbers[key]


def _lean(arcs: Ints, columns: Ints) -> Ints:
    """Without the arcs that a parallel one bounds. Of those that tie, two stay to show the tie."""
    ends, route = np.unique(arcs[:, SOURCE] << 32 | arcs[:, TARGET], return_inverse=True)
    if len(ends) == len(arcs):
        return arcs
    marks, kind = np.unique(arcs[:, MARKS], return_inverse=True)
    if len(marks) * max(len(ends), len(marks)) > _CELLS_COMPARED:
        return arcs
    bounds, present = ~np.eye(len(marks), dtype=bool), np.zeros((len(ends), len(marks)), np.float32)
    for own in marks & columns[:, None]:
        bounds &= own[:, None] <= own
    present[route, kind] = 1
    kept = np.flatnonzero((present @ bounds.astype(np.float32))[route, kind] == 0)
    ties = (route * len(marks) + kind)[kept]
    first, last = (np.unique(own, return_index=True)[1] for own in (ties, ties[::-1]))
    return arcs[kept[np.union1d(first, len(kept) - 1 - last)]]
