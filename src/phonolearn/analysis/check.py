"""Everything that is wrong or doubtful in a dataset, in one pass."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from phonolearn.analysis.contexts import context_problems
from phonolearn.analysis.reach import Reachability
from phonolearn.analysis.screening import screen, ties_matter
from phonolearn.analysis.ties import listed_ties, tie_problems, ties_in
from phonolearn.errors import InputError, Location, Problem
from phonolearn.inference.candidates import MOST_LISTED, CandidateSet, Tableau
from phonolearn.inference.derivations import Derivations
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import without_lexicon
from phonolearn.theories.tableaux import Tableaux

MOST_WORK = 60_000
"""For exploring a theory that makes its own tableaux; see `reach`."""
TIES_NAMED = 20  # of forms that were generated and not heard


@dataclass(frozen=True)
class Report:
    """What `check` found.

    Attributes
    ----------
    constraints
        Their names.
    inputs, tokens
        How many inputs there are, and the sum of the frequencies.
    candidates
        How many there are, or None where the theory makes too many to count.
    problems
        Each `Problem`: errors, then warnings, then notes.
    errors
        Only those that would stop learning.
    """

    constraints: tuple[str, ...]
    inputs: int
    candidates: int | None
    tokens: float
    problems: tuple[Problem, ...]

    @property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.severity == "error")

    def to_json(self) -> dict[str, Any]:
        problems = [problem.to_json() for problem in self.problems]
        return vars(self) | {"constraints": list(self.constraints), "problems": problems}


def check(dataset: Dataset) -> Report:
    """What reading and `screen` found, other ties, idle constraints, and GEN's contexts."""
    problems = [*dataset.problems, *screen(dataset)]
    theory = dataset.theory
    bare = without_lexicon(theory)
    if isinstance(bare, Tableaux):
        ties, idle, candidates = bare.cached(listed_ties), _idle(bare), len(bare.overt)
        where, complete = Location(bare.file), True
    else:
        met, wholes, complete = _explore(dataset, problems)
        met = {tableau: input for tableau, input in met.items() if ties_matter(theory, input)}
        ties = [tie for tableau, input in met.items() for tie in ties_in(tableau, input)]
        where, idle, candidates = Location(), [], None
        if wholes is not None:
            every = [whole.listed() for whole in wholes]
            stacked = Tableaux.stacked(theory, [""] * len(every), every)
            idle, candidates = _idle(stacked), len(stacked.overt)
    tied = tie_problems(dataset, ties)
    notes = [] if isinstance(bare, Tableaux) else [p for p in tied if p.severity == "note"]
    if unnamed := set(notes[TIES_NAMED:]):
        message = f"There are {len(unnamed):,} more ties among forms that were not heard."
        tied = [*(p for p in tied if p not in unnamed), Problem("tie", message, severity="note")]
    problems += tied
    if not complete:
        message = "There are too many tableaux to count, or to search them all for ties."
        problems.append(Problem("unchecked", message, severity="note"))
    elif candidates:
        for name in idle:
            message = f"{name} never matters: it prefers no candidate to another in any tableau."
            remedy = "Check its violations, or leave it out."
            problems.append(Problem("idle-constraint", message, remedy, where, "note"))
    if not any(problem.severity == "error" for problem in problems):
        problems += context_problems(dataset)
    if not dataset.observations:
        message = "No winner is marked and no form was heard, so there is nothing to learn from."
        remedy = "To learn, mark each winner with ☞ or a frequency, or give a list of words."
        problems.append(Problem("no-data", message, remedy, where, "warning"))
    severities = ("error", "warning", "note")
    found = sorted(dict.fromkeys(problems), key=lambda problem: severities.index(problem.severity))
    return Report(theory.constraints, len(dataset.inputs), candidates, dataset.tokens, tuple(found))


def _idle(tableaux: Tableaux) -> list[str]:
    """The constraints that give every candidate of a tableau the same marks, in every tableau."""
    marks, rivals = tableaux.violations, np.diff(tableaux.owners) == 0
    differs = (marks[1:] != marks[:-1])[rivals].any(axis=0)
    return [name for name, does in zip(tableaux.constraints, differs, strict=True) if not does]


def _explore(
    dataset: Dataset, problems: list[Problem]
) -> tuple[dict[Tableau, str], dict[CandidateSet, None] | None, bool]:
    """The tableaux that some grammar reaches, the sets they are from, and whether those are all.

    The sets are None unless all their candidates can be listed. It adds to `problems`.
    """
    theory, budget, complete = dataset.theory, MOST_WORK, True
    unlisted = 0  # candidates in lattices
    faulty = {problem.input for problem in problems if problem.severity == "error"}
    met: dict[Tableau, str] = {}
    wholes: dict[CandidateSet, None] = {}
    if any(problem.kind == "too-large" for problem in problems):
        return met, None, False
    for input in dataset.inputs if theory.strata else dataset.unheard:
        # Once they are too many to count, a heard word's other tableaux can only show its ties.
        if input in faulty or (
            unlisted > MOST_LISTED and input in dataset.totals and not ties_matter(theory, input)
        ):
            continue
        try:
            search = Reachability(theory.cached(Derivations), input, frozenset(), budget)
            if theory.strata:
                search.explore()
        except InputError as fault:
            problems += [replace(problem, input=input) for problem in fault.problems]
            continue
        complete &= not search.exhausted
        budget -= search.work
        met |= {tableau: input for tableau in search.tableaux if tableau not in met}
        new = search.wholes.keys() - wholes.keys()
        unlisted += sum(step.size for step in new if not isinstance(step, Tableau))
        wholes |= search.wholes
    return met, wholes if complete and unlisted <= MOST_LISTED else None, complete
