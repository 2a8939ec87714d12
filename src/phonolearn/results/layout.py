"""A layered drawing of a partial order, after Sugiyama, Tagawa and Toda.

An edge has a point of its own in each layer that it passes, so it never meets a box.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

SWEEPS, STARTS, MOST_POINTS_FOR_RESTARTS = 8, 6, 120
BOX_GAP, EDGE_GAP = 22.0, 7.0

Neighbours = Sequence[Sequence[int]]


class Layout(NamedTuple):
    x: list[float]  # of each point: the boxes in the order given, then the edges' own points
    layer: list[int]
    routes: list[list[int]]  # each edge's points, from its higher box to its lower
    width: float


def lay_out(widths: Mapping[str, float], edges: Sequence[tuple[str, str]]) -> Layout:
    """Place boxes of some widths, which are listed so that every edge points to a later one."""
    number = {name: n for n, name in enumerate(widths)}
    pairs = [(number[higher], number[lower]) for higher, lower in edges]
    layer = [0] * len(widths)
    for higher, lower in sorted(pairs):
        layer[lower] = max(layer[lower], layer[higher] + 1)
    routes = []
    for higher, lower in pairs:
        passed = range(layer[higher] + 1, layer[lower])
        routes.append([higher, *range(len(layer), len(layer) + len(passed)), lower])
        layer += passed
    up: list[list[int]] = [[] for _ in layer]
    down: list[list[int]] = [[] for _ in layer]
    for route in routes:
        for higher, lower in pairwise(route):
            down[higher].append(lower)
            up[lower].append(higher)
    rows = [
        [n for n, level in enumerate(layer) if level == depth] for depth in range(max(layer) + 1)
    ]
    room = [width + BOX_GAP for width in widths.values()] + [EDGE_GAP] * (len(layer) - len(widths))
    x = _placed(_untangled(rows, up, down), [a + b for a, b in zip(up, down, strict=True)], room)
    half = np.array(room) / 2
    x -= (x - half).min()
    return Layout(x.tolist(), layer, routes, float((x + half).max()))


def crossings(rows: Sequence[Sequence[int]], down: Neighbours) -> int:
    place = {point: n for row in rows for n, point in enumerate(row)}
    count = 0
    for row in rows[:-1]:
        ends = np.array(
            [end for point in row for end in sorted(map(place.__getitem__, down[point]))]
        )
        count += int(np.triu(ends[:, None] > ends).sum())
    return count


def _untangled(rows: list[list[int]], up: Neighbours, down: Neighbours) -> list[list[int]]:
    """The order in each layer with the fewest crossings that a few sweeps find."""
    tried, rng = [rows], np.random.default_rng(0)
    for _ in range(STARTS if len(up) <= MOST_POINTS_FOR_RESTARTS else 1):
        for sweep in range(SWEEPS):
            rows = _swept(rows, up, down) if sweep % 2 else _swept(rows[::-1], down, up)[::-1]
            tried.append(rows)
        rows = [rng.permutation(row).tolist() for row in rows]
    return min(tried, key=lambda rows: crossings(rows, down))


def _swept(rows: list[list[int]], before: Neighbours, after: Neighbours) -> list[list[int]]:
    """Sort each row by its neighbours in the row before, then swap wherever that helps."""
    place = {point: (n + 0.5) / len(row) for row in rows for n, point in enumerate(row)}

    def crossed(a: int, b: int) -> int:
        return sum(
            place[i] > place[j] for side in (before, after) for i in side[a] for j in side[b]
        )

    swept = []
    for row in rows:
        row = sorted(row, key=lambda point: fmean(place[n] for n in before[point] or [point]))
        place |= {point: (n + 0.5) / len(row) for n, point in enumerate(row)}
        swept.append(row)
    for row in swept * 2:
        for n in range(len(row) - 1):
            a, b = row[n : n + 2]
            if crossed(b, a) < crossed(a, b):
                row[n], row[n + 1], place[a], place[b] = b, a, place[b], place[a]
    return swept


def _placed(rows: list[list[int]], neighbours: Neighbours, room: list[float]) -> np.ndarray:
    """Pull each point towards its neighbours, as far as the room between points allows."""
    x = [0.0] * len(room)
    for row in [*rows, *rows[::-1]] * 3 * SWEEPS:
        wanted = [fmean([x[n] for n in neighbours[point] or [point]]) for point in row]
        for point, at in zip(row, spread(wanted, [room[point] for point in row]), strict=True):
            x[point] = at
    return np.array(x)


def spread(wanted: Sequence[float], room: Sequence[float]) -> list[float]:
    """The centres nearest to `wanted` that keep their order and room (isotonic regression)."""
    offsets = (np.cumsum(room) - np.array(room) / 2).tolist()
    blocks: list[tuple[float, int]] = []
    for at, offset in zip(wanted, offsets, strict=True):
        total, size = at - offset, 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / size:
            total, size = total + blocks[-1][0], size + blocks.pop()[1]
        blocks.append((total, size))
    shifts = (total / size for total, size in blocks for _ in range(size))
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
