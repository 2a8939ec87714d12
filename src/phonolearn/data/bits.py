"""Sets of small numbers, as integers with a bit for each."""

from collections.abc import Iterator


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
