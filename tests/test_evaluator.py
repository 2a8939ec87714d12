from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import produce, random_tableaux, tableaux, winners
from test_sampler import rankings_in

from phonolearn.data.problems import InputError
from phonolearn.data.theory import Contest, Theory
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.kernels.conditions import contenders
from phonolearn.theories.evaluator import Evaluator, Targets


def assert_agrees_with_naive_eval(theory, rng):
    grammar = ChoiceGrammar.initial(theory)
    draws = Sampler(grammar.options, 20).draw(grammar.p, rng)
    pairs = [(i, o) for t, i in enumerate(theory.inputs) for o in set(theory.overt[theory.rows(t)])]
    targets = Targets(theory, *zip(*pairs, strict=True))
    matches = targets.matches(draws, rng)
    for lane in (0, 63):
        for word, ranking in enumerate(rankings_in(draws, grammar.options, 20, lane)):
            said = [pair for n, pair in enumerate(pairs) if int(matches[n, word]) >> lane & 1]
            expected = {input: produce(theory, input, [ranking]) for input in theory.inputs}
            assert all(overt in expected[input] for input, overt in said)
            assert all((i, *forms) in said for i, forms in expected.items() if len(forms) == 1)


@given(st.integers(0, 10**6), st.integers(2, 8), st.integers(1, 14))
def test_fast_eval_is_naive_eval(seed, constraints, candidates):
    rng = np.random.default_rng(seed)
    assert_agrees_with_naive_eval(random_tableaux(rng, constraints, 3, candidates), rng)


@pytest.mark.parametrize("constraints", [33, 64, 65, 140])
def test_fast_eval_with_many_constraints(constraints):
    rng = np.random.default_rng(constraints)
    assert_agrees_with_naive_eval(random_tableaux(rng, constraints, 3, 12, density=0.1), rng)


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 25))
def test_contenders_are_the_winners_of_all_rankings(seed, constraints, candidates):
    violations = np.random.default_rng(seed).integers(-1, 3, (candidates, constraints)) / 2
    expected = {tuple(winners(violations, ranking)) for ranking in permutations(range(constraints))}
    assert sorted(map(tuple, contenders(violations))) == sorted(expected)


@given(st.integers(0, 10**6), st.integers(2, 5), st.floats(0, 1))
def test_a_guaranteed_form_wins_under_every_ranking_that_has_the_pairs(seed, size, share):
    rng = np.random.default_rng(seed)
    theory, order = random_tableaux(rng, size, 4, 4), rng.permutation(size).tolist()
    held = [pair for pair in combinations(order, 2) if rng.random() < share]
    rankings = [r for r in permutations(order) if all(r.index(a) < r.index(b) for a, b in held)]
    pairs = [(i, o) for t, i in enumerate(theory.inputs) for o in theory.overt[theory.rows(t)]]
    evaluator = theory.kept(Evaluator)
    options = np.array([evaluator.options.ranking[0][pair] for pair in held], int)
    found = evaluator.guaranteed(Targets(theory, *zip(*pairs, strict=True)), options)
    for (input, overt), guaranteed in zip(pairs, found, strict=True):
        always = all(produce(theory, input, [r]).keys() == {overt} for r in rankings)
        assert guaranteed == always if len(held) == size * (size - 1) / 2 else guaranteed <= always


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_ties_split_evenly_in_any_order(order):
    tied = [("a", [0, 1]), ("b", [0, 1]), ("c", [0, 1])]
    theory = tableaux("AB", {"x": [tied[n] for n in order] + [("d", [1, 0])]})
    (said,) = ChoiceGrammar.initial(theory).outcomes(theory, ["x"], np.random.default_rng(0))
    expected = {"a": 1 / 6, "b": 1 / 6, "c": 1 / 6, "d": 1 / 2}
    assert {o.overt: o.probability for o in said} == pytest.approx(expected, abs=4 * 0.5 / 160)


def test_outcomes_are_the_shares_of_all_rankings():
    rng = np.random.default_rng(4)
    theory = random_tableaux(rng, 4, 6, 8)
    outcomes = ChoiceGrammar.initial(theory).outcomes(theory, theory.inputs, rng, precise=True)
    for input, said in zip(theory.inputs, outcomes, strict=True):
        expected = Counter()
        for ranking in permutations(range(4)):
            expected.update({o: p / 24 for o, p in produce(theory, input, [ranking]).items()})
        # No worse than one draw from each of the 6,400 rounds.
        assert {o.overt: o.probability for o in said} == pytest.approx(expected, abs=4 * 0.5 / 80)


class Endless(Theory):
    constraints = ("A",)
    to_json = from_json = None

    def start(self, input):
        return 0

    def step(self, state):
        return Contest(0, np.zeros((1, 1)), [""], [state + 1])


def test_a_runaway_derivation_is_named():
    theory = Endless()
    with pytest.raises(InputError, match="/forever/ has not ended"):
        ChoiceGrammar.initial(theory).outcomes(theory, ["forever"], np.random.default_rng(0))
