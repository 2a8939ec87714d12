from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from drawing import lane_of, rankings_in
from hypothesis import given
from hypothesis import strategies as st
from oracles import produce, random_tableaux, tableaux, winners

from phonolearn.errors import InputError
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.inference import evaluator
from phonolearn.inference.candidates import Tableau
from phonolearn.inference.compiled import _few_contenders
from phonolearn.inference.evaluator import Evaluator, Targets
from phonolearn.inference.kernels.conditions import contenders
from phonolearn.inference.theory import Theory
from phonolearn.theories.indexed import Index, WithIndices
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology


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
    names = [*map(str, range(candidates))]
    assert _few_contenders(Tableau(0, violations, names, names)) == contenders(violations)


@given(st.integers(0, 10**6), st.integers(2, 5), st.floats(0, 1))
def test_a_guaranteed_form_wins_under_every_ranking_that_has_the_pairs(seed, size, share):
    rng = np.random.default_rng(seed)
    theory, order = random_tableaux(rng, size, 4, 4), rng.permutation(size).tolist()
    held = [pair for pair in combinations(order, 2) if rng.random() < share]
    rankings = [r for r in permutations(order) if all(r.index(a) < r.index(b) for a, b in held)]
    pairs = [(i, o) for t, i in enumerate(theory.inputs) for o in theory.overt[theory.rows(t)]]
    targets = Targets(theory, *zip(*pairs, strict=True))
    options = np.array([targets.evaluator.options.ranking[0][pair] for pair in held], int)
    found = targets.evaluator.guaranteed(targets, options)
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


def long_word(features, *, indexed=False):
    """Each obstruent may be voiced underlyingly; a final one may devoice or, in a tie, delete."""
    description = {
        "segments": "a t d s",
        "operations": {"repair": ["d -> t / _ #", "d -> ∅ / _ #"]},
        "constraints": {"*Final": "d #", "Faith": {"faithfulness": ["d -> t", "d -> ∅"]}},
    }
    morphemes = [Morpheme.described("x", ["a{t,d,s}" * 2])]
    morphemes.append(Morpheme.described("y", ["a{t,d}" * (features - 2)]))
    theory = WithLexicon(Phonology(description), morphemes)
    return WithIndices(theory, [Index("Faith-y", "Faith", ("y",))]) if indexed else theory


@pytest.mark.parametrize("indexed", [False, True])
def test_leaps_over_lexical_features_say_what_single_steps_do(indexed):
    theory, rng = long_word(9, indexed=indexed), np.random.default_rng(1)
    grammar = ChoiceGrammar.initial(theory)
    options, said = grammar.options, []
    draws = Sampler(options, 300, lanes=1).draw(grammar.p, rng)
    for ranking, has in zip(
        rankings_in(draws, options, 300, 0), lane_of(draws, 300, 0), strict=True
    ):
        values = [has[options.values(n)].argmax() for n in range(9)]
        said.append(produce(theory, "x+y", [ranking], values))
    forms = sorted({form for own in said for form in own})
    matches = Targets(theory, ["x+y"] * len(forms), forms).matches(draws, rng)
    for draw, own in enumerate(said):
        found = {forms[n] for n in np.flatnonzero(matches[:, draw])}
        assert found == own.keys() if len(own) == 1 else found <= own.keys()


def test_the_steps_built_grow_with_the_draws_and_not_with_the_features(monkeypatch):
    def steps_per_draw(features):
        theory, asked = long_word(features), []
        monkeypatch.setattr(theory, "step", lambda s, step=theory.step: asked.append(s) or step(s))
        grammar = ChoiceGrammar.initial(theory)
        draws = Sampler(grammar.options, 4).draw(grammar.p, np.random.default_rng(1))
        theory.cached(Evaluator).outcomes(["x+y"], draws, 1)
        return len(asked) / draws.size

    assert steps_per_draw(20) <= 2 >= steps_per_draw(60)


@pytest.mark.parametrize("kept", [10, evaluator.KEPT_NODES])
def test_what_was_compiled_or_forgotten_before_changes_no_result(kept, monkeypatch):
    def said(theory, seed):
        grammar, rng = ChoiceGrammar.initial(theory), np.random.default_rng(seed)
        draws = Sampler(grammar.options, 4).draw(grammar.p, rng)
        return theory.cached(Evaluator).outcomes(["x+y", "y"], draws, seed)

    fresh, used = said(long_word(7), 1), long_word(7)
    monkeypatch.setattr(evaluator, "KEPT_NODES", kept)
    assert said(used, 2) != fresh == said(used, 1)


class Endless(Theory):
    constraints = ("A",)
    to_json = from_json = None

    def start(self, input):
        return 0

    def step(self, state):
        return Tableau(0, np.zeros((1, 1)), [""], [state + 1])


def test_a_runaway_derivation_is_named():
    theory = Endless()
    with pytest.raises(InputError, match="/forever/ does not end"):
        ChoiceGrammar.initial(theory).outcomes(theory, ["forever"], np.random.default_rng(0))
