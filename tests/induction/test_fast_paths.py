"""What `induce` counts and aligns quickly, against the theory's own slow way."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonolearn.induction import selection
from phonolearn.induction.constraints import Change
from phonolearn.induction.division import Division
from phonolearn.induction.faithfulness import known_faithfulness, violated
from phonolearn.induction.inventing import views
from phonolearn.induction.meanings import meaning
from phonolearn.induction.naming import named
from phonolearn.induction.pairs import LISTING, bits
from phonolearn.induction.paradigms import Paradigms
from phonolearn.induction.rivals import View
from phonolearn.induction.search import Guess, Search
from phonolearn.induction.words import Lexicon, Words
from phonolearn.inference.kernels import inducing
from phonolearn.phonology.alignment import aligned

ROWS = {
    "a": ("nak", "nagin", "tunakta"),
    "b": ("dolp", "dolbun", "tudolbəta"),
    "c": ("sia", "sian", "tisiada"),
    "d": ("músá", "músan", "túmusada"),
    "e": ("benz", "benzin", "tibenzda"),
}


def table():
    forms = {
        (x, column): form
        for x, own in ROWS.items()
        for column, form in zip("xyz", own, strict=True)
    }
    return Paradigms(tuple(ROWS), tuple("xyz"), forms)


@pytest.fixture(scope="module")
def tried():
    words = Words(table())
    search = Search(words, np.ones(len(words.forms), bool), np.random.default_rng(1))
    morphs = (("", "", "ti"), ("nag", "dolb", "sia", "músá", "benz"), ("", "in", "ta"))
    return search, search.attempt(
        Guess(Lexicon(*((*map(words.sounds.encoded, x),) for x in morphs)))
    )


def test_every_constraint_counts_as_its_definition_does(tried):
    search, own = tried
    (pairs,), masks, rng = (
        own.selector.strata,
        search.pool.masks,
        np.random.default_rng(1),
    )
    changes, invented = violated(masks.sounds, own.changes), []
    for view in dict.fromkeys(views(changes)):
        choices = search.pool.inventor.choices(view, changes, pairs.rivals.changes)[0]
        for seed in rng.permutation(pairs.rivals.windows(view).symbols)[:12]:
            pattern, size = [], rng.integers(choices.fewest, len(seed) + 1)
            for place, symbol in enumerate(seed[:size]):
                fitting = choices.numbers[choices.starts[place] : choices.starts[place + 1]]
                fitting = fitting[choices.masks[fitting, symbol] > 0]
                blank = choices.parent[place] >= 0 and not pattern[choices.parent[place]]
                pattern.append(0 if blank or not len(fitting) else int(rng.choice(fitting[:25])))
            if pattern[0] and (view.input or all(pattern[: choices.fewest])):
                invented.append(named(masks, view, pattern, 1))
    known = [*own.selector.known[::4], *(x for x in own.selector.known if x.patterns[1:])]
    known += (x for change in changes for x in known_faithfulness(masks, change))
    every = [*dict.fromkeys([*invented, *known])]
    assert len(invented) > 150
    for some in np.array_split(np.array(every, object), 30):
        for constraint, margins in zip(
            some, search.theories.margins([*some], pairs.rivals), strict=True
        ):
            won, lost = map(pairs.flags, pairs.verdict(constraint))
            assert meaning(masks, constraint) or constraint.definition is None
            assert (won == (margins > 0)).all(), constraint
            assert (lost == (margins < 0)).all(), constraint


@pytest.mark.parametrize(
    "view", [View("C"), View("V", distant=True), View("V", False, "round")], ids=str
)
def test_the_search_finds_the_best_of_all_patterns(tried, view):
    (pairs,), rng, gained = tried[1].selector.strata, np.random.default_rng(2), 0
    for _ in range(6):
        open, gain = rng.random(len(pairs.rivals)) < 0.15, rng.random(len(pairs.rivals)).round()
        seeds = np.intersect1d(np.flatnonzero(open), pairs.rivals.windows(view).pair)[:3]
        if not (found := pairs._search(view, open, seeds)):
            continue
        (_, windows, firsts, starts), (choices, base) = found, pairs._choices[view]
        best, pattern = 1e-3, np.zeros(2, np.int64)
        for a, b in product(*(range(*choices.starts[n : n + 2]) for n in (0, 1))):
            first, second = choices.masks[choices.numbers[[a, b]]]
            if (first[starts[:, 0]] & second[starts[:, 1]]).any():
                signs = windows.sign * (
                    first[windows.symbols[:, 0]] & second[windows.symbols[:, 1]]
                )
                margins = np.bincount(windows.pair, signs, len(gain))
                if (wrong := len({*pairs.rivals.word[margins < 0]})) <= inducing.MOST_LISTED:
                    cost = base + choices.costs[a] + choices.costs[b] + LISTING * wrong
                    best = max(best, gain[margins > 0].sum() / cost)
        prices = inducing.Prices(base, 0.0, 99.0, LISTING, gain, pairs.rivals.word)
        assert inducing.best_pattern(windows, firsts, starts, choices, prices, 1e-3, pattern)[
            0
        ] == pytest.approx(best)
        gained += best > 1e-3
    assert gained


@given(st.lists(st.lists(st.integers(1, 12), max_size=4), min_size=3, max_size=3))
def test_alignment_is_the_cheapest_and_spells_the_word(tried, morphs):
    words = tried[0].words
    prefix, stem, suffix = map(bytes, morphs)
    lexicon = Lexicon((prefix,) * 3, (stem + b"\1",) * 5, (suffix,) * 3)
    input, output, _, possible = words.mapping(lexicon)

    def cost(a, b):
        return words._costs[0, a or 0, b or 0]

    for w, found in enumerate(words.distances(words.jobs(lexicon))):
        pairs = aligned(prefix + stem + b"\1" + suffix, words.forms[w], cost)
        assert found == pytest.approx(sum(cost(*pair) for pair in pairs))
        assert bytes(filter(None, input[w])) == prefix + stem + b"\1" + suffix
        assert bytes(filter(None, output[w])) == words.forms[w] or not possible[w]


def test_words_are_divided_where_their_stems_end():
    words = Words(table())
    best = Division(words).several()[0]
    assert [*map(len, best.prefixes), *map(len, best.suffixes)] == [0, 0, 2, 0, 2, 2]


def test_the_best_known_constraint_is_that_of_a_plain_search(tried, monkeypatch):
    monkeypatch.setattr("phonolearn.induction.pairs.LISTING", cheap := 4.0)
    (pairs,), rng, listing = tried[1].selector.strata, np.random.default_rng(3), 0
    for share in (0.002, 0.01, 0.05, 0.3, 1) * 4:
        left = rng.random(len(pairs.rivals)) < share
        wanted, ratios = left & (rng.random(len(left)) < 0.7), {}
        ratio, best = pairs.best_known(bits(left), bits(wanted), rng)
        for own in pairs._known:
            won, lost = map(pairs.flags, pairs.verdict(own))
            wrong = len({*pairs.rivals.word[lost & left]})
            gain = (won & wanted).sum() * (wrong <= inducing.MOST_LISTED)
            ratios[own] = gain / (own.cost + cheap * wrong)
        assert ratio == pytest.approx(max(ratios.values()))
        assert ratio == pytest.approx(ratios.get(best, 0))
        listing += bool(best and pairs.verdict(best)[1] & bits(left))
    assert listing


def test_a_selection_fits_in_a_lattice(tried, monkeypatch):
    search, own = tried

    def needed(selection):
        theory = search.theories.theory(search.theories.description((), selection.constraints))
        return sum(theory.system.transducer.columns[: len(theory.constraints)]).bit_length()

    assert needed(own.selection) == sum(x.width for x in own.selection.constraints)
    monkeypatch.setattr(selection, "MOST_IN_A_LATTICE", most := needed(own.selection) - 3)
    narrow = own.selector.pruned(own.selection)
    assert needed(narrow) <= most
    assert narrow.listed > own.selection.listed
    assert own.selector.suffices(narrow)


@pytest.mark.parametrize(
    ("view", "items", "says"),
    [
        (View(), "V t C", "each vowel before [t] and then a consonant"),
        (View(), "# C C", "each consonant at the start of a word and before a consonant"),
        (View(), "l {C,_#}", "each [l] before a consonant or the end of a word"),
        (View(), "{C,_#} l", "each [l] after a consonant or the start of a word"),
        (View("V"), "a #", "each [a] at the end of a word, counting only vowels"),
        (View("C", distant=True), "l l", "each [l], for each [l] later in the word"),
        (
            View("", False, "voice"),
            "C [+nasal]",
            "each consonant before [n] or [m] that differs from it in voice",
        ),
    ],
)
def test_a_pattern_is_told_in_words(tried, view, items, says):
    masks = tried[0].pool.masks
    pattern = masks.pattern([own.replace("_", " ") for own in items.split()])
    assert meaning(masks, named(masks, view, pattern, 1)) == says


def test_a_pattern_on_the_input_is_told_in_words(tried):
    masks = tried[0].pool.masks
    source, right, left = masks.pattern(["t", "i", "#"])
    pattern = masks.of_change(Change("none")), source, right, left
    assert meaning(masks, named(masks, View(input=True), pattern, 1)) == (
        "each [t] that stays as it is, at the start of a word and before [i] in the input"
    )
