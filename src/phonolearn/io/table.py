"""Tables of tableaux or of words: ours, OTSoft's, OT-Help's, maxent.ot's, hgR's, Prickett's,
GLaPL's and OTWorkplace's. They differ only in their headings and in which cells may be blank."""

from collections import defaultdict
from math import isnan

import numpy as np

from phonolearn.data.options import ReadOptions
from phonolearn.data.suggestions import suggest
from phonolearn.data.text import bracketed, slashed
from phonolearn.data.words import Observation
from phonolearn.errors import Location, error
from phonolearn.io.candidates import CandidateList, split_levels
from phonolearn.io.cells import is_number
from phonolearn.io.column_names import ROLES, directness, plain
from phonolearn.io.columns import Columns
from phonolearn.io.headings import Headings, find_headings
from phonolearn.io.source import Source
from phonolearn.io.winners import without_letters
from phonolearn.theories.contents import Contents
from phonolearn.theories.tableaux import Tableaux


def is_table(source: Source) -> bool:
    return find_headings(source) is not None


def read_table(source: Source, options: ReadOptions) -> Contents:
    headings = find_headings(source)
    assert headings is not None
    contents = Contents(source.name, short_names=headings.short_names)
    _check_headings(source, headings, contents)
    columns = Columns(source, headings, contents)
    if source.lossy and not all(
        all(columns.forms[role]) for role in ("input", "overt") if role in columns.roles
    ):
        message = "Some forms are missing. pandas takes forms such as NA and nan for missing."
        remedy = "If there were any, load the table with keep_default_na=False."
        contents.report("missing-values", message, remedy, severity="warning")
    if headings.constraints:
        listed = CandidateList(contents, list(headings.constraints.values()), headings.line)
        _read_tableaux(columns, listed, options)
    else:
        _read_words(columns, headings, contents)
    if columns.tableau_weights:
        _weigh(columns, contents)
    if columns.is_hgr and isinstance(contents.theory, Tableaux) and not contents.observations:
        _refuse_steps(contents.theory)
    return contents


def _check_headings(source: Source, headings: Headings, contents: Contents) -> None:
    line, roles, report = headings.line, headings.roles, contents.report
    if "morphemes" in roles and ("input" in roles or headings.constraints):
        other = headings.cells[roles.get("input", min(headings.constraints, default=0))]
        message = f"A table of words with a 'morphemes' column cannot have the column '{other}'."
        remedy = (
            "Remove it. Tableaux go in a table of their own, and so does a lexicon, with the "
            "columns morpheme and underlying."
        )
        raise error("bad-heading", message, remedy, source.at(line))
    if (top := source.head[0].line) < line:
        report("title", f"What is above line {line} was taken as a title.", "", top, "note")
    if headings.by_position:
        first = ", ".join(f"'{cell}'" for cell in headings.cells[:3])
        message = f"The columns {first} were taken as input, overt form and frequency."
        report("by-position", message, "", line, "warning")
    if (short := headings.short_names) and all(map(is_number, short)):
        message = "This row of numbers, which has no candidate, is not used."
        report("worked", message, "", headings.last_line, "note")
    unused = [headings.cells[n] for n in headings.remarks if plain(headings.cells[n]) != "cand#"]
    if "hidden" in roles and not headings.constraints:
        unused.append(headings.cells[roles["hidden"]])
    for cell in unused:
        report("remarks", f"The column '{cell}' is not used.", "", line, "note")
    for name in (headings.cells[n] for n in headings.prose):
        message = f"The column '{name}' holds words, not violations, and is not used."
        report("remarks", message, suggest(plain(name), ROLES, cutoff=0.7), line, "warning")
    if headings.worked:
        names = ", ".join(f"'{headings.cells[n]}'" for n in headings.worked)
        message = (
            f"These columns look like calculations, not constraints, and are not used: {names}."
        )
        remedy = (
            "To use one as a constraint, begin its name with *; as counts, call it 'frequency'."
        )
        report("worked", message, remedy, line, "warning")
    name = headings.cells[roles["frequency"]] if "frequency" in roles else ""
    if name and not headings.by_position and (len(name) == 1 or " " in plain(name)):
        report("frequency", f"The column '{name}' was taken as the frequency.", "", line, "note")
    for column, name in headings.constraints.items():
        message = f"The column '{name}' was taken as a constraint."
        if plain(name) in ROLES or plain(name) in ROLES["winner"] or directness(name):
            message = f"The column '{name}' repeats the job of another."
            report("bad-heading", message, "Delete one, or rename a constraint.", line)
        elif nearest := suggest(plain(name), sorted(ROLES.keys() - roles.keys()), cutoff=0.85):
            report("bad-heading", message, nearest, line, "warning")
        elif column in headings.doubtful:
            remedy = "If it holds counts, call it 'frequency'; if anything else, 'notes'."
            report("doubtful-column", message, remedy, line, "note")


