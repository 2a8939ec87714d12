"""Theories defined by GEN and CON: the notation, the three frameworks, and the Suite's defects."""

import json
import pickle
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import produce

from phonolearn.errors import InputError
from phonolearn.phonology.forms import Morph
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.saving import theory_from_json, theory_to_json

BASE = {
    "segments": "p t k b d g s ts c ch m n a i o ə",
    "classes": {"V": "a i o ə", "C": "p t k b d g s ts c ch m n"},
    "features": {
        "voice": {"+": "b d g", "-": "p t k"},
        "nasal": "m n",
        "place": {"labial": "p b m", "coronal": "t d n", "dorsal": "k g"},
    },
}


def theory(constraints, operations=(), **more):
    rules = {f"rule {n}": rule for n, rule in enumerate(operations)}
    return Phonology(BASE | {"constraints": constraints, "operations": rules} | more)


def tableau(phonology, input):
    step = phonology.step(phonology.start(input))
    forms = [
        label or successor for label, successor in zip(step.labels, step.successors, strict=True)
    ]
    return dict(zip(forms, step.violations.tolist(), strict=True))


def said(phonology, input, *rankings):
    rankings = rankings or [" ".join(phonology.constraints)]
    indices = [[phonology.constraints.index(name) for name in r.split()] for r in rankings]
    return produce(phonology, input, indices)


def marks(pattern, input):
    return next(iter(tableau(theory({"X": pattern}), input).values()))[0]


@pytest.mark.parametrize(
    ("pattern", "input", "expected"),
    [
        ("V V", "kiai", 2),
        ("VV", "ki+a", 1),
        ("V + V", "kia+a", 1),
        ("+ V", "ka++a", 1),
        ("C #", "tat+", 1),
        ("# C C", "tsa", 0),
        ("# C C", "t sa", 1),
        ("[+voice] {+,#}", "bad+ab", 2),
        ("i C* a", "iatiktsa", 2),
        ("i (C) a", "ia ita itta", 2),
        ("(C) i", "t+i", 2),
        ("[] #", "tata", 1),
        ("[+voice, place=labial]", "babadama", 2),
        ("[αvoice] [-αvoice]", "abtadba+kg", 2),
        ("[+nasal, αplace] [-αplace]", "anpampankanta", 2),
        (["a a", "V a"], "aaia", 2),
    ],
)
def test_a_pattern_is_counted_at_every_position(pattern, input, expected):
    assert marks(pattern, input) == expected


def matches(items, form):
    if not items:
        return True
    (members, repeat), rest = items[0], items[1:]
    if repeat and matches(rest, form):
        return True
    return bool(form) and form[0] in members and matches(items if repeat == "*" else rest, form[1:])


ITEMS = st.tuples(st.sampled_from(["a", "t", "ai", "tk", "#"]), st.sampled_from(["", "", "?", "*"]))


@given(st.lists(ITEMS, min_size=1, max_size=4), st.text("aitk+", max_size=5))
def test_marks_agree_with_a_plain_search_of_each_candidate(items, input):
    items = [*items, ("ait#", "")]
    spelled = {"": "{}", "?": "({})", "*": "{}*"}
    pattern = " ".join(spelled[repeat].format(f"{{{','.join(m)}}}") for m, repeat in items)
    phonology = theory({"X": pattern}, ["t -> k", "a -> ∅", "∅ -> i / _ #"])
    step = phonology.step(phonology.start(input))
    for form, (count,) in zip(step.successors, step.violations, strict=True):
        assert count == sum(matches(items, f"#{form}#"[n:]) for n in range(len(form) + 2))


def test_parallel_gen_combines_and_chains_changes():
    phonology = theory({"Id": {"ident": "voice"}}, ["[-voice] -> [+voice]", "d -> n"])
    assert tableau(phonology, "pt") == {
        "pt": [0],
        "pd": [1],
        "pn": [0],
        "bt": [1],
        "bd": [2],
        "bn": [1],
    }


def test_contexts_max_changes_and_forbidden_narrow_gen():
    con = {"X": "a"}
    assert set(tableau(theory(con, ["t -> d / V _ V"]), "tata+ta")) == {
        f"ta{x}a{y}a" for x, y in product("td", "td")
    }
    assert set(tableau(theory(con, ["t -> d"], max_changes=1), "tat")) == {"tat", "dat", "tad"}
    assert set(tableau(theory(con, ["t -> d"], forbidden="d #"), "tat")) == {"tat", "dat"}
    assert set(tableau(theory(con, ["∅ -> ə / _ +"]), "tat+s")) == {"tats", "tatəs"}


def test_a_boundary_is_one_place_for_insertion():
    assert set(tableau(theory({"X": "C + C"}, ["∅ -> ə / C _ C"]), "t+k")) == {"tk", "tək"}


