"""The search over lexicons and strata, by the length of the whole description."""

from collections.abc import Container, Hashable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Flags
from phonolearn.induction import alternations
from phonolearn.induction.changes import LONE, change_bits, lone_changes
from phonolearn.induction.constraints import Constraint
from phonolearn.induction.contrasts import contrasted
from phonolearn.induction.division import Division
from phonolearn.induction.faithfulness import violated
from phonolearn.induction.grammar import Theories, given_constraints
from phonolearn.induction.pairs import LISTING, Pool
from phonolearn.induction.rivals import Rivals, Step, gen, steps
from phonolearn.induction.selection import Selection, Selector
from phonolearn.induction.words import PREFIX, STEM, SUFFIX, Lexicon, Words

ODD, FAR_BEHIND = 19.0, 100.0  # bits: of a constraint; of a lexicon
FAIR_TRIAL = 600e6  # work, which even a search that is hardly of use may do
FIRST_SLACK = 120.0  # bits, by which a first attempt may yet be bettered
STRATUM, SMALL = 10.0, 130.0  # bits; a small grammar is soon found afresh
MOST_LONE_CHANGES = 2  # in a word that is not taken for a typo
MOST_STRATA, FEW_LEXEMES, SECOND_CHANCES = 3, 3, 2
DIVISIONS_TRIED, STARTS_TRIED, MOVES_TRIED, LEXICONS_TRIED, MARGIN = 8, 5, 3, 14, 20.0
LEAST_WORK, WORK_FOR_A_BIT, MOST_WORK = 200e6, 100e3, 9e9


class Guess(NamedTuple):
    lexicon: Lexicon
    levels: frozenset[tuple[Hashable, int]] = frozenset()
    """The stratum of each kind of change that is not made in the first."""
    spared: tuple[int, ...] = ()
    """The parts of a word that lose no segment, where another alignment will do."""
    typos: frozenset[int] = frozenset()
    """Words that are listed from the start, so that GEN need not make their changes."""


class Tried(NamedTuple):
    guess: Guess
    changes: list[tuple[int, int]]
    allowed: Flags  # by GEN
    selector: Selector
    selection: Selection
    unaligned: frozenset[int]  # the words that GEN cannot give, or is not asked to
    change_bits: float  # of the kinds of change, and of the strata
    base: float  # the cost of all but the selection

    @property
    def cost(self) -> float:
        return self.base + self.selection.cost

    @property
    def odd(self) -> list[Constraint]:
        """Its constraints that are far from any familiar one."""
        return [own for own in self.selection.constraints if own.cost > ODD]

    @property
    def strained(self) -> bool:
        return bool(self.selection.listed or self.odd)


