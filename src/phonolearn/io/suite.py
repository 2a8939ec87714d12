"""The Hidden Structure Suite's grammar, distribution and UR files, which go line by line."""

import re
from contextlib import suppress
from math import prod

from phonolearn.data.options import ReadOptions
from phonolearn.data.text import bracketed
from phonolearn.data.words import Observation
from phonolearn.errors import InputError
from phonolearn.io import praat
from phonolearn.io.candidates import ARROW, CandidateList
from phonolearn.io.cells import Frequencies, Marks, number
from phonolearn.io.headings import find_headings
from phonolearn.io.source import Source
from phonolearn.phonology.forms import BOUNDARY
from phonolearn.theories.contents import Contents
from phonolearn.theories.lexicon import Morpheme

EMPTY = "_"

_STRING = r'["“”„]((?:[^"“”\n]++|""|["“”](?![\s!"“”]|[-\d]|$))*+)["“”]'
_ENTRY = re.compile(rf"(constraint|input|candidate)\s*+\[[\s\d]*+\][\s:]*+{_STRING}(.*)", re.I)
_VIOLATIONS = re.compile(r"([-+−\d.,*!\seE]*(?<![eE])(?!\S)|)(.*)")
_COUNT = re.compile(r"(\d{1,9})\s+(constraint|fixed ranking|tableau|pair|morph)[sx]?\b", re.I)
_PAIR = re.compile(rf"{_STRING}\s+{_STRING}\s+(\S+)(?:\s+(\d+(?:, ?\d+)*)\s+(.+)|\s*!.*)?")
_PREAMBLE = re.compile(
    r'File type|Object class|["“]?(ooTextFile|PairDistribution|OTGrammar)|Description:'
    r"|<\w+>|decisionStrategy|leak\b|\S+\s*! leak|[!#]|//|/\*",
    re.I,
)


class _Lines:
    """What the three files share: counts to be checked, and lines that fit no pattern."""

    def __init__(self, source: Source) -> None:
        self.contents = Contents(source.name)
        self.stated: dict[str, tuple[int, int]] = {}

    def other(self, line: int, text: str, example: str) -> None:
        if count := _COUNT.match(text):
            self.stated[count[2].lower()] = (int(count[1]), line)
        elif not _PREAMBLE.match(text):
            data = re.match(r'["“”\d]|(constraint|input|candidate|ur|morph)\b', text, re.I)
            message = f"'{text[:60]}' " + ("cannot be read." if data else "was passed over.")
            remedy = f"A line of data looks like: {example}"
            self.contents.report("bad-line", message, remedy, line, "error" if data else "warning")

    def check(self, found: dict[str, int]) -> Contents:
        for what, (stated, line) in self.stated.items():
            self.contents.check_count(f"{what}s", stated, found.get(what, 0), line)
        return self.contents


def is_grammar(source: Source) -> bool:
    return source.has(r'constraint *\[[ \d]*\][\s:]*["“”„]')


def read_grammar(source: Source, options: ReadOptions) -> Contents:
    """Praat's text is usually laid out the same way; where it is not, it is read by tokens."""
    contents = _read_grammar_lines(source, options)
    if praat.is_text(source) and any(p.kind in ("bad-line", "count") for p in contents.problems):
        with suppress(InputError):
            return praat.read_praat(source, options)
    return contents


def _read_grammar_lines(source: Source, options: ReadOptions) -> Contents:
    lines = _Lines(source)
    contents, listed, marks = lines.contents, None, Marks()
    names: list[str] = []
    announced: list[str] = []
    for line, text in source.lines():
        entry = _ENTRY.match(text)
        kind, form, rest = entry.groups() if entry else ("", "", "")
        kind, form = kind.lower(), form.replace('""', '"').strip()
        if kind == "candidate" and listed:
            _add_candidate(listed, marks, form, rest, line)
        elif kind == "input" and names:
            listed = listed or CandidateList(contents, names, line)
            listed.begin(form, line)
            announced.append([*rest.split(), ""][0])
        elif kind == "constraint" and not listed:
            names.append(praat.constraint_name(form))
            with suppress(IndexError):
                try:
                    contents.initial[names[-1]] = number(rest.partition("!")[0].split()[0])
                except ValueError as fault:
                    message = f"The ranking value of '{form}' {fault}."
                    contents.report("bad-line", message, "Write one such as 100.", line)
        elif text.lower().startswith("structure symbols:"):
            contents.hidden = text.partition(":")[2].split()
        elif (pair := re.fullmatch(r"(\d{1,9})\s+(\d{1,9})\s*(?:!.*)?", text)) and all(
            0 < int(index) <= len(names) for index in pair.groups()
        ):
            contents.fixed.append((names[int(pair[1]) - 1], names[int(pair[2]) - 1]))
        else:
            lines.other(line, text, 'candidate [1]: "pa" 0 1 0')
    if not listed:
        contents.report("count", "There are no tableaux.", 'Begin each with: input [1]: "pat" 2')
        return contents
    for (_, line, rows), stated in zip(listed.blocks, announced, strict=True):
        if re.fullmatch(r"\d{1,9}", stated):
            contents.check_count("candidates", int(stated), len(rows), line)
    listed.finish(hidden=options.hidden)
    fixed = len(contents.fixed)
    return lines.check(
        {"constraint": len(names), "fixed ranking": fixed, "tableau": len(announced)}
    )


