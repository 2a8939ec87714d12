"""A theory's steps, each built once, with what the analyses ask of a contest."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from phonolearn.grammars.candidates import unbounded
from phonolearn.inference.demotion import Erc, inconsistent, members
from phonolearn.inference.theory import MOST_STEPS, Choice, Contest, State, Theory, runaway

STEPS_KEPT = 100_000
SMALL_TABLEAU = 16


def constraint_bits(size: int) -> np.ndarray:
    return np.array([1 << k for k in range(size)], np.int64 if size < 64 else object)


class Tableau:
    """A contest. A set of its viable candidates is an integer with a bit for each."""

    def __init__(self, contest: Contest, bits: np.ndarray) -> None:
        self.stratum, self.violations, self.labels, self.successors = contest
        self._bits = bits
        self._conditions: dict[int, frozenset[Erc]] = {}

    def name(self, candidate: int) -> str:
        """A candidate's hidden structure where that tells it from its rivals, else its form."""
        label, successor = self.labels[candidate], self.successors[candidate]
        telling = label and any(other != label for other in self.labels)
        return successor if isinstance(successor, str) and not telling else label

    @cached_property
    def final(self) -> bool:
        return all(issubclass(kind, str) for kind in set(map(type, self.successors)))

    def compare(self, winner: int, losers: list[int]) -> list[Erc]:
        """For each loser, the constraints that prefer the winner and those that prefer it."""
        theirs, its = self.violations[losers], self.violations[winner]
        prefer_winner, prefer_loser = (theirs > its).dot(self._bits), (theirs < its).dot(self._bits)
        return list(zip(prefer_winner.tolist(), prefer_loser.tolist(), strict=True))

    def conditions(self, candidate: int) -> frozenset[Erc]:
        """What a ranking must meet for a viable candidate to win, alone or in a tie."""
        if candidate not in self._conditions:
            rivals = self.compare(candidate, self.viable)
            self._conditions[candidate] = frozenset(c for c in rivals if c[1])
        return self._conditions[candidate]

    @cached_property
    def viable(self) -> list[int]:
        """The candidates worth comparing: in a large tableau, those that no single rival bounds."""
        small = len(self.successors) <= SMALL_TABLEAU
        return list(range(len(self.successors))) if small else unbounded(self.violations)

    @cached_property
    def parses(self) -> dict[State, list[int]]:
        """The candidates that go to each lead."""
        parses: dict[State, list[int]] = {}
        for candidate, successor in enumerate(self.successors):
            parses.setdefault(successor, []).append(candidate)
        return parses

    @cached_property
    def contenders(self) -> list[int]:
        """The candidates that win under some ranking."""
        return [
            candidate for candidate in self.viable if not inconsistent(self.conditions(candidate))
        ]

    @cached_property
    def _levels(self) -> list[list[int]]:
        """For each constraint and each number of marks, from the fewest up, who has that many."""
        columns = self.violations[self.viable].T
        size = len(self.viable)
        if size > SMALL_TABLEAU and len(counts := np.unique(columns)) < size:
            sets = np.packbits(columns[:, None] == counts[:, None], axis=2, bitorder="little")
            rows = np.ascontiguousarray(sets).view(f"V{sets.shape[2]}")[..., 0].tolist()
            return [[n for some in row if (n := int.from_bytes(some, "little"))] for row in rows]
        levels = []
        for column in columns.tolist():
            with_marks: dict[float, int] = {}
            for n, marks in enumerate(column):
                with_marks[marks] = with_marks.get(marks, 0) | 1 << n
            levels.append([with_marks[marks] for marks in sorted(with_marks)])
        return levels

    def best(self, alive: int, constraint: int) -> int:
        """Those of a set of viable candidates that have the fewest marks from a constraint."""
        for level in self._levels[constraint]:
            if alive & level:
                break
        return alive & level

    def winners(self, ranking: Sequence[int]) -> list[int]:
        alive = (1 << len(self.viable)) - 1
        for constraint in ranking:
            alive = self.best(alive, constraint)
            if alive.bit_count() == 1:
                return [self.viable[alive.bit_length() - 1]]
        return [self.viable[n] for n in members(alive)]


class CategoricalGrammar(NamedTuple):
    """One categorical grammar."""

    rankings: Sequence[Sequence[int]]  # for each stratum, the highest constraint first
    values: Mapping[int, int]  # a parameter that is not listed has its first value


Trail: TypeAlias = list[tuple[Tableau | Choice, int]]
"""Steps, each with the branch that was taken."""


class Graph:
    """`theory.cached(Graph)` gives one that all analyses of a theory share."""

    def __init__(self, theory: Theory, steps_kept: int | None = STEPS_KEPT) -> None:
        self.theory = theory
        size, strata = len(theory.constraints), len(theory.strata)
        self._bits = constraint_bits(size * strata).reshape(strata, size)
        self.step = lru_cache(steps_kept)(self._step)

    def _step(self, state: State) -> Tableau | Choice:
        step = self.theory.step(state)
        return step if isinstance(step, Choice) else Tableau(step, self._bits[step.stratum])

    def produce(
        self, input: str, start: State, grammar: CategoricalGrammar
    ) -> tuple[set[str], Trail]:
        """What a grammar says for an input, which is several forms if they tie, and how."""
        said: set[str] = set()
        trail: Trail = []
        successors = [start]
        for _ in range(MOST_STEPS + 1):
            following: dict[State, None] = {}
            for successor in successors:
                if isinstance(successor, str):
                    said.add(successor)
                    continue
                step = self.step(successor)
                if isinstance(step, Choice):
                    branches = [grammar.values.get(step.parameter, 0)]
                else:
                    branches = step.winners(grammar.rankings[step.stratum])
                for branch in branches:
                    trail.append((step, branch))
                    following[step.successors[branch]] = None
            if not following:
                return said, trail
            successors = list(following)
        raise runaway(input)


def layers(theory: Theory) -> Iterator[Theory]:
    """A theory and those inside it, where it adds a lexicon or indices to another."""
    yield theory
    if inner := getattr(theory, "theory", None):
        yield from layers(inner)


def hidden_structure(trail: Trail) -> tuple[str, ...]:
    return tuple(label for step, taken in trail if (label := step.labels[taken]))
