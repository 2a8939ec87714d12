"""The E-step from one pool of free draws: our own variant, for `edl-plus`.

The reward is still an option's probability given a word. But draws are sorted by option instead
of forced, so each informs every pair, and more pairs need no more draws.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Bits, Floats
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import NO_PLANES, Sampler
from phonolearn.grammars.wide import Rankings
from phonolearn.inference.kernels.rankings import add_pairs
from phonolearn.inference.kernels.rewards import add_by_byte, add_shares
from phonolearn.inference.kernels.threads import share
from phonolearn.inference.options import Draws
from phonolearn.learners.expectation import EStep

LANES = 256
SMOOTHING = 2.0  # draws; keeps an option that is rarely drawn from leaping
_WORDS_IN_A_BATCH, _MOST_BATCHES = 64, 16
_DIGITS, _FEW_PAIRS, _MANY_PAIRS, _MANY_WORDS = 16, 20, 200, 1_000


class Evidence(NamedTuple):
    predicted: Floats  # (observations,) the share of the draws that said each
    support: Floats  # (options,) mean reward over prior share: 1 where the data are indifferent
    flawless: Draws | Rankings  # the draws that got every word right


def _draw_weights(matches: Bits, weights: Floats) -> Floats:
    """Each word shares its weight among the draws that say it."""
    each = weights / np.maximum(np.bitwise_count(matches).sum(axis=1), 1)
    totals = np.zeros((256, 8 * matches.shape[1]))
    add_by_byte(matches.view(np.uint8), each, totals)
    return (totals.T @ (np.arange(256)[:, None] >> np.arange(8) & 1)).ravel()


def _by_digit(weights: Floats) -> tuple[Bits, Floats]:
    """The matches and weights of a few made-up words that give the draws these weights.

    Each binary digit of the weights is one word. So the work for each pair is the same however
    many real words there are.
    """
    unit = (weights.max() or 1) / (2**_DIGITS - 1)
    digits = np.rint(weights / unit).astype(np.int64) >> np.arange(_DIGITS)[:, None] & 1
    matches = np.packbits(digits, axis=1, bitorder="little").view("<u8")
    return matches, unit * 2.0 ** np.arange(_DIGITS) * digits.sum(axis=1)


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
        many = 2 * _DIGITS if self.options.pairs > _MANY_PAIRS else _MANY_WORDS
        if len(matches) > many and self.options.pairs > _FEW_PAIRS and not len(self._own):
            matches, weights = _by_digit(_draw_weights(matches, weights))
        # The batches do not depend on the threads, so neither does the rounding of their sum.
        size = max(_WORDS_IN_A_BATCH, -(-len(matches) // _MOST_BATCHES))
        totals = np.zeros((-(-len(matches) // size), 2, self.options.count))

        def add(first: int, end: int) -> None:
            for batch in range(first, end):
                words = np.arange(batch * size, min((batch + 1) * size, len(matches)))
                add_shares(matches, words, weights, *self._choices, planes, *totals[batch])

        cost = size * 2 * self.options.pairs * matches.shape[1]
        share(add, len(totals), cost, self.threads)
        return totals.sum(axis=0)


class WideEStep(PooledEStep):
    """The same for a wide table. Its draws keep no coins, so `by_coin` has no effect."""

    def evidence(
        self,
        p: Floats,
        weights: Floats,
        rng: np.random.Generator,
        *,
        by_coin: bool = False,
        values_seed: int | None = None,
    ) -> Evidence:
        grammar, draws = ChoiceGrammar(self.options, p), self.samples * LANES
        rankings, matches = grammar.wide_matches(self.targets, draws, rng, self.threads)
        each, option = weights / np.maximum(matches.sum(axis=1), 1), self.options.ranking[0]
        own = np.einsum("w,wd->d", each, matches)
        both = np.array([np.ones(draws), own / own.mean() if own.any() else np.ones(draws)])
        totals, support = np.zeros((2, *option.shape)), np.empty(len(p))
        add_pairs(rankings.argsort().astype(np.int16), both, totals)
        prior, posterior = totals[:, option >= 0] + SMOOTHING
        support[option[option >= 0]] = posterior / prior
        return Evidence(matches.mean(axis=1), support, rankings[matches.all(axis=0)])
