"""The argument, as `solve --out` writes it."""

import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import awkward
import docx
import pytest

import phonolearn
from phonolearn.cli import main
from phonolearn.results import latex, word
from phonolearn.results.argument import blocks
from phonolearn.results.document import Heading, PrintedTableau, Table
from phonolearn.results.panels import text_width

CODAS = """input,overt,frequency,NoCoda,Dep,Max,Idle
pat,pa,1,,,1,
,pat,,1,,,
,pata,,,1,,
"""


def grids(solution):
    return [
        (
            "".join(x.name + "¦|"[x.settled] for x in block.columns),
            [(row.candidate, *(x.marks + "▒" * x.shaded for x in row.cells)) for row in block.rows],
        )
        for block in blocks(solution)
        if isinstance(block, PrintedTableau)
    ]


def test_each_ranking_has_its_tableau_and_then_there_is_a_summary(write):
    assert grids(phonolearn.solve(write(CODAS))) == [
        ("NoCoda|Max|", [("pa", "", "*▒"), ("pat", "*! W", "L▒")]),
        ("Dep|Max|", [("pa", "", "*▒"), ("pata", "*! W", "L▒")]),
        (
            "NoCoda¦Dep|Max|",
            [("/pat/ → pa ~ pat", "W", "▒", "L▒"), ("/pat/ → pa ~ pata", "", "W", "L▒")],
        ),
    ]


def test_a_run_leads_with_what_is_forced_in_every_view(write, capsys, tmp_path):
    path = str(write("input,overt,frequency,A,B,C\nx,x1,1,,,1\n,x2,,1,1,\n"))
    assert main(["learn", path, "--seed", "1", "--out", str(tmp_path / "out")]) == 0
    screen, result = capsys.readouterr().out, phonolearn.load(tmp_path / "out")
    assert screen.index("A or B ≫ C") < screen.index("This run's choice") < screen.rindex("≫ C")
    assert "A or B ≫ C" in result.report()
    assert r"A or B $\gg$ C" in result.latex()
    assert "c:c:c|" in result.latex()
    assert "or" in [text.get_text() for text in result.plot("hasse").axes[0].texts]
    saved = json.loads((tmp_path / "out" / "result.json").read_bytes())
    assert saved["forced"] == [{"higher": ["A", "B"], "lower": ["C"]}]
    assert "c:c|c|" in phonolearn.learn(write(CODAS), seed=1).latex()


@pytest.mark.parametrize("table", [awkward.TABLE, CODAS + "tak,tak,1,1,,,\n,ta,,,,1,\n"])
def test_the_three_documents_say_the_same_and_names_stay_text(table, write, tmp_path, capsys):
    path, out = write(table), tmp_path / "out"
    assert main(["solve", str(path), "--out", str(out)]) == 0
    wanted = [x for x in blocks(phonolearn.solve(path)) if isinstance(x, PrintedTableau)]
    html, file = (out / "argument.html").read_text("utf-8"), docx.Document(out / "argument.docx")
    assert "<script" not in html
    assert html.count('class="tableau') == len(wanted) > 0
    assert (out / "argument.tex").read_text("utf-8").count("begin{tabular}") == len(wanted)
    for own, table in zip(wanted, file.tables, strict=False):
        assert [cell.text for cell in table.rows[0].cells[1:]] == [x.name for x in own.columns]
    assert main(["solve", str(path), "--out", str(out)]) == 2
    assert "exists already" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX")
def test_the_latex_compiles(tmp_path):
    phonolearn.solve(phonolearn.example("final-devoicing"), out=tmp_path)
    command = ["xelatex", "-halt-on-error", "-interaction=batchmode", "argument.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "Missing character" not in Path(tmp_path, "argument.log").read_text("latin-1")


def test_word_shrinks_a_wide_table_and_its_letters_alike():
    names = ["*ComplexOnset", "NonFinality", "Head-Dep", "Rightmost", "Leftmost", "Max", "Dep"]
    header = ["/pataka/ → pa.ta.ka ~ pa.ta.ka.e", *names]
    (table,) = docx.Document(io.BytesIO(word.document([Table(header, [header])]))).tables
    for cell in table.rows[0].cells:
        size = cell.paragraphs[0].runs[0].font.size.pt
        assert word.TIMES * text_width(cell.text, size) + word.PADDING <= cell.width.pt + 1
    assert sum(cell.width.cm for cell in table.rows[0].cells) < word.PAGE + 0.1


@pytest.mark.skipif(not (shutil.which("xelatex") and shutil.which("pdftotext")), reason="needs TeX")
def test_latex_prints_a_table_header_once_wherever_its_heading_falls(tmp_path):
    sections = [
        [Heading("Words"), Table(["header"], [["cell"]] * rows), Heading("Lexicon")]
        for rows in range(14, 30)
    ]
    tables = [[*own, Table(["underlying"], [["form"]] * 2)] for own in sections]
    (tmp_path / "a.tex").write_text(latex.document([x for own in tables for x in own]), "utf-8")
    for command in ["xelatex", "-interaction=batchmode", "a.tex"], ["pdftotext", "a.pdf"]:
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    pages = (tmp_path / "a.txt").read_text("utf-8").split("\f")
    assert not any(re.match(r"\s*(underlying\s+Lexicon|header\s+Words)", page) for page in pages)
