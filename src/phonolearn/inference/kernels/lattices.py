"""Dynamic programmes on lattices of candidates.

A lattice is an array of arcs. It reads a word from right to left, from node 0 to its highest node,
and every arc into a node comes before any arc out of it. An arc has at most one mark from each
constraint, so its marks are a bit for each. `columns` gives the bit that each ranked constraint
reads, or -1 for none. An order lists those constraints from the highest down.
"""

from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.primitives import (
    GAMMA,
    ONE,
    count_set,
    inner,
    kernel,
    lowest_set,
    stream,
    uniform,
)

SOURCE, TARGET, OUTPUT, MARKS = range(4)  # an arc; its output is a symbol, or SILENT
FIRST, END, ADVANCE, LAYER = range(4)  # a block: its arcs, its next nodes, and their layer
OFFSET = ADVANCE
SILENT = UNKNOWN = -1
RIVAL, WINNER, TIED = range(3)  # what is known of a candidate that was found
EDGE_SYMBOL = 0
COST_BITS = 60
LONGEST = 500  # segments in an input, which grows from stratum to stratum
MOST_TRIES = 10_000  # to draw one of some tied forms
_FAR = 1 << 61


class Blocks(NamedTuple):
    """The pieces that lattices are put together from, one for each segment with its gap."""

    left: Ints  # (lefts, symbols) the next left context; UNKNOWN until a word has needed it
    block: Ints  # (layers, lefts) likewise
    blocks: Ints  # (blocks, 4)
    arcs: Ints  # (arcs, 4) with nodes counted from the block's first


class Spelling(NamedTuple):
    """Two candidates are the same form if their symbols spell the same letters."""

    starts: Ints  # (symbols + 1,)
    letters: Ints


class Slots(NamedTuple):
    """A word's underlying forms: a row of slots, each with the fillers that a draw chooses from."""

    option: Ints  # (slots,) that of its first filler, if it has several
    stratum: Ints  # (slots,) at which it joins the word
    fillers: Ints  # (slots + 1,) ranges in `starts`
    starts: Ints  # (fillers + 1,) ranges in `symbols`
    symbols: Ints


@inner
def _spans(form: Ints, pieces: Blocks) -> Ints:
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
    spans, at = _spans(form, pieces), 0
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
def _filled(size: int, value: int) -> Ints:
    array = np.empty(size, np.int64)
    for n in range(size):
        array[n] = value
    return array


@inner
def _cheapest(arcs: Ints, spans: Ints, costs: Ints) -> Ints:
    """The arcs of the cheapest paths. `costs` has a row of 64 for every six bits of the marks."""
    nodes, size = arcs[spans[-1, END] - 1, TARGET] + spans[-1, OFFSET] + 1, _size(spans)
    best, through, at = _filled(nodes, _FAR), np.empty(size, np.int64), 0
    best[0] = 0
    for n in range(len(spans)):
        for arc in range(np.uint64(spans[n, FIRST]), np.uint64(spans[n, END])):
            cost = best[np.uint64(arcs[arc, SOURCE] + spans[n, OFFSET])]
            for row in range(len(costs) >> 6):
                cost += costs[np.uint64(64 * row + (arcs[arc, MARKS] >> 6 * row & 63))]
            target = np.uint64(arcs[arc, TARGET] + spans[n, OFFSET])
            through[np.uint64(at)], best[target], at = cost, min(cost, best[target]), at + 1
    number, kept = _filled(nodes, 0), size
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
def _branches(arcs: Ints) -> bool:
    """Whether a lattice without dead ends has more than one path."""
    return len(arcs) > arcs[-1, TARGET]


