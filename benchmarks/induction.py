"""Whether `induce` recovers invented languages.

    python benchmarks/induction.py rankings [COUNT [FIRST_SEED]]
    python benchmarks/induction.py rules [COUNT [FIRST_SEED]]

The first makes each from a random ranking of the catalogue's constraints, most in two strata, and
the second from one to four ordered rules. One cell is hidden in every other row.
"""

import sys
import time
from pathlib import Path
from statistics import median
from unicodedata import normalize

import numpy as np

import phonolearn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from problem_sets import problem_set
from random_phonologies import random_paradigms


def language(kind, seed, rng):
    """Its table, and its stems if the words show them."""
    if kind == "rankings":
        return random_paradigms(rng), None
    problem = problem_set(rng, 1 + seed % 4)
    return problem.table, problem.stems


def same(one, other):
    return normalize("NFD", one or "") == normalize("NFD", other)


def main(kind, count=40, first=0):
    fitted, recovered, filled, sizes, seconds = [], [], [], [], []
    for seed in range(first, first + count):
        table, stems = language(kind, seed, rng := np.random.default_rng(seed))
        if len(table) < 10:
            continue
        heard, hidden = table.copy(), {}
        for row in range(0, len(table), 2):
            column = table.columns[rng.integers(1, len(table.columns))]
            hidden[table.lexeme[row], column], heard.loc[row, column] = table[column][row], ""
        began = time.process_time()
        try:
            analysis = phonolearn.induce(heard, seed=1)
        except phonolearn.InputError as fault:
            print(f"seed {seed}: {fault}")
            continue
        seconds.append(time.process_time() - began)
        fitted.append(not analysis.listed)
        filled += [same(x.predicted, hidden[x[:2]]) for x in analysis.cells if x[:2] in hidden]
        sizes.append(len(analysis.ranking))
        if stems:
            whole = zip(analysis.stems[1::2], stems[1::2], strict=True)
            recovered.append(all(same(own.underlying, stem) for own, stem in whole))
    print(f"{sum(fitted)} of {len(fitted)} fully derived; {np.mean(filled):.1%} of hidden cells")
    if recovered:
        print(f"{sum(recovered)} with the true stems in all the rows that have no blank")
    print(
        f"median {median(sizes):g} constraints, {median(seconds):.1f} s; most {max(seconds):.0f} s"
    )


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
