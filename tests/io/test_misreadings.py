"""Files that could be read wrongly without anyone noticing. All the data are invented."""

import datetime
import re
import subprocess
import zipfile
from shutil import which

import openpyxl
import pandas as pd
import pytest

import phonolearn
from phonolearn.errors import InputError
from phonolearn.io.source import Source

HEAD = "input,overt,frequency,NoCoda,Max"
BODY = "pat,pa,70,,1\n,pat,30,1,"
THEORY = """segments = "p t k b d g n l a i o"
[operations]
voicing = "{p,t,k} <-> {b,d,g}"
[constraints]
"*Voicé" = "{b,d,g} #"
Ident = { faithfulness = "{p,t,k} <-> {b,d,g}" }
"""


def file(text, encoding="utf-8"):
    return Source(f"file{hash(text)}", text.encode(encoding))


def read(*texts, **options):
    return phonolearn.read(*map(file, texts), **options)


def heard(dataset):
    return [word[:3] for word in dataset.observations]


def said(dataset, kind):
    return " ".join(str(problem) for problem in dataset.problems if problem.kind == kind)


def assert_codas(dataset, input="pat"):
    assert dataset.theory.constraints == ("NoCoda", "Max")
    assert dataset.theory.violations.tolist() == [[0, 1], [1, 0]]
    assert heard(dataset) == [(input, "pa", 70), (input, "pat", 30)]