@inner
def _optimal(arcs: Ints, spans: Ints, longest: int, order: Ints, columns: Ints) -> Ints:
    """Viterbi, with as many constraints' marks side by side as paths so long leave room for."""
    rows, field = 1, 1
    for column in columns:
        rows = max(rows, column // 6 + 1)
    while longest >> field:
        field += 1
    for top in range(0, len(order), COST_BITS // field):
        costs, shift = _filled(64 * rows, 0), COST_BITS
        for place in range(top, min(top + COST_BITS // field, len(order))):
            own, shift = columns[order[place]], shift - field
            if own >= 0:
                costs[own // 6 * 64 + (1 << own % 6)] += 1 << shift
        for row in range(0, len(costs), 64):
            for bit in range(1, 6):
                for below in range(1, 1 << bit):
                    costs[row + (1 << bit) + below] = costs[row + (1 << bit)] + costs[row + below]
        arcs = _cheapest(arcs, spans, costs)
        if not _branches(arcs):
            break
        spans = _whole(arcs)
    return arcs


@kernel
def optimal(arcs: Ints, order: Ints, columns: Ints) -> Ints:
    """EVAL: the arcs of the candidates that win under a ranking."""
    return _optimal(arcs, _whole(arcs), arcs[-1, TARGET], order, columns)


@kernel
def spelling_out(arcs: Ints, word: Ints, spelling: Spelling) -> Ints:
    """The lattice of just those candidates that spell some letters; it is empty if none does."""
    last, width = arcs[-1, TARGET], len(word) + 1
    number = np.zeros((last + 1) * width, np.int32)  # by node and letters unread, from 1
    latest = _filled(last + 1, -1)  # by node, the last of its copies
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
    return _cheapest(spelled, _whole(spelled), _filled(0, 0)) if len(spelled) else spelled


@inner
def _ways(arcs: Ints) -> Floats:
    """The number of paths to each node."""
    ways = np.zeros(arcs[-1, TARGET] + 1)
    ways[0] = 1
    for arc in range(len(arcs)):
        ways[arcs[arc, TARGET]] += ways[arcs[arc, SOURCE]]
    return ways


@inner
def _path(arcs: Ints, state: Any) -> Ints:
    """The arcs of one path, from left to right. Each path is equally likely."""
    if not _branches(arcs):
        return np.arange(len(arcs) - 1, -1, -1)
    ways, path, length = _ways(arcs), np.empty(len(arcs), np.int64), 0
    node = arcs[-1, TARGET]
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
def _symbols(arcs: Ints, path: Ints) -> Ints:
    symbols, length = np.empty(len(path), np.int64), 0
    for arc in path:
        symbols[length] = arcs[arc, OUTPUT]
        length += arcs[arc, OUTPUT] != SILENT
    return symbols[:length]


@inner
def _letters(symbols: Ints, spelling: Spelling) -> Ints:
    length = 0
    for symbol in symbols:
        length += spelling.starts[symbol + 1] - spelling.starts[symbol]
    letters, length = np.empty(length, np.int64), 0
    for symbol in symbols:
        for n in range(spelling.starts[symbol], spelling.starts[symbol + 1]):
            letters[length] = spelling.letters[n]
            length += 1
    return letters


@inner
def _same(one: Ints, other: Ints) -> bool:
    same = len(one) == len(other)
    for n in range(len(one) if same else 0):
        same &= one[n] == other[n]
    return same


@inner
def _drawn_form(arcs: Ints, spelling: Spelling, state: Any) -> Ints:
    """One of a lattice's forms, each equally likely however many paths spell it."""
    symbols = _symbols(arcs, _path(arcs, state))
    for attempt in range(MOST_TRIES if _branches(arcs) else 0):
        paths = _ways(spelling_out(arcs, _letters(symbols, spelling), spelling))[-1]
        if paths == _ways(arcs)[-1] or uniform(stream(state, 2 * attempt)) * paths < 1:
            break
        symbols = _symbols(arcs, _path(arcs, stream(state, 2 * attempt + 1)))
    return symbols


@inner
def _input(word: Slots, fillers: Ints, stratum: int, earlier: Ints) -> Ints:
    """The symbols at a stratum: its own slots, around the output of the stratum before."""
    form, length, placed = _filled(len(word.symbols) + len(earlier) + 2, EDGE_SYMBOL), 1, False
    for slot in range(len(fillers)):
        if word.stratum[slot] == stratum:
            for n in range(word.starts[fillers[slot]], word.starts[fillers[slot] + 1]):
                form[length] = word.symbols[n]
                length += 1
        elif word.stratum[slot] < stratum and not placed:
            placed = True
            for n in range(1, len(earlier) - 1):
                form[length] = earlier[n]
                length += 1
    return form[: length + 1]


@kernel
def speak(
    word: Slots,
    pieces: Blocks,
    columns: Ints,
    spellings: tuple[Spelling, Spelling],
    planes: Bits,
    draws: Ints,
    orders: Ints,
    first: int,
    seed: int,
    overt: Ints,
    matches: Bits,
    said: Any,
) -> tuple[int, Ints]:
    """Produce a word under `draws[first:]`, each with its own underlying form and `orders`.

    `matches` gets the draws that spell `overt`. Unless it is empty, `said` (draws, 1 + strata,
    length) gets each slot's value and then each stratum's output. It stops at an input whose pieces
    are unknown, or an output too long for `said`. Returns where it stopped, and that input if any.
    """
    fillers, strata = np.empty(len(word.option), np.int64), orders.shape[1]
    for n in range(first, len(draws)):
        place, bit = draws[n] >> 6, ONE << np.uint64(draws[n] & 63)
        for slot in range(len(fillers)):
            value, last = 0, word.fillers[slot + 1] - word.fillers[slot] - 1
            while value < last and not (
                planes[place // CHUNK, word.option[slot] + value, place % CHUNK] & bit
            ):
                value += 1
            fillers[slot] = word.fillers[slot] + value
            if len(said):
                said[n, 0, slot] = value
        symbols = fillers[:0]
        for stratum in range(strata):
            form = _input(word, fillers, stratum, symbols)
            spans = _spans(form, pieces)
            if not len(spans) or len(form) > LONGEST + 2:
                return n, form
            winners = _optimal(pieces.arcs, spans, 2 * len(form), orders[n, stratum], columns)
            state = stream(seed, draws[n] * strata + stratum)
            symbols = _drawn_form(winners, spellings[int(stratum + 1 == strata)], state)
            if len(said) and len(symbols) > said.shape[2]:
                return n, form[:0]
            for k in range(len(symbols) if len(said) else 0):
                said[n, 1 + stratum, k] = symbols[k]
        if _same(_letters(symbols, spellings[1]), overt):
            matches[place] |= bit
    return len(draws), fillers[:0]


# A candidate that was found is a row: its marks, an order under which it was, what is known of
# it, and its symbols.


@inner
def _winner(arcs: Ints, order: Ints, columns: Ints, known: int) -> Ints:
    """The row of what wins under an order."""
    arcs, size = optimal(arcs, order, columns), len(order)
    path = _path(arcs, GAMMA)
    symbols = _symbols(arcs, path)
    row = _filled(2 * size + 1 + len(symbols), 0)
    for k in range(size):
        row[size + k] = order[k]
        for arc in path if columns[k] >= 0 else path[:0]:
            row[k] += arcs[arc, MARKS] >> columns[k] & 1
    row[2 * size] = TIED if known == WINNER and _branches(arcs) else known
    for n in range(len(symbols)):
        row[2 * size + 1 + n] = symbols[n]
    return row


@inner
def _demote(ercs: list[tuple[int, int]], among: int, placed: int, order: Ints) -> int:
    """Constraint demotion: rank what can be of `among` under those `placed`, in `order`."""
    while True:
        free = among & ~placed
        for wins, losses in ercs:
            free &= -1 if wins & placed else ~losses
        if not free:
            return placed
        while free:
            order[count_set(placed)] = lowest_set(np.uint64(free))
            placed, free = placed | (free & -free), free & (free - 1)


@inner
def _add_erc(ercs: list[tuple[int, int]], own: Ints, rival: Ints, size: int) -> None:
    wins = losses = 0
    for k in range(size):
        wins, losses = wins | int(own[k] < rival[k]) << k, losses | int(own[k] > rival[k]) << k
    if losses:
        ercs.append((wins, losses))


@inner
def _ways_out(ercs: list[tuple[int, int]], stuck: int, placed: int) -> int:
    """Constraints of which one must be ranked before any of those that are stuck can be."""
    ways = 0
    while stuck:
        fewest = -1
        for wins, losses in ercs:
            if (
                losses & stuck & -stuck
                and not wins & placed
                and count_set(wins) < count_set(fewest)
            ):
                fewest = wins
        ways, stuck = ways | fewest, stuck & (stuck - 1)
    return ways


@inner
def _certify(arcs: Ints, columns: Ints, found: list[Ints], n: int, work: int, most: int) -> int:
    """Add rivals until candidate `n` wins in the lattice whenever it wins among those `found`.

    A constraint that spares the candidate under some higher ones also spares it under more. So it
    is enough to try each constraint under the least sets that the rivals so far allow above it.
    Returns the work left, which is below 0 if it gave up.
    """
    size, own = len(columns), found[n]
    everything, order, ercs = (1 << size) - 1, np.empty(size, np.int64), [(0, 0)][:0]
    for rival in found:
        _add_erc(ercs, own, rival, size)
    for k in range(size):
        tried = [0][: int(own[k] > 0)]
        next = 0
        while next < len(tried):
            above, work = tried[next], work - 1 - len(tried) // 100
            if work < 0 or len(found) > most:
                return -1
            placed = _demote(ercs, above, 0, order)
            if placed == above:
                placed = _demote(ercs, above | 1 << k, above, order)
            if not placed >> k & 1:
                ways = _ways_out(ercs, above & ~placed or 1 << k, placed) & ~above & ~(1 << k)
                while ways:
                    if above | (ways & -ways) not in tried:
                        tried.append(above | (ways & -ways))
                    ways &= ways - 1
                next += 1
            elif _demote(ercs, everything, placed, order) != everything:
                return work
            else:
                rival, work = _winner(arcs, order, columns, RIVAL), work - len(arcs) // 500
                if _same(rival[:size], own[:size]):
                    next += 1
                else:
                    found.append(rival)
                    _add_erc(ercs, own, rival, size)
    if _demote(ercs, everything, 0, order) == everything:
        found[n] = _winner(arcs, order, columns, WINNER)
    return work


@kernel
def search(
    arcs: Ints, among: Ints, order: Ints, columns: Ints, every: bool, work: int, most: int
) -> Ints:
    """The rows of what wins `among` some candidates under `order`, or under `every` order.

    After them come their rivals in `arcs`, unless that is empty. The rows are padded with SILENT.
    There are none if more than `most` were found, or the work ran out.
    """
    found = [_winner(among, order, columns, RIVAL)]
    n = 0
    while every and n < len(found) and work >= 0:
        work, n = _certify(among, columns, found, n, work, most), n + 1
    for n in range(len(found) if len(arcs) else 0):
        found[n][2 * len(order)] = RIVAL
        work = _certify(arcs, columns, found, n, work, most) if work >= 0 else work
    width = 0
    for row in found:
        width = max(width, len(row))
    rows = _filled(len(found) * (work >= 0) * width, SILENT).reshape(-1, width)
    for n in range(len(rows)):
        for k in range(len(found[n])):
            rows[n, k] = found[n][k]
    return rows
