"""A workspace as regions of HTML. Drawing changes nothing that the user has set."""

from typing import NamedTuple

from phonolearn.examples import EXAMPLES
from phonolearn.gui.commands import COMMANDS
from phonolearn.gui.controls import with_controls
from phonolearn.gui.errands import HEAD
from phonolearn.gui.fields import READING
from phonolearn.gui.markup import render
from phonolearn.gui.pool import Job
from phonolearn.gui.sources import ROLES
from phonolearn.gui.starters import STARTERS
from phonolearn.gui.workspace import Workspace
from phonolearn.io.source import MOST_BYTES


class Screen(NamedTuple):
    regions: dict[str, str]
    """By the id of the element that each one fills."""
    awaited: list[Job]
    """The jobs whose ending will change it."""


def frame() -> str:
    return render("frame", EXAMPLES, MOST_BYTES, file="page.html")


def screen(space: Workspace, *, typing: bool = False) -> Screen:
    """The regions that hold text boxes show only what those hold, so typing never redraws them."""
    name, command = space.command, COMMANDS[space.command]
    typed, outcome = space.typed(name), space.shown(name)
    verdict = space.verdict(begin=not typing)
    # A job may end at any moment. So it is noted first, or it could be drawn unfinished for good.
    awaited, head, page = _running(verdict, outcome.job if outcome else None), None, None
    if outcome and outcome.job.succeeded:
        head, page = (space.page(outcome, part) for part in (HEAD, outcome.part))
        awaited += _running(head, page)
    changes = {result.number: space.changes(result) for result in space.results(name)}
    arguments = {
        "notice": (space.notice, space.sources.before is not None),
        "sources": (space.sources.sheets, ROLES),
        "reading": (READING, space.reading, command.reads_dataset),
        "verdict": (verdict,),
        "commands": (COMMANDS, name),
        "form": (name, command, command.fields(typed), typed),
        "uses": (command, space.order(name)),
        "starters": ({} if space.sources.sheets or outcome else STARTERS, COMMANDS),
        "results": (space.results(name), outcome, changes),
        "progress": (outcome,),
        "outcome": (outcome, outcome and changes[outcome.number]),
        "head": (outcome, head),
        "parts": (outcome,),
        "part": (outcome, page),
    }
    regions = {
        x: with_controls(render(x, *values, file="page.html")) for x, values in arguments.items()
    }
    return Screen(regions, awaited)


def _running(*jobs: Job | None) -> list[Job]:
    return [job for job in jobs if job and job.running]
