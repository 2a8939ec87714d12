"""The commands as Python functions. Each takes a `Dataset`, or whatever `read` takes.

Imports wait until a function is called, so that no command pays for another's libraries.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from phonolearn.data.files import path_of, write_files
from phonolearn.data.options import ReadOptions
from phonolearn.errors import error
from phonolearn.examples import EXAMPLES, example_files

if TYPE_CHECKING:
    from phonolearn.analysis.check import Report
    from phonolearn.analysis.solve import Solution
    from phonolearn.analysis.typology import Typology
    from phonolearn.experiments.comparison import Comparison
    from phonolearn.experiments.experiment import Experiment
    from phonolearn.experiments.learning import Task
    from phonolearn.experiments.plan import Plan
    from phonolearn.experiments.trials import Runner
    from phonolearn.experiments.workers import Progress
    from phonolearn.induction.analysis import Analysis
    from phonolearn.io.converting import Conversion
    from phonolearn.replications.replication import Replication
    from phonolearn.results.phonotactics import Phonotactics
    from phonolearn.results.predictions import Evaluation
    from phonolearn.results.ratings import Scores
    from phonolearn.results.result import Result
    from phonolearn.theories.dataset import Dataset


def _listed(sources: Any) -> list[Any]:
    sources = list(sources) if isinstance(sources, list | tuple) else [sources]
    return (
        list(sources[0]) if len(sources) == 1 and isinstance(sources[0], list | tuple) else sources
    )


def as_dataset(
    sources: Any, *, lenient: bool = False, like: Dataset | None = None, **options: Any
) -> Dataset:
    """A dataset from a dataset, a source, or a list of sources, perhaps read `like` another."""
    from phonolearn.io.reading import read, read_leniently, read_like
    from phonolearn.theories.dataset import Dataset

    sources = _listed(sources)
    options = {name: value for name, value in options.items() if value is not None}
    if len(sources) == 1 and isinstance(sources[0], Dataset):
        if options:
            message = f"{', '.join(options)} cannot change a dataset that is already read."
            raise error("bad-setting", message, "Give it to `read` instead.")
        return sources[0]
    if like:
        return read_like(like, *sources, **options)
    return (read_leniently if lenient else read)(*sources, **options)


def take_read_options(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the keywords that belong to `read` from `options`, and return them."""
    return {f.name: options.pop(f.name) for f in fields(ReadOptions) if f.name in options}


def prepare(*sources: Any, test: Any = None, **options: Any) -> Task:
    """All of `learn` that comes before learning: read, check, and complete the settings."""
    from phonolearn.experiments.learning import Task
    from phonolearn.learners.settings import Settings

    reading = take_read_options(options)
    settings = Settings.of(options)
    dataset = as_dataset(sources, **reading)
    return Task.of(dataset, settings, None if test is None else as_dataset(test, like=dataset))


