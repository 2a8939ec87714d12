"""Which values of a word's lexical features its overt form rules out, whatever the ranking.

Where GEN cannot change a segment, the underlying one is heard. Knowing that spares a tableau for
each combination of such features. All the word's underlying forms are taken at once, as a row of
columns that each hold what could stand there at any stage. That allows too much, never too little.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import zip_longest

from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE, MAIN, STRESS_MARKS
from phonolearn.phonology.operations import Rule
from phonolearn.phonology.patterns import Item
from phonolearn.phonology.segments import decomposed
from phonolearn.phonology.spelling import Slots
from phonolearn.phonology.system import System
from phonolearn.theories.phonology import Phonology


@dataclass
class _Column:
    held: set[str]
    is_gap: bool = False  # then it holds any number of inserted segments
    rules: list[Rule] = field(default_factory=list)  # those whose context may be met here

    def reached(self, segments: Iterable[str]) -> set[str]:
        """All that these segments can become here, themselves included."""
        found = list(segments)
        for segment in found:
            for rule in self.rules if self.is_gap or segment != ABSENT else ():
                found += [new for new in rule.results(segment) if new not in found]
        return set(found)


type _Way = list[tuple[_Column, str]]
"""One filler of a slot: what it puts in each of the slot's columns."""


def possible_fillers(
    phonology: Phonology, morphemes: Sequence[Slots], overt: str
) -> list[list[int]] | None:
    """For each slot in turn, the fillers that might yield `overt`; None if it cannot tell."""
    system = phonology.system
    marked = (
        phonology.spelling.letters_of(overt) != decomposed(overt) or STRESS_MARKS[MAIN] in overt
    )
    if system.general or marked or not system.transducer.independent:
        return None
    columns, slots, is_slot = [_Column({EDGE})], [], []

    def add(fillers: Sequence[Sequence[str]], *, counts: bool) -> None:
        ways: list[_Way] = [[] for _ in fillers]
        for segments in zip_longest(*fillers, fillvalue=ABSENT):
            gap, column = _Column({ABSENT}, is_gap=True), _Column(set(segments))
            columns.extend((gap, column))
            for way, segment in zip(ways, segments, strict=True):
                way += (gap, ABSENT), (column, segment)
        slots.append(ways)
        is_slot.append(counts)

    for n, morpheme in enumerate(morphemes, 1):
        if (split := phonology.spelling.split_slots(morpheme)) is None:
            return None
        for fillers in split:
            if any(own[0] in STRESS_MARKS for filler in fillers for own in filler):
                return None
            add(fillers, counts=True)
        add([[EDGE if n == len(morphemes) else BOUNDARY]], counts=False)
        if phonology.framework == "stratal":  # a stem's edge, before its affixes join
            columns[-1].held.add(EDGE)
    _apply(system, columns)

    heard, places = decomposed(overt), [{0}]
    spellings = [[_spelling(way) for way in ways] for ways in slots]
    for ways in spellings:
        places.append({end for way in ways for end in _ends(way, heard, places[-1])})
    possible, wanted = [], {len(heard)}
    for ways, starts in zip(spellings[::-1], places[-2::-1], strict=True):
        fitting = [{s for s in starts if _ends(way, heard, {s}) & wanted} for way in ways]
        possible.append([n for n, own in enumerate(fitting) if own])
        wanted = set().union(*fitting)
    return [fillers for fillers, counts in zip(possible[::-1], is_slot, strict=True) if counts]


def _apply(system: System, columns: list[_Column]) -> None:
    """Give each column the rules that may apply in it, until none can feed another."""
    growing, follows = True, partial(_may_follow, cache(system.notation.admits))
    while growing:
        growing = False
        for n, column in enumerate(columns):
            changeable = column.held if column.is_gap else column.held - {ABSENT}
            for rule in system.rules:
                if (
                    any(map(rule.results, changeable))
                    and rule not in column.rules
                    and follows(rule.context.left[::-1], columns[: n + column.is_gap][::-1])
                    and follows(rule.context.right, columns[n + (not column.is_gap) :])
                ):
                    column.rules.append(rule)
                    column.held, growing = column.reached(column.held), True


def _may_follow(
    admits: Callable[[Item, str], bool], items: Sequence[Item], columns: Sequence[_Column]
) -> bool:
    """Whether the columns could begin with the items."""
    places = {0}
    for item in items:
        starts, ends = list(places), set(places if item.repeat else ())
        for start in starts:
            for n in range(start, len(columns)):
                end = n + (not columns[n].is_gap)
                if end not in ends and any(admits(item, x) for x in columns[n].held):
                    ends.add(end)
                    starts += [end] * (item.repeat == "*")
                if columns[n].held.isdisjoint((ABSENT, BOUNDARY)) and not item.tier:
                    break
        places = ends
    return bool(places)


def _spelling(way: _Way) -> list[tuple[set[str], bool]]:
    """What each column may sound as, and whether it may do so again and again."""
    silent = dict.fromkeys((ABSENT, BOUNDARY, EDGE), "")
    return [({silent.get(s, s) for s in c.reached([segment])}, c.is_gap) for c, segment in way]


def _ends(spelling: Sequence[tuple[set[str], bool]], heard: str, places: set[int]) -> set[int]:
    """Where in `heard` a spelling could end, if it begins at one of `places`."""
    for sounds, repeats in spelling:
        starts, places = list(places), set()
        for start in starts:
            ends = {start + len(s) for s in sounds if heard.startswith(s, start)} - places
            places |= ends
            starts += ends if repeats else ()
    return places
