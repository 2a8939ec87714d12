"""The stress parameters, the syntactic systems, and a user's theory as a function or a table."""

import hashlib
import pickle
from collections import Counter
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import produce

import phonolearn
from phonolearn import Dataset, FunctionTheory, InputError, Observation
from phonolearn.grammars.choices import ChoiceGrammar
from phonolearn.grammars.sampler import Sampler
from phonolearn.inference.derivations import CategoricalGrammar, Derivations, hidden_structure
from phonolearn.inference.evaluator import Targets
from phonolearn.replications.parameters import stress_systems
from phonolearn.theories import function as function_module
from phonolearn.theories.stress_parameters import StressParameters
from phonolearn.theories.syntax import four_parameters, three_parameters
from phonolearn.theories.table import TableTheory

STRESS = StressParameters()


def derive(theory, input, values):
    grammar = CategoricalGrammar((), dict(enumerate(map(int, values))))
    (overt,), trail = Derivations(theory).produce(input, theory.start(input), grammar)
    return "".join(hidden_structure(trail)), overt


def heard(theory, **words):
    return Dataset(theory, tuple(Observation(*pair) for pair in words.items()))


def write(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, "utf-8")
    return [folder / name.replace("_", ".") for name in files]


@pytest.mark.parametrize(
    ("grammar", "word", "structure", "overt"),
    [
        ("00000000000", "CV CV CV CV CV", "(LL)(LL)(L)", "10202"),
        ("00000000010", "CV CV CV CV CV", "(LL)(LL)L", "10200"),
        ("10100000010", "CV CVV CV CV CVC", "L(LL)(LL)", "02010"),
        ("10010000010", "CV CV CV CV CV", "(LL)(LL)L", "02010"),
        ("10101101101", "CV CV CVC CV", "(LL)(H)<L>", "0010"),
        ("10101001101", "CV CV CVC CV", "(L)(LL)<L>", "0100"),
        ("00011100010", "CV CVC CV CV CVV CV", "(LH)(LL)(H)L", "010220"),
        ("00001000000", "CV CVV CV CV CVV", "(L)(HL)(L)(H)", "12022"),
        ("00001000010", "CV CVV CV CV CVV", "L(HL)L(H)", "01002"),
        ("11001000001", "CV CVV CV CVV CV", "(L)(HL)(HL)", "00010"),
        ("11001000001", "CV CV CV CV", "(LLLL)", "1000"),
        ("11001010001", "CV CV CV CV", "LLLL", "0001"),
        ("01011101000", "CVV CV CVC CV CV", "<H>(LH)(LL)", "00102"),
        ("00000011000", "CVV CV CVV", "<L>LL", "010"),
        ("10000000001", "CV CV CV CV", "(LL)(LL)", "0010"),
        ("10000000001", "CV CV CV CV CV", "(LL)(LL)(L)", "00001"),
        ("00000001010", "CV CV", "<L>L", "01"),
        ("00000001010", "CV", "L", "1"),
    ],
)
def test_worked_examples_of_stress(grammar, word, structure, overt):
    assert derive(STRESS, word, grammar) == (structure, overt)


def test_the_whole_table_has_its_checksum_and_280_systems():
    systems = stress_systems()[1]
    lines = sorted((setting, forms) for forms, own in systems.items() for setting in own)
    digest = hashlib.sha256("".join(" ".join(forms) + "\n" for _, forms in lines).encode())
    assert digest.hexdigest() == "42411c2d8a5df89bbbbaf6a59b940741f1173d9eca6e618cda428dc52c465276"
    sizes = {1: 84, 2: 94, 3: 8, 4: 40, 6: 18, 8: 4, 9: 4, 16: 16, 32: 8, 122: 2, 330: 2}
    assert Counter(map(len, systems.values())) == sizes
    assert len(systems) == 280


@pytest.mark.parametrize(
    "word", ["cv.cvc.cvv", "CVCVCCVV", "L-CVC-H", "V CCVCC CVːC", "CV CV+C CV:"]
)
def test_a_word_may_be_typed_in_many_ways(word):
    assert STRESS.start(word) is STRESS.start("CV CVC CVV")


