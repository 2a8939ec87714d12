"""Syllables, weight and feet against plain enumeration, and how stress meets segments."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import produce
from prosodies import SONORITY, VOWELS, metrical_parses, syllabifications, syllable_marks

import phonolearn
from phonolearn import Dataset, InputError, Observation, Phonology

SEGMENTS = st.sampled_from([*SONORITY, *VOWELS])
WORDS = st.lists(SEGMENTS, min_size=1, max_size=6).filter(lambda word: {*word} & {*VOWELS})


def listed(theory, input):
    return theory.step(theory.start(input)).listed()


def said(theory, input, ranking=None):
    """Under the constraints as they are listed, unless a ranking is given."""
    order = [theory.constraints.index(name) for name in ranking or theory.constraints]
    return set(produce(theory, input, [order] * len(theory.strata)))


class Unmerged(Phonology):
    def merged(self, tableau):
        return tableau


@given(WORDS)
def test_every_syllabification_and_its_marks(word):
    names = list(syllable_marks([]))
    tableau = listed(Unmerged({"standard": names}), " ".join(word))
    expected = {
        ".".join("".join([*a, b, *c]) for a, b, c in own): list(syllable_marks(own).values())
        for own in syllabifications(word)
    }
    assert dict(zip(tableau.labels, tableau.violations.tolist(), strict=True)) == expected
    assert len(tableau.labels) == len(expected)


@settings(max_examples=40)
@given(WORDS.filter(lambda word: sum(x in VOWELS for x in word) < 5), st.booleans())
def test_every_footing_of_every_syllabification(word, codas):
    names = [*next(metrical_parses([False]))[2], "Onset"]
    theory = Unmerged({"standard": names, "weight": "codas" if codas else "vowels"})
    expected = Counter(
        (*marks.values(), syllable_marks(own)["Onset"])
        for own in syllabifications(word)
        for *_, marks in metrical_parses([bool(v[1:] or (codas and c)) for _, v, c in own])
    )
    assert Counter(map(tuple, listed(theory, " ".join(word)).violations.tolist())) == expected


@given(WORDS)
def test_the_fixed_rule_gives_one_parse_and_the_same_as_on_paper(word):
    theory = Unmerged({"standard": ["NoCoda"], "syllables": "fixed"})
    (label,) = listed(theory, " ".join(word)).labels
    starts = theory.system.parser.starts(word)
    assert label == "".join("." * (n in starts[1:]) + own for n, own in enumerate(word))


@pytest.mark.parametrize(
    ("word", "label"),
    [("patra", "pa.tra"), ("atla", "at.la"), ("strastra", "stras.tra"), ("kaita", "ka.i.ta")],
)
def test_the_fixed_rule(word, label):
    assert listed(Phonology({"standard": "NoCoda", "syllables": "fixed"}), word).labels == (label,)


def test_weight_alone_does_not_leave_the_syllables_to_chance():
    theory = Phonology({"standard": ["*Secondary", "WSP", "Leftmost"]})
    assert said(theory, "patanka") == {"paˈtanka"}
    assert said(theory, "patakra") == {"ˈpatakra"}
    assert said(theory, "patakːa") == {"paˈtakːa"}
    theory = Phonology(theory.description | {"weight": "vowels"})
    assert said(theory, "patanka") == {"ˈpatanka"}


def test_a_coda_may_or_may_not_have_a_mora():
    names = ["*Secondary", "*Superheavy", "WeightByPosition", "WSP", "*MoraicCoda", "Leftmost"]
    theory = Phonology({"standard": names, "weight": "free"})
    assert said(theory, "patan") == {"paˈtan"}
    assert said(theory, "patan", [names[n] for n in (0, 1, 4, 2, 3, 5)]) == {"ˈpatan"}


def test_syncope_takes_the_vowel_that_stress_leaves_out():
    names = ["*Secondary", "Trochee", "FootBin-σ", "Main-L", "Max-C", "*CCC", "Parse", "Max-V"]
    theory = Phonology({"inventory": "p t k a", "gen": "deletion", "standard": names})
    assert said(theory, "pataka") <= {"ˈpatka", "ˈpatak"}
    assert said(theory, "pataka", [*names[:-2], "Max-V", "Parse"]) == {"ˈpataka"}


def test_stress_ignores_an_inserted_vowel():
    names = ["*Secondary", "*CC", "NonFinality", "Dep", "Head-Dep", "Rightmost"]
    theory = Phonology({"gen": "∅ -> e", "standard": names})
    assert said(theory, "pateka") == {"paˈteka"}
    assert said(theory, "patka") == {"ˈpateka"}


def test_stress_stays_from_one_stratum_to_the_next():
    names = ["*Secondary", "Max(accent)", "NonFinality", "Rightmost"]
    theory = Phonology({"framework": "stratal", "affixes": {"word": "ni"}, "standard": names})
    assert said(theory, "pata+ka") == {"paˈtaka"}
    assert said(theory, "pata+ni") == {"ˈpatani"}


def test_each_serial_step_is_syllabified_afresh():
    names = ["Onset", "*Complex", "NoCoda", "Dep"]
    theory = Phonology({"framework": "serial", "gen": "∅ -> i", "standard": names})
    assert said(theory, "patkan") == {"patikani"}
    assert said(theory, "patkan", ["Dep", *names[:3]]) == {"patkan"}


def test_a_tier_looks_past_what_is_not_on_it():
    own = {"Sib": {"markedness": "[αanterior] [-αanterior]", "tier": "[+sibilant]"}}
    theory = Phonology({"constraints": own, "standard": ["Harmony(round)", "OCP(H)"]})
    assert listed(theory, "sútuʃítás").violations.tolist() == [[1, 1, 2]]


@pytest.mark.parametrize(
    ("heard", "shown", "typed"),
    [
        (["ˈpata", "paˈtaka"], {"stress": "all", "dots": False}, "paˈtaka"),
        (["'pata", "pa'taka"], {"stress": "all", "stress_marks": "ascii"}, "pa'taka"),
        (["ˈpa.ta", "paˈta.ka"], {"dots": True}, "paˈta.ka"),
        (["pata", "pataka"], {"stress": "none"}, "pataka"),
    ],
)
def test_the_answers_are_written_as_the_data_are(heard, shown, typed):
    theory = Phonology({"standard": ["Onset", "*Secondary", "NonFinality", "Rightmost"]})
    dataset = Dataset(theory, tuple(map(Observation, ["pata", "pataka"], heard, strict=True)))
    assert dataset.theory.description.items() >= shown.items()
    assert said(dataset.theory, "pataka") == {typed}
    assert phonolearn.solve(dataset).consistent


def test_heard_dots_decide_between_parses():
    theory = Phonology({"standard": ["Onset", "NoCoda", "*Complex"]})
    for overt, forced in (("pat.ra", "*Complex ≫ NoCoda"), ("pa.tra", "NoCoda ≫ *Complex")):
        solution = phonolearn.solve(
            Dataset(theory, (Observation("patrapatra", overt + "." + overt),))
        )
        assert forced in map(str, solution.forced.conditions)


def test_accents_may_mark_stress():
    names = ["*Secondary", "NonFinality", "Rightmost"]
    theory = Phonology({"standard": names, "stress_marks": "accents"})
    assert said(theory, "pataːka") == {"patáːka"}
    assert phonolearn.solve(Dataset(theory, (Observation("pataka", "patáka"),))).consistent


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"constraints": {"X": "σ t"}}, "mixes syllables"),
        ({"constraints": {"X": ". C* V"}}, "after its dot"),
        ({"constraints": {"X": {"max": "V", "context": "_ [+coda]"}}}, "not known in the input"),
        ({"gen": "V -> [+stress]", "standard": "Max"}, "GEN builds prosody"),
        ({"constraints": {"X": {"ident": "stress"}}}, r"Ident\(stress\)"),
        ({"constraints": {"X": {"align": "σ"}}}, "needs an edge"),
        ({"constraints": {"X": "[place>labial]"}}, "not numbers"),
        ({"standard": "WSP", "weight": "coda"}, "Did you mean 'codas'"),
    ],
)
def test_a_bad_description_is_named(description, message):
    with pytest.raises(InputError, match=message):
        Phonology(description)


@settings(max_examples=30)
@given(WORDS, st.permutations(["Onset", "NoCoda", "SonSeq", "WSP", "Rightmost", "Max"]))
def test_a_serial_step_keeps_every_parse_that_could_win(word, names):
    theory = Phonology({"framework": "serial", "gen": "deletion", "standard": names})
    sites = theory.system.transducer.sites(theory.start(" ".join(word[:4])).form)

    def best(forms, marks, _):
        least = {}
        for form, own in zip(forms, marks.tolist(), strict=True):
            key = tuple(segment.output for segment in form)
            least[key] = min(least.get(key, own), own)
        return least

    listing = theory.system.lister.candidates
    assert best(*listing(sites, best_parses=True)) == best(*listing(sites))
