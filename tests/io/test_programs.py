"""The files of Praat and the Hidden Structure Suite, and real files of every program."""

import random
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typed_tables import TYPED, errors, heard

from phonolearn.errors import InputError
from phonolearn.io.reading import read, read_leniently
from phonolearn.io.source import Source
from phonolearn.io.suite_parameters import read_parameters
from phonolearn.learners.settings import Settings
from phonolearn.theories.saving import theory_to_json

GRAMMAR = """\
2 constraints
constraint [1]: "Voice" 101 ! see "MP" 1995
constraint [2]: "Ident" 100
2 tableaus
input [1]: "bed" 2
   candidate [1]: "bed" 1 0
   candidate [2]: "bet" 0 1 (bet)
input [2]: "bet" 1
   candidate [1]: "bet" 0 0
"""
PAIRS = '1 pairs\n"x"\t"bet"\t10\t1,2\tbed\n'
URS = "2 morphs\nmorph 1\nUR [1]: bed 0\nUR [2]: bet 1\nmorph 2\nUR [1]: _ 0\nUR [2]: _ 1\n"
PRAAT = r'''File type = "ooTextFile"
Object class = "OTGrammar 2"
<OptimalityTheory> 0 ! a "leak"
2 "P\s{ARSE}
(x)" 90 90 1 "Id ""a""" 80 80 1
1 2 1
1 "in" 2 "[a] \-> /(a)/" 1 0 "[𝛔]" 0 2
'''
DISTRIBUTIONS = '"ooTextFile" "Distributions" 2 "Latin" "Greek" 2 "[a]" 1 0 "[𝛔]" 3 5'


def file(text, name=""):
    raw = text.encode() if isinstance(text, str) else text
    return Source(name or str(hash(raw)), raw)


def binary_grammar():
    def string(text):
        if text.isascii():
            return struct.pack(">H", len(text)) + text.encode()
        return struct.pack(">HH", 0xFFFF, len(text)) + text.encode("utf-16-be")

    parts = [b"ooBinaryFile\x0bOTGrammar 2", struct.pack(">bdi", 0, 0, 2)]
    parts += [string("P\\s{ARSE}\n(x)"), struct.pack(">3d", 90, 90, 1)]
    parts += [string('Id "a"'), struct.pack(">3d", 80, 80, 1), struct.pack(">6i", 1, 2, 1, 2, 1, 1)]
    parts += [string("in"), struct.pack(">i", 2), string(r"[a] \-> /(a)/")]
    parts += [struct.pack(">ihh", 2, 1, 0), string("[𝛔]"), struct.pack(">ihh", 2, 0, 2)]
    return b"".join(parts)


def test_suite_files():
    dataset = read(file(PAIRS), file(GRAMMAR))
    assert dataset.theory.violations.tolist() == [[1, 0], [0, 1], [0, 0]]
    assert dataset.theory.hidden == ["", "(bet)", ""]
    assert (heard(dataset), dataset.unheard) == ([("bed", "bet", 10)], ("bet",))
    assert (dataset.initial, dataset.problems) == ({"Voice": 101, "Ident": 100}, ())


def test_suite_structure_symbols():
    grammar = "structure symbols: ( ) <e>\n" + GRAMMAR.replace('"bet" 0 1 (bet)', '"(bet)<e>" 0 1')
    assert read(file(grammar)).theory.overt == ["bed", "bet", "bet"]


def test_suite_underlying_forms():
    dataset = read(file(URS), file(PAIRS), file(GRAMMAR))
    assert heard(dataset) == [("1+2", "bet", 10)]
    assert [parameter.morpheme for parameter in dataset.theory.parameters] == ["1"]
    assert [dataset.theory.morphemes["1"].underlying([n]) for n in (0, 1)] == ["bed", "bet"]
    assert errors(file(URS.replace("bet 1", "bet 0")), file(GRAMMAR)) == [("bad-morph", 2)]


def test_suite_counts_and_lines_are_checked():
    grammar = GRAMMAR.replace("2 tableaus", "3 tableaus").replace('"bed" 1 0', '"bed" 1')
    grammar = grammar.replace('"bet" 0 0', "bet 0 0")
    assert errors(file(grammar)) == [("count", 4), ("count", 6), ("count", 8), ("bad-line", 9)]


