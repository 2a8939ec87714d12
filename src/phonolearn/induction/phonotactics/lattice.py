"""Exact sums over all possible words, by the forward-backward algorithm.

The constraints together are one deterministic automaton. Unrolled to the length of the longest
word, it is a lattice with a path for each string of symbols. Words compete only with strings of
their own length, so no constraint has to explain how long words are.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from phonolearn.data.arrays import Floats, Ints, Numbered
from phonolearn.data.bits import from_rows, to_rows
from phonolearn.induction.phonotactics.alphabet import EDGE_NUMBER, Alphabet, Mask
from phonolearn.induction.phonotactics.constraints import Phonotactic


class TooLarge(Exception):
    """The automaton has more arcs than were allowed."""


class StringLattice:
    """A state holds the last symbol, and a bit for each beginning of a pattern that it ends.

    `phonology.automata` runs any pattern, a step at a time. These have a fixed length, so that one
    shift advances them all, which is quick enough to rebuild the automaton in every round.
    """

    def __init__(self, alphabet: Alphabet, constraints: Sequence[Phonotactic], most_arcs: int):
        size = len(alphabet)
        rows: list[Mask] = []  # for each bit, the symbols that set it
        unseen: list[Mask] = []  # and those that leave it as it is
        begun: dict[tuple[str, bytes], int] = {}
        starts, awaiting, finals, owners = 0, [], [], []
        for k, constraint in enumerate(constraints):
            for own in constraint.readings(alphabet):
                if (key := (constraint.tier, own[:-1].tobytes())) not in begun and len(own) > 1:
                    starts |= 1 << len(rows)
                    rows += list(own[:-1])
                    unseen += [~alphabet.tier(constraint.tier)] * (len(own) - 1)
                    begun[key] = len(rows) - 1
                awaiting.append(begun.get(key, -1))
                finals.append(own[-1])
                owners.append(k)
        fits, keeps = _columns(rows, size), _columns(unseen, size)
        states = Numbered([(starts & fits[EDGE_NUMBER], EDGE_NUMBER)])
        steps, targets = [(x, fits[x], keeps[x]) for x in range(1, size)], []
        for bits, _ in states.items:  # which grows as it is read
            advanced = bits << 1 | starts
            targets.append(
                [states.add((advanced & fit | bits & keep, x)) for x, fit, keep in steps]
            )
            if len(states.items) * size > most_arcs:
                raise TooLarge
        self.targets: Ints = np.array(targets)
        """The next state, of shape (states, symbols but the edge)."""
        self.last: Ints = np.array([last for _, last in states.items])
        # The highest bit is always set, for the patterns of one item.
        set_bits = to_rows([bits | 1 << len(rows) for bits, _ in states.items], len(rows) + 1)
        self._armed = csr_array(set_bits[:, np.array(awaiting, int)].astype(float))
        self._finals = np.array(finals, float).reshape(-1, size)
        self._owners, self._constraints = np.array(owners, int), len(constraints)

    def sums(self, weights: Floats, baseline: Floats, by_length: Floats) -> Expectations:
        """`baseline` is ln of each symbol's own weight, and `by_length` counts the words."""
        harmony = self._armed @ (weights[self._owners, None] * self._finals)
        return Expectations(self, np.exp(baseline - harmony), by_length)

    def marks(self, flows: Floats) -> Floats:
        """Each constraint's violations, when each arc is taken so many times."""
        each = ((self._armed.T @ flows) * self._finals).sum(axis=1)
        return np.bincount(self._owners, each, self._constraints).astype(float)


def _columns(rows: Sequence[Mask], size: int) -> list[int]:
    """For each symbol, a bit for each row that has it."""
    return from_rows(np.array(rows, bool).reshape(-1, size).T)


class Expectations:
    """What a grammar expects of a list of words with the given lengths."""

    def __init__(self, lattice: StringLattice, arcs: Floats, by_length: Floats) -> None:
        states, width = lattice.targets.shape
        self._lattice, self._arcs, self._by_length = lattice, arcs, by_length
        parts = arcs[:, 1:].ravel(), lattice.targets.ravel(), np.arange(states + 1) * width
        self._step = csr_array(parts, (states, states))
        self._back = self._step.T
        # Each layer is scaled to sum to 1, or a long word would overflow.
        self._forward, self._scales = np.zeros((len(by_length), states)), np.ones(len(by_length))
        self._forward[0, 0] = 1
        for n in range(1, len(by_length)):
            reached = self._back @ self._forward[n - 1]
            self._scales[n] = reached.sum()
            self._forward[n] = reached / self._scales[n]
        self._ending = (self._forward * arcs[:, EDGE_NUMBER]).sum(axis=1)
        self.log_totals: Floats = np.log(self._ending) + np.cumsum(np.log(self._scales))
        """For each length, ln Z: the sum over all its strings of baseline × exp(−harmony)."""

    @cached_property
    def _onward(self) -> Floats:
        """For each layer, the backward weight of ending there, and then of each next state."""
        layers, states = self._forward.shape
        later, ends = np.zeros((layers, states)), self._by_length / self._ending
        for n in range(layers - 1, 0, -1):
            backward = self._step @ later[n] + ends[n] * self._arcs[:, EDGE_NUMBER]
            later[n - 1] = backward / self._scales[n]
        return np.column_stack([ends, later])

    @cached_property
    def _ahead(self) -> Ints:
        """For each arc, its column of `_onward`."""
        return np.pad(self._lattice.targets + 1, ((0, 0), (1, 0)))

    def _layers(self) -> Iterator[tuple[Floats, Floats]]:
        """The weight of the ways to each state, and of the ways on from it by each symbol."""
        for forward, onward in zip(self._forward, self._onward, strict=True):
            yield forward, self._arcs * onward[self._ahead]

    @cached_property
    def flows(self) -> Floats:
        """How often each arc is taken, of shape (states, symbols)."""
        onward = np.ascontiguousarray(self._onward.T)[self._ahead]
        return self._arcs * np.einsum("sxn,sn->sx", onward, self._forward.T.copy())

    @cached_property
    def bigrams(self) -> Floats:
        grams = np.zeros((self._arcs.shape[1],) * 2)
        np.add.at(grams, self._lattice.last, self.flows)
        return grams

    @cached_property
    def trigrams(self) -> Floats:
        (states, size), last = self._arcs.shape, self._lattice.last
        after = [np.flatnonzero(last == x) for x in range(size)]
        grams, before = np.zeros((size,) * 3), np.zeros((states, size))
        for forward, onward in self._layers():
            for x, own in enumerate(after):
                grams[:, x] += before[own].T @ onward[own]
            before = self._back @ (forward[:, None] * (last[:, None] == np.arange(size)))
            before /= before.sum()
        return grams

    def tier_bigrams(self, tier: Mask) -> Floats:
        """The tier need not be the automaton's: each state carries its paths' last such symbol."""
        on, last = np.flatnonzero(tier), self._lattice.last
        fresh = np.flatnonzero(tier[last])
        places = fresh, np.searchsorted(on, last[fresh])
        arcs, ahead = self._arcs[:, on], self._ahead[:, on]
        pairs, carried = np.zeros((len(on), len(on))), np.zeros((len(last), len(on)))
        for forward, onward, scale in zip(self._forward, self._onward, self._scales, strict=True):
            carried = self._back @ carried / scale
            carried[fresh] = 0
            carried[places] = forward[fresh]
            pairs += carried.T @ (arcs * onward[ahead])
        grams = np.zeros((len(tier), len(tier)))
        grams[np.ix_(on, on)] = pairs
        return grams
