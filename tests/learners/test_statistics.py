"""MaxEnt's standard errors, tests and model choice, against logistic regression."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import chi2

import phonolearn
from phonolearn import InputError
from phonolearn.cli import main
from phonolearn.learners.catalogue import MaxEntSettings
from phonolearn.learners.likelihood import objective_for

NAMES = ["A", "B", "C", "D"]


def choices(weights, inputs=40, tokens=25, seed=1):
    """Tableaux of two candidates, and the same data as a regression."""
    rng = np.random.default_rng(seed)
    marks = rng.integers(0, 3, (inputs, 2, len(weights)))
    design = marks[:, 1] - marks[:, 0]
    first = rng.binomial(tokens, 1 / (1 + np.exp(design @ -np.array(weights))))
    counts = np.column_stack([first, tokens - first])
    rows = [(f"w{n}", "xy"[c], counts[n, c], *marks[n, c]) for n in range(inputs) for c in (0, 1)]
    table = pd.DataFrame(rows, columns=["input", "overt", "frequency", *NAMES[: len(weights)]])
    return table, lambda columns: sm.GLM(counts, design[:, columns], sm.families.Binomial()).fit()


def fit(table, **settings):
    return phonolearn.learn(table, learner="maxent", seed=1, **settings)


@pytest.mark.parametrize(("weights", "negative"), [([1, 0.5, 2], False), ([1, -0.7, 0], True)])
def test_standard_errors_and_intervals_are_those_of_logistic_regression(weights, negative):
    table, regression = choices(weights)
    theirs, ours = regression([0, 1, 2]), fit(table, negative=negative).table("weights")
    ours = ours.sort_values("constraint")
    assert ours.weight.tolist() == pytest.approx(theirs.params, abs=1e-5)
    assert ours.standard_error.tolist() == pytest.approx(theirs.bse, rel=1e-4)
    assert ours[["low", "high"]].to_numpy() == pytest.approx(theirs.conf_int(), abs=1e-4)


def test_weights_that_trade_off_have_no_error_and_count_once():
    table, regression = choices([1, 0.5])
    table["C"] = table["B"]
    grammar = fit(table).best.grammar
    errors = [own.standard_error for own in grammar.estimates]
    assert errors == [pytest.approx(regression([0, 1]).bse[0], rel=1e-4), None, None]
    (row,) = phonolearn.compare(table, learners="maxent", runs=1, folds=0, jobs=1).summary
    assert (row["parameters"], row["aic"]) == (2, pytest.approx(4 - 2 * row["best_log_likelihood"]))


def test_an_uncertain_lexicon_widens_the_errors(write):
    theory = (
        'gen = "d -> t"\nstandard = ["*FinalVoice", "Ident"]\n[lexicon]\nw = "na{t,d}"\ni = "i"\n'
    )
    words = "morphemes,overt,frequency\nw,nat,70\nw,nad,30\nw+i,nadi,45\nw+i,nati,55\n"
    result = fit([write(theory, "theory.toml"), write(words)], sigma=3)
    grammar, objective = result.best.grammar, objective_for(result.dataset, MaxEntSettings(sigma=3))
    numbers = np.append(grammar.values, grammar.odds(result.dataset.theory))
    curvature = np.array([objective.bend(numbers, own) for own in np.eye(len(numbers))])
    whole = np.sqrt(np.diag(np.linalg.pinv(curvature, 1e-7)))[:2]
    assert grammar.errors == pytest.approx(whole, rel=0.01)
    assert (whole > 1.05 * np.sqrt(np.diag(np.linalg.inv(curvature[:2, :2])))).any()


def test_nested_sets_get_a_likelihood_ratio_test(tmp_path, capsys):
    table, regression = choices([1, 0.5, 0.15])
    table.to_csv(path := tmp_path / "data.csv", index=False)
    sets = [x for own in ("all", "A,B", "C") for x in ("--constraint-set", own)]
    options = ["--learner", "maxent", "--runs", "1", "--folds", "0", "--jobs", "1"]
    assert main(["compare", str(path), *options, *sets, "--json"]) == 0
    tests = json.loads(capsys.readouterr().out)["likelihood_ratio_tests"]
    assert [(t["smaller"], t["larger"], t["df"]) for t in tests] == [
        ("A, B", "all", 1),
        ("C", "all", 2),
    ]
    statistic = 2 * (regression([0, 1, 2]).llf - regression([0, 1]).llf)
    assert (tests[0]["statistic"], tests[0]["p"]) == pytest.approx(
        (statistic, chi2.sf(statistic, 1)), rel=1e-4
    )
    assert main(["compare", str(path), *options, *sets, "--smallest"]) == 0
    assert "Smallest adequate set" in capsys.readouterr().out


def test_the_smallest_set_is_the_one_that_made_the_data():
    table = choices([1, 0, 1.5, 0])[0]
    found = phonolearn.compare(table, smallest=True, runs=1, folds=0, jobs=1)
    assert found.smallest == {"constraints": ["A", "C"], "proven": True}
    assert [row["constraints"] for row in found.summary] == ["all", "A, C"]
    with pytest.raises(InputError, match="needs the learner maxent"):
        phonolearn.compare(table, learners="gla", smallest=True)


def test_the_search_goes_past_what_dropping_one_at_a_time_finds():
    table = choices([1, 1], tokens=200)[0]
    table["C"] = table.A + table.B + 0.02 * (np.arange(len(table)) % 3)
    table = table[["input", "overt", "frequency", "A", "B", "C"]]
    assert phonolearn.compare(table, smallest=True, runs=1, folds=0, jobs=1).smallest[
        "constraints"
    ] == ["C"]


def test_cross_validation_finds_the_scale_of_the_weights():
    chosen = [
        fit(choices(weights, tokens=4)[0], cross_validate=True).settings.sigma
        for weights in ([0, 0, 0, 0], [3, 2, 4, 3])
    ]
    assert chosen[0] <= 0.3 < 3 <= chosen[1]
    with pytest.raises(InputError, match="Leave one out"):
        fit(choices([1])[0], cross_validate=True, sigma=1)


def test_known_words_keep_their_ways_and_new_ones_follow_the_trend(tmp_path):
    def tableau(stem, changes, tokens):
        yield f"{stem}+i", "changed", tokens * changes, 0, 1
        yield f"{stem}+i", "kept", tokens * (not changes), 1, 0

    # The three words in ten that resist are the frequent ones.
    rows = [row for n in range(50) for row in tableau(f"s{n}", n >= 15, 20 + 200 * (n < 15))]
    columns = ["input", "overt", "frequency", "*VTV", "Ident"]
    fit(pd.DataFrame(rows, columns=columns), propensity=3).save(tmp_path / "out")
    result = phonolearn.load(tmp_path / "out")
    assert min(result.best.training.accuracies().values()) > 0.95
    assert len(result.table("propensities")) > 50
    new = pd.DataFrame(tableau("wug", True, 0), columns=columns)
    said = {p.overt: p.predicted for p in phonolearn.predict(result, new).predictions}
    assert said["changed"] == pytest.approx(0.7, abs=0.05)
