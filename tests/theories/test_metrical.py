import csv
from collections import Counter

import pytest
from prosodies import metrical_parses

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
    ("word", "message"), [("LXL", "light and heavy"), ("pst", "no vowel"), ("paXa", "symbol 'X'")]
)
def test_bad_words(word, message):
    with pytest.raises(InputError, match=message):
        Metrical().start(word)


def test_the_generator_equals_the_suites_file(shared):
    theirs = phonolearn.read(shared / "files/suite/sample_files/TS2000Grammar_secondary.txt").theory
    spell = Metrical().spell

    def candidates(tableaux):
        return Counter(
            (spell(input, overt), *marks)
            for t, input in enumerate(tableaux.inputs)
            for overt, marks in zip(
                tableaux.step(t).successors, tableaux.step(t).violations.tolist(), strict=True
            )
        )

    assert candidates(theirs) == candidates(stress_tableaux())


def test_the_languages_equal_the_published_ones(shared):
    with (shared / "data/ts124-forms.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    spell = Metrical().spell
    published = {(int(r["language"]), spell(r["input"], r["overt"])) for r in rows}
    assert published == {(n, o.overt) for n in LANGUAGES for o in stress_language(n).observations}


@pytest.mark.parametrize("shape", ["H", "L H", "H L L", "L H H L", "H L L H L"])
def test_the_candidates_equal_a_plain_enumeration(shape):
    parses = list(metrical_parses([weight == "H" for weight in shape.split()]))
    theory = Metrical(list(parses[0][2]))
    tableau = theory.step(theory.start(shape))
    overt = (
        " ".join(f"{w}{n or ''}" for w, n in zip(shape.split(), s, strict=True)) for s, *_ in parses
    )
    expected = Counter((x, *marks.values()) for x, (*_, marks) in zip(overt, parses, strict=True))
    rows = zip(tableau.successors, tableau.violations.tolist(), strict=True)
    assert Counter((x, *marks) for x, marks in rows) == expected


@pytest.mark.parametrize(
    ("word", "shape", "without_codas"),
    [
        ("pataka", "L L L", "L L L"),
        ("paːtanka", "H H L", "H L L"),
        ("patraktla", "L H L", "L L L"),
        ("pat.ra", "H L", "L L"),
        ("atːaa", "H H", "L H"),
        ("kaɪkaikai̯ka͡u", "H L L H H", "H L L H H"),
        ("bʌtn̩", "L L", "L L"),
    ],
)
def test_a_word_has_the_shape_of_its_syllables(word, shape, without_codas):
    assert (Metrical().shape(word), Metrical(weight="vowels").shape(word)) == (shape, without_codas)


LATIN = ["aˈmiːkus", "ˈdominus", "keˈleste", "ˈpatria", "ˈtenebra", "ˈmensa", "reˈfektus", "ˈkaput"]


@pytest.mark.parametrize("learner", ["edl-plus", "maxent", "gla"])
def test_stress_is_learned_from_real_words(write, tmp_path, learner):
    words = write("\n".join(["word", *LATIN]))
    result = phonolearn.learn(words, theory="metrical", learner=learner, seed=1)
    assert result.best.success
    assert [word.overt for word in result.dataset.observations] == LATIN
    result.save(tmp_path / "out")
    said = phonolearn.predict(tmp_path / "out", inputs=["magister"]).predictions[0]
    assert (said.overt, said.hidden.replace("(", "").replace(")", "")) == (
        "maˈgister",
        "ma.ˈgis.ter",
    )


def test_whether_codas_count_is_the_users_choice(write):
    words = write("\n".join(["overt", *LATIN]))
    assert phonolearn.solve(words, theory="metrical").consistent
    assert not phonolearn.solve(words, theory="metrical", weight="vowels").consistent


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("overt\npatˈra\nˈka.ta", [("pat.ra", "patˈra"), ("ka.ta", "ˈka.ta")]),
        ("overt\npatˈra\n'kata", [("patra", "paˈtra"), ("kata", "ˈkata")]),
        ("overt\nkaˈɪn\ntak", [("ka.ɪn", "kaˈɪn"), ("tak", "ˈtak")]),
        ("input,overt\npatra,ˈpat.ra", [("pat.ra", "ˈpat.ra")]),
        ("word,ipa,stress\ndrawing,dɹɔɪŋ,10\nboy,bɔɪ,1", [("dɹɔ.ɪŋ", "ˈdɹɔ.ɪŋ"), ("bɔɪ", "ˈbɔɪ")]),
    ],
)
def test_dots_marks_and_digits(write, table, expected):
    dataset = phonolearn.read(write(table), theory="metrical")
    assert [word[:2] for word in dataset.observations] == expected
    assert not phonolearn.check(dataset).errors


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("ipa,stress\npataka,10", "line 2: 'pataka' has 3 syllables.*drops the first 0"),
        ("input,overt\npata,ˈpaka", r"line 2: \[ˈpaka\] is not /pata/ with stress marks"),
    ],
)
def test_a_word_that_does_not_fit_its_stress_is_refused(write, table, message):
    with pytest.raises(InputError, match=message):
        phonolearn.learn(write(table), theory="metrical")


@pytest.mark.parametrize("learner", ["edl-plus", "maxent"])
def test_a_word_with_two_main_stresses_is_named_and_counts_as_wrong(write, learner):
    words = write("overt\nˈpata\nˈkaˈta\nˈtalika\nˈmanu")
    result = phonolearn.learn(words, theory="metrical", learner=learner, seed=1)
    assert [(p.kind, p.where.line) for p in result.problems] == [("no-parse", 3)]
    assert (result.best.success, round(result.best.accuracy, 2)) == (False, 0.75)


def test_long_words_need_no_list(write):
    words = ["ˈpata", "ˈpataˌkala", "ˈpataka", "ˈpataˌkalana", "ˈpata" + "ˌkala" * 7 + "na"]
    result = phonolearn.learn(write("\n".join(["overt", *words])), theory="metrical", seed=1)
    said = phonolearn.predict(result, inputs=["tiki" * 15]).predictions[0]
    assert (result.best.success, said.overt) == (True, "ˈtiki" + "ˌtiki" * 14)


def test_the_users_own_constraints_and_lexical_accents(write):
    theory = 'theory = "metrical"\nstandard = ["Max(accent)", "*Secondary", "Leftmost"]\n'
    theory += '[constraints]\nFinal = "σ[-stress] #"\n'
    rows = ["a+SG,ˈpat+a", "a+PL,paˈt+i", "b+SG,ˈkul+a", "b+PL,ˈkul+i"]
    words = write("\n".join(["morphemes,overt", *rows]), "words.csv")
    solution = phonolearn.solve(write(theory, "theory.toml"), words)
    assert solution.grammar.lexicon == {"a": "pat", "SG": "a", "PL": "ˈi", "b": "kˈul"}


def test_the_constraints_cannot_see_segments():
    with pytest.raises(InputError, match="only light and heavy"):
        Metrical(["Onset"])
