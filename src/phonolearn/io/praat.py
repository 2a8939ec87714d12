"""Praat's OTGrammar, PairDistribution and Distributions, alone or in a Collection.

Each may be saved as text, short text or binary.
"""

import re
import struct

from phonolearn.data.options import ReadOptions
from phonolearn.data.text import bracketed, tidy
from phonolearn.data.words import Observation
from phonolearn.errors import InputError, error
from phonolearn.io.candidates import ARROW, CandidateList, split_levels
from phonolearn.io.cells import LARGEST, is_number
from phonolearn.io.sheets import choose
from phonolearn.io.source import Source
from phonolearn.theories.contents import Contents

_BINARY = b"ooBinaryFile"
# Strings and numbers are values; comments, <choices> and other words are passed over.
_TOKEN = re.compile(r'["“]((?:[^"”]|"")*+)["”]|([-+\d][^\s!]*)|!.*|(["“])|[^\s"“]+')


def constraint_name(name: str) -> str:
    r"""A name without Praat's code for small capitals: `P\s{ARSE}` is `PARSE`."""
    return " ".join(re.sub(r"\\s\{([^{}]*)\}", r"\1", name).split())


class _Stream:
    """The values of a file in order. `code` is a value's `struct` type in the binary form."""

    line = 0

    def __init__(self, source: Source) -> None:
        self.source = source

    def fault(self, message: str) -> InputError:
        remedy = "Check the counts and quotation marks above, or save it again from Praat."
        return error("bad-praat", message, remedy, self.source.at(self.line))

    def string(self) -> str:
        raise NotImplementedError

    def kind(self) -> str:
        """The name of an object's class."""
        return self.string()

    def value(self, code: str) -> float:
        raise NotImplementedError

    def number(self, code: str = "d") -> float:
        if not abs(value := self.value(code)) <= LARGEST:
            raise self.fault(f"The number {value} is out of range.")
        return value

    def count(self) -> int:
        if (value := self.number("i")) < 0 or value % 1:
            raise self.fault(f"{value:g} stands where a count should be.")
        return int(value)


class _Text(_Stream):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.tokens = (token for token in _TOKEN.finditer(source.text) if token.lastindex)
        self.line, self.position = 1, 0

    def take(self) -> re.Match[str] | None:
        if token := next(self.tokens, None):
            self.line += self.source.text.count("\n", self.position, token.start())
            self.position = token.start()
        return token

    def _expect(self, group: int, what: str) -> str:
        token = self.take()
        if not token or token.lastindex != group or (group == 2 and not is_number(token[2])):
            found = token[0][:40] if token else "the end of the file"
            raise self.fault(f"Expected {what}, but found {found}.")
        return token[group]

    def string(self) -> str:
        return self._expect(1, "a string in quotes").replace('""', '"').strip()

    def value(self, code: str) -> float:
        return float(self._expect(2, "a number").replace(",", "."))


class _Binary(_Stream):
    position = len(_BINARY)

    def take(self, size: int) -> bytes:
        self.position += size
        if self.position > len(self.source.raw):
            raise self.fault("The file ends too soon.")
        return self.source.raw[self.position - size : self.position]

    def value(self, code: str) -> float:
        return struct.unpack(f">{code}", self.take(struct.calcsize(f">{code}")))[0]

    def kind(self) -> str:
        return self.take(int(self.value("B"))).decode("latin-1")

    def string(self) -> str:
        if (length := int(self.value("H"))) != 0xFFFF:
            return tidy(self.take(length).decode("latin-1")).strip()
        units = bytearray()
        for _ in range(int(self.value("H"))):  # counts code points, so a surrogate pair is one
            units += self.take(2)
            units += self.take(2) if 0xD8 <= units[-2] <= 0xDB else b""
        return tidy(units.decode("utf-16-be", "replace")).strip()


def is_binary(source: Source) -> bool:
    return source.raw.startswith(_BINARY)


def is_text(source: Source) -> bool:
    return source.has(r'(File type *= *)?["“]ooTextFile')


def is_collection(source: Source) -> bool:
    return is_text(source) and source.has(r'.*["“]Collection["”]\s*$')


def read_praat(source: Source, options: ReadOptions) -> Contents:
    stream = _Binary(source) if is_binary(source) else _Text(source)
    if isinstance(stream, _Text):
        stream.string()  # ooTextFile
    if (kind := stream.kind()) == "Collection":
        contents = _read_collection(stream, options)
    else:
        contents = _read_object(stream, kind, options)
    if isinstance(stream, _Text) and (surplus := stream.take()):
        raise stream.fault(f"{surplus[0][:40]} is beyond what the counts announce.")
    return contents


