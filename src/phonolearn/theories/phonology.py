"""A theory defined by GEN and CON, as parallel OT, Harmonic Serialism or Stratal OT."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import normalize

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.problems import Problem, error, unknown
from phonolearn.inference.candidates import (
    MOST_IN_A_LATTICE,
    MOST_LISTED,
    CandidateSet,
    State,
    Tableau,
)
from phonolearn.inference.theory import Theory, all_forbidden
from phonolearn.phonology import description as check
from phonolearn.phonology.constraints import (
    FAITHFULNESS,
    Definition,
    Faithfulness,
    History,
    Markedness,
    RegularExpression,
    markedness,
)
from phonolearn.phonology.description import Finder, entry, no_file, section
from phonolearn.phonology.forms import (
    ABSENT,
    BOUNDARY,
    BOUNDARY_FORM,
    EDGE,
    EDGE_FORM,
    Form,
    Morph,
    settled,
    spell,
    unchanged,
)
from phonolearn.phonology.operations import Rule, read_rule
from phonolearn.phonology.patterns import Notation
from phonolearn.phonology.segments import Inventory, Slots
from phonolearn.phonology.transducer import Site, Transducer

if TYPE_CHECKING:
    from phonolearn.inference.pieces import Pieces
    from phonolearn.inference.word_lattice import WordLattice

FRAMEWORKS = {"parallel": "parallel OT", "serial": "Harmonic Serialism", "stratal": "Stratal OT"}
KEYS = (
    *("framework", "strata", "affixes", "segments", "classes", "features"),
    *("operations", "candidates", "max_changes", "forbidden", "constraints", "use_constraints"),
)
MOST_STRATA = 20
LONGEST_FORM = 200
FEW_CANDIDATES = 64  # are quicker to list than to search


class _Stage(NamedTuple):
    """The input to a tableau. Words share a tableau when they agree in all of this."""

    form: Form  # with its edges
    stratum: int = 0
    progress: tuple[History, ...] = ()  # of each serial markedness constraint
    affixes: tuple[tuple[Form, Form], ...] = ()  # to add at each end, at each later stratum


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
        self._boundary = BOUNDARY_FORM if self._notation.saw_boundary else ()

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
        for name, rules in section(self.description, "operations", find).items():
            with entry(find, "operations", name):
                self.rules += [
                    read_rule(x, self._notation, minimal=True) for x in check.texts(rules)
                ]
        self._operations = [*self.rules]
        self._listed: dict[tuple[str, ...], list[list[str]]] = {}
        for input, forms in section(self.description, "candidates", find).items():
            with entry(find, "candidates", input):
                self._list(input, check.names(forms))
        with entry(find, "max_changes"):
            most = self.description.get("max_changes")
            most = None if most is None else check.count(most, LONGEST_FORM)
        self._most_changes = 1 if self.framework == "serial" else most
        with entry(find, "forbidden"):
            patterns = self.description.get("forbidden")
            self._forbidden = markedness(patterns, self._notation) if patterns else Markedness([])

    def _list(self, input: str, forms: Sequence[str]) -> None:
        """A listed candidate has a segment, or ∅, for each segment of its input."""
        if self._operations:
            raise error("bad-value", "GEN has operations too.", "Keep one of the two.")
        own = self.inventory.split(input)
        listed = self._listed[tuple(own)] = []
        for form in dict.fromkeys([input, *forms]):
            pieces = map(self.inventory.split, form.split(ABSENT))
            listed.append([segment for piece in pieces for segment in (*piece, ABSENT)][:-1])
            if len(listed[-1]) != len(own):
                message = f"'{form}' does not have one segment for each of the input's."
                raise error("bad-value", message, f"Write {ABSENT} for one that is deleted.")
            self.rules += [Rule({a: [b]}) for a, b in zip(own, listed[-1], strict=True) if a != b]

    def _read_con(self, find: Finder) -> None:
        definitions: dict[str, Definition] = {}
        for name, value in section(self.description, "constraints", find).items():
            with entry(find, "constraints", name):
                definitions[name] = Definition.read(value, definitions)
        # Morphemes that the same constraints are indexed to get the same number.
        indices = defaultdict[str, tuple[str, ...]](tuple)
        for name, definition in definitions.items():
            for morpheme in definition.morphemes:
                indices[morpheme] += (name,)
        numbers = {key: n for n, key in enumerate(dict.fromkeys(indices.values()), 1)}
        self._numbers = {morpheme: numbers[key] for morpheme, key in indices.items()}
        self._segments = [
            {own.input: own for own in unchanged(self.inventory.segments, n)}
            for n in range(len(numbers) + 1)
        ]
        # Marks that depend on the input but not on a change could keep a derivation going for ever.
        meaningless = "two_level" if self.framework == "serial" else "serial_markedness"
        self._orderings, self._expressions = {}, {}
        counted: dict[str, Markedness | Faithfulness] = {}
        for name, definition in definitions.items():
            with entry(find, "constraints", name):
                if definition.type == meaningless:
                    self._leave_out(find, "constraints", name)
                elif definition.type == "serial_markedness":
                    self._orderings[name] = definition.ordering(definitions)
                else:
                    own = frozenset(map(self._numbers.__getitem__, definition.morphemes)) or None
                    constraint = definition.constraint(name, self._notation, own)
                    if isinstance(constraint, RegularExpression):
                        self._expressions[name] = constraint
                    else:
                        counted[name] = constraint
        self._counted = list(counted)  # the transducer's constraints; its last is `forbidden`
        self._transducer = Transducer(
            self._operations,
            [*counted.values(), self._forbidden],
            most_changes=self._most_changes,
            chain=self.framework != "serial",
        )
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
        # Whether the candidates can be a lattice.
        self._regular = (
            self.framework != "serial"
            and not self._listed
            and self._expressions.keys().isdisjoint(self.constraints)
            and len(counted) <= MOST_IN_A_LATTICE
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
        return (*self._numbers, *self._joins_at)

    def _morphs(self, input: str) -> list[Morph]:
        forms = [form.strip() for form in self.inventory.bare(input).split(BOUNDARY)]
        return [Morph(form, form) for form in forms]

    def start(self, input: str) -> State:
        return self.start_from(self._morphs(input))

    def word_lattice(self, input: str) -> "WordLattice | None":
        morphemes = [(name, [[form]]) for name, form in self._morphs(input)]
        return self.lattice_of(morphemes, iter(()), lambda _: "")

    def _form(self, morph: Morph) -> Form:
        own = self._segments[self._numbers.get(morph.name, 0)]
        return tuple(map(own.__getitem__, self.inventory.split(morph.underlying)))

    def _joining(self, names: Sequence[str]) -> list[int]:
        """The stratum at which each morpheme of a word joins it: the outer ones peel off first."""
        strata, first, last = [0] * len(names), 0, len(names)
        for stratum in range(len(self.strata) - 1, 0, -1) if self._joins_at else ():
            earlier = [n for n, name in enumerate(names) if self._joins_at.get(name, 0) < stratum]
            start, end = (earlier[0], earlier[-1] + 1) if earlier else (first, last)
            for n in (*range(first, start), *range(end, last)):
                strata[n] = stratum
            first, last = start, end
        return strata

    def start_from(self, morphs: Sequence[Morph]) -> State:
        forms, strata = [*map(self._form, morphs)], self._joining([m.name for m in morphs])
        if sum(map(len, forms)) > LONGEST_FORM:
            word = BOUNDARY.join(morph.underlying for morph in morphs)
            message = f"/{word[:LONGEST_FORM]}.../ has more than {LONGEST_FORM} segments."
            raise error("too-large", message, "Leave this word out.")
        stem: Form = ()
        affixes: list[list[Form]] = [[(), ()] for _ in range(max(strata))]
        for n, (form, stratum) in enumerate(zip(forms, strata, strict=True)):
            if not stratum:
                stem += self._boundary * (n > strata.index(0)) + form
            elif n < strata.index(0):
                affixes[stratum - 1][0] += form + self._boundary
            else:
                affixes[stratum - 1][1] += self._boundary + form
        progress, later = (History(),) * len(self._orderings), tuple((a, b) for a, b in affixes)
        return _Stage(EDGE_FORM + stem + EDGE_FORM, 0, progress, later)

    def step(self, state: _Stage) -> CandidateSet:
        sites = self._transducer.sites(state.form)
        if not self._regular or (paths := self._transducer.count(sites)) <= FEW_CANDIDATES:
            return self._tableau(state, sites)
        from phonolearn.inference.lattice import Lattice  # needs numba, which is slow to load

        pieces, columns = self.cached(Phonology._pieces)
        return Lattice(
            state.stratum,
            state.stratum + 1 == len(self.strata),
            paths,
            self._name(state),
            pieces,
            pieces.symbols(state.form),
            columns,
            lambda candidate: self._onward(state, candidate, spell(candidate)),
            partial(self._tableau, state, sites),
        )

    def lattice_of(
        self,
        morphemes: Sequence[tuple[str, Slots]],
        features: Iterator[int],
        label: Callable[[Sequence[int]], str],
    ) -> "WordLattice | None":
        """For named morphemes, whose slots with several fillers take `features` in turn."""
        from phonolearn.inference.word_lattice import Slot, WordLattice

        names, slots = [name for name, _ in morphemes], []
        strata = self._joining(names)
        for n, (name, morpheme) in enumerate(morphemes):
            if not self._regular or (split := self.inventory.split_slots(morpheme)) is None:
                return None
            if n:
                slots.append(Slot([self._boundary], max(strata[n - 1 : n + 1])))
            for fillers in split or [[[]]]:
                forms = [unchanged(filler, self._numbers.get(name, 0)) for filler in fillers]
                slots.append(Slot(forms, strata[n], next(features) if forms[1:] else None))
        example = sum((slot.fillers[-1] for slot in slots), EDGE_FORM) + EDGE_FORM
        small = self._transducer.count(self._transducer.sites(example)) <= FEW_CANDIDATES
        pieces, columns = self.cached(Phonology._pieces)
        return WordLattice(BOUNDARY.join(names), pieces, columns, slots, label, small)

    def _pieces(self) -> tuple["Pieces", Ints]:
        """What its lattices are made of, and where each ranked constraint's marks are in them."""
        from phonolearn.inference.pieces import Pieces

        symbols = [segment for own in self._segments for segment in own.values()]
        columns = 1 << np.array([*map(self._counted.index, self.constraints)], np.int64)
        return Pieces(self._transducer, [*BOUNDARY_FORM, *symbols]), columns

    def _tableau(self, state: _Stage, sites: Sequence[Site]) -> Tableau:
        candidates, counts = self._candidates(state, sites)
        allowed = counts[:, -1] == 0
        allowed[0] |= self.framework == "serial"  # a derivation must be able to stop
        if not allowed.all():
            candidates, counts = list(compress(candidates, allowed)), counts[allowed]
        if not candidates:
            raise all_forbidden(self._name(state))
        forms = list(map(spell, candidates))
        marks = self._marks(counts, forms)
        if self.framework == "serial":
            return self._serial_step(state, candidates, forms, marks).distinct()
        onward = map(partial(self._onward, state), candidates, forms)
        return Tableau(
            state.stratum, self._violations(marks), *zip(*onward, strict=True)
        ).distinct()

    def _onward(self, state: _Stage, candidate: Form, form: str) -> tuple[str, State]:
        """A candidate's label, and what comes of it. `form` is its spelling."""
        label = (form or ABSENT) * (len(self.strata) > 1)
        if state.stratum + 1 == len(self.strata):
            return label, form
        before, after = state.affixes[0] if state.affixes else ((), ())
        word = EDGE_FORM + before + settled(candidate[1:-1]) + after + EDGE_FORM
        return label, _Stage(word, state.stratum + 1, (), state.affixes[1:])

    def _marks(self, counts: Ints, forms: Sequence[str]) -> dict[str, Any]:
        """Each constraint's marks, by name."""
        marks = dict(zip(self._counted, counts.T, strict=False))
        return marks | {name: np.array(x.marks(forms)) for name, x in self._expressions.items()}

    def _violations(self, marks: Mapping[str, Sequence[int]]) -> Floats:
        return np.array([marks[name] for name in self.constraints], float).T.copy()

    def _candidates(self, state: _Stage, sites: Sequence[Site]) -> tuple[list[Form], Ints]:
        if self._listed:
            return self._listed_for(state)
        if self._transducer.count(sites) > MOST_LISTED:
            message = f"{self._name(state)} has more than {MOST_LISTED:,} candidates."
            remedy = "Give the operations contexts, or set `max_changes`."
            if self._regular:
                remedy += " The default learner, maxent and solve need no list of them."
            raise error("too-large", message, remedy)
        return self._transducer.candidates(sites)

    def _listed_for(self, state: _Stage) -> tuple[list[Form], Ints]:
        places = [n for n, own in enumerate(state.form) if own.input not in (EDGE, BOUNDARY)]
        if not (listed := self._listed.get(tuple(state.form[n].input for n in places))):
            message = f"GEN lists no candidates for {self._name(state)}."
            raise error("no-tableau", message, "Add them.")
        candidates = [
            tuple(own._replace(output=new.get(n, own.output)) for n, own in enumerate(state.form))
            for new in (dict(zip(places, outputs, strict=True)) for outputs in listed)
        ]
        return candidates, self._transducer.marks(state.form, candidates)

    def _name(self, state: _Stage) -> str:
        stratum = self.strata[state.stratum]
        return f"/{spell(state.form)}/" + (f" ({stratum})" if stratum else "")

    def _serial_step(
        self, state: _Stage, candidates: list[Form], forms: list[str], marks: dict[str, Any]
    ) -> Tableau:
        histories = [state.progress] * len(forms)
        for row in range(len(forms)) if self._orderings else ():
            improved = frozenset(name for name, n in marks.items() if n[row] < n[0])
            so_far = zip(self._orderings.values(), state.progress, strict=True)
            histories[row] = tuple(ordering.after(p, improved) for ordering, p in so_far)
        for n, (name, ordering) in enumerate(self._orderings.items()):
            marks[name] = [ordering.violated(history[n]) for history in histories]
        violations = self._violations(marks)
        # A change that improves nothing can at best tie with the unchanged form, which wins ties.
        # So each step lowers the ranked marks, and every derivation ends.
        changes = np.flatnonzero((violations < violations[0]).any(axis=1)).tolist()
        labels = ["", *(forms[row] or ABSENT for row in changes)]
        successors = [forms[0], *(_Stage(settled(candidates[n]), 0, histories[n]) for n in changes)]
        return Tableau(0, violations[[0, *changes]], labels, successors)

    def spell(self, input: str, overt: str) -> str:
        typed = "".join(self.inventory.bare(overt).replace(BOUNDARY, "").split())
        return normalize("NFC", typed.replace(ABSENT, ""))

    def sources(self, morphs: Sequence[str]) -> list[list[list[str]]]:
        """For each segment of each morph of a surface word: itself, then whatever else could
        surface as it in that place ("" if it could be inserted)."""
        pieces = (BOUNDARY_FORM + unchanged(self.inventory.split(morph)) for morph in morphs)
        form = EDGE_FORM + sum(pieces, ())[1:] + EDGE_FORM
        possible = list(self._transducer.origins(form))
        unrepaired = [form[:n] + settled(unchanged([x])) + form[n + 1 :] for n, x in possible]
        others = defaultdict(list)
        for n, source in compress(possible, self._worse(form, unrepaired)):
            others[n].append(source)
        found: list[list[list[str]]] = [[]]
        for n, own in enumerate(form[1:-1], 1):
            if own.input == BOUNDARY:
                found.append([])
            else:
                found[-1].append([spell(unchanged([x])) for x in (own.input, *others[n])])
        return found

    def _worse(self, form: Form, others: Sequence[Form]) -> Sequence[bool]:
        """Whether any ranking could have a reason to change each of `others` into `form`."""
        if not self._transparent:
            return [True] * len(others)
        counts = self._transducer.markedness_of(forms := [form, *others])
        spelled = [x.marks([*map(spell, forms)]) for x in self._expressions.values()]
        counts = np.column_stack([counts, *spelled])
        return (counts[1:] > counts[0]).any(axis=1).tolist()

    def to_json(self) -> dict[str, Any]:
        return {"description": self.description}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Phonology":
        return cls(saved["description"])
