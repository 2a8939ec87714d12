"""Tables with very many constraints, against enumeration and the slow evaluator."""

from collections import Counter

import numpy as np
import pytest
from drawing import grammar_of, random_matrix
from oracles import language, produce, random_tableaux, ranking_distribution, winners

import phonolearn
from phonolearn import Dataset, Observation
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.wide import WideTable, draw_rankings, is_wide
from phonolearn.inference.evaluator import Targets
from phonolearn.learners import pooled


@pytest.mark.parametrize("places", [(0, 1, 2, 3), (3, 63, 64, 129)])
def test_draws_have_the_papers_distribution(places):
    """Four constraints vary, and all others are ranked below them."""
    matrix, size = random_matrix(np.random.default_rng(4), 4), places[-1] + 1
    height = np.where(np.isin(range(size), places), size, np.arange(size))
    p = (height[:, None] > height).astype(float)
    p[np.ix_(places, places)] = grammar_of(matrix).pairwise[0]
    drawn = draw_rankings(p, 40_000, 1)
    assert (drawn[:, 4:] == np.argsort(-height, kind="stable")[4:]).all()
    assert np.array_equal(drawn, draw_rankings(p, 40_000, 1, threads=3))
    counts = Counter(map(tuple, np.searchsorted(places, drawn[:, :4]).tolist()))
    exact = ranking_distribution(matrix)
    assert counts.keys() <= exact.keys()
    for ranking, share in exact.items():
        assert counts[ranking] / len(drawn) == pytest.approx(share, abs=0.02)


def test_rankings_say_what_the_slow_evaluator_says():
    rng = np.random.default_rng(1)
    theory = random_tableaux(rng, 70, 20, 6, density=0.02)
    rankings = np.array([rng.permutation(70) for _ in range(5)], np.int16).repeat(2000, axis=0)
    said = WideTable(theory).outcomes(theory.inputs, rankings, 1)
    tied = 0
    for input, outcomes in zip(theory.inputs, said, strict=True):
        each = [Counter(produce(theory, input, [own])) for own in rankings[::2000]]
        exact = {form: share / 5 for form, share in sum(each, Counter()).items()}
        assert {own.overt: own.probability for own in outcomes} == pytest.approx(exact, abs=0.02)
        tied += any(len(own) > 1 for own in each)
    assert tied


def test_the_three_pooled_e_steps_agree(monkeypatch):
    rng = np.random.default_rng(2)
    theory = random_tableaux(rng, 22, 60, 4, density=0.2)
    heard = language(theory, theory.inputs, [rng.permutation(22)]).observations
    p, weights = ChoiceGrammar.initial(theory).p, rng.random(len(heard)) ** 8

    def support(kind):
        return kind(theory, heard, 100).evidence(p, weights, np.random.default_rng(1)).support

    by_digit, wide = support(pooled.PooledEStep), support(pooled.WideEStep)
    monkeypatch.setattr(pooled, "_MANY_PAIRS", 10**9)
    by_word = support(pooled.PooledEStep)
    assert by_digit == pytest.approx(by_word, abs=1e-5)
    assert not np.array_equal(by_digit, by_word)
    assert np.corrcoef(wide, by_word)[0, 1] > 0.95
    assert wide == pytest.approx(by_word, abs=0.02)


def test_a_wide_table_is_learned_and_keeps_its_fixed_pairs():
    rng = np.random.default_rng(3)
    theory, ranking = random_tableaux(rng, 130, 60, 6, density=0.1), rng.permutation(130)
    dataset, (a, b) = language(theory, theory.inputs, [ranking]), ranking[-2:]
    assert is_wide(theory)
    run = phonolearn.learn(dataset, seed=1, fix=f"C{a} >> C{b}").best
    p = run.grammar.pairwise[0]
    assert (run.success, run.accuracy, p[a, b]) == (True, 1, 1)
    assert (p == 0.5).mean() > 0.2
    for drawn in draw_rankings(p, 16, 1):
        assert all(produce(theory, x, [drawn]) == {y: 1} for x, y, *_ in dataset.observations)


@pytest.mark.parametrize(("learner", "iterations"), [("edl-plus", 25), ("gla", 20_000)])
def test_variation_in_a_wide_table_is_fitted(learner, iterations):
    rng = np.random.default_rng(4)
    theory = random_tableaux(rng, 130, 10, 4, parses=1, density=0.05)
    rankings, heard = [rng.permutation(130) for _ in range(3)], Counter()
    for n, input in enumerate(theory.inputs):
        marks = theory.violations[theory.rows(n)]
        heard.update((input, f"out{n}.{winners(marks, own)[0]}") for own in rankings)
    dataset = Dataset(theory, tuple(Observation(*pair, count) for pair, count in heard.items()))
    run = phonolearn.learn(dataset, learner=learner, iterations=iterations, seed=1).best
    assert run.accuracy > 0.85
    targets = Targets.of(theory, dataset.observations)
    said = {(own.input, own.overt): own.predicted for own in run.predictions}
    assert run.grammar.probabilities(targets, rng) == pytest.approx(
        [*map(said.get, heard)], abs=0.1
    )
