"""Paired sentences that lie near each other in both texts, joined into passages.

One pair proves little. A chain must gain more than chance would give two texts of that length, unless it goes on from
a stretch that was copied.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simindex.match.sentence_pairs import Pairs
from simindex.native.kernel import F64, I64, Mask, Out, inlined, kernel

CERTAIN = 1e4  # the score of a copied stretch, which no chain does without

# Lengths are in words.
_CONVINCING, _PER_DOUBLING = 18.0, 1.18  # for two texts of 1,000 words; and for each doubling of either
_LENGTH_PRIOR = 300
_SMALL_CORPUS = 150_000  # tokens
_SHORTEST = 28
_LONGEST_GAP, _GAP = 40, 0.2  # in the paper, and the cost of each word of it
_LONGEST_JUMP, _JUMP, _JUMP_SCALE = 700, 1.5, 10  # in the original
_WEAKEST_END = 1.5  # a short sentence that shares one term scores less
_BACKWARDS, _SAME_PLACE = 1.0, 0.3


class Original(NamedTuple):
    """`links` are its paired sentences and its copied stretches. `offsets` are the words before each token.

    It was picked from `corpus` tokens: the more those are, the better the best of them does by chance.
    """

    links: Pairs
    offsets: F64
    corpus: int = 0


class Chain(NamedTuple):
    original: int
    links: Pairs

    @property
    def sentences(self) -> Pairs:
        return self.links.take(self.links.scores != CERTAIN)


def credit_chains(offsets: F64, originals: Sequence[Original]) -> list[Chain]:
    """The best chain gets its sentences, and the others do with the rest. The earlier original wins a tie."""
    heap: list[tuple[float, int, Chain]] = []
    turns, taken, credited = itertools.count(), np.zeros(len(offsets), np.bool_), []

    def enter(original: int, links: Pairs) -> None:
        for each in _chains(offsets, originals[original]._replace(links=links)):
            chain = Chain(original, each)
            heapq.heappush(heap, (-chain.sentences.scores.sum(), next(turns), chain))

    for number, original in enumerate(originals):
        enter(number, original.links)
    while heap:
        chain = heapq.heappop(heap)[2]
        if taken[chain.sentences.starts].any():
            enter(chain.original, chain.links.take(~taken[chain.links.starts]))
        else:
            taken[chain.sentences.starts] = True
            credited.append(chain)
    return credited


def _chains(offsets: F64, original: Original) -> Iterator[Pairs]:
    """Those that together score most, without sharing a sentence."""
    links, source_offsets, corpus = original
    if not len(links.starts):
        return
    doublings = math.log2((offsets[-1] + _LENGTH_PRIOR) * (source_offsets[-1] + _LENGTH_PRIOR) / 1000**2)
    doublings += math.log2(max(1, corpus / _SMALL_CORPUS))
    in_words = (
        offsets[links.starts],
        offsets[links.stops],
        source_offsets[links.source_starts],
        source_offsets[links.source_stops],
    )
    previous, goes_on = np.empty(len(links.starts), np.int64), np.zeros(len(links.starts), np.bool_)
    least = _CONVINCING + _PER_DOUBLING * doublings
    last = _best_path(*in_words, links.scores, least, np.empty(len(previous)), previous, goes_on)
    for rows in _traced_back(last, previous, goes_on):
        if len(strong := np.flatnonzero(links.scores[rows] >= _WEAKEST_END)):
            chain = links.take(rows[strong[0] : strong[-1] + 1])
            if CERTAIN in chain.scores or offsets[chain.stops[-1]] - offsets[chain.starts[0]] >= _SHORTEST:
                yield chain


def _traced_back(link: int, previous: I64, goes_on: Mask) -> Iterator[I64]:
    """The links of each chain on a path."""
    rows = []
    while link >= 0:
        rows.append(link)
        if not goes_on[link]:
            yield np.array(rows[::-1])
            rows = []
        link = int(previous[link])


@inlined
def _cost_of_jump(start: float, stop: float, last_start: float, last_stop: float) -> float:
    ahead, back = start - last_stop, last_start - stop
    if max(ahead, back) > _LONGEST_JUMP:
        return math.inf
    direction = _BACKWARDS if back >= 0 else _SAME_PLACE if ahead < 0 else 0.0
    return direction + _JUMP * math.log1p(max(ahead, back, 0.0) / _JUMP_SCALE)


@kernel
def _best_path(
    starts: F64,
    stops: F64,
    source_starts: F64,
    source_stops: F64,
    scores: F64,
    least: float,
    totals: Out[F64],
    previous: Out[I64],
    goes_on: Out[Mask],
) -> int:
    """Returns its last link. Each link begins a chain, at the cost of `least`, or `goes_on` from the previous."""
    best, best_total, ended = -1, 0.0, 0
    for link in range(len(starts) + 1):
        while ended < link and (link == len(starts) or stops[ended] <= starts[link]):
            if totals[ended] > best_total:
                best, best_total = ended, totals[ended]
            ended += 1
        if link == len(starts):
            break
        total, previous[link] = best_total - least, best
        for last in range(ended - 1, -1, -1):
            gap = starts[link] - stops[last]
            if gap > _LONGEST_GAP:
                break
            jump = _cost_of_jump(source_starts[link], source_stops[link], source_starts[last], source_stops[last])
            if totals[last] - _GAP * gap - jump > total and min(scores[link], scores[last]) < CERTAIN:
                total, previous[link], goes_on[link] = totals[last] - _GAP * gap - jump, last, True
        totals[link] = total + scores[link]
    return best
