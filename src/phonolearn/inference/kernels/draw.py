"""Drawing many grammars at once, one to each bit.

Draws are held as *planes*: for each option (A ≫ B, or a value of a parameter), one bit for each
draw. `planes[chunk, option, i]` is word `chunk * CHUNK + i` of that option. Each lane has one draw
in each round, which is bit `round * stride + lane`.
"""

from typing import Any

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.inference.kernels.primitives import (
    ALL,
    GAMMA,
    NONE,
    ONE,
    Lanes,
    any_set,
    either,
    flip,
    include,
    inlined,
    inner,
    kernel,
    load,
    lowest_set,
    mix,
    new_coins,
    pick,
    resized,
    scratch,
    store,
    stream,
)

CHUNK = 16  # words that are evaluated together
BLOCK = 2  # words that are ranked together

# `above` is a partial order for each draw of a block: the cell `x * row + y * BLOCK` holds the
# draws in which x is y or dominates it. Rows are padded to whole spans, of twelve cells.
_VECTOR = 4 * BLOCK
_SPAN = 3 * _VECTOR


@inlined
def _take(pairs: Bits, left: int, state: Any) -> tuple[Any, Any, Any]:
    """Take out one of the pairs that are `left`, at random: a, b, and the option a ≫ b."""
    place = (mix(state) >> np.uint64(20)) * np.uint64(left) >> np.uint64(44)
    pair = np.int64(pairs[place])
    pairs[place] = pairs[left - 1]
    return pair >> 16 & 0xFFFF, pair & 0xFFFF, pair >> 32


@inlined
def _put(planes: Bits, at: int, words: int, one: Lanes, other: Lanes) -> None:
    """Write both options of a pair, for a block of so many `words`."""
    if words == BLOCK:
        store(planes, at, one)
        store(planes, at + CHUNK, other)
    elif words:
        store(planes, at, resized(one, 1))
        store(planes, at + CHUNK, resized(other, 1))


@inlined
def _rising(above: Bits, a: int, b: int, a_wins: Lanes, lanes: Lanes) -> Lanes:
    """From one row's cells for a pair: the `lanes` in which it is above the winner alone."""
    over_b = load(above, b, BLOCK)
    return (load(above, a, BLOCK) ^ over_b) & (over_b ^ a_wins) & lanes


@inlined
def _falling(above: Bits, y: int, rows: Any, masks: Any) -> tuple[Lanes, Lanes]:
    """For each of two pairs, a vector of the cells from `y` on that its winner gets over."""
    a, b, c, d = rows
    a_wins, c_wins, first, second, onward, backward = masks
    one = pick(above, a_wins, b + y, a + y) & first
    other = pick(above, c_wins, d + y, c + y) & second
    return one | onward & other, other | backward & one


