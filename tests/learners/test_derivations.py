"""Weights over whole derivations, against following each derivation by itself."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from random_phonologies import random_description, random_word

import phonolearn
from phonolearn import Dataset, InputError, Observation, Phonology
from phonolearn.grammars.harmony import NoisyHg, ScoringGrammar
from phonolearn.grammars.values import StochasticOt
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.paths import Paths
from phonolearn.inference.theory import Choice
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.likelihood import OverPaths
from phonolearn.replications.paka_languages import paka_language
from phonolearn.theories.lexicon import Morpheme, WithLexicon


def random_theory(rng):
    theory = Phonology(random_description(rng, rng.choice(["parallel", "serial", "stratal"]), 3))
    if rng.random() < 0.5:
        return theory, random_word(rng)
    return WithLexicon(theory, [Morpheme.described("w", ["{p,b}{,a}"])]), "w+i"


def maxent(theory, input, grammar):
    """{overt: probability}, by passing probability on from step to step until little is left."""
    theory, said = theory.unpruned(), Counter()
    weights, waiting, steps = (
        grammar.weights_for(input, theory.constraints),
        {theory.start(input): 1},
        {},
    )
    while sum(waiting.values()) > 1e-10:
        now, waiting = waiting, Counter()
        for state, share in now.items():
            if state not in steps:
                step = theory.step(state)
                if isinstance(step, Choice):
                    p = grammar.lexicon[theory.parameters[step.parameter]]
                else:
                    p = np.exp((step := step.listed()).violations @ -weights[step.stratum])
                steps[state] = list(zip(step.successors, (p / p.sum()).tolist(), strict=True))
            for successor, p in steps[state]:
                (said if isinstance(successor, str) else waiting)[successor] += share * p
    return said


@pytest.mark.parametrize("batch", range(3))
def test_the_likelihood_and_its_gradient_are_exact(batch, monkeypatch):
    monkeypatch.setattr("phonolearn.inference.paths.MOST_STEPS_OF_A_WORD", 60)
    kinds = Counter()
    for seed in range(60):
        rng = np.random.default_rng([batch, seed])
        settings = MaxEntSettings(propensity=2.0)
        try:
            theory, input = random_theory(rng)
            own = sorted({*input.split("+")}) * (seed % 3 == 0)
            first = OverPaths(Dataset(theory, (Observation(input, ""),)), settings, own)
        except InputError:
            continue
        numbers = rng.uniform(0.2, 1.5, len(first.mu))
        if first.paths.lattices or not (said := maxent(theory, input, first.grammar(numbers))):
            continue
        heard = tuple(Observation(input, overt, n + 1) for n, overt in enumerate([*said][-3:]))
        objective, steps = (
            OverPaths(Dataset(theory, heard), settings, own),
            1e-5 * np.eye(len(numbers)),
        )
        expected = [said[o.overt] for o in heard]
        assert np.exp(objective.log_probabilities(numbers)) == pytest.approx(expected, abs=1e-8)
        slopes = [(objective(numbers + h)[0] - objective(numbers - h)[0]) / 2e-5 for h in steps]
        assert objective(numbers)[1] == pytest.approx(slopes, abs=1e-5)
        of_forms = objective.log_probabilities
        each = [(of_forms(numbers + h) - of_forms(numbers - h)) / 2e-5 for h in steps]
        assert objective.slopes(numbers) == pytest.approx(
            np.transpose(each[: objective.odds.stop]), abs=1e-5
        )
        kinds[theory.title] += 1
    assert len(kinds) == 6


def test_a_lattice_after_a_lexicon_sums_as_its_list_does(monkeypatch):
    dataset = phonolearn.example("lardil")
    found = []
    for most in (0, 10**6):
        monkeypatch.setattr("phonolearn.inference.paths.WORTH_LISTING", most)
        # With no two like neighbours, no two deletions give one candidate.
        own = WithLexicon(
            Phonology(dataset.theory.theory.description),
            [Morpheme.described("w", ["kentap{,u}l{,i}"])],
        )
        objective = OverPaths(
            Dataset(own, (Observation("w", "kentap"), Observation("w", "kenl"))), MaxEntSettings()
        )
        numbers = np.random.default_rng(1).uniform(0, 2, len(objective.mu))
        found.append((len(objective.paths.lattices), np.hstack(objective(numbers))))
    assert (found[0][0], found[1][0]) == (4, 0)
    assert found[0][1] == pytest.approx(found[1][1])


def test_the_error_driven_loop_draws_as_maxent_says(monkeypatch):
    """Its draws, in lists and in lattices, are also those of the other models."""
    monkeypatch.setattr("phonolearn.grammars.harmony.LATTICE_COST", 1)
    draws, rng = 4_000, np.random.default_rng(1)
    for name in ("counterbleeding", "final-devoicing", "lardil"):
        dataset = phonolearn.example(name)
        objective = OverPaths(
            replace(dataset, observations=dataset.observations[:6]), MaxEntSettings()
        )
        grammar, paths = objective.grammar(rng.uniform(1, 3, len(objective.mu))), objective.paths
        exact = paths.said(grammar.flow(paths, 0, rng))
        drawn = paths.said(ScoringGrammar.flow(grammar, paths, draws, rng))
        assert (
            abs(drawn - exact) < 4.5 * np.sqrt(exact * (1 - exact).clip(0) / draws) + 2 / draws
        ).all()


def test_weights_that_are_far_apart_act_as_a_ranking():
    dataset, rng = phonolearn.example("counterbleeding"), np.random.default_rng(1)
    names, targets = dataset.theory.constraints, Targets.of(dataset.theory, dataset.observations)
    seen = set()
    for _ in range(12):
        values = 10.0 ** rng.permutation(len(names))
        ranked = StochasticOt(names, values).probabilities(targets, rng).round(1)
        weighted = NoisyHg(names, values, negative=False).probabilities(targets, rng)
        assert weighted == pytest.approx(ranked, abs=0.07)
        seen.add(tuple(ranked))
    assert len(seen) > 2


def test_maxent_finds_the_underlying_forms():
    result = phonolearn.learn(phonolearn.example("final-devoicing"), learner="maxent", seed=1)
    solved = phonolearn.solve(result.dataset).grammar.lexicon
    heard = {o.input.split("+")[0] for o in result.dataset.observations if "+" in o.input}
    found = {entry.morpheme: entry.underlying for entry in result.lexicon()}
    assert {name: found[name] for name in heard} == {name: solved[name] for name in heard}
    assert any(form[-1] in "bdg" for form in found.values())


@pytest.mark.parametrize("number", [3, 20])
def test_maxent_learns_lexical_stress_and_length(number):
    assert phonolearn.learn(paka_language(number), learner="maxent", seed=1).best.success


def test_a_sum_that_is_out_of_reach_is_refused_with_the_reason():
    with pytest.raises(InputError, match=r"/xathn/ \(stem\) has more than 20,000 candidates"):
        phonolearn.learn(phonolearn.example("yawelmani"), learner="maxent")


def test_a_word_with_too_many_candidates_in_all_its_steps_is_refused(monkeypatch):
    monkeypatch.setattr("phonolearn.inference.paths.MOST_EDGES_OF_A_WORD", 5)
    dataset = paka_language(3)
    with pytest.raises(InputError, match="more than 5 candidates in its steps"):
        Paths(dataset.theory, dict.fromkeys(dataset.inputs, ()), ranked=False)
