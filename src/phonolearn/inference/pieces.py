"""A transducer as the arrays that lattices are put together from, built as words need them.

A *layer* is the set of markedness states that can stand between two segments. A *block* holds the
arcs from one layer to the next, through a segment and the gap before it. Words share their blocks.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeAlias, TypeVar
from unicodedata import normalize

import numpy as np

from phonolearn.data.arrays import Growing, Ints
from phonolearn.data.problems import error
from phonolearn.inference.kernels import lattices
from phonolearn.inference.kernels.lattices import LONGEST, SILENT, UNKNOWN, Blocks, Spelling
from phonolearn.inference.theory import all_forbidden
from phonolearn.phonology.forms import ABSENT, EDGE_FORM, Form, Segment, spell
from phonolearn.phonology.transducer import Left, Right, Site, Transducer

MOST_IN_A_BLOCK, MOST_ARCS = 100_000, 10_000_000  # arcs: at one place, and in all

T = TypeVar("T", bound=Hashable)
_State: TypeAlias = tuple[int, int, int]
"""Of markedness; the changes so far, if those are limited; and the insertions that were passed up.

Inserting before a deleted segment gives the same candidate as inserting after it. So what was
passed up may not be inserted until a segment has been kept, and each candidate is one path.
"""


class _Numbered(Generic[T]):
    def __init__(self, items: Iterable[T]) -> None:
        self.items = list(items)
        self.numbers = {item: n for n, item in enumerate(self.items)}

    def add(self, item: T) -> int:
        if item not in self.numbers:
            self.numbers[item] = len(self.items)
            self.items.append(item)
        return self.numbers[item]


def _with_room(table: Ints, rows: int, columns: int) -> Ints:
    pairs = zip((rows, columns), table.shape, strict=True)
    more = [(0, needed * (needed > size)) for needed, size in pairs]
    return np.pad(table, more, constant_values=UNKNOWN) if np.any(more) else table


def letters(text: str) -> Ints:
    return np.frombuffer(normalize("NFD", text).encode("utf-32-le", "replace"), "<u4").astype(
        np.int64
    )


class Pieces:
    """`symbols` are all the segments that an input can have. The last constraint forbids."""

    def __init__(self, transducer: Transducer, symbols: Iterable[Segment]) -> None:
        self._transducer = transducer
        self._symbols = _Numbered(dict.fromkeys([*EDGE_FORM, *symbols]))
        self._lefts = _Numbered[Left]([transducer.start])
        self._layers = _Numbered[tuple[Right, tuple[_State, ...]]]([(transducer.end, ((0, 0, 0),))])
        self._passed = _Numbered[frozenset[tuple[str, int]]]([frozenset()])
        self._numbers: dict[Hashable, int] = {}  # of the blocks
        self._blocks, self._arcs = Growing(4), Growing(4)
        count = len(self._symbols.items)
        unknown = np.full((1, count), UNKNOWN), np.full((1, 1), UNKNOWN)
        self.arrays = Blocks(*unknown, self._blocks.array, self._arcs.array)
        spelled = [letters(spell([symbol])) for symbol in self._symbols.items]
        self.spellings = (
            Spelling(np.arange(count + 1), np.arange(count)),
            Spelling(np.cumsum([0, *map(len, spelled)]), np.concatenate(spelled)),
        )
        """As an input to another stratum, and as an overt form."""

    def symbols(self, form: Form) -> Ints:
        return np.array([*map(self._symbols.numbers.__getitem__, form)], np.int64)

    def form(self, symbols: Iterable[int]) -> Form:
        return tuple([self._symbols.items[symbol] for symbol in symbols if symbol != SILENT])

    def spell(self, symbols: Iterable[int]) -> str:
        return spell(self.form(symbols))

    def parses(self, arcs: Ints, overt: str) -> Ints:
        """The part of a lattice that spells an overt form."""
        return lattices.spelling_out(arcs, letters(overt), self.spellings[1])

    def lattice(self, symbols: Ints, name: str) -> Ints:
        """The arcs for an input, which errors call `name`."""
        if len(symbols) > LONGEST + 2:
            raise error("too-large", f"{name} has more than {LONGEST} segments.", "Insert less.")
        if not len(arcs := lattices.assembled(symbols, self.arrays)):
            self._build(symbols.tolist(), name)
            arcs = lattices.assembled(symbols, self.arrays)
        return arcs

    def _build(self, symbols: Sequence[int], name: str) -> None:
        """Each entry is made only after the arrays have room for all that it leads to."""
        lefts, layer = [0], 0
        for symbol in symbols:
            if (left := self.arrays.left.item(lefts[-1], symbol)) == UNKNOWN:
                own = self._transducer.left(
                    self._lefts.items[lefts[-1]], self._symbols.items[symbol]
                )
                left = self._lefts.add(own)
                self._make_room().left[lefts[-1], symbol] = left
            lefts.append(left)
        for left in lefts[:0:-1]:
            if (block := self.arrays.block.item(layer, left)) == UNKNOWN:
                block = self._block(layer, self._lefts.items[left], name)
                self._make_room().block[layer, left] = block
            layer = self._blocks.array.item(block, lattices.LAYER)

    def _make_room(self) -> Blocks:
        lefts, layers = len(self._lefts.items), len(self._layers.items)
        left, block = (
            _with_room(self.arrays.left, lefts, 0),
            _with_room(self.arrays.block, layers, lefts),
        )
        self.arrays = Blocks(left, block, self._blocks.array, self._arcs.array)
        return self.arrays

    def _block(self, layer: int, left: Left, name: str) -> int:
        right, states = self._layers.items[layer]
        own, gap, further = self._transducer.sites_at(left, right)
        if (key := (states, own, gap, further, left.previous is None)) not in self._numbers:
            arcs: list[tuple[int, int, int, int]] = []
            first = 0
            for site in (own, gap) if gap[1:] else (own,):
                if len(states) * len(site) > MOST_IN_A_BLOCK or self._arcs.length > MOST_ARCS:
                    message = f"The constraints have too much to keep track of in {name}."
                    remedy = "Use fewer or shorter patterns, or fewer operations."
                    raise error("too-large", message, remedy)
                following = self._across(site, states, first, arcs, last=left.previous is None)
                first, states = first + len(states), following
            if not states:
                raise all_forbidden(name)
            start = self._arcs.extend(arcs)
            row = start, start + len(arcs), first, self._layers.add((further, states))
            self._numbers[key] = self._blocks.extend([row])
        return self._numbers[key]

    def _across(
        self,
        site: Site,
        states: Sequence[_State],
        first: int,
        arcs: list[tuple[int, int, int, int]],
        *,
        last: bool,
    ) -> tuple[_State, ...]:
        """Add the arcs of a site, from `states` whose nodes begin at `first`; give the next."""
        transducer, ways = self._transducer, []
        most = transducer.most_changes
        offered = {(new.output, marks) for new, marks in site[1:] if new}
        for n, (segment, unfaithful) in enumerate(site):
            output = segment and segment._replace(input=segment.output)
            symbol = self._symbols.numbers.get(output, SILENT) if output else SILENT
            for source, (state, changes, passed) in enumerate(states, first):
                marks, own = 0, self._passed.items[passed]
                if not segment:
                    passed = self._passed.add(own | offered) * transducer.surface_only
                elif segment.input == ABSENT and (segment.output, unfaithful) in own:
                    continue
                else:
                    state, marks = transducer.markedness.step(state, segment)
                    passed *= segment.output == ABSENT
                changes += n > 0 and most is not None
                if changes <= (most or 0) and not marks >> transducer.size - 1:
                    target = (0, 0, 0) if last else (state, changes, passed)
                    ways.append((source, target, symbol, marks | unfaithful))
        # In an order that does not depend on which words came first, or results would.
        following = sorted(
            {state for _, state, _, _ in ways},
            key=lambda state: (state[:2], sorted(self._passed.items[state[2]])),
        )
        nodes = {state: node for node, state in enumerate(following, first + len(states))}
        arcs += ((source, nodes[state], symbol, marks) for source, state, symbol, marks in ways)
        return tuple(following)