@inner
def _settle(
    above: Bits, size: int, row: int, pairs: Bits, count: int, coins: Any, state: Any
) -> None:
    """Take the pairs in a random order, and rank each by its coin where it is not ranked yet.

    All at or above its winner goes over all at or below its loser. This is most of all learning,
    and its time goes to writing rows, so each writing serves two pairs. The coins of option `n`
    are at `home + n * pitch`; a draw that has neither option of a pair leaves it as it is.
    """
    heads, home, pitch, used, flipped, words = coins
    for left in range(count, 0, -2):
        state += GAMMA + GAMMA
        a, b, a_over_b = _take(pairs, left, state)
        c, d, c_over_d = _take(pairs, left - 1, state + GAMMA)  # a, b again if they were the last
        rows = of_a, of_b, of_c, of_d = a * row, b * row, c * row, d * row
        a, b, c, d = a * BLOCK, b * BLOCK, c * BLOCK, d * BLOCK
        a_over_b, c_over_d = home + a_over_b * pitch, home + c_over_d * pitch
        a_wins, c_wins = load(heads, a_over_b, BLOCK), load(heads, c_over_d, BLOCK)

        ranked = load(above, of_a + b, BLOCK) | load(above, of_b + a, BLOCK)
        first = (a_wins | load(heads, a_over_b + pitch, BLOCK)) & used & (ranked ^ ALL)
        # Where the first pair moves c and d: they fall with its loser, or rise with its winner.
        c_falls = pick(above, a_wins, of_b + c, of_a + c) & first
        d_falls = pick(above, a_wins, of_b + d, of_a + d) & first
        c_rises = pick(above, a_wins, of_c + a, of_c + b)
        d_rises = pick(above, a_wins, of_d + a, of_d + b)
        ranked = load(above, of_c + d, BLOCK) | load(above, of_d + c, BLOCK)
        ranked = ranked | c_rises & d_falls | d_rises & c_falls
        second = (c_wins | load(heads, c_over_d + pitch, BLOCK)) & used & (ranked ^ ALL)
        if not any_set(first | second):
            continue
        _put(flipped, c_over_d, words, second & c_wins, second & c_wins ^ second)
        _put(flipped, a_over_b, words, first & a_wins, first & a_wins ^ first)

        masks = (
            resized(a_wins, _VECTOR),
            resized(c_wins, _VECTOR),
            resized(first, _VECTOR),
            resized(second, _VECTOR),
            resized(either(c_wins, c_falls, d_falls), _VECTOR),  # the first leads to the second
            resized(either(c_wins, d_rises, c_rises) & second, _VECTOR),  # or the reverse
        )
        for top in range(0, size, 64):
            bottom = top + 64 if top + 64 < size else size
            changing = ALL >> np.uint64(top - bottom & 63)  # a bit for each row
            # Up to twelve rows take less time to write than to choose among.
            for x in range(top, bottom if row > _SPAN else 0):
                rising = _rising(above, x * row + a, x * row + b, a_wins, first)
                rising = rising | _rising(above, x * row + c, x * row + d, c_wins, second)
                changing ^= np.uint64(not any_set(rising)) << np.uint64(x & 63)
            for y in range(0, row, _SPAN):
                # Twelve columns wait in registers while the rows go by.
                p0, q0 = _falling(above, y, rows, masks)
                p1, q1 = _falling(above, y + _VECTOR, rows, masks)
                p2, q2 = _falling(above, y + 2 * _VECTOR, rows, masks)
                waiting = changing
                while waiting:
                    x = (top + lowest_set(waiting)) * row
                    waiting &= waiting - ONE
                    one = resized(pick(above, a_wins, x + a, x + b), _VECTOR)
                    other = resized(pick(above, c_wins, x + c, x + d), _VECTOR)
                    include(above, x + y, one & p0 | other & q0)
                    include(above, x + y + _VECTOR, one & p1 | other & q1)
                    include(above, x + y + 2 * _VECTOR, one & p2 | other & q2)


