"""A theory's steps as the arrays that `inference.kernels.walk` reads, built as draws reach them."""

from collections.abc import Mapping, Sequence

import numpy as np

from phonolearn.data.arrays import Growing
from phonolearn.errors import error
from phonolearn.inference.candidates import SMALL_TABLEAU, CandidateSet, State, Tableau
from phonolearn.inference.derivations import Derivations
from phonolearn.inference.kernels import walk
from phonolearn.inference.kernels.conditions import conditions, contenders
from phonolearn.inference.options import Draws, Options
from phonolearn.inference.theory import Choice, Theory

MOST_NODES = 5_000_000
_WORTH_A_LEAP = 3  # further choices
_FEW_TABLEAUX = 64


def _few_contenders(tableau: Tableau) -> list[list[int]]:
    """The same as `contenders`, for which a small job would wait a second to compile."""
    groups: dict[tuple[float, ...], list[int]] = {}
    for candidate in tableau.winnable:
        groups.setdefault(tuple(tableau.violations[candidate].tolist()), []).append(candidate)
    return list(groups.values())


class Compiled:
    """Its shape depends on which draws came first, so no result may depend on its numbering."""

    def __init__(self, theory: Theory) -> None:
        self.nodes, self.edges, self.literals = Growing(5), Growing(3), Growing()
        self.labels: list[str] = []  # by edge
        self.forms: list[str] = []
        self._theory, self._options = theory, theory.cached(Options.of)
        self._states: list[State] = []  # by node
        self._numbers: dict[State, int] = {}
        self._roots: dict[tuple[str, str | None], int] = {}
        self._tableaux: dict[tuple[int, bytes], list[tuple[list[int], int, int]]] = {}
        self._step = theory.cached(Derivations).step
        self._parts: set[tuple[State, int, bytes]] = set()
        # Literal n is the clause that holds option n alone.
        self.literals.extend(2 * np.arange(self._options.count) + 1)

    def number(self, successor: State) -> int:
        """A state's node, or ~n for the nth overt form."""
        if successor not in self._numbers:
            if isinstance(successor, str):
                self._numbers[successor] = ~len(self.forms)
                self.forms.append(successor)
            else:
                self._numbers[successor] = self._new_node(successor)
        return self._numbers[successor]

    def root(self, input: str, overt: str | None = None) -> int:
        """An input's first node. With `overt`, only draws whose values could yield it get past."""
        if (input, overt) not in self._roots:
            if overt is not None:
                node = self._gate(self.root(input), self._theory.needs(input, overt))
            elif isinstance(successor := self._theory.start(input), str):
                node = self._tie([""], [successor])
            else:
                node = self.number(successor)
            self._roots[input, overt] = node
        return self._roots[input, overt]

    def _gate(self, root: int, needs: Mapping[int, Sequence[int]]) -> int:
        if not needs:
            return root
        node, literals = self._new_node(None), []
        for parameter, values in needs.items():
            first = self._options.first_value[parameter]
            literals += [2 * (first + value) + (value == values[-1]) for value in values]
        first = self.literals.extend(literals)
        edges = [(first, first + len(literals), root)] if all(needs.values()) else []
        self._connect(node, edges, [""] * len(edges))
        return node

    def grow(self, draws: Draws) -> bool:
        """Give edges to each node at which a walk of these draws has stopped; say if any did."""
        nodes = self.nodes.array[: self.nodes.length]
        wanted = np.flatnonzero((nodes[:, walk.FIRST] == walk.UNBUILT) & (nodes[:, walk.END] > 0))
        # An interrupted walk may have named a draw that these lack. Any other will do.
        witnesses = (nodes[wanted, walk.END] - 1) % (64 * len(draws.drawn))
        nodes[wanted, walk.END], grown = 0, False
        for node, draw in zip(wanted.tolist(), witnesses.tolist(), strict=True):
            step = self._step(self._states[node])
            if isinstance(step, Choice):
                self._build_choice(node, step, draws, draw)
            elif isinstance(step, Tableau):
                self._build_tableau(node, step)
            elif not self._build_part(node, step, draws, draw):
                continue
            grown = True
        return grown

    def _build_part(self, node: int, step: CandidateSet, draws: Draws, draw: int) -> bool:
        """Of a lattice, only the edges to the goal, or else that of the one draw's winner."""
        goal = int(self.nodes.array[node, walk.TIED]) if step.final else walk.EVERY_GOAL
        if goal < 0:
            tableau = step.matching(self.forms[~goal])
            wanted = set(tableau.parses.get(self.forms[~goal], ()))
        else:
            ranking = self._options.rankings(draws, np.array([draw]))[0, step.stratum].tolist()
            tableau = step.best(ranking)
            wanted = set(tableau.winners(ranking))
        # A draw that leaves some pairs open may meet no condition, however many are added.
        if (
            part := (self._states[node], goal, tableau.violations[[*wanted][:1]].tobytes())
        ) in self._parts:
            return False
        following = self._new_node(self._states[node])
        self.nodes.array[node, walk.NEXT :] = following, goal
        self._build_tableau(node, tableau, wanted)
        self._parts.add(part)
        return True

    def _new_node(self, state: State) -> int:
        if len(self._states) >= MOST_NODES:
            message = f"Production has passed through more than {MOST_NODES:,} different steps."
            raise error("too-large", message, "Allow fewer operations or underlying forms.")
        self._states.append(state)
        return self.nodes.extend([(walk.UNBUILT, 0, 0, walk.NO_NODE, walk.EVERY_GOAL)])

    def _connect(
        self,
        node: int,
        edges: list[tuple[int, int, int]],
        labels: Sequence[str],
        tied: bool = False,
    ) -> None:
        first = self.edges.extend(edges)
        self.labels.extend(labels)
        self.nodes.array[node, : walk.NEXT] = first, first + len(edges), tied

    def _tie(self, labels: Sequence[str], successors: Sequence[State]) -> int:
        node = self._new_node(None)
        self._connect(
            node, [(0, 0, self.number(successor)) for successor in successors], labels, tied=True
        )
        return node

    def _build_choice(self, node: int, step: Choice, draws: Draws, draw: int) -> None:
        first_value = self._options.first_value
        successors = enumerate(step.successors, first_value[step.parameter])
        edges, labels = (
            [(n, n + 1, self.number(successor)) for n, successor in successors],
            list(step.labels),
        )
        if len(step.then) >= _WORTH_A_LEAP:
            # A first edge takes all of this draw's values at once. So a new underlying form adds
            # one branching to a search tree, however many features it has.
            parameters = [step.parameter, *step.then]
            values = self._options.drawn_values(draws, draw, parameters)
            label, successor = self._theory.leap(self._states[node], values)
            chosen = zip(parameters, values, strict=True)
            first = self.literals.extend([2 * (first_value[n] + value) + 1 for n, value in chosen])
            edges.insert(0, (first, first + len(values), self.number(successor)))
            labels.insert(0, label)
        self._connect(node, edges, labels)

    def _build_tableau(self, node: int, step: Tableau, only: set[int] | None = None) -> None:
        edges, labels = [], []
        for group, first, end in self._winners(step):
            if only is not None and only.isdisjoint(group):
                continue
            if len(group) == 1:
                edges.append((first, end, self.number(step.successors[group[0]])))
                labels.append(step.labels[group[0]])
            else:
                tie = self._tie(
                    [step.labels[c] for c in group], [step.successors[c] for c in group]
                )
                edges.append((first, end, tie))
                labels.append("")
        self._connect(node, edges, labels)

    def _winners(self, tableau: Tableau) -> list[tuple[list[int], int, int]]:
        """Each group of tied contenders, with the range of its literals."""
        key = tableau.stratum, tableau.violations.tobytes()
        if key not in self._tableaux or not self._options.constraints:
            few = len(self._tableaux) < _FEW_TABLEAUX and tableau.size <= SMALL_TABLEAU
            groups = _few_contenders(tableau) if few else contenders(tableau.violations)
            rivals = tableau.violations[[group[0] for group in groups]]
            literals, ends = conditions(rivals, self._options.ranking[tableau.stratum])
            first = self.literals.extend(literals)
            cuts = [first, *(first + ends).tolist()]
            self._tableaux[key] = list(zip(groups, cuts, cuts[1:], strict=False))
        return self._tableaux[key]
