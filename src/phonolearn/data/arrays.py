"""The kinds of array that are passed around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bits: TypeAlias = NDArray[np.uint64]


class Growing:
    """An array that rows can be appended to."""

    def __init__(self, *row_shape: int) -> None:
        self.array: Ints = np.empty((64, *row_shape), np.int64)
        self.length = 0

    def extend(self, rows: Any) -> int:
        """Append, and return the index of the first new row."""
        first, self.length = self.length, self.length + len(rows)
        if self.length > len(self.array):
            self.array = np.resize(self.array, (2 * self.length, *self.array.shape[1:]))
        if len(rows):
            self.array[first : self.length] = rows
        return first
