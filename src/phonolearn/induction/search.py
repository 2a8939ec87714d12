"""The search over lexicons and strata, by the length of the whole description."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from phonolearn.induction import alternations
from phonolearn.induction.constraints import Vocabulary
from phonolearn.induction.division import Division
from phonolearn.induction.grammar import Theories, given_constraints, ways
from phonolearn.induction.rivals import Rivals, Step, gen, steps
from phonolearn.induction.selection import LISTING, Pool, Selection, Selector
from phonolearn.induction.words import Lexicon, Words
from phonolearn.inference.kernels.inducing import Bytes, Flags

KIND_OF_CHANGE, CHANGED_FEATURE, STRATUM, MOST_STRATA = 4.0, 1.0, 10.0, 3  # bits, but for the last
ROUNDS, FORMS_TAKEN, WAYS_TAKEN = 12, 4, 6  # of asking the lattice; of a tie; of one form
DIVISIONS_TRIED, LEXICONS_TRIED, MARGIN = 8, 14, 20.0
LEAST_WORK, WORK_FOR_A_BIT, MOST_WORK = 200e6, 100e3, 14e9


class Guess(NamedTuple):
    lexicon: Lexicon
    levels: frozenset[tuple[Hashable, int]] = frozenset()
    """The kinds of change that come before the others (below 0) or after them."""


class Tried(NamedTuple):
    guess: Guess
    changes: list[tuple[int, int]]
    allowed: Flags  # by GEN
    selector: Selector
    selection: Selection
    unaligned: frozenset[int]  # the words that GEN cannot give
    base: float  # the cost of all but the selection

    @property
    def cost(self) -> float:
        return self.base + self.selection.cost


class Search:
    def __init__(self, words: Words, counted: Flags, rng: np.random.Generator) -> None:
        """Only the `counted` words need be derived."""
        self.words, self.counted, self.rng, self.theories = words, counted, rng, Theories(words)
        given = given_constraints(words.paradigms.theory)
        self.pool = Pool(Vocabulary(words.sounds), given, self.theories.margins)
        self.tried: dict[Guess, Tried | None] = {}
        self._irregularity: dict[Lexicon, float] = {}

    def attempt(
        self, guess: Guess, most: float = np.inf, start: Selection | None = None
    ) -> Tried | None:
        """None if it is given up, for costing more than `most`."""
        words, sounds = self.words, self.words.sounds
        input, output, part, possible = words.mapping(guess.lexicon)
        counted = self.counted & possible
        output = np.where(counted[:, None], output, input)
        changes = sorted(
            {*zip(input[input != output].tolist(), output[input != output].tolist(), strict=True)}
        )
        kinds = {
            sounds.change(a, b): len(sounds.differences(a, b)) if a and b else 3 * (not a)
            for a, b in changes
        }
        strata = steps(sounds, Step(input, output, part), dict(guess.levels))
        unaligned = frozenset(np.flatnonzero(self.counted & ~possible).tolist())
        base = words.size(guess.lexicon) + LISTING * len(unaligned) + STRATUM * (len(strata) - 1)
        base += sum(KIND_OF_CHANGE + CHANGED_FEATURE * n for n in kinds.values())
        if base >= most:
            return None
        allowed = gen(sounds, changes)
        rivals = [Rivals.near(sounds, step, allowed, counted) for step in strata]
        self.pool.work += 2_000_000 + 2_000 * sum(map(len, rivals))
        selector = Selector(self.pool, rivals, self.pool.vocabulary.changes(changes))
        selection = selector.first(self.rng, start or Selection(), most - base)
        return selection and Tried(guess, changes, allowed, selector, selection, unaligned, base)

    def _errors(self, tried: Tried) -> Iterator[tuple[int, int, list[Bytes]]]:
        """Each stratum and word in which the real theory has another winner, and the rivals."""
        selector, selection, sounds = tried.selector, tried.selection, self.words.sounds
        theory = self.theories.theory(
            self.theories.description(tried.changes, selection.constraints)
        )
        for n, (pairs, ranking) in enumerate(
            zip(selector.strata, selector.rankings(selection), strict=True)
        ):
            step, order = (
                pairs.rivals.step,
                [theory.constraints.index(x.name) for x in ranking] or [0],
            )
            for word in sorted(
                {*np.flatnonzero(self.counted).tolist()} - selection.listed - tried.unaligned
            ):
                wanted, sites = (
                    step.output[word].tobytes().replace(b"\0", b""),
                    int((step.part[word] >= 0).sum()),
                )
                said = sorted(map(str, self.theories.winners(theory, order, step, word)))
                if wrong := [x for x in said if x != sounds.written(wanted).replace(" ", "")]:
                    rows = (
                        ways(step.input[word], sites, tried.allowed, sounds.encoded(x))
                        for x in wrong[:FORMS_TAKEN]
                    )
                    yield n, word, [row for own in rows for row in islice(own, WAYS_TAKEN)]

    def verified(self, tried: Tried) -> Tried:
        """Beating every candidate, and not only the near ones."""
        for left in reversed(range(ROUNDS)):
            if not (errors := [*self._errors(tried)]):
                return tried
            strata = [pairs.rivals for pairs in tried.selector.strata]
            for n, own in enumerate(strata):
                if new := [
                    (word, row) for stratum, word, rows in errors for row in rows if stratum == n
                ]:
                    strata[n] = own.more(*zip(*new, strict=True))
            selector, selection = tried.selector.with_more(strata), tried.selection
            same = selector.rankings(selection) == tried.selector.rankings(selection)
            if not left or (same and selector.suffices(selection)):
                return tried._replace(
                    selection=selection._replace(listed=selection.listed | {x[1] for x in errors})
                )
            if not selector.suffices(selection):
                selection = selector.first(self.rng, selection, np.inf) or selection
                selection = selector.improved(selection, self.rng, 1, self._allowance() / 60)
            tried = tried._replace(selector=selector, selection=selection)
        return tried

    @property
    def best(self) -> list[Tried]:
        return sorted(filter(None, self.tried.values()), key=lambda own: own.cost)

    def _try(self, guess: Guess) -> bool:
        """Whether it is the best so far."""
        least = min((own.cost for own in self.tried.values() if own), default=np.inf)
        if guess in self.tried or (least < np.inf and self.pool.work > self._allowance()):
            return False
        own = self.attempt(
            guess, least + MARGIN + self.best[0].selection.cost / 5 if self.tried else least
        )
        self.tried[guess] = own
        return bool(own and own.cost < least - 0.01)

    def _allowance(self) -> float:
        """The more there is to explain, the longer it goes on."""
        return min(MOST_WORK, LEAST_WORK + WORK_FOR_A_BIT * self.best[0].selection.cost ** 2)

    def _regular(self, lexicon: Lexicon) -> float:
        if lexicon not in self._irregularity:
            self._irregularity[lexicon] = alternations.irregularity(
                self.words, lexicon, self.counted
            )
        return self._irregularity[lexicon]

    def _neighbours(self, tried: Tried) -> Iterator[Guess]:
        lexicon, levels = tried.guess
        others = sorted(alternations.others(self.words, lexicon), key=self._regular)
        near = [
            own
            for own in others[:LEXICONS_TRIED]
            if self._regular(own) < self._regular(lexicon) + 60
        ]
        yield from (Guess(own, levels) for own in near)
        kinds = dict.fromkeys(self.words.sounds.change(*own) for own in tried.changes)
        now = {kind: dict(levels).get(kind, 0) for kind in kinds}
        opaque = any(own.cost > 24 for own in tried.selection.constraints) or tried.selection.listed
        for kind in kinds if opaque and len(kinds) > 1 else ():
            for level in range(min(now.values()) - 1, max(now.values()) + 2):
                if 1 < len({*(now | {kind: level}).values()}) <= MOST_STRATA:
                    yield Guess(
                        lexicon, frozenset((k, n) for k, n in (now | {kind: level}).items() if n)
                    )
        singles = sorted(alternations.others(self.words, lexicon, singly=True), key=self._regular)
        yield from (
            Guess(own, levels)
            for own in singles[:4]
            if self._regular(own) < self._regular(lexicon) + 4
        )

    def run(self) -> Iterator[float]:
        """After each attempt, yields the share of the work that is done."""
        for _ in self._attempts():
            yield min(1.0, self.pool.work / self._allowance())

    def _attempts(self) -> Iterator[None]:
        divisions = Division(self.words).several()[:DIVISIONS_TRIED]
        starts = {
            alternations.most_regular(self.words, x, self.counted, self._irregularity): None
            for x in divisions
        }
        ordered = sorted(starts, key=self._regular)
        for lexicon in (
            x for x in ordered[:5] if self._regular(x) < self._regular(ordered[0]) + 60
        ):
            self._try(Guess(lexicon))
            yield
        explored: set[Guess] = set()
        while waiting := [
            x
            for x in self.best[:3]
            if x.guess not in explored and x.cost < self.best[0].cost + MARGIN / 2
        ]:
            explored.add(waiting[0].guess)
            for guess in self._neighbours(waiting[0]):
                better = self._try(guess)
                yield
                if better:
                    break
        work, least = self._allowance() / 12, self.best[0].cost
        for own in (
            own for own in self.best[:3] if own.cost < least + MARGIN + own.selection.cost / 10
        ):
            selection = own.selector.improved(own.selection, self.rng, 2, work)
            self.tried[own.guess] = own._replace(
                selection=own.selector.improved(selection, self.rng, 0, work / 4)
            )
            yield
