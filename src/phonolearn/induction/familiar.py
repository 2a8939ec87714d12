"""The sequences that languages commonly avoid, which `induce` prefers to any that it invents.

Each row is a pattern, with the classes that may stand at each of its places. The list is our own.
"""

from collections.abc import Iterator
from itertools import product

_OBSTRUENT, _SONORANT = "[-sonorant]", "[C, +sonorant]"
_STOP, _FRICATIVE = "[-sonorant, -continuant]", "[-sonorant, +continuant]"
_VOICELESS, _VOICED = "[-sonorant, -voice]", "[-sonorant, +voice]"
_P, _B = "[-continuant, -voice]", "[-sonorant, -continuant, +voice]"
_T, _S = "[-delayed_release, +coronal]", "[+sibilant, +anterior]"
_NASAL, _LATERAL, _LIQUID = "[C, +nasal]", "[+lateral]", "[+consonantal, +approximant]"
_GLIDE, _GLOTTAL = "[C, -consonantal, +sonorant]", "[place=glottal]"
_LABIAL, _VELAR, _K = "[place=labial]", "[place=velar]", "[-sonorant, -continuant, place=velar]"
_PALATALISED, _ASPIRATED = "[+consonantal, +front]", "[+consonantal, +spread_glottis]"
_HIGH, _MID, _LOW = "[V, +high]", "[V, -high, -low]", "[V, +low]"
_FRONT, _I, _ROUND = "[V, +front]", "[V, +high, +front]", "[V, +round]"
_NOT_HIGH, _LONG, _END = "[V, -high]", "[V, +long]", "{C, #}"
_HARD = "[+coronal, -dorsal]"
_H, _TONELESS = "[V, tone=H]", "[V, tone=none]"

_IN_CODAS = (
    *(_OBSTRUENT, _STOP, _FRICATIVE, _VOICED, _ASPIRATED, _T, _S, "s", "[+sibilant]", _K),
    *(_NASAL, "n", _LATERAL, "l", "r", _GLIDE, _GLOTTAL, _LABIAL, _VELAR, _PALATALISED),
    *("[C, -coronal]", "[-sonorant, -constricted_glottis, -continuant]", "[place=palatal]"),
)
_LENITED = (
    *(_STOP, _P, _B, _VOICELESS, "[+continuant, -voice]", _T, _K, _VELAR, _GLIDE, _GLOTTAL),
    *"stdkɡ",
)
_SOFTENED = (
    *(_T, _S, _VELAR, _K, "[-sonorant, place=velar]", "[-sonorant, +anterior]", "[+anterior]"),
    *("[+consonantal, -dorsal]", _HARD, "t", "s", "k"),
)
_ON_THE_SURFACE = (
    # Codas and the ends of words
    ((*_IN_CODAS, "C", _MID, _HIGH, _NOT_HIGH, _LONG, "ə", "V"), "#"),
    (_IN_CODAS, _END),
    (_IN_CODAS, "C"),
    ("C", ("C", _SONORANT, _STOP, _T), "#"),
    ((_NASAL, _SONORANT, _OBSTRUENT), (_STOP, _OBSTRUENT), "#"),
    ("V", (*_LENITED, _NASAL, "V"), "#"),
    # The starts of words
    ("#", ("V", _LIQUID, _GLIDE, _VOICED, "ŋ")),
    ("#", ("C", _NASAL), ("C", _SONORANT, _FRICATIVE)),
    # Lenition
    ("V", _LENITED, "V"),
    ("V", (_STOP, _B)),
    ("[+continuant]", _B, ("V", "[+sonorant]")),
    # Palatalisation and its like
    (_SOFTENED, (_I, _FRONT, "j", _HIGH)),
    (("w", "[+consonantal, +round]"), _ROUND),
    (("j", _PALATALISED, "[C, +front]"), (_I, _FRONT, "[V, +front, -high]", "[V, -front]")),
    ((_HARD, "[+consonantal, -dorsal]"), _PALATALISED),
    # Clusters
    ("C", ("C", _STOP, _T, _SONORANT), ("C", _END)),
    (
        _NASAL,
        (_FRICATIVE, "[C, +continuant]", _SONORANT, _LIQUID, _NASAL, _VOICELESS, _P, _B, _GLIDE),
    ),
    ((_STOP, _OBSTRUENT, _T), (_NASAL, _STOP, _OBSTRUENT, _SONORANT, "[+sibilant]")),
    ("n", _LIQUID),
    (_LIQUID, "n"),
    (("C", _OBSTRUENT), (_GLIDE, _GLOTTAL, _LIQUID)),
    # Hiatus
    ((_HIGH, _LOW, _MID, _NOT_HIGH, _FRONT, _ROUND, "ə"), "V"),
    ((_LOW, _NOT_HIGH, _MID, "V"), (_HIGH, "V")),
    ("V", "V", "V"),
    # Length, written with a mark or with two letters
    ("V", "V", "C", ("C", _END)),
    (_LONG, "C", ("C", _END)),
    ("C", "[V, -long]", _NASAL, ("C", _OBSTRUENT)),
    ("C", _GLIDE, "[V, -long]", ("C", _END)),
    ("[V, -long]", (_NASAL, _LIQUID, _GLOTTAL, "[+sibilant]"), _END),
    # Umlaut
    (("[V, -front]", _LOW, _MID), "C", (_I, "j", _HIGH)),
    # Weak vowels, and vowels that nasals or uvulars colour
    (("V", _HIGH, _MID, "ə", _LONG),),
    ("V", "C", ("V", _HIGH), "C"),
    ("[V, -nasal]", _NASAL),
    ("[V, -nasal]", _NASAL, _END),
    (("[V, +tense]", "[V, +tense, -high]", _HIGH), "C", _END),
    (_NASAL, ("[V, -nasal]",)),
    (_HIGH, "[place=uvular]"),
    ("[place=uvular]", _HIGH),
    (_NASAL, "V", (_LIQUID, _B, "[+coronal, +voice, -nasal, -sibilant]")),
)
_AMONG_VOWELS = (
    ((_LOW, _MID, "[V, -front]"), (_I, _HIGH)),
    (_HIGH, _MID),
    ("#", "V", "#"),
    ("V", "V", "V", "#"),
    (_H, (_TONELESS, "#")),
    (("#", _TONELESS), _H),
    (_H, _TONELESS, ("V", _H)),
    (_TONELESS, _H, _TONELESS, "V"),
)
_FUSED = (
    ((_LOW, _NOT_HIGH), _HIGH),
    ("[V, -nasal]", _NASAL, _END),
    ("[V, -long]", (_NASAL, _LIQUID, _GLOTTAL, "[+sibilant]"), _END),
    (_NASAL, (_P, _VOICELESS)),
    ((_T, _S, _VELAR, "C"), "j"),
)
DISSIMILATED = (_LATERAL, "r", _ASPIRATED, _VOICED, _LABIAL, "[+consonantal, +constricted_glottis]")
"""Consonants of which a word commonly has just one."""

