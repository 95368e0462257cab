"""Tokens to the hashes of runs of consecutive tokens."""

import numpy as np

from simindex.native.hashing import GOLDEN, clear_set, find_slot, mix, new_set
from simindex.native.kernel import I64, U64, Out, inlined, kernel
from simindex.native.ragged import Ragged, bounds_of


def gram_hashes(tokens: U64, size: int) -> U64:
    """The hash of the `size` tokens from each position on."""
    return all_shingles(Ragged(tokens, np.array([0, len(tokens) * (len(tokens) >= size)])), size).values


def all_shingles(tokens: Ragged, size: int) -> Ragged:
    """Each text's shingles. A shorter text is its own shingle."""
    shingles, bounds = np.empty(len(tokens.values), np.uint64), np.zeros(len(tokens.bounds), np.int64)
    _all_shingles(tokens.values, tokens.bounds, size, shingles, bounds)
    return Ragged(shingles[: bounds[-1]], bounds)


def distinct_shingles(tokens: Ragged, size: int) -> Ragged:
    """The same without repeats, in order of appearance."""
    shingles, bounds = np.empty(len(tokens.values), np.uint64), np.zeros(len(tokens.bounds), np.int64)
    _distinct_shingles(tokens.values, tokens.bounds, size, shingles, bounds, new_set(tokens.longest_at_most))
    return Ragged(shingles[: bounds[-1]], bounds)


def shingles_of(tokens: U64, size: int) -> Ragged:
    """The same for one text."""
    return distinct_shingles(Ragged.of_rows([tokens]), size)


def window_hashes(tokens: Ragged, size: int) -> Ragged:
    """The hash of each run of `size` tokens, at a cost that does not grow with it. A shorter text has none."""
    bounds = bounds_of(np.maximum(tokens.lengths - size + 1, 0))
    hashes = np.empty(bounds[-1], np.uint64)
    _roll_hashes(tokens.values, tokens.bounds, size, hashes)
    return Ragged(hashes, bounds)


def hash_ranges(tokens: U64, starts: I64, stops: I64) -> U64:
    hashes = np.empty(len(starts), np.uint64)
    _hash_ranges(tokens, starts, stops, hashes)
    return hashes


@inlined
def hash_run(tokens: U64, start: int, stop: int) -> np.uint64:
    """What `gram_hashes` gives for one run."""
    total = np.uint64(0)
    for at in range(start, stop):
        total = total * GOLDEN + tokens[at]
    return mix(total)


@inlined
def _hash_grams(tokens: U64, size: int, grams: U64) -> None:
    for start in range(0, len(grams), 1024):  # a block stays in the first-level cache for all passes
        block = grams[start : start + 1024]
        for at in range(len(block)):
            block[at] = 0
        for offset in range(size):
            shifted = tokens[start + offset :]
            for at in range(len(block)):
                block[at] = block[at] * GOLDEN + shifted[at]
        for at in range(len(block)):
            block[at] = mix(block[at])


@inlined
def write_shingles(tokens: U64, size: int, shingles: U64) -> int:
    """Of one text. Returns their count."""
    count = max(len(tokens) - size + 1, min(len(tokens), 1))
    _hash_grams(tokens, min(size, len(tokens)), shingles[:count])
    return count


@inlined
def write_distinct_shingles(tokens: U64, size: int, shingles: U64, table: U64) -> int:
    written, count = write_shingles(tokens, size, shingles), 0
    mask = clear_set(table, written)
    for at in range(written):
        shingle = shingles[np.uintp(at)]
        slot = find_slot(table, mask, shingle)
        shingles[np.uintp(count)] = shingle
        count += table[slot] == 0
        table[slot] = shingle
    return count


@kernel
def _all_shingles(tokens: U64, bounds: I64, size: int, shingles: Out[U64], shingle_bounds: Out[I64]) -> None:
    for text in range(len(bounds) - 1):
        done = shingle_bounds[text]
        shingle_bounds[text + 1] = done + write_shingles(tokens[bounds[text] : bounds[text + 1]], size, shingles[done:])


@kernel
def _distinct_shingles(
    tokens: U64, bounds: I64, size: int, shingles: Out[U64], shingle_bounds: Out[I64], table: Out[U64]
) -> None:
    for text in range(len(bounds) - 1):
        its_tokens, done = tokens[bounds[text] : bounds[text + 1]], shingle_bounds[text]
        shingle_bounds[text + 1] = done + write_distinct_shingles(its_tokens, size, shingles[done:], table)


@kernel
def _roll_hashes(tokens: U64, bounds: I64, size: int, hashes: Out[U64]) -> None:
    count, leaving = 0, np.uint64(1)
    for _ in range(size - 1):
        leaving *= GOLDEN
    for text in range(len(bounds) - 1):
        its_tokens, total = tokens[bounds[text] : bounds[text + 1]], np.uint64(0)
        for at in range(len(its_tokens)):
            total = total * GOLDEN + its_tokens[at]
            if at >= size - 1:
                hashes[np.uintp(count)], count = mix(total), count + 1
                total -= its_tokens[np.uintp(at - size + 1)] * leaving


@kernel
def _hash_ranges(tokens: U64, starts: I64, stops: I64, hashes: Out[U64]) -> None:
    for at in range(len(hashes)):
        hashes[at] = hash_run(tokens, starts[at], stops[at])
