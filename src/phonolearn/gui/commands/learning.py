"""Learn, and the views of its result."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cache, partial

from phonolearn import api
from phonolearn.data.text import typed
from phonolearn.errors import InputError
from phonolearn.gui.command import Call, Command, Files, Options, Shown
from phonolearn.gui.fields import NO, YES, Field, field_of
from phonolearn.gui.markup import paged, picture_files, render
from phonolearn.gui.sources import TEST, TRAINING
from phonolearn.learners.catalogue import LEARNERS
from phonolearn.learners.settings import Settings
from phonolearn.results.command import command_line
from phonolearn.results.html import RunView, part, worst_first
from phonolearn.results.pictures import lacking
from phonolearn.results.result import Result
from phonolearn.results.saving import REPORT_FILE, result_files
from phonolearn.results.tableaux import derivations, inputs_of
from phonolearn.results.tables import TABLES, rows, to_csv

_USUAL = Settings().learner


@cache
def _fields_of(learner: str) -> tuple[Field, ...]:
    of_learner = []
    for setting in fields(LEARNERS[learner]):
        usual, made = setting.default, field_of(Settings, setting.name)
        # The data may change a default, so a blank field promises nothing.
        if made.kind is bool:
            blank = YES if usual else NO
        elif usual is None:
            blank = ""
        else:
            blank = f"usually {usual:,}" if type(usual) is int else f"usually {usual}"
        of_learner.append(field_of(Settings, setting.name, blank=blank, advanced=True))
    others = tuple(name for name in LEARNERS if name != _USUAL)
    return (
        field_of(Settings, "learner", blank=_USUAL, choices=others),
        field_of(Settings, "runs", blank="1"),
        field_of(Settings, "seed", blank="random"),
        *of_learner,
        field_of(Settings, "fix", advanced=True, title="Fixed rankings"),
    )


def _learn(call: Call) -> Result:
    test = call.sources(TEST) or None
    return api.learn(call.sources(), test=test, progress=call.progress, **call.options)


def _view(result: Result, options: Options) -> RunView:
    return RunView(result, result.run(int(options["run"]) if options.get("run") else None))


def _downloads(view: RunView, kinds: Sequence[str], tables: Sequence[str]) -> Files:
    result, files = view.result, dict[str, Callable[[], str | bytes]]()
    for kind in (kind for kind in kinds if not lacking(result, kind)):
        files.update(picture_files(kind, partial(view.plot, kind)))
    for name in (name for name in tables if next(TABLES[name](result, view.run), None)):
        files[f"{name}.csv"] = partial(lambda name: to_csv(rows(result, name)), name)
    return files


def _head(result: Result, options: Options) -> Shown:
    return Shown(render("learned", _view(result, options), options.get("run", "")))


def _grammar(result: Result, options: Options) -> Shown:
    view = _view(result, options)
    kinds = ["weights"] if view.run.grammar.weighted else ["hasse", "choices", "matrix"]
    tables = ["forced", "ranking", "values", "weights", "propensities", "lexicon"]
    return Shown(part("grammar", view), _downloads(view, kinds, tables))


def _learning(result: Result, options: Options) -> Shown:
    view, kinds = _view(result, options), ["curves", "word-curves", "class-curves", "values", "fit"]
    tables = ["runs", "trace", "word_trace", "class_trace", "value_trace"]
    return Shown(part("learning", view), _downloads(view, kinds, tables))


def _words(result: Result, options: Options) -> Shown:
    run = (view := _view(result, options)).run
    # Held-out words come first, or they would be pages away.
    evaluations = {"Test words": run.test, "Training words": run.training}
    words = [(x, word) for x, found in evaluations.items() if found for word in worst_first(found)]
    page = paged(
        words, options, lambda word: (x for p in word[1][1] for x in (p.input, p.overt, p.hidden))
    )
    return Shown(render("words", page, evaluations), _downloads(view, [], ["predictions"]))


def _tableaux(result: Result, options: Options) -> Shown:
    view, asked = _view(result, options), options.get("input", "")
    only = [word for word in typed(asked) if word]
    try:
        found, problems = derivations(result, view.run, only), ()
    except InputError as fault:
        return Shown(render("tableaux", view, asked, inputs_of(result), [], fault.problems))
    files = {"tableaux.tex": partial(result.latex, run=view.number, only=only)} if found else {}
    return Shown(render("tableaux", view, asked, inputs_of(result), found, problems), files)


def _report(result: Result, options: Options) -> Files:
    return {REPORT_FILE: partial(result.report, run=_view(result, options).number)}


LEARN = Command(
    title="Learn",
    summary="Fit a grammar to the data, and see how it does on any test words.",
    fields=lambda typed: _fields_of(x if (x := typed.get("learner")) in LEARNERS and x else _USUAL),
    roles=(*TRAINING, TEST),
    run=_learn,
    head=_head,
    parts={"Grammar": _grammar, "Learning": _learning, "Words": _words, "Tableaux": _tableaux},
    repeat=lambda result, _: str(command_line(result)),
    saved=lambda result, options: (
        result_files(result) | {REPORT_FILE: _report(result, options)[REPORT_FILE]()}
    ),
    documents=_report,
)
