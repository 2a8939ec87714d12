"""CON: each kind of constraint, read from its description."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import prod
from time import process_time
from typing import Any, NamedTuple

import regex

from phonolearn.data.problems import error, unknown
from phonolearn.phonology.description import names, table, text, texts
from phonolearn.phonology.forms import ABSENT
from phonolearn.phonology.operations import Context, Rule, read_context, read_rule
from phonolearn.phonology.patterns import Item, Notation, bad_pattern, matchable
from phonolearn.phonology.segments import decomposed

MARKEDNESS = ("markedness", "regex")
FAITHFULNESS = ("faithfulness", "ident", "max", "dep")
TYPES = (*MARKEDNESS, *FAITHFULNESS, "two_level", "serial_markedness", "copy")
MOST_REPEATS = 100_000  # counted repeats are unrolled when a regular expression is compiled
MOST_SECONDS = 2.0  # for one regular expression in one tableau
_SECONDS_PER_FORM = 1e-4  # on top of that; an ordinary expression needs a twentieth of it


class Markedness(NamedTuple):
    """One mark for each place at which any of the patterns begins."""

    patterns: list[list[Item]]


class Faithfulness(NamedTuple):
    """One mark for each change that a rule names, in its context and in `context`."""

    rules: list[Rule]
    context: Context
    morphemes: frozenset[int] | None


class RegularExpression:
    """One mark for each letter at which a user's expression begins to match `_form_`."""

    def __init__(self, name: str, expression: str) -> None:
        self.name = name
        counts = re.findall(r"\{(\d+)", "".join(expression.split()))
        if prod(max(float(count), 1) for count in counts) > MOST_REPEATS:
            raise error("too-large", f"'{expression}' repeats too often.", "Use smaller counts.")
        try:
            self._expression = regex.compile(expression, regex.VERSION1)
        except (regex.error, RecursionError, ValueError, KeyError) as fault:
            message = f"'{expression}' is not a regular expression: {fault}."
            raise error("bad-pattern", message, "Correct it.") from None
        with _in_time(name):
            matches_nothing = self._expression.match("", timeout=MOST_SECONDS)
        if matches_nothing:
            message = f"'{expression}' matches even where there is nothing."
            raise error("bad-pattern", message, "Make some part of it obligatory.")

    def marks(self, forms: Sequence[str]) -> list[int]:
        deadline, marks = process_time() + MOST_SECONDS + _SECONDS_PER_FORM * len(forms), []
        with _in_time(self.name):
            for form in forms:
                left = max(deadline - process_time(), 1e-9)
                marks.append(
                    len(self._expression.findall(f"_{form}_", overlapped=True, timeout=left))
                )
        return marks


@contextmanager
def _in_time(name: str) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, MemoryError):
        remedy = "Simplify it: repeats that overlap or nest, as in (a*)*, can take for ever."
        raise error("too-slow", f"The pattern of '{name}' takes too long.", remedy) from None


class History(NamedTuple):
    """All that a serial markedness constraint needs to know of the derivation so far."""

    improved: frozenset[str] = frozenset()
    in_order: int = 0


class SerialMarkedness(NamedTuple):
    """One mark once all of `order` have been improved, unless by separate steps in that order."""

    order: tuple[str, ...]

    def after(self, progress: History, improved: frozenset[str]) -> History:
        awaited = self.order[progress.in_order : progress.in_order + 1]
        in_order = progress.in_order + (not improved.isdisjoint(awaited))
        return History(progress.improved | improved.intersection(self.order), in_order)

    def violated(self, progress: History) -> bool:
        return progress.improved.issuperset(self.order) and progress.in_order < len(self.order)


class Definition(NamedTuple):
    """A constraint's entry, with a copy replaced by what it copies."""

    type: str
    value: Any
    context: str | None
    morphemes: tuple[str, ...]

    @classmethod
    def read(cls, entry: Any, earlier: Mapping[str, "Definition"]) -> "Definition":
        entry = entry if isinstance(entry, Mapping) else {"markedness": entry}
        table(entry, (*TYPES, "context", "morphemes"), "constraint type")
        types = [key for key in entry if key in TYPES]
        if len(types) != 1:
            remedy = f"Give exactly one of: {', '.join(TYPES)}."
            raise error("bad-constraint", f"This has {len(types)} types.", remedy)
        own = cls(types[0], entry[types[0]], None, ())
        if own.type == "copy":
            if text(own.value) not in earlier:
                raise unknown("earlier constraint", own.value, earlier)
            own = earlier[own.value]
        if own.type == "markedness" and any("/" in pattern for pattern in texts(own.value)):
            own = own._replace(type="two_level")
        if "context" in entry:
            if own.type not in FAITHFULNESS:
                remedy = "Write the context into the pattern."
                raise error("bad-constraint", "Only faithfulness takes `context`.", remedy)
            own = own._replace(context=text(entry["context"]))
        if "morphemes" in entry:
            if own.type in ("regex", "serial_markedness") or not names(entry["morphemes"]):
                remedy = "Give one or more morphemes to a pattern or a faithfulness constraint."
                raise error("bad-constraint", "This cannot be indexed.", remedy)
            own = own._replace(morphemes=tuple(names(entry["morphemes"])))
        return own

    def constraint(
        self, name: str, notation: Notation, morphemes: frozenset[int] | None
    ) -> Markedness | Faithfulness | RegularExpression:
        """`morphemes` numbers those that it is indexed to."""
        if self.type == "regex":
            return RegularExpression(name, "|".join(texts(self.value)))
        if self.type not in FAITHFULNESS:
            return markedness(self.value, notation, morphemes)
        context = Context() if self.context is None else read_context(self.context, notation)
        return Faithfulness(
            [self._rule(v, notation) for v in texts(self.value)], context, morphemes
        )

    def _rule(self, value: str, notation: Notation) -> Rule:
        if self.type != "ident":
            rules = {"max": f"{value} -> {ABSENT}", "dep": f"{ABSENT} -> {value}"}
            return read_rule(rules.get(self.type, value), notation, minimal=False)
        value_of = notation.inventory.feature(decomposed(value))
        if len(set(value_of.values())) < 2:
            raise error("bad-constraint", f"'{value}' cannot change.", "Give it a second value.")
        return Rule({s: [t for t in value_of if value_of[t] != value_of[s]] for s in value_of})

    def ordering(self, others: Mapping[str, "Definition"]) -> SerialMarkedness:
        order = tuple(texts(self.value))
        if len(order) < 2:
            remedy = 'List them as in ["*A", "*B"].'
            raise error("bad-constraint", "This needs two or more constraints to order.", remedy)
        known = [name for name, other in others.items() if other.type in MARKEDNESS]
        for name in order:
            if name not in known:
                raise unknown("markedness constraint", name, known)
        return SerialMarkedness(order)


def markedness(
    patterns: Any, notation: Notation, morphemes: frozenset[int] | None = None
) -> Markedness:
    readings: list[list[Item]] = []
    for pattern in texts(patterns):
        items = notation.read(pattern)
        if all(item.repeat for item in items):
            raise bad_pattern(pattern, "needs an item that is not optional")
        for reading in map(matchable, notation.readings(items)):
            readings += _loci(reading, morphemes) if morphemes else [reading]
    return Markedness(readings)


def _loci(items: list[Item], morphemes: frozenset[int]) -> Iterator[list[Item]]:
    """The pattern once for each item that could be the one in the indexed morpheme."""
    for n, item in enumerate(items):
        around, locus = [item] * (item.repeat == "*"), item._replace(repeat="", morphemes=morphemes)
        yield [*items[:n], *around, locus, *around, *items[n + 1 :]]
