"""An exact answer to whether any grammar generates the data, and why not if none does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from phonolearn.analysis.argument import conflicts, entailed
from phonolearn.analysis.explanation import REASONS_SHOWN, explain
from phonolearn.analysis.forced import Forced, ForcedRankings, forced_conditions
from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.pairs import Pair, pairs_of
from phonolearn.analysis.proofs import Proof, proofs
from phonolearn.analysis.remedies import Remedy, remedies
from phonolearn.analysis.screening import fixed_problems, survey
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.underlying import Alternatives, alternatives, heard_in, most_faithful
from phonolearn.analysis.wording import Datum, NamedGrammar, bit_names, grammar_noun
from phonolearn.errors import InputError, error, raise_errors
from phonolearn.inference.demotion import inconsistent, minimal, ranked
from phonolearn.inference.derivations import CategoricalGrammar, hidden_structure
from phonolearn.theories.dataset import Dataset, fixed_ercs
from phonolearn.theories.shapes import shape_of

WORK_TO_DECIDE = 10_000_000
WORK_FOR_ALTERNATIVES = 300_000  # in forced conditions
WORK_FOR_LEXICON = 1_000_000  # to make it faithful


class Parse(NamedTuple):
    """The hidden structure of an input: its underlying form, its steps, or its winner's feet."""

    input: str
    overt: tuple[str, ...]
    hidden: tuple[str, ...]


