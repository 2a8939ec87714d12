"""Small random GENs and CONs that use every part of the notation, and words for them."""

import numpy as np
import pandas as pd

from phonolearn import Dataset, Observation, Phonology
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.theories.lexicon import Morpheme, WithLexicon

SEGMENTS = ["p", "b", "t", "s", "ts", "a", "i"]
ITEMS = ["p", "t", "a", "i", "C", "V", "C", "V", "[+voice]", "[-voice]", "{t,s}", "[]"]
CHANGES = ["p <-> b", "t -> {s,ts}", "s -> t", "a <-> i", "[] -> ∅", "V -> ∅", "C -> ∅"]
CHANGES += ["∅ -> i", "∅ -> {t,a}"]


def _items(rng, count, *, underlying=False):
    items = []
    for _ in range(count):
        item = str(rng.choice(ITEMS)) if rng.random() < 0.85 else str(rng.choice(["#", "+"]))
        item = str(rng.choice(["{}", "({})", "{}*"], p=[0.7, 0.15, 0.15])).format(item)
        items.append(f"/{item}/" if underlying and rng.random() < 0.2 else item)
    return items


def _pattern(rng, two_level):
    items = _items(rng, rng.integers(3), underlying=two_level)
    items.insert(rng.integers(len(items) + 1), str(rng.choice(ITEMS)))
    return " ".join(items)


def _context(rng):
    return " ".join([*_items(rng, rng.integers(3)), "_", *_items(rng, rng.integers(3))])


def _rule(rng):
    return str(rng.choice(CHANGES)) + f" / {_context(rng)}" * (rng.random() < 0.3)


def random_description(rng, framework="parallel", constraints=4):
    con = {}
    for k in range(constraints):
        if rng.random() < 0.55:
            patterns = [_pattern(rng, framework != "serial") for _ in range(rng.integers(1, 3))]
            con[f"C{k}"] = {"markedness": patterns}
        else:
            kinds = [{"faithfulness": _rule(rng)}, {"max": "[]"}, {"dep": "[]"}, {"ident": "voice"}]
            con[f"C{k}"] = kinds[rng.integers(4)]
            con[f"C{k}"] |= {"context": _context(rng)} if rng.random() < 0.2 else {}
        con[f"C{k}"] |= {"morphemes": ["ta", "i"]} if rng.random() < 0.15 else {}
    description = {
        "framework": framework,
        "segments": SEGMENTS,
        "classes": {"V": "a i", "C": "p b t s ts"},
        "features": {"voice": {"+": "b", "-": "p t s ts"}},
        "operations": {f"op{n}": _rule(rng) for n in range(rng.integers(1, 4))},
        "constraints": con,
    }
    description |= {"max_changes": int(rng.integers(1, 4))} if rng.random() < 0.2 else {}
    description |= {"forbidden": "b b"} if rng.random() < 0.2 else {}
    if framework == "stratal" and rng.random() < 0.5:
        description["affixes"] = {"word": ["i", "ta"]}
    return description


def random_word(rng: np.random.Generator, most=2):
    """Morphemes, some of which the constraints may be indexed to."""
    stem = " ".join(rng.choice(SEGMENTS, rng.integers(1, most + 1)))
    return "+".join(["i"] * (rng.random() < 0.2) + [stem] + ["ta"] * (rng.random() < 0.4))


STANDARD = "Onset NoCoda *Complex SonSeq *VoicedCoda *Hiatus Agree(voice) Harmony(high) *Superheavy"
STRESS = "WSP Parse FootBin Trochee AFL AFR Main-R *Clash Rightmost Head-Dep Max(accent)"
FAITHFUL = "Max Dep Ident Ident-onset(voice) Max-root Linearity Uniformity Contiguity Max&NoCoda"
OPERATIONS = ["deletion", "∅ -> i", "metathesis", "C C -> d", "t <-> d", "V -> V", "length"]


