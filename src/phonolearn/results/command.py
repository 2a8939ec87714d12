"""The command line that repeats a result."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from phonolearn.examples import EXAMPLES, example_files
from phonolearn.learners.settings import flag
from phonolearn.results.result import Result


def command_line(result: Result) -> str | None:
    """For a POSIX shell or PowerShell. None if the data or the theory were made in Python."""
    dataset, test = result.dataset, result.test
    if "files" not in dataset.reading or (test is not None and "files" not in test.reading):
        return None
    options, setup = dict(dataset.reading), ""
    files = options.pop("files")
    for name in EXAMPLES:
        if list(map(Path, files)) == example_files(name):
            setup = f"phonolearn example {name}\n"
            files = [f"{name}/{Path(file).name}" for file in files]
    options["test"] = test.reading["files"] if test else ()
    options |= {"learner": result.settings.learner} | result.settings.given()
    return setup + spelled("learn", files, options)


def spelled(command: str, files: Sequence[str], options: Mapping[str, Any]) -> str:
    """Any command, from its function's files and keywords."""
    words = [f"./{file}" if file.startswith("-") else file for file in files]
    return shlex.join(["phonolearn", command, *words, *_flags(options)])


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if isinstance(value, bool):
            yield flag(name if value else f"no_{name}")
            continue
        for item in map(str, value if isinstance(value, list | tuple) else [value]):
            yield from [f"{flag(name)}={item}"] if item.startswith("-") else [flag(name), item]
