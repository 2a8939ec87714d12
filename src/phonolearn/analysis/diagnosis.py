"""Whether a failed run is the learner's fault or the theory's."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.solve import Conflict, decide
from phonolearn.analysis.wording import Datum, NamedGrammar, grammar_noun, listed
from phonolearn.data.words import Observation
from phonolearn.errors import InputError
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
    def from_json(cls, saved: Mapping[str, Any]) -> Diagnosis:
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
        message = f"No {noun} generates these data, so the learner is not at fault: "
        message += f"{_blamed(outcome)}. `phonolearn solve` explains why."
        return Diagnosis("impossible", message, conflict=outcome.forms)
    grammar = NamedGrammar.of(dataset.theory, outcome)
    message = f"A {noun} that generates all the data exists, and the learner missed it"
    example = f": {grammar}." if str(grammar) else "."
    return Diagnosis("missed", f"{message}{example} Another run may find one.", grammar.ranking)


def find_conflict(dataset: Dataset) -> Diagnosis | None:
    """Forms that no one grammar gives together, where the data vary or the learner has weights.

    A ranking that exists would explain nothing there, so only a conflict is told. The words that
    do not vary are tried first, since no variation can excuse a conflict among them.
    """
    heard: dict[str, list[Observation]] = {}
    for word in sorted(dataset.observations, key=lambda word: -word.frequency):
        heard.setdefault(word.input, []).append(word)
    steady = tuple(own[0] for own in heard.values() if not own[1:])
    usual = tuple(own[0] for own in heard.values() if own[1:] and _leads(*own[:2]))
    what = "these data" if dataset.categorical else "all the words that do not vary"
    trials = [(steady, what)] * bool(steady)
    trials += [(steady + usual, "every word its commonest form")] * bool(usual)
    for words, what in trials:
        with suppress(OutOfWork, InputError):
            _, outcome = decide(replace(dataset, observations=words), WORK_TO_DIAGNOSE)
            if isinstance(outcome, Conflict):
                message = f"No {grammar_noun(dataset.theory)} gives {what}: {_blamed(outcome)}."
                return Diagnosis("impossible", message, conflict=outcome.forms)
    return None


def _leads(first: Observation, second: Observation) -> bool:
    return first.frequency > second.frequency


def _blamed(conflict: Conflict) -> str:
    blame = "is impossible" if len(conflict.forms) == 1 else "conflict"
    return f"{listed(map(str, conflict.forms))} {blame}"
