"""What kernels are made of: the compiling decorator, vectors of bits, and random bits."""

import operator
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from phonolearn.data.arrays import Bits
from phonolearn.inference.kernels.cache import ForgivingCache
from phonolearn.inference.kernels.compiling import KernelCompiler, piece

type Lanes = Any
"""Inside a kernel: several 64-bit words in vector registers. Each bit is a lane, one draw."""

_CALLEES = ("compiling", "primitives", "lattices", "demotion")
_FINGERPRINT = zlib.crc32(b"".join(Path(__file__).with_stem(x).read_bytes() for x in _CALLEES))
_LINE, _WORTH_ALIGNING = 64, 8_000  # bytes; words
_WORD = ir.IntType(64)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk if anywhere is writable."""
    # numba's cache overlooks edits to callees in another file, so those files are in its key.
    function.__qualname__ += f"_{_FINGERPRINT:x}"
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(pipeline_class=KernelCompiler, **options)(function)
    with suppress(RuntimeError):  # nowhere is writable
        compiled._cache = ForgivingCache(function)
    return cast(Function, compiled)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A piece of a kernel, which Python cannot call. It is copied into each place that calls it."""
    return cast(Function, piece(function, inline=True))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A larger piece of a kernel, which Python cannot call either."""
    return cast(Function, piece(function, inline=False))


# The compiler does not vectorise loops as short as ours, so vectors are a type of their own.
class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"Lanes({words})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(_WORD, lanes.words))


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(definition))


def _address(context: Any, builder: Any, kind: Any, args: Any, vector: Any) -> Any:
    data = context.make_array(kind)(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


def _places(places: list[int]) -> Any:
    return ir.VectorType(ir.IntType(32), len(places))(places)


def _spread(builder: Any, word: Any, words: int) -> Any:
    vector = ir.VectorType(_WORD, words)(None)
    first = builder.insert_element(vector, word, _WORD(0))
    return builder.shuffle_vector(first, vector, _places([0] * words))


@_intrinsic
def load(_: Any, array: Any, offset: Any, words: Any) -> Any:
    """From a flat offset in a contiguous array: so many `words`, or as many as a vector has."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, array, args, vector), align=1)

    vector = words if isinstance(words, _LanesType) else _LanesType(words.literal_value)
    return vector(array, types.int64, words), generate


@_intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args, args[2].type), align=1)

    return types.void(array, types.int64, lanes), generate


