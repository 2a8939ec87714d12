"""Tables as people type them, and how files and options combine."""

import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from typed_tables import CLEAN, TYPED, errors, heard

from phonolearn.errors import InputError
from phonolearn.io import candidates, source
from phonolearn.io.reading import read, read_leniently
from phonolearn.theories.dataset import Prior
from phonolearn.theories.metrical import Metrical

WORDS = "input,overt\nL L,10\nL H L,010\n"


def assert_clean(dataset):
    theory = dataset.theory
    assert (theory.constraints, theory.names) == (("NoCoda", "Max"), ("pát", "nan"))
    assert theory.overt == ["pá", "pát", "NA", "1e3"]
    assert theory.violations.tolist() == [[0, 1], [1, 0], [0, 2], [1, 0]]
    assert heard(dataset) == [("pát", "pá", 1), ("nan", "NA", 1)]


@pytest.mark.parametrize("name", TYPED)
def test_ways_of_typing_one_table(write, name):
    assert_clean(read(write(TYPED[name])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    assert_clean(read(write(CLEAN, encoding=encoding)))


def test_data_frame(write):
    assert_clean(read(pd.read_csv(write(CLEAN), keep_default_na=False)))
    assert_clean(read(pd.read_csv(write(CLEAN), keep_default_na=False, index_col="input")))


def test_data_frame_that_lost_its_forms_is_named(write):
    frame = pd.read_csv(write("input,overt\npa,pa\nna,NA\n"))
    problems = read(frame, fallback=read(write(CLEAN)).theory).problems
    assert "keep_default_na" in problems[0].remedy


def test_workbook_sheets_and_error_cells(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for name in ("good", "spoilt"):
        sheet = book.create_sheet(name)
        for row in CLEAN.splitlines():
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row.split(",")])
    sheet["B2"], sheet["D3"] = "#NAME?", "#DIV/0!"
    book.save(path)
    assert_clean(read(path))
    assert [problem.kind for problem in read(path).problems] == ["other-sheets"]
    assert errors(path, sheet="spoilt") == [("bad-form", 2), ("bad-violation", 3)]
    assert errors(path, sheet="God") == [("unknown-sheet", 0)]
    damaged = tmp_path / "damaged.xlsx"
    raw = path.read_bytes()
    at = raw.index(b"sheet2.xml") + 20
    damaged.write_bytes(raw[:at] + b"\xff" * 40 + raw[at + 40 :])
    assert errors(damaged) == [("bad-workbook", 0)]
    sheet["XFD1000000"] = 1
    book.save(path)
    assert errors(path) == [("too-large", 0)]


def test_quotes_in_tab_separated_files(write):
    dataset = read(write('input\tovert\tA\npa\t"pa\t1\n\t"p""a"\t0\n'))
    assert dataset.theory.overt == ['"pa', 'p"a']
    dataset = read(write('input\tovert\t"No\nCoda"\npa\tpa\t1\n'))
    assert (dataset.theory.constraints, dataset.theory.where(0).line) == (("No Coda",), 3)


@pytest.mark.parametrize(
    ("separator", "text", "value"),
    [(";", "1,200", 1.2), ("\t", "0,7", 0.7), ("\t", "1 200", 1200), (";", "1.200,5", 1200.5),
     (",", "70%", 0.7), (",", "1.200", 1.2), (",", "1E3", 1000)],
)  # fmt: skip
def test_numbers(write, separator, text, value):
    table = f"input|overt|frequency|A\na|b|{text}|0".replace("|", separator)
    assert read(write(table)).tokens == value


def test_every_error_is_found_in_one_pass(write):
    table = (
        'input,overt,frequency,A,B\npa,pa,"1,200",0,1\n,ba,-1,x,0\n,,3,1,0\n'
        "ta,ta,1,0,0,7\n,da,0,nan,1\npa,pha,0,1,1\n"
    )
    expected = [("bad-frequency", 2), ("bad-frequency", 3), ("bad-violation", 3), ("blank-form", 4)]
    expected += [("extra-cell", 5), ("bad-violation", 6), ("duplicate-tableau", 7)]
    assert errors(write(table)) == expected
    assert len(read_leniently(write(table)).problems) == len(expected)


@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [
        ("", "unknown-format", 0),
        ("Dear reader", "unknown-format", 0),
        ('input,overt,A\npa,"pa,1\nta,ta,0\n', "bad-quote", 2),
        ("input,overt,A,A\npa,pa,1,0\n", "duplicate-constraint", 1),
        ("input,overt,frequency,Count,A\npa,pa,1,1,0\n", "bad-heading", 1),
        ("input,overt,A\n", "no-candidates", 0),
        (WORDS, "no-theory", 0),
    ],
)
def test_named_faults(write, text, kind, line):
    assert errors(write(text)) == [(kind, line)]


