"""The workspace's sources: named texts or files, each with a role."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from phonolearn.errors import InputError, Location, error
from phonolearn.io.source import MOST_BYTES, Source
from phonolearn.io.theory_file import is_theory_file

DATA, THEORY, LEXICON = TRAINING = ("Data", "Theory", "Lexicon")
TEST, NEW, FEATURES, PEOPLE = "Test words", "New words", "Features", "Accuracies"
ASIDE = "Set aside"
ROLES = (*TRAINING, TEST, NEW, FEATURES, PEOPLE, ASIDE)
MOST_EDITED = 500_000  # bytes; a browser's text box crawls with more
_FILE_NAME = re.compile(r'(?!\.)[^\x00-\x1f/\\:*?"<>|]{1,150}')


@dataclass(frozen=True)
class Sheet:
    """One source. It never changes, so a result can keep the very sheets that made it."""

    name: str
    role: str
    raw: bytes = field(repr=False)
    number: int = field(default=0, compare=False)

    @cached_property
    def text(self) -> str | None:
        """None if it cannot be edited: a workbook, or a long file."""
        try:
            return Source(self.name, self.raw).text if len(self.raw) <= MOST_EDITED else None
        except InputError:
            return None


def opened(sheets: Iterable[Sheet], *roles: str) -> list[Source]:
    """Those with some roles, for the library to read."""
    return [Source(sheet.name, sheet.raw) for sheet in sheets if sheet.role in roles]


def refuse_bad_names(sheets: Sequence[Sheet]) -> None:
    """A name must do as a file's, so that the sources can be saved and the command repeated."""
    names = [sheet.name.casefold() for sheet in sheets]
    for sheet in sheets:
        if not _FILE_NAME.fullmatch(sheet.name):
            remedy = 'Give it a short name that has none of / \\ : * ? " < > | and no dot in front.'
            raise error("bad-name", f"A source cannot be called '{sheet.name}'.", remedy)
        if names.count(sheet.name.casefold()) > 1:
            raise error(
                "bad-name", "Two sources have this name.", "Rename one.", Location(sheet.name)
            )


class Sources:
    """Whatever would lose a text says so in the words that it returns, and can be undone."""

    def __init__(self) -> None:
        self.sheets: tuple[Sheet, ...] = ()
        self.before: tuple[Sheet, ...] | None = None
        self._numbers = count(1)

    def used_as(self, roles: Collection[str]) -> tuple[Sheet, ...]:
        return tuple(x for x in self.sheets if x.role in roles and x.raw and not x.raw.isspace())

    def _new(self, name: str, role: str, raw: bytes) -> Sheet:
        return Sheet(name, role, raw, next(self._numbers))

    def _become(self, sheets: Iterable[Sheet]) -> None:
        self.before, self.sheets = self.sheets, tuple(sheets)

    def _find(self, number: int) -> Sheet:
        for sheet in self.sheets:
            if sheet.number == number:
                return sheet
        raise error("no-source", "That source has been removed, perhaps in another tab.")

    def add_blank(self) -> Sheet:
        taken = {sheet.name for sheet in self.sheets}
        names = (f"pasted-{n}.txt" if n > 1 else "pasted.txt" for n in count(1))
        blank = self._new(next(name for name in names if name not in taken), DATA, b"")
        self.sheets, self.before = (*self.sheets, blank), None
        return blank

    def edit(self, number: int, what: str, value: str) -> None:
        """Change a source's `text`, `name` or `role`."""
        old = self._find(number)
        if what == "text":
            new = replace(old, raw=value.encode(errors="replace"))
        elif what == "name":
            new = replace(old, name=value.strip())
        else:
            new = replace(old, role=ROLES[ROLES.index(value)])
        self.sheets = tuple(new if sheet is old else sheet for sheet in self.sheets)
        self.before = None  # or undoing would now lose this edit

    def upload(self, files: Sequence[tuple[str, bytes]]) -> str:
        """A file takes the place of one with its name, and a theory that of any other theory."""
        for name, raw in files:
            if len(raw) > MOST_BYTES:
                message = f"This file is larger than the limit of {MOST_BYTES // 10**6} MB."
                raise error("too-large", message, "Use a part of it.", Location(name))
        sheets, said, names = [*self.sheets], [], {name for name, _ in files}
        for name, raw in files:
            if same := [n for n, old in enumerate(self.sheets) if old.name == name]:
                sheets[same[0]] = replace(sheets[same[0]], raw=raw)
                said.append(f"{name} was replaced.")
                continue
            sheets.append(new := self._new(name, _likely_role(name, raw), raw))
            for n, old in enumerate(sheets):
                if old.role == new.role == THEORY and old.name not in names:
                    sheets[n] = replace(old, role=ASIDE)
                    said.append(f"{name} is now the theory, and {old.name} is set aside.")
        self._become(sheets)
        return " ".join(said)

    def adopt(self, files: Sequence[tuple[str, bytes]]) -> str:
        """Work on these files from now on, and set aside what was worked on."""
        sheets = [*self._made(files)]
        for old in self.sheets:
            while any(old.name == sheet.name for sheet in sheets):
                old = replace(old, name=f"earlier-{old.name}")
            sheets.append(replace(old, role=ASIDE) if old.role in TRAINING else old)
        self._become(sheets)
        return f"The sources are now {', '.join(name for name, _ in files)}."

    def open_example(self, files: Sequence[Path]) -> str:
        said = "The example has replaced the earlier sources." if self.sheets else ""
        self._become(self._made((file.name, file.read_bytes()) for file in files))
        return said

    def _made(self, files: Iterable[tuple[str, bytes]]) -> Iterator[Sheet]:
        return (self._new(name, _likely_role(name, raw), raw) for name, raw in files)

    def restore(self, sheets: Sequence[Sheet], roles: Collection[str]) -> None:
        """Let these be the only sources with those roles. Others are set aside."""
        kept = [x for x in self.sheets if all(x.name != sheet.name for sheet in sheets)]
        aside = (replace(x, role=ASIDE) if x.role in roles else x for x in kept)
        # A source that has since been renamed stays beside its former self.
        taken = {sheet.number for sheet in kept}
        back = (self._new(x.name, x.role, x.raw) if x.number in taken else x for x in sheets)
        self._become([*back, *aside])

    def remove(self, number: int) -> str:
        gone = self._find(number)
        self._become(sheet for sheet in self.sheets if sheet is not gone)
        return f"{gone.name} was removed."

    def remove_all(self) -> str:
        self._become(())
        return "All the sources were removed."

    def undo(self) -> None:
        if self.before is not None:
            self.sheets, self.before = self.before, None


def _likely_role(name: str, raw: bytes) -> str:
    """Only a label: the library tells data, theories and lexicons apart for itself."""
    try:
        if is_theory_file(Source(name, raw[:MOST_EDITED])):
            return THEORY
    except InputError:
        return DATA
    return LEXICON if name.lower().startswith("lexicon") else DATA
