"""CPU time for the examples of real languages, and for stress in a corpus, from reading to result.

Run: python benchmarks/languages.py [STRESS_CORPUS.tsv]
"""

import sys
import time

import numpy as np
import pandas as pd

import phonolearn

EXAMPLES = ("turkish", "yawelmani", "lardil", "indonesian", "palauan", "tone-shift")
SEEDS = range(1, 11)


def examples() -> None:
    phonolearn.learn(phonolearn.example(EXAMPLES[0]), jobs=1)  # loads the kernels
    for name in EXAMPLES:
        seconds, learned = [], 0
        for seed in SEEDS:
            began = time.process_time()
            learned += phonolearn.learn(phonolearn.example(name), seed=seed, jobs=1).best.success
            seconds.append(time.process_time() - began)
        print(f"{name:12} {learned} of {len(SEEDS)} learned; slowest {max(seconds):.1f} s")


def corpus(path: str) -> None:
    """A tenth of the different words is held out."""
    words = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    spellings = words.ipa.unique()
    held = words.ipa.isin(np.random.default_rng(1).permutation(spellings)[: len(spellings) // 10])
    for learner in ("edl-plus", "maxent"):
        for weight in ("codas", "vowels"):
            options = {"theory": "metrical", "weight": weight, "learner": learner}
            began = time.process_time()
            test = phonolearn.learn(
                words[~held], test=words[held], seed=1, jobs=1, **options
            ).best.test
            print(
                f"{learner:9}{weight:7}{time.process_time() - began:5.1f} s  held out: "
                f"accuracy {test.accuracy:.1%}, likeliest form {test.best_guess:.1%}"
            )


if __name__ == "__main__":
    corpus(sys.argv[1]) if sys.argv[1:] else examples()
