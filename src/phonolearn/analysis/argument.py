"""What follows from one choice of hidden structure: the rankings it needs, or its conflict."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from phonolearn.analysis.forced import Forced, forced_conditions
from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.pairs import Pair, pairs_of
from phonolearn.analysis.proofs import Prover
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.underlying import Heard, heard_in, most_faithful
from phonolearn.data.bits import members
from phonolearn.data.words import Observation
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.tableaux import Tableaux

MOST_ANALYSES = 4
WORK_FOR_PAIRS = 1_000_000


def entailed(pairs: Sequence[Pair], fixed: frozenset[Erc], size: int) -> Forced:
    """All that some consistent pairs force, among so many constraints."""
    ercs = [*(pair.erc for pair in pairs), *sorted(fixed)]
    marks = np.zeros((len(ercs), 2, size))
    for n, (for_winner, for_loser) in enumerate(ercs):
        marks[n, 0, [*members(for_loser)]] = marks[n, 1, [*members(for_winner)]] = 1
    inputs, starts = [*map(str, range(len(ercs)))], np.arange(0, 2 * len(ercs) + 1, 2)
    rows = ["w", "l"] * len(ercs), ["", ""] * len(ercs), marks.reshape(-1, size)
    theory = Tableaux(inputs, starts, *rows, (*map(str, range(size)),))
    solver = Solver(Dataset(theory, (*(Observation(x, "w") for x in inputs),)), {}, 10**12)
    grammar = solver.find(inputs)
    assert isinstance(grammar, CategoricalGrammar)
    solver.budget.left = WORK_FOR_PAIRS
    return forced_conditions(solver, inputs, grammar, WORK_FOR_PAIRS // 4)


def conflicts(dataset: Dataset, inputs: Sequence[str], work: int) -> list[tuple[Pair, ...]]:
    """For some choices of hidden structure, pairs that no ranking meets together."""
    solver, found = Solver(dataset, {}, work), []
    with suppress(OutOfWork):
        for pairs in islice(_analyses(solver, heard_in(dataset), inputs), MOST_ANALYSES):
            tie = tuple(pair for pair in pairs if pair.erc == (0, 0))
            prover = Prover(pairs)
            found.append(tie or prover.pairs(prover.fewest(solver.fixed)))
    return sorted(dict.fromkeys(filter(None, found)), key=lambda own: max(x.effort for x in own))


def _analyses(solver: Solver, heard: Heard, inputs: Sequence[str]) -> Iterator[list[Pair]]:
    """One lexicon that suits all the words but one, and each word's pairs under it."""
    theory, later = solver.theory, []
    for last in reversed(inputs):
        others = [input for input in inputs if input != last]
        if not isinstance(found := solver.find(others), CategoricalGrammar):
            continue
        shared = {n for input in others for n in theory.parameters_of(input)}
        faithful = {n: own.index(max(own)) for n, own in heard.counts.items() if n not in shared}
        grammar = most_faithful(solver, heard.among(others, but=faithful), found)
        grammar = grammar._replace(values={**grammar.values, **faithful})
        same, pairs = (
            [(n, grammar.values.get(n, 0)) for n in shared],
            pairs_of(solver, grammar, others),
        )
        if isinstance(own := solver.find([last], values=sorted(same)), CategoricalGrammar):
            own = most_faithful(solver, heard.among([last], but=shared), own, ())
            yield pairs + pairs_of(solver, own, [last])
            if not theory.parameters:
                return
        else:  # no ranking gives it from this underlying form
            later.append(
                [
                    pair
                    for pair in pairs_of(solver, grammar, [last], wrong=True)
                    if pair.winner.overt in solver.heard[last]
                ]
            )
    yield from later
