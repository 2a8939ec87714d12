"""Rewards over parameters, the exact E-step, the Naive Parameter Learner, and their studies."""

from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import produce

import phonolearn
from phonolearn import Dataset, FunctionTheory, InputError, Observation, Settings
from phonolearn.experiments.trials import Runner
from phonolearn.experiments.workers import Workers
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.learners import npl
from phonolearn.learners.base import learner_class, resolve
from phonolearn.learners.enumeration import ExactEStep
from phonolearn.learners.expectation import EStep
from phonolearn.replications import parameters as study
from phonolearn.replications.syntax import syntax_languages
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.syntax import three_parameters
from phonolearn.theories.table import TableTheory


def learner(dataset, seed=0, **settings):
    settings = resolve(Settings(**settings), dataset)
    return learner_class(settings.learner)(dataset, settings.own(), np.random.default_rng(seed))


def rewards(e_step, p):
    return e_step.rewards(p, e_step.sample(p, np.random.default_rng(0)))


def table(sizes, **forms):
    parameters = {f"p{n}": "012"[:size] for n, size in enumerate(sizes)}
    return TableTheory(parameters, {i: [("", f) for f in said] for i, said in forms.items()})


@pytest.mark.parametrize("make", [ExactEStep, lambda *data: EStep(*data, samples=50)])
def test_rewards_of_required_incompatible_and_irrelevant_settings(make):
    e_step = make(table([2, 2], x="aabb"), [Observation("x", "b")])
    found = rewards(e_step, np.array([0.0001, 0.9999, 0.3, 0.7]))
    assert found == pytest.approx([0, 1, 0.3, 0.7], abs=1e-6)
    assert rewards(e_step, np.array([0.8, 0.2, 0.3, 0.7]))[:2] == pytest.approx([0, 1], abs=1e-4)


def test_one_exact_update_worked_by_hand():
    dataset = Dataset(three_parameters(), (Observation("S O V", "S V O"),))
    edpl = learner(dataset, learner="edl-online", exact=True, rate=0.1)
    assert rewards(edpl.e_step, edpl.grammar.p)[1::2] == pytest.approx([0.6, 0.4, 0.8])
    edpl.advance(0, 1)
    assert edpl.grammar.p[1::2] == pytest.approx([0.51, 0.49, 0.53])


@given(st.lists(st.integers(1, 3), min_size=1, max_size=3), st.integers(0, 999))
def test_exact_and_sampled_rewards_are_the_posterior(sizes, seed):
    rng = np.random.default_rng(seed)
    forms = {input: rng.choice(["a", "b"], prod(sizes)).tolist() for input in ("xa", "xb", "y")}
    theory = WithLexicon(table(sizes, **forms), [Morpheme("m", (("xa", "xb"),))])
    words = [Observation("m", forms["xa"][0], 3), Observation("y", forms["y"][0], 1)]
    p = [rng.dirichlet([20] * size) for size in (*sizes, 2)]
    posteriors = []
    for word in words:
        mass = [np.zeros(len(each)) for each in p]
        for setting in product(*(range(len(each)) for each in p)):
            if word.overt in produce(theory, word.input, (), setting):
                for n, value in enumerate(setting):
                    mass[n][value] += prod(each[v] for each, v in zip(p, setting, strict=True))
        posteriors.append(np.concatenate(mass) / mass[0].sum())
    expected = np.average(posteriors, axis=0, weights=[3, 1])
    expected[-2:] = posteriors[0][-2:]  # only its own word bears on a morpheme
    assert rewards(ExactEStep(theory, words), np.concatenate(p)) == pytest.approx(expected)
    # With 20,000 samples the standard error of a reward is under 0.005.
    sampled = rewards(EStep(theory, words, 20_000), np.concatenate(p))
    assert sampled == pytest.approx(expected, abs=0.02)


def test_a_word_that_is_never_said_leaves_the_exact_rewards_alone():
    p = np.array([1, 0, 0.3, 0.7])
    assert rewards(
        ExactEStep(table([2, 2], x="aabb"), [Observation("x", "b")]), p
    ) == pytest.approx(p)


def test_settings_that_cannot_apply_are_refused():
    many = FunctionTheory(lambda settings, input: input, parameters=[f"p{n}" for n in range(70)])
    words, tableaux = Dataset(many, (Observation("a", "a"),)), phonolearn.example("hidden-feet")
    for dataset, settings, message in [
        (words, {"learner": "edl-batch", "exact": True}, "--exact can list"),
        (words, {"learner": "edl-batch", "exact": True, "samples": 5}, "--samples means nothing"),
        (words, {"learner": "npl", "rate": 2}, "at most 1"),
        (words, {"learner": "edl-online", "batch": 5}, "--batch means nothing"),
        (tableaux, {"learner": "edl-batch", "exact": True}, "--exact means nothing"),
        (tableaux, {"learner": "npl"}, "has a ranking"),
    ]:
        with pytest.raises(InputError, match=message):
            phonolearn.learn(dataset, **settings)
    assert phonolearn.learn(words, learner="npl", seed=1).best.success


