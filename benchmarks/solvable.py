"""Whether edl-plus finds a grammar whenever there is one: python benchmarks/solvable.py [COUNT]

Each language comes from a random grammar with a lexicon, and three in four have two strata.
"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

import phonolearn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

from random_phonologies import random_language


def main(count: int) -> None:
    runs, seconds = [], []
    for seed in range(count):
        if (
            dataset := random_language(np.random.default_rng(seed), 6 + seed % 20, 8 + seed % 7)
        ).observations:
            began = time.process_time()
            runs.append(phonolearn.learn(dataset, seed=seed, jobs=1).best)
            seconds.append(time.process_time() - began)
            if not runs[-1].success or seconds[-1] > 10:
                print(f"seed {seed}: {runs[-1]}, {seconds[-1]:.1f} s", flush=True)
    learned, solved = sum(run.success for run in runs), sum(bool(run.notes) for run in runs)
    print(f"{learned} of {len(runs)} learned, {solved} of them by the exact search")
    print(f"median {median(seconds):.2f} s, most {max(seconds):.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
