"""The GLA beside the Hidden Structure Suite and Praat: time for each datum, and agreement.

python benchmarks/rivals.py speed CLASS_PATH GRAMMAR_FILE DIST_FILE
python benchmarks/rivals.py praat [SEEDS]

CLASS_PATH is that of the Suite, already built. The two files are its Tesar & Smolensky grammar
and its language 1. `praat_nogui` must be on the path.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp
from suite import cost_of, suite_iteration

import phonolearn
from phonolearn.learners.base import learner_class, resolve

METRICS = """grammar = Create metrics grammar: "Equal", "FtNonfinal", "no", "no", "no", "Nonfinal",
... "yes", "no", "no"
data = Read from file: "words.Distributions"
"""
PLACE = """grammar = Create place assimilation grammar
data = Create place assimilation distribution
"""
PARSERS = {"rip": "", "rrip": " (rrip)", "eip": " (eip)"}
STRATEGIES = {"ot": "OptimalityTheory", "hg": "LinearOT", "maxent": "MaximumEntropy"}


def write_language(folder, number):
    """A stress language as a Praat Distributions."""
    rows = [f'"[{o.overt}]" 1' for o in phonolearn.stress_language(number).observations]
    head = ['"ooTextFile"', '"Distributions"', '1 "language"', str(len(rows))]
    (folder / "words.Distributions").write_text("\n".join([*head, *rows, ""]))


def praat_script(folder, objects, parsing, model, data, seeds):
    """A script that saves Praat's objects, then learns from 100 and prints the values."""
    command = "Learn" if objects == PLACE else f"Learn from partial outputs{PARSERS[parsing]}"
    noise = 0 if model == "maxent" else 2  # Praat would add noise to MaxEnt's weights too
    arguments = f'{noise}, "Symmetric all", 0.1, {data}, 1, 1, 0, "yes", 1'
    (folder / "learn.praat").write_text(f"""{objects}
Save as text file: "saved.data"
selectObject: grammar
Save as text file: "saved.OTGrammar"
Set decision strategy: "{STRATEGIES[model]}"
size = Get number of constraints
for seed to {seeds}
    random_initializeWithSeedUnsafelyButPredictably (seed)
    Reset all rankings: 100
    plusObject: data
    {command}: {arguments if objects == PLACE else f"1, {arguments}, 0"}
    selectObject: grammar
    for k to size
        value = Get ranking value: k
        appendInfo: value, " "
    endfor
    appendInfoLine: ""
endfor
""")
    return ["praat_nogui", "--no-pref-files", "--run", folder / "learn.praat"]


def learner(dataset, seed, **settings):
    settings = phonolearn.Settings(learner="gla", rate=0.1, early_stop=False, **settings)
    own = resolve(settings, dataset).own()
    return learner_class("gla")(dataset, own, np.random.default_rng(seed))


def own_microseconds(dataset, data, **settings):
    learner(dataset, 0, **settings).advance(0, 1)  # compiles
    times = []
    for seed in range(3):
        run, began = learner(dataset, seed, **settings), time.process_time()
        run.advance(0, data)
        times.append(time.process_time() - began)
    return np.median(times) / data * 1e6


def speed(folder, class_path, grammar, distribution):
    dataset = phonolearn.read(grammar, distribution)
    files = {"GRAMMAR_FILE": Path(grammar).resolve(), "DIST_FILE": Path(distribution).resolve()}
    write_language(folder, 1)
    print("µs of CPU for each datum of language 1, Stochastic OT, rate 0.1")
    for parsing, data in (("rip", 100_000), ("rrip", 100_000), ("eip", 1_000_000)):
        rule = {"LEARNING_MODEL": "OT", "LEARNING_RATE": 0.1, "NOISE": 2, "NEGOK": "true"}
        suite = suite_iteration(class_path, "GLA", data, LEARNER=parsing.upper(), **files, **rule)
        idle, whole = (
            cost_of(praat_script(folder, METRICS, parsing, "ot", n, 1)).seconds for n in (1, 30_001)
        )
        theirs = {"Suite": suite.seconds * 1e6, "Praat": (whole - idle) / 30_000 * 1e6}
        own = own_microseconds(dataset, data, parsing=parsing)
        beside = (f"{name} {cost:.1f} ({cost / own:,.0f}x)" for name, cost in theirs.items())
        print(f"{parsing:5} phonolearn {own:.3f}", *beside, sep="   ", flush=True)
    for model in ("hg", "maxent"):
        print(f"eip with {model}: {own_microseconds(dataset, 300_000, model=model):.3f}")
    for number in (52, 91, 99, 108):
        own = own_microseconds(phonolearn.stress_language(number), 1_000_000)
        print(f"eip on language {number}, where it is stuck: {own:.3f}")


def agreement(folder, seeds="30"):
    """Both programs learn from Praat's own files, and their final values are compared."""
    cases = [(PLACE, "rip", model, 20_000) for model in STRATEGIES]
    cases += [(METRICS, parsing, "ot", 1_000) for parsing in PARSERS]
    cases += [(METRICS, "rip", "hg", 1_000)]
    write_language(folder, 1)
    for objects, parsing, model, data in cases:
        command = praat_script(folder, objects, parsing, model, data, seeds)
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        theirs = np.loadtxt(printed.splitlines())
        dataset = phonolearn.read(folder / "saved.OTGrammar", folder / "saved.data")
        runs = [
            learner(dataset, seed, parsing=parsing, model=model, initial=100) for seed in range(300)
        ]
        for run in runs:
            run.advance(0, data)
        own = np.array([run.grammar.values for run in runs])
        print(
            f"{'place' if objects == PLACE else 'metrics':8}{parsing:5}{model:7}"
            f"largest gap in a mean {abs(own.mean(0) - theirs.mean(0)).max():.2f}, "
            f"mean sd {own.std(0).mean():.2f} (Praat {theirs.std(0).mean():.2f}), least "
            f"Kolmogorov-Smirnov p of {own.shape[1]}: {ks_2samp(own, theirs).pvalue.min():.3f}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"speed": speed, "praat": agreement}[sys.argv[1]](Path(scratch), *sys.argv[2:])
