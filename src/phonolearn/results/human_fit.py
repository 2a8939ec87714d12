"""The iteration at which a learner is most like people: the least KL divergence."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, get_args

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.suggestions import unknown
from phonolearn.errors import error
from phonolearn.io.human_table import HumanAccuracy, read_accuracies
from phonolearn.results.document import Block, Paragraph, Table
from phonolearn.results.result import Result
from phonolearn.results.saving import load
from phonolearn.results.tables import Row, rows

Divergence = Literal["normalised", "bernoulli"]
type Saved = Result | str | PathLike[str]
_FLOOR = 1e-4  # a model's accuracy is a sample, so 0 and 1 mean only nearly so


@dataclass(frozen=True)
class HumanFit:
    """The point in learning at which a model is most like people.

    Attributes
    ----------
    iteration
        That point.
    divergence
        KL(human ‖ model) there, in nats.
    cells
        The language, class, measure, and human and model accuracy, at that iteration.
    curve
        The iteration and divergence, at every checkpoint.
    """

    iteration: int
    divergence: float
    cells: tuple[Row, ...]
    curve: tuple[Row, ...]

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    def blocks(self) -> list[Block]:
        best = f"iteration {self.iteration:,}: KL divergence {self.divergence:.4g}"
        names = [name for name in self.cells[0] if any(cell[name] != "" for cell in self.cells)]
        cells = [[cell[name] for name in names] for cell in self.cells]
        shown = [[f"{x:.0%}" if isinstance(x, float) else x for x in row] for row in cells]
        return [Paragraph(f"The best fit is at {best}."), Table(names, shown)]


def human_fit(
    table: Any, results: Saved | Mapping[str, Saved], *, divergence: Divergence = "normalised"
) -> HumanFit:
    """Compare each checkpoint of some results, averaged over runs, with a table of accuracies.

    A class whose words have foils is scored by forced choice, and any other by accuracy.

    Parameters
    ----------
    table
        A path or data frame with the columns class, accuracy and, for several results, language.
    results
        A result or its folder, or one for each language.
    divergence
        'normalised' scales each side's accuracies to sum to 1, and so compares their pattern.
        'bernoulli' sums the divergences of the cells, and so compares their level too.

    Returns
    -------
    HumanFit
        The iteration at which the model is most like the people, and the divergence there.

    Examples
    --------
    >>> import pandas as pd
    >>> data = phonolearn.example("final-devoicing")
    >>> result = phonolearn.learn(data, learner="edl-online", seed=1)
    >>> people = pd.DataFrame({"class": ["alternating", "voiceless"], "accuracy": [0.7, 0.9]})
    >>> phonolearn.human_fit(people, result).iteration < result.best.iterations
    True

    References
    ----------
    Both divergences are reconstructions from Jarosz's slides. See :doc:`/theories`.
    """
    if divergence not in get_args(Divergence):
        raise unknown("divergence", divergence, get_args(Divergence))
    cells = read_accuracies(table)
    if divergence == "normalised" and len(cells) < 2:
        remedy = "Give more classes, or use the divergence 'bernoulli'."
        raise error("no-data", "One accuracy has no pattern to compare.", remedy, cells[0].where)
    given = dict(results) if isinstance(results, Mapping) else {"": results}
    if len(given) == len({cell.language for cell in cells}) == 1:
        given = dict.fromkeys([cells[0].language], *given.values())
    for language in given.keys() - {cell.language for cell in cells}:
        message = f"No row of the table has the language '{language}'."
        remedy = "Give one result for each value in the column `language`, under that name."
        raise error("unknown-language", message, remedy, cells[0].where._replace(line=0))
    traces = {
        language: list(rows(_with_trace(result), "class_trace"))
        for language, result in given.items()
    }
    iterations = sorted({row["iteration"] for trace in traces.values() for row in trace})
    measures, curves = zip(*(_curve(cell, traces, iterations) for cell in cells), strict=True)
    human, model = np.array([cell.accuracy for cell in cells]), np.array(curves).T
    kl = _divergences(human, model.clip(_FLOOR, 1 - _FLOOR), divergence).tolist()
    best = int(np.argmin(kl))
    compared = (
        {
            "language": c.language,
            "class": c.item_class,
            "measure": m,
            "human": c.accuracy,
            "model": x,
        }
        for c, m, x in zip(cells, measures, model[best].tolist(), strict=True)
    )
    curve = ({"iteration": n, "divergence": d} for n, d in zip(iterations, kl, strict=True))
    return HumanFit(iterations[best], kl[best], tuple(compared), tuple(curve))


def _curve(
    cell: HumanAccuracy, traces: Mapping[str, list[Row]], iterations: list[int]
) -> tuple[str, Floats]:
    """A cell's measure and its mean over runs. A run that has stopped stays where it was."""
    if cell.language not in traces:
        raise unknown("language", cell.language, traces, cell.where)
    trace = traces[cell.language]
    if not trace:
        remedy = "Give the words a `class` column, and learn again."
        raise error("no-classes", "The result has no item classes.", remedy, cell.where)
    of_class = [row for row in trace if row["class"] == cell.item_class]
    if not of_class:
        raise unknown(
            "class", cell.item_class, dict.fromkeys(r["class"] for r in trace), cell.where
        )
    # People are scored on their test items, so a class that is in both is taken from the test.
    of_class = [row for row in of_class if row["data"] == "test"] or of_class
    measure = "accuracy" if of_class[0]["forced_choice"] is None else "forced_choice"
    runs: dict[int, list[tuple[int, float]]] = {}
    for row in of_class:
        runs.setdefault(row["run"], []).append((row["iteration"], row[measure]))
    return measure, np.mean([np.interp(iterations, *np.array(r).T) for r in runs.values()], axis=0)


def _divergences(human: Floats, model: Floats, divergence: Divergence) -> Floats:
    from scipy.special import rel_entr

    if divergence == "bernoulli":
        return (rel_entr(human, model) + rel_entr(1 - human, 1 - model)).sum(axis=1)
    return rel_entr(human / human.sum(), model / model.sum(axis=1, keepdims=True)).sum(axis=1)


def _with_trace(given: Any) -> Result:
    result = load(given) if isinstance(given, str | PathLike) else given
    if not isinstance(result, Result):
        remedy = "For its fit to ratings, give those to `predict`."
        raise error("no-trace", "A phonotactic grammar has no learning curves.", remedy)
    return result
