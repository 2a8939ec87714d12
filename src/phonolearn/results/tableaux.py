"""Tableaux as they are printed: in the learned order, with winners and fatal violations."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phonolearn.analysis.pairs import with_underlying
from phonolearn.data.arrays import Floats
from phonolearn.data.text import bracketed
from phonolearn.grammars.harmony import PooledStrata, ScoringGrammar
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.grammars.values import QUICK_DRAWS, ValueGrammar
from phonolearn.inference.candidates import CandidateSet, State, Tableau, joined
from phonolearn.inference.derivations import Derivations, layers
from phonolearn.inference.lattice import Lattice
from phonolearn.inference.theory import Theory
from phonolearn.results import wording
from phonolearn.results.document import Column, PrintedCell, PrintedRow, PrintedTableau, stars
from phonolearn.results.lexicon import values_of
from phonolearn.results.order import SURE, partial_orders
from phonolearn.results.predictions import Evaluation
from phonolearn.results.result import Result, Run
from phonolearn.theories.dataset import Dataset
from phonolearn.theories.function import FunctionTheory
from phonolearn.theories.indexed import indexed_like

MOST_WORDS, MOST_CANDIDATES, MOST_COLUMNS = 20, 8, 14
_QUICK_TO_LIST = 2_000  # candidates
_FLATTER = 8.0  # the largest weight with which rivals are drawn, so that some turn up


class PrintedDerivation(NamedTuple):
    input: str
    output: str
    heard: list[str]
    tableaux: list[PrintedTableau]
    held_out: bool = False

    @property
    def caption(self) -> str:
        heard = ", ".join(bracketed(form) for form in self.heard[:MOST_CANDIDATES])
        if len(self.heard) > MOST_CANDIDATES:
            heard += ", …"
        differs = self.heard and self.heard != [self.output]
        said = f"{self.input} → {bracketed(self.output)}" + (" (held out)" if self.held_out else "")
        return f"{said}; heard as {heard}" if differs else said


def inputs_of(result: Result) -> list[str]:
    """Those of the training data, and then those that were held out."""
    return [*dict.fromkeys([*result.dataset.inputs, *(result.test.inputs if result.test else ())])]


def runs_function(theory: Theory) -> bool:
    """Whether it is a user's function, which has no tableaux and is not saved."""
    return any(isinstance(layer, FunctionTheory) for layer in layers(theory))


