"""Convert, whose files are offered as downloads."""

from functools import partial
from typing import NamedTuple

from phonolearn import api
from phonolearn.errors import Problem
from phonolearn.gui.command import Command, Options, Shown
from phonolearn.gui.fields import Field
from phonolearn.gui.markup import document, written
from phonolearn.io.converting import TARGETS
from phonolearn.results.command import spelled
from phonolearn.results.document import Paragraph
from phonolearn.theories.dataset import Dataset


class Converted(NamedTuple):
    files: dict[str, bytes]
    problems: tuple[Problem, ...]


def converted(dataset: Dataset, to: str) -> Converted:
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
    run=lambda call: converted(call.dataset(), call.options.get("to", _TABLE)),
    parts={"Files": _offered},
    repeat=lambda _, call: spelled(
        "convert", call.names, {"to": _TABLE, "out": "converted"} | call.options
    ),
    saved=lambda found, _: found.files,
)
