"""The commands that learn from bare data, with no theory."""

from dataclasses import fields
from functools import partial

from phonolearn import api
from phonolearn.errors import InputError
from phonolearn.gui.command import Call, Command, Files, Options, Shown
from phonolearn.gui.fields import Field
from phonolearn.gui.markup import argument_files, document, json_file, paged, render, written
from phonolearn.gui.sources import DATA, FEATURES, TEST
from phonolearn.induction.analysis import Analysis, Cell
from phonolearn.induction.phonotactics.settings import PhonotacticSettings
from phonolearn.results import analyses, phonotactic_report
from phonolearn.results.command import spelled
from phonolearn.results.phonotactics import THEORY_FILE, Phonotactics
from phonolearn.results.saving import REPORT_FILE, RESULT_FILE
from phonolearn.results.tables import to_csv

_SHEET = Field("sheet", str, "Of a workbook, by name or number.", advanced=True)


def _induce(call: Call) -> Analysis:
    analysis = api.induce(call.sources(), progress=call.progress, **call.options)
    analyses.blocks(analysis)  # the argument's searches are made now, while they can be cancelled
    return analysis


def _analysis(found: Analysis, _: Options) -> Shown:
    blocks = analyses.blocks(found)
    files = {**argument_files(blocks), **json_file("analysis", found)}
    return document(blocks, files, found.paradigms.problems)


def _cells(found: Analysis, options: Options) -> Shown:
    rows = [
        (
            *x[:2],
            x.observed or "",
            x.predicted or "",
            "yes" * x.listed,
            ", ".join(map(str, x.likely)),
        )
        for x in found.cells
    ]
    shown = render("listing", Cell._fields, paged(rows, options, iter), "cells")
    return Shown(shown, {analyses.CELLS: partial(analyses.cell_table, found)})


INDUCE = Command(
    title="Induce",
    summary="Find the morphemes, the constraints and their ranking in a table of paradigms. Give a "
    "row to each lexeme and a column to each form, with headings such as lexeme, singular, plural.",
    fields=lambda _: (
        Field("seed", int, "Another seed makes another search.", blank="1", advanced=True),
        _SHEET,
    ),
    reads_dataset=False,
    stops_early=True,
    run=_induce,
    parts={"Analysis": _analysis, "Cells": _cells},
    repeat=lambda _, call: spelled("induce", call.names, call.options | {"out": "analysis"}),
    saved=lambda found, _: analyses.analysis_files(found),
    adopted=lambda found, _: {
        name: content
        for name, content in analyses.analysis_files(found).items()
        if name in analyses.FILES and name != RESULT_FILE
    },
)

_BESIDE_WORDS = {"test": TEST, "features": FEATURES}


def _phonotactics(call: Call) -> Phonotactics:
    test, features = (call.one(x) if call.sources(x) else None for x in _BESIDE_WORDS.values())
    words = call.one(DATA)
    return api.phonotactics(
        words, test=test, features=features, progress=call.progress, **call.options
    )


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
            for x in fields(PhonotacticSettings)
        ),
        Field("seed", int, "It serves only the ratings' interval.", (), "random", advanced=True),
        _SHEET,
    ),
    roles=(DATA, *_BESIDE_WORDS.values()),
    reads_dataset=False,
    run=_phonotactics,
    parts={"Grammar": _grammar, "Scores": _scores},
    repeat=_repeat,
    saved=lambda found, _: written(found.save),
)
