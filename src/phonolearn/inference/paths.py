"""All the derivations of some words, laid out as arrays, for the grammars that are numbers."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from phonolearn.data.arrays import Floats, Ints, Numbered
from phonolearn.data.text import slashed
from phonolearn.errors import InputError, error
from phonolearn.inference.candidates import CandidateSet, State, Tableau, joined
from phonolearn.inference.derivations import Derivations
from phonolearn.inference.kernels.conditions import MOST_CONTENDERS
from phonolearn.inference.lattice import Lattice
from phonolearn.inference.options import Options
from phonolearn.inference.theory import Choice, Theory

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_STEPS_OF_A_WORD, MOST_NODES, MOST_EDGES, MOST_LATTICES = 20_000, 300_000, 6_000_000, 20_000
MOST_EDGES_OF_A_WORD = 100_000
WORTH_LISTING = 500  # candidates, which a lattice would sum no faster
CHOICE = -1  # as a node's stratum


class Paths:
    """Each word has its own *nodes*, which are its steps. An *edge* is a candidate or a value.

    If `ranked`, a step has only the candidates that some ranking could choose. Otherwise it has
    all, except that a last step may be a lattice. That has an edge for each form that is `heard`,
    and then one for all other forms.
    """

    def __init__(
        self, theory: Theory, heard: Mapping[str, Collection[str]], *, ranked: bool
    ) -> None:
        self.theory, self.inputs, self._ranked = theory, list(heard), ranked
        self.forms = Numbered[tuple[str, str | None]]()
        """Each input with each of its overt forms; None stands for a lattice's others."""
        self.labels: list[str] = []  # by edge
        self.lattices: dict[int, Lattice] = {}  # by node
        self._strata: list[int] = []
        self._ends, self._successors, self._options = [0], list[int](), list[int]()
        self._marks = [np.empty((0, len(theory.constraints)))]
        roots = []
        for input, forms in heard.items():
            roots.append(len(self._strata))
            self._add_word(input, sorted(forms))
        self.roots: Ints = np.array([*roots, len(self._strata)], np.int64)
        """(words + 1,): each word's first node, at which it starts."""
        self.starts: Ints = np.array(self._ends, np.int64)
        """(nodes + 1,): each node's first edge."""
        self.stratum: Ints = np.array(self._strata, np.int64)
        self.successor: Ints = np.array(self._successors, np.int64)
        """(edges,): a node, or ~n for the nth of `forms`."""
        self.option: Ints = np.array(self._options, np.int64)
        """(edges,): which of all the parameters' values it is; -1 for a candidate."""
        self.violations: Floats = np.concatenate(self._marks, dtype=float)
        self.node: Ints = np.repeat(np.arange(len(self.stratum)), np.diff(self.starts))
        """(edges,): the one that each leaves."""
        self.word: Ints = np.repeat(np.arange(len(roots)), np.diff(self.roots))
        """(nodes,)"""
        del self._strata, self._ends, self._successors, self._options, self._marks

    def _add_word(self, input: str, heard: Sequence[str]) -> None:
        theory, first, edges = self.theory, len(self._strata), len(self.labels)
        options, step_at = theory.cached(Options.of), theory.cached(Derivations).step
        sizes = (len(theory.parameters[n].values) for n in theory.parameters_of(input))
        if prod(sizes) > MOST_STEPS_OF_A_WORD:
            raise _too_many(
                f"{slashed(input)} has more than {MOST_STEPS_OF_A_WORD:,} underlying forms"
            )
        states = Numbered[State]([theory.start(input)])
        for state in states.items:
            step = (
                Tableau(0, self._no_marks(1), [""], [state])
                if isinstance(state, str)
                else step_at(state)
            )
            if isinstance(step, Choice):
                value = options.first_value[step.parameter] - 2 * options.pairs
                self._options += range(value, value + len(step.successors))
                step = Tableau(
                    CHOICE, self._no_marks(len(step.labels)), step.labels, step.successors
                )
            else:
                step = self._candidates(input, step, heard)
                self._options += [-1] * step.size
            self._strata.append(step.stratum)
            self._marks.append(step.violations)
            self.labels += step.labels
            self._successors += [
                ~self.forms.add((input, to))
                if isinstance(to, str | None)
                else first + states.add(to)
                for to in step.successors
            ]
            self._ends.append(len(self._successors))
            if len(states.items) > MOST_STEPS_OF_A_WORD:
                raise _too_many(f"{slashed(input)} has more than {MOST_STEPS_OF_A_WORD:,} steps")
            if len(states.items) > 1 and len(self.labels) - edges > MOST_EDGES_OF_A_WORD:
                most = f"{MOST_EDGES_OF_A_WORD:,}"
                raise _too_many(f"{slashed(input)} has more than {most} candidates in its steps")
            if (
                len(self._strata) > MOST_NODES
                or len(self.labels) > MOST_EDGES
                or len(self.lattices) > MOST_LATTICES
            ):
                raise _too_many(
                    f"The words up to {slashed(input)} have too many derivations together"
                )

    def _no_marks(self, rows: int) -> Floats:
        return np.zeros((rows, len(self.theory.constraints)))

    def _candidates(self, input: str, step: CandidateSet, heard: Sequence[str]) -> Tableau:
        if self._ranked:
            if not (own := step.contenders(MOST_CONTENDERS)):
                raise _too_many(f"Too many candidates for {slashed(input)} can win")
            own = joined([own, *(step.matching(overt) for overt in heard if step.final)])
            rows = sorted({*own.winnable, *(c for x in heard for c in own.parses.get(x, ()))})
            labels, successors = [own.labels[c] for c in rows], [own.successors[c] for c in rows]
            return Tableau(own.stratum, own.violations[rows], labels, successors)
        if not isinstance(step, Lattice) or step.size <= WORTH_LISTING:
            return step.listed()
        if not step.final:
            if step.size > MOST_STEPS_OF_A_WORD:
                raise _too_many(
                    f"{step.name} has more than {MOST_STEPS_OF_A_WORD:,} candidates to pass on"
                )
            return step.listed()
        self.lattices[len(self._strata)] = step
        forms = [*(overt for overt in heard if len(step.arcs(overt))), None]
        return Tableau(step.stratum, self._no_marks(len(forms)), [""] * len(forms), forms)

    def numbers(self, pairs: Sequence[tuple[str, str]]) -> Ints:
        """Of some forms; -1 for one that no derivation gives."""
        return np.array([self.forms.numbers.get(pair, -1) for pair in pairs], np.int64)

    def overt(self, edge: int) -> str | None:
        return self.forms.items[~self.successor[edge]][1]

    @cached_property
    def inner(self) -> NDArray[np.bool_]:
        """(edges,): whether each leads to another step."""
        return self.successor >= 0

    def said(self, flow: Floats) -> Floats:
        """Each form's probability and then a 0, from how often each edge is taken."""
        ends = ~self.inner
        return np.bincount(~self.successor[ends], flow[ends], len(self.forms.items) + 1).astype(
            float
        )


def _too_many(what: str) -> InputError:
    message = f"{what}, and maxent, gla and edcd need them all."
    return error("too-large", message, "Narrow GEN or the lexicon, or use an edl learner.")
