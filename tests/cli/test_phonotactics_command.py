"""`phonotactics` from its files to its saved result, and `predict` and `plot` on that."""

import json
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import spearmanr

import phonolearn
from phonolearn.cli import main
from phonolearn.io.feature_chart import read_chart
from phonolearn.io.phonotactic_words import read_words

ONSETS = {"p": 90, "t": 80, "k": 70, "l": 40, "r": 50, "p l": 30, "p r": 40, "k r": 35, "t r": 9}
WORDS = "form\tfrequency\n" + "".join(f"{form}\t{n}\n" for form, n in ONSETS.items())
RATED = "form,rating\npr,5\nkl,4\nrt,1\nrt,2\ntk,2\nlp,1\nk,\n"
CHART = (
    "\tsyllabic\tvoice\tDel Rel\n"
    "C\t-\t-\t+\nV\t-\t+\t+\nT\t-\t-\t-\ny\t-\t+\t0\nAA1\t+\t+\t0\nIY\t+\t+\t0\n"
)
SAVED = Path(__file__).parents[1] / "saved" / "phonotactics" / "1.json"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("words.tsv").write_text(WORDS, "utf-8")
    Path("rated.csv").write_text(RATED, "utf-8")


def run(capsys, line):
    assert main([*line.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_result_is_saved_reopened_and_used(capsys):
    found = run(capsys, "phonotactics words.tsv --test rated.csv --seed 1 --out out")
    said = {own["form"]: own for own in found["scores"]}
    assert list(said) == ["pr", "kl", "rt", "tk", "lp", "k"]
    assert said["pr"]["score"] > max(said["tk"]["score"], said["rt"]["score"])
    assert said["kl"]["score"] > said["lp"]["score"]
    weights = {own["name"]: own["weight"] for own in found["constraints"]}
    for own in said.values():
        harmony = sum(weights[x["name"]] * x["marks"] for x in own["violations"])
        assert own["score"] == pytest.approx(-harmony)
    rho = spearmanr([own["score"] for own in said.values()][:5], [5, 4, 1.5, 2, 1]).statistic
    assert found["correlation"]["spearman"] == pytest.approx(rho)

    assert json.loads(json.dumps(phonolearn.load("out").to_json())) == found
    again = run(capsys, "predict out rated.csv --out again.csv")
    assert again == {key: found[key] for key in ("scores", "correlation")}
    assert Path("again.csv").read_bytes() == Path("out/scores.csv").read_bytes()
    assert pd.read_csv("out/constraints.csv")["name"].tolist() == list(weights)
    assert Path("out/report.html").read_text("utf-8").count("<img") == 2
    theory = phonolearn.Phonology(tomllib.loads(Path("out/constraints.toml").read_text("utf-8")))
    assert list(theory.constraints) == list(weights)
    assert main(["plot", "out", "ratings", "weights", "--out", "both.svg"]) == 0
    assert Path("both.svg").stat().st_size
    for line in ("phonotactics words.tsv --out out", "plot out hasse --out x.svg", "predict out"):
        assert main(line.split()) == 2
    assert main(["predict", "out", "--input", "pl", "--run", "2"]) == 2


def test_ratings_order_and_seed_do_not_reach_the_learner():
    plain = phonolearn.phonotactics("words.tsv", seed=1)
    frame = pd.read_csv("words.tsv", sep="\t")[::-1].assign(rating=range(len(ONSETS)))
    other = phonolearn.phonotactics(frame, test="rated.csv", seed=2)
    assert other.grammar == plain.grammar
    assert "'rating' is not used" in other.problems[0].message


def test_an_unheard_segment_counts_against_a_word():
    result = phonolearn.phonotactics("words.tsv", test=["pr", "br"])
    heard, unheard = result.scores
    assert unheard.score < heard.score - 2
    assert (unheard.violations[0].name, unheard.log_probability) == ("*b (never heard)", None)
    assert result.problems[-1].kind == "unheard-segment"


@pytest.mark.parametrize(
    "text",
    [
        "form;frequency\r\npa;2\r\n\r\nta;1,5\r\n",
        "My words\n\nNo,Word,Gloss,Count\n1,pa,x,2\n2,ta,y,1.5\n",
        "pa\t2\nta\t1.5\n",
        "form,frequency\npa,2\nka,0\nta,1.5\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(text, encoding):
    Path("own.txt").write_bytes(text.encode(encoding))
    found = read_words("own.txt", rated=False).words
    assert [word[:2] for word in found] == [("pa", 2), ("ta", 1.5)]


def test_spaces_show_what_is_one_segment():
    spaced = phonolearn.phonotactics(["tʃ a", "t aɪ m", "m a t"], test=["tʃaɪ"])
    assert set(spaced.grammar.baseline) == {"tʃ", "aɪ", "a", "t", "m"}
    assert spaced.scores[0].log_probability is not None
    assert set(phonolearn.phonotactics(["tʃa", "ma ta"]).grammar.baseline) == {*"tʃam"}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("form,frequency\npa,2\nta,many\n", "line 3: 'many' under 'frequency' is not a number"),
        ("form,frequency\npa,2\nta,\n", "line 3: The frequency is missing"),
        ("form,frequency\npa,2\n,3\n", "line 3: This row has no word"),
        ("form,frequency\npa,2\nta,3,4\n", "line 3: This row has too many cells"),
        ('form,frequency\npa,2\n"ta\nka",3\n', "line 3: This word holds a line break"),
        ("form\npa\nt$a\n", "line 3: Unknown symbol '$'"),
        ("form\n" + "pa" * 101, "line 2: '" + "pa" * 20 + "' has 202 segments"),
        ("onset,n\npa,2\n", "line 1: No column is headed `form`"),
        ("form,count,tokens\npa,2,3\n", "line 1: Several columns"),
        ("form\n", "There are no words"),
    ],
)
def test_bad_words(capsys, text, says):
    Path("bad.csv").write_text(text, "utf-8")
    assert main(["phonotactics", "bad.csv"]) == 2
    assert says in capsys.readouterr().err


def test_the_ucla_learners_files(capsys):
    """V and C are segments here, and y is a consonant."""
    data = [f"{c} {v} {end}\t9E+00\n" for c in "CVTy" for v in ("AA1", "IY") for end in "CT"]
    Path("Features.txt").write_text(CHART + "<b>\t-\t-\t-\n")
    Path("LearningData.txt").write_text("".join(data))
    Path("TestingData.txt").write_text("V IY C\tgood\nC IY V\tbad\nC y T\tbad\n<b> IY T\n")
    line = "phonotactics LearningData.txt --features Features.txt --test TestingData.txt --out out"
    found = run(capsys, line)
    good, *bad = (own["score"] for own in found["scores"])
    assert good > max(bad) + 1
    assert run(capsys, "predict out TestingData.txt")["scores"] == found["scores"]
    assert "<b>" not in Path("out/report.html").read_text("utf-8")
    theory = phonolearn.Phonology(tomllib.loads(Path("out/constraints.toml").read_text("utf-8")))
    assert len(theory.constraints) == len(found["constraints"])
    assert main(["predict", "out", "--input", "Z IY"]) == 2
    assert "a row in the chart" in capsys.readouterr().err


def test_charts():
    Path("chart.txt").write_text(CHART)
    description = read_chart("chart.txt")[0]
    assert description["features"]["del_rel"] == {"+": ["C", "V"], "-": ["T"]}
    noted = CHART.replace("\n", "\tNotes\n", 1).replace("0\n", "0\tas in the book\n")
    for same in (CHART.lstrip(), CHART.replace("\t", ";") + "#;0;0;0\n", "Title\n" + CHART, noted):
        Path("chart.txt").write_text(same)
        assert read_chart("chart.txt")[0] == description
    for more, says in (("T\t-\t-\t-", "line 8: 'T' is on line 4"), ("Z\t-\t?\t-", "line 8: '\\?'")):
        Path("chart.txt").write_text(CHART + more)
        with pytest.raises(phonolearn.InputError, match=says):
            read_chart("chart.txt")


def test_the_first_format_opens_and_damage_is_named():
    saved = json.loads(SAVED.read_bytes())
    assert phonolearn.predict(SAVED, "rated.csv").scores == phonolearn.load(SAVED).scores
    broken = [saved["constraints"][0] | {"patterns": ["C C C C"]}]
    for change, says in (({"format_version": 99}, "later"), ({"constraints": broken}, "whole")):
        Path("own.json").write_text(json.dumps(saved | change))
        with pytest.raises(phonolearn.InputError, match=says):
            phonolearn.load("own.json")
