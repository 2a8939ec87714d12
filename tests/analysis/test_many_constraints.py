"""The searches for tables with many constraints, against those for few."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from oracles import language, produce, random_tableaux

from phonolearn import Dataset, Observation
from phonolearn.analysis.nogoods import Budget, Nogood, OutOfWork
from phonolearn.analysis.repairing import Repairing
from phonolearn.analysis.solve import solve
from phonolearn.data.bits import members
from phonolearn.inference.demotion import dominated, inconsistent


def random_ercs(rng, size, count):
    signs = rng.choice([0, 1, -1], (count, size), p=[0.4, 0.3, 0.3])
    sides = ((*(int((row == sign) @ 2 ** np.arange(size)) for sign in (1, -1)),) for row in signs)
    return [own for own in sides if own[0]]


def meets(ranking, erc):
    return next(erc[0] >> k & 1 for k in ranking if (erc[0] | erc[1]) >> k & 1)


@pytest.mark.parametrize("seed", range(10))
def test_dominated_lists_the_pairs_of_every_ranking(seed):
    ercs = [own for own in random_ercs(np.random.default_rng(seed), 5, 9) if meets(range(5), own)]
    allowed = [r for r in permutations(range(5)) if all(meets(r, own) for own in ercs)]
    for a, under in enumerate(dominated(5, ercs)):
        exact = [b for b in range(5) if all(r.index(a) < r.index(b) for r in allowed)]
        assert [*members(under)] == exact


def test_repairing_finds_a_ranking_just_when_there_is_one():
    verdicts = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        search = Repairing(random_tableaux(rng, 5, 1, 2), {(1, 2)})
        nogoods = [own for _ in range(9) if (own := random_ercs(rng, 5, 2))]
        for source, own in enumerate(nogoods):
            search.add(Nogood(source, tuple(own)))
        needed = [*nogoods[1:], [(1, 2)], [(4, 8)]]
        right = [
            r
            for r in permutations(range(5))
            if all(any(meets(r, erc) for erc in own) for own in needed)
        ]
        verdicts.append(bool(right))
        if right:
            assert tuple(search.propose(range(1, 9), (4, 8), Budget(10**5)).rankings[0]) in right
        else:
            with pytest.raises(OutOfWork):
                search.propose(range(1, 9), (4, 8), Budget(5_000))
    assert 3 < sum(verdicts) < 27


def with_idle_constraints(dataset):
    few = dataset.theory
    marks, names = np.pad(few.violations, ((0, 0), (256, 0))), map(str, range(256))
    many = replace(few, violations=marks, constraints=(*names, *few.constraints))
    return replace(dataset, theory=many)


def test_idle_constraints_change_no_verdict():
    verdicts = []
    for seed in range(20):
        few = random_tableaux(np.random.default_rng(seed), 6, 4, 4)
        heard = tuple(Observation(input, f"out{n}.0") for n, input in enumerate(few.inputs))
        dataset = Dataset(few, heard)
        verdicts.append((solution := solve(with_idle_constraints(dataset))).consistent)
        assert verdicts[-1] == solve(dataset).consistent
        blamed = tuple(Observation(*form) for form in solution.conflict)
        assert verdicts[-1] or not solve(Dataset(few, blamed)).consistent
    assert 2 < sum(verdicts) < 18


@pytest.mark.parametrize("parses", [1, 2])
@pytest.mark.parametrize("seed", range(5))
def test_idle_constraints_change_nothing_that_is_forced(seed, parses):
    rng = np.random.default_rng(seed)
    few = random_tableaux(rng, 6, 15, 4, parses=parses, density=0.3)
    dataset = language(few, few.inputs, [rng.permutation(6)])
    solution = solve(with_idle_constraints(dataset))
    assert solution.forced.pairs == solve(dataset).forced.pairs
    assert_no_row_to_spare(solution.proofs)


def assert_no_row_to_spare(proofs):
    for proof in proofs:
        ercs = [pair.erc for pair in proof.pairs]
        for denial in (own[::-1] for own in proof.conditions):
            assert inconsistent([denial, *ercs])
            assert not any(inconsistent({denial, *ercs} - {own}) for own in ercs)


def test_long_proofs_have_no_row_to_spare():
    rng = np.random.default_rng(0)
    theory = random_tableaux(rng, 80, 120, 12, parses=1, density=0.06)
    proofs = solve(language(theory, theory.inputs, [rng.permutation(80)])).proofs
    assert max(len(proof.pairs) for proof in proofs) > 10
    assert_no_row_to_spare(proofs)


def test_a_large_sparse_table_with_two_parses_is_solved():
    rng = np.random.default_rng(1)
    theory = random_tableaux(rng, 250, 250, 12, density=0.02)
    dataset = language(theory, theory.inputs, [rng.permutation(250)])
    found = solve(dataset).found.rankings
    assert all(produce(theory, x, found) == {y: 1} for x, y, *_ in dataset.observations)
