from collections import Counter
from itertools import combinations, pairwise, product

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


@pytest.mark.parametrize("lanes", [5, 100, 132, 200])
@pytest.mark.parametrize("fillers", [0, 11])
def test_lanes_match_enumeration_wherever_their_blocks_begin(lanes, fillers):
    """Five pairs are open. The fillers are ranked above the rest, and make the rows long."""
    rng, size = np.random.default_rng(lanes), fillers + 4
    matrix = np.triu(np.ones((size, size)), 1)
    matrix[fillers:, fillers:] = small = random_matrix(rng, 4)
    for own in (small, matrix[fillers:, fillers:]):
        own[1, 3], own[3, 1] = 1, 0
    grammar = grammar_of(matrix)
    cases = {0: [(3, 0)], lanes // 2: [(2, 1)], lanes - 2: [], lanes - 1: [(0, 1)]}
    forced = np.full(grammar.options.count, -1)
    for lane, pairs in cases.items():
        for high, low in pairs:
            forced[grammar.options.ranking[0, fillers + high, fillers + low]] = lane
    draws = Sampler(grammar.options, 10_000, lanes=lanes, forced=forced).draw(grammar.p, rng)
    for lane, pairs in cases.items():
        drawn = np.array(rankings_in(draws, grammar.options, 10_000, lane))
        assert (drawn[:, :fillers] == range(fillers)).all()
        rest = [*map(tuple, (drawn[:, fillers:] - fillers).tolist())]
        assert_drawn_from(rest, ranking_distribution(small, pairs))


@pytest.mark.parametrize("lanes", [3, 70, 132])
def test_the_draws_of_one_lane_do_not_share_an_order_of_pairs(lanes):
    """These coins go round in a circle, so the order alone decides the ranking."""
    grammar = grammar_of([[0, 1 - 1e-9, 1e-9], [1e-9, 0, 1 - 1e-9], [1 - 1e-9, 1e-9, 0]])
    draws = Sampler(grammar.options, 9_000, lanes=lanes).draw(grammar.p, np.random.default_rng(4))
    tops = [ranking[0] for ranking in rankings_in(draws, grammar.options, 9_000, lanes - 1)]
    even = dict.fromkeys(product(range(3), repeat=2), 1 / 9)
    assert_drawn_from([*pairwise(tops)], even)


@pytest.mark.parametrize(("size", "lanes"), [(3, 64), (6, 256), (15, 256)])
def test_the_pairs_that_followed_their_coins_entail_the_ranking(size, lanes):
    rng = np.random.default_rng(size)
    grammar = grammar_of(random_matrix(rng, size))
    options, sampler = grammar.options, Sampler(grammar.options, 200, lanes=lanes)
    flipped = np.zeros(sampler.shape, np.uint64)
    draws = sampler.draw(grammar.p, rng, flipped=flipped)
    by_coin = lane_of(draws._replace(planes=flipped), 200, lanes - 1)
    for own, ranking in zip(by_coin, rankings_in(draws, options, 200, lanes - 1), strict=True):
        pairs = np.argwhere(own[options.ranking[0]] & (options.ranking[0] >= 0)).tolist()
        assert close(set(map(tuple, pairs))) == set(combinations(ranking, 2))
        assert size > 3 or len(pairs) in (2, 3)
    assert by_coin.mean() < 0.5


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


@pytest.mark.parametrize("lanes", [64, 132])
def test_threads_draw_the_same(lanes):
    grammar = grammar_of(random_matrix(np.random.default_rng(0), 40))
    one, three = (
        Sampler(grammar.options, 16, lanes=lanes, threads=threads).draw(
            grammar.p, np.random.default_rng(5)
        )
        for threads in (1, 3)
    )
    assert not ((one.planes ^ three.planes) & one.drawn.reshape(len(one.planes), 1, -1)).any()


@pytest.mark.parametrize(("lanes", "lane"), [(64, 5), (132, 131), (200, 64)])
def test_many_valued_choices_free_and_forced(lanes, lane):
    options = Options((), (), (Parameter("tone", ("H", "M", "L", "X")),))
    sampler = Sampler(options, 20_000, lanes=lanes, forced=np.array([-1, lane, -1, -1]))
    draws = sampler.draw(np.array([0.2, 0.1, 0.7, 0]), np.random.default_rng(3))
    free = lane_of(draws, 20_000, lane - 1)
    assert (free.sum(axis=1) == 1).all()
    assert_drawn_from(free.argmax(axis=1).tolist(), {0: 0.2, 1: 0.1, 2: 0.7})
    assert (lane_of(draws, 20_000, lane) == [False, True, False, False]).all()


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
