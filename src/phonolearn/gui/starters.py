"""First tasks for an empty workspace, each done with one press. Their languages are invented."""

from pathlib import Path
from typing import NamedTuple

from phonolearn.examples import example_files

_SAMPLES = Path(__file__).parent / "samples"


class Starter(NamedTuple):
    have: str
    get: str
    files: list[Path]


STARTERS = {
    "induce": Starter(
        "A table of paradigms",
        "Find its morphemes, underlying forms, constraints and ranking.",
        [_SAMPLES / "nouns.csv"],
    ),
    "learn": Starter(
        "Tableaux, or words and a theory",
        "Learn a ranking or weights, and any structure that is not heard.",
        example_files("hidden-feet"),
    ),
    "phonotactics": Starter(
        "A list of words",
        "Find the sequences that the language avoids, and score new words.",
        [_SAMPLES / "words.csv"],
    ),
}
"""By command."""
