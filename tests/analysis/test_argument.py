"""Proofs, conflicts, remedies and underlying forms, against trying every grammar."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from oracles import random_tableaux, tableaux
from random_phonologies import random_language
from small_theories import SHAPES, small_problem

import phonolearn
from phonolearn import Dataset, InputError, Observation, Phonology
from phonolearn.analysis.underlying import heard_in
from phonolearn.analysis.wording import bit_names
from phonolearn.data.bits import members
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.results.argument import conflict
from phonolearn.theories.dataset import fixed_ercs


def holds(order, erc):
    first = next((k for k in order if (erc[0] | erc[1]) >> k & 1), None)
    return first is not None and bool(erc[0] >> first & 1)


def solved(shape):
    """Each solution, with every order of its strata's constraints that the fixed pairs allow."""
    for seed in range(80):
        dataset, grammars = small_problem(shape, seed)
        size = len(dataset.theory.constraints)
        orders = {(*(s * size + k for s, r in enumerate(g[0]) for k in r),) for g in grammars}
        with suppress(InputError):
            yield phonolearn.solve(dataset), orders, grammars


@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_each_proof_proves_its_ranking_and_no_fewer_pairs_would(shape):
    proofs = 0
    for solution, orders, grammars in solved(shape):
        names = bit_names(solution.dataset.theory)

        def proves(pairs, condition, orders=orders):
            allowed = [own for own in orders if all(holds(own, pair.erc) for pair in pairs)]
            return allowed and all(holds(own, condition) for own in allowed)

        for proof in (*solution.proofs, *solution.further_proofs):
            for condition in proof.conditions:
                assert proves(proof.pairs, condition)
                if proof.pairs and not fixed_ercs(solution.dataset):
                    fewer = combinations(solution._pairs, len(proof.pairs) - 1)
                    assert not any(proves(some, condition) for some in fewer)
                proofs += 1
        heard = {
            x: {o.overt for o in solution.dataset.observations if o.input == x}
            for x in grammars[0][2]
        }
        if right := [g[0] for g in grammars if g[2] == heard]:
            size = len(right[0][0])
            always = {
                (names[s * size + a], names[s * size + b])
                for s in range(len(right[0]))
                for a, b in permutations(range(size), 2)
                if all(own[s].index(a) < own[s].index(b) for own in right)
            }
            assert solution.forced.pairs == always
            assert all(holds(solution.column_order, pair.erc) for pair in solution._pairs)
    assert proofs > 15


@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_no_ranking_meets_the_rows_of_a_conflict_but_some_meets_any_fewer(shape):
    conflicts = [(own.conflicting_pairs, orders) for own, orders, _ in solved(shape)]
    for pairs, orders in (own for own in conflicts if own[0]):
        assert not any(all(holds(order, pair.erc) for pair in pairs) for order in orders)
        for fewer in combinations(pairs, len(pairs) - 1) if pairs[0].erc != (0, 0) else ():
            assert any(all(holds(order, pair.erc) for pair in fewer) for order in orders)
        for pair in pairs:
            size = len(pair.winner.marks)
            worse = np.flatnonzero(np.greater(pair.loser.marks, pair.winner.marks)).tolist()
            assert [k % size for k in members(pair.erc[0])] == worse
    assert sum(bool(pairs) for pairs, _ in conflicts) > 5


def test_a_run_claims_only_what_is_forced():
    table = {"input": ["x", ""], "overt": ["x1", "x2"], "frequency": [1, 0]}
    table = pd.DataFrame(table | {"A": [0, 1], "B": [0, 1], "C": [1, 0]})
    for learner in ("edl-plus", "edl-batch", "gla", "edcd"):
        result = phonolearn.learn(table, learner=learner, seed=1)
        assert result.forced.lines() == ["A or B ≫ C"]
        assert not result.table("ranking").forced.any()
    assert phonolearn.learn(table, learner="maxent").settled().consistent is None


def test_the_underlying_forms_are_those_of_all_solutions_and_the_chosen_ones_are_faithful():
    open = 0
    for seed in range(100):
        dataset = random_language(np.random.default_rng(seed), stems=1, constraints=4)
        theory, words = dataset.theory, dataset.observations
        if not words or len(theory.parameters) > (2 if theory.strata[1:] else 5):
            continue
        produce, right = theory.cached(Derivations).produce, []
        for values in product(*(range(len(own.values)) for own in theory.parameters)):
            for rankings in product(permutations(range(4)), repeat=len(theory.strata)):
                grammar = CategoricalGrammar(rankings, dict(enumerate(values)))
                if all(produce(x, theory.start(x), grammar)[0] == {y} for x, y, *_ in words):
                    right.append(grammar.values)
                    break
        forms = {x: {theory.underlying(x, own) for own in right} for x in theory.morphemes}
        solution, result = phonolearn.solve(dataset), phonolearn.learn(dataset, seed=1)
        for entries in (solution.lexicon(), result.lexicon()):
            assert {name: {own, *others} for name, own, others, *_ in entries} == forms
            chosen = next(
                v for v in right if all(theory.underlying(x[0], v) == x[1] for x in entries)
            )
            for n, value in chosen.items():
                assert not any(chosen | {n: v} in right for v in heard_in(dataset).better(n, value))
        open += any(len(own) > 1 for own in forms.values())
    assert open > 4


