import csv
from collections import Counter

import pytest

import phonolearn
from phonolearn import InputError, Metrical
from phonolearn.examples.stress_languages import LANGUAGES, WORDS, stress_language, stress_tableaux


def test_the_published_counts():
    tableaux = stress_tableaux()
    assert (len(WORDS), len(tableaux.overt), len(set(tableaux.overt))) == (62, 15_344, 3_824)
    assert tableaux.violations.max() < 32  # which generating the languages relies on


def test_marks_for_a_chosen_subset():
    theory = Metrical(["AFR", "WSP", "FootBin", "Main-L"])
    tableau = theory.step(theory.start("LHLH"))
    assert tableau.violations[tableau.labels.index("(L2) H (L1 H)")].tolist() == [3, 2, 1, 2]


@pytest.mark.parametrize("typed", ["L H1 L", "[L-H1-L]", "010", "l.h1.l", "L0 H1 L0"])
def test_overt_forms_may_be_typed_in_several_ways(typed):
    assert Metrical().spell("|L-H-L|", typed) == "L H1 L"


@pytest.mark.parametrize(
    ("word", "message"), [("LXL", "light and heavy"), ("L" * 11, "limit is 10")]
)
def test_bad_words(word, message):
    with pytest.raises(InputError, match=message):
        Metrical().start(word)


def test_the_generator_equals_the_suites_file(shared):
    theirs = phonolearn.read(shared / "files/suite/sample_files/TS2000Grammar_secondary.txt").theory

    def candidates(tableaux):
        return Counter(
            (Metrical().spell(input, overt), *marks)
            for t, input in enumerate(tableaux.inputs)
            for overt, marks in zip(
                tableaux.step(t).successors, tableaux.step(t).violations.tolist(), strict=True
            )
        )

    assert candidates(theirs) == candidates(stress_tableaux())


def test_the_languages_equal_the_published_ones(shared):
    with (shared / "data/ts124-forms.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    published = {(int(r["language"]), Metrical().spell(r["input"], r["overt"])) for r in rows}
    assert published == {(n, o.overt) for n in LANGUAGES for o in stress_language(n).observations}
