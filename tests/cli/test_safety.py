"""Nothing is lost, nothing is left running, and a mishap is told without a traceback."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path

import pytest

import phonolearn
from phonolearn import FunctionTheory, InputError
from phonolearn.analysis.nogoods import Budget, Nogood, OutOfWork
from phonolearn.analysis.satisfiability import Satisfiability
from phonolearn.cli import main
from phonolearn.data.files import refuse_unwritable
from phonolearn.experiments.workers import Workers

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and permissions")
STUDY = 'datasets = [{example = "variation"}]\niterations = 1\n'
NOBODY = 65534


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_drawing(monkeypatch):
    monkeypatch.setattr(phonolearn.Result, "report", lambda _: "report")


def learned(name):
    return phonolearn.learn(phonolearn.example(name), iterations=1, seed=1)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.usefixtures("no_drawing")
@pytest.mark.parametrize("receipt", [None, "", "[1]"])
def test_overwriting_a_result_removes_only_tables_as_phonolearn_wrote_them(receipt):
    learned("final-devoicing").save("out")
    Path("out/values.csv").write_text("mine")
    edited = Path("out/value_trace.csv")
    edited.write_bytes(edited.read_bytes() + b"my note\n")
    if receipt is not None:
        Path("out/.phonolearn.json").write_text(receipt)
    for _ in range(2):
        learned("variation").save("out", overwrite=True)
    assert Path("out/values.csv").read_text() == "mine"
    assert edited.read_bytes().endswith(b"my note\n")
    assert Path("out/class_trace.csv").exists() == (receipt is not None)


def test_overwriting_an_experiment_spares_a_table_that_was_edited():
    Path("study.toml").write_text(f'{STUDY}tables = ["trace", "ranking"]')
    folder = phonolearn.run("study.toml").folder
    with (folder / "trace.csv").open("a") as table:
        table.write("my note\n")
    Path("study.toml").write_text(f"{STUDY}tables = []")
    phonolearn.run("study.toml", overwrite=True)
    assert (folder / "trace.csv").exists()
    assert not (folder / "ranking.csv").exists()


@pytest.fixture
def no_work(monkeypatch):
    def work(*_, **__):
        pytest.fail("the work began")

    phonolearn.write_example("variation", "data")
    Path("study.toml").write_text(STUDY)
    Path("file").write_text("mine")
    for name in ("results.saving.load", "api.typology", "io.converting.convert"):
        monkeypatch.setattr(f"phonolearn.{name}", work)
    monkeypatch.setattr(Workers, "map", work)


# Each command, with a file that it would write. OUT stands for a folder.
WRITERS = [
    ("learn data --overwrite --out OUT", "trace.csv"),
    ("example variation --overwrite --learn --out OUT", "report.html"),
    ("run study.toml --overwrite --out OUT", "summary.csv"),
    ("run study.toml --overwrite --out OUT", "experiment.json"),
    ("compare data --overwrite --out OUT", "tests.csv"),
    ("compare data --keep OUT", None),
    ("reproduce ts124 --quick --keep OUT", None),
    ("example variation --overwrite --out OUT", None),
    ("predict result --input a --overwrite --out OUT/a.csv", "a.csv"),
    ("plot result hasse --overwrite --out OUT/a.png", "a.png"),
    ("typology data --language 1 --overwrite --out OUT/a.csv", None),
    ("convert data --to praat --overwrite --out OUT", "grammar.OTGrammar"),
]


@pytest.mark.usefixtures("no_work")
@pytest.mark.parametrize(("command", "file"), WRITERS)
def test_an_unwritable_place_is_refused_before_the_work(command, file, capsys):
    places = {"file": "a file, not a folder", "file/a/b": "a file, not a folder"}
    places |= dict.fromkeys(["n" * 300, f"new/{'n' * 300}"], "cannot be written")
    if sys.platform == "linux":
        places["/proc/x"] = "Nothing can be written"
    if file:
        Path("taken", file).mkdir(parents=True)
        places["taken"] = "a folder, not a file"
    before = everything()
    for place, message in places.items():
        assert main(command.replace("OUT", place).split()) == 2
        assert message in capsys.readouterr().err
    assert everything() == before


@pytest.mark.usefixtures("no_work")
def test_functions_refuse_it_before_the_work_too(monkeypatch):
    monkeypatch.setattr("phonolearn.api.prepare_run", lambda *_: phonolearn.api.prepare("data"))
    for call in (
        lambda: phonolearn.run("parameters.txt", out="file/a"),
        lambda: phonolearn.compare("data", keep="file/a"),
        lambda: phonolearn.convert("data", to="table", out="file/a"),
    ):
        with pytest.raises(InputError, match="a file, not a folder"):
            call()


@contextmanager
def unprivileged():
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@posix
def test_permissions_and_pipes_are_respected():
    Path("locked").mkdir(0o555)
    Path("read-only.csv").touch(0o444)
    os.mkfifo("pipe")
    Path().chmod(0o777)
    with unprivileged():
        refuse_unwritable([Path("new/../new/a.csv"), Path("n" * 255)], overwrite=False)
        for path, message in {
            "locked/a": "denied",
            "read-only.csv": "denied",
            "pipe": "a pipe",
        }.items():
            with pytest.raises(InputError, match=message):
                refuse_unwritable([Path(path)], overwrite=True)
    assert set(os.listdir()) == {"locked", "read-only.csv", "pipe"}


@contextmanager
def python(*arguments):
    """A process in a group of its own. Its pipes close when the last of its children has ended."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *arguments], start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