@inlined
def _rank_set_pairs(
    above: Bits, row: int, p: Floats, option: Ints, used: Lanes, unset: Bits
) -> int:
    """Also lists the others in `unset`, and returns how many they are."""
    count = 0
    for a in range(len(option)):
        for b in range(row // BLOCK):
            own = option[a, b] if b < len(option) else -1
            certain = a == b or (own >= 0 and p[own ^ 1] == 0)
            store(above, a * row + b * BLOCK, used & (ALL if certain else NONE))
            if own >= 0 and a < b and not certain and p[own] > 0:
                unset[count] = own << 32 | a << 16 | b
                count += 1
    return count


@kernel
def settle_rankings(
    planes: Bits,
    flipped: Bits,
    p: Floats,
    option: Ints,
    lane: Ints,
    stride: int,
    seed: int,
    first: int,
    end: int,
) -> None:
    """Turn one stratum's coins into rankings, in rounds `first` to `end` (Jarosz 2015, §2.1).

    `draw_values` has flipped a coin for every pair. The draws of a block share an order of pairs,
    so a block is one word if that is the `stride`. It belongs to the round in which it begins.
    `option[a, b]` is the option a ≫ b; `p` gives its probability, and `lane` the lane in which it
    is forced, or -1. Unless it is empty, `flipped` gets the draws in which it followed its coin.
    """
    size, options, words = len(option), len(p), 1 + (stride > 64)
    row, count, block = (size * BLOCK + _SPAN - 1) // _SPAN * _SPAN, 0, 64 * words
    start, following, above = scratch(size * row), scratch(size * row), scratch(size * row)
    unset, pairs, forced = scratch(size * row), scratch(size * row), scratch((options + 1) * BLOCK)
    forced[0], forced[1] = ALL, ALL if words == BLOCK else NONE
    used = load(forced, 0, BLOCK)
    for lowest in range(-64, stride, 64):
        # What is set or forced in a block that begins at the `lowest` lane, and a word later.
        # One that begins in between is put together from the two.
        start, following, later = following, start, lowest + 64
        if stride % block or (later % block == 0 and later < stride):
            count = _rank_set_pairs(following, row, p, option, used, unset)
            for n in range(2 * count):
                pairs[n >> 1] = unset[n >> 1]
                own = (np.int64(unset[n >> 1]) >> 32) + (n & 1)
                store(forced, own * BLOCK, used & NONE)
                place = (lane[own] - later) % stride
                if lane[own] >= 0 and place < block:
                    forced[own * BLOCK + (place >> 6)] = ONE << np.uint64(place & 63)
            _settle(following, size, row, pairs, count, (forced, 0, BLOCK, used, flipped, 0), NONE)

        for round in range(first, end if lowest >= 0 else 0):
            shift = -(round * stride + lowest) & (block - 1)
            if shift >= 64 or lowest + shift >= stride:
                continue
            word = (round * stride + lowest + shift) >> 6
            for at in range(0, size * row, _VECTOR):
                rest = load(following, at, _VECTOR) << ONE << np.uint64(63 - shift)
                store(above, at, load(start, at, _VECTOR) >> np.uint64(shift) | rest)
            for at in range(0, count, _VECTOR):
                store(pairs, at, load(unset, at, _VECTOR))
            home = word // CHUNK * options * CHUNK + word % CHUNK
            coins = planes, home, CHUNK, used, flipped, words if len(flipped) else 0
            _settle(above, size, row, pairs, count, coins, stream(seed, word))
            for a in range(size):
                for b in range(a + 1, size):
                    bits = load(above, a * row + b * BLOCK, BLOCK)
                    _put(planes, home + option[a, b] * CHUNK, words, bits, bits ^ ALL)


@inlined
def _of_lane(comb: Bits, at: int, lane: int) -> Lanes:
    """A chunk of one lane's draws. That of lane 0 is `at` some place in `comb`."""
    at, shift = at - (lane >> 6), lane & 63
    carried = load(comb, at - 1, CHUNK) >> ONE >> np.uint64(63 - shift)
    return load(comb, at, CHUNK) << np.uint64(shift) | carried


@kernel
def draw_values(
    planes: Bits,
    drawn: Bits,
    p: Floats,
    starts: Ints,
    choices: Ints,
    lane: Ints,
    comb: Bits,
    seed: int,
) -> None:
    """Fill the planes of some choices, each by its own coins, for the draws in the mask `drawn`.

    The options of choice `c` run from `starts[c]` to `starts[c + 1]`. Each is forced in its `lane`.
    `comb` is the mask of lane 0, after words of 0s that are longer than a stride.
    """
    for n in range(len(choices)):
        first, end = starts[choices[n]], starts[choices[n] + 1]
        coins = new_coins(stream(seed, choices[n]), load(drawn, 0, CHUNK))
        for chunk in range(len(planes)):
            at = chunk * CHUNK + len(comb) - len(drawn)
            undecided = load(drawn, chunk * CHUNK, CHUNK)
            for option in range(first, end):
                forced = _of_lane(comb, at, lane[option]) if lane[option] >= 0 else undecided & NONE
                store(planes, (chunk * len(p) + option) * CHUNK, forced)
                undecided = undecided & (forced ^ ALL)
            for option in range(first, end):
                chosen, rest = undecided, 0.0
                for other in range(option + 1, end):
                    rest += p[other]
                if rest > 0:
                    chosen, coins = flip(undecided, p[option] / (p[option] + rest), coins)
                include(planes, (chunk * len(p) + option) * CHUNK, chosen)
                undecided = undecided ^ chosen
