"""Whether any grammar at all turns one input into one overt form."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from phonolearn.inference.candidates import CandidateSet, State, Tableau
from phonolearn.inference.demotion import Erc, inconsistent
from phonolearn.inference.derivations import Derivations, layers
from phonolearn.inference.theory import MOST_STEPS, Choice, Theory, runaway

WORK_OF_A_TABLEAU = 5
"""Work is counted as 1 for a choice, and this plus 1 for each viable candidate of a tableau."""
WORK_OF_A_CONTENDER = 200
"""Where a lattice has to be searched for them."""


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


class Reachability:
    """Follows, from one input, the paths that some ranking allows, within a budget of work."""

    def __init__(
        self, derivations: Derivations, input: str, fixed: frozenset[Erc], budget: int
    ) -> None:
        self.derivations, self.input, self.fixed, self.budget = derivations, input, fixed, budget
        self.start = derivations.theory.start(input)
        self.work, self.exhausted = 0, False
        self.tableaux: dict[Tableau, str] = {}
        """Those met so far, each with the label of the choice that led to it."""
        self.wholes: dict[CandidateSet, None] = {}
        """The candidate sets that they are parts of."""
        self.parallel = not derivations.theory.cached(_serial)
        """Whether every tableau met so far gives overt forms at once."""
        self.outputs: dict[str, None] = {}
        """The overt forms found so far that some grammar gives."""

    def finds(self, overt: str, values: dict[int, int]) -> bool:
        """Whether a path leads to `overt`. Values of parameters that come nearer go in `values`.

        Changing one value at a time finds a near answer without trying every combination.
        """
        if parameters := self.derivations.theory.parameters:
            best, improved = self._nearness(overt, values), True
            if best < 1 and (heard := self.derivations.theory.heard_values(self.input, overt)):
                before = {n: values[n] for n in heard if values.get(n, heard[n]) != heard[n]}
                values |= heard
                best = self._nearness(overt, values)
                for n, value in before.items() if best == 1 else ():  # what earlier words needed
                    values[n] = value
                    values[n] = value if overt in self.walk(overt, values) else heard[n]
            while improved and best < 1:
                improved = False
                for parameter in self.derivations.theory.parameters_of(self.input):
                    for value in range(len(parameters[parameter].values)):
                        if best == 1 or value == (old := values.get(parameter, 0)):
                            continue
                        values[parameter] = value
                        if (nearness := self._nearness(overt, values)) > best:
                            best, improved = nearness, True
                        else:
                            values[parameter] = old
            if best == 1:
                return True
        return overt in self.walk(overt)

    def _nearness(self, overt: str, values: dict[int, int]) -> float:
        others = []
        for output in self.walk(overt, values):
            if output == overt:
                return 1
            others.append(output)
        return max((likeness(output, overt) for output in others), default=0)

    def explore(self) -> None:
        """Visit every step that some grammar reaches, as far as the budget goes."""
        for _ in self.walk():
            pass

    def walk(self, goal: str | None = None, values: dict[int, int] | None = None) -> Iterator[str]:
        """Outputs, by the likeliest paths to `goal` first; with `values`, only under those."""
        stack: list[tuple[State, str, frozenset[Erc], tuple[State, ...]]]
        stack, seen = [(self.start, "", self.fixed, ())], set()
        while stack:
            successor, label, needed, path = stack.pop()
            if isinstance(successor, str):
                self.outputs[successor] = None
                yield successor
                continue
            if len(path) > MOST_STEPS or successor in path:
                raise runaway(self.input)
            if (successor, needed) in seen:
                continue
            if self.work > self.budget:
                self.exhausted = True
                return
            seen.add((successor, needed))
            step, path = self.derivations.step(successor), (*path, successor)
            if isinstance(step, Choice):
                self.work += 1
                taken = (
                    range(len(step.successors))
                    if values is None
                    else [values.get(step.parameter, 0)]
                )
                stack += [
                    (step.successors[n], step.labels[n], needed, path) for n in reversed(taken)
                ]
                continue
            most = max(1, (self.budget - self.work) // WORK_OF_A_CONTENDER)
            whole, sought = step, goal is not None and step.final
            if not (tableau := whole.matching(str(goal)) if sought else whole.contenders(most)):
                self.work, self.exhausted = self.work + most * WORK_OF_A_CONTENDER, True
                return
            self.work += WORK_OF_A_TABLEAU + len(tableau.viable)
            self.tableaux.setdefault(tableau, label)
            self.wholes[whole] = None
            self.parallel &= tableau.final
            for parse in (c for c in tableau.viable if tableau.successors[c] == goal):
                if not inconsistent(needed | tableau.conditions(parse)):
                    stack.append((goal, "", needed, path))
                    break
            else:
                # In parallel OT the other winners are of use only to steer a change of values.
                if values is not None or not self.parallel:
                    stack += [
                        (tableau.successors[c], "", n, path)
                        for c, n in _onward(tableau, needed, goal)
                    ]


def _onward(
    tableau: Tableau, needed: frozenset[Erc], goal: str | None
) -> list[tuple[int, frozenset[Erc]]]:
    """The candidates that can win, with all that they need; the most like `goal` last."""
    onward = [(c, needed | tableau.conditions(c)) for c in tableau.viable]
    onward = [
        (candidate, conditions) for candidate, conditions in onward if not inconsistent(conditions)
    ]
    if goal is not None and not tableau.final:
        onward.sort(key=lambda branch: likeness(tableau.name(branch[0]), goal))
    return onward


def _serial(theory: Theory) -> bool:
    """In Harmonic Serialism even a word that nothing can change has a derivation."""
    return any(getattr(layer, "framework", "") == "serial" for layer in layers(theory))
