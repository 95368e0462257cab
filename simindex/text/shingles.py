"""Tokens to the hashes of runs of consecutive tokens."""

import numpy as np

from simindex.native.hashing import GOLDEN, clear_set, find_slot, mix, new_set
from simindex.native.kernel import I64, U64, Out, inlined, kernel
from simindex.native.ragged import Ragged


def gram_hashes(tokens: U64, size: int) -> U64:
    """The hash of the `size` tokens from each position on."""
    grams = np.empty(max(len(tokens) - size + 1, 0), np.uint64)
    _hash_grams(tokens, size, grams)
    return grams


def distinct_shingles(tokens: Ragged, size: int) -> Ragged:
    """Each text's distinct shingles, in order of appearance. A shorter text is its own shingle."""
    shingles, bounds = np.empty(len(tokens.values) + 1, np.uint64), np.zeros(len(tokens.bounds), np.int64)
    table = new_set(int(tokens.lengths.max(initial=0)))
    _keep_distinct(tokens.values, tokens.bounds, gram_hashes(tokens.values, size), size, table, shingles, bounds)
    return Ragged(shingles[: bounds[-1]], bounds)


def shingles_of(tokens: U64, size: int) -> Ragged:
    """The same for one text."""
    return distinct_shingles(Ragged.of_rows([tokens]), size)


@inlined
def hash_run(tokens: U64, start: int, stop: int) -> np.uint64:
    """What `gram_hashes` gives for one run."""
    total = np.uint64(0)
    for at in range(start, stop):
        total = total * GOLDEN + tokens[at]
    return mix(total)


@kernel
def _hash_grams(tokens: U64, size: int, grams: Out[U64]) -> None:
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


@kernel
def _keep_distinct(
    tokens: U64, bounds: I64, grams: U64, size: int, table: Out[U64], shingles: Out[U64], kept: Out[I64]
) -> None:
    count = 0
    for text in range(len(bounds) - 1):
        start, stop = bounds[text], bounds[text + 1]
        if stop - start >= size:
            mask = clear_set(table, stop - start)
            for at in range(start, stop - size + 1):
                gram = grams[np.uintp(at)]
                slot = find_slot(table, mask, gram)
                shingles[np.uintp(count)] = gram
                count += table[slot] == 0
                table[slot] = gram
        elif stop > start:
            shingles[count] = hash_run(tokens, start, stop)
            count += 1
        kept[text + 1] = count
