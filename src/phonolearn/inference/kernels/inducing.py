"""The inner loops of `induce`: aligning words, and searching for a pattern that tells rivals apart.

A *window* is a few symbols of a candidate. A winner-loser pair is described by the windows in which
the two differ: +1 for the loser's, and -1 for the winner's. A pattern has a mask for each place of
a window, and the sum of the signs that it matches says which of the two it prefers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Bytes, Flags, Floats, Ints
from phonolearn.inference.kernels.primitives import ONE, count_set, inlined, kernel, lowest_set

JOINT, EDGE = 255, 254  # the symbols of a morpheme boundary, and of a word's edge
AFFIX = 256  # is added to an affix's symbols
LONGEST = 128  # segments of a word, or of its underlying form
WIDTH = 4  # of a window on the surface
MOST_LISTED = 3  # words that one pattern may get wrong


class Windows(NamedTuple):
    pair: Ints  # in rising order
    sign: Ints
    symbols: Ints  # (windows, places)


@kernel
def align(letters: Bytes, starts: Ints, jobs: Ints, costs: Floats, sites: Bytes) -> Floats:
    """The least cost of turning each prefix, stem and suffix into a word.

    `jobs` numbers those four strings, and `costs` is by (morph, source, result), with 0 for
    nothing. If `sites` has rows, each gets what is heard at each gap and segment in turn, and
    its last cell says whether some gap has two segments.
    """
    found, least = np.empty(len(jobs)), np.empty((3 * LONGEST + 3, LONGEST + 1))
    source, morph = np.zeros(3 * LONGEST + 3, np.int64), np.zeros(3 * LONGEST + 3, np.int64)
    for job in range(len(jobs)):
        size, word = 0, letters[starts[jobs[job, 3]] : starts[jobs[job, 3] + 1]]
        for part in range(3):
            for at in range(starts[jobs[job, part]], starts[jobs[job, part] + 1] + (part < 2)):
                size += 1
                source[size] = letters[at] if at < starts[jobs[job, part] + 1] else JOINT
                morph[size] = part
        least[0, 0] = 0
        for j in range(len(word)):
            least[0, j + 1] = least[0, j] + costs[0, 0, word[j]]
        for i in range(1, size + 1):
            own, inserting = costs[morph[i], source[i]], costs[morph[i], 0]
            least[i, 0] = least[i - 1, 0] + own[0]
            for j in range(len(word)):
                kept = min(least[i - 1, j] + own[word[j]], least[i - 1, j + 1] + own[0])
                least[i, j + 1] = min(kept, least[i, j] + inserting[word[j]])
        found[job], i, j, at = least[size, len(word)], size, len(word), 2 * (size - 2)
        while len(sites) and (i or j):
            own, heard = costs[morph[i], source[i]], word[j - 1] if j else 0
            deleted = i > 0 and least[i, j] == least[i - 1, j] + own[0]
            if deleted or (i > 0 and j > 0 and least[i, j] == least[i - 1, j - 1] + own[heard]):
                if source[i] != JOINT:
                    sites[job, at - 1], at = 0 if deleted else heard, at - 2
                i, j = i - 1, j - (not deleted)
            else:
                sites[job, -1] |= sites[job, at] > 0 or heard == JOINT
                sites[job, at], j = heard * (heard != JOINT), j - 1
    return found


@inlined
def _on_tier(sites: Bytes, flags: Ints, tier: Flags, row: Ints) -> int:
    row[0], size = EDGE, 1
    for at in range(len(sites)):
        if tier[sites[at]]:
            row[size], size = sites[at] + flags[at], size + 1
    row[size] = EDGE
    row[size + 1 : size + 1 + WIDTH] = 0
    return size + 1


@kernel
def surface_windows(
    winners: Bytes, flags: Ints, word: Ints, losers: Bytes, tier: Flags, distant: bool
) -> Ints:
    """(windows, 2 + WIDTH): each one's pair, sign and symbols, which if `distant` are any two."""
    found, count = np.empty((8 * len(losers) + 8 * losers.shape[1] + 64, 2 + WIDTH), np.int64), 0
    rows, sizes = np.zeros((2, losers.shape[1] + 2 + WIDTH), np.int64), np.zeros(2, np.int64)
    for pair in range(len(losers)):
        sizes[0] = _on_tier(winners[word[pair]], flags[word[pair]], tier, rows[0])
        sizes[1] = _on_tier(losers[pair], flags[word[pair]], tier, rows[1])
        first, last, shorter = 0, 0, min(sizes[0], sizes[1])
        while first < shorter and rows[0, first] == rows[1, first]:
            first += 1
        while (
            first + last < shorter and rows[0, sizes[0] - last - 1] == rows[1, sizes[1] - last - 1]
        ):
            last += 1
        while count + sizes[0] ** 2 + sizes[1] ** 2 > len(found):
            found = np.concatenate((found, found))
        for side in range(2 * (first < shorter)):
            for at in range(1 if distant else max(0, first - WIDTH + 1), sizes[side] - last):
                for second in range(max(at + 1, first), sizes[side] - 1) if distant else range(1):
                    found[count, 0], found[count, 1] = pair, 2 * side - 1
                    for n in range(WIDTH):
                        found[count, 2 + n] = rows[side, second if distant and n else at + n]
                    count += 1
    return found[:count]


