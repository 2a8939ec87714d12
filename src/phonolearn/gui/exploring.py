"""The tabs that show a result, try it on new words, and hand it over."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from shiny import Inputs, Outputs, reactive, render, req, ui

from phonolearn import api
from phonolearn.data.problems import InputError
from phonolearn.gui.fields import lines
from phonolearn.gui.page import PASTED
from phonolearn.gui.tasks import Background, hint, opened, shown
from phonolearn.results.html import View
from phonolearn.results.pictures import KINDS, lacking
from phonolearn.results.predictions import Evaluation
from phonolearn.results.saving import REPORT_FILE, result_files
from phonolearn.results.tableaux import MOST_WORDS, derivations


def _predict(view: View, files: Sequence[Any] = (), **options: Any) -> Evaluation:
    return api.predict(view.result, *opened(files), run=view.number, **options)


def explore(input: Inputs, output: Outputs, current: Callable[[], View | None]) -> None:
    predicting = Background()

    def view() -> View:
        found = current()
        req(found)
        assert found
        return found

    @output(suspend_when_hidden=False)
    @render.text
    def has_result() -> str:
        return "yes" if current() else ""

    @render.ui
    def grammar() -> Any:
        return shown("grammar", view())

    @render.ui
    def learning() -> Any:
        return shown("learning", view())

    @render.ui
    def words() -> Any:
        return shown("all_words", view())

    @render.ui
    def tableaux() -> Any:
        result, asked = view().result, lines(input.tableau_of())
        try:
            found = derivations(result, view().run, asked)
        except InputError as fault:
            return shown("problems", fault.problems)
        count = len(result.dataset.inputs) if found and not asked else 0
        more = shown("some", MOST_WORDS, count, "inputs", "Type any other above.")
        return shown("tableaux", view(), found), more

    @reactive.effect
    def _new_result() -> None:
        predicting.clear()
        kinds = {kind: title for kind, title in KINDS.items() if not lacking(view().result, kind)}
        ui.update_select("kind", choices=kinds)

    @reactive.effect
    @reactive.event(input.predict)
    def _predict_typed() -> None:
        if typed := lines(input.new_words()):
            predicting.start(_predict, view(), inputs=typed)

    @reactive.effect
    @reactive.event(input.new_files)
    def _predict_uploaded() -> None:
        predicting.start(_predict, view(), input.new_files())

    @render.ui
    def predictions() -> Any:
        if evaluation := predicting.result():
            return shown("words", evaluation)
        example = f"Write inputs as the data do, such as {view().result.dataset.inputs[0]}"
        return predicting.notice("Predicting…") or hint(example)

    @render.ui
    def rerun() -> Any:
        pasted = view().result.dataset.files == (PASTED,)
        advice = hint(f"First save the cells that you pasted as {PASTED}.") if pasted else None
        return advice, shown("rerun", view())

    @render.ui
    def latex_button() -> Any:
        ranks = not lacking(view().result, "hasse")
        return ui.download_button("latex", "Tableaux (LaTeX)") if ranks else None

    @render.download_button(filename=REPORT_FILE)
    def report() -> Iterator[str]:
        yield view().result.report()

    @render.download_button(filename="result.zip")
    def everything() -> Iterator[bytes]:
        result, archive = view().result, io.BytesIO()
        with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as folder:
            for name, text in (result_files(result) | {REPORT_FILE: result.report()}).items():
                folder.writestr(name, text)
        yield archive.getvalue()

    @render.download_button(filename="tableaux.tex")
    def latex() -> Iterator[str]:
        yield view().result.latex(run=view().number)

    @render.download_button(filename=lambda: f"{input.kind()}.{input.format()}")
    def picture() -> Iterator[bytes]:
        yield view().plot(input.kind()).render(input.format())
