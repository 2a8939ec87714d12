"""The cheapest way to match two rows of segments, and so to guess a correspondence."""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np

from phonolearn.phonology.forms import ABSENT, BOUNDARY, SIGNS, Form, Segment, unchanged
from phonolearn.phonology.segments import Inventory, decomposed

GAP = 8  # the cost of a segment that has no partner


def distance(inventory: Inventory, one: str, other: str) -> int:
    """Like sounds go together, and a vowel never with a consonant but for its glide."""
    one, other = (segment.output for segment in unchanged([one, other]))
    differences = inventory.differences(one, other)
    if "syllabic" in differences and differences[1:]:
        return 2 * GAP + 1
    return min(4 + len(differences), 2 * GAP - 1) if one != other else 0


def aligned[A, B](
    one: Sequence[A], other: Sequence[B], cost: Callable[[A | None, B | None], float]
) -> list[tuple[A | None, B | None]]:
    """None is a gap. Where it makes no difference, gaps come late."""
    least = [[0.0] * (len(other) + 1) for _ in range(len(one) + 1)]

    def ways(i: int, j: int) -> list[tuple[float, int, int]]:
        a, b = one[i - 1] if i else None, other[j - 1] if j else None
        found = [(least[i - 1][j] + cost(a, None), 1, 0)] if i else []
        found += [(least[i][j - 1] + cost(None, b), 0, 1)] if j else []
        return [*found, (least[i - 1][j - 1] + cost(a, b), 1, 1)] if i and j else found

    for i, row in enumerate(least):
        for j in range(not i, len(row)):
            row[j] = min(ways(i, j))[0]
    pairs, i, j = [], len(one), len(other)
    while i or j:
        _, up, left = min(ways(i, j), key=lambda way: way[0])
        i, j = i - up, j - left
        pairs.append((one[i] if up else None, other[j] if left else None))
    return pairs[::-1]


def correspondence(inventory: Inventory, input: Form, output: Sequence[str]) -> Form:
    """The candidate that turns an input, with its edges, into some segments with least change."""

    def cost(source: Segment | None, heard: Segment | None) -> float:
        if source and source.input in SIGNS:
            return inf if heard else 0
        return distance(inventory, source.input, heard.output) if source and heard else GAP

    found = [input[0]]
    for source, heard in aligned(input[1:-1], unchanged(output), cost):
        source = source or Segment(ABSENT, ABSENT, found[-1].morpheme)
        silent = BOUNDARY if source.input == BOUNDARY else ABSENT
        found.append(source._replace(output=heard.output if heard else silent))
    return (*found, input[-1])


def nearest_fillers(slots: Sequence[Sequence[str]], overt: str) -> list[int]:
    """The fillers that spell `overt` with the fewest edits; of equally good ones, the first."""
    heard = np.array([*map(ord, decomposed(overt))], np.int64)
    places = np.arange(len(heard) + 1)
    step = len(places)  # a cost is edits × step, plus where in `heard` the filler began
    edits, choices = places * step, []
    for slot in slots:
        rows = []
        for filler in slot:
            row = edits - edits % step + places
            for letter in decomposed(filler):
                changed, row = row[:-1] + step * (heard != ord(letter)), row + step
                row[1:] = np.minimum(row[1:], changed)
                row = np.minimum.accumulate(row - places * step) + places * step
            rows.append(row)
        best = (np.array(rows) // step).argmin(axis=0)
        edits = np.array(rows)[best, places]
        choices.append((best, edits % step))
    end, fillers = len(heard), []
    for best, began in reversed(choices):
        fillers.append(int(best[end]))
        end = began[end]
    return fillers[::-1]
