"""A table of morphemes and their possible underlying forms, one form or description to a row."""

from phonolearn.data.options import ReadOptions
from phonolearn.data.suggestions import near_names
from phonolearn.errors import InputError
from phonolearn.io.column_names import REMARKS, ROLES, plain
from phonolearn.io.source import Source, SourceRow
from phonolearn.theories.contents import Contents
from phonolearn.theories.lexicon import Morpheme

_FORMS = ("underlying", "underlying form", "underlying forms", "ur", "urs")


def _heading(source: Source) -> SourceRow | None:
    for row in source.head:
        names = set(map(plain, row.cells))
        if "morpheme" in names and names & {*_FORMS} and names.isdisjoint(ROLES["overt"]):
            return row
    return None


def is_lexicon_table(source: Source) -> bool:
    return _heading(source) is not None


def read_lexicon_table(source: Source, options: ReadOptions) -> Contents:
    contents, heading = Contents(source.name), _heading(source)
    assert heading is not None
    names = list(map(plain, heading.cells))
    columns = names.index("morpheme"), next(n for n, name in enumerate(names) if name in _FORMS)
    for n, name in enumerate(names):
        if name and n not in columns and name not in REMARKS:
            message = f"The column '{heading.cells[n]}' is not used."
            contents.report("unused-column", message, "", heading.line, "warning")
    listed: dict[str, tuple[int, list[str]]] = {}
    name = ""
    for line, cells in source.below(heading, columns):
        stated, form = (cells[column] for column in columns)
        name = stated or name  # as in tableaux, a blank continues the entry above
        if any(cells[len(names) :]) or form.count("{") != form.count("}"):
            message = "This row has more cells than there are headings, or a brace left open."
            contents.report("bad-lexicon", message, 'Quote a form with commas: "kæ{t,d}".', line)
        elif not (name and form):
            message = "This row lacks a morpheme or an underlying form."
            contents.report("bad-lexicon", message, "Write ∅ for a form with no segments.", line)
        else:
            listed.setdefault(name, (line, []))[1].append(form)
    places = {name: source.at(line) for name, (line, _) in listed.items()}
    contents.problems += near_names("morphemes", places, fold=True)
    for name, (line, forms) in listed.items():
        try:
            contents.morphemes.append(Morpheme.described(name, list(dict.fromkeys(forms))))
        except InputError as fault:
            for problem in fault.problems:
                contents.report(problem.kind, problem.message, problem.remedy, line)
    if not listed:
        contents.report("bad-lexicon", "There are no morphemes.", "List them.", heading.line)
    return contents
