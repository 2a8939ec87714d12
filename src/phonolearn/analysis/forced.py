"""The ranking conditions that hold in every solution, whatever its hidden structure."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.wording import RankingCondition, ranking_lines
from phonolearn.data.bits import members
from phonolearn.inference.candidates import MANY_CONSTRAINTS, Tableau
from phonolearn.inference.demotion import Erc, dominated, inconsistent
from phonolearn.inference.derivations import CategoricalGrammar

WORK_FOR_MANY_PAIRS = 1_000_000


class Forced(NamedTuple):
    conditions: list[Erc]
    """Each has one lower constraint, and none follows from the others."""
    complete_up_to: int | None
    """Every forced condition with this many alternatives follows from them; None for any number."""


@dataclass(frozen=True)
class ForcedRankings:
    """The same, by name."""

    conditions: tuple[RankingCondition, ...] = ()
    complete_up_to: int | None = None

    @classmethod
    def of(cls, forced: Forced, names: Sequence[str]) -> ForcedRankings:
        conditions = (RankingCondition.of(own, names) for own in forced.conditions)
        return cls(tuple(conditions), forced.complete_up_to)

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        """Every (higher, lower) that follows."""
        names = [*dict.fromkeys(x for own in self.conditions for side in own for x in side)]
        bit = {name: 1 << k for k, name in enumerate(names)}.__getitem__
        ercs = [(sum(map(bit, higher)), sum(map(bit, lower))) for higher, lower in self.conditions]
        under = zip(names, dominated(len(names), ercs), strict=True)
        return frozenset((name, names[k]) for name, own in under for k in members(own))

    def lines(self) -> list[str]:
        """Such as 'A, B ≫ C, D' and 'A or B ≫ C'."""
        plain = [(own.higher[0], own.lower[0]) for own in self.conditions if not own.higher[1:]]
        either = (f"{' or '.join(high)} ≫ {', '.join(low)}" for high, low in self.either.items())
        return [*ranking_lines(plain), *either]

    @property
    def either(self) -> dict[tuple[str, ...], list[str]]:
        """For each set of several alternatives, what one of them outranks."""
        found: dict[tuple[str, ...], list[str]] = {}
        for higher, lower in (own for own in self.conditions if own.higher[1:]):
            found.setdefault(higher, []).extend(lower)
        return found

    @property
    def caveat(self) -> str:
        if (most := self.complete_up_to) is None:
            return ""
        missing = f"conditions with {most + 1} or more alternatives" if most else "others"
        return f"The search reached its limit: these are certain, but {missing} may be missing."

    @property
    def remark(self) -> str:
        """What to say after the `lines`."""
        if self.conditions:
            return self.caveat
        return (
            "The search reached its limit, and found none."
            if self.caveat
            else "No ranking is forced."
        )

    def to_json(self) -> dict[str, Any]:
        conditions = [own.to_json() for own in self.conditions]
        return {"forced": conditions, "forced_complete_up_to": self.complete_up_to}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> ForcedRankings:
        conditions = (RankingCondition((*c["higher"],), (*c["lower"],)) for c in saved["forced"])
        return cls(tuple(conditions), saved["forced_complete_up_to"])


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
            if self.size > MANY_CONSTRAINTS:
                self.solver.budget.spend(sum(map(len, self.above)) // 20 + self.size)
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
    if finder.size > MANY_CONSTRAINTS:  # too many to ask the solver about each pair
        needed, whole = _evident(solver, inputs)
        for higher, under in enumerate(dominated(len(finder.forced), needed)):
            for lower in members(under):
                finder.forced[lower].append(1 << higher)
        alternatives = int(whole)
        solver.budget.left = min(solver.budget.left, work if whole else WORK_FOR_MANY_PAIRS)
    try:
        while unfinished:
            unfinished = [k for k in unfinished if finder.grow(k, 0, 0, alternatives + 1)]
            alternatives += 1
            solver.budget.left = min(solver.budget.left, work)
    except OutOfWork:
        pass
    return Forced(_basis(finder.forced), alternatives if unfinished else None)


def _evident(solver: Solver, inputs: Collection[str]) -> tuple[set[Erc], bool]:
    """The conditions of the words that can be said in just one way, and whether all words are."""
    needed, whole = set(solver.fixed), True
    for input in inputs:
        start, (overt, *others) = solver.starts[input], solver.heard[input]
        step = None if isinstance(start, str) or others else solver.derivations.step(start)
        if isinstance(step, Tableau) and step.final:
            parses = set(step.parses[overt]).intersection(step.viable)
            if len(parses) == 1:
                needed |= step.conditions(*parses)
                continue
        whole = False
    return needed, whole


def _basis(forced: list[list[int]]) -> list[Erc]:
    """Leave out what follows from the rest."""
    over = [sum(s for s in sets if s.bit_count() == 1) for sets in forced]
    several = [[s for s in sets if s.bit_count() > 1] for sets in forced]
    basis = []
    for lower in range(len(forced)):
        # What outranks a dominator outranks it too; this spares most of the demotions below.
        above, through = 0, set()
        for k in members(over[lower]):
            above |= over[k]
            through.update(several[k])
        basis += [(1 << k, 1 << lower) for k in members(over[lower] & ~above)]
        basis += [(s, 1 << lower) for s in several[lower] if s not in through]
    under = dominated(len(forced), basis)
    rivals = defaultdict[int, list[int]](list)
    for higher, lower in basis:
        rivals[lower].append(higher)
    for higher, lower in sorted(basis, key=lambda c: -c[0].bit_count()):
        if higher.bit_count() == 1:  # it follows only if it outranks all of another set
            beaten = under[higher.bit_length() - 1] | higher
            if all(other == higher or other & ~beaten for other in rivals[lower]):
                continue
        rest = [other for other in basis if other != (higher, lower)]
        if inconsistent([*rest, (lower, higher)]):
            basis = rest
    return sorted(basis, key=lambda c: (c[0].bit_count(), c))
