"""An exact answer to whether any grammar generates the data, and why not if none does."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from phonolearn.analysis.explanation import explain
from phonolearn.analysis.forced import forced_conditions
from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.screening import fixed_problems, survey
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.wording import (
    Datum,
    NamedGrammar,
    RankingCondition,
    bit_names,
    grammar_noun,
)
from phonolearn.data.problems import InputError, error, raise_errors
from phonolearn.inference.demotion import minimal
from phonolearn.inference.derivations import CategoricalGrammar, hidden_structure
from phonolearn.theories.dataset import Dataset

WORK_TO_DECIDE = 10_000_000
WORK_FOR_ALTERNATIVES = 300_000


class Parse(NamedTuple):
    """The hidden structure of an input: its underlying form, its steps, or its winner's feet."""

    input: str
    overt: tuple[str, ...]
    hidden: tuple[str, ...]


class Conflict(NamedTuple):
    forms: tuple[Datum, ...]
    minimal: bool = True
    reason: str = ""  # given where one form is impossible by itself


class ForcedRankings(NamedTuple):
    conditions: tuple[RankingCondition, ...] = ()
    """Each holds in every solution, and none follows from the others."""
    complete_up_to: int | None = None
    """If the search was cut short: the most alternatives up to which no condition is missing."""


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A grammar that generates the data, or forms that no grammar generates together."""

    dataset: Dataset
    explanation: str
    grammar: NamedGrammar | None = None
    parses: tuple[Parse, ...] = ()
    """How that grammar produces each input. Other solutions may do it differently."""
    conflict: tuple[Datum, ...] = ()
    minimal: bool = True
    """Whether it is proven that the conflict needs each of its inputs."""

    @property
    def consistent(self) -> bool:
        return self.grammar is not None

    @property
    def ranking(self) -> tuple[str, ...]:
        return self.grammar.ranking if self.grammar else ()

    @cached_property
    def forced(self) -> ForcedRankings:
        """What the data force. It takes longer than one solution, so it is found when asked for."""
        if not self.ranking:
            return ForcedRankings()
        solver, grammar = decide(self.dataset, WORK_TO_DECIDE)
        assert isinstance(grammar, CategoricalGrammar)
        found, complete_up_to = forced_conditions(
            solver, solver.heard, grammar, WORK_FOR_ALTERNATIVES
        )
        names = bit_names(self.dataset.theory)
        return ForcedRankings(tuple(RankingCondition.of(c, names) for c in found), complete_up_to)

    def to_json(self) -> dict[str, Any]:
        return {
            "consistent": self.consistent,
            **(self.grammar or NamedGrammar({}, {}, {})).to_json(),
            "parses": [_plain(parse) for parse in self.parses],
            "forced": [_plain(condition) for condition in self.forced.conditions],
            "forced_complete_up_to": self.forced.complete_up_to,
            "conflict": [form._asdict() for form in self.conflict],
            "minimal": self.minimal,
            "explanation": self.explanation,
        }

    def __repr__(self) -> str:
        return f"<Solution: {self.grammar or self.explanation.splitlines()[0]}>"


def _plain(record: Parse | RankingCondition) -> dict[str, Any]:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in record._asdict().items()}


def solve(dataset: Dataset) -> Solution:
    """Decide whether one grammar says, for each input, all the forms heard and no others.

    Several forms of one input must therefore tie, and a single form must not tie with another.
    Frequencies play no part. Raises `InputError` if the question is too large to decide.
    """
    try:
        solver, outcome = decide(dataset, WORK_TO_DECIDE)
    except OutOfWork:
        message = "The search reached its limit, so it is not known whether a grammar exists."
        raise error("too-large", message, "Try part of the data, or `learn`.") from None
    if isinstance(outcome, Conflict):
        why = outcome.reason or explain(solver, outcome.forms, minimal=outcome.minimal)
        return Solution(dataset, why, conflict=outcome.forms, minimal=outcome.minimal)
    explanation = f"A {grammar_noun(dataset.theory)} generates all the data."
    grammar = NamedGrammar.of(dataset.theory, outcome)
    return Solution(dataset, explanation, grammar, tuple(_parses(solver, outcome)))


def decide(dataset: Dataset, work: int) -> tuple[Solver, CategoricalGrammar | Conflict]:
    """A grammar that generates the data, or else a conflict. May raise `OutOfWork`."""
    raise_errors(dataset.problems)
    if not dataset.observations:
        raise error("no-data", "No form has been observed.", "Give some form a frequency above 0.")
    raise_errors(fixed_problems(dataset))
    if not dataset.theory.parameters:
        # Most data are solved at once, and a solution shows that no form needs screening.
        with suppress(InputError, OutOfWork):
            solver = Solver(dataset, {}, work // 100)
            if isinstance(found := solver.find(solver.heard), CategoricalGrammar):
                solver.budget.left = work
                return solver, found
    problems, likely = survey(dataset)
    raise_errors(problems)
    solver = Solver(dataset, likely, work)
    for problem in problems:
        if problem.input is not None and problem.overt is not None:
            return solver, Conflict((Datum(problem.input, problem.overt),), reason=problem.message)
    if isinstance(found := solver.find(solver.heard), CategoricalGrammar):
        return solver, found
    inputs, proven = found, False
    solver.budget.left = work // 2
    with suppress(OutOfWork):
        inputs, proven = minimal(inputs, solver.conflict), True
    forms = (Datum(input, overt) for input in inputs for overt in sorted(solver.heard[input]))
    return solver, Conflict(tuple(forms), proven)


def _parses(solver: Solver, grammar: CategoricalGrammar) -> Iterator[Parse]:
    for input, start in solver.starts.items():
        said, trail = solver.derivations.produce(input, start, grammar, solver.heard[input])
        yield Parse(input, tuple(sorted(said)), hidden_structure(trail))
