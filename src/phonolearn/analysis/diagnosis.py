"""Whether a failed run is the learner's fault or the theory's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.solve import Conflict, decide
from phonolearn.analysis.wording import Datum, NamedGrammar, grammar_noun, listed
from phonolearn.data.problems import InputError
from phonolearn.theories.dataset import Dataset

WORK_TO_DIAGNOSE = 1_000_000


@dataclass(frozen=True)
class Diagnosis:
    verdict: Literal["missed", "impossible", "undecided"]
    message: str
    ranking: tuple[str, ...] = ()
    """One that generates the data, if the learner missed it."""
    conflict: tuple[Datum, ...] = ()
    """Forms that no grammar generates together, if the data are impossible."""

    def to_json(self) -> dict[str, Any]:
        conflict = [form._asdict() for form in self.conflict]
        return vars(self) | {"ranking": list(self.ranking), "conflict": conflict}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Diagnosis":
        conflict = tuple(Datum(form["input"], form["overt"]) for form in saved["conflict"])
        return cls(saved["verdict"], saved["message"], tuple(saved["ranking"]), conflict)


def diagnose(dataset: Dataset) -> Diagnosis:
    """Why learning failed, as far as a short search can tell. It does not raise."""
    noun = grammar_noun(dataset.theory)
    try:
        _, outcome = decide(dataset, WORK_TO_DIAGNOSE)
    except OutOfWork:
        message = f"A short search did not settle whether any {noun} generates these data."
        return Diagnosis("undecided", f"{message} `phonolearn solve` searches for longer.")
    except InputError as fault:
        message = f"It is not known whether any {noun} generates these data."
        return Diagnosis("undecided", f"{message} {fault.problems[0].message}")
    if isinstance(outcome, Conflict):
        blame = "is impossible" if len(outcome.forms) == 1 else "conflict"
        message = f"No {noun} generates these data, so the learner is not at fault: "
        message += f"{listed(map(str, outcome.forms))} {blame}. `phonolearn solve` explains why."
        return Diagnosis("impossible", message, conflict=outcome.forms)
    grammar = NamedGrammar.of(dataset.theory, outcome)
    message = f"A {noun} that generates all the data exists, and the learner missed it"
    example = f": {grammar}." if str(grammar) else "."
    return Diagnosis("missed", f"{message}{example} Another run may find one.", grammar.ranking)
