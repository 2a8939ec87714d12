"""The lattice and the search against enumeration, and the learner on invented languages."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented_words import words

import phonolearn
from phonolearn.induction.phonotactics import learning
from phonolearn.induction.phonotactics.alphabet import Alphabet, Corpus, ListedWord, Script
from phonolearn.induction.phonotactics.constraints import Phonotactic, violations
from phonolearn.induction.phonotactics.lattice import StringLattice
from phonolearn.induction.phonotactics.search import Counts, Penalty
from phonolearn.induction.phonotactics.settings import PhonotacticSettings
from phonolearn.induction.phonotactics.vocabulary import Vocabulary, classes_of
from phonolearn.phonology.automata import Automaton
from phonolearn.phonology.constraints import Definition

ALPHABET = Alphabet(Script({}), ["s", "ʃ", "m", "i", "ˈu"])
STRINGS = [word for n in range(1, 5) for word in product(ALPHABET.symbols[1:], repeat=n)]
EVERY = Corpus(ALPHABET, STRINGS, np.ones(len(STRINGS)))
TIERS = ["", "V", "[+sibilant]", "[+voice]"]
ITEMS = st.sampled_from(["[]", "C", "V", "s", "[+voice]", "[V, +stress]", "[+sibilant]"])


@st.composite
def constraints(draw):
    tier = draw(st.sampled_from(TIERS))
    either = ITEMS | st.just("#")
    shapes = [(ITEMS,), (either, either), (either, ITEMS, either)]
    items = draw(st.one_of(st.tuples(*shape) for shape in shapes) | st.just(("[αvoice]",) * 2))
    found = Phonotactic((" ".join(items),), tier)
    return found if found.cells(ALPHABET).any() else Phonotactic(("C C",))


def marks_by_the_theory(constraint, word):
    """As a theory file counts them."""
    counted = Definition.read(constraint.entry, None).constraint(ALPHABET.notation, frozenset)
    automaton, state, marks = Automaton(ALPHABET.notation, backwards=True), 0, 0
    for items in counted.patterns:
        automaton.add(items, 1, anchored=True)
    for symbol in reversed(["#", *word, "#"]):
        state, flags = automaton.step(state, ALPHABET.script.segment(symbol))
        marks += flags
    return marks


@settings(max_examples=60, derandomize=True, deadline=None)
@given(constraints(), st.lists(st.sampled_from(STRINGS), min_size=1, max_size=8))
def test_violations_are_those_of_a_theory_file(constraint, some):
    found = violations([constraint], Corpus(ALPHABET, some, np.ones(len(some))))[:, 0]
    assert found.tolist() == [marks_by_the_theory(constraint, word) for word in some]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(constraints(), max_size=6), st.integers(0, 1000))
def test_the_lattice_sums_over_every_string(some, seed):
    rng = np.random.default_rng(seed)
    weights, baseline = rng.uniform(0, 3, len(some)), np.array([0, *rng.normal(size=5)])
    by_length = np.array([0.0, *rng.integers(0, 9, 3), 5])
    marks, own = violations(some, EVERY), dict(zip(ALPHABET.symbols, baseline, strict=True))
    odds = np.exp([sum(map(own.get, word)) for word in STRINGS] - marks @ weights)
    totals = np.bincount(EVERY.lengths, odds)
    due = Corpus(ALPHABET, STRINGS, odds * by_length[EVERY.lengths] / totals[EVERY.lengths])

    lattice = StringLattice(ALPHABET, some, 10**6)
    sums = lattice.sums(weights, baseline, by_length)
    assert sums.log_totals[1:] == pytest.approx(np.log(totals[1:]))
    assert lattice.marks(sums.flows) == pytest.approx(due.counts @ marks)
    assert np.allclose(sums.trigrams, due.grams("", 3))
    assert np.allclose(sums.bigrams, due.grams("", 2))
    for tier in TIERS:
        assert np.allclose(sums.tier_bigrams(ALPHABET.tier(tier)), due.grams(tier, 2))


@pytest.mark.parametrize("tier", ["", "C"])
def test_each_relation_means_what_its_patterns_say(tier):
    alphabet = Alphabet(Script({}), [*"ptdzmnlrjiuo"])
    own = Vocabulary(alphabet, classes_of(alphabet), tier)
    assert len(own.relations) > 20
    for relation, cells in zip(own.relations, own.relation_cells.toarray(), strict=True):
        readings = Phonotactic(relation.patterns, tier).readings(alphabet)
        assert (sum(np.outer(*x).ravel() for x in readings) == cells).all(), relation


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_best_pair(seed):
    alphabet, prior = Alphabet(Script({}), [*"ptdzmnlia"]), Penalty(0.4, 0.05)
    own, rng = Vocabulary(alphabet, classes_of(alphabet), ""), np.random.default_rng(seed)
    observed, expected = rng.gamma(1, 9, (2, len(alphabet), len(alphabet)))
    grid = np.linspace(0, 6, 601)

    def worth(cells, cost):
        fit = expected[cells].sum() * (1 - np.exp(-grid)) - observed[cells].sum() * grid
        return (fit - grid**2 / 0.8).max() - 0.05 * cost

    pairs = product(own.classes, repeat=2)
    best = max(worth(np.outer(a.mask, b.mask), a.cost + b.cost) for a, b in pairs)
    found = Counts("", own, prior, observed, expected).best()
    cells = np.broadcast_to(found.constraint.cells(alphabet), observed.shape)
    assert found.worth == pytest.approx(worth(cells, found.cost), abs=0.01)
    assert found.worth > best - 0.01


def scores(result, forms):
    return np.array([own.score for own in phonolearn.predict(result, forms).scores])


def test_two_tiers_are_found_and_carry_over_to_new_words():
    rules = ["vowel harmony", "sibilant harmony"]
    result = phonolearn.phonotactics(words(rules, 1000, 1))
    alphabet = Alphabet(Script({}), list(result.grammar.baseline))
    tiers = {"".join(np.array(alphabet.symbols)[alphabet.mask(tier)]) for tier in result.tiers}
    assert {"eiou", "szʃʒ"} <= tiers
    good = scores(result, words(rules, 200, 2))
    for rule in rules:
        assert (good[:, None] > scores(result, words(rules, 200, 3, breaking=rule))).mean() > 0.97


def test_no_tier_is_found_where_there_is_none():
    assert phonolearn.phonotactics(words(["final devoicing"], 1000, 1)).tiers == []


def test_every_word_needs_one_stress():
    rng, forms = np.random.default_rng(1), []
    for size in rng.integers(2, 6, 300):
        syllables = rng.choice(["ta", "ki", "mu", "na"], size).tolist()
        syllables.insert(rng.integers(size), "ˈ")
        forms.append("".join(syllables))
    one, none, two = scores(phonolearn.phonotactics(forms), ["taˈkimu", "takimu", "ˈtakiˈmu"])
    assert one > max(none, two) + 2


def test_the_weights_maximise_the_likelihood_and_the_probabilities_are_whole():
    heard = ["pa", "ta", "pat", "tap", "ata", "apa", "pata", "tapa", "papa", "atap"]
    result = phonolearn.phonotactics(heard)
    strings = ["".join(word) for n in range(1, 5) for word in product("pta", repeat=n)]
    said = {own.form: own for own in phonolearn.predict(result, strings).scores}
    assert result.log_likelihood == pytest.approx(np.mean([said[x].log_probability for x in heard]))
    chance = {form: np.exp(own.log_probability) for form, own in said.items()}
    assert sum(chance.values()) == pytest.approx(1 - 2**-4 / 11)  # the rest is for longer words
    share = {n: sum(p for form, p in chance.items() if len(form) == n) for n in range(1, 5)}
    assert result.constraints
    for own in result.constraints:
        marks = {x: sum(v.marks for v in said[x].violations if v.name == own.name) for x in said}
        due = sum(
            chance[x] * marks[x] / share[len(x)] for y in heard for x in said if len(x) == len(y)
        )
        assert own.observed == sum(marks[form] for form in heard)
        assert due - own.observed == pytest.approx(own.weight / result.settings.variance, abs=0.01)


def test_the_limits_are_reported(monkeypatch):
    heard = words(["vowel harmony"], 300, 1)
    result = phonolearn.phonotactics(heard, max_constraints=3)
    assert 0 < len(result.constraints) <= 3
    assert [problem.kind for problem in result.problems] == ["most-constraints"]
    monkeypatch.setattr(learning, "MOST_ARCS", 19 * 19)
    result = phonolearn.phonotactics(heard)
    assert result.constraints
    assert [problem.kind for problem in result.problems] == ["lattice-limit"]
    monkeypatch.setattr(learning, "MOST_SYMBOLS", 17)
    with pytest.raises(phonolearn.InputError, match="18 different segments"):
        phonolearn.phonotactics(heard)


@pytest.mark.parametrize(("waiting", "tiers", "narrowed"), [(0.1, 2, 1), (1e6, 1, 0)])
def test_a_full_lattice_gives_up_its_weakest_tier_only_for_more(waiting, tiers, narrowed):
    heard = map(ListedWord, words(["vowel harmony", "sibilant harmony"], 300, 1))
    learner = learning.PhonotacticLearner(
        learning.corpus_of(Script({}), [*heard], PhonotacticSettings()), PhonotacticSettings()
    )
    strong = Phonotactic(("[αback] [-αback]",), "V")
    weak = Phonotactic(("[αanterior] [-αanterior]",), "[+sibilant]")
    learner._adopt([strong, weak], [2, 2])
    learner.scope = learning.OPEN_TIERS
    learner._make_room(waiting)
    assert learner.constraints == [strong, weak][:tiers]
    assert learner.scope == learning.OPEN_TIERS - narrowed
