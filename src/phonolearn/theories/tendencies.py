"""What a lexicon suggests about the underlying form of a stem that is heard in only some words.

A heard stem is a row of *places*: its segments, and the gaps around them. Each place's source is
guessed from like places in the known stems, as Dutch speakers guess the voicing of a new stem's
last consonant (Ernestus & Baayen 2003). The model is our own.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from heapq import heappop, heappush
from itertools import product
from math import inf, log, prod
from typing import NamedTuple

from phonolearn.data.words import Observation
from phonolearn.phonology.alignment import GAP, aligned, distance
from phonolearn.phonology.forms import EDGE, unchanged
from phonolearn.theories.lexicon import WithLexicon, morpheme_names, stem_of
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.sources import accents

type Row = tuple[str, ...]
type Frame = tuple[Row, Row]
"""What stands before a stem and after it: morphemes, or segments."""

STRENGTHS = (inf, 8.0, 2.0)  # how many stems it takes for the segment before to count for half
UNSEEN = 1e-3  # the weight of a source that nothing suggests


class Place(NamedTuple):
    sound: str  # "" for a gap
    where: str  # initial, medial or final
    before: str


def places(stem: Row) -> list[Place]:
    row = [x for sound in stem for x in ("", sound)] + [""]
    before = [x for sound in (EDGE, *stem) for x in (sound, sound)]
    return [
        Place(x, "final" if n >= len(row) - 2 else "initial" if n < 2 else "medial", before[n])
        for n, x in enumerate(row)
    ]


class _Guesses:
    """Counts at three levels, each smoothed towards the one before."""

    def __init__(self, owner: Tendencies, events: Sequence[tuple[Place, str]]) -> None:
        self._owner, self._events = owner, events
        self._counts = defaultdict[Hashable, Counter[Hashable]](Counter)
        for place, source in events:
            for level in self._levels(place):
                self._counts[level][owner.change(source, place.sound)] += 1

    def _levels(self, place: Place) -> tuple[Hashable, ...]:
        changes = frozenset(self._owner.change(x, place.sound) for x in self._owner.options(place))
        return (changes, place.where), place[:2], place

    @cached_property
    def _strength(self) -> float:
        """The one that best predicts each known stem from the others."""
        events = Counter(own for own in self._events if self._owner.options(own[0])[1:])
        return max(
            STRENGTHS,
            key=lambda x: sum(n * log(self._chance(*own, x, 1)) for own, n in events.items()),
        )

    def _chance(self, place: Place, source: str, strength: float, without: int = 0) -> float:
        options, change = self._owner.options(place), self._owner.change(source, place.sound)
        if source not in options:
            return UNSEEN
        chance = 1 / len(options)
        for level, weight in zip(self._levels(place), (1, 1, strength), strict=True):
            if weight < inf:
                own = self._counts[level]
                chance = (own[change] - without + weight * chance) / (
                    own.total() - without + weight
                )
        return chance

    def chance(self, place: Place, source: str) -> float:
        return self._chance(place, source, self._strength)


class Tendencies:
    """`forms` gives the underlying forms that the data leave open for each morpheme."""

    def __init__(
        self,
        lexicon: WithLexicon,
        words: Iterable[Observation],
        forms: Mapping[str, Sequence[str]],
        affixes: Container[str] = (),
    ) -> None:
        assert isinstance(lexicon.theory, Phonology)
        self._theory, self._forms = lexicon.theory, forms
        self._distance = cache(partial(distance, self._theory.system.inventory))
        self._split = cache(lambda form: tuple(self._theory.spelling.split(form)))
        self.options, self.change = cache(self._options), cache(self._change)
        words = list(words)
        counts = Counter(name for word in words for name in morpheme_names(word.input))
        self.affixes = defaultdict[Frame, Counter[Frame]](Counter)
        """How each frame of morphemes was heard."""
        self.frames = defaultdict[str, set[Frame]](set)
        """Those of each stem."""
        self._events = defaultdict[Frame, list[tuple[Place, str]]](list)
        for word in words:
            stem = stem_of(
                names := morpheme_names(word.input), counts, affixes or self._theory.affixes
            )
            if not all(name in forms for name in names):
                continue
            readings = [self._read(word, stem, form) for form in forms[stem]]
            frame, around, events = readings[0]
            self.affixes[frame][around] += 1
            self.frames[stem].add(frame)
            for n, event in enumerate(events):
                if all(other[n : n + 1] == [event] for _, _, other in readings):
                    self._events[frame].append(event)
        self._every = [event for own in self._events.values() for event in own]
        self._seen = {self.change(source, place.sound) for place, source in self._every}
        heard = [place for place, _ in self._every if place.sound]
        self._sounds = Counter[Hashable]([*(x[:2] for x in heard), *(x.where for x in heard)])
        self._guesses = cache(lambda x: _Guesses(self, self._events.get(x) or self._every))

    def _read(
        self, word: Observation, stem: str, form: str
    ) -> tuple[Frame, Frame, list[tuple[Place, str]]]:
        """The stem's frame, how that is heard, and the source of each place of the stem."""
        at = (names := morpheme_names(word.input)).index(stem)
        morphs = (form if name == stem else self._forms[name][0] for name in names)
        underlying = [(n, x) for n, morph in enumerate(morphs) for x in self._split(morph)]

        def cost(own: tuple[int, str] | None, heard: str | None) -> int:
            return self._distance(own[1], heard) if own and heard else GAP

        heard = self._split(word.overt)
        if [x for _, x in underlying] == [*heard]:
            pairs: Sequence[tuple[tuple[int, str] | None, str | None]] = [
                *zip(underlying, heard, strict=True)
            ]
        else:
            pairs = aligned(underlying, heard, cost)
        own = [n for n, (x, _) in enumerate(pairs) if x and x[0] == at] or [0, -1]
        before, inside, after = pairs[: own[0]], pairs[own[0] : own[-1] + 1], pairs[own[-1] + 1 :]
        found = [""]
        for source, sound in inside:
            if sound:
                found += [source[1] if source else "", ""]
            elif source:
                found[-1] += source[1]
        left, middle, right = (tuple(x for _, x in part if x) for part in (before, inside, after))
        return (
            (names[:at], names[at + 1 :]),
            (left, right),
            [*zip(places(middle), found, strict=True)],
        )

    def _change(self, source: str, sound: str) -> Hashable:
        """The same for like changes, such as d to t and b to p."""
        if not (source and sound):
            return source, sound
        inventory, (one, other) = self._theory.system.inventory, unchanged([source, sound])
        features = inventory.differences(one.output, other.output)
        values = [(x, *(inventory.value(x, own.output) for own in (one, other))) for x in features]
        unnamed = (source, sound) * (not features and one.output != other.output)
        return (*values, *unnamed, one.accent, other.accent)

    def _options(self, place: Place) -> Row:
        """What may underlie a place: itself, what GEN allows, and what is seen in like places."""
        system, sound = self._theory.system, place.sound
        if not sound:
            lost = (x for own, x in self._every if not own.sound and own.where == place.where)
            return (*dict.fromkeys(["", *lost]),)
        segment = unchanged([sound])[0]
        every = (accents(system, segment._replace(output=x)) for x in system.inventory.segments)
        found = [x for own in (*every, [""]) for x in own if self.change(x, sound) in self._seen]
        if not system.general:
            found += [
                x
                for x in system.inventory.segments
                if any(sound in rule.results(x) for rule in system.rules)
            ]
        return (*dict.fromkeys([*accents(system, segment), *found]),)

    def weight(self, word: Observation, stem: str, form: str) -> float:
        """How likely an underlying form is, by the way in which it is heard in a word."""
        frame, around, events = self._read(word, stem, form)
        chances = (self._guesses(frame).chance(*event) for event in events)
        return self._division(
            self.affixes.get(frame, Counter())[around] + UNSEEN, [x for x, _ in events]
        ) * prod(chances)

    def _division(self, count: float, stem: Sequence[Place]) -> float:
        """The weight of one way to divide a word, whose affixes were heard so `count` times."""
        heard = (place for place in stem if place.sound)
        return count * prod(
            (self._sounds[x[:2]] + 0.5) / (self._sounds[x.where] + 15) for x in heard
        )

    def _stems(self, frame: Frame, heard: Row) -> dict[Row, float]:
        """What may be left of a heard word without its affixes."""
        found = Counter[Row]()
        for (left, right), count in self.affixes.get(frame, Counter()).items():
            end = len(heard) - len(right)
            if heard[: len(left)] == left and heard[end:] == right and end > len(left):
                found[heard[len(left) : end]] += count
        if found:
            return dict(found)
        sizes = [sum(len(self._split(self._forms[name][0])) for name in side) for side in frame]
        ranges = (range(max(0, n - 1), n + 2) if n else [0] for n in sizes)
        return {heard[a : len(heard) - b]: 1 for a, b in product(*ranges) if a + b < len(heard)}

    def likeliest(self, word: Observation, stem: str) -> Iterator[tuple[str, float]]:
        """Underlying forms for a new stem, ever less likely. The grammar has yet to test them."""
        at = (names := morpheme_names(word.input)).index(stem)
        guesses, rows = self._guesses(frame := (names[:at], names[at + 1 :])), []
        queue: list[tuple[float, int, tuple[int, ...], int]] = []
        for n, (heard, count) in enumerate(self._stems(frame, self._split(word.overt)).items()):
            row = [
                [(guesses.chance(own, x), x) for x in self.options(own)] for own in places(heard)
            ]
            rows.append([sorted(own, reverse=True) for own in row])
            count = self._division(count, places(heard))
            heappush(queue, (-count * prod(max(own)[0] for own in row), n, (0,) * len(row), 0))
        while queue:
            weight, n, chosen, first = heappop(queue)
            row = rows[n]
            spelled = "".join(own[k][1] for own, k in zip(row, chosen, strict=True))
            yield "".join(map(self._theory.spelling.filler, self._split(spelled))), -weight
            for at, k in [*enumerate(chosen)][first:]:
                if row[at][k + 1 :]:
                    less = weight * row[at][k + 1][0] / row[at][k][0]
                    heappush(queue, (less, n, (*chosen[:at], k + 1, *chosen[at + 1 :]), at))