@pytest.mark.parametrize(
    "typed", ["012", "12", "0 1 2", "[0.1.2]", "CV CVC1 CVV2", "L0 H1 H2", "CV.ˈCVC.ˌCVV"]
)
def test_stress_may_be_typed_in_many_ways(typed):
    assert STRESS.spell("CV CVC CVV", typed) == "012"


@pytest.mark.parametrize("word", ["", "pata", "CV C", "CV " * 41])
def test_what_is_not_a_word_is_refused(word):
    with pytest.raises(InputError, match="syllables"):
        STRESS.start(word)


def test_a_stress_pattern_that_no_setting_gives_is_named(tmp_path):
    files = write(tmp_path, a_csv="input,overt\nL L L,110\nL L,L1 L L\nL H,01\n")
    problems = phonolearn.check(*files, theory="stress-parameters").problems
    assert [(p.kind, p.where.line) for p in problems] == [("unreachable", 2), ("unreachable", 3)]


def test_the_example_is_learned_solved_saved_and_extended_to_new_words(tmp_path):
    dataset = phonolearn.example("stress-parameters")
    assert phonolearn.solve(dataset).consistent
    phonolearn.learn(dataset, learner="edl-batch", seed=1).save(tmp_path)
    said = phonolearn.predict(tmp_path, inputs=["CV CV CV CVC CV CV"]).predictions[0]
    assert (said.overt, said.hidden[-7:]) == ("000100", "(HL)<L>")


@pytest.mark.parametrize(
    "row",
    [
        *("000 SV SOV ASV ASOV", "001 SV SVO AVS AVSO", "010 VS OVS AVS AOVS"),
        *("011 SV SVO AVS AVOS", "100 SV SVO ASV ASVO", "101 SV SVO AVS AVSO"),
        *("110 VS VOS AVS AVOS", "111 SV SVO AVS AVOS"),
    ],
)
def test_three_syntactic_parameters(row):
    theory, (grammar, *orders) = three_parameters(), row.split()
    assert [derive(theory, i, grammar)[1].replace(" ", "") for i in theory.inputs] == orders


def test_four_syntactic_parameters():
    theory = four_parameters()
    assert derive(theory, "A S O V Aux matrix topic-O", "0111")[1] == "O Aux A S V"
    assert derive(theory, "A S O V Aux embedded topic-S", "0111")[1] == "S A O V Aux"
    assert derive(theory, "S O V matrix topic-S", "1100")[1] == "V S O"
    assert derive(theory, "A S O V matrix topic-A", "1010")[1] == "A S V O"
    assert len(theory.inputs) == 32
    for system, languages in ((three_parameters(), 6), (theory, 12)):
        assert len(phonolearn.typology(Dataset(system, (), system.inputs)).languages) == languages


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4), st.integers(0, 999))
def test_a_table_and_a_function_say_what_they_were_given(sizes, seed):
    rng, settings = np.random.default_rng(seed), list(product(*map(range, sizes)))
    said = dict(zip(settings, rng.choice(["a", "b"], len(settings)).tolist(), strict=True))
    parameters = {f"p{n}": range(size) for n, size in enumerate(sizes)}

    def backwards(setting, input):
        return said[tuple(setting[name] for name in reversed(parameters))[::-1]]

    table = TableTheory(parameters, {"x": [("", form) for form in said.values()]})
    for theory in (table, FunctionTheory(backwards, parameters=parameters)):
        assert all(produce(theory, "x", (), setting) == {said[setting]: 1} for setting in settings)


def test_a_table_skips_idle_parameters_and_shares_equal_steps():
    forms = [("", form) for form in "abab"]
    theory = TableTheory({"idle": "01", "busy": "01"}, {"x": forms, "y": forms})
    assert theory.step(theory.start("x")).parameter == 1
    assert theory.start("x") is theory.start("y")


