"""CPU time of parameter learning on the 1,080 stress words: python benchmarks/parameters.py."""

from statistics import median
from time import process_time

import numpy as np

from phonolearn.learners.base import learner_class, resolve
from phonolearn.learners.settings import Settings
from phonolearn.replications.parameters import WORDS, stress_system
from phonolearn.theories.stress_parameters import StressParameters

SYSTEMS = (1, 70, 140, 210, 280)


def seconds_per_datum(system, data, **settings):
    dataset = stress_system(system)
    settings = resolve(Settings(rate=0.1, early_stop=False, **settings), dataset)
    learner = learner_class(settings.learner)(
        dataset, settings.own(), np.random.default_rng(system)
    )
    learner.advance(0, data // 2)  # compiles, and builds the steps that it reaches
    start = process_time()
    learner.advance(data // 2, data // 2 + data)
    return (process_time() - start) / data


def main():
    theory, start = StressParameters(), process_time()
    for word in WORDS:
        theory.start(word)
    print(f"2,048 settings on {len(WORDS):,} words: {process_time() - start:.2f} s")
    for name, settings in {"EDPL, r = 50": {}, "EDPL, exact": {"exact": True}}.items():
        each = median(
            seconds_per_datum(n, 2_000, learner="edl-online", **settings) for n in SYSTEMS
        )
        print(f"{name}: {each * 1e6:.0f} µs a datum")
    for batch in (0, 5, 10):
        each = median(seconds_per_datum(n, 5_000_000, learner="npl", batch=batch) for n in SYSTEMS)
        print(f"NPL, batch {batch}: {1e-6 / each:.0f} million data a second")


if __name__ == "__main__":
    main()
