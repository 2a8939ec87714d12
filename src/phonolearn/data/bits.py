"""Sets of small numbers, as integers with a bit for each."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def to_rows(sets: Sequence[int], size: int) -> NDArray[np.bool_]:
    """(sets, size): whether each set has each number."""
    width = -(-size // 8)
    raw = np.frombuffer(b"".join(own.to_bytes(width, "little") for own in sets), np.uint8)
    return np.unpackbits(raw.reshape(len(sets), width), 1, size, "little").view(bool)


def from_rows(rows: NDArray[np.bool_]) -> list[int]:
    packed = np.packbits(rows, axis=1, bitorder="little")
    return [int.from_bytes(own.tobytes(), "little") for own in packed]


def flags(words: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Each bit of each row of machine words."""
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), -1, None, "little").view(bool)
