"""One visitor's sources, settings and results. It knows nothing of HTML or of the browser."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from phonolearn.errors import error
from phonolearn.gui import errands
from phonolearn.gui.command import Basis, Command, Options, Order
from phonolearn.gui.commands import COMMANDS
from phonolearn.gui.errands import HEAD, SAVE
from phonolearn.gui.fields import READING
from phonolearn.gui.pool import Job
from phonolearn.gui.sources import Sources

LEARN, CHECK = "learn", "check"
PAGES_KEPT = 16  # of each result
UNHURRIED = 3.0  # seconds for a job that nobody waits for to end by itself


@dataclass(eq=False)
class PageResult:
    """A result with the order that made it, and the reader's place in it."""

    number: int
    order: Order
    path: Path
    job: Job
    part: str
    options: dict[str, dict[str, str]] = field(default_factory=dict)  # by part
    pages: dict[object, Job] = field(default_factory=dict)

    @property
    def command(self) -> Command:
        return COMMANDS[self.order.command]

    @property
    def parts(self) -> list[str]:
        return [*self.command.parts, *([SAVE] if self.command.repeat else [])]

    def options_of(self, part: str) -> Options:
        return self.options.get(HEAD, {}) | self.options.get(part, {})


class _Undo(NamedTuple):
    """The settings from before a restore. They hold only while the sources are still `sheets`."""

    sheets: object
    reading: dict[str, str]
    settings: dict[str, dict[str, str]]


