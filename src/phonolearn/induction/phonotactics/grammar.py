"""A learned phonotactic grammar, and what it says of a word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from phonolearn.induction.phonotactics.alphabet import Alphabet, Corpus, ListedWord, Script, Symbols
from phonolearn.induction.phonotactics.constraints import Phonotactic, violations
from phonolearn.phonology.system import LONGEST_FORM

DIGITS = 9  # of a score, so that words with the same violations tie exactly
WORDS_AT_ONCE = 20_000


class Weighted(NamedTuple):
    constraint: Phonotactic
    weight: float
    observed: float  # violations in the word list
    expected: float  # in as many words of those lengths, drawn from the baseline alone

    @property
    def name(self) -> str:
        return self.constraint.name

    def to_json(self) -> dict[str, Any]:
        numbers = {"weight": self.weight, "observed": self.observed, "expected": self.expected}
        return {"name": self.name, **numbers, **self.constraint._asdict()}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Weighted:
        constraint = Phonotactic(tuple(saved["patterns"]), saved["tier"], saved["gloss"])
        return cls(constraint, *(float(saved[key]) for key in cls._fields[1:]))


class Violation(NamedTuple):
    name: str
    marks: int
    weight: float


class Score(NamedTuple):
    form: str
    score: float  # −Σ weight × marks
    log_probability: float | None  # None if it has a segment that was never heard
    violations: tuple[Violation, ...]  # the costliest first


@dataclass(frozen=True)
class PhonotacticGrammar:
    """ln P(word) = `lengths`[its length] + Σ `baseline`[symbol] − Σ weight × marks."""

    description: Mapping[str, Any]
    """The keys of a theory file that say what the segments are."""
    constraints: tuple[Weighted, ...]
    baseline: Mapping[str, float]
    lengths: tuple[float, ...]
    """ln P(length) − ln Z(length), from length 0 on."""
    unheard: float
    """The weight against a segment that no word of the list has."""

    @property
    def tiers(self) -> list[str]:
        return [*dict.fromkeys(x.constraint.tier for x in self.constraints if x.constraint.tier)]

    def score(self, words: Sequence[ListedWord]) -> list[Score]:
        script = Script(self.description)
        split = script.split_all(words)
        alphabet = Alphabet(script, sorted({symbol for word in split for symbol in word}))
        constraints, scores = [own.constraint for own in self.constraints], list[Score]()
        for first in range(0, len(split), WORDS_AT_ONCE):
            part = split[first : first + WORDS_AT_ONCE]
            marks = violations(constraints, Corpus(alphabet, part, np.ones(len(part))))
            for word, symbols, row in zip(words[first:], part, marks, strict=False):
                found = [(self.constraints[k], int(row[k])) for k in np.flatnonzero(row)]
                own = [Violation(x.name, count, x.weight) for x, count in found]
                scores.append(self._scored(word.form, symbols, own))
        return scores

    def _scored(self, form: str, symbols: Symbols, found: list[Violation]) -> Score:
        strangers = [x for x in dict.fromkeys(symbols) if x not in self.baseline]
        for symbol in strangers:
            name = f"*{normalize('NFC', symbol)} (never heard)"
            found.append(Violation(name, symbols.count(symbol), self.unheard))
        found.sort(key=lambda own: -own.marks * own.weight)
        score = 0.0 - round(sum(own.marks * own.weight for own in found), DIGITS)
        if strangers:
            return Score(form, score, None, tuple(found))
        rest = self.lengths[len(symbols)] + sum(self.baseline[symbol] for symbol in symbols)
        return Score(form, score, score + rest, tuple(found))

    def to_json(self) -> dict[str, Any]:
        constraints = [own.to_json() for own in self.constraints]
        rest = {name: value for name, value in vars(self).items() if name != "constraints"}
        return {"constraints": constraints, "tiers": self.tiers, "grammar": rest}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> PhonotacticGrammar:
        """Raises `ValueError` or `InputError` now, for what would fail in scoring."""
        rest = saved["grammar"]
        grammar = cls(
            dict(rest["description"]),
            tuple(map(Weighted.from_json, saved["constraints"])),
            {symbol: float(value) for symbol, value in rest["baseline"].items()},
            tuple(map(float, rest["lengths"])),
            float(rest["unheard"]),
        )
        alphabet = Alphabet(Script(grammar.description), list(grammar.baseline))
        for own in grammar.constraints:
            orders = {len(reading) for reading in own.constraint.readings(alphabet)}
            if orders not in ({1}, {2}, {3}) or not isfinite(own.weight):
                raise ValueError(own.name)
        if len(grammar.lengths) <= LONGEST_FORM:
            raise ValueError("lengths")
        return grammar
