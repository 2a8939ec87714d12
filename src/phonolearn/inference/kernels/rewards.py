"""The E-step's arithmetic: from the draws that matched each word to the reward of each option."""

import numpy as np

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.primitives import NONE, count_set, inlined, kernel, load

SMOOTHING = 0.0001  # Jarosz (2015, note 4): with no match either way, the reward is p
_EVERY_EIGHTH = np.uint64(0x0101010101010101)


@inlined
def _count_lanes(matches: Bits, word: int, rounds: int, counts: Floats) -> None:
    """In how many rounds each lane matched. A word holds eight counters, each good up to 255."""
    for group in range(len(counts) // 64):
        for bit in range(64):
            counts[64 * group + bit] = 0
        for first in range(group * rounds, (group + 1) * rounds, 255):
            for shift in range(8):
                counters = NONE
                for at in range(first, min(first + 255, (group + 1) * rounds)):
                    counters += matches[word, np.uint64(at)] >> np.uint64(shift) & _EVERY_EIGHTH
                for byte in range(8):
                    counts[64 * group + 8 * byte + shift] += np.int64(counters) >> 8 * byte & 255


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

    A word bears on the first `shared` choices and on `own[own_starts[word]:own_starts[word + 1]]`.
    An option's matches are counted in the `lane` where it was forced.
    """
    counts, evidence = np.empty(matches.shape[1] // rounds * 64), np.empty(len(p))
    for option in range(len(p)):
        rewards[option] = evidence[option] = 0
    for word in words:
        _count_lanes(matches, word, rounds, counts)
        for n in range(shared + own_starts[word + 1] - own_starts[word]):
            choice = n if n < shared else own[own_starts[word] + n - shared]
            total = 0.0
            for option in range(starts[choice], starts[choice + 1]):
                total += (counts[lane[option]] + SMOOTHING) * p[option]
            for option in range(starts[choice], starts[choice + 1]):
                reward = (counts[lane[option]] + SMOOTHING) * p[option] / total
                rewards[option] += weights[word] * reward
                evidence[option] += weights[word]
    for option in range(len(p)):
        rewards[option] = rewards[option] / evidence[option] if evidence[option] else p[option]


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
