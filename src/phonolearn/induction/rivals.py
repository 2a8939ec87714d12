"""What each stratum must do under one analysis, and the rivals that its winners have to beat."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Bytes, Flags, Ints, Numbered
from phonolearn.induction.alternations import at_sites, neighbours
from phonolearn.induction.sounds import Sounds
from phonolearn.induction.words import STEM
from phonolearn.inference.kernels import inducing
from phonolearn.inference.kernels.inducing import AFFIX, EDGE, WIDTH, Windows

NEAR = 3  # sites from a change, within which another change could do its work
SOUNDS = 256
"""A change is numbered source * SOUNDS + result."""


class View(NamedTuple):
    """What the windows hold. On the input: a change, its source, and two segments on each side."""

    tier: str = ""  # V, C or all segments
    input: bool = False
    differing: str = ""  # if only two neighbours that differ in this feature are seen
    sharing: str = ""  # and that agree in this one
    distant: bool = False  # whether it sees any two segments of the tier, however far apart

    @property
    def width(self) -> int:
        """The places of a window."""
        if self.input:
            return 6
        return 2 if self.distant or self.differing or self.tier == "C" else WIDTH


class Step(NamedTuple):
    """One stratum's part in each word. The arrays are those of a `words.Mapping`."""

    input: Bytes
    output: Bytes
    part: Ints

    def packed(self) -> Step:
        """With its output as the input of another step, which is yet to change anything."""
        heard = self.output > 0
        size = 2 * int(heard.sum(axis=1).max()) + 1
        input, part = np.zeros((len(heard), size), np.uint8), np.full((len(heard), size), -1)
        word, site = np.nonzero(heard)
        places = 2 * heard.cumsum(axis=1)[heard] - 1
        input[word, places] = self.output[heard]
        for step in (1, -1, 0):  # a gap goes with the next segment, if there is one
            part[word, places + step] = self.part[word, site]
        return Step(input, input.copy(), part)


def gen(sounds: Sounds, changes: Sequence[tuple[int, int]]) -> Flags:
    """(sources, results): what GEN may do, which is those changes and all that are like them."""
    size = len(sounds.segments)
    allowed = np.eye(size, dtype=bool)
    for source, result in sounds.alike(changes):
        allowed[source, result] = True
    chain = allowed.copy()
    chain[0] = False  # nothing more happens to what is inserted
    while not ((longer := chain | (chain @ chain)) == chain).all():
        chain = longer
    chain[0] = allowed[0]
    return chain


