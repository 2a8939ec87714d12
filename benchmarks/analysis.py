"""CPU time of `screen`, `check`, `solve` and `typology`: python benchmarks/analysis.py."""

from dataclasses import replace
from statistics import median
from time import process_time

import numpy as np

from phonolearn.analysis.check import check
from phonolearn.analysis.screening import screen
from phonolearn.analysis.solve import solve
from phonolearn.analysis.typology import typology
from phonolearn.data.words import Observation
from phonolearn.examples.stress_languages import LANGUAGES, stress_language
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology
from phonolearn.theories.tableaux import Tableaux


def seconds(job, dataset):
    start = process_time()
    job(dataset)
    return process_time() - start


def unseen(dataset):
    """The same data with a theory about which nothing has been kept."""
    return replace(dataset, theory=replace(dataset.theory))


def random_problem(rng, constraints, words, candidates, density, parses=2):
    """Sparse tableaux with some parses for each form, and the winners of a random ranking."""
    shape = (words * candidates, constraints)
    marks = rng.integers(1, 3, shape) * (rng.random(shape) < density)
    starts, overt = (
        np.arange(words + 1) * candidates,
        [f"o{c // parses}" for c in range(len(marks))],
    )
    order = np.lexsort(
        [*marks.T[rng.permutation(constraints)], np.arange(len(marks)) // candidates]
    )
    best, second = order[starts[:-1]], order[starts[:-1] + 1]
    clear = np.flatnonzero((marks[best] != marks[second]).any(axis=1))
    names, columns = [f"i{n}" for n in range(words)], tuple(f"C{k}" for k in range(constraints))
    theory = Tableaux(names, starts, overt, [""] * len(marks), marks.astype(float), columns)
    return Dataset(theory, tuple(Observation(names[n], overt[best[n]]) for n in clear))


def devoicing(rng, stems):
    """An invented language: each stem has three obstruents of unknown voicing, and three words."""
    theory = Phonology(
        {
            "segments": "p t k b d g a e i o u",
            "operations": {"voicing": "{b,d,g} <-> {p,t,k}"},
            "constraints": {
                "*FinalVoice": {"markedness": "{b,d,g} #"},
                "*Voice": {"markedness": "{b,d,g}"},
                "Ident": {"faithfulness": "{b,d,g} <-> {p,t,k}"},
            },
        }
    )
    morphemes, words = [Morpheme.described(v.upper(), [v]) for v in "iu"], []
    for n in range(stems):
        places, voices = rng.choice(["pb", "td", "kg"], 3), rng.integers(2, size=3)
        vowels = [*rng.choice([*"aeiou"], 2), ""]
        slots = "".join(f"{{{p[0]},{p[1]}}}{v}" for p, v in zip(places, vowels, strict=True))
        stem = "".join(p[k] + v for p, k, v in zip(places, voices, vowels, strict=True))
        morphemes.append(Morpheme.described(f"s{n}", [slots]))
        words.append(Observation(f"s{n}", stem[:-1] + places[2][0]))
        words += [Observation(f"s{n}+{v.upper()}", stem + v) for v in "iu"]
    return Dataset(WithLexicon(theory, morphemes), tuple(words))


def main():
    languages = [stress_language(number) for number in LANGUAGES]
    for job in (screen, solve):
        for state, prepare in (("new", unseen), ("shared", lambda dataset: dataset)):
            times = [1000 * seconds(job, prepare(dataset)) for dataset in languages]
            figures = f"median {median(times):.1f} ms, most {max(times):.1f} ms"
            print(f"{job.__name__}, 124 languages, {state} theory: {figures}")
    print(f"typology, stress: {seconds(typology, unseen(languages[0])):.2f} s")
    rng = np.random.default_rng(0)
    for constraints, words in ((40, 300), (80, 400), (12, 20_000)):
        dataset = random_problem(rng, constraints, words, 8, 5 / constraints)
        decide, whole = seconds(solve, dataset), seconds(lambda d: solve(d).forced, dataset)
        print(
            f"solve, {constraints} by {words:,}: {decide:.2f} s; {whole:.2f} s with forced rankings"
        )
    for job in (screen, check, solve):
        taken = seconds(job, devoicing(rng, 1000))
        print(f"{job.__name__}, 3,000 words with a lexicon: {taken:.1f} s")
    print(
        f"check, a million rows: {seconds(check, random_problem(rng, 12, 100_000, 10, 0.4)):.1f} s"
    )


if __name__ == "__main__":
    main()