@pytest.mark.parametrize("saved", [PRAAT, PRAAT.encode("utf-16"), binary_grammar()])
def test_praat_grammar(saved):
    dataset = read(file(saved), file(DISTRIBUTIONS), sheet="Latin")
    theory = dataset.theory
    assert dataset.initial == {"PARSE (x)": 90, 'Id "a"': 80}
    assert dataset.fixed == (('Id "a"', "PARSE (x)"),)
    assert (theory.overt, theory.hidden) == (["[a]", "[𝛔]"], ["/(a)/", ""])
    assert theory.violations.tolist() == [[1, 0], [0, 2]]
    assert heard(dataset) == [("in", "[a]", 1), ("in", "[𝛔]", 3)]


def test_praat_faults():
    assert errors(file(PRAAT), file(DISTRIBUTIONS)) == [("which-column", 0)]
    assert errors(file(PRAAT + "7")) == [("bad-praat", 8)]
    assert errors(file(binary_grammar()[:-1])) == [("bad-praat", 0)]
    unknown = DISTRIBUTIONS.replace("[a]", "[b]")
    assert errors(file(PRAAT), file(unknown), sheet="1") == [("which-input", 1)]


@pytest.fixture
def parameters(tmp_path):
    for name, text in {"g.txt": GRAMMAR, "d.txt": PAIRS, "u.txt": URS}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "runs").mkdir()

    def parameters(**keys):
        keys = {"GRAMMAR_FILE": "g.txt", "DIST_FILE": "d.txt"} | keys
        text = "".join(f'"{key}"\t:\t{value} \n' for key, value in keys.items())
        (tmp_path / "runs/p.txt").write_text(f"{text}/*Options*/\n")
        return read_parameters(tmp_path / "runs/p.txt")

    return parameters


def test_edl_parameters(parameters):
    run = parameters(
        LEARNER="Online", ITERATIONS=500, UR_LEARNING="true", UR_FILE="u.txt", PHONO_ITERATIONS=5,
        TEST_DATA="d.txt", INITIAL_BIAS=1, QUIT_EARLY_FREQ=10, MAXDEPTH=8,
    )  # fmt: skip
    assert [path.name for path in (*run.files, *run.test_files)] == [f"{n}.txt" for n in "gdud"]
    assert Settings.of(run.settings) == Settings(
        learner="edl-online", iterations=500, samples=50, rate=0.1, phonotactic=5, bias="file",
        every=10, stop_draws=100,
    )  # fmt: skip
    assert [(p.severity, p.message[-9:]) for p in run.problems] == [("note", "MAXDEPTH.")]
    test = read(*run.test_files, fallback=read(*run.files).theory)
    assert heard(test) == [("1+2", "bet", 10)]


def test_gla_parameters(parameters):
    settings = parameters(LEARNER="randRIP", LEARNING_MODEL="HG", NEGOK="true").settings
    assert Settings.of(settings) == Settings(
        learner="gla", parsing="random", model="hg", negative=True, noise=2, rate=0.1,
        iterations=100, early_stop=False, every=1,
    )  # fmt: skip
    assert parameters(NOISE=1).settings["parsing"] == "eip"
    assert parameters(LEARNER="Baseline").settings["learner"] == "random"


def test_bad_parameters_are_all_named(parameters):
    with pytest.raises(InputError) as caught:
        parameters(DIST_FILE="e.txt", ITERATION=5, LEARNER="bach", SAMPLE_SIZE=0.5)
    found = {problem.where.line: problem for problem in caught.value.problems}
    assert sorted(found) == [2, 3, 4, 5]
    assert "Did you mean 'ITERATIONS'?" in found[3].remedy
    assert "Did you mean 'batch'?" in found[4].remedy


SAMPLES = [
    *(text.encode() for text in (*TYPED.values(), GRAMMAR, PAIRS, URS, PRAAT, DISTRIBUTIONS)),
    *(b"\tA\tB\nA\t\t1\nB\n", b"Constraint,Mu,Sigma\nVoice,0,1\n", binary_grammar()),
    b"morphemes,overt,foil\nbed+PL,bed+a,bet+a\n",
]
SPLINTERS = [
    *(bytes([b]) for b in b'\t\n\r ,;"!*-+.09[]\0\xff'),
    b"1e999",
    b"9" * 30,
    "☞“".encode(),
]


