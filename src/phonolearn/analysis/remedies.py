"""The catalogue's constraints that would end a conflict.

A constraint does so if it prefers the winner in some conflicting pair, and the loser in none.
"""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple, cast

import numpy as np

from phonolearn.analysis.pairs import Pair
from phonolearn.data.arrays import Floats, Ints
from phonolearn.errors import InputError, error
from phonolearn.inference.theory import Theory
from phonolearn.phonology import description as check
from phonolearn.phonology.alignment import correspondence
from phonolearn.phonology.catalogue import catalogue, instances
from phonolearn.phonology.forms import (
    ABSENT,
    BOUNDARY,
    BOUNDARY_FORM,
    EDGE_FORM,
    SIGNS,
    Segment,
    unchanged,
)
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import (
    WithLexicon,
    lexicon_in,
    morpheme_names,
    with_lexicon_of,
    without_lexicon,
)
from phonolearn.theories.metrical import Metrical
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.tableaux import Tableaux

MOST_TRIED, MOST_NAMED, WORK_FOR_EACH = 24, 12, 60_000
MOST_CANDIDATES = 2_000  # of a table, to which a column is added
_ABOUT_ROOTS = re.compile("-(root|affix|initial)")
_SOUNDS = (
    "segments",
    "more_segments",
    "inventory",
    "classes",
    "features",
    "stress_marks",
    "weight",
)


class Remedy(NamedTuple):
    constraint: str
    solves_all: bool  # whether a short search then finds a grammar for all the data


def remedies(
    dataset: Dataset,
    words: Collection[str],
    conflicts: Sequence[Sequence[Pair]],
    consistent: Callable[[Dataset, int], bool],
) -> tuple[Remedy, ...] | None:
    """Those that are enough for all the data come first. None if the catalogue does not apply."""
    heard = tuple(o for o in dataset.observations if o.input in words)
    if not conflicts or len(heard) > len(words):  # no constraint makes two forms tie
        return None
    try:
        names, adding = _promising(dataset, conflicts)
    except InputError:  # the forms of a table need not be in the IPA
        return None
    found = []
    for name in [name for name in names if name not in dataset.theory.constraints][:MOST_TRIED]:
        with suppress(InputError):
            own = replace(dataset, theory=with_lexicon_of(dataset.theory, adding(name)))
            if consistent(replace(own, observations=heard), WORK_FOR_EACH):
                found.append(Remedy(name, consistent(own, WORK_FOR_EACH)))
    return tuple(sorted(found, key=lambda own: not own.solves_all)[:MOST_NAMED])


def _promising(
    dataset: Dataset, conflicts: Sequence[Sequence[Pair]]
) -> tuple[list[str], Callable[[str], Theory]]:
    """Some names, and what gives the theory, less any lexicon, with one of them added."""
    lexicon = lexicon_in(dataset.theory)
    theory = lexicon.theory if lexicon else dataset.theory
    if isinstance(theory, Metrical):
        names = [*catalogue()["constraints"]["Feet and stress"]]
        return names, lambda x: theory.with_constraints([*theory.constraints, x])
    if isinstance(theory, Phonology):
        sounds = {key: theory.description[key] for key in _SOUNDS if key in theory.description}
        judge = _judge(dataset, sounds, theory.system.parser.stress)
        adding: Callable[[str], Theory] = partial(_with_standard, theory)
    elif isinstance(theory, Tableaux) and len(theory.overt) <= MOST_CANDIDATES and not lexicon:
        judge = _judge(dataset, {}, False)
        adding = partial(_with_column, theory, _columns(judge, theory), judge.constraints)
    else:
        raise error("no-catalogue", f"No standard constraint can be added to {theory.title}.")
    good = np.zeros(len(judge.constraints), bool)
    for pairs in conflicts:
        ahead = np.array([_preference(judge, pair, named=bool(lexicon)) for pair in pairs])
        good |= (ahead > 0).any(axis=0) & (ahead >= 0).all(axis=0)
    return [*compress(judge.constraints, good)], adding


def _judge(dataset: Dataset, sounds: dict[str, Any], stress: bool) -> Phonology:
    """A theory with no GEN, and with the whole catalogue."""

    def completed(names: Sequence[str], **more: Any) -> Phonology:
        theory: Theory = Phonology(sounds | {"standard": [*names], **more})
        theory = WithLexicon(theory, []) if lexicon_in(dataset.theory) else theory
        return cast(Phonology, without_lexicon(replace(dataset, theory=theory).theory))

    names = instances(completed(["Max"]).system.inventory, stress=stress)
    with suppress(InputError):
        return completed(names, syllables="fixed")
    # The data may not show which morphemes are roots.
    return completed([x for x in names if not _ABOUT_ROOTS.search(x)], syllables="fixed")


def _marks(judge: Phonology, names: Sequence[str], input: str, output: str) -> Ints:
    """The fewest of each constraint, under the likeliest correspondence."""
    spelling, form = judge.spelling, tuple[Segment, ...](EDGE_FORM)
    morphs = spelling.bare(input).replace(ABSENT, "").split(BOUNDARY)
    for n, morph in enumerate(morphs):
        name = names[n] if len(names) == len(morphs) else morph
        form += BOUNDARY_FORM * bool(n) + judge.form(name, spelling.split(morph))
    heard = spelling.split(re.sub("[()+∅]", "", spelling.bare(output)))
    candidate = correspondence(judge.system.inventory, form + EDGE_FORM, heard)
    kept = sum(own.input == own.output not in SIGNS for own in candidate)
    if 2 * kept < min(len(heard), len(form) - len(morphs)) > 2 and not names:
        raise error("no-form", f"'{output}' is a label, and not a form of '{input}'.")
    forms, marks, _ = judge.system.lister.parses([candidate])
    shown = [own.accent for own in unchanged(heard)]
    fitting = [[x.stress for x in own if x.output not in SIGNS] == shown for own in forms]
    return marks[fitting if any(fitting) else slice(None), :-1].min(axis=0, initial=999)


def _preference(judge: Phonology, pair: Pair, *, named: bool) -> Ints:
    """How many more marks each constraint gives the loser."""
    names = morpheme_names(pair.word) * named
    winner, loser = (_marks(judge, names, pair.input, x.overt or x.name) for x in pair[3:5])
    return loser - winner


def _columns(judge: Phonology, table: Tableaux) -> Floats:
    inputs = np.repeat(table.names, np.diff(table.starts)).tolist()
    return np.array([_marks(judge, (), *own) for own in zip(inputs, table.overt, strict=True)])


def _with_column(table: Tableaux, columns: Floats, names: Sequence[str], name: str) -> Theory:
    marks = np.column_stack([table.violations, columns[:, names.index(name)]])
    return replace(table, violations=marks, constraints=(*table.constraints, name))


def _with_standard(theory: Phonology, name: str) -> Theory:
    own = theory.description
    standard = dict.fromkeys([*check.constraint_names(own.get("standard", "")), name])
    return Phonology(
        own | {"standard": [*standard], "use_constraints": [*theory.constraints, name]}
    )
