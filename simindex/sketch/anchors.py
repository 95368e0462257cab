"""Anchors: a few tokens that each window of a text chooses by its own content, so that equal windows choose alike.

Neighbouring windows mostly choose the same anchor. So a text has few, and a window can repeat only if its anchor does.
"""

from typing import NamedTuple

import numpy as np

from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I64, U64, Out, inlined, kernel
from simindex.native.ragged import Ragged
from simindex.text.shingles import hash_run

_SHORTEST, _LONGEST = 8, 24  # tokens; short anchors are fewer, but more of them repeat by chance


class Anchors(NamedTuple):
    """Each anchor's hash, the first token of the first window that chose it, and how many windows in a row did."""

    hashes: U64
    starts: I64
    windows: I64


def find_anchors(tokens: Ragged, window: int) -> Anchors:
    length, room = min(window, max(_SHORTEST, min(window // 2, _LONGEST))), len(tokens.values)
    found = Anchors(np.empty(room, np.uint64), np.empty(room, np.int64), np.empty(room, np.int64))
    count = _find_anchors(tokens.values, tokens.bounds, window, length, *found)
    return Anchors(found.hashes[:count].copy(), found.starts[:count].copy(), found.windows[:count].copy())


@inlined
def _order(tokens: U64, at: int) -> np.uint64:
    order: np.uint64 = (tokens[np.uintp(at)] * GOLDEN + tokens[np.uintp(at + 1)]) * GOLDEN
    return order


@inlined
def _least(tokens: U64, start: int, stop: int) -> int:
    """The place of the least pair of tokens; of equal ones, the last."""
    chosen, least = start, _order(tokens, start)
    for at in range(start + 1, stop):
        order = _order(tokens, at)
        chosen, least = at if order <= least else chosen, min(order, least)
    return chosen


@kernel
def _find_anchors(
    tokens: U64, bounds: I64, window: int, length: int, hashes: Out[U64], starts: Out[I64], windows: Out[I64]
) -> int:
    count, choices = 0, window - length + 1
    for text in range(len(bounds) - 1):
        start, stop, chosen = bounds[text], bounds[text + 1] - window + 1, -1
        while start < stop:
            chosen = _least(tokens, start, start + choices) if chosen < start else start + choices - 1
            least, following, last = _order(tokens, chosen), start + 1, min(chosen + 1, stop)
            while following < last and _order(tokens, following + choices - 1) > least:
                following += 1
            anchor = hash_run(tokens, chosen, chosen + length)
            if start > bounds[text] and hashes[count - 1] == anchor:  # as in a table of zeros
                windows[count - 1] += following - start
            else:
                hashes[count], starts[count], windows[count] = anchor, start, following - start
                count += 1
            start = following
    return count
