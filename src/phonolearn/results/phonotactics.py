"""A learned phonotactic grammar with its scores, as a record and as files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonolearn.data.files import path_of, refuse_unwritable
from phonolearn.data.json_text import to_json_text
from phonolearn.data.suggestions import unknown
from phonolearn.errors import Problem, error
from phonolearn.induction.phonotactics.grammar import PhonotacticGrammar, Score, Weighted
from phonolearn.induction.phonotactics.settings import PhonotacticSettings
from phonolearn.results.ratings import Correlation, Scores
from phonolearn.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame

    from phonolearn.results.panels import Picture

FORMAT, FORMAT_VERSION = "phonolearn-phonotactics", 1
THEORY_FILE = "constraints.toml"
TABLES = ("constraints", "scores", "violations")
KINDS = ("weights", "ratings")


@dataclass(frozen=True, repr=False)
class Phonotactics:
    """A grammar that was learned from a list of words. `phonotactics` returns one.

    Attributes
    ----------
    constraints
        Each with its `name` and `weight`, from the heaviest.
    tiers
        The classes of segments on which some constraints look past the rest.
    scores, correlation
        Those of the test words, as in `Scores`.
    words
        How many different words were learned from.
    log_likelihood
        The mean of ln P(word) over them, weighted as in learning.

    Examples
    --------
    >>> found = phonolearn.phonotactics(["pata", "tika", "kupi", "taku"], test=["kipa"])
    >>> found.words, found.table("scores").form.tolist()
    (4, ['kipa'])

    References
    ----------
    The model is after Hayes & Wilson (2008). See :doc:`/phonotactics`.
    """

    grammar: PhonotacticGrammar
    test: Scores
    settings: PhonotacticSettings
    seed: int
    file: str
    words: int
    log_likelihood: float
    problems: tuple[Problem, ...]
    environment: Mapping[str, str]
    version: str = __version__

    @property
    def constraints(self) -> tuple[Weighted, ...]:
        """From the heaviest."""
        return self.grammar.constraints

    @property
    def tiers(self) -> list[str]:
        return self.grammar.tiers

    @property
    def scores(self) -> tuple[Score, ...]:
        return self.test.scores

    @property
    def correlation(self) -> Correlation | None:
        return self.test.correlation

    def _tables(self) -> dict[str, Iterator[dict[str, Any]]]:
        constraints = (
            {key: value for key, value in weighted.to_json().items() if key != "gloss"}
            for weighted in self.constraints
        )
        rows = constraints, self.test.rows(), self.test.violation_rows()
        return dict(zip(TABLES, rows, strict=True))

    def table(self, name: str) -> DataFrame:
        """One of `constraints`, `scores` and `violations`."""
        from phonolearn.results.tables import frame

        return frame(self._tables(), name)

    def plot(self, *kinds: str, run: int | None = None, only: Sequence[str] = ()) -> Picture:
        """`weights`, `ratings`, or both side by side."""
        from phonolearn.results import phonotactic_panels as panels
        from phonolearn.results.panels import Picture

        if run is not None or only:
            message = "--run and --only have no effect on a phonotactic grammar."
            raise error("bad-setting", message, "Leave them out.")
        if not kinds:
            raise error("no-picture", "No picture is named.", f"Choose from: {', '.join(KINDS)}.")
        for kind in kinds:
            if kind not in KINDS:
                raise unknown("picture", kind, KINDS)
        return Picture.of(
            [
                panels.ratings(self.test) if kind == "ratings" else panels.weights(self.constraints)
                for kind in kinds
            ]
        )

    def report(self) -> str:
        """One HTML page that needs no other file."""
        from phonolearn.results.html import document
        from phonolearn.results.phonotactic_report import report

        return document(report(self))

    def theory(self) -> str:
        """The constraints as a theory file, to which a GEN can be added."""
        from phonolearn.results.analyses import theory_text

        entries = {weighted.name: weighted.constraint.entry for weighted in self.constraints}
        return theory_text({**self.grammar.description, "constraints": entries})

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write `result.json`, which `load` reads, the tables, the constraints and the report."""
        from phonolearn.results.saving import RESULT_FILE, save_with_report
        from phonolearn.results.tables import to_csv

        texts = dict.fromkeys(refuse_unsavable(path_of(folder), overwrite), "")
        texts |= {RESULT_FILE: to_json_text(self.to_json()), THEORY_FILE: self.theory()}
        texts |= {f"{name}.csv": to_csv(rows) for name, rows in self._tables().items()}
        return save_with_report(path_of(folder), texts, self.report, overwrite)

    def to_json(self) -> dict[str, Any]:
        plain = ("version", "environment", "seed", "file", "words", "log_likelihood")
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            **{name: getattr(self, name) for name in plain},
            "settings": vars(self.settings),
            "problems": [problem.to_json() for problem in self.problems],
            **self.grammar.to_json(),
            **self.test.to_json(),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Phonotactics:
        return cls(
            PhonotacticGrammar.from_json(saved),
            Scores.from_json(saved, seed := int(saved["seed"])),
            PhonotacticSettings(**saved["settings"]),
            seed,
            saved["file"],
            int(saved["words"]),
            float(saved["log_likelihood"]),
            tuple(map(Problem.from_json, saved["problems"])),
            saved["environment"],
            saved["version"],
        )

    def __repr__(self) -> str:
        return f"<Phonotactics: {len(self.constraints)} constraints from {self.words:,} words>"


def refuse_unsavable(folder: Path, overwrite: bool) -> list[str]:
    """Return the names of the files that `save` may write."""
    from phonolearn.results.saving import REPORT_FILE, RESULT_FILE

    names = [RESULT_FILE, REPORT_FILE, THEORY_FILE, *(f"{name}.csv" for name in TABLES)]
    refuse_unwritable([folder / name for name in names], overwrite=overwrite)
    return names
