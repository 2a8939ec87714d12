"""Learning which morphemes are exceptions, as an outer loop around any EDL learner.

After Nazarov (2018), but a reconstruction. When learning stalls, find the pair of constraints on
which the words disagree most. Copy the constraint that the minority wants on top, index the copy
to that minority, and carry on.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.grammars.base import Grammar
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.scoring import Scorer
from phonolearn.learners.base import Learner, learner_class
from phonolearn.learners.catalogue import EdlSettings
from phonolearn.learners.edl import Edl
from phonolearn.learners.expectation import EStep
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.indexed import Index, WithIndices
from phonolearn.theories.lexicon import morpheme_names

MARGIN = 0.1  # how far from .5 a word's reward must be for the word to have taken a side
REVIEW_EVERY = 50  # passes; online, ten times as many data
STALLED = 0.01  # a smaller gain in accuracy between reviews is none
MOST_COPIES = 20
_SAMPLES = 400  # enough that noise in a reward stays well inside the margin
_SOFTENING = 0.05
_SETTLING_PASSES = 10


class WithExceptions(Learner):
    """Its `dataset` changes as it learns: the theory gains indexed constraints."""

    settings: EdlSettings

    def __init__(
        self, dataset: Dataset, settings: EdlSettings, rng: np.random.Generator, threads: int = 1
    ) -> None:
        super().__init__(dataset, settings, rng, threads)
        self._theory = dataset.theory
        self._members: dict[str, tuple[str, ...]] = {}  # by the constraint that is copied
        self._inner, self._began = self._new_learner(settings), 0
        self._review_every = REVIEW_EVERY * (10 if self._inner.online else 1)
        self._next_review = settings.phonotactic + self._review_every
        self._best_accuracy = -np.inf
        self.grammar = self._inner.grammar

    def _new_learner(self, settings: EdlSettings) -> Edl:
        kind = learner_class(settings.learner)
        learner = kind(self.dataset, settings, self.rng, self.threads)
        assert isinstance(learner, Edl)
        return learner

    def advance(self, done: int, until: int) -> int:
        while done < until and not self.finished:
            if done >= self._next_review:
                self._next_review = done + self._review_every
                self._review(done)
            began, stop = self._began, min(until, self._next_review)
            done = began + self._inner.advance(done - began, stop - began)
            self.grammar, self.finished = self._inner.grammar, self._inner.finished
        return done

    def has_learned(self, predicted: Floats) -> bool:
        return self._inner.has_learned(predicted)

    def final_grammar(self) -> Grammar:
        grammar = self._inner.final_grammar()
        self.notes += self._inner.notes
        for index in self._indices():
            self.notes.append(f"Exceptions under {index.name}: {', '.join(index.members)}.")
        return grammar

    def _indices(self) -> list[Index]:
        return [Index(f"{name} (indexed)", name, own) for name, own in self._members.items()]

    def _review(self, iteration: int) -> None:
        """Index a constraint, unless learning is still getting on by itself."""
        grammar, targets = self._inner.grammar, self._inner.e_step.targets
        accuracy = Scorer(self.dataset).accuracy(grammar.probabilities(targets, self.rng))
        stalled = accuracy < self._best_accuracy + STALLED
        self._best_accuracy = max(accuracy, self._best_accuracy)
        if not stalled or accuracy == 1:
            return
        for constraint, exceptional, regular in self._disagreements(grammar):
            known = self._members.get(constraint, ())
            members = tuple(dict.fromkeys([*known, *culprits(exceptional, regular)]))
            if members != known and (known or len(self._members) < MOST_COPIES):
                self._members[constraint] = members
                theory = WithIndices(self._theory, self._indices())
                self.dataset = replace(self.dataset, theory=theory)
                grammar = self._softened(self._inner.unbiased(grammar).carried_to(theory))
                self._inner = self._new_learner(replace(self.settings, phonotactic=0))
                self._began, self._best_accuracy = iteration, -np.inf
                self._inner.grammar = self._inner.biased(grammar)
                return

    def _softened(self, grammar: ChoiceGrammar) -> ChoiceGrammar:
        """A little of the starting grammar mixed in, since a choice that is set hears no word."""
        start = ChoiceGrammar.initial(self.dataset.theory, fixed=self.dataset.fixed)
        return grammar.closed(grammar.options, grammar.p + _SOFTENING * (start.p - grammar.p))

    def _disagreements(self, grammar: ChoiceGrammar) -> Iterator[tuple[str, list[str], list[str]]]:
        """A constraint, the minority of inputs that want it over some other, and their opponents.

        The pair with the greatest summed disagreement comes first.
        """
        observations, inputs = (
            self.dataset.observations,
            np.array(list(self.dataset.totals), object),
        )
        e_step = EStep(self.dataset.theory, observations, _SAMPLES, self.threads)
        # Plain batch steps bring any learner's grammar to where a probability is a mean reward.
        for _ in range(_SETTLING_PASSES):
            p = self._softened(grammar).p
            matches = e_step.sample(p, self.rng)
            grammar = ChoiceGrammar(grammar.options, e_step.rewards(p, matches))
        pairs, scorer = 2 * grammar.options.pairs, Scorer(self.dataset)
        rewards = np.zeros((len(inputs), pairs))
        for word in range(len(observations)):
            own = e_step.rewards(p, matches._replace(words=matches.words[word : word + 1]))
            rewards[scorer.input[word]] += scorer.observed[word] * own[:pairs]
        # An indifferent word gives back p itself. To take a side, it must halve the doubt too.
        wants = rewards > np.maximum(0.5 + MARGIN, (1 + p[:pairs]) / 2)
        against = wants[:, np.arange(pairs) ^ 1]
        minority = (wants.sum(axis=0) <= against.sum(axis=0)) & wants.any(axis=0)
        disagreement = (wants * (rewards - p[:pairs])).sum(axis=0) * minority
        copied = [*self._theory.constraints, *self._members]
        for option in np.argsort(-disagreement, kind="stable")[: minority.sum()]:
            higher = np.argwhere(grammar.options.ranking == option)[0, 1]
            yield copied[higher], list(inputs[wants[:, option]]), list(inputs[against[:, option]])


def culprits(exceptional: Sequence[str], regular: Sequence[str]) -> list[str]:
    """Few morphemes that are in every exceptional word and no regular one; else whole words."""
    innocent = {name for word in regular for name in morpheme_names(word)}
    left = {w: [name for name in morpheme_names(w) if name not in innocent] for w in exceptional}
    found = [word for word, suspects in left.items() if not suspects]
    while counts := Counter(name for suspects in left.values() for name in suspects):
        found.append(counts.most_common(1)[0][0])
        left = {word: suspects for word, suspects in left.items() if found[-1] not in suspects}
    return found
