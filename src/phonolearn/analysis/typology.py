"""The factorial typology: every language that a theory generates, and how many grammars give it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np

from phonolearn.analysis.classes import Classes, Numbers, distinct_rows, ranking_classes, too_large
from phonolearn.analysis.reach import Reachability
from phonolearn.analysis.screening import fixed_problems
from phonolearn.analysis.wording import NamedGrammar
from phonolearn.data.bits import from_rows, to_rows
from phonolearn.data.text import slashed
from phonolearn.data.words import Observation
from phonolearn.errors import error, raise_errors
from phonolearn.inference.candidates import State, Tableau
from phonolearn.inference.derivations import CategoricalGrammar, Derivations
from phonolearn.inference.theory import Choice, Step, Theory
from phonolearn.phonology.forms import BOUNDARY
from phonolearn.theories.dataset import Dataset, fixed_ercs
from phonolearn.theories.lexicon import WithLexicon

COMMONEST = 50  # languages
MOST_INPUTS = 20_000
MOST_WORK = 300_000
"""Candidates and choices, along all the derivations."""
MOST_GRAMMARS = 250_000
"""Classes of rankings in each stratum, times settings of the parameters."""
MOST_FORMS = 10_000_000
"""Those grammars, times inputs."""


@dataclass(frozen=True, eq=False)
class Language:
    """What some grammars say for every input.

    Attributes
    ----------
    count
        How many rankings (or settings) give it.
    share
        `count`, as a share of all that respect the fixed rankings.
    grammar
        One of them.
    forms
        The overt form of each input; several where they tie.
    """

    number: int
    count: int
    share: float
    grammar: NamedGrammar
    forms: Mapping[str, tuple[str, ...]] = field(repr=False)
    _source: Dataset = field(repr=False)

    @property
    def ranking(self) -> tuple[str, ...]:
        return self.grammar.ranking

    def said(self, input: str) -> str:
        return " ~ ".join(self.forms[input])

    def dataset(self) -> Dataset:
        """The language as training data, with each form heard once."""
        heard = (Observation(input, form) for input, said in self.forms.items() for form in said)
        return replace(self._source, observations=tuple(heard))

    def to_json(self) -> dict[str, Any]:
        forms = {input: list(said) for input, said in self.forms.items()}
        counts = {"number": self.number, "count": self.count, "share": self.share}
        return counts | self.grammar.to_json() | {"forms": forms}


@dataclass(frozen=True, eq=False, repr=False)
class Typology:
    """Every language that some constraints generate.

    Attributes
    ----------
    inputs
        The inputs that the languages pronounce.
    languages
        Each `Language`, those with the most grammars first. They are numbered from 1.
    grammars
        How many rankings (or settings) there are in all.
    """

    inputs: tuple[str, ...]
    languages: tuple[Language, ...]
    grammars: int

    def language(self, number: int) -> Language:
        if not 1 <= number <= len(self.languages):
            remedy = f"They run from 1 to {len(self.languages):,}."
            raise error("no-language", f"There is no language {number}.", remedy)
        return self.languages[number - 1]

    def most_varied(self, count: int) -> list[str]:
        """The inputs that say most about how the commonest languages differ."""
        commonest = self.languages[:COMMONEST]
        return sorted(self.inputs, key=lambda x: -len({own.forms[x] for own in commonest}))[:count]

    def to_json(self) -> dict[str, Any]:
        languages = [language.to_json() for language in self.languages]
        return {"inputs": list(self.inputs), "grammars": self.grammars, "languages": languages}

    def __repr__(self) -> str:
        return f"<Typology: {len(self.languages):,} languages over {len(self.inputs):,} inputs>"


def typology(dataset: Dataset) -> Typology:
    """Every overt language over the dataset's inputs. The observed forms play no part.

    With a lexicon, the inputs are all the underlying forms that it allows the dataset's words.
    """
    raise_errors([*dataset.problems, *fixed_problems(dataset)])
    theory, inputs = _base(dataset)
    if not inputs:
        raise error("no-inputs", "There are no inputs to build a typology on.", "List some words.")
    source = Dataset(theory, (), fixed=dataset.fixed)
    grammars = _Grammars(source, inputs)
    outcomes, columns = zip(*map(grammars.outcomes, inputs), strict=True)
    table = np.column_stack(columns)
    first, which = distinct_rows(table)
    counts = np.zeros(len(first), object)
    np.add.at(counts, which, grammars.counts)
    total = sum(counts)
    rows = [[said[k] for said, k in zip(outcomes, table[m].tolist(), strict=True)] for m in first]
    languages = []
    for number, n in enumerate(sorted(range(len(rows)), key=lambda n: (-counts[n], rows[n])), 1):
        grammar, forms = grammars.named(first[n]), dict(zip(inputs, rows[n], strict=True))
        languages.append(Language(number, counts[n], counts[n] / total, grammar, forms, source))
    return Typology(inputs, tuple(languages), total)


def _base(dataset: Dataset) -> tuple[Theory, tuple[str, ...]]:
    """The theory and inputs, with a lexicon replaced by the underlying forms that it allows."""
    lexicon = dataset.theory
    if not isinstance(lexicon, WithLexicon):
        return lexicon, dataset.inputs
    theory, listed = lexicon.theory, set(lexicon.theory.inputs)
    inputs: dict[str, None] = {}
    for word in dataset.inputs:
        for tried, morphs in enumerate(lexicon.underlying_forms(word)):
            input = BOUNDARY.join(morph.underlying for morph in morphs)
            if listed and input not in listed:
                input = input.replace(BOUNDARY, "")
            if theory.start_from(morphs) != theory.start(input):
                # Which morpheme it is matters, as to an indexed constraint, so the lexicon stays.
                return lexicon, dataset.inputs
            inputs[input] = None
            if max(tried, len(inputs)) > MOST_INPUTS:
                raise too_large(f"{MOST_INPUTS:,} underlying forms")
    return theory, tuple(inputs)


class _Grammars:
    """Every combination of a class of rankings for each stratum and a value for each parameter.

    A set of them is an integer with a bit for each, so that one walk from an input serves all.
    """

    def __init__(self, dataset: Dataset, inputs: Sequence[str]) -> None:
        self.theory = theory = dataset.theory
        # Tableaux are known by identity, so none may be dropped; choices alone need no keeping.
        self.derivations = Derivations(theory, None if theory.strata else 0)
        sizes = [len(parameter.values) for parameter in theory.parameters]
        _refuse_many(prod(sizes), len(inputs))
        fixed = [
            (theory.constraints.index(a), theory.constraints.index(b)) for a, b in dataset.fixed
        ]
        self.classes: list[Classes] = []
        self.columns: dict[Tableau | None, int] = {}
        for tableaux in self._tableaux(dataset, inputs):
            self.classes.append(ranking_classes(tableaux, len(theory.constraints), fixed))
            self.columns |= {tableau: column for column, tableau in enumerate(tableaux)}
            sizes.append(len(self.classes[-1].counts))
            _refuse_many(prod(sizes), len(inputs))
        self.size = prod(sizes)
        choices = np.indices(sizes).reshape(len(sizes), self.size)
        self.values, self.members = np.split(choices, [len(theory.parameters)])
        self.counts = np.ones(self.size, object)
        for classes, member in zip(self.classes, self.members, strict=True):
            self.counts *= np.array(classes.counts, object)[member]
        self.with_value = [from_rows(row == np.unique(row)[:, None]) for row in self.values]

    def _tableaux(self, dataset: Dataset, inputs: Sequence[str]) -> list[list[Tableau]]:
        """For each stratum, the tableaux that some grammar reaches."""
        if not (strata := range(len(self.theory.strata))):
            return []
        fixed, budget = fixed_ercs(dataset), MOST_WORK
        tableaux: dict[Tableau, str] = {}
        for input in inputs:
            search = Reachability(self.derivations, input, fixed, budget)
            search.explore()
            if search.exhausted:
                raise too_large(f"{MOST_WORK:,} candidates and choices")
            if any(tableau.cut for tableau in search.tableaux):
                message = f"Too many forms tie for {slashed(input)} for them to be listed."
                raise error("too-large", message, "Add a constraint, or use shorter words.")
            budget -= search.work
            tableaux |= search.tableaux
        return [[tableau for tableau in tableaux if tableau.stratum == s] for s in strata]

    def _branches(self, step: Step) -> Iterator[tuple[State, int]]:
        """Where a step leads, and under which grammars."""
        if isinstance(step, Choice):
            yield from zip(step.successors, self.with_value[step.parameter], strict=True)
            return
        classes = self.classes[step.stratum]
        ends = classes.ends[:, self.columns[step.contenders(0)]]
        for end in np.unique(ends).tolist():
            (grammars,) = from_rows((ends == end)[None, self.members[step.stratum]])
            yield from ((successor, grammars) for successor in classes.successors[end])

    def outcomes(self, input: str) -> tuple[list[tuple[str, ...]], Numbers]:
        """The different things said for an input, and which of them each grammar says."""
        everyone = (1 << self.size) - 1
        said = self.derivations.flow(input, self.theory.start(input), everyone, self._branches)
        outcomes: list[tuple[str, ...]] = [()]
        column = np.zeros(self.size, np.int32)
        for form in sorted(said):
            saying = to_rows([said[form]], self.size)[0].nonzero()[0]
            before = column[saying]
            for outcome in sorted(set(before.tolist())):
                column[saying[before == outcome]] = len(outcomes)
                outcomes.append((*outcomes[outcome], form))
        return outcomes, column

    def named(self, n: int) -> NamedGrammar:
        members = self.members[:, n]
        rankings = [classes.rankings[k] for classes, k in zip(self.classes, members, strict=True)]
        return NamedGrammar.of(
            self.theory, CategoricalGrammar(rankings, dict(enumerate(self.values[:, n])))
        )


def _refuse_many(grammars: int, inputs: int) -> None:
    if grammars > (most := min(MOST_GRAMMARS, MOST_FORMS // inputs)):
        raise too_large(f"{most:,} different grammars for {inputs:,} inputs")
