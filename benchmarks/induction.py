"""Whether `induce` recovers random languages: python benchmarks/induction.py [COUNT]

Each comes from a random ranking of the catalogue's constraints, most in two strata. One cell is
hidden in every other row.
"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

import phonolearn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from random_phonologies import random_paradigms


def main(count: int) -> None:
    fitted, filled, sizes, seconds = [], [], [], []
    for seed in range(count):
        if len(table := random_paradigms(rng := np.random.default_rng(seed))) < 10:
            continue
        heard, hidden = table.copy(), {}
        for row in range(0, len(table), 2):
            column = table.columns[rng.integers(1, 5)]
            hidden[table.lexeme[row], column], heard.loc[row, column] = table[column][row], ""
        began = time.process_time()
        try:
            analysis = phonolearn.induce(heard)
        except phonolearn.InputError as fault:
            print(f"seed {seed}: {fault}")
            continue
        seconds.append(time.process_time() - began)
        fitted.append(not analysis.listed)
        filled += [own.predicted == hidden[own[:2]] for own in analysis.cells if own[:2] in hidden]
        sizes.append(len(analysis.ranking))
    print(f"{sum(fitted)} of {len(fitted)} fully derived; {np.mean(filled):.1%} of hidden cells")
    print(
        f"median {median(sizes):g} constraints, {median(seconds):.1f} s; most {max(seconds):.0f} s"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