def test_missing_file_has_a_suggestion(write):
    with pytest.raises(InputError, match=r"Did you mean 'data\.csv'"):
        read(write(CLEAN).with_name("dta.csv"))


def test_a_misspelt_heading_is_pointed_out(write):
    (problem,) = read(write(CLEAN.replace("frequency", "frequncy"))).problems
    assert (problem.severity, problem.remedy) == ("warning", "Did you mean 'frequency'?")


@pytest.mark.parametrize(("first", "second"), [(7, 7), (7, 0), ("", 7)])
def test_a_frequency_belongs_to_the_overt_form(write, first, second):
    table = f"input,overt,hidden,frequency,A\ni,ab,(a)b,{first},0\ni,b,b,3,1\ni,ab,(ab),{second},2"
    assert sorted(heard(read(write(table)))) == [("i", "ab", 7), ("i", "b", 3)]


def test_frequencies_of_parses_must_agree(write):
    table = "input,overt,hidden,frequency,A\ni,ab,(a)b,7,0\ni,ab,(ab),3,2"
    assert errors(write(table)) == [("frequencies-disagree", 3)]


def test_repeated_trials_are_pooled(write):
    dataset = read(write(CLEAN + "pát,pá,1,0,1\npát,pát,2,1,0\n"))
    assert dataset.theory.overt == ["pá", "pát", "NA", "1e3"]
    assert heard(dataset)[:2] == [("pát", "pá", 2), ("pát", "pát", 2)]


def test_rows_that_name_their_input_may_be_in_any_order(write):
    heading, *rows = CLEAN.splitlines()
    assert_clean(read(write("\n".join([heading, *rows[::2], *rows[1::2]]))))


def test_brackets_declared_hidden(write):
    path = write("input,output,frequency,A\nab,(a)b,2,0\n,(ab),3,1\n,(b)a,0,1")
    dataset = read(path, hidden="()")
    assert dataset.theory.overt == ["ab", "ab", "ba"]
    assert dataset.theory.hidden == ["(a)b", "(ab)", "(b)a"]
    assert heard(dataset) == [("ab", "ab", 5)]


def test_words_are_spelt_by_the_theory_and_pooled(write):
    words = "input,overt,class,foil\nL L,10,short,01\nL L,L1 L,short,L L1\nH H\nXYZ,1\n"
    dataset = read(write(words), theory="metrical")
    assert [word[:5] for word in dataset.observations] == [
        ("L L", "L1 L", 2, "short", "L L1"),
        ("XYZ", "1", 1, "", None),
    ]
    assert (dataset.unheard, dataset.observations[1].where.line) == (("H H",), 5)


def test_words_beside_tableaux(write):
    words = write("input,overt,frequency\npát,pát,4\n", "words.csv")
    dataset = read(words, write("input,overt,A\npát,pá,0\n,pát,1\nta,ta,0"))
    assert (heard(dataset), dataset.unheard) == ([("pát", "pát", 4)], ("ta",))
    assert errors(words, write(CLEAN)) == [("two-datasets", 0)]


def test_fallback_serves_only_words(write):
    theory = Metrical(["WSP", "Parse"])
    dataset = read(write("input\nL L\n"), fallback=theory, constraints=["WSP", "Parse"])
    assert (dataset.theory, dataset.unheard) == (theory, ("L L",))
    assert_clean(read(write(CLEAN), fallback=theory))


def test_morphemes_are_proposed_from_segmented_forms(write):
    tableaux = write("input,overt,A\nbed,bet,0\nbet,bet,0\nbeda,beda,0\nbeta,beta,0")
    dataset = read(tableaux, write("morphemes,overt\nbed,bet\nbed + PL,bed+a\n", "words.csv"))
    assert heard(dataset) == [("bed", "bet", 1), ("bed+PL", "beda", 1)]
    assert [parameter.values for parameter in dataset.theory.parameters] == [("d", "t")]
    novel = write("morpheme,underlying\nwug,bet\n", "novel.csv")
    assert list(read(novel, fallback=dataset.theory).theory.morphemes) == ["bed", "PL", "wug"]


@pytest.mark.parametrize(
    "option", [{"strata": 2}, {"theory": "serial"}, {"hidden": "()"}, {"sheet": "1"}]
)
def test_an_option_without_effect_is_an_error(write, option):
    assert errors(write(CLEAN), **option) == [("no-effect", 0)]


