"""The Hidden Structure Suite's parameter files, as files to read and settings to learn with."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from phonolearn.data.suggestions import suggest, unknown
from phonolearn.errors import Problem, raise_errors
from phonolearn.io.cells import number
from phonolearn.io.source import Source
from phonolearn.theories.contents import Contents

_SWITCH = {"true": True, "false": False, "1": True, "0": False}
_EDL = {"batch": "edl-batch", "online": "edl-online", "1": "edl-batch", "2": "edl-online"}
_GLA = {"EIP": "eip", "RIP": "rip", "RRIP": "rrip", "randRIP": "random", "Baseline": "baseline"}
_MODELS = {"OT": "ot", "HG": "hg", "ME": "maxent", "maxent": "maxent"}

# Each key's type, or its possible values, and the default that the Suite's manual gives.
_KEYS: Mapping[str, tuple[Any, Any]] = {
    "GRAMMAR_FILE": (str, None),
    "DIST_FILE": (str, None),
    "TEST_DATA": (str, None),
    "LEARNER": (_EDL | _GLA, None),
    "ITERATIONS": (int, 100),
    "LEARNING_RATE": (float, 0.1),
    "INITIAL_BIAS": (_SWITCH, False),
    "SAMPLE_SIZE": (int, 50),
    "MAXDEPTH": (int, None),
    "UR_LEARNING": (_SWITCH, False),
    "UR_FILE": (str, None),
    "PHONO_ITERATIONS": (int, 0),
    "HARMONIC_SERIALISM": (_SWITCH, False),
    "CON_FILE": (str, None),
    "GEN_FILE": (str, None),
    "LEARNING_MODEL": (_MODELS, "ot"),
    "NOISE": (float, 2.0),
    "NEGOK": (_SWITCH, False),
    "PRINT_INPUT": (_SWITCH, None),
    "FINAL_EVAL_ACC": (_SWITCH, None),
    "FINAL_EVAL_SAMPLE": (int, None),
    "MINI_EVAL": ({"0": 0, "1": 1, "2": 2}, None),
    "MINI_EVAL_FREQ": (int, 1),
    "MINI_EVAL_SAMPLE": (int, None),
    "QUIT_EARLY_FREQ": (int, 100),
    "QUIT_EARLY_SAMPLE": (int, 100),
}
_MAY_BE_ZERO = ("ITERATIONS", "PHONO_ITERATIONS", "MAXDEPTH", "NOISE")
_LINE = re.compile(r'["“”]?(\w+)["“”]?\s*:\s*(.*)')


class SuiteRun(NamedTuple):
    """What a parameter file asks for."""

    files: tuple[Path, ...]
    test_files: tuple[Path, ...]
    read_options: dict[str, Any]
    settings: dict[str, Any]
    """Keywords for `learn`."""
    problems: tuple[Problem, ...]
    """Notes on what has no effect here."""


def is_parameter_file(source: Source) -> bool:
    return source.has(rf'["“”]?({"|".join(_KEYS)})["“”]?[ \t]*:')


def _value(key: str, text: str) -> Any:
    kind = _KEYS[key][0]
    if isinstance(kind, dict):
        if matches := [value for name, value in kind.items() if name.lower() == text.lower()]:
            return matches[0]
        raise ValueError(unknown("value", text, kind).problems[0].remedy)
    if kind is str:
        return text
    least = "0 or more" if key in _MAY_BE_ZERO else "above 0"
    what = "a whole number" if kind is int else "a number"
    wanted = ValueError(f"Give {what}, {least}.")
    try:
        value = number(text)
    except ValueError:
        raise wanted from None
    if value < 0 or kind(value) != value or not (value or key in _MAY_BE_ZERO):
        raise wanted
    return kind(value)


class _Parameters:
    """The values in a file. Whichever are never asked for have no effect."""

    def __init__(self, source: Source) -> None:
        self.contents = Contents(source.name)
        self.folder = Path(source.name).absolute().parent
        self.values: dict[str, Any] = {}
        self.lines: dict[str, int] = {}
        self.asked: set[str] = set()
        report = self.contents.report
        for line, text in source.lines():
            if text.startswith(("/*", "//", "#")):
                continue
            if not (entry := _LINE.fullmatch(text)):
                severity: Any = "error" if re.match('["“”]|[A-Z_]{5}', text) else "warning"
                message = f"'{text[:60]}' is not a setting."
                report("bad-line", message, 'Write as in: "ITERATIONS" : 100', line, severity)
            elif (key := entry[1].upper()) not in _KEYS:
                self.contents.problems += unknown("key", entry[1], _KEYS, source.at(line)).problems
            elif key in self.lines:
                message = f"{key} is set already, on line {self.lines[key]}."
                report("repeated-key", message, "Keep one.", line)
            else:
                self.lines[key], typed = line, entry[2].strip('"“”')
                try:
                    self.values[key] = _value(key, typed)
                except ValueError as remedy:
                    report("bad-value", f"{key} cannot be '{typed}'.", str(remedy), line)

    def __getitem__(self, key: str) -> Any:
        self.asked.add(key)
        return self.values.get(key, _KEYS[key][1])

    def file(self, key: str) -> Path:
        """The Suite looks only in the working directory, so its files name paths from there."""
        if not self[key]:
            self.contents.report("missing-key", f"{key} is missing.", f'Add: "{key}" : PATH')
            return Path()
        path, line = Path(self[key].replace("\\", "/")), self.lines[key]
        for folder in (Path(), self.folder, self.folder.parent):
            if os.path.isfile(folder / path):
                return folder / path
        if os.path.isfile(beside := self.folder / path.name):
            message = f"There is no {path}, so {beside} is used."
            self.contents.report("moved-file", message, "", line, "warning")
            return beside
        nearest = suggest(path.name, os.listdir(self.folder), cutoff=0.7)
        remedy = "Give its path from the working directory, this file's folder or the one above."
        self.contents.report("unreadable", f"There is no file {path}.", nearest or remedy, line)
        return path


def _settings(given: _Parameters) -> dict[str, Any]:
    gla = given.values.keys() & {"LEARNING_MODEL", "NOISE", "NEGOK"}
    learner = given["LEARNER"] or ("eip" if gla else "edl-batch")
    settings = {"learner": learner, "iterations": given["ITERATIONS"]}
    if learner == "baseline":
        settings["learner"] = "random"
    elif learner in _GLA.values():
        settings |= {"learner": "gla", "parsing": learner, "model": given["LEARNING_MODEL"]}
        if settings["model"] != "maxent":
            settings["noise"] = given["NOISE"]
        if settings["model"] != "ot":
            settings["negative"] = given["NEGOK"]
    else:
        settings["samples"] = given["SAMPLE_SIZE"]
        if given["UR_LEARNING"]:
            settings["phonotactic"] = given["PHONO_ITERATIONS"]
    if learner not in ("edl-batch", "baseline"):
        settings["rate"] = given["LEARNING_RATE"]
    # A CON file has no initial values.
    if learner != "baseline" and not given["HARMONIC_SERIALISM"] and given["INITIAL_BIAS"]:
        settings["bias"] = "file"
    if given["QUIT_EARLY_FREQ"] >= settings["iterations"]:
        return settings | {"early_stop": False, "every": given["MINI_EVAL_FREQ"]}
    if learner in _EDL.values():
        settings["stop_draws"] = given["QUIT_EARLY_SAMPLE"]
    return settings | {"every": given["QUIT_EARLY_FREQ"]}


def read_parameters(path: str | os.PathLike[str]) -> SuiteRun:
    """Raises `InputError` with every unknown key, unknown value and missing file."""
    given = _Parameters(Source.open(Path(path)))
    serial = given["HARMONIC_SERIALISM"]
    keys = ["CON_FILE", "GEN_FILE"] if serial else ["GRAMMAR_FILE"]
    keys += ["DIST_FILE", "UR_FILE"] if given["UR_LEARNING"] else ["DIST_FILE"]
    files = tuple(map(given.file, keys))
    tests = (given.file("TEST_DATA"),) if given["TEST_DATA"] not in (None, "", "NA") else ()
    settings = _settings(given)
    if idle := [key for key in given.values if key not in given.asked]:
        message = f"These keys have no effect on this run: {', '.join(idle)}."
        given.contents.report("no-effect", message, severity="note")
    raise_errors(given.contents.problems)
    options = {"theory": "serial"} if serial else {}
    return SuiteRun(files, tests, options, settings, tuple(given.contents.problems))
