"""Which originals are worth aligning because rare short marks of the paper lie close together in them."""

import numpy as np

from simindex.native.kernel import F64, I64, Mask, Out, kernel
from simindex.native.ragged import first_of_each, run_starts
from simindex.sketch.marks import SHORT_MARK

_TOGETHER = 48  # tokens of the paper between two marks
_STRETCH = 128  # tokens of the paper whose originals compete
_LOW_32 = (1 << 32) - 1


def clustered_originals(documents: I64, blocks: I64, positions: I64, rarities: F64, most: int) -> I64:
    """The best `most` documents, given each hit's document, block, place in the paper and rarity.

    Each stretch of the paper gets its best original before any gets its second.
    """
    by_place = np.argsort(positions, kind="stable")
    # Two blocks at a time, both ways, because a passage may straddle two. The sum keeps documents apart.
    found = [_clusters(((blocks + shift) >> 1) + documents, by_place, positions, rarities) for shift in (0, 1)]
    first_hits, scores = map(np.concatenate, zip(*found, strict=True))
    originals, stretches = documents[first_hits], positions[first_hits] // _STRETCH
    order = np.lexsort((-scores, stretches))
    order = order[first_of_each(stretches[order] << 32 | originals[order])]
    places = np.arange(len(order))
    ranks = places - np.maximum.accumulate(np.where(run_starts(stretches[order]), places, 0))
    ranked = originals[order[np.lexsort((-scores[order], ranks))]]
    best: I64 = ranked[first_of_each(ranked)[:most]]
    return best


def _clusters(cells: I64, by_place: I64, positions: I64, rarities: F64) -> tuple[I64, F64]:
    """The first hit and the score of each run of several hits that share a cell and lie together in the paper."""
    ordered = cells.take(by_place) << 32
    ordered |= np.arange(len(ordered))
    ordered.sort()  # far faster than argsort
    begins, (novelties, scores) = np.empty(len(ordered), np.bool_), np.empty((2, len(ordered)))
    _weigh_hits(ordered, by_place, positions, rarities, begins, novelties, scores)
    starts = np.flatnonzero(begins)
    several = np.add.reduceat(novelties, starts) >= 2
    return by_place[ordered[starts[several]] & _LOW_32], np.add.reduceat(scores, starts)[several]


@kernel
def _weigh_hits(
    ordered: I64, by_place: I64, positions: I64, rarities: F64, begins: Out[Mask], novelties: Out[F64], scores: Out[F64]
) -> None:
    last_cell, last_place = -1, 0
    for at in range(len(ordered)):
        cell, hit = ordered[at] >> 32, by_place[ordered[at] & _LOW_32]
        gap = positions[hit] - last_place
        begins[at] = cell != last_cell or gap > _TOGETHER
        novelties[at] = 1.0 if begins[at] else min(gap, SHORT_MARK) / SHORT_MARK  # overlapping marks say less
        scores[at] = novelties[at] * rarities[hit]
        last_cell, last_place = cell, positions[hit]
