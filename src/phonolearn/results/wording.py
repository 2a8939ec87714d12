"""A result in a linguist's words, for the terminal, the report and the web page alike."""

from math import inf, isfinite, prod
from typing import NamedTuple

import numpy as np

from phonolearn.data.text import mapping
from phonolearn.grammars.maxent import Estimate, MaxEntWeights
from phonolearn.grammars.values import ValueGrammar
from phonolearn.inference.derivations import layers
from phonolearn.learners.base import learner_class
from phonolearn.results.predictions import Evaluation, Prediction
from phonolearn.results.result import Result, Run
from phonolearn.theories.lexicon import WithLexicon

WRONG = 0.9  # a word with a lower accuracy is listed as wrong
WORTH_MENTION = 0.005
_TIE_BREAK = 1e-12


class Entry(NamedTuple):
    """A morpheme's likeliest underlying form, and the features that the data left open."""

    morpheme: str
    underlying: str
    probability: float
    undecided: str


def iterations(result: Result, count: int) -> str:
    one, many = (
        ("datum", "data") if learner_class(result.settings.learner).online else ("pass", "passes")
    )
    return f"{count:,} {one if count == 1 else many}"


def verdict(result: Result, run: Run) -> str:
    """One sentence on how a run ended."""
    words = (
        ("Learned", "Not learned")
        if result.dataset.categorical
        else ("Fitted", "Fitted only in part")
    )
    taken = iterations(result, run.iterations)
    return f"{words[not run.success]} after {taken}: {scores(run.training)}."


def figure(value: float, style: str) -> str:
    return format(value, style) if isfinite(value) else "∞" if value > 0 else "−∞"


def scores(evaluation: Evaluation) -> str:
    likelihood = figure(evaluation.log_likelihood or 0, "z,.3f")
    text = f"accuracy {evaluation.accuracy:.1%}, log-likelihood {likelihood}"
    if evaluation.log_likelihood != -inf:
        return text
    first, *others = evaluation.unsaid
    more = f", nor {len(others):,} more heard form{'s' * (len(others) > 1)}" if others else ""
    return f"{text}, since it never says {mapping(first.input, first.overt)}{more}"


def held_out_scores(evaluation: Evaluation) -> str:
    """A grammar that spreads its bets does better if it must name one form."""
    guess, accuracy = evaluation.best_guess or 0, evaluation.accuracy or 0
    better = f". Its likeliest form is right {guess:.1%} of the time"
    return scores(evaluation) + better * (guess > accuracy + 0.005)


def provenance(result: Result) -> str:
    """What was run. It says so when the learner is not from the literature."""
    settings, dataset = result.settings, result.dataset
    variant = ", ".join(filter(None, (settings.model, settings.parsing, settings.ties)))
    learner = f"{settings.learner} ({variant})" if variant else settings.learner
    inputs = f"{len(dataset.totals):,} input{'s' * (len(dataset.totals) != 1)}"
    text = f"{learner} on {dataset.theory.title}: {inputs}, seed {settings.seed}."
    if settings.learner == "edl-plus":
        text += " edl-plus is phonolearn's own addition; to model acquisition use the published"
        text += " edl-online or edl-batch."
    return text


def wrong_inputs(evaluation: Evaluation) -> list[str]:
    """The inputs that are not learned, worst first."""
    accuracies = evaluation.accuracies()
    return sorted(
        (word for word in accuracies if accuracies[word] < WRONG), key=accuracies.__getitem__
    )


def worth_showing(prediction: Prediction) -> bool:
    return bool(prediction.observed) or prediction.predicted >= WORTH_MENTION


def lexicon(result: Result, run: Run) -> list[Entry]:
    """The learned lexicon; nothing if there is none."""
    theory = next((t for t in layers(result.theory_of(run)) if isinstance(t, WithLexicon)), None)
    if theory is None:
        return []
    values, entries = [*map(run.grammar.choices.__getitem__, theory.parameters)], []
    for input, overt, *_ in result.dataset.observations:
        # Of equally likely values, show one that is heard.
        if any(
            np.isclose(values[n], values[n].max()).sum() > 1 for n in theory.parameters_of(input)
        ):
            for n, value in theory.heard_values(input, overt).items():
                values[n] = values[n] + _TIE_BREAK * (np.arange(len(values[n])) == value)
    for name, morpheme in theory.morphemes.items():
        features = {theory.parameters[n]: values[n] for n in theory.features[name]}
        undecided = [
            " or ".join(
                f"{value} {share:.0%}"
                for value, share in zip(feature.values, p, strict=True)
                if share >= WORTH_MENTION or len(p) == 2
            )
            for feature, p in features.items()
            if p.max() < WRONG
        ]
        likeliest = morpheme.underlying([int(p.argmax()) for p in features.values()])
        probability = prod(round(float(p.max()), 9) for p in features.values())
        entries.append(Entry(name, likeliest, probability, "; ".join(undecided)))
    return entries


def named_numbers(run: Run) -> dict[str, float]:
    """Weights or ranking values, highest first; or each parameter's likeliest value."""
    if isinstance(run.grammar, ValueGrammar):
        return dict(sorted(run.grammar.named_values.items(), key=lambda item: -item[1]))
    return {
        f"{parameter.name} = {parameter.values[p.argmax()]}": float(p.max())
        for parameter, p in run.grammar.choices.items()
        if parameter.morpheme is None
    }


def estimates(run: Run) -> list[Estimate]:
    """MaxEnt's weights with their errors, highest first; nothing for another grammar."""
    found = run.grammar.estimates if isinstance(run.grammar, MaxEntWeights) else []
    return sorted(found, key=lambda own: -own.weight)


def uncertainty(run: Run) -> dict[str, tuple[str, str]]:
    """Each weight's standard error and interval in words, if any weight has them."""
    found = {
        name: (f"{error:.3f}", f"{low:z.2f} to {high:.2f}") if error else ("", "not identified")
        for name, _, error, low, high in estimates(run)
    }
    return found if any(error for error, _ in found.values()) else {}


def propensities(run: Run) -> list[tuple[str, str, float]]:
    """Each morpheme's addition to each constraint's weight, the largest first."""
    own = run.grammar.propensities if isinstance(run.grammar, MaxEntWeights) else {}
    names = run.grammar.constraints
    found = [(m, *pair) for m, row in own.items() for pair in zip(names, row.tolist(), strict=True)]
    return sorted((row for row in found if row[2]), key=lambda row: -abs(row[2]))
