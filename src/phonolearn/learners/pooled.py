"""The E-step from one pool of free draws: our own variant, for `edl-plus`.

The reward is still an option's probability given a word. But draws are sorted by option instead
of forced, so each informs every pair, and more pairs need no more draws.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Bits, Floats
from phonolearn.grammars.sampler import NO_PLANES, Sampler
from phonolearn.inference.kernels.rewards import add_shares
from phonolearn.inference.kernels.threads import share
from phonolearn.inference.options import Draws
from phonolearn.learners.expectation import EStep

LANES = 256
SMOOTHING = 2.0  # draws; keeps an option that is rarely drawn from leaping
_WORDS_IN_A_BATCH, _MOST_BATCHES = 64, 16


class Evidence(NamedTuple):
    predicted: Floats  # (observations,) the share of the draws that said each
    support: Floats  # (options,) mean reward over prior share: 1 where the data are indifferent
    flawless: Draws  # the draws that got every word right


class PooledEStep(EStep):
    """Each of its `samples` is 256 draws."""

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.options, self.samples, lanes=LANES, threads=self.threads)

    @property
    def outnumbered(self) -> bool:
        """Whether some word has more combinations of values than there are draws."""
        ways = np.append(0, np.log2(self.options.sizes[self._own]).cumsum())[self._own_starts]
        return bool(np.diff(ways).max() > np.log2(self.samples * LANES))

    def evidence(
        self,
        p: Floats,
        weights: Floats,
        rng: np.random.Generator,
        *,
        by_coin: bool = False,
        values_seed: int | None = None,
    ) -> Evidence:
        """With `by_coin`, a pair counts only where its own coin settled it, not transitivity.

        That is noisier, but it is exact EM: where it stops, the likelihood is at a maximum.
        """
        planes = np.zeros(self.sampler.shape, np.uint64) if by_coin else NO_PLANES
        draws = self.sampler.draw(p, rng, flipped=planes, values_seed=values_seed)
        if by_coin:
            planes[:, 2 * self.options.pairs :] = draws.planes[:, 2 * self.options.pairs :]
        else:
            planes = draws.planes
        matches = self.targets.matches(draws, rng, threads=self.threads)
        shares, evidence = self._shares(matches, weights, planes)
        prior = np.bitwise_count(planes & draws.drawn.reshape(len(planes), 1, -1)).sum(axis=(0, 2))
        posterior = np.divide(shares * draws.size, evidence, out=prior + 0.0, where=evidence > 0)
        flawless = np.bitwise_and.reduce(matches)
        return Evidence(
            draws.share(matches),
            (posterior + SMOOTHING) / (prior + SMOOTHING),
            Draws(draws.planes, flawless, int(np.bitwise_count(flawless).sum())),
        )

    def _shares(self, matches: Bits, weights: Floats, planes: Bits) -> Floats:
        # The batches do not depend on the threads, so neither does the rounding of their sum.
        size = max(_WORDS_IN_A_BATCH, -(-len(matches) // _MOST_BATCHES))
        totals = np.zeros((-(-len(matches) // size), 2, self.options.count))

        def add(first: int, end: int) -> None:
            for batch in range(first, end):
                words = self.targets.everything[batch * size : (batch + 1) * size]
                add_shares(matches, words, weights, *self._choices, planes, *totals[batch])

        cost = size * 2 * self.options.pairs * matches.shape[1]
        share(add, len(totals), cost, self.threads)
        return totals.sum(axis=0)