class Rivals:
    """Each is a winner's row of sites with a few changed. A pair is a rival with its winner."""

    def __init__(self, sounds: Sounds, step: Step, word: Ints, losers: Bytes) -> None:
        self._sounds, self.step, self._windows = sounds, step, dict[View, Windows]()
        own = np.arange(SOUNDS) > 0
        found = inducing.surface_windows(step.output, self.flags, word, losers, own, False)
        differs = np.unique(found[:, 0])  # another way to the same form is no rival
        self.word, self.losers = word[differs], losers[differs]

    @classmethod
    def near(cls, sounds: Sounds, step: Step, allowed: Flags, counted: Flags) -> Rivals:
        """Those with one other change, those that make a change elsewhere, and the faithful."""
        input, output, part = step
        options = allowed[input] & ((part >= 0) & counted[:, None])[..., None]
        options &= output[..., None] != np.arange(len(allowed))
        word, site, value = np.nonzero(options)
        single = output[word]
        single[np.arange(len(word)), site] = value
        changed, at = np.nonzero((input != output) & counted[:, None])
        sites = np.arange(input.shape[1])
        close = abs(sites - at[:, None]) <= NEAR
        for direction in (1, -1):
            vowel = neighbours(input, part, sounds.vowel, direction)[changed, at]
            close |= (sites == vowel[:, None]) & sounds.vowel[input[changed, at]][:, None]
        n, site, value = np.nonzero(options[changed] & (close & (sites != at[:, None]))[..., None])
        double, rows = output[changed[n]], np.arange(len(n))
        double[rows, site], double[rows, at[n]] = value, input[changed[n], at[n]]
        onward = np.where(sites >= at[:, None], input[changed], output[changed])
        every = np.concatenate([word, changed[n], changed])
        return cls(sounds, step, every, np.concatenate([single, double, onward]))

    def more(self, word: Sequence[int], losers: Sequence[Bytes]) -> Rivals:
        every = np.concatenate([self.word, word]), np.concatenate([self.losers, losers])
        return Rivals(self._sounds, self.step, *every)

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def flags(self) -> Ints:
        return AFFIX * (self.step.part != STEM)

    @cached_property
    def changes(self) -> Ints:
        """Those that its windows on the input number, where 0 is no change and -1 an empty gap."""
        return self._sites[3]

    @cached_property
    def _sites(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Where a rival differs from its winner: the pair, the site, and each one's change."""
        pair, site = np.nonzero(self.losers != self.step.output[self.word])
        source = self.step.input[self.word[pair], site].astype(np.int64)
        results = np.stack([self.step.output[self.word[pair], site], self.losers[pair, site]], 1)
        codes = np.where(
            results == source[:, None], -1 * (results == 0), SOUNDS * source[:, None] + results
        )
        changes, numbers = np.unique(np.append(codes, 0), return_inverse=True)
        return pair, site, numbers[:-1].reshape(-1, 2), changes

    @cached_property
    def kinds(self) -> Ints:
        """(pairs,): a number for the kind of change that only the winner makes."""
        pair, _, numbers, codes = self._sites
        known = Numbered[Hashable]([None])
        kinds = [
            max(code, 0) and known.add(self._sounds.change(*divmod(code, SOUNDS)))
            for code in codes.tolist()
        ]
        found = np.zeros(len(self), np.int64)
        np.maximum.at(found, pair, np.array(kinds)[numbers[:, 0]])
        return found

    def _tier(self, name: str) -> Flags:
        vowel = self._sounds.vowel
        return (np.arange(SOUNDS) > 0) & {"": vowel | ~vowel, "V": vowel, "C": ~vowel}[name]

    def windows(self, view: View) -> Windows:
        if view not in self._windows:
            make = (
                self._on_input
                if view.input
                else self._unlike
                if view.differing
                else self._on_surface
            )
            self._windows[view] = make(view)
        return self._windows[view]

    def _on_surface(self, view: View) -> Windows:
        own = self.step.output, self.flags, self.word, self.losers, self._tier(view.tier)
        found = inducing.surface_windows(*own, view.distant)[:, : 2 + view.width]
        return Windows(*(np.ascontiguousarray(x) for x in (found[:, 0], found[:, 1], found[:, 2:])))

    def _unlike(self, view: View) -> Windows:
        pair, sign, symbols = self.windows(View(view.tier))
        first, second = self._sounds.values(view.differing)[symbols[:, :2].T % AFFIX]
        seen = (first != second) & (first > 0) & (second > 0)
        if view.sharing:
            first, second = self._sounds.values(view.sharing)[symbols[:, :2].T % AFFIX]
            seen &= (first == second) & (first > 0)
        return Windows(pair[seen], sign[seen], symbols[seen, :2].copy())

    def _on_input(self, view: View) -> Windows:
        (pair, site, numbers, _), (input, _, part) = self._sites, self.step
        own, tier = input + self.flags, self._tier(view.tier)
        sides = [neighbours(input, part, tier, direction) for direction in (1, -1)]
        near = [at_sites(own, side, EDGE) for side in sides]
        far = [at_sites(row, side, 0) for row, side in zip(near, sides, strict=True)]
        around = np.stack([own, *near, *far], axis=2)[self.word[pair], site]
        seen = tier[around[:, 0] % AFFIX] | (not view.tier)
        symbols = np.column_stack([numbers[seen].ravel(), around[seen].repeat(2, axis=0)])
        return Windows(pair[seen].repeat(2), np.tile([-1, 1], seen.sum()), symbols)


def steps(sounds: Sounds, whole: Step, levels: Mapping[Hashable, int]) -> list[Step]:
    """A step for each stratum. `levels` gives that of each kind of change; by default it is 0."""
    input, output, _ = whole
    level = np.zeros(input.shape, np.int64)
    changes = zip(input[input != output].tolist(), output[input != output].tolist(), strict=True)
    level[input != output] = [levels.get(sounds.change(*own), 0) for own in changes]
    used = np.unique(level[input != output]).tolist()
    if len(used) < 2:
        return [whole]
    found = [whole._replace(output=np.where(level == used[0], output, input))]
    for earlier, now in pairwise(used):
        before, after = (np.where(level <= own, output, input) for own in (earlier, now))
        step = whole._replace(output=before).packed()
        word, site = np.nonzero(before != after)
        step.output[
            word, 2 * (before > 0).cumsum(axis=1)[word, site] - (before[word, site] > 0)
        ] = after[word, site]
        found.append(step)
    return found
