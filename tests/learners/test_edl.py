import numpy as np
import pytest
from drawing import grammar_of, random_matrix
from oracles import language, produce, random_tableaux, ranking_distribution, tableaux

import phonolearn
from phonolearn import Dataset, InputError, Observation
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.learners.expectation import EStep

EDL = ["edl-batch", "edl-online", "edl-plus"]
# Example 5 of Jarosz (2015), with the constraints AFL, AFR, Troch and Iamb.
FEET = tableaux(
    ["AFL", "AFR", "Troch", "Iamb"],
    {
        "LLL": [
            ("100", [0, 1, 0, 1]),
            ("010", [0, 1, 1, 0]),
            ("010", [1, 0, 0, 1]),
            ("001", [1, 0, 1, 0]),
        ]
    },
)
CODA = tableaux(
    ["NoCoda", "Max", "Dep"], {"pat": [("pat", [1, 0, 0]), ("pa", [0, 1, 0]), ("pata", [0, 0, 1])]}
)


def rewards(theory, observations, grammar, samples):
    e_step = EStep(theory, observations, samples)
    found = e_step.expected(grammar.p, np.random.default_rng(1))
    return ChoiceGrammar(grammar.options, found).pairwise[0]


@pytest.mark.parametrize("trochaic", [1, 0.8])
def test_the_worked_example_of_section_2(trochaic):
    matrix = [[0, 0.5, 1, 1], [0.5, 0, 1, 1], [0, 0, 0, trochaic], [0, 0, 1 - trochaic, 0]]
    found = rewards(FEET, [Observation("LLL", "010")], grammar_of(matrix), 40_000)
    assert found[1, 0] == pytest.approx(trochaic, abs=4 * 0.4 / 200)


@pytest.mark.parametrize("set_pairs", [[], [(2, 0), (2, 1), (2, 3)]])
def test_rewards_match_enumeration(set_pairs):
    rng = np.random.default_rng(7)
    theory, matrix = random_tableaux(rng, 4, 5, 6), random_matrix(rng, 4)
    for a, b in set_pairs:
        matrix[a, b], matrix[b, a] = 1, 0
    heard = language(theory, theory.inputs, [(2, 0, 3, 1)]).observations
    heard = [o._replace(frequency=0.5 + n) for n, o in enumerate(heard)]

    def rate(o, pair):
        rankings = ranking_distribution(matrix, [pair]).items()
        return sum(p * produce(theory, o.input, [r]).get(o.overt, 0) for r, p in rankings)

    found = rewards(theory, heard, grammar_of(matrix), 100_000)
    for a, b in np.argwhere(np.triu(matrix % 1 > 0)):
        support = np.array([[rate(o, (a, b)), rate(o, (b, a))] for o in heard])
        support *= matrix[a, b], matrix[b, a]
        exact = np.average(
            support[:, 0] / support.sum(axis=1), weights=[o.frequency for o in heard]
        )
        # The standard error of a log ratio of two rates, times the logistic's steepest slope.
        assert found[a, b] == pytest.approx(exact, abs=4 * np.sqrt(2 / 0.1 / 100_000) / 4)
    assert all(found[pair] == 1 for pair in set_pairs)


def test_words_that_the_set_pairs_guarantee_need_no_draws():
    rng = np.random.default_rng(7)
    theory = random_tableaux(rng, 5, 30, 4)
    heard = language(theory, theory.inputs, [range(5)]).observations
    heard = [o._replace(frequency=0.5 + n) for n, o in enumerate(heard)]
    matrix = random_matrix(rng, 5)
    matrix[0, 1:], matrix[1:, 0] = 1, 0
    p, e_step = grammar_of(matrix).p, EStep(theory, heard, 20)
    skipped = [e_step.expected(p, rng, word) is p for word in range(len(heard))]
    assert 0 < sum(skipped) < len(heard)
    in_full = e_step.rewards(p, e_step.sample(p, np.random.default_rng(1)))
    assert e_step.expected(p, np.random.default_rng(1)) == pytest.approx(in_full, rel=1e-12)


def test_with_no_match_either_way_the_reward_is_the_old_probability():
    matrix = random_matrix(np.random.default_rng(0), 3)
    found = rewards(CODA, [Observation("pat", "never")], grammar_of(matrix), 50)
    assert found[0, 1] == pytest.approx(matrix[0, 1])


def test_one_online_update_moves_by_the_rate():
    dataset = Dataset(
        tableaux("AB", {"x": [("a", [0, 1]), ("b", [1, 0])]}), (Observation("x", "a"),)
    )
    run = phonolearn.learn(dataset, learner="edl-online", iterations=1, rate=0.2).best
    assert run.grammar.pairwise[0, 0, 1] == pytest.approx(0.6, abs=1e-5)


