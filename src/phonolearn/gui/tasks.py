"""Work that must not hold up the page, and how its outcome is shown."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from shiny import reactive, ui

from phonolearn.data.problems import InputError
from phonolearn.io.source import Source
from phonolearn.results.html import part


class Background:
    """One call at a time, in a thread. Only the latest call's outcome counts."""

    def __init__(self) -> None:
        self._latest: reactive.Value[Callable[[], Any] | None] = reactive.value(None)
        self._task = reactive.ExtendedTask(self._call)

    @staticmethod
    async def _call(call: Callable[[], Any]) -> tuple[Any, Any]:
        try:
            return call, await asyncio.to_thread(call)
        except InputError as fault:
            return call, fault

    def start(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        self._latest.set(call := partial(function, *arguments, **options))
        self._task.invoke(call)

    def clear(self) -> None:
        self._latest.set(None)

    def running(self) -> bool:
        return self._latest() is not None and self._task.status() == "running"

    def _outcome(self) -> Any:
        if self._latest() is None or self.running():
            return None
        call, outcome = self._task.result()
        return outcome if call is self._latest() else None

    def result(self) -> Any:
        """What the call returned; None until then, or if it met bad input."""
        return None if isinstance(outcome := self._outcome(), InputError) else outcome

    def notice(self, waiting: str) -> Any:
        """What to show in place of a result; None once there is one."""
        if isinstance(outcome := self._outcome(), InputError):
            return shown("problems", outcome.problems)
        return hint(waiting) if outcome is None and self._latest() else None


def shown(name: str, *arguments: Any) -> ui.HTML:
    """A part of the report, in which users' text is already escaped."""
    return ui.HTML(part(name, *arguments))


def hint(text: str) -> ui.Tag:
    return ui.p(text, class_="text-secondary")


def opened(files: Sequence[Any]) -> list[Any]:
    """Uploads go by the user's names for them. Shiny keeps them in a temporary folder."""
    return [
        replace(Source.open(Path(file["datapath"])), name=file["name"])
        if isinstance(file, dict)
        else file
        for file in files
    ]
