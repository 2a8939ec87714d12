"""Phonotactics: held-out likelihood, invented languages, and the correlation with ratings.

Run: python benchmarks/phonotactics.py held-out PART:FILE:COLUMN ... [NAME=VALUE,NAME=VALUE ...]
     python benchmarks/phonotactics.py invented
     python benchmarks/phonotactics.py rated WORDS RATINGS

PART is words, onsets or codas: what is taken from each form in that column of a file with tabs.
Each list of settings is tried after the defaults. Set OPENBLAS_NUM_THREADS=1, as the command does.
"""

import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

import phonolearn
from phonolearn.induction.phonotactics.alphabet import Script

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from invented_words import RULES, words

FOLDS = 5


def counted(part: str, file: str, column: str) -> Counter[str]:
    """Forms that are not IPA are left out. A word's onset counts once, whatever its frequency."""
    table, script, found = pd.read_csv(file, sep="\t", keep_default_na=False), Script({}), Counter()
    if part == "words" and "frequency" in table:
        return Counter(dict(zip(table[column], table["frequency"], strict=True)))
    step = -1 if part == "codas" else 1
    for form in dict.fromkeys(table[column]):
        with suppress(phonolearn.InputError):
            own = script.split(form)
            if part != "words":
                edge = takewhile(lambda x: script.segment(x).prosody is None, own[::step])
                own = tuple(edge)[::step]
            found[" ".join(own)] += 1
    del found[""]
    return found


def log_probabilities(result: phonolearn.Phonotactics, forms: list[str]) -> list[float]:
    found = (own.log_probability for own in phonolearn.predict(result, forms).scores)
    return [own for own in found if own is not None]


def held_out(counts: Counter[str], settings: dict[str, float]) -> float:
    """The mean of ln P(form | it is new), with all of a form's tokens held out together."""
    longer = np.random.default_rng(1).permutation(sorted(x for x in counts if " " in x)).tolist()
    found = []
    for fold in range(FOLDS):
        hidden = longer[fold::FOLDS]
        heard = sorted(counts.keys() - set(hidden))
        table = pd.DataFrame({"form": heard, "frequency": [counts[form] for form in heard]})
        result = phonolearn.phonotactics(table, **settings)
        new = np.log1p(-np.exp(log_probabilities(result, heard)).sum())
        found += [own - new for own in log_probabilities(result, hidden)]
    return float(np.mean(found))


def compare_settings(arguments: list[str]) -> None:
    lists = [counted(*own.split(":")) for own in arguments if "=" not in own]
    for given in ["", *(own for own in arguments if "=" in own)]:
        pairs = (pair.split("=") for pair in given.split(",") if pair)
        settings = {name: int(x) if x.isdecimal() else float(x) for name, x in pairs}
        means = [held_out(counts, settings) for counts in lists]
        print(given or "defaults", *(f"{x:.2f}" for x in (*means, np.mean(means))), flush=True)


def invented() -> None:
    """How often a new word that keeps every rule outscores one that breaks just this one."""
    rules = list(RULES)
    for size in (500, 3000):
        result = phonolearn.phonotactics(words(rules, size, 1))

        def scores(forms: list[str], result: phonolearn.Phonotactics = result) -> np.ndarray:
            return np.array([own.score for own in phonolearn.predict(result, forms).scores])

        good = scores(words(rules, 500, 2))[:, None]
        print(f"{size} words; tiers: {'; '.join(result.tiers)}")
        for rule in rules:
            print(f"  {rule}: {(good > scores(words(rules, 500, 3, breaking=rule))).mean():.3f}")


def rated(heard: str, ratings: str) -> None:
    start = time.process_time()
    result = phonolearn.phonotactics(heard, test=ratings, seed=1)
    print(result, result.tiers, result.correlation, f"{time.process_time() - start:.1f} s of CPU")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["held-out", *arguments]:
            compare_settings(arguments)
        case ["invented"]:
            invented()
        case ["rated", heard, ratings]:
            rated(heard, ratings)
        case _:
            sys.exit(__doc__)