def learn(
    *sources: Any,
    test: Any = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Fit a grammar to some data.

    Parameters
    ----------
    *sources
        A `Dataset`, or whatever `read` takes: files, folders and pandas data frames.
    test
        Held-out data: a dataset, a source or a list of sources.
    jobs, scheduler
        How many cores to use (all by default), or the address of a Dask scheduler.
    progress
        Called with the share of the work that is done. An exception from it cancels the work.
    **options
        The fields of `Settings` (`learner`, `runs`, `seed`...) and the options of `read`.

    Returns
    -------
    Result
        Every run, with its grammar and predictions. A run that fails to learn is not an error.

    Examples
    --------
    >>> data = phonolearn.example("hidden-feet")
    >>> result = phonolearn.learn(data, learner="edl-batch", seed=1)
    >>> result.best.success
    True

    References
    ----------
    Jarosz, G. (2015). Expectation driven learning of phonology. Manuscript, UMass Amherst.

    The default learner, `edl-plus`, is our own addition. See :doc:`/learners`.
    """
    from phonolearn.experiments.learning import learn_task
    from phonolearn.experiments.workers import Workers

    workers = Workers(jobs=jobs, scheduler=scheduler)
    return learn_task(prepare(*sources, test=test, **options), workers, progress)


def prepare_run(file: Path, seed: int | None) -> Plan | Task:
    """All of `run` that comes before learning: an experiment's plan, or a Suite file's one task."""
    from phonolearn.experiments.plan import read_plan
    from phonolearn.io.source import Source
    from phonolearn.io.suite_parameters import is_parameter_file, read_parameters

    if not is_parameter_file(source := Source.open(file)):
        return read_plan(source, seed)
    asked = read_parameters(file)
    options = asked.read_options | asked.settings
    task = prepare(*asked.files, test=asked.test_files or None, seed=seed, **options)
    return replace(task, problems=asked.problems + task.problems)


def run(
    file: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Experiment | Result:
    """Run an experiment in TOML, resuming it if it was begun, or a Suite parameter file.

    Parameters
    ----------
    file
        The experiment, or a parameter file of the Hidden Structure Suite.
    out
        The folder for the results. For `study.toml` it is `study-results` by default.
    seed
        Takes the place of the file's own.
    overwrite
        Whether files that exist may be replaced.
    jobs, scheduler
        How many cores to use (all by default), or the address of a Dask scheduler.
    progress
        Called with the share of the work that is done. An exception from it cancels the work.

    Returns
    -------
    Experiment or Result
        An experiment's tables or, for a Suite file, what `learn` would return.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("study.toml").write_text('''
    ... runs = 2
    ... datasets = [{ example = "hidden-feet" }]
    ... learners = ["edl-batch", "edcd"]
    ... ''')
    >>> phonolearn.run("study.toml").table("runs").learner.tolist()
    ['edl-batch', 'edl-batch', 'edcd', 'edcd']

    References
    ----------
    See :doc:`/experiments` and :doc:`/coming-from`.
    """
    from phonolearn.experiments.experiment import carry_out, results_folder
    from phonolearn.experiments.learning import Task, learn_task
    from phonolearn.experiments.workers import Workers
    from phonolearn.results.saving import refuse_unsavable

    workers, plan = Workers(jobs=jobs, scheduler=scheduler), prepare_run(path_of(file), seed)
    if not isinstance(plan, Task):
        return carry_out(
            plan, results_folder(path_of(file), out), workers, progress, overwrite=overwrite
        )
    if out:
        refuse_unsavable(path_of(out), overwrite)
    result = learn_task(plan, workers, progress)
    if out:
        result.save(out, overwrite=overwrite)
    return result


@overload
def predict(result: Result, *sources: Any, **options: Any) -> Evaluation: ...
@overload
def predict(result: Phonotactics, *sources: Any, **options: Any) -> Scores: ...
@overload
def predict(result: str | PathLike[str], *sources: Any, **options: Any) -> Any: ...
def predict(
    result: Result | Phonotactics | str | PathLike[str],
    *sources: Any,
    inputs: str | Sequence[str] | None = None,
    heard: str | Sequence[str] = (),
    run: int | None = None,
    **options: Any,
) -> Evaluation | Scores:
    """Say what a learned grammar gives for new tableaux or words.

    Parameters
    ----------
    result
        What `learn` or `phonotactics` returned, or the path of a saved result.
    *sources
        Files or data frames with the new tableaux or words.
    inputs
        Words to use in place of files.
    heard
        Forms of new stems, as in "wug+PL=mludi", from which to infer their underlying forms.
    run
        Whose grammar to use, counting from 1. The best run's by default.
    **options
        The options of `read`. Those of the training data hold unless they are given anew.

    Returns
    -------
    Evaluation or Scores
        The forms with their probabilities or, from a phonotactic grammar, a score for each word.

    Examples
    --------
    >>> result = phonolearn.learn(phonolearn.example("final-devoicing"), seed=1)
    >>> phonolearn.predict(result, inputs="lod").predictions[0].overt
    'lot'

    In a wug test, the form that is heard may leave the underlying form open:

    >>> sorted(own.underlying for own in phonolearn.predict(result, heard="mlut").inferred)
    ['mlud', 'mlut']

    References
    ----------
    The model behind wug tests is our own addition. See :doc:`/lexicon`.
    """
    from phonolearn.results.new_words import predict_with, unheard_words
    from phonolearn.results.result import Result
    from phonolearn.results.saving import load

    result = load(result) if isinstance(result, str | PathLike) else result
    if not isinstance(result, Result):
        from phonolearn.experiments.phonotactics import predict_scores

        return predict_scores(result, sources, inputs, heard=heard or None, run=run, **options)
    chosen = result.run(run)
    if (inputs and sources) or not (inputs or sources or heard):
        message = "Both files and words are given." if inputs else "There is nothing to predict."
        raise error("bad-setting", message, "Name files, or put --input before each word.")
    sources = sources or (unheard_words(result.dataset.theory, inputs or ()),)
    return predict_with(result, chosen, as_dataset(sources, like=result.dataset, **options), heard)


def phonotactics(
    words: Any,
    *,
    test: Any = None,
    features: Any = None,
    sheet: str | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Phonotactics:
    """Learn constraints, tiers and weights from a list of words.

    Parameters
    ----------
    words, test
        Each a path, a data frame or a list of forms. Those of `test` are scored.
    features
        A chart of features for the UCLA Phonotactic Learner, in place of the IPA.
    sheet
        The sheet of a workbook of `words`, by name or number.
    seed
        For the interval of the correlation with any ratings. Learning draws nothing.
    progress
        Called with the share of the work that is done. An exception from it cancels the work.
    **settings
        `max_constraints`, `variance`, `price`, `frequency_power` and `baseline`.

    Returns
    -------
    Phonotactics
        The weighted constraints, and the scores of any test words. A higher score is better.

    Examples
    --------
    >>> words = ["pata", "tika", "kupi", "taku", "piki", "kata", "tupa", "putu"]
    >>> good, bad = phonolearn.phonotactics(words, test=["kipa", "ktap"]).scores
    >>> good.score > bad.score
    True

    References
    ----------
    The model is after Hayes & Wilson (2008), and the search is our own addition.
    See :doc:`/phonotactics`.
    """
    from phonolearn.experiments.phonotactics import PhonotacticTask

    return PhonotacticTask.read(words, test, features, sheet, seed, settings).learn(progress)


def induce(
    *sources: Any,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    seed: int = 1,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """The morphemes, underlying forms, constraints and ranking behind a table of paradigms.

    Parameters
    ----------
    sources
        The table, and any lexicon or theory file that fixes a part of the analysis.
    out
        A folder for files that `solve`, `learn` and `predict` take, and for the report.
    progress
        Called with the share of the work that is done. It may raise `Stop`.

    Returns
    -------
    Analysis
        The shortest analysis that the search found, which need not be the shortest there is.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [["river", "nak", "nagi"], ["tree", "bok", "boki"], ["moon", "sut", "sudi"]]
    >>> analysis = phonolearn.induce(pd.DataFrame(rows, columns=["lexeme", "sg", "pl"]))
    >>> [stem.underlying for stem in analysis.stems]
    ['nag', 'bok', 'sud']

    References
    ----------
    The method is our own addition. See :doc:`/induce`.
    """
    from phonolearn.io.paradigms import read_paradigms

    if seed < 0:
        raise error("bad-setting", f"--seed is {seed}.", "Use 0 or more.")
    paradigms = read_paradigms(_listed(sources), sheet)
    if out:
        from phonolearn.results import analyses

        analyses.refuse_unsavable(path_of(out), overwrite)
    from phonolearn.induction.inducing import induce

    analysis = induce(paradigms, seed, progress)
    if out:
        analyses.save(analysis, path_of(out), overwrite)
    return analysis


def check(*sources: Any, **options: Any) -> Report:
    """Say what was read, and list every problem in it.

    Parameters
    ----------
    *sources
        A `Dataset`, or whatever `read` takes: files, folders and pandas data frames.
    **options
        The options of `read`.

    Returns
    -------
    Report
        Counts of what was read, and the errors, warnings and notes.

    Raises
    ------
    InputError
        Only if the files cannot be read at all. Other errors are in the report.

    Examples
    --------
    >>> report = phonolearn.check(phonolearn.example("variation"))
    >>> report.constraints, report.inputs, report.errors
    (('*Complex', 'Max', 'Dep'), 2, ())

    References
    ----------
    See :doc:`/analysis`.
    """
    from phonolearn.analysis.check import check

    return check(as_dataset(sources, lenient=True, **options))


def solve(
    *sources: Any, out: str | PathLike[str] | None = None, overwrite: bool = False, **options: Any
) -> Solution:
    """Find a ranking that yields the data, or a minimal set of forms that conflict.

    The search is exact, and draws nothing at random.

    Parameters
    ----------
    *sources
        A `Dataset`, or whatever `read` takes: files, folders and pandas data frames.
    out
        A folder for the whole argument, as HTML, LaTeX and a Word document.
    overwrite
        Whether files that exist may be replaced.
    **options
        The options of `read`.

    Returns
    -------
    Solution
        One grammar and what holds in every grammar or, if there is none, the conflict.

    Examples
    --------
    >>> solution = phonolearn.solve(phonolearn.example("final-devoicing"))
    >>> solution.consistent, solution.ranking
    (True, ('*FinalVoice', 'Ident[voice]', '*Voice'))

    References
    ----------
    The search is our own addition, and builds on the constraint demotion of Tesar & Smolensky
    (2000). See :doc:`/analysis` and :doc:`/argument`.
    """
    from phonolearn.analysis.solve import solve
    from phonolearn.results import argument

    if out:
        argument.refuse_unsavable(path_of(out), overwrite)
    solution = solve(as_dataset(sources, **options))
    if out:
        argument.save(solution, path_of(out), overwrite)
    return solution


def typology(*sources: Any, **options: Any) -> Typology:
    """List every language that the constraints generate. What was heard plays no part.

    Parameters
    ----------
    *sources
        A `Dataset`, or whatever `read` takes: files, folders and pandas data frames.
    **options
        The options of `read`.

    Returns
    -------
    Typology
        The languages, each with one grammar and the share of all grammars that give it.

    Examples
    --------
    >>> found = phonolearn.typology(phonolearn.example("variation"))
    >>> sorted(language.said("mist") for language in found.languages)
    ['mis', 'mist', 'misti']

    References
    ----------
    See :doc:`/analysis`.
    """
    from phonolearn.analysis.typology import typology

    return typology(as_dataset(sources, **options))


def convert(
    *sources: Any, to: str, out: str | PathLike[str], overwrite: bool = False, **options: Any
) -> Conversion:
    """Write the same data for another program, and say what is lost.

    Parameters
    ----------
    *sources
        A `Dataset`, or whatever `read` takes: files, folders and pandas data frames.
    to
        "table", "otsoft", "praat" or "suite".
    out
        The main file. A name with no suffix is a folder for all the files.
    overwrite
        Whether files that exist may be replaced.
    **options
        The options of `read`.

    Returns
    -------
    Conversion
        The paths that were written, and a warning for whatever the format cannot hold.

    Examples
    --------
    >>> data = phonolearn.example("variation")
    >>> sorted(path.name for path in phonolearn.convert(data, to="praat", out="my.OTGrammar").paths)
    ['my.OTGrammar', 'my_pairs.PairDistribution']

    References
    ----------
    See :doc:`/formats`.
    """
    from phonolearn.io.converting import convert, main_file

    main_file(to, out, overwrite)
    return convert(as_dataset(sources, **options), to, path_of(out), overwrite)


def _runner(
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
    keep: str | PathLike[str] | None,
) -> Runner:
    from phonolearn.experiments.trials import Runner
    from phonolearn.experiments.workers import Workers

    return Runner(
        Workers(jobs=jobs, scheduler=scheduler), progress, path_of(keep) if keep else None
    )


def compare(
    *sources: Any,
    learners: Any = (),
    constraint_sets: Any = (),
    runs: int = 10,
    seed: int | None = None,
    folds: int | None = None,
    smallest: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    keep: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Compare several learners, or several sets of constraints, on one dataset.

    Parameters
    ----------
    *sources
        A `Dataset`, or whatever `read` takes: files, folders and pandas data frames.
    learners
        Each as in "gla:parsing=rip,model=hg", or a dictionary of settings. By default all that fit.
    constraint_sets
        Each a list of names, or "all". A dictionary gives the sets names.
    runs
        How many times each learner meets each set.
    seed
        Drawn and recorded if it is not given.
    folds
        Of cross-validation: 5 by default, or 0 for none.
    smallest
        Search for the fewest constraints with which maxent fits about as well as with all.
    jobs, scheduler
        How many cores to use (all by default), or the address of a Dask scheduler.
    keep
        A folder for the finished runs, from which an interrupted job resumes.
    progress
        Called with the share of the work that is done. An exception from it cancels the work.
    **options
        The options of `read`.

    Returns
    -------
    Comparison
        Tables of the runs, their summary, and tests of the differences.

    Examples
    --------
    >>> data = phonolearn.example("hidden-feet")
    >>> found = phonolearn.compare(data, learners=["edl-batch", "random"], runs=2, folds=0, seed=1)
    >>> found.table("summary").success.tolist()
    [1.0, 1.0]

    References
    ----------
    The learners are compared by Welch's t-test, as in Jarosz (2015). See :doc:`/rivals`.
    """
    from phonolearn.experiments.comparison import compare, narrowed

    runner = _runner(jobs, scheduler, progress, keep)
    reading = take_read_options(options)
    if options:
        message = f"compare does not take {', '.join(options)}."
        raise error("bad-setting", message, "Give settings in `learners`, as in 'gla:rate=0.5'.")
    datasets = narrowed(as_dataset(sources, **reading), constraint_sets)
    learners = [learners] if isinstance(learners, str | dict) else learners
    return compare(datasets, learners, runner, runs=runs, seed=seed, folds=folds, smallest=smallest)


def example(name: str | None = None) -> Any:
    """Read one of the ready examples, or list them.

    Returns
    -------
    Dataset or dict
        The example or, with no `name`, each example's name and description.

    Examples
    --------
    >>> "turkish" in phonolearn.example()
    True
    >>> phonolearn.example("variation")
    <Dataset: 2 inputs, 150 tokens, listed tableaux>

    References
    ----------
    The examples' words are not field data. See :doc:`/sources`.
    """
    return dict(EXAMPLES) if name is None else as_dataset(example_files(name))


def write_example(name: str, folder: str | PathLike[str], *, overwrite: bool = False) -> list[Path]:
    """Copy an example's files into a folder, to read or edit them.

    Returns
    -------
    list of pathlib.Path
        The files that were written. None that exists is replaced without `overwrite`.

    Examples
    --------
    >>> [path.name for path in phonolearn.write_example("final-devoicing", "mine")]
    ['theory.toml', 'words.csv']

    References
    ----------
    See :doc:`/formats` and :doc:`/theories` for what the files hold.
    """
    files = {Path(folder) / file.name: file.read_bytes() for file in example_files(name)}
    return write_files(files, overwrite=overwrite)


def reproduce(
    name: str,
    *,
    quick: bool = False,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    keep: str | PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Replication:
    """Measure a published table again. A whole table can take many minutes.

    Parameters
    ----------
    name
        "ts124", "paka", "opacity", "abstract-urs", "parameters", "syntax" or "rivals".
    quick
        One setting and fewer runs.
    seed
        The seed from which those of all the runs follow.
    jobs, scheduler
        How many cores to use (all by default), or the address of a Dask scheduler.
    keep
        A folder for the finished runs, from which an interrupted job resumes.
    progress
        Called with the share of the work that is done. An exception from it cancels the work.

    Returns
    -------
    Replication
        Each published figure beside the measured one.

    Examples
    --------
    >>> table = phonolearn.reproduce("abstract-urs", quick=True)  # doctest: +SKIP
    >>> len(table.rows)  # doctest: +SKIP
    26

    References
    ----------
    Jarosz, G. (2015). Expectation driven learning of phonology. Manuscript, UMass Amherst.

    See :doc:`/replications` for the other sources.
    """
    from phonolearn.replications.replication import replicate

    runner = _runner(jobs, scheduler, progress, keep)
    return replicate(name, runner, quick=quick, seed=seed)
