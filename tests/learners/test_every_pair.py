"""Every learner with every kind of theory: it learns, or it says why the pair makes no sense."""

from dataclasses import replace
from functools import cache

import pytest

import phonolearn
from phonolearn import Dataset, InputError, Observation, Phonology
from phonolearn.results.saving import result_files

LEARNERS = {
    "edl-plus": {"learner": "edl-plus"},
    "edl-batch": {"learner": "edl-batch"},
    "edl-online": {"learner": "edl-online"},
    "gla-ot": {"learner": "gla"},
    "gla-hg": {"learner": "gla", "model": "hg"},
    "gla-maxent": {"learner": "gla", "model": "maxent"},
    "edcd": {"learner": "edcd"},
    "maxent": {"learner": "maxent"},
    "npl": {"learner": "npl"},
    "random": {"learner": "random"},
}
CHAIN = {  # /t/ → d → n needs two strata
    "framework": "stratal",
    "segments": "t d n a",
    "operations": {"voice": "t -> d", "nasal": "d -> n"},
    "constraints": {"*at": "a t", "*ad": "a d", "Ident": {"faithfulness": "[] -> []"}},
}
CODAS = {"gen": "free", "standard": ["Onset", "NoCoda", "Max", "Dep", "Ident"]}


@cache
def theories():
    def heard(description, *words):
        return Dataset(Phonology(description), tuple(Observation(*word) for word in words))

    stress = phonolearn.example("stress-parameters")
    return {
        "tableaux": phonolearn.example("hidden-feet"),
        "lattices": heard(CODAS, ("patak", "pata"), ("kap", "ka"), ("taka", "taka")),
        "lexicon": phonolearn.example("final-devoicing"),
        "serial": phonolearn.example("counterbleeding"),
        "stratal": heard(CHAIN, ("ata", "ana"), ("ta", "ta"), ("da", "da")),
        "parameters": replace(stress, observations=stress.observations[:4]),  # few enough for npl
    }


def why_not(learner, theory):
    if theory == "parameters" and learner.startswith(("gla", "edcd", "maxent")):
        return "learns numbers for constraints, and this theory has only parameters"
    return "npl" if learner == "npl" and theory != "parameters" else None


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "theory", ["tableaux", "lattices", "lexicon", "serial", "stratal", "parameters"]
)
def test_the_pair(learner, theory, tmp_path):
    dataset, settings = theories()[theory], LEARNERS[learner] | {"seed": 1, "jobs": 1}
    if reason := why_not(learner, theory):
        with pytest.raises(InputError, match=reason):
            phonolearn.learn(dataset, **settings)
        return
    result = phonolearn.learn(dataset, runs=3, **settings)
    assert result.best.success
    assert result.best.accuracy > 0.9
    if learner.startswith(("gla", "edcd", "maxent")):
        (tmp_path / "result.json").write_text(result_files(result)["result.json"], "utf-8")
        assert phonolearn.predict(tmp_path, dataset).accuracy == pytest.approx(
            result.best.accuracy, abs=0.04
        )
        assert "tabular" in result.latex()
