"""Rankings that users write: how they read, what can be wrong with them, and what follows."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product

from phonolearn.data.suggestions import unknown
from phonolearn.data.text import tidy
from phonolearn.errors import NOWHERE, Location, Problem, error


def parse_ranking(text: str, constraints: Collection[str] | None) -> list[list[str]]:
    """'A, B >> C' as [[A, B], [C]]. A name may hold commas, so lists need the `constraints`."""
    levels = [
        [level.strip()] if constraints is None else split_names(level, constraints)
        for level in re.split(">>|≫|»", text)
    ]
    named = [name for level in levels for name in level]
    if len(levels) < 2 or len(set(named)) < len(named):
        raise error("bad-ranking", f"'{text}' is not a ranking.", "Write it as in 'A, B >> C'.")
    return levels


def ranked_pairs(text: str, constraints: Collection[str] | None) -> list[tuple[str, str]]:
    levels = pairwise(parse_ranking(text, constraints))
    return [pair for higher, lower in levels for pair in product(higher, lower)]


def _below(fixed: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    below: dict[str, list[str]] = {}
    for higher, lower in fixed:
        below.setdefault(higher, []).append(lower)
    return below


def ranking_faults(
    fixed: Sequence[tuple[str, str]], known: Collection[str], where: Location = NOWHERE
) -> list[Problem]:
    """Rankings that name no constraint, or that contradict one another."""
    problems = [
        replace(fault, message=f"A fixed ranking names the unknown constraint '{name}'.")
        for name in dict.fromkeys(name for pair in fixed for name in pair)
        if name not in known
        for fault in unknown("constraint", name, known, where).problems
    ]
    try:
        TopologicalSorter(_below(fixed)).prepare()
    except CycleError as cycle:
        message = f"The fixed rankings form a circle: {' ≫ '.join(cycle.args[1][::-1])}."
        problems.append(Problem("fixed-cycle", message, "Remove one of them.", where))
    return problems


def among(fixed: Iterable[tuple[str, str]], names: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """The rankings between `names`. One that runs through a constraint left out still holds."""
    direct, kept = _below(fixed), set(names)
    below: dict[str, set[str]] = {}
    for name in TopologicalSorter(direct).static_order():
        lower = direct.get(name, ())
        below[name] = set(lower).union(*(below[other] for other in lower if other not in kept))
    return tuple((a, b) for a in names if below.get(a) for b in names if b in below[a])


def split_names(text: str, constraints: Collection[str]) -> list[str]:
    """The constraints in a list with commas. A constraint's own name may hold commas too."""
    known = {tidy(name): name for name in constraints}
    names, pieces = [], tidy(text).split(",")
    while pieces:
        joined = [",".join(pieces[:n]).strip() for n in range(1, len(pieces) + 1)]
        fits = [n for n, name in enumerate(joined) if name in known]
        if not fits:
            raise unknown("constraint", joined[0], constraints)
        names.append(known[joined[fits[-1]]])
        pieces = pieces[fits[-1] + 1 :]
    return names
