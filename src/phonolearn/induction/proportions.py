"""How one form differs from another, stated so that it can be done to a third."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

MOST_INSIDE = 2


class Proportion(NamedTuple):
    """Forms are strings of segments' numbers, and `vowel` translates each to 1 or 0."""

    old_start: bytes
    new_start: bytes
    inside: tuple[tuple[int, bytes, bytes], ...]
    """Where a change ends, with what was there and what comes. See `_ends`."""
    old_end: bytes
    new_end: bytes

    def applied(self, form: bytes, vowel: bytes) -> bytes | None:
        """None if the form lacks what is to be replaced."""
        first, last = len(self.old_start), len(form) - len(self.old_end)
        if first > last or not (form.startswith(self.old_start) and form.endswith(self.old_end)):
            return None
        found, ends = self.new_end, _ends(form, vowel) if self.inside else []
        for place, old, new in reversed(self.inside):
            end = len(form) + place if place < 0 else ends[place] if place < len(ends) else -1
            if not first <= end <= last or not form.endswith(old, first, end):
                return None
            found, last = new + form[end:last] + found, end - len(old)
        return self.new_start + form[first:last] + found


def _ends(form: bytes, vowel: bytes) -> list[int]:
    """Of each run of vowels or of consonants, from the last. Other places count back from -1."""
    shape = pairwise(form.translate(vowel))
    return [len(form), *reversed([n for n, (a, b) in enumerate(shape, 1) if a != b])]


def shared_start(one: bytes, other: bytes) -> int:
    size = min(len(one), len(other))
    return (
        size - ((int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])).bit_length() + 7) // 8
    )


def shared_core(forms: Sequence[bytes]) -> bytes:
    """The first of the longest stretches that all the forms have."""
    first = min(forms, key=len)
    stretches = (
        first[a : a + n] for n in range(len(first), 0, -1) for a in range(len(first) - n + 1)
    )
    return next((x for x in stretches if all(x in form for form in forms)), b"")


def shared_stretch(one: bytes, other: bytes) -> tuple[int, int, int]:
    """Where the longest one starts in each, and its length."""
    if 2 * (size := shared_start(one, other)) >= min(len(one), len(other)):
        return 0, 0, size
    return SequenceMatcher(None, one, other).find_longest_match()


def _along(one: bytes, other: bytes, a: int, b: int, vowel: bytes) -> tuple[int, Proportion]:
    """The segments that are kept if the two are read side by side from these places, and how."""
    start, kept, inside = (one[:a], other[:b]), 0, list[tuple[int, bytes, bytes]]()
    while True:
        size = shared_start(one[a:], other[b:])
        a, b, kept = a + size, b + size, kept + size
        rests = one[a:].translate(vowel), other[b:].translate(vowel)
        for kind in (b"\1", b"\0") if all(rests) and len(inside) < MOST_INSIDE else ():
            m, n = (len(rest) - len(rest.lstrip(kind)) for rest in rests)
            if one[a + m :][:1] == other[b + n :][:1] != b"":
                ends = _ends(one, vowel)
                place = ends.index(a + m) if a + m in ends else a + m - len(one)
                inside.append((place, one[a : a + m], other[b : b + n]))
                a, b = a + m, b + n
                break
        else:
            return kept - len(inside), Proportion(*start, (*inside,), one[a:], other[b:])


def proportion(one: bytes, other: bytes, vowel: bytes) -> Proportion:
    """With a new start, a new end, and up to two new vowels or clusters inside."""
    a, b, _ = shared_stretch(one, other)
    starts = dict.fromkeys([(0, 0), (a - min(a, b), b - min(a, b)), (a, b)])
    return max((_along(one, other, *own, vowel) for own in starts), key=lambda x: x[0])[1]
