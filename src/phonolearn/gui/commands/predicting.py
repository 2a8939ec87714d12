"""New words and wug tests, with a learned grammar."""

from typing import NamedTuple

from phonolearn import api
from phonolearn.data.problems import Problem, error
from phonolearn.gui.command import Call, Command, Files, Options, Shown
from phonolearn.gui.fields import Field
from phonolearn.gui.markup import json_file, made, paged, render
from phonolearn.gui.sources import NEW
from phonolearn.results.command import spelled
from phonolearn.results.html import worst_first
from phonolearn.results.predictions import Evaluation
from phonolearn.results.result import Result
from phonolearn.results.saving import RESULT_FILE, result_files
from phonolearn.results.tables import prediction_row, to_csv


class Predicted(NamedTuple):
    result: Result
    evaluation: Evaluation
    problems: tuple[Problem, ...]


def _predict(call: Call) -> Predicted:
    options, sources = dict(call.options), call.sources(NEW)
    inputs = options.pop("input", None)
    if bool(inputs) == bool(sources) and (inputs or "heard" not in options):
        message = (
            "There are both inputs and a source." if inputs else "There is nothing to predict."
        )
        remedy = f"Either type words under “Inputs”, or give a source the role “{NEW}”."
        raise error("bad-setting", message, remedy)
    read = [api.as_dataset(sources, like=call.learned.dataset)] if sources else []
    evaluation = api.predict(call.learned, *read, inputs=inputs, **options)
    return Predicted(call.learned, evaluation, read[0].problems if read else ())


def _files(found: Predicted) -> Files:
    table = {"predictions.csv": lambda: to_csv(map(prediction_row, found.evaluation.predictions))}
    return {**table, **json_file("predictions", found.evaluation)}


def _words(found: Predicted, options: Options) -> Shown:
    words = worst_first(found.evaluation)
    page = paged(
        words, options, lambda word: (x for p in word[1] for x in (p.input, p.overt, p.hidden))
    )
    return Shown(render("predicted", found, page), _files(found))


PREDICT = Command(
    title="Predict",
    summary="Try a learned grammar on new words, or give it a wug test.",
    fields=lambda _: (
        Field("input", tuple, "Write one to a line, as the data do.", title="Inputs"),
        Field(
            "heard",
            tuple,
            "For a wug test, the forms of a new stem, such as mlut or wug+PL=mludi.",
            title="Heard forms",
        ),
    ),
    roles=(NEW,),
    reads_dataset=False,
    on_grammar=True,
    run=_predict,
    parts={"Predictions": _words},
    repeat=lambda _, call: spelled(
        "predict", [f"results/{RESULT_FILE}", *call.names], call.options
    ),
    saved=lambda found, _: {
        **made(_files(found)),
        RESULT_FILE: result_files(found.result)[RESULT_FILE],
    },
)
