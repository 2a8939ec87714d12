"""A constraint as `induce` has it: its cost in bits, its patterns, and its definition."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from phonolearn.induction.rivals import View

# The costs of those that are not invented.
GENERAL, POSITIONAL = 6.0, 10.0  # faithfulness
STANDARD, FAMILIAR, FAMILIAR_CHANGE = 10.0, 12.0, 17.0  # of the catalogue; and of `familiar`
IN_FUSION = 12.0  # for each of the two changes that make one segment of two


class Change(NamedTuple):
    """The changes that a constraint is about."""

    kind: str  # ident, max, dep, or none for no change at all
    feature: str = ""  # "*" for each; for dep, a segment if it is just that one
    sign: str = ""  # of the feature in the input, if only one direction counts


@dataclass(frozen=True)
class Constraint:
    name: str
    cost: float = field(compare=False)
    definition: Mapping[str, Any] | None = field(compare=False, default=None)  # None if standard
    view: View | None = field(compare=False, default=None)  # None if only a theory can count it
    patterns: tuple[tuple[int, ...], ...] = field(compare=False, default=())
    """A number of a mask for each place. On the input, the first is that of a `Change`."""
    faithful: bool = field(compare=False, default=False)
    width: int = field(compare=False, default=1)
    """The bits that a lattice needs for its marks at one place."""
    says: str = field(compare=False, default="")
    """What it gives a mark for, where its patterns would not tell that simply."""

    def __hash__(self) -> int:
        return hash(self.name)
