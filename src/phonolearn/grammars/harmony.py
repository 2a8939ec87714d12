"""The grammars that score every candidate: Noisy HG, pooled strata, and what MaxEnt shares."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.words import Outcome
from phonolearn.grammars.candidates import MOST_KEPT, StackedTableaux, can_be_stacked
from phonolearn.grammars.values import QUICK_DRAWS, ValueGrammar
from phonolearn.inference.evaluator import Targets
from phonolearn.inference.kernels import error_driven as loop
from phonolearn.inference.kernels.error_driven import TRACE
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.kernels.weights import DRAWS_TOGETHER, count_wins
from phonolearn.inference.lattice import Lattice
from phonolearn.inference.paths import Paths
from phonolearn.inference.theory import MOST_STEPS, Theory

MOST_FORMS = 20  # of one word with derivations, beside those that are asked about
NEGLIGIBLE = 1e-3  # share of a word's productions, for a lattice to be searched for forms
LATTICE_COST = 40  # a noisy grammar makes so many times fewer draws, since each is a search


def paths_of(
    theory: Theory,
    heard: Mapping[str, Collection[str]],
    *,
    ranked: bool = False,
    pruned: bool = True,
) -> Paths:
    """Shared by all who ask for the same. See `Theory.unpruned` for `pruned`."""
    theory = theory if pruned else theory.cached(_unpruned)
    words = tuple((input, frozenset(forms)) for input, forms in heard.items())
    return theory.cached(_kept_paths)(words, ranked)


def _unpruned(theory: Theory) -> Theory:
    return theory.unpruned()


def _kept_paths(theory: Theory) -> Callable[..., Paths]:
    return lru_cache(MOST_KEPT)(lambda words, ranked: Paths(theory, dict(words), ranked=ranked))


def by_input(pairs: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for input, overt in pairs:
        forms.setdefault(input, []).append(overt)
    return forms


class ScoringGrammar(ValueGrammar):
    """Plain tableaux are scored all at once, and anything else along its `Paths`."""

    model: ClassVar[int]

    @abstractmethod
    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        """Each candidate's probability in its tableau."""

    def stacks(self, theory: Theory, inputs: Sequence[str]) -> bool:
        return can_be_stacked(theory, inputs)

    def paths(self, theory: Theory, heard: Mapping[str, Collection[str]]) -> Paths:
        pruned = self.model == loop.POOLED or (self.model == loop.HG and not self.negative)
        return paths_of(theory, heard, pruned=pruned)

    def flow(self, paths: Paths, draws: int, rng: np.random.Generator) -> Floats:
        """How often each edge is taken in producing its word."""
        from phonolearn.inference.kernels.deriving import Producer, count_edges
        from phonolearn.inference.layout import graph_of

        floor = -np.inf if self.negative else 0.0
        noise, graph = max(self.noise, loop.LEAST_NOISE), graph_of(paths)
        rule = loop.UpdateRule(
            loop.quantiles(), noise, 1, 0, loop.NO_PAIRS, model=self.model, floor=floor
        )
        draws = draws // LATTICE_COST if paths.lattices else draws
        values, odds = self.ordered(paths.theory.constraints), self.odds(paths.theory)
        return count_edges(Producer.of(values, odds, graph), graph, rule, draws, kernel_seed(rng))

    def likely_forms(
        self, lattice: Lattice, input: str, constraints: Sequence[str], rng: np.random.Generator
    ) -> dict[str, str]:
        """Some of those that it says, each with its likeliest parse."""
        draws = self._noisy(constraints, MOST_FORMS, rng)[lattice.stratum].T
        found: dict[str, str] = {}
        for weights in draws if self.negative else draws.clip(TRACE):
            best = lattice.sample(weights, 0, kernel_seed(rng))
            found.setdefault(str(best.successors[0]), best.labels[0])
        return found

    def probabilities(
        self, targets: Targets, rng: np.random.Generator, *, threads: int = 1
    ) -> Floats:
        pairs = [*zip(targets.inputs, targets.overt, strict=True)]
        if not self.stacks(targets.theory, targets.inputs):
            paths = self.paths(targets.theory, by_input(pairs))
            return paths.said(self.flow(paths, QUICK_DRAWS, rng))[paths.numbers(pairs)].clip(max=1)
        candidates = StackedTableaux.of(targets.theory, targets.inputs)
        forms = np.bincount(candidates.form, self.shares(candidates, QUICK_DRAWS, rng))
        return np.append(forms, 0)[candidates.numbers(pairs)]

    def outcomes(
        self,
        theory: Theory,
        inputs: Sequence[str],
        rng: np.random.Generator,
        *,
        precise: bool = False,
        threads: int = 1,
    ) -> list[list[Outcome]]:
        if not self.stacks(theory, inputs):
            return self._along_paths(theory, inputs, rng)
        candidates = StackedTableaux.of(theory, inputs)
        shares = self.shares(candidates, self._enough(inputs, precise), rng)
        forms, tableaux = np.bincount(candidates.form, shares), candidates.tableaux
        said = np.flatnonzero(shares)
        said = said[np.argsort(-shares[said], kind="stable")]
        likeliest = said[np.unique(candidates.form[said], return_index=True)[1]]
        likeliest = likeliest[np.argsort(-forms[candidates.form[likeliest]], kind="stable")]
        outcomes: list[list[Outcome]] = [[] for _ in tableaux.names]
        totals = forms[candidates.form[likeliest]].clip(max=1).tolist()
        for c, t, share in zip(
            likeliest.tolist(), candidates.tableau[likeliest].tolist(), totals, strict=True
        ):
            steps = (tableaux.hidden[c],) if tableaux.hidden[c] else ()
            outcomes[t].append(Outcome(tableaux.overt[c], share, steps))
        return [outcomes[tableaux.index[input]] for input in inputs]

    def _along_paths(
        self, theory: Theory, inputs: Sequence[str], rng: np.random.Generator
    ) -> list[list[Outcome]]:
        """Each word's likeliest forms. A lattice is first searched for some, to ask about."""
        draws, heard = self._enough(inputs, False), {input: set[str]() for input in inputs}
        paths, parses = self.paths(theory, heard), dict[tuple[int, str | None], str]()
        flow = self.flow(paths, draws, rng)
        if paths.lattices:
            for node, lattice in paths.lattices.items():
                if flow[paths.starts[node]] > NEGLIGIBLE:
                    input = paths.inputs[paths.word[node]]
                    found = self.likely_forms(lattice, input, theory.constraints, rng)
                    heard[input].update(found)
                    parses |= {(node, overt): label for overt, label in found.items()}
            flow = self.flow(paths := self.paths(theory, heard), draws, rng)
        # Of the edges into each node or form, the one that is taken most.
        order = flow.argsort(kind="stable")
        into = dict(zip(paths.successor[order].tolist(), order.tolist(), strict=True))
        said, outcomes = paths.said(flow), {input: list[Outcome]() for input in inputs}
        for form in np.argsort(-said[:-1], kind="stable").tolist():
            input, overt = paths.forms.items[form]
            if overt is None or not said[form] or len(outcomes[input]) == MOST_FORMS:
                continue
            edge, steps = into[~form], []
            for _ in range(MOST_STEPS):
                node = int(paths.node[edge])
                steps.append(paths.labels[edge] or parses.get((node, overt), ""))
                if node == paths.roots[paths.word[node]]:
                    break
                edge = into[node]
            outcomes[input].append(
                Outcome(overt, min(1.0, float(said[form])), (*filter(None, steps[::-1]),))
            )
        return [outcomes[input] for input in inputs]


