"""Learning underlying forms, derivations and exceptions, and the studies of them."""

import csv
import json
from dataclasses import replace
from functools import cache, partial
from itertools import permutations, product

import numpy as np
import pytest
from oracles import produce, tableaux

import phonolearn
from phonolearn import Dataset, InputError, Observation, Phonology, Settings
from phonolearn.cli import main
from phonolearn.experiments.trials import Trial
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.learners.exceptions import culprits
from phonolearn.learners.expectation import EStep
from phonolearn.replications import abstract_urs, opacity, paka
from phonolearn.replications.interactions import (
    LANGUAGES,
    example_theory,
    harmony_language,
    tia_language,
)
from phonolearn.replications.paka_languages import WORDS, crucial_rankings, paka_language
from phonolearn.theories.alternants import propose
from phonolearn.theories.lexicon import Morpheme, WithLexicon

SAMPLES = 40_000
NOISE = 4 / SAMPLES**0.5  # more than four standard errors of any reward here


def one_step(theory, words, p=None):
    e_step, grammar = EStep(theory, words, SAMPLES), ChoiceGrammar.initial(theory)
    p = grammar.p if p is None else np.array(p)
    return replace(grammar, p=e_step.rewards(p, e_step.sample(p, np.random.default_rng(1))))


def test_words_with_a_morpheme_in_common_draw_its_form_separately():
    phonology = Phonology({"segments": "a i t d", "constraints": {"*d": "d", "*t": "t"}})
    theory = WithLexicon(phonology, [Morpheme.described("stem", ["a{t,d}"])])
    words = [Observation("stem+a", "ata"), Observation("stem+i", "ati"), Observation("a", "a")]
    sample = EStep(theory, words, SAMPLES).sample(
        np.array([0.5, 0.5, 0.7, 0.3]), np.random.default_rng(1)
    )
    first, second, third = sample.bits[:, :SAMPLES] >> np.uint64(sample.lane[0]) & np.uint64(1)
    shares = [said.mean() for said in (first, second, first & second, third)]
    assert shares == pytest.approx([0.7, 0.7, 0.49, 1], abs=NOISE)


def test_the_english_plural_of_the_paper():
    dataset = phonolearn.example("english-plural")
    cats = one_step(dataset.theory, [Observation("cat+PL", "kæts")]).numbers
    assert cats["cat[1] = t"] == pytest.approx(1, abs=NOISE)
    assert cats["PL[1] = s"] == pytest.approx(2 / 3, abs=NOISE)
    # [kæts] gives /z/ 1/3, [dɔgz] 2/3 and [kaʊz] 1; assimilation gets 2/3 from two of six words.
    whole = one_step(dataset.theory, dataset.observations)
    assert whole.numbers["PL[1] = z"] == pytest.approx(2 / 3, abs=NOISE)
    assert whole.pairwise[0, 0, 1] == pytest.approx(5 / 9, abs=NOISE)


@pytest.mark.parametrize(("m", "q"), [(0.5, 0.5), (1, 0.3), (0.2, 0.8)])
def test_the_closed_form_rewards_of_final_devoicing(m, q):
    nak = (m / (m + (1 - m) * (1 - q)), q * m / (q * m + 1 - q))
    for overt, expected in {"nak": nak, "nagi": (m, 1), "naki": (m, 0), "nakut": (m, 0)}.items():
        dataset = abstract_urs.scenario({overt: 1}, devoices=False)
        grammar = one_step(dataset.theory, dataset.observations, [m, 1 - m, 1 - q, q])
        assert grammar.p[[0, 3]] == pytest.approx(expected, abs=NOISE)
        assert abstract_urs.rewards(overt, m, q) == pytest.approx(expected)


class Remembering:
    def __init__(self, theory):
        self.start, self.step = cache(theory.start), cache(theory.step)


@pytest.mark.parametrize(
    ("name", "counts"), [("stratal", [111, 136, 60, 25]), ("serial", [52, 30, 14, 30])]
)
def test_how_many_rankings_give_each_language_by_derivation(name, counts):
    datasets = [harmony_language(language, name) for language in LANGUAGES]
    theory, quick = datasets[0].theory, Remembering(datasets[0].theory)
    grammars = list(
        product(permutations(range(len(theory.constraints))), repeat=len(theory.strata))
    )
    assert counts == [
        sum(all(produce(quick, o.input, g) == {o.overt: 1} for o in words) for g in grammars)
        for words in (dataset.observations[::-1] for dataset in datasets)
    ]


