"""The commands that answer a question about the sources, and `convert` and `reproduce`."""

from functools import partial
from typing import Any, NamedTuple, get_args

from phonolearn import api
from phonolearn.analysis.check import Report, check
from phonolearn.analysis.solve import Solution
from phonolearn.analysis.typology import Typology
from phonolearn.data.problems import Problem
from phonolearn.experiments import comparison, comparison_document
from phonolearn.gui.command import Call, Command, Files, Options, Shown
from phonolearn.gui.fields import NO, Field
from phonolearn.gui.markup import (
    argument_files,
    document,
    json_file,
    made,
    paged,
    render,
    table_file,
    written,
)
from phonolearn.io.converting import TARGETS
from phonolearn.replications.replication import Replication, StudyName
from phonolearn.results import argument
from phonolearn.results.command import spelled
from phonolearn.results.document import Block, Heading, Paragraph, Table
from phonolearn.results.tables import to_csv
from phonolearn.theories.dataset import Dataset

INPUTS_SHOWN = 6
SEED = Field("seed", int, "The same seed gives the same result.", blank="random")


def _dataset(call: Call) -> Dataset:
    return api.as_dataset(call.sources(), **api.take_read_options(dict(call.options)))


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
    solution = api.solve(_dataset(call))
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
    return Languages(api.typology(dataset := _dataset(call)), dataset.problems)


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
        return _converted(language.dataset(), "table").files[TARGETS["table"][1]]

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


def _compare(call: Call) -> comparison.Comparison:
    names = {"learner": "learners", "constraint_set": "constraint_sets"}
    options = {names.get(name, name): value for name, value in call.options.items()}
    return api.compare(call.sources(), progress=call.progress, **options)


def _comparison_files(found: comparison.Comparison) -> Files:
    tables = {name: rows for name in comparison.TABLES if (rows := getattr(found, name))}
    return {f"{name}.csv": partial(to_csv, rows) for name, rows in tables.items()}


COMPARE = Command(
    title="Compare",
    summary="Compare learners, or sets of constraints, on the same data.",
    fields=lambda _: (
        Field(
            "learner",
            tuple,
            "Write one to a line, such as maxent or gla:parsing=rip,model=hg.",
            blank="all that fit",
            title="Learners",
        ),
        Field(
            "constraint_set",
            tuple,
            "Write one set to a line, with commas between its constraints, or write all.",
            blank="all",
            title="Constraint sets",
        ),
        Field("runs", int, "For each learner and set.", blank="10"),
        SEED,
        Field("folds", int, "Of cross-validation, or 0 for none.", blank="5", advanced=True),
        Field(
            "smallest",
            bool,
            "Find the fewest constraints that maxent needs.",
            (),
            NO,
            advanced=True,
        ),
    ),
    run=_compare,
    parts={
        "Comparison": lambda found, _: document(
            comparison_document.blocks(found), _comparison_files(found), found.problems
        )
    },
    repeat=lambda found, call: spelled("compare", call.names, call.options | {"seed": found.seed}),
    saved=lambda found, _: made(_comparison_files(found)),
)


class Converted(NamedTuple):
    files: dict[str, bytes]
    problems: tuple[Problem, ...]


def _converted(dataset: Dataset, to: str) -> Converted:
    lost: list[Problem] = []
    files = written(lambda folder: lost.extend(api.convert(dataset, to=to, out=folder).problems))
    return Converted(files, (*dataset.problems, *lost))


def _offered(found: Converted, _: Options) -> Shown:
    said = Paragraph(f"Ready to download: {', '.join(found.files)}.")
    return document(
        [said], {name: partial(bytes, raw) for name, raw in found.files.items()}, found.problems
    )


_TABLE, *_PROGRAMS = TARGETS
CONVERT = Command(
    title="Convert",
    summary="Write the same data for another program.",
    fields=lambda _: (Field("to", choices=tuple(_PROGRAMS), blank=_TABLE, title="Format"),),
    run=lambda call: _converted(_dataset(call), call.options.get("to", _TABLE)),
    parts={"Files": _offered},
    repeat=lambda _, call: spelled(
        "convert", call.names, {"to": _TABLE, "out": "converted"} | call.options
    ),
    saved=lambda found, _: found.files,
)

_FIRST, *_STUDIES = get_args(StudyName)


def _reproduce(call: Call) -> Replication:
    return api.reproduce(**{"name": _FIRST} | call.options, progress=call.progress)


def _replication(found: Replication, _: Options) -> Shown:
    rows = [["" if cell is None else str(cell) for cell in row] for row in found.rows]
    table = Table(("", "published", "measured", "detail"), rows)
    blocks: list[Block] = [Heading(found.title, 3), table, *map(Paragraph, found.notes)]
    return document(blocks, {"replication.csv": partial(table_file, table)})


def _reproducing(_: Replication, call: Call) -> str:
    options = dict(call.options)
    return spelled("reproduce", [options.pop("name", _FIRST)], options)


REPRODUCE = Command(
    title="Reproduce",
    summary="Show a published table beside the measured one. It needs no sources, and may be slow.",
    fields=lambda _: (
        Field("name", choices=tuple(_STUDIES), blank=_FIRST, title="Study"),
        Field("seed", int, SEED.help, blank="1"),
        Field("quick", bool, "Use one setting and fewer runs.", blank=NO),
    ),
    roles=(),
    reads_dataset=False,
    run=_reproduce,
    parts={"Table": _replication},
    repeat=_reproducing,
    saved=lambda found, _: made(json_file("replication", found)),
)
