"""Partition functions, expectations and samples against plain enumeration."""

from collections import Counter

import numpy as np
import pytest
from random_phonologies import (
    random_description,
    random_prosodic_description,
    random_prosodic_word,
    random_word,
)

from phonolearn.errors import InputError
from phonolearn.phonology.forms import ABSENT
from phonolearn.theories import phonology
from phonolearn.theories.phonology import Phonology


@pytest.fixture(autouse=True)
def _lattices_however_small(monkeypatch):
    monkeypatch.setattr(phonology, "FEW_CANDIDATES", 0)


def lattice_of(theory, word):
    return theory.step(theory.start(word))


def probabilities(lattice, weights, forms):
    total = lattice.expectation(weights)[0]
    return [np.exp(lattice.expectation(weights, form)[0] - total) for form in forms]


def enumerated(theory, word):
    """The form and marks of each candidate. Those with the same correspondence are one."""
    transducer, spell = theory.system.transducer, theory.spelling.spell
    surface_only = not (transducer.marker.sees_input or transducer.marker.sees_morphemes)
    sites = transducer.sites(theory.start(word).form)
    if theory.system.lister.count(sites, 600) > 600:
        return None
    found = {}
    for form, marks in zip(*theory.system.lister.candidates(sites)[:2], strict=True):
        places = np.cumsum([own.input != ABSENT for own in form]).tolist()
        heard = [
            (own.output, own.prosody, place * (own.input != ABSENT))
            for own, place in zip(form, places, strict=True)
            if own.output != ABSENT or not surface_only
        ]
        if not marks[-1]:
            found[*heard, *marks] = spell(form), marks[:-1]
    return [*found.values()]


def summed(candidates, weights):
    marks = np.array([own for _, own in candidates])
    terms = np.exp(marks @ -weights)
    return pytest.approx([np.log(terms.sum()), *(terms @ marks / terms.sum())], abs=1e-9)


@pytest.mark.parametrize("batch", range(10))
def test_partition_functions_and_expectations(batch):
    compared = 0
    for seed in range(250):
        rng = np.random.default_rng([batch, seed])
        theory, word = Phonology(random_description(rng, "parallel", 7)), random_word(rng, 3)
        if batch >= 8:
            description = random_prosodic_description(rng, "parallel", 7)
            description["gen"] = [x for x in description["gen"] if x[0] not in "mC"] or "length"
            theory, word = Phonology(description), random_prosodic_word(rng)
        if not (candidates := enumerated(theory, word)):
            continue
        lattice, weights = lattice_of(theory, word), rng.normal(1, 2, 7)
        assert np.hstack(lattice.expectation(weights)).tolist() == summed(candidates, weights)
        overt = candidates[rng.integers(len(candidates))][0]
        parses = [own for own in candidates if own[0] == overt]
        assert np.hstack(lattice.expectation(weights, overt)).tolist() == summed(parses, weights)
        assert lattice.expectation(weights, "none")[0] == -np.inf
        least = min(marks @ weights for _, marks in candidates)
        best = lattice.sample(weights, 0, seed).violations[0]
        assert best @ weights == pytest.approx(least)
        compared += 1
    assert compared > 170


FREE = {
    "segments": "t a i",
    "operations": {"deletion": "[] -> ∅", "insertion": "∅ -> i"},
    "constraints": {"*t#": "t #", "Max": {"max": "[]"}, "Dep": {"dep": "[]"}},
}


def test_an_insertion_on_either_side_of_a_deletion_is_one_candidate():
    lattice = lattice_of(Phonology(FREE), "t")
    # t, it, ti, iti; and without t: nothing, i, ii.
    assert np.exp(lattice.expectation(np.zeros(3))[0]) == pytest.approx(7)


def test_samples_follow_the_probabilities():
    from phonolearn.inference.kernels.sums import sample

    theory, weights, draws = Phonology(FREE), np.array([1.0, 0.5, 0.8]), 20_000
    lattice = lattice_of(theory, "tat")
    rows = sample(lattice.arcs(), weights, lattice.columns, draws, 1)
    counts = Counter(
        theory.spelling.spell(lattice.pieces.form(row)) for row in rows[:, 3:].tolist()
    )
    for count, p in zip(counts.values(), probabilities(lattice, weights, counts), strict=True):
        assert abs(count - draws * p) < 4.5 * np.sqrt(draws * p) + 2


def test_large_weights_and_long_words_do_not_overflow():
    lattice = lattice_of(Phonology(FREE), "ta" * 99 + "t")
    assert probabilities(lattice, np.array([900.0, 800.0, 700.0]), ["ta" * 99 + "ti"]) == [1]
    assert np.isfinite(lattice.expectation(np.full(3, -50.0))[0])


def test_a_word_with_only_forbidden_candidates_is_named():
    theory = Phonology(FREE | {"operations": {"insertion": "∅ -> i"}, "forbidden": "a"})
    with pytest.raises(InputError, match=r"Every candidate for .*tat"):
        lattice_of(theory, "tat").expectation(np.ones(3))