def test_faithfulness_by_change_class_and_context():
    constraints = {
        "Max": {"max": "C"},
        "Dep": {"dep": "V"},
        "Id": {"ident": "voice"},
        "Onset": {"ident": "voice", "context": "_ V"},
        "Final": {"faithfulness": "C -> [] / _ #"},
    }
    rows = tableau(theory(constraints, ["d -> t", "d -> ∅", "∅ -> ə / _ #"]), "dad")
    assert rows["tatə"] == [0, 1, 2, 1, 1]
    assert rows["at"] == [1, 0, 1, 0, 1]
    assert theory(constraints | {"M": "a"}).faithfulness == tuple(constraints)


def test_a_two_level_constraint_sees_a_deleted_trigger():
    phonology = theory({"X": {"two_level": "t /i/"}}, ["t -> c", "i -> ∅"])
    assert tableau(phonology, "tia") == {"tia": [1], "ta": [1], "cia": [0], "ca": [0]}


def test_an_indexed_constraint_counts_only_its_morphemes_share():
    constraints = {"*VV": "V V", "L": {"copy": "*VV", "morphemes": ["PL"]}}
    phonology = theory(constraints | {"Max": {"max": "V", "morphemes": ["PL"]}}, ["V -> ∅ / _ #"])
    for name, expected in (("PL", [[2, 1, 0], [1, 0, 1]]), ("SG", [[2, 0, 0], [1, 0, 0]])):
        state = phonology.start_from([Morph("root", "kaita"), Morph(name, "i")])
        assert phonology.step(state).violations.tolist() == expected


def test_words_share_a_tableau_unless_something_tells_them_apart():
    plain, bounded = theory({"X": "a"}), theory({"X": "a +"})
    assert plain.start("ta+ka") == plain.start_from([Morph("x", "tak"), Morph("y", "a")])
    assert bounded.start("ta+ka") != bounded.start("tak+a")


def test_each_stratum_is_faithful_to_the_one_before():
    constraints = {"*t": "t", "*d": "d", "Id": {"faithfulness": "[] -> []"}}
    phonology = theory(constraints, ["t -> d", "d -> n"], framework="stratal", strata=3)
    assert said(phonology, "ta", "Id *t *d", "*t *d Id", "Id *t *d") == {"na": 1}
    assert said(phonology, "ta", *["Id *t *d"] * 3) == {"ta": 1}
    assert set(phonology.step(phonology.start("ta")).labels) == {"ta", "da", "na"}


def test_an_affix_joins_at_its_stratum():
    constraints = {"*Final": "[+voice] #", "Id": {"ident": "voice"}}
    phonology = theory(constraints, ["d -> t"], framework="stratal", affixes={"word": "o k"})
    assert said(phonology, "bad+i", "*Final Id", "Id *Final") == {"badi": 1}
    assert said(phonology, "k+bad+o", "*Final Id", "Id *Final") == {"kbato": 1}


def test_accents_match_however_they_are_typed():
    phonology = Phonology({"segments": "a á t͡ʃ t", "constraints": {"X": "t͡ʃ a\u0301"}})
    assert tableau(phonology, "/t͡ʃa\u0301ta/") == {"t͡ʃáta": [1]}
    assert phonology.spell("", "[t͡ʃ a\u0301+ta]") == "t͡ʃáta"


def test_a_theory_survives_saving_and_pickling():
    phonology = theory({"X": "V V", "Y": "t", "Max": {"max": "V"}}, ["V -> ∅"])
    phonology = phonology.with_constraints(["Max", "X"])
    saved = theory_from_json(json.loads(json.dumps(theory_to_json(phonology))))
    for copy in (saved, pickle.loads(pickle.dumps(phonology))):
        assert tableau(copy, "tia") == {"tia": [0, 1], "ta": [1, 0], "ti": [1, 0], "t": [2, 0]}


def serial(constraints, operations):
    return theory(constraints, operations, framework="serial")


def test_insertion_is_tried_at_every_gap():
    assert said(serial({"*CC": "C C", "Dep": {"dep": "V"}}, ["∅ -> i"]), "atka") == {"atika": 1}
    assert set(tableau(theory({"X": "a"}, ["∅ -> i"], max_changes=1), "at")) == {
        *("at", "iat", "ait", "ati")
    }


def test_segments_of_several_characters_change_and_are_scored():
    assert said(serial({"X": "ts i"}, ["ts -> c"]), "tsi") == {"ci": 1}
    faithful = serial({"Id": {"faithfulness": "t -> ch"}, "X": "t i"}, ["t -> ch"])
    assert said(faithful, "ti") == {"ti": 1}
    assert said(faithful, "ti", "X Id") == {"chi": 1}


def test_overlapping_violations_are_all_repaired():
    assert said(serial({"*VV": "V V", "Max": {"max": "V"}}, ["V -> ∅ / _ V"]), "kiai") == {"ki": 1}


