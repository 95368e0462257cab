"""MinHash with datasketch's `affine32` permutations, and the one-byte signatures that an index stores."""

import functools
import math

import numpy as np

from simindex.native.kernel import I64, U8, U32, U64, Array, Mask, Out, kernel
from simindex.native.ragged import Ragged
from simindex.native.vectors import PERMUTATIONS, affine_minima

_RECALL = 0.99
_SCREEN_LOSS = 1e-5


def minhashes(shingles: Ragged, seed: int) -> U32:
    """Shape (n, 128): what `datasketch.MinHash` makes of the shingles' low 32 bits."""
    minima = np.empty((len(shingles), PERMUTATIONS), np.uint32)
    mixed = np.empty(len(shingles.values), np.uint32)
    _minhash(shingles.values, shingles.bounds, _permutations(seed), mixed, minima.reshape(-1))
    return minima


def signatures(shingles: Ragged, seed: int) -> U8:
    """A byte of each MinHash. A minimum's own top bits are zero, so multiply first."""
    return ((minhashes(shingles, seed) * np.uint32(0x9E3779B1)) >> 24).astype(np.uint8)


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


@functools.cache
def _permutations(seed: int) -> U32:
    generator = np.random.RandomState(seed)  # NumPy guarantees this stream for all time
    odd = generator.randint(0, 1 << 31, PERMUTATIONS, np.uint32) << 1 | 1
    return np.concatenate([odd, generator.randint(0, 1 << 32, PERMUTATIONS, np.uint32)]).astype(np.uint32)


@kernel
def _minhash(shingles: U64, bounds: I64, factors: U32, mixed: Out[U32], minima: Out[U32]) -> None:
    for at in range(len(shingles)):  # MurmurHash3's finalizer, which the scheme applies first
        value = np.uint32(shingles[at])
        value = np.uint32((value ^ value >> 16) * 0x85EBCA6B)
        value = np.uint32((value ^ value >> 13) * 0xC2B2AE35)
        mixed[at] = value ^ value >> 16
    for text in range(len(bounds) - 1):
        count = bounds[text + 1] - bounds[text]
        affine_minima(mixed, bounds[text], count, factors, minima[text * PERMUTATIONS :])