def _read_words(columns: Columns, headings: Headings, contents: Contents) -> None:
    words = contents.by_morpheme if "morphemes" in headings.roles else contents.observations
    above = ""
    for line, frequency, input, overt, _, item_class, foil in zip(
        columns.lines, columns.frequencies, *columns.forms.values(), strict=True
    ):
        if not (input or overt or frequency > 0):
            continue
        above, overt = input or above, split_levels(overt)[0]
        lacks_input = not above and "input" in columns.roles
        if lacks_input or (frequency > 0 and not overt):
            message = f"This row has no {'input' if lacks_input else 'overt form'}."
            contents.report("blank-form", message, "Fill it in, or delete the row.", line)
            continue
        if not contents.check_one_word("A cell in this row", input + overt, line):
            continue
        if isnan(frequency):
            frequency = float(bool(overt) and "frequency" not in headings.roles)
            if overt and not frequency:
                message = f"{bracketed(overt)} has no frequency, so it counts as never heard."
                contents.report("blank-frequency", message, "Write 0 or more.", line, "warning")
        where = Location(contents.file, line)
        words.append(Observation(above, overt, frequency, item_class, foil or None, where))
    if not words:
        contents.report("no-words", "There is nothing under the headings.", "", headings.line)


def _read_tableaux(columns: Columns, listed: CandidateList, options: ReadOptions) -> None:
    inputs, overts, hiddens, classes, foils = columns.forms.values()
    blank = np.isnan(columns.violations)
    columns.violations[blank] = 0
    unmarked = np.asarray(blank.all(axis=1)).tolist()
    listed.overt, listed.hidden, listed.lines = overts, hiddens, columns.lines
    listed.violations = columns.violations
    rows: list[int] = []
    current, continued, scattered = "", False, True
    for row, (input, frequency) in enumerate(zip(inputs, columns.frequencies, strict=True)):
        if input and (continued or input != current):
            listed.begin(current := input, columns.lines[row])
            rows, continued = listed.blocks[-1].rows, False
        if not overts[row] and hiddens[row] and rows:
            # Prickett's staircase: a row announces the overt form, and its parses follow.
            overts[row] = overts[above := rows[-1]]
            if unmarked[above] and not hiddens[above] and rows.pop() in listed.heard:
                listed.heard[row] = listed.heard.pop(above)
        if overts[row] and current:
            rows.append(row)
            if frequency > 0:
                listed.heard[row] = (frequency, classes[row], foils[row] or None)
            if not input:
                continued, scattered = True, False
        elif overts[row] or hiddens[row] or frequency > 0 or not unmarked[row]:
            message = f"This row has no {'candidate' if current else 'input'}."
            remedy = "Fill it in (∅ for a silent form), or delete the row."
            listed.contents.report("blank-form", message, remedy, columns.lines[row])
    for block in listed.blocks:
        if bare := without_letters(map(overts.__getitem__, block.rows)):
            for row, overt in zip(block.rows, bare, strict=True):
                overts[row] = overt
    listed.finish(hidden=options.hidden, trials=True, scattered=scattered)


def _weigh(columns: Columns, contents: Contents) -> None:
    """In GLaPL the frequencies of a tableau share out its weight, which its first row gives."""
    weights: dict[str, float] = {}
    input = ""
    for stated, weight, line in zip(
        columns.forms["input"], columns.tableau_weights, columns.lines, strict=True
    ):
        input = stated or input
        if not isnan(weight) and weights.setdefault(input, weight) != weight:
            message = (
                f"{slashed(input)} has the weight {weight:g} here, but {weights[input]:g} above."
            )
            contents.report("bad-frequency", message, "Give each input one tab.prob.", line)
    totals = defaultdict[str, float](float)
    for word in (words := contents.observations or contents.by_morpheme):
        totals[word.input] += word.frequency
    for n, word in enumerate(words):
        if word.input not in weights:
            message = f"{slashed(word.input)} has no tab.prob."
            contents.report("bad-frequency", message, "Give it one.", word.where.line)
        elif word.frequency:
            share = word.frequency / totals[word.input]
            words[n] = word._replace(frequency=share * weights[word.input])


def _refuse_steps(tableaux: Tableaux) -> None:
    """hgR's serial tableaux are single steps: their outputs are inputs that lead further."""
    outputs = {name: {*tableaux.overt[tableaux.rows(t)]} for t, name in enumerate(tableaux.names)}
    if not all(name in reached and reached <= outputs.keys() for name, reached in outputs.items()):
        return
    if any(not outputs[form] <= reached for reached in outputs.values() for form in reached):
        message = (
            "These look like the steps of hgR's serial MaxEnt: nothing is heard, and each output "
            "is an input that leads further. Listed tableaux are only read as parallel."
        )
        remedy = (
            "For derivations, write a theory file and use --theory serial. If these tableaux are "
            "parallel, rename the column 'probability' to 'frequency'."
        )
        raise error("serial-tableaux", message, remedy, Location(tableaux.file))