ASSIMILATED = (
    *((x, "C") for x in ("C", _T, _NASAL, "n", _SONORANT, _STOP)),
    *(("C", x) for x in (_T, _LATERAL, _NASAL, _GLIDE)),
    *((x, "V") for x in ("V", _LOW, _NOT_HIGH)),
)
"""Neighbours that commonly become the same segment."""

UNLIKE_GLIDES = [(_FRONT, "w"), (_ROUND, "j"), (_LOW, _GLIDE)]
"""A glide that is inserted commonly takes after the vowel before it."""

REDUCED = ("ə", "ɨ", "ɐ")
"""What unstressed vowels commonly become."""

_WEAK, _STRONG = "[V, -stress]", "[+stress]"
_ALONE = ("#", _WEAK, "#")
STRESS: dict[str, tuple[str, list[tuple[str, ...]]]] = {
    "StressFirst": ("an unstressed first vowel", [("#", _WEAK)]),
    "StressSecond": ("an unstressed second vowel, or sole vowel", [("#", "V", _WEAK), _ALONE]),
    "StressLast": ("an unstressed last vowel", [(_WEAK, "#")]),
    "StressPenult": (
        "an unstressed last vowel but one, or sole vowel",
        [(_WEAK, "V", "#"), _ALONE],
    ),
    "StressAntepenult": (
        "an unstressed third vowel from the end, or first vowel of a shorter word",
        [(_WEAK, "V", "V", "#"), ("#", _WEAK, "V", "#"), _ALONE],
    ),
    "*FinalStress": ("a stressed last vowel", [(_STRONG, "#")]),
}
"""Patterns among vowels. The catalogue's are about feet, and here stress is a vowel's feature."""


def _spelled_out(rows: tuple[tuple[str | tuple[str, ...], ...], ...]) -> Iterator[tuple[str, ...]]:
    for row in rows:
        yield from product(*([x] if isinstance(x, str) else x for x in row))


def sequences() -> dict[str, Iterator[tuple[str, ...]]]:
    """By tier."""
    return {"": _spelled_out(_ON_THE_SURFACE), "V": _spelled_out(_AMONG_VOWELS)}


def fusions() -> Iterator[tuple[str, ...]]:
    """Sequences whose first two segments commonly become one, so that both change."""
    return _spelled_out(_FUSED)
