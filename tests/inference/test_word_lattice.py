"""The evaluator on lattices, against the same draws on listed tableaux."""

import numpy as np
import pytest
from random_phonologies import random_description

from phonolearn.analysis.solve import solve
from phonolearn.data.words import Observation
from phonolearn.errors import InputError
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.inference import routing
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.inference.evaluator import Evaluator, Targets
from phonolearn.inference.options import Options
from phonolearn.phonology.alignment import nearest_fillers
from phonolearn.theories import lexicon, phonology
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.indexed import Index, WithIndices
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology

MORPHEMES = {"stem": "{p,b}{,a}", "ta": "{t,s,}", "i": "{i,a}", "none": ""}
WORDS = ["stem", "stem+ta", "i+stem", "i+none+ta", "ta+i+ta"]


def random_theory(seed):
    rng = np.random.default_rng(seed)
    description = random_description(rng, rng.choice(["parallel", "stratal"]), 3)
    morphemes = [Morpheme.described(name, [form]) for name, form in MORPHEMES.items()]
    theory = WithLexicon(Phonology(description), morphemes)
    return WithIndices(theory, [Index("I", "C0", ("ta",))]) if rng.random() < 0.2 else theory


def said_by_each(theory, word, draws):
    """Every form that each draw could say, by listing; None if there are too many."""
    options, derivations, said = theory.cached(Options.of), Derivations(theory), []

    def listed(state, step=derivations.step):
        if getattr(own := step(state), "size", 0) > 300:
            raise InputError
        return own

    derivations.step = listed
    for draw, rankings in enumerate(options.rankings(draws, np.arange(64)).tolist()):
        values = options.drawn_values(draws, draw, range(len(theory.parameters)))
        grammar = CategoricalGrammar(rankings, dict(enumerate(values)))
        said.append(derivations.produce(word, theory.start(word), grammar)[0])
    return said


@pytest.mark.parametrize("one_by_one", [0, 1_000])
@pytest.mark.parametrize("batch", range(2))
def test_each_draw_says_a_winner(batch, one_by_one, monkeypatch):
    monkeypatch.setattr(routing, "FORMS_ONE_BY_ONE", one_by_one)
    monkeypatch.setattr(routing, "SMALL_TABLEAUX_KEPT", 0)
    compared = 0
    for seed in range(100 * batch, 100 * batch + 100):
        theory, word, rng = random_theory(seed), WORDS[seed % 5], np.random.default_rng(seed)
        draws = Sampler(theory.cached(Options.of), 1).draw(ChoiceGrammar.initial(theory).p, rng)
        try:
            monkeypatch.setattr(phonology, "FEW_CANDIDATES", 300)
            possible = said_by_each(theory, word, draws)
        except InputError:
            continue
        monkeypatch.setattr(phonology, "FEW_CANDIDATES", 0)
        theory, forms = random_theory(seed), sorted(set().union(*possible))
        matches = Targets(theory, [word] * len(forms), forms).matches(draws, rng)[:, 0].tolist()
        for draw, own in enumerate(possible):
            said = {form for form, bits in zip(forms, matches, strict=True) if bits >> draw & 1}
            assert said == own if len(own) == 1 else said <= own
        (outcomes,) = theory.cached(Evaluator).outcomes([word], draws, seed)
        assert sum(outcome.probability for outcome in outcomes) == pytest.approx(1)
        for overt, probability, steps in outcomes:
            fewest, most = possible.count({overt}), sum(overt in own for own in possible)
            assert fewest <= round(64 * probability) <= most
            assert steps[0][0] == "/"
            assert len(steps) == 1 + 2 * (len(theory.strata) > 1)
        compared += 1
    assert compared > 60


@pytest.mark.parametrize("one_by_one", [0, 1_000])
def test_tied_forms_are_equally_likely_however_many_paths_spell_them(one_by_one, monkeypatch):
    monkeypatch.setattr(routing, "FORMS_ONE_BY_ONE", one_by_one)
    monkeypatch.setattr(routing, "SMALL_TABLEAUX_KEPT", 0)
    monkeypatch.setattr(phonology, "FEW_CANDIDATES", 0)
    constraints = {"*CCCC": "[] [] [] []", "Max": {"max": "[]"}}
    gen = {"segments": "p t k", "operations": {"deletion": "[] -> ∅"}, "constraints": constraints}
    theory = WithLexicon(Phonology(gen), [Morpheme.described("m", ["ttt{p,k}"])])
    grammar = ChoiceGrammar.initial(theory, fixed=[("*CCCC", "Max")])
    (said,) = grammar.outcomes(theory, ["m"], np.random.default_rng(1))
    error = 4 * np.sqrt(0.25 / 2_500)
    expected = {"ttt": 0.5, "ttp": 0.25, "ttk": 0.25}
    assert {o.overt: o.probability for o in said} == pytest.approx(expected, abs=error)


def test_solve_answers_as_it_does_without_lattices_or_hunches(monkeypatch):
    answers = []
    for seed in range(120):
        theory, rng, heard = random_theory(seed), np.random.default_rng(seed), []
        draws = Sampler(theory.cached(Options.of), 1).draw(ChoiceGrammar.initial(theory).p, rng)
        try:
            monkeypatch.setattr(phonology, "FEW_CANDIDATES", 300)
            monkeypatch.setattr(lexicon, "FEW_FORMS", 1_000)
            for word in WORDS[:3]:  # from one grammar, or else from two
                forms = said_by_each(theory, word, draws)[rng.random() < 0.3]
                heard += [Observation(word, form) for form in sorted(forms)]
            plain = solve(Dataset(theory, tuple(heard))).consistent
        except InputError:
            continue
        monkeypatch.setattr(phonology, "FEW_CANDIDATES", 0)
        monkeypatch.setattr(lexicon, "FEW_FORMS", 0)
        assert solve(Dataset(random_theory(seed), tuple(heard))).consistent == plain
        answers.append(plain)
    assert min(answers.count(True), answers.count(False)) > 15


def test_nearest_fillers():
    slots = [["k"], ["a", "e", "aː"], ["d", "t"], ["", "ə"], ["s", "z"]]
    assert nearest_fillers(slots, "kaːtz") == [0, 2, 1, 0, 1]
    assert nearest_fillers(slots, "ʔkedəsi") == [0, 1, 0, 1, 0]
