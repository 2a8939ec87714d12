"""A theory defined by GEN and CON, as parallel OT, Harmonic Serialism or Stratal OT."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats, Ints
from phonolearn.data.suggestions import unknown
from phonolearn.errors import Problem, error
from phonolearn.inference.candidates import (
    MOST_IN_A_LATTICE,
    MOST_LISTED,
    CandidateSet,
    State,
    Tableau,
)
from phonolearn.inference.theory import Theory, all_forbidden
from phonolearn.phonology import description as check
from phonolearn.phonology import system
from phonolearn.phonology.constraints import History
from phonolearn.phonology.description import Finder, entry, no_file
from phonolearn.phonology.forms import (
    ABSENT,
    BOUNDARY,
    BOUNDARY_FORM,
    EDGE_FORM,
    SIGNS,
    Form,
    Morph,
    Segment,
    settled,
    unchanged,
)
from phonolearn.phonology.spelling import Slots
from phonolearn.phonology.system import LONGEST_FORM, System
from phonolearn.phonology.transducer import Site

if TYPE_CHECKING:
    from phonolearn.inference.pieces import Pieces
    from phonolearn.inference.word_lattice import WordLattice

FRAMEWORKS = {"parallel": "parallel OT", "serial": "Harmonic Serialism", "stratal": "Stratal OT"}
KEYS = ("framework", "strata", "affixes", *system.KEYS)
MOST_STRATA = 20
MOST_GROWTH = 3  # segments; without a limit, a sum over serial derivations might have no end
FEW_CANDIDATES = 64  # are quicker to list than to search


class _Stage(NamedTuple):
    """The input to a tableau. Words share a tableau when they agree in all of this."""

    form: Form  # with its edges
    stratum: int = 0
    progress: tuple[History, ...] = ()  # of each serial markedness constraint
    affixes: tuple[tuple[Form, Form], ...] = ()  # to add at each end, at each later stratum
    longest: int = 0  # that an unpruned derivation may make the form


class Phonology(Theory):
    """A GEN and a CON, from which the tableaux are built.

    Parameters
    ----------
    description
        A dictionary with the keys of a theory file.
    find
        Gives the line of each key in a file, for messages.

    Examples
    --------
    >>> theory = phonolearn.Phonology({"gen": "deletion", "standard": ["Max", "NoCoda"]})
    >>> data = phonolearn.Dataset(theory, (phonolearn.Observation("patak", "pata"),))
    >>> phonolearn.solve(data).ranking
    ('NoCoda', 'Max')

    References
    ----------
    See :doc:`/theories`.
    """

    kind = "phonology"
    _pruned = True

    def __init__(self, description: Mapping[str, Any], find: Finder = no_file) -> None:
        for key in description:
            if key not in KEYS:
                raise unknown("key", key, KEYS, find(key))
        self.description = deepcopy(dict(description))
        idle = self._read_framework(find)
        serial = self.framework == "serial"
        self.system = own = System(self.description, find, self.affixes, serial=serial)
        self.constraints, self.spelling = own.constraints, own.spelling
        if self.affixes and not (own.sees_roots or self._joins_at):
            idle.append(("affixes",))
        self.problems = [self._left_out(find, keys) for keys in (*idle, *own.idle)]
        """Warnings about entries that this theory has no use for."""
        # Where nothing can see a boundary, /ab+c/ and /a+bc/ share their tableau.
        self._boundary = BOUNDARY_FORM if BOUNDARY in own.notation.mentioned else ()
        self._segments: dict[tuple[str, int], Segment] = {}
        columns = own.transducer.columns[: len(self.constraints)]
        self._regular = not (
            serial
            or own.listed
            or own.expressions.keys() & self.constraints
            or sum(columns).bit_length() > MOST_IN_A_LATTICE
        )
        """Whether the candidates can be a lattice."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.description,)

    def _left_out(self, find: Finder, keys: Sequence[str]) -> Problem:
        why = f"in {self.title}" if keys[1:] or keys[0] == "strata" else "to these constraints"
        message = f"'{keys[-1]}' has no meaning {why} and is left out."
        return Problem("left-out", message, "", find(*keys), "warning")

    def _read_framework(self, find: Finder) -> list[tuple[str, ...]]:
        """Also gives the keys that it has no use for."""
        description = self.description
        with entry(find, "framework"):
            framework = description.get("framework", "parallel")
            self.framework = check.one_of(framework, FRAMEWORKS, "framework")
        self.title, stratal = FRAMEWORKS[self.framework], self.framework == "stratal"
        with entry(find, "strata"):
            strata = description.get("strata", ["stem", "word"]) if stratal else [""]
            if not isinstance(strata, list | str):
                strata = [f"stratum {n + 1}" for n in range(check.count(strata, MOST_STRATA))]
            self.strata = tuple(check.names(strata))
            if check.count(len(self.strata), MOST_STRATA) > len(set(self.strata)):
                raise error("bad-value", "Two strata have one name.", "Rename one.")
        self.affixes: list[str] = []
        self._joins_at: dict[str, int] = {}
        if not isinstance(affixes := description.get("affixes", {}), Mapping):
            with entry(find, "affixes"):
                self.affixes, affixes = check.names(affixes), {}
        for stratum, names in affixes.items():
            with entry(find, "affixes", stratum):
                self.affixes += check.names(names)
                if stratal:
                    number = self.strata.index(check.one_of(stratum, self.strata, "stratum"))
                    self._joins_at |= dict.fromkeys(check.names(names), number)
        return [("strata",)] if "strata" in description and not stratal else []

    def unpruned(self) -> Theory:
        if self.framework != "serial":
            return self
        twin = type(self)(self.description)
        twin._pruned = False
        return twin

    def with_constraints(self, constraints: Sequence[str]) -> Phonology:
        chosen = list(self.system.chosen(constraints))
        return type(self)(self.description | {"use_constraints": chosen})

    @property
    def faithfulness(self) -> tuple[str, ...]:
        return self.system.faithfulness

    @property
    def named_morphemes(self) -> tuple[str, ...]:
        """The morphemes that indexed constraints and `affixes` speak of."""
        return tuple(dict.fromkeys([*self.system.numbers, *self._joins_at]))

    def morphs(self, input: str) -> list[Morph]:
        """Of an input that is spelled out, so that each morpheme is named as it is spelled."""
        forms = [form.strip() for form in self.spelling.bare(input).split(BOUNDARY)]
        return [Morph(form, form) for form in forms]

    def start(self, input: str) -> State:
        return self.start_from(self.morphs(input))

    def form(self, name: str, segments: Sequence[str]) -> Form:
        """A morpheme's segments as an input."""
        number, known = self.system.numbers.get(name, 0), self._segments
        for segment in segments:
            if (segment, number) not in known:
                known[segment, number] = unchanged([segment], number)[0]
        return tuple([known[segment, number] for segment in segments])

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
        forms = [self.form(name, self.spelling.split(own)) for name, own in morphs]
        strata = self._joining([morph.name for morph in morphs])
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
        progress = (History(),) * len(self.system.orderings)
        form, later = EDGE_FORM + stem + EDGE_FORM, tuple((a, b) for a, b in affixes)
        return _Stage(form, 0, progress, later, 0 if self._pruned else len(form) + MOST_GROWTH)

    def is_small(self, sites: Sequence[Site]) -> bool:
        """Whether an input's candidates are quicker to list than to search."""
        return self.system.transducer.ways(sites) <= FEW_CANDIDATES

    def step(self, state: _Stage) -> CandidateSet:
        sites = self.system.transducer.sites(state.form)
        if not self._regular or self.is_small(sites):
            return self._tableau(state, sites)
        from phonolearn.inference.lattice import Lattice  # needs numba, which is slow to load

        pieces = self.cached(Phonology._pieces)
        return Lattice(
            state.stratum,
            state.stratum + 1 == len(self.strata),
            partial(self.system.lister.count, sites, MOST_LISTED),
            self._name(state),
            pieces,
            pieces.symbols(state.form),
            pieces.columns,
            partial(self._onward, state),
            partial(self._tableau, state, sites),
        )

    def lattice_of(
        self,
        morphemes: Sequence[tuple[str, Slots]],
        features: Iterator[int],
        label: Callable[[Sequence[int]], str],
    ) -> WordLattice | None:
        """For named morphemes, whose slots with several fillers take `features` in turn."""
        from phonolearn.inference.word_lattice import Slot, WordLattice

        names, slots = [name for name, _ in morphemes], []
        strata = self._joining(names)
        for n, (name, morpheme) in enumerate(morphemes):
            if not self._regular or (split := self.spelling.split_slots(morpheme)) is None:
                return None
            if n:
                slots.append(Slot([self._boundary], max(strata[n - 1 : n + 1])))
            for fillers in split or [[[]]]:
                forms = [self.form(name, filler) for filler in fillers]
                slots.append(Slot(forms, strata[n], next(features) if forms[1:] else None))
        example = sum((slot.fillers[-1] for slot in slots), EDGE_FORM) + EDGE_FORM
        small = self.is_small(self.system.transducer.sites(example))
        pieces = self.cached(Phonology._pieces)
        return WordLattice(BOUNDARY.join(names), pieces, pieces.columns, slots, label, small)

    def _pieces(self) -> Pieces:
        from phonolearn.inference.pieces import Pieces

        return Pieces(self.system.transducer, self.spelling, len(self.constraints))

    def _tableau(self, state: _Stage, sites: Sequence[Site]) -> Tableau:
        candidates, counts, unchanged = self._candidates(state, sites)
        allowed = counts[:, -1] == 0
        allowed[:unchanged] |= self.framework == "serial"  # a derivation must be able to stop
        if not allowed.all():
            candidates, counts = list(compress(candidates, allowed)), counts[allowed]
        if not candidates:
            raise all_forbidden(self._name(state))
        forms = list(map(self.spelling.spell, candidates))
        marks = dict(zip(self.system.counted, counts.T, strict=False))
        marks |= {name: np.array(x.marks(forms)) for name, x in self.system.expressions.items()}
        if self.framework == "serial":
            return self._serial_step(state, candidates, forms, marks, unchanged).distinct()
        onward = map(partial(self._onward, state), candidates, forms, strict=True)
        labels, successors = zip(*onward, strict=True)
        return self.merged(Tableau(state.stratum, self._violations(marks), labels, successors))

    def merged(self, tableau: Tableau) -> Tableau:
        """With one candidate for those that no one can tell apart."""
        return tableau.distinct()

    def _onward(self, state: _Stage, candidate: Form, form: str | None = None) -> tuple[str, State]:
        """A candidate's label, and what comes of it. `form` is its spelling, if that is known."""
        label, last = self.spelling.label(candidate), state.stratum + 1 == len(self.strata)
        if last or not label:
            form = self.spelling.spell(candidate) if form is None else form
            label = label or (form or ABSENT) * (len(self.strata) > 1)
        if last:
            return label, form
        before, after = state.affixes[0] if state.affixes else ((), ())
        word = EDGE_FORM + before + settled(candidate[1:-1]) + after + EDGE_FORM
        return label, _Stage(word, state.stratum + 1, (), state.affixes[1:])

    def _violations(self, marks: Mapping[str, Sequence[int]]) -> Floats:
        return np.array([marks[name] for name in self.constraints], float).T.copy()

    def _candidates(self, state: _Stage, sites: Sequence[Site]) -> tuple[list[Form], Ints, int]:
        if self.system.listed:
            return self._listed_for(state)
        # One serial step makes one change, so only the parses could be many.
        serial = self.framework == "serial" and self.system.parser.active and self._pruned
        count = sum(site.sounds for site in sites) * len(sites) if serial else None
        if (count or self.system.lister.count(sites, MOST_LISTED)) > MOST_LISTED:
            message = f"{self._name(state)} has more than {MOST_LISTED:,} candidates."
            remedy = "Give the operations contexts, or set `max_changes`."
            if self._regular:
                remedy += " The learners and solve need no list of them."
            raise error("too-large", message, remedy)
        return self.system.lister.candidates(sites, best_parses=serial)

    def _listed_for(self, state: _Stage) -> tuple[list[Form], Ints, int]:
        places = [n for n, own in enumerate(state.form) if own.input not in SIGNS]
        if not (listed := self.system.listed.get(tuple(state.form[n].input for n in places))):
            message = f"GEN lists no candidates for {self._name(state)}."
            raise error("no-tableau", message, "Add them.")
        candidates = [
            tuple(own._replace(output=new.get(n, own.output)) for n, own in enumerate(state.form))
            for new in (dict(zip(places, outputs, strict=True)) for outputs in listed)
        ]
        return self.system.lister.parses(candidates)

    def _name(self, state: _Stage) -> str:
        stratum = self.strata[state.stratum]
        return f"/{self.spelling.spell(state.form)}/" + (f" ({stratum})" if stratum else "")

    def _serial_step(
        self,
        state: _Stage,
        candidates: list[Form],
        forms: list[str],
        marks: dict[str, Any],
        unchanged: int,
    ) -> Tableau:
        """The first so many candidates are `unchanged` but for their prosody, which is free."""
        histories, orderings = [state.progress] * len(forms), self.system.orderings
        fewest = {name: own[:unchanged].min() for name, own in marks.items() if orderings}
        for row in range(unchanged, len(forms)) if orderings else ():
            improved = frozenset(name for name, n in marks.items() if n[row] < fewest[name])
            so_far = zip(orderings.values(), state.progress, strict=True)
            histories[row] = tuple(ordering.after(p, improved) for ordering, p in so_far)
        for n, (name, ordering) in enumerate(orderings.items()):
            marks[name] = [ordering.violated(history[n]) for history in histories]
        violations, label = self._violations(marks), self.spelling.label
        # A change that improves nothing can at best tie with the unchanged form, which wins ties.
        # So each step lowers the ranked marks, and every derivation ends.
        changes = np.arange(unchanged, len(forms))
        for own in violations[: unchanged * self._pruned]:
            changes = changes[(violations[changes] < own).any(axis=1)]
        rows = changes.tolist()
        rows = [n for n in rows if self._pruned or len(settled(candidates[n])) <= state.longest]
        labels = [*map(label, candidates[:unchanged]), *(forms[row] or ABSENT for row in rows)]
        onward = (_Stage(settled(candidates[n]), 0, histories[n], (), state.longest) for n in rows)
        kept = violations[[*range(unchanged), *rows]]
        return Tableau(0, kept, labels, [*forms[:unchanged], *onward])

    def spell(self, input: str, overt: str) -> str:
        return self.spelling.respelled(overt)

    def to_json(self) -> dict[str, Any]:
        return {"description": self.description}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Phonology:
        return cls(saved["description"])
