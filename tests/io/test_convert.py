"""Round trips, and what each target cannot hold."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import tableaux

from phonolearn.cli import main
from phonolearn.data.words import Observation
from phonolearn.errors import InputError
from phonolearn.io.converting import convert
from phonolearn.io.reading import read
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.metrical import Metrical

CODAS = Dataset(
    tableaux(["NoCoda", "Max"], {"pát": [("pát", [1, 0]), ("pa", [0, 1])], "ta": [("ta", [0, 0])]}),
    (Observation("pát", "pa", 3),),
    unheard=("ta",),
)
FORMS = st.text("pá ʔ𝛔,;\"'=-+*#1()[]!", min_size=1, max_size=5).map(
    lambda form: form.strip() or "a"
)


def contents(dataset):
    theory = dataset.theory
    rows = theory.names, theory.starts.tolist(), list(theory.overt), theory.violations.tolist()
    return theory.constraints, rows, sorted(word[:3] for word in dataset.observations)


@st.composite
def datasets(draw):
    names = draw(
        st.lists(
            FORMS.map(lambda form: f"{form}C".replace(" ", "")), min_size=1, max_size=3, unique=True
        )
    )
    marks = st.lists(st.integers(0, 3), min_size=len(names), max_size=len(names))
    candidates = st.dictionaries(FORMS, marks, min_size=1, max_size=3).map(lambda d: [*d.items()])
    inputs = FORMS.map(lambda form: form.replace(" ", ""))
    rows = draw(st.dictionaries(inputs, candidates, min_size=1, max_size=3))
    words = [Observation(input, row[0][0], draw(st.integers(1, 9))) for input, row in rows.items()]
    return Dataset(tableaux(names, rows), tuple(words))


@pytest.mark.parametrize(
    ("to", "name"),
    [("table", "x.csv"), ("table", "x.tsv"), ("otsoft", "x"), ("praat", "x"), ("suite", "x")],
)
@given(dataset=datasets())
def test_round_trips(to, name, dataset):
    with tempfile.TemporaryDirectory() as folder:
        paths, problems = convert(dataset, to, Path(folder) / name)
        assume(not any("quotation marks" in problem.message for problem in problems))
        assert contents(read(*paths)) == contents(dataset)


@pytest.mark.parametrize("to", ["table", "praat", "suite"])
def test_generated_tableaux_keep_their_parses(tmp_path, to):
    dataset = Dataset(Metrical(), (Observation("LHL", "L H1 L", 2),))
    back, step = (
        read(*convert(dataset, to, tmp_path).paths),
        Metrical().step(Metrical().start("LHL")),
    )
    assert (back.theory.hidden, back.theory.overt) == ([*step.labels], [*step.successors])
    assert (back.theory.violations == step.violations).all()
    assert back.tokens == 2


def test_extras_are_kept_or_named(tmp_path):
    word = Observation("pát", "pa", 0.25, "closed", "pát")
    dataset = replace(CODAS, observations=(word,), fixed=(("NoCoda", "Max"),))
    done = {to: convert(dataset, to, tmp_path / to) for to in ("table", "otsoft", "praat", "suite")}
    back = {to: read(*paths) for to, (paths, _) in done.items()}
    said = {to: " ".join(map(str, problems)) for to, (_, problems) in done.items()}
    for to in done:
        assert (back[to].fixed == dataset.fixed) == (to in ("otsoft", "praat"))
        assert ("fixed rankings" in said[to]) == (to in ("table", "suite"))
        assert ("classes, foils" in said[to]) == (to != "table")
    assert back["table"].observations[0][:5] == word[:5]
    assert (back["suite"].tokens, "multiplied by 100" in said["suite"]) == (25, True)


@pytest.mark.parametrize(("to", "mark"), [("praat", 0.5), ("praat", 40_000), ("suite", -1)])
def test_violations_that_would_be_misread_are_refused(tmp_path, to, mark):
    with pytest.raises(InputError, match="whole violations"):
        convert(Dataset(tableaux(["A"], {"a": [("a", [mark])]}), ()), to, tmp_path)
    assert not list(tmp_path.iterdir())


def test_praats_substring_matching_is_pointed_out(tmp_path):
    theory = tableaux(["A"], {"pat": [("pata", [0]), ("pa", [1])]})
    (problem,) = convert(Dataset(theory, (Observation("pat", "pa"),)), "praat", tmp_path).problems
    assert "substring" in problem.message


@pytest.mark.parametrize(("to", "input"), [("table", "stem+end"), ("suite", "1+2")])
def test_a_lexicon_goes_along(tmp_path, to, input):
    morphemes = [Morpheme("stem", (("pát", "ta"),)), Morpheme("end", (("",),))]
    dataset = Dataset(WithLexicon(CODAS.theory, morphemes), (Observation("stem+end", "pa"),))
    back = read(*convert(dataset, to, tmp_path).paths)
    assert back.observations[0][:2] == (input, "pa")
    assert (
        back.theory.step(back.theory.start(input))[1:]
        == (dataset.theory.step(dataset.theory.start("stem+end"))[1:])
    )
    with pytest.raises(InputError, match="Praat cannot hold"):
        convert(dataset, "praat", tmp_path)


def test_formulas_stay_text(tmp_path):
    dataset = Dataset(tableaux(["=A"], {"-ta": [("@ta", [-1])]}), ())
    (path,), _ = convert(dataset, "table", tmp_path / "x.csv")
    assert path.read_text() == "\ufeffinput,overt,frequency,'=A\n'-ta,'@ta,0,-1\n"


def test_command(tmp_path, capsys):
    (table,), _ = convert(CODAS, "table", tmp_path / "x.csv")
    command = ["convert", str(table), "--to", "suite", "--out", str(tmp_path / "g.txt")]
    assert main([*command, "--json"]) == 0
    assert contents(read(*json.loads(capsys.readouterr().out)["files"])) == contents(CODAS)
    assert main(command) == 2
    assert main([*command, "--overwrite"]) == 0


@pytest.mark.skipif(not shutil.which("praat_nogui"), reason="Praat is not installed")
def test_praat_learns_from_our_files_and_we_read_what_it_saves(tmp_path):
    grammar, pairs = convert(CODAS, "praat", tmp_path).paths
    (tmp_path / "script.praat").write_text(f"""
        grammar = Read from file: "{grammar.name}"
        pairs = Read from file: "{pairs.name}"
        Save as binary file: "pairs"
        plusObject: grammar
        Learn: 2, "Symmetric all", 1, 1000, 0.1, 2, 0.1, "yes", 1
        selectObject: grammar
        Save as text file: "learned"
    """)
    subprocess.run(
        ["praat_nogui", "--no-pref-files", "--run", tmp_path / "script.praat"], check=True
    )
    back = read(tmp_path / "learned", tmp_path / "pairs")
    assert contents(back) == contents(CODAS)
    assert back.initial["NoCoda"] > back.initial["Max"]


def test_otsoft_gets_bare_text_with_windows_line_ends(tmp_path):
    (table := tmp_path / "in.tsv").write_text('input\tovert\tcount\t*"\tB\n-ta\t"ta\t1\t\t1\n')
    (fixed := tmp_path / "fixed.txt").write_text('\t*"\tB\nB\t1\n')
    paths, problems = convert(read(table, fixed), "otsoft", tmp_path / "Name.txt")
    assert [(path.name, path.read_bytes()) for path in paths] == [
        ("Name.txt", b'\t\t\t*"\tB\r\n' * 2 + b'-ta\t"ta\t1\t0\t1\r\n'),
        ("NameAPriori.txt", b'\t*"\tB\r\n*"\t\t\r\nB\t1\t\r\n'),
    ]
    assert "'-ta'" in problems[0].message