class Conflict(NamedTuple):
    forms: tuple[Datum, ...]
    minimal: bool = True
    reason: str = ""  # given where some forms are impossible, each by itself
    impossible: tuple[Datum, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A grammar that generates the data, or forms that no grammar generates together.

    Whatever takes longer than finding one solution is worked out when it is asked for.

    Attributes
    ----------
    consistent
        Whether some grammar generates the data.
    explanation
        The answer in words.
    ranking
        One that works, highest first.
    forced
        What holds in every solution, as its `conditions`.
    parses
        The hidden structure of each input in this solution.
    conflict
        With no solution, the forms that cannot all be generated.
    minimal
        Whether it is proven that the conflict needs each of its inputs.
    impossible
        The forms that no grammar gives, even alone.
    remedies
        The catalogue's constraints that would end the conflict.
    """

    dataset: Dataset
    explanation: str
    found: CategoricalGrammar | None = None
    conflict: tuple[Datum, ...] = ()
    minimal: bool = True
    impossible: tuple[Datum, ...] = ()
    conflicts: Sequence[tuple[Pair, ...]] = ()  # rows, for some choices of hidden structure
    work: int = WORK_TO_DECIDE

    def _solver(self) -> Solver:
        return Solver(self.dataset, self.found.values if self.found else {}, self.work)

    @property
    def consistent(self) -> bool:
        return self.found is not None

    @cached_property
    def grammar(self) -> NamedGrammar | None:
        return self.found and NamedGrammar.of(self.dataset.theory, self.found)

    @property
    def ranking(self) -> tuple[str, ...]:
        return self.grammar.ranking if self.grammar else ()

    @cached_property
    def parses(self) -> tuple[Parse, ...]:
        """How that grammar produces each input. Other solutions may do it differently."""
        return tuple(_parses(self._solver(), self.found)) if self.found else ()

    @cached_property
    def _forced(self) -> Forced:
        if not (self.found and self.ranking):
            return Forced([], None)
        solver = self._solver()
        return forced_conditions(solver, self._telling, self.found, WORK_FOR_ALTERNATIVES)

    @cached_property
    def _telling(self) -> dict[str, None]:
        """The inputs, but only one of those that the theory cannot tell apart."""
        heard, theory = self._solver().heard, self.dataset.theory
        kinds = {frozenset(shape_of(theory, x, y) for y in heard[x]): x for x in reversed(heard)}
        return dict.fromkeys(filter({*kinds.values()}.__contains__, heard))

    @cached_property
    def forced(self) -> ForcedRankings:
        """What holds in every solution, whatever its hidden structure."""
        return ForcedRankings.of(self._forced, bit_names(self.dataset.theory))

    @cached_property
    def alternatives(self) -> Alternatives:
        if not self.found:
            return Alternatives({})
        forced = frozenset(self._forced.conditions if self.grammar and self.grammar.lexicon else ())
        return alternatives(self._solver(), heard_in(self.dataset), self.found, forced)

    @cached_property
    def _pairs(self) -> list[Pair]:
        pairs = self.found and pairs_of(self._solver(), self.found, self._telling)
        return pairs or []

    @cached_property
    def proofs(self) -> list[Proof]:
        """Of the forced rankings, with this solution's hidden structure."""
        return proofs(self._forced.conditions, self._pairs, fixed_ercs(self.dataset))

    @cached_property
    def _needed(self) -> Forced:
        if not (self._pairs and any(parse.hidden for parse in self.parses)):
            return self._forced
        return entailed(self._pairs, fixed_ercs(self.dataset), len(self.ranking))

    @cached_property
    def needed(self) -> ForcedRankings:
        """What holds in every solution that has this one's hidden structure."""
        return ForcedRankings.of(self._needed, bit_names(self.dataset.theory))

    @cached_property
    def further_proofs(self) -> list[Proof]:
        """Of the rankings that are needed, but not forced."""
        forced = self._forced.conditions
        further = [own for own in self._needed.conditions if not inconsistent([*forced, own[::-1]])]
        return proofs(further, self._pairs, fixed_ercs(self.dataset))

    @cached_property
    def column_order(self) -> list[int]:
        """A ranking of all strata for these words, with forced pairs side by side where it can."""
        names, pairs = bit_names(self.dataset.theory), self.forced.pairs | self.needed.pairs
        ercs = [*(pair.erc for pair in self._pairs), *fixed_ercs(self.dataset)]
        return ranked(len(names), ercs, {(*map(names.index, own),) for own in pairs})

    @property
    def conflicting_pairs(self) -> tuple[Pair, ...]:
        """The rows of a comparative tableau that no ranking meets."""
        return self.conflicts[0] if self.conflicts else ()

    @cached_property
    def _remedies(self) -> tuple[Remedy, ...] | None:
        words = {form.input for form in self.conflict}
        return remedies(self.dataset, words, self.conflicts, _consistent)

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The catalogue's constraints that would end the conflict."""
        return self._remedies or ()

    @property
    def remedies_sought(self) -> bool:
        """Whether the catalogue applies to this theory and this conflict."""
        return self._remedies is not None

    def lexicon(self) -> list[tuple[str, str, list[str]]]:
        """Each morpheme, with its underlying form and the others that some solution gives it."""
        chosen = self.grammar.lexicon.items() if self.grammar else ()
        return [(x, own, sorted({*self.alternatives.forms[x]} - {own})) for x, own in chosen]

    def to_json(self) -> dict[str, Any]:
        names = bit_names(self.dataset.theory)
        return {
            "consistent": self.consistent,
            **(self.grammar or NamedGrammar({}, {}, {})).to_json(),
            "alternatives": {name: others for name, _, others in self.lexicon() if others},
            "alternatives_complete": self.alternatives.complete,
            "parses": [{"input": x, "overt": [*y], "hidden": [*z]} for x, y, z in self.parses],
            **self.forced.to_json(),
            "proofs": [proof.to_json(names) for proof in self.proofs],
            "conflict": [form._asdict() for form in self.conflict],
            "conflicting_pairs": [pair.to_json(names) for pair in self.conflicting_pairs],
            "remedies": [remedy._asdict() for remedy in self.remedies],
            "impossible": [form._asdict() for form in self.impossible],
            "minimal": self.minimal,
            "explanation": self.explanation,
        }

    def __repr__(self) -> str:
        return f"<Solution: {self.grammar or self.explanation.splitlines()[0]}>"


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
        forms, proven, reason, impossible = outcome
        inputs = [*dict.fromkeys(form.input for form in forms)]
        rows = conflicts(dataset, inputs, WORK_TO_DECIDE) if proven else []
        why = reason or explain(solver, forms, rows[0] if rows else (), proven=proven)
        return Solution(dataset, why, None, forms, proven, impossible, rows)
    solver.budget.left = WORK_FOR_LEXICON
    explanation = f"A {grammar_noun(dataset.theory)} generates all the data."
    return Solution(dataset, explanation, most_faithful(solver, heard_in(dataset), outcome))


def _consistent(dataset: Dataset, work: int) -> bool:
    """Whether a short search finds a grammar."""
    with suppress(InputError, OutOfWork):
        solver = Solver(dataset, {}, work)
        return isinstance(solver.find(solver.heard), CategoricalGrammar)
    return False


def decide(dataset: Dataset, work: int) -> tuple[Solver, CategoricalGrammar | Conflict]:
    """A grammar that generates the data, or else a conflict. May raise `OutOfWork`."""
    solver, found = first_solution(dataset, work)
    if not isinstance(found, list):
        return solver, found
    inputs, proven = found, False
    solver.budget.left = work // 2
    with suppress(OutOfWork):
        inputs, proven = minimal(inputs, solver.conflict), True
    forms = (Datum(input, overt) for input in inputs for overt in sorted(solver.heard[input]))
    return solver, Conflict(tuple(forms), proven)


def first_solution(
    dataset: Dataset, work: int
) -> tuple[Solver, CategoricalGrammar | Conflict | list[str]]:
    """Or else the impossible forms, or some inputs that conflict."""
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
    if lost := {
        Datum(p.input, p.overt): p.message for p in problems if p.input and p.overt is not None
    }:
        reasons = [*lost.values()][:REASONS_SHOWN]
        if (more := len(lost) - REASONS_SHOWN) > 0:
            reasons.append(f"{more:,} more forms are impossible too; --json lists them all.")
        return solver, Conflict((*lost,)[:1], True, "\n".join(reasons), (*lost,))
    return solver, solver.find(solver.heard)


def _parses(solver: Solver, grammar: CategoricalGrammar) -> Iterator[Parse]:
    for input, start in solver.starts.items():
        said, trail = solver.derivations.produce(input, start, grammar, solver.heard[input])
        yield Parse(input, tuple(sorted(said)), hidden_structure(trail))