@kernel
def margins(
    windows: Windows, masks: Bytes, patterns: Ints, owner: Ints, found: NDArray[np.int16]
) -> None:
    """Add to (constraints, pairs) how many more marks each pattern's owner gives the loser."""
    pair, sign, symbols = windows
    for k in range(len(patterns)):
        for n in range(len(pair)):
            marks, place = sign[n], 0
            while marks and place < patterns.shape[1]:
                marks, place = marks * masks[patterns[k, place], symbols[n, place]], place + 1
            found[owner[k], pair[n]] += marks


class Choices(NamedTuple):
    """What a pattern may have at each place. Mask 0 matches anything, and stands for no item."""

    masks: Bytes
    numbers: Ints  # of the masks, place after place, each from the cheapest
    costs: Floats
    starts: Ints  # (places + 1,)
    parent: Ints  # the place that must have an item if this one has; -1 for none
    fewest: int  # places that must be filled in, from the first


class Prices(NamedTuple):
    base: float
    least: float  # of a pattern that has not been tried before
    most: float
    listing: float  # of one word
    gain: Floats  # (pairs,) for preferring the winner
    word: Ints  # (pairs,)


@kernel
def best_pattern(
    windows: Windows,
    firsts: Ints,
    seeds: Ints,
    choices: Choices,
    prices: Prices,
    bar: float,
    best: Ints,
) -> tuple[float, int, bool]:
    """Of the patterns that match one of up to 62 `seeds`, the one with most gain for its cost.

    If that ratio is above the `bar`, the pattern is written to `best`. `firsts` has each pair's
    range of windows, in an order that the search improves. Returns the new bar, the work done, and
    whether a dearer pattern could still be better.
    """
    # It is one function, since counting references to arrays would take most of the time.
    (pair, sign, symbols), (masks, numbers, costs, starts, parent, fewest) = windows, choices
    base, least, dearest, listing, gains, word = prices
    places, fitting = seeds.shape[1], np.zeros(len(numbers), np.int64)  # seeds, for each choice
    for place in range(places):
        for at in range(starts[place], starts[place + 1]):
            for n in range(len(seeds)):
                fitting[at] |= np.int64(masks[numbers[at], seeds[n, place]] > 0) << n
    hopes = np.empty((places + 1, len(pair)), np.int64)  # the windows that could bring gain
    counts, alive = np.zeros(places + 1, np.int64), np.full(places + 1, -1)
    for n in range(len(pair)):
        if sign[n] > 0 and gains[pair[n]] > 0:
            hopes[0, counts[0]], counts[0] = n, counts[0] + 1
    spent, most = np.full(places + 1, base), np.full(places + 1, gains.sum())
    pattern, listed = np.zeros(places, np.int64), np.empty(MOST_LISTED + 1, np.int64)
    cursor, place, work, cut = starts[:-1].copy(), 0, len(pair), False
    while place >= 0:
        at, cursor[place] = cursor[place], cursor[place] + 1
        cost = spent[place] + costs[at] if at < starts[place + 1] else np.inf
        if cost > dearest or most[place] <= bar * cost:
            cut |= most[place] > bar * cost
            cursor[place], pattern[place], place = starts[place], 0, place - 1
            continue
        own = numbers[at]
        if not fitting[at] & alive[place] or (
            own and parent[place] >= 0 and not pattern[parent[place]]
        ):
            continue
        fresh = own > 0 and place + 1 >= fewest and cost > least
        if not fresh and place + 1 == places:
            continue
        pattern[place], count, hope, last = own, 0, 0.0, -1
        for k in range(counts[place]):
            n = hopes[place, k]
            if masks[own, symbols[n, place]]:
                hopes[place + 1, count], count = n, count + 1
                hope, last = hope + gains[pair[n]] * (pair[n] != last), pair[n]
        work += 8 + counts[place]
        if hope <= bar * cost:
            continue
        gain, wrong, row, spare = 0.0, 0, 0, min(MOST_LISTED, (hope / bar - cost) / listing)
        while fresh and row < len(firsts) and wrong <= spare:
            margin = 0
            for n in range(firsts[row, 0], firsts[row, 1]):
                k = 0
                while k <= place and masks[pattern[k], symbols[n, k]]:
                    k += 1
                margin += sign[n] * (k > place)
            own_pair = pair[firsts[row, 0]]
            gain += gains[own_pair] * (margin > 0)
            if margin < 0:
                listed[wrong], k = word[own_pair], 0
                while listed[k] != listed[wrong]:
                    k += 1
                wrong += k == wrong
                for k in range(2):  # what foils one pattern will foil the next
                    firsts[row, k], firsts[row // 4, k] = firsts[row // 4, k], firsts[row, k]
            row += 1
        work += 12 * row
        if fresh and wrong <= spare and gain > bar * (cost + wrong * listing):
            bar = gain / (cost + wrong * listing)
            for k in range(places):
                best[k] = pattern[k]
        if place + 1 < places:
            alive[place + 1] = alive[place] & fitting[at]
            place += 1
            counts[place], spent[place], most[place] = count, cost, hope
    return bar, work, cut


@kernel
def best_known(
    verdicts: Bits,
    costs: Floats,
    luck: Floats,
    wanted: Bits,
    left: Bits,
    word: Ints,
    listing: float,
) -> tuple[float, int]:
    """The greatest gain for a cost, and the number of the constraint that has it, or else -1.

    `verdicts` is (constraints, 2, blocks): the pairs that each wins, and those that it loses. It
    gains the `wanted` pairs that it wins, times its `luck`, and lists the words that it loses.
    """
    blocks, count = np.empty(len(wanted), np.int64), 0
    for block in range(len(wanted)):
        blocks[count] = block
        count += wanted[block] != 0
    listed, bar, best = np.empty(MOST_LISTED + 1, np.int64), 0.0, -1
    for n in range(len(costs)):
        gain, wrong, block = 0.0, 0, 0
        for k in range(count):
            gain += luck[n] * count_set(verdicts[n, 0, blocks[k]] & wanted[blocks[k]])
        while (
            block < len(left) and wrong <= MOST_LISTED and gain > bar * (costs[n] + wrong * listing)
        ):
            lost = verdicts[n, 1, block] & left[block]
            while lost and wrong <= MOST_LISTED:
                listed[wrong], k = word[64 * block + lowest_set(lost)], 0
                while listed[k] != listed[wrong]:
                    k += 1
                wrong, lost = wrong + (k == wrong), lost & (lost - ONE)
            block += 1
        if wrong <= MOST_LISTED and gain > bar * (costs[n] + wrong * listing):
            bar, best = gain / (costs[n] + wrong * listing), n
    return bar, best
