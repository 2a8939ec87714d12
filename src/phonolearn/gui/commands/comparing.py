"""The commands that make many runs: `compare` and `reproduce`."""

from functools import partial
from typing import get_args

from phonolearn import api
from phonolearn.experiments import comparison, comparison_document
from phonolearn.gui.command import Call, Command, Files, Options, Shown
from phonolearn.gui.fields import NO, Field
from phonolearn.gui.markup import document, json_file, made, table_file
from phonolearn.replications.replication import Replication, StudyName
from phonolearn.results.command import spelled
from phonolearn.results.document import Block, Heading, Paragraph, Table
from phonolearn.results.tables import to_csv

SEED = Field("seed", int, "The same seed gives the same result.", blank="random")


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
