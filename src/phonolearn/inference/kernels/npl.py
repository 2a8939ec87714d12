"""The Naive Parameter Learner's loop, for a few binary parameters side by side in one vector.

Each parameter has a *cell*, half of a word. A probability is held as the 32-bit float 1 + p: all
such floats are equally spaced, and are ordered like the integers with the same bits.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from phonolearn.data.arrays import Bits, Floats, Ints
from phonolearn.inference.kernels.primitives import (
    GAMMA,
    NONE,
    ONE,
    Lanes,
    inlined,
    kernel,
    load,
    mix,
    new_coins,
    random_bits,
    store,
    stream,
)

WIDTH, _WORDS = 16, 8
LEAST_RATE = 1e-4  # the steps of a lower one would be lost in rounding
_EACH = np.uint64(2**32 + 1)  # times a number, it puts that number in both cells of a word
_FLOAT_ONE, _FLOAT_TWO, _FRACTION = (
    _EACH * np.uint64(n) for n in (127 << 23, 128 << 23, 2**23 - 1)
)
_WHOLE_CELLS, _FLOAT_CELLS = (
    ir.VectorType(kind, WIDTH) for kind in (ir.IntType(32), ir.FloatType())
)


@intrinsic  # type: ignore[untyped-decorator]
def _less(_: Any, left: Any, right: Any) -> Any:
    """A mask: all 1s in each cell of `left` that is less than that of `right`."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        less = builder.icmp_signed("<", *(builder.bitcast(x, _WHOLE_CELLS) for x in args))
        return builder.bitcast(builder.sext(less, _WHOLE_CELLS), args[0].type)

    return left(left, right), generate


@intrinsic  # type: ignore[untyped-decorator]
def _packed(_: Any, mask: Any) -> Any:
    """A number with a bit for each cell of a mask."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        flags = builder.icmp_signed("<", builder.bitcast(args[0], _WHOLE_CELLS), _WHOLE_CELLS(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))

    return types.uint64(mask), generate


@intrinsic  # type: ignore[untyped-decorator]
def _moved(_: Any, p: Any, reward: Any, rate: Any) -> Any:
    """p + rate × (reward - p), cell by cell, as floats."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        p, reward, rate = (builder.bitcast(x, _FLOAT_CELLS) for x in args)
        moved = builder.fadd(p, builder.fmul(rate, builder.fsub(reward, p)))
        return builder.bitcast(moved, args[0].type)

    return p(p, reward, rate), generate


@intrinsic  # type: ignore[untyped-decorator]
def _where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        mask, *cells = (builder.bitcast(x, _WHOLE_CELLS) for x in args)
        picked = builder.select(builder.icmp_signed("<", mask, _WHOLE_CELLS(None)), *cells)
        return builder.bitcast(picked, args[0].type)

    return mask(mask, chosen, other), generate


@inlined
def _draw(p: Lanes, coins: Any) -> tuple[Lanes, Any]:
    """A mask of the parameters that take their second value, and the next state of the coins."""
    bits, coins = random_bits(coins)
    return _less(bits & _FRACTION | _FLOAT_ONE, p), coins


@kernel
def hear(
    cells: Bits,
    says: Bits,
    flawless: NDArray[np.bool_],
    ends: Floats,
    guide: Ints,
    batch: int,
    stop_draws: int,
    test_every: int,
    done: int,
    until: int,
    seed: int,
) -> tuple[int, bool]:
    """Hear data from `done` to `until`. Returns where it stopped, and whether a test was passed.

    The rows of `cells` are: the probabilities of second values, the rate, and the counts of first
    and of second values, each plus `batch`. Bit `n` of a *setting* is parameter `n`'s value. Bit
    `setting` of `says[word]` tells whether it says that word, and `flawless` whether it says all.
    `ends` are the words' running shares of their number; `guide[n]` is the first to end after `n`.
    """
    p, rate = load(cells, 0, _WORDS), load(cells, _WORDS, _WORDS)
    firsts, seconds = load(cells, 2 * _WORDS, _WORDS), load(cells, 3 * _WORDS, _WORDS)
    nothing, zero = p & NONE, _EACH * np.uint64(batch)
    never, always = nothing | _FLOAT_ONE, nothing | _FLOAT_TWO
    state, coins, used = (
        stream(seed, 0),
        new_coins(stream(seed, 1), p),
        np.uint64(len(flawless) - 1),
    )
    learned = False
    while done < until and not learned:
        steps = min(until - done, test_every - done % test_every)
        for _ in range(steps):
            state += GAMMA
            place = np.int64(mix(state) >> np.uint64(32)) * (len(ends) * 2.0**-32)
            word = np.uint64(guide[np.uint64(np.int64(place))])
            while ends[word] <= place:
                word += ONE
            drawn, coins = _draw(p, coins)
            setting = _packed(drawn) & used
            match = says[word, setting >> np.uint64(6)] >> (setting & np.uint64(63)) & ONE
            missed = match - ONE
            moved = _moved(p, _where(drawn ^ missed, always, never), rate)
            if batch == 1:
                p = moved
                continue
            count = _where(drawn, seconds, firsts) + (missed | ONE) * _EACH
            due = _less(count ^ (zero + zero) * match, nothing | _EACH)
            count, p = _where(due, nothing | zero, count), _where(due, moved, p)
            firsts, seconds = _where(drawn, firsts, count), _where(drawn, count, seconds)
        done += steps
        for _ in range(0 if done % test_every else stop_draws):
            drawn, coins = _draw(p, coins)
            learned = flawless[_packed(drawn) & used]
            if not learned:
                break
    store(cells, 0, p)
    store(cells, 2 * _WORDS, firsts)
    store(cells, 3 * _WORDS, seconds)
    return done, learned
