"""Drawing many grammars at once, one to each bit.

Draws are held as *planes*: for each option (A ≫ B, or a value of a parameter), one bit for each
draw. `planes[chunk, option, i]` is word `chunk * CHUNK + i` of that option. There are `rounds`
draws for each lane, and word `group * rounds + round` holds lanes `64 * group` onwards.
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
    flip,
    inlined,
    kernel,
    load,
    lowest_set,
    mix,
    new_coins,
    repeated,
    scratch,
    store,
    stream,
)

CHUNK = 16  # words that are evaluated together
BLOCK = 2  # words that are drawn together


# `above` is a partial order for each lane of a block: the cell `x * row + y * BLOCK` holds the
# lanes in which x is y or dominates it. Rows are padded to whole strides.
_CELLS = 4  # in one vector
_VECTOR = _CELLS * BLOCK
_STRIDE = 3 * _VECTOR


@inlined
def _stride(above: Bits, first: int, second: int, lanes: Any) -> Any:
    """The first stride of cells in some lanes, and the second in others."""
    one, other = lanes
    return (
        one & load(above, first, _VECTOR) | other & load(above, second, _VECTOR),
        one & load(above, first + _VECTOR, _VECTOR)
        | other & load(above, second + _VECTOR, _VECTOR),
        one & load(above, first + 2 * _VECTOR, _VECTOR)
        | other & load(above, second + 2 * _VECTOR, _VECTOR),
    )


@inlined
def _raise(above: Bits, cell: int, a: int, b: int, wins: Any, under: Any) -> None:
    """Put one row over a stride of what is under the loser, where it is at or above the winner."""
    over_a, over_b = load(above, a, BLOCK), load(above, b, BLOCK)
    raised = (wins[0] & repeated(over_a, _CELLS)) | (wins[1] & repeated(over_b, _CELLS))
    store(above, cell, load(above, cell, _VECTOR) | (raised & under[0]))
    store(above, cell + _VECTOR, load(above, cell + _VECTOR, _VECTOR) | (raised & under[1]))
    store(above, cell + 2 * _VECTOR, load(above, cell + 2 * _VECTOR, _VECTOR) | (raised & under[2]))


@inlined
def _settle(above: Bits, size: int, row: int, a: int, b: int, a_wins: Lanes, b_wins: Lanes) -> None:
    """Rank a pair, and put all at or above its winner over all at or below its loser.

    Twelve columns wait in registers while the rows go by. This is most of all learning.
    """
    wins = repeated(a_wins, _CELLS), repeated(b_wins, _CELLS)
    if row == _STRIDE:  # so few rows take less time to raise than to choose among
        under = _stride(above, b * _STRIDE, a * _STRIDE, wins)
        for x in range(0, size * _STRIDE, _STRIDE):
            _raise(above, x, x + a * BLOCK, x + b * BLOCK, wins, under)
        return
    for top in range(0, size, 64):
        rows = NONE  # a bit for each row that changes, so that listing them takes no branch
        for x in range(top, min(top + 64, size)):
            over_a = load(above, x * row + a * BLOCK, BLOCK)
            over_b = load(above, x * row + b * BLOCK, BLOCK)
            rising = (over_a ^ b_wins) & (over_b ^ a_wins) & (a_wins | b_wins)  # the winner alone
            rows |= np.uint64(any_set(rising)) << np.uint64(x & 63)
        for y in range(0, row, _STRIDE):
            under, left = _stride(above, b * row + y, a * row + y, wins), rows
            while left:
                x = (top + lowest_set(left)) * row
                left &= left - ONE
                _raise(above, x + y, x + a * BLOCK, x + b * BLOCK, wins, under)


@inlined
def _lanes(words: Bits, first: int, end: int) -> Lanes:
    """Those of the lanes from `first` to `end` that lie in the block which starts at 0."""
    for word in range(BLOCK):
        low, high = max(first - 64 * word, 0), min(end - 64 * word, 64)
        words[word] = ALL >> np.uint64(64 - high + low) << np.uint64(low) if low < high else NONE
    return load(words, 0, BLOCK)


@kernel
def draw_rankings(
    planes: Bits,
    p: Floats,
    option: Ints,
    lane: Ints,
    lanes: int,
    rounds: int,
    first: int,
    end: int,
    seed: int,
    flipped: Bits,
) -> None:
    """Fill rounds `first` to `end` of one stratum's planes (Jarosz 2015, §2.1).

    `option[a, b]` is the option a ≫ b; `p` gives its probability, and `lane` the lane in which it
    is forced, or -1. The lanes of a round share an order of pairs, and each flips its own coins.
    Unless it is empty, `flipped` gets the draws in which an option was chosen by its own coin.
    """
    size = len(option)
    row = (size * BLOCK + _STRIDE - 1) // _STRIDE * _STRIDE
    start = scratch(size * row)
    above = scratch(size * row)
    words = np.empty(2 * BLOCK, np.uint64)
    unset, order = np.empty(size * size, np.int64), np.empty(size * size, np.int64)
    pairs = 0
    for a in range(size):
        for b in range(a):
            if p[option[a, b]] > 0 and p[option[b, a]] > 0:
                unset[pairs] = option[a, b] << 32 | a << 16 | b
                pairs += 1
    for block in range(0, lanes, 64 * BLOCK):
        groups = min(BLOCK, (lanes - block + 63) // 64)
        # In an idle lane everything dominates everything, so there is nothing to settle.
        idle = _lanes(words, lanes - block, 64 * BLOCK)
        for a in range(size):
            for b in range(row // BLOCK):
                certain = a == b or (b < size and p[option[b, a]] == 0)
                store(start, a * row + b * BLOCK, idle | (ALL if certain else NONE))
        for pair in unset[:pairs]:
            a, b = pair >> 16 & 0xFFFF, pair & 0xFFFF
            for_a, for_b = lane[option[a, b]] - block, lane[option[b, a]] - block
            if 0 <= for_a < 64 * BLOCK or 0 <= for_b < 64 * BLOCK:
                a_wins = _lanes(words, for_a, for_a + 1)
                _settle(start, size, row, a, b, a_wins, _lanes(words, for_b, for_b + 1))

        for round in range(first, end):
            state = stream(seed, block * rounds + round)
            coins = new_coins(state, idle)
            for n in range(pairs):
                state += GAMMA
                place = (mix(state) >> np.uint64(20)) * np.uint64(n + 1) >> np.uint64(44)
                order[n] = order[place]
                order[place] = unset[n]
            for cell in range(0, size * row, _VECTOR):
                store(above, cell, load(start, cell, _VECTOR))
            for n in range(pairs):
                a, b, a_over_b = order[n] >> 16 & 0xFFFF, order[n] & 0xFFFF, order[n] >> 32
                a_won = load(above, a * row + b * BLOCK, BLOCK)
                unranked = (a_won | load(above, b * row + a * BLOCK, BLOCK)) ^ ALL
                if any_set(unranked):
                    a_wins, coins = flip(unranked, p[np.uint64(a_over_b)], coins)
                    # Settling the ranked lanes again changes nothing, and saves masking them.
                    _settle(above, size, row, a, b, a_won | a_wins, (a_won | a_wins) ^ ALL)
                    if len(flipped):
                        store(words, 0, a_wins)
                        store(words, BLOCK, unranked ^ a_wins)
                        for group in range(groups):
                            word = (block // 64 + group) * rounds + round
                            chunk = flipped[word // CHUNK]
                            chunk[a_over_b, word % CHUNK] = words[group]
                            chunk[a_over_b ^ 1, word % CHUNK] = words[BLOCK + group]
            for group in range(groups):
                word = (block // 64 + group) * rounds + round
                for a in range(size):
                    for b in range(a):
                        bits = above[np.uint64(a * row + b * BLOCK + group)]
                        planes[word // CHUNK, np.uint64(option[a, b]), word % CHUNK] = bits
                        planes[word // CHUNK, np.uint64(option[a, b] ^ 1), word % CHUNK] = ~bits


@kernel
def draw_values(
    planes: Bits,
    drawn: Bits,
    p: Floats,
    starts: Ints,
    choices: Ints,
    lane: Ints,
    rounds: int,
    seed: int,
) -> None:
    """Fill the planes of independent choices, for the draws in the mask `drawn`.

    The options of choice `c` run from `starts[c]` to `starts[c + 1]`.
    """
    for choice in choices:
        first, end = starts[choice], starts[choice + 1]
        coins = new_coins(stream(seed, choice), load(drawn, 0, CHUNK))
        for chunk in range(len(planes)):
            undecided = load(drawn, chunk * CHUNK, CHUNK)
            for option in range(first, end):
                rest = 0.0
                for other in range(option + 1, end):
                    rest += p[other]
                chosen = undecided
                if rest > 0:
                    chosen, coins = flip(undecided, p[option] / (p[option] + rest), coins)
                store(planes, (chunk * len(p) + option) * CHUNK, chosen)
                undecided = undecided ^ chosen
        for option in range(first, end):
            if lane[option] >= 0:
                group, bit = lane[option] >> 6, ONE << np.uint64(lane[option] & 63)
                for word in range(group * rounds, (group + 1) * rounds):
                    for other in range(first, end):
                        planes[word // CHUNK, other, word % CHUNK] &= ~bit
                    planes[word // CHUNK, option, word % CHUNK] |= bit
