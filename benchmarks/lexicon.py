"""CPU time of learning a lexicon: per word by its lexical features, and for 1,000 morphemes.

Run: python benchmarks/lexicon.py [LEARNER]
"""

import re
import sys
import time

import numpy as np

import phonolearn
from phonolearn import Dataset, Observation, Phonology
from phonolearn.learners.expectation import EStep
from phonolearn.theories.alternants import propose
from phonolearn.theories.lexicon import Morpheme, WithLexicon

CONSONANTS, VOWELS = "ptkbdgmnlr", "aeiou"
LONGEST = 32
DEVOICED = str.maketrans("bdg", "ptk")
DESCRIPTION = {
    "segments": " ".join(CONSONANTS + VOWELS),
    "features": {"voice": {"+": "b d g", "-": "p t k"}},
    "operations": {"voicing": "{p,t,k} <-> {b,d,g}"},
    "constraints": {"*FinalVoice": "[+voice] #", "*Voice": "[+voice]", "Ident": {"ident": "voice"}},
}


def per_word(features, hidden):
    """Median milliseconds per E-step (50 samples) for a word of 64 segments, at even odds.

    If `hidden`, GEN may change any one obstruent, so the overt form rules out no value.
    """
    rule = "{p,t,k} <-> {b,d,g}" + ("" if hidden else " / _ #")
    description = DESCRIPTION | {"operations": {"voicing": rule}, "max_changes": 1}
    stem = Morpheme.described("stem", ["al" * (LONGEST - features) + "a{t,d}" * features])
    theory = WithLexicon(Phonology(description), [stem])
    e_step = EStep(theory, [Observation("stem", "al" * (LONGEST - features) + "at" * features)], 50)
    p, rng, seconds = np.full(e_step.options.count, 0.5), np.random.default_rng(1), []
    while len(seconds) < 5 or (len(seconds) < 200 and sum(seconds) < 2):
        began = time.process_time()
        e_step.expected(p, rng)
        seconds.append(time.process_time() - began)
    return 1e3 * np.median(seconds[2:])


def long_words(length, learner):
    """Seconds to learn coda devoicing from 40 morphemes: alone, before a vowel, and in five words
    of `length` morphemes. Each morpheme has one feature."""
    rng = np.random.default_rng(1)
    forms = {
        f"m{n}": "l" * (n % 3 == 0) + rng.choice([*VOWELS]) + rng.choice([*"ptkbdg"])
        for n in range(40)
    }
    words = [[name] for name in forms] + [[name, "a"] for name in forms]
    words += [rng.permutation([*forms])[:length].tolist() for _ in range(5)]
    heard = {}
    for word in words:
        underlying = "".join(forms.get(name, name) for name in word)
        overt = re.sub("[bdg](?=l|$)", lambda coda: coda[0].translate(DEVOICED), underlying)
        heard["+".join(word)] = overt
    description = DESCRIPTION | {"operations": {"devoicing": "{b,d,g} -> {p,t,k} / _ {l,#}"}}
    description["constraints"] = DESCRIPTION["constraints"] | {"*FinalVoice": "[+voice] {l,#}"}
    pairs = dict(zip("ptkbdg", ["{p,b}", "{t,d}", "{k,g}"] * 2, strict=True))
    morphemes = [Morpheme.described(name, [f[:-1] + pairs[f[-1]]]) for name, f in forms.items()]
    theory = WithLexicon(Phonology(description), morphemes)
    dataset = Dataset(theory, tuple(map(Observation, heard, heard.values(), strict=True)))
    began = time.process_time()
    assert phonolearn.learn(dataset, learner=learner, seed=1, jobs=1).best.success
    return time.process_time() - began


def large_language(rng, stems=990, suffixes=10, words=3000):
    """An invented devoicing language: CVCVC stems, each bare and with two or three suffixes."""

    def form(shape):
        return "".join(rng.choice(list(CONSONANTS if kind == "C" else VOWELS)) for kind in shape)

    stem_forms = [form("CVCVC") for _ in range(stems)]
    suffix_forms = [form("VC") for _ in range(suffixes)]
    heard = {}
    for n, stem in enumerate(stem_forms):
        heard[f"stem{n}"] = stem
    while len(heard) < words:
        n, k = len(heard) % stems, rng.integers(suffixes)
        heard[f"stem{n}+suffix{k}"] = f"{stem_forms[n]}+{suffix_forms[k]}"
    return [Observation(name, w[:-1] + w[-1].translate(DEVOICED)) for name, w in heard.items()]


def learn_large(learner):
    words, began = large_language(np.random.default_rng(1)), time.process_time()
    phonology = Phonology(DESCRIPTION)
    theory = WithLexicon(phonology, propose(phonology, words))
    heard = tuple(word._replace(overt=word.overt.replace("+", "")) for word in words)
    run = phonolearn.learn(Dataset(theory, heard), learner=learner, seed=1, jobs=1).best
    print(
        f"{len(theory.morphemes):,} morphemes, {len(theory.parameters):,} features, "
        f"{len(words):,} words, {learner}: {time.process_time() - began:.1f} s, "
        f"{run.iterations} iterations, success {run.success}, accuracy {run.accuracy:.4f}"
    )


if __name__ == "__main__":
    learner = sys.argv[1] if sys.argv[1:] else "edl-plus"
    long_words(1, learner)  # loads the kernels
    print("features  E-step, heard (ms)  E-step, hidden (ms)  learning (s)")
    for features in (1, 2, 4, 8, 12, 16, 24, LONGEST):
        heard, hidden = per_word(features, False), per_word(features, True)
        learning = long_words(features, learner)
        print(f"{features:8}  {heard:18,.2f}  {hidden:19,.2f}  {learning:12.2f}")
    learn_large(learner)