def test_how_many_rankings_give_each_language_by_two_level_constraints():
    weights, counts = 10.0 ** np.array(list(permutations(range(8)))), []
    for dataset in (harmony_language(language, "two-level") for language in LANGUAGES):
        right = np.ones(len(weights), bool)
        for word in dataset.observations:
            step = dataset.theory.step(dataset.theory.start(word.input))
            right &= (weights @ step.violations.T).argmin(axis=1) == step.successors.index(
                word.overt
            )
        counts.append(right.sum())
    assert counts == [336, 2104, 6720, 2756]


def test_the_paka_languages_are_the_published_ones(shared):
    with (shared / "data/paka24.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for n, row in zip(range(1, 25), rows, strict=True):
        assert [o.overt for o in paka_language(n).observations] == [row[u] for u in WORDS.values()]
        assert set(map(">>".join, crucial_rankings(n))) == {
            *row["crucial_pairwise_all"].split("; ")
        }


@pytest.mark.parametrize("language", [1, 3, 7, 12, 21])
def test_the_defaults_give_the_restrictive_grammar_from_paradigms_alone(language):
    heard, theory = paka_language(language).observations, example_theory("paka")
    segmented = [word._replace(overt=word.overt.replace("k", "+k")) for word in heard]
    result = phonolearn.learn(
        Dataset(WithLexicon(theory, propose(theory, segmented)), heard), seed=1
    )
    assert paka.measure(language, result) == {"correct": True, "restrictive": True}


def test_the_defaults_ban_what_is_never_heard_though_nothing_alternates():
    theory = example_theory("final-devoicing")
    words = [Observation(word, word) for word in ("bat", "dik", "gap", "pan", "tor", "lup")]
    result = phonolearn.learn(
        Dataset(WithLexicon(theory, propose(theory, words)), (*words,)), seed=1
    )
    novel = phonolearn.predict(result, inputs=["/dob/"]).predictions[0]
    assert (novel.overt, novel.steps) == ("dop", ("/dob/",))
    assert novel.predicted > 0.99


@pytest.mark.parametrize("learner", ["edl-batch", "edl-online"])
@pytest.mark.parametrize("framework", ["parallel", "serial", "stratal"])
def test_every_framework_learns_with_and_without_a_lexicon(framework, learner):
    description = {
        "framework": framework,
        "segments": "t s z a o ə",
        "operations": {"epenthesis": "∅ -> ə / + _", "voicing": "s <-> z / _ #"},
        "constraints": {
            "*Sibilants": "s {s,z}",
            "Agree": "t z",
            "Dep": {"dep": "ə"},
            "Ident": {"faithfulness": "s <-> z"},
        },
    }
    theory, heard = Phonology(description), {"at": "ats", "to": "toz", "as": "asəz"}
    suffix = Morpheme.described("PL", ["{,ə}{s,z,t}"])
    for own, name in ((theory, "z"), (WithLexicon(theory, [suffix]), "PL")):
        words = tuple(Observation(f"{stem}+{name}", overt) for stem, overt in heard.items())
        run = phonolearn.learn(Dataset(own, words), learner=learner, seed=1).best
        assert run.success
    assert run.grammar.numbers["PL[1] = ∅"] > 0.99 < run.grammar.numbers["PL[2] = z"]


def test_predict_shows_the_derivation_of_a_novel_word():
    result = phonolearn.learn(tia_language("counterbleeding"), seed=1)
    assert phonolearn.predict(result, inputs=["kati+a"]).predictions[0].hidden == "kacia → kaca"
    plural = phonolearn.learn(phonolearn.example("english-plural"), seed=1)
    assert phonolearn.predict(plural, inputs=["wʌk+PL"]).predictions[0].hidden == "/wʌk+z/"
    with pytest.raises(InputError, match=r"Unknown morpheme 'pl'\. Did you mean 'PL'"):
        phonolearn.predict(plural, inputs=["cat+pl"])


def test_an_underlying_form_without_a_tableau_is_named():
    listed = tableaux(["A", "B"], {"pat": [("pat", [0, 1]), ("pad", [1, 0])]})
    theory = WithLexicon(listed, [Morpheme.described("stem", ["pa{t,d}"])])
    with pytest.raises(InputError, match="no tableau for /pad/"):
        phonolearn.learn(Dataset(theory, (Observation("stem", "pat"),)))


def devoicing(voiced):
    stems = ("nag", "lod", "dub", "mid", "gab", "rud")
    words = [
        Observation(f"{prefix}+{stem}", prefix + stem[:-1] + final)
        for stem, prefix in product(stems, ("a", "o"))
        for final in [stem[-1] if stem in voiced else "ptk"["bdg".index(stem[-1])]]
    ]
    return Dataset(example_theory("final-devoicing"), tuple(words))


@pytest.mark.parametrize("learner", ["edl-plus", "edl-batch", "edl-online"])
def test_exceptional_morphemes_are_found_and_do_not_generalise(learner, tmp_path):
    result = phonolearn.learn(devoicing({"gab", "rud"}), learner=learner, exceptions=True, seed=1)
    assert result.best.success
    (index,) = result.theory.indices
    assert (index.constraint, set(index.members)) == ("Ident[voice]", {"gab", "rud"})
    result.save(tmp_path)
    said = phonolearn.predict(tmp_path, inputs=["i+gab", "i+nob"]).by_input()
    assert [forms[0].overt for forms in said.values()] == ["igab", "inop"]


def test_regular_data_get_no_exceptions_and_an_even_split_does():
    regular = phonolearn.learn(
        devoicing(()), exceptions=True, early_stop=False, iterations=200, seed=1
    )
    assert regular.best.theory is None
    assert phonolearn.learn(devoicing({"gab", "rud", "nag"}), exceptions=True, seed=1).best.success


def test_the_blame_goes_to_few_morphemes_or_else_to_whole_words():
    assert culprits(["a+X", "b+X", "c+X"], ["a+Y"]) == ["X"]
    assert culprits(["a+X"], ["a+Y", "b+X"]) == ["a+X"]


def test_a_bias_is_a_contrast_between_languages():
    scores = dict(zip(LANGUAGES, ([0.8, 1.0], [0.9, 0.9], [0.6, 0.6], [0.4, 0.4]), strict=True))
    assert opacity.bias("transparency", scores) == pytest.approx((0.4, 0.05))
    assert opacity.bias("utilization", scores) == pytest.approx((0.1, 0.05))


def test_stratal_counterfeeding_ends_up_opaque_in_the_novel_interaction():
    language = "counterfeeding"
    settings = Settings(learner="edl-online", rate=0.05, iterations=1000, early_stop=False, seed=1)
    dataset, test = (partial(f, language, "stratal") for f in (harmony_language, opacity.withheld))
    row = Trial({}, dataset, settings, test, partial(opacity.measure, language))()
    assert row["novel interaction"]["opaque"] > 0.9 < row["novel suffix"]["opaque"]


@pytest.fixture(scope="module")
def learned():
    settings = {"learner": "edl-batch", "iterations": 12, "every": 1, "early_stop": False}
    return {
        name: phonolearn.learn(tia_language(name), seed=1, **settings) for name in LANGUAGES[:2]
    }


@pytest.mark.parametrize("divergence", ["normalised", "bernoulli"])
def test_people_who_match_an_iteration_are_fitted_there(learned, divergence, tmp_path, capsys):
    lines = ["language,class,accuracy"]
    for name, result in learned.items():
        result.save(tmp_path / name)
        at_five = result.table("class_trace").query("iteration == 5")
        for item_class, share in zip(at_five["class"], at_five["forced_choice"], strict=True):
            lines.append(f"{name},{item_class},{share:.4%}")
    (tmp_path / "people.csv").write_text("\n".join(lines))
    paths = [str(tmp_path / name) for name in ("people.csv", *learned)]
    assert main(["human-fit", *paths, "--divergence", divergence, "--json"]) == 0
    fit = json.loads(capsys.readouterr().out)
    assert (fit["iteration"], len(fit["curve"])) == (5, 13)
    assert fit["divergence"] == pytest.approx(0, abs=1e-3)


def test_the_divergence_is_of_the_people_from_the_model(learned, tmp_path):
    (table := tmp_path / "people.csv").write_text(
        "class,accuracy\nfaithful,90\ndeleting,50\ndeleting,70"
    )
    fit = phonolearn.human_fit(table, learned["bleeding"])
    model = np.array([cell["model"] for cell in fit.cells])
    assert fit.divergence == pytest.approx(
        [0.6, 0.4] @ np.log([0.6, 0.4] / model * model.sum()), abs=1e-4
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("faithful,0.9\ndeletin,0.5", "line 3: Unknown class 'deletin'"),
        ("faithful,0.9\ndeleting,50", "line 3: The accuracy is 50"),
        ("faithful,0.9\ndeleting,", "line 3: .*missing"),
        ("faithful,0.9", "no pattern"),
    ],
)
def test_a_bad_table_of_accuracies_is_refused(learned, tmp_path, rows, message):
    (tmp_path / "people.csv").write_text(f"class,accuracy\n{rows}\n")
    with pytest.raises(InputError, match=message):
        phonolearn.human_fit(tmp_path / "people.csv", learned["bleeding"])
