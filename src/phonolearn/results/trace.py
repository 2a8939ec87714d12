"""The course of one run."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.grammars.scoring import Scorer
from phonolearn.theories.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Curves:
    """One dataset's scores at each checkpoint, estimated from a few thousand draws."""

    log_likelihood: Floats  # (checkpoints,) smoothed, since so few draws miss rare forms
    accuracy: Floats  # (checkpoints,)
    predicted: Floats  # (checkpoints, observations)
    forced_choice: Floats  # (checkpoints, observations with a foil) P(form) / P(form or foil)

    @staticmethod
    def watched(dataset: Dataset) -> tuple[list[str], list[str]]:
        """The inputs and overt forms that `of` needs: the observations, then their foils."""
        pairs = [(o.input, o.overt) for o in dataset.observations]
        pairs += [(o.input, o.foil) for o in dataset.observations if o.foil is not None]
        return [input for input, _ in pairs], [overt for _, overt in pairs]

    @classmethod
    def of(cls, dataset: Dataset, watched: Floats) -> Curves:
        """From the probability of each watched pair at each checkpoint."""
        scorer = Scorer(dataset)
        predicted, foils = np.hsplit(watched, [len(dataset.observations)])
        targets = predicted[:, [o.foil is not None for o in dataset.observations]]
        either = targets + foils
        return cls(
            np.array([scorer.smoothed(row) for row in predicted]),
            np.array([scorer.accuracy(row) for row in predicted]),
            predicted,
            # With neither form ever said, the choice is a guess.
            np.divide(targets, either, out=np.full_like(either, 0.5), where=either > 0),
        )

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Curves:
        return cls(*(np.array(saved[field.name], float) for field in fields(cls)))


@dataclass(frozen=True, eq=False)
class Trace:
    iterations: tuple[int, ...]
    training: Curves
    test: Curves | None
    numbers: dict[str, list[float]]  # each of `Grammar.numbers` at each checkpoint

    def to_json(self) -> dict[str, Any]:
        test = self.test and self.test.to_json()
        return vars(self) | {"training": self.training.to_json(), "test": test}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Trace:
        test = saved["test"] and Curves.from_json(saved["test"])
        training = Curves.from_json(saved["training"])
        return cls(tuple(saved["iterations"]), training, test, saved["numbers"])
