"""Lattices of candidates: putting one together, and finding its best paths and parses.

A lattice is an array of arcs. It reads a word from right to left, from node 0 to its highest node,
and every arc into a node comes before any arc out of it. An arc's marks stand side by side in one
word, most in a single bit. `columns` gives the bits that each ranked constraint reads as a number,
or 0 for none. An order lists those constraints from the highest down.
"""

from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.inference.kernels.primitives import (
    GAMMA,
    count_set,
    inner,
    kernel,
    lowest_set,
    uniform,
)

SOURCE, TARGET, OUTPUT, MARKS = range(4)  # an arc; its output is a symbol, or SILENT
FIRST, END, ADVANCE, LAYER = range(4)  # a block: its arcs, its next nodes, and their layer
OFFSET = ADVANCE
SILENT = UNKNOWN = -1
COST_BITS = 60
LONGEST = 500  # segments in an input, which grows from stratum to stratum
_FAR = 1 << 61


class Blocks(NamedTuple):
    """The pieces that lattices are put together from, one for each segment with its gap."""

    left: Ints  # (lefts, symbols) the next left context; UNKNOWN until a word has needed it
    block: Ints  # (layers, lefts) likewise
    blocks: Ints  # (blocks, 4)
    arcs: Ints  # (arcs, 4) with nodes counted from the block's first


class Letters(NamedTuple):
    """Two candidates are the same form if their symbols spell the same letters."""

    starts: Ints  # (symbols + 1,)
    letters: Ints


@inner
def spans_of(form: Ints, pieces: Blocks) -> Ints:
    """The blocks of an input's lattice; there are none if some piece is not known yet.

    A span is a range of arcs, with a number to add to their nodes.
    """
    spans, left, layer, offset = np.empty((len(form), 3), np.int64), 0, 0, 0
    for n in range(len(form)):
        spans[-1 - n, FIRST] = left = pieces.left[left, form[n]]
        if left == UNKNOWN:
            return spans[:0]
    for n in range(len(form)):
        block = pieces.block[layer, spans[n, FIRST]]
        if block == UNKNOWN:
            return spans[:0]
        spans[n, FIRST], spans[n, END] = pieces.blocks[block, FIRST], pieces.blocks[block, END]
        spans[n, OFFSET], layer = offset, pieces.blocks[block, LAYER]
        offset += pieces.blocks[block, ADVANCE]
    return spans


@inner
def _whole(arcs: Ints) -> Ints:
    spans = np.empty((1, 3), np.int64)
    spans[0, FIRST], spans[0, END], spans[0, OFFSET] = 0, len(arcs), 0
    return spans


@kernel
def assembled(form: Ints, pieces: Blocks) -> Ints:
    """The lattice of an input's symbols; it is empty if some piece is not known yet."""
    spans, at = spans_of(form, pieces), 0
    arcs = np.empty((_size(spans), 4), np.int64)
    for n in range(len(spans)):
        for arc in range(spans[n, FIRST], spans[n, END]):
            source, target = pieces.arcs[arc, SOURCE], pieces.arcs[arc, TARGET]
            _put(arcs, at, pieces.arcs, arc, source + spans[n, OFFSET], target + spans[n, OFFSET])
            at += 1
    return arcs


@inner
def _size(spans: Ints) -> int:
    size = 0
    for n in range(len(spans)):
        size += spans[n, END] - spans[n, FIRST]
    return size


@inner
def _put(arcs: Ints, n: int, others: Ints, arc: int, source: int, target: int) -> None:
    arcs[n, SOURCE], arcs[n, TARGET] = source, target
    arcs[n, OUTPUT], arcs[n, MARKS] = others[arc, OUTPUT], others[arc, MARKS]


@inner
def filled(size: int, value: int) -> Ints:
    array = np.empty(size, np.int64)
    for n in range(size):
        array[n] = value
    return array


@inner
def _cheapest(arcs: Ints, spans: Ints, costs: Ints) -> Ints:
    """The arcs of the cheapest paths. `costs` has a row of 64 for every six bits of the marks."""
    nodes, size = arcs[spans[-1, END] - 1, TARGET] + spans[-1, OFFSET] + 1, _size(spans)
    best, through, at = filled(nodes, _FAR), np.empty(size, np.int64), 0
    best[0] = 0
    for n in range(len(spans)):
        for arc in range(np.uint64(spans[n, FIRST]), np.uint64(spans[n, END])):
            cost = best[np.uint64(arcs[arc, SOURCE] + spans[n, OFFSET])]
            for row in range(len(costs) >> 6):
                cost += costs[np.uint64(64 * row + (arcs[arc, MARKS] >> 6 * row & 63))]
            target = np.uint64(arcs[arc, TARGET] + spans[n, OFFSET])
            through[np.uint64(at)], best[target], at = cost, min(cost, best[target]), at + 1
    number, kept = filled(nodes, 0), size
    number[-1] = 1
    for n in range(len(spans) - 1, -1, -1):
        for arc in range(spans[n, END] - 1, spans[n, FIRST] - 1, -1):
            target, at = np.uint64(arcs[np.uint64(arc), TARGET] + spans[n, OFFSET]), at - 1
            if number[target] and through[at] == best[target]:
                number[arcs[arc, SOURCE] + spans[n, OFFSET]], kept = 1, kept - 1
                through[kept] = n << 32 | arc  # the places from here on are done with
    for node in range(1, nodes):
        number[node] += number[node - 1]
    cheapest = np.empty((size - kept, 4), np.int64)
    for n in range(len(cheapest)):
        offset, arc = spans[through[kept + n] >> 32, OFFSET], through[kept + n] & 2**32 - 1
        source, target = number[arcs[arc, SOURCE] + offset], number[arcs[arc, TARGET] + offset]
        _put(cheapest, n, arcs, arc, source - 1, target - 1)
    return cheapest


