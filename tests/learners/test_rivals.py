"""The GLA, EDCD and guessing, against slow and obvious versions of themselves."""

import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import language, produce, random_tableaux, tableaux, winners

import phonolearn
from phonolearn import Dataset, InputError, Observation, Settings
from phonolearn.grammars.harmony import NoisyHg, PooledStrata
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.grammars.values import StochasticOt
from phonolearn.inference.candidates import unbounded
from phonolearn.learners.base import learner_class, resolve

RIVALS = [
    {"learner": "gla"},
    {"learner": "gla", "model": "hg", "parsing": "rip"},
    {"learner": "gla", "model": "maxent", "parsing": "rrip"},
    {"learner": "edcd"},
    {"learner": "edcd", "ties": "pooled"},
    {"learner": "maxent"},
    {"learner": "random"},
]
TWO = tableaux("AB", {"x": [("a", [0, 1]), ("b", [1, 0])]})


def started(dataset, seed=1, **settings):
    settings = resolve(Settings(**settings), dataset)
    return learner_class(settings.learner)(dataset, settings.own(), np.random.default_rng(seed))


def best(marks, values, model, rng, *, negative=False, noise=2):
    """The winning row under one draw. Equal generators give equal draws."""
    drawn = values + noise * rng.standard_normal(len(values))
    if model == "ot":
        return rng.choice(winners(marks, np.argsort(-drawn)))
    if model == "maxent":
        p = np.exp(-marks @ values)
        return rng.choice(len(p), p=p / p.sum())
    costs = marks @ (drawn if negative else np.maximum(drawn, 1e-9 * rng.uniform(1, 2, len(drawn))))
    return rng.choice(np.flatnonzero(costs == costs.min()))


def plain_step(theory, overt, values, model, parsing, rng):
    """The change that one datum makes at rate 1, as the papers describe it."""
    marks, own = theory.violations, np.flatnonzero(np.array(theory.overt) == overt)
    draw = rng.integers(2**32)
    loser = best(marks, values, model, np.random.default_rng(draw))
    if loser in own:
        return 0 * values
    if parsing in ("rip", "rrip"):
        same = np.random.default_rng(draw) if parsing == "rip" and model != "maxent" else rng
        parse = own[best(marks[own], values, model, same)]
    else:
        parse = best(marks, values, model, rng)
        while parsing == "eip" and parse not in own:
            parse = best(marks, values, model, rng)
    step = marks[loser] - marks[parse]
    return np.sign(step) if model == "ot" else step


@pytest.mark.parametrize("parsing", ["rip", "rrip", "eip", "random"])
@pytest.mark.parametrize("model", ["ot", "hg", "maxent"])
def test_mean_update_is_that_of_the_plain_algorithm(model, parsing):
    rows = [[0, 1, 1, 0], [1, 0, 0, 2], [0, 0, 2, 1], [2, 0, 0, 0], [0, 2, 0, 0], [1, 1, 0, 1]]
    theory = tableaux("ABCD", {"x": list(zip("aaabca", rows, strict=True))})
    values, rng = np.array([1.0, 2.0, 3.0, 1.5]), np.random.default_rng(1)
    dataset = Dataset(
        theory, (Observation("x", "a"),), initial=dict(zip("ABCD", values, strict=True))
    )
    settings = {"model": model, "parsing": parsing, "bias": "file", "early_stop": False}
    learner = started(dataset, learner="gla", rate=1e-9, **settings)
    learner.advance(0, 100_000)
    fast = (learner.grammar.values - values) / 1e-9 / 100_000
    slow = np.array([plain_step(theory, "a", values, model, parsing, rng) for _ in range(1_000)])
    assert (abs(fast - slow.mean(0)) < 4 * slow.std(0) / len(slow) ** 0.5).all()


