"""The commands that learn from bare data, with no theory."""

from dataclasses import fields
from functools import partial

from phonolearn import api
from phonolearn.data.problems import InputError
from phonolearn.gui.command import Call, Command, Files, Options, Shown
from phonolearn.gui.fields import Field
from phonolearn.gui.markup import document, paged, render, written
from phonolearn.gui.sources import DATA, FEATURES, TEST
from phonolearn.induction.phonotactics.settings import Settings
from phonolearn.results import phonotactic_report
from phonolearn.results.command import spelled
from phonolearn.results.phonotactics import THEORY_FILE, Phonotactics
from phonolearn.results.saving import REPORT_FILE
from phonolearn.results.tables import to_csv

_BESIDE_WORDS = {"test": TEST, "features": FEATURES}


def _phonotactics(call: Call) -> Phonotactics:
    others = {name: call.one(role) for name, role in _BESIDE_WORDS.items() if call.sources(role)}
    return api.phonotactics(call.one(DATA), progress=call.progress, **others | call.options)


def _repeat(found: Phonotactics, call: Call) -> str:
    others = {name: [x.name for x in call.sources(role)] for name, role in _BESIDE_WORDS.items()}
    return spelled("phonotactics", [found.file], others | call.options | {"seed": found.seed})


def _grammar(found: Phonotactics, _: Options) -> Shown:
    files: Files = {
        REPORT_FILE: found.report,
        THEORY_FILE: found.theory,
        "constraints.csv": lambda: written(found.save)["constraints.csv"],
    }
    return document(phonotactic_report.report(found), files)


def _scores(found: Phonotactics, options: Options) -> Shown:
    asked, scores = options.get("words", ""), found.test
    try:
        if words := Field("words", tuple).read(asked):
            scores = api.predict(found, inputs=words)
    except InputError as fault:
        return Shown(render("scores", asked, fault.problems, (), paged((), {}, iter)))
    table = phonotactic_report.score_table(scores)
    shown = render("scores", asked, scores.problems, table.header, paged(table.rows, options, iter))
    return Shown(shown, {"scores.csv": partial(to_csv, scores.rows())} if table.rows else {})


PHONOTACTICS = Command(
    title="Phonotactics",
    button="Learn constraints",
    summary="Learn constraints from a list of words under the heading form, and score test words.",
    fields=lambda _: (
        *(
            Field(x.name, type(x.default), x.metadata["help"], (), str(x.default), advanced=True)
            for x in fields(Settings)
        ),
        Field("seed", int, "It serves only the ratings' interval.", (), "random", advanced=True),
        Field("sheet", str, "Of a workbook of words, by name or number.", advanced=True),
    ),
    roles=(DATA, *_BESIDE_WORDS.values()),
    reads_dataset=False,
    run=_phonotactics,
    parts={"Grammar": _grammar, "Scores": _scores},
    repeat=_repeat,
    saved=lambda found, _: written(found.save),
)
