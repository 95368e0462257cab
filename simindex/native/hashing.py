"""The hash mixer, and open-addressed sets of hashes, for kernels."""

import numpy as np

from simindex.native.kernel import U8, U64, inlined

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inlined
def mix(value: np.uint64) -> np.uint64:
    """The SplitMix64 finalizer: a bijection in which every bit affects every other."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


def bits_apart(left: U64, right: U64) -> U8:
    """The Hamming distance of each pair of rows."""
    distances: U8 = np.bitwise_count(left ^ right).sum(axis=-1, dtype=np.uint8)
    return distances


def new_set(most: int) -> U64:
    """Room for `clear_set` with up to `most` members."""
    return np.empty(max(1 << 15, 1 << (2 * most).bit_length()), np.uint64)


@inlined
def clear_set(table: U64, members: int) -> np.uint64:
    """Empty as much of `table` as `members` hashes need, and return the mask of its slots."""
    size = 16
    # Sparse tables mispredict less, but only pay while they stay in the cache.
    while size < 2 * members or (size < 8 * members and size < 1 << 15):
        size *= 2
    for slot in range(size):
        table[slot] = 0
    return np.uint64(size - 1)


@inlined
def find_slot(table: U64, mask: np.uint64, value: np.uint64) -> np.uint64:
    """The slot that holds `value`, or the empty one where it belongs."""
    slot = value & mask
    while min(table[slot], table[slot] ^ value) != 0:
        slot = (slot + np.uint64(1)) & mask
    return slot
