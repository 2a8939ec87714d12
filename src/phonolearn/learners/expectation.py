"""The E-step of expectation driven learning (Jarosz 2015, §2.2 and §4.1), for any theory.

An option's reward from a word is its probability given the word, by Bayes' rule:
(matches with the option + ε) × p, normalised over the options of its choice.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.data.words import Observation
from phonolearn.grammars.sampler import Sampler
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.kernels.rewards import mean_rewards
from phonolearn.inference.theory import Theory

MOST_GROUPS = 8  # each costs a call of the kernels


class Matches(NamedTuple):
    """Which of a sample of grammars said each word."""

    words: Ints
    bits: Bits  # (observations, words of draws), set in the rows `words`
    lane: Ints  # (options,) the lane in which each was forced
    stride: int  # from one of a lane's draws to the next


class _Batch(NamedTuple):
    """Words that are produced together, and the choices that are drawn afresh for them."""

    words: Ints
    choices: Ints


class _Work(NamedTuple):
    """What is left to sample, given the pairs that are set."""

    possible: bytes  # for each option of each pair, whether its probability is above 0
    sampler: Sampler
    in_doubt: NDArray[np.bool_]  # (observations,) whether some draw may get it wrong
    batches: list[_Batch]  # of the words in doubt
    words: Ints  # the same together
    guaranteed: float  # the share of the tokens that the others have


class EStep:
    """Forces each option in a lane of its own, and produces each word `samples` times in each."""

    def __init__(
        self, theory: Theory, observations: Sequence[Observation], samples: int, threads: int = 1
    ) -> None:
        self.targets = Targets.of(theory, observations)
        self.frequencies: Floats = np.array([o.frequency for o in observations], float)
        self.options = self.targets.evaluator.options
        self.samples, self.threads = samples, threads
        own = [theory.parameters_of(input) for input in self.targets.inputs]
        self._own_starts = np.cumsum([0, *map(len, own)])
        self._own = np.array([n for word in own for n in word], np.int64) + self.options.pairs
        self._choices = self.options.starts, self.options.pairs, self._own_starts, self._own
        self._pairs = np.arange(self.options.pairs)
        self._last_work: _Work | None = None

    def expected(self, p: Floats, rng: np.random.Generator, word: int | None = None) -> Floats:
        """The rewards from one word, or their mean over all.

        A word that the set pairs guarantee matches in every lane, so its rewards are `p` itself.
        """
        work = self._work(p)
        if word is not None:
            words = self.targets.everything[word : word + 1]
            return self.rewards(p, self._sample(work, p, rng, words)) if work.in_doubt[word] else p
        if not len(work.words):
            return p
        rewards = self.rewards(p, self._sample(work, p, rng, work.words))
        if work.guaranteed:
            pairs = slice(2 * self.options.pairs)
            rewards[pairs] += work.guaranteed * (p[pairs] - rewards[pairs])
        return rewards

    def sample(self, p: Floats, rng: np.random.Generator, words: Ints | None = None) -> Matches:
        """Draw from the probabilities `p`, and produce some words or all of them."""
        words = self.targets.everything if words is None else words
        return self._sample(self._work(p), p, rng, words)

    def _sample(self, work: _Work, p: Floats, rng: np.random.Generator, words: Ints) -> Matches:
        sampler, targets = work.sampler, self.targets
        batches = work.batches if words is work.words else self._batches(words)
        draws, bits = sampler.draw(p, rng, choices=batches[0].choices), None
        seed, evaluator = kernel_seed(rng), targets.evaluator
        for n, (part, choices) in enumerate(batches):
            if n:
                sampler.redraw(draws, p, choices, seed ^ n << 48)
            bits = evaluator.matches(targets, draws, part, seed, self.threads, bits)
        assert bits is not None
        return Matches(words, bits, sampler.forced, sampler.stride)

    def _batches(self, words: Ints) -> list[_Batch]:
        """The first has the pairs too, and the others keep its rankings."""
        if len(words) == 1:
            batches = [_Batch(words, self._own_of(words[0]))]
        else:
            batches = [_Batch(words[members[words]], choices) for members, choices in self._groups]
        words, own = batches[0]
        return [_Batch(words, np.concatenate([self._pairs, own])), *batches[1:]]

    def rewards(self, p: Floats, matches: Matches) -> Floats:
        """Each option's mean reward over the words that bear on it; `p` where none does.

        Words are weighted by frequency. For one word's rewards, narrow `matches.words` to it.
        """
        rewards = np.empty(len(p))
        words, bits, lane, stride = matches
        counted = words, bits.view(np.uint8), lane, stride, self.samples
        mean_rewards(*counted, self.frequencies, p, *self._choices, rewards)
        return rewards

    def _work(self, p: Floats) -> _Work:
        possible = p[: 2 * self.options.pairs].astype(bool)
        if self._last_work is None or self._last_work.possible != possible.tobytes():
            # Forcing a set pair tells nothing, so all such pairs share lane 0, which stays free.
            unset = (possible[::2] & possible[1::2]).repeat(2)
            first = int(not unset.all())
            ranking = np.where(unset, first + unset.cumsum() - 1, 0)
            lane = np.concatenate([ranking, first + unset.sum() + self._value_lanes])
            lanes = int(lane.max(initial=0)) + 1
            sampler = Sampler(
                self.options, self.samples, lanes=lanes, forced=lane, threads=self.threads
            )
            in_doubt = np.diff(self._own_starts) > 0
            if not in_doubt.all():
                held = np.flatnonzero(possible & ~unset)
                in_doubt |= ~self.targets.evaluator.guaranteed(self.targets, held)
            words = np.flatnonzero(in_doubt)
            guaranteed = self.frequencies[~in_doubt].sum() / self.frequencies.sum()
            self._last_work = _Work(
                possible.tobytes(), sampler, in_doubt, self._batches(words), words, guaranteed
            )
        return self._last_work

    def _own_of(self, word: int) -> Ints:
        return self._own[self._own_starts[word] : self._own_starts[word + 1]]

    @cached_property
    def _groups(self) -> list[tuple[NDArray[np.bool_], Ints]]:
        """Words that are produced with one draw from the lexicon, and the choices that they read.

        In the paper each production draws its own underlying form. Words that shared a morpheme's
        draw would share its noise too, so they go into different groups while there are enough.
        """
        lexical = self.options.lexical[self.options.starts[:-1]]
        readers = np.zeros((len(lexical), MOST_GROUPS), int)
        group = np.zeros(len(self.frequencies), int)
        for word in range(len(group) if lexical.any() else 0):
            own = self._own_of(word)
            group[word] = readers[own[lexical[own]]].sum(axis=0).argmin()
            readers[own, group[word]] += 1
        by_choice = group.repeat(np.diff(self._own_starts))
        return [(group == n, np.unique(self._own[by_choice == n])) for n in np.unique(group)]

    @cached_property
    def _value_lanes(self) -> Ints:
        """A lane for each value of each parameter. Those that no word has in common share lanes."""
        options, lane = self.options, np.zeros(self.options.count, np.int64)
        words_with: dict[int, list[int]] = {}
        for word in range(len(self.frequencies)):
            for choice in self._own_of(word).tolist():
                words_with.setdefault(choice, []).append(word)
        next_free = np.zeros(len(self.frequencies), np.int64)
        for choice, words in sorted(words_with.items(), key=lambda item: -len(item[1])):
            first, size = next_free[words].max(), options.sizes[choice]
            lane[options.starts[choice] : options.starts[choice + 1]] = range(first, first + size)
            next_free[words] = first + size
        return lane[2 * options.pairs :]
