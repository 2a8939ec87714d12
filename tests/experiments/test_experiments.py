import csv
import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

import phonolearn
from phonolearn import InputError, api
from phonolearn.cli import main
from phonolearn.experiments.experiment import carry_out
from phonolearn.experiments.learning import seeds
from phonolearn.experiments.trials import Trial
from phonolearn.experiments.workers import Workers

EXPERIMENT = """
seed = 7
runs = {runs}
tables = ["trace", "predictions"]
datasets = ["data/tableaux.csv", {{ example = "stress" }}]

[[learners]]
learner = "edl-batch"
samples = [5, 10]
iterations = 60

[[learners]]
learner = "edl-plus"
"""
TABLES = ("runs", "summary", "trace", "predictions")


def write_experiment(folder, runs):
    phonolearn.write_example("hidden-feet", folder / "data", overwrite=True)
    (folder / "study.toml").write_text(EXPERIMENT.format(runs=runs))
    return folder / "study.toml"


def saved(folder):
    return {name: (folder / f"{name}.csv").read_bytes() for name in TABLES}


def finished(folder):
    return {file.name: file.stat().st_mtime_ns for file in folder.glob("finished/*.json")}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start(stack, *arguments):
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], stderr=subprocess.DEVNULL
    )
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """An experiment of 72 runs, and its tables from one worker."""
    file = write_experiment(tmp_path_factory.mktemp("experiment"), runs=12)
    return file, saved(phonolearn.run(file, jobs=1).folder)


def test_the_tables_are_tidy(reference):
    runs = list(csv.DictReader(reference[1]["runs"].decode("utf-8-sig").splitlines()))
    assert list(runs[0])[:6] == ["dataset", "learner", "max_iterations", "samples", "run", "seed"]
    assert len({row["seed"] for row in runs}) == len(runs) == 2 * 3 * 12
    assert {row["samples"] for row in runs} == {"5", "10", ""}


def test_a_rows_seed_repeats_it(reference):
    row = phonolearn.run(reference[0]).tables["runs"][-20]
    settings = {"learner": "edl-batch", "samples": 10, "iterations": 60, "seed": row["seed"]}
    run = phonolearn.learn(phonolearn.example("stress"), **settings).best
    assert run.summary().items() <= row.items()


def test_two_workers_give_the_same(reference, tmp_path):
    assert saved(phonolearn.run(reference[0], out=tmp_path, jobs=2).folder) == reference[1]


def test_runs_of_learn_do_not_depend_on_the_workers():
    one, two = (
        phonolearn.learn(phonolearn.example("paka"), runs=3, seed=5, jobs=n) for n in (1, 2)
    )
    assert [run.predictions for run in one.runs] == [run.predictions for run in two.runs]
    assert not set(seeds(1, 50)) & set(seeds(2, 50))


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_lost_or_repeated_after_a_kill(reference, tmp_path, blow):
    with ExitStack() as stack:
        process = start(stack, "phonolearn", "run", reference[0], "--out", tmp_path, "--jobs", 1)
        wait_until(lambda: len(finished(tmp_path)) >= 5)
        process.send_signal(blow)
        assert process.wait() == {signal.SIGINT: 130, signal.SIGKILL: -9}[blow]
    before = finished(tmp_path)
    assert len(before) < 72
    phonolearn.run(reference[0], out=tmp_path, jobs=1)
    assert before.items() <= finished(tmp_path).items()
    assert saved(tmp_path) == reference[1]


def test_a_cluster_gives_the_same_though_a_worker_is_killed(reference, tmp_path):
    distributed = pytest.importorskip("distributed")
    contact, out = tmp_path / "scheduler.json", tmp_path / "out"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        start(stack, "dask", "scheduler", *local, "--port", 0, "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        alone = ("--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
        workers = [start(stack, "dask", "worker", address, *local, *alone) for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)

        def kill_one_midway(share):
            if share > 0.2:
                workers[0].kill()

        phonolearn.run(reference[0], out=out, scheduler=address, progress=kill_one_midway)
        assert workers[0].wait(timeout=10) == -signal.SIGKILL
    assert saved(out) == reference[1]


def test_a_changed_experiment_overwrites_only_when_asked_and_reuses_its_runs(tmp_path):
    folder = phonolearn.run(write_experiment(tmp_path, runs=1), jobs=1).folder
    before, file = finished(folder), write_experiment(tmp_path, runs=2)
    with pytest.raises(InputError, match="another experiment"):
        phonolearn.run(file)
    assert len(phonolearn.run(file, overwrite=True, jobs=1).tables["runs"]) == 12
    assert before.items() <= finished(folder).items()
    table = tmp_path / "data/tableaux.csv"
    table.write_text(table.read_text("utf-8").replace("muza", "mura"), "utf-8")
    assert "mura" in set(phonolearn.run(file, overwrite=True, jobs=1).table("predictions")["input"])


def test_overwriting_leaves_no_table_of_the_earlier_experiment(tmp_path):
    file, text = tmp_path / "study.toml", 'datasets = [{example = "variation"}]\niterations = 1\n'
    file.write_text(text)
    folder = phonolearn.run(file).folder
    assert (folder / "trace.csv").exists()
    (folder / "values.csv").write_text("mine")
    file.write_text(f"{text}tables = []")
    phonolearn.run(file, overwrite=True)
    assert {table.stem for table in folder.glob("*.csv")} == {
        "runs",
        "summary",
        "timings",
        "values",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs = 2", "no datasets"),
        ('datasets = [{example = "stress"}]\nrnus = 2', "line 2: Unknown setting 'rnus'"),
        ('datasets = [{example = "stress"}]\n\nrate = 0.1', "line 3: --rate means nothing"),
        ('datasets = [{exmaple = "stress"}]', "Did you mean 'example'"),
        ('datasets = ["nowhere.csv"]', "nowhere.csv: This cannot be read"),
        ("datasets = [{files = []}]", "does not say where"),
        ("datasets = [{stress_languages = [0]}]", "no language 0"),
        ('datasets = [{stress_languages = "all"}]\nruns = 99999', "the limit is"),
        ('datasets = [{example = "stress"}]\nsamples = [5, 5]', "listed twice"),
        ("datasets = [", "not valid TOML"),
    ],
)
def test_a_bad_experiment_is_refused_before_any_run(tmp_path, capsys, text, message):
    (tmp_path / "bad.toml").write_text(text)
    assert main(["run", str(tmp_path / "bad.toml")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "bad-results").exists()


@pytest.mark.parametrize(
    "name",
    [
        "EDL_SampleParameter",
        "EDL_SampleParameterUR",
        "EDL_SampleParameterHSandUR",
        "GLA_SampleParameter",
    ],
)
def test_the_suites_parameter_files_run_unchanged(shared, capsys, name):
    file = shared / f"files/suite/parameter_files/{name}.txt"
    assert main(["run", str(file), "--json", "--seed", "1"]) == 0
    (run,) = json.loads(capsys.readouterr().out)["runs"]
    assert run["accuracy"] > run["trace"]["training"]["accuracy"][0]


def test_an_experiment_that_an_earlier_release_finished_opens(tmp_path, monkeypatch):
    (file := tmp_path / "study.toml").write_text('datasets = [{example = "variation"}]\nruns = 2')
    plan = api.prepare_run(file, None)
    earlier = plan._replace(trials=[replace(trial, version="0.1.0") for trial in plan.trials])
    first = carry_out(earlier, tmp_path / "study-results", Workers(jobs=1))
    monkeypatch.setattr(Trial, "__call__", lambda *_, **__: pytest.fail("a run was done again"))
    assert phonolearn.run(file).tables == first.tables
