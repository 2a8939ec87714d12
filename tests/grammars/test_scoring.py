"""No figure or verdict is better than the grammar."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phonolearn
from phonolearn.cli import main
from phonolearn.grammars.scoring import Scorer
from phonolearn.io.source import Source

RARE = "input,overt,frequency,NoCoda,Max\npat,pa,1000000,,1\n,pat,1,1,\n"
BEST = 1e6 * math.log(1e6 / (1e6 + 1)) - math.log(1e6 + 1)


def read(text):
    return phonolearn.read(Source("data", text.encode()))


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@given(st.floats(0, 1))
def test_no_score_beats_the_best_possible_fit(share):
    scorer, predicted = Scorer(read(RARE)), np.array([share, 1 - share])
    assert scorer.log_likelihood(predicted) <= BEST + 1e-6
    assert -math.inf < scorer.smoothed(predicted) <= BEST + 1e-6


def test_a_form_that_is_never_said_has_likelihood_0(tmp_path, capsys):
    (data := tmp_path / "rare.csv").write_text(RARE)
    command = ["learn", str(data), "--learner", "edcd", "--seed", "1", "--test", str(data)]
    assert main([*command, "--out", str(tmp_path / "out")]) == 0
    assert "log-likelihood −∞, since it never says /pat/ → [pat]" in capsys.readouterr().out
    assert ",-Inf," in (tmp_path / "out/runs.csv").read_text()
    strict((tmp_path / "out/result.json").read_text())
    run = phonolearn.load(tmp_path / "out").best
    assert run.log_likelihood == run.test.log_likelihood == -math.inf
    assert main([*command, "--json"]) == 0
    (shown,) = strict(capsys.readouterr().out)["runs"]
    assert (shown["log_likelihood"], shown["unsaid"]) == (None, 1)


def test_a_comparison_says_so(tmp_path, capsys):
    (data := tmp_path / "rare.csv").write_text(RARE)
    command = ["compare", str(data), "--runs", "2", "--seed", "1", "--learner", "maxent"]
    command += ["--learner", "edl-batch", "--constraint-set", "all", "--constraint-set", "NoCoda"]
    assert main(command) == 0
    assert "never says some form that was heard" in capsys.readouterr().out
    assert main([*command, "--json"]) == 0
    rows = {(r["learner"], r["constraints"]): r for r in strict(capsys.readouterr().out)["summary"]}
    assert rows["maxent", "all"]["log_likelihood"] == pytest.approx(BEST, abs=0.01)
    never = rows["edl-batch", "NoCoda"]
    assert [never[key] for key in ("log_likelihood", "aic", "held_out_log_likelihood")] == [
        None
    ] * 3
    assert never["impossible_runs"] == 2


def test_edcd_succeeds_only_with_a_ranking_that_is_right():
    dataset = read("input,overt,frequency,A,B\nx,right,1,1,\n,wrong,,,2\n")
    run = phonolearn.learn(dataset, learner="edcd", seed=1).best
    assert (run.success, run.grammar.pairwise[0, 1, 0]) == (True, 1)
    pooled = phonolearn.learn(dataset, learner="edcd", ties="pooled", seed=1).best
    assert (pooled.success, pooled.accuracy) == (False, 1)
    assert "added up" in pooled.notes[0]


def test_edcd_needs_every_word():
    easy = "".join(f"w{n},right,,1,,\n,wrong,,,1,1\n" for n in range(200))
    tie = "x,right,a,1,,\n,right,b,,,\n,wrong,c,,,\n"
    dataset = read(f"input,overt,hidden,frequency,A,B\n{easy}{tie}")
    run = phonolearn.learn(dataset, learner="edcd", seed=1).best
    assert (run.accuracy > 0.99, run.success) == (True, False)
