"""The space of underlying forms, as choices in front of any other theory (Jarosz 2015, §4.1)."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, product
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from phonolearn.data.suggestions import suggest
from phonolearn.errors import InputError, error
from phonolearn.inference.candidates import State
from phonolearn.inference.derivations import layers
from phonolearn.inference.theory import Choice, Parameter, Step, Theory
from phonolearn.phonology.alignment import nearest_fillers
from phonolearn.phonology.forms import ABSENT, BOUNDARY, Morph
from phonolearn.theories.audible import possible_fillers
from phonolearn.theories.phonology import Phonology

if TYPE_CHECKING:
    from phonolearn.inference.word_lattice import WordLattice

FEW_FORMS = 16  # their tableaux are quicker to build than to rule out
_SLOT = re.compile(r"\{([^{}]*)\}|([^{}]+)|(.)")


@dataclass(frozen=True)
class Morpheme:
    """A morpheme's possible underlying forms.

    `slots` spell it from left to right; a slot with several fillers is a lexical feature, and
    the filler "" leaves a segment out. With `table`, the slots are abstract features instead,
    and the table spells each combination of their fillers, joined by spaces.
    """

    name: str
    slots: tuple[tuple[str, ...], ...]
    table: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def described(cls, name: str, forms: Sequence[str]) -> Morpheme:
        """From whole forms, or from one form with the alternatives in braces: `{,ə}{s,z}`."""
        if BOUNDARY in name or any(BOUNDARY in form for form in forms):
            remedy = f"List each morpheme by itself: {BOUNDARY} joins them into words."
            raise error("bad-lexicon", f"'{name}' or its form holds a {BOUNDARY}.", remedy)
        if len(forms) > 1:
            if any({"{", "}"} & set(form) for form in forms):
                message = f"'{name}' has both several forms and braces."
                raise error("bad-lexicon", message, "List whole forms, or give one with braces.")
            return cls(name, (_fillers(forms),))
        slots = []
        for choice, fixed, stray in _SLOT.findall(_bare(forms[0])):
            if stray:
                message = f"'{forms[0]}' has an unmatched {stray}."
                raise error("bad-lexicon", message, "Write alternatives as in kæ{t,d} or {,ə}z.")
            slots.append(_fillers([fixed] if fixed else choice.split(",")))
        return cls(name, tuple(slots))

    @cached_property
    def features(self) -> list[tuple[str, ...]]:
        return [slot for slot in self.slots if len(slot) > 1]

    def underlying(self, values: Sequence[int]) -> str:
        """The underlying form when each feature has the value with that index."""
        chosen = iter(values)
        fillers = [slot[next(chosen)] if len(slot) > 1 else slot[0] for slot in self.slots]
        return self.table[" ".join(fillers)] if self.table else "".join(fillers)


def _bare(form: str) -> str:
    form = form.strip()
    return form[1:-1] if len(form) > 1 and form[0] == form[-1] == "/" else form


def _fillers(forms: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_bare(form).replace(ABSENT, "") for form in forms))


def _label(morphs: Sequence[Morph]) -> str:
    return f"/{BOUNDARY.join(morph.underlying or ABSENT for morph in morphs)}/"


def morpheme_names(input: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in input.split(BOUNDARY))


class _Choosing(NamedTuple):
    """A word whose first few lexical features have been given values."""

    names: tuple[str, ...]
    features: tuple[int, ...]
    values: tuple[int, ...] = ()


class _Labelled(NamedTuple):
    """A word with nothing to choose. Its underlying form joins the label of the next step."""

    label: str
    state: State


class WithLexicon(Theory):
    """`theory`, fed by a lexicon. Inputs name morphemes (`cat+PL`), and features are parameters.

    A name that the lexicon lacks is a novel morpheme, spelled as it is named (`wug+PL`).
    """

    kind = "lexicon"

    def __init__(self, theory: Theory, morphemes: Sequence[Morpheme]) -> None:
        self.theory = theory
        self.morphemes = {morpheme.name: morpheme for morpheme in morphemes}
        self.constraints, self.strata = theory.constraints, theory.strata
        self.title = f"{theory.title} with a lexicon"
        self.parameters = theory.parameters + tuple(
            Parameter(f"{m.name}[{n}]", tuple(filler or ABSENT for filler in slot), m.name)
            for m in morphemes
            for n, slot in enumerate(m.features, 1)
        )
        ends = accumulate((len(m.features) for m in morphemes), initial=len(theory.parameters))
        self.features = {
            m.name: range(first, first + len(m.features))
            for m, first in zip(morphemes, ends, strict=False)
        }
        """The indices in `parameters` of each morpheme's features."""
        self._by_folded_name = {name.casefold(): name for name in self.morphemes}

    def _features(self, names: Sequence[str]) -> list[int]:
        return [n for name in dict.fromkeys(names) for n in self.features.get(name, ())]

    def _morpheme(self, name: str) -> Morpheme:
        return self.morphemes.get(name) or Morpheme(name, ((_bare(name),),))

    def _morphs(self, names: Sequence[str], values: Sequence[int]) -> list[Morph]:
        morphs, used = {}, 0
        for name in dict.fromkeys(names):
            morpheme = self._morpheme(name)
            morphs[name] = Morph(name, morpheme.underlying(values[used:]))
            used += len(morpheme.features)
        return [morphs[name] for name in names]

    def underlying_forms(self, input: str) -> Iterator[list[Morph]]:
        """Every way in which the lexicon may spell a word."""
        self.start(input)  # names an unknown morpheme
        names = morpheme_names(input)
        for values in product(
            *(range(len(self.parameters[n].values)) for n in self._features(names))
        ):
            yield self._morphs(names, values)

    def _first_morphs(self, names: Sequence[str]) -> list[Morph]:
        return self._morphs(names, [0] * len(self._features(names)))

    def _spelled(self, morphs: Sequence[Morph]) -> tuple[str, State]:
        return _label(morphs), self.theory.start_from(morphs)

    def _check_novel(self, name: str, names: Sequence[str]) -> None:
        fault = ""
        # `river+pl` is a slip for PL, but `dub+PL` needs its stem, whatever the glosses are.
        twin = self._by_folded_name.get(name.casefold())
        only_stem = all(other == name or other == other.upper() for other in names)
        if name and (twin is None or (twin.isupper() and name.islower() and only_stem)):
            try:
                self.theory.start_from(self._first_morphs(names))
                return
            except InputError as cause:
                fault = f" Read as an underlying form: {cause.problems[0].message}"
        remedy = suggest(name, self.morphemes) or "Add it to the lexicon."
        raise error("unknown-morpheme", f"Unknown morpheme '{name}'.{fault}", remedy)

    def start(self, input: str) -> State:
        names = morpheme_names(input)
        for name in names:
            if name not in self.morphemes:
                self._check_novel(name, names)
        if features := self._features(names):
            return _Choosing(names, tuple(features))
        label, successor = self._spelled(self._first_morphs(names))
        return successor if isinstance(successor, str) else _Labelled(label, successor)

    def step(self, state: Any) -> Step:
        if isinstance(state, _Labelled):
            step = self.theory.step(state.state)

            def relabel(label: str, successor: State = None) -> tuple[str, State]:
                return " → ".join(filter(None, (state.label, label))), successor

            if isinstance(step, Choice):
                return step._replace(labels=[relabel(label)[0] for label in step.labels])
            return step.extended(relabel)
        if not isinstance(state, _Choosing):
            return self.theory.step(state)
        names, features, values = state
        feature, then = features[len(values)], features[len(values) + 1 :]
        branches = range(len(self.parameters[feature].values))
        if not then:
            return Choice(feature, *zip(*(self.leap(state, [n]) for n in branches), strict=True))
        successors = [_Choosing(names, features, (*values, n)) for n in branches]
        return Choice(feature, [""] * len(successors), successors, then)

    def leap(self, state: Any, values: Sequence[int]) -> tuple[str, State]:
        return self._spelled(self._morphs(state.names, [*state.values, *values]))

    def parameters_of(self, input: str) -> Sequence[int]:
        return [*range(len(self.theory.parameters)), *self._features(morpheme_names(input))]

    def _slots(self, input: str, fewest: int) -> tuple[list[Morpheme], list[int]]:
        """A word's morphemes and each slot's feature, if it spells more than `fewest` forms.

        Features that a morpheme brings twice are there twice.
        """
        names = morpheme_names(input)
        ways = prod(len(self.parameters[n].values) for n in self._features(names))
        if ways <= fewest or any(self._morpheme(name).table for name in names):
            return [], []
        features = [n for name in names for n in self.features.get(name, ())]
        return [*map(self._morpheme, names)], features

    def needs(self, input: str, overt: str) -> Mapping[int, Sequence[int]]:
        morphemes, features = self._slots(input, FEW_FORMS)
        if not (features and isinstance(self.theory, Phonology)):
            return {}
        possible = possible_fillers(self.theory, [m.slots for m in morphemes], overt)
        if possible is None:
            return {}
        slots = [slot for morpheme in morphemes for slot in morpheme.slots]
        values = [own for own, slot in zip(possible, slots, strict=True) if len(slot) > 1]
        needs: dict[int, list[int]] = {}
        for feature, own in zip(features, values, strict=True):
            needs[feature] = [value for value in own if value in needs.get(feature, own)]
        return {n: own for n, own in needs.items() if len(own) < len(self.parameters[n].values)}

    def heard_values(self, input: str, overt: str) -> Mapping[int, int]:
        long = self._slots(input, FEW_FORMS)[1] and isinstance(self.theory, Phonology)
        return self.nearest_values(input, overt) if long else {}

    def nearest_values(self, input: str, overt: str) -> dict[int, int]:
        """The values of a word's features that spell it most like `overt`."""
        names = morpheme_names(input)
        if not self._features(names):
            return {}
        morphemes, found = [*map(self._morpheme, names)], dict[int, int]()
        slots = [[(*m.table.values(),)] if m.table else m.slots for m in morphemes]
        own = self.theory
        letters = own.spelling.letters_of(overt) if isinstance(own, Phonology) else overt
        nearest = iter(nearest_fillers([slot for row in slots for slot in row], letters))
        for morpheme, row in zip(morphemes, slots, strict=True):
            values = [next(nearest) for _ in row]
            if morpheme.table:
                fillers = [*morpheme.table][values[0]].split(" ")
                values = [*map(tuple.index, morpheme.slots, fillers, strict=True)]
            chosen = (n for n, slot in zip(values, morpheme.slots, strict=True) if slot[1:])
            found |= dict(zip(self.features.get(morpheme.name, ()), chosen, strict=True))
        return found

    def underlying(self, name: str, values: Mapping[int, int]) -> str:
        """A feature that is not among the `values` has its first."""
        return self.morphemes[name].underlying([values.get(n, 0) for n in self.features[name]])

    def label(self, input: str, values: Mapping[int, int]) -> str:
        """A word's underlying form, as its hidden structure shows it."""
        names = morpheme_names(input)
        return _label(self._morphs(names, [values.get(n, 0) for n in self._features(names)]))

    def word_lattice(self, input: str) -> WordLattice | None:
        morphemes, features = self._slots(input, 0)
        if not (morphemes and isinstance(self.theory, Phonology)):
            return None
        names = morpheme_names(input)

        def label(values: Sequence[int]) -> str:
            distinct = dict(zip(features, values, strict=True))
            return _label(self._morphs(names, [*distinct.values()]))

        return self.theory.lattice_of([(m.name, m.slots) for m in morphemes], iter(features), label)

    def spell(self, input: str, overt: str) -> str:
        morphs = self._first_morphs(morpheme_names(input))
        return self.theory.spell("".join(morph.underlying for morph in morphs), overt)

    def unpruned(self) -> Theory:
        own = self.theory.unpruned()
        return self if own is self.theory else with_lexicon_of(self, own)

    def with_constraints(self, constraints: Sequence[str]) -> Theory:
        return with_lexicon_of(self, self.theory.with_constraints(constraints))

    @property
    def faithfulness(self) -> tuple[str, ...] | None:
        return self.theory.faithfulness

    def to_json(self) -> dict[str, Any]:
        morphemes = [[m.name, m.slots, dict(m.table)] for m in self.morphemes.values()]
        return {"theory": self.theory, "morphemes": morphemes}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> WithLexicon:
        morphemes = [
            Morpheme(name, tuple(map(tuple, slots)), table)
            for name, slots, table in saved["morphemes"]
        ]
        return cls(saved["theory"], morphemes)


def without_lexicon(theory: Theory) -> Theory:
    return theory.theory if isinstance(theory, WithLexicon) else theory


def with_lexicon_of(model: Theory, theory: Theory) -> Theory:
    """`theory`, fed by the lexicon of `model` if that has one."""
    lexicon = lexicon_in(model)
    return WithLexicon(theory, [*lexicon.morphemes.values()]) if lexicon else theory


def lexicon_in(theory: Theory) -> WithLexicon | None:
    return next((own for own in layers(theory) if isinstance(own, WithLexicon)), None)


def stem_of(names: Sequence[str], counts: Mapping[str, int], affixes: Container[str] = ()) -> str:
    """A word's rarest morpheme, by preference not one of the `affixes` or a gloss in capitals."""
    return min(names, key=lambda name: (name in affixes, name.isupper(), counts.get(name, 0)))
