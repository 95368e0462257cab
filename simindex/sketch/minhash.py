"""MinHash with datasketch's `affine32` permutations."""

import functools

import numpy as np

from simindex.native.kernel import I64, U32, U64, Out, kernel
from simindex.native.ragged import Ragged
from simindex.native.vectors import PERMUTATIONS, affine_minima


def minhashes(shingles: Ragged, seed: int) -> U32:
    """Shape (n, 128): what `datasketch.MinHash` makes of the shingles' low 32 bits."""
    minima = np.empty((len(shingles), PERMUTATIONS), np.uint32)
    mixed = np.empty(len(shingles.values), np.uint32)
    _minhash(shingles.values, shingles.bounds, permutations(seed), mixed, minima.reshape(-1))
    return minima


@functools.cache
def permutations(seed: int) -> U32:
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
