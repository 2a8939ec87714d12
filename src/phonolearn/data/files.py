"""Writing files so that a crash leaves nothing half done and nothing is overwritten unasked."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from phonolearn.data.problems import Location, error

# A spreadsheet takes a cell that begins with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def path_of(given: str | os.PathLike[str]) -> Path:
    """A path from a user. Outside a shell nobody has expanded its ~."""
    return Path(os.path.expanduser(given))


def refuse_existing(paths: Iterable[Path], *, overwrite: bool) -> None:
    for path in map(path_of, paths):
        if file := next((parent for parent in path.parents if os.path.isfile(parent)), None):
            remedy = "Choose another name."
            raise error("exists", "This is a file, not a folder.", remedy, Location(str(file)))
        if os.path.lexists(path) and not overwrite:
            remedy = "Choose another name, or pass --overwrite."
            raise error("exists", "This exists already.", remedy, Location(str(path)))


def write_files(contents: Mapping[Path, str | bytes], *, overwrite: bool = False) -> list[Path]:
    """Write each file atomically, text as UTF-8. If one may not be overwritten, write none."""
    contents = {path_of(path): content for path, content in contents.items()}
    refuse_existing(contents, overwrite=overwrite)
    for path, content in contents.items():
        draft = path.parent / f".{path.name}.{os.getpid()}.part"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(content.encode() if isinstance(content, str) else content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as fault:
            message = f"This cannot be written: {fault.strerror}."
            raise error(
                "unwritable", message, "Choose another path.", Location(str(path))
            ) from None
    return list(contents)


def guard_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `unguard_cell` undoes it exactly."""
    return f"'{text}" if text.lstrip("'").startswith(_FORMULA_STARTS) else text


def unguard_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and guard_cell(text) != text else text
