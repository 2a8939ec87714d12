"""CON: each kind of constraint, read from its description."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import prod
from time import process_time
from typing import Any, NamedTuple

import regex

from phonolearn.data.problems import error, unknown
from phonolearn.phonology.description import names, table, text, texts
from phonolearn.phonology.forms import ABSENT
from phonolearn.phonology.operations import Context, Rule, in_time, read_context, read_rule
from phonolearn.phonology.patterns import (
    ANY_TAG,
    BETWEEN_CANDIDATES,
    Item,
    Notation,
    bad_pattern,
)
from phonolearn.phonology.segments import decomposed

MARKEDNESS = ("markedness", "regex")
FAITHFULNESS = ("faithfulness", "ident", "max", "dep")
TYPES = (*MARKEDNESS, *FAITHFULNESS, "two_level", "serial_markedness", "copy")
MOST_REPEATS = 100_000  # counted repeats are unrolled when a regular expression is compiled
_MARK = "!"


class Pattern:
    """One mark for each cell at which a regular expression about cells begins to match."""

    def __init__(self, name: str, alternatives: Sequence[str]) -> None:
        self.name = name
        self._starts = regex.compile(f"(?={'|'.join(alternatives)}){ANY_TAG}")

    def marks(self, tableau: str) -> list[int]:
        with in_time(self.name, tableau) as seconds:
            marked = self._starts.sub(_MARK, tableau, timeout=seconds)
        return [row.count(_MARK) for row in marked.split(BETWEEN_CANDIDATES)]


class RegularExpression:
    """One mark for each letter at which a user's expression begins to match `_form_`."""

    def __init__(self, name: str, expression: str, notation: Notation) -> None:
        self.name, self._notation = name, notation
        counts = re.findall(r"\{(\d+)", "".join(expression.split()))
        if prod(max(float(count), 1) for count in counts) > MOST_REPEATS:
            raise error("too-large", f"'{expression}' repeats too often.", "Use smaller counts.")
        try:
            self._expression = regex.compile(expression, regex.VERSION1)
        except (regex.error, RecursionError, ValueError, KeyError) as fault:
            message = f"'{expression}' is not a regular expression: {fault}."
            raise error("bad-pattern", message, "Correct it.") from None
        with in_time(name, "") as seconds:
            if self._expression.match("", timeout=seconds):
                message = f"'{expression}' matches even where there is nothing."
                raise error("bad-pattern", message, "Make some part of it obligatory.")

    def marks(self, tableau: str) -> list[int]:
        with in_time(self.name, tableau) as seconds:
            deadline, marks = process_time() + seconds, []
            for form in self._notation.spell(tableau).split("\n"):
                if (left := deadline - process_time()) <= 0:
                    raise TimeoutError
                found = self._expression.findall(f"_{form}_", overlapped=True, timeout=left)
                marks.append(len(found))
        return marks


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

    def counter(self, name: str, notation: Notation, tags: str) -> Pattern | RegularExpression:
        """What counts the marks. `tags` matches the tags of the morphemes it is indexed to."""
        if self.type == "regex":
            return RegularExpression(name, "|".join(texts(self.value)), notation)
        if self.type not in FAITHFULNESS:
            return markedness(name, self.value, notation, tags)
        outer = Context() if self.context is None else read_context(self.context, notation)
        alternatives = []
        for value in texts(self.value):
            rule = self._rule(value, notation)
            sources = defaultdict(list)
            for source, results in rule.changes.items():
                sources[notation.one_of(results)].append(source)
            cells = "|".join(notation.one_of(these) + to for to, these in sources.items())
            before, after = outer.before + rule.context.before, outer.after + rule.context.after
            alternatives.append(f"{before}{tags}(?:{cells}){after}")
        return Pattern(name, alternatives)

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


def markedness(name: str, patterns: Any, notation: Notation, tags: str = ANY_TAG) -> Pattern:
    alternatives = []
    for pattern in texts(patterns):
        items = notation.read(pattern)
        if all(item.repeat for item in items):
            raise bad_pattern(pattern, "needs an item that is not optional")
        for reading in notation.readings(items):
            for locus, n in [(reading, -1)] if tags == ANY_TAG else _loci(reading):
                alternatives.append(notation.sequence(locus, anchored=True, tagged=n, tags=tags))
    return Pattern(name, alternatives)


def _loci(items: list[Item]) -> list[tuple[list[Item], int]]:
    """The pattern once for each item that could be the one in the indexed morpheme."""
    loci = []
    for n, item in enumerate(items):
        around = [item] if item.repeat == "*" else []
        spread = [*items[:n], *around, item._replace(repeat=""), *around, *items[n + 1 :]]
        loci.append((spread, n + len(around)))
    return loci
