"""Random theories small enough to try every grammar, with choices, strata and ties."""

from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from oracles import produce, random_tableaux

from phonolearn.data.words import Observation
from phonolearn.inference.candidates import Tableau
from phonolearn.inference.theory import Choice, Parameter, Theory
from phonolearn.theories.dataset import Dataset

SHAPES = ("parallel", "lexicon", "chained", "strata", "parameters")


class Layers(Theory):
    """Four steps in each layer, choices (None) or contests of a stratum, lead to the next."""

    def __init__(self, rng, size, layers):
        self.constraints = tuple(f"C{k}" for k in range(size))
        self.strata = tuple(f"s{s}" for s in sorted({s for s in layers if s is not None}))
        values = ["012", "01", "01"][: layers.count(None)]
        self.parameters = tuple(Parameter(f"p{n}", tuple(v)) for n, v in enumerate(values))
        self.steps = {}
        for (layer, stratum), n in product(enumerate(layers), range(4)):
            width = len(self.parameters[layer].values) if stratum is None else 3
            last = layer == len(layers) - 1
            successors = [
                "abcd"[k] if last else (layer + 1, int(k)) for k in rng.integers(4, size=width)
            ]
            labels = [f"{layer}.{k}" for k in range(width)]
            marks = rng.integers(2, size=(width, size)).astype(float)
            self.steps[layer, n] = (
                Choice(layer, labels, successors)
                if stratum is None
                else Tableau(stratum, marks, labels, successors)
            )

    inputs = ("0", "1", "2", "3")

    def start(self, input):
        return 0, int(input)

    def step(self, state):
        return self.steps[state]

    to_json = from_json = None


class Problem(NamedTuple):
    dataset: Dataset
    grammars: list  # (rankings, values, {input: set of overt forms}) for every grammar allowed


def small_problem(shape, seed, *, free=False):
    """Data from one grammar, with some words changed to what another says or to anything."""
    rng = np.random.default_rng([seed, SHAPES.index(shape)])
    if shape == "parallel":
        theory = random_tableaux(rng, 4, 5, int(rng.choice([4, 6, 20])), density=0.6)
    else:
        size, layers = {
            "lexicon": (3, [None, None, 0]),
            "chained": (4, [0, 0, 0]),
            "strata": (3, [0, 1]),
            "parameters": (0, [None] * 3),
        }[shape]
        theory = Layers(rng, size, layers)
    size = len(theory.constraints)
    fixed = [(0, 1), (1, 2)][: rng.integers(3) * (size > 0 and not free) * (rng.random() < 0.5)]
    orders = [
        r for r in permutations(range(size)) if all(r.index(a) < r.index(b) for a, b in fixed)
    ]
    grammars = [
        (rankings, values, {i: set(produce(theory, i, rankings, values)) for i in theory.inputs})
        for rankings in product(orders, repeat=len(theory.strata))
        for values in product(*(range(len(p.values)) for p in theory.parameters))
    ]
    speaker, heard = rng.integers(len(grammars)), []
    for n, input in enumerate(theory.inputs):
        forms = grammars[speaker if rng.random() < 0.6 else rng.integers(len(grammars))][2][input]
        if rng.random() < 0.1:
            forms = {
                f"out{n}.{rng.integers(2)}" if shape == "parallel" else "abcd"[rng.integers(4)]
            }
        heard += [Observation(input, form) for form in sorted(forms)]
    named = tuple((f"C{a}", f"C{b}") for a, b in fixed)
    return Problem(Dataset(theory, tuple(heard), fixed=named), grammars)


def says(theory, grammar, input):
    """The forms that a `NamedGrammar` gives, by the oracle."""
    rankings = [[theory.constraints.index(c) for c in r] for r in grammar.rankings.values()]
    values = [p.values.index(grammar.settings[p.name]) for p in theory.parameters]
    return set(produce(theory, input, rankings, values))