def damaged(rng, raw):
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(raw) + 1), rng.randrange(len(raw) + 1)
        piece = rng.choice([b"", rng.choice(SPLINTERS), raw[other : other + 20]])
        raw = raw[:at] + piece + raw[at + rng.choice([0, 1, 1, 5, 40]) :]
    return raw


def ends_well(*sources):
    try:
        dataset = read_leniently(*sources)
    except InputError as fault:
        return all(problem.message for problem in fault.problems)
    theory = getattr(dataset.theory, "theory", dataset.theory)
    return np.isfinite(theory.violations).all() and 0 <= dataset.tokens < np.inf


def test_damaged_files_give_a_dataset_or_a_message():
    rng = random.Random(1)
    for raw in SAMPLES * 30:
        broken = file(damaged(rng, raw))
        assert ends_well(broken, *rng.choice([[], [file(GRAMMAR, "grammar")]])), broken.raw


@given(st.binary() | st.text().map(lambda text: f"input,overt,A\n{text}".encode()))
def test_any_bytes_give_a_dataset_or_a_message(raw):
    assert ends_well(file(raw))


@pytest.mark.parametrize(
    ("pattern", "inputs", "candidates", "tokens"),
    [
        ("otsoft/Anttila*", 25, 57, 5702),
        ("otsoft/Ilokano*", 3, 23, 3),
        ("otsoft/Tiny*", 3, 8, 3),
        ("otsoft/rich*", 10, 24, 10),
        ("otsoft/sample_hu*", 1642, 3284, 1703),
        ("excel/Tiny*", 3, 8, 3),
        ("excel/AMP*", 4, 18, 0),
        ("hgr/manual-hidden.txt", 2, 8, 2),
        ("maxent_grammar_tool/russian*", 26, 52, 26),
        ("maxent_grammar_tool/sa-shi*", 2, 4, 2),
        ("maxent_ot_csv/fleischhacker*", 71, 213, 2147),
        ("praat/*", 9, 22, 9),
        ("suite/sample_files/Pater*", 4, 8, 4),
    ],
)
def test_real_files(shared, pattern, inputs, candidates, tokens):
    dataset = read(*(shared / "files").glob(pattern))
    found = len(dataset.inputs), len(dataset.theory.overt), dataset.tokens
    assert found == (inputs, candidates, pytest.approx(tokens))


def test_three_programs_hold_the_same_stress_system(shared):
    def letters(form):
        return "".join(filter(str.isalnum, form))

    def contents(pattern):
        dataset = read(*(shared / "files").glob(pattern))
        theory = dataset.theory
        rows = sorted(zip(map(letters, theory.overt), theory.violations.tolist(), strict=True))
        return rows, sorted(letters(word.overt) for word in dataset.observations)

    suite = contents("suite/sample_files/TS*")
    assert len(suite[0]) == 15_344
    assert contents("prickett_csv/ts1.csv") == suite
    assert contents("praat_saved/metrics.text.*")[0] == suite[0]


def test_praat_text_short_and_binary_agree(shared):
    def contents(path):
        data = read(path, fallback=read(file(GRAMMAR)).theory)
        return theory_to_json(data.theory), heard(data), data.fixed, data.initial

    saved = list((shared / "files/praat_saved").glob("*.binary.*"))
    assert len(saved) > 15
    for path in saved:
        for form in ("text", "short"):
            assert contents(path.with_name(path.name.replace("binary", form))) == contents(path)


def test_untidy_cases(shared):
    faults = {
        "candidate_count_off": [("count", 6)],
        "duplicate_input": [("duplicate-tableau", 10)],
        "extra_viol_column": [("count", 8)],
        "fraction_freq_count_adjusted": [("count", 1)],
    }
    for folder in (shared / "files/untidy").iterdir():
        if folder.name in faults:
            assert errors(folder) == faults[folder.name]
            continue
        dataset = read(folder)
        theory, words = dataset.theory, dataset.observations
        matched = [
            word.input in theory.index
            and word.overt in theory.step(theory.start(word.input)).successors
            for word in words
        ]
        assert matched == [True, folder.name not in ("missing_tableau", "overt_no_candidate")]


def test_the_suites_own_parameter_files(shared):
    runs = [read_parameters(path) for path in (shared / "files/suite/parameter_files").iterdir()]
    assert sorted(len(read(*run.files, **run.read_options).inputs) for run in runs) == [
        4, 6, 8, 62, 62,
    ]  # fmt: skip
