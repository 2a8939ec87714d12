"""What a job asks for: one record, made from the learners' own, gives keywords, flags and keys."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, fields, make_dataclass
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from phonolearn.data.suggestions import unknown
from phonolearn.errors import NOWHERE, Location, error
from phonolearn.learners.catalogue import LEARNERS, LearnerSettings, setting

_LearnerName: Any = Literal[tuple(LEARNERS)]


@dataclass(frozen=True, kw_only=True)
class JobSettings:
    """What is settled before a learner is made."""

    learner: _LearnerName = setting(  # noqa: RUF009  # it makes a field
        "edl-plus",
        "edl-plus is our own addition; edl-batch and edl-online are the published learners.",
        shown=True,
    )
    runs: int = setting(
        1, "How many times to learn, each with a seed of its own.", 1, 10**5, shown=True
    )
    seed: int | None = setting(
        None,
        "The first run's seed, from which the others follow. Drawn and recorded if not given.",
        0,
        2**63 - 1,
    )
    fix: tuple[str, ...] = setting(
        (),
        "Rankings that hold whatever the data say, such as 'Max-stem >> Max'. May be repeated.",
        shown=True,
    )


def declared(*records: Any) -> dict[str, Field[Any]]:
    """Each setting with its help and limits. Where the records differ, it has the widest."""
    found: dict[str, Field[Any]] = {}
    for family in (family for record in records for family in record.__mro__[-2::-1]):
        for own in (own for own in fields(family) if own.metadata):
            if own.metadata["high"] > found.setdefault(own.name, own).metadata["high"]:
                found[own.name] = own
    return found


_EVERY = declared(JobSettings, *LEARNERS.values())
_UNSET = {name: own.default if own.metadata["shown"] else None for name, own in _EVERY.items()}
_KINDS: dict[str, Any] = {name: own.type for name, own in _EVERY.items()}
_Fields: Any = make_dataclass(
    "_Fields",
    [(k, _KINDS[k] | None if unset is None else _KINDS[k], unset) for k, unset in _UNSET.items()],
    frozen=True,
    kw_only=True,
)


@dataclass(frozen=True, kw_only=True)
class Settings(_Fields):  # type: ignore[misc]
    # The command line and the web page take each setting's help from here.
    __doc__ = (
        "How to learn. What is left unset takes the learner's default.\n\nParameters\n----------\n"
        + "".join(f"{name}\n    {own.metadata['help']}\n" for name, own in _EVERY.items())
        + "\nExamples\n--------\n>>> phonolearn.Settings(learner='gla', rate=0.5).given()\n"
        "{'learner': 'gla', 'rate': 0.5}\n"
        "\nReferences\n----------\nSee :doc:`/learners`, :doc:`/maxent` and :doc:`/rivals`.\n"
    )

    def __post_init__(self) -> None:
        several = isinstance(self.fix, Iterable) and not isinstance(self.fix, str)
        object.__setattr__(self, "fix", tuple(self.fix) if several else (self.fix,))
        for name, unset in _UNSET.items():
            if (value := getattr(self, name)) is not unset:
                value = checked(name, value, _KINDS[name], _EVERY[name].metadata)
                object.__setattr__(self, name, value)

    @classmethod
    def of(cls, given: Mapping[str, Any], where: Location = NOWHERE) -> Settings:
        """Settings from keywords or from a file's keys, which may use - for _."""
        given = {name.replace("-", "_"): value for name, value in given.items()}
        for name in given:
            if name not in _EVERY:
                raise unknown("setting", name, _EVERY, where)
        return cls(**given)

    def given(self) -> dict[str, Any]:
        """The settings that differ from those of `Settings()`."""
        return {name: value for name, value in vars(self).items() if value != _UNSET[name]}

    def but(self, **changes: Any) -> Settings:
        return Settings(**vars(self) | changes)

    def own(self) -> LearnerSettings:
        """The learner's own record, with its usual defaults for whatever is unset."""
        record, given = LEARNERS[self.learner], self.given()
        return record(**{f.name: given[f.name] for f in fields(record) if f.name in given})


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def checked(name: str, value: Any, kind: Any, limits: Mapping[str, Any]) -> Any:
    """A setting's value, if it is of its `kind` and within the `limits` that `setting` records."""
    kind = get_args(kind)[0] if NoneType in get_args(kind) else kind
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
        low, high = limits["low"], limits["high"]
        if not (low <= value <= high and math.isfinite(value)):
            raise error("bad-setting", f"{flag(name)} is {value}.", f"Use {low:,} to {high:,}.")
    return value
