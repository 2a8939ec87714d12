"""Languages in which two processes bleed, feed, counterbleed or counterfeed, and their theories.

Harmony and palatalization follow Jarosz and Prickett; `tia` follows Jarosz (2016).
"""

from functools import cache
from importlib.resources import files
from typing import Any

from phonolearn.data.suggestions import unknown
from phonolearn.data.words import Observation
from phonolearn.inference.theory import Theory
from phonolearn.io.reading import read
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.indexed import Index, WithIndices
from phonolearn.theories.lexicon import Morpheme, WithLexicon
from phonolearn.theories.phonology import Phonology

LANGUAGES = ("bleeding", "feeding", "counterbleeding", "counterfeeding")
THEORIES = ("stratal", "serial", "two-level", "indexed")
NOVEL = "new-"  # begins the name of a suffix that sounds like a trained one, but is not it

_HIGH, _MID = "iɪ", "eɛ"
_FLIP = dict(zip(_HIGH + _MID, _MID + _HIGH, strict=True))
_WORDS = {
    "faithful": "ɛse esɛ ase asɛ ake akɛ aki akɪ",
    "harmonizing": "ɛki ekɪ ɪke ikɛ",
    "palatalizing": "ɪsi isɪ asi asɪ",
}
_LOWERING, _RAISING = "esi ɛsɪ ɛsi esɪ", "ise ɪsɛ ɪse isɛ"

_SHARED: dict[str, Any] = {
    "*si": {"markedness": "s [+high]"},
    "Agree": {"markedness": "[αhigh] C [-αhigh]"},
    "Ident[hi]": {"ident": "high"},
    "Ident[ant]": {"faithfulness": "s -> ʃ"},
}
_HARMONY = {
    "segments": "s ʃ k a i ɪ e ɛ",
    "classes": {"C": "s ʃ k"},
    "features": {"high": {"+": "i ɪ", "-": "e ɛ"}},
    "operations": {"height": "{i,ɪ} <-> {e,ɛ} / C _", "palatalization": "s -> ʃ"},
}


def _orderings(a: str, b: str) -> dict[str, Any]:
    return {f"SM({x},{y})": {"serial_markedness": [x, y]} for x, y in ((a, b), (b, a))}


def _indexed(theory: Theory) -> Theory:
    """An exact copy of each constraint for the high suffixes, and one for the mid suffixes."""
    indices = [
        Index(f"{name}-{suffixes[0]}", name, tuple(suffixes))
        for suffixes in (_HIGH, _MID)
        for name in theory.constraints
    ]
    return WithIndices(theory, indices)


@cache
def harmony_theory(name: str) -> Theory:
    """One of `THEORIES`. Words are a stem and a suffix: `es+i`."""
    if name not in THEORIES:
        raise unknown("theory", name, THEORIES)
    two_level = [("s", "i"), ("s", "ɪ"), ("ʃ", "e"), ("ʃ", "ɛ")]
    extra = {
        "serial": _orderings("*si", "Agree"),
        "two-level": {f"*[{x}]/{y}/": {"two_level": f"{x} /{y}/"} for x, y in two_level},
        # Without *s, [eʃe] has every mark of [ese] and more, so no copy could give counterbleeding.
        "indexed": {"*s": {"markedness": "s"}},
    }
    framework = name if name in ("stratal", "serial") else "parallel"
    constraints = _SHARED | extra.get(name, {})
    phonology = Phonology(_HARMONY | {"framework": framework, "constraints": constraints})
    theory = WithLexicon(phonology, [Morpheme(NOVEL + v, ((v,),)) for v in _HIGH + _MID])
    return _indexed(theory) if name == "indexed" else theory


def _harmonized(word: str) -> str:
    clash = word[0] != "a" and (word[0] in _HIGH) != (word[2] in _HIGH)
    return word[:2] + _FLIP[word[2]] if clash else word


def _palatalized(word: str) -> str:
    return word.replace("s", "ʃ") if word[2] in _HIGH else word


def outputs(word: str) -> dict[str, str]:
    """What each way of applying the two rules makes of a word such as `esi`."""
    return {
        "transparent": _palatalized(_harmonized(word)),
        "opaque": _harmonized(_palatalized(word)),
        "faithful": word,
    }


def _check(language: str) -> None:
    if language not in LANGUAGES:
        raise unknown("language", language, LANGUAGES)


def interacting_words(language: str, *, trained: bool = True) -> list[str]:
    """The words in which the rules interact: the kind heard in training, or the kind withheld."""
    return (_LOWERING if language.endswith("bleeding") == trained else _RAISING).split()


def segmented(word: str, *, novel: bool = False) -> str:
    return f"{word[:2]}+{NOVEL * novel}{word[2]}"


def harmony_language(language: str, theory: str) -> Dataset:
    """The 20 words of one of `LANGUAGES`, with their classes and foils, under one of `THEORIES`."""
    _check(language)
    own, other = ("transparent", "opaque")[:: -1 if language.startswith("counter") else 1]
    words = []
    for item_class, listed in _WORDS.items():
        for word in listed.split():
            altered = word.replace("s", "ʃ") if "s" in word else word[:2] + _FLIP[word[2]]
            foil = altered if item_class == "faithful" else word
            words.append(Observation(segmented(word), outputs(word)[own], 1, item_class, foil))
    for word in interacting_words(language):
        said = outputs(word)
        words.append(Observation(segmented(word), said[own], 1, "interacting", said[other]))
    return Dataset(harmony_theory(theory), tuple(words))


@cache
def example_theory(name: str) -> Theory:
    return read(files("phonolearn") / "examples" / name / "theory.toml").theory


def tia_language(language: str, *, interacting: float = 1) -> Dataset:
    """Palatalization and vowel deletion in HS. `interacting` is that word's frequency."""
    _check(language)
    hiatus = "ia" if language.endswith("bleeding") else "ai"
    output = dict(zip(LANGUAGES, ("ta", "ci", "ca", "ti"), strict=True))[language]
    foil = {"t": "c", "c": "t"}[output[0]] + output[1]
    words = (
        *(Observation(word, word, 1, "faithful", f"c{word[1]}") for word in ("ta", "ki", "ka")),
        Observation("ti", "ci", 1, "palatalizing", "ti"),
        Observation(f"k{hiatus}", f"k{hiatus[1]}", 1, "deleting", f"k{hiatus}"),
        Observation(f"t{hiatus}", output, interacting, "interacting", foil),
    )
    return Dataset(example_theory("counterbleeding"), words)
