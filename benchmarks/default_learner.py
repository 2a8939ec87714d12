"""How often and how cheaply edl-plus learns: python benchmarks/default_learner.py

It was tuned on the odd-numbered languages of the stress typology, so the even ones are the test.
"""

import time
from statistics import mean, median

import phonolearn
from phonolearn.replications.interactions import LANGUAGES, THEORIES, harmony_language, tia_language
from phonolearn.replications.paka_languages import crucial_rankings, paka_language


def report(name, datasets, seeds):
    began = time.process_time()
    runs = [
        [
            phonolearn.learn(data, seed=10_000 * seed + n, jobs=1).best
            for n, data in enumerate(datasets)
        ]
        for seed in range(1, seeds + 1)
    ]
    seconds = (time.process_time() - began) / seeds
    every = [run for own in runs for run in own]
    passes = [run.iterations for run in every]
    print(
        f"{name}: {sum(run.success for run in every):,} of {len(every):,} runs; "
        f"passes: median {median(passes):g}, mean {mean(passes):.1f}, most {max(passes):,}; "
        f"{seconds:.2f} s of CPU for each seed",
        flush=True,
    )
    return runs


def restrictive(run, language):
    index, p = run.grammar.constraints.index, run.grammar.pairwise[0]
    return all(round(p[index(a), index(b)], 2) == 1 for a, b in crucial_rankings(language))


def main():
    benchmark = [phonolearn.stress_language(number) for number in range(1, 125)]
    phonolearn.learn(benchmark[0])  # loads the kernels
    report("124 stress languages", benchmark, 10)
    typology = [language.dataset() for language in phonolearn.typology(benchmark[0]).languages]
    report("the typology's tuning half", typology[0::2], 1)
    report("the typology's other half", typology[1::2], 1)
    runs = report("PAKA", [paka_language(number) for number in range(1, 25)], 10)
    print(
        "  restrictive:", sum(restrictive(run, n) for own in runs for n, run in enumerate(own, 1))
    )
    opaque = [harmony_language(name, theory) for name in LANGUAGES for theory in THEORIES]
    report("opacity", opaque + [tia_language(name) for name in LANGUAGES], 10)


if __name__ == "__main__":
    main()