def derivations(result: Result, run: Run, inputs: Sequence[str] = ()) -> list[PrintedDerivation]:
    """The tableaux of some inputs; by default the first few, those not learned before the rest.

    The first few held-out inputs follow those.
    """
    ranks = run.grammar.strata and run.grammar.constraints
    if not ranks or runs_function(result.theory):
        return []
    training, test = result.dataset, result.test
    if not inputs:
        inputs = _first_few(training, run.training, MOST_WORDS)
        inputs += _first_few(test, run.test, MOST_WORDS // 2) if test and run.test else []
    held_out = {*(test.inputs if test else ())} - {*training.inputs}
    found = {}
    for dataset, is_test in ((training, False), (test, True)):
        heard: dict[str, list[str]] = {x: [] for x in inputs if (x in held_out) == is_test}
        if dataset and heard:
            for observation in dataset.observations:
                heard.get(observation.input, []).append(observation.overt)
            # Held-out words may have tableaux, or morphemes, that only their own files give.
            theory = indexed_like(run.theory, dataset.theory) if is_test else result.theory_of(run)
            printer = _Printer(result, run, theory)
            for input, forms in heard.items():
                found[input] = printer.derive(input, forms)._replace(held_out=is_test)
    return [found[input] for input in dict.fromkeys(inputs)]


def _first_few(dataset: Dataset, evaluation: Evaluation, most: int) -> list[str]:
    wrong = wording.wrong_inputs(evaluation)[: most // 2]
    return list(dict.fromkeys([*wrong, *dataset.inputs[:most]]))[:most]


def _rows_to_show(candidates: Tableau, best_first: list[int], heard: list[str]) -> list[int]:
    """The winner, the best parse of each form that was heard, and then the closest rivals."""
    overt = candidates.successors
    parses = {overt[row]: row for row in reversed(best_first) if overt[row] in heard}
    shown = list(dict.fromkeys([best_first[0], *parses.values(), *best_first]))
    return sorted(shown[:MOST_CANDIDATES], key=best_first.index)


class _Printer:
    """Prints tableaux for one likely total ranking, or the weights, and the likeliest choices."""

    def __init__(self, result: Result, run: Run, theory: Theory) -> None:
        self.theory = theory
        self.chosen = {**run.grammar.likeliest(theory).values, **values_of(theory, run.lexicon)}
        self.names, self.pairwise = run.grammar.constraints, run.grammar.pairwise
        orders = partial_orders(run.grammar, result.settled(run).forced)
        self.orders = [list(map(self.names.index, order.total)) for order in orders]
        self.forced = [order.forced for order in orders] if result.ranks(run) else None
        self.grammar, self.values = run.grammar, np.zeros(self.pairwise.shape[:2])
        """(strata, constraints): the numbers of a grammar that has them, for the word in hand."""
        self.in_theory = [self.theory.constraints.index(name) for name in self.names]

    def _weigh(self, input: str) -> None:
        if isinstance(grammar := self.grammar, ValueGrammar):
            self.values = grammar.ordered(self.names)
            if isinstance(grammar, MaxEntWeights) and grammar.propensities:
                self.values = grammar.weights_for(input, self.names)
            elif grammar.weighted and not grammar.negative:
                self.values = self.values.clip(0)
            self.orders = np.argsort(-self.values, kind="stable").tolist()

    def derive(self, input: str, heard: list[str]) -> PrintedDerivation:
        self._weigh(input)
        tableaux: list[PrintedTableau] = []

        def winner(form: str, step: CandidateSet) -> list[tuple[str, State]]:
            whole = isinstance(step, Tableau) or step.size <= _QUICK_TO_LIST
            form, shown = with_underlying(form, self._worth_showing(step, heard))
            taken, tableau = self._tableau(form, shown, heard, whole)
            tableaux.append(tableau)
            return [(shown.labels[taken] or form, shown.successors[taken])]

        # A lattice that is kept would show the rivals that other rankings had found.
        (output,) = Derivations(self.theory, steps_kept=0).narrate(input, self.chosen, winner)
        if len(tableaux) > 1:
            tableaux = [t._replace(step=t.step or f"step {n}") for n, t in enumerate(tableaux, 1)]
        return PrintedDerivation(input, output, heard, tableaux)

    def _worth_showing(self, candidates: CandidateSet, heard: list[str]) -> Tableau:
        """The winner, the forms that were heard, and the closest rivals of each."""
        if not isinstance(candidates, Lattice) or candidates.size <= _QUICK_TO_LIST:
            return candidates.listed()
        if self.grammar.weighted:
            weights = self.values[candidates.stratum, np.argsort(self.in_theory)]
            weights *= _FLATTER / max(_FLATTER, abs(weights).max())
            forms = [x for x in heard if candidates.final and len(candidates.arcs(x))]
            return joined(candidates.sample(weights, QUICK_DRAWS, 0, x) for x in (None, *forms))
        if isinstance(self.grammar, ScoringGrammar):
            return candidates.listed()
        ranking = [self.in_theory[k] for k in self.orders[candidates.stratum]]
        return joined([candidates.best(ranking), candidates.deciding(ranking, heard)])

    def _tableau(
        self, form: str, candidates: Tableau, heard: list[str], whole: bool
    ) -> tuple[int, PrintedTableau]:
        order = self.orders[candidates.stratum]
        marks = candidates.violations[:, self.in_theory][:, order]
        values = self.values[candidates.stratum, order]
        weights = values if self.grammar.weighted else None
        pooled = isinstance(self.grammar, PooledStrata)
        pools = values[:, None] == values if pooled else np.eye(len(order))  # marks that add up
        costs = pools if weights is None else weights[:, None]
        cost = (marks @ costs).round(9)
        best_first = np.lexsort(cost.T[::-1]).tolist()
        winner = best_first[0]
        beaten = (cost > cost[winner]) & (marks > marks[winner])
        fatal = np.where(beaten.any(axis=1), beaten.argmax(axis=1), len(order))
        shown = _rows_to_show(candidates, best_first, heard)
        decisive = set(fatal[shown].tolist()) if weights is None else set()
        kept = self._columns_to_show(marks[shown], decisive)
        last = max((fatal[c] for c in shown if fatal[c] < len(order)), default=len(order))

        def cells(c: int) -> Iterator[PrintedCell]:
            for k in kept:
                if weights is not None:
                    yield PrintedCell(f"{marks[c, k]:g}" if marks[c, k] else "", False)
                else:
                    allowed = marks[winner, k] if k == fatal[c] else None
                    yield PrintedCell(stars(marks[c, k], allowed), bool(k > min(fatal[c], last)))

        rows = [
            PrintedRow(
                candidates.labels[c]
                or (successor if isinstance(successor := candidates.successors[c], str) else ""),
                bool((cost[c] == cost[winner]).all()),
                candidates.successors[c] in heard,
                list(cells(c)),
                None if weights is None else 0.0 - float(cost[c, 0]),
            )
            for c in shown
        ]
        omitted = []
        if not whole:
            omitted.append("the winner and its closest rivals")
        elif len(shown) < len(marks):
            omitted.append(f"{len(shown)} of {len(marks):,} candidates")
        if len(kept) < len(order):
            omitted.append(f"{len(kept)} of {len(order):,} constraints")
        columns = self._columns(candidates.stratum, [order[k] for k in kept])
        return winner, PrintedTableau(
            form, self.theory.strata[candidates.stratum], columns, rows, ", ".join(omitted)
        )

    def _columns_to_show(self, marks: Floats, decisive: set[int]) -> list[int]:
        """Of the columns of `marks`: first those that decide, then those in which rows differ."""
        varies, marked = np.ptp(marks, axis=0) > 0, marks.max(axis=0) > 0
        kept = sorted(range(marks.shape[1]), key=lambda k: (k not in decisive, not varies[k]))
        if self.forced and marked.any():
            # Idle columns would come between the constraints whose ranking is forced.
            kept = [k for k in kept if marked[k]]
        # However many there are, the columns that are shown must add up to the harmony.
        adding = np.flatnonzero(marks.any(axis=0)).tolist() if self.grammar.weighted else []
        return sorted([*dict.fromkeys([*adding, *kept])][: max(MOST_COLUMNS, len(adding))])

    def _columns(self, stratum: int, kept: list[int]) -> list[Column]:
        p, weights = self.pairwise[stratum], self.values[stratum] if self.grammar.weighted else None

        def settled(k: int, after: int) -> bool:
            if self.forced is not None:
                return (self.names[k], self.names[after]) in self.forced[stratum]
            return bool(weights is not None or p[k, after] >= SURE)

        return [
            Column(
                self.names[k],
                None if weights is None else float(weights[k]),
                k == after or settled(k, after),
            )
            for k, after in pairwise([*kept, kept[-1]])
        ]