def test_unknown_and_conflicting_options(write):
    assert errors(write(WORDS), theory="metric") == [("unknown-theory", 0)]
    assert errors(write(CLEAN), hiden="()") == [("unknown-option", 0)]
    assert errors(write(CLEAN), theory="metrical") == [("two-theories", 0)]
    assert errors(write(CLEAN), constraints=["Mux"]) == [("unknown-constraint", 0)]


def test_rankings_and_priors_follow_the_chosen_constraints(write):
    files = [
        write("\t\t\tAll\tId(a,b)\tCoda\n\t\t\tA\tB\tC\npa\tpa\t1\t1\t2\t3\n"),
        write("\tA\tB\tC\nA\t\t1\nB\t\t\t1\nC\n", "apriori.txt"),
        write("A\t1\t9\nId(a,b)\t0\t4\n", "priors.txt"),
    ]
    assert read(*files).fixed == (("All", "Id(a,b)"), ("Id(a,b)", "Coda"))
    assert read(*files, constraints="Id(a,b), A").theory.violations.tolist() == [[2, 1]]
    dataset = read(*files, constraints=["C", "All"])
    assert (dataset.fixed, dataset.priors) == ((("All", "Coda"),), {"All": Prior(1, 4.5**0.5)})
    assert read(files[0], write("Constraint,Mu,Sigma\nA,1,9", "p.csv")).priors["All"] == (1, 9)
    assert errors(files[0], write("\tA\tB\nA\t\t1\nB\t1", "c.txt")) == [("fixed-cycle", 0)]


def test_a_folder_stands_for_its_data(write):
    write("These are my tableaux.", "README.txt")
    write("junk", "~$data.xlsx")
    dataset = read(write(CLEAN).parent)
    assert_clean(dataset)
    assert [problem.where.file[-10:] for problem in dataset.problems] == ["README.txt"]


@pytest.mark.parametrize(
    ("module", "limit"),
    [(source, "MOST_BYTES"), (candidates, "MOST_CANDIDATES"), (candidates, "MOST_CONSTRAINTS")],
)
def test_limits(write, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    assert errors(write(CLEAN))[0][0] == "too-large"


def test_reading_imports_nothing_heavy(write):
    script = (
        "import sys, phonolearn.data.options; assert 'numpy' not in sys.modules\n"
        "phonolearn.read(sys.argv[1]); assert not {'pandas', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, write(CLEAN)], check=True)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("ID", "1 2 3"), ("English", "cat cat dog"), ("class", "a b b"), ("frequency", "1 1 1")],
)
def test_a_column_before_input_and_output_does_not_make_a_theory(write, heading, cells):
    words = [("L L", "L1 L", 1), ("L L", "L L1", 1), ("L H", "L H1", 1)]
    rows = [f"{cell},{i},{o}" for cell, (i, o, _) in zip(cells.split(), words, strict=True)]
    path = write("\n".join([f"{heading},input,output", *rows]))
    assert heard(read(path, theory="metrical")) == words


def test_a_theory_table_may_list_many_inputs_under_each_setting(write):
    rows = [f"{edge},in{n},{edge}{n}" for edge in ("left", "right") for n in range(100)]
    (parameter,) = read(write("\n".join(["edge,input,output", *rows]))).theory.parameters
    assert parameter.values == ("left", "right")


def test_row_numbers_are_not_a_constraint(write):
    heading, *rows = CLEAN.splitlines()
    numbered = [f"No.,{heading}", *(f"{n},{row}" for n, row in enumerate(rows, 1))]
    dataset = read(write("\n".join(numbered)))
    assert_clean(dataset)
    assert [problem.message for problem in dataset.problems] == ["The column 'No.' is not used."]
    assert read(write(CLEAN.replace("Max", "ID"))).theory.constraints == ("NoCoda", "ID")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("morpheme,overt\ncat,10\n", "This has 'morpheme'. Did you mean 'morphemes'"),
        ("input,ouput\nL L,10\n", "Did you mean 'output'"),
        ("overt,hidden,frequency,A\npa,(pa),1,0\n", "needs a row of headings"),
        ("input,overt,times\nL L,10,3\n", "taken as constraints: 'times'"),
        ("morphemes,UR\ncat,L L\n", "column 'UR'.* morpheme and underlying"),
    ],
)
def test_a_wrong_heading_is_named(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text), theory="metrical")


def test_headings_may_be_spelled_out(write):
    spelled = "Underlying representation,Surface representation"
    assert_clean(read(write(CLEAN.replace("input,overt", spelled))))
