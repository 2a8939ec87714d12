"""Each learner's settings: name, type, default, help and limits.

They stand apart from the learners' code so that `--help` can read them without loading numba.
A learner's `defaults` changes those that depend on the data.
"""

from dataclasses import dataclass, field
from math import inf
from typing import Any, ClassVar, Literal


def setting(
    default: Any, help: str, low: float = -inf, high: float = inf, shown: bool = False
) -> Any:
    """A field with its help and limits. To change only the default, a subclass writes a value.

    With `shown`, the default stands in `Settings` when the setting is not given, in place of None.
    """
    return field(default=default, metadata={"help": help, "low": low, "high": high, "shown": shown})


def _rate(default: float, high: float) -> Any:
    return setting(default, "The learning rate of an online learner.", 1e-9, high)


@dataclass(frozen=True, kw_only=True)
class LearnerSettings:
    """What every learner reads."""

    learner: ClassVar[str]
    home: ClassVar[str]
    """The module and class of the learner."""

    iterations: int = setting(
        1_000,
        "The most passes through the data or, for an online learner, the most data.",
        0,
        10**10,
    )
    early_stop: bool = setting(
        True, "Stop as soon as the data are learned or the likelihood has settled.", shown=True
    )
    every: int | None = setting(
        None, "Record the trace and test for success at every so many iterations.", 1, 10**10
    )


@dataclass(frozen=True, kw_only=True)
class BiasedSettings(LearnerSettings):
    bias: str | None = setting(
        None,
        "Where rankings start: 'markedness' (over faithfulness), 'file' (its initial values), or "
        "a ranking such as 'Onset, NoCoda >> Max'.",
    )


@dataclass(frozen=True, kw_only=True)
class ChoiceSettings(BiasedSettings):
    stop_draws: int = setting(
        100,
        "Stop when this many drawn grammars make no error (100; with a lexicon, 10,000).",
        1,
        10**6,
    )


@dataclass(frozen=True, kw_only=True)
class EdlSettings(ChoiceSettings):
    learner, home = "edl-batch", "edl:BatchEdl"

    samples: int = setting(50, "r, the number of productions behind each match rate.", 1, 10**6)
    exact: bool = setting(
        False,
        "Compute rewards from all the settings of a few parameters, instead of sampling them.",
        shown=True,
    )
    phonotactic: int = setting(
        0,
        "For this many iterations the lexicon stays as it began, and only the grammar moves.",
        0,
        10**10,
    )
    exceptions: bool = setting(
        False,
        "When learning stalls, index a copy of a constraint to the morphemes that disagree.",
        shown=True,
    )


@dataclass(frozen=True, kw_only=True)
class OnlineEdlSettings(EdlSettings):
    learner, home = "edl-online", "edl:OnlineEdl"

    iterations: int = 10_000
    rate: float = _rate(0.25, high=1)


@dataclass(frozen=True, kw_only=True)
class EdlPlusSettings(EdlSettings):
    learner, home = "edl-plus", "edl_plus:EdlPlus"

    iterations: int = 3_000
    samples: int = 8


@dataclass(frozen=True, kw_only=True)
class NplSettings(ChoiceSettings):
    learner, home = "npl", "npl:Npl"

    iterations: int = 10_000_000
    rate: float = _rate(0.1, high=1)
    batch: int = setting(
        0,
        "npl moves a value only when its matches and mismatches differ by this many; 0 for always.",
        0,
        10**6,
    )


@dataclass(frozen=True, kw_only=True)
class WeightSettings(BiasedSettings):
    initial: float = setting(
        1.0, "Where every ranking value or weight starts (gla: 10; maxent: 1).", -10_000, 10_000
    )
    negative: bool = setting(False, "Allow weights below 0.")


@dataclass(frozen=True, kw_only=True)
class GlaSettings(WeightSettings):
    learner, home = "gla", "gla:Gla"

    iterations: int = 1_000_000
    initial: float = 10.0
    model: Literal["ot", "hg", "maxent"] = setting(
        "ot", "gla's grammar: ot (Stochastic OT, the default), hg (Noisy HG) or maxent."
    )
    parsing: Literal["rip", "rrip", "eip", "random"] = setting(
        "eip", "How gla finds a datum's hidden structure: rip, rrip, eip (the default) or random."
    )
    rate: float = _rate(0.1, high=1_000)
    final_rate: float | None = setting(
        None,
        "gla's rate falls geometrically from --rate to this at the last iteration.",
        1e-9,
        1_000,
    )
    noise: float = setting(2.0, "The standard deviation of gla's evaluation noise (2).", 0, 1_000)


@dataclass(frozen=True, kw_only=True)
class EdcdSettings(BiasedSettings):
    learner, home = "edcd", "edcd:Edcd"

    iterations: int = 10_000
    ties: Literal["pooled", "permuted"] = setting(
        "permuted",
        "Whether edcd orders a stratum at random (permuted, the default) or adds its marks "
        "(pooled).",
    )


@dataclass(frozen=True, kw_only=True)
class MaxEntSettings(WeightSettings):
    learner, home = "maxent", "maxent:MaxEnt"

    iterations: int = 10_000
    sigma: float | None = setting(
        None,
        "The standard deviation, not its square, of maxent's Gaussian prior on each weight.",
        1e-6,
        1e12,
    )
    mu: float | None = setting(None, "The mean of that prior (0).", -10_000, 10_000)
    cross_validate: bool = setting(False, "Choose --sigma by its fit to held-out data, in 5 folds.")
    propensity: float | None = setting(
        None,
        "Give each morpheme its own addition to each weight, under a prior with this standard "
        "deviation.",
        1e-6,
        1_000,
    )
    restarts: int = setting(
        5,
        "How many more times maxent may start, from random weights, if structure is hidden.",
        0,
        10_000,
    )


@dataclass(frozen=True, kw_only=True)
class GuessingSettings(LearnerSettings):
    learner, home = "random", "guessing:Guessing"

    iterations: int = 1_000_000


_EDL = EdlPlusSettings, EdlSettings, OnlineEdlSettings
_RIVALS = GlaSettings, EdcdSettings, MaxEntSettings, NplSettings, GuessingSettings
LEARNERS: dict[str, type[LearnerSettings]] = {own.learner: own for own in (*_EDL, *_RIVALS)}
