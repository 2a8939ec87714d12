import json
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import random_tableaux, tableaux, winners
from small_theories import SHAPES, small_problem

from phonolearn.analysis.check import check
from phonolearn.analysis.screening import _winnable, screen, survey
from phonolearn.analysis.ties import listed_ties, ties_in
from phonolearn.data.words import Observation
from phonolearn.errors import Location, Problem
from phonolearn.examples.stress_languages import stress_language
from phonolearn.inference.candidates import Tableau
from phonolearn.inference.derivations import Derivations
from phonolearn.replications.interactions import tia_language
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.tableaux import Tableaux

THEORY = tableaux(
    ["A", "B", "Idle"],
    {
        "in": [("pata", [0, 2, 1]), ("bada", [2, 0, 1]), ("mid", [1, 1, 1]), ("bad", [3, 0, 1])],
        "tie": [("x", [0, 1, 0]), ("y", [0, 1, 0]), ("v", [5, 5, 0]), ("w", [5, 5, 0])],
    },
)
BITS = ("0 1", "1 0", "1 1")
VOICING = {
    "framework": "serial",
    "segments": "t d a",
    "operations": {"devoicing": "d -> t / _ #"},
    "constraints": {"*d#": {"markedness": "d #"}, "Ident": {"faithfulness": "d -> t"}},
}


def heard(theory, input, overt, **rest):
    return Dataset(theory, (Observation(input, overt, where=Location("words.csv", 7)),), **rest)


@pytest.mark.parametrize("shape", SHAPES)
@given(seed=st.integers(0, 10**6))
def test_names_exactly_the_forms_that_no_grammar_gives(shape, seed):
    dataset, grammars = small_problem(shape, seed)
    forms = getattr(dataset.theory, "overt", "abcd")
    pairs = {(input, overt) for input in dataset.inputs[:2] for overt in forms[:40]}
    possible = {(i, form) for *_, said in grammars for i in said for form in said[i]}
    words = tuple(Observation(*pair) for pair in sorted(pairs))
    problems = survey(replace(dataset, observations=words))[0]
    assert {(problem.input, problem.overt) for problem in problems} == pairs - possible


