"""Which documents hold the most of a window's marks in one place, in any order."""

from typing import NamedTuple

import numpy as np

from simindex.lookup.postings import Postings
from simindex.native.kernel import F32, F64, I32, I64, U32, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged

_BEST = 8  # places for each window


class Hits(NamedTuple):
    windows: I64
    documents: I64
    scores: F64


def best_holders(postings: Postings, starts: I64, counts: I64, windows: Ragged, weights: F64, least: F64) -> Hits:
    """A window is a row of numbers of marks, for which `find` gave the starts and counts, and which have `weights`.

    A place is two blocks in a row of one document. It scores the weights of the marks that it has, `least` or more.
    """
    begins_document = np.zeros(postings.blocks + 1, np.bool_)
    begins_document[postings.first_blocks] = True
    room = np.zeros(postings.blocks, np.float32), np.empty(postings.blocks + 1, np.int32)
    scores, blocks = np.zeros(len(windows) * _BEST), np.zeros(len(windows) * _BEST, np.uint32)
    marks = postings.entries, postings.block_mask, starts, counts, weights
    _best_places(*marks, windows.values, windows.bounds, least, begins_document, *room, scores, blocks)
    found = np.flatnonzero(scores)
    return Hits(found // _BEST, postings.documents_of(blocks[found]), scores[found])


@inlined
def _add(weight: float, place: int, sums: F32, touched: I32, count: int) -> int:
    """Without a branch, which would be mispredicted half the time."""
    before, touched[np.uintp(count)] = sums[np.uintp(place)], place
    sums[np.uintp(place)] = before + weight
    return count + signed((before == 0) & (weight > 0))


@kernel
def _best_places(
    entries: U32,
    block_mask: int,
    starts: I64,
    counts: I64,
    weights: F64,
    marks: I64,
    bounds: I64,
    least: F64,
    begins_document: Mask,
    sums: Out[F32],
    touched: Out[I32],
    scores: Out[F64],
    blocks: Out[U32],
) -> None:
    for window in range(len(bounds) - 1):
        count = 0
        for mark in marks[bounds[window] : bounds[window + 1]]:
            last, weight = -1, weights[mark]
            for entry in entries[starts[mark] : starts[mark] + counts[mark]]:
                block = signed(entry & block_mask)
                # The place that ends with this block, unless the mark was just counted there.
                earlier = block - ((block - 1 > last) & ~begins_document[np.uintp(block)])
                count = _add(weight * (earlier < block), earlier, sums, touched, count)
                count, last = _add(weight * (block > last), block, sums, touched, count), block
        for place in touched[:count]:
            if sums[place] >= least[window]:
                worst = window * _BEST + np.argmin(scores[window * _BEST : (window + 1) * _BEST])
                if sums[place] > scores[worst]:
                    scores[worst], blocks[worst] = sums[place], place
            sums[place] = 0
