"""The settings of a learning job: one record gives Python's keywords, the flags and TOML's keys."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from phonolearn.data.problems import NOWHERE, Location, error, unknown

LearnerName = Literal[
    "edl-plus", "edl-batch", "edl-online", "gla", "edcd", "maxent", "npl", "random"
]

_LIMITS: Mapping[str, tuple[float, float]] = {
    "runs": (1, 100_000),
    "seed": (0, 2**63 - 1),
    "iterations": (0, 10**10),
    "samples": (1, 1_000_000),
    "rate": (1e-9, 1_000),
    "every": (1, 10**10),
    "stop_draws": (1, 1_000_000),
    "phonotactic": (0, 10**10),
    "final_rate": (1e-9, 1_000),
    "noise": (0, 1_000),
    "initial": (-10_000, 10_000),
    "sigma": (1e-6, 1e12),
    "mu": (-10_000, 10_000),
    "restarts": (0, 10_000),
    "batch": (0, 1_000_000),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to learn. What is left unset takes the learner's default.

    Parameters
    ----------
    learner
        edl-plus is our own addition; edl-batch and edl-online are the published learners.
    runs
        How many times to learn, each with a seed of its own.
    seed
        The first run's seed, from which the others follow. Drawn and recorded if not given.
    iterations
        The most passes through the data or, for an online learner, the most data.
    samples
        r, the number of productions behind each match rate.
    rate
        The learning rate of an online learner.
    exact
        Compute rewards from all the settings of a few parameters, instead of sampling them.
    batch
        npl moves a value only when its matches and mismatches differ by this many; 0 for always.
    early_stop
        Stop as soon as the data are learned or the likelihood has settled.
    every
        Record the trace and test for success at every so many iterations.
    stop_draws
        Stop when this many drawn grammars make no error (100; with a lexicon, 10,000).
    bias
        Where rankings start: 'markedness' (over faithfulness), 'file' (its initial values), or a
        ranking such as 'Onset, NoCoda >> Max'.
    fix
        Rankings that hold whatever the data say, such as 'Max-stem >> Max'. May be repeated.
    phonotactic
        For this many iterations the lexicon stays as it began, and only the grammar moves.
    exceptions
        When learning stalls, index a copy of a constraint to the morphemes that disagree.
    parsing
        How gla finds a datum's hidden structure: rip, rrip, eip (the default) or random.
    model
        gla's grammar: ot (Stochastic OT, the default), hg (Noisy HG) or maxent.
    final_rate
        gla's rate falls geometrically from --rate to this at the last iteration.
    noise
        The standard deviation of gla's evaluation noise (2).
    initial
        Where every ranking value or weight starts (gla: 10; maxent: 1).
    negative
        Allow weights below 0.
    ties
        Whether edcd orders a stratum at random (permuted, the default) or adds its marks (pooled).
    sigma
        The standard deviation, not its square, of maxent's Gaussian prior on each weight.
    mu
        The mean of that prior (0).
    restarts
        How many more times maxent may start, from random weights (5 with hidden structure).
    """

    learner: LearnerName = "edl-plus"
    runs: int = 1
    seed: int | None = None
    iterations: int | None = None
    samples: int | None = None
    rate: float | None = None
    exact: bool = False
    batch: int | None = None
    early_stop: bool = True
    every: int | None = None
    stop_draws: int | None = None
    bias: str | None = None
    fix: tuple[str, ...] = ()
    phonotactic: int | None = None
    exceptions: bool = False
    parsing: Literal["rip", "rrip", "eip", "random"] | None = None
    model: Literal["ot", "hg", "maxent"] | None = None
    final_rate: float | None = None
    noise: float | None = None
    initial: float | None = None
    negative: bool | None = None
    ties: Literal["pooled", "permuted"] | None = None
    sigma: float | None = None
    mu: float | None = None
    restarts: int | None = None

    def __post_init__(self) -> None:
        several = isinstance(self.fix, Iterable) and not isinstance(self.fix, str)
        object.__setattr__(self, "fix", tuple(self.fix) if several else (self.fix,))
        for name, kind in _KINDS.items():
            if (value := getattr(self, name)) is not None or NoneType not in get_args(kind):
                object.__setattr__(self, name, _checked(name, value, kind))

    @classmethod
    def of(cls, given: Mapping[str, Any], where: Location = NOWHERE) -> "Settings":
        """Settings from keywords or from a file's keys, which may use - for _."""
        given = {name.replace("-", "_"): value for name, value in given.items()}
        for name in given:
            if name not in _KINDS:
                raise unknown("setting", name, _KINDS, where)
        return cls(**given)

    def given(self) -> dict[str, Any]:
        """The settings that differ from those of `Settings()`."""
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if getattr(self, field.name) != field.default
        }


_KINDS = get_type_hints(Settings)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _checked(name: str, value: Any, kind: Any) -> Any:
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    value = value.item() if hasattr(value, "item") else value  # a NumPy number
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise unknown(name, str(value), get_args(kind))
    elif get_origin(kind) is tuple:
        if not all(isinstance(item, str) for item in value):
            raise error("bad-setting", f"{flag(name)} takes text, not {value!r}.")
    elif type(value) not in ((int, float) if kind is float else (kind,)):
        wanted = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
        raise error("bad-setting", f"{flag(name)} takes {wanted[kind]}, not {value!r}.")
    elif kind in (int, float):
        low, high = _LIMITS.get(name, (-math.inf, math.inf))
        if not (low <= value <= high and math.isfinite(value)):
            raise error("bad-setting", f"{flag(name)} is {value}.", f"Use {low:,} to {high:,}.")
    return value
