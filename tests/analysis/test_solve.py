import json
import pickle
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import language, produce, random_tableaux, tableaux
from small_theories import SHAPES, says, small_problem

from phonolearn import FunctionTheory, example, write_example
from phonolearn.analysis.backtracking import Backtracking
from phonolearn.analysis.diagnosis import Diagnosis, diagnose
from phonolearn.analysis.nogoods import Budget, Nogood
from phonolearn.analysis.satisfiability import Satisfiability
from phonolearn.analysis.screening import screen
from phonolearn.analysis.solve import solve
from phonolearn.analysis.wording import bit_names
from phonolearn.cli import main
from phonolearn.data.words import Observation
from phonolearn.errors import InputError
from phonolearn.examples.stress_languages import language_of, stress_language
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.replications.interactions import LANGUAGES, harmony_language, tia_language
from phonolearn.replications.paka_languages import paka_language
from phonolearn.theories.dataset import Dataset

CODAS = tableaux(
    ["NoCoda", "Max"],
    {
        "pat": [("pat", [1, 0]), ("pa", [0, 1])],
        "tak": [("tak", [1, 0]), ("ta", [0, 1])],
        "ka": [("ka", [0, 0]), ("k", [0, 1])],
        "tie": [("x", [1, 0]), ("y", [1, 0]), ("z", [0, 1])],
    },
)


def codas(*pairs, **rest):
    return Dataset(CODAS, tuple(Observation(*pair.split()) for pair in pairs), **rest)


def solutions(grammars, dataset, inputs):
    heard = {i: {o.overt for o in dataset.observations if o.input == i} for i in inputs}
    return [g for g in grammars if all(g[2][input] == forms for input, forms in heard.items())]


def meets(theory, rankings, higher, lower):
    names, size = bit_names(theory), len(theory.constraints)
    order = [names[s * size + k] for s, ranking in enumerate(rankings) for k in ranking]
    return min(map(order.index, higher)) < order.index(lower)


@pytest.mark.parametrize("shape", SHAPES)
def test_agrees_with_brute_force(shape):
    verdicts = []
    for seed in range(60):
        dataset, grammars = small_problem(shape, seed)
        if any(problem.severity == "error" for problem in screen(dataset)):
            continue
        solution, right = solve(dataset), solutions(grammars, dataset, dataset.inputs)
        assert solution.consistent == bool(right)
        verdicts.append(solution.consistent)
        if right:
            for parse in solution.parses:
                said = says(dataset.theory, solution.grammar, parse.input)
                assert said == right[0][2][parse.input] == set(parse.overt)
            continue
        inputs = {form.input for form in solution.conflict}
        assert not solutions(grammars, dataset, inputs)
        assert all(solutions(grammars, dataset, inputs - {input}) for input in inputs)
        assert len(inputs) == 1 or "\n- " in solution.explanation
    assert 5 < sum(verdicts) < len(verdicts) - 5


@pytest.mark.parametrize("shape", SHAPES[:-1])
@given(seed=st.integers(0, 10**6))
def test_forced_conditions_are_those_of_all_solutions(shape, seed):
    dataset, grammars = small_problem(shape, seed)
    if not (right := solutions(grammars, dataset, dataset.inputs)):
        return
    theory, forced = dataset.theory, solve(dataset).forced
    assert forced.complete_up_to is None
    everything = {g[0] for g in small_problem(shape, seed, free=True).grammars}

    def allowed(conditions):
        return {r for r in everything if all(meets(theory, r, h, *low) for h, low in conditions)}

    names, size = bit_names(theory), len(theory.constraints)
    true = [
        (higher, (lower,))
        for stratum in (names[s : s + size] for s in range(0, len(names), size))
        for lower in stratum
        for n in range(1, size)
        for higher in combinations([name for name in stratum if name != lower], n)
        if all(meets(theory, g[0], higher, lower) for g in right)
    ]
    assert allowed(forced.conditions) == allowed(true)
    for condition in forced.conditions:
        assert allowed(set(forced.conditions) - {condition}) != allowed(true)


@pytest.mark.parametrize("number", range(1, 125, 8))
def test_solves_benchmark_languages(number):
    dataset = stress_language(number)
    assert language_of(solve(dataset).ranking).observations == dataset.observations


@pytest.mark.parametrize("number", range(1, 25, 3))
def test_finds_underlying_forms(number):
    dataset = paka_language(number)
    theory, grammar = dataset.theory.theory, solve(dataset).grammar
    ranking = [theory.constraints.index(name) for name in grammar.ranking]
    for input, overt, *_ in dataset.observations:
        underlying = "".join(grammar.lexicon[name] for name in input.split("+"))
        assert produce(theory, underlying, [ranking]) == {overt: 1}


@pytest.mark.parametrize("name", LANGUAGES)
def test_solves_derivations(name):
    for dataset in (tia_language(name), harmony_language(name, "stratal")):
        grammar = solve(dataset).grammar
        for input, overt, *_ in dataset.observations:
            assert says(dataset.theory, grammar, input) == {overt}


def test_more_constraints_than_a_machine_word_has_bits():
    rng = np.random.default_rng(0)
    theory = random_tableaux(rng, 70, 60, 6, density=0.1)
    dataset = language(theory, theory.inputs, [rng.permutation(70)])
    grammar = solve(dataset).grammar
    assert all(says(theory, grammar, o.input) == {o.overt} for o in dataset.observations)


