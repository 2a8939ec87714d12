"""GEN: rules such as `t -> d / V _ V`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from phonolearn.errors import error
from phonolearn.phonology import ipa
from phonolearn.phonology.forms import ABSENT, BOUNDARY, EDGE
from phonolearn.phonology.patterns import Item, Notation, bad_pattern, matchable
from phonolearn.phonology.prosody import PLACE_FEATURES

CHANGE, FUSION, SWAP = "change", "coalescence", "metathesis"
_ARROW = re.compile("(<->|↔|->|→)")
_EXAMPLES = "Write as in 't -> d', 'V -> ∅ / _ V' or '∅ -> ə / C _ C #'."


class Context(NamedTuple):
    """What must stand around a change, on the input."""

    left: Sequence[Item] = ()
    right: Sequence[Item] = ()


class Rule:
    """What one input segment may become, or what two may: one segment, or the same two swapped.

    With `minimal`, a bundle after the arrow changes those features and no others.
    """

    def __init__(
        self,
        notation: Notation,
        sources: Sequence[Item],
        target: Item | None,
        context: Context = Context(),  # noqa: B008 (it is immutable)
        *,
        minimal: bool = False,
    ) -> None:
        self._notation, self.sources, self._target = notation, sources, target
        self.context, self._minimal = context, minimal
        self.kind = SWAP if target is None else FUSION if sources[1:] else CHANGE
        self._results: dict[tuple[str, ...], tuple[str, ...]] = {}

    def results(self, *segments: str) -> tuple[str, ...]:
        """For metathesis, the segment that ends up last."""
        if (known := self._results.get(segments)) is None:
            admits, sources = self._notation.admits, self.sources
            fits = len(segments) == len(sources) and all(
                map(admits, sources, segments, strict=True)
            )
            known = self._results[segments] = tuple(self._changed(*segments)) if fits else ()
        return known

    def _changed(self, segment: str, second: str | None = None) -> list[str]:
        if self._target is None:
            return [segment] if segment != second else []
        source, target, members = self.sources[0], self._target, self._notation.members
        targets = members(target)
        if second is not None:
            return targets
        if source.braced and target.braced:
            if len(sources := members(source)) != len(targets):
                message = f"{len(sources)} segments cannot be paired off with {len(targets)}."
                raise error("bad-rule", message, "Make the two lists equally long.")
            targets = [b for a, b in zip(sources, targets, strict=True) if a == segment]
        elif self._minimal and segment != ABSENT:
            targets = [] if self._notation.admits(target, segment) else self._like(segment, targets)
        return [other for other in targets if other != segment]

    def _like(self, segment: str, targets: list[str]) -> list[str]:
        """The one of `targets` that is otherwise like `segment`, if there is one."""
        assert self._target
        inventory, named = self._notation.inventory, {v.feature for v in self._target.values}
        user_defined = inventory.closed and named <= inventory.features.keys()
        following = () if user_defined else (f for n in named for f in ipa.FOLLOWING.get(n, ()))
        free = {*named, *following}
        differing = {t: {*inventory.differences(segment, t, own=user_defined)} for t in targets}
        alike = [t for t in targets if differing[t] <= free]
        if user_defined and len(alike) > 1:
            message = f"The features do not say whether {segment} becomes {' or '.join(alike)}."
            remedy = "Add a feature that tells them apart, or pair segments off: {b,d} -> {p,t}."
            raise error("bad-operation", message, remedy)
        return [t for t in alike if not any(differing[x] < differing[t] for x in alike)]

    def marks(self, *segments: str) -> int:
        """Whether it takes the first one or two segments to the last."""
        return segments[-1] in self.results(*segments[:-1])

    def is_idle(self) -> bool:
        """Whether it changes nothing in the inventory. Asking finds any fault in it."""
        members = [*map(self._notation.members, self.sources)]
        return not all(members) if members[1:] else not [*filter(self.results, members[0])]


def on_input(items: Sequence[Item], notation: Notation) -> list[Item]:
    """The items as they match an input, which has no prosody but its accents."""
    for name in sorted(notation.place_features(items) & PLACE_FEATURES.keys() - {"accent"}):
        remedy = "For faithfulness, give it as `position`. Stress in the input is [+accent]."
        raise error("bad-rule", f"'{name}' is not known in the input.", remedy)
    read = notation.readings(items, variables=False)[0]
    return matchable([item._replace(underlying=True) for item in read])


def read_context(context: str, notation: Notation) -> Context:
    """Read a context such as `V _ #`."""
    # An underscore inside a word belongs to the name of a class or feature.
    sides = context.split("_") if context.count("_") == 1 else re.split(r"(?<!\S)_(?!\S)", context)
    if len(sides) != 2:
        raise error("bad-rule", f"The context '{context.strip()}' needs one _.", _EXAMPLES)
    return Context(*(on_input(notation.read(side), notation) for side in sides))


def read_rule(rule: str, notation: Notation, *, minimal: bool) -> list[Rule]:
    """One rule, or two for an arrow that points both ways."""
    parts = _ARROW.split(rule)
    if len(parts) != 3:
        raise error("bad-rule", f"'{rule}' needs one arrow.", _EXAMPLES)
    after, slash, where = parts[2].partition("/")
    context = read_context(where, notation) if slash else Context()
    sources, both = _side(parts[0], rule, notation), parts[1] in ("<->", "↔")
    targets = [None] if after.split() == ["2", "1"] else _side(after, rule, notation)
    named = {name for item in (*sources, *targets) if item for name in item.names}
    if len(targets) != 1 or (len(sources) != 1 or not targets[0]) != (
        len(sources) == 2 and not both and ABSENT not in named
    ):
        message = f"'{rule}' must have one segment, class or ∅ on each side of the arrow."
        remedy = f"{_EXAMPLES} Coalescence is 'N C -> N', and metathesis 'V C -> 2 1'."
        raise error("bad-rule", message, remedy)

    def made(sources: Sequence[Item], target: Item | None, typed: str) -> Rule:
        bundle = typed.strip().startswith("[") and bool(target and target.values)
        return Rule(notation, sources, target, context, minimal=minimal and bundle)

    rules = [made(sources, targets[0], after)]
    if both and targets[0]:
        rules.append(made([targets[0]], sources[0], parts[0]))
    if sum(rule.is_idle() for rule in rules) == len(rules) and notation.strict:
        raise bad_pattern(rule, "changes no segment into another")
    return rules


def _side(side: str, rule: str, notation: Notation) -> list[Item]:
    items = notation.read(side)
    if not items or any(item.repeat or {EDGE, BOUNDARY} & {*item.names} for item in items):
        message = f"'{rule}' must have one segment, class or ∅ on each side of the arrow."
        raise error("bad-rule", message, _EXAMPLES)
    for name in sorted(notation.place_features(items)):
        remedy = "GEN builds prosody by itself. For faithfulness, give it as `position`."
        raise error("bad-rule", f"'{name}' is not a feature of a sound.", remedy)
    strict, notation.strict = notation.strict, False  # an idle rule has a message of its own
    items = notation.readings(items, variables=False)[0]
    notation.strict = strict
    return items
