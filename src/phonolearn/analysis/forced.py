"""The ranking conditions that hold in every solution, whatever its hidden structure."""

from collections.abc import Collection
from typing import NamedTuple

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.solver import Solver
from phonolearn.data.bits import members
from phonolearn.inference.demotion import Erc, inconsistent
from phonolearn.inference.derivations import CategoricalGrammar


class Forced(NamedTuple):
    conditions: list[Erc]
    """Each has one lower constraint, and none follows from the others."""
    complete_up_to: int | None
    """Every forced condition with this many alternatives follows from them; None for any number."""


class _Finder:
    """'A or B outranks L' is forced if no solution has both A and B below L.

    So a forced set has a member above L in each solution seen. Sets are grown until they do, and
    the solver then either proves the condition or finds one more solution.
    """

    def __init__(
        self, solver: Solver, inputs: Collection[str], solution: CategoricalGrammar
    ) -> None:
        self.inputs = inputs
        self.solver, self.size = solver, len(solver.theory.constraints)
        constraints = range(self.size * len(solution.rankings))
        self.above: list[list[int]] = [[] for _ in constraints]
        """For each constraint, the least sets above it in the solutions seen."""
        self.forced: list[list[int]] = [[] for _ in constraints]
        self.see(solution)

    def see(self, solution: CategoricalGrammar) -> None:
        for stratum, ranking in enumerate(solution.rankings):
            above = 0
            for constraint in (stratum * self.size + k for k in ranking):
                seen = self.above[constraint]
                if all(other & ~above for other in seen):
                    seen[:] = [above, *(other for other in seen if above & ~other)]
                above |= 1 << constraint

    def grow(self, lower: int, chosen: int, barred: int, room: int) -> bool:
        """Find the forced sets with up to `room` more members; say whether there may be larger."""
        self.solver.budget.spend(1 + (len(self.above[lower]) + len(self.forced[lower])) // 30)
        if any(not known & ~chosen for known in self.forced[lower]):
            return False
        while not (missed := [s & ~barred for s in self.above[lower] if not s & chosen]):
            solution = self.solver.find(self.inputs, (1 << lower, chosen))
            if not isinstance(solution, CategoricalGrammar):
                self.forced[lower].append(chosen)
                return False
            self.see(solution)
        options, more = min(missed, key=int.bit_count), False
        if not room:
            return bool(options)
        for k in members(options):
            more |= self.grow(lower, chosen | 1 << k, barred, room - 1)
            barred |= 1 << k
        return more


def forced_conditions(
    solver: Solver, inputs: Collection[str], solution: CategoricalGrammar, work: int
) -> Forced:
    """The conditions with the fewest alternatives first, for as long as the budget lasts.

    Those with one alternative draw on the solver's budget; all the others share `work`.
    """
    finder = _Finder(solver, inputs, solution)
    unfinished, alternatives = list(range(len(finder.forced))), 0
    try:
        while unfinished:
            unfinished = [k for k in unfinished if finder.grow(k, 0, 0, alternatives + 1)]
            alternatives += 1
            solver.budget.left = min(solver.budget.left, work)
    except OutOfWork:
        pass
    return Forced(_basis(finder.forced), alternatives if unfinished else None)


def _basis(forced: list[list[int]]) -> list[Erc]:
    """Leave out what follows from the rest."""
    over = [sum(s for s in sets if s.bit_count() == 1) for sets in forced]
    basis = []
    for lower, sets in enumerate(forced):
        # What outranks a dominator outranks it too; this spares most of the demotions below.
        through = {s for k in members(over[lower]) for s in forced[k]}
        basis += [(s, 1 << lower) for s in sets if s not in through]
    for condition in sorted(basis, key=lambda c: -c[0].bit_count()):
        rest = [other for other in basis if other != condition]
        if inconsistent([*rest, condition[::-1]]):
            basis = rest
    return sorted(basis, key=lambda c: (c[0].bit_count(), c))
