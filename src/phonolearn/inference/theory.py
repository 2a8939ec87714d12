"""The one thing that learners and analyses know about a theory: it is a graph of steps.

Production starts from an input and takes steps until it reaches an overt form. A step is either
a `CandidateSet`, decided by a ranking, or a `Choice`, decided by a parameter or a lexical feature.
Parallel OT is one candidate set; Harmonic Serialism and Stratal OT chain them; a lexicon puts
choices in front; a parameter theory is choices alone. Steps are asked for only when needed, so
the graph may be infinite.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from phonolearn.data.text import slashed
from phonolearn.errors import InputError, error
from phonolearn.inference.candidates import CandidateSet, State
from phonolearn.phonology.forms import Morph

if TYPE_CHECKING:
    from phonolearn.inference.word_lattice import WordLattice

MOST_STEPS = 500
"""The longest path from an input to an overt form; past it a derivation has run away."""


class Parameter(NamedTuple):
    """A discrete choice other than a ranking: a parameter, or a lexical feature of `morpheme`."""

    name: str
    values: tuple[str, ...]
    morpheme: str | None = None


class Choice(NamedTuple):
    """A branch for each value of `theory.parameters[parameter]`, read at most once on a path."""

    parameter: int
    labels: Sequence[str]
    successors: Sequence[State]
    then: Sequence[int] = ()  # parameters that every branch reads next; see `Theory.leap`


type Step = CandidateSet | Choice


class Theory(ABC):
    """A theory is immutable, picklable, and the same whatever data it is asked about."""

    kind: ClassVar[str]
    """Names the class in saved results; see `theories.saving`."""
    title: str = ""
    """Names the theory for people."""
    constraints: tuple[str, ...] = ()
    strata: tuple[str, ...] = ("",)
    """One name for each independent ranking of `constraints`; empty if there is no ranking."""
    parameters: tuple[Parameter, ...] = ()

    @abstractmethod
    def start(self, input: str) -> State:
        """Where production begins. Raises `InputError` for an input that it cannot take."""

    @abstractmethod
    def step(self, state: Any) -> Step:
        """The step at a state that `start` or another step led to."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Plain data from which the class method `from_json` rebuilds the theory."""

    @classmethod
    @abstractmethod
    def from_json(cls, saved: dict[str, Any]) -> Theory: ...

    def start_from(self, morphs: Sequence[Morph]) -> State:
        """Like `start`, for a word whose underlying forms a lexicon has just chosen."""
        return self.start("".join(morph.underlying for morph in morphs))

    def leap(self, state: Any, values: Sequence[int]) -> tuple[str, State]:
        """The label and state after several choices in a row, of which only the last has labels."""
        for value in values:
            step = self.step(state)
            assert isinstance(step, Choice)
            label, state = step.labels[value], step.successors[value]
        return label, state

    def parameters_of(self, input: str) -> Sequence[int]:
        """The parameters that an input gives evidence about."""
        return range(len(self.parameters))

    def needs(self, input: str, overt: str) -> Mapping[int, Sequence[int]]:
        """For any parameters, the only values that can yield `overt`. This just saves time."""
        return {}

    def heard_values(self, input: str, overt: str) -> Mapping[int, int]:
        """For a word with many underlying forms, the one most like `overt`: a place to start."""
        return {}

    def word_lattice(self, input: str) -> WordLattice | None:
        """All the steps of a word as one lattice, if they can be."""
        return None

    def spell(self, input: str, overt: str) -> str:
        """An overt form as the user typed it, in the spelling that this theory's steps give."""
        return overt

    def fillers(self, overt: str) -> Sequence[Sequence[tuple[str, ...]]]:
        """What may underlie each place of each morph of a divided form, if not just its letter."""
        return ()

    def inputs_of(self, overt: str) -> Sequence[str]:
        """The inputs that an overt form could have, where the form itself shows that."""
        return ()

    def unpruned(self) -> Theory:
        """The same, with the serial steps that improve nothing, which no ranking would take."""
        return self

    def with_constraints(self, constraints: Sequence[str]) -> Theory:
        """The same theory with only some of its constraints."""
        raise error("bad-setting", f"No constraints can be left out of {self.title}.")

    @property
    def inputs(self) -> Sequence[str]:
        """The inputs that the theory itself lists. One that generates candidates lists none."""
        return ()

    @property
    def faithfulness(self) -> tuple[str, ...] | None:
        """The faithfulness constraints, where the theory knows which they are."""
        return None

    def cached[T](self, build: Callable[[Any], T]) -> T:
        """`build(self)`, computed once: runs on one theory share what is compiled from it."""
        cache = self.__dict__.setdefault("_cache", {})
        if build not in cache:
            cache[build] = build(self)
        return cache[build]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_cache"}


def runaway(input: str) -> InputError:
    message = (
        f"Under some ranking the derivation of {slashed(input)} does not end in {MOST_STEPS} steps."
    )
    return error("runaway", message, "Look for a constraint that always rewards another change.")


def all_forbidden(name: str) -> InputError:
    message = f"Every candidate for {name} is forbidden."
    return error("no-tableau", message, "Add an operation, or forbid less.")


def in_strata(constraints: Sequence[str], strata: Sequence[str]) -> list[str]:
    """Each constraint's name in each stratum in turn, such as `Max (word)` if there are several."""
    return [f"{name} ({s})" if strata[1:] else name for s in strata for name in constraints]