def test_a_conflict_says_what_each_form_needs():
    solution = solve(codas("ka ka", "pat pat", "tak ta"))
    assert solution.to_json()["conflict"] == [
        {"input": "pat", "overt": "pat"},
        {"input": "tak", "overt": "ta"},
    ]
    assert "/pat/ needs Max ≫ NoCoda." in solution.explanation
    assert "/tak/ needs NoCoda ≫ Max." in solution.explanation


def test_a_conflict_over_an_underlying_form():
    words = Observation("river+PL", "nagi"), Observation("river+PL+PL", "nakii")
    faithful = (("Ident[voice]", "*Voice"),)
    explanation = solve(
        Dataset(example("final-devoicing").theory, words, fixed=faithful)
    ).explanation
    assert "/river+PL/ needs river[1] = g." in explanation
    assert "/river+PL+PL/ needs river[1] = k." in explanation


def test_a_parameter_with_one_value_is_offered_as_no_way_out():
    def say(settings, input):
        return settings["only"] + str(settings["a"] == settings["b"])

    theory = FunctionTheory(say, parameters={"only": ["x"], "a": [0, 1], "b": [0, 1]})
    solution = solve(Dataset(theory, (Observation("p", "xTrue"), Observation("q", "xFalse"))))
    assert "; or else b = " in solution.explanation
    assert "only" not in solution.explanation


@given(seed=st.integers(0, 10**6))
def test_both_searches_agree_and_blame_enough(seed):
    rng = np.random.default_rng(seed)
    theory, budget = random_tableaux(rng, 9, 1, 2), Budget(10**9)
    searches = Backtracking(theory, {(1, 2)}), Satisfiability(theory, {(1, 2)}, {})
    for source in range(rng.integers(5, 30)):
        signs = rng.choice([0, 1, -1], (rng.integers(1, 4), 9), p=[0.5, 0.25, 0.25])
        sides = [[int((row == sign) @ 2 ** np.arange(9)) for sign in (1, -1)] for row in signs]
        for search in searches:
            search.add(Nogood(source, tuple((w, low) for w, low in sides if w)))
    answers = [search.propose(range(30), None, budget) for search in searches]
    assert type(answers[0]) is type(answers[1])
    for answer, other in zip(answers, searches[::-1], strict=True):
        assert isinstance(answer, CategoricalGrammar) or isinstance(
            other.propose(answer, None, budget), set
        )


def test_variation_must_be_a_tie_and_a_tie_must_be_variation():
    assert solve(codas("tie x", "tie y")).ranking == ("Max", "NoCoda")
    assert "and nothing else" in solve(codas("tie x")).explanation
    assert len(solve(codas("pat pat", "pat pa")).conflict) == 2


def test_fixed_rankings_are_honoured():
    solution = solve(codas("pat pat", fixed=(("NoCoda", "Max"),)))
    assert not solution.consistent
    assert "NoCoda ≫ Max is fixed" in solution.explanation


def test_a_solution_is_plain_data():
    solution = pickle.loads(pickle.dumps(solve(codas("pat pa"))))
    saved = json.loads(json.dumps(solution.to_json()))
    assert saved["ranking"] == ["NoCoda", "Max"]
    assert saved["forced"] == [{"higher": ["NoCoda"], "lower": ["Max"]}]


@pytest.mark.parametrize("pairs", [["pat pot"], ["pit pit"], []])
def test_bad_data_is_an_error_and_not_a_conflict(pairs):
    with pytest.raises(InputError):
        solve(codas(*pairs))


def test_past_its_limits_it_says_so(monkeypatch):
    dataset = stress_language(52)
    monkeypatch.setattr("phonolearn.analysis.solve.WORK_FOR_ALTERNATIVES", 0)
    forced = solve(dataset).forced
    assert forced.complete_up_to == 1
    assert (("Iambic",), ("FtNonfinal",)) in forced.conditions
    monkeypatch.setattr("phonolearn.analysis.solve.WORK_TO_DECIDE", 100)
    monkeypatch.setattr("phonolearn.analysis.diagnosis.WORK_TO_DIAGNOSE", 100)
    with pytest.raises(InputError, match="not known"):
        solve(dataset)
    assert diagnose(dataset).verdict == "undecided"


def test_diagnosis_blames_the_learner_or_the_data():
    possible = codas("pat pa")
    impossible = replace(possible, observations=codas("pat pa", "tak tak").observations)
    missed, conflict = diagnose(possible), diagnose(impossible)
    assert (missed.verdict, missed.ranking) == ("missed", ("NoCoda", "Max"))
    assert (conflict.verdict, len(conflict.conflict)) == ("impossible", 2)
    for diagnosis in (missed, conflict):
        assert Diagnosis.from_json(json.loads(json.dumps(diagnosis.to_json()))) == diagnosis


def test_the_command(tmp_path, capsys):
    files = [str(path) for path in write_example("final-devoicing", tmp_path)]
    assert main(["solve", *files]) == 0
    assert "*FinalVoice ≫ Ident[voice]\n  Ident[voice] ≫ *Voice" in capsys.readouterr().out
    assert main(["solve", *files, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["lexicon"]["river"] == "nag"
