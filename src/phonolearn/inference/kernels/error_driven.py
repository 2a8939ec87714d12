"""The error-driven loop: hear a datum, draw a grammar, speak, and on an error parse and update."""

from functools import cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.inference.kernels.primitives import (
    ALL,
    GAMMA,
    NONE,
    ONE,
    inlined,
    kernel,
    load,
    lowest_set,
    mix,
    store,
    stream,
    uniform,
)

OT, POOLED, HG, MAXENT = range(4)
RIP, RRIP, EIP, RANDOM = range(4)
MOST_TRIES = 1_000  # in EIP's search for a parse, as in the Hidden Structure Suite
QUANTILE_BITS = 16
TIE_DRAWS = 200
NEGLIGIBLE = 40.0  # a MaxEnt candidate that costs so much more than the best is never drawn
BLOCK = 16  # candidates that are weighed together
TRACE = 1e-9  # what is left of a drawn weight that stops at 0
LEAST_NOISE = 1e-6  # stands for none: it settles ties at random, and nothing else
FAILURES, REST = 0, 1  # a row of `searches`
NO_PAIRS = np.empty((0, 2), np.int64)
_REALS = ir.VectorType(ir.DoubleType(), BLOCK)
_PLACES = ir.VectorType(ir.IntType(32), BLOCK)


class PackedTableaux(NamedTuple):
    """The candidates that can win, in blocks of equal size; a tableau's last one is padded."""

    starts: Ints  # (tableaux + 1,) each tableau's first block
    members: Ints  # (blocks * size,) candidates
    levels: Bits  # (blocks, constraints, levels) for OT: the members with the fewest marks, ...
    marks: Floats  # (blocks, constraints, BLOCK) for weights
    twins: Ints  # (candidates, 2) the range in `alike` of those with the same violations
    alike: Ints  # (candidates,)
    violations: Floats  # (candidates, constraints)
    form: Ints  # (candidates,) the number of each one's overt form


class Tokens(NamedTuple):
    tableau: Ints  # (words,)
    form: Ints  # (words,)
    starts: Ints  # (words + 1,) each word's range in `parses`
    parses: Ints  # candidates
    cumulative: Floats  # (words,) shares of the data
    guide: Ints  # for each of many equal slices of [0, 1), the first word in it


class Scratch(NamedTuple):
    """Scratch arrays."""

    drawn: Floats
    keys: Ints
    order: Ints  # the drawn ranking, highest first
    costs: Floats  # of one tableau's candidates

    @classmethod
    def of(cls, constraints: int, candidates: int) -> Scratch:
        keys, order = (np.empty(constraints + BLOCK, np.int64) for _ in range(2))
        return cls(np.empty(constraints), keys, order, np.empty(candidates + BLOCK))


class UpdateRule(NamedTuple):
    quantiles: Floats  # (2 ** QUANTILE_BITS,) of the standard normal distribution
    noise: float
    period: int  # data between two tests for success
    most_errors: int  # in those data, for the test to pass
    fixed: Ints  # (pairs, 2) higher and lower, from the top down
    gap: float = 0.0  # the least distance in a fixed pair
    model: int = OT
    parsing: int = RIP
    demote: bool = False  # Constraint Demotion in place of gradual steps
    rate: float = 0.0
    fall: float = 0.0  # the logarithm of the factor by which the rate changes with each datum
    floor: float = -np.inf  # of values, stored or drawn


