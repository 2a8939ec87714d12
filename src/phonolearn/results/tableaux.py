"""Tableaux as they are printed: in the learned order, with winners and fatal violations."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.text import bracketed, slashed
from phonolearn.grammars.harmony import PooledStrata, ScoringGrammar
from phonolearn.grammars.maxent import MaxEntWeights
from phonolearn.grammars.values import QUICK_DRAWS, ValueGrammar
from phonolearn.inference.candidates import CandidateSet, State, Tableau, joined
from phonolearn.inference.derivations import layers
from phonolearn.inference.lattice import Lattice
from phonolearn.inference.theory import MOST_STEPS, Choice, Theory, runaway
from phonolearn.results import wording
from phonolearn.results.order import SURE, partial_orders
from phonolearn.results.result import Result, Run
from phonolearn.theories.function import FunctionTheory

MOST_WORDS, MOST_CANDIDATES, MOST_COLUMNS, MOST_STARS = 20, 8, 14, 5
_QUICK_TO_LIST = 2_000  # candidates
_FLATTER = 8.0  # the largest weight with which rivals are drawn, so that some turn up
_THEN = " → "


class Column(NamedTuple):
    name: str
    weight: float | None
    settled: bool  # whether it surely outranks the next column


class PrintedCell(NamedTuple):
    marks: str  # with ! after a fatal one
    shaded: bool  # the candidate's fate is already decided


class PrintedRow(NamedTuple):
    candidate: str
    wins: bool
    heard: bool
    cells: list[PrintedCell]
    harmony: float | None  # −Σ weight × violations


class PrintedTableau(NamedTuple):
    input: str
    step: str  # the stratum, or the number of the step, in a derivation
    columns: list[Column]
    rows: list[PrintedRow]
    omitted: str


class PrintedDerivation(NamedTuple):
    input: str
    output: str
    heard: list[str]
    tableaux: list[PrintedTableau]

    @property
    def caption(self) -> str:
        heard = ", ".join(bracketed(form) for form in self.heard[:MOST_CANDIDATES])
        heard += ", …" * (len(self.heard) > MOST_CANDIDATES)
        differs = self.heard and self.heard != [self.output]
        said = f"{self.input} → {bracketed(self.output)}"
        return f"{said}; heard as {heard}" if differs else said


def runs_function(theory: Theory) -> bool:
    """Whether it is a user's function, which has no tableaux and is not saved."""
    return any(isinstance(layer, FunctionTheory) for layer in layers(theory))


