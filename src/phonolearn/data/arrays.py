"""The kinds of array that are passed around."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bytes = NDArray[np.uint8]
type Flags = NDArray[np.bool_]
type Bits = NDArray[np.uint64]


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


def with_room(table: Ints, rows: int, columns: int, filler: int) -> Ints:
    """The table, padded generously if it is smaller than this."""
    if rows <= table.shape[0] and columns <= table.shape[1]:
        return table
    pairs = zip((rows, columns), table.shape, strict=True)
    more = [(0, needed * (needed > size)) for needed, size in pairs]
    return np.pad(table, more, constant_values=filler)


class Numbered[T: Hashable]:
    """Things that are numbered in the order in which they were first met."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self.items = list(items)
        self.numbers = {item: n for n, item in enumerate(self.items)}

    def add(self, item: T) -> int:
        if item not in self.numbers:
            self.numbers[item] = len(self.items)
            self.items.append(item)
        return self.numbers[item]
