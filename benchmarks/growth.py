"""CPU time and peak memory of whole commands, at one size and at ten times that size.

python benchmarks/growth.py [JOB ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from analysis import random_problem
from everything import THEORY
from lexicon import large_language
from maxent import random_tableaux
from suite import cost_of
from whole_words import HARMONY, SYLLABLES, harmony, long_words

import phonolearn

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from invented_words import RULES, words


def table(constraints):
    def write(folder, rng, size):
        dataset = random_problem(rng, constraints, size, 12, 0.4)
        phonolearn.convert(dataset, to="table", out=folder / "table.csv")
        return folder

    return write


def described(theory, text):
    def write(folder, rng, size):
        (folder / "theory.toml").write_text(theory, "utf-8")
        (folder / "words.csv").write_text(text(rng, size), "utf-8")
        return folder

    return write


def paradigms(rng, size):
    rows = large_language(rng, stems=size // 3, words=size)
    return "morphemes,overt\n" + "".join(f"{own.input},{own.overt}\n" for own in rows)


def devoiced(rng, size):
    heard = {own.overt.replace("+", ""): None for own in large_language(rng, size // 3, 10, size)}
    voice = str.maketrans("ptk", "bdg")
    return "input,overt\n" + "".join(f"{x[:-1]}{x[-1].translate(voice)},{x}\n" for x in heard)


def word_list(folder, _, size):
    (folder / "words.csv").write_text("\n".join(["form", *words([*RULES], size, 1)]), "utf-8")
    return folder / "words.csv"


def weighted(folder, _, size):
    return random_tableaux(folder / "table.txt", size)


LONG_WORDS = described(SYLLABLES, lambda rng, size: long_words(rng, size, 10, 30))
JOBS = {  # the smaller size, what writes the data, and the command
    "check": (2_000, table(12), "check"),
    "solve": (2_000, table(12), "solve"),
    "typology": (100, table(7), "typology"),
    "edl-plus": (2_000, table(12), "learn"),
    "edl-batch": (2_000, table(12), "learn --learner edl-batch"),
    "edl-online": (2_000, table(12), "learn --learner edl-online"),
    "gla": (2_000, table(12), "learn --learner gla"),
    "edcd": (2_000, table(12), "learn --learner edcd"),
    "maxent": (2_000, weighted, "learn --learner maxent"),
    "lexicon": (1_000, described(THEORY, paradigms), "learn"),
    "serial": (1_000, described(f'framework = "serial"\n{THEORY}', devoiced), "learn"),
    "stratal": (1_000, described(f'framework = "stratal"\n{THEORY}', devoiced), "learn"),
    "whole-words": (1_600, LONG_WORDS, "learn"),
    "harmony": (100, described(HARMONY, harmony), "learn"),
    "phonotactics": (3_000, word_list, "phonotactics"),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        size, write, command = JOBS[name]
        line, (verb, *flags) = f"{name:14}", command.split()
        flags += ["--seed", "1"] * (verb == "learn")
        for own in (size, 10 * size):
            with tempfile.TemporaryDirectory() as folder:
                data = write(Path(folder), np.random.default_rng(11), own)
                cost = cost_of([sys.executable, "-m", "phonolearn", verb, data, *flags])
            line += f"{own:9,}{cost.seconds:7.1f} s{cost.megabytes:6.0f} MB"
        print(line, flush=True)
