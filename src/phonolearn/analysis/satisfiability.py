"""A ranking and values of parameters that heed every nogood, from a SAT solver."""

from collections.abc import Collection, Hashable, Mapping
from itertools import combinations, count

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Minisat22

from phonolearn.analysis.nogoods import Budget, Nogood
from phonolearn.data.bits import members
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.theory import Theory

MOST_CONSTRAINTS = 200
"""Keeping a ranking free of circles takes two clauses for every three constraints."""
CONFLICTS_AT_A_TIME = 500


class Satisfiability:
    """`likely` gives the values of parameters to try first."""

    def __init__(self, theory: Theory, fixed: Collection[Erc], likely: Mapping[int, int]) -> None:
        self._theory, self._size, self._likely = theory, len(theory.constraints), likely
        # Of PySAT's solvers, Glucose can overrun a limit on conflicts a hundredfold.
        self._sat, self._new = Minisat22(), count(1)
        self._conditions: dict[Erc, int] = {}
        self._values: dict[int, dict[int, int]] = {}
        self._switches: dict[Hashable, int] = {}  # true while a source's nogoods count
        self._pairs = np.triu_indices(self._size, 1)
        self._above: list[list[list[int]]] = []
        self._fixed = sorted(fixed)
        self._untaught: list[Nogood] = []
        self._hunches: list[list[int]] = []  # assumed until they are to blame

    def prefer(self, values: Mapping[int, Collection[int]]) -> None:
        """Try no other values of some parameters while these may do. Later wishes yield first."""
        self._catch_up()  # the rankings' variables come first
        self._hunches.append(hunches := [next(self._new) for _ in values])
        for hunch, (parameter, own) in zip(hunches, values.items(), strict=True):
            self._sat.add_clause([hunch, -hunch])
            for value in range(len(self._theory.parameters[parameter].values)):
                if value not in own:
                    self._sat.add_clause([-hunch, *self._differs(parameter, value)])

    def _order(self) -> list[list[int]]:
        """Literals for 'a outranks b' in one stratum, made to form a total order."""
        above = np.zeros((self._size, self._size), np.int32)
        above[self._pairs] = [next(self._new) for _ in self._pairs[0]]
        above = above - above.T
        before = np.triu(np.ones_like(above, bool), 1)
        a, b, c = np.nonzero(before[:, :, None] & before)
        circles = np.array([above[a, b], above[b, c], above[c, a]])
        # The solver knows only the variables that some clause names.
        self._sat.append_formula([v, -v] for v in above[self._pairs].tolist())
        for clauses in (circles, -circles):
            self._sat.append_formula(zip(*clauses.tolist(), strict=True))
        return above.tolist()

    def _outranks(self, higher: int, lower: int) -> int:
        """The literal for two constraints of one stratum, numbered as in a `Erc`."""
        return self._above[higher // self._size][higher % self._size][lower % self._size]

    def _holds(self, condition: Erc) -> int:
        if condition not in self._conditions:
            self._conditions[condition] = holds = next(self._new)
            higher = list(members(condition[0]))
            for lower in members(condition[1]):
                self._sat.add_clause([-holds, *(self._outranks(k, lower) for k in higher)])
        return self._conditions[condition]

    def _differs(self, parameter: int, value: int) -> list[int]:
        """Literals of which one is true if a parameter has another value.

        The likely value has no variable of its own, so it is the one that is tried first.
        """
        if parameter not in self._values:
            values = range(len(self._theory.parameters[parameter].values))
            own = {v: next(self._new) for v in values if v != self._likely.get(parameter, 0)}
            self._sat.append_formula([-a, -b] for a, b in combinations(own.values(), 2))
            self._values[parameter] = own
        own = self._values[parameter]
        return [-own[value]] if value in own else list(own.values())

    def add(self, nogood: Nogood) -> None:
        self._untaught.append(nogood)

    def _catch_up(self) -> None:
        """Clauses are made only when they are needed, which is often never."""
        if not self._above:
            self._above = [self._order() for _ in self._theory.strata]
            self._sat.append_formula([[self._holds(condition)] for condition in self._fixed])
        for nogood in self._untaught:
            self._teach(nogood)
        self._untaught.clear()

    def _teach(self, nogood: Nogood) -> None:
        if nogood.source not in self._switches:
            self._switches[nogood.source] = next(self._new)
        holding = [self._holds(condition) for condition in nogood.conditions]
        differing = [literal for pair in nogood.values for literal in self._differs(*pair)]
        self._sat.add_clause([-self._switches[nogood.source], *holding, *differing])

    def propose(
        self, sources: Collection[Hashable], also: Erc | None, budget: Budget
    ) -> CategoricalGrammar | set[Hashable]:
        """A grammar that heeds the sources' nogoods, or else those sources that are to blame."""
        self._catch_up()
        assumed = [switch for source, switch in self._switches.items() if source in sources]
        if also:
            assumed += [self._outranks(also[0].bit_length() - 1, k) for k in members(also[1])]
        while True:
            budget.spend(20 + self._size**2 // 4 + self._sat.nof_vars() // 10)
            self._sat.conf_budget(CONFLICTS_AT_A_TIME)
            # Otherwise PySAT takes Ctrl-C from Python, and holds up every other thread.
            satisfiable = self._sat.solve_limited(
                sum(self._hunches, assumed), expect_interrupt=True
            )
            if satisfiable:
                return self._grammar(np.array(self._sat.get_model()) > 0)
            if satisfiable is not None:
                blamed = set(self._sat.get_core() or ())
                if wrong := [own for own in self._hunches if not blamed.isdisjoint(own)]:
                    wrong[-1][:] = [hunch for hunch in wrong[-1] if hunch not in blamed]
                    continue
                return {source for source, switch in self._switches.items() if switch in blamed}
            budget.spend(CONFLICTS_AT_A_TIME * (10 + self._size**2 // 100))

    def _grammar(self, model: NDArray[np.bool_]) -> CategoricalGrammar:
        """`model` has the value of each variable, from variable 1."""
        pairs, rankings = len(self._pairs[0]), []
        for stratum in range(len(self._above)):
            first_wins = model[stratum * pairs : (stratum + 1) * pairs]
            losses = np.bincount(np.where(first_wins, *self._pairs[::-1]), minlength=self._size)
            rankings.append(np.argsort(losses).tolist())
        changed = {p: v for p, own in self._values.items() for v, n in own.items() if model[n - 1]}
        return CategoricalGrammar(rankings, {**self._likely, **changed})
