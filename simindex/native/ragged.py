"""Rows of different lengths in one array."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.native.kernel import I64, U8, Array, Mask, Out, inlined, kernel, signed


@dataclass(frozen=True)
class Ragged:
    """Row i is `values[bounds[i]:bounds[i + 1]]`."""

    values: Array
    bounds: I64

    @classmethod
    def of_strings(cls, strings: Any) -> "Ragged":
        """The UTF-8 bytes of an Arrow `large_string` array, without a copy."""
        _, offsets, data = strings.buffers()
        bounds = np.frombuffer(offsets or bytes(8), np.int64)[strings.offset :][: len(strings) + 1]
        return cls(np.frombuffer(data or b"", np.uint8), bounds)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> "Ragged":
        """As UTF-8. A lone surrogate becomes `?`."""
        encoded = [text.encode("utf-8", "replace") for text in texts]
        bounds = np.array([0, *itertools.accumulate(map(len, encoded))], np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), bounds)

    @classmethod
    def of_lists(cls, lists: Any) -> "Ragged":
        """The values of a `large_list` array of integers, without a copy."""
        return cls(numbers_of(lists.values), numbers_of(lists.offsets))

    @classmethod
    def of_rows(cls, rows: Sequence[Array]) -> "Ragged":
        return cls(np.concatenate(rows), bounds_of(np.array([len(row) for row in rows])))

    @classmethod
    def of_ranges(cls, values: Array, starts: Array, stops: Array) -> "Ragged":
        """Copies of these ranges, which may overlap."""
        size, bounds = values.itemsize, bounds_of(stops - starts)
        copies = np.empty(bounds[-1], values.dtype)
        _copy_ranges(values.view(np.uint8), starts.astype(np.int64) * size, bounds * size, copies.view(np.uint8))
        return cls(copies, bounds)

    def as_strings(self) -> Any:
        """Rows of UTF-8 as a `large_string` array, without a copy or a check."""
        return pa.LargeStringArray.from_buffers(len(self), pa.py_buffer(self.bounds), pa.py_buffer(self.values))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.bounds[row] : self.bounds[row + 1]]

    @property
    def lengths(self) -> I64:
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def longest_at_most(self) -> int:
        """A bound on the longest row. For few values, finding it would take longer than the work on them."""
        return len(self.values) if len(self.values) < 1 << 12 else int(self.lengths.max(initial=0))

    def rows(self, start: int, stop: int) -> "Ragged":
        return Ragged(self.values, self.bounds[start : stop + 1])

    def take(self, rows: Array) -> "Ragged":
        return Ragged.of_ranges(self.values, self.bounds[rows], self.bounds[rows + 1])


def bounds_of(lengths: Array) -> I64:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def spread(starts: Array, lengths: Array) -> I64:
    """Every position of the ranges that begin at `starts`."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def run_starts(values: Array) -> Mask:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def have_an_equal(ordered: Array) -> Mask:
    begins = run_starts(ordered)
    alone: Mask = begins & np.roll(begins, -1)
    return ~alone


def run_bounds(values: Array) -> I64:
    """Bounds of the runs of equal values."""
    return np.append(np.flatnonzero(run_starts(values)), len(values))


def stable_order(keys: Array, bits: int) -> I64:
    """What a stable `argsort` gives for keys of so many bits. Where each fits beside its position, it is far faster."""
    if len(keys) >> 64 - bits:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.uint64) << np.uint64(64 - bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= np.uint64((1 << 64 - bits) - 1)
    return packed.view(np.int64)


def distinct(values: Array) -> Array:
    """The sorted distinct values; several times faster than `np.unique`, which hashes."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def first_of_each(values: Array) -> I64:
    """Where each distinct value stands first, rising."""
    return np.sort(np.unique(values, return_index=True)[1])


def slices(bounds: I64, size: int, most_rows: int = 1 << 16) -> Iterator[tuple[int, int]]:
    """Cut rows into consecutive ranges of about `size` values, each of at least one row."""
    start, count = 0, len(bounds) - 1
    if 0 < count <= most_rows and bounds[-1] - bounds[0] <= size:
        yield 0, count
        return
    while start < count:
        fitting = int(bounds.searchsorted(bounds[start] + size, "right")) - 1
        stop = min(max(fitting, start + 1), start + most_rows)
        yield start, stop
        start = stop


def string_array(texts: Sequence[str]) -> Any:
    """An Arrow `large_string` array. `pa.array` would import pandas, where it is installed, at a cost of 0.3 s."""
    return Ragged.of_texts(texts).as_strings()


def number_array(values: Array) -> Any:
    """An Arrow array over NumPy's numbers, for the same reason."""
    values = np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def bitmap_of(values: Mask) -> Any:
    """As Arrow stores booleans, and which values are present."""
    return pa.py_buffer(np.packbits(values, bitorder="little"))


def boolean_array(values: Mask) -> Any:
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, bitmap_of(values)])


def string_scalar(text: str) -> Any:
    return string_array([text])[0]


def numbers_of(array: Any) -> Array:
    """And back, for integers without nulls."""
    return np.frombuffer(array.buffers()[1] or b"", str(array.type), array.offset + len(array))[array.offset :]


@inlined
def first_at_least(rising: Array, value: Any) -> int:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return low


@inlined
def characters_in(utf8: U8) -> int:
    count = np.uint32(0)
    for at in range(len(utf8)):
        count = np.uint32(count + (np.int8(utf8[at]) >= np.int8(-64)))
    return signed(count)


@kernel
def _copy_ranges(values: U8, starts: I64, bounds: I64, copies: Out[U8]) -> None:
    for row in range(len(starts)):
        origin, copy = values[starts[row] :], copies[bounds[row] : bounds[row + 1]]
        for at in range(len(copy)):
            copy[at] = origin[at]
