"""A conflict is named whatever the learner, and whether or not some words vary."""

import pytest

import phonolearn

HEADING = "input,overt,frequency,Max,NoCoda,A,B\n"
VARIABLE = "u,v,6,,,1,\n,w,4,,,,1\n"


def opposed(rare):
    return f"pat,pa,9,1,,,\n,pat,{rare},,1,,\ntak,ta,{rare},1,,,\n,tak,9,,1,,\n"


@pytest.mark.parametrize(
    ("learner", "rows", "said"),
    [
        ("maxent", opposed(0), "these data"),
        ("maxent", opposed(0) + VARIABLE, "all the words that do not vary"),
        ("edl-batch", opposed(0) + VARIABLE, "all the words that do not vary"),
        ("maxent", opposed(1), "every word its commonest form"),
    ],
)
def test_the_conflict_is_named(write, learner, rows, said):
    diagnosis = phonolearn.learn(write(HEADING + rows), learner=learner, seed=1).diagnosis
    assert {*diagnosis.conflict} == {("pat", "pa"), ("tak", "tak")}
    assert f"No ranking gives {said}" in diagnosis.message


def test_variation_alone_is_no_conflict(write):
    result = phonolearn.learn(write(HEADING + VARIABLE), learner="maxent", sigma=0.01, mu=0)
    assert not result.best.success
    assert result.diagnosis is None
