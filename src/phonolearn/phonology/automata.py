"""Many patterns as one deterministic automaton, which is built as far as forms lead it.

Each item of a pattern is a position, as in Glushkov's construction, and a set of positions is an
integer with a bit for each. Read backwards, the automaton says at each segment which patterns
*begin* there, and so counts overlapping violations without looking ahead.
"""

from collections.abc import Sequence

from phonolearn.data.bits import members
from phonolearn.phonology.forms import ABSENT, BOUNDARY, Segment
from phonolearn.phonology.patterns import Item


def _matches(item: Item, segment: Segment) -> bool:
    own = segment.input if item.underlying else segment.output
    return own in item.members and (item.morphemes is None or segment.morpheme in item.morphemes)


def _unseen(item: Item, *, boundaries: bool = True) -> Item:
    """What an item looks past: a boundary, or a place with no segment at the item's level."""
    return Item((ABSENT, BOUNDARY)[: 1 + boundaries], underlying=item.underlying)


class Automaton:
    """It starts in state 0. Add all the patterns before the first `step`."""

    def __init__(self, *, backwards: bool) -> None:
        self._backwards = backwards
        self._items: list[Item] = []  # by position
        self._follow: list[int] = []
        self._entries = 0
        self._exits: list[tuple[int, int, Item | None]] = []  # positions, flag, unless it is this
        self.always = 0
        """The flags of the patterns that match where there is nothing."""
        self._steps: dict[tuple[int, Segment], tuple[int, int]] = {}

    def _position(self, item: Item) -> int:
        self._items.append(item)
        self._follow.append(0)
        return 1 << len(self._items) - 1

    def _link(self, earlier: int, later: int) -> None:
        sources, targets = (later, earlier) if self._backwards else (earlier, later)
        for position in members(sources):
            self._follow[position] |= targets

    def add(self, items: Sequence[Item], flag: int, *, anchored: bool = False) -> None:
        """Each item may come after places that it cannot see; read forwards, so may the end.

        If `anchored`, a match begins on an item, and so is not found again from a boundary.
        """
        first = last = 0
        optional = True  # whether all the items that follow are
        if items and not self._backwards:
            first = last = self._position(_unseen(items[-1]))
            self._link(last, last)
        for n, item in reversed([*enumerate(items)]):
            begins = own = self._position(item)
            if n or item.repeat or not anchored:
                after_boundary = n > 0 and items[n - 1].members == (BOUNDARY,)
                begins |= (skip := self._position(_unseen(item, boundaries=not after_boundary)))
                self._link(skip, begins)
            self._link(own, first | begins * (item.repeat == "*"))
            last |= own * optional
            first, optional = begins | first * bool(item.repeat), optional and bool(item.repeat)
        entries, exits = (last, first) if self._backwards else (first, last)
        self._entries |= entries
        self._exits.append(
            (exits, flag, _unseen(items[0]) if anchored and items[0].repeat else None)
        )
        self.always |= flag * optional

    def step(self, state: int, segment: Segment) -> tuple[int, int]:
        """The next state, and the flags of the patterns that this segment completes."""
        if (known := self._steps.get((state, segment))) is None:
            matched, following, flags = 0, 0, self.always
            for position in members(state | self._entries):
                if _matches(self._items[position], segment):
                    matched |= 1 << position
                    following |= self._follow[position]
            for exits, flag, unless in self._exits:
                if matched & exits and not (unless and _matches(unless, segment)):
                    flags |= flag
            known = self._steps[state, segment] = following & ~self._entries, flags
        return known