@_intrinsic
def include(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """`store`, keeping the 1s that are there."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, args, args[2].type)
        builder.store(builder.or_(builder.load(address, align=1), args[2]), address, align=1)

    return types.void(array, types.int64, lanes), generate


@_intrinsic
def any_set(_: Any, lanes: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        whole = ir.IntType(64 * lanes.words)
        return builder.icmp_unsigned("!=", builder.bitcast(args[0], whole), whole(0))

    return types.boolean(lanes), generate


def _on_vector(builder: Any, name: str, result: Any, vector: Any) -> Any:
    kind, name = ir.FunctionType(result, [vector.type]), f"llvm.{name}.v{vector.type.count}i64"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])


@_intrinsic
def count_each(_: Any, lanes: Any) -> Any:
    """The number of 1s in each word of a vector."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _on_vector(builder, "ctpop", args[0].type, args[0])

    return lanes(lanes), generate


@_intrinsic
def summed(_: Any, lanes: Any) -> Any:
    """The sum of a vector's words."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _on_vector(builder, "vector.reduce.add", _WORD, args[0])

    return types.int64(lanes), generate


@_intrinsic
def count_set(_: Any, word: Any) -> Any:
    """The number of 1s in a word."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(word), generate


@_intrinsic
def resized(_: Any, lanes: Any, words: Any) -> Any:
    """`lanes` cut short, or repeated, to so many words."""
    places = [n % lanes.words for n in range(words.literal_value)]

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.shuffle_vector(args[0], args[0], _places(places))

    return _LanesType(len(places))(lanes, words), generate


@_intrinsic
def either(_: Any, lanes: Any, inside: Any, outside: Any) -> Any:
    """The bits of one vector in some `lanes`, and those of another in the rest."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.xor(builder.and_(builder.xor(args[1], args[2]), args[0]), args[2])

    return lanes(lanes, inside, outside), generate


@_intrinsic
def counting(_: Any, lanes: Any) -> Any:
    """1, 2, 3 ... in a vector as wide as `lanes`."""

    def generate(_context: Any, _builder: Any, _signature: Any, args: Any) -> Any:
        return args[0].type([_WORD(n + 1) for n in range(lanes.words)])

    return lanes(lanes), generate


def _define_operator(symbol: Any, instruction: str) -> None:
    """`lanes op lanes`, or `lanes op word` with the word repeated.

    With `overload`, each use would be compiled as a function of its own.
    """

    def typing(_: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            if isinstance(left, _LanesType):
                return left(left, left if right == left else types.uint64)
            return None

        return result

    def generate(_: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = signature.args
        other = args[1] if right == left else _spread(builder, args[1], left.words)
        return getattr(builder, instruction)(args[0], other)

    type_callable(symbol)(typing)
    for right in (_LanesType, types.uint64):
        lower_builtin(symbol, _LanesType, right)(generate)


for _symbol, _instruction in {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.mul: "mul",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define_operator(_symbol, _instruction)

NONE, ONE, ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
GAMMA = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scratch(words: int) -> Bits:
    """`aligned`, inside a kernel."""
    spare = np.empty(words + _LINE // 8, np.uint64)
    return spare[-np.int64(spare.ctypes.data) % _LINE // 8 :]


@inlined
def pick(array: Bits, lanes: Lanes, inside: int, outside: int) -> Lanes:
    """`either`, of the vectors at two offsets."""
    return either(lanes, load(array, inside, lanes), load(array, outside, lanes))


@inlined
def lowest_set(bits: Any) -> int:
    """The place of the lowest 1 in a word."""
    return int(count_set(~bits & (bits - ONE)))


@inlined
def mix(state: Any) -> Any:
    """SplitMix64 (Steele, Lea & Flood 2014): add `GAMMA` to the state, and this is the output."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def uniform(state: Any) -> float:
    return np.int64(mix(state) >> np.uint64(11)) * 2.0**-53


@inlined
def stream(seed: int, index: int) -> Any:
    """The state of the `index`th random stream, so that work splits without changing results."""
    return mix(mix(np.uint64(seed)) + np.uint64(index) * GAMMA)


@inlined
def random_bits(coins: Any) -> tuple[Any, Any]:
    """SFC64 (Doty-Humphrey), which unlike `mix` is quick on vectors: bits, and the next state."""
    a, b, c, counter = coins
    bits = a + b + counter
    rotated = (c << np.uint64(24)) | (c >> np.uint64(40))
    return bits, (b ^ (b >> np.uint64(11)), c + (c << np.uint64(3)), rotated + bits, counter + ONE)


@inlined
def new_coins(state: Any, lanes: Lanes) -> Any:
    """A state for `random_bits` with a generator for each word of `lanes`."""
    a = mix(counting(lanes) * GAMMA + mix(state))
    return a, mix(a), mix(a + GAMMA), ONE


@inlined
def flip(lanes: Lanes, probability: float, coins: Any) -> tuple[Lanes, Any]:
    """The lanes whose own coins come up heads, and the next state of the coins.

    In each round half of the undecided lanes take the next binary digit of the probability,
    so the coins are exact and a few random words serve them all.
    """
    heads = none = lanes & NONE
    digits = ALL if probability >= 1 else np.uint64(np.int64(probability * 2.0**63)) << ONE
    while digits and any_set(lanes):
        for _ in range(4):  # the processor cannot foresee the end, so it is seldom asked
            bits, coins = random_bits(coins)
            heads = either(lanes, none | np.uint64(np.int64(digits) >> 63), heads)
            lanes = lanes & bits
            digits <<= ONE
    return heads & (lanes ^ ALL), coins


def aligned(words: int) -> Bits:
    """An empty array, with a spare word after it. A large one begins on a cache line."""
    spare = np.empty(words + _LINE // 8, np.uint64)
    first = -spare.ctypes.data % _LINE // 8 if words >= _WORTH_ALIGNING else 0
    return spare[first : first + words]


def kernel_seed(rng: np.random.Generator) -> int:
    """A seed that fits the signed integer which kernels are compiled for."""
    return int(rng.bit_generator.random_raw()) >> 1
