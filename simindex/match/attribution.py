"""Which original gets the credit for each copied token."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simindex.match.alignment import Alignment, Alignments
from simindex.native.kernel import I32, I64, Mask, Out, kernel

_FEWEST_NEW = 6  # tokens
_SAME_PASSAGE = 0.8  # of the shorter one


@dataclass(frozen=True)
class Credit:
    """An original's number, which of its matched tokens it is credited with, and who else has its passages."""

    original: int
    credited: Mask
    alternatives: list[int]


def credit_originals(alignments: Sequence[Alignment], counted: Mask, boilerplate: Mask) -> list[Credit]:
    """Credit the original that explains most of what is left, until nothing is. The earlier wins a tie."""
    left, together = counted.copy(), Alignments.of(alignments)
    totals = together.count(counted).tolist()
    heap = [(-total, -total, original) for original, total in enumerate(totals) if total]
    heapq.heapify(heap)
    credits = []
    spans = _Spans(together, boilerplate) if len(heap) > 1 else None
    while heap:
        claimed, total, original = heapq.heappop(heap)
        alignment = alignments[original]
        credited = np.empty(len(alignment.matched), np.bool_)
        count = _mark_new_tokens(alignment.matched, alignment.bounds, left, credited)
        if count == -claimed:
            left[alignment.matched[credited]] = False
            others = spans.sharing(original, np.logical_or.reduceat(credited, alignment.bounds[:-1])) if spans else []
            credits.append(Credit(original, credited, sorted(others, key=lambda other: -totals[other])))
        elif count:  # a claim only ever shrinks, so the others' can wait until they come to the top
            heapq.heappush(heap, (-count, total, original))
    return credits


@kernel
def _mark_new_tokens(matched: I32, bounds: I64, left: Mask, credited: Out[Mask]) -> int:
    """Of many originals with one passage, some match a few tokens beside it by chance. That earns nothing."""
    count = 0
    for passage in range(len(bounds) - 1):
        start, stop, new = bounds[passage], bounds[passage + 1], 0
        for entry in range(start, stop):
            new += left[matched[entry]]
        is_enough = new >= min(stop - start, _FEWEST_NEW)
        for entry in range(start, stop):
            credited[entry] = is_enough and left[matched[entry]]
        count += new * is_enough
    return count


class _Spans:
    def __init__(self, alignments: Alignments, boilerplate: Mask) -> None:
        matched, bounds = alignments.matched, alignments.bounds
        self._starts, self._stops = matched[bounds[:-1]], matched[bounds[1:] - 1] + 1
        self._originals = np.repeat(np.arange(len(alignments)), np.diff(alignments.first_passages))
        self._common = 2 * alignments.count_by_passage(boilerplate) > np.diff(bounds)

    def sharing(self, original: int, passages: Mask) -> list[int]:
        """The others that have these passages. Boilerplate counts only if the original has nothing else."""
        spans = np.flatnonzero(self._originals == original)[passages]
        counting = self._common[spans].all() | ~self._common
        shares = np.zeros(len(self._originals), np.bool_)
        for at in spans[counting[spans]]:
            common = np.minimum(self._stops, self._stops[at]) - np.maximum(self._starts, self._starts[at])
            shorter = np.minimum(self._stops - self._starts, self._stops[at] - self._starts[at])
            shares |= common >= _SAME_PASSAGE * shorter
        return sorted(set(self._originals[shares & counting].tolist()) - {original})
