"""Slow, obvious versions of what the package does fast, and small problems to try them on."""

from collections import Counter
from itertools import combinations

import numpy as np

from phonolearn.data.words import Observation
from phonolearn.inference.theory import Choice
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.tableaux import Tableaux


def tableaux(constraints, rows):
    """Tableaux from {input: [(overt, violations), ...]}."""
    candidates = [candidate for tableau in rows.values() for candidate in tableau]
    return Tableaux(
        names=tuple(rows),
        starts=np.cumsum([0, *map(len, rows.values())]),
        overt=[overt for overt, _ in candidates],
        hidden=[""] * len(candidates),
        violations=np.array([marks for _, marks in candidates], float),
        constraints=tuple(constraints),
    )


def random_tableaux(rng, constraints, inputs, candidates, *, parses=2, density=0.5):
    shape = (candidates, constraints)
    rows = {}
    for n in range(inputs):
        marks = rng.integers(1, 3, shape) * (rng.random(shape) < density)
        rows[f"in{n}"] = [(f"out{n}.{c // parses}", marks[c]) for c in range(candidates)]
    return tableaux([f"C{k}" for k in range(constraints)], rows)


def language(theory, inputs, rankings, values=()):
    """The dataset that one grammar speaks, without the inputs on which it ties."""
    said = {input: produce(theory, input, rankings, values) for input in inputs}
    heard = [Observation(input, *overt) for input, overt in said.items() if len(overt) == 1]
    return Dataset(theory, tuple(heard))


def winners(violations, ranking):
    scores = [tuple(row[k] for k in ranking) for row in violations]
    best = min(scores)
    return [c for c, score in enumerate(scores) if score == best]


def produce(theory, input, rankings, values=()):
    """{overt: probability}, given a ranking (indices, highest first) for each stratum."""

    def follow(successor):
        if isinstance(successor, str):
            return {successor: 1.0}
        step = theory.step(successor)
        if isinstance(step, Choice):
            return follow(step.successors[values[step.parameter]])
        step = step.listed()
        tied = winners(step.violations, rankings[step.stratum])
        said = Counter()
        for candidate in tied:
            for overt, share in follow(step.successors[candidate]).items():
                said[overt] += share / len(tied)
        return dict(said)

    return follow(theory.start(input))


def close(pairs):
    pairs = set(pairs)
    while implied := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
        pairs |= implied
    return frozenset(pairs)


def ranking_distribution(matrix, forced=()):
    """{ranking: probability} of a pairwise ranking grammar, by following every sampler path."""
    size = len(matrix)
    settled = [(a, b) for a in range(size) for b in range(size) if a != b and matrix[a][b] == 1]
    states, finished = {close([*settled, *forced]): 1.0}, Counter()
    while states:
        following = Counter()
        for state, mass in states.items():
            pairs = combinations(range(size), 2)
            unset = [(a, b) for a, b in pairs if not {(a, b), (b, a)} & state]
            if not unset:
                above = Counter(low for _, low in state)
                finished[tuple(sorted(range(size), key=above.__getitem__))] += mass
            for a, b in unset:
                following[close(state | {(a, b)})] += mass * matrix[a][b] / len(unset)
                following[close(state | {(b, a)})] += mass * (1 - matrix[a][b]) / len(unset)
        states = following
    return dict(finished)
