from collections import Counter

import numpy as np
import pytest
from drawing import grammar_of, lane_of, random_matrix, rankings_in
from hypothesis import given
from hypothesis import strategies as st
from oracles import close, ranking_distribution

from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.inference.kernels.primitives import GAMMA, kernel, mix, random_bits
from phonolearn.inference.options import Options
from phonolearn.inference.theory import Parameter

FIGURE_1 = [[0, 1, 1, 0], [0, 0, 0.7, 0], [0, 0.3, 0, 0], [1, 1, 1, 0]]
FIGURE_2 = [[0, 1, 1, 1], [0, 0, 0.5, 0.5], [0, 0.5, 0, 1], [0, 0.5, 0, 0]]


def assert_drawn_from(drawn, exact):
    counts, total = Counter(drawn), len(drawn)
    assert counts.keys() <= exact.keys()
    for outcome, p in exact.items():
        assert abs(counts[outcome] - total * p) <= 4.5 * np.sqrt(total * p * (1 - p)) + 2


@pytest.mark.parametrize(
    ("matrix", "published"),
    [
        (FIGURE_1, {(3, 0, 1, 2): 0.7, (3, 0, 2, 1): 0.3}),
        (FIGURE_2, {(0, 1, 2, 3): 3 / 8, (0, 2, 1, 3): 1 / 4, (0, 2, 3, 1): 3 / 8}),
    ],
)
def test_the_papers_figures(matrix, published):
    assert ranking_distribution(matrix) == pytest.approx(published)
    grammar = grammar_of(matrix)
    draws = Sampler(grammar.options, 20_000).draw(grammar.p, np.random.default_rng(1))
    assert_drawn_from(rankings_in(draws, grammar.options, 20_000, 37), published)


@pytest.mark.parametrize("size", [3, 4, 5])
def test_free_and_forced_lanes_match_enumeration(size):
    rng = np.random.default_rng(size)
    matrix = random_matrix(rng, size)
    grammar = grammar_of(matrix)
    forced = np.full(grammar.options.count, -1)
    forced[grammar.options.ranking[0, [0, 2], [1, 0]]] = 70, 260  # the second is in another block
    draws = Sampler(grammar.options, 30_000, lanes=261, forced=forced).draw(grammar.p, rng)
    for lane, pairs in {0: [], 70: [(0, 1)], 260: [(2, 0)]}.items():
        drawn = rankings_in(draws, grammar.options, 30_000, lane)
        assert_drawn_from(drawn, ranking_distribution(matrix, pairs))


def test_lanes_flip_their_own_coins():
    grammar = grammar_of([[0, 0.3], [0.7, 0]])
    draws = Sampler(grammar.options, 20_000, lanes=128).draw(grammar.p, np.random.default_rng(2))
    triples = np.array([lane_of(draws, 20_000, lane)[:, 0] for lane in (0, 1, 64)]).sum(axis=0)
    assert_drawn_from(triples.tolist(), {0: 0.343, 1: 0.441, 2: 0.189, 3: 0.027})


@pytest.mark.parametrize("size", [17, 33, 70, 130])
def test_many_constraints_give_total_orders_that_keep_set_pairs(size):
    rng = np.random.default_rng(size)
    matrix = random_matrix(rng, size)
    for high, low in [(size - 1, 0), (0, size - 2)]:
        matrix[high, low], matrix[low, high] = 1, 0
    grammar = grammar_of(matrix)
    rankings = rankings_in(Sampler(grammar.options, 8).draw(grammar.p, rng), grammar.options, 8, 63)
    assert len(set(rankings)) == 8
    assert all(r.index(size - 1) < r.index(0) < r.index(size - 2) for r in rankings)


def test_threads_draw_the_same():
    grammar = grammar_of(random_matrix(np.random.default_rng(0), 40))
    one, three = (
        Sampler(grammar.options, 16, threads=threads).draw(grammar.p, np.random.default_rng(5))
        for threads in (1, 3)
    )
    assert (one.planes == three.planes).all()


def test_many_valued_choices_free_and_forced():
    options = Options((), (), (Parameter("tone", ("H", "M", "L", "X")),))
    sampler = Sampler(options, 20_000, forced=np.array([-1, 5, -1, -1]))
    draws = sampler.draw(np.array([0.2, 0.1, 0.7, 0]), np.random.default_rng(3))
    free = lane_of(draws, 20_000, 4)
    assert (free.sum(axis=1) == 1).all()
    assert_drawn_from(free.argmax(axis=1).tolist(), {0: 0.2, 1: 0.1, 2: 0.7})
    assert (lane_of(draws, 20_000, 5) == [False, True, False, False]).all()


@given(
    st.lists(st.sampled_from([0, 1e-30, 1e-17, 0.4]), min_size=10, max_size=10),
    st.integers(0, 1023),
)
def test_closing_is_transitive_and_never_cyclic(doubts, directions):
    options = Options(tuple("ABCDE"), ("",), ())
    pairs = [(d, 1 - d) if directions >> n & 1 else (1 - d, d) for n, d in enumerate(doubts)]
    grammar = ChoiceGrammar.closed(options, np.array(pairs, float).ravel())
    settled = set(map(tuple, np.argwhere(grammar.pairwise[0] == 1).tolist()))
    assert close(settled) == settled
    assert not any((b, a) in settled for a, b in settled)
    assert all(grammar.p[2 * n] in (0, 1) for n, doubt in enumerate(doubts) if doubt < 1e-16)


@kernel
def generate(state, coins):
    first, coins = random_bits(coins)
    return mix(state + GAMMA), first, random_bits(coins)[0]


def test_the_generators_give_their_reference_values():
    reference = np.random.SFC64(7)
    splitmix, *sfc = generate(np.uint64(1234567), tuple(reference.state["state"]["state"]))
    assert splitmix == 6457827717110365317
    assert sfc == reference.random_raw(2).tolist()
