import json
import re
import shlex
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import awkward
import numpy as np
import pandas as pd
import pytest

import phonolearn
from phonolearn.cli import main
from phonolearn.results.command import command_line
from phonolearn.results.tableaux import derivations


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def learned(table, **settings):
    Path("data.tsv").write_text(table, "utf-8")
    return phonolearn.learn("data.tsv", **{"learner": "edl-batch", "seed": 1} | settings)


def example(name, **settings):
    return phonolearn.learn(
        phonolearn.example(name), **{"learner": "edl-batch", "seed": 1} | settings
    )


def grid(tableau):
    """Each row as text, with shaded cells in brackets."""
    return [
        ["☞" * row.wins + row.candidate, *(f"[{m}]" if shaded else m for m, shaded in row.cells)]
        for row in tableau.rows
    ]


SMALL = "input,overt,frequency,C,B,A\nx,b,,,3,\n,w,1,2,1,\n,a,,,,1\n,c,,7,1,\n"


def test_a_tableau_has_the_learned_order_the_winner_and_the_fatal_marks():
    result = learned(SMALL, fix="A >> B >> C")
    (tableau,) = derivations(result, result.best)[0].tableaux
    assert [column.name for column in tableau.columns] == ["A", "B", "C"]
    assert grid(tableau) == [
        ["☞w", "", "*", "**"],
        ["c", "", "*", "7!"],
        ["b", "", "**!*", "[]"],
        ["a", "*!", "[]", "[]"],
    ]


def test_a_weighted_tableau_has_harmonies():
    result = learned(SMALL, learner="maxent")
    a, b, c = map(result.best.grammar.numbers.get, "ABC")
    (tableau,) = derivations(result, result.best)[0].tableaux
    harmonies = {"w": -2 * c - b, "a": -a, "b": -3 * b, "c": -7 * c - b}
    assert {row.candidate: row.harmony for row in tableau.rows} == pytest.approx(harmonies)
    assert [row.candidate for row in tableau.rows if row.wins] == ["w"]


def test_a_derivation_has_a_tableau_for_each_step():
    result = example("counterbleeding")
    (derivation,) = derivations(result, result.best, ["tia"])
    steps = [(t.step, t.input, t.rows[0].candidate) for t in derivation.tableaux]
    assert steps == [("step 1", "/tia/", "cia"), ("step 2", "cia", "ca"), ("step 3", "ca", "ca")]


def test_tableaux_start_from_the_learned_underlying_forms():
    result = example("english-plural")
    found = {d.input: d for d in derivations(result, result.best)}
    assert found["cat+PL"].tableaux[0].input == "/kæt+z/"
    assert found["cow"].tableaux[0].input == "/kaʊ/"
    assert all(d.heard == [d.output] for d in found.values())


def test_a_large_tableau_keeps_the_heard_form_and_the_deciding_constraints():
    names = [f"C{n}" for n in range(20)]
    rows = [f"x,f{n},{int(n == 0)}," + "," * n + "1" for n in range(20)]
    table = "\n".join([f"input,overt,frequency,{','.join(names)}", *rows])
    result = learned(table, bias=" >> ".join(names), iterations=0)
    (tableau,) = derivations(result, result.best)[0].tableaux
    assert tableau.omitted == "8 of 20 candidates, 8 of 20 constraints"
    assert [(row.candidate, row.wins) for row in tableau.rows if row.heard] == [("f0", False)]
    assert all("*!" in row for row in grid(tableau)[1:])


def test_the_report_stands_alone_and_names_stay_text():
    result = learned(awkward.TABLE)
    result.save("out")
    html = Path("out/report.html").read_text("utf-8")
    assert html == phonolearn.load("out").report()
    for page in Page(html), Page(result._repr_html_()):
        assert "script" not in page.tags
        assert all(address.startswith(("data:image/svg", "#")) for address in page.addresses)
        assert all(name in page.text for name in awkward.INPUTS)
    assert all(name in Page(html).text for name in awkward.CONSTRAINTS + awkward.FORMS)
    assert len([address for address in Page(html).addresses if "data:" in address]) == 6


def test_the_report_of_a_failure_says_why():
    result = learned(
        "input,overt,frequency,A,B\nx,a,1,1,\n,b,,,1\ny,c,1,,1\n,d,,1,\nz,e,1,1,1\n,f,,1,\n",
        iterations=5,
    )
    text = Page(result.report()).text
    assert "Not learned" in text
    assert result.diagnosis.message.replace("`", "") in text
    assert result.problems[0].message in text
    assert "heard as" in text


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("hidden-feet", {"learner": "edl-plus"}),
        ("hidden-feet", {"learner": "gla", "model": "hg"}),
        ("hidden-feet", {"learner": "edcd"}),
        ("hidden-feet", {"learner": "random"}),
        ("variation", {"learner": "maxent"}),
        ("stress-parameters", {"learner": "npl"}),
    ],
)
def test_every_kind_of_grammar_has_a_report_with_a_command_that_repeats_it(name, settings, capsys):
    result = example(name, iterations=20, runs=2, jobs=1, **settings)
    page = Page(result.report())
    assert "img" in page.tags
    assert ("☞" in page.text) == bool(result.theory.strata)
    write, learn = re.search(r"phonolearn (example .*)\nphonolearn (.*)", page.text).groups()
    assert main(write.split()) == 0
    capsys.readouterr()
    assert main([*shlex.split(learn), "--json", "--jobs", "1"]) == 0
    again = json.loads(capsys.readouterr().out)["runs"]
    assert [run["log_likelihood"] for run in again] == [r.log_likelihood for r in result.runs]


