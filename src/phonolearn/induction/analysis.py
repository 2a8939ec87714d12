"""A whole analysis of a table of words: morphemes, constraints, ranking, and each cell's form."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from phonolearn.analysis.solve import Solution
from phonolearn.analysis.wording import NamedGrammar
from phonolearn.induction.paradigms import Paradigms
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.theories.dataset import Dataset


class Stem(NamedTuple):
    lexeme: str
    underlying: str
    inflection_class: int  # from 1, the largest


class Affix(NamedTuple):
    column: str
    prefix: str
    suffix: str
    inflection_class: int


class Condition(NamedTuple):
    """The stems of one shape."""

    shape: tuple[str, ...]
    classes: Mapping[int, int]  # how many are in each, from the commonest


class Likely(NamedTuple):
    form: str
    probability: float

    def __str__(self) -> str:
        return f"{self.form} {self.probability:.0%}"


class Cell(NamedTuple):
    lexeme: str
    column: str
    observed: str | None
    predicted: str | None  # what the grammar derives; None if the row or the column is empty
    listed: bool  # whether the observed form has to be stored, as an exception
    likely: tuple[Likely, ...] = ()  # for a blank. If it is listed, it follows an exception


class RivalAnalysis(NamedTuple):
    """Another analysis that derives the same words."""

    difference: str
    bits: float  # by which its description is longer
    test: str  # an unheard form that would decide between the two; "" if none was found


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `induce` found in a table of paradigms.

    Attributes
    ----------
    stems, affixes
        The underlying forms, by lexeme and by column.
    ranking
        The constraints, highest first.
    cells
        For each lexeme and column, the `observed` and the `predicted` form.
    rivals
        Other analyses that are nearly as short.
    dataset
        The analysis as a `Dataset`, for `solve` and `learn`.
    """

    paradigms: Paradigms
    stems: tuple[Stem, ...]
    affixes: tuple[Affix, ...]
    conditions: tuple[Condition, ...]
    """What the shape of a stem says about its class."""
    cells: tuple[Cell, ...]
    dataset: Dataset
    """The theory with its lexicon, and the words that it derives."""
    description: Mapping[str, Any]
    """The keys of the theory file."""
    meanings: Mapping[str, str]
    """What each constraint that was not taken from the catalogue gives a mark for."""
    doubtful: Mapping[str, tuple[str, ...]]
    """Each invented constraint that only one or two lexemes need, with those."""
    grammar: CategoricalGrammar
    rivals: tuple[RivalAnalysis, ...]
    bits: float
    seed: int
    stopped: bool = False
    """Whether the search was cut short."""

    @property
    def rankings(self) -> Mapping[str, tuple[str, ...]]:
        return NamedGrammar.of(self.dataset.theory, self.grammar).rankings

    @property
    def ranking(self) -> tuple[str, ...]:
        """Highest first, and one stratum after another."""
        return NamedGrammar.of(self.dataset.theory, self.grammar).ranking

    @property
    def listed(self) -> list[Cell]:
        """The heard forms that the grammar does not derive."""
        return [cell for cell in self.cells if cell.listed and cell.observed]

    @property
    def classes(self) -> int:
        return self.affixes[-1].inflection_class

    @cached_property
    def solution(self) -> Solution:
        """With what the words force of the ranking, given these constraints and this lexicon."""
        return Solution(
            self.dataset, "This grammar derives all the words that are not listed.", self.grammar
        )

    def to_json(self) -> dict[str, Any]:
        def with_class(own: Stem | Affix) -> dict[str, Any]:
            *others, _ = own._asdict().items()
            return dict(others) | ({"class": own.inflection_class} if self.classes > 1 else {})

        return {
            "stems": [*map(with_class, self.stems)],
            "affixes": [*map(with_class, self.affixes)],
            "conditions": [
                {
                    "shape": [*shape],
                    "classes": [{"class": x, "lexemes": n} for x, n in classes.items()],
                }
                for shape, classes in self.conditions
            ],
            "cells": [
                x._asdict() | {"likely": [own._asdict() for own in x.likely]} for x in self.cells
            ],
            "rivals": [own._asdict() for own in self.rivals],
            "ranking": list(self.ranking),
            "rankings": {stratum: list(names) for stratum, names in self.rankings.items()},
            "doubtful": [{"constraint": x, "lexemes": [*own]} for x, own in self.doubtful.items()],
            "theory": dict(self.description),
            "bits": self.bits,
            "seed": self.seed,
            "stopped": self.stopped,
            "problems": [problem.to_json() for problem in self.paradigms.problems],
        }

    def __repr__(self) -> str:
        return f"<Analysis: {len(self.stems)} stems; {' ≫ '.join(self.ranking)}>"
