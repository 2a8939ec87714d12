"""From an analysis that beats the near rivals to one that beats every candidate of the lattice."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from phonolearn.data.arrays import Bytes
from phonolearn.induction.constraints import STANDARD, Constraint
from phonolearn.induction.grammar import ways
from phonolearn.induction.rivals import View
from phonolearn.induction.search import Search, Tried

ROUNDS, FORMS_TAKEN, WAYS_TAKEN = 12, 4, 6  # of asking the lattice; of a tie; of one form
SYLLABIC = (
    "NoCoda",
    "*VoicedCoda",
    "*Complex",
    "*ComplexOnset",
    "*ComplexCoda",
    "*Superheavy",
    "CodaCond",
    "SonSeq",
)
MOST_PARSED = 4_000  # rivals


def _errors(search: Search, tried: Tried) -> Iterator[tuple[int, int, list[Bytes]]]:
    """Each stratum and word in which the theory has another winner, with the rivals."""
    selector, selection, theories = tried.selector, tried.selection, search.theories
    theory = theories.theory(theories.description(tried.changes, selection.constraints))
    sounds, words = search.words.sounds, {*np.flatnonzero(search.counted).tolist()}
    for n, ranking in enumerate(selector.rankings(selection)):
        step, order = (
            selector.strata[n].rivals.step,
            [theory.constraints.index(x.name) for x in ranking],
        )
        for word in sorted(words - selection.listed - tried.unaligned):
            wanted = sounds.written(step.output[word].tolist()).replace(" ", "")
            if wrong := sorted(
                map(str, theories.winners(theory, order or [0], step, word) - {wanted})
            ):
                input = step.input[word], int((step.part[word] >= 0).sum()), tried.allowed
                rows = (ways(*input, sounds.encoded(form)) for form in wrong[:FORMS_TAKEN])
                yield n, word, [row for own in rows for row in islice(own, WAYS_TAKEN)]


def verified(search: Search, tried: Tried) -> Tried:
    """Each wrong winner becomes a rival. A word that cannot be mended is listed."""
    rounds = ROUNDS
    while errors := [*_errors(search, tried)]:
        strata, selection = [pairs.rivals for pairs in tried.selector.strata], tried.selection
        for n, own in enumerate(strata):
            if new := [(word, row) for at, word, rows in errors for row in rows if at == n]:
                strata[n] = own.more(*zip(*new, strict=True))
        selector, rounds = tried.selector.with_more(strata), rounds - 1
        enough = selector.suffices(selection)
        if not rounds or (
            enough and selector.rankings(selection) == tried.selector.rankings(selection)
        ):
            listed = selection.listed | {word for _, word, _ in errors}
            return tried._replace(selection=selection._replace(listed=listed))
        if not enough:
            selection = selector.first(search.rng, selection, np.inf) or selection
            selection = selector.improved(selection, search.rng, 1, search.allowance() / 60)
        tried = tried._replace(selector=selector, selection=selection)
    return tried


def with_syllables(search: Search, tried: Tried) -> Tried:
    """With the catalogue's constraints on syllables in place of patterns that spell them out."""
    patterns = (
        x.definition["markedness"]
        for x in tried.selection.constraints
        if x.definition and x.view == View()
    )
    about = any({"C", "{C,"} & {*own.split()} for own in patterns if isinstance(own, str))
    if not about or sum(len(own.rivals) for own in tried.selector.strata) > MOST_PARSED:
        return tried
    named, selection = [Constraint(name, STANDARD) for name in SYLLABIC], tried.selection
    while cheaper := [
        x for x in tried.selector.substitutes(selection, named) if x.cost < selection.cost
    ]:
        selection = tried.selector.pruned(min(cheaper, key=lambda own: own.cost))
    other = tried._replace(selection=selection)
    return tried if selection is tried.selection or any(_errors(search, other)) else other
