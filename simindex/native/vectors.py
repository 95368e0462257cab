"""Vector operations that numba does not derive from plain loops.

They are LLVM's portable vector types, so every processor gives the same results.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
PERMUTATIONS = 128

_BIT, _BYTE, _HALF, _WORD = ir.IntType(1), ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, target: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), target.as_pointer())


def _shuffle(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_HALF, len(lanes)), list(lanes)))


def _repeat(builder: Any, value: Any, count: int) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _HALF(0))
    return _shuffle(builder, single, [0] * count)


@_operation
def popcount(_: Any, value: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@_operation
def lowest_bit(_: Any, value: Any) -> Any:
    """The position of the lowest set bit, or 64."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], _BIT(0))


@_operation
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start loading `array[at]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], _BYTE)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _HALF, _HALF, _HALF])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _HALF(0), _HALF(3), _HALF(1)])

    return types.void(array, types.int64), emit


@_operation
def eight_bytes(_: Any, data: Any, at: Any) -> Any:
    """The bytes from `at` on as one number, the first byte highest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bswap(builder.load(_address(context, builder, data, args[0], args[1], _WORD), align=1))

    return types.uint64(data, types.int64), emit


@_operation
def copy_64(_: Any, data: Any, start: Any, target: Any, at: Any) -> Any:
    """Copy the 64 bytes from `start` on to `at` in the target."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        block = ir.VectorType(_BYTE, 64)
        loaded = builder.load(_address(context, builder, data, args[0], args[1], block), align=1)
        builder.store(loaded, _address(context, builder, target, args[2], args[3], block), align=1)

    return types.void(data, types.int64, target, types.int64), emit


def bytes_in(*ranges: str) -> Callable[..., Any]:
    """Make an operation with one bit for each of the 64 bytes from `at` on: is it in a range such as "az"?"""

    def test(_: Any, data: Any, at: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            block = builder.load(_address(context, builder, data, args[0], args[1], ir.VectorType(_BYTE, 64)), align=1)
            inside = ir.Constant(ir.VectorType(_BIT, 64), None)
            for low, high in (map(ord, each) for each in ranges):
                above = builder.sub(block, _repeat(builder, _BYTE(low), 64))
                inside = builder.or_(
                    inside, builder.icmp_unsigned("<=", above, _repeat(builder, _BYTE(high - low), 64))
                )
            return builder.bitcast(inside, _WORD)

        return types.int64(data, types.int64), emit

    return _operation(test)


def _lanes_within(words: int) -> Callable[..., Any]:
    def within(_: Any, codes: Any, at: Any, high: Any, low: Any, radius: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            block, lanes = ir.VectorType(_WORD, LANES * words), ir.VectorType(_WORD, LANES)
            loaded = builder.load(_address(context, builder, codes, args[0], args[1], block), align=8)
            count = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(lanes, [lanes]), f"llvm.ctpop.v{LANES}i64"
            )
            distances = ir.Constant(lanes, None)
            for word in range(words):
                column = _shuffle(builder, loaded, range(word, LANES * words, words))
                differing = builder.xor(column, _repeat(builder, args[2 + word], LANES))
                distances = builder.add(distances, builder.call(count, [differing]))
            near = builder.icmp_signed("<=", distances, _repeat(builder, args[4], LANES))
            return builder.zext(builder.bitcast(near, ir.IntType(LANES)), _WORD)

        return types.int64(codes, types.int64, types.uint64, types.uint64, types.int64), emit

    return _operation(within)


# One bit for each of the LANES codes from word `at` on: is it within `radius` of (high, low)?
within_64, within_128 = _lanes_within(1), _lanes_within(2)


@_operation
def count_bits(_: Any, values: Any, start: Any, count: Any, totals: Any) -> Any:
    """Add to the 64 `totals` how often each bit is set in up to 255 values."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        narrow, wide = ir.VectorType(_BYTE, 64), ir.VectorType(_HALF, 64)
        counts = cgutils.alloca_once_value(builder, ir.Constant(narrow, None))
        with cgutils.for_range(builder, args[2]) as loop:
            at = builder.add(args[1], loop.index)
            value = builder.load(_address(context, builder, values, args[0], at, _WORD))
            bits = builder.zext(builder.bitcast(value, ir.VectorType(_BIT, 64)), narrow)
            builder.store(builder.add(builder.load(counts), bits), counts)
        target = _address(context, builder, totals, args[3], _WORD(0), wide)
        added = builder.add(builder.load(target, align=4), builder.zext(builder.load(counts), wide))
        builder.store(added, target, align=4)

    return types.void(values, types.int64, types.int64, totals), emit


@_operation
def affine_minima(_: Any, values: Any, start: Any, count: Any, factors: Any, minima: Any) -> Any:
    """Write the least `a * value + b` of each permutation; `factors` holds every a, then every b."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(_HALF, PERMUTATIONS)
        a, b = (
            builder.load(_address(context, builder, factors, args[3], _WORD(at), vector), align=4)
            for at in (0, PERMUTATIONS)
        )
        least = cgutils.alloca_once_value(builder, ir.Constant(vector, [-1] * PERMUTATIONS))
        with cgutils.for_range(builder, args[2]) as loop:
            at = builder.add(args[1], loop.index)
            value = builder.load(_address(context, builder, values, args[0], at, _HALF))
            permuted = builder.add(builder.mul(a, _repeat(builder, value, PERMUTATIONS)), b)
            before = builder.load(least)
            lower = builder.icmp_unsigned("<", permuted, before)
            builder.store(builder.select(lower, permuted, before), least)
        target = _address(context, builder, minima, args[4], _WORD(0), vector)
        builder.store(builder.load(least), target, align=4)

    return types.void(values, types.int64, types.int64, factors, minima), emit
