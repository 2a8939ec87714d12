"""Copies of constraints that apply only to some morphemes or words, for any ranked theory."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from phonolearn.data.suggestions import unknown
from phonolearn.errors import error
from phonolearn.inference.candidates import State
from phonolearn.inference.theory import Choice, Step, Theory
from phonolearn.theories.lexicon import morpheme_names

if TYPE_CHECKING:
    from phonolearn.inference.word_lattice import WordLattice


class Index(NamedTuple):
    """`name` gives the marks of `constraint` in a word that is, or holds, one of `members`."""

    name: str
    constraint: str
    members: tuple[str, ...]


class _Marked(NamedTuple):
    applies: tuple[bool, ...]  # for each index
    state: State


class WithIndices(Theory):
    """`theory` with indexed copies after its own constraints.

    A theory of listed tableaux does not say where in a word a violation lies, so a copy counts
    the whole word. The indexed constraints of a `Phonology` count only their morphemes' share.
    """

    kind = "indexed"

    def __init__(self, theory: Theory, indices: Sequence[Index]) -> None:
        self.theory, self.indices = theory, tuple(indices)
        self.constraints = theory.constraints + tuple(index.name for index in indices)
        self.strata, self.parameters = theory.strata, theory.parameters
        self.title = f"{theory.title} with indexed constraints"
        for index in indices:
            if index.constraint not in theory.constraints:
                raise unknown("constraint", index.constraint, theory.constraints)
            if self.constraints.count(index.name) > 1:
                message = f"Two constraints are called '{index.name}'."
                raise error("duplicate-constraint", message, "Rename one.")
        self._copied = [theory.constraints.index(index.constraint) for index in indices]
        self._members = [frozenset(index.members) for index in indices]

    def _applies(self, input: str) -> tuple[bool, ...]:
        names = (input, *morpheme_names(input))
        return tuple(not members.isdisjoint(names) for members in self._members)

    def start(self, input: str) -> State:
        return _marked(self._applies(input), self.theory.start(input))

    def word_lattice(self, input: str) -> WordLattice | None:
        lattice = self.theory.word_lattice(input)
        return lattice and lattice.extended(self._copies(self._applies(input)))

    def step(self, state: _Marked) -> Step:
        step = self.theory.step(state.state)
        if isinstance(step, Choice):
            return step._replace(successors=[_marked(state.applies, s) for s in step.successors])
        return step.extended(
            lambda label, successor: (label, _marked(state.applies, successor)),
            self._copies(state.applies),
        )

    def _copies(self, applies: Sequence[bool]) -> list[int]:
        return [k if does else -1 for k, does in zip(self._copied, applies, strict=True)]

    def parameters_of(self, input: str) -> Sequence[int]:
        return self.theory.parameters_of(input)

    def needs(self, input: str, overt: str) -> Mapping[int, Sequence[int]]:
        return self.theory.needs(input, overt)

    def heard_values(self, input: str, overt: str) -> Mapping[int, int]:
        return self.theory.heard_values(input, overt)

    def spell(self, input: str, overt: str) -> str:
        return self.theory.spell(input, overt)

    @property
    def inputs(self) -> Sequence[str]:
        return self.theory.inputs

    @property
    def faithfulness(self) -> tuple[str, ...] | None:
        if (own := self.theory.faithfulness) is None:
            return None
        return own + tuple(index.name for index in self.indices if index.constraint in own)

    def to_json(self) -> dict[str, Any]:
        return {"theory": self.theory, "indices": [index._asdict() for index in self.indices]}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> WithIndices:
        indices = [Index(x["name"], x["constraint"], tuple(x["members"])) for x in saved["indices"]]
        return cls(saved["theory"], indices)


def indexed_like(learned: Theory | None, theory: Theory) -> Theory:
    """`theory`, with the indices that learning added to its counterpart `learned`, if any."""
    if isinstance(learned, WithIndices) and theory.constraints == learned.theory.constraints:
        return learned if theory is learned.theory else WithIndices(theory, learned.indices)
    return theory


def _marked(applies: tuple[bool, ...], successor: State) -> State:
    return successor if isinstance(successor, str) else _Marked(applies, successor)
