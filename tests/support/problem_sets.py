"""Invented problem sets, made by ordered rules and not by constraints, as a textbook's would be."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

VOWELS, CONSONANTS = "aeiou", "ptkbdɡmnszlr"
CLASSES = {
    "V": "[aeiouəáéíóúāēīōūãẽĩõũøyɛɔ]",
    "C": "[^aeiouəáéíóúāēīōūãẽĩõũøyɛɔ#]",
    "T": "[ptksʃfxčṗṫḳ]",
    "D": "[bdɡzʒβðɣǰ]",
    "N": "[mnŋ]",
    "H": "[áéíóú]",  # with a high tone
}
# In the rules, each segment is one letter.
SPELLED = str.maketrans(
    {"č": "t͡ʃ", "ǰ": "d͡ʒ"}
    | {x: f"{y}ː" for x, y in zip("āēīōū", VOWELS, strict=True)}
    | {x: f"{y}ʰ" for x, y in zip("ṗṫḳ", "ptk", strict=True)}
    | {x: f"{y}ʲ" for x, y in zip("ťďśńľ", "tdsnl", strict=True)}
)
DEVOICE = dict(zip("bdɡzʒβðɣ", "ptksʃfθx", strict=True))
VOICE = dict(zip("ptksʃ", "bdɡzʒ", strict=True))
ACUTE = dict(zip(VOWELS, "áéíóú", strict=True))


@cache
def _expressions(context):
    left, right = re.sub("[A-Z]", lambda x: CLASSES[x[0]], context).split("_")
    return re.compile(f"({left})$"), re.compile(right)


class Rule(NamedTuple):
    changes: dict  # "" is nothing
    context: str  # two regular expressions, around a bar
    leftwards: bool = False

    def applied(self, word):
        """A word is a list of segments, each with the place in the stem that it shows, if any."""
        left, right = _expressions(self.context)
        word, at = [*word], len(word) if self.leftwards else 0
        while 0 <= at <= len(word):
            text, step = "".join(x for x, _ in word), 1
            for old, new in self.changes.items():
                before, after = "#" + text[:at], text[at + len(old) :] + "#"
                if text.startswith(old, at) and left.search(before) and right.match(after):
                    kept = self.changes is ACUTE and "H" not in self.context  # by stress
                    word[at : at + len(old)] = [(x, word[at][1] if kept else None) for x in new]
                    step = len(new) + (not old)
                    break
            at += -1 if self.leftwards else step
        return word


def to(old, new):
    """Each sound to the one in the same place, or all to one."""
    return dict(zip(old, new if len(new) == len(old) else [new] * len(old), strict=True))


PROCESSES = {
    "final devoicing": [Rule(DEVOICE, "_#")],
    "regressive voicing": [Rule(DEVOICE, "_T"), Rule(VOICE, "_D")],
    "progressive devoicing": [Rule(DEVOICE, "T_")],
    "intervocalic voicing": [Rule(to("ptk", "bdɡ"), "V_V")],
    "postnasal voicing": [Rule(to("ptk", "bdɡ"), "N_")],
    "spirantisation": [Rule(to("bdɡ", "βðɣ"), "V_V")],
    "preconsonantal spirantisation": [Rule(to("pk", "fx"), "_C")],
    "rhotacism": [Rule({"s": "r"}, "V_V")],
    "assibilation": [Rule({"t": "s"}, "_i")],
    "palatalisation": [Rule(to("sz", "ʃʒ"), "_i")],
    "velar softening": [Rule(to("kɡ", "ʃʒ"), "_[ie]")],
    "nasal place": [Rule({"n": "m"}, "_[pbm]"), Rule({"n": "ŋ"}, "_[kɡ]")],
    "nasalisation of stops": [Rule(to("ptk", "mnŋ"), "_N")],
    "postnasal hardening": [Rule(to("lr", "d"), "N_")],
    "lateralisation": [Rule({"n": "l"}, "_l"), Rule({"n": "l"}, "l_")],
    "total assimilation": [Rule({"t": x}, f"_{x}") for x in "pkbdɡmnszlr"],
    "debuccalisation": [Rule({"s": "h"}, "_(C|#)")],
    "final glottalling": [Rule(to("ptk", "ʔ"), "_#")],
    "final nasal merger": [Rule({"m": "n"}, "_#")],
    "vocalisation": [Rule({"l": "w"}, "_(C|#)")],
    "liquid dissimilation": [Rule({"l": "r"}, "l[^r]*_")],
    "nasal consonant harmony": [Rule(to("ld", "n"), "NV_")],
    "final consonant loss": [Rule(to(CONSONANTS, ""), "_#")],
    "final nasal loss": [Rule(to("mn", ""), "_#")],
    "final cluster reduction": [Rule(to(CONSONANTS, ""), "C_#")],
    "medial cluster reduction": [Rule(to(CONSONANTS, ""), "C_C")],
    "coda stop loss": [Rule(to("td", ""), "_C")],
    "nasal loss": [Rule(to("mn", ""), "_[sz]")],
    "velar loss": [Rule(to("kɡ", ""), "V_V")],
    "degemination": [Rule({x + x: x for x in CONSONANTS}, "_")],
    "epenthesis in clusters": [Rule({"": "i"}, "C_C(C|#)", True)],
    "epenthesis after clusters": [Rule({"": "ə"}, "CC_(C|#)")],
    "glide insertion": [Rule({"": "j"}, "[ie]_V"), Rule({"": "w"}, "[uo]_V")],
    "glottal insertion": [Rule({"": "ʔ"}, "V_V")],
    "elision of the first vowel": [Rule(to(VOWELS, ""), "_V")],
    "elision of the second vowel": [Rule(to(VOWELS, ""), "V_")],
    "gliding": [Rule(to("iu", "jw"), "_V")],
    "gliding with lengthening": [
        Rule({a + b: g + b + b for a, g in ("ij", "uw") for b in VOWELS if a != b}, "_")
    ],
    "coalescence": [Rule({"ai": "e", "au": "o"}, "_")],
    "vowel assimilation": [Rule({"a": x}, f"_{x}") for x in "eiou"],
    "syncope": [Rule(to("iu", ""), "VC_CV", True)],
    "apocope": [Rule(to(VOWELS, ""), "VC+VC_#")],
    "final raising": [Rule(to("eo", "iu"), "_#")],
    "closed-syllable shortening": [Rule({x + x: x for x in VOWELS}, "_C(C|#)")],
    "prenasal lengthening": [Rule({x: x + x for x in VOWELS}, "C_NC")],
    "height harmony": [Rule(to("iu", "eo"), "[eo]C*_")],
    "rounding harmony": [Rule({"i": "u"}, "uC*_")],
    "metaphony": [Rule(to("eo", "iu"), "_C*[iu]", True)],
    "umlaut": [Rule({"a": "e"}, "_C*i")],
    "metathesis": [Rule({x + "s": "s" + x for x in "ptk"}, "_")],
    "affrication": [Rule(to("td", "čǰ"), "_i")],
    "velar palatalisation": [Rule(to("kɡ", "čǰ"), "_[ie]")],
    "secondary palatalisation": [Rule(to("tdsnl", "ťďśńľ"), "_[ie]")],
    "deaspiration": [Rule(to("ṗṫḳ", "ptk"), "_(C|#)")],
    "aspirate dissimilation": [Rule(to("ṗṫḳ", "ptk"), "_VC*[ṗṫḳ]")],
    "final shortening": [Rule(to("āēīōū", VOWELS), "_#")],
    "shortening before clusters": [Rule(to("āēīōū", VOWELS), "_C(C|#)")],
    "compensatory lengthening": [Rule({a + "s": b for a, b in to(VOWELS, "āēīōū").items()}, "_C")],
    "contraction": [Rule({a + a: b for a, b in to(VOWELS, "āēīōū").items()}, "_")],
    "vowel nasalisation": [Rule({a + "n": b for a, b in to(VOWELS, "ãẽĩõũ").items()}, "_(C|#)")],
    "backness harmony": [Rule(to("aou", "eøy"), "[eiøy]C*_")],
    "laxing harmony": [Rule(to("eo", "ɛɔ"), "_C*[ɛɔ]", True)],
    "closed-syllable laxing": [Rule(to("eo", "ɛɔ"), "_C(C|#)")],
    "schwa loss": [Rule({"ə": ""}, "VC_CV", True)],
    "initial cluster reduction": [Rule(to(CONSONANTS, ""), "#_C")],
    "tone doubling": [Rule(ACUTE, "HC*_", True)],
    "tone spreading": [Rule(ACUTE, "HC*_C*V")],
    "Meeussen's rule": [Rule(to("áéíóú", VOWELS), "HC*_", True)],
    "final lowering": [Rule(to("áéíóú", VOWELS), "_C*#")],
    "penultimate stress": [Rule(ACUTE, "_C*VC*#"), Rule(ACUTE, "#C*_C*#")],
    "stress and reduction": [
        Rule(ACUTE, "_C*VC*#"),
        Rule(ACUTE, "#C*_C*#"),
        Rule(to("eo", "iu"), "_"),
    ],
}
MORE_SOUNDS = {  # that the morphemes must have for a process to apply
    **dict.fromkeys(["deaspiration", "aspirate dissimilation"], "ṗṫḳṗṫḳ"),
    **dict.fromkeys(["final shortening", "shortening before clusters"], "āēīōū"),
    **dict.fromkeys(
        ["tone doubling", "tone spreading", "Meeussen's rule", "final lowering"], "áéíóú"
    ),
    "backness harmony": "øy",
    "laxing harmony": "ɛɔ",
    "schwa loss": "əə",
}
STEMS = (
    "CVC",
    "CVC",
    "CVCVC",
    "CVCVC",
    "CVCV",
    "CVCV",
    "CV",
    "CVCC",
    "CVWC",
    "VCVC",
    "VCV",
    "CVCCV",
)
SUFFIXES = ("V", "V", "VC", "VCV", "CV", "CV", "CVC", "C")  # W repeats the vowel before it
PREFIXES = ("CV", "CV", "V", "VC", "CVC", "CVC", "N", "VN")
TELLING, SHOWN_BY = 300, 4  # stems that are drawn to choose from; that show each process


class Problem(NamedTuple):
    processes: list  # in their order
    table: pd.DataFrame
    stems: list  # each of their segments is heard in some word
    affixes: list  # a prefix and a suffix for each column


def _drawn(shapes, sounds, rng):
    found = ""
    for x in rng.choice(shapes):
        found += found[-1] if x == "W" else rng.choice(re.findall(CLASSES[x], sounds))
    return found


def _said(rules, prefix, stem, suffix):
    """With the names of the processes that applied, and the stem's places and joints that show."""
    word = [*((x, None) for x in prefix), *zip(stem, range(len(stem)), strict=True)]
    word, used = word + [(x, None) for x in suffix], set()
    for name in rules:
        for rule in PROCESSES[name]:
            before, word = word, rule.applied(word)
            used |= {name} if before != word else set()
    places = [n for _, n in word]
    whole = {(a, b) for a, b in pairwise(places) if a is not None and b == a + 1}
    return "".join(x for x, _ in word).translate(SPELLED), used, {*places, *whole}


