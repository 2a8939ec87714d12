"""The workbench without a browser or other processes: each errand is done on the spot."""

import ast
import csv
import io
import re
import shlex
from pathlib import Path
from zipfile import ZipFile

import awkward
import pytest
from bs4 import BeautifulSoup

import phonolearn
from phonolearn import cli
from phonolearn.gui.actions import act
from phonolearn.gui.commands import COMMANDS
from phonolearn.gui.controls import plainly
from phonolearn.gui.errands import Desk
from phonolearn.gui.pool import Job, attempt
from phonolearn.gui.sources import MOST_EDITED
from phonolearn.gui.view import screen
from phonolearn.gui.workspace import Workspace
from phonolearn.replications.replication import Finding, Replication

HEADING = "input,overt,frequency,Max,NoCoda\n"
DELETION = HEADING + "pat,pa,1,1,\n,pat,,,1\n"
PARADIGMS = "lexeme,singular,plural\nriver,nak,nagi\ntree,bok,boki\nsalt,lut,ludi\nhill,mit,miti\n"
WORDS = "form\n" + "\n".join(a + b + c + d for a in "ptk" for b in "ai" for c in "mn" for d in "ai")


class Bench:
    def __init__(self, folder):
        self.space = Workspace(self.start, folder)

    @staticmethod
    def start(errand, *arguments):
        # A new desk each time, as if each errand met another worker.
        (job := Job()).end(*attempt(errand, Desk(lambda _: None), *arguments))
        assert "failure" not in [problem.kind for problem in job.problems]
        return job

    def do(self, do, **arguments):
        act(
            self.space,
            {"do": do} | {k: str(v) if type(v) is int else v for k, v in arguments.items()},
        )

    def add(self, name, text, role=None):
        self.space.notice = self.space.sources.upload([(name, text.encode())])
        if role:
            self.edit(name, "role", role)

    def edit(self, name, what, value):
        number = next(x.number for x in self.space.sources.sheets if x.name == name)
        self.do("edit", source=number, name=what, value=value)

    def set(self, command, **settings):
        self.do("choose", command=command)
        for name, value in settings.items():
            self.do("set", command=command, name=name, value=str(value))

    def run(self, command, **settings):
        self.set(command, **settings)
        self.do("run", command=command)
        return self.text("outcome", "head", "part")

    @property
    def result(self):
        return self.space.shown(self.space.command).number

    def open(self, part, **options):
        if part:
            self.do("open", result=self.result, part=part)
        self.do("view", result=self.result, part=part, options=options)
        return self.text("part")

    def soup(self, *regions):
        found = screen(self.space).regions
        return BeautifulSoup("".join(found[name] for name in regions or found), "html.parser")

    def text(self, *regions):
        return " ".join(self.soup(*regions).get_text(" ").split())

    def download(self, name):
        assert self.soup("part").find(attrs={"data-download": name})
        return self.space.download(self.result, name).value

    @property
    def roles(self):
        return {sheet.name: sheet.role for sheet in self.space.sources.sheets}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_settings_and_test_words_outlast_edits_and_menus(bench):
    bench.add("data.csv", DELETION)
    bench.add("held.csv", HEADING + "tak,ta,1,1,\n,tak,,,1\n", "Test words")
    bench.set("learn", learner="gla", noise=1.5, iterations=500)
    bench.edit("data.csv", "text", DELETION + "kip,ki,1,1,\n,kip,,,1\n")
    bench.set("learn", model="hg", learner="maxent")
    assert "Noise" not in bench.run("learn")  # which maxent would refuse
    bench.set("solve")
    shown = bench.run("learn", learner="gla")
    assert "held.csv (test words)" in shown
    assert "Iterations: 500. Model: hg. Noise: 1.5." in shown
    assert "On the test data: accuracy" in shown
    assert bench.soup("form").find(id="field-noise")["value"] == "1.5"


