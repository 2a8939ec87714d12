"""MaxEnt over derivations, exactly: each step is normalised by itself, and the paths are summed.

Derivations may go round in circles, so the sums are the solutions of a linear system.
"""

from functools import cached_property
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.inference.paths import Paths

_LEAK = 1e-13  # from each step, so that even a circle that is never left has a finite sum


def log_softmax(harmony: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """ln of each item's share of exp(harmony) in its range, and ln of each range's total."""
    sizes, top = np.diff(starts), np.maximum.reduceat(harmony, starts[:-1])
    below = harmony - np.repeat(top, sizes)
    rest = np.log(np.add.reduceat(np.exp(below), starts[:-1]))
    return below - np.repeat(rest, sizes), top + rest


class Sums:
    """`weights` is (nodes, constraints), and `odds` has ln P of each value, up to a constant."""

    def __init__(self, paths: Paths, weights: Floats, odds: Floats) -> None:
        self._paths = paths
        harmony = -np.einsum("ek,ek->e", paths.violations, weights[paths.node])
        harmony += np.append(odds, 0)[paths.option]
        self.p: Floats = np.exp(log_softmax(harmony, paths.starts)[0])
        """(edges,): the chance that each is taken from its node."""
        self._surplus: dict[
            int, Floats
        ] = {}  # a lattice's mean marks, less those of an edge's form
        for node, lattice in paths.lattices.items():
            first, other = paths.starts[node], paths.starts[node + 1] - 1
            total, usual = lattice.expectation(weights[node]) if first < other else (0.0, weights)
            for edge in range(first, other):
                own, marks = lattice.expectation(weights[node], paths.overt(edge))
                self.p[edge], self._surplus[edge] = np.exp(own - total), usual - marks
            self.p[other] = max(0, 1 - self.p[first:other].sum())

    @cached_property
    def _system(self) -> Any:
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import splu

        paths, size = self._paths, len(self._paths.stratum)
        where = paths.node[paths.inner], paths.successor[paths.inner]
        onward = csc_array((self.p[paths.inner] * (1 - _LEAK), where), (size, size))
        # Without pivoting, even the tiniest probabilities keep their digits.
        order: Any = "NATURAL" if (where[0] < where[1]).all() else "MMD_AT_PLUS_A"
        return splu((eye_array(size) - onward).tocsc(), order, diag_pivot_thresh=0)

    def _solved(self, values: Floats, how: str) -> Floats:
        return self._system.solve(values, how) if self._paths.inner.any() else values

    @cached_property
    def flow(self) -> Floats:
        """(edges,): how often each is taken in producing its word."""
        begins = np.zeros(len(self._paths.stratum))
        begins[self._paths.roots[:-1]] = 1
        return self._solved(begins, "T")[self._paths.node] * self.p

    def gradient(self, worth: Floats) -> tuple[Floats, Floats]:
        """That of Σ worth × P(form), by the weights at each node and the harmony of each edge."""
        paths = self._paths
        gain = np.where(paths.inner, 0, worth[~np.minimum(paths.successor, -1)])
        at_node = self._solved(np.add.reduceat(self.p * gain, paths.starts[:-1]), "N")
        gain[paths.inner] = at_node[paths.successor[paths.inner]]
        pull = self.flow * (gain - at_node[paths.node])
        weights = -np.add.reduceat(paths.violations * pull[:, None], paths.starts[:-1])
        for edge, surplus in self._surplus.items():
            weights[paths.node[edge]] += self.flow[edge] * gain[edge] * surplus
        return weights, pull
