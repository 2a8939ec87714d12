"""A grammar's pairwise probabilities as a partial order that a person can read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats
from phonolearn.grammars.base import Grammar
from phonolearn.grammars.closure import locked

SURE, LEANING = 0.95, 0.6


class Edge(NamedTuple):
    higher: str
    lower: str
    probability: float


class Order(NamedTuple):
    """One stratum's ranking."""

    stratum: str
    sure: list[Edge]  # the pairs at .95 or more, without those that follow by transitivity
    leaning: list[Edge]  # likewise, the further pairs at .6 or more
    total: list[str]  # one likely total ranking, consistent with all of those

    @property
    def unranked(self) -> list[str]:
        """The constraints that are in no pair; none if there is no pair at all."""
        joined = {name for edge in self.sure + self.leaning for name in edge[:2]}
        return [name for name in self.total if joined and name not in joined]

    def lines(self) -> list[str]:
        """The sure pairs as 'A, B ≫ C, D', those with the same lower constraints together."""
        lower: dict[str, list[str]] = {}
        for edge in self.sure:
            lower.setdefault(edge.higher, []).append(edge.lower)
        higher: dict[str, list[str]] = {}
        for name, names in lower.items():
            higher.setdefault(", ".join(names), []).append(name)
        return [f"{', '.join(names)} ≫ {below}" for below, names in higher.items()]


def partial_orders(grammar: Grammar) -> list[Order]:
    return [
        _order(stratum, grammar.constraints, p)
        for stratum, p in zip(grammar.strata, grammar.pairwise, strict=True)
    ]


def _order(stratum: str, names: tuple[str, ...], p: Floats) -> Order:
    sure, leaning, likely = (locked(pairs, -p) for pairs in (p >= SURE, p >= LEANING, p > 0.5))
    total = np.argsort(likely.sum(axis=0), kind="stable").tolist()

    def edges(pairs: NDArray[np.bool_]) -> list[Edge]:
        return [
            Edge(names[a], names[b], float(p[a, b])) for a in total for b in total if pairs[a, b]
        ]

    direct_sure, direct_leaning = sure & ~(sure @ sure), leaning & ~(leaning @ leaning) & ~sure
    ranking = [names[k] for k in total]
    return Order(stratum, edges(direct_sure), edges(direct_leaning), ranking)
