"""Candidates as a file lists them, gathered into tableaux and observations."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from math import gcd
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.text import bracketed, hide, holds, mapping, slashed
from phonolearn.data.words import Observation
from phonolearn.errors import Location, error
from phonolearn.theories.contents import Contents
from phonolearn.theories.tableaux import Tableaux

MOST_CONSTRAINTS = 5_000
MOST_CANDIDATES = 3_000_000
MOST_VIOLATIONS = 60_000_000  # candidates times constraints
ARROW = r"\->"  # Praat's sign between the levels of a candidate


def split_levels(candidate: str) -> tuple[str, str]:
    r"""The overt form and the hidden structure in Praat's `[L1 L] \-> /(L1) L/`."""
    overt, _, hidden = candidate.partition(ARROW)
    return overt.strip(), hidden.strip()


def refuse_large(candidates: int, constraints: int, where: Location) -> None:
    if constraints > MOST_CONSTRAINTS:
        message = f"There are {constraints:,} constraints; the limit is {MOST_CONSTRAINTS:,}."
        raise error("too-large", message, "Use fewer.", where)
    if candidates > (most := min(MOST_CANDIDATES, MOST_VIOLATIONS // max(constraints, 1))):
        message = f"With {constraints:,} constraints the limit is {most:,} rows."
        raise error("too-large", message, "Use fewer.", where)


class Block(NamedTuple):
    """A run of candidates under one input."""

    input: str
    line: int
    rows: list[int]


class CandidateList:
    """Fill in the blocks and the columns, or call `begin` and `add`; then call `finish`."""

    def __init__(self, contents: Contents, constraints: Sequence[str], line: int) -> None:
        self.contents, self.constraints = contents, tuple(constraints)
        self.where = Location(contents.file, line)
        if not constraints:
            raise error("no-constraints", "There are no constraints.", "Add some.", self.where)
        for name, count in Counter(constraints).items():
            if count > 1:
                message = f"{count} constraints are called '{name}'."
                contents.report("duplicate-constraint", message, "Rename or delete one.", line)
        self.blocks: list[Block] = []
        self.overt: list[str] = []
        self.hidden: list[str] = []
        self.lines = array("q")
        self.violations: array[float] | Floats = array("d")
        self.heard: dict[int, tuple[float, str, str | None]] = {}  # frequency, class, foil
        self._equal: dict[int, tuple[int, bool]] = {}  # by observation; see `_observe`

    def begin(self, input: str, line: int) -> None:
        self.blocks.append(Block(input, line, []))

    def add(self, overt: str, hidden: str, marks: list[float], line: int) -> None:
        if (row := len(self.overt)) % 1000 == 0:
            refuse_large(row + 1, len(marks), self.where)
        assert isinstance(self.violations, array)
        self.violations.fromlist(marks)
        self.blocks[-1].rows.append(row)
        self.overt.append(overt)
        self.hidden.append(hidden)
        self.lines.append(line)

    def finish(self, *, hidden: str | None, trials: bool = False, scattered: bool = False) -> None:
        """Put the tableaux and what was heard in the contents.

        With `trials`, a tableau that is repeated whole is pooled. With `scattered`, every row
        names its input, so the rows of a tableau need not be adjacent.
        """
        contents, typed = self.contents, self.overt
        if ARROW in "".join(typed):
            self._split(*zip(*map(split_levels, typed), strict=True))
        if symbols := [*contents.hidden, *(hidden or "")]:
            whole = self.overt
            self._split([hide(form, symbols) for form in whole], whole)
            if hidden and any(holds(form, hidden) for form in whole):
                contents.used.add("hidden")
        self.table = np.asarray(self.violations).reshape(-1, len(self.constraints))
        names, starts, kept, pooled = [], [0], array("q"), []
        for input, blocks in self._by_input().items():
            rows = [*chain.from_iterable(block.rows for block in blocks)]
            if trials and (once := self._pool(rows)):
                rows = once
                pooled.append(input)
            elif len(blocks) > 1 and not scattered:
                rows = blocks[0].rows
                message = f"{slashed(input)} has a tableau already, on line {blocks[0].line}."
                for _, line, _ in blocks[1:]:
                    contents.report("duplicate-tableau", message, "Merge or rename them.", line)
            self._observe(input, filter(self.heard.__contains__, rows), typed)
            names.append(input)
            kept.fromlist(rows)
            starts.append(len(kept))
        if not names:
            contents.report("no-candidates", "There are no candidates.", "Add some tableaux.")
        self._count_equal_parses()
        heard = {word.input for word in contents.observations}
        unheard = [name for name in names if name not in heard]
        if heard and unheard and not any(p.kind == "bad-frequency" for p in contents.problems):
            message = f"Other tableaux have a winner or frequencies, but not {_some(unheard)}."
            remedy = "Mark the form that is heard; with none, a tableau is only predicted."
            line = next(block.line for block in self.blocks if block.input == unheard[0])
            contents.report("no-winner", message, remedy, line, "warning")
        if pooled:
            message = (
                f"Repeated tableaux were pooled, and their frequencies added: {_some(pooled)}."
            )
            contents.report("pooled", message, severity="note")
        if (negative := np.flatnonzero((self.table < 0).any(axis=1))).size:
            message = "A negative violation is a reward: it makes a candidate better."
            remedy = "If these are penalties, leave out the minus signs."
            contents.report("negative", message, remedy, self.lines[negative[0]], "warning")
        contents.theory = Tableaux(
            names=tuple(names),
            starts=np.array(starts, dtype=np.int64),
            overt=[self.overt[row] for row in kept],
            hidden=[self.hidden[row] for row in kept],
            violations=self.table[np.array(kept)],
            constraints=self.constraints,
            file=contents.file,
            lines=np.array(self.lines)[np.array(kept)],
        )

    def _split(self, overt: Sequence[str], structure: Sequence[str]) -> None:
        self.overt = list(overt)
        self.hidden = [label or parse for label, parse in zip(self.hidden, structure, strict=True)]

    def _by_input(self) -> dict[str, list[Block]]:
        blocks: dict[str, list[Block]] = {}
        for block in self.blocks:
            if block.rows:
                blocks.setdefault(block.input, []).append(block)
            else:
                message = f"'{block.input}' has no candidates, and was left out."
                self.contents.report("empty-tableau", message, "", block.line, "warning")
        return blocks

    def _pool(self, rows: list[int]) -> list[int] | None:
        """One copy of a tableau that is listed several times over; otherwise None."""
        for forms in (self.overt, self.hidden):
            if len(set(map(forms.__getitem__, rows))) == len(rows):
                return None
        same: dict[tuple[str, str, bytes], list[int]] = {}
        for row in rows:
            key = (self.overt[row], self.hidden[row], self.table[row].tobytes())
            same.setdefault(key, []).append(row)
        times = gcd(*map(len, same.values()))
        if times == 1:
            for first, *others in same.values():
                if others:
                    form = bracketed(self.overt[first])
                    message = f"{form} is the same as on line {self.lines[first]}."
                    remedy = "Delete one, unless they are different parses."
                    line = self.lines[others[0]]
                    self.contents.report("duplicate-candidate", message, remedy, line, "warning")
            return None
        for copies in same.values():
            if heard := [self.heard.pop(row) for row in copies if row in self.heard]:
                self.heard[copies[0]] = (sum(each[0] for each in heard), *heard[0][1:])
        return sorted(row for copies in same.values() for row in copies[: len(copies) // times])

    def _observe(self, input: str, rows: Iterable[int], typed: list[str]) -> None:
        """A frequency stands on one parse of an overt form, or is the same on each."""
        parses: dict[str, list[int]] = {}
        for row in rows:
            parses.setdefault(self.overt[row], []).append(row)
        for overt, heard in parses.items():
            (frequency, item_class, foil), line = self.heard[heard[0]], self.lines[heard[0]]
            others = [row for row in heard if self.heard[row][0] != frequency]
            # If so, they were typed as rivals, before their structure was hidden.
            apart = len(heard) == 1 or len({typed[row] for row in heard}) == len(heard)
            if heard[1:] and not others:
                self._equal[len(self.contents.observations)] = len(heard), apart
            elif others and apart:
                frequency = sum(self.heard[row][0] for row in heard)
            elif others:
                message = (
                    f"{mapping(input, overt)} has the frequency {self.heard[others[0]][0]:g} here "
                    f"and {frequency:g} on line {line}."
                )
                remedy = "Give it on one parse of the overt form, or the same on each."
                self.contents.report("frequencies-disagree", message, remedy, self.lines[others[0]])
            where = Location(self.contents.file, line)
            observation = Observation(input, overt, frequency, item_class, foil, where)
            self.contents.observations.append(observation)

    def _count_equal_parses(self) -> None:
        """One frequency on several parses is the form's own, repeated; or else each parse's."""
        words, equal = self.contents.observations, self._equal
        if not equal:
            return
        inputs = np.unique([word.input for word in words], return_inverse=True)[1]
        once, added = np.array([[word.frequency for word in words]] * 2)
        added[[*equal]] *= [parses for parses, _ in equal.values()]
        # Winners' marks and shares show which is meant, by making 1 in every tableau.
        repeats, parts = (np.allclose(np.bincount(inputs, f), 1, atol=0.02) for f in (once, added))
        for n, (_, apart) in equal.items():
            if not repeats and (parts or apart):
                words[n] = words[n]._replace(frequency=float(added[n]))
        if not (repeats or parts):
            n, (parses, apart) = next(iter(equal.items()))
            message = (
                f"{parses} parses of {mapping(*words[n][:2])} each have the frequency {once[n]:g}. "
                f"Was the form heard {once[n]:g} or {added[n]:g} times? Here, and wherever this "
                f"recurs, {'they were added' if apart else 'it was counted once'}."
            )
            remedy = "To leave no doubt, give a form's whole frequency on just one of its parses."
            self.contents.report("equal-parses", message, remedy, words[n].where.line, "warning")


def _some(inputs: Sequence[str]) -> str:
    return slashed(inputs[0]) + (f" and {len(inputs) - 1:,} more" if inputs[1:] else "")
