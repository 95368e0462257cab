"""Exact Jaccard similarity of shingle sets."""

import numpy as np

from simindex.native.hashing import clear_set, find_slot, new_set
from simindex.native.kernel import F64, I64, U64, Array, Out, inlined, kernel
from simindex.native.ragged import Ragged

JACCARD_FLOOR = 0.2
_FLOOR_RISES_FROM = 50_000  # shingles


def chance_floor(shingles: Array) -> F64:
    """The Jaccard that texts of this size must reach to be more than chance.

    Books in one language share many of its phrases, so the floor rises by 0.1 for each tenfold size.
    """
    return JACCARD_FLOOR + 0.1 * np.log10(np.maximum(shingles / _FLOOR_RISES_FROM, 1.0))


def shared_shingles(left: Ragged, left_rows: I64, right: Ragged, right_rows: I64) -> I64:
    """The size of each pair's intersection. It is fastest when equal `left_rows` stand together."""
    shared, table = np.empty(len(left_rows), np.int64), new_set(int(left.lengths.max(initial=0)))
    _intersect(left.values, left.bounds, left_rows, right.values, right.bounds, right_rows, table, shared)
    return shared


def jaccards(left: Ragged, left_rows: I64, right: Ragged, right_rows: I64) -> F64:
    shared = shared_shingles(left, left_rows, right, right_rows)
    return shared / (left.lengths[left_rows] + right.lengths[right_rows] - shared)


def resemblance(one: Ragged, other: Ragged) -> tuple[int, float]:
    """The shared shingles and the Jaccard of two single sets."""
    first = np.zeros(1, np.int64)
    shared = int(shared_shingles(one, first, other, first)[0])
    return shared, shared / (len(one.values) + len(other.values) - shared)


@inlined
def load_set(table: U64, values: U64) -> np.uint64:
    mask = clear_set(table, len(values))
    for at in range(len(values)):
        table[find_slot(table, mask, values[at])] = values[at]
    return mask


@inlined
def count_members(table: U64, mask: np.uint64, values: U64, most_strangers: int) -> int:
    """How many of the values the set holds, or 0 as soon as too many are not in it."""
    strangers = 0
    for at in range(len(values)):
        strangers += table[find_slot(table, mask, values[at])] == 0
        if strangers > most_strangers:
            return 0
    return len(values) - strangers


@kernel
def _intersect(
    left: U64,
    left_bounds: I64,
    left_rows: I64,
    right: U64,
    right_bounds: I64,
    right_rows: I64,
    table: Out[U64],
    shared: Out[I64],
) -> None:
    mask = np.uint64(0)
    for pair in range(len(shared)):
        one, other = left_rows[pair], right_rows[pair]
        if pair == 0 or one != left_rows[pair - 1]:
            mask = load_set(table, left[left_bounds[one] : left_bounds[one + 1]])
        shared[pair] = count_members(table, mask, right[right_bounds[other] : right_bounds[other + 1]], len(right))
