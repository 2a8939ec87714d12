"""Ready examples: each is a folder of the files that a user would write."""

from pathlib import Path

from phonolearn.data.suggestions import unknown

EXAMPLES = {
    "hidden-feet": "Penultimate stress from a table of tableaux, with the feet hidden.",
    "stress": "A stress language as a list of words; its tableaux are generated.",
    "stress-parameters": "Latin-like stress in invented words, learned by setting parameters.",
    "variation": "An invented pattern of cluster reduction, 70% one way and 30% the other.",
    "english-plural": "The underlying form of the plural suffix, and voicing assimilation.",
    "final-devoicing": "Underlying forms from segmented paradigms alone, in an invented language.",
    "paka": "Lexical stress and length in roots and suffixes (Tesar 2006).",
    "counterbleeding": "An opaque derivation in Harmonic Serialism (Jarosz 2016).",
    "turkish": "Vowel harmony and coda devoicing, with a GEN that may change anything.",
    "yawelmani": "Epenthesis, shortening and rounding harmony in Stratal OT.",
    "lardil": "Truncation that stops at a minimal word.",
    "indonesian": "Nasal substitution, as the coalescence of two segments.",
    "palauan": "Stress and vowel reduction in one grammar.",
    "tone-shift": "A high tone that is heard one syllable after its own.",
}


def example_files(name: str) -> list[Path]:
    if name not in EXAMPLES:
        raise unknown("example", name, EXAMPLES)
    return sorted((Path(__file__).parent / name).iterdir())
