"""`induce` on invented languages, as a user runs it."""

import json
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from random_phonologies import random_paradigms

import phonolearn
from phonolearn import InputError, Stop
from phonolearn.cli import main

DEVOICING = """lexeme,singular,plural
river,nak,nagi
tree,bok,boki
moon,sut,sudi
dog,mat,mati
fish,rip,ribi
hill,dap,dapi
star,gal,gali
rain,tun,tuni
salt,,ludi
"""
STEMS = ["nag", "bok", "sud", "mat", "rib", "dap", "gal", "tun", "lud"]


def frame(rows, *columns):
    words = [row.split() for row in rows.split(",")]
    return pd.DataFrame(
        [[f"w{n}", *own] for n, own in enumerate(words)], columns=["lexeme", *columns]
    )


def stems(analysis):
    return [own.underlying for own in analysis.stems]


def test_the_command_gives_the_textbook_answer(write, capsys):
    assert main(["induce", str(write(DEVOICING)), "--seed", "1", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [own["underlying"] for own in found["stems"]] == STEMS
    assert [(own["prefix"], own["suffix"]) for own in found["affixes"]] == [("", ""), ("", "i")]
    assert found["ranking"] == ["*FinalVoice", "Ident(voice)"]
    blank = {
        "lexeme": "salt",
        "column": "singular",
        "observed": None,
        "predicted": "lut",
        "listed": False,
    }
    likely = [own.pop("likely") for own in found["cells"]]
    assert likely[found["cells"].index(blank)][0]["form"] == "lut"
    assert all(own["predicted"] == own["observed"] for own in found["cells"] if own != blank)


def test_the_saved_files_give_the_same_forms_to_the_other_commands(write, tmp_path, capsys):
    path, out = str(write(DEVOICING.replace("river", '"<b>=big-river+"'))), tmp_path / "out"
    assert main(["induce", path, "--out", str(out)]) == 0
    assert "All 17 forms are derived" in capsys.readouterr().out
    assert phonolearn.solve(out).forced.lines() == ["*FinalVoice ≫ Ident(voice)"]
    assert not phonolearn.read(out).problems
    assert phonolearn.learn(out, seed=1).best.accuracy == 1
    assert phonolearn.predict(out, inputs="salt").predictions[0].overt == "lut"
    assert "<b>=" not in (out / "report" / "argument.html").read_text("utf-8")
    assert main(["induce", path, "--out", str(out)]) == 2
    again = phonolearn.induce(path, out / "lexicon.csv", out / "theory.toml")
    assert (stems(again), again.ranking) == (STEMS, ("*FinalVoice", "Ident(voice)"))


def test_harmony_and_a_prefix():
    table = frame(
        "pit pitler napitler, kes kesler nakesler, tal tallar natallar, sɯm sɯmlar nasɯmlar,"
        "mel meller nameller, dak daklar nadaklar, bir birler nabirler, kɯt kɯtlar nakɯtlar",
        *("sg", "pl", "neg"),
    )
    analysis = phonolearn.induce(
        table.assign(neg=table.neg.str.replace("^na(.[ie])", r"ne\1", regex=True))
    )
    assert stems(analysis) == table.sg.tolist()
    assert analysis.ranking[0].startswith(("Harmony", "Ident-root"))
    assert not analysis.listed


def test_opacity_is_a_matter_of_strata(tmp_path):
    """Vowels lengthen before a final voiced stop, which then loses its voice."""
    rows = "baːt bada, bat bata, kiːp kiba, kip kipa, suːk suga, suk suka, meːt meda, met meta,"
    table = frame(
        rows + "doːp doba, naːk naga, ril rila, san sana, liːt liːta, moːt moːda, taːk taːka",
        "a",
        "b",
    )
    analysis = phonolearn.induce(table, out=tmp_path)
    assert stems(analysis) == [own[:-1] for own in table.b]
    assert len(analysis.rankings) == 2 or analysis.ranking[1].startswith("Change")
    assert phonolearn.solve(tmp_path).consistent


def test_stress_marks_alternate_and_are_given_back():
    rows = (
        "ˈpata paˈtami, ˈkulo kuˈlomi, taˈneki taneˈkimi, ˈsiru siˈrumi, moˈlaku molaˈkumi, ˈneto x"
    )
    analysis = phonolearn.induce(frame(rows, "sg", "pl").replace("x", ""))
    assert analysis.cells[-1].predicted == "neˈtomi"
    assert not analysis.listed


def test_a_typo_is_listed_and_does_not_bend_the_grammar(write):
    analysis = phonolearn.induce(write(DEVOICING.replace("tuni", "tunkoli")))
    assert [own[:4] for own in analysis.listed] == [("rain", "plural", "tunkoli", "tuni")]
    assert analysis.ranking == ("*FinalVoice", "Ident(voice)")


def test_the_user_can_fix_a_boundary_a_form_or_a_constraint(write):
    table = frame("mata matan, kila kilan, sopa sopan, nura nuran, beka bekan", "sg", "pl")
    assert stems(phonolearn.induce(table))[0] == "mat"
    assert stems(phonolearn.induce(table.assign(pl=table.sg + "-n"))) == table.sg.tolist()
    lexicon = write("morpheme,underlying\nsg,∅\n", "lexicon.csv")
    assert stems(phonolearn.induce(table, lexicon)) == table.sg.tolist()
    theory = write('standard = ["*VoicedCoda"]\n[lexicon]\nsalt = "lud"\n', "theory.toml")
    assert phonolearn.induce(write(DEVOICING), theory).ranking == ("*VoicedCoda", "Ident(voice)")


def test_a_rival_comes_with_the_form_that_would_decide():
    rows = (
        "pam pamsa, kat katsa, lip lipsa, nus nusəsa, tas tasəsa, mis misəsa, ron ronsa, dal dalsa"
    )
    (rival, *_) = (own for own in phonolearn.induce(frame(rows, "a", "b")).rivals if own.test)
    assert "the best analysis gives" in rival.test


def test_it_can_be_stopped_and_repeats_itself(write):
    def stop(_):
        raise Stop

    stopped = phonolearn.induce(write(DEVOICING), progress=stop)
    assert (stopped.stopped, stopped.listed) == (True, [])
    assert (
        len({json.dumps(phonolearn.induce(write(DEVOICING), seed=2).to_json()) for _ in "ab"}) == 1
    )


@pytest.mark.parametrize("seed", [1, 3, 4])
def test_a_random_language_is_derived(seed):
    table = random_paradigms(np.random.default_rng(seed), stems=8, constraints=4)
    analysis = phonolearn.induce(table)
    assert not analysis.listed
    assert phonolearn.solve(analysis.dataset).consistent


def test_long_and_untidy_tables_are_the_same_data(write):
    from phonolearn.io.paradigms import read_paradigms

    wide = pd.read_csv(StringIO(DEVOICING)).rename(columns={"singular": "N;SG", "plural": "N;PL"})
    long = wide.melt("lexeme", var_name="features", value_name="form").dropna()[
        ["lexeme", "form", "features"]
    ]
    texts = [
        long.to_csv(index=False),
        long.to_csv(index=False, header=False, sep="\t"),
        long.iloc[:, [0, 2, 1]].assign(n=1).to_csv(index=False, header=False, sep="\t"),
        "My words\r\n\r\n"
        + wide.fillna("—").to_csv(index=False, sep="\t").replace("lexeme", "Gloss"),
        wide[["N;SG", "N;PL", "lexeme"]].assign(notes="a word").to_csv(index=False, sep="\t"),
    ]
    for text in texts:
        assert read_paradigms([write(text)]).forms == read_paradigms([wide]).forms
    assert [*read_paradigms([wide.drop(columns="lexeme")]).lexemes[:2]] == ["nak", "bok"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DEVOICING.replace("boki", "bőKi"), "line 3.*Unknown symbol 'K'"),
        (DEVOICING.replace("boki", "boki ~ bogi"), "line 3.*more than one form"),
        (DEVOICING.replace("boki", '"boki\nbogi"'), "more than one form"),
        (DEVOICING.partition("\n")[2].replace("nak,nagi", "nagal,nagali"), "looks like words"),
        (DEVOICING.replace("plural", "singular"), "Two columns"),
        (DEVOICING.replace(",plural", ""), "no heading"),
        ("input,overt,frequency,A\nx,y,1,1\n", "Use `learn`"),
        ("lexeme,a,b\nx,pata,kilo\ny,sumi,dere\nz,nok,laf\n", "too little in common"),
        ("lexeme,a,b\nx,pata,patan\n", "two lexemes"),
        ("", "empty"),
    ],
)
def test_a_table_that_is_no_paradigm_is_refused(write, text, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        phonolearn.induce(write(text))