def test_a_corrected_theory_leaves_the_words_and_can_be_undone(bench):
    bench.do("example", name="final-devoicing")
    theory = bench.space.sources.sheets[0].text
    bench.add("theory.toml", theory.replace("*Voice", "*Voiced"))
    assert bench.roles == {"theory.toml": "Theory", "words.csv": "Data"}
    assert "*Voiced" in bench.run("check")
    bench.add("better.toml", theory)
    assert bench.roles == {"theory.toml": "Set aside", "words.csv": "Data", "better.toml": "Theory"}
    assert "*Voiced" not in bench.run("check")
    assert "theory.toml is set aside. Undo" in bench.text("notice")
    bench.do("undo")
    assert bench.roles == {"theory.toml": "Theory", "words.csv": "Data"}


def test_a_result_knows_what_made_it(bench):
    bench.add("data.csv", DELETION)
    assert "Out of date" not in bench.run("learn", seed=1)
    bench.set("learn", seed=2)
    assert "Out of date: “Seed” has changed." in bench.text("outcome")
    bench.set("learn", seed=" 1 ")
    bench.add("notes.txt", "later", "Set aside")
    assert "Out of date" not in bench.text("outcome")
    bench.run("predict", input="pat")
    bench.edit("data.csv", "text", kept := HEADING + "pat,pa,,1,\n,pat,1,,1\n")
    assert "Out of date: result 1 is out of date." in bench.text("outcome")
    assert "Max ≫ NoCoda" in bench.run("learn", hidden="", seed=3)
    bench.do("show", result=1)
    assert "NoCoda ≫ Max" in bench.text("part")
    assert "data.csv has been edited; “Seed” has changed" in bench.text("outcome")
    bench.do("restore", result=1)
    assert "Out of date" not in bench.text("outcome")
    bench.do("undo")
    assert (bench.space.sources.sheets[0].text, bench.space.typed("learn")["seed"]) == (kept, "3")
    bench.do("discard", result=1)
    bench.set("predict")
    assert "another grammar is shown" in bench.text("outcome")
    bench.open("Save")
    assert "results/result.json" in ZipFile(io.BytesIO(bench.download("everything.zip"))).namelist()


def test_a_job_that_ends_while_the_page_is_drawn_is_looked_at_again(tmp_path, monkeypatch):
    space = Workspace(lambda *_: Job(), tmp_path)
    job = space.run("reproduce").job
    space.choose("reproduce")
    monkeypatch.setattr("phonolearn.gui.view.render", lambda *_, file: job.end(None, ()) or "")
    assert screen(space).awaited == [job]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEADING + "pat,pa,,1,\n,pat,,,1\n", "No winner is marked"),
        (DELETION + "tak,ta,,1,\n,tak,,,1\n", "line 4: Other tableaux have a winner"),
        (DELETION.replace("pa,1", "pa,-1"), "line 2"),
        ("\0\1", "This is not text"),
    ],
)
def test_doubtful_data_are_never_green(bench, text, said):
    bench.add("data.csv", DELETION)
    assert bench.soup("verdict").select(".good")
    bench.add("data.csv", text)
    assert said in bench.text("verdict")
    assert not bench.soup("verdict").select(".good")


@pytest.mark.parametrize(
    ("text", "said", "command"),
    [
        (PARADIGMS, "a table of paradigms, with 8 forms", "induce"),
        (WORDS, "a list of 24 words", "phonotactics"),
        ("input,outptu,Max\npat,pa,*\npat,pat,\n", "no format that phonolearn knows", None),
        ("input,overt\nL L,L1 L\nL L L,L L1 L\n", "no candidates or constraints", None),
    ],
)
def test_bare_data_lead_to_their_command(bench, text, said, command):
    bench.add("data.csv", text)
    assert said in bench.text("verdict")
    assert (bench.soup("verdict").find(id="go") or {}).get("data-command") == command


@pytest.mark.parametrize(
    ("command", "found"),
    [("induce", "/nag/"), ("learn", "Trochaic ≫ Iambic"), ("phonotactics", "from 120 different")],
)
def test_an_empty_page_offers_first_tasks(bench, command, found):
    assert bench.soup("starters").find(id=f"start-{command}")
    bench.do("start", command=command)
    assert found in bench.text("part")
    assert not bench.text("starters")


@pytest.mark.parametrize("varying", ["", "kip,ki,3,1,\n,kip,7,,1\n"], ids=["fixed", "variable"])
def test_a_conflict_is_named_under_maxent(bench, varying):
    bench.add("data.csv", DELETION + "tak,ta,,1,\n,tak,1,,1\n" + varying)
    assert "/pat/ → [pa] and /tak/ → [tak] conflict" in bench.run("learn", learner="maxent")


