"""A user's own theory as a Python function, which is called only for the grammars that are drawn.

The function is watched as it reads its settings or its ranking. What it reads, in that order,
becomes the theory's steps, so one call stands for every grammar that agrees on what was read.
Where it reads so much that few draws would share a call, it is simply called for each draw.
"""

import traceback
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import perm, prod
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Ints
from phonolearn.data.bits import flags
from phonolearn.data.words import Outcome
from phonolearn.errors import error
from phonolearn.inference.candidates import State, Tableau
from phonolearn.inference.evaluator import Evaluator, Targets
from phonolearn.inference.options import Draws
from phonolearn.inference.theory import Choice, Parameter, Step, Theory

CALLS_REMEMBERED = 500_000
MOST_PATHS = 5_000  # ways to choose what one call reads, past which steps cost more than they save

Grammar = tuple[int, ...]
"""A value for each parameter, or the constraints from the top down."""


class _Path(NamedTuple):
    """A state: the first `chosen` things read are settled, and the rest are as at the start."""

    input: str
    grammar: Grammar
    chosen: int


class _Call(NamedTuple):
    read: tuple[int, ...]  # parameters in the order of reading, or constraints from the top down
    output: str


class _Settings(Mapping[str, Any]):
    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values
        self.read: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        return self.read.setdefault(name, self._values[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))


class _Ranking(Sequence[str]):
    def __init__(self, order: tuple[str, ...]) -> None:
        self._order, self._depth = order, 0

    @property
    def read(self) -> Sequence[str]:
        """The last constraint is no choice."""
        return self._order[: min(self._depth, len(self) - 1)]

    def __getitem__(self, place: Any) -> Any:
        places = range(len(self))[place]
        lowest = places if isinstance(places, int) else max(places, default=-1)
        self._depth = max(self._depth, lowest + 1)
        return self._order[place]

    def __iter__(self) -> Iterator[str]:
        for depth, name in enumerate(self._order, 1):
            self._depth = max(self._depth, depth)
            yield name

    def __len__(self) -> int:
        return len(self._order)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self[:] == tuple(other)

    def __hash__(self) -> int:
        return hash(self[:])

    def __repr__(self) -> str:
        return repr(self[:])


def _distinct(things: Any, what: str) -> tuple[Any, ...]:
    """`things` as a tuple, if they are a list with an order and with distinct names."""
    listed = not isinstance(things, str | set | frozenset) and isinstance(things, Iterable)
    found = tuple(things) if listed else ()
    if not found or len(set(map(str, found))) < len(found):
        raise error("bad-theory", f"{what} are {things!r}.", "Give a list, with none repeated.")
    return found


def _not_saved(grammar: Any, input: str) -> str:
    remedy = "Supply it again: predict(result, words, theory=FunctionTheory(...)), in Python."
    raise error("no-function", "A saved result holds no code, so it lacks the function.", remedy)


class FunctionTheory(Theory):
    """A theory from `function(settings, input)` or `function(ranking, input)`.

    Parameters
    ----------
    function
        Returns the overt form as text, and always the same one for the same arguments.
    parameters
        Each name with its values, or just names for parameters that are False or True. The
        function gets a mapping from names to values.
    constraints
        Their names. The function gets a sequence of them, the highest first.

    Examples
    --------
    >>> def say(settings, word):
    ...     return word[:-1] if settings["apocope"] else word
    >>> theory = phonolearn.FunctionTheory(say, parameters=["apocope"])
    >>> data = phonolearn.Dataset(theory, (phonolearn.Observation("pata", "pat"),))
    >>> phonolearn.learn(data, seed=1).best.success
    True

    References
    ----------
    See :doc:`/parameters`.
    """

    kind = "function"

    def __init__(
        self,
        function: Callable[[Any, str], str],
        *,
        parameters: Mapping[str, Iterable[Any]] | Iterable[str] | None = None,
        constraints: Iterable[str] | None = None,
    ) -> None:
        if not callable(function) or (parameters is None) == (constraints is None):
            remedy = (
                "Write FunctionTheory(f, parameters=...) or FunctionTheory(f, constraints=...)."
            )
            raise error("bad-theory", "It takes a function, and one of two keywords.", remedy)
        self.function = function
        self.title = f"the function {getattr(function, '__name__', type(function).__name__)}"
        self.values: dict[str, tuple[Any, ...]] = {}
        if constraints is not None:
            self.constraints = tuple(map(str, _distinct(constraints, "The constraints")))
        else:
            self.strata = ()
            for name in _distinct(parameters, "The parameters"):
                values = parameters[name] if isinstance(parameters, Mapping) else (False, True)
                self.values[name] = _distinct(values, f"The values of '{name}'")
        self.parameters = tuple(
            Parameter(str(name), tuple(map(str, values))) for name, values in self.values.items()
        )

    def cached[T](self, build: Callable[[Any], T]) -> T:
        return super().cached(cast(Any, _Evaluator) if build is Evaluator else build)

    def _call(self, input: str, grammar: Grammar) -> _Call:
        return self.cached(_Calls).remembered(input, grammar)

    def _state(self, path: _Path) -> State:
        """The output, once all that the function reads has been chosen."""
        read, output = self._call(path.input, path.grammar)
        return path if path.chosen < len(read) else output

    def start(self, input: str) -> State:
        first = tuple(range(len(self.constraints))) or (0,) * len(self.parameters)
        return self._state(_Path(input, first, 0))

    def step(self, state: _Path) -> Step:
        input, grammar, chosen = state
        read, output = self._call(input, grammar)
        if not self.strata:
            n = read[chosen]
            values = range(len(self.parameters[n].values))
            settings = [(*grammar[:n], value, *grammar[n + 1 :]) for value in values]
            successors = [self._state(_Path(input, setting, chosen + 1)) for setting in settings]
            return Choice(n, [""] * len(successors), successors)
        if chosen >= len(read):
            # A step of its own, so that the rankings which no draw has are never called for.
            return Tableau(0, np.zeros((1, len(grammar))), [""], [output])
        top, rest = grammar[:chosen], grammar[chosen:]
        rankings = [(*top, k, *rest[:n], *rest[n + 1 :]) for n, k in enumerate(rest)]
        successors = [_Path(input, ranking, chosen + 1) for ranking in rankings]
        # A candidate for each constraint that is left, which violates all of them but that one.
        spared = np.eye(len(grammar))[list(rest)]
        return Tableau(0, spared.sum(axis=0) - spared, [""] * len(successors), successors)

    def to_json(self) -> dict[str, Any]:
        parameters = {parameter.name: parameter.values for parameter in self.parameters}
        return {"title": self.title, "parameters": parameters, "constraints": self.constraints}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> FunctionTheory:
        parameters, constraints = saved["parameters"] or None, saved["constraints"] or None
        theory = cls(_not_saved, parameters=parameters, constraints=constraints)
        theory.title = saved["title"]
        return theory


