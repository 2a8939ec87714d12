"""Sums over the paths of a lattice, each in proportion to exp(−Σ weight × marks).

`inference.kernels.lattices` describes the arcs. They come layer by layer.
"""

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.inference.kernels.lattices import (
    MARKS,
    OUTPUT,
    SILENT,
    SOURCE,
    TARGET,
    groups_of,
    marks_of,
)
from phonolearn.inference.kernels.primitives import inner, kernel, stream, uniform

SHARP = 1e9  # times the weights, which leaves a chance only to the best candidates


@inner
def _forward(arcs: Ints, weights: Floats, columns: Ints) -> tuple[float, Floats, int]:
    """ln of the sum, each arc's share of the sum at its target, and the marks' groups of six."""
    rows = groups_of(columns)
    costs = np.zeros(64 * rows)
    for k in range(len(columns)):
        for row in range(rows):
            for marks in range(64 if columns[k] >> 6 * row & 63 else 0):
                costs[64 * row + marks] += weights[k] * marks_of(marks << 6 * row, columns[k])
    nodes = arcs[-1, TARGET] + 1
    logs, totals, shares = np.zeros(nodes), np.zeros(nodes), np.empty(len(arcs))
    first, reached = 0, 1  # the layer's first arc, and the first node that it leads to
    while first < len(arcs):
        end, beyond = first, reached
        while end < len(arcs) and arcs[end, SOURCE] < reached:
            shares[end] = logs[arcs[end, SOURCE]]
            for row in range(rows):
                shares[end] -= costs[64 * row + (arcs[end, MARKS] >> 6 * row & 63)]
            target = arcs[end, TARGET]
            logs[target] = max(logs[target], shares[end]) if totals[target] else shares[end]
            totals[target], beyond, end = 1, max(beyond, target + 1), end + 1
        for node in range(reached, beyond):
            totals[node] = 0
        for arc in range(first, end):
            shares[arc] = np.exp(shares[arc] - logs[arcs[arc, TARGET]])
            totals[arcs[arc, TARGET]] += shares[arc]
        for arc in range(first, end):
            shares[arc] /= totals[arcs[arc, TARGET]]
        for node in range(reached, beyond):
            logs[node] += np.log(totals[node])
        first, reached = end, beyond
    return logs[-1], shares, rows


@kernel
def expectation(arcs: Ints, weights: Floats, columns: Ints) -> tuple[float, Floats]:
    """ln of the sum, and each constraint's mean marks."""
    total, shares, rows = _forward(arcs, weights, columns)
    through, marked = np.zeros(arcs[-1, TARGET] + 1), np.zeros(64 * rows)
    through[-1] = 1
    for arc in range(len(arcs) - 1, -1, -1):
        share = shares[arc] * through[arcs[arc, TARGET]]
        through[arcs[arc, SOURCE]] += share
        for row in range(rows):
            marked[64 * row + (arcs[arc, MARKS] >> 6 * row & 63)] += share
    means = np.zeros(len(columns))
    for k in range(len(columns)):
        for row in range(rows):
            for marks in range(64 if columns[k] >> 6 * row & 63 else 0):
                means[k] += marked[64 * row + marks] * marks_of(marks << 6 * row, columns[k])
    return total, means


@kernel
def sample(arcs: Ints, weights: Floats, columns: Ints, draws: int, seed: int) -> Ints:
    """A row for each draw: its marks, then a symbol or SILENT for each layer."""
    shares = _forward(arcs, weights, columns)[1]
    latest, before = np.zeros(arcs[-1, TARGET] + 1, np.int64), np.zeros(len(arcs), np.int64)
    for arc in range(len(arcs)):  # the arcs into each node, linked and counted from 1
        before[arc], latest[arcs[arc, TARGET]] = latest[arcs[arc, TARGET]], arc + 1
    layers, node = 0, len(latest) - 1
    while node:
        layers, node = layers + 1, arcs[latest[node] - 1, SOURCE]
    rows = np.zeros((draws, len(columns) + layers), np.int64)
    for draw in range(draws):
        node, length = len(latest) - 1, len(columns)
        for layer in range(layers):
            arc, left = latest[node] - 1, uniform(stream(seed, 1 + draw * layers + layer))
            while left >= shares[arc] and before[arc]:
                arc, left = before[arc] - 1, left - shares[arc]
            for k in range(len(columns)):
                rows[draw, k] += marks_of(arcs[arc, MARKS], columns[k])
            rows[draw, length], node = arcs[arc, OUTPUT], arcs[arc, SOURCE]
            length += arcs[arc, OUTPUT] != SILENT
        for place in range(length, rows.shape[1]):
            rows[draw, place] = SILENT
    return rows
