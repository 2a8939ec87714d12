"""What the page does, for one visitor: read and check the data, then learn."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from shiny import Inputs, Outputs, Session, reactive, render, ui

from phonolearn import api
from phonolearn.analysis.check import Report, check
from phonolearn.data.problems import InputError
from phonolearn.examples import EXAMPLES, example_files
from phonolearn.gui.exploring import explore
from phonolearn.gui.fields import fields, filled, is_menu
from phonolearn.gui.page import PASTED, READING
from phonolearn.gui.stepping import step_through
from phonolearn.gui.tasks import Background, hint, opened, shown
from phonolearn.io.options import ReadOptions
from phonolearn.io.source import Source
from phonolearn.learners.base import OF_EVERY_LEARNER, learner_class
from phonolearn.learners.settings import Settings
from phonolearn.results.html import View
from phonolearn.results.result import Result
from phonolearn.theories.dataset import Dataset

MOST_RUNS_LISTED = 1_000


class Cancelled(Exception):
    pass


@dataclass
class Watch:
    """Shared by the page and the thread that learns."""

    share: float = 0
    cancelled: bool = False

    def __call__(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share


def _check(files: Sequence[Any], reading: dict[str, Any]) -> tuple[Dataset, Report]:
    dataset = api.as_dataset(opened(files), lenient=True, **reading)
    return dataset, check(dataset)


def _read_by(dataset: Dataset | None, **options: Any) -> dict[str, Any]:
    """The settings that a learner reads, with their defaults. Why it refuses is told on Learn."""
    with suppress(InputError):
        if dataset:
            settings = Settings(**options)
            own = learner_class(settings.learner).defaults(dataset, settings)
            return own | OF_EVERY_LEARNER | {"fix": settings.fix}
    return {}


def _learn(
    files: Sequence[Any], test: Sequence[Any], progress: Watch, **options: Any
) -> Result | None:
    # Runs in other processes could be cancelled only as each one ends.
    jobs = None if options.get("runs", 1) == 1 else 1
    with suppress(Cancelled):
        return api.learn(
            opened(files), test=opened(test) or None, jobs=jobs, progress=progress, **options
        )
    return None


def server(input: Inputs, output: Outputs, session: Session) -> None:
    checking, learning, progress = Background(), Background(), Watch()
    held_out: reactive.Value[Sequence[Any]] = reactive.value(())

    def cancel() -> None:
        progress.cancelled = True

    session.on_ended(cancel)

    @render.text
    def about_example() -> str:
        return EXAMPLES[input.example()]

    @reactive.calc
    def files() -> list[Any]:
        if input.source() == "Example":
            return example_files(input.example())
        if input.source() == "Upload":
            return list(input.files() or ())
        return [Source(PASTED, input.paste().encode())] if input.paste().strip() else []

    @reactive.calc
    def reading() -> dict[str, Any]:
        return filled(ReadOptions, ["theory", *READING], input)

    @reactive.effect(priority=1)  # before a Learn that arrives together with the new data
    def _read_again() -> None:
        cancel()
        learning.clear()
        checking.clear()
        if files():
            checking.start(_check, files(), reading())
        ui.update_navset("tab", "Data")

    @render.ui
    def test_field() -> Any:
        files()  # drawn afresh, since a file field cannot be emptied
        return ui.input_file("test", "Held-out data", multiple=True)

    @reactive.effect
    def _drop_held_out() -> None:
        files()
        held_out.set(())

    @reactive.effect
    def _keep_held_out() -> None:
        held_out.set(input.test() or ())

    @reactive.calc
    def dataset() -> Dataset | None:
        found = checking.result()
        return found[0] if found and not found[1].errors else None

    @render.ui
    def findings() -> Any:
        if not files():
            return hint(
                "Upload or paste a table with the columns input, overt and frequency, and one for "
                "each constraint. Excel, OTSoft, Praat and Hidden Structure Suite files work too."
            )
        return checking.notice("Reading…") or shown("checked", *checking.result())

    @reactive.calc
    def variants() -> dict[str, Any]:
        """The learner's menus, such as the GLA's model. They decide what else it reads."""
        read = _read_by(dataset(), learner=input.learner())
        return {name: value for name, value in read.items() if is_menu(Settings, name)}

    @reactive.calc
    def defaults() -> dict[str, Any]:
        read = _read_by(dataset(), **filled(Settings, ["learner", *variants()], input))
        return {name: value for name, value in read.items() if name not in variants()}

    @output(suspend_when_hidden=False)
    @render.ui
    def learner_variants() -> Any:
        return fields(Settings, variants())

    @output(suspend_when_hidden=False)
    @render.ui
    def learner_fields() -> Any:
        return fields(Settings, defaults())

    @reactive.effect
    @reactive.event(input.learn)
    def _start() -> None:
        nonlocal progress
        cancel()
        progress = Watch()
        options = filled(Settings, ["learner", "runs", "seed", *variants(), *defaults()], input)
        # A box that is as it was drawn leaves its setting unset, as a blank field does.
        options = {k: v for k, v in options.items() if type(v) is not bool or v != defaults()[k]}
        learning.start(_learn, files(), held_out(), progress, **reading(), **options)

    @reactive.effect
    @reactive.event(input.cancel)
    def _cancel() -> None:
        cancel()
        learning.clear()

    @reactive.effect
    def _buttons() -> None:
        ui.update_action_button("cancel", disabled=not learning.running())

    @reactive.effect
    def _finished() -> None:
        if learning.result():
            ui.update_navset("tab", "Grammar")

    @render.ui
    def run_choice() -> Any:
        if not (result := learning.result()) or len(result.runs) == 1:
            return None
        runs = {
            str(n): f"{n}: accuracy {run.accuracy:.1%}"
            for n, run in enumerate(result.runs[:MOST_RUNS_LISTED], 1)
        }
        return ui.input_select("run", "Show run", {"": "the best"} | runs)

    @reactive.calc
    def view() -> View | None:
        if not (result := learning.result()):
            return None
        number = int(input.run() or 0) if input.run.is_set() else 0
        return View(result, result.run(number) if 0 < number <= len(result.runs) else result.best)

    @render.ui
    def status() -> Any:
        if learning.running():
            reactive.invalidate_later(0.25)
            said = "Learning…" if progress.share else "Starting… The first run ever also compiles."
            bar = ui.tags.progress(value=str(progress.share) if progress.share else None)
            return ui.div(said, bar, class_="verdict")
        return learning.notice("") or (view() and shown("summary", view()))

    explore(input, output, view)
    step_through(input, dataset)
