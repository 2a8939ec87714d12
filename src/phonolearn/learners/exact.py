"""The exact search of `solve`, in the service of the default learner."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.solve import WORK_FOR_LEXICON, WORK_TO_DECIDE, first_solution
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.underlying import heard_in, most_faithful
from phonolearn.errors import InputError
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.grammars.wide import is_wide
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.learners.choices import ChoiceLearner
from phonolearn.learners.hardening import hardened

SHORT_SEARCH = 1_000_000


class ExactSearch:
    """A solution keeps the set pairs of the first of some `starts` that it can."""

    def __init__(self, learner: ChoiceLearner) -> None:
        self._learner, self._dataset = learner, learner.dataset
        self.impossible = False
        """Whether it is proven that no grammar generates the data."""

    def solution(self, starts: Sequence[ChoiceGrammar], *, thorough: bool) -> ChoiceGrammar | None:
        try:
            solver, found = first_solution(
                self._dataset, WORK_TO_DECIDE if thorough else SHORT_SEARCH
            )
        except InputError, OutOfWork:
            return None
        if not isinstance(found, CategoricalGrammar):
            self.impossible = True
            return None
        solver.budget.left, kept = SHORT_SEARCH, starts[0].ercs()
        with suppress(InputError, OutOfWork):
            own = solver.find(solver.heard, keeping=kept) if kept else found
            if isinstance(own, CategoricalGrammar):
                found = own
        return self._hardened(found, starts)

    def faithful(
        self, grammar: ChoiceGrammar, starts: Sequence[ChoiceGrammar]
    ) -> ChoiceGrammar | None:
        """One with a more faithful lexicon than this grammar allows, if there is one."""
        heard, theory, choices = (
            heard_in(self._dataset),
            self._dataset.theory,
            [*grammar.choices.values()],
        )
        now = grammar.likeliest(theory)
        values = {
            n: max(np.flatnonzero(choices[n]).tolist(), key=own.__getitem__)
            for n, own in heard.counts.items()
        }
        if not any(heard.better(*own) for own in values.items()):
            return None
        solver = Solver(self._dataset, now.values, WORK_FOR_LEXICON)
        with suppress(InputError):
            found = most_faithful(solver, heard, now, [x.ercs() for x in (grammar, *starts)])
            if any(not choices[n][value] for n, value in found.values.items()):
                return self._hardened(found, starts)
        return None

    def _hardened(
        self, found: CategoricalGrammar, starts: Sequence[ChoiceGrammar]
    ) -> ChoiceGrammar:
        learner, certain = self._learner, ChoiceGrammar.certain(self._dataset.theory, found)
        draws = (
            np.array(found.rankings, np.int16)
            if is_wide(self._dataset.theory)
            else Sampler(certain.options, 1).draw(certain.p, learner.rng)
        )
        pairs = certain.pairwise == 1
        for start in (own for own in starts if pairs[own.pairwise == 1].all()):
            grammar = hardened(self._dataset, learner.targets, start, certain.p, draws, learner.rng)
            if learner.makes_no_error(grammar):
                return grammar
        return certain
