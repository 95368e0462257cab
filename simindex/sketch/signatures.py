"""Signatures: 128 bytes, each of which two texts have in common with a chance of their Jaccard.

A shingle's hash sends it to one of 128 bins, and each bin keeps its least. That takes one step a shingle, and repeats
do no harm. A bin that stays empty takes a MinHash of all the shingles instead.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simindex.native.kernel import I64, U8, U16, U32, U64, Array, Mask, Out, inlined, kernel
from simindex.native.ragged import Ragged
from simindex.native.vectors import PERMUTATIONS, affine_minima
from simindex.sketch.minhash import permutations

SAMPLED_BINS = 32
_PAIRS_AT_ONCE = 1 << 18
_RECALL = 0.99
_SCREEN_LOSS = 1e-5
_EMPTY = np.uint32(0xFFFFFFFF)
_FEW_SHINGLES = 128  # with fewer, so many bins are empty that it pays to take all MinHashes at once


class Signed(NamedTuple):
    """A row for each text. `further` has two more bytes of each of the first bins, so that those can be looked up."""

    signatures: U8
    further: U16

    def samples(self) -> U32:
        """Those bins' 24 bits."""
        return self.signatures[:, :SAMPLED_BINS].astype(np.uint32) << np.uint32(16) | self.further


def sign(shingles: Ragged, seed: int) -> Signed:
    signed = Signed(
        np.empty((len(shingles), PERMUTATIONS), np.uint8), np.empty((len(shingles), SAMPLED_BINS), np.uint16)
    )
    room = np.empty(2 * PERMUTATIONS + int(shingles.lengths.max(initial=0)), np.uint32)
    _sign(shingles.values, shingles.bounds, permutations(seed), room, signed.signatures.ravel(), signed.further.ravel())
    return signed


def scan(asked: U8, stored: U8, jaccard: float) -> Iterator[tuple[I64, I64]]:
    """The pairs of rows that `may_reach` holds for, some stored rows at a time."""
    step = max(1, _PAIRS_AT_ONCE // len(asked))
    pairs = np.empty(min(step, len(stored)) * len(asked) + 1, np.int64)
    for first in range(0, len(stored), step):
        if count := _scan(asked.reshape(-1), stored[first : first + step].reshape(-1), least_agreeing(jaccard), pairs):
            yield pairs[:count] >> 32, (pairs[:count] & 0xFFFFFFFF) + first


def may_reach(left: Array, right: Array, jaccard: float, loss: float = _SCREEN_LOSS) -> Mask:
    """Whether each pair of signatures agrees enough that its Jaccard could be `jaccard` or more."""
    agreeing: Array = np.bitwise_count((left == right).view(np.uint64)).sum(axis=1)
    return agreeing >= least_agreeing(jaccard, loss)


@functools.cache
def least_agreeing(jaccard: float, loss: float = _SCREEN_LOSS) -> int:
    """How many of their bytes the signatures of all but a tiny share of such pairs have in common."""
    missed = 0.0
    for count in range(PERMUTATIONS):
        missed += math.comb(PERMUTATIONS, count) * jaccard**count * (1 - jaccard) ** (PERMUTATIONS - count)
        if missed > loss:
            return count
    return PERMUTATIONS


@functools.cache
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
def _sign(shingles: U64, bounds: I64, factors: U32, room: Out[U32], signatures: Out[U8], further: Out[U16]) -> None:
    bins, minhashes = room[:PERMUTATIONS], room[PERMUTATIONS : 2 * PERMUTATIONS]
    for text in range(len(bounds) - 1):
        own = shingles[bounds[text] : bounds[text + 1]]
        values, signature = room[2 * PERMUTATIONS :][: len(own)], signatures[text * PERMUTATIONS :]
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
            bins[at] = (minhashes[at] if bins[at] == _EMPTY else bins[at]) * np.uint32(0x9E3779B1)
            signature[at] = bins[at] >> 24
        for at in range(SAMPLED_BINS):
            further[text * SAMPLED_BINS + at] = bins[at] >> 8


@kernel
def _scan(asked: U8, stored: U8, least: int, pairs: Out[I64]) -> int:
    count = 0
    for row in range(len(stored) // PERMUTATIONS):
        for text in range(len(asked) // PERMUTATIONS):
            one, other, agreeing = asked[text * PERMUTATIONS :], stored[row * PERMUTATIONS :], np.uint8(0)
            for at in range(PERMUTATIONS):
                agreeing = np.uint8(agreeing + (one[at] == other[at]))
            pairs[count], count = text << 32 | row, count + int(agreeing >= least)
    return count
