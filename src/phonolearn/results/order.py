"""A grammar's pairwise probabilities as a partial order that a person can read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.analysis.forced import ForcedRankings
from phonolearn.analysis.wording import RankingCondition, ranking_lines
from phonolearn.data.arrays import Floats
from phonolearn.grammars.base import Grammar
from phonolearn.grammars.closure import locked
from phonolearn.inference.demotion import ranked
from phonolearn.inference.theory import in_strata

SURE, LEANING = 0.95, 0.6


class Edge(NamedTuple):
    higher: str
    lower: str
    probability: float


class PartialOrder(NamedTuple):
    """One stratum's ranking."""

    stratum: str
    sure: list[Edge]  # the pairs at .95 or more, without those that follow by transitivity
    leaning: list[Edge]  # likewise, the further pairs at .6 or more
    total: list[str]  # one likely total ranking, consistent with all of those
    forced: frozenset[tuple[str, str]]  # every pair that the data force

    @property
    def unranked(self) -> list[str]:
        """The constraints that are in no pair; none if there is no pair at all."""
        joined = {name for edge in self.sure + self.leaning for name in edge[:2]}
        return [name for name in self.total if joined and name not in joined]

    def lines(self) -> list[str]:
        """The sure pairs that are not forced."""
        return ranking_lines(edge[:2] for edge in self.sure if edge[:2] not in self.forced)


def in_stratum(
    forced: ForcedRankings, constraints: Sequence[str], strata: Sequence[str], stratum: int
) -> ForcedRankings:
    """Those of one stratum, under the constraints' plain names."""
    names = dict(
        zip(in_strata(constraints, strata)[stratum * len(constraints) :], constraints, strict=False)
    )
    own = (c for c in forced.conditions if c.lower[0] in names)
    plain = (RankingCondition(*((*map(names.__getitem__, side),) for side in c)) for c in own)
    return replace(forced, conditions=tuple(plain))


def partial_orders(grammar: Grammar, forced: ForcedRankings | None = None) -> list[PartialOrder]:
    names, strata, forced = grammar.constraints, grammar.strata, forced or ForcedRankings()
    return [
        _order(strata[n], names, p, in_stratum(forced, names, strata, n).pairs)
        for n, p in enumerate(grammar.pairwise)
    ]


def _direct(pairs: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those that do not follow by transitivity."""
    numbers = pairs.astype(np.float32)  # which multiply a hundred times as fast
    return np.asarray(pairs & (numbers @ numbers == 0))


def _order(
    stratum: str, names: tuple[str, ...], p: Floats, forced: frozenset[tuple[str, str]]
) -> PartialOrder:
    sure, leaning, likely = (locked(pairs, -p) for pairs in (p >= SURE, p >= LEANING, p > 0.5))
    total = np.argsort(likely.sum(axis=0), kind="stable").tolist()
    if forced:
        number = {name: k for k, name in enumerate(names)}
        direct = np.argwhere(_direct(likely)).tolist()
        together = {(number[a], number[b]) for a, b in forced}
        total = ranked(len(names), [(1 << a, 1 << b) for a, b in direct], together)

    def edges(pairs: NDArray[np.bool_]) -> list[Edge]:
        in_order = np.array(total, int)[np.argwhere(pairs[np.ix_(total, total)])]
        return [Edge(names[a], names[b], float(p[a, b])) for a, b in in_order.tolist()]

    direct_sure, direct_leaning = _direct(sure), _direct(leaning) & ~sure
    ranking = [names[k] for k in total]
    return PartialOrder(stratum, edges(direct_sure), edges(direct_leaning), ranking, forced)
