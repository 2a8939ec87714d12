"""CON: each kind of constraint, read from its description."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from phonolearn.data.suggestions import unknown
from phonolearn.errors import error
from phonolearn.phonology.description import names, one_of, table, text, texts
from phonolearn.phonology.expressions import RegularExpression
from phonolearn.phonology.forms import ABSENT, BOUNDARY
from phonolearn.phonology.operations import CHANGE, Context, Rule, read_context, read_rule
from phonolearn.phonology.patterns import SYLLABLE, Item, Notation, bad_pattern, matchable
from phonolearn.phonology.segments import Inventory, decomposed

MARKEDNESS = ("markedness", "regex", "align")
FAITHFULNESS = ("faithfulness", "ident", "max", "dep")
TYPES = (*MARKEDNESS, *FAITHFULNESS, "two_level", "serial_markedness", "conjunction", "copy")
_PATTERNS = ("markedness", "two_level")
OPTIONS = {
    "context": FAITHFULNESS,
    "position": FAITHFULNESS,
    "morphemes": (*FAITHFULNESS, *_PATTERNS),
    "tier": _PATTERNS,
    "within": _PATTERNS,
    "edge": ("align",),
    "across": ("align",),
    "domain": ("conjunction",),
}
"""The further keys of an entry, each with the types that take it."""
DOMAINS = ("segment", "syllable", "morpheme", "word")
EVERY_FEATURE = "*"
MOST_FEATURES = 31  # that one change is charged for


class Markedness(NamedTuple):
    """One mark for each place at which any of the patterns begins."""

    patterns: list[list[Item]]


class Alignment(NamedTuple):
    """One mark for each pair of segments of these two kinds, in this order, however far apart."""

    earlier: Item
    later: Item


class Ident(NamedTuple):
    """Counts the change of one feature, or of each."""

    inventory: Inventory
    feature: str
    kind: str = CHANGE
    context: Context = Context()

    def marks(self, source: str, target: str) -> int:
        if source == target or ABSENT in (source, target):
            return 0
        if self.feature == EVERY_FEATURE:  # two segments may differ in ways that no feature tells
            return min(len(self.inventory.differences(source, target)) or 1, MOST_FEATURES)
        values = {self.inventory.value(self.feature, segment) for segment in (source, target)}
        return len(values - {None}) > 1


class Faithfulness(NamedTuple):
    """The marks of a change that any rule names, in its context and in `context`."""

    rules: list[Rule | Ident]
    context: Context
    position: list[Item]  # all that must be true of the changed segment
    morphemes: frozenset[int] | None

    @property
    def most(self) -> int:
        """The most marks that one change can have."""
        every = any(isinstance(r, Ident) and r.feature == EVERY_FEATURE for r in self.rules)
        return MOST_FEATURES if every else 1


class Conjunction(NamedTuple):
    """One mark for each domain in which both parts are violated, or one part twice."""

    parts: tuple[Counted, ...]
    domain: str


type Counted = Markedness | Alignment | Faithfulness | Conjunction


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
    """A constraint's entry, with the names of other constraints replaced by their entries."""

    type: str
    value: Any
    options: Mapping[str, Any]
    standard: bool = False  # then it may be idle in this language

    @classmethod
    def read(cls, entry: Any, named: Callable[[str], Definition]) -> Definition:
        entry = entry if isinstance(entry, Mapping) else {"markedness": entry}
        table(entry, (*TYPES, *OPTIONS), "constraint type")
        types = [key for key in entry if key in TYPES]
        if len(types) != 1:
            remedy = f"Give exactly one of: {', '.join(TYPES)}."
            raise error("bad-constraint", f"This has {len(types)} types.", remedy)
        definition = cls(types[0], entry[types[0]], {})
        if definition.type == "copy":
            definition = named(text(definition.value))
        elif definition.type == "conjunction":
            definition = definition._replace(
                value=_conjuncts([*map(named, texts(definition.value))])
            )
        if definition.type == "markedness" and any(
            "/" in pattern for pattern in texts(definition.value)
        ):
            definition = definition._replace(type="two_level")
        options = {key: value for key, value in entry.items() if key in OPTIONS}
        for key in options:
            if definition.type not in OPTIONS[key] or (
                key == "morphemes" and not names(options[key])
            ):
                raise _misplaced(key)
        return definition._replace(options={**definition.options, **options})

    @property
    def morphemes(self) -> tuple[str, ...]:
        """Those that it is indexed to."""
        if self.type == "conjunction":
            return tuple(name for part in self.value for name in part.morphemes)
        return tuple(names(self.options.get("morphemes", "")))

    def constraint(
        self, notation: Notation, numbers: Callable[[Sequence[str]], frozenset[int]]
    ) -> Counted:
        """`numbers` gives those of some morphemes."""
        options, notation.strict = self.options, notation.inventory.closed and not self.standard
        if self.type == "conjunction":
            domain = one_of(options.get("domain", "segment"), DOMAINS, "domain")
            notation.mentioned |= {{"syllable": "onset", "morpheme": BOUNDARY}.get(domain, ABSENT)}
            return Conjunction(tuple(x.constraint(notation, numbers) for x in self.value), domain)
        if self.type == "align":
            target = notation.one(text(self.value))
            across = notation.one(text(options.get("across", SYLLABLE if target.tier else "[]")))
            if "edge" not in options:
                raise error("bad-constraint", "This needs an edge.", 'Add edge = "left".')
            left = one_of(options["edge"], ("left", "right"), "edge") == "left"
            return Alignment(across, target) if left else Alignment(target, across)
        morphemes = numbers(self.morphemes) or None
        if self.type in _PATTERNS:
            tier = notation.one(text(options["tier"])) if "tier" in options else None
            if within := "within" in options:
                one_of(options["within"], ["morpheme"], "domain")
                notation.mentioned.add(BOUNDARY)
            return markedness(self.value, notation, morphemes, tier, within=within)
        context = read_context(text(options.get("context", "_")), notation)
        position = [*map(notation.one, texts(options["position"]))] if "position" in options else []
        rules = [rule for value in texts(self.value) for rule in self._rules(value, notation)]
        return Faithfulness(rules, context, position, morphemes)

    def _rules(self, value: str, notation: Notation) -> Sequence[Rule | Ident]:
        if self.type != "ident":
            rules = {"max": f"{value} -> {ABSENT}", "dep": f"{ABSENT} -> {value}"}
            return read_rule(rules.get(self.type, value), notation, minimal=False)
        inventory, feature = notation.inventory, decomposed(value)
        if feature != EVERY_FEATURE and notation.of_place(feature := notation.feature(feature)):
            remedy = "For stress, the catalogue has Ident(stress); otherwise write a pattern."
            raise error("bad-constraint", f"'{value}' is not a feature of a sound.", remedy)
        values = {inventory.value(feature, x) for x in inventory.segments} - {None}
        if feature in inventory.features and notation.strict and len(values) < 2:
            raise error("bad-constraint", f"'{value}' cannot change.", "Give it a second value.")
        return [Ident(inventory, feature)]

    def expression(self, name: str) -> RegularExpression:
        return RegularExpression(name, "|".join(texts(self.value)))

    def ordering(self, others: Mapping[str, Definition]) -> SerialMarkedness:
        order = tuple(texts(self.value))
        if len(order) < 2:
            remedy = 'List them as in ["*A", "*B"].'
            raise error("bad-constraint", "This needs two or more constraints to order.", remedy)
        known = [name for name, other in others.items() if other.type in MARKEDNESS]
        for name in order:
            if name not in known:
                raise unknown("markedness constraint", name, known)
        return SerialMarkedness(order)


