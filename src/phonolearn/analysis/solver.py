"""An exact search for a grammar that says what was heard: guess, test, and learn from the error.

A grammar is proposed, and the theory says what it produces. Where that is wrong, some
step on the way must go differently: a parameter must take another value, or a rival must beat
the winner. That is a nogood which every solution heeds and this grammar does not. So the search
ends, and only the steps that some proposal takes are ever built.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import NamedTuple

from phonolearn.analysis.backtracking import Backtracking
from phonolearn.analysis.nogoods import Budget, Nogood, OutOfWork
from phonolearn.analysis.repairing import Repairing
from phonolearn.analysis.satisfiability import MOST_CONSTRAINTS, Satisfiability
from phonolearn.data.words import Observation
from phonolearn.inference.candidates import MANY_CONSTRAINTS, SMALL_TABLEAU, Tableau
from phonolearn.inference.demotion import Erc, minimal
from phonolearn.inference.derivations import CategoricalGrammar, Derivations, Trail
from phonolearn.inference.theory import Choice, Theory
from phonolearn.theories.dataset import Dataset, fixed_ercs

ERRORS_PER_ROUND, LONG_WORDS_PER_ERROR = 300, 100
WORK_OF_A_COMPARISON, WORK_OF_A_FEATURE = 20, 60
FIRST_TURN = 30_000
FEW_TO_BLAME = 8


class Counterexample(NamedTuple):
    """Something wrong that a proposed grammar said. The source of its nogood is the input."""

    said: tuple[str, ...]
    trail: Trail
    nogood: Nogood


class Proposer:
    """The searches take turns, ever longer, and the one that answers goes first next time.

    Backtracking is many times faster at finding a ranking. The SAT solver does not get lost among
    independent guesses, blames fewer nogoods for a failure, and alone knows about parameters.
    Repairing finds rankings of hundreds of constraints, but proves nothing.
    """

    def __init__(self, theory: Theory, fixed: Collection[Erc], likely: Mapping[int, int]) -> None:
        self._searches: list[Backtracking | Repairing | Satisfiability] = []
        if not theory.parameters:
            self._searches.append(Backtracking(theory, fixed))
            if len(theory.constraints) > MANY_CONSTRAINTS and len(theory.strata) == 1:
                self._searches.append(Repairing(theory, fixed))
        if len(theory.constraints) <= MOST_CONSTRAINTS:
            self._searches.append(Satisfiability(theory, fixed, likely))

    def prefer(self, values: Mapping[int, Collection[int]]) -> None:
        for search in self._searches:
            if isinstance(search, Satisfiability):
                search.prefer(values)

    def add(self, nogood: Nogood) -> None:
        for search in self._searches:
            search.add(nogood)

    def propose(
        self, sources: Collection[Hashable], also: Erc | None, budget: Budget
    ) -> CategoricalGrammar | set[Hashable]:
        turn = FIRST_TURN
        while self._searches:
            search, share = self._searches[0], Budget(turn)
            try:
                proposal = search.propose(sources, also, share)
            except OutOfWork:
                budget.spend(turn - share.left)
                self._searches.append(self._searches.pop(0))
                turn += turn // 2
                continue
            budget.spend(turn - share.left)
            if isinstance(proposal, set) and not also and len(proposal) > FEW_TO_BLAME:
                self._searches.sort(key=lambda search: not isinstance(search, Satisfiability))
            return proposal
        raise OutOfWork


class Solver:
    """`likely` gives the values of parameters to try first; `work` is the budget."""

    def __init__(self, dataset: Dataset, likely: Mapping[int, int], work: int) -> None:
        self.theory, self.derivations = dataset.theory, dataset.theory.cached(Derivations)
        self.fixed, self.budget = fixed_ercs(dataset), Budget(work)
        self._pairs = dataset.fixed
        self.heard: dict[str, set[str]] = {}
        for observation in dataset.observations:
            self.heard.setdefault(observation.input, set()).add(observation.overt)
        self.starts = {input: self.theory.start(input) for input in self.heard}
        self._many = len(self.theory.constraints) > MANY_CONSTRAINTS
        self._errors: list[Counterexample] = []
        self._supposed: set[Hashable] = set()
        self._proposer = Proposer(self.theory, self.fixed, likely)
        # An error in a word with many underlying forms rules out only one of them, and is dear.
        # So such words come last, and values that are heard come first.
        self._features: dict[str, int] = {}
        usual = defaultdict[int, set[int]](set)
        for input, overt, *_ in dataset.observations if self.theory.parameters else ():
            for parameter, value in (values := self.theory.heard_values(input, overt)).items():
                self._features[input] = len(values)
                usual[parameter].add(value)
        if usual:
            first = {n: {likely.get(n, 0)} for n in usual}
            self._proposer.prefer({n: own | first[n] for n, own in usual.items()})
            self._proposer.prefer(first)

    def among(self, inputs: Collection[str], likely: Mapping[int, int]) -> Solver:
        """One for a few of the inputs, on the same budget. Its work does not grow with the rest."""
        words = tuple(Observation(x, overt) for x in inputs for overt in sorted(self.heard[x]))
        own = {n: likely.get(n, 0) for x in inputs for n in self.theory.parameters_of(x)}
        solver = Solver(Dataset(self.theory, words, fixed=self._pairs), own, 0)
        solver.budget = self.budget
        self.budget.spend(len(self.theory.constraints) ** 3 // 10 + WORK_OF_A_COMPARISON * len(own))
        return solver

    def find(
        self,
        inputs: Collection[str],
        also: Erc | None = None,
        *,
        values: Iterable[tuple[int, int]] = (),
        keeping: frozenset[Erc] = frozenset(),
    ) -> CategoricalGrammar | list[str]:
        """A grammar that says just what was heard for these inputs, or else those to blame.

        It also meets the condition `also`, which has one higher constraint, and all those of
        `keeping`, and has these (parameter, value) pairs.
        """
        suppositions: list[frozenset[Erc] | tuple[int, int]] = [keeping, *values]
        for supposition in suppositions:
            self._suppose(supposition)
        sources, features = set[Hashable]([*inputs, *suppositions]), self._features.get
        in_order = sorted(inputs, key=lambda x: features(x, 0)) if self._features else inputs
        while isinstance(
            proposal := self._proposer.propose(sources, also, self.budget), CategoricalGrammar
        ):
            wrong = 0
            for input in in_order:
                said, trail = self._produce(input, proposal)
                if said != self.heard[input]:
                    for own in self._with_like_errors(input, said, trail):
                        self._learn(input, *own)
                    self.budget.spend(WORK_OF_A_FEATURE * features(input, 0))
                    most = (
                        len(inputs) // LONG_WORDS_PER_ERROR if features(input) else ERRORS_PER_ROUND
                    )
                    if (wrong := wrong + 1) >= most:
                        break
            if not wrong:
                return proposal
        return [input for input in inputs if input in proposal]

    def _with_like_errors(
        self, input: str, said: set[str], trail: Trail
    ) -> list[tuple[set[str], Trail]]:
        """With many constraints a proposal is dear, so a word with several parses teaches all."""
        step, (overt, *others) = trail[0][0] if trail else None, self.heard[input]
        if others or not (self._many and isinstance(step, Tableau) and step.final):
            return [(said, trail)]
        if len(step.parses.get(overt, ())) < 2 or len(step.viable) > SMALL_TABLEAU:
            return [(said, trail)]
        rivals = (c for c in step.viable if step.successors[c] != overt)
        return [({str(step.successors[c])}, [(step, c)]) for c in rivals]

    def _learn(self, input: str, said: set[str], trail: Trail) -> None:
        heard, values = self.heard[input], []
        conditions: dict[Erc, None] = {}
        for step, taken in trail:
            if isinstance(step, Choice):
                values.append((step.parameter, taken))
                continue
            successors = step.successors
            rivals = [
                c
                for c in step.viable
                if successors[c] in heard or not isinstance(successors[c], str)
            ]
            conditions |= {c[::-1]: None for c in step.compare(taken, rivals) if c[1]}
        nogood = Nogood(input, tuple(conditions), tuple(values))
        self._proposer.add(nogood)
        self._errors.append(Counterexample(tuple(sorted(said)), trail, nogood))
        self.budget.spend(WORK_OF_A_COMPARISON * (len(trail) - len(values)) + len(conditions))

    def _suppose(self, supposition: frozenset[Erc] | tuple[int, int]) -> None:
        if supposition in self._supposed:
            return
        self._supposed.add(supposition)
        if isinstance(supposition, frozenset):
            nogoods = [Nogood(supposition, (condition,)) for condition in sorted(supposition)]
        else:
            parameter, value = supposition
            others = set(range(len(self.theory.parameters[parameter].values))) - {value}
            nogoods = [Nogood(supposition, (), ((parameter, other),)) for other in others]
        for nogood in nogoods:
            self._proposer.add(nogood)

    def allows(self, input: str, parameter: int, value: int) -> bool:
        """Whether some grammar in which the parameter has this value gets the input right."""
        return isinstance(self.find([input], values=[(parameter, value)]), CategoricalGrammar)

    def accepts(self, grammar: CategoricalGrammar, inputs: Iterable[str]) -> bool:
        """Whether it says what was heard. It is taken to respect the fixed rankings."""
        return all(self._produce(input, grammar)[0] == self.heard[input] for input in inputs)

    def _produce(self, input: str, grammar: CategoricalGrammar) -> tuple[set[str], Trail]:
        said = self.derivations.produce(input, self.starts[input], grammar, self.heard[input])
        self.budget.spend(1 + len(said[1]) * (1 + 4 * self._many))
        return said

    def conflict(self, inputs: Iterable[str]) -> list[str]:
        """Some of the inputs that no grammar gets right together; none if one does."""
        found = self.find(dict.fromkeys(inputs))
        return [] if isinstance(found, CategoricalGrammar) else found

    def proof(self, inputs: Iterable[str]) -> list[Counterexample]:
        """A minimal set of errors that cannot all be avoided, for inputs found to conflict."""
        errors = [e for input in inputs for e in self._errors if e.nogood.source == input]
        proposer = Proposer(self.theory, self.fixed, {})
        for n, error in enumerate(errors):
            proposer.add(error.nogood._replace(source=n))

        def conflict(some: list[int]) -> list[int]:
            blamed = proposer.propose(set(some), None, self.budget)
            return (
                [] if isinstance(blamed, CategoricalGrammar) else [n for n in some if n in blamed]
            )

        return [errors[n] for n in minimal(conflict([*range(len(errors))]), conflict)]
