"""Every job on words whose candidates, or underlying forms, are far too many to list."""

import re
from pathlib import Path

import numpy as np
import pytest

import phonolearn
from phonolearn.errors import InputError
from phonolearn.inference import pieces
from phonolearn.theories import phonology

THEORY = """
segments = "p t k b d g a i u ʔ"
[classes]
V = "a i u"
[features]
voice = { "+" = "b d g", "-" = "p t k" }
[operations]
deletion = "[] -> ∅"
insertion = "∅ -> ʔ"
voicing = "{p,t,k} <-> {b,d,g}"
[constraints]
"*VV" = "V V"
"*FinalVoice" = "[+voice] #"
"*Voice" = "[+voice]"
Max = { max = "[]" }
Dep = { dep = "[]" }
Ident = { ident = "voice" }
"""
NOVEL, SAID = "babadiakuaugidugabibug", "babadiʔakuʔaʔugidugabibuk"


def spoken(form):
    form = re.sub("(?<=[aiu])(?=[aiu])", "ʔ", form)
    return form[:-1] + form[-1].translate(str.maketrans("bdg", "ptk"))


def stems(count, syllables):
    rng, onsets = np.random.default_rng(1), [*"ptkbdg", ""]
    body = (
        zip(rng.choice(onsets, syllables), rng.choice([*"aiu"], syllables), strict=True)
        for _ in range(count)
    )
    return ["".join(map("".join, own)) + "ptkbdg"[n % 6] for n, own in enumerate(body)]


def files(rows, heading="input", theory=THEORY):
    Path("theory.toml").write_text(theory, "utf-8")
    lines = [f"{heading},overt", *map(",".join, rows)]
    Path("words.csv").write_text("\n".join(lines), "utf-8")
    return "theory.toml", "words.csv"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def words():
    return files((stem, spoken(stem)) for stem in stems(12, 10))


@pytest.mark.parametrize(
    "options",
    [{"learner": name} for name in ("edl-plus", "edl-batch", "gla", "edcd", "maxent")]
    + [{"theory": "stratal"}],
    ids=str,
)
def test_learn_save_and_predict(words, options):
    result = phonolearn.learn(*words, seed=1, jobs=1, **options)
    assert result.best.success
    result.save("out")
    likeliest = phonolearn.predict("out", inputs=[NOVEL]).predictions[0]
    assert likeliest.overt == SAID
    assert likeliest.predicted > 0.8
    assert "the winner and its closest rivals" in Path("out/report.html").read_text("utf-8")


def test_solve_finds_what_is_forced_and_what_conflicts(words):
    forced = {(c.higher, c.lower) for c in phonolearn.solve(*words).forced.conditions}
    assert {(("*VV",), ("Dep",)), (("Ident",), ("*Voice",)), (("Max",), ("Dep",))} <= forced
    rows = [(stem, spoken(stem)) for stem in stems(6, 10)]
    solution = phonolearn.solve(*files([*rows, (NOVEL, SAID[:-1] + "g")]))
    assert not solution.consistent
    assert NOVEL in {form.input for form in solution.conflict}


def test_check_names_a_bounded_form_and_one_that_gen_cannot_make():
    report = phonolearn.check(*files([(NOVEL, "ʔ" + SAID), (NOVEL + "a", "tttt" + SAID)]))
    found = {(p.kind, p.input) for p in report.problems if p.severity != "note"}
    assert found == {("bounded", NOVEL), ("no-candidate", NOVEL + "a")}
    assert report.candidates is None


@pytest.mark.parametrize("framework", ["parallel", "stratal"])
def test_a_typology_is_that_of_the_listed_candidates(framework, monkeypatch):
    def languages():
        found = phonolearn.typology(*files([("aid", "aʔit"), ("ba", "ba")]), theory=framework)
        return [(language.count, language.forms) for language in found.languages]

    from_lattices = languages()
    monkeypatch.setattr(phonology, "FEW_CANDIDATES", 10**6)
    assert from_lattices == languages()
    assert len(from_lattices) > 10


def test_a_typology_refuses_a_tie_that_it_cannot_list():
    with pytest.raises(InputError, match="Too many forms tie for /taitai"):
        phonolearn.typology(*files([("tai" * 12, "ta")]))


