"""GEN and CON as one machine: what may happen at each place of an input, and what that violates.

Contexts are about the input, so they settle each place's options and their faithfulness marks
beforehand. Markedness is about the candidate, which is read from right to left. A set of
constraints, or of contexts, is an integer with a bit for each.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from phonolearn.data.arrays import Ints
from phonolearn.data.bits import members
from phonolearn.phonology.automata import Automaton
from phonolearn.phonology.constraints import Faithfulness, Markedness
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE, Form, Segment
from phonolearn.phonology.operations import Context, Rule

_COUNT = np.dtype("<u2")  # a candidate's marks are added up side by side in one integer


class Option(NamedTuple):
    segment: Segment | None  # None for a gap that stays empty
    marks: int = 0  # of faithfulness


Site: TypeAlias = tuple[Option, ...]
"""The options at a segment, or at the gap before it. The first is to leave it as it is."""


class Left(NamedTuple):
    """An input's segment, with all that matters of what stands to its left."""

    state: int
    after: int  # the contexts whose left side holds after it
    segment: Segment | None = None
    before: int = 0
    previous: int | None = None  # the morpheme of the segment before it, if there is one


class Right(NamedTuple):
    state: int
    holds: int  # the contexts whose right side holds


class Transducer:
    """With `chain`, one segment may undergo several operations, which counts as one change."""

    def __init__(
        self,
        rules: Sequence[Rule],
        constraints: Sequence[Markedness | Faithfulness],
        *,
        most_changes: int | None,
        chain: bool,
    ) -> None:
        self.most_changes, self._chain, self.size = most_changes, chain, len(constraints)
        self.markedness = Automaton(backwards=True)
        self._lefts, self._rights = Automaton(backwards=False), Automaton(backwards=True)
        self.surface_only = True
        """Whether markedness is blind to the input and to morphemes."""
        self._contexts = 0
        self._rules = [(rule, self._context(rule.context)) for rule in rules]
        self._faithfulness: list[tuple[int, Rule, int, frozenset[int] | None]] = []
        for k, constraint in enumerate(constraints):
            if isinstance(constraint, Markedness):
                for pattern in constraint.patterns:
                    self.markedness.add(pattern, 1 << k, anchored=True)
                    self.surface_only &= not any(x.underlying or x.morphemes for x in pattern)
                continue
            for rule in constraint.rules:
                needed = self._context(rule.context) | self._context(constraint.context)
                self._faithfulness.append((1 << k, rule, needed, constraint.morphemes))
        self.start, self.end = Left(0, self._lefts.always), Right(0, self._rights.always)
        self._next_left: dict[tuple[Left, Segment], Left] = {}
        self._sites: dict[tuple[Left, Right], tuple[Site, Site, Right]] = {}
        self._counts: dict[int, int] = {}

    def _context(self, context: Context) -> int:
        if not any(context):
            return 0
        self._contexts += 1
        self._lefts.add(context.left, flag := 1 << self._contexts - 1)
        self._rights.add(context.right, flag)
        return flag

    def left(self, left: Left, segment: Segment) -> Left:
        """The same for the next segment."""
        if (known := self._next_left.get((left, segment))) is None:
            previous = left.segment and left.segment.morpheme
            known = Left(*self._lefts.step(left.state, segment), segment, left.after, previous)
            self._next_left[left, segment] = known
        return known

    def lefts(self, form: Form) -> list[Left]:
        lefts = [self.start]
        for segment in form:
            lefts.append(self.left(lefts[-1], segment))
        return lefts[1:]

    def sites_at(self, left: Left, right: Right) -> tuple[Site, Site, Right]:
        """The sites of a segment and of the gap before it, and what is to the right of that."""
        if (known := self._sites.get((left, right))) is None:
            assert left.segment
            own, further = left.segment, Right(*self._rights.step(right.state, left.segment))
            holds = left.before & right.holds
            changes = self._options(own, self._changes(own.input, holds), holds)
            gap: Site = (Option(None),)
            if left.previous is not None:
                holds = left.before & further.holds
                # The two sides of a boundary are one place: of the two, take the right.
                beyond = left.after & right.holds if own.input == BOUNDARY else None
                inserted = [
                    segment
                    for rule, needed in self._rules
                    if _met(needed, holds) and (beyond is None or not _met(needed, beyond))
                    for segment in rule.changes.get(ABSENT, ())
                ]
                morpheme = left.previous if own.input in (EDGE, BOUNDARY) else own.morpheme
                gap += self._options(Segment(ABSENT, ABSENT, morpheme), inserted, holds)
            known = self._sites[left, right] = changes, gap, further
        return known

    def _changes(self, segment: str, holds: int) -> list[str]:
        reached = [segment]
        for source in reached if self._chain else reached[:]:
            for rule, needed in self._rules if source != ABSENT else ():
                reached += (
                    x
                    for x in rule.changes.get(source, ())
                    if _met(needed, holds) and x not in reached
                )
        return reached

    def _options(self, source: Segment, outputs: Sequence[str], holds: int) -> Site:
        segments = (source._replace(output=output) for output in dict.fromkeys(outputs))
        return tuple(Option(segment, self._unfaithful(segment, holds)) for segment in segments)

    def _unfaithful(self, segment: Segment, holds: int) -> int:
        marks = 0
        for flag, rule, needed, morphemes in self._faithfulness:
            changed = segment.output in rule.changes.get(segment.input, ())
            if (
                changed
                and _met(needed, holds)
                and segment.morpheme in (morphemes or [segment.morpheme])
            ):
                marks |= flag
        return marks

    def sites(self, form: Form) -> list[Site]:
        """From right to left."""
        sites: list[Site] = []
        right = self.end
        for left in reversed(self.lefts(form)):
            own, gap, right = self.sites_at(left, right)
            sites += own, gap
        return sites

    def _holding(self, form: Form) -> list[int]:
        """The contexts that hold at each segment of an input."""
        holds, right = [], self.end
        for left in reversed(self.lefts(form)):
            holds.append(left.before & right.holds)
            right = self.sites_at(left, right)[2]
        return holds[::-1]

    def count(self, sites: Sequence[Site]) -> int:
        """How many ways there are through some sites."""
        if self.most_changes is None:
            return prod(map(len, sites))
        ways = [1] + [0] * self.most_changes
        for others in filter(None, (len(site) - 1 for site in sites)):
            ways = [same + fewer * others for same, fewer in zip(ways, [0, *ways], strict=False)]
        return sum(ways)

    def candidates(self, sites: Sequence[Site]) -> tuple[list[Form], Ints]:
        """The unchanged form, then all others in order of their number of changes; their marks."""
        most = len(sites) if self.most_changes is None else self.most_changes
        rows: list[tuple[int, int, int, int, Form]] = [(0, 0, 0, 0, ())]
        for options in self._stretches(sites):
            states, longer = {row[2] for row in rows}, []
            for n, (form, own) in enumerate(options):
                change, read = n > 0, {state: self._read(state, form, own) for state in states}
                for changes, where, state, marks, rest in rows:
                    if changes + change <= most:
                        state, more = read[state]
                        longer.append(
                            (changes + change, 2 * where + change, state, marks + more, form + rest)
                        )
            rows = longer
        rows.sort(key=lambda row: row[:2])
        return [row[4] for row in rows], self._unpacked([row[3] for row in rows])

    def _stretches(self, sites: Sequence[Site]) -> Iterator[list[tuple[Form, int]]]:
        """Each site that has a choice, with the unchanging segments to its right."""
        fixed: list[Segment] = []
        for n, site in enumerate(sites, 1):
            if site[1:] or n == len(sites):
                rest = tuple(reversed(fixed))
                yield [((segment, *rest) if segment else rest, marks) for segment, marks in site]
                fixed.clear()
            elif site[0].segment:
                fixed.append(site[0].segment)

    def _read(self, state: int, form: Form, marks: int = 0) -> tuple[int, int]:
        """The state before a stretch, and its marks side by side, added to those given."""
        step, counts = self.markedness.step, self._counted(marks)
        for segment in reversed(form):
            state, marks = step(state, segment)
            counts += marks and self._counted(marks)
        return state, counts

    def _counted(self, marks: int) -> int:
        if marks not in self._counts:
            self._counts[marks] = sum(1 << 8 * _COUNT.itemsize * k for k in members(marks))
        return self._counts[marks]

    def _unpacked(self, counts: Sequence[int]) -> Ints:
        packed = b"".join([own.to_bytes(_COUNT.itemsize * self.size, "little") for own in counts])
        return np.frombuffer(packed, _COUNT).reshape(len(counts), self.size).astype(np.int64)

    def marks(self, form: Form, candidates: Sequence[Form]) -> Ints:
        """(candidates, constraints), for candidates of `form` in which nothing is inserted."""
        counts, holding = [], self._holding(form)
        for candidate in candidates:
            changed = (
                pair
                for pair in zip(candidate, holding, strict=True)
                if pair[0].output != pair[0].input
            )
            unfaithful = sum(self._counted(self._unfaithful(*pair)) for pair in changed)
            counts.append(self._read(0, candidate)[1] + unfaithful)
        return self._unpacked(counts)

    def markedness_of(self, forms: Sequence[Form]) -> Ints:
        return self._unpacked([self._read(0, form)[1] for form in forms])

    def origins(self, form: Form) -> Iterator[tuple[int, str]]:
        """GEN backwards: each place, with each other segment that could have stood there."""
        for n, (own, holds) in enumerate(zip(form, self._holding(form), strict=True)):
            rules = [rule.changes for rule, needed in self._rules if _met(needed, holds)]
            sources = [own.output]
            for result in sources:
                for changes in rules:
                    sources += (
                        x
                        for x, new in changes.items()
                        if result in new and x not in (*sources, ABSENT)
                    )
            sources += [ABSENT] * any(own.output in changes.get(ABSENT, ()) for changes in rules)
            yield from ((n, source) for source in sources[1:])


def _met(needed: int, holds: int) -> bool:
    return not needed & ~holds
