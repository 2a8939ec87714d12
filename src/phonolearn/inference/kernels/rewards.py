"""The E-step's arithmetic: from the draws that matched each word to the reward of each option."""

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.primitives import (
    ALL,
    NONE,
    count_set,
    counting,
    inlined,
    kernel,
    load,
    store,
)

SMOOTHING = 0.0001  # Jarosz (2015, note 4): with no match either way, the reward is p
_EIGHTHS, _BYTE = np.uint64(0x0101010101010101), np.uint64(255)


@inlined
def _count_lanes(matches: Bits, word: int, rounds: int, counts: Bits) -> None:
    """In how many rounds each lane matched. A word holds eight counters, each good up to 255."""
    none = load(counts, 0, 8) & NONE
    shifts = counting(none) + ALL  # 0 to 7
    for group in range(len(counts) // 64):
        for byte in range(8):
            store(counts, 64 * group + 8 * byte, none)
        for first in range(group * rounds, (group + 1) * rounds, 255):
            counters = none
            for at in range(first, min(first + 255, (group + 1) * rounds)):
                counters = counters + ((none | matches[word, np.uint64(at)]) >> shifts & _EIGHTHS)
            for byte in range(8):
                at = 64 * group + 8 * byte
                store(counts, at, load(counts, at, 8) + (counters >> np.uint64(8 * byte) & _BYTE))


@kernel
def mean_rewards(
    words: Ints,
    matches: Bits,
    lane: Ints,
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
    counts, evidence = np.empty(matches.shape[1] // rounds * 64, np.uint64), np.empty(len(p))
    odds, heard = np.empty(len(p)), 0.0
    for option in range(len(p)):
        rewards[option] = evidence[option] = 0
    for word in words:
        _count_lanes(matches, word, rounds, counts)
        weight = weights[word]
        heard += weight
        for option in range(2 * shared):
            odds[option] = (np.int64(counts[np.uint64(lane[option])]) + SMOOTHING) * p[option]
        for pair in range(shared):
            total = odds[2 * pair] + odds[2 * pair + 1]
            rewards[2 * pair] += weight * (odds[2 * pair] / total)
            rewards[2 * pair + 1] += weight * (odds[2 * pair + 1] / total)
        for choice in own[own_starts[word] : own_starts[word + 1]]:
            total = 0.0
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
    chunks, options = planes.shape[:2]
    for word in words:
        first, matching = word * chunks * CHUNK, 0
        for chunk in range(chunks):
            matching += count_set(load(matches, first + chunk * CHUNK, CHUNK))
        for n in range(shared + own_starts[word + 1] - own_starts[word] if matching else 0):
            choice = n if n < shared else own[own_starts[word] + n - shared]
            for option in range(starts[choice], starts[choice + 1]):
                found = 0
                for chunk in range(chunks):
                    having = load(planes, (chunk * options + option) * CHUNK, CHUNK)
                    found += count_set(having & load(matches, first + chunk * CHUNK, CHUNK))
                shares[option] += weights[word] * found / matching
                evidence[option] += weights[word]
