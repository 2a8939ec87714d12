"""Lists of words with their frequencies or ratings, and the UCLA Phonotactic Learner's files."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import Any, NamedTuple

from phonolearn.data.text import typed
from phonolearn.errors import Location, Problem, error, raise_errors
from phonolearn.induction.phonotactics.alphabet import ListedWord, Script
from phonolearn.io import sheets
from phonolearn.io.cells import Marks, number
from phonolearn.io.column_names import REMARKS, ROLES, ROW_NUMBERS, WORDS, directness, plain
from phonolearn.io.opening import one_sheet, open_source
from phonolearn.io.source import Source, SourceRow
from phonolearn.phonology import ipa
from phonolearn.phonology.segments import decomposed
from phonolearn.theories.contents import Contents

MOST_WORDS = 1_000_000
MOST_JOINED = 3  # letters in one segment
TITLE_ROWS = 8  # further down, a lone `form` or `word` is a word of the list
_FORMS = ("form", "forms", *WORDS, *ROLES["overt"])
_RATING = re.compile(r"\b(?:ratings?|judge?ments?|acceptability)\b")
_MISSING = ("na", "n/a", "nan", "-", "–", "—")


class WordList(NamedTuple):
    name: str
    words: list[ListedWord]
    ratings: dict[str, float]  # the mean of each form
    problems: list[Problem]


class _Numbers(Marks):
    kind, remedy = "bad-number", "Write a plain number."

    def parse(self, text: str) -> float:
        if text.lower() in _MISSING:
            return math.nan
        return number(text.removesuffix("%").strip(), self.source)


def read_words(table: Any, *, rated: bool, sheet: str | None = None) -> WordList:
    """From a path, a data frame or a list of forms.

    Words to score are `rated`: only they have their ratings read, and they have no frequencies.
    """
    listed = isinstance(table, list | tuple) and all(isinstance(form, str) for form in table)
    opened = Source("") if listed else open_source(table)
    if sheet is not None and not sheets.is_workbook(opened):
        message = "The words are not in a workbook."
        raise error("bad-setting", message, "Leave out --sheet.", opened.at())
    if listed:
        name, forms = "the list of words", enumerate(typed(table), 1)
        words = [ListedWord(form, 1.0, Location(name, n)) for n, form in forms]
        return _finished(name, words, {}, [], rated)
    source, problems = one_sheet(opened, sheet, _heading)
    contents, heading = Contents(source.name, problems=problems), _heading(source)
    if heading is None:
        heading = _no_heading(source, contents, rated)
    form, value = _columns(source, heading, contents, rated)
    numbers, words, ratings = _Numbers(source), list[ListedWord](), dict[str, list[float]]()
    for line, cells in _rows(source, heading, (form, form if value is None else value), contents):
        found = 1.0
        if value is not None:
            found = numbers.read(cells[value], line, contents, heading.cells[value])
        if not rated and not found >= 0:
            remedy = "Give every word a number that is 0 or more."
            contents.report("bad-frequency", "The frequency is missing or negative.", remedy, line)
        elif rated and value is not None and not math.isnan(found):
            ratings.setdefault(cells[form], []).append(found)
        words.append(ListedWord(cells[form], 1.0 if rated else found, source.at(line)))
    contents.problems += source.doubts()
    means = {form: fmean(values) for form, values in ratings.items()}
    return _finished(source.name, words, means, contents.problems, rated)


def spaced_segments(heard: WordList) -> tuple[dict[str, Any], list[Problem]]:
    """Where spaces part the segments, `tʃ` or `aɪ` is one, although it has no tie bar."""
    script, forms = Script({}), [word.form.split() for word in heard.words]
    tokens = Counter(x.lstrip("ˈˌ'") for form in forms if form[1:] for x in form)
    letters = {x: len(re.findall(ipa.segment_pattern(), script.inventory.typed(x))) for x in tokens}
    single = sum(count for x, count in tokens.items() if letters[x] == 1)
    joined = sorted(x for x in tokens if 1 < letters[x] <= MOST_JOINED)
    joined = [x for x in joined if ipa.features(decomposed(x))]
    spaced = sum(len(form) > 1 for form in forms)
    if not (joined and 2 * single > tokens.total() and 2 * spaced > len(forms)):
        return {}, []
    message = f"Spaces part the segments, so each of these is one: {' '.join(joined)}."
    remedy = "If one of them is two, put a space in it."
    note = Problem("joined-segments", message, remedy, Location(heard.name), "note")
    return {"more_segments": joined}, [note]


def _finished(
    name: str,
    words: list[ListedWord],
    ratings: dict[str, float],
    problems: list[Problem],
    rated: bool,
) -> WordList:
    raise_errors(problems)
    if unused := [word for word in words if not word.frequency]:
        message = f"Words with a frequency of 0 are not learned from ({len(unused):,} in all)."
        problems.append(Problem("zero-frequency", message, "", unused[0].where, "note"))
    if len(unused) == len(words):
        remedy = "Put one on each line, under the heading `form`."
        raise error("no-data", "There are no words here.", remedy, Location(name))
    words = [word for word in words if word.frequency]
    if rated:  # a form has a row for each person who rated it
        first = {word.form: word for word in reversed(words)}
        words = [word for word in words if first[word.form] is word]
    return WordList(name, words, ratings, problems)


def _heading(source: Source) -> SourceRow | None:
    """A title may have such a word too, so a row of several headings is preferred."""
    named = [
        (row, sum(map(bool, row.cells)), n)
        for n, row in enumerate(source.head)
        if any(plain(cell) in _FORMS for cell in row.cells)
        and not any(re.fullmatch(r"[\d.,]+", cell) for cell in row.cells)
    ]
    found = [row for row, width, _ in named if width > 1]
    return next(iter(found or [row for row, _, n in named if n <= TITLE_ROWS]), None)


def _no_heading(source: Source, contents: Contents, rated: bool) -> SourceRow:
    """As in the UCLA learner's files: a word, and then its frequency or, in a test, any remarks."""
    width = max((n + 1 for row in source.head for n, x in enumerate(row.cells) if x), default=1)
    for line, cells in source.head[:1]:
        message = f"No column is headed `form`, so '{cells[0][:40]}' is read as the first word."
        remedy = "If it is a heading, change it to `form`."
        if rated and width > 1:
            remedy += " The other columns are not used; a column of ratings is headed `rating`."
        contents.report("no-heading", message, remedy, line, "note")
        if not rated and _is_name("".join(cells[1:2])):
            remedy = "Head the column of words `form`, and any column of counts `frequency`."
            raise error("no-heading", "No column is headed `form`.", remedy, source.at(line))
    return SourceRow(
        0, ["form", *(["note"] * (width - 1) if rated else ["frequency"][: width - 1])]
    )


