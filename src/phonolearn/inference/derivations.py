"""The graph from a word, through its underlying form and its steps, to an overt form."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from phonolearn.data.text import slashed
from phonolearn.inference.candidates import CandidateSet, State, Tableau
from phonolearn.inference.theory import MOST_STEPS, Choice, Step, Theory, runaway

STEPS_KEPT = 100_000


class CategoricalGrammar(NamedTuple):
    rankings: Sequence[Sequence[int]]  # for each stratum, the highest constraint first
    values: Mapping[int, int]  # a parameter that is not listed has its first value


type Trail = list[tuple[Tableau | Choice, int]]
"""Steps, each with the branch that was taken."""


class Derivations:
    """A theory's steps, each built once. `theory.cached(Derivations)` is the one that all share."""

    def __init__(self, theory: Theory, steps_kept: int | None = STEPS_KEPT) -> None:
        self.theory = theory
        self.step: Callable[[State], Step] = lru_cache(steps_kept)(theory.step)

    def flow(
        self,
        input: str,
        start: State,
        grammars: int,
        branches: Callable[[Step], Iterable[tuple[State, int]]],
    ) -> dict[str, int]:
        """Which of some grammars say each overt form. A set of grammars has a bit for each.

        `branches` gives each way on from a step, with the grammars that take it.
        """
        return _walk(input, start, grammars, lambda state: branches(self.step(state)))

    def produce(
        self, input: str, start: State, grammar: CategoricalGrammar, heard: Collection[str] = ()
    ) -> tuple[set[str], Trail]:
        """What a grammar says for an input, which is several forms if they tie, and how.

        Where it does not say just what was `heard`, a rival that beats those may stand in for it.
        """
        trail: Trail = []

        def branches(state: State) -> list[tuple[State, int]]:
            own: Tableau | Choice
            if isinstance(step := self.step(state), Choice):
                own, taken = step, [grammar.values.get(step.parameter, 0)]
            else:
                ranking = grammar.rankings[step.stratum]
                taken = (own := step.deciding(ranking, heard)).winners(ranking)
            onward = []
            for branch in taken:
                trail.append((own, branch))
                onward.append((own.successors[branch], 1))
            return onward

        return set(_walk(input, start, 1, branches)), trail

    def narrate(
        self,
        input: str,
        values: Mapping[int, int],
        winners: Callable[[str, CandidateSet], Iterable[tuple[str, State]]],
    ) -> list[str]:
        """The overt forms that some values of the parameters lead to, for tableaux to be shown.

        `winners` gets each candidate set with its input, and gives the next inputs and states.
        """
        forms = {(start := self.theory.start(input)): slashed(input)}

        def branches(state: State) -> Iterator[tuple[State, int]]:
            onward: Iterable[tuple[str, State]]
            if isinstance(step := self.step(state), Choice):
                value = values.get(step.parameter, 0)
                onward = [(step.labels[value] or forms[state], step.successors[value])]
            else:
                onward = winners(forms[state], step)
            for form, successor in onward:
                forms.setdefault(successor, form)
                yield successor, 1

        return [*_walk(input, start, 1, branches)]


def _walk(
    input: str,
    start: State,
    grammars: int,
    branches: Callable[[State], Iterable[tuple[State, int]]],
) -> dict[str, int]:
    said: dict[Any, int] = {}
    if isinstance(start, str):
        return {start: grammars}
    states = {start: grammars}
    for _ in range(MOST_STEPS):
        following: dict[Any, int] = {}
        for state, here in states.items():
            for successor, taking in branches(state):
                if taking := taking & here:
                    there = said if isinstance(successor, str) else following
                    there[successor] = there.get(successor, 0) | taking
        if not (states := following):
            return said
    raise runaway(input)


def layers(theory: Theory) -> Iterator[Theory]:
    """A theory and those inside it, where it adds a lexicon or indices to another."""
    yield theory
    if inner := getattr(theory, "theory", None):
        yield from layers(inner)


def hidden_structure(trail: Trail) -> tuple[str, ...]:
    return tuple(label for step, taken in trail if (label := step.labels[taken]))