class Search:
    def __init__(
        self,
        words: Words,
        counted: Flags,
        rng: np.random.Generator,
        share: float = 1.0,
        bar: float = np.inf,
    ) -> None:
        """Only the `counted` words need be derived. It takes a `share` of the usual work."""
        self._most_work, self._bar = share * MOST_WORK, bar
        self.words, self.counted, self.rng, self.theories = words, counted, rng, Theories(words)
        given = given_constraints(words.paradigms.theory)
        self.pool = Pool(words.sounds, given, self.theories.margins)
        self._renewed_at = 0.0  # the work done when the best was last much bettered
        self.tried: dict[Guess, Tried | None] = {}
        self._regularity = alternations.Regularity(words, counted)
        self._regular = self._regularity.cost

    def attempt(
        self,
        guess: Guess,
        most: float = np.inf,
        start: Selection | None = None,
        *,
        with_lexicon: bool = True,
    ) -> Tried | None:
        """None if it is given up, for costing more than `most`."""
        words, sounds = self.words, self.words.sounds
        input, output, part, possible = mapping = words.mapping(guess.lexicon, guess.spared)
        counted = self.counted & possible
        counted[[*guess.typos]] = False
        if with_lexicon:
            lone = lone_changes(sounds, mapping, counted)
            if (typos := lone > MOST_LONE_CHANGES).any():
                counted &= ~typos
                lone = lone_changes(sounds, mapping, counted)
        output = np.where(counted[:, None], output, input)
        changes = mapping.changes(counted)
        strata = steps(sounds, Step(input, output, part), dict(guess.levels))
        unaligned = frozenset(np.flatnonzero(self.counted & ~counted).tolist())
        of_gen = change_bits(sounds, mapping, counted) + STRATUM * (len(strata) - 1)
        base = of_gen + LISTING * len(unaligned)
        if with_lexicon:
            base += words.size(guess.lexicon) + words.unfaithfulness(input, output)
            base += LONE * int(lone.sum())
        if base >= most:
            return None
        allowed = gen(sounds, changes)
        rivals = [Rivals.near(sounds, step, allowed, counted) for step in strata]
        self.pool.work += 2_000_000 + 2_000 * sum(map(len, rivals))
        selector = Selector(self.pool, rivals, violated(sounds, changes))
        most, selection = most - base, None
        if start:
            kept = Selection((*(x for x in start.constraints if not x.faithful),), start.listed)
            selection = selector.first(self.rng, kept, most - kept.cost / 2)
        if not start or start.cost < SMALL:
            fresh = selector.first(
                self.rng, Selection(), min(most, selection.cost) if selection else most
            )
            selection = min(filter(None, (selection, fresh)), key=lambda x: x.cost, default=None)
        return selection and Tried(
            guess, changes, allowed, selector, selection, unaligned, of_gen, base
        )

    @property
    def best(self) -> list[Tried]:
        return sorted(filter(None, self.tried.values()), key=lambda own: own.cost)

    def _try(self, guess: Guess, near: Tried | None = None) -> bool:
        """Whether it is the best so far. The constraints of one that is `near` are tried first."""
        best = self.best
        if guess in self.tried or (best and self._is_spent):
            return False
        least = best[0].cost if best else np.inf
        most = least + MARGIN + best[0].selection.cost / 5 if best else self._bar + FIRST_SLACK
        self.tried[guess] = own = self.attempt(guess, most, near and near.selection)
        if own and own.cost < least - MARGIN / 2:
            self._renewed_at = self.pool.work
        return bool(own and own.cost < least - 0.01)

    @property
    def _is_spent(self) -> bool:
        """A much better guess gets some work of its own, however long it took to find."""
        end = max(self.allowance(), self._renewed_at + self.allowance() / 2)
        return self.pool.work > min(end, self._most_work)

    def allowance(self) -> float:
        """The more there is to explain, the longer it goes on, unless it is hardly of use."""
        best = self.best[0]
        # Most listed words are typos, which no search will explain.
        bits = best.selection.cost - 2 / 3 * LISTING * len(best.selection.listed)
        work = min(self._most_work, LEAST_WORK + WORK_FOR_A_BIT * bits**2)
        hopeless = best.cost + best.selection.cost / 4 > self._bar
        return min(work, max(work / 8, FAIR_TRIAL)) if hopeless else work

    def _near(self, lexicon: Lexicon, stems: Container[int], most: int) -> list[Lexicon]:
        others = self._regularity.ranked(
            alternations.others(self.words, lexicon, self.counted, stems)
        )
        return [x for x in others[:most] if self._regular(x) < self._regular(lexicon) + 3 * MARGIN]

    def _realigned(self, guess: Guess) -> Iterator[Guess]:
        seen = [self.words.mapping(guess.lexicon, guess.spared).output]
        for spared in ((), (STEM,), (PREFIX, SUFFIX)):
            output = self.words.mapping(guess.lexicon, spared).output
            if not any(np.array_equal(output, own) for own in seen):
                seen.append(output)
                yield guess._replace(spared=spared)

    def _neighbours(self, tried: Tried) -> Iterator[Guess]:
        guess = tried.guess

        def with_each(lexicons: list[Lexicon]) -> Iterator[Guess]:
            return (guess._replace(lexicon=own) for own in lexicons)

        yield guess._replace(typos=guess.typos | tried.selection.listed)
        near = self._near(guess.lexicon, (), LEXICONS_TRIED)
        yield from with_each(near[:MOVES_TRIED])
        for words in tried.selector.blamed(tried.selection):
            # A constraint that only a few lexemes need may just make up for their stems.
            if 0 < len(stems := {*self.words.lexeme[words].tolist()}) <= FEW_LEXEMES:
                yield from with_each(self._near(guess.lexicon, stems, 2))
        yield from with_each(near[: LEXICONS_TRIED // 2])
        if tried.strained or guess.levels:
            yield from self._realigned(guess)
            yield from self._restratified(tried)
        yield from with_each(near)

    def _restratified(self, tried: Tried) -> Iterator[Guess]:
        """With one kind of change in another stratum."""
        kinds = dict.fromkeys(self.words.sounds.change(*own) for own in tried.changes)
        now = {kind: dict(tried.guess.levels).get(kind, 0) for kind in kinds}
        for kind in kinds:
            for level in range(min(now.values()) - 1, max(now.values()) + 2):
                other = now | {kind: level}
                if len(order := sorted({*other.values()})) <= MOST_STRATA:
                    levels = ((x, order.index(n)) for x, n in other.items() if n > order[0])
                    yield tried.guess._replace(levels=frozenset(levels))

    def run(self) -> Iterator[float]:
        """After each attempt, yields the share of the work that is done."""
        for _ in self._attempts():
            if self.best:
                yield min(1.0, self.pool.work / self.allowance())

    def _starts(self) -> Iterator[Guess]:
        """The likeliest divisions; and others near the best, for as long as that is strained."""
        words, division = self.words, Division(self.words)
        every = division.several()[:DIVISIONS_TRIED]
        # The words that wait must not favour a division, since nothing checks their stems.
        waiting = {n: every[0].stems[n] for n in words.lexeme[~self.counted].tolist()}

        def ranked(lexicons: Iterable[Lexicon]) -> list[Lexicon]:
            return sorted(dict.fromkeys(x.but(STEM, waiting) for x in lexicons), key=self._regular)

        def climbed(lexicons: Iterable[Lexicon]) -> list[Lexicon]:
            """One that starts far behind only ever climbs to where the others do."""
            starts = ranked(lexicons)[:STARTS_TRIED]
            near = (x for x in starts if self._regular(x) < self._regular(starts[0]) + FAR_BEHIND)
            return ranked(map(self._regularity.most_regular, near))

        first, *rest = climbed(every)
        shifted = ranked(x for own in every[:3] for x in alternations.with_tones_moved(words, own))
        likeliest, close = [first, *shifted[:1], *rest], self._regular(first) + 3 * MARGIN
        yield from map(Guess, ranked(contrasted(words, first))[:MOVES_TRIED])
        yield from (Guess(own) for own in likeliest[:STARTS_TRIED] if self._regular(own) < close)
        seen = set[Lexicon]()
        while (best := self.best) and best[0].strained and best[0].guess.lexicon not in seen:
            seen.add(lexicon := best[0].guess.lexicon)
            others = map(Guess, climbed(division.moved(lexicon)))
            for guess in [own for own in others if own not in self.tried][:MOVES_TRIED]:
                yield from (guess, *self._realigned(guess))

    def _attempts(self) -> Iterator[None]:
        for guess in self._starts():
            self._try(guess)
            yield
        if not self.best:
            return
        explored: set[Guess] = set()
        while waiting := [own for own in self._close() if own.guess not in explored]:
            explored.add(waiting[0].guess)
            own = self.improved(waiting[0], 1, self.allowance() / 40)
            for guess in self._neighbours(own) if not self._is_spent else ():
                better = self._try(guess, own)
                yield
                if better:
                    break
        yield from () if self.exhausted else self._second_chances()
        for own in self._close()[: 1 if self.exhausted else None]:
            own = self.improved(own, 2, self.allowance() / 12)
            yield
            self._unlisted(own)
            yield
        if (best := self.best[0]).guess.typos:  # the constraints are better now than they were
            start = best.selection._replace(listed=best.selection.listed | best.guess.typos)
            if found := self.attempt(best.guess._replace(typos=frozenset()), start=start):
                self._unlisted(found)

    def _second_chances(self) -> Iterator[None]:
        """A more regular lexicon than the best may only have been unlucky in its constraints."""
        best = self.best[0]
        lexicons = sorted(dict.fromkeys(own.lexicon for own in self.tried), key=self._regular)
        for lexicon in lexicons[: min(SECOND_CHANCES, lexicons.index(best.guess.lexicon))]:
            for guess in dict.fromkeys([Guess(lexicon), best.guess._replace(lexicon=lexicon)]):
                found = self.attempt(guess, best.cost + 3 * MARGIN, best.selection)
                if either := [*filter(None, (found, self.tried.get(guess)))]:
                    self.improved(min(either, key=lambda own: own.cost), 1, self.allowance() / 20)
                yield

    @property
    def exhausted(self) -> bool:
        return self.pool.work > self._most_work

    def _unlisted(self, tried: Tried) -> None:
        """With a longer hunt for constraints that would derive its listed words."""
        end, selector, best = self.pool.work + self.allowance() / 8, tried.selector, tried.selection
        for word in sorted(best.listed) * 3:
            if word in best.listed and self.pool.work < end:
                rest = best._replace(listed=best.listed - {word})
                other = selector.completed(rest, self.rng, 2 * LISTING, guarded=True, effort=4)
                best = other if other and other.cost < best.cost else best
        self.tried[tried.guess] = tried._replace(selection=best)

    def _close(self) -> list[Tried]:
        first, *_ = best = self.best[:3]
        return [x for x in best if x.cost < first.cost + MARGIN / 2 + first.selection.cost / 8]

    def improved(self, tried: Tried, effort: int, work: float) -> Tried:
        selection = tried.selector.improved(tried.selection, self.rng, effort, work)
        selection = tried.selector.improved(selection, self.rng, 0, work / 4)
        self.tried[tried.guess] = tried = tried._replace(selection=selection)
        return tried
