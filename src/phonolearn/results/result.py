"""The result of learning."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonolearn.analysis.diagnosis import Diagnosis
from phonolearn.analysis.forced import ForcedRankings
from phonolearn.analysis.settled import Settled, settled
from phonolearn.data.files import path_of
from phonolearn.data.text import typed
from phonolearn.errors import Problem, error
from phonolearn.grammars.base import Grammar
from phonolearn.inference.theory import Theory
from phonolearn.learners.settings import Settings
from phonolearn.results.lexicon import Entry, values_of
from phonolearn.results.predictions import Evaluation, Prediction
from phonolearn.results.trace import Trace
from phonolearn.theories.dataset import Dataset
from phonolearn.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame

    from phonolearn.results.panels import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """One run. Learning again with `seed` and the same settings repeats it.

    Attributes
    ----------
    seed
        The number from which its random numbers followed.
    success
        Whether it met the learner's rule for having learned the data.
    iterations
        How many passes it made or, for an online learner, how many data it heard.
    accuracy, log_likelihood, predictions
        Those of the training data, as in an `Evaluation`.
    test
        The `Evaluation` of the held-out data, if there were any.
    grammar
        What was learned. The result's tables `ranking` and `values` give its numbers.
    trace
        The scores at each checkpoint.
    notes
        Remarks on the run, in words.
    """

    seed: int
    success: bool
    iterations: int
    grammar: Grammar
    training: Evaluation
    test: Evaluation | None
    trace: Trace
    notes: tuple[str, ...] = ()
    theory: Theory | None = None  # only where learning changed the dataset's theory
    lexicon: tuple[Entry, ...] = ()  # with only the alternatives that this run leaves open
    seconds: float = 0.0  # of CPU, in learning; never saved, so that equal runs give equal files

    @property
    def log_likelihood(self) -> float:
        assert self.training.log_likelihood is not None
        return self.training.log_likelihood

    @property
    def accuracy(self) -> float:
        assert self.training.accuracy is not None
        return self.training.accuracy

    @property
    def predictions(self) -> tuple[Prediction, ...]:
        return self.training.predictions

    def summary(self) -> dict[str, Any]:
        names = ("seed", "success", "iterations", "log_likelihood", "accuracy")
        summary = {name: getattr(self, name) for name in names}
        if self.test is not None:
            summary["test_log_likelihood"] = self.test.log_likelihood
            summary["test_accuracy"] = self.test.accuracy
        return summary

    def __repr__(self) -> str:
        return f"Run({', '.join(f'{name}={value}' for name, value in self.summary().items())})"


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """All the runs of one job, with everything needed to repeat it. `learn` returns one.

    Attributes
    ----------
    dataset, test
        The training data, and any held-out data.
    settings
        The `Settings`, with the seed and the learner's defaults filled in.
    runs
        Each `Run`, in order.
    problems
        The warnings and notes about the data.
    diagnosis
        Why a run failed, or None.

    Examples
    --------
    >>> result = phonolearn.learn(phonolearn.example("final-devoicing"), seed=1)
    >>> print(*result.forced.conditions, sep="; ")
    *FinalVoice ≫ Ident[voice]; Ident[voice] ≫ *Voice
    >>> result.lexicon()[0].underlying
    'nag'
    >>> result.table("predictions").overt.tolist()[:2]
    ['nak', 'nagi']

    References
    ----------
    See :doc:`/results` and :doc:`/reports`.
    """

    dataset: Dataset
    settings: Settings
    runs: tuple[Run, ...]
    test: Dataset | None = None
    problems: tuple[Problem, ...] = ()
    diagnosis: Diagnosis | None = None
    version: str = __version__
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def best(self) -> Run:
        """The successful run with the highest likelihood or, failing that, the highest of all."""
        return max(self.runs, key=lambda run: (run.success, run.log_likelihood, run.accuracy))

    def run(self, number: int | None) -> Run:
        """A run by its number in the tables, which count from 1; the best one for None."""
        if number is None:
            return self.best
        if not 1 <= number <= len(self.runs):
            raise error("no-run", f"There is no run {number}.", f"Use 1 to {len(self.runs)}.")
        return self.runs[number - 1]

    @property
    def theory(self) -> Theory:
        """The theory that the best run's grammar is for."""
        return self.theory_of(self.best)

    def theory_of(self, run: Run) -> Theory:
        return run.theory or self.dataset.theory

    def ranks(self, run: Run) -> bool:
        """Whether it is a ranking for categorical data, so that they may force some of it."""
        grammar = run.grammar
        ranked = grammar.strata and grammar.constraints and not grammar.weighted
        return bool(ranked) and self.dataset.categorical

    @cached_property
    def known(self) -> dict[Theory, Settled]:
        """What `settled` has worked out, or a saved result has brought."""
        return {}

    def settled(self, run: Run | None = None) -> Settled:
        """What the data force, and leave open, under a run's theory. It is found when asked for."""
        if not self.ranks(run := run or self.best):
            return Settled()
        if (theory := self.theory_of(run)) not in self.known:
            best = self.best if self.theory is theory else run
            guess = best.grammar.likeliest(theory)
            guess = guess._replace(values={**guess.values, **values_of(theory, best.lexicon)})
            self.known[theory] = settled(replace(self.dataset, theory=theory), guess)
        return self.known[theory]

    @property
    def forced(self) -> ForcedRankings:
        """The rankings that hold in every grammar for the data, as its `conditions`."""
        return self.settled().forced

    def lexicon(self, run: Run | None = None) -> list[Entry]:
        """Give each morpheme's underlying form, with all that the data leave open.

        Returns
        -------
        list
            For each `morpheme`, its `underlying` form and the `alternatives` that do as well.
        """
        run = run or self.best
        forms = self.settled(run).alternatives.forms if run.lexicon and run.success else {}
        entries = []
        for entry in run.lexicon:
            others = {*entry.alternatives, *forms.get(entry.morpheme, ())} - {entry.underlying}
            entries.append(entry._replace(alternatives=tuple(sorted(others))))
        return entries

    def table(self, name: str) -> DataFrame:
        """Give one of the tables that :doc:`/results` lists, such as "predictions".

        Returns
        -------
        pandas.DataFrame
            The rows of all the runs.
        """
        from phonolearn.results.tables import TABLES, frame, rows

        return frame({table: rows(self, table) for table in TABLES}, name)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write `result.json`, which `load` reads, a CSV file for each table, and the report.

        Returns
        -------
        list of pathlib.Path
            The files that were written.
        """
        from phonolearn.results.saving import save

        return save(self, path_of(folder), overwrite)

    def plot(self, *kinds: str, run: int | None = None, only: Sequence[str] = ()) -> Picture:
        """Draw one or more of the pictures that :doc:`/reports` lists, side by side.

        Parameters
        ----------
        run
            Counting from 1. By default the best run, and for curves the mean of all.
        only
            The words, classes or values to draw.

        Returns
        -------
        matplotlib.figure.Figure
            It also has a method `save`, which takes a path.
        """
        from phonolearn.results.pictures import plot

        return plot(self, *kinds, run=run, only=typed(only))

    def latex(self, *, run: int | None = None, only: Sequence[str] = ()) -> str:
        """A LaTeX document with the tableaux of the first few inputs, or of `only` these."""
        from phonolearn.results.latex import latex

        return latex(self, self.run(run), typed(only))

    def report(self, *, run: int | None = None) -> str:
        """One HTML page that needs no other file, about one run: by default the best."""
        from phonolearn.results.html import report

        return report(self, self.run(run))

    def _repr_html_(self) -> str:
        from phonolearn.results.html import RunView, part

        return part("notebook", RunView(self, self.best))

    def __repr__(self) -> str:
        learned = sum(run.success for run in self.runs)
        return f"<Result: {self.settings.learner} succeeded in {learned} of {len(self.runs)} runs>"