def ending(process):
    errors = process.communicate(timeout=60)[1]
    return process.returncode, errors


PROGRAM = """
import os, signal, sys, time
from phonolearn.__main__ import program
{}
sys.exit(program())
"""
DURING_AN_IMPORT = """
class Finaliser:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def plainly():
    signal.raise_signal(signal.SIGINT)

def disguised():
    try:
        plainly()
    except KeyboardInterrupt:
        raise ImportError from None

def swallowed():
    Finaliser()
    for _ in range(3000):
        time.sleep(0.01)

mishap = globals()[sys.argv.pop()]
sys.addaudithook(lambda event, of: event == "import" and of[0] == "cyclopts" and mishap())
"""
TWO_ENDLESS_JOBS = """
from phonolearn import api
from phonolearn.experiments.workers import Workers

def job():
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)

api.reproduce = lambda *_, **__: Workers(jobs=2).map([job, job])
"""


@posix
@pytest.mark.parametrize("how", ["plainly", "disguised", "swallowed"])
def test_an_early_ctrl_c_is_no_traceback(how):
    with python("-c", PROGRAM.format(DURING_AN_IMPORT), how) as process:
        assert ending(process) == (130, "Interrupted.\n")


@posix
@pytest.mark.parametrize(
    ("victim", "blow", "status", "message"),
    [
        ("group", "SIGINT", 130, "Interrupted."),
        ("parent", "SIGTERM", 143, "Interrupted."),
        ("parent", "SIGKILL", -9, ""),
        ("worker", "SIGKILL", 2, "A worker was killed"),
    ],
)
def test_no_worker_outlives_the_command(victim, blow, status, message):
    with python("-c", PROGRAM.format(TWO_ENDLESS_JOBS), "reproduce", "ts124") as process:
        workers = [int(process.stdout.readline()) for _ in range(2)]
        ids = {"group": -process.pid, "parent": process.pid, "worker": workers[0]}
        os.kill(ids[victim], signal.Signals[blow])
        found, errors = ending(process)
    assert found == status
    if message:
        (line,) = errors.splitlines()
        assert message in line


@posix
def test_workers_are_deaf_to_ctrl_c_from_their_start():
    code = """
import signal
from phonolearn.experiments.workers import Workers
def deaf():
    return signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])
print(Workers(jobs=2).map([deaf, deaf]), deaf())
"""
    with python("-c", code) as process:
        assert process.communicate(timeout=60) == ("[True, True] False\n", "")


@pytest.mark.filterwarnings("error")
def test_cancelling_the_workers_is_silent():
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Workers(jobs=2).map([int] * 20, cancel)


@posix
def test_dask_says_that_it_waits_and_that_the_scheduler_is_lost():
    pytest.importorskip("distributed")
    Path("study.toml").write_text(STUDY)
    contact = Path("scheduler.json")
    local = "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0"
    with python("-m", "dask", "scheduler", *local.split(), "--scheduler-file", contact) as dask:
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            assert dask.poll() is None
            time.sleep(0.01)
        address = json.loads(contact.read_text())["address"]
        with python("-m", "phonolearn", "run", "study.toml", "--scheduler", address) as process:
            assert any("no workers. Waiting" in line for line in process.stderr)
            dask.kill()
            status, errors = ending(process)
    (line,) = errors.splitlines()
    assert status == 2
    assert f"The scheduler at {address} was lost" in line


@pytest.mark.parametrize("damage", ["*.nbi", "*.nbc", "deleted", "blocked"])
def test_a_damaged_cache_is_compiled_again(damage, tmp_path, monkeypatch):
    from phonolearn.inference.kernels.primitives import kernel

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))

    def fresh():
        def double(x):
            return 2 * x

        return kernel(double)

    assert fresh()(1) == 2
    running = fresh()
    if damage.startswith("*"):
        (file,) = Path("cache").rglob(damage)
        file.write_bytes(b"")
    else:
        Path("cache").rename("gone")
    if damage == "blocked":
        Path("cache").touch()
    assert running(2) == 4
    if damage != "blocked":
        assert (later := fresh())(3) == 6
        assert later.stats.cache_hits


def pigeons(holes):
    """A search that no solver ends soon: more parameters than values, and no two alike."""
    parameters = {f"p{n}": list(range(holes)) for n in range(holes + 1)}
    search = Satisfiability(FunctionTheory(lambda *_: "", parameters=parameters), (), {})
    for a, b in combinations(range(holes + 1), 2):
        for hole in range(holes):
            search.add(Nogood("all", (), ((a, hole), (b, hole))))
    return search


def test_the_sat_solver_keeps_to_its_budget_and_works_in_any_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(pigeons(4).propose, {"all"}, None, Budget(10**9)).result() == {"all"}
        with pytest.raises(OutOfWork):
            pool.submit(pigeons(14).propose, {"all"}, None, Budget(20_000)).result()


def test_ctrl_c_reaches_python_during_a_solve():
    search, budget = pigeons(14), Budget(10**7)

    def interrupt():
        while budget.left > 10**7 - 20_000:
            time.sleep(0.001)
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ThreadPoolExecutor() as pool:
            pool.submit(interrupt)
            with pytest.raises(KeyboardInterrupt):
                search.propose({"all"}, None, budget)
    finally:
        signal.signal(signal.SIGINT, before)


def test_latex_tries_both_names_of_the_font():
    text = learned("variation").latex()
    for font in ("Charis", "Charis SIL"):
        assert rf"\IfFontExistsTF{{{font}}}{{\setmainfont{{{font}}}}}" in text
