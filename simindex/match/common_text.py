"""What most texts of a set share, such as a test set's instruction. It is no text's own."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simindex.match.repeats import POSITION, held_by_most
from simindex.native.kernel import I64, U64, Mask
from simindex.native.ragged import Ragged, distinct
from simindex.text.shingles import hash_ranges, window_hashes
from simindex.text.tokens import SectionTokens

COMMON_RUN = 5  # tokens

_SHOWN_CHARACTERS = 100
_FIELD_SHARE = 0.1  # of the records; a value that so many have is a prompt, though other records have another
_LIKELY_SHIFT = np.uint64(48)


@dataclass(frozen=True)
class CommonText:
    """The sorted hashes of its windows, and the opening of its `longest` stretch."""

    hashes: U64
    longest: str = ""

    @classmethod
    def of(cls, texts: SectionTokens, least_holders: int) -> "CommonText":
        """Of placed tokens. Where most texts have nothing else, they are copies of one text, and nothing is common."""
        ranges = (_shared_by_most(texts, least_holders), _repeated_fields(texts, least_holders))
        starts, stops = map(np.concatenate, zip(*ranges, strict=True))
        common = cls(distinct(window_hashes(Ragged.of_ranges(texts.tokens.values, starts, stops), COMMON_RUN).values))
        if not len(common.hashes) or 2 * _are_bare(texts, common.own_tokens(texts)).sum() > len(texts.by_text):
            return NO_COMMON_TEXT
        longest = np.argmax(stops - starts)
        return replace(common, longest=_opening(texts, starts[longest], stops[longest]))

    @classmethod
    def union(cls, parts: Sequence["CommonText"]) -> "CommonText":
        return cls(distinct(np.concatenate([np.empty(0, np.uint64), *(part.hashes for part in parts)])))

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
        return own

    @functools.cached_property
    def _likely(self) -> Mask:
        likely = np.zeros(1 << 64 - int(_LIKELY_SHIFT), np.bool_)
        likely[self.hashes >> _LIKELY_SHIFT] = True
        return likely


NO_COMMON_TEXT = CommonText.union([])


def _shared_by_most(texts: SectionTokens, least_holders: int) -> tuple[I64, I64]:
    """The ranges of tokens at which such stretches stand first."""
    holders = np.repeat(np.arange(len(texts.by_text)), np.diff(texts.first_sections))
    found = held_by_most(texts.tokens, holders, len(texts.by_text), COMMON_RUN, least_holders)
    firsts = found.take(found.starts == found.origins)
    return firsts.starts & POSITION, (firsts.stops & POSITION) + COMMON_RUN - 1


def _repeated_fields(texts: SectionTokens, least_holders: int) -> tuple[I64, I64]:
    """The same for whole sections that many records have beside others."""
    counts, bounds = np.diff(texts.first_sections), texts.tokens.bounds
    rows = np.flatnonzero(np.repeat(counts > 1, counts) & (texts.tokens.lengths >= COMMON_RUN))
    hashes = hash_ranges(texts.tokens.values, bounds[rows], bounds[rows + 1])
    _, firsts, holders = np.unique(hashes, return_index=True, return_counts=True)
    rows = rows[firsts[holders >= max(least_holders, _FIELD_SHARE * len(counts))]]
    return bounds[rows], bounds[rows + 1]


def _opening(texts: SectionTokens, start: int, stop: int) -> str:
    text = " ".join(texts.utf8.values[texts.spans[2 * start] : texts.spans[2 * stop - 1]].tobytes().decode().split())
    return f"{text[:_SHOWN_CHARACTERS]}{' …' if len(text) > _SHOWN_CHARACTERS else ''} ({stop - start} tokens)"


def _are_bare(texts: SectionTokens, own: Mask) -> Mask:
    bare: Mask = ~np.logical_or.reduceat(own, texts.text_bounds[:-1])
    return bare
