"""Vector operations that numba does not derive from plain loops.

They are LLVM's portable vector types, so every processor gives the same results. A kernel passes no `builder`.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir

from simindex.native.declarations import Operation

LANES = 8
PERMUTATIONS = 128

_BIT, _BYTE, _HALF, _WORD = ir.IntType(1), ir.IntType(8), ir.IntType(32), ir.IntType(64)
_64_BYTES, _64_BITS = ir.VectorType(_BYTE, 64), ir.VectorType(_BIT, 64)


def _operation(*takes: Any, returns: Any = None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return lambda emit: cast(Callable[..., Any], Operation(emit, takes, returns))


def _address(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), kind.as_pointer())


def _load(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.load(_address(builder, array, at, kind), align=1)


def _store(builder: Any, value: Any, array: Any, at: Any) -> None:
    builder.store(value, _address(builder, array, at, value.type), align=1)


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(returns, [each.type for each in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)


def _shuffle(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_HALF, len(lanes)), list(lanes)))


def _repeat(builder: Any, value: Any, count: int) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _HALF(0))
    return _shuffle(builder, single, [0] * count)


def _fold(builder: Any, start: Any, count: Any, initial: Any, step: Callable[[Any, Any], Any]) -> Any:
    """A loop of `total = step(total, at)` over `count` positions."""
    from numba.core import cgutils

    total = cgutils.alloca_once_value(builder, initial)
    with cgutils.for_range(builder, count) as loop:
        builder.store(step(builder.load(total), builder.add(start, loop.index)), total)
    return builder.load(total)


@_operation(np.uint64, returns=np.int64)
def popcount(builder: Any, value: Any) -> Any:
    """The number of set bits."""
    return builder.ctpop(value)


@_operation(np.int64, returns=np.int64)
def lowest_bit(builder: Any, value: Any) -> Any:
    """The position of the lowest set bit, or 64."""
    return builder.cttz(value, _BIT(0))


@_operation(np.ndarray, np.int64)
def prefetch(builder: Any, array: Any, at: Any) -> None:
    """Start loading `array[at]` into the cache."""
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), _address(builder, array, at, _BYTE), _HALF(0), _HALF(3), _HALF(1))


@_operation(np.ndarray, np.int64, returns=np.uint64)
def eight_bytes(builder: Any, data: Any, at: Any) -> Any:
    """The bytes from `at` on as one number, the first byte highest."""
    return builder.bswap(_load(builder, data, at, _WORD))


@_operation(np.ndarray, np.int64, np.ndarray, np.int64)
def copy_64(builder: Any, data: Any, start: Any, target: Any, at: Any) -> None:
    """Copy the 64 bytes from `start` on to `at` in the target."""
    _store(builder, _load(builder, data, start, _64_BYTES), target, at)


def bytes_in(*ranges: str) -> Callable[..., Any]:
    """Make an operation with one bit for each of the 64 bytes from `at` on: is it in a range such as "az"?"""

    @_operation(np.ndarray, np.int64, returns=np.int64)
    def test(builder: Any, data: Any, at: Any) -> Any:
        block, inside = _load(builder, data, at, _64_BYTES), ir.Constant(_64_BITS, None)
        for low, high in (map(ord, each) for each in ranges):
            above = builder.sub(block, _repeat(builder, _BYTE(low), 64))
            inside = builder.or_(inside, builder.icmp_unsigned("<=", above, _repeat(builder, _BYTE(high - low), 64)))
        return builder.bitcast(inside, _WORD)

    return test


def _lanes_within(words: int) -> Callable[..., Any]:
    @_operation(np.ndarray, np.int64, np.uint64, np.uint64, np.int64, returns=np.int64)
    def within(builder: Any, codes: Any, at: Any, high: Any, low: Any, radius: Any) -> Any:
        lanes = ir.VectorType(_WORD, LANES)
        loaded, distances = _load(builder, codes, at, ir.VectorType(_WORD, LANES * words)), ir.Constant(lanes, None)
        for word, wanted in enumerate((high, low)[:words]):
            column = _shuffle(builder, loaded, range(word, LANES * words, words))
            differing = builder.xor(column, _repeat(builder, wanted, LANES))
            distances = builder.add(distances, _call(builder, f"llvm.ctpop.v{LANES}i64", lanes, differing))
        near = builder.icmp_signed("<=", distances, _repeat(builder, radius, LANES))
        return builder.zext(builder.bitcast(near, ir.IntType(LANES)), _WORD)

    return within


# One bit for each of the LANES codes from word `at` on: is it within `radius` of (high, low)?
within_64, within_128 = _lanes_within(1), _lanes_within(2)


@_operation(np.ndarray, np.int64, returns=np.uint64)
def majority_bits(builder: Any, values: Any, count: Any) -> Any:
    """The bits that are set in more than half of the values."""
    wide, block_size = ir.VectorType(_HALF, 64), _WORD(255)  # so many are counted in bytes

    def add_bits(counts: Any, at: Any) -> Any:
        bits = builder.bitcast(_load(builder, values, at, _WORD), _64_BITS)
        return builder.add(counts, builder.zext(bits, _64_BYTES))

    def add_block(totals: Any, block: Any) -> Any:
        start = builder.mul(block, block_size)
        size = _call(builder, "llvm.umin.i64", _WORD, builder.sub(count, start), block_size)
        counts = _fold(builder, start, size, ir.Constant(_64_BYTES, None), add_bits)
        return builder.add(totals, builder.zext(counts, wide))

    blocks = builder.add(builder.udiv(count, block_size), _WORD(1))
    totals = _fold(builder, _WORD(0), blocks, ir.Constant(wide, None), add_block)
    half = _repeat(builder, builder.trunc(builder.lshr(count, _WORD(1)), _HALF), 64)
    return builder.bitcast(builder.icmp_unsigned(">", totals, half), _WORD)


@_operation(np.ndarray, np.int64, np.int64, np.ndarray, np.ndarray)
def affine_minima(builder: Any, values: Any, start: Any, count: Any, factors: Any, minima: Any) -> None:
    """Write the least `a * value + b` of each permutation; `factors` holds every a, then every b."""
    vector = ir.VectorType(_HALF, PERMUTATIONS)
    a, b = _load(builder, factors, _WORD(0), vector), _load(builder, factors, _WORD(PERMUTATIONS), vector)

    def keep_least(least: Any, at: Any) -> Any:
        permuted = builder.add(builder.mul(a, _repeat(builder, _load(builder, values, at, _HALF), PERMUTATIONS)), b)
        return builder.select(builder.icmp_unsigned("<", permuted, least), permuted, least)

    least = _fold(builder, start, count, ir.Constant(vector, [-1] * PERMUTATIONS), keep_least)
    _store(builder, least, minima, _WORD(0))