def _is_name(cell: str) -> bool:
    return any(map(str.isalpha, re.sub(r"\d[eE][-+]?\d", "", cell)))


def _columns(
    source: Source, heading: SourceRow, contents: Contents, rated: bool
) -> tuple[int, int | None]:
    """Those of the forms, and of the ratings or frequencies."""
    names = list(map(plain, heading.cells))
    form = names.index(next(name for name in _FORMS if name in names))
    ratings = [n for n, name in enumerate(names) if _RATING.search(name)]
    counts = [n for n, name in enumerate(names) if directness(name) and n not in ratings]
    values, wanted = (ratings, "rating") if rated else (counts, "frequency")
    values = [n for n in values if names[n] == wanted] or values
    if values[1:] or names.count(names[form]) > 1:
        message = f"Several columns could hold the {wanted if values[1:] else 'form'}."
        remedy = f"Head just one `{wanted if values[1:] else 'form'}`."
        raise error("ambiguous-column", message, remedy, source.at(heading.line))
    for n, name in enumerate(names):
        if name and n not in (form, *values) and name not in (*REMARKS, *ROW_NUMBERS):
            message = f"The column '{heading.cells[n]}' is not used."
            remedy = "" if values or n in counts else f"If it is the {wanted}, head it `{wanted}`."
            remedy = "Give ratings with --test." if n in ratings and not rated else remedy
            contents.report("unused-column", message, remedy, heading.line, "note")
    for line, _ in (row for row in source.head[:1] if row.line < heading.line):
        message = f"All above the headings on line {heading.line} is taken for a title."
        contents.report("title", message, "", line, "note")
    return form, next(iter(values), None)


def _rows(
    source: Source, heading: SourceRow, used: tuple[int, int], contents: Contents
) -> Iterator[SourceRow]:
    for count, row in enumerate(source.below(heading, used)):
        if count == MOST_WORDS:
            message = f"There are more than {MOST_WORDS:,} words."
            raise error("too-large", message, "Use a part of them.", source.at(row.line))
        if any(row.cells[len(heading.cells) :]):
            message, remedy = "This row has too many cells.", "Give each column a heading."
            contents.report("ragged-row", message, remedy, row.line)
        elif not row.cells[used[0]]:
            contents.report("no-form", "This row has no word.", "Add one, or remove it.", row.line)
        elif contents.check_one_word("This word", row.cells[used[0]], row.line):
            yield row