def test_every_word_can_be_found_and_downloaded(bench):
    bench.add("data.csv", HEADING + "".join(f"w{n}t,w{n},1,1,\n,w{n}t,,,1\n" for n in range(250)))
    bench.run("learn")
    assert "w249t" not in bench.open("Words")
    assert "w249t" in bench.open("Words", page="3")
    assert "1 of 250 inputs" in bench.open("Words", search="W187T")
    rows = csv.DictReader(io.StringIO(bench.download("predictions.csv").decode()))
    assert len({row["input"] for row in rows}) == 250


def test_the_chosen_run_is_the_one_reported_and_used(bench):
    bench.do("example", name="variation")
    bench.run("learn", learner="gla", iterations=30, runs=3, seed=1)
    other = "2" if "run 2, the best" not in bench.text("head") else "3"
    bench.open("", run=other)
    bench.open("Save")
    assert f"this is run {other}." in " ".join(bench.download("report.html").decode().split())
    word = phonolearn.example("variation").inputs[0]
    assert f"the grammar of result 1, run {other}" in bench.run("predict", input=word)
    assert f"--run {other}" in bench.open("Save")


def test_new_and_held_out_words_are_read_as_the_data_were(bench):
    bench.add("data.csv", HEADING + "pat,(pa),1,1,\n,(pat),,,1\n")
    bench.add("more.csv", HEADING + "tak,(ta),1,1,\n,(tak),,,1\n", "Test words")
    bench.run("learn", hidden="()")
    assert "tak → [ta] (held out)" in bench.open("Tableaux", input="tak")
    assert b"{(tak)}" in bench.download("tableaux.tex")
    assert "There is no tableau for /tok/" in bench.open("Tableaux", input="tok")
    bench.edit("more.csv", "role", "New words")
    assert "tak ta 100% 100% (ta)" in bench.run("predict")


def test_an_update_with_no_match_is_explained(bench):
    bench.add("data.csv", DELETION + "ta,t,1,1,1\n,ta,,,\n")
    bench.run("one-update", seed=1)
    assert "0/0" not in (first := bench.open("Updates", heard="", word="0", hear="yes"))
    assert "gives 0/0. The word then teaches nothing" in bench.open("Updates", heard="0 1")
    assert bench.open("Updates", heard="0") == first


def test_messages_name_controls(bench):
    assert "There is no data to read. Open an example" in bench.run("learn")
    assert "There is no grammar yet" in bench.run("predict")
    bench.add("words.csv", "input,overt\nL L,L1 L\n")
    bench.set("learn")
    assert "“Theory or framework: metrical” makes the tableaux" in bench.text("verdict")
    assert "“Seed” takes a whole number, not '--runs'" in bench.run("learn", seed="--runs")
    shown = bench.run("learn", seed="", theory="metrical", learner="maxent", mu=1)
    assert "“Mu” is the mean of a prior. Give its “Sigma” too." in shown
    bench.edit("words.csv", "name", "../words.csv")
    assert "A source cannot be called '../words.csv'" in bench.run("solve")


def test_every_flag_in_the_library_has_a_control():
    only_in_a_terminal = {"--jobs", "--scheduler", "--overwrite", "--only", "--port", "--run"}
    root, left = Path(phonolearn.__file__).parent, set()
    for file in {*root.rglob("*.py")} - {*root.glob("cli/*"), *root.glob("gui/controls.py")}:
        nodes = [*ast.walk(ast.parse(file.read_text("utf-8")))]
        documentation = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in {*nodes} - documentation:
            if isinstance(node, ast.Constant) and "--" in str(node.value):
                left |= {*re.findall(r"--[a-z][a-z-]*", plainly(node.value))}
    assert left <= only_in_a_terminal


def test_users_text_stays_text_everywhere(bench):
    bench.add("<b>'a\".tsv", awkward.TABLE + "\n</textarea><script>")
    assert not bench.soup().select("script, img[onerror], b:-soup-contains('ʃə')")
    bench.do("remove-all")
    bench.add("a&b.tsv", awkward.TABLE)
    for command in ("check", "learn", "solve", "typology", "one-update"):
        bench.run(command)
        for part in bench.space.shown(command).parts:
            bench.open(part, search="", input='"><script>')
            assert not bench.soup().select("script, img[onerror], b:-soup-contains('ʃə')")
    assert awkward.CONSTRAINTS[0] in bench.run("check")


