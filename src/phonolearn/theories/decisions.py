"""From what every setting of some parameters says to the fewest `Choice` steps that say it."""

from collections.abc import Sequence
from dataclasses import dataclass

from phonolearn.inference.candidates import State
from phonolearn.inference.theory import Choice, Theory

type Branch = tuple[str, State]
"""A label and where it leads."""


@dataclass(frozen=True, eq=False)
class Decision:
    """A state. Equal ones are one object, so it is hashed without looking at what follows it."""

    step: Choice


class Decisions:
    """A theory's reduced decision diagram (Bryant 1986). Get it with `theory.cached(Decisions)`."""

    def __init__(self, theory: Theory) -> None:
        self._sizes = [len(parameter.values) for parameter in theory.parameters]
        self._made: dict[tuple[int, tuple[Branch, ...]], Branch] = {}
        self.starts: dict[str, Branch] = {}
        """For the theory to keep the diagrams that it has finished."""

    def among(self, branches: Sequence[Branch], parameters: Sequence[int]) -> Branch:
        """The way to a branch for each setting of `parameters`; the last varies fastest."""
        for parameter in reversed(parameters):
            size = self._sizes[parameter]
            groups = zip(*(branches[value::size] for value in range(size)), strict=True)
            branches = [self._choose(parameter, group) for group in groups]
        return branches[0]

    def _choose(self, parameter: int, branches: tuple[Branch, ...]) -> Branch:
        if branches.count(branches[0]) == len(branches):
            return branches[0]
        if (parameter, branches) not in self._made:
            step = Choice(parameter, *zip(*branches, strict=True))
            self._made[parameter, branches] = "", Decision(step)
        return self._made[parameter, branches]
