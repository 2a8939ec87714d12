"""Where the words allow several analyses, `induce` gives the one that a phonologist would."""

import numpy as np
import pandas as pd
import pytest
from problem_sets import PROCESSES, problem_set

import phonolearn

STEMS = ["nag", "bok", "sud", "rib", "mat", "dap", "gal", "tun", "lud"]


def induced(rows):
    words = [row.split() for row in rows.split(",")]
    table = pd.DataFrame(words, columns=[f"c{n}" for n in range(len(words[0]))])
    table.insert(0, "lexeme", [f"w{n}" for n in range(len(words))])
    analysis = phonolearn.induce(table, seed=1)
    assert not analysis.listed
    return " ".join(own.underlying for own in analysis.stems), analysis


def test_a_glottal_comes_from_an_oral_consonant():
    stems, _ = induced(
        "meh mesa, tuh tusa, palih palisa, kon kona, rat rata, nomeh nomesa, pil pila"
    )
    assert stems == "mes tus palis kon rat nomes pil"


def test_a_vowel_that_can_be_predicted_is_inserted():
    stems, analysis = induced(
        "taknə takna taknəmi, selpə selpa selpəmi, ruskə ruska ruskəmi, mində minda mindəmi,"
        "kolmə kolma kolməmi, partə parta partəmi, dal dala dalmi, sut suta sutmi, nok noka nokmi"
    )
    assert stems == "takn selp rusk mind kolm part dal sut nok"
    assert "Dep" in analysis.ranking


def test_stress_that_moves_is_assigned_and_stress_that_stays_is_stored():
    stems, analysis = induced(
        "páta patámi patakúnu, kúlo kulómi kulokúnu, tanéki tanekími tanekikúnu,"
        "síru sirúmi sirukúnu, moláku molakúmi molakukúnu, né némi nekúnu"
    )
    assert (stems, analysis.ranking[0]) == ("pata kulo taneki siru molaku ne", "StressPenult")
    stems, _ = induced("páta pátami, kúlo kúlomi, tánek tánekmi, síru sírumi, mól mólmi, né némi")
    assert stems == "páta kúlo tánek síru mól né"


def test_affixes_that_sound_alike_may_differ_underneath():
    stems, analysis = induced(
        "bak bek baka, lot løt lota, mus mys musa, pin pin pina, tal tel tala, dum dym duma,"
        "kes kes kesa, ron røn rona, sarup saryp sarupa"
    )
    assert stems == "bak lot mus pin tal dum kes ron sarup"
    assert [own.suffix for own in analysis.affixes] == ["", "i", "a"]


def test_a_consonant_can_become_the_same_as_its_neighbour():
    stems, analysis = induced(
        "mat mata makku mallo massi, net neta nekku nello nessi, rut ruta rukku rullo russi,"
        "pot pota pokku pollo possi, lit lita likku lillo lissi, dat data dakku dallo dassi,"
        "bul bula bulku bullo bulsi, ti tia tiku tilo tisi, pano panoa panoku panolo panosi,"
        "som soma somku somlo somsi, kar kara karku karlo karsi, dip dipa dipku diplo dipsi"
    )
    assert stems == "mat net rut pot lit dat bul ti pano som kar dip"
    assert any(name.startswith("Agree(all)") for name in analysis.ranking)


def test_rules_apply_in_the_direction_that_they_name():
    def applied(name, form):
        word = [(x, None) for x in form]
        for rule in PROCESSES[name]:
            word = rule.applied(word)
        return "".join(x for x, _ in word)

    assert applied("height harmony", "ketiru") == "ketero"
    assert applied("tone doubling", "kátiru") == "kátíru"
    assert applied("epenthesis in clusters", "takn") == "takin"


@pytest.mark.parametrize("seed", range(6))
def test_the_words_of_ordered_rules_are_all_derived(seed):
    table = problem_set(np.random.default_rng(seed), 2).table
    assert not phonolearn.induce(table, seed=1).listed


def test_a_reduced_vowel_is_the_one_that_is_heard_under_stress():
    stems, _ = induced(
        "pálək pəlíku pələkáni, tómən təménu təmənáni, kírəs kərósu kərəsáni,"
        "súnət sənátu sənətáni,"
        "mékəl məkúlu məkəláni, rátəm rətómu rətəmáni, lípən ləpánu ləpənáni"
    )
    assert stems == "palik tomen kiros sunat mekul ratom lipan"


def test_a_constraint_that_one_lexeme_needs_is_called_doubtful():
    rows = (
        "nak nagi, bok boki, sut sudi, mat mati, rip ribi, dap dapi, gal gali, tun tuni, lut ludi"
    )
    assert not induced(rows)[1].doubtful
    _, analysis = induced(rows + ", sel seli, ker keri, muler muleri, tuɾil tuɾeli, saɾel saɾeli")
    assert [*analysis.doubtful.values()] == [("w12",)]
    assert [*analysis.doubtful] == [own["constraint"] for own in analysis.to_json()["doubtful"]]


def test_a_blank_may_get_a_segment_that_no_word_has(tmp_path):
    rows = "ta anda, tuli anduli, temo andemo, kes aŋges, kuna aŋguna, kilo aŋgilo, ula anula,"
    rows += "ima anima"
    table = pd.DataFrame([x.split() for x in rows.split(",")] + [["pesu", ""]], columns=["a", "b"])
    table.insert(0, "lexeme", [f"w{n}" for n in range(len(table))])
    analysis = phonolearn.induce(table, seed=1, out=tmp_path)
    assert (analysis.cells[-1].predicted, analysis.listed) == ("ambesu", [])
    assert (
        phonolearn.predict(tmp_path, inputs=analysis.dataset.unheard[0]).predictions[0].overt
        == "ambesu"
    )
    assert "b" not in phonolearn.induce(table[:-1], seed=1).description["inventory"]


def test_a_word_from_another_row_is_listed_and_leaves_no_trace():
    rows = [[x[:-1] + y, x + "i", x + "anu"] for x, y in zip(STEMS, "kktptplnt", strict=True)]
    rows[2][1] = "telom"
    table = pd.DataFrame(rows, columns=["a", "b", "c"])
    table.insert(0, "lexeme", STEMS)
    analysis = phonolearn.induce(table, seed=1)
    assert [own.observed for own in analysis.listed] == ["telom"]
    assert analysis.ranking == ("*FinalVoice", "Ident(voice)")
    assert len(analysis.description["operations"]) == 1
