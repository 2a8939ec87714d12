"""Theory files, the Suite's CON and GEN, lexicon tables, and proposed underlying forms."""

from itertools import permutations

import pytest
from oracles import produce

import phonolearn
from phonolearn import InputError, Metrical, Observation, Phonology
from phonolearn.analysis.screening import screen
from phonolearn.theories.alternants import propose

THEORY = """# A comment
segments = "t d s z k a i ə"

[features]
voice = { "+" = "d z", "-" = "t s" }

[operations]
voicing = "{t,s} <-> {d,z}"

[constraints]
"*Final" = { markedness = "[+voice] #" }
Ident = { ident = "voice" }
"""
WORDS = "morphemes,overt\ncat,kat\ncat+PL,kad+i\n"
CON = (
    "type:\tmarkedness\n*Ti\t[td][iI]\n\n*VV\t[iaIA][iaIA]\ntype:\tfaithfulness\n"
    "Max\ti,a\t_,_\nIdent\tt,k\tc,c\ntype:\tserialMarkedness\nSM(*Ti, *VV)\t*Ti,*VV\n"
)
GEN = "function:\tpalatalization\nt\tc\n\nt\tch\nfunction:\tdeletion\ni\t_\na\t_\n"


@pytest.fixture
def read(tmp_path):
    def read(*texts, **options):
        paths = [tmp_path / f"file{n}" for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return phonolearn.read(*paths, **options)

    return read


def slots(dataset):
    return {name: morpheme.slots for name, morpheme in dataset.theory.morphemes.items()}


def test_one_file_drives_three_frameworks(read):
    assert read(THEORY).theory.title == "parallel OT"
    assert read(THEORY, theory="serial").theory.title == "Harmonic Serialism"
    assert len(read(THEORY, theory="stratal", strata=3).theory.strata) == 3
    assert read(THEORY, constraints=("Ident",)).theory.constraints == ("Ident",)


def test_fixed_rankings_and_a_built_in_theory(read):
    text = 'theory = "metrical"\nconstraints = ["WSP", "Parse", "AFL"]\n'
    dataset = read(text + 'fixed = ["AFL >> WSP ≫ Parse"]')
    assert dataset.theory.constraints == ("WSP", "Parse", "AFL")
    assert set(dataset.fixed) == {("AFL", "WSP"), ("WSP", "Parse")}
    assert read(text + 'fixed = "AFL, WSP >> Parse"').fixed == (("WSP", "Parse"), ("AFL", "Parse"))


def test_a_letter_that_only_looks_like_a_segment_is_pointed_out(read):
    with pytest.raises(InputError, match=r"line 2: Unknown segment 'ǝ'.* looks like 'ə'"):
        read(THEORY, "morphemes,overt\ncat,kǝt\n")


@pytest.mark.parametrize(
    "lexicon",
    [
        '[lexicon]\ncat = "ka{t,d}"\nPL = ["i", "∅"]\n',
        'morpheme,underlying\ncat,"ka{t,d}"\nPL,/i/\nPL,∅\n',
        "Morpheme;UR\ncat;ka{t, d}\nPL;i\n;∅\n",
    ],
)
def test_a_lexicon_lists_or_describes_forms(read, lexicon):
    assert slots(read(THEORY, lexicon, WORDS)) == {"cat": (("ka",), ("t", "d")), "PL": (("i", ""),)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("segments", "segmnts", "line 2: Unknown key 'segmnts'. Did you mean 'segments'"),
        ("[operations]", "[operation]", "line 7: Unknown key 'operation'"),
        ("[+voice] #", "x #", r"line 11: \[constraints\] \*Final: Unknown segment 'x'"),
        ("ident =", "identity =", "line 12: .* Unknown constraint type 'identity'"),
        ('"*Final"', "*Final", "line 11: This is not valid TOML"),
        ("Ident =", 'framework = "serial"\nIdent =', "line 12: 'framework' stands under"),
        ("# A comment", 'fixed = "Idnt >> *Final"', "line 1: .*Did you mean 'Ident'"),
        ("# A comment", 'theory = "metrical"', "no use for"),
        ("[features]", '[lexicon]\ncat = "ka{t,x}"\n[features]', "line 5: .*segment 'x'"),
        ("[features]", '[lexicon]\ncat = "ka{t"\n[features]', "line 5: .*unmatched"),
    ],
)
def test_a_fault_in_a_theory_file_has_its_line(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(THEORY.replace(old, new))


def test_faults_in_lexicons_and_paradigms_have_their_lines(read):
    with pytest.raises(InputError, match="line 2: This row has more cells"):
        read(THEORY, "morpheme,underlying\ncat,ka{t,d}\n", WORDS)
    with pytest.raises(InputError, match="line 3: 'kadi' is not divided"):
        read(THEORY, WORDS.replace("kad+i", "kadi"))


def test_the_suites_con_and_gen(read):
    theory = read(GEN, CON.replace("\n", "\r\n"), "input,overt\ntiA,cA\n").theory
    assert theory.constraints == ("*Ti", "*VV", "Max", "Ident", "SM(*Ti, *VV)")
    assert theory.faithfulness == ("Max", "Ident")
    step = theory.step(theory.start("tiaI"))
    assert step.violations[0].tolist() == [1, 2, 0, 0, 0]
    assert set(step.labels) == {"", "ciaI", "chiaI", "taI", "tiI"}


def test_the_suites_insertion_and_word_edges(read):
    con = "type:\tmarkedness\n*Coda\t[tk]_\n*CC\t[tk][tk]\ntype:\tfaithfulness\nDep\t_\ti\n"
    theory = read(con, "function:\tepenthesis\n_\ti\n").theory
    assert produce(theory, "atkat", [(0, 1, 2)]) == {"atikati": 1}


@pytest.mark.parametrize(
    ("con", "gen", "message"),
    [
        (CON.replace("markedness", "markdness", 1), GEN, "line 1: Unknown constraint type"),
        (CON.replace("\t[td][iI]", ""), GEN, "line 2: This line cannot be read"),
        (CON.replace("[td][iI]", "[td"), GEN, "line 2: .*not a regular expression"),
        (CON.replace("\t*Ti,*VV", "\t*Ti,*V"), GEN, "line 9: .*markedness constraint '\\*V'"),
        (CON.replace("\t_,_", "\t_"), GEN, "line 6: .*cannot be paired off"),
        (CON, GEN + "a\n", "line 8: This line cannot be read"),
        (CON, "Ese\tEse,ESe\nake\take,ak\n", "line 2.*one segment for each"),
        (CON, WORDS, "one CON and one GEN"),
    ],
)
def test_a_fault_in_con_or_gen_has_its_line(read, con, gen, message):
    with pytest.raises(InputError, match=message):
        read(con, gen)


def test_a_datum_that_no_derivation_reaches_is_named(read):
    dataset = read(CON, GEN, "input,overt\nti,chi\ntai,ki\n")
    assert [(p.input, p.overt) for p in screen(dataset) if p.kind == "unreachable"] == [
        ("tai", "ki")
    ]


def test_the_suites_own_files(shared):
    files = [shared / f"files/suite/sample_files/tia_{name}.txt" for name in ("CON", "GEN")]
    dataset = phonolearn.read(*files, files[0].with_name("tia_counterbleeding_Dist.txt"))
    said = [produce(dataset.theory, "taI", [ranking]) for ranking in permutations(range(6))]
    assert said.count({"cI": 1}) == 48
    assert phonolearn.learn(dataset, learner="edl-batch", seed=1).best.success


def proposed(theory, **words):
    heard = [Observation(name.replace("_", "+"), overt) for name, overt in words.items()]
    return {morpheme.name: morpheme.slots for morpheme in propose(theory, heard)}


def test_alternants_are_aligned_into_slots():
    found = proposed(Metrical(), cat_PL="kæt+s", dog_PL="dɔːg+z", bus_PL="bʌs+əz", bus="bʌs")
    assert found["PL"] == (("", "ə"), ("s", "z"))
    assert found["dog"] == (("d",), ("ɔː",), ("g",))


def test_a_slot_holds_whatever_could_surface_as_its_segment(read):
    found = proposed(read(THEORY).theory, bare="tat", stem="dit", stem_PL="did+i", null_ZERO="ka+∅")
    assert found["bare"] == (("t",), ("a",), ("d", "t"))
    assert found["stem"] == (("d",), ("i",), ("d", "t"))
    assert found["ZERO"] == ()
    description = {"segments": "t ə", "operations": {"x": "∅ -> ə"}, "constraints": {"X": "t t"}}
    assert proposed(Phonology(description), w="ətət")["w"] == (("ə",), ("t",), ("", "ə"), ("t",))


def test_a_mistyped_morpheme_is_pointed_out(read):
    (problem,) = read(THEORY, "morphemes,overt\ncat+PL,kad+i\ndog+pl,dat+i\n").problems
    assert "line 3: 'PL' and 'pl' are taken as two morphemes" in str(problem)
    problems = read(THEORY, "morpheme,underlying\ncat,kad\ncta,kat\nPL,i\n", WORDS).problems
    assert [problem.message for problem in problems] == ["In the lexicon, but in no word: cta."]