@pytest.mark.parametrize(("model", "constraints"), [("ot", 9), ("ot", 21), ("hg", 21)])
def test_production_in_large_tableaux_is_right(model, constraints):
    """Started at the grammar that made the data, a learner without noise never errs."""
    rng = np.random.default_rng(constraints)
    theory = random_tableaux(rng, constraints, 6, 400, parses=1, density=0.8)
    values = rng.permutation(constraints) + rng.random(constraints)
    heard = []
    for t, input in enumerate(theory.names):
        winner = best(theory.violations[theory.rows(t)], values, model, rng, noise=0)
        heard.append(Observation(input, theory.overt[theory.rows(t)][winner]))
    initial = dict(zip(theory.constraints, values, strict=True))
    dataset = Dataset(theory, tuple(heard), initial=initial)
    learner = started(dataset, learner="gla", model=model, parsing="rip", noise=0, bias="file")
    assert learner.advance(0, 5_000) == 1_000
    assert (learner.grammar.values == values).all()


@pytest.mark.parametrize(
    ("kind", "model", "negative"),
    [
        (StochasticOt, "ot", True),
        (NoisyHg, "hg", True),
        (NoisyHg, "hg", False),
        (MaxEntWeights, "maxent", False),
    ],
)
def test_predictions_are_those_of_plain_draws(kind, model, negative):
    rng = np.random.default_rng(3)
    theory, values = random_tableaux(rng, 4, 1, 14, density=0.7), np.array([0.5, 3, 0, 1.5])
    grammar = kind(theory.constraints, values, 2.0, negative)
    reordered = theory.with_constraints(theory.constraints[::-1])
    fast = {o.overt: o.probability for o in grammar.outcomes(reordered, ["in0"], rng)[0]}
    draws = (best(theory.violations, values, model, rng, negative=negative) for _ in range(3_000))
    slow = Counter(theory.overt[c] for c in draws)
    assert sum(fast.values()) == pytest.approx(1)
    for overt in {*fast, *slow}:
        p = fast.get(overt, 0)
        assert abs(slow[overt] / 3_000 - p) < 4.5 * ((p * (1 - p) + 1e-3) / 3_000) ** 0.5


@given(st.integers(0, 10_000), st.sampled_from([1, 5, 40, 150]), st.sampled_from([1, -0.5]))
def test_the_unbounded_candidates_are_those_that_no_rival_betters(seed, size, unit):
    marks = np.random.default_rng(seed).integers(0, 4, (size, 5)) * float(unit)
    bounded = [((marks <= row).all(axis=1) & (marks < row).any(axis=1)).any() for row in marks]
    assert unbounded(marks) == [c for c in range(size) if not bounded[c]]


def test_pooled_marks_add_up_and_permuted_ones_do_not():
    theory = tableaux("ABC", {"x": [("a", [1, 1, 0]), ("b", [0, 0, 1]), ("c", [0, 0, 1])]})
    rng, names, equal = np.random.default_rng(1), theory.constraints, np.ones(3)
    pooled = PooledStrata(names, equal).outcomes(theory, ["x"], rng)[0]
    assert {o.overt: o.probability for o in pooled} == {"b": 0.5, "c": 0.5}
    permuted = StochasticOt(names, equal).outcomes(theory, ["x"], rng)[0]
    assert [o.probability for o in permuted] == pytest.approx([1 / 3] * 3, abs=0.02)


@pytest.mark.parametrize("ties", ["pooled", "permuted"])
def test_demotion_goes_just_below_the_highest_that_favours_the_parse(ties):
    theory = tableaux("ABCDE", {"x": [("a", [1, 0, 0, 1, 0]), ("b", [0, 1, 1, 0, 0])]})
    dataset = Dataset(theory, (Observation("x", "a"),))
    learner = started(dataset, learner="edcd", ties=ties, bias="A >> B >> C >> E >> D")
    learner.advance(0, 1)
    assert learner.grammar.numbers == {"B": 4, "A": 3, "C": 3, "E": 2, "D": 1}


@given(st.integers(0, 10_000), st.sampled_from([RIVALS[1], RIVALS[3], RIVALS[6]]))
def test_without_hidden_structure_the_convergent_learners_converge(seed, settings):
    """Stochastic OT is not among them (Pater 2008)."""
    rng = np.random.default_rng(seed)
    theory = random_tableaux(rng, 4, 4, 4, parses=1)
    dataset = language(theory, theory.names, [rng.permutation(4)])
    assume(dataset.observations)
    learner = started(dataset, seed, **settings)
    learner.advance(0, 1_000_000)
    assert learner.finished
    grammar = learner.grammar
    for o in dataset.observations:
        if isinstance(grammar, NoisyHg):
            marks = theory.violations[theory.rows(theory.index[o.input])]
            assert o.overt.endswith(str(best(marks, grammar.values, "hg", rng, noise=1e-6)))
        else:
            ranking = np.argsort(-grammar.pairwise[0].sum(axis=1))
            assert produce(theory, o.input, [ranking]) == {o.overt: 1}


