"""The ranking argument: the fewest winner-loser pairs that prove each ranking, or a conflict."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np

from phonolearn.analysis.forced import Forced, forced_conditions
from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.pairs import Pair, pairs_of
from phonolearn.analysis.solver import Solver
from phonolearn.analysis.underlying import Heard, most_faithful
from phonolearn.analysis.wording import RankingCondition
from phonolearn.data.bits import members
from phonolearn.data.words import Observation
from phonolearn.inference.candidates import MANY_CONSTRAINTS
from phonolearn.inference.demotion import Erc, inconsistent, minimal, stuck_together
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.tableaux import Tableaux

MOST_TRIED = 20_000  # sets of pairs, in looking for one that is smaller than a minimal one
MOST_ANALYSES = 4
WORK_FOR_PAIRS = 1_000_000


class Proof(NamedTuple):
    conditions: tuple[Erc, ...]
    pairs: tuple[Pair, ...]
    fixed: bool  # whether it also relies on the fixed rankings

    def to_json(self, names: Sequence[str]) -> dict[str, Any]:
        conditions = [RankingCondition.of(own, names).to_json() for own in self.conditions]
        pairs = [pair.to_json(names) for pair in self.pairs]
        return {"conditions": conditions, "pairs": pairs, "fixed": self.fixed}


def fewest(pairs: Sequence[Pair], given: Collection[Erc]) -> tuple[Pair, ...]:
    """As few pairs as cannot be met along with `given`, the early ones by preference."""

    def conflict(some: Sequence[Pair]) -> list[Pair]:
        stuck = set(inconsistent([*given, *(pair.erc for pair in some)]))
        return [pair for pair in some if pair.erc in stuck]

    if inconsistent(given):
        return ()
    suspects, tried = conflict(pairs), 0
    if any((own.erc[0] | own.erc[1]) >> MANY_CONSTRAINTS for own in suspects):
        # Among so many constraints, a short proof must do for the shortest.
        stuck = inconsistent([*given, *(pair.erc for pair in suspects)])
        core = stuck_together(stuck[0], stuck)
        return tuple(minimal([pair for pair in suspects if pair.erc in core], conflict))
    # `minimal` would drop the later pairs one by one, which takes minutes for 10,000 tableaux.
    last = bisect_left(range(len(suspects)), True, key=lambda n: bool(conflict(suspects[: n + 1])))
    found = minimal(suspects[: last + 1], conflict)
    for size in range(1, len(found) + 1):
        for some in combinations(suspects, size):
            if conflict(some):
                return some
            if (tried := tried + 1) > MOST_TRIED + len(suspects):
                return tuple(found)
    return ()


def proofs(conditions: Sequence[Erc], pairs: Sequence[Pair], fixed: frozenset[Erc]) -> list[Proof]:
    """Conditions with the same proof share it."""
    found: dict[tuple[tuple[Pair, ...], bool], list[Erc]] = {}
    for condition in conditions:
        denial = condition[::-1]
        alone = fewest(pairs, [denial]) if condition not in fixed else ()
        found.setdefault((alone or fewest(pairs, [denial, *fixed]), not alone), []).append(
            condition
        )
    return [Proof((*own,), *key) for key, own in found.items()]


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


def conflicts(solver: Solver, heard: Heard, inputs: Sequence[str]) -> list[tuple[Pair, ...]]:
    """For some choices of hidden structure, pairs that no ranking meets together."""
    found = []
    with suppress(OutOfWork):
        for pairs in islice(_analyses(solver, heard, inputs), MOST_ANALYSES):
            tie = tuple(pair for pair in pairs if pair.erc == (0, 0))
            found.append(tie or fewest(pairs, solver.fixed))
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
