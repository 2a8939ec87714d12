"""GEN: rules such as `t -> d / V _ V`, and the candidates that they make of a form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import regex

from phonolearn.data.problems import error
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE
from phonolearn.phonology.patterns import (
    ANY_TAG,
    BOUNDARY_CELL,
    NOTHING,
    WIDTH,
    Item,
    Notation,
    bad_pattern,
    unseen,
)

MOST_CANDIDATES = 100_000
MOST_SECONDS = 2.0  # for one pattern in one tableau
_SECONDS_PER_CHARACTER = 1e-6  # on top of that; an ordinary pattern needs a twentieth of it
_ARROW = re.compile("(<->|↔|->|→)")
_EXAMPLES = "Write as in 't -> d', 'V -> ∅ / _ V' or '∅ -> ə / C _ C #'."


@contextmanager
def in_time(name: str, text: str) -> Iterator[float]:
    """Gives the seconds that a search of `text` may take, and makes an error of running out."""
    try:
        yield MOST_SECONDS + _SECONDS_PER_CHARACTER * len(text)
    except (TimeoutError, MemoryError):
        remedy = "Simplify it: repeats that overlap or nest, as in (a*)*, can take for ever."
        raise error("too-slow", f"The pattern of '{name}' takes too long.", remedy) from None


class Context(NamedTuple):
    """What must stand around a change, on the input."""

    left: Sequence[Item] = ()
    right: Sequence[Item] = ()
    before: str = ""  # the same, as regular expressions that consume nothing
    after: str = ""


class Rule(NamedTuple):
    """Changes from input segments to output segments."""

    changes: Mapping[str, Sequence[str]]
    context: Context = Context()


def read_context(context: str, notation: Notation) -> Context:
    """Read a context such as `V _ #`."""
    # An underscore inside a word belongs to the name of a class or feature.
    sides = context.split("_") if context.count("_") == 1 else re.split(r"(?<!\S)_(?!\S)", context)
    if len(sides) != 2:
        raise error("bad-rule", f"The context '{context.strip()}' needs one _.", _EXAMPLES)
    left, right = (
        [Item(notation.members(i), underlying=True, repeat=i.repeat) for i in notation.read(side)]
        for side in sides
    )
    before = f"(?<={notation.sequence(left)}{unseen(left[-1])}*)" if left else ""
    return Context(left, right, before, f"(?={notation.sequence(right)})" if right else "")


def read_rule(rule: str, notation: Notation, *, minimal: bool) -> Rule:
    """With `minimal`, a bundle after the arrow changes those features and no others."""
    parts = _ARROW.split(rule)
    if len(parts) != 3:
        raise error("bad-rule", f"'{rule}' needs one arrow.", _EXAMPLES)
    target, slash, context = parts[2].partition("/")
    ends = [notation.read(parts[0]), notation.read(target)]
    for end in ends:
        if len(end) != 1 or end[0].repeat or {EDGE, BOUNDARY} & {*end[0].members}:
            message = f"'{rule}' must have one segment, class or ∅ on each side of the arrow."
            raise error("bad-rule", message, _EXAMPLES)
    pairs = _pairs(ends[0][0], ends[1][0], notation, minimal)
    if parts[1] in ("<->", "↔"):
        pairs += _pairs(ends[1][0], ends[0][0], notation, minimal)
    changes = defaultdict(list)
    for source, result in dict.fromkeys(pairs):
        if source != result:
            changes[source].append(result)
    if not changes:
        raise bad_pattern(rule, "changes no segment into another")
    return Rule(dict(changes), read_context(context, notation) if slash else Context())


def _pairs(source: Item, target: Item, notation: Notation, minimal: bool) -> list[tuple[str, str]]:
    sources, targets = notation.members(source), notation.members(target)
    if source.braced and target.braced:
        if len(sources) != len(targets):
            message = f"{len(sources)} segments cannot be paired off with {len(targets)}."
            raise error("bad-rule", message, "Make the two lists equally long.")
        return list(zip(sources, targets, strict=True))
    if minimal and target.values and sources != (ABSENT,):
        return [(s, t) for s in sources for t in notation.inventory.changed(s, target.values)]
    return [(s, t) for s in sources for t in targets]


class Operation:
    """A rule of GEN. It says what may happen; the constraints decide whether it does."""

    def __init__(self, name: str, rule: Rule, notation: Notation) -> None:
        self.name = name
        self.changes = {
            notation.codes[source]: "".join(notation.codes[result] for result in results)
            for source, results in rule.changes.items()
        }
        self.inserts = self.changes.pop(NOTHING, "")
        before, after = rule.context.before, rule.context.after
        self._free = not (before or after)
        self._at_cell = regex.compile(f"{before}{ANY_TAG}..{after}")
        self._at_gap = regex.compile(f"{before}{after}{ANY_TAG}..")

    def sites(self, form: str, *, gaps: bool = False) -> Sequence[int]:
        """Where the cells begin that stand in the context (or with `gaps`, just after it)."""
        if self._free:
            return range(WIDTH, len(form) - (0 if gaps else WIDTH), WIDTH)
        with in_time(self.name, form) as seconds:
            found = (self._at_gap if gaps else self._at_cell).finditer(form, timeout=seconds)
            return [match.start() for match in found if match.start()]


def _options(
    form: str, operations: Sequence[Operation], chain: bool
) -> list[tuple[int, int, list[str]]]:
    """For each stretch of a form that may change, left to right: its ends and its other cells."""
    allowed, inserted = defaultdict(list), defaultdict[int, str](str)
    for operation in operations:
        for site in operation.sites(form) if operation.changes else ():
            allowed[site].append(operation.changes)
        gaps = operation.sites(form, gaps=True) if operation.inserts else ()
        for gap in gaps:
            # The two sides of a boundary are one place: of the two, take the right.
            if not (form.startswith(BOUNDARY_CELL, gap) and gap + WIDTH in gaps):
                inserted[gap] += operation.inserts
    options = []
    for gap, codes in inserted.items():
        tag = form[gap - WIDTH if form[gap + 1] in EDGE + BOUNDARY else gap]
        options.append((gap, gap, [tag + NOTHING + code for code in dict.fromkeys(codes)]))
    for site, tables in allowed.items():
        reached = [form[site + 1]]
        for code in reached if chain else reached[:]:
            for changes in tables:
                reached += [new for new in changes.get(code, "") if new not in reached]
        if reached[1:]:
            options.append((site, site + WIDTH, [form[site : site + 2] + c for c in reached[1:]]))
    return sorted(options)


def candidates(
    form: str, operations: Sequence[Operation], *, most_changes: int, chain: bool
) -> list[str] | None:
    """The unchanged form, then all others in order of their number of changes; None if too many.

    With `chain`, one segment may undergo several operations, which counts as one change.
    """
    by_changes, done = [[""]], 0
    for start, end, cells in _options(form, operations, chain):
        if len(by_changes) <= most_changes:
            by_changes.append([])
        sizes = [len(group) for group in by_changes]
        if sum(sizes) + sum(sizes[:-1]) * len(cells) > MOST_CANDIDATES:
            return None
        kept, changed = form[done:end], [form[done:start] + cell for cell in cells]
        by_changes = [
            [row + kept for row in same] + [row + cell for row in fewer for cell in changed]
            for fewer, same in zip([[], *by_changes], by_changes, strict=False)
        ]
        done = end
    rest = form[done:]
    return [row + rest for group in by_changes for row in group]


def origins(form: str, operations: Sequence[Operation]) -> Iterator[tuple[int, str]]:
    """GEN backwards: each site of a form, with each other segment that could have stood there."""
    allowed = defaultdict(list)
    for operation in operations:
        for site in operation.sites(form):
            allowed[site].append(operation)
    for site, here in allowed.items():
        codes = [form[site + 1]]
        for code in codes:
            for changes in (operation.changes for operation in here):
                codes += [old for old, new in changes.items() if code in new and old not in codes]
        codes += NOTHING * any(codes[0] in operation.inserts for operation in here)
        yield from ((site, code) for code in codes[1:])


def settled(candidate: str) -> str:
    """A candidate as the input to the next step."""
    cells = zip(candidate[::WIDTH], candidate[2::WIDTH], strict=True)
    return "".join([tag + code + code for tag, code in cells if code != NOTHING])
