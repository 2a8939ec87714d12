"""The grammar of expectation driven learning: a probability for each option of each choice.

Over pairs of constraints it is the Pairwise Ranking Grammar (Jarosz 2015, §2.1), over lexical
features the probabilistic lexicon (§4.1), and over parameters Yang's (2002) grammar.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonolearn.data.arrays import Floats
from phonolearn.data.words import Outcome
from phonolearn.errors import error
from phonolearn.grammars.base import Grammar, choices_from_json
from phonolearn.grammars.closure import locked
from phonolearn.grammars.sampler import Sampler
from phonolearn.grammars.wide import Rankings, WideTable, affordable, draw_rankings, is_wide
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.evaluator import Evaluator, Targets
from phonolearn.inference.kernels.primitives import kernel_seed
from phonolearn.inference.options import Options
from phonolearn.inference.theory import Parameter, Theory

SET = 1e-16  # an option less likely than this is ruled out
BIAS = 0.9  # as in the Hidden Structure Suite
QUICK_ROUNDS, FULL_ROUNDS, PRECISE_ROUNDS = 32, 400, 6_400  # of 64 draws each
_MOST_PRECISE_WORK = 20_000_000  # rounds × (options + inputs)
_QUICK_WORK, _FULL_WORK = 3_000_000, 100_000_000  # draws × pairs


@dataclass(frozen=True, eq=False)
class ChoiceGrammar(Grammar):
    """`p[option]` sums to 1 over each choice, and the set pairs are transitively closed."""

    kind = "choices"

    options: Options
    p: Floats

    @classmethod
    def initial(
        cls,
        theory: Theory,
        *,
        fixed: Iterable[tuple[str, str]] = (),
        bias: Mapping[str, float] | None = None,
    ) -> ChoiceGrammar:
        """Even odds, except that `fixed` pairs hold and those with unequal `bias` start at .9."""
        options = theory.cached(Options.of)
        p = 1 / options.sizes[options.choice]
        height = np.array([(bias or {}).get(name, np.nan) for name in options.constraints])
        favoured = options.ranking[:, height[:, None] > height]
        p[favoured], p[favoured ^ 1] = BIAS, 1 - BIAS
        index = options.constraints.index
        for higher, lower in fixed:
            pair = options.ranking[:, index(higher), index(lower)]
            p[pair], p[pair ^ 1] = 1, 0
        return cls.closed(options, p)

    @classmethod
    def closed(cls, options: Options, p: Floats, before: Floats | None = None) -> ChoiceGrammar:
        """Set the nearly certain pairs, and all that follows from them.

        It is quicker if told of a closed grammar `before`, whose set pairs `p` has kept.
        """
        doubts = np.append(p, 0.5)[options.ranking.mT]
        p = np.where(p < SET, 0, p)
        for option, doubt in zip(options.ranking, doubts, strict=True):
            settled = None if before is None else (before[option.T] == 0) & (option >= 0)
            certain = option[locked(doubt < SET, doubt, settled)]
            p[certain], p[certain ^ 1] = 1, 0
        return cls(options, p)

    def updated(self, p: Floats) -> ChoiceGrammar:
        """The grammar with new probabilities, closed again if any has just become certain."""
        possible = self.p.astype(bool)
        if (p >= SET).tobytes() == possible.tobytes():
            return ChoiceGrammar(self.options, p)
        return self.closed(self.options, p, None if p[~possible].any() else self.p)

    def scaled(self, factors: Floats) -> ChoiceGrammar:
        """The grammar with each option's odds multiplied by a number above 0."""
        p, choice = self.p * factors, self.options.choice
        return ChoiceGrammar(self.options, p / np.bincount(choice, p)[choice])

    def carried_to(self, theory: Theory) -> ChoiceGrammar:
        """This grammar for another theory, matched by name; whatever is new has even odds."""
        new, old = theory.cached(Options.of), self.options
        if new is old:
            return self
        p = self.initial(theory).p
        known = [name for name in new.constraints if name in old.constraints]
        here, there = ([o.constraints.index(name) for name in known] for o in (new, old))
        pairs = ~np.eye(len(known), dtype=bool)
        for to, source in zip(new.ranking, old.ranking, strict=True):
            p[to[np.ix_(here, here)][pairs]] = self.p[source[np.ix_(there, there)][pairs]]
        index = {parameter: n for n, parameter in enumerate(old.parameters)}
        for n, parameter in enumerate(new.parameters):
            if parameter in index:
                p[new.values(n)] = self.p[old.values(index[parameter])]
        return self.closed(new, p)

    def with_choices(self, theory: Theory, choices: Mapping[Parameter, Floats]) -> ChoiceGrammar:
        options, p = (own := self.carried_to(theory)).options, own.p.copy()
        for n, parameter in enumerate(options.parameters):
            p[options.values(n)] = choices.get(parameter, p[options.values(n)])
        return ChoiceGrammar(options, p)

    @classmethod
    def certain(cls, theory: Theory, grammar: CategoricalGrammar) -> ChoiceGrammar:
        options = theory.cached(Options.of)
        p = np.zeros(options.count)
        for pairs, ranking in zip(options.ranking, grammar.rankings, strict=True):
            p[pairs[np.ix_(ranking, ranking)][np.triu_indices(len(ranking), 1)]] = 1
        for n in range(len(options.parameters)):
            p[options.first_value[n] + grammar.values.get(n, 0)] = 1
        return cls(options, p)

    def ercs(self) -> frozenset[Erc]:
        """The pairs that are set."""
        size, pairs = len(self.constraints), np.argwhere(self.pairwise == 1).tolist()
        return frozenset((1 << s * size + a, 1 << s * size + b) for s, a, b in pairs)

    @property
    def constraints(self) -> tuple[str, ...]:
        return self.options.constraints

    @property
    def strata(self) -> tuple[str, ...]:
        return self.options.strata

    @property
    def pairwise(self) -> Floats:
        return np.append(self.p, 0.5)[self.options.ranking]

    @property
    def choices(self) -> dict[Parameter, Floats]:
        cuts = self.options.first_value
        own = zip(self.options.parameters, cuts, cuts[1:], strict=False)
        return {x: self.p[first:end] for x, first, end in own}

    @property
    def free_parameters(self) -> int:
        return self.options.count - len(self.options.sizes)

    def probabilities(
        self, targets: Targets, rng: np.random.Generator, *, threads: int = 1
    ) -> Floats:
        grammar = self.carried_to(targets.theory)
        count = affordable(64 * QUICK_ROUNDS, _QUICK_WORK, targets.theory)
        if is_wide(targets.theory):
            return grammar.wide_matches(targets, count, rng, threads)[1].mean(axis=1)
        draws = Sampler(grammar.options, count // 64, threads=threads).draw(grammar.p, rng)
        return targets.shares(draws, rng, threads)

    def wide_matches(
        self, targets: Targets, draws: int, rng: np.random.Generator, threads: int
    ) -> tuple[Rankings, NDArray[np.bool_]]:
        """Some draws for a wide table, and (targets, draws): which of them say each target."""
        rankings = draw_rankings(self.pairwise[0], draws, kernel_seed(rng), threads)
        table = targets.theory.cached(WideTable)
        return rankings, table.matches(targets, rankings, kernel_seed(rng), threads)

    def outcomes(
        self,
        theory: Theory,
        inputs: Sequence[str],
        rng: np.random.Generator,
        *,
        precise: bool = False,
        threads: int = 1,
    ) -> list[list[Outcome]]:
        grammar = self.carried_to(theory)
        most = _MOST_PRECISE_WORK // (len(grammar.p) + len(inputs) + 1)
        rounds = max(FULL_ROUNDS, min(PRECISE_ROUNDS, most) if precise else 0)
        count = affordable(64 * rounds, _FULL_WORK, theory)
        if is_wide(theory):
            rankings = draw_rankings(grammar.pairwise[0], count, kernel_seed(rng), threads)
            return theory.cached(WideTable).outcomes(inputs, rankings, kernel_seed(rng), threads)
        draws = Sampler(grammar.options, count // 64, threads=threads).draw(grammar.p, rng)
        return theory.cached(Evaluator).outcomes(inputs, draws, kernel_seed(rng))

    def to_json(self) -> dict[str, Any]:
        return {
            "constraints": self.constraints,
            "strata": self.strata,
            "pairwise": self.pairwise.tolist(),
            "parameters": self.choices_to_json(),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> ChoiceGrammar:
        choices = choices_from_json(saved["parameters"])
        options = Options(tuple(saved["constraints"]), tuple(saved["strata"]), tuple(choices))
        p = np.empty(options.count)
        pairs = options.ranking >= 0
        p[options.ranking[pairs]] = np.reshape(saved["pairwise"], pairs.shape)[pairs]
        p[2 * options.pairs :] = np.concatenate([[], *choices.values()])
        if not ((p >= 0).all() and np.allclose(np.bincount(options.choice, p), 1)):
            raise error("damaged", "The grammar's probabilities do not add up to 1.")
        return cls.closed(options, p)
