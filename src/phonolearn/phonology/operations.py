"""GEN: rules such as `t -> d / V _ V`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from phonolearn.data.problems import error
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE
from phonolearn.phonology.patterns import Item, Notation, bad_pattern, matchable

_ARROW = re.compile("(<->|↔|->|→)")
_EXAMPLES = "Write as in 't -> d', 'V -> ∅ / _ V' or '∅ -> ə / C _ C #'."


class Context(NamedTuple):
    """What must stand around a change, on the input."""

    left: Sequence[Item] = ()
    right: Sequence[Item] = ()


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
    return Context(matchable(left), matchable(right))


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
