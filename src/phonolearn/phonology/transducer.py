"""GEN and CON as one machine: what may happen at each place of an input, and what that violates.

Contexts are about the input, so they settle each place's edits and their faithfulness marks
beforehand. Prosody and markedness are about the candidate, which is read from right to left. A set
of contexts is an integer with a bit for each; `marking` describes the marks.
"""

from collections.abc import Hashable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from phonolearn.phonology.automata import Automaton
from phonolearn.phonology.constraints import Counted, Faithfulness
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE, SIGNS, Form, Segment
from phonolearn.phonology.marking import Marker, Memory
from phonolearn.phonology.operations import CHANGE, FUSION, SWAP, Context, Rule
from phonolearn.phonology.patterns import Notation
from phonolearn.phonology.prosody import Parser, ParserState

START, DEAD = 0, -1  # states
# Two segments change together in two or three places. The later one is first held back. Then the
# earlier one fuses with it, or stands as it is and owes it to the gap on its left.
FREE, HELD, OWED, WHATEVER = range(4)


class Edit(NamedTuple):
    segment: Segment | None  # None for a gap that stays empty, or a segment that is held
    marks: int = 0  # of faithfulness
    change: bool = False
    needs: int = FREE
    leaves: int = FREE


EMPTY = Edit(None, needs=WHATEVER)


class Site:
    """The edits at a segment, or at the gap before it. Equal sites are one object."""

    def __init__(self, edits: tuple[Edit, ...]) -> None:
        self.edits = edits
        self.changes = sum(edit.change for edit in edits)
        self.sounds = len(
            {segment and segment.output for segment, *_, leaves in edits if leaves == FREE}
        )
        """How many edits there are if prosody is left aside."""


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
    segment: Segment | None = None  # the next one, if two can change together
    beyond: int = 0  # the contexts whose right side holds after that


class _Faithful(NamedTuple):
    mark: int
    constraint: Faithfulness
    needed: list[int]  # contexts, for each of its rules


