"""The one evaluator: it compiles a theory's steps as draws reach them, and keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.outcomes import Outcome
from phonolearn.data.problems import error
from phonolearn.data.theory import MOST_STEPS, Bits, Choice, Contest, Ints, Lead, Theory
from phonolearn.kernels import walk
from phonolearn.kernels.conditions import conditions, contenders
from phonolearn.kernels.draw import CHUNK
from phonolearn.kernels.primitives import ALL, kernel_seed
from phonolearn.kernels.threads import share
from phonolearn.theories.options import Draws, Options

MOST_NODES = 5_000_000
_NO_LOG = np.empty((0, 4), np.int64)
_NO_MATCHES = np.empty((0, 0), np.uint64)
_OPERATIONS_PER_WORD = 30  # a rough cost of one word under 64 draws


class _Table:
    """An array that rows can be appended to."""

    def __init__(self, *row_shape: int) -> None:
        self.array: Ints = np.empty((64, *row_shape), np.int64)
        self.length = 0

    def extend(self, rows: Any) -> int:
        """Append, and return the index of the first new row."""
        first, self.length = self.length, self.length + len(rows)
        if self.length > len(self.array):
            self.array = np.resize(self.array, (2 * self.length, *self.array.shape[1:]))
        if len(rows):
            self.array[first : self.length] = rows
        return first


class Evaluator:
    """A theory's graph as arrays. Get it with `theory.kept(Evaluator)`."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.options = theory.kept(Options.of)
        self._nodes, self._edges, self._literals = _Table(3), _Table(3), _Table()
        self._labels: list[str] = []  # by edge
        self._states: list[Lead] = []  # by node
        self._forms: list[str] = []
        self._numbers: dict[Lead, int] = {}
        self._roots: dict[str, int] = {}
        self._contests: dict[tuple[int, bytes], list[tuple[list[int], int, int]]] = {}
        self._lock = Lock()
        # Literal n is the clause that holds option n alone.
        self._literals.extend(2 * np.arange(self.options.count) + 1)

    def number(self, lead: Lead) -> int:
        """A state's node, or ~n for the nth overt form."""
        if lead not in self._numbers:
            if isinstance(lead, str):
                self._numbers[lead] = ~len(self._forms)
                self._forms.append(lead)
            else:
                self._numbers[lead] = self._new_node(lead)
        return self._numbers[lead]

    def root(self, input: str) -> int:
        if input not in self._roots:
            lead = self.theory.start(input)
            is_form = isinstance(lead, str)
            self._roots[input] = self._tie([""], [lead]) if is_form else self.number(lead)
        return self._roots[input]

    def _new_node(self, state: Lead) -> int:
        if len(self._states) >= MOST_NODES:
            message = f"Production has passed through more than {MOST_NODES:,} different steps."
            raise error("too-large", message, "Allow fewer operations or underlying forms.")
        self._states.append(state)
        return self._nodes.extend([(walk.UNBUILT, 0, 0)])

    def _connect(
        self,
        node: int,
        edges: list[tuple[int, int, int]],
        labels: Sequence[str],
        tied: bool = False,
    ) -> None:
        first = self._edges.extend(edges)
        self._labels.extend(labels)
        self._nodes.array[node] = first, first + len(edges), tied

    def _tie(self, labels: Sequence[str], leads: Sequence[Lead]) -> int:
        node = self._new_node(None)
        self._connect(node, [(0, 0, self.number(lead)) for lead in leads], labels, tied=True)
        return node

    def _winners(self, contest: Contest) -> list[tuple[list[int], int, int]]:
        """Each group of tied contenders, with the range of its literals."""
        key = contest.stratum, contest.violations.tobytes()
        if key not in self._contests or not self.options.constraints:
            groups = contenders(contest.violations)
            rivals = contest.violations[[group[0] for group in groups]]
            literals, ends = conditions(rivals, self.options.ranking[contest.stratum])
            first = self._literals.extend(literals)
            cuts = [first, *(first + ends).tolist()]
            self._contests[key] = list(zip(groups, cuts, cuts[1:], strict=False))
        return self._contests[key]

    def _build(self, node: int) -> None:
        step = self.theory.step(self._states[node])
        if isinstance(step, Choice):
            leads = enumerate(step.leads, self.options.values(step.parameter).start)
            self._connect(node, [(n, n + 1, self.number(lead)) for n, lead in leads], step.labels)
            return
        edges, labels = [], []
        for group, first, end in self._winners(step):
            if len(group) == 1:
                edges.append((first, end, self.number(step.leads[group[0]])))
                labels.append(step.labels[group[0]])
            else:
                tie = self._tie([step.labels[c] for c in group], [step.leads[c] for c in group])
                edges.append((first, end, tie))
                labels.append("")
        self._connect(node, edges, labels)

    def _walk(
        self,
        targets: "Targets",
        draws: Draws,
        words: Ints,
        seed: int,
        matches: Bits = _NO_MATCHES,
        log: Ints = _NO_LOG,
        threads: int = 1,
    ) -> int:
        """Walk, building what is missing, until every word is done. Returns the log's length."""
        leads, status = targets.leads, np.zeros(len(targets.inputs), np.int64)

        def some(first: int, end: int) -> int:
            graph = self._nodes.array, self._edges.array, self._literals.array
            return walk.walk(
                *graph,
                draws.planes,
                draws.drawn,
                leads,
                words[first:end],
                seed,
                status,
                matches,
                log,
            )

        with self._lock:
            while True:
                cost = _OPERATIONS_PER_WORD * len(draws.drawn)
                logged = share(some, len(words), cost, threads)[0]
                if not np.count_nonzero(status):
                    return logged
                for word in np.flatnonzero(status == walk.RUNAWAY).tolist():
                    input = targets.inputs[word]
                    message = f"The derivation of /{input}/ has not ended after {MOST_STEPS} steps."
                    raise error("runaway", message, "Make faithfulness penalise each operation.")
                nodes = self._nodes.array[: self._nodes.length]
                wanted = (nodes[:, walk.FIRST] == walk.UNBUILT) & (nodes[:, walk.END] == 1)
                nodes[wanted, walk.END] = 0
                for node in np.flatnonzero(wanted).tolist():
                    self._build(node)
                if not len(log):
                    words = np.flatnonzero(status)

    def matches(
        self, targets: "Targets", draws: Draws, words: Ints, seed: int, threads: int = 1
    ) -> Bits:
        """(targets, words of draws): the draws that say each target. Only rows `words` are set."""
        matches = np.empty((len(targets.inputs), len(draws.drawn)), np.uint64)
        self._walk(targets, draws, words, seed, matches, threads=threads)
        return matches

    def guaranteed(self, targets: "Targets", held: Ints) -> NDArray[np.bool_]:
        """For each target, whether the options `held` alone meet every condition on a way to it."""
        planes = np.zeros((1, self.options.count, CHUNK), np.uint64)
        planes[:, held] = ALL
        # So many copies of the one partial grammar that some would be lost at any tie.
        draws = Draws(planes, np.full(CHUNK, ALL), 64 * CHUNK)
        said = self.matches(targets, draws, targets.everything, seed=0)
        return np.bitwise_and.reduce(said, axis=1) == ALL

    def _log(self, targets: "Targets", draws: Draws, seed: int) -> Ints:
        """A row for each edge that some of the draws take for each target's input."""
        log = np.empty((64 * len(targets.inputs) + 1, 4), np.int64)
        while (logged := self._walk(targets, draws, targets.everything, seed, log=log)) > len(log):
            log = np.empty((logged, 4), np.int64)
        return log[:logged]

    def reasons(self, targets: "Targets", draws: Draws, seed: int) -> tuple[Ints, Ints]:
        """The clauses that made the draws say what they said, as options and their clause numbers.

        Any grammar that has an option from each clause says the same.
        """
        log = self._log(targets, draws, seed)  # first, since it may move the edges
        edges = self._edges.array[np.unique(log[:, walk.EDGE])]
        spans = np.unique(edges[:, [walk.FIRST, walk.END]], axis=0).tolist()
        literals = np.concatenate([self._literals.array[first:end] for first, end in spans])
        closes = literals & 1
        return literals >> 1, closes.cumsum() - closes

    def outcomes(self, inputs: Sequence[str], draws: Draws, seed: int) -> list[list[Outcome]]:
        """What the draws say for each input, the likeliest form first."""
        log = self._log(Targets(self.theory, inputs, [""] * len(inputs)), draws, seed)
        rows = log.tolist()
        leads = self._edges.array[log[:, walk.EDGE], walk.LEAD]
        counts: list[dict[str, int]] = [{} for _ in inputs]
        likeliest: dict[tuple[int, str], int] = {}
        for row in np.argsort(-log[:, walk.DRAWS], kind="stable").tolist():
            if leads[row] < 0:
                word, form = rows[row][walk.WORD], self._forms[~leads[row]]
                counts[word][form] = counts[word].get(form, 0) + rows[row][walk.DRAWS]
                likeliest.setdefault((word, form), row)

        def steps(row: int) -> tuple[str, ...]:
            labels = []
            while row >= 0:
                labels.append(self._labels[rows[row][walk.EDGE]])
                row = rows[row][walk.PARENT]
            return tuple(filter(None, reversed(labels)))

        return [
            [
                Outcome(form, said[form] / draws.size, steps(likeliest[word, form]))
                for form in sorted(said, key=said.__getitem__, reverse=True)
            ]
            for word, said in enumerate(counts)
        ]


@dataclass(frozen=True, eq=False)
class Targets:
    """(input, overt form) pairs that will be asked about many times."""

    theory: Theory
    inputs: Sequence[str]
    overt: Sequence[str]

    @cached_property
    def evaluator(self) -> Evaluator:
        return self.theory.kept(Evaluator)

    @cached_property
    def leads(self) -> Ints:
        """(targets, 2): the first node and the overt form's number."""
        roots = [self.evaluator.root(input) for input in self.inputs]
        forms = [self.evaluator.number(form) for form in self.overt]
        return np.array([roots, forms], np.int64).T.copy()

    @cached_property
    def everything(self) -> Ints:
        return np.arange(len(self.inputs))

    def matches(
        self, draws: Draws, rng: np.random.Generator, words: Ints | None = None, threads: int = 1
    ) -> Bits:
        """(targets, words of draws): the draws that say each target, or those in rows `words`."""
        words = self.everything if words is None else words
        return self.evaluator.matches(self, draws, words, kernel_seed(rng), threads)
