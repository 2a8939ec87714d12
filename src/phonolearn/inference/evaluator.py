"""The one evaluator: what many draws say for many inputs, under any theory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap, zip_longest
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.data.words import Observation, Outcome
from phonolearn.inference.compiled import Compiled
from phonolearn.inference.kernels import walk
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.primitives import ALL, kernel_seed
from phonolearn.inference.kernels.threads import share
from phonolearn.inference.options import Draws, Options
from phonolearn.inference.routing import Router, Word, routed
from phonolearn.inference.theory import Theory, runaway
from phonolearn.inference.word_lattice import Speakers, WordLattice

MOST_SPEAKERS, LOOKING_SPEAKERS = 2_500, 256  # draws in a `WordLattice`: for outcomes, and shares
KEPT_NODES = 2_000_000  # so that words with countless underlying forms cannot fill the memory
_NO_LOG = np.empty((0, 4), np.int64)
_NO_MATCHES = np.empty((0, 0), np.uint64)
_OPERATIONS_PER_WORD = 30  # a rough cost of one word under 64 draws


class Evaluator:
    """Get it with `theory.cached(Evaluator)`, so that runs share the steps that it has compiled."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.options = theory.cached(Options.of)
        self._graph = Compiled(theory)
        self._ends: WeakKeyDictionary[Targets, Ints] = WeakKeyDictionary()
        self._router = Router(theory) if self.options.lexical.any() else None
        self._in_question: WeakKeyDictionary[Targets, dict[int, Word]] = WeakKeyDictionary()
        self._lock = Lock()

    def _lattices(
        self, targets: Targets, draws: Draws, words: Ints
    ) -> dict[int, tuple[WordLattice, Bits]]:
        if not self._router:
            return {}
        if (own := self._in_question.get(targets)) is None:
            own = self._in_question[targets] = self._router.in_question(
                targets.inputs, targets.overt
            )
        return routed(own, draws, words) if own else {}

    def _ends_of(self, targets: Targets) -> Ints:
        """(targets, 2): the first node and the overt form's number."""
        if self._graph.nodes.length > KEPT_NODES:
            self._graph = Compiled(self.theory)
            self._ends.clear()
        if (ends := self._ends.get(targets)) is None:
            graph, pairs = self._graph, zip_longest(targets.inputs, targets.overt)
            rows = [(graph.root(input, overt), graph.number(overt or "")) for input, overt in pairs]
            ends = self._ends[targets] = np.array(rows, np.int64).reshape(-1, 2)
        return ends

    def _walk(
        self,
        targets: Targets,
        draws: Draws,
        words: Ints,
        seed: int,
        matches: Bits = _NO_MATCHES,
        log: Ints = _NO_LOG,
        threads: int = 1,
    ) -> tuple[Compiled, int]:
        """Walk, building what is missing, until every word is done. Also gives the log's length."""
        planes, drawn, _ = draws
        status, cost = np.zeros(len(targets.inputs), np.int64), _OPERATIONS_PER_WORD * len(drawn)
        with self._lock:
            ends, graph, everything = self._ends_of(targets), self._graph, words
            while True:
                nodes, edges, literals = graph.nodes.array, graph.edges.array, graph.literals.array
                given = (
                    nodes,
                    edges,
                    literals,
                    planes,
                    drawn,
                    ends,
                    words,
                    seed,
                    status,
                    matches,
                    log,
                )
                worst, logged = max(share(walk.walk, len(words), cost, threads, *given))
                if worst == walk.RUNAWAY:
                    raise runaway(targets.inputs[int(status.argmax())])
                if worst == walk.INCOMPLETE and graph.grow(draws):
                    words = np.flatnonzero(status)
                elif len(log) and words is not everything:  # the log is of one whole walk
                    words = everything
                else:
                    return graph, logged

    def matches(
        self,
        targets: Targets,
        draws: Draws,
        words: Ints,
        seed: int,
        threads: int = 1,
        matches: Bits | None = None,
    ) -> Bits:
        """(targets, words of draws): the draws that say each target. Only rows `words` are set.

        They are set in `matches`, if that is given.
        """
        if matches is None:
            matches = np.empty((len(targets.inputs), len(draws.drawn)), np.uint64)
        with self._lock:
            if lattices := self._lattices(targets, draws, words):
                speakers, words = Speakers.of(self.options, draws), np.setdiff1d(words, [*lattices])
            for word, (lattice, fitting) in lattices.items():
                own = speakers.among(fitting)
                matches[word] = lattice.matches(own, seed ^ word, targets.overt[word])
        self._walk(targets, draws, words, seed, matches, _NO_LOG, threads)
        return matches

    def shares(self, targets: Targets, draws: Draws, seed: int, threads: int = 1) -> Floats:
        """The share of the draws that say each target. A `WordLattice` makes do with some."""
        with self._lock:
            dear = np.array([*self._lattices(targets, draws, targets.everything)], np.int64)
        rest = np.setdiff1d(targets.everything, dear) if len(dear) else targets.everything
        shares = draws.share(self.matches(targets, draws, rest, seed, threads))
        if len(dear):
            few = draws.thinned(LOOKING_SPEAKERS)
            shares[dear] = few.share(self.matches(targets, few, dear, seed)[dear])
        return shares

    def guaranteed(self, targets: Targets, held: Ints) -> NDArray[np.bool_]:
        """For each target, whether the options `held` alone meet every condition on a way to it."""
        planes = np.zeros((1, self.options.count, CHUNK), np.uint64)
        planes[:, held] = ALL
        # So many copies of the one partial grammar that some would be lost at any tie.
        draws = Draws(planes, np.full(CHUNK, ALL), 64 * CHUNK)
        said = self.matches(targets, draws, targets.everything, seed=0)
        return np.asarray((said == ALL).all(axis=1))

    def _log(self, targets: Targets, draws: Draws, words: Ints, seed: int) -> tuple[Compiled, Ints]:
        """A row for each edge that some of the draws take for each word's input."""
        length = 64 * len(words) + 1
        while True:
            log = np.empty((length, 4), np.int64)
            graph, length = self._walk(targets, draws, words, seed, log=log)
            if length <= len(log):
                return graph, log[:length]

    def reasons(self, targets: Targets, draws: Draws, seed: int) -> tuple[Ints, Ints]:
        """The clauses that made the draws say what they said, as options and their clause numbers.

        Any grammar that has an option from each clause says the same.
        """
        graph, log = self._log(targets, draws, targets.everything, seed)
        edges = graph.edges.array[np.unique(log[:, walk.EDGE])]
        spans = np.unique(edges[:, [walk.FIRST, walk.END]], axis=0).tolist()
        literals = np.concatenate([graph.literals.array[first:end] for first, end in spans])
        closes = literals & 1
        return literals >> 1, closes.cumsum() - closes

    def outcomes(self, inputs: Sequence[str], draws: Draws, seed: int) -> list[list[Outcome]]:
        """What the draws say for each input, the likeliest form first."""
        targets = Targets(self.theory, inputs, ())
        with self._lock:
            if lattices := self._lattices(targets, draws, targets.everything):
                speakers = Speakers.of(self.options, draws.thinned(MOST_SPEAKERS))
            spoken = {n: own.outcomes(speakers, seed ^ n) for n, (own, _) in lattices.items()}
        graph, log = self._log(targets, draws, np.setdiff1d(targets.everything, [*spoken]), seed)
        rows = log.tolist()
        successors = graph.edges.array[log[:, walk.EDGE], walk.SUCCESSOR].tolist()
        ways: list[dict[str, list[int]]] = [{} for _ in inputs]  # the last row of each
        for row, successor in enumerate(successors):
            if successor < 0:
                ways[rows[row][walk.WORD]].setdefault(graph.forms[~successor], []).append(row)

        def steps(row: int) -> tuple[str, ...]:
            labels = []
            while row >= 0:
                labels.append(graph.labels[rows[row][walk.EDGE]])
                row = rows[row][walk.PARENT]
            return tuple(filter(None, reversed(labels)))

        def outcome(form: str, last_rows: list[int]) -> Outcome:
            counts = [rows[row][walk.DRAWS] for row in last_rows]
            most = max(counts)
            likeliest = min(steps(r) for r, n in zip(last_rows, counts, strict=True) if n == most)
            return Outcome(form, sum(counts) / draws.size, likeliest)

        return [
            sorted(
                spoken.get(word) or starmap(outcome, said.items()),
                key=lambda o: (-o.probability, o.overt),
            )
            for word, said in enumerate(ways)
        ]


@dataclass(frozen=True, eq=False)
class Targets:
    """(input, overt form) pairs that will be asked about many times."""

    theory: Theory
    inputs: Sequence[str]
    overt: Sequence[str]  # none at all, to follow the draws wherever they go

    @classmethod
    def of(cls, theory: Theory, observations: Sequence[Observation]) -> Targets:
        return cls(theory, [o.input for o in observations], [o.overt for o in observations])

    @cached_property
    def evaluator(self) -> Evaluator:
        return self.theory.cached(Evaluator)

    @cached_property
    def everything(self) -> Ints:
        return np.arange(len(self.inputs))

    def matches(
        self, draws: Draws, rng: np.random.Generator, words: Ints | None = None, threads: int = 1
    ) -> Bits:
        """`Evaluator.matches`, for all the targets unless `words` picks some."""
        words = self.everything if words is None else words
        return self.evaluator.matches(self, draws, words, kernel_seed(rng), threads)

    def shares(self, draws: Draws, rng: np.random.Generator, threads: int = 1) -> Floats:
        """The share of the draws that say each target, roughly."""
        return self.evaluator.shares(self, draws, kernel_seed(rng), threads)