class Workspace:
    def __init__(self, start: Callable[..., Job], folder: Path) -> None:
        """`start` sets an errand going. The results' records are kept in `folder`."""
        self._start, self._folder, self._numbers = start, folder, count(1)
        self.sources = Sources()
        self.command = LEARN
        self.notice = ""
        self.reading: dict[str, str] = {}
        self.settings: dict[str, dict[str, str]] = {name: {} for name in COMMANDS}
        self.outcomes: dict[int, PageResult] = {}
        self._shown: dict[str, int] = {}
        self._before_restoring: _Undo | None = None
        self._checked: tuple[Order, Job] | None = None

    def choose(self, command: str) -> None:
        self.command = next(name for name in COMMANDS if name == command)

    def set(self, command: str, name: str, text: str) -> None:
        """The reading options are shared by all commands. Nothing else ever changes a setting."""
        shared = COMMANDS[command].reads_dataset and any(option.name == name for option in READING)
        (self.reading if shared else self.settings[command])[name] = text

    def typed(self, command: str) -> dict[str, str]:
        return self.settings[command] | (self.reading if COMMANDS[command].reads_dataset else {})

    def order(self, command: str) -> Order:
        """What pressing a command's button would ask for now."""
        asked, typed, basis = COMMANDS[command], self.typed(command), None
        given = {
            f.name: text for f in asked.all_fields(typed) if (text := typed.get(f.name, "").strip())
        }
        if asked.on_grammar and (learned := self.shown(LEARN)) and learned.job.succeeded:
            basis = Basis(learned.number, learned.options_of(HEAD).get("run", ""), learned.path)
        return Order(command, self.sources.used_as(asked.roles), given, basis)

    def run(self, command: str) -> PageResult:
        """Earlier results stay. An attempt that has no result gives way to this one."""
        last, order, number = self.shown(command), self.order(command), next(self._numbers)
        for attempt in [result for result in self.results(command) if not result.job.succeeded]:
            self.discard(attempt.number)
        path = self._folder / str(number)
        part = last.part if last and last.part != SAVE else next(iter(COMMANDS[command].parts))
        outcome = PageResult(number, order, path, self._start(errands.perform, order, path), part)
        self.outcomes[number], self._shown[command] = outcome, number
        return outcome

    def results(self, command: str) -> list[PageResult]:
        return [result for result in self.outcomes.values() if result.order.command == command]

    def outcome(self, number: int) -> PageResult:
        if number not in self.outcomes:
            raise error("no-result", f"Result {number} has been deleted, perhaps in another tab.")
        return self.outcomes[number]

    def shown(self, command: str) -> PageResult | None:
        latest = next(reversed(self.results(command)), None)
        return self.outcomes.get(self._shown.get(command, 0), latest)

    def show(self, number: int) -> None:
        self._shown[self.outcome(number).order.command] = number

    def open_part(self, number: int, part: str) -> None:
        outcome = self.outcome(number)
        outcome.part = outcome.parts[outcome.parts.index(part)]

    def discard(self, number: int) -> None:
        outcome = self.outcome(number)
        del self.outcomes[number]
        for job in (outcome.job, *outcome.pages.values()):
            job.cancel()
        # A prediction still needs the record of the grammar that it came from.
        if not any(
            x.order.basis and x.order.basis.result == number for x in self.outcomes.values()
        ):
            outcome.path.unlink(missing_ok=True)

    def restore(self, number: int) -> str:
        """Bring back the sources and settings that made a result, and the grammar that it used."""
        orders = [self.outcome(number).order]
        if basis := orders[0].basis:
            orders.append((learned := self.outcome(basis.result)).order)
            learned.options[HEAD] = {"run": basis.run}
            self.show(basis.result)
        # One source may have served both orders, as test words and then as new words.
        sheets = {x.number: x for order in reversed(orders) for x in order.sheets}
        roles = [role for order in orders for role in COMMANDS[order.command].roles]
        self.sources.restore([*sheets.values()], roles)
        self._before_restoring = _Undo(
            self.sources.sheets, {**self.reading}, deepcopy(self.settings)
        )
        for order in orders:
            for option in COMMANDS[order.command].all_fields(order.typed):
                self.set(order.command, option.name, order.typed.get(option.name, ""))
        return f"The sources and settings are those of result {number} again."

    def undo(self) -> None:
        if self._before_restoring and self._before_restoring.sheets is self.sources.sheets:
            _, self.reading, self.settings = self._before_restoring
        self.sources.undo()

    def changes(self, outcome: PageResult) -> list[str]:
        """Why a result is out of date; nothing if it is not."""
        then, now = outcome.order, self.order(outcome.order.command)
        found = [*_changed_sources(then, now)]
        fields = (f for order in (then, now) for f in outcome.command.all_fields(order.typed))
        found += dict.fromkeys(
            f"“{f.label}” has changed"
            for f in fields
            if then.typed.get(f.name) != now.typed.get(f.name)
        )
        if then.basis != now.basis:
            found.append("another grammar is shown under “Learn”")
        elif then.basis and self.changes(self.outcome(then.basis.result)):
            found.append(f"result {then.basis.result} is out of date")
        return found

    def page(self, outcome: PageResult, part: str) -> Job:
        """The drawing of a part, which is begun if need be. Its value is an `errands.Page`."""
        options = outcome.options_of(part)
        key = (part, *sorted(options.items()))
        job = outcome.pages.pop(key, None)
        job = job or self._start(errands.show, outcome.order, outcome.path, part, options)
        outcome.pages[key] = job
        for old in [*outcome.pages][:-PAGES_KEPT]:
            outcome.pages.pop(old).cancel(UNHURRIED)
        return job

    def download(self, number: int, name: str) -> Job:
        outcome = self.outcome(number)
        place = outcome.order, outcome.path, outcome.part, outcome.options_of(outcome.part)
        return self._start(errands.download, *place, name)

    def adopted(self, number: int) -> Job:
        outcome = self.outcome(number)
        return self._start(
            errands.adopted, outcome.order, outcome.path, outcome.options_of(outcome.part)
        )

    def verdict(self, *, begin: bool = True) -> Job | None:
        """The check of the sources as they are now. It is None if there are none to check.

        Without `begin`, as while the user types, a check that is due only seems to be running.
        """
        order = self.order(CHECK)
        if not (order.sheets and COMMANDS[self.command].reads_dataset):
            return None
        if not self._checked or self._checked[0] != order:
            if not begin:
                return Job()
            if self._checked:
                self._checked[1].cancel(UNHURRIED)
            self._checked = order, self._start(errands.verdict, order)
        return self._checked[1]


def _changed_sources(then: Order, now: Order) -> Iterator[str]:
    old, new = ({sheet.name: sheet for sheet in order.sheets} for order in (then, now))
    for name in old | new:
        if name not in new:
            yield f"{name} is no longer used"
        elif name not in old:
            yield f"{name} has been added"
        elif old[name].raw != new[name].raw:
            yield f"{name} has been edited"
        elif old[name].role != new[name].role:
            yield f"{name} has another role"
