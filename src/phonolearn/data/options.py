"""What a user can say about how files are read."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from phonolearn.data.text import tidy
from phonolearn.errors import error

FRAMEWORKS = ("parallel", "serial", "stratal")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How files are read. An option that has no effect on the files is an error.

    Parameters
    ----------
    theory
        For a list of words: metrical, stress-parameters, syntax-3 or syntax-4. For a GEN and CON:
        parallel, serial or stratal, whatever the file says. In Python it may also be a Theory.
    constraints
        Use only these constraints, as in 'Onset, NoCoda, Max'.
    strata
        The number of strata in Stratal OT.
    weight
        What makes a syllable heavy besides a long vowel: codas (the default), or only vowels.
    hidden
        Characters that are hidden structure, such as "()": the learner does not hear them.
    sheet
        The sheet of a workbook, or the column of a Praat Distributions, by name or number.
    """

    theory: Any = None
    constraints: tuple[str, ...] | None = None
    strata: int | None = None
    weight: Literal["codas", "vowels"] | None = None
    hidden: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.hidden, str | None):
            raise error("bad-setting", f"--hidden takes text, not {self.hidden!r}.")
        names: Any = () if self.constraints is None else self.constraints
        if not (isinstance(names, Collection) and all(isinstance(name, str) for name in names)):
            raise error("bad-setting", f"--constraints takes names, not {names!r}.")
        for name in ("hidden", "sheet"):
            if isinstance(text := getattr(self, name), str):
                object.__setattr__(self, name, tidy(text))