@pytest.mark.parametrize("form", ["loβo", "ŋ", "łódź", "Ã©", "ə˥˩", "日本"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_as_it_is(form, encoding):
    dataset = phonolearn.read(file(f"input,overt,winner,A\nx,{form},☞,\n,y,,1", encoding))
    assert (heard(dataset), dataset.problems) == ([("x", form, 1)], ())


def test_other_encodings_are_doubted():
    dataset = phonolearn.read(file("input,overt,winner,A\nłódź,łuć,x,\n,y,,1", "cp1250"))
    assert re.search("line 2.*not saved as Unicode.*'³ódŸ'.*UTF-8", said(dataset, "not-unicode"))
    assert "\x81" in phonolearn.read(file(f"{HEAD}\n\x81,a,1", "latin-1")).inputs


@pytest.mark.parametrize("sign", "\u200b\u200c\u200d\u200e\u2060\xad\ufeff\ufe0f\u202a\u2009")
def test_invisible_signs_make_no_difference(sign):
    assert_codas(read(f"{HEAD}{sign}\npat,pa,70{sign},,1\npat{sign},pat,30,1,"))


def test_options_may_have_decomposed_accents():
    words, name = "input,overt\nlod,lot", "*Voice\u0301"
    for options in ({"fix": f"{name} >> Ident"}, {"bias": f"{name} >> Ident"}):
        assert phonolearn.learn(file(THEORY), file(words), seed=1, **options).best.success
    assert read(THEORY, words, constraints=name).theory.constraints == ("*Voicé",)
    table = "input,overt,frequency,A\npáta,páta,1,\n,pata,,1"
    for hidden, overt in (("a\u0301", "pta"), ("\u0301", "pata")):
        assert read(table, hidden=hidden).theory.overt[0] == overt
    result = phonolearn.learn(file(table), seed=1)
    assert phonolearn.predict(result, inputs="pa\u0301ta\u200b").predictions[0].overt == "páta"
    assert "páta" in result.latex(only="pa\u0301ta")


def test_look_alikes_are_pointed_out():
    dataset = read("input,overt,frequency,A\nga,ka,1,\n,a,,1\nɡa,ka,1,\n,a,,1")
    assert re.search(r"line 4.*g \(U\+0067\) and ɡ \(U\+0261\)", said(dataset, "near-names"))
    report = phonolearn.check(file("input,overt,A\nx,ga:,\n,ka,1"), file("input,overt\nx,gaː"))
    assert "U+02D0" in report.errors[0].remedy


@pytest.mark.parametrize(
    "name",
    ["token frequency", "Token.Freq", "No. of tokens", "CELEX count", "obs", "N", "Häufigkeit", ""],
)
def test_a_frequency_under_another_name(name):
    assert_codas(read(f"{HEAD.replace('frequency', name)}\n{BODY}"))


@pytest.mark.parametrize(("first", "second"), [(70, 30), (7, 3), (0.7, 0.3)])
def test_a_column_of_unknown_numbers_is_pointed_out(first, second):
    dataset = read(f"input,overt,speakers,NoCoda\npat,pa,{first},\n,pat,{second},1")
    assert "'speakers' was taken as a constraint" in said(dataset, "doubtful-column")


def test_two_counts_are_ambiguous():
    with pytest.raises(InputError, match="'type frequency' repeats"):
        read("input,overt,token frequency,type frequency,A\npat,pa,70,2,\n,pat,30,1,1")


WORKSHEETS = {
    "worked": f"{HEAD},H,eH,Z,P\npat,pa,70,,1,.5,.6,.87,.7\n,pat,30,1,,1.3,.26,.87,.3",
    "whole harmonies": f"{HEAD},Harmony\npat,pa,70,,1,1\n,pat,30,1,,2",
    "negative harmonies": f"{HEAD},H\npat,pa,70,,1,-1\n,pat,30,1,,0",
    "shares": f"{HEAD},observed %,Predicted freq\npat,pa,70,,1,70%,1\n,pat,30,1,,30%,#NUM!",
    "weights": ",,,NoCoda,Max,H,exp(-H)\n,,Weights:,2,1\npat,pa,70,,1,1,.4\n,pat,30,1,,2,.1",
    "priors beside": f"{HEAD},,constraint,weight,mu,sigma\n"
    "pat,pa,70,,1,,NoCoda,1,0,10\n,pat,30,1,,,Max,2,0,10",
    "priors in the heading": f"{HEAD},,mu,0\npat,pa,70,,1,,sigma,10\n,pat,30,1,",
    "priors below": f"{HEAD}\n{BODY}\n\n,mu,sigma\nNoCoda,0,10\nMax,0,10",
    "total": f"{HEAD}\n{BODY}\n,Total,100,1,1",
    "one prior below": f"{HEAD}\n{BODY}\nmu,0\nsigma,10",
    "rows of priors": f"{HEAD}\n,weights,,2,1\n,mu,,0,0\n,sigma,,10,10\n{BODY}\ntotal,,100",
}


@pytest.mark.parametrize("name", WORKSHEETS)
def test_calculations_are_passed_over_with_a_warning(name):
    assert_codas(dataset := read(WORKSHEETS[name]))
    assert "not used" in said(dataset, "worked")


def test_priors_above_tableaux_are_a_title():
    assert_codas(read(f"Constraint,mu,sigma\nNoCoda,0,10\n\n{HEAD}\n{BODY}"))


def test_labels_may_be_words():
    dataset = read(f"{HEAD},P\nmu,mu,1,,,.5\n,sum,,1,,.5\nsigma,sigma,2,,,.5\n,mu,1,,1,.5")
    assert heard(dataset) == [("mu", "mu", 1), ("sigma", "sigma", 2), ("sigma", "mu", 1)]


@pytest.mark.parametrize(
    ("table", "constraints"),
    [
        ("input,overt,frequency,H,P\npat,pa,1,,1\n,pat,,2,", ("H", "P")),
        ("input,overt,frequency,A,H\npat,pa,1,0,0\n,pat,,1,2", ("A", "H")),
        ("input,overt,P,Harmony\npat,☞ pa,,1\n,pat,1,", ("P", "Harmony")),
        ("input,overt,P,Z\npat,pa,,*\n,pat,*!,", ("P", "Z")),
        ("input,overt,frequency,G,H\npat,pa,1,,.5\n,pat,,1,", ("G", "H")),
        ("input,overt,frequency,Max-Freq,*P\npat,pa,1,,.5\n,pat,,1,", ("Max-Freq", "*P")),
    ],
)
def test_constraints_with_suspicious_names(table, constraints):
    assert read(table).theory.constraints == constraints


def test_glapl_weighs_its_tableaux():
    table = "input,lexeme,candidate,obs.prob,tab.prob,NoCoda,Max\n"
    assert_codas(read(f"{table}pat,p,pa,7,100,0,1\npat,p,pat,3,100,1,0"))
    with pytest.raises(InputError, match=r"line 3.*weight 10 here"):
        read(f"{table}pat,p,pa,7,100,0,1\npat,p,pat,3,10,1,0")


@pytest.mark.parametrize(
    "table",
    [
        "input,overt,A\npat,a. ☞ pa,\n,b. pat,*!",
        "input,overt,A\npat,☞(a) pa,\n,(b) pat,*!",
        "input,overt,A\npat,1) pat,*!\n,2) -> pa,",
        "input,overt,A\npat,pa ☜,\n,pat,*!",
        "input,overt,A\npat,pat,*!\n☞,pa,",
        "input,,overt,A\npat,a.,pat,*!\n,b. ☞,pa,",
        "input,overt,notes,A\npat,pa,☞,\n,pat,,*!",
        "input,overt,winner,count,A\npat,pa,x,,\n,pat,,,*!",
    ],
)
def test_a_winners_mark_is_found(table):
    dataset = read(table)
    assert (heard(dataset), sorted(dataset.theory.overt)) == ([("pat", "pa", 1)], ["pa", "pat"])


def test_dots_and_brackets_that_are_no_letters_stay():
    forms = ["a. pa", "a. pa. ta", "(a) b", "pat → pa"]
    assert read("input,overt,A\n" + "\n".join(f"x,{f},1" for f in forms)).theory.overt == forms


def test_doubtful_winners_are_named():
    with pytest.raises(InputError, match=r"line 2.*marked as the winner, but its frequency is 0"):
        read(f"{HEAD}\npat,☞ pa,0,,1\n,pat,1,1,")
    assert "☹" in said(read("input,overt,A\npat,☹ pat,1\n,☞ pa,"), "other-sign")
    forgotten = read(f"{HEAD}\n{BODY}\n/tak/,ta,,,1\n,tak,,1,")
    assert re.search(r"line 4: .* but not /tak/\.", said(forgotten, "no-winner"))


@pytest.mark.parametrize(
    ("counts", "tokens", "asks"),
    [((25, 25, 50), 100, True), ((1, 1, ""), 1, False), ((0.4, 0.4, 0.6), 1, False),
     ((0.25, 0.25, 0.5), 1, False), ((20, 30, 50), 100, False)],
)  # fmt: skip
def test_frequencies_on_several_parses(counts, tokens, asks):
    table = "input,overt,frequency,A\nx,(ab),{},1\n,(a)b,{},2\n,(ba),{},3".format(*counts)
    dataset = read(table, hidden="()")
    assert (dataset.tokens, "25 or 50 times" in said(dataset, "equal-parses")) == (tokens, asks)


@pytest.mark.parametrize(
    "headings",
    [
        ",,Freq,NoCoda,Max\n,,Freq,NoCoda,Max",
        ",,Winner,NoCoda,Max\n,,,NC,M",
        ",,,NoCoda,Max\n,,Freq,NC,M",
        "My data,,,NoCoda,Max\n,,,NC,M",
        "Input,Candidates,,NoCoda,Max\n,,,NC,M",
        "Input,Cand,Freq,NoCoda,Max\nInput,Cand,Freq,NC,M",
        "input,overt,frequency,Markedness,Markedness\n,,,NoCoda,Max",
        "input,overt,frequency,Constraints,\n,,,NoCoda,Max",
    ],
)
def test_two_rows_of_headings(headings):
    assert_codas(read(f"{headings}\n{BODY}"))


def test_names_under_groups_may_recur():
    dataset = read("input,overt,frequency,Max,,Dep,\n,,,V,C,V,C\npa,pa,1,,,,\n,p,,1")
    assert dataset.theory.constraints == ("Max V", "Max C", "Dep V", "Dep C")


def test_parses_after_an_arrow():
    dataset = read("input,overt,frequency,A\nx,ab \\-> (ab),1,\n,ab \\-> (a)b,,1\n,b,,2")
    assert (dataset.theory.overt, dataset.theory.hidden) == (
        ["ab", "ab", "b"],
        ["(ab)", "(a)b", ""],
    )
    words = read("input,overt\nL L,L1 L \\-> (L1 L)", theory="metrical")
    assert heard(words) == [("L L", "L1 L", 1)]


@pytest.mark.parametrize(
    "table",
    [
        "/pat/,,NoCoda,Max\npa,1,,*\npat,,*,\n/tak/,,NoCoda,Max\nta,1,,*\ntak,,*,",
        "/pat/,NoCoda,Max\n☞ a. pa,,*\nb. pat,*!,\n\n"
        "Tableau 2\n/tak/,MAX,NoCoda\n☞ a. ta,*,\nb. tak,,*",
        "Codas\n,Input: /pat/,NoCoda,Max\n☞,pa,,*\n,pat,*!,\n,/tak/\n☞,ta,,*\n,tak,*",
        "pat,count,NoCoda,Max\npa,1,,1\npat,0,1,\ntak,count,NoCoda,Max\nta,1,,1\ntak,0,1,",
    ],
)
def test_the_input_in_the_corner(table):
    dataset = read(table)
    assert [(i.strip("/"), o, n) for i, o, n in heard(dataset)] == [
        ("pat", "pa", 1),
        ("tak", "ta", 1),
    ]
    assert dataset.theory.constraints == ("NoCoda", "Max")
    assert dataset.theory.violations.tolist() == [[0, 1], [1, 0]] * 2


def test_corner_tableaux_need_the_same_constraints():
    with pytest.raises(InputError, match=r"line 4.*'dep', 'max'"):
        read("/pat/,NoCoda,Max\n☞ pa,,*\npat,*,\n/tak/,NoCoda,Dep\n☞ ta,,*")


def test_overt_forms_alone():
    assert read("overt\nL1 L\nLH1L", theory="metrical").inputs == ("L L", "L H L")
    assert heard(read("overt,count\nCV1 CVC,2", theory="stress-parameters")) == [
        ("CV CVC", "10", 2)
    ]
    assert heard(read("overt\npa", "input,overt,A\npat,pa,\n,pat,1")) == [("pat", "pa", 1)]
    with pytest.raises(InputError, match=r"line 2: \[010\] is given with no input"):
        read("overt\n010", theory="metrical")


@pytest.mark.parametrize(
    "word", ["river-PL,nag-i", "river=PL,nag=i", "river+PL,nag-i", "river‑PL,nag+i"]
)
def test_hyphens_divide_morphemes(word):
    dataset = read(THEORY, f"morphemes,overt\nriver,nak\n{word}")
    assert (heard(dataset)[1], [*dataset.theory.morphemes]) == (
        ("river+PL", "nagi", 1),
        ["river", "PL"],
    )
    result = phonolearn.learn(dataset, seed=1)
    assert phonolearn.predict(result, inputs="lod-PL").predictions[0].overt == "lodi"


def test_hyphens_that_do_not_divide():
    with pytest.raises(InputError, match=r"line 2.*not divided into the 2 morphemes"):
        read(THEORY, "morphemes,overt\nriver-PL,nagi")
    dataset = read(THEORY, "morphemes,overt\nice-cream,bok\nice-cream+PL,bok+i")
    assert [*dataset.theory.morphemes] == ["ice-cream", "PL"]
    listed = read(THEORY, "morphemes,overt\ngo-on,bok", "morpheme,underlying\ngo-on,bok")
    assert listed.inputs == ("go-on",)
    assert not phonolearn.check(file(THEORY), file("input,overt\nnag-i,nag-i")).errors


@pytest.mark.skipif(not which("praat"), reason="Praat is not installed")
@pytest.mark.parametrize("form", ["text", "short text", "binary"])
def test_a_collection_keeps_its_pairs(tmp_path, form):
    (script := tmp_path / "save.praat").write_text(
        "g = Create place assimilation grammar\nd = Create place assimilation distribution\n"
        f'selectObject: g, d\nSave as {form} file: "both"\n'
        f'n = Create NoCoda grammar\nselectObject: g, d, n\nSave as {form} file: "three"\n'
    )
    subprocess.run(["praat", "--run", script], check=True)
    dataset = phonolearn.read(tmp_path / "both")
    assert (len(dataset.theory.overt), dataset.tokens, dataset.problems) == (4, 200, ())
    with pytest.raises(InputError, match="2 grammars"):
        phonolearn.read(tmp_path / "three")


def test_serial_tableaux_are_not_fitted_as_parallel():
    def table(*pairs):
        return "input,output,probability,A\n" + "".join(f"{a},{b},0,{len(b)}\n" for a, b in pairs)

    steps = [("abc", "abc"), ("abc", "ab"), ("ab", "ab"), ("ab", "a"), ("a", "a")]
    with pytest.raises(InputError, match="serial"):
        read(table(*steps), "input,output,probability\nabc,a,1")
    assert read(table(*steps, ("abc", "a")), "input,output,probability\nabc,a,1").tokens == 1


def test_a_gen_may_list_its_candidates():
    con = "type:\tmarkedness\n*si\tsi\ntype:\tfaithfulness\nIdent\ts\tS\nMax\ti\t_\n"
    gen = "si\tsi,Si,s_\nSi\tSi\ns\ts\n"
    dataset = read(con, gen, "input,overt\nsi,Si")
    tableau = dataset.theory.step(dataset.theory.start("si"))
    assert (list(tableau.labels), tableau.violations.tolist()) == (
        ["si", "Si", "s"], [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    )  # fmt: skip
    assert phonolearn.learn(dataset, seed=1).best.success
    with pytest.raises(InputError, match="no candidates for /sis/"):
        phonolearn.learn(read(con, gen, "input,overt\nsis,Sis"))


@pytest.fixture
def workbook(tmp_path):
    def workbook(*, merge=(), xml=lambda text: text, **cells):
        book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
        for row in (HEAD.split(","), ["pat", "pa", 70, None, 1], [None, "pat", 30, 1]):
            book.active.append(row)
        for place, value in cells.items():
            book.active[place] = value
        for span in merge:
            book.active.merge_cells(span)
        book.save(path)
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name).decode() for name in archive.namelist()}
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in members.items():
                archive.writestr(name, xml(text) if "sheet1" in name else text)
        return phonolearn.read(path)

    return workbook


def stored(value):
    return lambda xml: re.sub("<v ?/>|<v></v>", f"<v>{value}</v>", xml)


def test_a_formula_needs_its_value(workbook):
    assert_codas(workbook(C2="=35*2", xml=stored(70)))
    assert_codas(workbook(F1="H", F2="=E2*2", F3="=D3*3"))
    for cells in ({}, {"xml": stored(0)}):
        with pytest.raises(InputError, match="line 2: The cell C2 holds a formula"):
            workbook(C2="=35*2", **cells)
    with pytest.raises(InputError, match="cell E3 holds a formula"):
        workbook(E3="=1")


def test_dates_are_not_forms(workbook):
    date = datetime.date(2026, 3, 1)
    assert_codas(workbook(F1="notes", F2=date))
    with pytest.raises(InputError, match="line 2: The cell B2 holds a date"):
        workbook(B2=date)
    with pytest.raises(InputError, match="cell B2 holds a date"):
        phonolearn.read(file(THEORY), pd.DataFrame({"morpheme": ["x"], "underlying": [date]}))


def test_mixed_decimal_signs(workbook):
    assert workbook(C2=1.125, C3="12,5").tokens == 13.625
    with pytest.raises(InputError, match=r"'1\.500'.*could be 1500"):
        workbook(C2="1.500", C3="12,5")
    for row in ("\t1.500\t\n\tb\t12,5", ";1,500;\n;b;12.5"):
        with pytest.raises(InputError, match="could be 1500"):
            read(f"input|overt|count|A\nx|a{row}".replace("|", row[0]))


def test_a_sheets_claimed_size_is_not_trusted(workbook):
    def claiming(span):
        return lambda xml: re.sub('dimension ref="[^"]*"', f'dimension ref="{span}"', xml)

    assert_codas(workbook(xml=claiming("A1:XFD1048576")))
    assert_codas(workbook(xml=claiming("A1:B2")))
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        workbook(XFD1000000=1, xml=claiming("A1:E3"))


def test_a_cell_merged_downwards_holds_for_all_its_rows(workbook):
    dataset = workbook(F1="Onset", F2="*", merge=["A2:A3", "F2:F3"])
    assert dataset.theory.violations.tolist() == [[0, 1, 1], [1, 0, 1]]


def test_a_result_remembers_how_its_files_were_read(tmp_path):
    table = "input,overt,frequency,A,B,C\npata,(páta),1,,1,\n,(pá)ta,,,,1\n,(patá),,1,,"
    frame = pd.DataFrame(
        [row.split(",") for row in table.split("\n")[1:]], columns=table.split("\n")[0].split(",")
    )
    for source in (file(table), frame):
        result = phonolearn.learn(source, hidden="()", constraints="A, B", test=source, seed=1)
        result.save(tmp_path, overwrite=True)
        for evaluation in (result.best.test, phonolearn.predict(tmp_path, source)):
            assert [(p.overt, p.predicted) for p in evaluation.predictions] == [("páta", 1)]
    assert phonolearn.predict(tmp_path, file("input,overt\npata,páta")).accuracy == 1


def test_the_grammar_tools_priors():
    for mu in (-10, 10):
        assert read(f"{HEAD}\n{BODY}", f"Max\t{mu}\t8").priors == {"Max": (10, 2)}
    headed = read(f"{HEAD}\n{BODY}", "Constraint,Mu,Sigma\nMax,-10,8")
    assert "below 0" in phonolearn.learn(headed, learner="maxent").best.notes[0]


def tools_weights(path):
    return [float(w) for w in re.findall(r"sigma\^2=.*\)\t(\S+)", path.read_text())]


def test_the_grammar_tools_runs_are_reproduced(shared):
    tool, answers = shared / "files/maxent_grammar_tool", shared / "files/answers"
    # The published run had other counts than the file, and one violation fewer.
    tableaux = (tool / "Simple_Lexical_RIP.txt").read_text()
    tableaux = (
        tableaux.replace("1000", "504")
        .replace("400", "246")
        .replace("1\n\t(L 'L)\t246", "\n\t(L 'L)\t246")
    )
    run = phonolearn.learn(
        file(tableaux), tool / "Simple_Lexical_RIP_priors.txt", learner="maxent"
    ).best
    expected = tools_weights(answers / "Simple_Lexical_RIP_OUT.txt")
    assert run.grammar.values.tolist() == pytest.approx(expected, abs=0.001)
    # Two of these weights lie along a ridge, on which the Tool stops a little short.
    run = phonolearn.learn(*tool.glob("russian*"), learner="maxent", sigma=(1e5 / 2) ** 0.5).best
    assert run.grammar.values.tolist() == pytest.approx(
        tools_weights(*answers.glob("russian*")), abs=0.003
    )


@pytest.mark.parametrize(
    ("pattern", "constraints", "inputs", "tokens"),
    [
        ("otsoft/Mod_Gk*", 8, 7, 7),
        ("otsoft/C_Skt*", 17, 117, 118),
        ("glapl/*", 15, 100, 100),
        ("textbook_layout/*", 4, 4, 4),
        ("hidden_structure_suite/esi*", 4, 20, 20),
    ],
)
def test_real_files_are_learned(shared, pattern, constraints, inputs, tokens):
    result = phonolearn.learn(*(shared / "files").glob(pattern), seed=1)
    dataset = result.dataset
    assert (len(dataset.theory.constraints), len(dataset.inputs), dataset.tokens) == (
        constraints, inputs, tokens,
    )  # fmt: skip
    assert result.best.success


@pytest.mark.parametrize("between", ["\n", "\t"])
def test_two_words_in_one_cell_are_not_run_together(between):
    with pytest.raises(InputError, match=r"line 3: .*a line break or a tab"):
        phonolearn.read(file(f'word,frequency\nˈmana,1\n"ˈpata{between}kami",2'), theory="metrical")
