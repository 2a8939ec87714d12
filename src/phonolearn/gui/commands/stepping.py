"""Stepping through the updates of online EDL, one word at a time."""

from functools import partial
from typing import NamedTuple

from phonolearn import api
from phonolearn.gui.command import Call, Command, Options, Shown
from phonolearn.gui.fields import field_of
from phonolearn.gui.markup import paged, render
from phonolearn.learners.one_update import Update, one_update, unmatched
from phonolearn.learners.settings import Settings
from phonolearn.results.tables import to_csv
from phonolearn.theories.dataset import Dataset


class OnlineRun(NamedTuple):
    dataset: Dataset
    settings: Settings
    updates: dict[tuple[int, ...], Update]  # by the words heard so far

    def after(self, heard: tuple[int, ...]) -> Update:
        """The seeds follow from the words, so any worker can go over the same steps again."""
        for count in range(1, len(heard) + 1):
            if heard[:count] not in self.updates:
                last, settings = self.updates.get(heard[: count - 1]), self.settings
                self.updates[heard[:count]] = one_update(
                    self.dataset,
                    self.dataset.observations[heard[count - 1]],
                    grammar=last and last.grammar,
                    samples=settings.samples,
                    rate=settings.rate,
                    seed=settings.seed + count,
                )
        return self.updates[heard]


def _begin(call: Call) -> OnlineRun:
    task = api.prepare(call.sources(), learner="edl-online", **call.options)
    return OnlineRun(task.dataset, task.settings, {})


def _step(run: OnlineRun, options: Options) -> Shown:
    heard = tuple(map(int, options.get("heard", "").split()))
    heard += (int(options["word"]),) if options.get("word") and "hear" in options else ()
    words = paged([*enumerate(run.dataset.observations)], options, lambda word: word[1][:2])
    update = run.after(heard) if heard else None
    shown = render("update", words, options.get("word"), heard, update, unmatched)
    rows = [option._asdict() for choice in (update.choices if update else ()) for option in choice]
    return Shown(shown, {"update.csv": partial(to_csv, rows)} if rows else {})


ONE_UPDATE = Command(
    title="One update",
    summary="See how online EDL learns from single words, starting from even odds.",
    fields=lambda _: (
        field_of(Settings, "samples", blank="50"),
        field_of(Settings, "rate", blank="0.25"),
        field_of(Settings, "seed", blank="random"),
    ),
    button="Begin",
    run=_begin,
    parts={"Updates": _step},
)