@pytest.mark.parametrize("files", [["words.csv"], ["words.csv", "lexicon.csv"]])
def test_a_theory_written_in_python_has_a_report_when_loaded(files):
    Path("words.csv").write_text("input,overt\nbad,bat\n")
    Path("lexicon.csv").write_text("morpheme,underlying\nbad,bad\n")

    def devoice(ranking, word):
        return word[:-1] + "t" if ranking[0] == "*Voice" else word

    theory = phonolearn.FunctionTheory(devoice, constraints=["Ident", "*Voice"])
    phonolearn.learn(*files, theory=theory, seed=1).save("out")
    text = Page(phonolearn.load("out").report()).text
    assert "Learned after" in text
    assert "☞" not in text
    assert "theory=theory" in text


def test_pooled_constraints_add_up_their_marks():
    result = learned(
        "input,overt,frequency,A,B,C\nx,a,,,1,1\n,w,1,1,,\n", learner="edcd", ties="pooled"
    )
    (tableau,) = derivations(result, result.best)[0].tableaux
    assert grid(tableau) == [["☞w", "*", "", "[]"], ["a", "", "*!", "[*]"]]
    assert [column.settled for column in tableau.columns] == [False, False, True]


def test_overwriting_leaves_no_table_of_the_earlier_result():
    example("final-devoicing", iterations=1).save("out")
    Path("out/notes.csv").write_text("mine")
    assert Path("out/class_trace.csv").exists()
    result = example("variation", iterations=1)
    with pytest.raises(phonolearn.InputError, match="exists already"):
        result.save("out")
    written = result.save("out", overwrite=True)
    assert set(Path("out").iterdir()) == {*written, Path("out/notes.csv")}
    assert Path("out/class_trace.csv") not in written


def test_the_command_line_repeats_the_result():
    Path("-my data.tsv").write_text(awkward.TABLE, "utf-8")
    options = {
        "constraints": awkward.CONSTRAINTS[::-1],
        "fix": " >> ".join(awkward.CONSTRAINTS[:2]),
    }
    settings = {"learner": "edl-online", "iterations": 7, "early_stop": False, "rate": 0.1}
    result = phonolearn.learn("-my data.tsv", test="-my data.tsv", **options, **settings)
    assert main([*shlex.split(command_line(result))[1:], "--out", "again"]) == 0
    again = phonolearn.load("again")
    assert again.settings == result.settings
    for table in ("ranking", "predictions"):
        assert again.table(table).equals(result.table(table))


def test_data_from_python_are_rerun_from_the_saved_result():
    Path("t.csv").write_text(SMALL)
    result = phonolearn.learn(pd.read_csv("t.csv"), iterations=3)
    assert command_line(result) is None
    result.save(".")
    load, learn = re.search(r"saved = (.*)\n(.*\(\)\))", Page(result.report()).text).groups()
    again = eval(learn, {"phonolearn": phonolearn, "saved": eval(load)})
    assert again.table("ranking").equals(result.table("ranking"))


def test_latex_escapes_names():
    latex = learned(awkward.TABLE).latex()
    assert r"{\$\textbackslash{}frac\{\$\_\%\#\&\textasciicircum{}\textasciitilde{}}" in latex
    assert " & {[<img" in latex


@pytest.mark.skipif(not (shutil.which("xelatex") and shutil.which("pdftotext")), reason="no TeX")
def test_latex_compiles_to_the_same_names():
    Path("t.tex").write_text(learned(awkward.TABLE).latex(), "utf-8")
    subprocess.run(["xelatex", "-halt-on-error", "t.tex"], check=True, stdin=subprocess.DEVNULL)
    text = subprocess.run(["pdftotext", "t.pdf", "-"], capture_output=True, text=True).stdout
    assert all(name in text for name in awkward.CONSTRAINTS + awkward.INPUTS + awkward.FORMS)


def test_the_columns_of_a_wide_weighted_tableau_add_up(write):
    names, rng = [f"C{k}" for k in range(30)], np.random.default_rng(1)
    rows = [
        f"w{n // 3},f{n},{n % 3 + 1},{','.join(map(str, rng.integers(3, size=30)))}"
        for n in range(30)
    ]
    data = write("\n".join([f"input,overt,frequency,{','.join(names)}", *rows]))
    result = phonolearn.learn(data, learner="maxent", sigma=1, mu=1)
    for (tableau,) in (own.tableaux for own in derivations(result, result.best)):
        for row in tableau.rows:
            cells = zip(tableau.columns, row.cells, strict=True)
            total = sum(column.weight * float(cell.marks or 0) for column, cell in cells)
            assert row.harmony == pytest.approx(-total)


def test_held_out_words_have_tableaux(write):
    heading = "input,overt,frequency,Max,NoCoda\n"
    test = write(heading + "tak,ta,,1,\n,tak,1,,1\n", "test.csv")
    result = phonolearn.learn(write(heading + "pat,pa,1,1,\n,pat,,,1\n"), test=test, seed=1)
    assert "tak → [ta] (held out); heard as [tak]" in result.report()
    assert "held out" in result.latex(only=["tak"])
