"""Which originals are worth aligning because rare short marks of the paper lie close together in them."""

import numpy as np

from simindex.native.kernel import F64, I64
from simindex.native.ragged import run_starts
from simindex.sketch.marks import SHORT_MARK

_TOGETHER = 48  # tokens of the paper between two marks
_STRETCH = 128  # tokens of the paper whose originals compete


def clustered_originals(documents: I64, blocks: I64, positions: I64, rarities: F64, most: int) -> I64:
    """The best `most` documents, given each hit's document, block, place in the paper and rarity.

    Each stretch of the paper gets its best original before any gets its second.
    """
    found = []
    for shift in (0, 1):  # two blocks at a time, both ways, because a passage may straddle two
        cells = ((blocks + shift) >> 1) + documents  # the sum keeps documents apart
        order = np.argsort(cells << 32 | positions)
        places = positions[order]
        gaps = np.diff(places, prepend=0)
        begins = run_starts(cells[order]) | (gaps > _TOGETHER)
        fresh = np.where(begins, 1.0, np.minimum(gaps, SHORT_MARK) / SHORT_MARK)  # overlapping marks say less
        starts = np.flatnonzero(begins)
        several = np.add.reduceat(fresh, starts) >= 2
        scores = np.add.reduceat(fresh * rarities[order], starts)[several]
        found.append((documents[order[starts[several]]], places[starts[several]] // _STRETCH, scores))
    originals, stretches, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((-scores, stretches))
    order = order[np.sort(np.unique(stretches[order] << 32 | originals[order], return_index=True)[1])]
    places = np.arange(len(order))
    ranks = places - np.maximum.accumulate(np.where(run_starts(stretches[order]), places, 0))
    ranked = originals[order[np.lexsort((-scores[order], ranks))]]
    best: I64 = ranked[np.sort(np.unique(ranked, return_index=True)[1])[:most]]
    return best
