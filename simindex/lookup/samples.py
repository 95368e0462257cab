"""Which documents share some of their sampled minima with a text.

Two texts have each sample in common with a chance of their Jaccard. One in common is often just a frequent phrase, so
a lookup asks for two wherever that still finds 99% of the pairs.
"""

from collections.abc import Iterator

import numpy as np

from simindex.lookup.postings import Postings, SortedMarks
from simindex.native.kernel import I64, U32, U64
from simindex.native.ragged import bounds_of, distinct, slices
from simindex.sketch.signatures import SAMPLED_BINS

_SAMPLE_SHIFT, _POSITION_SHIFT = np.uint64(35), np.uint64(59)  # a sample has 24 bits, and its position 5
_RECALL = 0.99
_ENTRIES_AT_ONCE = 1 << 20


def samples_needed(jaccard: float) -> int:
    """How many a candidate must share; 0 if even one is too much to ask."""
    none, one = (1 - jaccard) ** SAMPLED_BINS, SAMPLED_BINS * jaccard * (1 - jaccard) ** (SAMPLED_BINS - 1)
    return (1 - none >= _RECALL) + (1 - none - one >= _RECALL)


def sample_postings(parts: list[U32]) -> Postings:
    """The parts, which are used up, have a row for each of fewer than 2**24 documents. A document is a block."""
    count = sum(map(len, parts))
    packed, stop = np.empty((SAMPLED_BINS, count), np.uint64), count
    while parts:
        keys = _keys(parts.pop())
        packed[:, stop - len(keys) : stop] = (keys | np.arange(stop - len(keys), stop, dtype=np.uint64)[:, None]).T
        stop -= len(keys)
    packed.sort(axis=1)
    return SortedMarks(packed.reshape(-1), np.ones(count, np.int64)).postings()


def find_sharing(postings: Postings, samples: U32, needed: int) -> Iterator[tuple[I64, I64]]:
    """Pairs of a row of `samples` and a document that shares enough of them, some rows at a time."""
    starts, counts = postings.find(_keys(samples).reshape(-1))
    totals = counts.reshape(-1, SAMPLED_BINS).sum(axis=1)
    for first, stop in slices(bounds_of(totals), _ENTRIES_AT_ONCE):
        some = slice(SAMPLED_BINS * first, SAMPLED_BINS * stop)
        pairs = np.repeat(np.arange(first, stop) << 32, totals[first:stop]) | postings.blocks_at(
            starts[some], counts[some]
        )
        pairs.sort()
        if len(pairs := distinct(pairs[1:][pairs[1:] == pairs[:-1]] if needed > 1 else pairs)):
            yield pairs >> 32, pairs & 0xFFFFFFFF


def _keys(samples: U32) -> U64:
    keys: U64 = np.arange(SAMPLED_BINS, dtype=np.uint64) << _POSITION_SHIFT | samples.astype(np.uint64) << _SAMPLE_SHIFT
    return keys
