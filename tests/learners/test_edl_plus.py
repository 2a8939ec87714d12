import numpy as np
import pytest
from drawing import grammar_of, random_matrix
from hypothesis import given
from hypothesis import strategies as st
from oracles import language, produce, random_tableaux, ranking_distribution, tableaux
from random_phonologies import random_language

import phonolearn
from phonolearn import Dataset, Observation
from phonolearn.experiments.learning import Task
from phonolearn.learners.pooled import PooledEStep
from phonolearn.replications.interactions import LANGUAGES, THEORIES, harmony_language, tia_language
from phonolearn.replications.paka_languages import crucial_rankings, paka_language


def exact_likelihood(theory, observations, matrix):
    rankings = ranking_distribution(matrix).items()
    said = [
        sum(p * produce(theory, o.input, [r]).get(o.overt, 0) for r, p in rankings)
        for o in observations
    ]
    return np.log(said) @ [o.frequency for o in observations]


def test_support_by_coin_follows_the_exact_gradient():
    rng = np.random.default_rng(1)
    theory, matrix = random_tableaux(rng, 4, 6, 4), random_matrix(rng, 4) * 0.6 + 0.2
    heard, grammar = (
        language(theory, theory.inputs, [(1, 3, 0, 2)]).observations,
        grammar_of(matrix),
    )
    e_step = PooledEStep(theory, heard, 4_000)
    support = e_step.evidence(grammar.p, e_step.frequencies, rng, by_coin=True).support
    for a, b in zip(*np.triu_indices(4, 1), strict=True):
        nudge = np.zeros((4, 4))
        nudge[a, b], nudge[b, a] = 1e-6, -1e-6
        up, down = (exact_likelihood(theory, heard, matrix + sign * nudge) for sign in (1, -1))
        option = grammar.options.ranking[0, a, b]
        found, exact = support[option] - support[option ^ 1], (up - down) / 2e-6 / len(heard)
        # The gradient is this difference times the share of draws in which the coin is flipped,
        # which among four constraints is at least a half. The standard error is under .01.
        assert min(found, found / 2) - 0.04 < exact < max(found, found / 2) + 0.04


@given(st.integers(0, 10**6), st.integers(2, 10), st.integers(2, 12), st.integers(1, 3))
def test_random_problems_are_learned_without_error(seed, constraints, candidates, parses):
    rng = np.random.default_rng(seed)
    theory = random_tableaux(rng, constraints, 30, candidates, parses=parses)
    run = phonolearn.learn(
        language(theory, theory.inputs, [rng.permutation(constraints)]), seed=seed
    ).best
    assert (run.success, run.accuracy) == (True, 1)


def test_forty_constraints():
    rng = np.random.default_rng(0)
    theory = random_tableaux(rng, 40, 150, 8, density=0.1)
    task = Task.of(language(theory, theory.inputs, [rng.permutation(40)]), phonolearn.Settings())
    one, two = (task.run(1, threads=threads) for threads in (1, 2))
    assert (one.success, one.accuracy) == (True, 1)
    assert (one.grammar.p == two.grammar.p).all()


@pytest.mark.parametrize("number", [52, 91, 99, 108])
def test_the_languages_that_published_edl_misses(number):
    assert phonolearn.learn(phonolearn.stress_language(number), seed=1).best.accuracy == 1


def test_only_what_the_data_need_is_set():
    rows = {"x": [("a", [0, 1, 0]), ("b", [1, 0, 0])]}
    run = phonolearn.learn(Dataset(tableaux("ABC", rows), (Observation("x", "a"),)), seed=1).best
    assert run.grammar.pairwise[0].tolist() == [[0.5, 1, 0.5], [0, 0.5, 0.5], [0.5, 0.5, 0.5]]


def test_a_neutralised_feature_stays_open():
    result = phonolearn.learn(phonolearn.example("final-devoicing"), seed=1)
    assert result.best.accuracy == 1
    learned = {entry.morpheme: entry for entry in result.lexicon()}
    assert learned["river"][1:4] == ("nag", (), 1)
    assert len(learned["moon"].alternatives) == 1
    assert 0.1 < learned["moon"].probability < 0.9


def test_paka_is_learned_restrictively():
    for number in range(1, 25):
        run = phonolearn.learn(paka_language(number), seed=1).best
        index = run.grammar.constraints.index
        assert run.accuracy == 1
        assert all(
            run.grammar.pairwise[0, index(a), index(b)] == 1 for a, b in crucial_rankings(number)
        )


@pytest.mark.parametrize("name", LANGUAGES)
def test_the_opacity_languages(name):
    for dataset in (tia_language(name), *(harmony_language(name, theory) for theory in THEORIES)):
        assert phonolearn.learn(dataset, seed=1).best.accuracy == 1


def test_noisy_data_end_in_a_maximum_likelihood_fit():
    rows = {f"x{n}": [("a", [0, 1]), ("b", [1, 0])] for n in range(10)}
    heard = tuple(Observation(input, "b" if n < 2 else "a") for n, input in enumerate(rows))
    result = phonolearn.learn(Dataset(tableaux("AB", rows), heard), seed=1)
    assert result.best.grammar.pairwise[0, 0, 1] == pytest.approx(0.8, abs=0.01)
    assert result.best.iterations < result.settings.iterations
    assert result.diagnosis.verdict == "impossible"


def test_cut_short_it_gives_its_best_grammar_and_without_early_stop_it_goes_on():
    dataset = phonolearn.example("variation")
    assert phonolearn.learn(dataset, iterations=30, seed=1).best.accuracy > 0.95
    run = phonolearn.learn(
        phonolearn.example("stress"), iterations=40, early_stop=False, seed=1
    ).best
    assert (run.iterations, run.accuracy) == (40, 1)


@pytest.mark.parametrize(
    "file",
    [
        "otsoft/AnttilaFinnishGenitivePlurals.txt",
        "maxent_grammar_tool/russian_preps_linzen_et_al_2013_grammar.txt",
    ],
)
def test_it_fits_variable_data_at_least_as_well_as_ten_batch_runs(shared, file):
    dataset = phonolearn.read(shared / "files" / file)
    batch = phonolearn.learn(dataset, learner="edl-batch", runs=10, seed=1, jobs=1)
    assert phonolearn.learn(dataset, seed=1).best.log_likelihood >= max(
        r.log_likelihood for r in batch.runs
    )


def test_it_finds_a_grammar_whenever_there_is_one(monkeypatch):
    """Its own search is made to forget what it finds, so that the exact one is needed."""
    monkeypatch.setattr("phonolearn.learners.edl_plus.hardened", lambda _, __, start, *rest: start)
    languages = (random_language(np.random.default_rng(seed), stems=3) for seed in range(12))
    runs = [phonolearn.learn(own, seed=1).best for own in languages if own.observations]
    assert all(run.success and run.accuracy == 1 for run in runs)
    assert sum("exact search" in "".join(run.notes) for run in runs) > 6
