"""Writing a dataset in another format, and saying what that format cannot hold."""

import os
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from phonolearn.data.files import path_of, refuse_unwritable, write_files
from phonolearn.data.suggestions import unknown
from phonolearn.errors import Problem, raise_errors
from phonolearn.io.draft import Draft
from phonolearn.io.write_lines import write_praat, write_suite
from phonolearn.io.write_tables import write_otsoft, write_table
from phonolearn.theories.dataset import Dataset

# Each writer, and the name of its main file in a folder.
TARGETS = {
    "table": (write_table, "table.csv"),
    "otsoft": (write_otsoft, "tableaux.txt"),
    "praat": (write_praat, "grammar.OTGrammar"),
    "suite": (write_suite, "grammar.txt"),
}


class Conversion(NamedTuple):
    """What `convert` wrote.

    Attributes
    ----------
    paths
        The files.
    problems
        What the target cannot hold, and what was done about it.
    """

    paths: list[Path]
    problems: tuple[Problem, ...]


def main_file(to: str, out: str | PathLike[str], overwrite: bool) -> Path:
    """Where the main file goes. It refuses a place that cannot be written, so call it early."""
    if to not in TARGETS:
        raise unknown("format", to, TARGETS)
    path = path_of(out)
    path = path / TARGETS[to][1] if os.path.isdir(path) or not path.suffix else path
    refuse_unwritable([path], overwrite=overwrite)
    return path


def convert(
    dataset: Dataset, to: str, out: str | PathLike[str], overwrite: bool = False
) -> Conversion:
    """Write a dataset as a `table` (CSV, or TSV by suffix), or for `otsoft`, `praat` or `suite`.

    `out` is the main file, and any others go beside it; with no suffix it is a folder for them.
    Nothing is written if the target would get wrong violations.
    """
    path = main_file(to, out, overwrite)
    raise_errors(dataset.problems)
    TARGETS[to][0](draft := Draft(dataset, path))
    return Conversion(write_files(draft.files, overwrite=overwrite), tuple(draft.problems))
