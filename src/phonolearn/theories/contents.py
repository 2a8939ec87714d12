"""What one file says. Every reader returns this, and `assembly` makes a dataset of them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from phonolearn.data.words import Observation
from phonolearn.errors import InputError, Location, Problem
from phonolearn.inference.theory import Theory
from phonolearn.phonology.description import Finder, no_file
from phonolearn.theories.dataset import Prior
from phonolearn.theories.lexicon import Morpheme

MOST_PROBLEMS = 10_000


@dataclass
class Contents:
    file: str
    theory: Theory | None = None
    """Listed tableaux or a table of settings as they were read, or what `written` describes."""
    written: dict[str, Any] = field(default_factory=dict)
    """The entries of a theory file."""
    find: Finder = no_file
    """The line of each of those."""
    parts: dict[str, Any] = field(default_factory=dict)
    """Halves of a theory that take two files, under the names CON and GEN."""
    observations: list[Observation] = field(default_factory=list)
    """As listed: a pair may recur, a frequency may be 0, and an unstated input is ""."""
    by_morpheme: list[Observation] = field(default_factory=list)
    """The words with morphemes (`cat+PL`) as inputs, for when underlying forms are learned."""
    morphemes: list[Morpheme] = field(default_factory=list)
    fixed: list[tuple[str, str]] = field(default_factory=list)
    initial: dict[str, float] = field(default_factory=dict)
    priors: dict[str, Prior] = field(default_factory=dict)
    short_names: dict[str, str] = field(default_factory=dict)
    """The constraint that each abbreviation stands for."""
    hidden: list[str] = field(default_factory=list)
    """Symbols that the file itself declares to be hidden structure."""
    used: set[str] = field(default_factory=set)
    """The names of the `ReadOptions` that the reader has applied."""
    problems: list[Problem] = field(default_factory=list)

    def report(
        self,
        kind: str,
        message: str,
        remedy: str = "",
        line: int = 0,
        severity: Literal["error", "warning", "note"] = "error",
    ) -> None:
        """Record a problem and read on, so that one pass finds them all."""
        self.problems.append(Problem(kind, message, remedy, Location(self.file, line), severity))
        if severity == "error" and len(self.problems) > MOST_PROBLEMS:
            message = f"Reading stopped here, after {MOST_PROBLEMS:,} problems."
            stop = Problem("too-many-problems", message, "", Location(self.file, line))
            raise InputError(*self.problems, stop)

    def check_one_word(self, what: str, text: str, line: int) -> bool:
        """Whether the text is surely one word."""
        if broken := "\n" in text or "\t" in text:
            message = f"{what} holds a line break or a tab, so it may be two words."
            self.report("bad-form", message, "Give each word its own row.", line)
        return not broken

    def check_count(self, what: str, stated: int, found: int, line: int) -> None:
        if stated != found:
            message = f"This line announces {stated} {what}, but the file has {found}."
            self.report("count", message, "Correct the number, or add what is missing.", line)
