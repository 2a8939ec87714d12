"""Lattices against plain enumeration, on random small theories."""

from itertools import permutations

import numpy as np
import pytest
from oracles import winners
from random_phonologies import (
    random_description,
    random_prosodic_description,
    random_prosodic_word,
    random_word,
)

from phonolearn.errors import InputError
from phonolearn.inference.lattice import Lattice
from phonolearn.theories import phonology
from phonolearn.theories.indexed import Index, WithIndices
from phonolearn.theories.phonology import Phonology

BATCHES, PROSODIC_BATCHES, IN_A_BATCH = 8, 3, 250


@pytest.fixture(autouse=True)
def _lattices_however_small(monkeypatch):
    monkeypatch.setattr(phonology, "FEW_CANDIDATES", 0)


def said(tableau, ranking):
    """The successors of the winners, with their marks."""
    best = winners(tableau.violations.tolist(), ranking)
    assert len({tableau.successors[c] for c in best}) == len(best)
    return {tableau.successors[c]: tableau.violations[c].tolist() for c in best}


def random_lattice(rng, prosodic):
    if prosodic:
        theory = Phonology(random_prosodic_description(rng, rng.choice(["parallel", "stratal"])))
        return theory.step(theory.start(random_prosodic_word(rng)))
    theory = Phonology(random_description(rng, rng.choice(["parallel", "stratal"]), 4))
    if rng.random() < 0.2:
        theory = WithIndices(
            theory.with_constraints(["C2", "C0", "C1"]), [Index("I", "C0", ("ta",))]
        )
    lattice = theory.step(theory.start(random_word(rng)))
    assert isinstance(lattice, Lattice)
    return lattice


@pytest.mark.parametrize("batch", range(BATCHES + PROSODIC_BATCHES))
def test_winners_ties_and_contenders(batch):
    rankings, compared = list(permutations(range(4))), 0
    for seed in range(IN_A_BATCH):
        rng = np.random.default_rng([batch, seed])
        try:
            if (lattice := random_lattice(rng, prosodic=batch >= BATCHES)).size > 400:
                continue
            whole = lattice.listed()
        except InputError:
            continue
        truth, compared = [said(whole, ranking) for ranking in rankings], compared + 1
        contenders = lattice.contenders(1_000)
        assert [said(contenders, ranking) for ranking in rankings] == truth
        assert contenders.size == len({(*x[:1], *x[1]) for own in truth for x in own.items()})

        n = rng.integers(len(rankings))
        best = lattice.best(rankings[n])
        for ranking, own in zip(rankings, truth, strict=True):
            assert (said(best, ranking) == truth[n]) == (own == truth[n])

        for overt in (
            [*truth[n], rng.choice(np.array(whole.successors, object)), "none"]
            if lattice.final
            else ()
        ):
            matching = lattice.matching(overt)
            assert (overt in matching.successors) == (overt in whole.successors)
            for ranking, own in zip(rankings, truth, strict=True):
                here = said(matching, ranking)
                assert here == own if overt in own else overt not in here
    assert compared > 0.7 * IN_A_BATCH