@pytest.mark.parametrize("learner", EDL)
def test_seventy_thirty_is_learned_as_seventy_thirty(learner):
    dataset = Dataset(CODA, (Observation("pat", "pa", 3.5), Observation("pat", "pata", 1.5)))
    run = phonolearn.learn(dataset, learner=learner, seed=1).best
    # Online, the result averages at least 4,000 data: a standard error of .008.
    assert run.predictions[0][:4] == ("pat", "pa", 0.7, pytest.approx(0.7, abs=0.03))
    assert run.success
    assert run.iterations < (10_000 if learner == "edl-online" else 1_000)


@pytest.mark.parametrize("learner", EDL)
def test_a_stress_language_is_learned_with_its_feet(learner):
    run = phonolearn.learn(phonolearn.stress_language(1), learner=learner, seed=1).best
    assert run.success
    assert run.trace.training.accuracy[0] < 0.2
    assert run.accuracy > 0.99
    assert run.training.by_input()["L L L L"][0].hidden == "(L1 L) (L2 L)"


@pytest.mark.parametrize("learner", EDL)
def test_fixed_rankings_hold_against_the_data(learner):
    dataset = Dataset(CODA, (Observation("pat", "pa", 9), Observation("pat", "pata", 1)))
    result = phonolearn.learn(dataset, learner=learner, fix="Max >> Dep", seed=1)
    assert result.best.grammar.pairwise[0, 1, 2] == 1
    assert [problem.overt for problem in result.problems] == ["pa"]
    assert result.best.accuracy == pytest.approx(0.1, abs=0.01)
    assert not result.best.success


@pytest.mark.parametrize("bias", ["markedness", "NoCoda >> Max, Dep", "file"])
def test_a_bias_starts_pairs_at_nine_tenths(bias):
    initial = {"NoCoda": 101, "Max": 100, "Dep": 100}
    dataset = Dataset(CODA, (Observation("pat", "pa"),), initial=initial)
    start = phonolearn.learn(dataset, learner="edl-batch", bias=bias, iterations=0).best.grammar
    assert start.pairwise[0] == pytest.approx(np.array([[5, 9, 9], [1, 5, 5], [1, 5, 5]]) / 10)


def test_a_bounded_form_is_kept_out_and_counted_against_accuracy():
    rows = {"x": [("a", [0, 1]), ("b", [1, 0])], "y": [("c", [1, 1]), ("d", [1, 0])]}
    dataset = Dataset(tableaux("AB", rows), (Observation("x", "a"), Observation("y", "c")))
    result = phonolearn.learn(dataset, seed=1)
    assert [(p.kind, p.input) for p in result.problems] == [("bounded", "y")]
    assert result.best.accuracy == pytest.approx(0.5, abs=0.01)
    assert result.best.log_likelihood == -np.inf
    assert not result.best.success
    assert result.diagnosis.verdict == "impossible"


@pytest.mark.parametrize("learner", [*EDL, "gla", "edcd", "random"])
def test_data_that_are_all_bounded_fail_without_an_error(learner):
    dataset = Dataset(
        tableaux("AB", {"y": [("c", [1, 1]), ("d", [1, 0])]}), (Observation("y", "c"),)
    )
    run = phonolearn.learn(dataset, learner=learner).best
    assert (run.success, run.iterations, run.accuracy) == (False, 0, 0)


def test_published_edl_misses_language_52_and_is_told_so():
    result = phonolearn.learn(
        phonolearn.stress_language(52), learner="edl-batch", samples=10, seed=1
    )
    assert (result.best.success, result.best.iterations) == (False, 1_000)
    assert result.diagnosis.verdict == "missed"


def test_looking_more_often_does_not_change_what_is_learned():
    first, second = (
        phonolearn.learn(
            phonolearn.example("stress"),
            learner="edl-batch",
            iterations=12,
            early_stop=False,
            seed=3,
            every=every,
        ).best
        for every in (1, 5)
    )
    assert second.trace.iterations == (0, 5, 10, 12)
    assert (first.grammar.p == second.grammar.p).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": "edl-batch", "rate": 0.1}, "--rate means nothing to edl-batch"),
        ({"learner": "edl-onlin"}, "Did you mean 'edl-online'"),
        ({"learner": "edl-online", "rate": 2}, "at most 1"),
        ({"sample": 3}, "Did you mean 'samples'"),
        ({"runs": 0}, "--runs is 0"),
        ({"samples": 2.5}, "whole number"),
        ({"phonotactic": 5}, "--phonotactic means nothing"),
        ({"fix": ["Max >> Dep", "Dep >> Max"]}, "Max"),
        ({"fix": "Max >> Dpe"}, "Did you mean 'Dep'"),
        ({"bias": "file"}, "no initial values"),
        ({"jobs": 0}, "--jobs is 0"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        phonolearn.learn(Dataset(CODA, (Observation("pat", "pa"),)), **options)


def test_too_many_constraints_are_refused():
    theory = random_tableaux(np.random.default_rng(0), 301, 1, 2)
    with pytest.raises(InputError, match="up to 300 constraints"):
        phonolearn.learn(language(theory, theory.inputs, [range(301)]), learner="random")
