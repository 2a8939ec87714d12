"""The E-step's arithmetic: from the draws that matched each word to the reward of each option."""

import numpy as np

from phonolearn.data.arrays import Bits, Bytes, Floats, Ints
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.primitives import (
    ALL,
    NONE,
    count_each,
    counting,
    inlined,
    kernel,
    load,
    resized,
    store,
    summed,
)

SMOOTHING = 0.0001  # Jarosz (2015, note 4): with no match either way, the reward is p
_EIGHTHS, _BYTE = np.uint64(0x0101010101010101), np.uint64(255)


@inlined
def _count_lanes(matches: Bytes, word: int, stride: int, rounds: int, counts: Bits) -> None:
    """In how many rounds each lane matched. A word holds eight counters, each good up to 255."""
    none = load(counts, 0, 8) & NONE
    shifts = counting(none) + ALL  # 0 to 7
    for lane in range(0, stride, 64):
        for first in range(0, rounds, 255):
            counters, earlier = none, ALL if first else NONE
            for round in range(first, min(first + 255, rounds)):
                bits = load(matches, word * matches.shape[1] + (round * stride + lane >> 3), 1)
                counters = counters + (resized(bits, 8) >> shifts & _EIGHTHS)
            for at in range(0, 64, 8):
                own = counters >> np.uint64(at) & _BYTE
                store(counts, lane + at, own + (load(counts, lane + at, 8) & earlier))


@kernel
def mean_rewards(
    words: Ints,
    matches: Bytes,
    lane: Ints,
    stride: int,
    rounds: int,
    weights: Floats,
    p: Floats,
    starts: Ints,
    shared: int,
    own_starts: Ints,
    own: Ints,
    rewards: Floats,
) -> None:
    """Each option's weighted mean reward over the words that bear on it, or `p` if none does.

    A word bears on the `shared` pairs, and on `own[own_starts[word]:own_starts[word + 1]]`.
    An option's matches are counted in the `lane` where it was forced.
    """
    counts, evidence = np.empty(stride + 64, np.uint64), np.empty(len(p))
    odds, heard = np.empty(len(p)), 0.0
    for option in range(len(p)):
        rewards[option] = evidence[option] = 0
    for word in words:
        _count_lanes(matches, word, stride, rounds, counts)
        weight = weights[word]
        heard += weight
        for pair in range(shared):
            one, other = np.uint64(2 * pair), np.uint64(2 * pair + 1)
            for_one = (np.int64(counts[np.uint64(lane[one])]) + SMOOTHING) * p[one]
            for_other = (np.int64(counts[np.uint64(lane[other])]) + SMOOTHING) * p[other]
            unit = weight / (for_one + for_other)
            rewards[one] += for_one * unit
            rewards[other] += for_other * unit
        for n in range(own_starts[word], own_starts[word + 1]):
            choice, total = own[n], 0.0
            for option in range(starts[choice], starts[choice + 1]):
                odds[option] = (counts[lane[option]] + SMOOTHING) * p[option]
                total += odds[option]
            for option in range(starts[choice], starts[choice + 1]):
                rewards[option] += weight * (odds[option] / total)
                evidence[option] += weight
    for option in range(len(p)):
        total = heard if option < 2 * shared else evidence[option]
        rewards[option] = rewards[option] / total if total else p[option]


@kernel
def add_by_byte(matches: Bytes, weights: Floats, totals: Floats) -> None:
    """`totals[value, n]` gains the weight of each word whose `n`th byte has that value."""
    for word in range(len(matches)):
        weight = weights[word]
        for n in range(matches.shape[1]):
            totals[matches[word, n], n] += weight


@inlined
def _in_both(one: Bits, first: int, other: Bits, start: int, rows: int, span: int) -> int:
    """How many draws two masks share. The chunks of the `other` are so many `rows` apart."""
    counts = load(one, first, CHUNK) & NONE
    for at in range(0, span, CHUNK):
        both = load(one, first + at, CHUNK) & load(other, start + at * rows, CHUNK)
        counts = counts + count_each(both)
    return int(summed(counts))


@kernel
def add_shares(
    matches: Bits,
    words: Ints,
    weights: Floats,
    starts: Ints,
    shared: int,
    own_starts: Ints,
    own: Ints,
    planes: Bits,
    shares: Floats,
    evidence: Floats,
) -> None:
    """For free draws, add up weight × an option's share of the matching draws, and weight alone."""
    span, options = matches.shape[1], planes.shape[1]
    for word in words:
        matching = _in_both(matches, word * span, matches, word * span, 1, span)
        if not matching:
            continue
        weight, each = weights[word], weights[word] / matching
        for n in range(shared + own_starts[word + 1] - own_starts[word]):
            choice = n if n < shared else own[own_starts[word] + n - shared]
            for option in range(starts[choice], starts[choice + 1]):
                found = _in_both(matches, word * span, planes, option * CHUNK, options, span)
                shares[np.uint64(option)] += each * found
                evidence[np.uint64(option)] += weight
