"""Underlying forms that the data leave open, in known stems and in new ones."""

import json

import pytest

import phonolearn
from phonolearn import InputError
from phonolearn.cli import main

THEORY = """
[operations]
voicing = "{p,t,k} <-> {b,d,g}"
[constraints]
"*FinalVoice" = "[-sonorant, +voice] #"
Ident = { ident = "voice" }
"""
FREE = 'gen = "free"\nstandard = ["*FinalVoice", "Max", "Dep", "Ident"]\n'
# Six stems in eight that end in [t] have /d/, and one in eight that end in [k] has /g/.
ENDS = [*"ddddddtt", *"gkkkkkkk"]
STEMS = [a + b + end for a, b, end in zip("mnlr" * 4, "aaaaiiiioooouuuu", ENDS, strict=True)]
WORDS = "morphemes,overt\nsalt,lut\n" + "".join(
    f"s{n},{stem[:-1]}{'tk'[stem[-1] in 'gk']}\ns{n}+PL,{stem}+i\ns{n}+DUB,{stem}+al\n"
    for n, stem in enumerate(STEMS)
)


@pytest.fixture(params=[THEORY, FREE], ids=["operations", "free"])
def files(request, write):
    return write(request.param, "theory.toml"), write(WORDS)


def said(evaluation, input):
    return {p.overt: p.predicted for p in evaluation.predictions if p.input == input}


@pytest.mark.parametrize("learner", ["edl-plus", "edl-batch", "gla", "maxent"])
def test_the_faithful_form_is_shown_everywhere(files, learner):
    result = phonolearn.learn(*files, learner=learner, seed=1)
    salt = result.lexicon()[0]
    assert (salt.morpheme, salt.underlying) == ("salt", "lut")
    assert salt.alternatives == ("lud",) or learner == "maxent"
    assert result.best.predictions[0].steps[0] == "/lut/"
    assert "/lut/" in result.latex(only=["salt"])
    assert phonolearn.predict(result, inputs="salt").predictions[0].steps[0] == "/lut/"


def test_new_stems_follow_the_lexicon(files):
    result = phonolearn.learn(*files, seed=1)
    found = phonolearn.predict(result, heard=["mlet", "wug=mlek", "fep+PL=nedi"])
    assert said(found, "mlet+PL") == pytest.approx({"mledi": 0.75, "mleti": 0.25}, abs=0.06)
    assert said(found, "wug+DUB") == pytest.approx({"mlegal": 0.125, "mlekal": 0.875}, abs=0.06)
    assert said(found, "fep") == {"net": 1}
    assert [own[:2] for own in found.inferred if own.morpheme == "fep"] == [("fep", "ned")]
    assert found.accuracy is None
    known = said(phonolearn.predict(result, inputs="salt+PL"), "salt+PL")
    assert known["ludi"] == pytest.approx(0.75, abs=0.06)
    both = phonolearn.predict(result, heard=["w=mlet", "w+PL=mleti"], inputs="w+DUB")
    assert said(both, "w+DUB") == {"mletal": 1}


def test_a_file_gives_what_was_heard_and_leaves_the_rest_blank(files, write, tmp_path, capsys):
    phonolearn.learn(*files, seed=1).save(out := tmp_path / "out")
    new = write("morphemes,overt\nwug1,mlet\nwug1+PL,\nlod,lot\nlod+PL,\nmak+PL,magi\n", "new.csv")
    assert main(["predict", str(out), str(new), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert {own["underlying"] for own in found["inferred"]} == {"mlet", "mled"}
    assert [p["overt"] for p in found["predictions"] if p["input"] == "lod+PL"] == ["lodi"]
    assert found["accuracy"] == 0.5  # a stem with nothing to predict is as it is named


def test_a_segment_that_is_never_heard_is_offered_too():
    result = phonolearn.learn(phonolearn.example("lardil"), seed=1)
    forms = said(phonolearn.predict(result, heard="malar"), "malar+ACC")
    assert {"malarin", "malaran"} <= forms.keys()
    assert sum(forms.values()) == pytest.approx(1)


def test_a_stem_may_be_spelled_like_a_gloss(files):
    result = phonolearn.learn(*files, seed=1)
    assert said(phonolearn.predict(result, inputs="dub+DUB"), "dub+DUB") == {"dubal": 1}
    for settings, message in [
        ({"inputs": "s1+pl"}, "Did you mean 'PL'"),
        ({"heard": "mled"}, r"No underlying form .* gives \[mled\]"),
        ({"heard": "s1=nat"}, "one new morpheme"),
        ({"heard": "wug+PLL=nati"}, "Did you mean 'PL'"),
    ]:
        with pytest.raises(InputError, match=message):
            phonolearn.predict(result, **settings)


@pytest.mark.parametrize("theory", ["", 'theory = "metrical"\n'])
def test_a_wug_test_of_lexical_accent(write, theory):
    constraints = theory + 'standard = ["Max(accent)", "*Secondary", "Leftmost"]\n'
    words = write("morphemes,overt\na+N,ruˈk+a\na+A,ˈruk+u\nb+N,ˈrib+a\nb+A,ˈrib+u\n")
    result = phonolearn.learn(write(constraints, "theory.toml"), words, seed=1)
    assert said(phonolearn.predict(result, heard="wug+N=noˈla"), "wug+A") == {"ˈnolu": 1}
    # Stress on the second syllable of a stem, against the default, shows its accent.
    assert said(phonolearn.predict(result, heard="wug+A=toˈmilu"), "wug+N") == {"toˈmila": 1}
    typed = said(phonolearn.predict(result, heard="wug+A=ˈgimu"), "wug+A")
    assert typed == {"ˈgimu" if theory else "ˈɡimu": 1}
    file = write("morphemes,overt\nwug+A,toˈmilu\nwug+N,\n", "wugs.csv")
    assert said(phonolearn.predict(result, file), "wug+N") == {"toˈmila": 1}


def test_shapes_have_no_wug_test(write):
    words = write("morphemes,overt\na+N,L1+L\nb+N,H1+L\n")
    result = phonolearn.learn(words, theory="metrical", seed=1)
    with pytest.raises(InputError, match="whole words"):
        phonolearn.predict(result, heard="wug+N=L1 L")