def npl_distribution(dataset, rate, batch, steps):
    """{probabilities of all the values: chance}, by following every course of a short run."""
    sizes = [len(parameter.values) for parameter in dataset.theory.parameters]
    states = {(tuple((1 / n,) * n for n in sizes), tuple((0,) * n for n in sizes)): 1.0}
    for _ in range(steps):
        following = {}
        for ((p, counts), chance), word, setting in product(
            states.items(), dataset.observations, product(*map(range, sizes))
        ):
            match = word.overt in produce(dataset.theory, word.input, (), setting)
            new_p, new_counts = list(p), [list(each) for each in counts]
            for n, value in enumerate(setting):
                chance *= p[n][value]
                new_counts[n][value] += 1 if match else -1
                if abs(new_counts[n][value]) >= batch:
                    new_counts[n][value] = 0
                    goal = np.eye(sizes[n])[value]
                    goal = goal if match else (1 - goal) / (sizes[n] - 1)
                    new_p[n] = tuple((1 - rate) * np.array(p[n]) + rate * goal)
            state = tuple(new_p), tuple(map(tuple, new_counts))
            following[state] = following.get(state, 0) + chance * word.frequency / dataset.tokens
        states = following
    return np.array([np.concatenate(p) for p, _ in states]), np.array([*states.values()])


@pytest.mark.parametrize("batch", [0, 2])
@pytest.mark.parametrize(("sizes", "width"), [([2, 2], npl.WIDTH), ([2, 2], 0), ([3, 2], 0)])
def test_npl_has_the_distribution_of_its_definition(sizes, width, batch, monkeypatch):
    monkeypatch.setattr(npl, "WIDTH", width)
    size, runs = prod(sizes), 800
    theory = table(sizes, x="abbbab"[:size], y="aabbbb"[:size])
    dataset = Dataset(theory, (Observation("x", "b", 3), Observation("y", "a", 1)))
    ends, chances = npl_distribution(dataset, 0.5, batch, 4)
    one, found = learner(dataset, learner="npl", rate=0.5, batch=batch), []
    for _ in range(runs):
        one.grammar, one.counts = ChoiceGrammar.initial(theory), 0 * one.counts
        one.advance(one.advance(0, 1), 4)
        found.append(one.grammar.p)
    assert all(np.abs(ends - p).max(axis=1).min() < 1e-6 for p in found)
    for power in (1, 2):
        mean = chances @ ends**power
        error = np.sqrt((chances @ ends ** (2 * power) - mean**2) / runs)
        assert (np.abs(np.mean(np.array(found) ** power, axis=0) - mean) < 4 * error).all()


@pytest.mark.parametrize("width", [npl.WIDTH, 0])
def test_npl_stops_at_its_first_flawless_test_and_only_if_asked(width, monkeypatch):
    monkeypatch.setattr(npl, "WIDTH", width)
    dataset = Dataset(table([2], x="ab"), (Observation("x", "b"),))

    def run(dataset, **settings):
        return phonolearn.learn(dataset, learner="npl", seed=1, iterations=950, **settings).best

    assert (run(dataset).iterations, run(dataset).success) == (100, True)
    assert run(dataset, every=250).iterations == 250
    assert run(dataset, early_stop=False).iterations == 950
    clash = Dataset(table([2], x="ab", y="ab"), (Observation("x", "a"), Observation("y", "b")))
    assert (run(clash).iterations, run(clash).success) == (950, False)


def test_the_npl_kernel_treats_all_its_parameters_alike():
    names = [f"p{n}" for n in range(npl.WIDTH)]
    for name in names[::5]:
        theory = FunctionTheory(lambda settings, input: str(settings[input]), parameters=names)
        one = learner(
            Dataset(theory, (Observation(name, "True"),)), learner="npl", early_stop=False
        )
        one.advance(0, 10)
        assert one.grammar.numbers[f"{name} = True"] == pytest.approx(1 - 0.5 * 0.9**10, abs=1e-6)


def test_npl_gives_the_same_runs_for_the_same_seed():
    def ends(seed):
        result = phonolearn.learn(syntax_languages(4)[5], learner="npl", seed=seed, iterations=999)
        return result.best.grammar.numbers

    assert ends(1) == ends(1) != ends(2)


def test_exact_edl_learns_word_orders_where_npl_does_not():
    dataset, settings = syntax_languages(4)[7], {"rate": 0.05, "iterations": 1_600, "seed": 1}
    assert phonolearn.learn(dataset, learner="edl-online", exact=True, **settings).best.success
    assert phonolearn.learn(dataset, learner="npl", **settings).best.accuracy < 0.9


def test_npl_moves_only_the_morphemes_that_it_hears():
    morphemes = [Morpheme(name, (("x", "y"),)) for name in ("heard", "unheard")]
    theory = WithLexicon(table([2], x="aa", y="bb"), morphemes)
    run = phonolearn.learn(
        Dataset(theory, (Observation("heard", "b"),)), learner="npl", seed=1
    ).best
    assert run.success
    assert run.grammar.numbers["heard[1] = y"] > 0.99
    assert run.grammar.numbers["unheard[1] = y"] == 0.5


def test_the_stress_study_counts_runs_and_systems(monkeypatch):
    monkeypatch.setattr(study, "SYSTEMS", range(1, 4))
    rows = study.reproduce(Runner(Workers(jobs=1)), quick=True, seed=1).rows
    assert [row.measured for row in rows[:3]] == [100, 100, 100]
    assert 100 <= rows[3].measured <= 1_000
    runs = [
        (1, True, 100),
        (1, True, 300),
        (2, True, 900),
        (2, False, 5),
        (3, False, 5),
        (3, False, 5),
    ]
    runs = [dict(zip(("system", "success", "iterations"), run, strict=True)) for run in runs]
    assert [cell.measured for cell in study._cells("EDPL", runs)] == [50, 66.67, 33.33, 300]


def test_only_a_run_that_has_ruled_its_system_out_is_given_up():
    start = ChoiceGrammar.initial(study.stress_system(1).theory)
    for quantity, within in (([1e-15, 1], True), ([0, 1], False), ([1, 0], True)):
        p = start.p.copy()
        p[8:10] = quantity  # the first system is insensitive to weight
        assert study._within_reach(1, ChoiceGrammar(start.options, p)) == within
