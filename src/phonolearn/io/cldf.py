"""A CLDF wordlist, as a table with a row for each form (Forkel et al. 2018)."""

import json
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from phonolearn.errors import Location, error
from phonolearn.io.column_names import FEATURE_NAMES, plain
from phonolearn.io.source import Source

_LEXEMES = ("lexeme", "lemma", "cognateset", "entry")
_LINKS = ("url", "tableSchema", "dialect", "dc:source", "@base")
_ROLES = "Add a column Lexeme if Parameter_ID is the cell, or a column Cell if it is the lexeme."


def wordlist_at(path: Path) -> Path | None:
    """The metadata, or a lone forms.csv, if a file or a folder is CLDF."""
    if path.is_dir():
        inside = (path.glob(x) for x in ("*metadata.json", "cldf/*metadata.json", "forms.csv"))
        return next(filter(None, (wordlist_at(x) for own in inside for x in sorted(own))), None)
    if path.suffix.lower() == ".json":
        return path if "cldf.clld.org" in Source.open(path).text else None
    return path if path.name == "forms.csv" and Source.open(path).has(".*Parameter_ID") else None


def _links(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from (own for key in _LINKS if isinstance(own := value.get(key), str))
        value = [*value.values()]
    for own in value if isinstance(value, list) else ():
        yield from _links(own)


def read_wordlist(path: Path) -> Source:
    where = Location(str(path))
    try:
        from pycldf import Dataset
    except ImportError:
        remedy = 'Install the extra: pip install ".[cldf]" in phonolearn\'s folder.'
        raise error("no-extra", "Reading CLDF needs pycldf.", remedy, where) from None
    try:
        described = path.suffix.lower() == ".json"
        # pycldf would fetch whatever an address names.
        for link in _links(json.loads(Source.open(path).text)) if described else ():
            if "://" in link:
                raise ValueError(f"it refers to {link}, and only local files are read")
        dataset = Dataset.from_metadata(path) if described else Dataset.from_data(path)
        terms = ("form", "segments", "parameterReference", "languageReference")
        known = [term for term in terms if ("FormTable", term) in dataset]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Unspecified column")  # such as Lexeme
            rows = [*dataset.iter_rows("FormTable", *known)]
        file = path.parent / str(dataset["FormTable"].url)
        names = _parameters(dataset)
    except (ValueError, KeyError, OSError, TypeError, AttributeError, AssertionError) as fault:
        message = f"This cannot be read as a CLDF wordlist: {fault}."
        raise error("bad-cldf", message, "Check it with `cldf validate`.", where) from None
    return _table(Source(str(file)), rows, names)


def _parameters(dataset: Any) -> dict[str, str]:
    """Their names, unless two have the same."""
    if ("ParameterTable", "name") not in dataset:
        return {}
    names = {x["id"]: x["name"] for x in dataset.iter_rows("ParameterTable", "id", "name")}
    return names if all(names.values()) and len({*names.values()}) == len(names) else {}


def _table(file: Source, rows: list[dict[str, Any]], names: dict[str, str]) -> Source:
    columns = {plain(name): name for row in rows[:1] for name in row}
    if (languages := sorted({str(row.get("languageReference")) for row in rows}))[1:]:
        message = f"These forms are of {len(languages)} languages, such as {languages[0]}."
        raise error("no-paradigms", message, "Keep the rows of one language.", file.at())
    lexeme, cell = (
        next((columns[name] for x in own for name in (x, f"{x} id") if name in columns), "")
        for own in (_LEXEMES, FEATURE_NAMES)
    )
    if not (lexeme or cell):
        message = "This wordlist does not say which forms belong to one paradigm."
        raise error("no-paradigms", message, _ROLES, file.at(1))

    def text(row: dict[str, Any], column: str) -> str:
        value = row.get(column or "parameterReference") or ""
        values = value if isinstance(value, list) else [value]
        return ";".join(str(x if column else names.get(x, x)) for x in values)

    def form(row: dict[str, Any]) -> str:
        """In a segment such as `y/j`, the sound is what follows the slash."""
        segments = (own.rpartition("/")[2] for own in filter(None, row.get("segments") or ()))
        return " ".join(segments) or row["form"] or ""

    grid = [[text(row, lexeme), text(row, cell), form(row)] for row in rows]
    return Source(file.name, grid=[["lexeme", "cell", "form"], *grid])
