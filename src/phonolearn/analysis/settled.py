"""What the data settle, whatever a run of a learner has made of them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from phonolearn.analysis.forced import ForcedRankings
from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.solve import Solution
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.underlying import Alternatives
from phonolearn.errors import InputError
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.theories.dataset import Dataset

WORK_TO_SETTLE, WORK_WITH_LEXICON = 8_000_000, 1_200_000  # a few seconds, at most


class Settled(NamedTuple):
    consistent: bool | None = None
    """Whether some ranking generates the data; None if that was not asked, or is not known."""
    forced: ForcedRankings = ForcedRankings()
    alternatives: Alternatives = Alternatives({})

    def to_json(self) -> dict[str, Any]:
        return {
            "consistent": self.consistent,
            **self.forced.to_json(),
            "underlying_forms": dict(self.alternatives.forms),
            "alternatives_complete": self.alternatives.complete,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Settled:
        forms = {name: tuple(own) for name, own in saved["underlying_forms"].items()}
        others = Alternatives(forms, saved["alternatives_complete"])
        return cls(saved["consistent"], ForcedRankings.from_json(saved), others)


def settled(dataset: Dataset, guess: CategoricalGrammar) -> Settled:
    """As far as a short search can tell. It starts from a grammar that may well be a solution."""
    work = WORK_WITH_LEXICON if dataset.theory.parameters else WORK_TO_SETTLE
    with suppress(InputError, OutOfWork):
        solver = Solver(dataset, guess.values, work)
        found = guess if solver.accepts(guess, solver.heard) else solver.find(solver.heard)
        if not isinstance(found, CategoricalGrammar):
            return Settled(False)
        solution = Solution(dataset, "", found, work=work)
        return Settled(True, solution.forced, solution.alternatives)
    return Settled()
