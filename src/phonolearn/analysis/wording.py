"""Grammars and ranking conditions in a linguist's words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from phonolearn.data.bits import members
from phonolearn.data.text import mapping
from phonolearn.inference.demotion import Erc
from phonolearn.inference.derivations import CategoricalGrammar
from phonolearn.inference.theory import Theory, in_strata
from phonolearn.phonology.forms import ABSENT
from phonolearn.theories.lexicon import lexicon_in

WORDS_LISTED, FORMS_LISTED = 12, 8
INCOMPLETE = "The search reached its limit, so other underlying forms may be equally good too."


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *most, last = words
    if len(most) > WORDS_LISTED:
        most, last = most[:WORDS_LISTED], f"{len(most) + 1 - WORDS_LISTED:,} more"
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def grammar_noun(theory: Theory) -> str:
    if not theory.strata:
        return "setting of the parameters"
    return "grammar" if theory.parameters or len(theory.strata) > 1 else "ranking"


class Datum(NamedTuple):
    input: str
    overt: str

    def __str__(self) -> str:
        return mapping(self.input, self.overt)


class RankingCondition(NamedTuple):
    """At least one of `higher` outranks all of `lower`."""

    higher: tuple[str, ...]
    lower: tuple[str, ...]

    @classmethod
    def of(cls, condition: Erc, names: Sequence[str]) -> RankingCondition:
        return cls(*(tuple(names[k] for k in members(side)) for side in condition))

    def to_json(self) -> dict[str, list[str]]:
        return {"higher": list(self.higher), "lower": list(self.lower)}

    def __str__(self) -> str:
        return f"{' or '.join(self.higher)} ≫ {' and '.join(self.lower)}"


def ranking_lines(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """(higher, lower) pairs as 'A, B ≫ C, D', those with the same lower constraints together."""
    lower: dict[str, list[str]] = {}
    for above, below in pairs:
        lower.setdefault(above, []).append(below)
    higher: dict[str, list[str]] = {}
    for name, names in lower.items():
        higher.setdefault(", ".join(names), []).append(name)
    return [f"{', '.join(names)} ≫ {below}" for below, names in higher.items()]


def bit_names(theory: Theory) -> list[str]:
    """The name of each bit in a set of constraints."""
    return in_strata(theory.constraints, theory.strata)


@dataclass(frozen=True)
class NamedGrammar:
    """One categorical grammar, by name. A part that the theory lacks is empty."""

    rankings: Mapping[str, tuple[str, ...]]
    """For each stratum, the constraints from highest to lowest."""
    settings: Mapping[str, str]
    """The value of each parameter."""
    lexicon: Mapping[str, str]
    """The underlying form of each morpheme."""

    @classmethod
    def of(cls, theory: Theory, grammar: CategoricalGrammar) -> NamedGrammar:
        rankings = {
            stratum: tuple(theory.constraints[k] for k in ranking)
            for stratum, ranking in zip(theory.strata, grammar.rankings, strict=True)
        }
        own, lexicon = theory.parameters, {}
        if words := lexicon_in(theory):
            own = words.theory.parameters
            lexicon = {name: words.underlying(name, grammar.values) for name in words.morphemes}
        settings = {p.name: p.values[grammar.values.get(n, 0)] for n, p in enumerate(own)}
        return cls(rankings, settings, lexicon)

    @property
    def ranking(self) -> tuple[str, ...]:
        """Highest first. Several strata follow one another, with names such as `Max (word)`."""
        several = len(self.rankings) > 1
        ranked = ((name, s) for s, names in self.rankings.items() for name in names)
        return tuple(f"{name} ({s})" if several else name for name, s in ranked)

    def __str__(self) -> str:
        """The rankings and settings; the lexicon can be too long for a line."""
        named = len(self.rankings) > 1
        parts = [f"{s}: " * named + " ≫ ".join(names) for s, names in self.rankings.items()]
        return "; ".join([*parts, *(f"{name} = {value}" for name, value in self.settings.items())])

    def to_json(self) -> dict[str, Any]:
        return {
            "ranking": list(self.ranking),
            "rankings": {stratum: list(names) for stratum, names in self.rankings.items()},
            "settings": dict(self.settings),
            "lexicon": dict(self.lexicon),
        }


def other_forms(forms: Sequence[str]) -> str:
    more = len(forms) - FORMS_LISTED
    shown = ", ".join(f"/{form or ABSENT}/" for form in forms[:FORMS_LISTED])
    return shown + f" and {more:,} more" * (more > 0)
