"""Ruling out lexical values by the overt form: never one that could yield it."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phonolearn
from phonolearn import Dataset, Observation, Phonology
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.inference.evaluator import Targets
from phonolearn.theories import lexicon
from phonolearn.theories.lexicon import Morpheme, WithLexicon

CHANGES = ["t -> d", "d -> t", "a -> é", "t -> ts", "a -> ∅", "C -> ∅", "∅ -> é", "∅ -> t"]
SIDES = ["", "", "#", "+", "V", "C", "d", "é", "C C", "V C*", "(C) a", "C* #", "{t,+}", "# (V) C"]
FILLERS = ["", "t", "d", "a", "é", "ts", "s", "ta", "da"]
# So many kinds of markedness that nearly every change improves one, as serial steps must.
MARKED = ["t", "d", "a", "V V", "C C", "# V", "C #", "# C", "V #"]


def word(rules, *morphemes, **more):
    description = {
        "segments": "t d s ts a é",
        "classes": {"C": "t d s ts", "V": "a é"},
        "operations": {"all": rules},
        "constraints": {f"*{pattern}": pattern for pattern in MARKED},
    }
    listed = [Morpheme(f"m{n}", tuple(map(tuple, slots))) for n, slots in enumerate(morphemes)]
    return WithLexicon(Phonology(description | more), listed)


def values_behind(theory, input):
    """{overt: the (feature, value) pairs on the ways to it}, through any candidates."""
    found, start = defaultdict(set), theory.start(input)
    for values in product(*(range(len(theory.parameters[n].values)) for n in start.features)):
        successors = {theory.leap(start, values)[1]}
        for _ in range(4):
            successors = {
                x
                for s in successors
                for x in ([s] if isinstance(s, str) else theory.step(s).successors)
            }
        for overt in (successor for successor in successors if isinstance(successor, str)):
            found[overt].update(zip(start.features, values, strict=True))
    return found


rule = st.builds("{} / {} _ {}".format, *map(st.sampled_from, (CHANGES, SIDES, SIDES)))
slot = st.lists(st.sampled_from(FILLERS), min_size=2, max_size=2, unique=True)


@settings(max_examples=150)
@given(
    st.lists(rule, min_size=1, max_size=3),
    st.lists(slot, min_size=1, max_size=2),
    slot,
    st.sampled_from(["m0+m1", "m1+m0+m1", "m0+a"]),
    st.sampled_from(
        [
            {"max_changes": 3},
            {"framework": "serial"},
            {"framework": "stratal", "max_changes": 1, "affixes": {"word": ["m1"]}},
        ]
    ),
)
def test_no_value_that_leads_to_a_form_is_ruled_out(rules, stem, affix, input, more):
    theory = word(rules, stem, [affix], **more)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexicon, "FEW_FORMS", 0)
        for overt, used in list(values_behind(theory, input).items())[:40]:
            needs = theory.needs(input, overt)
            assert all(value in needs.get(feature, [value]) for feature, value in used)


@pytest.mark.parametrize(
    ("rules", "overt", "open"),
    [
        (["d -> t / _ #"], "atadatadat", [4]),
        (["d -> t / _ #"], "atadatadad", []),
        (["t <-> d / V _ V"], "atadatadat", [0, 1, 2, 3]),
        (["d -> t / _ é", "a -> é / # V C _"], "atédatadat", [0]),
        (["C -> ∅ / _ #", "∅ -> é / # _"], "éatadatada", [4]),
    ],
)
def test_features_that_gen_cannot_touch_are_heard(rules, overt, open):
    needs = word(rules, [["a"], ["t", "d"]] * 5, framework="serial").needs("m0", overt)
    heard = [letter for letter in overt if letter in "td"]
    assert needs == {n: ["td".index(heard[n])] for n in range(5) if n not in open}


def test_the_same_draws_match_with_and_without_ruling_out(monkeypatch):
    forms, found = ["atadatadat", "adadadadad", "atadatada", "sa"], []
    for few in (0, 100):
        monkeypatch.setattr(lexicon, "FEW_FORMS", few)
        theory = word(["d -> t / _ #", "t -> ∅ / _ #"], [["a"], ["t", "d"]] * 5)
        grammar, rng = ChoiceGrammar.initial(theory), np.random.default_rng(1)
        draws = Sampler(grammar.options, 30).draw(grammar.p, rng)
        found.append(Targets(theory, ["m0"] * 4, forms).matches(draws, rng))
    assert (found[0] == found[1]).all()
    assert found[0].any(axis=1).tolist() == [True, True, True, False]


def test_a_word_with_thirty_features_is_learned_with_few_tableaux(monkeypatch):
    description = {
        "segments": "t d a",
        "operations": {"voicing": "t <-> d / _ #"},
        "constraints": {"*Final": "d #", "Ident": {"faithfulness": "t <-> d"}},
    }
    phonology, built = Phonology(description), []
    step = phonology.step
    monkeypatch.setattr(phonology, "step", lambda state: built.append(state) or step(state))
    stems = {f"m{n}": "ad" if n % 3 else "at" for n in range(30)}
    words = [Observation(f"{name}+a", form + "a") for name, form in stems.items()]
    words.append(Observation("+".join(stems), "".join(stems.values())[:-1] + "t"))
    theory = WithLexicon(phonology, [Morpheme.described(name, ["a{t,d}"]) for name in stems])
    assert phonolearn.learn(Dataset(theory, tuple(words)), seed=1, jobs=1).best.success
    assert len(built) < 1_000
