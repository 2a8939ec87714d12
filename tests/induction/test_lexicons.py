"""`induce` on tables with inflection classes, exceptions, typos and gaps."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented_lexicons import (
    DECLENSIONS,
    damaged,
    declensions,
    harmony,
    invented_stems,
    suppletion,
    table,
)

import phonolearn
from phonolearn import InputError
from phonolearn.cli import main
from phonolearn.induction.proportions import proportion, shared_start
from phonolearn.io.paradigms import read_paradigms

VOWELS = bytes(chr(n) in "aeiou" for n in range(256))


def blanks(analysis):
    return {own[:2]: own for own in analysis.cells if own.observed is None}


def test_classes_a_rule_and_typos_are_told_apart(tmp_path, capsys):
    whole, stems, classes = declensions(rng := np.random.default_rng(0), 250)
    heard, typos, hidden = damaged(rng, whole, 10, 60)
    heard.to_csv(path := tmp_path / "nouns.csv", index=False)
    assert main(["induce", str(path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["ranking"] == ["*FinalVoice", "Ident(voice)"]
    assert [(x["underlying"], x["class"] - 1) for x in found["stems"]] == [
        *zip(stems, classes, strict=True)
    ]
    assert [x["suffix"] for x in found["affixes"]] == [x for own in DECLENSIONS for x in own]
    assert found["conditions"] == []
    cells = {(x["lexeme"], x["column"]): x for x in found["cells"]}
    assert {cell for cell, own in cells.items() if own["listed"]} == typos
    assert {cell: cells[cell]["predicted"] for cell in hidden} == hidden


def test_a_suppletive_suffix_gets_its_condition_and_saved_files_keep_the_classes(tmp_path):
    analysis = phonolearn.induce(suppletion(np.random.default_rng(1), 30)[0], out=tmp_path)
    shapes = {shape: [*classes] for (shape,), classes in analysis.conditions}
    suffixes = {x.inflection_class: x.suffix for x in analysis.affixes if x.column == "gen"}
    assert [suffixes[n] for n in shapes["the last segment is a consonant"]] == ["uni"]
    assert len(shapes) == len(suffixes) == 2
    assert "the last segment is a consonant" in (tmp_path / "report/argument.html").read_text(
        "utf-8"
    )
    assert phonolearn.solve(tmp_path).consistent
    (number,) = shapes["the last segment is a consonant"]
    said = phonolearn.predict(tmp_path, heard=f"wug+GEN.{number}=mulatuni").predictions
    assert {own.overt for own in said} == {"mulat", "mulatuni", "mulatmo"}


def test_a_few_lexemes_against_a_rule_are_listed_and_their_blanks_follow_them():
    whole, _ = harmony(np.random.default_rng(2), 250)
    odd = {"saat": "dat", "rɯl": "gen", "hal": "pl"}
    rows = [
        {"lexeme": x, "nom": x, "gen": x + "in", "dat": x + "e", "pl": x + "ler"} | {odd[x]: ""}
        for x in odd
    ]
    analysis = phonolearn.induce(pd.concat([whole, pd.DataFrame(rows)]))
    assert analysis.classes == 1
    assert {own.lexeme for own in analysis.listed} == {*odd}
    assert [(x.predicted, x.listed) for x in blanks(analysis).values()] == [
        ("saate", True),
        ("rɯlin", True),
        ("haller", True),
    ]


def test_a_blank_that_the_row_does_not_settle_gets_the_lexicons_odds():
    stems = invented_stems(rng := np.random.default_rng(3), 600, [*"ptkmnl"])
    rare = rng.random(len(stems)) < 0.3
    words = [[x, x + ("ora" if own else "es")] for x, own in zip(stems, rare, strict=True)]
    heard = table(stems, words)
    heard.loc[:99, "gen"] = ""
    chances = [
        sum(p for form, p in x.likely if form.endswith("ora"))
        for x in blanks(phonolearn.induce(heard)).values()
    ]
    assert abs(np.mean(chances) - 0.3) < 3 * np.sqrt(0.3 * 0.7 / 500)
    assert np.std(chances) < 0.15


def test_a_changed_vowel_is_carried_over_to_a_new_word():
    rule = proportion(b"hand", b"hende", VOWELS)
    assert [rule.applied(x, VOWELS) for x in (b"forslag", b"hund")] == [b"forslege", None]


@given(*[st.text("ptkai", min_size=1, max_size=9).map(str.encode)] * 2)
def test_a_proportion_gives_back_the_form_that_it_came_from(one, other):
    assert proportion(one, other, VOWELS).applied(one, VOWELS) == other
    size = max(n for n in range(min(len(one), len(other)) + 1) if one[:n] == other[:n])
    assert shared_start(one, other) == size


def test_nouns_get_no_tenses_and_a_second_form_is_named(write):
    stems = invented_stems(np.random.default_rng(4), 8, ["n", "l"])
    rows = [f"{x}\t{x}\tN;SG\n{x}\t{x}i\tN;PL\n" for x in stems[:4]]
    rows += [f"{x}\t{x}a\tV;PRS\n{x}\t{x}ot\tV;PST\n" for x in stems[4:]]
    analysis = phonolearn.induce(write("\n".join([*rows, f"{stems[0]}\t{stems[0]}u\tN;PL"])))
    assert {own.predicted for own in blanks(analysis).values()} == {None}
    assert [(x.kind, x.where.line) for x in analysis.paradigms.problems] == [("variants", 25)]


def wordlist(folder, heard, extra, language="xx"):
    """`extra` is the column that says what Parameter_ID does not."""
    from pycldf import Wordlist

    dataset = Wordlist.in_dir(folder)
    dataset.add_columns("FormTable", *extra)
    rows = heard.melt("lexeme", var_name="cell", value_name="form").itertuples()
    forms = [
        {"ID": str(n), "Language_ID": language[n % 2], "Form": form.upper(), "Segments": [*form]}
        | {"Parameter_ID": cell if "Lexeme" in extra else lexeme, "Lexeme": lexeme, "Cell": cell}
        for n, lexeme, cell, form in rows
    ]
    return dataset.write(FormTable=forms)


@pytest.mark.parametrize("extra", ["Lexeme", "Cell"])
def test_a_cldf_wordlist_is_the_same_data(tmp_path, extra):
    heard = suppletion(np.random.default_rng(5), 6)[0]
    metadata = wordlist(tmp_path, heard, [extra])
    for path in (tmp_path, metadata, tmp_path / "forms.csv"):
        forms = read_paradigms([path]).forms
        assert {k: v.replace(" ", "") for k, v in forms.items()} == read_paradigms([heard]).forms
    assert {x.predicted for x in phonolearn.induce(metadata).cells} == {*forms.values()}


def test_a_cldf_wordlist_that_is_no_table_of_paradigms_is_refused(tmp_path):
    heard = suppletion(np.random.default_rng(5), 6)[0]
    with pytest.raises(InputError, match="which forms belong to one paradigm"):
        read_paradigms([wordlist(tmp_path / "a", heard, [])])
    with pytest.raises(InputError, match="2 languages"):
        read_paradigms([metadata := wordlist(tmp_path / "b", heard, ["Cell"], "xy")])
    (tmp_path / "b/forms.csv").unlink()
    with pytest.raises(InputError, match="cannot be read as a CLDF"):
        read_paradigms([metadata])
    metadata.write_text(metadata.read_text("utf-8").replace('"forms.csv"', '"none://forms.csv"'))
    with pytest.raises(InputError, match="only local files"):
        read_paradigms([metadata])