def _misplaced(key: str) -> Exception:
    if key == "morphemes":
        remedy = "Give one or more morphemes to a pattern or a faithfulness constraint."
        return error("bad-constraint", "This cannot be indexed.", remedy)
    if OPTIONS[key] == FAITHFULNESS:
        remedy = f"Write the {key} into the pattern."
        return error("bad-constraint", f"Only faithfulness takes `{key}`.", remedy)
    return error("bad-constraint", f"Only `{OPTIONS[key][0]}` takes `{key}`.", "Remove it.")


def _conjuncts(parts: list[Definition]) -> tuple[Definition, ...]:
    if len(parts) != 2 or {p.type for p in parts} & {"regex", "serial_markedness", "conjunction"}:
        remedy = "Name two that are patterns, alignment or faithfulness."
        raise error("bad-constraint", "These constraints cannot be conjoined.", remedy)
    return tuple(parts[:1] if parts[0] == parts[1] else parts)


def markedness(
    patterns: Any,
    notation: Notation,
    morphemes: frozenset[int] | None = None,
    tier: Item | None = None,
    *,
    within: bool = False,
) -> Markedness:
    readings: list[list[Item]] = []
    for pattern in texts(patterns):
        items = [i._replace(tier=tier or i.tier, within=within) for i in notation.read(pattern)]
        if all(item.repeat for item in items):
            raise bad_pattern(pattern, "needs an item that is not optional")
        for reading in map(matchable, notation.readings(items)):
            readings += _loci(reading, morphemes) if morphemes else [reading]
    return Markedness(readings)


def _loci(items: list[Item], morphemes: frozenset[int]) -> Iterator[list[Item]]:
    """The pattern once for each item that could be the one in the indexed morpheme."""
    for n, item in enumerate(items):
        around = [item] if item.repeat == "*" else []
        locus = item._replace(repeat="", morphemes=morphemes)
        yield [*items[:n], *around, locus, *around, *items[n + 1 :]]
