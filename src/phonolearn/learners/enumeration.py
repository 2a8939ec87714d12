"""For a small space of parameters: which settings say which word, and the exact E-step."""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.data.words import Observation
from phonolearn.errors import error
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.options import Draws, Options
from phonolearn.inference.theory import Theory
from phonolearn.learners.expectation import EStep, Matches

MOST_CELLS = 30_000_000  # settings × (words + values of parameters)


class AllSettings:
    """Every setting as a draw, the first parameter varying fastest. Get it with `theory.cached`."""

    def __init__(self, theory: Theory) -> None:
        options = theory.cached(Options.of)
        self.size = prod(options.sizes.tolist())
        values = np.unravel_index(np.arange(self.size), options.sizes.tolist(), order="F")
        self.chosen: Ints = options.starts[:-1, None] + values
        """(parameters, settings): the option that each setting takes."""
        self.has = self.chosen[options.choice] == np.arange(options.count)[:, None]
        """(options, settings)"""
        planes = self._packed(self.has).reshape(options.count, -1, CHUNK).swapaxes(0, 1)
        self.draws = Draws(planes.copy(), self._packed(np.ones((1, self.size), bool))[0], self.size)
        self._last: tuple[object, Bits] | None = None

    def _packed(self, flags: NDArray[np.bool_]) -> Bits:
        padded = np.pad(flags, [(0, 0), (0, -self.size % (64 * CHUNK))])
        return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)

    def unpacked(self, bits: Bits) -> NDArray[np.bool_]:
        flags = np.unpackbits(bits.view(np.uint8), axis=-1, count=self.size, bitorder="little")
        return flags.view(bool)

    def saying(self, targets: Targets) -> Bits:
        """(targets, words of draws): the settings that say each target."""
        asked, last = (targets.inputs, targets.overt), self._last
        if last is None or last[0] != asked:  # the runs of one job all ask the same
            says = targets.evaluator.matches(targets, self.draws, targets.everything, seed=0)
            last = self._last = asked, says
        return last[1]


class ExactEStep(EStep):
    """A value's reward is its share of the probability of all the settings that say the word."""

    def __init__(self, theory: Theory, observations: Sequence[Observation]) -> None:
        super().__init__(theory, observations, samples=1)
        size = prod(self.options.sizes.tolist())
        if size > (most := MOST_CELLS // (len(observations) + self.options.count)):
            message = f"There are {size:,} settings; for these data --exact can list {most:,}."
            raise error("too-large", message, "Leave it out, and the rewards are sampled.")
        self.settings = theory.cached(AllSettings)
        self._saying = self.settings.saying(self.targets)
        self._has = self.settings.has.T.astype(float)
        bears = np.zeros((len(observations), len(theory.parameters)), bool)
        for word, observation in enumerate(observations):
            bears[word, list(theory.parameters_of(observation.input))] = True
        self._bears = bears[:, self.options.choice]

    def _sample(self, work: object, p: Floats, rng: np.random.Generator, words: Ints) -> Matches:
        return Matches(words, self._saying, lane=words[:0], stride=0)

    def rewards(self, p: Floats, matches: Matches) -> Floats:
        settings, words = self.settings, matches.words
        mass = settings.unpacked(matches.bits[words]) * p[settings.chosen].prod(axis=0)
        said = mass.sum(axis=1, keepdims=True)
        # A word that the grammar never says tells nothing.
        shares = np.where(said > 0, mass @ self._has / np.where(said > 0, said, 1), p)
        weight = self._bears[words] * self.frequencies[words, None]
        evidence = weight.sum(axis=0)
        return np.divide((weight * shares).sum(axis=0), evidence, out=p.copy(), where=evidence > 0)
