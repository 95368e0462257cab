"""Which documents share some of their sampled minima with a text.

Two texts have each sample in common with a chance of their Jaccard. One in common is often just a frequent phrase, so
a lookup asks for two wherever that still finds 99% of the pairs.
"""

import math
from collections.abc import Iterator

import numpy as np

from simindex.lookup.postings import Postings, SortedMarks
from simindex.native.kernel import I64, U32, U64
from simindex.native.ragged import bounds_of, distinct, slices
from simindex.sketch.signatures import SAMPLED_BINS

_SAMPLE_SHIFT, _POSITION_SHIFT = np.uint64(35), np.uint64(59)  # a sample has 24 bits, and its position 5
_RECALL, _LOSS = 0.99, 1e-4
_CROWD = 256  # holders of one sample
_ENTRIES_AT_ONCE = 1 << 20


def samples_needed(jaccard: float) -> int:
    """How many a candidate must share; 0 if even one is too much to ask."""
    return sum(1 - _at_most(shared, SAMPLED_BINS, jaccard) >= _RECALL for shared in (0, 1))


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
    return _sharing(postings, *postings.find(_keys(samples).reshape(-1)), needed)


def find_near_any(postings: Postings, samples: U32, jaccard: float) -> tuple[Iterator[tuple[I64, I64]], I64]:
    """For many texts at once: pairs that share two rare samples, and documents that share many crowded ones.

    A frequent phrase would pair each text with a share of all documents. So a text goes by its rare samples alone
    where those are enough to find 99.99% of the pairs. The crowded ones of all other texts are read once, together.
    """
    starts, counts = postings.find(_keys(samples).reshape(-1))
    is_crowded = (counts > _CROWD).reshape(-1, SAMPLED_BINS)
    enough = next((rare for rare in range(2, SAMPLED_BINS) if _at_most(1, rare, jaccard) <= _LOSS), SAMPLED_BINS)
    lacks_rare = is_crowded.sum(axis=1, keepdims=True) > SAMPLED_BINS - enough
    crowds = np.flatnonzero(is_crowded & lacks_rare)
    crowds = crowds[np.unique(starts[crowds], return_index=True)[1]]
    tally = np.bincount(postings.blocks_at(starts[crowds], counts[crowds]))
    least_shared = next(count for count in range(SAMPLED_BINS + 1) if _at_most(count, SAMPLED_BINS, jaccard) > _LOSS)
    pairs = _sharing(postings, starts, np.where(is_crowded.reshape(-1), 0, counts), 2)
    return pairs, np.flatnonzero(tally >= max(least_shared - 1, 1))


def _at_most(shared: int, samples: int, jaccard: float) -> float:
    """The chance that a pair has no more than so many of these samples in common."""
    return sum(
        math.comb(samples, count) * jaccard**count * (1 - jaccard) ** (samples - count) for count in range(shared + 1)
    )


def _sharing(postings: Postings, starts: I64, counts: I64, needed: int) -> Iterator[tuple[I64, I64]]:
    totals = counts.reshape(-1, SAMPLED_BINS).sum(axis=1)
    for first, stop in slices(bounds_of(totals), _ENTRIES_AT_ONCE):
        some = slice(SAMPLED_BINS * first, SAMPLED_BINS * stop)
        texts = np.repeat(np.arange(first, stop) << 32, totals[first:stop])
        pairs = np.sort(texts | postings.blocks_at(starts[some], counts[some]))
        if len(pairs := distinct(pairs[1:][pairs[1:] == pairs[:-1]] if needed > 1 else pairs)):
            yield pairs >> 32, pairs & 0xFFFFFFFF


def _keys(samples: U32) -> U64:
    keys: U64 = np.arange(SAMPLED_BINS, dtype=np.uint64) << _POSITION_SHIFT | samples.astype(np.uint64) << _SAMPLE_SHIFT
    return keys
