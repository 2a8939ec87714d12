import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import phonolearn
from phonolearn.cli import COMMANDS, main
from phonolearn.examples import EXAMPLES
from phonolearn.results.saving import result_files

TRAINING = "input,overt,frequency,NoCoda,Max,Dep\npat,pa,1,,1,\n,pat,,1,,\n,pata,,,,1\n"
NOVEL = "input,overt,frequency,Dep,NoCoda,Max\n=nan,nan,{},,1,\n,[b]na,{},,,1\n,nana,,1,,\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("training.csv").write_text(TRAINING)
    Path("novel.csv").write_text(NOVEL.format("", ""))
    Path("test.csv").write_text(NOVEL.format(1, 3))


@pytest.fixture
def call(capsys):
    def call(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    return call


def test_learn_shows_what_a_linguist_wants(call):
    shown = call("example hidden-feet --learn").out
    assert "Trochaic ≫" in shown
    assert "tɛ(ˈlɛfɔn)" in shown
    assert "own addition" in shown


def test_wrong_words_are_shown_with_what_was_said(call):
    Path("more.csv").write_text(TRAINING + "tak,tak,1,1,,\n,ta,,,1,\n")
    shown = call("learn more.csv --learner edl-batch --iterations 50").out
    assert "Not learned after 50 passes" in shown
    assert "No ranking generates these data" in shown
    assert re.search(r"Wrong words.*\bta +0% +\d+%", shown, re.DOTALL)


def test_json_has_the_promised_keys_and_test_data_are_scored(call):
    found = json.loads(call("learn training.csv --test test.csv --runs 2 --seed 4 --json").out)
    first, second = found["runs"]
    assert first.keys() >= {"seed", "success", "iterations", "log_likelihood", "accuracy"}
    assert (
        first["predictions"][0].items()
        >= {"input": "pat", "overt": "pa", "observed": 1, "predicted": 1}.items()
    )
    assert first["test"]["accuracy"] == first["trace"]["test"]["accuracy"][-1] == 0.75
    (again,) = json.loads(
        call(f"learn training.csv --test test.csv --seed {second['seed']} --json").out
    )["runs"]
    assert again == second


def test_a_saved_result_predicts_and_is_not_overwritten(call):
    call("learn training.csv --out result")
    before = Path("result/result.json").read_bytes()
    assert "--overwrite" in call("learn training.csv --out result", status=2).err
    assert Path("result/result.json").read_bytes() == before
    assert "[b]na" in call("predict result novel.csv --out said.csv").out
    (said,) = csv.DictReader(Path("said.csv").read_text("utf-8-sig").splitlines())
    assert (said["input"], said["predicted"]) == ("'=nan", "1.0")


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_is_learned_and_loads_again_whole(call, name):
    files = json.loads(call(f"example {name} --json").out)["files"]
    result = phonolearn.learn(files, test=files, seed=1)
    assert result.best.success
    Path("result.json").write_text(result_files(result)["result.json"], "utf-8")
    loaded = phonolearn.load("result.json")
    assert result_files(loaded) == result_files(result)
    said = {p[:2]: p.predicted for p in phonolearn.predict(loaded, files).predictions}
    for prediction in result.best.predictions:
        assert said.get(prediction[:2], 0) == pytest.approx(prediction.predicted, abs=0.01)


@pytest.mark.parametrize(
    "file", sorted((Path(__file__).parents[1] / "saved").glob("*.json")), ids=lambda f: f.stem
)
def test_results_saved_by_released_versions_open_whole(file):
    saved, result = json.loads(file.read_bytes()), phonolearn.load(file)
    again = json.loads(result_files(result)["result.json"])
    for run in (*again["runs"], *(run["test"] or {} for run in again["runs"])):
        if saved["format_version"] == 1:
            run.pop("unsaid", None)
            run.pop("weights", None)
        if "lexicon" not in saved["runs"][0]:
            run.pop("lexicon", None)
    assert again["runs"] == saved["runs"]
    assert again["dataset"] == saved["dataset"]
    now = {p[:2]: p.predicted for p in phonolearn.predict(result, result.dataset).predictions}
    for then in result.best.training.predictions:  # two samples, each of 10,000 draws or more
        assert now.get(then[:2], 0) == pytest.approx(then.predicted, abs=4 * np.sqrt(0.5 / 10_000))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda saved: json.dumps(saved)[:200], "not a whole"),
        (lambda saved: json.dumps(saved | {"format_version": 99}), "later phonolearn"),
        (lambda saved: json.dumps(saved | {"runs": [{}]}), "not a whole"),
        (lambda saved: json.dumps(saved).replace('"tableaux"', '"os.system"'), "Unknown kind"),
        (lambda saved: "[]", "not a whole"),
    ],
)
def test_a_damaged_result_is_named(call, damage, message):
    saved = json.loads(result_files(phonolearn.learn("training.csv"))["result.json"])
    Path("result.json").write_text(damage(saved))
    assert message in call("predict result.json novel.csv", status=2).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn", "no data to read"),
        ("learn trainig.csv", "Did you mean 'training.csv'"),
        ("learn novel.csv", "nothing to learn"),
        ("learn training.csv --runs many", "many"),
        ("learn training.csv --lerner gla", "--lerner"),
        ("learn training.csv --out training.csv", "training.csv"),
        ("predict nowhere novel.csv", "cannot be read"),
        ("example nothing", "Choose from"),
        ("reproduce ts124 --seed -1", "--seed is -1"),
    ],
)
def test_bad_input_exits_with_2(call, line, message):
    assert message in call(line, status=2).err