def test_what_cannot_be_edited_is_still_read_whole(bench):
    bench.add("long.csv", DELETION + "\n" * MOST_EDITED + "tak,ta,1,1,\n,tak,,,1\n")
    assert "cannot be edited here" in bench.text("sources")
    assert "Inputs: 2." in bench.text("verdict")


TASKS = {
    "check": ("hidden-feet", {}),
    "learn": ("variation", {"learner": "maxent", "sigma": 10}),
    "predict": ("final-devoicing", {"heard": "mlut"}),
    "solve": ("final-devoicing", {}),
    "typology": ("hidden-feet", {"constraints": "Iambic\nTrochaic"}),
    "compare": ("variation", {"learner": "maxent", "runs": 1, "constraint_set": "all"}),
    "induce": (PARADIGMS, {"seed": 2}),
    "phonotactics": (WORDS, {"max_constraints": 2}),
    "human-fit": ("final-devoicing", {"divergence": "bernoulli"}),
    "convert": ("hidden-feet", {"to": "otsoft"}),
    "reproduce": ("paka", {"name": "syntax", "quick": "yes", "seed": 5}),
}


def short_study(runner, *, quick, seed):
    return Replication("A study", (Finding("quick", None, str(quick)),), seed)


def test_every_command_is_on_the_page_and_is_tried():
    # The page has examples and pictures in other ways, and an experiment names files by path.
    assert {*cli.COMMANDS} - {*COMMANDS} == {"example", "plot", "gui", "run"}
    assert {*TASKS} == {name for name, own in COMMANDS.items() if own.repeat}


@pytest.mark.parametrize("command", TASKS)
def test_all_that_is_shown_downloads_and_its_command_runs(
    bench, command, tmp_path, monkeypatch, capsys
):
    example, settings = TASKS[command]
    monkeypatch.setattr("phonolearn.replications.syntax.reproduce", short_study)
    bench.do("example", name=example) if "\n" not in example else bench.add("words.csv", example)
    bench.add("people.csv", "class,accuracy\nalternating,0.7\nvoiceless,0.9", "Accuracies")
    if command == "phonotactics":
        bench.add("new.csv", "form\npama\nmapa", "Test words")
    if COMMANDS[command].on_grammar:
        bench.run("learn")
    bench.run(command, **settings)
    for part in bench.space.shown(command).parts:
        bench.open(part)
        assert not bench.soup("outcome", "part").select(".error")
        names = [button["data-download"] for button in bench.soup("part").select("[data-download]")]
        assert names
        pictures = [name for name in names if name[-3:] in ("pdf", "png", "svg")]
        assert all(map(bench.download, {*names} - {*pictures[1:]}))
    ZipFile(io.BytesIO(bench.download("everything.zip"))).extractall(tmp_path / "unpacked")
    monkeypatch.chdir(tmp_path / "unpacked")
    line = bench.soup("part").find(id="command").text
    assert Path("results/command.txt").read_text("utf-8") == f"{line}\n"
    arguments = shlex.split(line)[1:]
    # A command that writes a folder must write the same files, and any other the same JSON.
    writes = command in ("learn", "solve", "induce", "phonotactics", "convert", "compare")
    assert (
        cli.main(
            [*arguments, *(["--out", "again"] if writes and "--out" not in line else ["--json"])]
        )
        == 0
    )
    if writes:
        folder = Path(arguments[arguments.index("--out") + 1] if "--out" in line else "again")
        timed = ("summary.csv", "runs.csv", "held_out.csv") * (command == "compare")
        for file in (x for x in Path("results").rglob("*.*") if x.name != "command.txt"):
            again = (folder / file.relative_to("results")).read_bytes()
            assert again == file.read_bytes() or file.name in (*timed, "argument.docx"), file
    else:
        saved = next(x for x in Path("results").glob("*.json") if x.name != "result.json")
        assert capsys.readouterr().out.strip() == saved.read_text("utf-8").strip()