@given(seed=st.integers(0, 10**6))
def test_bulk_questions_agree_with_brute_force(seed):
    theory = random_tableaux(np.random.default_rng(seed), 3, 6, 5)
    groups = {
        tuple(5 * t + c for c in winners(theory.step(t).violations, ranking))
        for t in range(6)
        for ranking in permutations(range(3))
    }
    forms = [(theory.names[c // 5], overt) for c, overt in enumerate(theory.overt)]
    winnable = {forms[c] for group in groups for c in group}
    assert _winnable(theory, [Observation(*form) for form in forms]) == winnable
    with patch("phonolearn.analysis.screening.CELLS_AT_A_TIME", 40):
        assert _winnable(theory, [Observation(*form) for form in forms]) == winnable
    tied = {frozenset(forms[c] for c in group) for group in groups}
    found = {frozenset((tie.input, form) for form in tie.forms) for tie in listed_ties(theory)}
    assert found == {group for group in tied if len(group) > 1}


def test_many_forms_get_the_verdicts_of_few():
    theory = random_tableaux(np.random.default_rng(0), 4, 600, 6)
    words = tuple(Observation(f"in{n}", f"out{n}.0") for n in range(600))
    problems = survey(Dataset(theory, words))[0]
    fresh = replace(theory)
    assert problems == [p for n in (0, 300) for p in survey(Dataset(fresh, words[n : n + 300]))[0]]
    assert problems


@pytest.mark.parametrize(
    ("input", "overt", "fixed", "kind", "severity", "words"),
    [
        ("inn", "pata", (), "no-tableau", "error", "Did you mean 'in'?"),
        ("in", "pate", (), "no-candidate", "error", "Did you mean 'pata'?"),
        ("in", "bad", (), "bounded", "warning", "harmonically bounded by [bada]"),
        ("in", "mid", (), "bounded", "warning", "collectively bounded by [bada] and [pata]"),
        ("in", "bada", (("A", "B"),), "bounded", "warning", "while A ≫ B is fixed"),
    ],
)
def test_says_why_and_where(input, overt, fixed, kind, severity, words):
    (problem,) = screen(heard(THEORY, input, overt, fixed=fixed))
    assert (problem.kind, problem.severity, problem.overt) == (kind, severity, overt)
    assert str(problem).startswith("words.csv, line 7: ")
    assert words in str(problem)


def test_faulty_fixed_rankings_are_errors():
    problems = screen(heard(THEORY, "in", "pata", fixed=(("A", "B"), ("B", "A"), ("A", "Idel"))))
    assert [problem.kind for problem in problems] == ["unknown-constraint", "fixed-cycle"]


@pytest.mark.parametrize(
    ("input", "overt", "nearest"), [("kia", "kiaa", "kia"), ("ka", "ki", "ka")]
)
def test_a_form_that_no_derivation_reaches(input, overt, nearest):
    (problem,) = screen(heard(tia_language("feeding").theory, input, overt))
    assert (problem.kind, problem.severity) == ("unreachable", "warning")
    assert problem.remedy == f"Did you mean '{nearest}'?"


def test_every_underlying_form_needs_a_tableau():
    lexicon = WithLexicon(THEORY, [Morpheme.described("word", ["in", "out"])])
    assert "/out/" in screen(heard(lexicon, "word", "pata"))[0].message
    assert screen(heard(lexicon, "wort", "pata"))[0].kind == "no-tableau"
    lexicon = WithLexicon(Phonology(VOICING), [Morpheme.described("word", ["a{t,q}"])])
    assert "q" in screen(heard(lexicon, "word", "at"))[0].message


def test_many_lexical_features_are_not_all_tried():
    lexicon = WithLexicon(Phonology(VOICING), [Morpheme.described("word", ["{t,d}a" * 30])])
    assert screen(heard(lexicon, "word", "dadata" * 10)) == []


def test_past_its_limit_it_says_nothing_false(monkeypatch):
    monkeypatch.setattr("phonolearn.analysis.screening.MOST_WORK_FOR_A_FORM", 500)
    lexicon = WithLexicon(Phonology(VOICING), [Morpheme.described("word", ["{t,d}a" * 30])])
    (problem,) = screen(heard(lexicon, "word", "a"))
    assert (problem.kind, problem.severity, problem.input) == ("unchecked", "note", None)


@pytest.mark.parametrize("onward", [lambda n: n + 1, lambda n: n], ids=["endless", "circular"])
def test_a_runaway_is_an_error(onward):
    class Endless(Tableaux):
        def step(self, state):
            return Tableau(0, np.zeros((1, 3)), ["again"], [onward(state)])

    theory = Endless(["in"], THEORY.starts, [], [], THEORY.violations, THEORY.constraints)
    (problem,) = survey(heard(theory, "in", "pata"))[0]
    assert (problem.severity, "does not end" in problem.message) == ("error", True)


def test_check_lists_everything_in_one_pass():
    dataset = heard(THEORY, "tie", "x", problems=(Problem("count", "Counts differ."),))
    report = json.loads(json.dumps(check(dataset).to_json()))
    assert (report["inputs"], report["candidates"], report["tokens"]) == (1, 8, 1)
    assert [p["kind"] for p in report["problems"]] == ["count", "tie", "idle-constraint"]
    assert "[x] and [y]" in report["problems"][1]["message"]
    assert report["problems"][2]["message"].startswith("Idle ")


def test_check_explores_generated_tableaux():
    report = check(heard(Phonology(VOICING), "ata", "ata", unheard=("aq",)))
    assert [p.kind for p in report.problems][1:] == ["idle-constraint"] * 2
    assert report.errors[0].input == "aq"
    assert check(heard(Phonology(VOICING), "ad", "at")).problems == ()


def test_the_benchmark_is_clean():
    report = check(stress_language(52))
    assert (report.inputs, report.candidates, report.problems) == (62, 15_344, ())


def test_the_command_lists_all_faults_without_numba(tmp_path):
    table = tmp_path / "tableaux.csv"
    table.write_text("input,overt,frequency,A,B\nab,a,1,1,0\n,b,,0,0\ncd,c,1,x,0\n,d,,0,0\n")
    code = "import sys, phonolearn.cli as c; print(c.main(sys.argv[1:]), 'numba' in sys.modules)"
    command = [sys.executable, "-c", code, "check", table]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    assert "line 4" in shown
    assert "line 2: No ranking gives [a] for /ab/" in shown
    assert shown.endswith("2 False\n")


def test_a_fault_is_listed_once():
    entry = Morpheme("word", (("0", "1"), ("0", "1")), {"0 0": "in"} | dict.fromkeys(BITS, "out"))
    words = (Observation("word", "pata"), Observation("word", "bada"))
    problems = check(Dataset(WithLexicon(THEORY, [entry]), words)).errors
    assert [problem.message for problem in problems] == ["There is no tableau for /out/."]
    (problem,) = check(heard(Phonology(VOICING), "aq", "at")).errors
    assert problem.where.line == 7


def test_an_unknown_segment_in_a_lexicon_is_blamed_on_the_lexicon():
    lexicon = WithLexicon(Phonology(VOICING), [Morpheme.described("word", ["aD"])])
    assert "In the lexicon, under 'word'" in screen(heard(lexicon, "word", "at"))[0].message


@pytest.mark.parametrize("framework", ["parallel", "serial", "stratal"])
def test_a_heard_form_that_ties_is_named_before_learning(framework):
    constraints = {"*d#": "d #", "Dep": {"dep": "[]"}}
    description = {"segments": "d a i", "operations": {"insert": "∅ -> {a,i} / _ #"}}
    theory = Phonology(description | {"framework": framework, "constraints": constraints})
    dataset = heard(theory, "ad", "ada")
    for problems in (screen(dataset), screen(dataset), check(dataset).problems):
        (problem,) = (p for p in problems if "[ada] and [adi]" in p.message)
        assert (problem.kind, problem.severity, problem.where.line) == ("tie", "warning", 7)
    assert screen(heard(theory, "da", "da")) == []


@given(seed=st.integers(0, 10**6))
def test_ties_in_one_tableau_are_those_found_in_bulk(seed):
    theory = random_tableaux(np.random.default_rng(seed), 3, 4, 20)
    graph = Derivations(theory)
    found = {tie[:2] for t, name in enumerate(theory.names) for tie in ties_in(graph.step(t), name)}
    assert found == {tie[:2] for tie in listed_ties(theory)}


def test_data_with_nothing_heard_are_pointed_out():
    found = check(Dataset(THEORY, ())).problems
    assert ("no-data", "warning") in [(problem.kind, problem.severity) for problem in found]


def contexts(rule, constraints, *words):
    theory = Phonology({"operations": {"change": rule}, "standard": constraints})
    report = check(Dataset(theory, tuple(Observation(*word) for word in words)))
    return [(p.severity, p.message) for p in report.problems if p.kind == "context"]


def test_a_context_that_does_the_rankings_work_is_named():
    words, rule = [("dad", "dat"), ("tat", "tat")], "d -> t / _ #"
    ((severity, message),) = contexts(rule, ["*Voice", "Ident"], *words)
    assert severity == "warning"
    assert "'change', and not the ranking, rules out [tat] for /dad/" in message
    assert contexts(rule, ["*FinalVoice", "Ident"], *words) == []
    assert contexts("d -> t", ["*Voice", "Ident"], *words) == []


def test_a_context_that_a_ranking_could_replace_gets_a_note():
    found = contexts("d -> t / _ #", ["*Voice", "Ident", "Ident-initial"], ("dad", "dat"))
    assert [severity for severity, _ in found] == ["note"]


def test_a_context_is_checked_on_variable_data_too():
    words = [("dad", "dat"), ("dad", "dad")]
    ((_, message),) = contexts("d -> t / _ #", ["*Voice", "Ident"], *words)
    assert "Without it: No ranking gives [dat] for /dad/" in message
