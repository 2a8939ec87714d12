"""Writing files so that a crash leaves nothing half done and nothing is lost unasked."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from phonolearn.errors import InputError, Location, error

RECEIPT = ".phonolearn.json"
"""In a folder of results, the digest of each file as phonolearn wrote it."""

# A spreadsheet takes a cell that begins with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def path_of(given: str | os.PathLike[str]) -> Path:
    """A path from a user. Outside a shell nobody has expanded its ~."""
    return Path(os.path.expanduser(given))


def refuse_unwritable(paths: Iterable[Path], *, overwrite: bool) -> None:
    """Raise whatever writing these files would, and change nothing. Call it before the work."""
    for path in map(path_of, paths):
        if os.path.exists(path) and not os.path.isfile(path):
            what = "a folder" if os.path.isdir(path) else "a device or a pipe"
            raise _in_the_way(path, f"This is {what}, not a file.")
        if os.path.lexists(path) and not overwrite:
            raise _in_the_way(path, "This exists already.", ", or pass --overwrite")
        _rehearse(path)


def _rehearse(path: Path) -> None:
    """Only trying shows what a file system allows. A scratch folder keeps it from other jobs."""
    folder = next(filter(os.path.lexists, path.parents), path.parent)
    if os.path.isfile(folder):
        raise _in_the_way(folder, "This is a file, not a folder.")
    scratch = _draft_in(folder)
    try:
        with _writing(folder, "Nothing can be written in this folder"):
            scratch.mkdir()
        with _writing(path):
            trial = scratch.joinpath(*(p for p in path.relative_to(folder).parts if p != ".."))
            trial.parent.mkdir(parents=True, exist_ok=True)
            # A file that is there may be read-only, or locked by a spreadsheet.
            (path if path.exists() else trial).open("ab").close()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_files(contents: Mapping[Path, str | bytes], *, overwrite: bool = False) -> list[Path]:
    """Write each file atomically, text as UTF-8. If one is refused, write none."""
    contents = {path_of(path): content for path, content in contents.items()}
    refuse_unwritable(contents, overwrite=overwrite)
    for path, content in contents.items():
        draft = _draft_in(path.parent)
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(content.encode() if isinstance(content, str) else content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    return list(contents)


def update_folder(folder: Path, texts: Mapping[str, str], *, overwrite: bool) -> list[Path]:
    """Give each named file its text, and return the paths, with that of the receipt.

    An empty text has no file. An earlier file of that name would pass for part of the new
    results, so it is removed, but only if it is still exactly as this function wrote it.
    """
    try:
        receipt = dict(json.loads((folder / RECEIPT).read_bytes()))
    except OSError, ValueError, TypeError:
        receipt = {}
    found = {name: _digest_of(folder / name) for name in texts}
    new = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items() if text}
    write_files({folder / n: texts[n] for n in new if new[n] != found[n]}, overwrite=overwrite)
    for name in texts.keys() - new.keys():
        if found[name] == receipt.pop(name, None):
            with _writing(folder / name):
                (folder / name).unlink()
    write_files({folder / RECEIPT: json.dumps(receipt | new, sort_keys=True)}, overwrite=True)
    return [folder / name for name in (*new, RECEIPT)]


def _digest_of(path: Path) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _draft_in(folder: Path) -> Path:
    return folder / f".{os.urandom(6).hex()}.part"


def _in_the_way(path: Path, message: str, otherwise: str = "") -> InputError:
    return error("exists", message, f"Choose another name{otherwise}.", Location(str(path)))


@contextmanager
def _writing(path: Path, message: str = "This cannot be written") -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        where = Location(os.path.abspath(path))
        raise error(
            "unwritable", f"{message}: {fault.strerror}.", "Choose another path.", where
        ) from None


def guard_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `unguard_cell` undoes it exactly."""
    return f"'{text}" if text.lstrip("'").startswith(_FORMULA_STARTS) else text


def unguard_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and guard_cell(text) != text else text
