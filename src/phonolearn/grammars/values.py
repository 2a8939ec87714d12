"""Grammars with a number for each constraint, and the first of them: Stochastic OT."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from phonolearn.data.arrays import Floats
from phonolearn.data.words import Outcome
from phonolearn.errors import error
from phonolearn.grammars.base import Grammar, choices_from_json
from phonolearn.grammars.sampler import Sampler
from phonolearn.grammars.wide import Rankings, WideTable, is_wide
from phonolearn.inference.evaluator import Evaluator, Targets
from phonolearn.inference.kernels.draw import CHUNK
from phonolearn.inference.kernels.error_driven import LEAST_NOISE
from phonolearn.inference.kernels.primitives import ALL, kernel_seed
from phonolearn.inference.options import Draws, Options
from phonolearn.inference.theory import Parameter, Theory, in_strata

QUICK_DRAWS, FULL_DRAWS, PRECISE_DRAWS = 1_024, 10_240, 409_600
_MOST_PRECISE_WORK = 1_000_000_000  # draws × (constraints² + inputs × constraints)


@dataclass(frozen=True, eq=False)
class ValueGrammar(Grammar):
    """A ranking value or a weight for each constraint. `pairwise` ignores the floor at 0."""

    names: tuple[str, ...]
    values: Floats
    noise: float = 0.0
    """The standard deviation of the Gaussian noise that each draw adds to each value."""
    negative: bool = True
    """Whether a drawn value may be below 0."""
    layers: tuple[str, ...] = ("",)
    """The strata. `values` has those of one after another."""
    lexicon: Mapping[Parameter, Floats] = field(default_factory=dict)
    """The probability of each value of each lexical feature."""

    @property
    def constraints(self) -> tuple[str, ...]:
        return self.names

    @property
    def strata(self) -> tuple[str, ...]:
        return self.layers

    @property
    def choices(self) -> Mapping[Parameter, Floats]:
        return self.lexicon

    def with_choices(self, theory: Theory, choices: Mapping[Parameter, Floats]) -> Self:
        return replace(self, lexicon={**self.lexicon, **choices})

    @property
    def size(self) -> int:
        """How many numbers it has, not counting probabilities that the others settle."""
        return len(self.values) + sum(len(p) - 1 for p in self.lexicon.values())

    @property
    def pairwise(self) -> Floats:
        values = self.ordered(self.names)
        gaps = (values[:, None] - values[..., None]) / (2 * max(self.noise, LEAST_NOISE))
        return np.vectorize(math.erfc, otypes=[float])(gaps) / 2

    @property
    def named_values(self) -> dict[str, float]:
        """With several strata, the names are such as `Max (word)`."""
        return dict(zip(in_strata(self.names, self.layers), self.values.tolist(), strict=True))

    @property
    def numbers(self) -> dict[str, float]:
        return self.named_values | super().numbers

    def ordered(self, constraints: Sequence[str]) -> Floats:
        """(strata, constraints)"""
        index = {name: k for k, name in enumerate(self.names)}
        return self.values.reshape(len(self.layers), -1)[:, [index[x] for x in constraints]].copy()

    def chances(self, theory: Theory) -> Floats:
        """Of all the values of a theory's parameters in a row. New ones have even odds."""
        even = (np.full(len(x.values), 1 / len(x.values)) for x in theory.parameters)
        return np.concatenate([[], *map(self.lexicon.get, theory.parameters, even, strict=True)])

    def odds(self, theory: Theory) -> Floats:
        return np.log(self.chances(theory).clip(min=1e-300))

    def _noisy(self, constraints: Sequence[str], draws: int, rng: np.random.Generator) -> Floats:
        """(strata, constraints, draws)"""
        noise = rng.standard_normal((len(self.layers), len(constraints), draws))
        return self.ordered(constraints)[..., None] + max(self.noise, LEAST_NOISE) * noise

    def _enough(self, inputs: Sequence[str], precise: bool) -> int:
        size = len(self.names) + 1
        affordable = _MOST_PRECISE_WORK // (size * (size + len(inputs))) // QUICK_DRAWS
        return max(FULL_DRAWS, min(PRECISE_DRAWS, affordable * QUICK_DRAWS) if precise else 0)

    def to_json(self) -> dict[str, Any]:
        saved = {"values": self.named_values, "noise": self.noise, "negative": self.negative}
        if self.layers != ("",):
            saved |= {"constraints": self.names, "strata": self.layers}
        return saved | ({"parameters": self.choices_to_json()} if self.lexicon else {})

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        values, noise = np.array([*saved["values"].values()], float), float(saved["noise"])
        if not np.isfinite([*values, noise]).all():
            raise error("damaged", "The grammar's values are not all numbers.")
        names, strata = (
            tuple(saved.get("constraints", saved["values"])),
            tuple(saved.get("strata", [""])),
        )
        lexicon = choices_from_json(saved.get("parameters", ()))
        return cls(
            names,
            values.reshape(len(names) * len(strata)),
            noise,
            bool(saved["negative"]),
            strata,
            lexicon,
        )


class StochasticOt(ValueGrammar):
    """Each draw ranks by value plus noise (Boersma 1997). With no noise, ties are permuted."""

    kind = "stochastic-ot"

    @property
    def free_parameters(self) -> int | None:
        # Adding the same to every value changes nothing.
        return self.size - len(self.layers) if self.noise else None

    def _rankings(self, theory: Theory, draws: int, rng: np.random.Generator) -> Rankings:
        values = self._noisy(theory.constraints, draws, rng)[0]
        return (-values.T).argsort().astype(np.int16, order="C")

    def _draws(self, theory: Theory, draws: int, rng: np.random.Generator) -> Draws:
        options = theory.cached(Options.of)
        values = self._noisy(options.constraints, draws, rng)
        planes = np.empty((options.count, draws // 64), np.uint64)
        for own, ranking in zip(values, options.ranking, strict=True):
            for a, option in enumerate(ranking):
                above = np.packbits(own[a] > own[:a], axis=1).view(np.uint64)
                planes[option[:a]], planes[option[:a] ^ 1] = above, ~above
        chunks = planes.reshape(options.count, draws // 64 // CHUNK, CHUNK).swapaxes(0, 1).copy()
        found = Draws(chunks, np.full(draws // 64, ALL), draws)
        if theory.parameters:
            p = np.append(np.zeros(2 * options.pairs), self.chances(theory))
            choices = np.arange(options.pairs, len(options.sizes))
            Sampler(options, draws // 64).redraw(found, p, choices, kernel_seed(rng))
        return found

    def probabilities(
        self, targets: Targets, rng: np.random.Generator, *, threads: int = 1
    ) -> Floats:
        if is_wide(theory := targets.theory):
            rankings = self._rankings(theory, QUICK_DRAWS, rng)
            table = theory.cached(WideTable)
            return table.matches(targets, rankings, kernel_seed(rng), threads).mean(axis=1)
        draws = self._draws(theory, QUICK_DRAWS, rng)
        return targets.shares(draws, rng, threads)

    def outcomes(
        self,
        theory: Theory,
        inputs: Sequence[str],
        rng: np.random.Generator,
        *,
        precise: bool = False,
        threads: int = 1,
    ) -> list[list[Outcome]]:
        if is_wide(theory):
            rankings = self._rankings(theory, self._enough(inputs, precise), rng)
            return theory.cached(WideTable).outcomes(inputs, rankings, kernel_seed(rng), threads)
        draws = self._draws(theory, self._enough(inputs, precise), rng)
        return theory.cached(Evaluator).outcomes(inputs, draws, kernel_seed(rng))
