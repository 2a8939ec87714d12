"""MaxEnt: beside maxent.ot, on the hidden-structure benchmarks, and with propensities.

Run: python benchmarks/maxent.py beside [OTSOFT_FILE ...]    (needs R with maxent.ot installed)
     python benchmarks/maxent.py hidden
     python benchmarks/maxent.py propensities STRESS_CORPUS.tsv
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import phonolearn
from phonolearn.replications.paka_languages import LANGUAGES, paka_language

PATIENCE = 12  # times our own time, after which the peer is stopped
R_PROGRAM = """
library(maxent.ot)
seconds <- system.time(model <- optimize_weights(commandArgs(TRUE)[1], upper_bound = 20))
cat(seconds[["user.self"]] + seconds[["sys.self"]], model$loglik)
"""


def random_tableaux(path: Path, tableaux: int, candidates: int = 10, constraints: int = 50) -> Path:
    """In OTSoft's format, with ten tokens of each input drawn from a random grammar."""
    rng = np.random.default_rng(1)
    marks = rng.poisson(0.2, (tableaux, candidates, constraints))
    odds = np.exp(marks @ -rng.uniform(0, 2, constraints))
    counts = rng.multinomial(10, odds / odds.sum(axis=1, keepdims=True))
    table = pd.DataFrame(marks.reshape(-1, constraints))
    table.insert(0, "frequency", counts.ravel())
    table.insert(0, "overt", [f"c{n}" for n in range(candidates)] * tableaux)
    table.insert(
        0, "input", [f"w{n}" * (not c) for n in range(tableaux) for c in range(candidates)]
    )
    heading = "\t\t\t" + "\t".join(f"C{k}" for k in range(constraints)) + "\n"
    path.write_text(2 * heading + table.to_csv(sep="\t", header=False, index=False))
    return path


def beside(files: list[str]) -> None:
    """CPU time from the file to the fitted weights, without starting either program.

    There is no prior. maxent.ot's weights stop at 20, or it overflows on the Finnish file.
    """
    phonolearn.learn(phonolearn.example("variation"), learner="maxent", jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        made = [random_tableaux(Path(folder, f"{n}.txt"), n) for n in (300, 100_000) if not files]
        for path in files or made:
            began = time.process_time()
            run = phonolearn.learn(path, learner="maxent", jobs=1).best
            ours = time.process_time() - began
            print(f"{Path(path).name}: ours {ours:.3f} s, {run.log_likelihood:.4f}", flush=True)
            command, limit = ["Rscript", "-e", R_PROGRAM, str(path)], max(120, PATIENCE * ours)
            try:
                said = subprocess.run(
                    command, capture_output=True, text=True, timeout=limit, check=True
                )
            except subprocess.TimeoutExpired:
                print(f"  maxent.ot had not finished after {limit:.0f} s")
                continue
            theirs, likelihood = map(float, said.stdout.split())
            print(f"  maxent.ot {theirs:.3f} s, {likelihood}: {theirs / ours:.0f} times as long")


def hidden() -> None:
    sets = {
        "stress": [*map(phonolearn.stress_language, range(1, 125))],
        "PAKA": [*map(paka_language, LANGUAGES)],
    }
    for name, datasets in sets.items():
        for seed in (1, 2, 3):
            began = time.process_time()
            runs = [phonolearn.learn(x, learner="maxent", seed=seed, jobs=1).best for x in datasets]
            learned, seconds = sum(run.success for run in runs), time.process_time() - began
            print(f"{name}, seed {seed}: {learned} of {len(runs)} in {seconds:.0f} s", flush=True)


def propensities(path: str) -> None:
    """Whether the main stress of a long English word is on its penult or its antepenult.

    Each word counts as five tokens, and a fifth of the words is held out.
    """
    words, rows = phonolearn.read(path, theory="metrical"), {}
    for input, overt, *_ in words.observations:
        third, second, _ = words.theory.shape(input, overt).split()[-3:]
        if ("1" in third) != ("1" in second):
            heavy = int("H" in second)
            rows[input, "penult"] = 5 * ("1" in second), 0, 0, 1
            rows[input, "antepenult"] = 5 * ("1" in third), heavy, 1, 0
    columns = ["input", "overt", "frequency", "WSP", "Rightmost", "NonFinality"]
    table = pd.DataFrame([(*key, *row) for key, row in rows.items()], columns=columns)
    inputs = np.random.default_rng(1).permutation(table.input.unique())
    held, heavy = table.input.isin(inputs[: len(inputs) // 5]), set(table.input[table.WSP == 1])
    for sigma in (None, 3):
        began, options = time.process_time(), {"learner": "maxent", "propensity": sigma, "jobs": 1}
        run = phonolearn.learn(table[~held], test=table[held], **options).best
        seconds = time.process_time() - began
        print(
            f"{len(inputs):,} words, propensity {sigma}: {seconds:.1f} s, known {run.accuracy:.1%}"
        )
        for weight, own in (("heavy", True), ("light", False)):
            said = [
                p for p in run.test.predictions if p.overt == "penult" and (p.input in heavy) == own
            ]
            observed, predicted = np.mean([(p.observed, p.predicted) for p in said], axis=0)
            print(
                f"  new words, {weight} penult stressed: {predicted:.1%}; observed {observed:.1%}"
            )


if __name__ == "__main__":
    job, *given = sys.argv[1:]
    {
        "beside": lambda: beside(given),
        "hidden": hidden,
        "propensities": lambda: propensities(*given),
    }[job]()
