"""What a user can say about how phonotactics is learned."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from phonolearn.data.suggestions import unknown
from phonolearn.learners.catalogue import setting
from phonolearn.learners.settings import checked


@dataclass(frozen=True, kw_only=True)
class PhonotacticSettings:
    """The defaults hold for every language; docs/phonotactics.md says how they were chosen."""

    max_constraints: int = setting(200, "Stop when the grammar has so many.", 1, 1000)
    variance: float = setting(0.4, "That of the prior, which keeps weights near 0.", 0.01, 100)
    price: float = setting(
        0.05,
        "The log-likelihood that a constraint must gain for each bit of its length.",
        0.01,
        100,
    )
    frequency_power: float = setting(
        0.5, "A word counts as its frequency to this power: 1 for tokens, 0 for types.", 0, 1
    )
    baseline: float = setting(
        0.5, "How far a segment's rarity is taken for granted, and not held against it.", 0, 1
    )

    def __post_init__(self) -> None:
        for own in fields(self):
            value = checked(own.name, getattr(self, own.name), own.type, own.metadata)
            object.__setattr__(self, own.name, value)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> PhonotacticSettings:
        known = [own.name for own in fields(cls)]
        for name in given:
            if name not in known:
                raise unknown("setting", name, known)
        return cls(**given)
