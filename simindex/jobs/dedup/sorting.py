"""Sorting a table on every core. Arrow's own sort uses one."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow.compute as pc

from simindex.native.kernel import I32
from simindex.native.ragged import number_array, numbers_of

SortKeys = Sequence[tuple[str, str]]  # a column, and "ascending" or "descending"

_LEAST_RANGE_ROWS = 1 << 15
_SAMPLES_PER_RANGE = 64


def sorted_positions(table: Any, keys: SortKeys, workers: int) -> I32:
    """A sample cuts the order into ranges. Threads find each row's range, and then sort one range each."""
    ranges = min(workers, len(table) // _LEAST_RANGE_ROWS)
    if ranges < 2:
        return _sorted(table, keys)
    sample = table.take(number_array(np.linspace(0, len(table) - 1, ranges * _SAMPLES_PER_RANGE).astype(np.int64)))
    limits = sample.take(number_array(_sorted(sample, keys)[_SAMPLES_PER_RANGE::_SAMPLES_PER_RANGE]))
    step = -(-len(table) // ranges)

    def deal(start: int) -> list[I32]:
        return [start + rows for rows in _rows_between(table.slice(start, step), limits, keys)]

    def sort_range(parts: Sequence[I32]) -> I32:
        rows = np.concatenate(parts)
        return rows[_sorted(table.take(number_array(rows)), keys)]

    with ThreadPoolExecutor(ranges) as threads:
        dealt = threads.map(deal, range(0, len(table), step))
        return np.concatenate(list(threads.map(sort_range, zip(*dealt, strict=True))))


def _sorted(table: Any, keys: SortKeys) -> I32:
    return numbers_of(pc.sort_indices(table, keys)).astype(np.int32)


def _rows_between(table: Any, limits: Any, keys: SortKeys) -> list[I32]:
    """The rows before the first of the sorted limits, those before the second, and so on."""
    low, high = np.zeros(len(table), np.int32), np.full(len(table), len(limits), np.int32)
    while (is_open := low < high).any():
        middle = np.minimum((low + high) // 2, len(limits) - 1)
        before = _comes_before(table, limits.take(number_array(middle)), keys)
        low, high = np.where(is_open & ~before, middle + 1, low), np.where(is_open & before, middle, high)
    order = np.argsort(low.astype(np.uint16), kind="stable").astype(np.int32)
    return np.split(order, low[order].searchsorted(np.arange(1, len(limits) + 1)))


def _comes_before(rows: Any, others: Any, keys: SortKeys) -> Any:
    before = None
    for name, direction in reversed(keys):
        decides = (pc.less if direction == "ascending" else pc.greater)(rows[name], others[name])
        before = decides if before is None else pc.if_else(pc.equal(rows[name], others[name]), before, decides)
    return numbers_of(pc.cast(before, "uint8").combine_chunks()).view(np.bool_)