@pytest.mark.parametrize("settings", RIVALS, ids=str)
def test_each_rival_learns_saves_and_predicts(settings, tmp_path):
    dataset = phonolearn.example("hidden-feet")
    result = phonolearn.learn(dataset, test=dataset, seed=1, runs=4, jobs=1, **settings)
    run = result.best
    assert run.success
    assert min(run.accuracy, run.test.accuracy, run.trace.training.accuracy[-1]) > 0.95
    assert run.trace.iterations[-1] == run.iterations
    assert all(p.steps for p in run.predictions if p.predicted)
    result.save(tmp_path)
    assert phonolearn.load(tmp_path).best.grammar.to_json() == run.grammar.to_json()
    assert phonolearn.predict(tmp_path, dataset).accuracy > 0.95
    again = phonolearn.learn(dataset, seed=run.seed, every=7, **settings).best
    assert again.grammar.to_json() == run.grammar.to_json()


@pytest.mark.parametrize("model", ["ot", "hg", "maxent"])
def test_the_gla_matches_frequencies(model):
    dataset = Dataset(TWO, (Observation("x", "a", 70), Observation("x", "b", 30)))
    run = phonolearn.learn(dataset, learner="gla", model=model, seed=1, iterations=200_000).best
    assert run.predictions[0].predicted == pytest.approx(0.7, abs=0.025)


def test_the_rate_falls_geometrically():
    dataset = Dataset(tableaux("A", {"x": [("a", [1]), ("b", [0])]}), (Observation("x", "a"),))
    settings = {"model": "hg", "parsing": "rip", "initial": 100, "iterations": 3}
    learner = started(dataset, learner="gla", rate=4, final_rate=1, **settings)
    learner.advance(0, 3)
    assert learner.grammar.values == pytest.approx([100 - 4 - 2 - 1])


@pytest.mark.parametrize("settings", [RIVALS[1], RIVALS[2], RIVALS[5]], ids=str)
def test_a_bounded_form_needs_a_negative_weight(settings):
    dataset = Dataset(tableaux("A", {"x": [("a", [1]), ("b", [0])]}), (Observation("x", "a"),))
    held = phonolearn.learn(dataset, seed=1, iterations=5_000, **settings)
    assert (held.best.success, held.best.grammar.values[0]) == (False, 0)
    assert "bounded by [b]. No weights of 0 or more" in str(held.problems[0])
    assert phonolearn.learn(dataset, seed=1, negative=True, **settings).best.success


@pytest.mark.parametrize("settings", RIVALS, ids=str)
def test_fixed_rankings_hold_against_the_data(settings):
    rows = {"x": [("a", [1, 0, 0]), ("b", [0, 0, 1])], "y": [("c", [0, 1, 0]), ("d", [1, 0, 0])]}
    dataset = Dataset(tableaux("ABC", rows), (Observation("x", "a"), Observation("y", "c")))
    assert phonolearn.learn(dataset, seed=1, **settings).best.grammar.pairwise[0, 1, 2] < 0.1
    run = phonolearn.learn(dataset, seed=1, fix="B >> C", iterations=5_000, **settings).best
    assert not run.success
    weighted = learner_class(settings["learner"]).learns_bounded(Settings(**settings))
    assert run.grammar.pairwise[0, 1, 2] > (0.499 if weighted else 0.999)


@pytest.mark.parametrize("settings", RIVALS, ids=str)
def test_a_tie_is_never_learned(settings):
    theory = tableaux("AB", {"x": [("a", [0, 1]), ("twin", [0, 1]), ("b", [1, 0])]})
    dataset = Dataset(theory, (Observation("x", "a"),))
    run = phonolearn.learn(dataset, seed=1, iterations=20_000, **settings).best
    assert not run.success
    assert run.accuracy < 0.53


