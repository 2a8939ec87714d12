"""The Hidden Structure Suite's CON and GEN files, which together describe a `Phonology`."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_letters
from typing import Any, NamedTuple

from phonolearn.data.options import ReadOptions
from phonolearn.data.suggestions import unknown
from phonolearn.errors import Location, error
from phonolearn.io.source import Source
from phonolearn.io.suite import EMPTY
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE
from phonolearn.theories.contents import Contents

_FIELDS = {"markedness": 1, "faithfulness": 2, "serialMarkedness": 1}
_EXAMPLES = {
    "markedness": "*VV, a tab, [ia][ia]",
    "faithfulness": "Max, a tab, i,a, a tab, _,_",
    "serialMarkedness": "SM, a tab, *Ti,*VV",
}


class _Part(NamedTuple):
    entries: dict[str, Any]
    places: dict[str, Location]
    segments: list[str]
    key: str = "operations"  # where a GEN goes in the description


def _rows(source: Source, heading: str) -> Iterator[tuple[int, str | None, list[str]]]:
    """Each line's number, and its label if it is a heading, or else its fields."""
    for line, text in source.lines():
        if titled := re.fullmatch(rf'(?i)"?{heading} *:"?(.*)', text):
            yield line, titled[1].strip(' \t"'), []
        elif not text.startswith("# "):
            fields = (field.strip() for field in re.split("\t" if "\t" in text else " +", text))
            # A spreadsheet puts quotes around a field with commas.
            yield line, None, [re.sub(r'^"(.+)"$', r"\1", field) for field in fields if field]


def _items(field: str) -> list[str]:
    return [item.strip() for item in field.split(",")]


def _changes(sources: str, results: str, part: _Part, where: Location) -> list[str]:
    before, after = _items(sources), _items(results)
    if len(before) != len(after) or not all(before + after):
        message = f"'{sources}' and '{results}' cannot be paired off."
        raise error("bad-rule", message, "List equally many, with _ for nothing.", where)
    part.segments.extend(segment for segment in before + after if segment != EMPTY)
    return [f"{a} -> {b}".replace(EMPTY, ABSENT) for a, b in zip(before, after, strict=True)]


def is_con(source: Source) -> bool:
    return source.has(r'"?type *:"?[ \t]*"?\w+"?[ \t]*$')


def read_con(source: Source, options: ReadOptions) -> Contents:
    part, family = _Part({}, {}, []), ""
    for line, heading, fields in _rows(source, "type"):
        where = source.at(line)
        if heading is not None:
            family = next((known for known in _FIELDS if known.lower() == heading.lower()), "")
            if not family:
                raise unknown("constraint type", heading, _FIELDS, where)
            continue
        if not family or len(fields) != 1 + _FIELDS[family]:
            remedy = f"Write as in: {_EXAMPLES.get(family, 'type:, a tab, markedness')}"
            raise error("bad-line", "This line cannot be read.", remedy, where)
        name = fields[0]
        if name in part.entries:
            raise error("duplicate-constraint", f"'{name}' is listed twice.", "Rename one.", where)
        part.places[name] = where
        if family == "markedness":
            part.entries[name] = {"regex": fields[1]}
            part.segments.extend(filter(str.isalpha, fields[1]))
        elif family == "faithfulness":
            part.entries[name] = {"faithfulness": _changes(fields[1], fields[2], part, where)}
        else:
            part.entries[name] = {"serial_markedness": _items(fields[1])}
    return Contents(source.name, parts={"CON": part})


def is_gen(source: Source) -> bool:
    return source.has(r'"?function *:')


def read_gen(source: Source, options: ReadOptions) -> Contents:
    part, function = _Part({}, {}, []), None
    for line, heading, fields in _rows(source, "function"):
        where = source.at(line)
        if heading is not None:
            function = heading
        elif function is None or len(fields) != 2:
            remedy = "Under a line such as 'function: voicing', write: t, a tab, d"
            raise error("bad-line", "This line cannot be read.", remedy, where)
        else:
            name = f"{function} ({' → '.join(fields)})".strip()
            part.entries[name] = _changes(fields[0], fields[1], part, where)
            part.places[name] = where
    if not part.entries:
        raise error("bad-rule", "There are no operations.", "List some.", source.at())
    return Contents(source.name, parts={"GEN": part})


def is_listed_gen(source: Source) -> bool:
    """Prickett's GEN for Stratal OT: each input, a tab, and its candidates, itself among them."""
    rows = [cells for _, cells in source.head[:5]] if source.separator == "\t" else []
    listed = all(cells[1:] and cells[0] and cells[0] in _items(cells[1]) for cells in rows)
    return listed and any("," in cells[1] for cells in rows)


def read_listed_gen(source: Source, options: ReadOptions) -> Contents:
    part = _Part({}, {}, [])
    for line, cells in source.rows():
        input, listed, *others = [*cells, ""]
        if not listed or any(others):
            remedy = "Write an input, a tab, and its candidates with commas between them."
            raise error("bad-line", "This line cannot be read.", remedy, source.at(line))
        forms = [form.replace(EMPTY, ABSENT) for form in (input, *_items(listed))]
        if set(part.entries.setdefault(forms[0], forms[1:])) != set(forms[1:]):
            message = f"'{input}' has other candidates on line {part.places[forms[0]].line}."
            raise error("bad-rule", message, "Keep one list.", source.at(line))
        part.places[forms[0]] = source.at(line)
        part.segments.extend("".join(forms).replace(ABSENT, ""))
    return Contents(source.name, parts={"GEN": part._replace(key="candidates")})


def joined(files: Sequence[Contents]) -> Contents | None:
    """If there is a CON and a GEN, the CON's contents, with both written as in a theory file."""
    halves = {name: [file for file in files if name in file.parts] for name in ("CON", "GEN")}
    if not any(halves.values()):
        return None
    for name, found in halves.items():
        if len(found) != 1:
            where = Location((halves["CON"] + halves["GEN"])[0].file)
            message = (
                f"A theory takes one CON and one GEN file, but there are {len(found)} {name}s."
            )
            raise error("half-a-theory", message, "Give one of each.", where)
    (con_file,), (gen_file,) = halves.values()
    con, gen = con_file.parts["CON"], gen_file.parts["GEN"]
    # These files declare no segments. Any letter may be one, so that novel words can be predicted.
    forms = [form for file in files for word in file.observations for form in word[:2]]
    forms += [word.overt for file in files for word in file.by_morpheme]
    for morpheme in (morpheme for file in files for morpheme in file.morphemes):
        forms += morpheme.table.values() or [filler for slot in morpheme.slots for filler in slot]
    letters = set("".join("".join(forms).split()) + ascii_letters) - {BOUNDARY, EDGE, EMPTY, ABSENT}
    con_file.written = {
        "framework": "serial" if gen.key == "operations" else "stratal",
        "segments": sorted({*letters, *con.segments, *gen.segments}),
        gen.key: gen.entries,
        "constraints": con.entries,
    }

    def find(*keys: str) -> Location:
        places = gen.places if keys[0] == gen.key else con.places
        return places.get(keys[-1], Location(con_file.file))

    con_file.find = find
    return con_file
