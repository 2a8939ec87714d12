"""The body of a table, column by column: working on whole columns is what makes reading fast."""

import html
import re
import sys
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.files import unguard_cell
from phonolearn.io.candidates import refuse_large
from phonolearn.io.cells import Frequencies, Marks, is_number
from phonolearn.io.headings import Headings
from phonolearn.io.source import Source, is_comment
from phonolearn.io.winners import ANY_MARK, OTHER_SIGN, is_mark, unmarked
from phonolearn.io.worksheets import candidate_rows, has_labels
from phonolearn.theories.contents import Contents

ROWS_AT_ONCE = 200  # few enough to be gone before the garbage collector looks
_SPOILT = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|N/A)")
_FORMS = ("input", "overt", "hidden", "class", "foil")


class Columns:
    """A blank frequency or violation is NaN, and a role with no column is blank throughout."""

    def __init__(self, source: Source, headings: Headings, contents: Contents) -> None:
        self._source, self._headings, self._contents = source, headings, contents
        self.roles = {
            "input" if role == "morphemes" else role: n for role, n in headings.roles.items()
        }
        self._marks, self._counts = Marks(source), Frequencies(source)
        self.is_hgr = {"output", "probability"} <= set(headings.cells)
        self.lines, self.frequencies = array("q"), array("d")
        self.forms: dict[str, list[str]] = {role: [] for role in _FORMS}
        self.tableau_weights = array("d")
        rows, violations = self._body(), [np.empty((0, len(headings.constraints)))]
        width = 1 + max(*headings.roles.values(), *headings.constraints, 0)
        source.refuse_spoilt(headings.line, used={*headings.roles.values(), *headings.constraints})
        if headings.constraints and (headings.worked or has_labels(source)):
            rows = candidate_rows(rows, headings.roles, width, contents)
        while chunk := list(islice(rows, ROWS_AT_ONCE)):
            lines, cells = zip(*chunk, strict=True)
            if max(map(len, cells)) > len(headings.cells):
                cells = tuple(map(self._within, lines, cells, strict=True))
            refuse_large(len(self.lines) + len(lines), len(headings.constraints), source.at())
            columns = list(zip_longest(*cells, fillvalue=""))
            columns += [("",) * len(lines)] * (len(headings.cells) + 1 - len(columns))
            self._read_words(lines, columns)
            violations.append(self._read_violations(lines, columns))
        self.violations = np.concatenate(violations)
        self._drop_total()

    def _drop_total(self) -> None:
        """A last row that is called Total and holds the sum of the frequencies is no form."""
        label = "".join(self.forms["input"][-1:] + self.forms["overt"][-1:]).strip(":")
        counts = self.frequencies
        if label.casefold() in ("total", "sum") and np.isclose(np.nansum(counts[:-1]), counts[-1]):
            message = "This row holds the total, and is not used."
            self._contents.report("worked", message, "", self.lines[-1], "warning")
            del self.lines[-1], counts[-1], self.tableau_weights[-1:]
            for forms in self.forms.values():
                forms.pop()
            self.violations = self.violations[:-1]

    def _body(self) -> Iterator[tuple[int, list[str]]]:
        headings, contents, above = self._headings, self._contents, []
        for line, cells in self._source.split():
            if line <= headings.last_line:
                above += [cells] if line >= headings.line else []
                continue
            if not cells or cells in above:  # headings may be repeated
                continue
            if cells[0][:1] in ("#", "["):
                if cells[0].strip().lower() == "[end of tableaux]":
                    message = "OT-Help's options, from here on, are not used."
                    contents.report("options", message, "", line, "note")
                    return
                if is_comment(cells):
                    continue
            yield line, cells

    def _within(self, line: int, cells: list[str]) -> list[str]:
        width = len(self._headings.cells)
        if extra := next(filter(None, map(self._source.clean, cells[width:])), ""):
            message = f"'{extra}' stands beyond the last heading."
            remedy = "Add a heading, or put quotes around a cell that holds the separator."
            self._contents.report("extra-cell", message, remedy, line)
        return cells[:width]

    def _read_words(self, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> None:
        def column(role: str) -> list[str]:
            return self._source.clean_all(columns[self.roles.get(role, -1)])

        forms, counts = {role: column(role) for role in _FORMS}, column("frequency")
        marked = self._take_marks(forms, lines)
        if "winner" in self.roles:
            winners = self._numbers(column("winner"), lines)
            marked += [row for row, wins in enumerate(winners) if wins > 0]
        for index, heading in enumerate(self._headings.cells):
            if not heading and index not in self.roles.values():
                marked += self._read_unheaded(index, self._source.clean_all(columns[index]), lines)
        for index in self._headings.prose:
            for cell, line in zip(columns[index], lines, strict=True):
                if is_number(cell.strip()) or set(cell.strip()) == {"*"}:
                    name = self._headings.cells[index]
                    message = f"The column '{name}' has words above, but violations here."
                    self._contents.report("bad-violation", message, "Keep to one kind.", line)
        for role, cells in forms.items():
            if "#" in (joined := "".join(cells)):
                self._report_spoilt(cells, lines)
            if "'" in joined and self._headings.guarded:
                cells = list(map(unguard_cell, cells))
            cells = list(map(sys.intern, cells)) if role == "input" else cells  # saves memory
            # hgR prints its results as HTML, so its users write accents as entities.
            self.forms[role] += map(html.unescape, cells) if self.is_hgr else cells
        self.lines.extend(lines)
        frequencies = self._numbers(counts, lines)
        for row in marked:
            if frequencies[row] == 0:
                message = "This candidate is marked as the winner, but its frequency is 0."
                self._contents.report("bad-frequency", message, "Remove one of them.", lines[row])
            frequencies[row] = frequencies[row] if frequencies[row] > 0 else 1
        self.frequencies.fromlist(frequencies)
        if "tableau weight" in self.roles:
            self.tableau_weights.fromlist(self._numbers(column("tableau weight"), lines))

    def _numbers(self, cells: Sequence[str], lines: Sequence[int]) -> list[float]:
        try:
            return list(map(self._counts.__getitem__, cells))
        except ValueError:
            read = self._counts.read
            return [read(*cell, self._contents) for cell in zip(cells, lines, strict=True)]

    def _take_marks(self, forms: dict[str, list[str]], lines: Sequence[int]) -> list[int]:
        """The rows with a winner's mark beside a form, which is taken off it."""
        marked = []
        for role in ("input", "overt", "hidden"):
            cells, joined = forms[role], "".join(forms[role])
            if joined.isascii() and ">" not in joined:  # far quicker than either search
                continue
            for row, cell in enumerate(cells) if ANY_MARK.search(joined) else ():
                if (bare := unmarked(cell)) != cell and (bare or role != "overt"):
                    cells[row] = bare
                    marked.append(row)
            for row, cell in enumerate(cells) if OTHER_SIGN.search(joined) else ():
                if sign := OTHER_SIGN.search(cell):
                    message = f"The sign {sign[0]} was taken as part of the form '{cell}'."
                    remedy = "Mark the form that is heard with ☞, and remove other signs."
                    self._contents.report("other-sign", message, remedy, lines[row], "warning")
        return marked

    def _report_spoilt(self, forms: Sequence[str], lines: Sequence[int]) -> None:
        for form, line in zip(forms, lines, strict=True):
            if _SPOILT.fullmatch(form):
                message = f"A spreadsheet has turned this form into {form}."
                self._contents.report("bad-form", message, "Type it again, after a '.", line)

    def _read_unheaded(self, index: int, cells: list[str], lines: Sequence[int]) -> list[int]:
        """The rows with a winner's mark. The column may also hold letters, or row numbers."""
        for cell, line in zip(cells, lines, strict=True):
            if cell and not (is_mark(cell) or (index == 0 and cell.isdigit())):
                message = f"'{cell}' is in column {index + 1}, which has no heading."
                self._contents.report("extra-cell", message, "Add one, or delete it.", line)
        return [row for row, cell in enumerate(cells) if cell and ANY_MARK.search(cell)]

    def _read_violations(self, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> Floats:
        violations = np.empty((len(lines), len(self._headings.constraints)))
        for k, (index, name) in enumerate(self._headings.constraints.items()):
            try:
                violations[:, k] = np.fromiter(map(self._marks.__getitem__, columns[index]), float)
            except ValueError:
                violations[:, k] = [
                    self._marks.read(cell, line, self._contents, name)
                    for cell, line in zip(columns[index], lines, strict=True)
                ]
        return violations
