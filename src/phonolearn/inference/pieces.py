"""A transducer as the arrays that lattices are put together from, built as words need them.

A *layer* is the set of states that can stand between two segments. A *block* holds the arcs from
one layer to the next, through a segment and the gap before it. Words share their blocks.
"""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from phonolearn.data.arrays import Growing, Ints, Numbered, with_room
from phonolearn.data.problems import error
from phonolearn.inference.crossing import Crossing, Layer
from phonolearn.inference.kernels import lattices
from phonolearn.inference.kernels.lattices import LONGEST, SILENT, UNKNOWN, Blocks, Letters
from phonolearn.inference.theory import all_forbidden
from phonolearn.phonology.forms import ABSENT, EDGE_FORM, Form, Segment, settled
from phonolearn.phonology.spelling import Spelling
from phonolearn.phonology.transducer import Left, Right, Transducer

MOST_IN_A_BLOCK, MOST_ARCS = 400_000, 20_000_000  # arcs: at one place, and in all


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
        self._left, self._block = np.full((1, 1), UNKNOWN), np.full((1, 1), UNKNOWN)
        self._arrays: tuple[Blocks, tuple[Letters, Letters]] | None = None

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
    def arrays(self) -> tuple[Blocks, tuple[Letters, Letters]]:
        """The blocks, and how symbols spell an input to another stratum, and an overt form."""
        if self._arrays is None:
            count, lefts = len(self._symbols.items), len(self._lefts.items)
            self._left = with_room(self._left, lefts, count, UNKNOWN)
            self._block = with_room(self._block, len(self._layers.items), lefts, UNKNOWN)
            as_input = Letters(np.arange(count + 1), self._as_input.array)
            self._arrays = (
                Blocks(self._left, self._block, self._blocks.array, self._arcs.array),
                (as_input, Letters(self._starts.array, self._letters.array)),
            )
        return self._arrays

    def symbols(self, form: Form) -> Ints:
        known = self._symbols.numbers
        return np.array([known[x] if x in known else self._symbol(x) for x in form], np.int64)

    def form(self, symbols: Iterable[int]) -> Form:
        return tuple([self._symbols.items[symbol] for symbol in symbols if symbol != SILENT])

    def letters(self, overt: str) -> Ints:
        return _codes(self.spelling.letters_of(overt))

    def parses(self, arcs: Ints, overt: str) -> Ints:
        """The part of a lattice that spells an overt form."""
        return lattices.spelling_out(arcs, self.letters(overt), self.arrays[1][1])

    def lattice(self, symbols: Ints, name: str) -> Ints:
        """The arcs for an input, which errors call `name`."""
        if len(symbols) > LONGEST + 2:
            raise error("too-large", f"{name} has more than {LONGEST} segments.", "Insert less.")
        if not len(arcs := lattices.assembled(symbols, self.arrays[0])):
            self._build(symbols.tolist(), name)
            arcs = lattices.assembled(symbols, self.arrays[0])
        return arcs

    def _build(self, symbols: Sequence[int], name: str) -> None:
        """Each entry is made only after the arrays have room for all that it leads to."""
        lefts, layer = [0], 0
        for symbol in symbols:
            if (left := self.arrays[0].left.item(lefts[-1], symbol)) == UNKNOWN:
                segment = self._inputs.items[self._as_input.array[symbol]]
                left = self._lefts.add(self._transducer.left(self._lefts.items[lefts[-1]], segment))
                self._arrays = None
                self.arrays[0].left[lefts[-1], symbol] = left
            lefts.append(left)
        for left in lefts[:0:-1]:
            if (block := self.arrays[0].block.item(layer, left)) == UNKNOWN:
                block = self._new_block(layer, self._lefts.items[left], name)
                self._arrays = None
                self.arrays[0].block[layer, left] = block
            layer = self._blocks.array.item(block, lattices.LAYER)

    def _new_block(self, layer: int, left: Left, name: str) -> int:
        right, states = self._layers.items[layer]
        own, gap, further = self._transducer.sites_at(left, right)
        if (key := (states, own, gap, further, last := left.previous is None)) not in self._numbers:
            arcs, first = [], 0
            for site in (own, gap) if gap.options[1:] else (own,):
                if (
                    len(states) * len(site.options) > MOST_IN_A_BLOCK
                    or self._arcs.length > MOST_ARCS
                ):
                    message = f"The constraints have too much to keep track of in {name}."
                    remedy = "Use fewer or shorter patterns, or fewer operations."
                    raise error("too-large", message, remedy)
                across, following = self._crossing.across(site, states, last=last)
                arcs.append(across + np.array([first, first + len(states), 0, 0]))
                first, states = first + len(states), following
                if not states:
                    raise all_forbidden(name)
            start = self._arcs.extend(np.concatenate(arcs))
            row = start, self._arcs.length, first, self._layers.add((further, states))
            self._numbers[key] = self._blocks.extend([row])
        return self._numbers[key]
