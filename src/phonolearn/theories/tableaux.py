"""Parallel OT with listed candidates, held in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.suggestions import suggest, unknown
from phonolearn.data.text import slashed
from phonolearn.errors import Location, error
from phonolearn.inference.candidates import CandidateSet, State, Tableau
from phonolearn.inference.theory import Theory
from phonolearn.phonology.forms import BOUNDARY, Morph

# Comparing a missing input with every known one would make many errors quadratic.
MOST_INPUTS_FOR_SUGGESTIONS = 500


@dataclass(frozen=True, eq=False, repr=False)
class Tableaux(Theory):
    """The candidates of tableau `t` are the rows from `starts[t]` up to `starts[t + 1]`."""

    kind = "tableaux"
    title = "listed tableaux"

    names: Sequence[str]  # (tableaux,) the inputs, all different
    starts: Ints  # (tableaux + 1,)
    overt: Sequence[str]  # (candidates,)
    hidden: Sequence[str]  # (candidates,) the full structure; "" where none is given
    violations: Floats  # (candidates, constraints)
    constraints: tuple[str, ...] = ()
    file: str = ""
    lines: Ints | None = None  # (candidates,)

    @property
    def inputs(self) -> Sequence[str]:
        return self.names

    @cached_property
    def index(self) -> dict[str, int]:
        return {input: t for t, input in enumerate(self.names)}

    def rows(self, tableau: int) -> slice:
        return slice(int(self.starts[tableau]), int(self.starts[tableau + 1]))

    @property
    def owners(self) -> Ints:
        """(candidates,): the tableau of each."""
        return np.repeat(np.arange(len(self.names)), np.diff(self.starts))

    def where(self, candidate: int) -> Location:
        return Location(self.file, 0 if self.lines is None else int(self.lines[candidate]))

    def start(self, input: str) -> State:
        if input not in self.index:
            few = len(self.names) <= MOST_INPUTS_FOR_SUGGESTIONS
            nearest = suggest(input, self.names) if few else ""
            raise error(
                "no-tableau", f"There is no tableau for {slashed(input)}.", nearest or "Add one."
            )
        return self.index[input]

    def start_from(self, morphs: Sequence[Morph]) -> State:
        for joint in (BOUNDARY, "-"):
            if (segmented := joint.join(morph.underlying for morph in morphs)) in self.index:
                return self.index[segmented]
        return super().start_from(morphs)

    @cached_property
    def _inputs_by_overt(self) -> dict[str, list[str]]:
        inputs: dict[str, list[str]] = {}
        for tableau, input in enumerate(self.names):
            for overt in set(self.overt[self.rows(tableau)]):
                inputs.setdefault(overt, []).append(input)
        return inputs

    def inputs_of(self, overt: str) -> Sequence[str]:
        return self._inputs_by_overt.get(overt, ())

    def step(self, state: int) -> Tableau:
        rows = self.rows(state)
        return Tableau(0, self.violations[rows], self.hidden[rows], self.overt[rows])

    def with_constraints(self, constraints: Sequence[str]) -> Tableaux:
        """The same candidates, judged by some of the constraints, in the order given."""
        for name in constraints:
            if name not in self.constraints:
                raise unknown("constraint", name, self.constraints, Location(self.file))
        columns = [self.constraints.index(name) for name in constraints]
        return replace(self, constraints=tuple(constraints), violations=self.violations[:, columns])

    @classmethod
    def of(cls, theory: Theory, inputs: Sequence[str]) -> Tableaux | None:
        """A theory's tableaux for `inputs`, or None if it is not plain parallel OT."""
        steps = parallel_steps(theory, inputs)
        return None if steps is None else cls.stacked(theory, inputs, [s.listed() for s in steps])

    @classmethod
    def stacked(
        cls, theory: Theory, inputs: Sequence[str], tableaux: Sequence[Tableau]
    ) -> Tableaux:
        empty = np.empty((0, len(theory.constraints)))
        return cls(
            names=tuple(inputs),
            starts=np.cumsum([0, *(len(tableau.successors) for tableau in tableaux)]),
            overt=[str(successor) for tableau in tableaux for successor in tableau.successors],
            hidden=[label for tableau in tableaux for label in tableau.labels],
            violations=np.concatenate([empty, *(tableau.violations for tableau in tableaux)]),
            constraints=theory.constraints,
        )

    def to_json(self) -> dict[str, Any]:
        whole = self.violations.astype(np.int64)
        return {
            "constraints": list(self.constraints),
            "inputs": list(self.names),
            "starts": self.starts.tolist(),
            "overt": list(self.overt),
            "hidden": list(self.hidden),
            "violations": (whole if (whole == self.violations).all() else self.violations).tolist(),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Tableaux:
        shape = (saved["starts"][-1], len(saved["constraints"]))
        return cls(
            names=tuple(saved["inputs"]),
            starts=np.array(saved["starts"], dtype=np.int64),
            overt=saved["overt"],
            hidden=saved["hidden"],
            violations=np.array(saved["violations"], dtype=np.float64).reshape(shape),
            constraints=tuple(saved["constraints"]),
        )


def parallel_steps(theory: Theory, inputs: Sequence[str]) -> list[CandidateSet] | None:
    """The one candidate set of each input, or None if the theory is not plain parallel OT."""
    if theory.parameters or len(theory.strata) != 1:
        return None
    steps = []
    for input in inputs:
        state = theory.start(input)
        step = None if isinstance(state, str) else theory.step(state)
        if not (isinstance(step, CandidateSet) and step.final):
            return None
        steps.append(step)
    return steps
