"""Which original gets the credit for each copied token."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simindex.match.alignment import Alignment
from simindex.native.kernel import Mask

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
    left = counted.copy()
    totals = [int(counted[each.matched].sum()) for each in alignments]
    heap = [(-total, -total, original) for original, total in enumerate(totals) if total]
    heapq.heapify(heap)
    credits = []
    spans = _Spans(alignments, boilerplate) if len(heap) > 1 else None
    while heap:
        claimed, total, original = heapq.heappop(heap)
        alignment = alignments[original]
        credited = _new_tokens(alignment, left)
        if (count := int(credited.sum())) == -claimed:
            left[alignment.matched[credited]] = False
            others = spans.sharing(original, np.logical_or.reduceat(credited, alignment.bounds[:-1])) if spans else []
            credits.append(Credit(original, credited, sorted(others, key=lambda other: -totals[other])))
        elif count:  # a claim only ever shrinks, so the others' can wait until they come to the top
            heapq.heappush(heap, (-count, total, original))
    return credits


def _new_tokens(alignment: Alignment, left: Mask) -> Mask:
    """Of many originals with one passage, some match a few tokens beside it by chance. That earns nothing."""
    credited, sizes = left[alignment.matched], np.diff(alignment.bounds)
    enough = np.add.reduceat(credited, alignment.bounds[:-1], dtype=np.int64) >= np.minimum(sizes, _FEWEST_NEW)
    return credited & np.repeat(enough, sizes)


class _Spans:
    def __init__(self, alignments: Sequence[Alignment], boilerplate: Mask) -> None:
        self._starts = np.concatenate([each.matched[each.bounds[:-1]] for each in alignments])
        self._stops = np.concatenate([each.matched[each.bounds[1:] - 1] + 1 for each in alignments])
        self._originals = np.repeat(np.arange(len(alignments)), [len(each.bounds) - 1 for each in alignments])
        self._common = np.concatenate(
            [
                2 * np.add.reduceat(boilerplate[each.matched], each.bounds[:-1], dtype=np.int64) > np.diff(each.bounds)
                for each in alignments
            ]
        )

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