@pytest.mark.parametrize(
    "function",
    [
        lambda ranking, input: " ".join(ranking),
        lambda ranking, input: ranking[-1] + ranking[0],
        lambda ranking, input: str(ranking.index("C") < ranking.index("A")),
        lambda ranking, input: str(ranking[1:3]),
        lambda ranking, input: str(ranking == ["B", "A", "D", "C"]),
        lambda ranking, input: input,
    ],
)
def test_a_function_of_a_ranking_says_what_a_plain_call_does(function):
    theory = FunctionTheory(function, constraints=list("ABCD"))
    for ranking in permutations(range(4)):
        names = ["ABCD"[k] for k in ranking]
        plain = function(names, "x").replace("[", "(").replace("]", ")")
        assert produce(theory, "x", [ranking]) == {plain: 1}


def devoice(ranking, input):
    top = next(name for name in ranking if name in ("*Voice", "Ident"))
    return input.replace("d", "t") if top == "*Voice" else input


def test_a_ranking_is_learned_solved_and_counted_through_a_function():
    dataset = heard(FunctionTheory(devoice, constraints=["Ident", "Max", "*Voice"]), bad="bat")
    run = phonolearn.learn(dataset, learner="edl-batch", seed=1).best
    assert run.success
    ranking = phonolearn.solve(dataset).ranking
    assert ranking.index("*Voice") < ranking.index("Ident")
    assert [language.count for language in phonolearn.typology(dataset).languages] == [3, 3]


@pytest.mark.parametrize("learner", ["edl-plus", "edl-batch", "edl-online"])
def test_a_function_with_forty_parameters_is_called_once_for_each_thing_it_reads(learner):
    calls = []

    def pair(settings, input):
        calls.append((input, settings[f"p{input}"], settings[f"p{int(input) + 20}"]))
        return str(calls[-1][1:])

    theory = FunctionTheory(pair, parameters=[f"p{n}" for n in range(40)])
    dataset = heard(theory, **{str(n): str((n % 2 == 0, True)) for n in range(20)})
    assert phonolearn.learn(dataset, learner=learner, seed=1).best.success
    assert len(calls) == len(set(calls)) == 80


def test_an_exception_is_reported_with_its_settings_and_input():
    def fragile(settings, input):
        return str(1 // settings["size"])

    dataset = heard(
        FunctionTheory(fragile, parameters={"size": [1, 0], "on": ["yes", "no"]}), pa="1"
    )
    with pytest.raises(InputError) as raised:
        phonolearn.learn(dataset, learner="edl-batch")
    for part in ("'pa'", "{'size': 0, 'on': 'yes'}", "ZeroDivisionError", __file__):
        assert part in str(raised.value)
    with pytest.raises(InputError, match=r"'pa' and the ranking \('A', 'B'\).*returned None"):
        FunctionTheory(lambda ranking, input: None, constraints=["A", "B"]).start("pa")


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"parameters": ["a"], "constraints": ["A"]},
        {"parameters": {"a": "yes"}},
        {"parameters": {"a": [1, "1"]}},
        {"parameters": {"a": []}},
        {"constraints": {"A", "B"}},
    ],
)
def test_a_function_theory_that_is_ill_described_is_refused(given):
    with pytest.raises(InputError):
        FunctionTheory(devoice, **given)


@pytest.mark.parametrize(
    "given", [{"constraints": list("ABCD")}, {"parameters": {"a": ["x", "y", "z"], "b": [0, 1]}}]
)
def test_calling_for_each_draw_gives_what_the_steps_give(given, monkeypatch):
    def function(grammar, input):
        return str(len(str(grammar).split(input)[0]))

    def found(most_paths):
        monkeypatch.setattr(function_module, "MOST_PATHS", most_paths)
        theory = FunctionTheory(function, **given)
        if most_paths == 1:
            theory.step = pytest.fail
        targets = Targets(theory, ["B", "y"], ["7", "7"])
        grammar, rng = ChoiceGrammar.initial(theory), np.random.default_rng(0)
        draws = Sampler(grammar.options, 20, lanes=70).draw(grammar.p, rng)
        matches = targets.evaluator.matches(targets, draws, targets.everything, 0)
        outcomes = targets.evaluator.outcomes(targets.inputs, draws, 0)
        assert matches.any()
        return matches.tolist(), [sorted(each) for each in outcomes]

    assert found(1) == found(100)