class Transducer:
    """With `chain`, one segment may undergo several operations, which counts as one change."""

    def __init__(
        self,
        notation: Notation,
        parser: Parser,
        rules: Sequence[Rule],
        constraints: Sequence[Counted],
        *,
        most_changes: int | None,
        chain: bool,
    ) -> None:
        self._notation, self.parser = notation, parser
        self.most_changes, self._chain = most_changes, chain
        self.marker = Marker(notation, constraints, fusion=any(r.kind == FUSION for r in rules))
        self.columns = self.marker.columns[: len(constraints)]
        self._lefts = Automaton(notation, backwards=False)
        self._rights = Automaton(notation, backwards=True)
        self._contexts = 0
        self._rules = [(r, self._context(r.context)) for r in rules if r.kind == CHANGE]
        self._pairs = [(r, self._context(r.context)) for r in rules if r.kind != CHANGE]
        self._faithfulness = []
        for mark, constraint in self.marker.faithfulness:
            shared = self._context(constraint.context)
            needed = [shared | self._context(rule.context) for rule in constraint.rules]
            self._faithfulness.append(_Faithful(mark, constraint, needed))
        self.start, self.end = Left(0, self._lefts.always), Right(0, self._rights.always)
        self.independent = not (parser.active or self._pairs)
        """Whether any edit at one site goes with any at another."""
        self.states: list[tuple[Memory, ParserState, int]] = [
            (self.marker.start, ParserState(), FREE)
        ]
        self._numbers = {self.states[START]: START}
        self._steps: dict[tuple[int, Edit], tuple[int, int]] = {}
        self._next_left: dict[tuple[Left, Segment], Left] = {}
        self._sites_at: dict[tuple[Left, Right], tuple[Site, Site, Right]] = {}
        self._sites: dict[tuple[Edit, ...], Site] = {}
        self._edits: dict[tuple[Segment, tuple[str, ...], int], tuple[Edit, ...]] = {}

    def _context(self, context: Context) -> int:
        if not any(context):
            return 0
        self._contexts += 1
        self._lefts.add(context.left, flag := 1 << self._contexts - 1)
        self._rights.add(context.right, flag)
        return flag

    def step(self, state: int, edit: Edit) -> tuple[int, int]:
        """The state before an edit, or DEAD if it cannot stand here; and all its marks."""
        if (known := self._steps.get((state, edit))) is None:
            known = self._steps[state, edit] = self._step(*self.states[state], edit)
        return known

    def _step(
        self, memory: Memory, parsing: ParserState, pending: int, edit: Edit
    ) -> tuple[int, int]:
        segment, marks, _, needs, leaves = edit
        if needs not in (pending, WHATEVER):
            return DEAD, 0
        if segment:
            if not (parsed := self.parser.step(parsing, segment)):
                return DEAD, 0
            (memory, marks), parsing = self.marker.step(memory, segment, marks), parsed
        state = memory, parsing, pending if needs == WHATEVER else leaves
        if state not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
        return self._numbers[state], marks

    def kind(self, edit: Edit) -> Hashable:
        """The same for edits that lead to the same states, and add the same to their marks."""
        segment = edit.segment
        seen = segment and (self.parser.kind(segment), self.marker.kind(segment))
        return seen, edit.marks & self.marker.conjoined, edit.needs, edit.leaves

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

    def sites(self, form: Form) -> list[Site]:
        """From right to left."""
        sites: list[Site] = []
        right = self.end
        for left in reversed(self.lefts(form)):
            site, gap, right = self.sites_at(left, right)
            sites += site, gap
        return sites

    def sites_at(self, left: Left, right: Right) -> tuple[Site, Site, Right]:
        """The sites of a segment and of the gap before it, and what is to the right of that."""
        if (known := self._sites_at.get((left, right))) is None:
            assert left.segment
            segment, further = left.segment, Right(*self._rights.step(right.state, left.segment))
            holds = left.before & right.holds
            here = self._changed(segment, self._outputs(segment.input, holds), holds)
            gap = (EMPTY, *self._insertions(left, right, further))
            if self._pairs and segment.input == BOUNDARY:
                here = (here[0]._replace(needs=WHATEVER),)
                further = further._replace(segment=right.segment, beyond=right.beyond)
            elif self._pairs and segment.input != EDGE:
                together, owed = self._together(left, right)
                here, gap = (*here, *together), (*gap, *owed)
                if any(self._notation.admits(r.sources[1], segment.input) for r, _ in self._pairs):
                    here += (Edit(None, leaves=HELD),)
                    further = further._replace(segment=segment, beyond=right.holds)
            known = self._sites_at[left, right] = self._site(here), self._site(gap), further
        return known

    def _site(self, edits: tuple[Edit, ...]) -> Site:
        if edits not in self._sites:
            self._sites[edits] = Site(edits)
        return self._sites[edits]

    def _outputs(self, segment: str, holds: int) -> tuple[str, ...]:
        reached = {segment: None}
        rules = [rule for rule, needed in self._rules if _met(needed, holds)]
        queue = [segment]
        for source in queue:
            for rule in rules if source != ABSENT else ():
                new = [x for x in rule.results(source) if x not in reached]
                reached |= dict.fromkeys(new)
                if self._chain:
                    queue += new
        return tuple(reached)

    def _insertions(self, left: Left, right: Right, further: Right) -> tuple[Edit, ...]:
        if left.previous is None or not (following := left.segment):
            return ()
        holds = left.before & further.holds
        # The two sides of a boundary are one place: of the two, take the right.
        beyond = left.after & right.holds if following.input == BOUNDARY else None
        inserted = dict.fromkeys(
            segment
            for rule, needed in self._rules
            if _met(needed, holds) and (beyond is None or not _met(needed, beyond))
            for segment in rule.results(ABSENT)
        )
        morpheme = left.previous if following.input in SIGNS else following.morpheme
        return self._changed(Segment(ABSENT, ABSENT, morpheme), tuple(inserted), holds)

    def _changed(self, source: Segment, outputs: tuple[str, ...], holds: int) -> tuple[Edit, ...]:
        if (known := self._edits.get((source, outputs, holds))) is None:
            known = self._edits[source, outputs, holds] = tuple(
                Edit(parsed, self.unfaithful(parsed, holds), output != source.input)
                for output in outputs
                for parsed in self.parser.parses(source._replace(output=output))
            )
        return known

    def _together(self, left: Left, right: Right) -> tuple[list[Edit], list[Edit]]:
        """What a segment may do with the next one, which is held; and what its gap then gets."""
        first, second, parses = left.segment, right.segment, self.parser.parses
        edits: dict[Edit, None] = {}
        owed: list[Edit] = []
        holds = left.before & right.beyond
        for rule, needed in self._pairs:
            if not (first and second and _met(needed, holds)):
                continue
            fused = (
                first._replace(accent=first.accent or second.accent)
                if rule.kind == FUSION
                else first
            )
            for output in rule.results(first.input, second.input):
                for parsed in parses(fused._replace(output=output)):
                    other = second._replace(output=output, prosody=parsed.prosody)
                    marks = self.unfaithful(parsed, holds, rule.kind, other)
                    if rule.kind == FUSION:
                        marks += self.unfaithful(parsed, left.before & right.holds)
                        marks += self.unfaithful(other, left.after & right.beyond)
                    leaves = OWED if rule.kind == SWAP else FREE
                    edits[Edit(parsed, marks, True, HELD, leaves)] = None
                if rule.kind == SWAP:
                    owed = [Edit(parsed, needs=OWED) for parsed in parses(second)]
        return list(edits), owed

    def unfaithful(
        self, segment: Segment, holds: int, kind: str = CHANGE, second: Segment | None = None
    ) -> int:
        """The marks of one segment's change, or of what it does together with a `second`."""
        if segment.output == segment.input and not second:
            return 0
        places, marks = (segment, second) if second else (segment,), 0
        sounds = (*(place.input for place in places), segment.output)
        deleted = segment.output == ABSENT
        for mark, (rules, _, position, morphemes), needed in self._faithfulness:
            counts = (
                rule.marks(*sounds)
                for rule, contexts in zip(rules, needed, strict=True)
                if rule.kind == kind and _met(contexts, holds)
            )
            if (count := max(counts, default=0)) and all(
                place.morpheme in (morphemes or [place.morpheme])
                and all(
                    self._notation.matches(x._replace(underlying=x.underlying or deleted), place)
                    for x in position
                )
                for place in places
            ):
                marks += mark * count
        return marks

    def holding(self, form: Form) -> list[int]:
        """The contexts that hold at each place of a form, be it an input or a candidate."""
        holds, right = [], self.end
        lefts = self.lefts(tuple(x._replace(output=x.input) for x in form if x.input != ABSENT))
        for place in reversed(form):
            if place.input == ABSENT:
                holds.append(lefts[-1].after & right.holds)
            else:
                holds.append((left := lefts.pop()).before & right.holds)
                right = self.sites_at(left, right)[2]
        return holds[::-1]

    def ways(self, sites: Sequence[Site]) -> int:
        """How many ways there are through some sites, even those that are not well formed."""
        if self.most_changes is None:
            return prod([len(site.edits) for site in sites])
        ways = [1] + [0] * self.most_changes
        for site in (site for site in sites if site.edits[1:]):
            same = len(site.edits) - site.changes
            ways = [a * same + b * site.changes for a, b in zip(ways, [0, *ways], strict=False)]
        return sum(ways)

    def origins(self, form: Form) -> Iterator[tuple[int, str]]:
        """GEN backwards: each place, with each other segment that could have stood there."""
        segments = self._notation.inventory.segments
        for n, (place, holds) in enumerate(zip(form, self.holding(form), strict=True)):
            if place.output in SIGNS:
                continue
            rules = [rule for rule, needed in self._rules if _met(needed, holds)]
            sources = [place.output]
            for result in sources:
                for rule in rules:
                    sources += (
                        x for x in segments if result in rule.results(x) if x not in sources
                    )
            if any(place.output in rule.results(ABSENT) for rule in rules):
                sources.append(ABSENT)
            yield from ((n, source) for source in sources[1:])


def _met(needed: int, holds: int) -> bool:
    return not needed & ~holds