def _read_object(stream: _Stream, kind: str, options: ReadOptions) -> Contents:
    contents = Contents(stream.source.name)
    if kind in ("OTGrammar", "OTGrammar 1", "OTGrammar 2"):
        _read_grammar(stream, contents, options, version=int(kind[10:] or 0))
    elif kind == "PairDistribution":
        for _ in range(stream.count()):
            _observe(stream, contents, stream.string(), stream.string(), stream.number())
    elif kind == "Distributions":
        _read_distributions(stream, contents, options)
    else:
        remedy = "Save just an OTGrammar, a PairDistribution or a Distributions."
        raise error("unknown-format", f"This holds a Praat '{kind}'.", remedy, stream.source.at())
    return contents


def _read_collection(stream: _Stream, options: ReadOptions) -> Contents:
    """Objects that were saved together: a grammar, and what was heard."""
    grammars: list[Contents] = []
    data: list[Contents] = []
    for _ in range(stream.count()):
        kind, _ = stream.kind(), stream.string()
        part = _read_object(stream, kind, options)
        (grammars if part.theory else data).append(part)
    if len(grammars) > 1 or len(data) > 1 or not (grammars or data):
        message = f"This Collection has {len(grammars)} grammars and {len(data)} distributions."
        remedy = "In Praat, select one of each, and save those."
        raise error("bad-praat", message, remedy, stream.source.at())
    contents, *rest = grammars + data
    for part in rest:
        contents.observations = part.observations
        contents.problems += part.problems
        contents.used |= part.used
    return contents


def _observe(stream: _Stream, contents: Contents, input: str, output: str, weight: float) -> None:
    if weight < 0:
        message = f"The frequency of {bracketed(output)} is negative."
        contents.report("bad-frequency", message, "Write 0 or more.", stream.line)
    overt, where = split_levels(output)[0], stream.source.at(stream.line)
    contents.observations.append(Observation(input, overt, max(weight, 0), where=where))


def _read_grammar(stream: _Stream, contents: Contents, options: ReadOptions, version: int) -> None:
    binary = isinstance(stream, _Binary)
    if binary and version >= 1:
        stream.number("b")  # the decision strategy
    if version >= 2:
        stream.number()  # leak
    names = []
    for _ in range(stream.count()):
        names.append(constraint_name(stream.string()))
        contents.initial[names[-1]], *_ = (stream.number() for _ in range(2 + (version >= 2)))
    listed = CandidateList(contents, names, stream.line)
    for _ in names if binary else ():
        stream.count()  # the order by disharmony
    for _ in range(stream.count()):
        higher, lower = stream.count(), stream.count()
        if not (0 < higher <= len(names) and 0 < lower <= len(names)):
            raise stream.fault(f"The fixed ranking {higher} {lower} names no constraint.")
        contents.fixed.append((names[higher - 1], names[lower - 1]))
    for _ in range(stream.count()):
        listed.begin(stream.string(), stream.line)
        for _ in range(stream.count()):
            candidate, line = stream.string(), stream.line
            if binary and stream.count() != len(names):
                raise stream.fault(f"{bracketed(candidate)} has the wrong number of violations.")
            marks = [stream.number("h") for _ in names]
            listed.add(candidate, "", marks, line)
    listed.finish(hidden=options.hidden)


def _read_distributions(stream: _Stream, contents: Contents, options: ReadOptions) -> None:
    labels = None
    if isinstance(stream, _Binary):
        rows, width = stream.count(), stream.count()
        labels = [stream.string() for _ in range(rows)]
        columns = [stream.string() for _ in range(width)]
    else:
        columns = [stream.string() for _ in range(stream.count())]
        rows = stream.count()
    if options.sheet is None and len(columns) != 1:
        message = f"There are {len(columns)} columns of frequencies: {', '.join(columns)}."
        remedy = "Choose one with --sheet, by name or number."
        raise error("which-column", message, remedy, stream.source.at())
    column = choose("column", options.sheet or "1", columns, stream.source)
    contents.used.add("sheet")
    for row in range(rows):
        label = labels[row] if labels else stream.string()
        input, output = split_levels(label) if ARROW in label else ("", label)
        _observe(stream, contents, input, output, [stream.number() for _ in columns][column])