@pytest.mark.parametrize("kind", ["parameters", "constraints"])
def test_a_function_may_read_all_of_a_vast_grammar(kind):
    calls = []

    def function(grammar, input):
        calls.append(str(grammar))
        return str(
            grammar["3"] if kind == "parameters" else grammar.index("3") < grammar.index("0")
        )

    theory = FunctionTheory(function, **{kind: [str(n) for n in range(14)]})
    assert phonolearn.learn(heard(theory, x="True"), seed=1).best.success
    assert len(calls) == len(set(calls)) < 50_000


def test_a_saved_result_holds_no_function_and_says_how_to_supply_it(tmp_path):
    theory = FunctionTheory(devoice, constraints=["Ident", "*Voice"])
    result = phonolearn.learn(heard(theory, bad="bat"), learner="edl-batch", seed=1)
    result.save(tmp_path)
    assert phonolearn.load(tmp_path).best.predictions == result.best.predictions
    words = pd.DataFrame({"input": ["rod"]})
    with pytest.raises(InputError, match=r"no code.*theory=FunctionTheory"):
        phonolearn.predict(tmp_path, words)
    assert phonolearn.predict(tmp_path, words, theory=theory).predictions[0].overt == "rot"
    assert produce(pickle.loads(pickle.dumps(theory)), "ad", [(1, 0)]) == {"at": 1}


TABLE = """\
edge,size,input,output,hidden
left,*,pata,páta,(pá)ta
right,1,pata,patá,pa(tá)
Right,2,,páta,(páta)
*,*,pa,pá,
"""


def test_a_table_is_read_learned_and_saved(tmp_path):
    files = write(tmp_path, theory_csv=TABLE, words_csv="input,overt\npata,patá\n")
    dataset = phonolearn.read(*files)
    assert [p[:2] for p in dataset.theory.parameters] == [
        ("edge", ("left", "right")),
        ("size", ("1", "2")),
    ]
    assert derive(dataset.theory, "pata", "11") == ("(páta)", "páta")
    assert dataset.unheard == ("pa",)
    phonolearn.learn(dataset, learner="edl-batch", seed=1).save(tmp_path / "out")
    assert phonolearn.predict(tmp_path / "out", inputs="pata").predictions[0].hidden == "pa(tá)"
    with pytest.raises(InputError, match="other parameters"):
        phonolearn.predict(tmp_path / "out", files[1], theory="syntax-3")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("left,*", "left,1"), "line 2: /pata/ has no output with edge = left, size = 2"),
        (
            ("Right,2", "*,2"),
            "line 4: Line 2 has another form of /pata/ with edge = left, size = 2",
        ),
        (("right,1", ",1"), "line 3: This row has no 'edge'"),
        (("edge,size", "edge,edge"), "line 1: Two parameters have one name"),
        (("pá,\n", "pá,,x\n"), "line 5: 'x' stands beyond"),
    ],
)
def test_faults_in_a_table_are_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        phonolearn.read(*write(tmp_path, theory_csv=TABLE.replace(*change)))


def test_a_table_too_large_to_fill_is_refused(tmp_path):
    rows = [[f"p{n}" for n in range(40)] + ["input", "output"]]
    rows += [[value] * 40 + ["in", value] for value in "ab"]
    with pytest.raises(InputError, match="more than 3,000,000 rows"):
        phonolearn.read(*write(tmp_path, theory_csv="\n".join(map(",".join, rows))))


@pytest.mark.parametrize("learner", ["edl-plus", "edl-batch"])
def test_underlying_forms_are_learned_with_stress_parameters(tmp_path, learner):
    toml = 'theory = "stress-parameters"\n[lexicon]\na = ["L", "H"]\nb = ["L", "H"]\nc = "L"\n'
    words = "morphemes,overt\nc+c+c,100\nc+a+c,010\nc+b+c,100\n"
    dataset = phonolearn.read(*write(tmp_path, a_toml=toml, a_csv=words))
    assert phonolearn.solve(dataset).consistent
    run = phonolearn.learn(dataset, learner=learner, seed=1).best
    assert run.success
    assert run.grammar.numbers["a[1] = H"] > 0.99