def test_ties_are_split_evenly_and_the_unchanged_form_wins_its_own():
    phonology = serial({"*VV": "V V"}, ["V -> ∅", "k -> t"])
    assert said(phonology, "kia") == {"ki": 0.5, "ka": 0.5}
    assert said(phonology, "kio") == {"ki": 0.5, "ko": 0.5}
    assert tableau(phonology, "kiia").keys() == {"kiia", "kia", "kii"}


def test_one_segment_may_have_two_outputs():
    assert said(serial({"X": "t"}, [["t -> c", "t -> s"]]), "ta") == {"ca": 0.5, "sa": 0.5}


def ordered(*order):
    constraints = {"*ti": "t i", "*VV": "V V", "*V": "o", "SM": {"serial_markedness": list(order)}}
    return serial(constraints, ["t -> c", "V -> ∅ / _ V"])


def test_a_partial_repair_is_recorded():
    # Palatalizing one of two stops comes before deletion, so deletion now violates SM(*VV, *ti).
    phonology = ordered("*VV", "*ti")
    first = phonology.step(phonology.start("titikaa"))
    second = phonology.step(first.successors[first.labels.index("citikaa")])
    assert second.violations[second.labels.index("citika"), -1] == 1


def test_serial_markedness_goes_by_whole_names():
    assert tableau(ordered("*ti", "*VV"), "tia")["ta"][-1] == 1
    assert tableau(ordered("*ti", "*V"), "tia")["ta"][-1] == 0


def test_every_derivation_ends():
    constraints = {"*t": "t", "*d": "d", "*a": "a #", "*i": "i #", "Stay": {"two_level": "/t/"}}
    phonology = serial(constraints, ["t <-> d", "∅ -> {a,i} / _ #"])
    assert [problem.kind for problem in phonology.problems] == ["left-out"]
    for ranking in permutations(range(4)):
        assert sum(produce(phonology, "tada", [ranking]).values()) == 1
    with pytest.raises(InputError, match="changes no segment"):
        serial({"Change": {"faithfulness": "t -> t"}}, ["t <-> d"])


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"constraints": {"X": "V x"}}, "Unknown segment 'x'"),
        ({"constraints": {"X": {"markednes": "a"}}}, "type 'markednes'. Did you mean 'markedness'"),
        ({"constraints": {"X": {"max": "V", "dep": "V"}}}, "2 types"),
        ({"constraints": {"X": "[+voiced]"}}, "Did you mean 'voice'"),
        ({"constraints": {"X": "[place=velar]"}}, "Unknown value of place"),
        ({"constraints": {"X": "[+voice, +nasal]"}}, "No segment has"),
        ({"constraints": {"X": "(a"}}, "not closed"),
        ({"constraints": {"X": "a*"}}, "not optional"),
        ({"constraints": {"X": 3}}, "Expected text"),
        ({"constraints": {"X": {"regex": "a("}}}, "not a regular expression"),
        ({"constraints": {"X": {"regex": "((a{999}){999}){999}"}}}, "repeats too often"),
        ({"constraints": {"X": {"regex": "a*"}}}, "where there is nothing"),
        ({"constraints": {"X": {"copy": "Y"}}}, "earlier constraint 'Y'"),
        ({"constraints": {}}, "no constraints"),
        ({"operations": {"x": "t d"}}, "one arrow"),
        ({"operations": {"x": "t a t -> d"}}, "one segment"),
        ({"operations": {"x": "t -> d / V"}}, "needs one _"),
        ({"operations": {"x": "{p,t,k} -> {b,d}"}}, "paired off"),
        ({"operations": {"x": "t -> [αvoice]"}}, "variable"),
        ({"features": {"v": "b d"}, "operations": {"x": "t -> [+v]"}}, "becomes b or d"),
        ({"classes": {"a": "i"}}, "segment's name"),
        ({"segments": "a +"}, "cannot be a segment"),
        ({"framework": "serail"}, "Did you mean 'serial'"),
        ({"framework": "stratal", "strata": 0}, "whole number"),
        ({"max_changes": True}, "whole number"),
        ({"segment": "a"}, "Did you mean 'segments'"),
    ],
)
def test_a_bad_description_is_named(description, message):
    with pytest.raises(InputError, match=message):
        Phonology(BASE | {"constraints": {"X": "a"}} | description)


def test_an_unknown_segment_and_a_runaway_candidate_set_name_the_input():
    phonology = theory({"X": "a"}, ["∅ -> V", "[] -> []"])
    with pytest.raises(InputError, match="Unknown segment 'x' in 'tax'"):
        phonology.start("tax")
    with pytest.raises(InputError, match="/patakata/ has more than 100,000 candidates"):
        phonology.step(phonology.start("patakata")).listed()


def test_a_regular_expression_cannot_hang(monkeypatch):
    monkeypatch.setattr("phonolearn.phonology.expressions.MOST_SECONDS", 0.05)
    with pytest.raises(InputError, match="'X' takes too long"):
        tableau(theory({"X": {"regex": r"(a|aa|a(a))+\2[^a_]"}}), "a" * 80)
