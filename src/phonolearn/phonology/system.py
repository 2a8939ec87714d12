"""GEN and CON, read from the description of a theory (docs/theories.md)."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from phonolearn.data.suggestions import unknown
from phonolearn.errors import InputError, error
from phonolearn.phonology import description as check
from phonolearn.phonology.catalogue import standard_constraint, standard_operations
from phonolearn.phonology.constraints import (
    FAITHFULNESS,
    Conjunction,
    Counted,
    Definition,
    Faithfulness,
    Markedness,
    SerialMarkedness,
    markedness,
)
from phonolearn.phonology.description import Finder, entry, one_of, section
from phonolearn.phonology.expressions import RegularExpression
from phonolearn.phonology.forms import ABSENT
from phonolearn.phonology.listing import Lister
from phonolearn.phonology.operations import CHANGE, Rule, read_rule
from phonolearn.phonology.patterns import MORPHOLOGICAL, Item, Notation, Term
from phonolearn.phonology.prosody import SYLLABLES, WEIGHT, WEIGHTS, Parser
from phonolearn.phonology.segments import Inventory
from phonolearn.phonology.spelling import HEARD, MARKS, Spelling, Transcription
from phonolearn.phonology.transducer import Transducer

KEYS = (
    *("segments", "more_segments", "inventory", "classes", "features"),
    *("gen", "operations", "candidates", "max_changes", "forbidden"),
    *("syllables", "weight", "stress", "stress_marks", "dots"),
    *("standard", "constraints", "use_constraints"),
)
LONGEST_FORM = 200


class System:
    """`affixes` names the morphemes that are not roots. In a `serial` step there is one change."""

    def __init__(
        self,
        description: Mapping[str, Any],
        find: Finder,
        affixes: Collection[str],
        *,
        serial: bool,
    ) -> None:
        self._description, self._find, self._serial = description, find, serial
        self.idle: list[tuple[str, ...]] = []
        """The keys of the entries that have no meaning here."""
        self.inventory = Inventory(description, find)
        self.notation = Notation(self.inventory)
        self._read_operations()
        self._read_definitions()
        self._read_constraints(affixes)
        self._read_prosody()
        self._read_candidates()
        with entry(find, "max_changes"):
            most = description.get("max_changes")
            most = None if most is None else check.count(most, LONGEST_FORM)
        self.transducer = Transducer(
            self.notation,
            self.parser,
            self.operations,
            [*self.counted.values(), self._forbidden],
            most_changes=1 if serial else most,
            chain=not serial,
        )
        """Its constraints are those `counted`, and last the patterns that are forbidden."""
        self.lister = Lister(self.transducer)

    def _rules(self, rules: Sequence[str]) -> list[Rule]:
        return [read for rule in rules for read in read_rule(rule, self.notation, minimal=True)]

    def _read_operations(self) -> None:
        description, notation = self._description, self.notation
        self.operations: list[Rule] = []
        for name, rules in section(description, "operations", self._find).items():
            with entry(self._find, "operations", name):
                self.operations += self._rules(check.texts(rules))
        with entry(self._find, "forbidden"):
            patterns = description.get("forbidden")
            self._forbidden = markedness(patterns, notation) if patterns else Markedness([])
        self.general = "gen" in description
        """Whether GEN is so wide that it says nothing about which underlying forms are likely."""
        with entry(self._find, "gen"):
            named = check.texts(description["gen"]) if self.general else []
            self._free = "free" in map(str.casefold, named)
            for name in named:
                rules = standard_operations(name)
                notation.strict = self.inventory.closed and rules == [name]
                self.operations += self._rules(rules)

    def _read_definitions(self) -> None:
        description, find = self._description, self._find
        definitions: dict[str, Definition] = {}
        self._places: dict[str, tuple[str, ...]] = {}

        def named(name: str) -> Definition:
            try:
                return definitions.get(name) or standard_constraint(name, self.inventory)
            except InputError:
                raise unknown("earlier constraint", name, definitions) from None

        def add(name: str, definition: Definition, *place: str) -> None:
            if name in definitions:
                raise error("bad-constraint", f"'{name}' is given twice.", "Keep one.")
            definitions[name], self._places[name] = definition, place

        with entry(find, "standard"):
            for name in check.constraint_names(description.get("standard", "")):
                add(name, standard_constraint(name, self.inventory), "standard", name)
        for name, value in section(description, "constraints", find).items():
            with entry(find, "constraints", name):
                add(name, Definition.read(value, named), "constraints", name)
        # Marks that depend on the input but not on a change could keep a derivation going for ever.
        meaningless = "two_level" if self._serial else "serial_markedness"
        self.idle += [self._places[n] for n, d in definitions.items() if d.type == meaningless]
        self._definitions = {n: d for n, d in definitions.items() if d.type != meaningless}
        self.constraints = tuple(self._definitions)
        if "use_constraints" in description:
            with entry(find, "use_constraints"):
                self.constraints = self.chosen(check.texts(description["use_constraints"]))
        if not self.constraints:
            remedy = 'List them under [constraints], or as in standard = ["Onset", "Max"].'
            raise error("no-constraints", "There are no constraints.", remedy, find("constraints"))

    def chosen(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(one_of(name, self.constraints, "constraint") for name in names))

    def _read_constraints(self, affixes: Collection[str]) -> None:
        # Morphemes that the same constraints are indexed to get the same number, and affixes
        # get that number plus the count of them all.
        indices = defaultdict[str, tuple[str, ...]](tuple)
        for name, definition in self._definitions.items():
            for morpheme in definition.morphemes:
                indices[morpheme] += (name, *map(str, _indexed_parts(definition, morpheme)))
        numbers = {key: n for n, key in enumerate(dict.fromkeys(indices.values()), 1)}
        self.numbers = {morpheme: numbers[key] for morpheme, key in indices.items()}
        """Of the morphemes that some constraint can tell from a root that it does not name."""
        count = len(numbers) + 1
        self.notation.affixes = frozenset(range(count, 2 * count))

        def numbered(morphemes: Sequence[str]) -> frozenset[int]:
            return frozenset(self.numbers[name] + n for name in morphemes for n in (0, count))

        self.orderings: dict[str, SerialMarkedness] = {}
        self.expressions: dict[str, RegularExpression] = {}
        counted: dict[str, Counted] = {}
        for name, definition in self._definitions.items():
            with entry(self._find, *self._places[name]):
                if definition.type == "serial_markedness":
                    self.orderings[name] = definition.ordering(self._definitions)
                elif definition.type == "regex":
                    self.expressions[name] = definition.expression(name)
                else:
                    counted[name] = definition.constraint(self.notation, numbered)
        self.sees_roots = not self.notation.mentioned.isdisjoint(MORPHOLOGICAL)
        for name in affixes if self.sees_roots else ():
            self.numbers[name] = self.numbers.get(name, 0) + count
        ordered = (name for ordering in self.orderings.values() for name in ordering.order)
        self.counted = {n: counted[n] for n in (*self.constraints, *ordered) if n in counted}
        self.faithfulness = tuple(n for n in self.constraints if _faithful(self._definitions[n]))
        if self._free:
            parts = (
                p
                for c in counted.values()
                for p in (c.parts if isinstance(c, Conjunction) else [c])
            )
            kinds = {r.kind for part in parts if isinstance(part, Faithfulness) for r in part.rules}
            for kind in sorted(kinds - {CHANGE}):
                self.operations += self._rules(standard_operations(kind))

    def _choice(self, key: str, known: Collection[str], default: str) -> str:
        with entry(self._find, key):
            return one_of(self._description.get(key, default), known, "value")

    def _read_prosody(self) -> None:
        description, levels = self._description, self.notation.levels
        ways = ("ranked", "fixed")
        fixed = self._choice("syllables", ways, ways[SYLLABLES not in levels]) == "fixed"
        weight = self._choice("weight", WEIGHTS, WEIGHTS[0])
        self.parser = Parser(self.inventory, levels, weight, fixed=fixed)
        with entry(self._find, "dots"):
            if not isinstance(dots := description.get("dots", False), bool):
                raise error("bad-value", f"{dots!r} will not do.", "Write true or false.")
        self.ranks_syllables = self.parser.syllables and not fixed
        used = {"syllables": self.parser.syllables, "weight": WEIGHT in levels}
        used |= {"dots": self.parser.syllables or not dots}
        self.idle += [(key,) for key in used if key in description and not used[key]]
        self.shown = Transcription(
            self._choice("stress", HEARD, "all"),
            self._choice("stress_marks", MARKS, "ipa"),
            dots and self.parser.syllables,
        )
        self.spelling = Spelling(self.inventory, self.parser, self.shown)

    def _read_candidates(self) -> None:
        """A listed candidate has a segment, or ∅, for each segment of its input."""
        self.listed: dict[tuple[str, ...], list[list[str]]] = {}
        self.rules = [*self.operations]
        """All that GEN can do, whether it is by an operation or in a listed candidate."""
        changes: dict[tuple[str, str], None] = {}
        for input, forms in section(self._description, "candidates", self._find).items():
            with entry(self._find, "candidates", input):
                if self.operations:
                    raise error("bad-value", "GEN has operations too.", "Keep one of the two.")
                faithful = self.spelling.split(input)
                listed = self.listed[tuple(faithful)] = []
                for form in dict.fromkeys([input, *check.names(forms)]):
                    listed.append(self.spelling.split(form, signs=ABSENT))
                    if len(listed[-1]) != len(faithful):
                        message = f"'{form}' does not have one segment for each of the input's."
                        raise error("bad-value", message, f"Write {ABSENT} for a deleted one.")
                    self.inventory.listed(x for x in listed[-1] if x != ABSENT)
                    changes |= dict.fromkeys(zip(faithful, listed[-1], strict=True))
        for source, target in changes:
            self.rules.append(Rule(self.notation, [_just(source)], _just(target)))


def _just(segment: str) -> Item:
    return Item((Term((segment,)),))


def _indexed_parts(definition: Definition, morpheme: str) -> list[bool]:
    """For a conjunction, whether each part is indexed to a morpheme."""
    parts = definition.value if definition.type == "conjunction" else ()
    return [morpheme in part.morphemes for part in parts]


def _faithful(definition: Definition) -> bool:
    if definition.type == "conjunction":
        return all(map(_faithful, definition.value))
    return definition.type in FAITHFULNESS or (
        definition.standard and definition.type == "two_level"
    )
