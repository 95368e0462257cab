"""What most texts of a set share, such as a test set's instruction. It is no text's own."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simindex.match.repeats import PLACE_SHIFT, POSITION, Excerpts, find_repeats
from simindex.native.kernel import U64, Mask
from simindex.native.ragged import Ragged, distinct
from simindex.text.shingles import window_hashes
from simindex.text.tokens import SectionTokens

COMMON_RUN = 5  # tokens

_LIKELY_SHIFT = np.uint64(48)


@dataclass(frozen=True)
class CommonText:
    """The sorted hashes of its windows. If it `spares_bare` texts, one that has nothing else is taken whole."""

    hashes: U64
    spares_bare: bool = False

    @classmethod
    def of(cls, texts: SectionTokens, least_holders: int) -> "CommonText":
        """Where most texts have nothing else, they are copies of one text, and nothing is common."""
        sections, count = texts.tokens, len(texts.first_sections) - 1
        rows = np.flatnonzero(sections.lengths >= COMMON_RUN)
        places = (texts.first_sections.searchsorted(rows, "right") - 1) << PLACE_SHIFT | sections.bounds[rows]
        excerpts = Excerpts(sections.take(rows), places)
        found = find_repeats(lambda: [excerpts], len(sections.values), COMMON_RUN, max(least_holders, count // 2 + 1))
        firsts = found.take(found.starts == found.origins)
        runs = Ragged.of_ranges(sections.values, firsts.starts & POSITION, (firsts.stops & POSITION) + COMMON_RUN - 1)
        common = cls(distinct(window_hashes(runs, COMMON_RUN).values))
        return cls.union([]) if 2 * _are_bare(texts, common.own_tokens(texts)).sum() > count else common

    @classmethod
    def union(cls, parts: Sequence["CommonText"], spares_bare: bool = False) -> "CommonText":
        return cls(distinct(np.concatenate([np.empty(0, np.uint64), *(part.hashes for part in parts)])), spares_bare)

    def own_tokens(self, texts: SectionTokens) -> Mask:
        sections = texts.tokens
        own = np.ones(len(sections.values), np.bool_)
        if not len(self.hashes):
            return own
        windows = window_hashes(sections, COMMON_RUN)
        likely = np.flatnonzero(self._likely[windows.values >> _LIKELY_SHIFT])
        common = likely[np.isin(windows.values[likely], self.hashes)]
        rows = windows.bounds.searchsorted(common, "right") - 1
        starts = common - windows.bounds[rows] + sections.bounds[rows]
        for offset in range(COMMON_RUN):
            own[starts + offset] = False
        return own | np.repeat(_are_bare(texts, own), np.diff(texts.text_bounds)) if self.spares_bare else own

    @functools.cached_property
    def _likely(self) -> Mask:
        likely = np.zeros(1 << 64 - int(_LIKELY_SHIFT), np.bool_)
        likely[self.hashes >> _LIKELY_SHIFT] = True
        return likely


def _are_bare(texts: SectionTokens, own: Mask) -> Mask:
    bare: Mask = ~np.logical_or.reduceat(own, texts.text_bounds[:-1])
    return bare