def test_maxent_fits_the_same_weights_without_a_list(monkeypatch):
    rows = [("tad", "tat"), ("tad", "tad"), ("bau", "bau"), ("bau", "ba"), ("dug", "tuk")]
    sources = files(rows, theory=THEORY.replace('insertion = "∅ -> ʔ"', ""))
    listed = phonolearn.learn(*sources, learner="maxent", sigma=3, seed=1).best
    monkeypatch.setattr("phonolearn.grammars.candidates.MOST_LISTED_IN_ALL", 0)
    monkeypatch.setattr("phonolearn.inference.paths.WORTH_LISTING", 0)
    summed = phonolearn.learn(*sources, learner="maxent", sigma=3, seed=1).best
    assert (listed.grammar.listed, summed.grammar.listed) == (True, False)
    assert summed.grammar.values == pytest.approx(listed.grammar.values, abs=1e-4)
    assert summed.training.log_likelihood == pytest.approx(listed.training.log_likelihood)


def test_maxent_gives_a_rare_form_its_exact_probability():
    rows = [(stem, spoken(stem)) for stem in stems(12, 10)]
    run = phonolearn.learn(*files([*rows, (NOVEL, "ba")]), learner="maxent", sigma=1, seed=1).best
    (rare,) = (p for p in run.training.predictions if p.overt == "ba")
    assert 0 < rare.predicted < 1e-6
    assert np.isfinite(run.training.log_likelihood)


@pytest.mark.parametrize("learner", ["edl-plus", "edl-batch"])
def test_long_words_alone_teach_their_underlying_forms(learner):
    forms = dict(enumerate(stems(6, 18)))
    rows = [(f"m{n}", spoken(stem)) for n, stem in forms.items()]
    rows += [(f"m{n}+PL", spoken(stem + "a")[:-1] + "+a") for n, stem in forms.items()]
    theory = re.sub("(deletion|insertion) = .*", "", THEORY).replace('"*VV" = "V V"', "")
    sources = files([*rows, ("unsuffixed", spoken("bada" * 8 + "d"))], "morphemes", theory)
    result = phonolearn.learn(*sources, learner=learner, seed=1, jobs=1, phonotactic=5)
    assert result.best.success
    for n, stem in forms.items():
        (said,) = phonolearn.predict(result, inputs=[f"m{n}+i"]).predictions[:1]
        assert said.overt == spoken(stem + "a")[:-1] + "i"
    # Nothing tells /d/ from /t/ at the end of the last word, although it starts as heard.
    last = [p for x, p in result.best.grammar.choices.items() if x.morpheme == "unsuffixed"][-1]
    assert 0.15 < last[0] < 0.85
    assert phonolearn.solve(*sources).consistent


def test_values_that_do_equally_well_stay_open():
    theory = """
    segments = "t a e i o u"
    [operations]
    raising = "{e,o} -> {i,u}"
    [constraints]
    "*Mid" = "{e,o}"
    Ident = { faithfulness = "[] -> []" }
    [lexicon]
    m = "t{a,e,i,o,u}"
    """
    run = phonolearn.learn(
        *files([("m", "ti")], "morphemes", theory), seed=1, fix=["*Mid >> Ident"]
    ).best
    (p,) = run.grammar.choices.values()
    assert p.tolist() == [0, 0.5, 0.5, 0, 0]


def test_limits_name_the_word(words, monkeypatch, tmp_path):
    with pytest.raises(InputError, match=r"/\w+/ has more than 100,000 candidates"):
        phonolearn.convert(phonolearn.read(*words), to="table", out=tmp_path / "out")
    with pytest.raises(InputError, match="Use --ties permuted"):
        phonolearn.learn(*words, learner="edcd", ties="pooled")
    with pytest.raises(InputError, match=r"/tatata\w+\.\.\./ has more than 200 segments"):
        phonolearn.learn(*files([("ta" * 101, "ta")]))
    problems = phonolearn.check(*files([("ta" * n, "ta") for n in range(101, 121)])).problems
    assert [problem.kind for problem in problems].count("too-large") == 5
    monkeypatch.setattr(pieces, "MOST_IN_A_BLOCK", 2)
    with pytest.raises(InputError, match=f"too much to keep track of in /{NOVEL}/"):
        phonolearn.learn(*files([(NOVEL, SAID)]))
    assert phonolearn.learn(*files([("aid", "aʔit")]), seed=1).best.success  # by listing


@pytest.mark.parametrize("learner", ["edl-plus", "maxent"])
def test_a_run_does_not_depend_on_the_words_that_the_theory_has_met(words, learner):
    def learned(dataset):
        run = phonolearn.learn(dataset, learner=learner, seed=3, jobs=1, iterations=5).best
        return run.grammar.to_json(), run.training

    used = phonolearn.read(*words)
    phonolearn.predict(phonolearn.learn(used, seed=1, iterations=0), inputs=["aubʔ", NOVEL])
    assert learned(used) == learned(phonolearn.read(*words))
