"""How well what a grammar says fits what was heard."""

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.theories.dataset import Dataset

UNSAID = 1e-5
"""The share that `Scorer.smoothed` gives a form that no draw said: less than one draw's worth."""


class Scorer:
    """Scores `predicted`, the probability of each of a dataset's observations given its input."""

    def __init__(self, dataset: Dataset) -> None:
        index = {input: n for n, input in enumerate(dataset.totals)}
        self.input = np.array([index[o.input] for o in dataset.observations], np.int64)
        self.frequency: Floats = np.array([o.frequency for o in dataset.observations], float)
        self.observed: Floats = self.frequency / np.bincount(self.input, self.frequency)[self.input]
        """Each observation's share of its input."""

    def log_likelihood(self, predicted: Floats) -> float:
        """Σ frequency × ln predicted, which is −∞ if a heard form is never said."""
        return float(self.frequency @ np.log(predicted)) if predicted.all() else -np.inf

    def smoothed(self, predicted: Floats) -> float:
        """A finite log-likelihood, for steering by few draws. Other forms pay for the unsaid."""
        unsaid = predicted == 0
        total = 1 + UNSAID * np.bincount(self.input, unsaid)[self.input]
        return self.log_likelihood(np.where(unsaid, UNSAID, predicted) / total)

    def accuracies(self, predicted: Floats) -> Floats:
        """For each input, Σ min(observed, predicted): with one form, how often it is said."""
        return np.bincount(self.input, np.minimum(self.observed, predicted)).astype(float)

    def accuracy(self, predicted: Floats) -> float:
        return float(self.accuracies(predicted).mean())