@inner
def branches(arcs: Ints) -> bool:
    """Whether a lattice without dead ends has more than one path."""
    return len(arcs) > arcs[-1, TARGET]


@inner
def marks_of(marks: int, column: int) -> int:
    """One constraint's part of an arc's marks."""
    return (marks & column) >> (lowest_set(np.uint64(column)) & 63)


@inner
def groups_of(columns: Ints) -> int:
    """How many groups of six bits the constraints read."""
    rows = 1
    for column in columns:
        while column >> 6 * rows and rows <= 10:
            rows += 1
    return rows


@inner
def viterbi(arcs: Ints, spans: Ints, longest: int, order: Ints, columns: Ints) -> Ints:
    """Viterbi, with as many constraints' marks side by side as paths so long leave room for."""
    rows, field, place = groups_of(columns), 1, 0
    while longest >> field:
        field += 1
    while place < len(order):
        costs, shift = filled(64 * rows, 0), COST_BITS
        while place < len(order):
            own = columns[order[place]]
            width = count_set(own)
            shift -= field + (width if width > 1 else 0)
            if shift < 0:
                break
            for n in range(width):
                bit = lowest_set(np.uint64(own)) + n
                costs[bit // 6 * 64 + (1 << bit % 6)] += 1 << shift + n
            place += 1
        for row in range(0, len(costs), 64):
            for bit in range(1, 6):
                for below in range(1, 1 << bit):
                    costs[row + (1 << bit) + below] = costs[row + (1 << bit)] + costs[row + below]
        arcs = _cheapest(arcs, spans, costs)
        if not branches(arcs):
            break
        spans = _whole(arcs)
    return arcs


@kernel
def optimal(arcs: Ints, order: Ints, columns: Ints) -> Ints:
    """EVAL: the arcs of the candidates that win under a ranking."""
    return viterbi(arcs, _whole(arcs), arcs[-1, TARGET], order, columns)


@kernel
def spelling_out(arcs: Ints, word: Ints, spelling: Letters) -> Ints:
    """The lattice of just those candidates that spell some letters; it is empty if none does."""
    last, width = arcs[-1, TARGET], len(word) + 1
    number = np.zeros((last + 1) * width, np.int32)  # by node and letters unread, from 1
    latest = filled(last + 1, -1)  # by node, the last of its copies
    copies = [(len(word), -1)]  # the letters unread, and the copy before it
    latest[0], number[len(word)] = 0, 1
    found = [(0, 0, 0)][:0]
    for arc in range(len(arcs)):
        output, target = arcs[arc, OUTPUT], arcs[arc, TARGET]
        first, end = (
            (spelling.starts[output], spelling.starts[output + 1]) if output != SILENT else (0, 0)
        )
        copy = latest[arcs[arc, SOURCE]]
        while copy >= 0:
            unread = copies[copy][0] - (end - first)
            fits = unread == 0 if target == last else unread >= 0
            for n in range(end - first if fits else 0):
                fits &= word[unread + n] == spelling.letters[first + n]
            if fits:
                if not number[target * width + unread]:
                    copies.append((unread, latest[target]))
                    latest[target], number[target * width + unread] = len(copies) - 1, len(copies)
                found.append((arc, copy, number[target * width + unread] - 1))
            copy = copies[copy][1]
    spelled = np.empty((len(found) * (latest[last] >= 0), 4), np.int64)
    for n in range(len(spelled)):
        _put(spelled, n, arcs, *found[n])
    return _cheapest(spelled, _whole(spelled), filled(0, 0)) if len(spelled) else spelled


@inner
def ways_to(arcs: Ints) -> Floats:
    """The number of paths to each node."""
    ways = np.empty(arcs[-1, TARGET] + 1)
    for node in range(len(ways)):
        ways[node] = node == 0
    for arc in range(len(arcs)):
        ways[arcs[arc, TARGET]] += ways[arcs[arc, SOURCE]]
    return ways


@inner
def drawn_path(arcs: Ints, state: Any) -> Ints:
    """The arcs of one path, from left to right. Each path is equally likely."""
    path, length = np.empty(len(arcs), np.int64), 0
    if not branches(arcs):
        for n in range(len(arcs)):
            path[n] = len(arcs) - 1 - n
        return path
    ways, node = ways_to(arcs), arcs[-1, TARGET]
    left = ways[node]
    for arc in range(len(arcs) - 1, -1, -1):
        if arcs[arc, TARGET] == node:
            own, state = ways[arcs[arc, SOURCE]], state + GAMMA
            if own < left * (1 - 1e-9) and uniform(state) * left >= own:
                left -= own
                continue
            path[length], node, left = arc, arcs[arc, SOURCE], own
            length += 1
    return path[:length]


@inner
def symbols_of(arcs: Ints, path: Ints) -> Ints:
    symbols, length = np.empty(len(path), np.int64), 0
    for arc in path:
        symbols[length] = arcs[arc, OUTPUT]
        length += arcs[arc, OUTPUT] != SILENT
    return symbols[:length]


@inner
def same_items(one: Ints, other: Ints) -> bool:
    same = len(one) == len(other)
    for n in range(len(one) if same else 0):
        same &= one[n] == other[n]
    return same
