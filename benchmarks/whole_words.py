"""CPU time on whole words, with a GEN that has no contexts. It includes reading the files.

Run: python benchmarks/whole_words.py [long | lengths | counts | harmony | GERMAN.tsv] [SEED]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import phonolearn

SYLLABLES = """
segments = "p t k b d g s z m n ŋ l r ʔ a e i o u ə"
[classes]
V = "a e i o u ə"
C = "p t k b d g s z m n ŋ l r ʔ"
[features]
voice = { "+" = "b d g z", "-" = "p t k s" }
place = { labial = "p b m", coronal = "t d s z n", dorsal = "k g ŋ" }
nasal = "m n ŋ"
[operations]
deletion = "[] -> ∅"
insertion = "∅ -> {ə,ʔ}"
voicing = "{p,t,k,s} <-> {b,d,g,z}"
place = ["m -> {n,ŋ}", "n -> {m,ŋ}", "ŋ -> {m,n}"]
[constraints]
Onset = ["V V", "# V"]
"*CCC" = "C C C"
"*Complex" = ["# C C", "C C #"]
NoCoda = "C {C,#}"
"*VoicedCoda" = "[+voice] {C,#}"
Agree = "[+nasal, αplace] [-nasal, -αplace]"
"*Schwa" = "ə C C"
Max = { max = "[]" }
Dep-V = { dep = "V" }
Dep-C = { dep = "C" }
Ident-voice = { ident = "voice" }
Ident-place = { ident = "place" }
"""

GERMAN = """
segments = "p t k b d g f v s z ʃ ʒ x h m n ŋ l r j a ɑ ɒ e ɛ ɘ i ɪ o ɔ u ʊ y ø œ ."
[classes]
V = "a ɑ ɒ e ɛ ɘ i ɪ o ɔ u ʊ y ø œ"
C = "p t k b d g f v s z ʃ ʒ x h m n ŋ l r j"
[features]
voice = { "+" = "b d g v z ʒ", "-" = "p t k f s ʃ" }
[operations]
deletion = "[] -> ∅"
insertion = "∅ -> ɘ"
voicing = "{p,t,k,f,s,ʃ} <-> {b,d,g,v,z,ʒ}"
[constraints]
"*VoicedCoda" = "[+voice] ."
"*Voice" = "[+voice]"
"*VTV" = "V . [-voice] V"
NoCoda = "C ."
"*Complex" = "C C"
Ident = { ident = "voice" }
Max = { max = "[]" }
Dep = { dep = "[]" }
"""

HARMONY = """
segments = "p t k b d s m n l r j a e ɯ i o ø u y"
[classes]
V = "a e ɯ i o ø u y"
C = "p t k b d s m n l r j"
[features]
back = { "+" = "a ɯ o u", "-" = "e i ø y" }
round = { "+" = "o ø u y", "-" = "a e ɯ i" }
high = { "+" = "ɯ i u y", "-" = "a e o ø" }
[operations]
vowels = "V -> V"
[constraints]
Agree-back = "[αback] C* [-αback]"
Agree-round = "[αround] C* [-αround, +high]"
Agree-high = "[αhigh] C* [-αhigh]"
"*LateO" = "V C* [+round, -high]"
Ident-back = { ident = "back" }
Ident-round = { ident = "round" }
Ident-high = { ident = "high" }
First-back = { ident = "back", context = "# C* _" }
First-round = { ident = "round", context = "# C* _" }
First-high = { ident = "high", context = "# C* _" }
"""


def long_words(rng, count, shortest, longest):
    """A language with glottal stops for onsets, final epenthesis, devoicing and nasal place
    assimilation. Its forms come from rules, so the solver's answer is checked too."""
    rows = {}
    while len(rows) < count:
        word, length = "", rng.integers(shortest, longest + 1)
        while len(word) < length:
            onset = rng.choice([*"ptkbdgszlr"]) * (rng.random() < 0.85)
            word += (
                onset + rng.choice([*"aeiou"]) + rng.choice([*"pdgzmnŋl"]) * (rng.random() < 0.4)
            )
        word = word[:length]
        overt = re.sub("(^|(?<=[aeiou]))(?=[aeiou])", "ʔ", word)
        overt = re.sub("(?<=[^aeiou]{2})$", "ə", overt)
        overt = re.sub("[bdgz](?![aeiouə])", lambda m: "ptks"["bdgz".index(m[0])], overt)
        for nasal, after in {"m": "pb", "n": "tdsz", "ŋ": "kg"}.items():
            overt = re.sub(f"[mnŋ](?=[{after}])", nasal, overt)
        if not re.search("[^aeiou]{2}$", word):  # its schwa could stand on either side
            rows[word] = overt
    return "input,overt\n" + "".join(f"{word},{overt}\n" for word, overt in rows.items())


