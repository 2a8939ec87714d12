"""New words with their phonotactic scores, and how well those agree with people's ratings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.errors import Problem
from phonolearn.induction.phonotactics.grammar import Score, Violation

if TYPE_CHECKING:
    from phonolearn.results.panels import Picture

RESAMPLES, FEWEST_FORMS = 1000, 3


class Correlation(NamedTuple):
    """Of the scores with the mean ratings."""

    forms: int
    spearman: float
    low: float  # of a 95% bootstrap interval for Spearman's ρ, over the forms
    high: float
    pearson: float


def _spearman(pairs: Floats) -> float:
    from scipy.stats import rankdata

    ranks: Floats = np.array([rankdata(row) for row in pairs])
    return float(np.corrcoef(ranks[0], ranks[1])[0, 1])


def _varies(pairs: Floats) -> bool:
    return bool(np.ptp(pairs, axis=1).all())


@dataclass(frozen=True)
class Scores:
    """How well some words fit a phonotactic grammar.

    Attributes
    ----------
    scores
        Each `form` with its `score`, which is 0 for a perfect word and otherwise below 0.
    ratings
        The mean of each form that has any.
    correlation
        That of the scores with the ratings, or None if there is none to give.
    """

    scores: tuple[Score, ...]
    ratings: Mapping[str, float]
    seed: int
    problems: tuple[Problem, ...] = ()

    @property
    def rated(self) -> list[tuple[Score, float]]:
        return [
            (scored, self.ratings[scored.form])
            for scored in self.scores
            if scored.form in self.ratings
        ]

    @cached_property
    def correlation(self) -> Correlation | None:
        """None with fewer than three rated forms, or if the scores or the ratings are all equal."""
        pairs = np.array([(scored.score, rating) for scored, rating in self.rated]).T
        if (forms := len(self.rated)) < FEWEST_FORMS or not _varies(pairs):
            return None
        rng = np.random.default_rng(self.seed)
        draws = (pairs[:, rng.integers(forms, size=forms)] for _ in range(RESAMPLES))
        low, high = np.quantile([_spearman(x) for x in draws if _varies(x)], [0.025, 0.975])
        pearson = float(np.corrcoef(pairs)[0, 1])
        return Correlation(forms, _spearman(pairs), float(low), float(high), pearson)

    def plot(self) -> Picture:
        """The ratings against the scores."""
        from phonolearn.results.panels import Picture
        from phonolearn.results.phonotactic_panels import ratings

        return Picture.of([ratings(self)])

    def rows(self) -> Iterator[dict[str, Any]]:
        for scored in self.scores:
            rating = {"rating": self.ratings.get(scored.form)} if self.ratings else {}
            yield scored._asdict() | rating | {"violations": violated(scored)}

    def violation_rows(self) -> Iterator[dict[str, Any]]:
        for scored in self.scores:
            for name, marks, weight in scored.violations:
                yield {"form": scored.form, "constraint": name, "marks": marks, "weight": weight}

    def to_json(self) -> dict[str, Any]:
        scores = [
            row | {"violations": [x._asdict() for x in scored.violations]}
            for row, scored in zip(self.rows(), self.scores, strict=True)
        ]
        return {"scores": scores, "correlation": self.correlation and self.correlation._asdict()}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], seed: int) -> Scores:
        rows = saved["scores"]
        scores = (
            Score(
                row["form"],
                float(row["score"]),
                row["log_probability"],
                tuple(Violation(**violation) for violation in row["violations"]),
            )
            for row in rows
        )
        ratings = {x["form"]: float(x["rating"]) for x in rows if x.get("rating") is not None}
        return cls(tuple(scores), ratings, seed)


def violated(score: Score, most: int | None = None) -> str:
    """Its violations in a line, from the costliest."""
    shown = [f"{x.name} ({x.marks} × {x.weight:.2f})" for x in score.violations[:most]]
    more = len(score.violations) - len(shown)
    return "; ".join([*shown, *([f"and {more} more"] if more else [])])