def _add_candidate(listed: CandidateList, marks: Marks, form: str, rest: str, line: int) -> None:
    """After its violations a candidate may have its parse, and a comment."""
    names = listed.constraints
    parts = _VIOLATIONS.match(rest.partition(" !")[0])
    assert parts is not None
    cells, parse = parts[1].split(), parts[2].strip().strip('"“”').replace('""', '"')
    if len(cells) != len(names):
        message = f"{bracketed(form)} has {len(cells)} violations for {len(names)} constraints."
        listed.contents.report("count", message, "Give one number for each.", line)
        cells = (cells + ["0"] * len(names))[: len(names)]
    try:
        values = list(map(marks.__getitem__, cells))
    except ValueError:
        named = zip(cells, names, strict=True)
        values = [marks.read(cell, line, listed.contents, name) for cell, name in named]
    listed.add(form, "" if ARROW in form else parse, values, line)


def is_distribution(source: Source) -> bool:
    counted = source.has(r"\d++\s++pairs\b")
    five = source.has(rf"{_STRING}[ \t]++{_STRING}[ \t]++\S++[ \t]++\d[\d,]*+[ \t]++\S")
    if praat.is_text(source) and source.has('.*"PairDistribution'):
        return five  # Praat's own lacks the last two fields
    # A table of tableaux from R has rows of the same shape.
    return counted or (five and not find_headings(source))


def read_distribution(source: Source, options: ReadOptions) -> Contents:
    lines, frequencies = _Lines(source), Frequencies()
    contents = lines.contents
    for line, text in source.lines():
        if not (pair := _PAIR.fullmatch(text)):
            lines.other(line, text, '"x" "pa" 10 1 pat')
            continue
        first, overt = (form.replace('""', '"').strip() for form in pair.groups()[:2])
        frequency = frequencies.read(pair[3].strip('"“”') or "?", line, contents)
        word = Observation(pair[5] or first, overt, frequency, where=source.at(line))
        contents.observations.append(word)
        morphemes = re.sub(", ?", BOUNDARY, pair[4] or first)
        contents.by_morpheme.append(word._replace(input=morphemes))
    if not contents.observations:
        contents.report("no-words", "There are no pairs.", "List some.")
    return lines.check({"pair": len(contents.observations)})


def is_lexicon(source: Source) -> bool:
    return source.has(r"UR *\[\d*\]")


def read_lexicon(source: Source, options: ReadOptions) -> Contents:
    lines = _Lines(source)
    morphs: list[tuple[str, int, list[tuple[str, str]]]] = []
    for line, text in source.lines():
        if morph := re.fullmatch(r"morph\s+(\d+)", text, re.I):
            morphs.append((morph[1], line, []))
        elif morphs and (ur := re.fullmatch(r"UR *\[\d*\]:?\s*(\S+)((?:\s+\d+)*+)", text, re.I)):
            morphs[-1][2].append((" ".join(ur[2].split()), ur[1].replace(EMPTY, "")))
        else:
            lines.other(line, text, "UR [1]: pa 0 1")
    for name, line, forms in morphs:
        table, settings = dict(forms), [values.split() for values, _ in forms]
        slots = tuple(tuple(sorted(set(values))) for values in zip(*settings, strict=False))
        complete = len(forms) == len(table) == prod(map(len, slots))
        if len({form for _, form in forms}) == 1:
            lines.contents.morphemes.append(Morpheme(name, ((forms[0][1],),)))
        elif complete and len(set(map(len, settings))) == 1:
            lines.contents.morphemes.append(Morpheme(name, slots, table))
        else:
            message = f"Morph {name} does not have one form for each setting of its features."
            lines.contents.report("bad-morph", message, "List each setting once.", line)
    return lines.check({"morph": len(morphs)})
