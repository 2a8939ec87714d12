"""Listed tableaux with very many constraints, where a draw is a list of them and not a bit.

The conditions under which a candidate wins grow with the square of the constraints, but running
down a ranking until one candidate is left does not.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.words import Outcome
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels import rankings as kernels
from phonolearn.inference.kernels.threads import share
from phonolearn.inference.theory import Theory
from phonolearn.theories.tableaux import Tableaux

type Rankings = NDArray[np.int16]
"""(draws, constraints), the highest constraint first."""

ALWAYS_NARROW, ALWAYS_WIDE = 30, 128  # constraints
MOST_LITERALS = 8_000_000  # in all the conditions of a table that is not wide
FEWEST_DRAWS = 64
WINNERS_AT_A_TIME = 4_000_000
_OPERATIONS_PER_WORD = 100


def is_wide(theory: Theory) -> bool:
    if not isinstance(theory, Tableaux) or len(theory.constraints) <= ALWAYS_NARROW:
        return False
    return len(theory.constraints) >= ALWAYS_WIDE or theory.cached(_literals) > MOST_LITERALS


def _literals(theory: Theory) -> float:
    """Roughly: Ws × Ls for each two candidates of a tableau."""
    assert isinstance(theory, Tableaux)
    sizes, marks = np.diff(theory.starts), theory.violations
    differences = np.count_nonzero(marks[1:] != marks[:-1]) / len(marks)
    return float(sizes @ np.minimum(sizes, len(theory.constraints))) * differences**2 / 4


def affordable(draws: int, work: int, theory: Theory) -> int:
    """So many draws; or, with many constraints, as many as settle `work` pairs in all."""
    if len(theory.constraints) <= ALWAYS_NARROW:
        return draws
    return min(draws, max(FEWEST_DRAWS, 2 * work // len(theory.constraints) ** 2))


def draw_rankings(p: Floats, draws: int, seed: int, threads: int = 1) -> Rankings:
    """At least so many, from the probability `p[a, b]` of a ≫ b. Its set pairs are closed."""
    size, rounds = len(p), -(-draws // kernels.ROUND)
    words, certain = -(-size // 64), (p.T == 0) | np.eye(size, dtype=bool)
    sides = np.zeros((size, 2, 64 * words), bool)
    sides[:, kernels.BELOW, :size], sides[:, kernels.ABOVE, :size] = certain, certain.T
    start = np.packbits(sides, axis=2, bitorder="little").view("<u8")
    high, low = np.nonzero(np.triu(~certain & ~certain.T))
    unset = (high << 16 | low).astype(np.uint32)
    rankings = np.empty((rounds * kernels.ROUND, size), np.int16)

    def some(first: int, end: int) -> None:
        kernels.draw_rankings(p, unset, start, first, end, seed, rankings)

    share(some, rounds, kernels.ROUND * size**2, threads)
    return rankings


class WideTable:
    """Get it with `theory.cached(WideTable)`."""

    def __init__(self, theory: Theory) -> None:
        assert isinstance(theory, Tableaux)
        self._theory, firsts = theory, theory.starts[:-1]
        self._marks = np.ascontiguousarray(theory.violations.T, np.float64)
        fewest, most = (x.reduceat(theory.violations, firsts) for x in (np.minimum, np.maximum))
        self._telling = np.ascontiguousarray(fewest != most)
        self._numbers = {form: n for n, form in enumerate(dict.fromkeys(theory.overt))}
        self._forms = np.array([*map(self._numbers.get, theory.overt)], np.int32)

    def _tableaux(self, inputs: Sequence[str]) -> Ints:
        return np.array([*map(self._theory.start, inputs)], np.int64)

    def _winners(
        self, tableaux: Ints, rankings: Rankings, seed: int, threads: int
    ) -> NDArray[np.int32]:
        winners = np.empty((len(tableaux), len(rankings)), np.int32)
        table = self._marks, self._telling, self._theory.starts

        def some(first: int, end: int) -> None:
            kernels.find_winners(*table, tableaux[first:end], rankings, seed, winners[first:end])

        share(some, len(tableaux), _OPERATIONS_PER_WORD * len(rankings), threads)
        return winners

    def matches(
        self, targets: Targets, rankings: Rankings, seed: int, threads: int = 1
    ) -> NDArray[np.bool_]:
        """(targets, draws): whether each ranking says each target."""
        tableaux, which = np.unique(self._tableaux(targets.inputs), return_inverse=True)
        forms = np.array([self._numbers.get(form, -1) for form in targets.overt])
        said = self._forms[self._winners(tableaux, rankings, seed, threads)]
        return np.asarray(said[which] == forms[:, None])

    def outcomes(
        self, inputs: Sequence[str], rankings: Rankings, seed: int, threads: int = 1
    ) -> list[list[Outcome]]:
        """What the rankings say for each input, the likeliest form first."""
        theory, tableaux = self._theory, self._tableaux(inputs)
        distinct, wins = np.unique(tableaux), np.zeros(len(theory.overt), np.int64)
        for some in np.array_split(
            distinct, 1 + len(distinct) * len(rankings) // WINNERS_AT_A_TIME
        ):
            wins += np.bincount(
                self._winners(some, rankings, seed, threads).ravel(), None, len(wins)
            )
        counts = wins.tolist()

        def said(tableau: int) -> list[Outcome]:
            parses: dict[str, list[int]] = {}
            for candidate in range(*theory.starts[tableau : tableau + 2]):
                if counts[candidate]:
                    parses.setdefault(theory.overt[candidate], []).append(candidate)
            found = []
            for form, own in parses.items():
                hidden = min((-counts[c], theory.hidden[c]) for c in own)[1]
                total = sum(counts[c] for c in own)
                found.append(Outcome(form, total / len(rankings), (hidden,) * bool(hidden)))
            return sorted(found, key=lambda o: (-o.probability, o.overt))

        return [*map(said, tableaux.tolist())]

    def reasons(self, targets: Targets, order: NDArray[np.int16]) -> NDArray[np.bool_]:
        """Pairs `[a, b]` of a ranking that says every target, under which any other does too.

        Each rival's highest W goes over all its Ls.
        """
        theory = self._theory
        tableaux, pairs = self._tableaux(targets.inputs), np.zeros((len(order),) * 2, bool)
        winners = self._winners(tableaux, order[None], 0, 1)[:, 0]
        for tableau, winner in zip(tableaux.tolist(), winners.tolist(), strict=True):
            rows = theory.rows(tableau)
            rivals = theory.violations[rows][self._forms[rows] != self._forms[winner]]
            for more in rivals - theory.violations[winner]:
                pairs[order[(more[order] > 0).argmax()]] |= more < 0
        return pairs
