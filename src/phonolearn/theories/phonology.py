"""A theory defined by GEN and CON, as parallel OT, Harmonic Serialism or Stratal OT."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from itertools import compress
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.problems import Problem, error, unknown
from phonolearn.inference.theory import Contest, State, Theory
from phonolearn.phonology import description as check
from phonolearn.phonology.constraints import FAITHFULNESS, Definition, History, markedness
from phonolearn.phonology.description import Finder, entry, no_file, section
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE, Morph
from phonolearn.phonology.operations import (
    MOST_CANDIDATES,
    Operation,
    Rule,
    candidates,
    origins,
    read_rule,
    settled,
)
from phonolearn.phonology.patterns import (
    ANY_TAG,
    BETWEEN_CANDIDATES,
    BOUNDARY_CELL,
    EDGE_CELL,
    UNTAGGED,
    WIDTH,
    Notation,
)
from phonolearn.phonology.segments import Inventory

FRAMEWORKS = {"parallel": "parallel OT", "serial": "Harmonic Serialism", "stratal": "Stratal OT"}
KEYS = (
    *("framework", "strata", "affixes", "segments", "classes", "features"),
    *("operations", "candidates", "max_changes", "forbidden", "constraints", "use_constraints"),
)
MOST_STRATA = 20
LONGEST_FORM = 200


class _Stage(NamedTuple):
    """The input to a tableau. Words share a tableau when they agree in all of this."""

    form: str  # cells, edges included
    stratum: int = 0
    progress: tuple[History, ...] = ()  # of each serial markedness constraint
    affixes: tuple[tuple[str, str], ...] = ()  # cells to add at each end, at each later stratum


class Phonology(Theory):
    """`description` has the keys of a theory file (docs/theories.md); `find` gives their lines."""

    kind = "phonology"

    def __init__(self, description: Mapping[str, Any], find: Finder = no_file) -> None:
        for key in description:
            if key not in KEYS:
                raise unknown("key", key, KEYS, find(key))
        self.description = deepcopy(dict(description))
        self.problems: list[Problem] = []
        """Warnings about entries that this framework has no use for."""
        self._read_framework(find)
        self.inventory = Inventory(description, find)
        self._notation = Notation(self.inventory)
        self._read_gen(find)
        self._read_con(find)
        # Where nothing can see a boundary, /ab+c/ and /a+bc/ share their tableau.
        self._boundary = BOUNDARY_CELL if self._notation.saw_boundary else ""

    def _leave_out(self, find: Finder, *keys: str) -> None:
        message = f"'{keys[-1]}' has no meaning in {self.title} and is left out."
        self.problems.append(Problem("left-out", message, "", find(*keys), "warning"))

    def _read_framework(self, find: Finder) -> None:
        with entry(find, "framework"):
            self.framework = check.text(self.description.get("framework", "parallel"))
            if self.framework not in FRAMEWORKS:
                raise unknown("framework", self.framework, FRAMEWORKS)
        self.title = FRAMEWORKS[self.framework]
        self._joins_at: dict[str, int] = {}
        if self.framework != "stratal":
            for key in ("strata", "affixes"):
                if key in self.description:
                    self._leave_out(find, key)
            return
        with entry(find, "strata"):
            strata = self.description.get("strata", ["stem", "word"])
            if not isinstance(strata, list | str):
                strata = [f"stratum {n + 1}" for n in range(check.count(strata, MOST_STRATA))]
            self.strata = tuple(check.names(strata))
            if check.count(len(self.strata), MOST_STRATA) > len(set(self.strata)):
                raise error("bad-value", "Two strata have one name.", "Rename one.")
        for stratum, affixes in section(self.description, "affixes", find).items():
            with entry(find, "affixes", stratum):
                if stratum not in self.strata:
                    raise unknown("stratum", stratum, self.strata)
                self._joins_at |= dict.fromkeys(check.names(affixes), self.strata.index(stratum))

    def _read_gen(self, find: Finder) -> None:
        self.rules: list[Rule] = []
        self._operations = []
        for name, rules in section(self.description, "operations", find).items():
            with entry(find, "operations", name):
                for rule in check.texts(rules):
                    self.rules.append(read_rule(rule, self._notation, minimal=True))
                    self._operations.append(Operation(name, self.rules[-1], self._notation))
        self._listed: dict[str, list[list[str]]] = {}
        for input, forms in section(self.description, "candidates", find).items():
            with entry(find, "candidates", input):
                self._list(input, check.names(forms))
        with entry(find, "max_changes"):
            most = check.count(self.description.get("max_changes", LONGEST_FORM), LONGEST_FORM)
        self._most_changes = 1 if self.framework == "serial" else most
        with entry(find, "forbidden"):
            patterns = self.description.get("forbidden")
            self._forbidden = (
                markedness("forbidden", patterns, self._notation) if patterns else None
            )

    def _list(self, input: str, forms: Sequence[str]) -> None:
        """A listed candidate has a segment, or ∅, for each segment of its input."""
        if self._operations:
            raise error("bad-value", "GEN has operations too.", "Keep one of the two.")
        own, codes = self.inventory.split(input), self._notation.codes
        listed = self._listed["".join(codes[segment] for segment in own)] = []
        for form in dict.fromkeys([input, *forms]):
            pieces = map(self.inventory.split, form.split(ABSENT))
            segments = [segment for piece in pieces for segment in (*piece, ABSENT)][:-1]
            if len(segments) != len(own):
                message = f"'{form}' does not have one segment for each of the input's."
                raise error("bad-value", message, f"Write {ABSENT} for one that is deleted.")
            listed.append([codes[segment] for segment in segments])
            self.rules += [Rule({a: [b]}) for a, b in zip(own, segments, strict=True) if a != b]

    def _listed_for(self, state: _Stage) -> list[str]:
        form = state.form
        sites = [n for n in range(2, len(form), WIDTH) if form[n] not in EDGE + BOUNDARY]
        if not (listed := self._listed.get("".join(form[site] for site in sites))):
            message = f"GEN lists no candidates for {self._name(state)}."
            raise error("no-tableau", message, "Add them.")
        changes = (dict(zip(sites, codes, strict=True)) for codes in listed)
        return ["".join(new.get(n, old) for n, old in enumerate(form)) for new in changes]

    def _read_con(self, find: Finder) -> None:
        definitions: dict[str, Definition] = {}
        for name, value in section(self.description, "constraints", find).items():
            with entry(find, "constraints", name):
                definitions[name] = Definition.read(value, definitions)
        # Morphemes that the same constraints are indexed to get the same tag.
        indices = defaultdict[str, tuple[str, ...]](tuple)
        for name, definition in definitions.items():
            for morpheme in definition.morphemes:
                indices[morpheme] += (name,)
        tag_of = {key: chr(ord(UNTAGGED) + n) for n, key in enumerate(indices.values(), 1)}
        self._tags = {morpheme: tag_of[key] for morpheme, key in indices.items()}
        # Marks that depend on the input but not on a change could keep a derivation going for ever.
        meaningless = "two_level" if self.framework == "serial" else "serial_markedness"
        self._counters, self._orderings = {}, {}
        for name, definition in definitions.items():
            with entry(find, "constraints", name):
                tags = "".join(sorted({self._tags[morpheme] for morpheme in definition.morphemes}))
                if definition.type == meaningless:
                    self._leave_out(find, "constraints", name)
                elif definition.type == "serial_markedness":
                    self._orderings[name] = definition.ordering(definitions)
                else:
                    indexed_to = f"[{tags}]" if tags else ANY_TAG
                    self._counters[name] = definition.counter(name, self._notation, indexed_to)
        self.constraints = tuple(n for n, d in definitions.items() if d.type != meaningless)
        if "use_constraints" in self.description:
            with entry(find, "use_constraints"):
                self.constraints = self._chosen(check.texts(self.description["use_constraints"]))
        self._faithfulness = tuple(
            n for n in self.constraints if definitions[n].type in FAITHFULNESS
        )
        # Whether the reason for every change can be seen in the surface form alone.
        self._transparent = self.framework == "parallel" and not any(
            d.type == "two_level" or (d.morphemes and d.type not in FAITHFULNESS)
            for d in definitions.values()
        )
        if not self.constraints:
            remedy = "List them under [constraints]."
            raise error("no-constraints", "There are no constraints.", remedy, find("constraints"))

    def _chosen(self, names: Sequence[str]) -> tuple[str, ...]:
        for name in names:
            if name not in self.constraints:
                raise unknown("constraint", name, self.constraints)
        return tuple(dict.fromkeys(names))

    def with_constraints(self, constraints: Sequence[str]) -> "Phonology":
        return Phonology(self.description | {"use_constraints": list(self._chosen(constraints))})

    @property
    def faithfulness(self) -> tuple[str, ...]:
        return self._faithfulness

    @property
    def named_morphemes(self) -> tuple[str, ...]:
        """The morphemes that indexed constraints and `affixes` speak of."""
        return (*self._tags, *self._joins_at)

    def start(self, input: str) -> State:
        forms = [form.strip() for form in self.inventory.bare(input).split(BOUNDARY)]
        return self.start_from([Morph(form, form) for form in forms])

    def start_from(self, morphs: Sequence[Morph]) -> State:
        cells = [
            self._notation.cells(m.underlying, self._tags.get(m.name, UNTAGGED)) for m in morphs
        ]
        if sum(map(len, cells)) > LONGEST_FORM * WIDTH:
            word = BOUNDARY.join(morph.underlying for morph in morphs)
            message = f"/{word[:LONGEST_FORM]}.../ has more than {LONGEST_FORM} segments."
            raise error("too-large", message, "Leave this word out.")
        first, last = 0, len(morphs)
        affixes: list[tuple[str, str]] = []
        # From the last stratum back, peel off the outer morphemes that join there.
        for stratum in range(len(self.strata) - 1, 0, -1) if self._joins_at else ():
            earlier = [n for n, m in enumerate(morphs) if self._joins_at.get(m.name, 0) < stratum]
            start, end = (earlier[0], earlier[-1] + 1) if earlier else (first, last)
            prefixes = "".join(piece + self._boundary for piece in cells[first:start])
            suffixes = "".join(self._boundary + piece for piece in cells[end:last])
            first, last, affixes = start, end, [(prefixes, suffixes), *affixes]
        form = EDGE_CELL + self._boundary.join(cells[first:last]) + EDGE_CELL
        return _Stage(form, 0, (History(),) * len(self._orderings), tuple(affixes))

    def step(self, state: _Stage) -> Contest:
        rows = self._candidates(state)
        tableau = BETWEEN_CANDIDATES.join(rows)
        marks = {name: counter.marks(tableau) for name, counter in self._counters.items()}
        forms = self._notation.spell(tableau).split("\n")
        if self.framework == "serial":
            return self._serial_step(state, rows, forms, marks)
        successors: Sequence[State] = forms
        if state.stratum + 1 < len(self.strata):
            before, after = state.affixes[0] if state.affixes else ("", "")
            words = (
                EDGE_CELL + before + settled(r[WIDTH:-WIDTH]) + after + EDGE_CELL for r in rows
            )
            successors = [_Stage(word, state.stratum + 1, (), state.affixes[1:]) for word in words]
        labels = [form or ABSENT for form in forms] if len(self.strata) > 1 else [""] * len(rows)
        return _distinct(Contest(state.stratum, self._violations(marks), labels, successors))

    def _violations(self, marks: Mapping[str, Sequence[int]]) -> Floats:
        return np.array([marks[name] for name in self.constraints], float).T.copy()

    def _candidates(self, state: _Stage) -> list[str]:
        serial = self.framework == "serial"
        rows = (
            self._listed_for(state)
            if self._listed
            else candidates(
                state.form, self._operations, most_changes=self._most_changes, chain=not serial
            )
        )
        if rows is None:
            message = f"{self._name(state)} has more than {MOST_CANDIDATES:,} candidates."
            remedy = "Give the operations contexts, or set `max_changes`."
            raise error("too-large", message, remedy)
        if self._forbidden:
            allowed = [not n for n in self._forbidden.marks(BETWEEN_CANDIDATES.join(rows))]
            allowed[0] |= serial  # a derivation must be able to stop
            rows = list(compress(rows, allowed))
        if not rows:
            message = f"Every candidate for {self._name(state)} is forbidden."
            raise error("no-tableau", message, "Add an operation, or forbid less.")
        return rows

    def _name(self, state: _Stage) -> str:
        stratum = self.strata[state.stratum]
        return f"/{self._notation.spell(state.form)}/" + (f" ({stratum})" if stratum else "")

    def _serial_step(
        self, state: _Stage, rows: list[str], forms: list[str], marks: dict[str, list[int]]
    ) -> Contest:
        histories = []
        for row in range(len(rows)):
            improved = frozenset(name for name, n in marks.items() if n[row] < n[0])
            so_far = zip(self._orderings.values(), state.progress, strict=True)
            histories.append(tuple(ordering.after(p, improved) for ordering, p in so_far))
        for n, (name, ordering) in enumerate(self._orderings.items()):
            marks[name] = [ordering.violated(history[n]) for history in histories]
        violations = self._violations(marks)
        # A change that improves nothing can at best tie with the unchanged form, which wins ties.
        # So each step lowers the ranked marks, and every derivation ends.
        changes = np.flatnonzero((violations < violations[0]).any(axis=1)).tolist()
        labels = ["", *(forms[row] or ABSENT for row in changes)]
        successors = [forms[0], *(_Stage(settled(rows[row]), 0, histories[row]) for row in changes)]
        return _distinct(Contest(0, violations[[0, *changes]], labels, successors))

    def spell(self, input: str, overt: str) -> str:
        typed = "".join(self.inventory.bare(overt).replace(BOUNDARY, "").split())
        return normalize("NFC", typed.replace(ABSENT, ""))

    def sources(self, morphs: Sequence[str]) -> list[list[list[str]]]:
        """For each segment of each morph of a surface word: itself, then whatever else could
        surface as it in that place ("" if it could be inserted)."""
        cells = [self._notation.cells(morph, UNTAGGED) for morph in morphs]
        form = EDGE_CELL + BOUNDARY_CELL.join(cells) + EDGE_CELL
        possible = list(origins(form, self._operations))
        unrepaired = [settled(form[: site + 2] + c + form[site + WIDTH :]) for site, c in possible]
        others = defaultdict(list)
        for site, code in compress(possible, self._worse(form, unrepaired)):
            others[site].append(code)
        found: list[list[list[str]]] = [[]]
        for site in range(WIDTH, len(form) - WIDTH, WIDTH):
            if form.startswith(BOUNDARY_CELL, site):
                found.append([])
            else:
                codes = [form[site + 1], *others[site]]
                found[-1].append([self._notation.spell(UNTAGGED + code * 2) for code in codes])
        return found

    def _worse(self, form: str, others: Sequence[str]) -> list[bool]:
        """Whether any ranking could have a reason to change each of `others` into `form`."""
        if not self._transparent:
            return [True] * len(others)
        judges = [c for name, c in self._counters.items() if name not in self._faithfulness]
        tableau = BETWEEN_CANDIDATES.join([form, *others])
        marks = [judge.marks(tableau) for judge in (*judges, self._forbidden) if judge]
        return [any(own[row] > own[0] for own in marks) for row in range(1, len(others) + 1)]

    def to_json(self) -> dict[str, Any]:
        return {"description": self.description}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Phonology":
        return cls(saved["description"])


def _distinct(contest: Contest) -> Contest:
    """Deleting either of two like segments is one candidate, and gets one share of a tie."""
    if len(set(contest.successors)) == len(contest.successors):
        return contest
    keys = zip(contest.successors, map(np.ndarray.tobytes, contest.violations), strict=True)
    rows = list({key: row for row, key in enumerate(keys)}.values())
    labels, successors = (
        [contest.labels[row] for row in rows],
        [contest.successors[row] for row in rows],
    )
    return Contest(contest.stratum, contest.violations[rows], labels, successors)
