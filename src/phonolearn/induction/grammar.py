"""An analysis as a theory file, and what that theory really says for each word."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from phonolearn.data.arrays import Bytes, Flags, Ints
from phonolearn.induction.constraints import Constraint
from phonolearn.induction.rivals import Rivals, Step
from phonolearn.induction.sounds import Sounds
from phonolearn.induction.words import PREFIX, STEM, SUFFIX, Words
from phonolearn.inference.candidates import CandidateSet, State
from phonolearn.inference.derivations import Derivations
from phonolearn.phonology import description as check
from phonolearn.phonology.forms import ABSENT, BOUNDARY_FORM, EDGE_FORM, Form, Morph, Segment
from phonolearn.theories.phonology import Phonology

STRATA = ("stem", "word", "phrase")
PROSODY = ("syllables", "weight")
"""The keys of a user's theory that its constraints may need."""


def operations(sounds: Sounds, changes: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """One for each kind of change, with no context."""
    kinds: dict[Hashable, tuple[int, int]] = {sounds.change(*own): own for own in changes}
    found: dict[str, Any] = {}
    for source, result in kinds.values():
        a, b = (sounds.written([n]) or ABSENT for n in (source, result))
        pairs = [[sounds.written([n]) for n in own] for own in sounds.alike([(source, result)])]
        if not result:
            found[f"delete {'CV'[int(sounds.vowel[source])]}"] = (
                f"{'CV'[int(sounds.vowel[source])]} -> {ABSENT}"
            )
        elif not (source and pairs[1:]):
            found[f"{a} to {b}" if source else f"insert {b}"] = f"{a} -> {b}"
        else:
            sides = [[*dict.fromkeys(side)] for side in zip(*pairs, strict=True)]
            rules: str | list[str] = " -> ".join(f"{{{','.join(side)}}}" for side in sides)
            if not len(sides[0]) == len(sides[1]) == len(pairs):
                results = ([y for own, y in pairs if own == x] for x in sides[0])
                rules = [
                    f"{x} -> {{{','.join(y)}}}" for x, y in zip(sides[0], results, strict=True)
                ]
            found[f"like {a} to {b}"] = rules
    return found


def given_constraints(theory: Mapping[str, Any]) -> list[Constraint]:
    """Those that the user has fixed. Only a theory can count them."""
    standard = dict.fromkeys(check.constraint_names(theory.get("standard", "")))
    every = {**standard, **theory.get("constraints", {})}
    return [Constraint(name, 0.0, definition) for name, definition in every.items()]


class Theories:
    """Each is built once."""

    def __init__(self, words: Words) -> None:
        self.words, self.names = words, words.names
        self._built: dict[str, Phonology] = {}
        self._marks: dict[tuple[Constraint, ...], dict[tuple[int, bytes, bytes], Ints]] = {}

    def description(
        self,
        changes: Sequence[tuple[int, int]],
        constraints: Sequence[Constraint],
        strata: int = 1,
        unheard: Sequence[tuple[str, str]] = (),
    ) -> dict[str, Any]:
        """`unheard` has further changes, to segments that no word has."""
        given = self.words.paradigms.theory
        found: dict[str, Any] = (
            {"framework": "stratal", "strata": [*STRATA[:strata]]} if strata > 1 else {}
        )
        found |= self.words.sounds.description | {"syllables": "fixed"}
        found |= {key: given[key] for key in PROSODY if key in given}
        found["affixes"] = [*self.names.prefixes, *self.names.suffixes]
        found["standard"] = [own.name for own in constraints if own.definition is None]
        found["operations"] = operations(self.words.sounds, changes)
        for source, result in unheard:
            found["operations"][f"{source} to {result}"] = f"{source} -> {result}"
            found["inventory"] += f" {result}" * (result not in found["inventory"].split())
        found["constraints"] = {
            x.name: x.definition for x in constraints if x.definition is not None
        }
        found["standard"] = found["standard"] if constraints else ["Ident"]
        return {key: value for key, value in found.items() if value}

    def theory(self, description: Mapping[str, Any]) -> Phonology:
        if (key := repr(description)) not in self._built:
            self._built[key] = Phonology(description)
        return self._built[key]

    def _form(self, theory: Phonology, step: Step, word: int, output: Bytes) -> Form:
        names = self.names.of_word(self.words.lexeme[word], self.words.column[word])
        segments, form, last = [ABSENT, *self.words.sounds.segments[1:]], [*EDGE_FORM], None
        for source, result, part in zip(
            step.input[word].tolist(), output.tolist(), step.part[word].tolist(), strict=True
        ):
            if source or result:
                form += BOUNDARY_FORM * (last not in (None, part))
                form.append(
                    Segment(
                        segments[result],
                        segments[source],
                        theory.system.numbers.get(names[part], 0),
                    )
                )
                last = part
        return (*form, *EDGE_FORM)

    def margins(self, constraints: Sequence[Constraint], rivals: Rivals) -> Ints:
        """(constraints, pairs): how many more marks a loser has, each under its best parse."""
        theory, step = self.theory(self.description((), constraints)), rivals.step
        known, counted = self._marks.setdefault((*constraints,), {}), [*theory.system.counted]

        def marks(word: int, output: Bytes) -> Ints:
            key = word, step.input[word].tobytes().rstrip(b"\0"), output.tobytes().rstrip(b"\0")
            if key not in known:
                found = theory.system.lister.parses([self._form(theory, step, word, output)])[1]
                known[key] = (
                    found.min(axis=0) if len(found) else np.zeros(len(counted) + 1, np.int64)
                )
            return known[key]

        pairs = zip(rivals.word.tolist(), rivals.losers, strict=True)
        found = np.array(
            [marks(w, loser) - marks(w, step.output[w]) for w, loser in pairs], np.int64
        )
        return found.reshape(len(rivals), len(counted) + 1)[
            :, [counted.index(x.name) for x in constraints]
        ].T

    def winners(
        self, theory: Phonology, ranking: Sequence[int], step: Step, word: int
    ) -> set[State]:
        """Of one step, as a word of parallel OT."""
        names, written = (
            self.names.of_word(self.words.lexeme[word], self.words.column[word]),
            self.words.sounds.written,
        )
        own = (
            step.input[word][step.part[word] == part].tolist() for part in (PREFIX, STEM, SUFFIX)
        )
        state = theory.start_from(
            [Morph(name, written(x)) for name, x in zip(names, own, strict=True) if any(x)]
        )
        return said(theory, [ranking], state)


def said(theory: Phonology, rankings: Sequence[Sequence[int]], start: State) -> set[State]:
    def branches(step: Any) -> list[tuple[State, int]]:
        assert isinstance(step, CandidateSet)
        return [(own, 1) for own in step.winning(rankings[step.stratum])]

    return {*theory.cached(Derivations).flow("", start, 1, branches)}


def ways(input: Bytes, sites: int, allowed: Flags, form: bytes) -> Iterator[Bytes]:
    """Each row of sites by which GEN turns an input into a form."""
    sources, row = input[:sites].tolist(), np.zeros_like(input)

    @cache
    def steps(site: int, at: int) -> list[tuple[int, int]]:
        """What can stand at a site if the rest is to follow, and where that leaves off."""
        options = [(0, at), *[(x, at + 1) for x in form[at : at + 1]]]
        own = (x for x in options if allowed[sources[site], x[0]])
        return [
            x for x in own if (steps(site + 1, x[1]) if site + 1 < sites else x[1] == len(form))
        ]

    def filled(site: int, at: int) -> Iterator[Bytes]:
        for value, after in steps(site, at):
            row[site] = value
            yield from filled(site + 1, after) if site + 1 < sites else [row.copy()]

    return filled(0, 0)