def random_prosodic_description(rng, framework="parallel", constraints=4):
    """From the catalogue, with prosody and with the operations on two segments."""
    names = f"{STANDARD} {FAITHFUL} {STRESS * (rng.random() < 0.5)}".split()
    return {
        "framework": framework,
        "inventory": "t d n a aː i",
        "affixes": "ta",
        "gen": rng.choice(OPERATIONS, rng.integers(1, 3), replace=False).tolist(),
        "standard": rng.choice(names, constraints, replace=False).tolist(),
        "stress": str(rng.choice(["all", "main", "none"])),
        "dots": bool(rng.random() < 0.3),
    } | ({"max_changes": int(rng.integers(1, 3))} if rng.random() < 0.3 else {})


def random_prosodic_word(rng):
    stem = " ".join(rng.choice(["t", "d", "n", "a", "i", "ˈa"], rng.integers(1, 4)))
    return stem + "+ta" * (rng.random() < 0.3)


MARKED = "*CC *Hiatus *FinalVoice *VoicedObstruent Agree(voice) *LongV Harmony(round) Final-C"
MARKED += " *Intervocalic(voiceless) *CCC"
REPAIRS = {
    "Max-V": "V -> ∅",
    "Max-C": "C -> ∅",
    "Dep": "∅ -> i",
    "Ident(voice)": "{t,k} <-> {d,g}",
    "Ident(long)": "{a,u} <-> {aː,uː}",
    "Ident(round)": "i <-> u",
}
TWINS = {"t": "d", "d": "t", "k": "g", "g": "k", "i": "u", "u": "i", "a": "aː", "aː": "a"}


def random_language(rng, stems=8, constraints=10):
    """Paradigms from a random grammar, with a lexicon that holds the true forms and others."""
    loyal = rng.choice([*REPAIRS], min(constraints // 2, 5), replace=False).tolist()
    marked = rng.choice(MARKED.split(), constraints - len(loyal), replace=False).tolist()
    theory = Phonology(
        {
            "framework": "stratal" if rng.random() < 0.75 else "parallel",
            "inventory": "t d k g n a aː i u uː",
            "operations": {name: REPAIRS[name] for name in loyal},
            "standard": marked + loyal,
        }
        | ({"affixes": {"word": ["C"]}} if rng.random() < 0.4 else {})
    )
    shapes = {f"s{n}": rng.choice(["CVC", "CVCC", "CVCV", "CVCVC"]) for n in range(stems)}
    morphemes, values = [], []
    for name, shape in (shapes | {"A": "V", "B": "CV", "C": "VC"}).items():
        true = [str(rng.choice(["a", "aː", "i", "u"] if x == "V" else [*"tdkgn"])) for x in shape]
        others = [[x, TWINS.get(x, x), ""][rng.choice(3, p=[0.5, 0.4, 0.1])] for x in true]
        slots = [tuple(sorted({*pair})) for pair in zip(true, others, strict=True)]
        values += [slot.index(x) for slot, x in zip(slots, true, strict=True) if slot[1:]]
        morphemes.append(Morpheme(name, tuple(slots)))
    theory = WithLexicon(theory, morphemes)
    rankings = [rng.permutation(len(theory.constraints)).tolist() for _ in theory.strata]
    grammar, words = CategoricalGrammar(rankings, dict(enumerate(values))), []
    for input in (stem + end for stem in shapes for end in ("", "+A", "+B", "+C")):
        said = theory.cached(Derivations).produce(input, theory.start(input), grammar)[0]
        words += [Observation(input, *said)] if len(said) == 1 and all(said) else []
    return Dataset(theory, tuple(words))


def random_paradigms(rng, stems=16, constraints=8):
    """A random language as a table, with the rows in which each form has a vowel."""
    words, table = random_language(rng, stems, constraints).observations, {}
    for input, overt, *_ in words:
        stem, _, column = input.partition("+")
        table.setdefault(stem, {"lexeme": stem})[column or "bare"] = overt
    rows = [own for own in table.values() if len(own) == 5]
    return pd.DataFrame([own for own in rows if all({*"aiu"} & {*x} for x in [*own.values()][1:])])