class PooledStrata(ScoringGrammar):
    """Constraints of equal value add up their marks (Tesar & Smolensky 2000)."""

    kind, model = "pooled-strata", loop.POOLED

    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        values, starts = self.ordered(candidates.tableaux.constraints)[0], candidates.starts[:-1]
        alive = np.ones(len(candidates.form), bool)
        for value in np.unique(values)[::-1]:
            marks = np.where(alive, candidates.violations @ (values == value), np.inf)
            alive &= marks == np.minimum.reduceat(marks, starts)[candidates.tableau]
        return alive / np.bincount(candidates.tableau, alive)[candidates.tableau]


class NoisyHg(ScoringGrammar):
    """Each draw adds noise to the weights, and the least weighted sum of violations wins."""

    kind, model = "noisy-hg", loop.HG
    weighted = True

    @property
    def free_parameters(self) -> int | None:
        return self.size if self.noise else None

    def shares(self, candidates: StackedTableaux, draws: int, rng: np.random.Generator) -> Floats:
        weights = self._noisy(candidates.tableaux.constraints, draws, rng)[0]
        if not self.negative:
            low = weights < TRACE
            weights[low] = TRACE * rng.uniform(1, 2, np.count_nonzero(low))
        rivals = candidates.distinct if self.negative else candidates.unbounded
        marks, tableau = candidates.violations[rivals], candidates.tableau[rivals]
        centre = weights.mean(axis=1)
        best = np.lexsort([marks @ centre, tableau])[rivals.searchsorted(candidates.starts[:-1])]
        excess = marks - marks[best[tableau]]
        # By Cauchy-Schwarz, a candidate cannot catch up in a draw closer than this to the centre.
        behind = excess @ centre / np.linalg.norm(excess, axis=1).clip(min=TRACE)
        distance = np.linalg.norm(weights - centre[:, None], axis=0)
        batches = distance.argsort().reshape(-1, DRAWS_TOGETHER)
        starts, wins = rivals.searchsorted(candidates.starts), np.zeros(len(rivals), np.int64)
        batched = weights[:, batches].swapaxes(0, 1).copy()
        count_wins(excess, behind, starts, batched, distance[batches[:, -1]], wins)
        first, end = candidates.twins.T
        return np.bincount(first[rivals], wins, len(first))[first] / (end - first) / draws