def problem_set(rng, processes):
    rules = [str(x) for x in rng.permutation([*PROCESSES])[:processes]]
    rules.sort(key=lambda name: "stress" in name)
    sounds = VOWELS + CONSONANTS + "".join(MORE_SOUNDS.get(name, "") for name in rules)
    for _ in range(0 if "á" in sounds and "stress" in rules[-1] else 60):
        sides = rng.choice(["suffix", "prefix", "both"], p=[0.6, 0.2, 0.2])
        affixes = {("", ""): None} if rng.random() < 0.8 else {}
        while len(affixes) < rng.integers(2, 8) or len(affixes) < 2:
            side = rng.choice(["suffix", "prefix"]) if sides == "both" else sides
            own = (
                ("", _drawn(SUFFIXES, sounds, rng))
                if side == "suffix"
                else (_drawn(PREFIXES, sounds, rng), "")
            )
            affixes[own] = None
        rows, shown, plain = {}, dict.fromkeys(rules, 0), rng.integers(6, 16)
        for stem in dict.fromkeys(_drawn(STEMS, sounds, rng) for _ in range(TELLING)):
            forms, used, heard = zip(*(_said(rules, a, stem, b) for a, b in affixes), strict=True)
            needed = [x for x in set().union(*used) if shown[x] < SHOWN_BY]
            parts = {*range(len(stem)), *pairwise(range(len(stem)))}
            if set().union(*heard) >= parts and all(forms) and (needed or plain > 0):
                rows[stem], plain = forms, plain - (not needed)
                shown |= {x: shown[x] + 1 for x in set().union(*used)}
        if min(shown.values()) >= SHOWN_BY and len(rows) >= 8:
            table = pd.DataFrame([*rows.values()], columns=[f"c{n}" for n in range(len(affixes))])
            table.insert(0, "lexeme", [f"w{n}" for n in range(len(rows))])
            stems = [stem.translate(SPELLED) for stem in rows]
            spelled = [tuple(x.translate(SPELLED) for x in own) for own in affixes]
            return Problem(rules, table, stems, spelled)
    return problem_set(rng, processes)
