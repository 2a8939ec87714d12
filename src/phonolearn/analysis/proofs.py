"""The fewest winner-loser pairs that prove a ranking, or that no ranking meets together."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, partial
from itertools import combinations, islice
from typing import Any, NamedTuple

from phonolearn.analysis.pairs import Pair
from phonolearn.analysis.wording import RankingCondition
from phonolearn.data.bits import members
from phonolearn.inference.candidates import MANY_CONSTRAINTS
from phonolearn.inference.demotion import Erc, inconsistent, minimal

MOST_TRIED = 20_000  # sets of pairs, in looking for one that is smaller than a minimal one


class Proof(NamedTuple):
    conditions: tuple[Erc, ...]
    pairs: tuple[Pair, ...]
    fixed: bool  # whether it also relies on the fixed rankings

    def to_json(self, names: Sequence[str]) -> dict[str, Any]:
        conditions = [RankingCondition.of(own, names).to_json() for own in self.conditions]
        pairs = [pair.to_json(names) for pair in self.pairs]
        return {"conditions": conditions, "pairs": pairs, "fixed": self.fixed}


def proofs(conditions: Sequence[Erc], pairs: Sequence[Pair], fixed: frozenset[Erc]) -> list[Proof]:
    """Conditions with the same proof share it."""
    prover, found = Prover(pairs), defaultdict[tuple[tuple[Erc, ...], bool], list[Erc]](list)
    for condition in conditions:
        alone = prover.proof(condition) if condition not in fixed else ()
        found[alone or prover.fewest([condition[::-1], *fixed]), not alone].append(condition)
    return [
        Proof(tuple(proven), prover.pairs(rows), relies) for (rows, relies), proven in found.items()
    ]


class Prover:
    """Chooses among the conditions of some pairs, the early ones by preference."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._pairs: dict[Erc, Pair] = {}
        for pair in pairs:
            self._pairs.setdefault(pair.erc, pair)
        self._waiting = cache(partial(inconsistent, self._pairs))
        self._demoting = cache(lambda k: [erc for erc in self._pairs if erc[1] >> k & 1])

    def pairs(self, ercs: Sequence[Erc]) -> tuple[Pair, ...]:
        return tuple(self._pairs[erc] for erc in ercs)

    def proof(self, condition: Erc) -> tuple[Erc, ...]:
        """It is among those that are not met while its higher constraints are withheld."""
        return self._fewest(self._waiting(condition[0]), [condition[::-1]])

    def fewest(self, given: Collection[Erc]) -> tuple[Erc, ...]:
        """As few as cannot be met along with `given`."""
        return self._fewest([*self._pairs], [*given])

    def _fewest(self, ercs: Sequence[Erc], given: Sequence[Erc]) -> tuple[Erc, ...]:
        def conflict(some: Sequence[Erc]) -> list[Erc]:
            return [erc for erc in inconsistent([*given, *some]) if erc not in given]

        if inconsistent(given) or not (suspects := conflict(ercs)):
            return ()
        if any((higher | lower) >> MANY_CONSTRAINTS for higher, lower in suspects):
            # Among so many constraints, a short proof must do for the shortest.
            core = _indispensable(self._core(inconsistent([*given, *suspects]), given), given)
            return tuple(erc for erc in suspects if erc in core)
        # `minimal` would drop the later ones one by one, which takes minutes for 10,000 tableaux.
        ends = range(len(suspects))
        last = bisect_left(ends, True, key=lambda n: bool(conflict(suspects[: n + 1])))
        found = minimal(suspects[: last + 1], conflict)
        sets = (some for size in range(len(found)) for some in combinations(suspects, size + 1))
        return next(filter(conflict, islice(sets, MOST_TRIED + len(suspects))), tuple(found))

    def _core(self, stuck: Sequence[Erc], given: Sequence[Erc]) -> list[Erc]:
        """The first of some inconsistent conditions, and others until each W is also an L."""
        chosen, (higher, lower), among = [stuck[0]], stuck[0], set(stuck)
        while free := higher & ~lower:
            k = next(members(free))
            demoting = (x for x in (*given, *self._demoting(k)) if x[1] >> k & 1 and x in among)
            chosen.append(best := min(demoting, key=lambda erc: (erc[0] & ~higher).bit_count()))
            higher, lower = higher | best[0], lower | best[1]
        return chosen


def _indispensable(core: list[Erc], given: Sequence[Erc]) -> set[Erc]:
    """Like `minimal`, with few trials: what alone demotes a W of a needed condition is needed."""
    needed: set[Erc] = set()
    while untried := [erc for erc in core if erc not in needed and erc not in given]:
        if rest := inconsistent([*given, *(x for x in core if x != untried[0] and x not in given)]):
            core = rest
            continue
        once = twice = 0
        for _, lower in {*core, *given}:
            once, twice = once | lower, twice | (once & lower)
        wanted = untried[0][0]
        needed.add(untried[0])
        for erc in core:  # those that demote a W mostly come after it
            if erc in needed or erc[1] & wanted & ~twice:
                needed.add(erc)
                wanted |= erc[0]
    return needed
