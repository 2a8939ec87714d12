"""A grammar's predictions beside the observations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.words import Outcome
from phonolearn.errors import Location, error
from phonolearn.grammars.base import Grammar
from phonolearn.grammars.scoring import Scorer
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.theory import Theory
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.shapes import outcomes_by_shape, shaped

MANY_INPUTS = 5_000
WRONG = 0.9  # a word with a lower accuracy is listed as wrong


class Prediction(NamedTuple):
    """One overt form of one input.

    Attributes
    ----------
    input, overt
        The input, and the form.
    observed, predicted
        The form's share of the input. `observed` is None if the input was never heard.
    steps, hidden
        The likeliest underlying form, parse or derivation, step by step and as one text.
    """

    input: str
    overt: str
    observed: float | None
    predicted: float
    steps: tuple[str, ...]

    @property
    def hidden(self) -> str:
        return " → ".join(self.steps)


class Inferred(NamedTuple):
    """A possible underlying form of a new morpheme, given how it was heard."""

    morpheme: str
    underlying: str
    probability: float


@dataclass(frozen=True)
class Evaluation:
    """Every form that was heard or said, by input. With no observations there are no scores.

    Attributes
    ----------
    predictions
        Each `Prediction`.
    log_likelihood
        Σ frequency × ln predicted. It is −∞ if any heard form is never said.
    accuracy
        The mean over inputs of Σ min(observed, predicted).
    inferred
        After a wug test, each new `morpheme` with an `underlying` form and its `probability`.
    """

    predictions: tuple[Prediction, ...]
    log_likelihood: float | None
    accuracy: float | None
    inferred: tuple[Inferred, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, outcomes: Sequence[Sequence[Outcome]]) -> Evaluation:
        """From the outcomes of `dataset.inputs`."""
        heard: dict[str, dict[str, float]] = {}
        for o in dataset.observations:
            heard.setdefault(o.input, {})[o.overt] = o.frequency / dataset.totals[o.input]
        predictions = []
        for input, said in zip(dataset.inputs, outcomes, strict=True):
            shares, unlisted = heard.get(input, {}), 0.0 if input in heard else None
            for overt, probability, steps in said:
                predictions.append(
                    Prediction(input, overt, shares.pop(overt, unlisted), probability, steps)
                )
            predictions += [
                Prediction(input, overt, share, 0.0, ()) for overt, share in shares.items()
            ]
        if not dataset.observations:
            return cls(tuple(predictions), None, None)
        scorer, predicted = Scorer(dataset), _of_observations(predictions, dataset)
        return cls(tuple(predictions), scorer.log_likelihood(predicted), scorer.accuracy(predicted))

    @property
    def unsaid(self) -> list[Prediction]:
        """The forms that were heard, and that the grammar never says."""
        return [p for p in self.predictions if p.observed and not p.predicted]

    def accuracies(self) -> dict[str, float]:
        """Σ min(observed, predicted) for each observed input."""
        accuracies: dict[str, float] = {}
        for input, _, observed, predicted, _ in self.predictions:
            if observed is not None:
                accuracies[input] = accuracies.get(input, 0) + min(observed, predicted)
        return accuracies

    @property
    def best_guess(self) -> float | None:
        """The mean over observed inputs of how often their likeliest form was heard."""
        likeliest = (max(forms, key=lambda p: p.predicted) for forms in self.by_input().values())
        shares = [p.observed for p in likeliest if p.observed is not None]
        return sum(shares) / len(shares) if shares else None

    def by_input(self) -> dict[str, list[Prediction]]:
        grouped: dict[str, list[Prediction]] = {}
        for prediction in self.predictions:
            grouped.setdefault(prediction.input, []).append(prediction)
        return grouped

    def to_json(self) -> dict[str, Any]:
        return {
            "log_likelihood": self.log_likelihood,
            "accuracy": self.accuracy,
            "unsaid": len(self.unsaid),
            "predictions": [p._asdict() | {"hidden": p.hidden} for p in self.predictions],
        } | ({"inferred": [form._asdict() for form in self.inferred]} if self.inferred else {})

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Evaluation:
        predictions = tuple(
            Prediction(p["input"], p["overt"], p["observed"], p["predicted"], tuple(p["steps"]))
            for p in saved["predictions"]
        )
        likelihood, accuracy = saved["log_likelihood"], saved["accuracy"]
        impossible = likelihood is None and accuracy is not None  # JSON has no infinity
        return cls(predictions, -np.inf if impossible else likelihood, accuracy)


def _of_observations(predictions: Sequence[Prediction], dataset: Dataset) -> Floats:
    predicted = {(p.input, p.overt): p.predicted for p in predictions}
    return np.array([predicted[o.input, o.overt] for o in dataset.observations])


def evaluate(
    grammar: Grammar, dataset: Dataset, rng: np.random.Generator, threads: int = 1
) -> Evaluation:
    # A likelihood of variable data is worth more draws, unless it is a sum over very many inputs.
    precise = not dataset.categorical and len(dataset.totals) <= MANY_INPUTS
    theory = dataset.theory
    said_for = partial(grammar.outcomes, theory, rng=rng, precise=precise, threads=threads)
    by_word = bool(getattr(grammar, "propensities", None))
    outcomes = said_for(dataset.inputs) if by_word else outcomes_by_shape(dataset, said_for)
    if grammar.exact:
        said = dict(zip(dataset.inputs, outcomes, strict=True))
        known = {(input, outcome.overt) for input, forms in said.items() for outcome in forms}
        if rare := [o for o in dataset.observations if o[:2] not in known]:
            inputs, overt = [o.input for o in rare], [o.overt for o in rare]
            pairs = (inputs, overt) if by_word else shaped(theory, inputs, overt)
            shares = grammar.probabilities(Targets(theory, *pairs), rng).tolist()
            for word, share in zip(rare, shares, strict=True):
                said[word.input].append(Outcome(word.overt, share, ()))
    return Evaluation.of(dataset, outcomes)


def refuse_other_theory(theory: Theory, dataset: Dataset) -> None:
    """New data must have the constraints and strata that were learned under `theory`."""
    new, where = dataset.theory, Location(", ".join(dataset.files))
    if missing := [name for name in theory.constraints if name not in new.constraints]:
        message = f"The grammar ranks {', '.join(missing)}, which these files lack."
        raise error("other-constraints", message, "Use the same constraints as in learning.", where)
    if extra := [name for name in new.constraints if name not in theory.constraints]:
        message = f"The grammar does not rank {', '.join(extra)}."
        raise error(
            "other-constraints", message, "Remove those columns, or use --constraints.", where
        )
    learned, given = ({p for p in t.parameters if p.morpheme is None} for t in (theory, new))
    if learned != given:
        message = f"The grammar is for {theory.title}, and {new.title} has other parameters."
        raise error("other-theory", message, "Use the same parameters and values.", where)
    if len(new.strata) != len(theory.strata):
        message = f"The grammar is for {theory.title}, and these files are for {new.title}."
        raise error("other-theory", message, "Use the same theory as in learning.", where)
