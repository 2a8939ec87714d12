"""A theory given as a table: what each input becomes under each setting of the parameters."""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import prod
from typing import Any

from phonolearn.data.suggestions import suggest
from phonolearn.data.text import slashed
from phonolearn.errors import error
from phonolearn.inference.candidates import State
from phonolearn.inference.theory import Parameter, Step, Theory
from phonolearn.phonology.forms import BOUNDARY, Morph
from phonolearn.theories.decisions import Decision, Decisions
from phonolearn.theories.tableaux import MOST_INPUTS_FOR_SUGGESTIONS


class TableTheory(Theory):
    """`outputs[input]` has a hidden structure (or "") and an overt form for each setting.

    Settings are in the order of `itertools.product`: the last parameter varies fastest.
    """

    kind = "table"
    title = "a table of parameter settings"
    strata = ()

    def __init__(
        self,
        parameters: Mapping[str, Sequence[str]],
        outputs: Mapping[str, Sequence[tuple[str, str]]],
    ) -> None:
        self.parameters = tuple(Parameter(name, tuple(each)) for name, each in parameters.items())
        self.outputs = {input: [(h, o) for h, o in forms] for input, forms in outputs.items()}
        size = prod(map(len, parameters.values()))
        for input, forms in self.outputs.items():
            if len(forms) != size:
                message = f"{slashed(input)} has {len(forms):,} outputs for {size:,} settings."
                raise error("table-gap", message, "Give one for each.")

    @property
    def inputs(self) -> Sequence[str]:
        return list(self.outputs)

    def start(self, input: str) -> State:
        decisions = self.cached(Decisions)
        if input not in decisions.starts:
            if input not in self.outputs:
                remedy = suggest(input, islice(self.outputs, MOST_INPUTS_FOR_SUGGESTIONS))
                message = f"The theory's table has no rows for {slashed(input)}."
                raise error("no-tableau", message, remedy or "Add them.")
            every = range(len(self.parameters))
            decisions.starts[input] = decisions.among(self.outputs[input], every)
        return decisions.starts[input][1]

    def start_from(self, morphs: Sequence[Morph]) -> State:
        segmented = BOUNDARY.join(morph.underlying for morph in morphs)
        return self.start(segmented) if segmented in self.outputs else super().start_from(morphs)

    def step(self, state: Decision) -> Step:
        return state.step

    def spell(self, input: str, overt: str) -> str:
        """`SVO` is the table's `S V O`, unless two of its forms differ only in their spaces."""
        forms = {form for _, form in self.outputs.get(input, ())}
        alike = [form for form in forms if form.replace(" ", "") == overt.replace(" ", "")]
        return alike[0] if len(alike) == 1 else overt

    def to_json(self) -> dict[str, Any]:
        return {"parameters": {p.name: p.values for p in self.parameters}, "outputs": self.outputs}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> TableTheory:
        return cls(saved["parameters"], saved["outputs"])
