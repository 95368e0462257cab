"""Signatures: 128 bytes, each of which two texts have in common with a chance of their Jaccard.

A shingle's hash sends it to one of 128 bins, and each bin keeps its least. That takes one step a shingle, and repeats
do no harm. A bin that stays empty takes a MinHash of all the shingles instead.
"""

import functools
import math

import numpy as np

from simindex.native.kernel import I64, U8, U32, U64, Array, Mask, Out, inlined, kernel
from simindex.native.ragged import Ragged
from simindex.native.vectors import PERMUTATIONS, affine_minima
from simindex.sketch.minhash import permutations

_RECALL = 0.99
_SCREEN_LOSS = 1e-5
_EMPTY = np.uint32(0xFFFFFFFF)
_FEW_SHINGLES = 128  # with fewer, so many bins are empty that it pays to take all MinHashes at once


def signatures(shingles: Ragged, seed: int) -> U8:
    """Shape (n, 128)."""
    result = np.empty((len(shingles), PERMUTATIONS), np.uint8)
    room = np.empty(2 * PERMUTATIONS + int(shingles.lengths.max(initial=0)), np.uint32)
    _sign(shingles.values, shingles.bounds, permutations(seed), room, result.reshape(-1))
    return result


def may_reach(left: Array, right: Array, jaccard: float) -> Mask:
    """Whether each pair of signatures agrees enough that its Jaccard could be `jaccard` or more."""
    agreeing: Array = np.bitwise_count((left == right).view(np.uint64)).sum(axis=1)
    return agreeing >= least_agreeing(jaccard)


@functools.cache
def least_agreeing(jaccard: float) -> int:
    """How many of their bytes the signatures of all but a tiny share of such pairs have in common."""
    missed = 0.0
    for count in range(PERMUTATIONS):
        missed += math.comb(PERMUTATIONS, count) * jaccard**count * (1 - jaccard) ** (PERMUTATIONS - count)
        if missed > _SCREEN_LOSS:
            return count
    return PERMUTATIONS


def choose_bands(threshold: float) -> tuple[int, int]:
    """The longest bands, and then the fewest, that propose 99% of the pairs at the threshold.

    Returns (bands, rows). Below a threshold of 0.036 no choice does, and all 128 values are bands.
    """
    for rows in range(16, 0, -1):
        for bands in range(1, PERMUTATIONS // rows + 1):
            if 1 - (1 - threshold**rows) ** bands >= _RECALL:
                return bands, rows
    return PERMUTATIONS, 1


@inlined
def _least_permuted(values: U32, factor: np.uint32, summand: np.uint32) -> np.uint32:
    least = _EMPTY
    for at in range(len(values)):
        least = min(least, np.uint32(values[at] * factor + summand))
    return least


@kernel
def _sign(shingles: U64, bounds: I64, factors: U32, room: Out[U32], result: Out[U8]) -> None:
    bins, minhashes = room[:PERMUTATIONS], room[PERMUTATIONS : 2 * PERMUTATIONS]
    for text in range(len(bounds) - 1):
        own = shingles[bounds[text] : bounds[text + 1]]
        values, signature = room[2 * PERMUTATIONS :][: len(own)], result[text * PERMUTATIONS :]
        for at in range(PERMUTATIONS):
            bins[at] = _EMPTY
        for at in range(len(own)):
            bin, values[at] = own[at] >> np.uint64(57), np.uint32(own[at])
            bins[bin] = min(bins[bin], np.uint32(own[at]))
        if len(own) < _FEW_SHINGLES:
            affine_minima(values, 0, len(own), factors, minhashes)
        else:
            for at in range(PERMUTATIONS):
                if bins[at] == _EMPTY:
                    minhashes[at] = _least_permuted(values, factors[at], factors[PERMUTATIONS + at])
        for at in range(PERMUTATIONS):  # a minimum's own top bits are zero, so multiply first
            signature[at] = np.uint32((minhashes[at] if bins[at] == _EMPTY else bins[at]) * np.uint32(0x9E3779B1)) >> 24