@pytest.mark.parametrize("command", COMMANDS)
def test_help(call, command):
    assert COMMANDS[command][:30] in call(f"{command} --help").out


def test_help_and_check_do_not_load_numba():
    program = (
        "import sys; from phonolearn.cli import main; main(['learn', '--help']); "
        "sys.exit(main(['check', 'training.csv']) or 'numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize("setting", ["fix", "hidden", "constraints"])
def test_a_number_in_place_of_text_is_refused(setting):
    with pytest.raises(phonolearn.InputError, match=f"--{setting} takes"):
        phonolearn.learn("training.csv", **{setting: 3})


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    phonolearn.write_example("variation", "~/data")
    phonolearn.learn("~/data/tableaux.csv", seed=1, iterations=1).save("~/result")
    assert phonolearn.load("~/result").best.seed == 1
    assert not Path("~").exists()


def test_check_reports_a_file_that_cannot_be_read(call):
    found = json.loads(call("check trainig.csv --json", status=2).out)
    assert found.keys() == json.loads(call("check training.csv --json").out).keys()
    assert [(p["kind"], p["file"]) for p in found["problems"]] == [("unreadable", "trainig.csv")]
    missing = " ".join(f"{n}.csv" for n in range(30))
    assert call(f"check {missing}", status=2).err.count("cannot be read") == 30


def test_learn_warns_of_a_tie_with_a_heard_form(call):
    Path("tied.csv").write_text(TRAINING + ",at,,,1,\n")
    shown = call("learn tied.csv --learner edl-batch --iterations 2").err
    assert "line 2: For /pat/, [pa] and [at] have the same violations" in shown


def test_predict_says_what_reading_found_and_what_it_needs(call):
    call("learn training.csv --out result")
    Path("titled.csv").write_text("My new words\n" + NOVEL.format("", ""))
    assert "taken as a title" in call("predict result titled.csv").err
    assert "--input before each word" in call("predict result", status=2).err
    assert "--input before each word" in call("predict result --input pat tak", status=2).err
    assert "as CSV" in call("predict result novel.csv --out said.xlsx", status=2).err
    assert "Did you mean" not in call("human-fit result result", status=2).err
