"""From pairs of constraints that may contradict one another to a partial order."""

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats

PAIRS_AT_A_TIME = 256  # most of which are settled already, and are passed over together


def locked(
    pairs: NDArray[np.bool_], doubt: Floats, settled: NDArray[np.bool_] | None = None
) -> NDArray[np.bool_]:
    """The transitive closure of `pairs`. In all the arrays, `[a, b]` is about a ≫ b.

    Any that are `settled`, which must be closed already, go first. Then the surest do, and one
    that contradicts them yields, so no cycle can arise.
    """
    above = np.eye(len(pairs), dtype=bool)
    if settled is not None:
        above, pairs = above | settled, pairs & ~settled
    in_order = np.transpose(pairs.nonzero())[doubt[pairs].argsort(kind="stable")]
    for first in range(0, len(in_order), PAIRS_AT_A_TIME):
        high, low = (some := in_order[first : first + PAIRS_AT_A_TIME]).T
        for a, b in some[~(above[high, low] | above[low, high])].tolist():
            if not (above[a, b] or above[b, a]):
                above[above[:, a] & ~above[:, b]] |= above[b]
    np.fill_diagonal(above, False)
    return above