def derivations(result: Result, run: Run, inputs: Sequence[str] = ()) -> list[PrintedDerivation]:
    """The tableaux of some inputs; by default the first few, those not learned before the rest."""
    ranks = run.grammar.strata and run.grammar.constraints
    if not ranks or runs_function(result.theory):
        return []
    if not inputs:
        wrong = wording.wrong_inputs(run.training)[: MOST_WORDS // 2]
        inputs = list(dict.fromkeys([*wrong, *result.dataset.inputs[:MOST_WORDS]]))[:MOST_WORDS]
    heard: dict[str, list[str]] = {input: [] for input in inputs}
    for observation in result.dataset.observations:
        heard.get(observation.input, []).append(observation.overt)
    judge = _Judge(result, run)
    return [judge.derive(input, forms) for input, forms in heard.items()]


class _Judge:
    """One likely total ranking, or the weights, with the likeliest value of each choice."""

    def __init__(self, result: Result, run: Run) -> None:
        self.theory, self.numbers = result.theory_of(run), run.grammar.numbers
        self.names, self.pairwise = run.grammar.constraints, run.grammar.pairwise
        self.orders = [list(map(self.names.index, o.total)) for o in partial_orders(run.grammar)]
        self.grammar, self.values = run.grammar, np.zeros(self.pairwise.shape[:2])
        """(strata, constraints): the numbers of a grammar that has them, for the word in hand."""
        self.in_theory = [self.theory.constraints.index(name) for name in self.names]

    def _weigh(self, input: str) -> None:
        if isinstance(grammar := self.grammar, ValueGrammar):
            own = isinstance(grammar, MaxEntWeights) and grammar.propensities
            self.values = grammar.ordered(self.names)
            if isinstance(grammar, MaxEntWeights) and own:
                self.values = grammar.weights_for(input, self.names)
            elif grammar.weighted and not grammar.negative:
                self.values = self.values.clip(0)
            self.orders = np.argsort(-self.values, kind="stable").tolist()

    def derive(self, input: str, heard: list[str]) -> PrintedDerivation:
        self._weigh(input)
        tableaux: list[PrintedTableau] = []
        form = slashed(input)
        successor: State = self.theory.start(input)
        for _ in range(MOST_STEPS):
            if isinstance(successor, str):
                if len(tableaux) > 1:
                    tableaux = [
                        t._replace(step=t.step or f"step {n}") for n, t in enumerate(tableaux, 1)
                    ]
                return PrintedDerivation(input, successor, heard, tableaux)
            step = self.theory.step(successor)
            if isinstance(step, Choice):
                name, values, _ = self.theory.parameters[step.parameter]
                taken = int(np.argmax([self.numbers.get(f"{name} = {v}", 0) for v in values]))
            else:
                whole = isinstance(step, Tableau) or step.size <= _QUICK_TO_LIST
                step = self._telling(step, heard)
                form, step = _with_underlying(form, step)
                taken, tableau = self._tableau(form, step, heard, whole)
                tableaux.append(tableau)
            form, successor = step.labels[taken] or form, step.successors[taken]
        raise runaway(input)

    def _telling(self, candidates: CandidateSet, heard: list[str]) -> Tableau:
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
        # The winner, the best parse of each form that was heard, then the closest rivals.
        parses = {
            candidates.successors[c]: c
            for c in reversed(best_first)
            if candidates.successors[c] in heard
        }
        shown = list(dict.fromkeys([winner, *parses.values(), *best_first]))[:MOST_CANDIDATES]
        shown.sort(key=best_first.index)
        decisive = set(fatal[shown].tolist()) if weights is None else set()
        varies = np.ptp(marks[shown], axis=0) > 0
        kept = sorted(range(len(order)), key=lambda k: (k not in decisive, not varies[k]))
        kept = sorted(kept[:MOST_COLUMNS])
        last = max((fatal[c] for c in shown if fatal[c] < len(order)), default=len(order))

        def cells(c: int) -> Iterator[PrintedCell]:
            for k in kept:
                if weights is not None:
                    yield PrintedCell(f"{marks[c, k]:g}" if marks[c, k] else "", False)
                else:
                    allowed = marks[winner, k] if k == fatal[c] else None
                    yield PrintedCell(_stars(marks[c, k], allowed), bool(k > min(fatal[c], last)))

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
        counts = {"candidates": (len(shown), len(marks)), "constraints": (len(kept), len(order))}
        notes = {what: f"{a} of {b:,} {what}" for what, (a, b) in counts.items() if a < b}
        notes |= {} if whole else {"candidates": "the winner and its closest rivals"}
        omitted = ", ".join(notes[what] for what in counts if what in notes)
        columns = self._columns(candidates.stratum, [order[k] for k in kept])
        return winner, PrintedTableau(
            form, self.theory.strata[candidates.stratum], columns, rows, omitted
        )

    def _columns(self, stratum: int, kept: list[int]) -> list[Column]:
        p, weights = self.pairwise[stratum], self.values[stratum] if self.grammar.weighted else None
        return [
            Column(
                self.names[k],
                None if weights is None else float(weights[k]),
                bool(weights is not None or k == after or p[k, after] >= SURE),
            )
            for k, after in pairwise([*kept, kept[-1]])
        ]


def _with_underlying(form: str, candidates: Tableau) -> tuple[str, Tableau]:
    """A lexicon with nothing to choose puts the underlying form before every label."""
    firsts, _, rests = zip(*(label.partition(_THEN) for label in candidates.labels), strict=True)
    if len(set(firsts)) == 1 and firsts[0].startswith("/") and firsts[0].endswith("/"):
        return firsts[0], Tableau(
            candidates.stratum, candidates.violations, rests, candidates.successors
        )
    return form, candidates


def _stars(count: Floats, allowed: Floats | None) -> str:
    """Violation marks, with ! after the first that is more than the winner's `allowed`."""
    if count not in range(MOST_STARS + 1) or allowed not in (None, *range(MOST_STARS)):
        return f"{count:g}" + "!" * (allowed is not None)
    if allowed is None:
        return "*" * int(count)
    return "*" * int(allowed + 1) + "!" + "*" * int(count - allowed - 1)