def without(name, constraint):
    dataset = phonolearn.example(name)
    kept = [own for own in dataset.theory.constraints if own != constraint]
    return replace(dataset, theory=dataset.theory.with_constraints(kept))


def test_the_catalogue_offers_what_is_missing():
    free = Phonology({"gen": "free", "standard": ["NoCoda", "Max", "Dep", "Ident"]})
    words = [("nag", "nak"), ("nagi", "nagi"), ("lod", "lot"), ("man", "man")]
    solution = phonolearn.solve(Dataset(free, tuple(Observation(*word) for word in words)))
    assert [str(form) for form in solution.impossible] == ["/nag/ → [nak]", "/lod/ → [lot]"]
    found = dict(solution.remedies)
    assert (found["*FinalVoice"], found["*VoicedObstruent"]) == (True, False)
    assert phonolearn.solve(without("stress", "Nonfinal")).remedies[0] == ("Nonfinal", True)
    assert ("*VoicedCoda", True) in phonolearn.solve(without("turkish", "*VoicedCoda")).remedies


def test_a_table_gets_remedies_only_if_its_candidates_are_forms():
    def remedies(*forms):
        rows = zip(
            ["pan", "pan", "tak", "tak"], forms, [1, 0, 0, 1], [1, 0] * 2, [0, 1] * 2, strict=True
        )
        table = pd.DataFrame(rows, columns=["input", "overt", "frequency", "NoCoda", "Max"])
        return dict(phonolearn.solve(table).remedies)

    assert remedies("pan", "pa", "tak", "ta")["*Coda(obstruent)"]
    assert not remedies("kept", "lost", "kept", "lost")
    assert not remedies("c1", "c2", "c1", "c2")


def test_remedies_are_found_where_the_roots_are_not_clear():
    theory = Phonology({"gen": "deletion", "standard": ["*Hiatus", "Max"]})
    words = [("ta+ima", "tima"), ("ta+ma", "tama")]
    solution = phonolearn.solve(Dataset(theory, tuple(Observation(*word) for word in words)))
    assert ("Max(high)", True) in solution.remedies


def test_a_conflict_is_shown_for_the_parse_with_the_fewest_marks():
    standard = ["SyllableContact", "Linearity", "Max", "Dep", "Ident", "*Complex"]
    theory = Phonology({"gen": "free", "standard": standard, "inventory": "h b n d a i"})
    solution = phonolearn.solve(Dataset(theory, (Observation("habni", "hanbi"),)))
    # Metathesis, and not a change of b to n and of n to b.
    assert {pair.winner.marks for pair in solution.conflicting_pairs} == {(0, 1, 0, 0, 0, 0)}


def test_the_demands_of_a_conflict_are_the_rows_of_its_tableau():
    seen = 0
    for seed in range(100):
        theory = random_tableaux(np.random.default_rng(seed), 5, 4, 4)
        heard = tuple(Observation(x, f"out{n}.0") for n, x in enumerate(theory.inputs))
        solution = phonolearn.solve(Dataset(theory, heard))
        if len(solution.conflict) > 1:
            demands = [line for line in solution.explanation.splitlines() if line[0] == "-"]
            assert demands == [
                f"- {row['input']} needs {' or '.join(row['W'])} ≫ {' and '.join(row['L'])}."
                for row in solution.to_json()["conflicting_pairs"]
            ]
            seen += 1
    assert seen > 5


def test_a_conflict_names_the_fixed_rankings_in_its_way():
    theory = tableaux(
        list("ABCD"),
        {
            "x": [("won", [0, 1, 0, 0]), ("lost", [1, 0, 0, 0])],
            "y": [("won", [0, 0, 1, 0]), ("lost", [0, 1, 0, 0])],
        },
    )
    heard = Observation("x", "won"), Observation("y", "won")
    explanation = phonolearn.solve(
        Dataset(theory, heard, fixed=(("C", "A"), ("D", "A")))
    ).explanation
    assert explanation.endswith("- The fixed rankings need C ≫ A.")
    assert "D" not in explanation


@pytest.mark.parametrize(("form", "said"), [("pa", "No single"), ("P1", "was not searched")])
def test_a_conflict_with_no_remedy_says_why(form, said):
    """No constraint in the catalogue can tell one form from itself."""
    theory = tableaux(["A"], {form: [(form, [1]), (f"{form}.", [0])]})
    solution = phonolearn.solve(Dataset(theory, (Observation(form, form),)))
    assert not solution.remedies
    assert said in list(conflict(solution))[-1].text
