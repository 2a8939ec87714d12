"""Constraint demotion with backtracking: a ranking that meets a condition of every nogood.

The ranking is built from the top. Placing a constraint settles the nogoods with a condition that
it favours, and rules out the conditions that it disfavours. One that costs no open nogood a
condition is placed at once, as in plain demotion; only where there is none must the search guess.
"""

from collections.abc import Collection, Hashable, Sequence

from phonolearn.analysis.nogoods import Budget, Nogood
from phonolearn.data.bits import members
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.theory import Theory

_ALWAYS = object()  # the source of fixed rankings


class Backtracking:
    """All nogoods stand side by side in one integer: a bit for each condition, then a flag."""

    def __init__(self, theory: Theory, fixed: Collection[Erc]) -> None:
        self._size, self._strata = len(theory.constraints), len(theory.strata)
        self._lay_out([Nogood(_ALWAYS, (condition,)) for condition in sorted(fixed)], 1)

    def _lay_out(self, nogoods: Sequence[Nogood], width: int) -> None:
        self._width, self._conditions = width, 0
        self._nogoods: list[Nogood] = []
        self._flags_of: dict[Hashable, int] = {}
        self._favours = [0] * self._size * self._strata
        self._disfavours = [0] * self._size * self._strata
        for nogood in nogoods:
            self.add(nogood)

    def add(self, nogood: Nogood) -> None:
        if len(nogood.conditions) > self._width:
            self._lay_out(self._nogoods, max(len(nogood.conditions), 2 * self._width))
        # The lowest place is kept for the one condition that `propose` may add.
        first = (len(self._nogoods) + 1) * (self._width + 1)
        impossible = 0, (1 << len(self._favours)) - 1
        for bit, condition in enumerate(nogood.conditions or [impossible], first):
            self._conditions |= 1 << bit
            _mark(self._favours, self._disfavours, condition, 1 << bit)
        flags = self._flags_of.get(nogood.source, 0)
        self._flags_of[nogood.source] = flags | 1 << first + self._width
        self._nogoods.append(nogood)

    def propose(
        self, sources: Collection[Hashable], also: Erc | None, budget: Budget
    ) -> CategoricalGrammar | set[Hashable]:
        """A grammar that heeds the sources' nogoods, or else those sources that are to blame."""
        favours, disfavours, width = self._favours.copy(), self._disfavours.copy(), self._width
        flags = sum(own for s, own in self._flags_of.items() if s in sources or s is _ALWAYS)
        if also:
            _mark(favours, disfavours, also, 1)
            flags |= 1 << width
        # Adding this to a set of conditions carries into the flag of each nogood that has one.
        carry = flags - (flags >> width)
        stack: list[tuple[int, tuple[int, ...]]] = [(carry & (self._conditions | 1), ())]
        seen, blamed = set(), 0
        while stack:
            alive, top = stack.pop()
            if not alive:
                return self._grammar(top)
            if alive in seen:
                continue
            seen.add(alive)
            budget.spend(1 + len(favours) * (2_000 + alive.bit_length()) // 8_000)
            unsettled, guesses, blocking = (alive + carry) & flags, [], 0
            free: list[int] = []
            for constraint, favoured in enumerate(favours):
                if not (favoured := alive & favoured):
                    continue
                settled = (favoured + carry) & flags
                rest = alive & ~(settled - (settled >> width))
                if not (lost := rest & disfavours[constraint]):
                    alive = rest
                    free.append(constraint)
                elif free:
                    continue
                elif failed := unsettled & ~settled & ~((rest ^ lost) + carry):
                    blocking |= failed & blamed or failed & -failed
                else:
                    guesses.append(
                        (settled.bit_count() / lost.bit_count(), rest ^ lost, constraint)
                    )
            if free:
                stack.append((alive, (*top, *free)))
                continue
            blamed |= blocking
            if not guesses and not blamed & unsettled:
                blamed |= unsettled & -unsettled
            stack += [(rest, (*top, constraint)) for _, rest, constraint in sorted(guesses)]
        places = (bit // (width + 1) for bit in members(blamed))
        return {self._nogoods[place - 1].source for place in places if place} - {_ALWAYS}

    def _grammar(self, top: Sequence[int]) -> CategoricalGrammar:
        order = dict.fromkeys([*top, *range(len(self._favours))])
        strata = range(self._strata)
        return CategoricalGrammar(
            [[k % self._size for k in order if k // self._size == s] for s in strata], {}
        )


def _mark(favours: list[int], disfavours: list[int], condition: Erc, bit: int) -> None:
    for constraint in members(condition[0]):
        favours[constraint] |= bit
    for constraint in members(condition[1]):
        disfavours[constraint] |= bit
