"""Many patterns as one deterministic automaton, which is built as far as forms lead it.

Each item of a pattern is a position, as in Glushkov's construction, and a set of positions is an
integer with a bit for each. Read backwards, the automaton says at each segment which patterns
*begin* there, and so counts overlapping violations without looking ahead.
"""

from collections import defaultdict
from collections.abc import Sequence

from phonolearn.data.bits import members
from phonolearn.phonology.forms import BOUNDARY, Segment
from phonolearn.phonology.patterns import Item, Notation


class Automaton:
    """It starts in state 0. Add all the patterns before the first `step`."""

    def __init__(self, notation: Notation, *, backwards: bool) -> None:
        self._notation, self._backwards = notation, backwards
        # The positions of each item, and of the places that it looks past: with boundaries or not.
        self._positions = defaultdict[tuple[Item, bool | None], int](int)
        self._follow: list[int] = []
        self._entries = 0
        self._exits: list[tuple[int, int, int]] = []  # positions, flag, unless it fits these
        self.always = 0
        """The flags of the patterns that match where there is nothing."""
        self._fitting: dict[Segment, int] = {}

    def _position(self, item: Item, *, past: bool | None = None) -> int:
        plain = item._replace(repeat="", braced=False)
        plain = plain if past is None else plain._replace(terms=(), morphemes=None)
        self._positions[plain, past] |= (position := 1 << len(self._follow))
        self._follow.append(0)
        return position

    def _link(self, earlier: int, later: int) -> None:
        sources, targets = (later, earlier) if self._backwards else (earlier, later)
        for position in members(sources):
            self._follow[position] |= targets

    def add(self, items: Sequence[Item], flag: int, *, anchored: bool = False) -> None:
        """Each item may come after places that it cannot see; read forwards, so may the end.

        If `anchored`, a match begins on an item, and so is not found again from a boundary.
        """
        first = last = unseen = 0
        optional = True  # whether all the items that follow are
        if items and not self._backwards:
            first = last = self._position(items[-1], past=True)
            self._link(last, last)
        for n, item in reversed([*enumerate(items)]):
            begins = position = self._position(item)
            if n or item.repeat or not anchored:
                after_boundary = n > 0 and items[n - 1].names == (BOUNDARY,)
                begins |= (skip := self._position(item, past=not after_boundary))
                self._link(skip, begins)
                unseen = skip * (anchored and not n)
            self._link(position, first | begins * (item.repeat == "*"))
            last |= position * optional
            first, optional = begins | first * bool(item.repeat), optional and bool(item.repeat)
        entries, exits = (last, first) if self._backwards else (first, last)
        self._entries |= entries
        self._exits.append((exits, flag, unseen))
        self.always |= flag * optional

    def fitting(self, segment: Segment) -> int:
        """The positions that a segment can fill."""
        if (known := self._fitting.get(segment)) is None:
            notation = self._notation
            known = self._fitting[segment] = sum(
                positions
                for (item, past), positions in self._positions.items()
                if (
                    notation.matches(item, segment)
                    if past is None
                    else notation.looks_past(item, segment, boundaries=past)
                )
            )
        return known

    def step(self, state: int, segment: Segment) -> tuple[int, int]:
        """The next state, and the flags of the patterns that this segment completes."""
        fitting = self.fitting(segment)
        matched, following, flags = (state | self._entries) & fitting, 0, self.always
        for position in members(matched):
            following |= self._follow[position]
        for exits, flag, unless in self._exits:
            if matched & exits and not fitting & unless:
                flags |= flag
        return following & ~self._entries, flags
