"""Whole commands on random tables with many constraints: python benchmarks/large_tables.py

Each line gives the CPU time and peak memory of the slowest of three tables.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from analysis import random_problem
from suite import cost_of

import phonolearn

TOKENS = 50  # of each input, where the data vary
SHAPES = (  # constraints, inputs, the share of cells with marks, parses, noise
    (300, 300, 0.4, 1, 0),
    (300, 300, 0.02, 1, 0),
    (300, 300, 0.4, 2, 0),
    (300, 300, 0.02, 2, 0),
    (1000, 1000, 0.4, 1, 0),
    (1000, 1000, 0.005, 1, 0),
    (1000, 1000, 0.005, 2, 0),
    (100, 100, 0.4, 1, 2),
    (100, 100, 0.05, 1, 6),
    (300, 300, 0.02, 1, 10),
)


def varied(dataset, rng, noise):
    """The same tableaux, spoken by Stochastic OT with ranking values one apart."""
    theory, heard = dataset.theory, Counter()
    values = rng.permutation(len(theory.constraints))
    for n, input in enumerate(theory.inputs):
        rows = theory.rows(n)
        for _ in range(TOKENS):
            lowest_first = np.argsort(rng.normal(values, noise))
            winner = np.lexsort(theory.violations[rows].T[lowest_first])[0]
            heard[input, theory.overt[rows][winner]] += 1
    words = (phonolearn.Observation(*pair, count) for pair, count in heard.items())
    return replace(dataset, observations=tuple(words))


def timed(*arguments):
    try:
        return cost_of([sys.executable, "-m", "phonolearn", *arguments])
    except subprocess.CalledProcessError:
        return None


def slowest(costs):
    done = [own for own in costs if own]
    gave_up = f" ({len(costs) - len(done)} gave up)" * (len(done) < len(costs))
    return (f"{max(done).seconds:.1f} s, {max(done).megabytes:.0f} MB" if done else "") + gave_up


def main(file):
    for constraints, inputs, density, parses, noise in SHAPES:
        learning, solving, accuracies = [], [], []
        for rng in map(np.random.default_rng, (1, 2, 3)):
            dataset = random_problem(rng, constraints, inputs, 12, density, parses)
            dataset = varied(dataset, rng, noise) if noise else dataset
            phonolearn.convert(dataset, to="table", out=file, overwrite=True)
            learning.append(timed("learn", file, "--seed", 1))
            solving += [] if noise else [timed("solve", file)]
            accuracies.append(phonolearn.learn(dataset, seed=1, jobs=1).best.accuracy)
        print(
            f"{constraints} by {inputs}, density {density}, {parses} parses, noise {noise}: "
            f"learn {slowest(learning)}, accuracy {min(accuracies):.1%}; solve {slowest(solving)}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "table.csv")
