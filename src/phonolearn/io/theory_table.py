"""A theory as a table: a column for each parameter, then `input` and `output`."""

from collections.abc import Iterator
from itertools import islice, product
from math import prod
from typing import NamedTuple

from phonolearn.data.files import unguard_cell
from phonolearn.data.options import ReadOptions
from phonolearn.data.text import slashed
from phonolearn.errors import error, raise_errors
from phonolearn.io.column_names import is_reserved, plain, remarks
from phonolearn.io.source import Source, SourceRow
from phonolearn.theories.contents import Contents
from phonolearn.theories.table import TableTheory

ANY = "*"
MOST_CELLS = 3_000_000  # settings × inputs
GAPS_NAMED = 8
_OWN = ("input", "output", "hidden")
_IF_WORDS = "If this is a list of words and not a theory, rename 'output' to 'overt'."


class _Entry(NamedTuple):
    line: int
    values: list[str]
    input: str
    form: tuple[str, str]  # hidden structure, overt form


def _headings(source: Source) -> tuple[SourceRow, list[int], dict[str, int]] | None:
    """The heading row, the columns of the parameters, and the other columns by name."""
    for row in source.head:
        names = [plain(cell).removesuffix("s") for cell in row.cells]
        if "input" in names and "output" in names:
            roles = {name: names.index(name) for name in _OWN if name in names}
            taken = {*roles.values(), *remarks(row.cells, before=roles["input"])}
            others = [n for n, cell in enumerate(row.cells) if cell and n not in taken]
            return (row, others, roles) if others and max(others) < min(roles.values()) else None
    return None


def is_theory_table(source: Source) -> bool:
    """A list of words may have such headings too, but gives no input several settings."""
    if not (headings := _headings(source)):
        return False
    heading, parameters, roles = headings
    if all(is_reserved(heading.cells[column]) for column in parameters):
        return False
    first: dict[str, list[str]] = {}
    input = ""
    for _, cells in source.below(heading, used=()):
        input, setting = cells[roles["input"]] or input, [cells[column] for column in parameters]
        if ANY in setting or first.setdefault(input, setting) != setting:
            return True
    return False


def _entries(
    source: Source,
    heading: SourceRow,
    parameters: list[int],
    roles: dict[str, int],
    contents: Contents,
) -> Iterator[_Entry]:
    input, width = "", len(heading.cells)
    for line, cells in source.below(heading, {*parameters, *roles.values()}):
        if extra := next(filter(None, cells[width:]), ""):
            remedy = "Put quotes around a cell that holds the separator."
            contents.report(
                "extra-cell", f"'{extra}' stands beyond the last heading.", remedy, line
            )
        input = cells[roles["input"]] = cells[roles["input"]] or input
        if blank := [
            heading.cells[n] for n in (*parameters, roles["input"], roles["output"]) if not cells[n]
        ]:
            remedy = f"Fill it in. For a parameter, {ANY} stands for every value."
            contents.report("blank-form", f"This row has no '{blank[0]}'.", remedy, line)
            continue
        form = cells[roles["hidden"]] if "hidden" in roles else "", cells[roles["output"]]
        yield _Entry(line, [cells[n] for n in parameters], input, form)


def _values(entries: list[_Entry], column: int) -> dict[str, str]:
    """A parameter's values, each as it is first spelled, by its spelling in lower case."""
    values: dict[str, str] = {}
    for entry in entries:
        values.setdefault(entry.values[column].casefold(), entry.values[column])
    values.pop(ANY, None)
    return values


def read_theory_table(source: Source, options: ReadOptions) -> Contents:
    contents, headings = Contents(source.name), _headings(source)
    assert headings is not None
    heading, columns, _ = headings
    entries = list(_entries(source, *headings, contents))
    parameters = {
        unguard_cell(heading.cells[c]): _values(entries, n) for n, c in enumerate(columns)
    }
    if len(parameters) < len(columns):
        contents.report("bad-heading", "Two parameters have one name.", "Rename one.", heading.line)
    for name in (name for name, values in parameters.items() if not values):
        contents.report("bad-heading", f"'{name}' has no values.", "Add rows.", heading.line)
    raise_errors(contents.problems)
    filled: dict[str, dict[tuple[str, ...], _Entry]] = {entry.input: {} for entry in entries}
    size = prod(map(len, parameters.values()))
    if size * len(filled) > MOST_CELLS:
        message = f"{size:,} settings for {len(filled):,} inputs are more than {MOST_CELLS:,} rows."
        raise error("too-large", message, f"Write a Python function. {_IF_WORDS}", source.at())

    def named(setting: tuple[str, ...]) -> str:
        pairs = zip(parameters.items(), setting, strict=True)
        return ", ".join(f"{name} = {values[value]}" for (name, values), value in pairs)

    for entry in entries:
        pairs = zip(entry.values, parameters.values(), strict=True)
        for setting in product(*(every if v == ANY else [v.casefold()] for v, every in pairs)):
            if (first := filled[entry.input].setdefault(setting, entry)).form != entry.form:
                message = f"Line {first.line} has another form of {slashed(entry.input)} "
                message += f"with {named(setting)}."
                contents.report("table-conflict", message, f"Keep one. {_IF_WORDS}", entry.line)
                break
    settings = list(product(*parameters.values()))
    for input, rows in filled.items():
        if missing := size - len(rows):
            gaps = islice(
                (named(setting) for setting in settings if setting not in rows), GAPS_NAMED
            )
            more = f"; and {missing - GAPS_NAMED:,} more" if missing > GAPS_NAMED else ""
            message = f"{slashed(input)} has no output with {'; '.join(gaps)}{more}."
            line = min(entry.line for entry in rows.values())
            contents.report("table-gap", message, f"Add a row for each. {_IF_WORDS}", line)
    raise_errors(contents.problems)
    contents.theory = TableTheory(
        {name: list(values.values()) for name, values in parameters.items()},
        {input: [rows[setting].form for setting in settings] for input, rows in filled.items()},
    )
    return contents
