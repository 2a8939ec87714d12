"""The tab that steps through updates, one word at a time."""

from collections.abc import Callable
from typing import Any

from shiny import Inputs, reactive, render, ui

from phonolearn.data.text import mapping
from phonolearn.gui.tasks import Background, hint, shown
from phonolearn.learners.one_update import Update, one_update
from phonolearn.theories.dataset import Dataset

MOST_WORDS = 1_000


def step_through(input: Inputs, dataset: Callable[[], Dataset | None]) -> None:
    hearing = Background()
    last: reactive.Value[tuple[Update | None, int]] = reactive.value((None, 0))

    @reactive.effect
    def _start_again() -> None:
        input.restart(), dataset()
        hearing.clear()
        last.set((None, 0))

    @reactive.effect
    def _list_words() -> None:
        words = data.observations if (data := dataset()) else ()
        choices = {str(n): mapping(o.input, o.overt) for n, o in enumerate(words[:MOST_WORDS])}
        label = "Word" if len(words) <= MOST_WORDS else f"Word (the first {MOST_WORDS:,})"
        ui.update_select("step_word", label=label, choices=choices)

    @reactive.effect
    @reactive.event(input.hear)
    def _hear() -> None:
        if (data := dataset()) and input.step_word() and not hearing.running():
            word, before = data.observations[int(input.step_word())], last()[0]
            settings = {"samples": input.step_samples(), "rate": input.step_rate()}
            hearing.start(one_update, data, word, grammar=before and before.grammar, **settings)

    @reactive.effect
    def _heard() -> None:
        if step := hearing.result():
            with reactive.isolate():
                last.set((step, last()[1] + 1))

    @render.ui
    def update() -> Any:
        if not dataset():
            return hint("This needs data without errors; see the Data tab.")
        if notice := hearing.notice("Sampling…"):
            return notice
        if last()[0]:
            return shown("update", *last())
        return hint(
            "See how online EDL learns from a single word. It starts from even odds, and each "
            "update goes on from the last."
        )
