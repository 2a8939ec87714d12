"""From pairs of constraints that may contradict one another to a partial order."""

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats


def locked(pairs: NDArray[np.bool_], doubt: Floats) -> NDArray[np.bool_]:
    """The transitive closure of `pairs`. In all three arrays, `[a, b]` is about a ≫ b.

    The surest go first, and one that contradicts them yields, so no cycle can arise.
    """
    above = np.eye(len(pairs), dtype=bool)
    for a, b in np.argwhere(pairs)[doubt[pairs].argsort(kind="stable")].tolist():
        if not (above[a, b] or above[b, a]):
            above |= np.outer(above[:, a], above[b])
    np.fill_diagonal(above, False)
    return above
