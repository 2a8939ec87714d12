"""Telling files apart by their content, and reading a set of them as one dataset."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any, NamedTuple

from phonolearn.data.options import FRAMEWORKS, ReadOptions
from phonolearn.data.suggestions import suggest, unknown
from phonolearn.errors import InputError, Location, Problem, error, raise_errors
from phonolearn.inference.theory import Theory
from phonolearn.io import (
    corner,
    lexicon_table,
    praat,
    sheets,
    side_tables,
    suite,
    suite_rules,
    table,
    theory_file,
    theory_table,
)
from phonolearn.io.column_names import ROLES, plain
from phonolearn.io.opening import expand, open_source
from phonolearn.io.source import Source
from phonolearn.io.suite_parameters import is_parameter_file
from phonolearn.theories.assembly import assemble, no_effect
from phonolearn.theories.contents import Contents
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.described import interpret

_NOT_DATA = ("unknown-format", "not-data", "not-text")
_NO_SUCH_SHEET = ("unknown-sheet", "unknown-column")


class Format(NamedTuple):
    recognises: Callable[[Source], bool]
    reads: Callable[[Source, ReadOptions], Contents]


def _refused(recognises: Callable[[Source], bool], message: str, remedy: str) -> Format:
    """A kind of file that is known, but is not data."""

    def refuse(source: Source, options: ReadOptions) -> Contents:
        raise error("not-data", message, remedy, source.at())

    return Format(recognises, refuse)


def _read_workbook(source: Source, options: ReadOptions) -> Contents:
    known = [(sheet, _format_of(sheet)) for sheet in sheets.sheets(source, options.sheet)]
    tables = [(sheet, format) for sheet, format in known if format]
    if not tables:
        raise _unrecognised(next((sheet for sheet, _ in known if sheet.head), Source(source.name)))
    contents = tables[0][1].reads(tables[0][0], options)
    contents.used.add("sheet")
    if others := [sheet.name.removeprefix(f"{source.name} ") for sheet, _ in tables[1:]]:
        message = f"Only this sheet was read, not {', '.join(others)}."
        contents.report("other-sheets", message, "Choose another with --sheet.", severity="warning")
    return contents


# The first that recognises a file reads it: bytes, then lines of text, then tables.
FORMATS = (
    Format(sheets.is_workbook, _read_workbook),
    Format(praat.is_binary, praat.read_praat),
    _refused(
        is_parameter_file,
        "This is a parameter file of the Hidden Structure Suite.",
        "Use `phonolearn run` on it.",
    ),
    _refused(
        lambda source: source.has(r"\|weights\| after optimization|Results of Applying"),
        "This is the output of OTSoft or the MaxEnt Grammar Tool.",
        "Give the file of tableaux that it was made from.",
    ),
    Format(praat.is_collection, praat.read_praat),
    Format(theory_file.is_theory_file, theory_file.read_theory_file),
    Format(suite.is_grammar, suite.read_grammar),
    Format(suite.is_distribution, suite.read_distribution),
    Format(suite.is_lexicon, suite.read_lexicon),
    Format(praat.is_text, praat.read_praat),
    Format(suite_rules.is_con, suite_rules.read_con),
    Format(suite_rules.is_gen, suite_rules.read_gen),
    Format(suite_rules.is_listed_gen, suite_rules.read_listed_gen),
    Format(lexicon_table.is_lexicon_table, lexicon_table.read_lexicon_table),
    Format(theory_table.is_theory_table, theory_table.read_theory_table),
    Format(side_tables.is_apriori, side_tables.read_apriori),
    Format(side_tables.is_priors, side_tables.read_priors),
    Format(corner.is_corner, corner.read_corner),
    Format(table.is_table, table.read_table),
)


def _format_of(source: Source) -> Format | None:
    return next((format for format in FORMATS if format.recognises(source)), None)


def _unrecognised(source: Source) -> InputError:
    message = "This is in no format that phonolearn knows." if source.head else "This is empty."
    remedy = (
        "A table needs a row of headings, separated by commas, semicolons or tabs: input (or "
        "morphemes), overt, frequency, and then any constraints."
    )
    known = [name for names in ROLES.values() for name in names]
    for cell in source.head[0].cells[:3] if source.head else ():
        if plain(cell) not in known and (nearest := suggest(plain(cell), known, cutoff=0.75)):
            remedy += f" This has '{cell}'. {nearest}"
    return error("unknown-format", message, remedy, source.at())


def _read_source(source: Source, options: ReadOptions) -> Contents:
    if not (format := _format_of(source)):
        raise _unrecognised(source)
    contents = format.reads(source, options)
    if contents.written:
        interpret(contents, options)
    contents.problems += source.doubts()
    return contents


def read_leniently(*sources: Any, fallback: Theory | None = None, **options: Any) -> Dataset:
    """Like `read`, but errors that still leave a dataset are put in its `problems`."""
    known = [field.name for field in fields(ReadOptions)]
    for name in options.keys() - known:
        raise unknown("option", name, known)
    chosen = ReadOptions(**options)
    files: list[Contents] = []
    fatal: list[Problem] = []
    passed: list[Problem] = []
    for number, (given, in_folder) in enumerate(expand(sources), 1):
        try:
            files.append(_read_source(open_source(given, number), chosen))
        except InputError as fault:
            if in_folder and (first := fault.problems[0]).kind in _NOT_DATA:
                passed.append(replace(first, remedy="It was passed over.", severity="warning"))
            else:
                fatal += fault.problems
    if not (files or fatal):
        raise error("no-files", "There is no data to read.", "Name one or more files.")
    found = [problem for file in files for problem in file.problems if problem.severity == "error"]
    if fatal:
        raise InputError(*found, *fatal)
    try:
        _refuse_repeated(files)
        if halves := suite_rules.joined(files):
            interpret(halves, chosen)
        dataset = assemble(files, chosen, fallback)
    except InputError as fault:
        raise InputError(*found, *fault.problems, *passed) from None
    problems = (*passed, *dataset.problems)
    return replace(dataset, problems=problems, reading=_as_typed(sources, chosen))


def _refuse_repeated(files: Iterable[Contents]) -> None:
    for name, count in Counter(file.file for file in files).items():
        if count > 1:
            raise error("repeated-file", "This is given twice.", "Give it once.", Location(name))


def _as_typed(sources: tuple[Any, ...], options: ReadOptions) -> dict[str, Any]:
    """The options, and the `files` if a command line could read the same."""
    given = {k: v for k, v in vars(options).items() if not isinstance(v, Theory | None)}
    names = [source.name if isinstance(source, Source) else source for source in sources]
    if isinstance(options.theory, Theory) or not all(
        isinstance(n, str | os.PathLike) for n in names
    ):
        return given
    return {"files": [os.path.expanduser(name) for name in names]} | given


def read(*sources: Any, fallback: Theory | None = None, **options: Any) -> Dataset:
    """Read files, folders of files and pandas data frames, in any order, as one dataset.

    Parameters
    ----------
    *sources
        Paths and data frames. Each one's format is told from its content.
    fallback
        The theory to use if the files hold only words.
    **options
        `theory`, `constraints`, `strata`, `weight`, `hidden` and `sheet`, which do the same as the
        command line's options of those names.

    Returns
    -------
    Dataset
        The theory and the observations, with any warnings in its `problems`.

    Raises
    ------
    InputError
        With every error that was found, each with its file and line.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [["pat", "pa", 1, 0, 1], ["pat", "pat", 0, 1, 0]]
    >>> table = pd.DataFrame(rows, columns=["input", "overt", "frequency", "NoCoda", "Max"])
    >>> phonolearn.read(table).theory.constraints
    ('NoCoda', 'Max')

    References
    ----------
    See :doc:`/formats` for the formats and the options.
    """
    dataset = read_leniently(*sources, fallback=fallback, **options)
    raise_errors(dataset.problems)
    return dataset


def read_like(training: Dataset, *sources: Any, **options: Any) -> Dataset:
    """More data, read as the training data were and, if only words, under the same theory.

    An option that is only remembered need not have an effect on these files.
    """
    remembered = {k: v for k, v in training.reading.items() if k not in ("files", *options)}
    if remembered.get("theory") not in FRAMEWORKS:
        remembered.pop("theory", None)
    try:
        dataset = read_leniently(*sources, fallback=training.theory, **remembered, **options)
    except InputError as fault:
        if "sheet" not in remembered or fault.problems[0].kind not in _NO_SUCH_SHEET:
            raise
        return read_like(training, *sources, **options, sheet=None)
    idle = [no_effect(name) for name in remembered]
    dataset = replace(dataset, problems=tuple(p for p in dataset.problems if p not in idle))
    raise_errors(dataset.problems)
    return dataset
