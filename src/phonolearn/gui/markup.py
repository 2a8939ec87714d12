"""The page's templates, which build on the report's, and the pieces that several commands show."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader

from phonolearn.data.json_text import to_json_text
from phonolearn.data.text import tidy
from phonolearn.gui.command import Files, Options, Shown
from phonolearn.results import argument
from phonolearn.results.document import Block, Figure, Table
from phonolearn.results.html import MOST_ROWS, templates
from phonolearn.results.tables import to_csv

if TYPE_CHECKING:
    from phonolearn.results.panels import Picture


@cache
def _templates() -> Environment:
    loaders = PackageLoader("phonolearn.gui"), PackageLoader("phonolearn.results")
    return templates().overlay(loader=ChoiceLoader(loaders))


def render(name: str, *arguments: Any, file: str = "results.html") -> str:
    """One of a template's macros. Users' text is escaped in it."""
    return str(getattr(_templates().get_template(file).module, name)(*arguments))


class Paged[T](NamedTuple):
    """One page of the items that match a search."""

    items: Sequence[T]
    search: str
    number: int
    pages: int
    matching: int
    total: int


def paged[T](items: Sequence[T], options: Options, text: Callable[[T], Iterable[str]]) -> Paged[T]:
    search = options.get("search", "")
    wanted = tidy(search).strip().casefold()
    found = items
    if wanted:
        found = [item for item in items if any(wanted in cell.casefold() for cell in text(item))]
    pages = max(1, ceil(len(found) / MOST_ROWS))
    number = min(max(1, int(options.get("page") or 1)), pages)
    on_page = found[(number - 1) * MOST_ROWS : number * MOST_ROWS]
    return Paged(on_page, search, number, pages, len(found), len(items))


def picture_files(name: str, draw: Callable[[], Picture]) -> Files:
    return {f"{name}.{x}": partial(lambda x: draw().render(x), x) for x in ("pdf", "png", "svg")}


def table_file(table: Table) -> str:
    return to_csv(dict(zip(table.header, row, strict=True)) for row in table.rows)


def json_file(name: str, record: Any) -> Files:
    return {f"{name}.json": lambda: to_json_text(record.to_json())}


def argument_files(blocks: Sequence[Block]) -> Files:
    return {name: partial(write, blocks) for name, write in argument.writers().items()}


def made(files: Files) -> dict[str, str | bytes]:
    return {name: content for name, make in files.items() if (content := make())}


def written(save: Callable[[Path], object]) -> dict[str, bytes]:
    """The files that a function of the library writes into a folder."""
    with TemporaryDirectory() as folder:
        save(Path(folder))
        return {path.name: path.read_bytes() for path in sorted(Path(folder).glob("[!.]*"))}


def document(blocks: Iterable[Block], files: Files, problems: Sequence[Any] = ()) -> Shown:
    """A document, with its pictures among the downloads."""
    blocks, files = [*blocks], {**files}
    for figure in (block for block in blocks if isinstance(block, Figure)):
        files |= picture_files(figure.name, partial(getattr, figure, "picture"))
    return Shown(render("document", blocks, problems), files)
