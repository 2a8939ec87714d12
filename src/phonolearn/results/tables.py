"""A result as tidy tables: one row to an observation, as R and pandas like them."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import permutations
from typing import TYPE_CHECKING, Any

import numpy as np

from phonolearn.data.files import guard_cell
from phonolearn.data.suggestions import unknown
from phonolearn.data.text import BYTE_ORDER_MARK
from phonolearn.grammars.scoring import Scorer
from phonolearn.learners.settings import Settings
from phonolearn.results import wording
from phonolearn.results.order import partial_orders
from phonolearn.results.predictions import Prediction
from phonolearn.results.result import Result, Run
from phonolearn.results.trace import Curves
from phonolearn.theories.dataset import Dataset

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]


def prediction_row(prediction: Prediction) -> Row:
    names = ("input", "overt", "observed", "predicted", "hidden")
    return {name: getattr(prediction, name) for name in names}


def settings_row(settings: Settings) -> Row:
    """The settings that runs share. `iterations` is renamed, since a run has its own."""
    given = {"learner": settings.learner} | settings.given()
    shared = {name: value for name, value in given.items() if name not in ("seed", "runs")}
    return {f"max_{k}" if k == "iterations" else k: v for k, v in shared.items()}


def _runs(result: Result, run: Run) -> Iterator[Row]:
    yield run.summary() | settings_row(result.settings)


def _predictions(result: Result, run: Run) -> Iterator[Row]:
    for data, evaluation in (("training", run.training), ("test", run.test)):
        for prediction in evaluation.predictions if evaluation else ():
            yield {"data": data} | prediction_row(prediction)


def _ranking(result: Result, run: Run) -> Iterator[Row]:
    orders = partial_orders(run.grammar, result.settled(run).forced)
    for order, p in zip(orders, run.grammar.pairwise.tolist(), strict=True):
        for (a, higher), (b, lower) in permutations(enumerate(run.grammar.constraints), 2):
            row = {"stratum": order.stratum, "higher": higher, "lower": lower}
            yield row | {"probability": p[a][b], "forced": (higher, lower) in order.forced}


def _forced(result: Result, run: Run) -> Iterator[Row]:
    for higher, (lower,) in result.settled(run).forced.conditions:
        yield {"higher": " or ".join(higher), "lower": lower}


def _lexicon(result: Result, run: Run) -> Iterator[Row]:
    for entry in result.lexicon(run):
        yield {name: value for name, value in entry._asdict().items() if name != "values"}


def _values(result: Result, run: Run) -> Iterator[Row]:
    for name, value in run.grammar.numbers.items():
        yield {"name": name, "value": value}


def _weights(result: Result, run: Run) -> Iterator[Row]:
    return (estimate._asdict() for estimate in wording.estimates(run))


def _propensities(result: Result, run: Run) -> Iterator[Row]:
    for morpheme, constraint, value in wording.propensities(run):
        yield {"morpheme": morpheme, "constraint": constraint, "propensity": value}


def _curves(result: Result, run: Run) -> Iterator[tuple[str, Dataset, Curves]]:
    yield "training", result.dataset, run.trace.training
    if result.test is not None and run.trace.test is not None:
        yield "test", result.test, run.trace.test


def _trace(result: Result, run: Run) -> Iterator[Row]:
    for data, _, curves in _curves(result, run):
        scores = curves.log_likelihood.tolist(), curves.accuracy.tolist()
        for iteration, likelihood, accuracy in zip(run.trace.iterations, *scores, strict=True):
            yield {
                "data": data,
                "iteration": iteration,
                "log_likelihood": likelihood,
                "accuracy": accuracy,
            }


def _word_trace(result: Result, run: Run) -> Iterator[Row]:
    for data, dataset, curves in _curves(result, run):
        observed = Scorer(dataset).observed.tolist()
        for n, iteration in enumerate(run.trace.iterations):
            choices = iter(curves.forced_choice[n].tolist())
            words = zip(dataset.observations, observed, curves.predicted[n].tolist(), strict=True)
            for o, share, predicted in words:
                yield {
                    "data": data,
                    "iteration": iteration,
                    "input": o.input,
                    "overt": o.overt,
                    "class": o.item_class,
                    "observed": share,
                    "predicted": predicted,
                    "forced_choice": None if o.foil is None else next(choices),
                }


def _class_trace(result: Result, run: Run) -> Iterator[Row]:
    for data, dataset, curves in _curves(result, run):
        scorer = Scorer(dataset)
        classes = np.array([o.item_class for o in dataset.observations], object)
        foiled = classes[[o.foil is not None for o in dataset.observations]]
        accuracies = np.array([scorer.accuracies(row) for row in curves.predicted])
        for name in dict.fromkeys(filter(None, classes)):
            accuracy = accuracies[:, np.unique(scorer.input[classes == name])].mean(axis=1)
            choices = curves.forced_choice[:, foiled == name]
            for n, iteration in enumerate(run.trace.iterations):
                yield {
                    "data": data,
                    "iteration": iteration,
                    "class": name,
                    "accuracy": float(accuracy[n]),
                    "forced_choice": float(choices[n].mean()) if choices.size else None,
                }


def _value_trace(result: Result, run: Run) -> Iterator[Row]:
    for name, values in run.trace.numbers.items():
        for iteration, value in zip(run.trace.iterations, values, strict=True):
            yield {"iteration": iteration, "name": name, "value": value}


TABLES: Mapping[str, Callable[[Result, Run], Iterator[Row]]] = {
    "runs": _runs,
    "predictions": _predictions,
    "ranking": _ranking,
    "forced": _forced,
    "lexicon": _lexicon,
    "values": _values,
    "weights": _weights,
    "propensities": _propensities,
    "trace": _trace,
    "word_trace": _word_trace,
    "class_trace": _class_trace,
    "value_trace": _value_trace,
}


def rows(result: Result, name: str) -> Iterator[Row]:
    for number, run in enumerate(result.runs, 1):
        for row in TABLES[name](result, run):
            yield {"run": number} | row


def frame(tables: Mapping[str, Iterable[Row]], name: str) -> DataFrame:
    from pandas import DataFrame

    if name not in tables:
        raise unknown("table", name, tables)
    return DataFrame(tables[name])


def to_csv(table: Iterable[Row], columns: Iterable[str] | None = None) -> str:
    """CSV with the first row's columns, unless others are given. No rows give no text."""

    def cell(value: Any) -> Any:
        if isinstance(value, tuple | list):
            value = "; ".join(map(str, value))
        if isinstance(value, bool):
            return str(value).upper()  # as R and Excel spell them
        if isinstance(value, float) and math.isinf(value):
            return "Inf" if value > 0 else "-Inf"  # as R spells them, and pandas reads them
        return guard_cell(value) if isinstance(value, str) else value

    text = io.StringIO()
    writer, header = csv.writer(text, lineterminator="\n"), None
    for row in table:
        if header is None:
            header = list(columns or row)
            text.write(BYTE_ORDER_MARK)
            writer.writerow(map(cell, header))
        writer.writerow([cell(row.get(name)) for name in header])
    return text.getvalue()