class _Calls:
    """Calls a theory's function, and remembers what it read and said."""

    def __init__(self, theory: FunctionTheory) -> None:
        self.theory = theory
        self.remembered = lru_cache(CALLS_REMEMBERED)(self._call)
        self.reads_much = False
        self._numbers = {name: n for n, name in enumerate(theory.constraints or theory.values)}

    def _call(self, input: str, grammar: Grammar) -> _Call:
        theory, values = self.theory, self.theory.values
        watched: _Ranking | _Settings = (
            _Ranking(tuple(theory.constraints[k] for k in grammar))
            if theory.strata
            else _Settings({name: values[name][n] for name, n in zip(values, grammar, strict=True)})
        )

        def given() -> str:
            what = "ranking" if theory.strata else "settings"
            return f"For the input {input!r} and the {what} {watched!r}, {theory.title}"

        try:
            output = theory.function(watched, input)
        except Exception as fault:
            if theory.function is _not_saved:
                raise
            frames = traceback.extract_tb(fault.__traceback__)
            own = [f"See {f.filename}, line {f.lineno}." for f in frames if f.filename != __file__]
            message = f"{given()} raised {type(fault).__name__}: {fault}."
            raise error("function-failed", message, "".join(own[:1])) from fault
        if not isinstance(output, str):
            raise error("function-failed", f"{given()} returned {output!r}.", "Return text.")
        read = watched.read
        if not self.reads_much:
            sizes = (
                [perm(len(grammar), len(read))] if theory.strata else [len(values[n]) for n in read]
            )
            self.reads_much = prod(sizes) > MOST_PATHS
        output = unicodedata.normalize("NFC", output)  # as files are read
        return _Call(tuple(self._numbers[name] for name in read), output)


class _Evaluator(Evaluator):
    """Once the function has been seen to read much, it is asked about each different draw."""

    def _said(self, inputs: Sequence[str], draws: Draws) -> Iterator[tuple[list[str], Ints]]:
        """For each input, the form under each different grammar, and which of them each draw is."""
        options, call = self.options, self.theory.cached(_Calls).remembered
        drawn = np.flatnonzero(flags(draws.drawn))
        if options.strata:
            grammars = options.rankings(draws, drawn)[:, 0].T
        else:
            has = flags(draws.planes.swapaxes(0, 1).reshape(options.count, -1))[:, drawn]
            grammars = np.array([x.argmax(axis=0) for x in np.split(has, options.starts[1:-1])])
        numbers: dict[Grammar, int] = {}
        which = np.array([numbers.setdefault(tuple(g), len(numbers)) for g in grammars.T.tolist()])
        return (([call(input, g).output for g in numbers], which) for input in inputs)

    def _reads_much(self, inputs: Sequence[str]) -> bool:
        for input in inputs:
            self._graph.root(input)
        return self.theory.cached(_Calls).reads_much

    def matches(
        self,
        targets: Targets,
        draws: Draws,
        words: Ints,
        seed: int,
        threads: int = 1,
        matches: Bits | None = None,
    ) -> Bits:
        inputs = [targets.inputs[word] for word in words]
        if not self._reads_much(inputs):
            return super().matches(targets, draws, words, seed, threads, matches)
        if matches is None:
            matches = np.empty((len(targets.inputs), len(draws.drawn)), np.uint64)
        drawn, matching = flags(draws.drawn), flags(draws.drawn)
        for word, (forms, which) in zip(words, self._said(inputs, draws), strict=True):
            matching[drawn] = np.array([form == targets.overt[word] for form in forms])[which]
            matches[word] = np.packbits(matching, bitorder="little").view(np.uint64)
        return matches

    def guaranteed(self, targets: Targets, held: Ints) -> NDArray[np.bool_]:
        """The function can be asked only about a whole grammar."""
        return np.zeros(len(targets.inputs), bool)

    def outcomes(self, inputs: Sequence[str], draws: Draws, seed: int) -> list[list[Outcome]]:
        if not self._reads_much(inputs):
            return super().outcomes(inputs, draws, seed)
        said = (
            Counter(forms[n] for n in which.tolist()) for forms, which in self._said(inputs, draws)
        )
        return [[Outcome(form, n / draws.size) for form, n in each.most_common()] for each in said]
