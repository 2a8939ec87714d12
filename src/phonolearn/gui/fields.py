"""Form fields made from the records of options, so that a new option reaches the page by itself."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from phonolearn.data.options import FRAMEWORKS, ReadOptions
from phonolearn.data.suggestions import unknown
from phonolearn.errors import error
from phonolearn.theories.described import BUILT_IN

YES, NO = "yes", "no"


@dataclass(frozen=True)
class Field:
    """A control for one keyword. The page holds text, and blank text leaves the keyword unset."""

    name: str
    kind: type = str
    """`int`, `float`, `str`, `bool` for a box to tick, or `tuple` for one text to a line."""
    help: str = ""
    choices: tuple[str, ...] = ()
    blank: str = ""
    """What it means to leave it blank. For a box, `YES` if it begins ticked."""
    title: str = ""
    advanced: bool = False

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    def read(self, text: str) -> Any:
        if self.choices and text not in self.choices:
            raise unknown(self.label.lower(), text, self.choices)
        if self.kind is bool:
            return text == YES
        if self.kind is tuple:
            return tuple(line.strip() for line in text.splitlines() if line.strip())
        try:
            return self.kind(text)
        except ValueError:
            wanted = "a whole number" if self.kind is int else "a number"
            message = f"“{self.label}” takes {wanted}, not '{text}'."
            raise error("bad-setting", message, "Correct it, or leave it blank.") from None


def keywords(fields: Iterable[Field], typed: Mapping[str, str]) -> dict[str, Any]:
    return {field.name: field.read(typed[field.name]) for field in fields if field.name in typed}


def field_of(record: type, name: str, **changes: Any) -> Field:
    """The field for an option, from its type and from its entry in the record's docstring."""
    kind = get_type_hints(record)[name]
    kind = get_args(kind)[0] if NoneType in get_args(kind) else kind
    meaning = re.search(rf"(?m)^{name}\n((?: .*\n?)+)", inspect.getdoc(record) or "")
    help = " ".join(meaning[1].split()) if meaning else ""
    help = help.replace("May be repeated.", "Write one to a line.")
    if get_origin(kind) is Literal:
        return replace(Field(name, str, help, get_args(kind), "default"), **changes)
    return replace(Field(name, get_origin(kind) or kind, help), **changes)


READING = (
    Field(
        "theory",
        help="A built-in theory for a list of words, or another framework for a theory file.",
        choices=(*BUILT_IN, *FRAMEWORKS),
        blank="as the sources say",
        title="Theory or framework",
    ),
    *(field_of(ReadOptions, name) for name in vars(ReadOptions()) if name != "theory"),
)
