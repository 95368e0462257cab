"""Which original gets the credit for each copied token."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simindex.match.alignment import Alignment, Alignments
from simindex.native.kernel import I32, I64, Mask, Out, kernel

APART = 24  # so many tokens that are another's, or left out, end a passage
_FEWEST_NEW, _SHORTEST_RUN = 6, 3  # tokens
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
    """Of many originals with one passage, some match a few tokens in or beside it by chance. That earns nothing."""
    count = 0
    for passage in range(len(bounds) - 1):
        start, stop = bounds[passage], bounds[passage + 1]
        first, last, new, run, longest = start, start, 0, 0, 0
        for entry in range(start, stop + 1):
            is_new = entry < stop and left[matched[entry]]
            if entry == stop or (is_new and entry - last > APART):
                is_enough = new == stop - start or (new >= _FEWEST_NEW and longest >= _SHORTEST_RUN)
                for each in range(first, entry):
                    credited[each] = is_enough and left[matched[each]]
                count, first, new, longest = count + new * is_enough, entry, 0, 0
            run = run + 1 if is_new else 0
            if is_new:
                last, new, longest = entry, new + 1, max(longest, run)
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