def harmony(rng, count=100, longest=8):
    """Invented stems with Turkish suffixes, whose vowels agree with the one before."""
    suffixes = {"PL": "lAr", "POSS": "ImIz", "LOC": "dA", "REL": "kIn", "COP": "dIr"}
    vowels, rows = {"A": "eeaa", "I": "iyɯu"}, {}

    def harmonised(word):
        for n in range(len(word)):
            if word[n] in vowels:
                last = re.findall("[aeɯioøuy]", word[:n])[-1]
                vowel = vowels[word[n]][2 * (last in "aɯou") + (last in "oøuy")]
                word = word[:n] + vowel + word[n + 1 :]
        return word.replace("z", "s")

    stems = []
    for n in range(count // 4):
        shape = "C" + "aeɯioøuy"[n % 8] + "".join("C" + x for x in rng.choice([*"AI"], n % 3)) + "C"
        stems.append(re.sub("C", lambda _: rng.choice([*"ptkbdsmnlrj"]), shape))
    while len(rows) < count:
        n = len(rows) % len(stems)
        names = [name for name in suffixes if rng.random() < 0.6]
        word = harmonised("+".join([stems[n], *map(suffixes.get, names)]))
        if len(re.findall("[aeɯioøuy]", word)) <= longest:
            rows["+".join([f"stem{n}", *names])] = word
    return "morphemes,overt\n" + "".join(f"{name},{word}\n" for name, word in rows.items())


def timed(title, theory, words, jobs=("solve", "learn")):
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "theory.toml"), Path(folder, "words.csv")
        for file, text in zip(files, (theory, words), strict=True):
            file.write_text(text, "utf-8")
        line = f"{title:40}"
        for job in jobs:
            began = time.process_time()
            if job == "solve":
                right = phonolearn.solve(*files).consistent
            else:
                right = phonolearn.learn(*files, seed=SEED, jobs=1).best.success
            line += f"  {job} {time.process_time() - began:6.2f} s{'' if right else ' (FAILED)'}"
    return line


if __name__ == "__main__":
    part, SEED = (*sys.argv[1:], "")[0], int((*sys.argv[2:], 1)[0])
    rng = np.random.default_rng(SEED)
    timed("", SYLLABLES, long_words(np.random.default_rng(0), 3, 5, 5))  # loads the kernels
    if part in ("", "long"):
        print(timed("200 words of 10 to 30 segments", SYLLABLES, long_words(rng, 200, 10, 30)))
    for length in (12, 25, 50, 100) if part in ("", "lengths") else ():
        words = long_words(rng, 200, length, length)
        print(timed(f"200 words of {length} segments", SYLLABLES, words))
    for count in (100, 400, 1600) if part in ("", "counts") else ():
        words = long_words(rng, count, 10, 30)
        print(timed(f"{count:,} words of 10 to 30 segments", SYLLABLES, words))
    if part in ("", "harmony"):
        print(timed("Harmony, 100 words, with a lexicon", HARMONY, harmony(rng)))
    if part.endswith(".tsv"):
        print(timed("German devoicing", GERMAN, Path(part).read_text("utf-8").replace("\t", ",")))
