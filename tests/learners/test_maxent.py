import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import random_tableaux, tableaux

import phonolearn
from phonolearn import Dataset, InputError, Observation
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.likelihood import OverTableaux
from phonolearn.learners.maxent import MaxEnt
from phonolearn.theories.dataset import Prior


def fit(dataset, **settings):
    return phonolearn.learn(dataset, learner="maxent", seed=1, **settings).best


def varying(constraints, a, b):
    theory = tableaux(constraints, {"x": [("a", a), ("b", b)]})
    return Dataset(theory, (Observation("x", "a", 30), Observation("x", "b", 10)))


@given(st.integers(0, 10_000))
def test_the_objective_and_its_derivatives_match_plain_sums(seed):
    rng = np.random.default_rng(seed)
    theory, weights = random_tableaux(rng, 3, 3, 6), rng.uniform(0, 2, 3)
    heard = [Observation(f"in{n}", f"out{n}.{k}", 1 + n + k) for n in (2, 0) for k in (2, 1)]

    def plain(w):
        total = ((w - 1) ** 2).sum() / (2 * 3**2)
        for o in heard:
            rows = theory.rows(theory.index[o.input])
            scores = np.exp(-theory.violations[rows] @ w)
            own = np.array(theory.overt[rows]) == o.overt
            total -= o.frequency * math.log(scores[own].sum() / scores.sum())
        return total

    objective, steps = (
        OverTableaux(Dataset(theory, tuple(heard)), MaxEntSettings(sigma=3, mu=1)),
        1e-5 * np.eye(3),
    )
    value, gradient = objective(weights)
    assert value == pytest.approx(plain(weights))
    slopes = [(plain(weights + h) - plain(weights - h)) / 2e-5 for h in steps]
    assert gradient == pytest.approx(slopes, abs=1e-5)
    bends = [(objective(weights + h)[1] - objective(weights - h)[1]) / 2e-5 for h in steps]
    assert objective.curvature(weights) == pytest.approx(np.array(bends), abs=1e-5)


def test_large_violations_do_not_overflow():
    run = fit(varying("A", [5_000], [5_001]))
    assert run.grammar.values == pytest.approx([math.log(3)], abs=1e-4)
    assert run.notes == ()


def test_sigma_is_a_standard_deviation_and_files_override_it():
    dataset = varying("A", [0], [1])
    (weight,) = fit(dataset, sigma=0.5, mu=3).grammar.values
    assert (weight - 3) / 0.25 == pytest.approx(30 - 40 / (1 + math.exp(-weight)), abs=1e-4)
    with_prior = replace(dataset, priors={"A": Prior(3, 0.5)})
    assert fit(with_prior).grammar.values == pytest.approx([weight])
    with pytest.raises(InputError, match="--sigma means nothing"):
        fit(with_prior, sigma=1)


def test_weights_that_trade_off_are_named_and_a_prior_settles_them():
    dataset = varying("ABC", [0, 0, 1], [1, 1, 1])
    assert "not identified: A, B, C." in fit(dataset).notes[0]
    assert fit(dataset, sigma=10).notes == ()


def test_restarts_escape_a_local_maximum():
    dataset = phonolearn.stress_language(44)
    assert not fit(dataset, restarts=0).success
    assert fit(dataset, restarts=30).success


def test_an_unfinished_fit_says_so():
    run = fit(varying("AB", [0, 1], [3, 0]), iterations=1)
    assert run.iterations == 1
    assert "not finished" in run.notes[0]


@pytest.mark.parametrize(
    ("file", "sigma", "known"),
    [
        ("otsoft/AnttilaFinnishGenitivePlurals.txt", None, -922.914),
        ("otsoft/sample_hu_wug.txt", None, -695.730),
        ("maxent_grammar_tool/russian_preps_linzen_et_al_2013_grammar.txt", 1e5**0.5, -13.8164),
        ("maxent_ot_csv/sample_data_frame.csv", 10, -1.444645),
        ("maxent_ot_csv/fleischhacker_global.csv", 1_000, -1109.891),
    ],
)
def test_known_likelihoods(shared, file, sigma, known):
    run = fit(shared / "files" / file, sigma=sigma)
    assert run.log_likelihood == pytest.approx(known, abs=0.01)


def test_it_can_be_cancelled_within_a_descent(monkeypatch):
    descents, descend = [], MaxEnt._descend

    def counted(*arguments):
        descents.append(descend(*arguments))
        return descents[-1]

    def cancel_after_two(_):
        if len(descents) >= 2:
            raise InterruptedError

    monkeypatch.setattr(MaxEnt, "_descend", counted)
    options = {"learner": "maxent", "restarts": 50, "early_stop": False}
    with pytest.raises(InterruptedError):
        phonolearn.learn(phonolearn.example("hidden-feet"), progress=cancel_after_two, **options)
    assert len(descents) == 2
