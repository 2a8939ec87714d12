import csv
import json
import math
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import tableaux
from scipy.stats import ttest_ind

import phonolearn
from phonolearn import Dataset, InputError, Observation
from phonolearn.cli import main
from phonolearn.experiments.comparison import narrowed, parse_learner
from phonolearn.experiments.folds import split

THEORY = tableaux("AB", {x: [("a", [0, 1]), ("b", [1, 0])] for x in "xyz"})
VARIABLE = Dataset(THEORY, (Observation("x", "a", 30), Observation("x", "b", 10)))


def test_a_learner_is_written_with_its_settings():
    assert parse_learner("gla: rate=.5, negative=True,bias=A, B >> C,final-rate=1e-3") == {
        "learner": "gla",
        "rate": 0.5,
        "negative": True,
        "bias": "A, B >> C",
        "final-rate": 0.001,
    }


@given(st.lists(st.integers(1, 400), min_size=3, max_size=3), st.integers(2, 3), st.booleans())
def test_each_token_is_held_out_once(counts, folds, varies):
    forms = ["xa", "xb", "ya"] if varies else ["xa", "yb", "za"]
    heard = tuple(Observation(*form, n) for form, n in zip(forms, counts, strict=True))
    unit, parts = split(Dataset(THEORY, heard), folds, 1)
    held = Counter()
    for rest, part in parts:
        assert rest.tokens + part.tokens == sum(counts) > part.tokens > 0
        assert varies or not set(rest.inputs) & set(part.inputs)
        held.update({o[:2]: o.frequency for o in part.observations})
    assert held == {o[:2]: o.frequency for o in heard}
    assert unit == ("tokens" if varies else "inputs")


def test_sets_of_constraints_are_scored_by_aic_bic_and_held_out_data():
    sets = {"both": "all", "A": ["A"], "B": "B"}
    found = phonolearn.compare(VARIABLE, learners="maxent", constraint_sets=sets, runs=1, seed=1)
    both, a, b = found.summary
    likelihood = 30 * math.log(0.75) + 10 * math.log(0.25)
    # Only the difference between the two weights matters, so they count as one.
    assert (both["aic"], a["aic"]) == pytest.approx((2 - 2 * likelihood, 2 - 2 * likelihood))
    assert a["bic"] == pytest.approx(math.log(40) - 2 * likelihood)
    assert b["held_out_log_likelihood"] == pytest.approx(40 * math.log(0.5))
    expected = 0
    for rest, part in split(VARIABLE, 5, 1)[1]:
        share = {o.overt: o.frequency / rest.tokens for o in rest.observations}
        expected += sum(o.frequency * math.log(share[o.overt]) for o in part.observations)
    assert a["held_out_log_likelihood"] == pytest.approx(expected, abs=1e-3)


def test_leaving_a_constraint_out_keeps_the_rankings_through_it():
    theory = tableaux("ABC", {"x": [("a", [0, 1, 0]), ("b", [1, 0, 1])]})
    dataset = replace(VARIABLE, theory=theory, fixed=(("A", "B"), ("B", "C")))
    assert narrowed(dataset, ["C,A"])["A, C"].fixed == (("A", "C"),)
    lexical = phonolearn.example("final-devoicing")
    (smaller,) = narrowed(lexical, [lexical.theory.constraints[1:]]).values()
    assert smaller.theory.constraints == lexical.theory.constraints[1:]
    assert smaller.theory.parameters == lexical.theory.parameters


def test_success_has_wilsons_interval_and_differences_welchs_test():
    dataset = phonolearn.example("hidden-feet")
    found = phonolearn.compare(dataset, learners=["gla", "random"], seed=1, folds=0, jobs=1)
    gla, guessing = found.summary
    assert (gla["success"], gla["success_low"]) == pytest.approx((1, 0.7225), abs=1e-4)
    assert guessing["aic"] is None
    data = [[r["data"] for r in found.runs if r["learner"] == name] for name in ("gla", "random")]
    tests = {test["measure"]: test for test in found.tests}
    assert tests["data"]["p"] == pytest.approx(ttest_ind(*data, equal_var=False).pvalue)
    assert tests["success"]["p"] is None


def test_the_command_compares_all_that_fit_and_resumes(tmp_path, capsys):
    (file,) = phonolearn.write_example("hidden-feet", tmp_path)
    command = ["compare", str(file), "--runs", "2", "--seed", "1", "--jobs", "1", "--folds", "2"]
    command += ["--keep", str(tmp_path / "kept")]
    assert main([*command, "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)["summary"]
    assert {row["learner"] for row in summary} == {
        *("edl-plus", "edl-batch", "edl-online", "gla", "edcd", "maxent", "random")
    }
    assert main([*command, "--out", str(tmp_path / "out")]) == 0
    assert "Welch" in capsys.readouterr().out
    saved = csv.DictReader((tmp_path / "out" / "summary.csv").read_text("utf-8-sig").splitlines())
    assert [row["seconds"] for row in saved] == [str(row["seconds"] or "") for row in summary]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": ["gla", "gla"]}, "named twice"),
        ({"learners": "gla:rip"}, "cannot be read"),
        ({"learners": "gla:parsin=rip"}, "Did you mean 'parsing'"),
        ({"learners": "gla:runs=3"}, "own runs"),
        ({"learners": "edcd:rate=1"}, "means nothing"),
        ({"constraint_sets": ["A,Z"]}, "Unknown constraint 'Z'"),
        ({"folds": 41}, "40 tokens"),
        ({"rate": 1}, "does not take rate"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        phonolearn.compare(VARIABLE, **options)


def test_a_warning_about_only_some_sets_names_them():
    found = phonolearn.compare(
        VARIABLE, learners="maxent", constraint_sets=["all", "A"], runs=1, folds=0
    )
    (warning,) = (own for own in found.problems if own.severity == "warning")
    assert warning.message.startswith("With the set 'A': No ranking gives [b]")
