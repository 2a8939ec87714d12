"""Which underlying forms the data leave open, and which of those is the most faithful.

Choosing that one is lexicon optimisation (Prince & Smolensky 1993). Here a value is the more
faithful the more words it is heard in.
"""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product, takewhile
from math import prod
from typing import NamedTuple

from phonolearn.analysis.nogoods import OutOfWork
from phonolearn.analysis.solver import Solver
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.lexicon import lexicon_in, morpheme_names

MOST_FORMS = 64  # of one morpheme, that are tried one by one


class Alternatives(NamedTuple):
    forms: Mapping[str, tuple[str, ...]]
    """For each morpheme, the underlying forms that it has in some solution."""
    complete: bool = True


class Heard(NamedTuple):
    """Where a dataset's lexicon is heard."""

    words: Mapping[str, Sequence[str]]  # the inputs that have each morpheme
    counts: Mapping[int, Sequence[int]]  # in how many words each value of each feature is heard

    def better(self, feature: int, value: int) -> list[int]:
        """The values that are more faithful, the most faithful first."""
        own = self.counts.get(feature, ())
        return sorted((n for n in range(len(own)) if own[n] > own[value]), key=lambda n: -own[n])

    def among(self, inputs: Collection[str], but: Container[int] = ()) -> Heard:
        """For only some inputs, and without some features."""
        words = {name: [x for x in own if x in inputs] for name, own in self.words.items()}
        return Heard(words, {n: own for n, own in self.counts.items() if n not in but})


def heard_in(dataset: Dataset) -> Heard:
    return dataset.theory.cached(_last_heard)(dataset)


def _last_heard(_: object) -> Callable[[Dataset], Heard]:
    """The runs of one job all ask for the same."""
    return lru_cache(2)(_heard)


def _heard(dataset: Dataset) -> Heard:
    words, counts = defaultdict[str, dict[str, None]](dict), dict[int, list[int]]()
    if lexicon := lexicon_in(dataset.theory):
        for input, overt, *_ in dataset.observations:
            for name in morpheme_names(input):
                words[name][input] = None
            for feature, value in lexicon.nearest_values(input, overt).items():
                size = len(lexicon.parameters[feature].values)
                counts.setdefault(feature, [0] * size)[value] += 1
    return Heard({name: [*own] for name, own in words.items()}, counts)


def _with(grammar: CategoricalGrammar, values: Iterable[tuple[int, int]]) -> CategoricalGrammar:
    return grammar._replace(values=ChainMap(dict(values), grammar.values))  # type: ignore[arg-type]


def most_faithful(
    solver: Solver,
    heard: Heard,
    grammar: CategoricalGrammar,
    keeping: Sequence[frozenset[Erc]] = (frozenset(),),
) -> CategoricalGrammar:
    """A solution in which no feature can be made more faithful but at another's cost.

    If the ranking has to change for that, it keeps the first set of conditions that it can. With
    no such sets it never changes. Only the inputs in `heard` count, and only while the work lasts.
    """
    inputs = dict.fromkeys(x for own in heard.words.values() for x in own)
    grammar = grammar._replace(values=(values := dict(grammar.values)))
    with suppress(OutOfWork):
        for options in ((), keeping)[: 1 + bool(keeping)]:
            for feature in heard.counts:
                words = heard.words[solver.theory.parameters[feature].morpheme or ""]
                for value in heard.better(feature, values.get(feature, 0)):
                    if solver.accepts(_with(grammar, [(feature, value)]), words):
                        values[feature] = value
                        break
                    if found := _other(solver, heard, values, (feature, value), inputs, options):
                        grammar = found._replace(values=(values := dict(found.values)))
                        break
    return grammar


def _other(
    solver: Solver,
    heard: Heard,
    values: Mapping[int, int],
    wish: tuple[int, int],
    inputs: Collection[str],
    keeping: Sequence[frozenset[Erc]],
) -> CategoricalGrammar | None:
    """A solution with the wished value, in which no other feature is less faithful than it is."""
    words = heard.words[solver.theory.parameters[wish[0]].morpheme or ""]
    if not keeping or isinstance(solver.among(words, values).find(words, values=[wish]), list):
        return None
    best = {n: values.get(n, 0) for n in heard.counts if not heard.better(n, values.get(n, 0))}
    earlier = {n: values.get(n, 0) for n in takewhile(wish[0].__ne__, heard.counts)}
    for own in keeping:
        found = solver.find(inputs, values=[*(best | earlier).items(), wish], keeping=own)
        if isinstance(found, CategoricalGrammar):
            return found
    return None


def alternatives(
    solver: Solver, heard: Heard, grammar: CategoricalGrammar, forced: frozenset[Erc]
) -> Alternatives:
    """First those that do as well under this ranking, and then those that need another."""
    if not (lexicon := lexicon_in(solver.theory)):
        return Alternatives({})
    forms = {name: {lexicon.underlying(name, grammar.values): None} for name in lexicon.morphemes}
    complete = False
    near = lru_cache(1)(lambda name: solver.among(heard.words[name], grammar.values))

    def possible(name: str, values: list[tuple[int, int]], *, search: bool) -> bool:
        own, words = _with(grammar, values), heard.words.get(name, ())
        if lexicon.underlying(name, own.values) in forms[name]:
            return True
        if not solver.accepts(own, words):
            if not search or isinstance(
                near(name).find(words, values=values, keeping=forced), list
            ):
                return False
            if isinstance(found := solver.find(solver.heard, values=values, keeping=forced), list):
                return False
            own = found
            for other in forms:
                forms[other][lexicon.underlying(other, own.values)] = None
        forms[name][lexicon.underlying(name, own.values)] = None
        return True

    def each(*, search: bool) -> Iterator[bool]:
        """Whether all of each morpheme's forms were tried."""
        for name in forms:
            sizes = ((n, len(lexicon.parameters[n].values)) for n in lexicon.features[name])
            open = [
                [(n, v) for v in range(size) if possible(name, [(n, v)], search=search)]
                for n, size in sizes
            ]
            for values in product(*open) if (few := prod(map(len, open)) <= MOST_FORMS) else ():
                possible(name, [*values], search=search)
            yield few

    with suppress(OutOfWork):
        list(each(search=False))
        complete = all(list(each(search=True)))
    return Alternatives({name: (*own,) for name, own in forms.items()}, complete)