@cache
def quantiles() -> Floats:
    count, inverse = 2**QUANTILE_BITS, NormalDist().inv_cdf
    half = np.array([inverse((n + 0.5) / count) for n in range(count // 2)])
    return np.concatenate([half, -half])


@intrinsic  # type: ignore[untyped-decorator]
def _add_scaled(_: Any, sums: Any, row: Any, weight: Any) -> Any:
    """sums + row × weight, for vectors whose `BLOCK` words hold floating-point numbers."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.insert_element(_REALS(None), args[2], ir.IntType(32)(0))
        weights = builder.shuffle_vector(first, first, _PLACES(None))
        scaled = builder.fmul(builder.bitcast(args[1], _REALS), weights)
        return builder.bitcast(builder.fadd(builder.bitcast(args[0], _REALS), scaled), args[0].type)

    return sums(sums, row, types.float64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _least(_: Any, sums: Any) -> Any:
    """The least number in such a vector, and its first place."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        reals = low = builder.bitcast(args[0], _REALS)
        for bit in reversed(range(BLOCK.bit_length() - 1)):
            other = builder.shuffle_vector(low, low, _PLACES([n ^ 1 << bit for n in range(BLOCK)]))
            low = builder.select(builder.fcmp_ordered("<", other, low), other, low)
        equal = builder.bitcast(builder.fcmp_ordered("==", reals, low), ir.IntType(BLOCK))
        place = builder.zext(builder.cttz(equal, ir.IntType(1)(0)), ir.IntType(64))
        found = [builder.extract_element(low, ir.IntType(32)(0)), place]
        return context.make_tuple(builder, signature.return_type, found)

    return types.Tuple([types.float64, types.int64])(sums), generate


@inlined
def draw_values(
    values: Floats, noise: float, rule: UpdateRule, scratch: Scratch, state: Any
) -> Any:
    """Add noise to the values and, for rankings, sort them. Returns the next random state."""
    size, bits, drawn, keys, order = len(values), NONE, scratch.drawn, scratch.keys, scratch.order
    for k in range(size):
        if k & 3 == 0:
            state += GAMMA
            bits = mix(state)
        value = values[k] + noise * rule.quantiles[bits & np.uint64(2**QUANTILE_BITS - 1)]
        # A weight that stops at 0 keeps a random trace, which settles only what would be a tie.
        drawn[k] = max(value, rule.floor + TRACE * (1 + np.int64(bits & np.uint64(255)) / 256))
        bits >>= np.uint64(QUANTILE_BITS)
    if rule.model <= POOLED:
        # A sort without branches: count the higher keys, which are whole numbers, all different.
        for k in range(size):
            whole = np.float64(drawn[k]).view(np.int64)
            keys[k] = ((whole ^ ((whole >> 63) & (2**63 - 1))) >> 11 << 10) | k
        for first in range(0, size, BLOCK):
            block = load(keys, first, BLOCK)
            above = block & NONE
            for k in range(size):
                above = above + ((block + np.uint64(-keys[k])) >> np.uint64(63))
            store(order, size, above)
            for k in range(first, min(first + BLOCK, size)):
                order[np.uint64(order[np.uint64(size + k - first)])] = k
    return state


@inlined
def _excess(marks: Floats, a: int, b: int, order: Ints, values: Floats, pooled: bool) -> float:
    """The marks of `a` less those of `b`, on the highest constraint or stratum that differs."""
    excess, size = 0.0, len(values)
    for place in range(size):
        k = np.uint64(order[place])
        excess += marks[np.uint64(a), k] - marks[np.uint64(b), k]
        if excess and not (pooled and place + 1 < size and values[order[place + 1]] == values[k]):
            break
    return excess


@inlined
def _softmax(costs: Floats, count: int, lowest: float, state: Any) -> int:
    """Choose among the first costs, in proportion to exp(-cost)."""
    total = 0.0
    for n in range(count):
        if costs[n] - lowest < NEGLIGIBLE:
            total += np.exp(lowest - costs[n])
        costs[n] = total
    point, chosen = total * uniform(state), 0
    while chosen < count - 1 and costs[chosen] <= point:
        chosen += 1
    return chosen


@kernel
def best_listed(
    marks: Floats,
    listed: Ints,
    first: int,
    end: int,
    model: int,
    values: Floats,
    scratch: Scratch,
    state: Any,
) -> int:
    """The winner among some listed candidates, found the plain way."""
    drawn, _, order, costs = scratch
    best, tied, lowest = listed[first], 1, np.inf
    if model <= POOLED:
        for n in range(first + 1, end):
            excess = _excess(marks, listed[n], best, order, values, model == POOLED)
            tied = 1 if excess < 0 else tied + (excess == 0)
            if excess < 0 or (excess == 0 and uniform(stream(state, n)) * tied < 1):
                best = listed[n]
        return best
    for n in range(first, end):
        cost = 0.0
        for k in range(len(values)):
            cost += drawn[k] * marks[np.uint64(listed[n]), k]
        costs[n - first] = cost
        if cost < lowest:
            best, lowest = listed[n], cost
    return best if model == HG else listed[first + _softmax(costs, end - first, lowest, state)]


@inlined
def _produce(
    tableaux: PackedTableaux, tableau: int, model: int, values: Floats, scratch: Scratch, state: Any
) -> int:
    """The winner of a tableau under the current draw."""
    drawn, _, order, costs = scratch
    first, end, size = tableaux.starts[tableau], tableaux.starts[tableau + 1], len(values)
    members, marks, best, lowest = tableaux.members, tableaux.violations, 0, np.inf
    if model == POOLED:
        return best_listed(marks, members, first, end, model, values, scratch, state)
    if model == OT:
        for block in range(first, end):
            alive = ALL
            for place in range(size):
                at, level = (np.uint64(block), np.uint64(order[place])), NONE
                while not alive & tableaux.levels[at[0], at[1], level]:
                    level += ONE
                alive &= tableaux.levels[at[0], at[1], level]
                if not alive & (alive - ONE):
                    break
            winner = members[np.uint64(64 * block + lowest_set(alive))]
            if block == first or _excess(marks, winner, best, order, values, False) < 0:
                best = winner
    else:
        for block in range(first, end):
            sums = load(costs, 0, BLOCK) & NONE
            for k in range(size):
                row = load(tableaux.marks, (block * size + k) * BLOCK, BLOCK)
                sums = _add_scaled(sums, row, drawn[k])
            store(costs, (block - first) * BLOCK, sums)
            cost, place = _least(sums)
            best = block * BLOCK + place if cost < lowest else best
            lowest = min(cost, lowest)
        if model == MAXENT:
            count = members[end * BLOCK - 1] - members[first * BLOCK] + 1
            return members[first * BLOCK] + _softmax(costs, count, lowest, state)
        best = members[np.uint64(best)]
    low, high = tableaux.twins[np.uint64(best), 0], tableaux.twins[np.uint64(best), 1]
    return best if high - low == 1 else tableaux.alike[low + int(uniform(state) * (high - low))]


@kernel
def honour(values: Floats, fixed: Ints, gap: float, yielding: float) -> None:
    """Restore the fixed rankings. The higher of a pair makes up the share `yielding` of a lack."""
    for share in (yielding, 0.0):
        for pair in range(len(fixed)):
            higher, lower = fixed[pair, 0], fixed[pair, 1]
            values[higher] += share * max(0.0, values[lower] + gap - values[higher])
            values[lower] = min(values[lower], values[higher] - gap)


@inlined
def update(
    values: Floats, marks: Floats, parse: int, loser: int, rule: UpdateRule, datum: int
) -> None:
    good, bad = np.uint64(parse), np.uint64(loser)
    if rule.demote:
        pivot = -np.inf
        for k in range(len(values)):
            if marks[good, k] < marks[bad, k]:
                pivot = max(pivot, values[k])
        for k in range(len(values)):
            if marks[good, k] > marks[bad, k] and values[k] >= pivot > -np.inf:
                values[k] = pivot - 1
    else:
        rate = rule.rate * np.exp(rule.fall * datum) if rule.fall else rule.rate
        for k in range(len(values)):
            step = marks[bad, k] - marks[good, k]
            if rule.model == OT:
                step = np.int64(step > 0) - np.int64(step < 0)
            values[k] = max(values[k] + rate * step, rule.floor)
    if len(rule.fixed):
        honour(values, rule.fixed, rule.gap, 0.0 if rule.demote else 0.5)


@inlined
def _flawless(
    values: Floats,
    tableaux: PackedTableaux,
    tokens: Tokens,
    rule: UpdateRule,
    scratch: Scratch,
    state: Any,
) -> bool:
    """Whether every word is right with the noise off, however ties fall."""
    for _ in range(TIE_DRAWS):
        state = draw_values(values, LEAST_NOISE, rule, scratch, state)
        for word in range(len(tokens.form)):
            state += GAMMA
            said = _produce(
                tableaux, tokens.tableau[word], min(rule.model, HG), values, scratch, state
            )
            if tableaux.form[said] != tokens.form[word]:
                return False
    return True


@kernel
def learn(
    values: Floats,
    searches: Ints,
    tableaux: PackedTableaux,
    tokens: Tokens,
    rule: UpdateRule,
    scratch: Scratch,
    seed: int,
    done: int,
    until: int,
    errors: int,
) -> tuple[int, bool, int]:
    """Update `values` from datum `done` to `until`, or to where a test finds no error.

    Returns where it stopped, whether a test stopped it, and the errors since the last test.
    `searches` has for each word EIP's failures in a row, and the errors still to be passed over.
    """
    model, marks = rule.model, tableaux.violations
    test_at = done - done % rule.period + rule.period
    for datum in range(done, until):
        state = stream(seed, datum)
        point = uniform(state)
        word = tokens.guide[np.uint64(np.int64(point * len(tokens.guide)))]
        while tokens.cumulative[word] <= point:
            word += 1
        tableau, form = tokens.tableau[word], tokens.form[word]
        said = loser = parse = -1
        for attempt in range(MOST_TRIES + 1):
            state = draw_values(values, rule.noise, rule, scratch, state) + GAMMA
            if attempt == 0 or rule.parsing != RRIP:
                said = _produce(tableaux, tableau, model, values, scratch, state)
                if tableaux.form[said] == form or (attempt and rule.parsing == RANDOM):
                    parse = said
                    break
            if attempt == 0:
                loser, errors = said, errors + 1
            if rule.parsing == RIP or (attempt and rule.parsing == RRIP):
                first, end, state = tokens.starts[word], tokens.starts[word + 1], state + GAMMA
                parse = best_listed(marks, tokens.parses, first, end, model, values, scratch, state)
                break
            if searches[word, REST]:
                break
        if loser >= 0 and parse >= 0:
            searches[word, FAILURES] = 0
            update(values, marks, parse, loser, rule, datum)
        elif loser >= 0 and searches[word, REST]:
            searches[word, REST] -= 1
        elif loser >= 0:
            searches[word, FAILURES] += 1
            searches[word, REST] = searches[word, FAILURES] ** 2
        if datum + 1 == test_at:
            if errors <= rule.most_errors and _flawless(
                values, tableaux, tokens, rule, scratch, state
            ):
                return test_at, True, errors
            test_at, errors = test_at + rule.period, 0
    return until, False, errors


# Nothing here allocates, and counting references to the arrays would triple the time.
# numba has no public switch for it.
learn.targetoptions["_nrt"] = False  # type: ignore[attr-defined]
