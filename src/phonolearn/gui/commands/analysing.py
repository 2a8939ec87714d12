"""The commands that answer a question about the sources: `check`, `solve` and `typology`."""

from functools import partial
from typing import Any, NamedTuple

from phonolearn import api
from phonolearn.analysis.check import Report, check
from phonolearn.analysis.solve import Solution
from phonolearn.analysis.typology import Typology
from phonolearn.errors import Problem
from phonolearn.gui.command import Call, Command, Files, Options, Shown
from phonolearn.gui.commands.converting import converted
from phonolearn.gui.markup import (
    argument_files,
    document,
    json_file,
    made,
    paged,
    render,
    table_file,
)
from phonolearn.io.converting import TARGETS
from phonolearn.results import argument
from phonolearn.results.command import spelled
from phonolearn.results.document import Table
from phonolearn.theories.dataset import Dataset

INPUTS_SHOWN = 6


def _check(call: Call) -> tuple[Dataset, Report]:
    dataset = api.as_dataset(call.sources(), lenient=True, **call.options)
    return dataset, check(dataset)


def _problems(found: tuple[Dataset, Report], options: Options) -> Shown:
    page = paged(found[1].problems, options, lambda problem: [str(problem)])
    return Shown(render("findings", *found, page), json_file("check", found[1]))


def _heard(found: tuple[Dataset, Report], options: Options) -> Shown:
    words = found[0].observations
    rows = [(word.input, word.overt, f"{word.frequency:.10g}") for word in words]
    table = Table(("input", "overt", "frequency"), rows)
    files = {"heard.csv": partial(table_file, table)} if rows else {}
    return Shown(render("listing", table.header, paged(rows, options, iter), "forms"), files)


CHECK = Command(
    title="Check",
    summary="See what was read from the sources, and every problem in it.",
    run=_check,
    parts={"Findings": _problems, "Heard forms": _heard},
    repeat=lambda _, call: spelled("check", call.names, call.options),
    saved=lambda found, _: made(json_file("check", found[1])),
)


def _solve(call: Call) -> Solution:
    solution = api.solve(call.dataset())
    solution.to_json()  # all the searches are made now, while they can be cancelled
    return solution


def _argument(solution: Solution, _: Options) -> Shown:
    blocks = argument.blocks(solution)
    files = {**argument_files(blocks), **json_file("solution", solution)}
    return document(blocks, files, solution.dataset.problems)


SOLVE = Command(
    title="Solve",
    summary="Find a ranking that yields the data, with its argument, or the forms that conflict.",
    run=_solve,
    parts={"Argument": _argument},
    repeat=lambda _, call: spelled("solve", call.names, call.options | {"out": "argument"}),
    saved=lambda solution, _: argument.argument_files(argument.blocks(solution)),
)


class Languages(NamedTuple):
    typology: Typology
    problems: tuple[Problem, ...]


def _typology(call: Call) -> Languages:
    return Languages(api.typology(dataset := call.dataset()), dataset.problems)


def _language_table(found: Typology, inputs: Any) -> Table:
    rows = [
        (str(x.number), f"{x.share:.2%}", *map(x.said, inputs), str(x.grammar))
        for x in found.languages
    ]
    return Table(("language", "share", *(f"/{input}/" for input in inputs), "one grammar"), rows)


def _typology_files(found: Typology) -> Files:
    table = {"typology.csv": lambda: table_file(_language_table(found, found.inputs))}
    return {**table, **json_file("typology", found)}


def _languages(record: Languages, options: Options) -> Shown:
    found = record.typology
    header, rows = _language_table(found, found.most_varied(INPUTS_SHOWN))
    shown = render("languages", record, header, paged(rows, options, iter), INPUTS_SHOWN)
    return Shown(shown, _typology_files(found))


def _language(record: Languages, options: Options) -> Shown:
    found, asked = record.typology, options.get("language", "1")
    language = found.language(min(max(1, int(float(asked or 1))), len(found.languages)))
    page = paged([(input, language.said(input)) for input in found.inputs], options, iter)

    def training_data() -> bytes:
        return converted(language.dataset(), "table").files[TARGETS["table"][1]]

    files = {f"language-{language.number}.csv": training_data}
    return Shown(render("language", found, language, page), files)


TYPOLOGY = Command(
    title="Typology",
    button="List the languages",
    summary="List every language that the constraints generate. The heard forms play no part.",
    run=_typology,
    parts={"Languages": _languages, "One language": _language},
    repeat=lambda _, call: spelled("typology", call.names, call.options),
    saved=lambda record, _: made(_typology_files(record.typology)),
)
