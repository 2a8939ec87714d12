"""The one record of settings is made from those of the learners."""

from dataclasses import fields

import pytest

import phonolearn
from phonolearn import InputError, Settings
from phonolearn.learners.catalogue import LEARNERS, GlaSettings
from phonolearn.learners.settings import declared


@pytest.mark.parametrize("record", LEARNERS.values(), ids=LEARNERS)
def test_each_setting_is_described_and_its_default_is_allowed(record):
    assert set(declared(record)) == {field.name for field in fields(record)}
    assert Settings(learner=record.learner, **vars(record())).own() == record()


def test_a_learner_gets_what_was_given_over_its_defaults():
    own = Settings(learner="gla", runs=3, noise=0, early_stop=False).own()
    assert own == GlaSettings(noise=0, early_stop=False)


def test_a_shared_setting_has_each_learners_own_limit():
    dataset = phonolearn.example("variation")
    assert phonolearn.learn(dataset, learner="gla", rate=2, iterations=1).settings.rate == 2
    with pytest.raises(InputError, match="Use at most 1"):
        phonolearn.learn(dataset, learner="edl-online", rate=2)
