"""The commands that put a learned grammar to use: new words, wug tests and the fit to people."""

from functools import partial
from typing import Any, NamedTuple

from phonolearn import api
from phonolearn.errors import Problem, error
from phonolearn.gui.command import OUTPUTS, Call, Command, Files, Options, Shown
from phonolearn.gui.fields import Field
from phonolearn.gui.markup import document, json_file, made, paged, render
from phonolearn.gui.sources import NEW, PEOPLE
from phonolearn.results.command import spelled
from phonolearn.results.html import worst_first
from phonolearn.results.human_fit import HumanFit, human_fit
from phonolearn.results.predictions import Evaluation
from phonolearn.results.result import Result
from phonolearn.results.saving import RESULT_FILE, result_json
from phonolearn.results.tables import prediction_row, to_csv

_GRAMMAR = f"{OUTPUTS}/{RESULT_FILE}"


def _saved(result: Result) -> dict[str, str | bytes]:
    """The grammar goes with the download, so that the command can be repeated."""
    return {RESULT_FILE: result_json(result)}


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
    repeat=lambda _, call: spelled("predict", [_GRAMMAR, *call.names], call.options),
    saved=lambda found, _: made(_files(found)) | _saved(found.result),
)


class Fitted(NamedTuple):
    result: Result
    fit: HumanFit


def _fit(call: Call) -> Fitted:
    return Fitted(call.learned, human_fit(call.one(PEOPLE), call.learned, **_of_all_runs(call)))


def _of_all_runs(call: Call) -> dict[str, Any]:
    return {name: value for name, value in call.options.items() if name != "run"}


def _fit_files(found: Fitted) -> Files:
    return {"divergences.csv": partial(to_csv, found.fit.curve), **json_file("fit", found.fit)}


HUMAN_FIT = Command(
    title="Human fit",
    button="Find the best fit",
    summary="Find the iteration at which the mean of a result's runs is most like people. "
    f"Give the role “{PEOPLE}” to a table with the columns class and accuracy.",
    fields=lambda _: (
        Field(
            "divergence",
            help="normalised compares the accuracies' pattern, and bernoulli their level too.",
            choices=("bernoulli",),
            blank="normalised",
        ),
    ),
    roles=(PEOPLE,),
    reads_dataset=False,
    on_grammar=True,
    run=_fit,
    parts={"Fit": lambda found, _: document(found.fit.blocks(), _fit_files(found))},
    repeat=lambda _, call: spelled("human-fit", [*call.names, _GRAMMAR], _of_all_runs(call)),
    saved=lambda found, _: made(_fit_files(found)) | _saved(found.result),
)