def test_learned_by_the_noise_free_rule_is_explained():
    dataset = Dataset(TWO, (Observation("x", "a"),))
    run = phonolearn.learn(dataset, learner="gla", seed=1, iterations=10).best
    assert run.success
    assert run.accuracy < 0.9
    assert "noise off" in run.notes[0]
    theory = tableaux("AB", {"x": [("a", [0, 0])], "rare": [("a", [0, 1]), ("b", [1, 0])]})
    heard = Observation("x", "a", 1e6), Observation("rare", "a")
    dataset = Dataset(theory, heard, initial={"A": 1, "B": 0})
    run = phonolearn.learn(dataset, learner="gla", seed=1, bias="file").best
    assert (run.success, run.iterations) == (True, 1_000)
    assert "noise off" in run.notes[0]


def test_stuck_eip_searches_seldom_and_says_so():
    dataset = Dataset(TWO, (Observation("x", "a"),), initial={"A": 0, "B": 100})
    learner = started(dataset, learner="gla", bias="file")
    learner.advance(0, 1_000_000)
    assert 100 < learner.searches[0, 0] < 200
    assert not learner.succeeded(np.zeros(1))
    assert "stuck" in learner.notes[0]


def test_guessing_takes_as_long_as_guessing_datum_by_datum():
    rng = np.random.default_rng(2)
    theory = random_tableaux(rng, 4, 5, 4, parses=1, density=0.9)
    dataset = language(theory, theory.names, [range(4)])
    heard = [o._replace(frequency=n) for n, o in enumerate(dataset.observations, 1)]
    dataset = replace(dataset, observations=tuple(heard))
    errors = np.array(
        [
            sum(o.frequency * (1 - produce(theory, o.input, [r]).get(o.overt, 0)) for o in heard)
            for r in permutations(range(4))
        ]
    )
    expected = (dataset.tokens / errors[errors > 0]).sum() / (errors == 0).sum()
    taken = [started(dataset, seed, learner="random").advance(0, 10**6) for seed in range(200)]
    assert expected > 5
    assert abs(np.mean(taken) - expected) < 4 * np.std(taken) / 200**0.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": "gla", "negative": True}, "--negative means nothing"),
        ({"learner": "gla", "model": "maxent", "noise": 1}, "--noise means nothing"),
        ({"learner": "gla", "final_rate": 1}, "can only fall"),
        ({"learner": "gla", "model": "hg", "initial": -1}, "--negative"),
        ({"learner": "edcd", "rate": 1}, "--rate means nothing"),
        ({"learner": "maxent", "mu": 1}, "--sigma"),
        ({"learner": "edl-batch", "parsing": "rip"}, "--parsing means nothing"),
    ],
)
def test_senseless_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        phonolearn.learn(Dataset(TWO, (Observation("x", "a"),)), **settings)


@pytest.mark.skipif(not shutil.which("praat_nogui"), reason="Praat is not installed")
def test_place_assimilation_is_learned_as_in_praat(tmp_path):
    (tmp_path / "learn.praat").write_text("""grammar = Create place assimilation grammar
Save as text file: "grammar"
data = Create place assimilation distribution
Save as text file: "data"
random_initializeWithSeedUnsafelyButPredictably (1)
for run to 40
    selectObject: grammar
    Reset all rankings: 10
    plusObject: data
    Learn: 2.0, "Symmetric all", 0.1, 1000, 1, 1, 0, "yes", 1
    selectObject: grammar
    for k to 3
        value = Get ranking value: k
        appendInfoLine: value
    endfor
endfor
""")
    command = ["praat_nogui", "--no-pref-files", "--run", tmp_path / "learn.praat"]
    theirs = np.array(subprocess.check_output(command).split(), float).reshape(40, 3)
    dataset = phonolearn.read(tmp_path / "grammar", tmp_path / "data")
    learners = [started(dataset, seed, learner="gla", rate=0.1) for seed in range(40)]
    for learner in learners:
        learner.advance(0, 1_000)
    own = np.array([learner.grammar.values for learner in learners])
    assert (
        abs(own.mean(0) - theirs.mean(0)) < 4 * ((own.var(0) + theirs.var(0)) / 40) ** 0.5
    ).all()
