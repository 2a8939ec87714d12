"""What a worker does. Records stay among the workers; the page gets only text and bytes."""

import io
import pickle
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import cloudpickle

from phonolearn.errors import InputError, error
from phonolearn.experiments.workers import Progress
from phonolearn.gui.bare_data import recognise
from phonolearn.gui.command import OUTPUTS, Call, Options, Order, Shown
from phonolearn.gui.commands import COMMANDS
from phonolearn.gui.fields import keywords
from phonolearn.gui.markup import render
from phonolearn.gui.sources import Sheet, refuse_bad_names

HEAD, SAVE = "", "Save"
EVERYTHING = "everything.zip"
RECORDS_IN_HAND = 3


class Desk:
    """A worker's own things. A record is also on disk, where any other worker can pick it up."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self._fresh: dict[Path, Any] = {}
        self.record = lru_cache(RECORDS_IN_HAND)(self._load)
        # These take seconds, which are better spent while the user chooses the data.
        for module in ("phonolearn.experiments.learning", "phonolearn.results.ranking_panels"):
            import_module(module)

    def keep(self, path: Path, record: Any) -> None:
        path.write_bytes(cloudpickle.dumps(record))
        self._fresh[path] = record
        self.record(path)

    def _load(self, path: Path) -> Any:
        # Only `keep` writes these files, in a folder of the server's own. No upload is unpickled.
        return self._fresh.pop(path) if path in self._fresh else pickle.loads(path.read_bytes())


class Page(NamedTuple):
    html: str
    downloads: list[str]


def _call(desk: Desk, order: Order) -> Call:
    refuse_bad_names(order.sheets)
    command = COMMANDS[order.command]
    options = keywords(command.all_fields(order.typed), order.typed)
    if basis := order.basis:
        options |= {"run": int(basis.run)} if basis.run else {}
        return Call(order.sheets, options, desk.progress, desk.record(basis.path))
    if command.on_grammar:
        raise error("no-result", "There is no grammar yet.", "Learn one under “Learn” first.")
    if command.roles and not order.sheets:
        remedy = "Open an example, upload files or paste a table, under “Sources”."
        raise error("no-files", "There is no data to read.", remedy)
    return Call(order.sheets, options, desk.progress)


def perform(desk: Desk, order: Order, path: Path) -> None:
    desk.keep(path, COMMANDS[order.command].run(_call(desk, order)))


def verdict(desk: Desk, order: Order) -> str:
    """The short form of the check, which follows every edit."""
    call = _call(desk, order)
    try:
        return render("verdict", *COMMANDS[order.command].run(call), True)
    except InputError as fault:
        if not (bare := recognise(call, fault)):
            raise
        return render("bare_data", bare, COMMANDS[bare.command].title, fault.problems)


def _shown(desk: Desk, order: Order, path: Path, part: str, options: Options) -> Shown:
    command, record = COMMANDS[order.command], desk.record(path)
    if part == HEAD:
        return command.head(record, options) if command.head else Shown("")
    if part != SAVE:
        return command.parts[part](record, options)
    assert command.repeat
    line = command.repeat(record, _call(desk, order))

    def everything() -> bytes:
        made = {**command.saved(record, options), "command.txt": f"{line}\n"}
        files = {f"{OUTPUTS}/{name}": content for name, content in made.items()}
        return archive(order.sheets, files)

    return Shown(
        render("save", line), {EVERYTHING: everything, **command.documents(record, options)}
    )


def show(desk: Desk, order: Order, path: Path, part: str, options: Options) -> Page:
    html, files = _shown(desk, order, path, part, options)
    return Page(html, [*files])


def download(desk: Desk, order: Order, path: Path, part: str, options: Options, name: str) -> bytes:
    if name not in (files := _shown(desk, order, path, part, options).files):
        raise error("no-download", f"There is no {name} here.", "Reload the page.")
    return _bytes(files[name]())


def adopted(desk: Desk, order: Order, path: Path, options: Options) -> list[tuple[str, bytes]]:
    adopt = COMMANDS[order.command].adopted
    return [(k, _bytes(v)) for k, v in adopt(desk.record(path), options).items()] if adopt else []


def archive(sheets: Sequence[Sheet], files: Mapping[str, str | bytes]) -> bytes:
    refuse_bad_names(sheets)
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as folder:
        for name, content in {**{sheet.name: sheet.raw for sheet in sheets}, **files}.items():
            folder.writestr(name, content)
    return packed.getvalue()


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
