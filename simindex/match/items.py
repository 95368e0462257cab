"""Items: the texts, or sections of them, that are looked for inside other documents."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simindex.match.common_text import CommonText
from simindex.native.kernel import I64, U64, Mask
from simindex.native.ragged import Ragged, bounds_of, run_starts
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.text.tokens import SectionTokens

SHORTEST_ITEM = 6  # tokens; a shorter one is a phrase, and counts only if the other text is the same


class Items(NamedTuple):
    """Each runs from its first own token to its last. One that is `exact` is too short to be known when edited."""

    tokens: U64
    own: Mask
    bounds: I64
    documents: I64
    offsets: I64  # of the first token, in its document
    exact: Mask

    @classmethod
    def of(
        cls, texts: SectionTokens, documents: I64, common: CommonText, by_sections: bool, most_own: float
    ) -> "Items":
        own = common.own_tokens(texts)
        own_before = bounds_of(own)
        starts, stops = _ranges(texts, own_before, by_sections)
        counts = own_before[stops] - own_before[starts]
        starts, stops, counts = (column[(counts > 0) & (counts <= most_own)] for column in (starts, stops, counts))
        own_starts = own_before.searchsorted(own_before[starts], "right") - 1
        own_stops = own_before.searchsorted(own_before[stops])
        # A few own words are told from a phrase by the common text beside them.
        is_phrase, reach = counts < SHORTEST_ITEM, GUARANTEED_RUN - 1
        starts = np.where(is_phrase, np.clip(own_stops - reach, starts, own_starts), own_starts)
        stops = np.where(is_phrase, np.clip(starts + reach, own_stops, stops), own_stops)
        tokens, rows = (
            Ragged.of_ranges(texts.tokens.values, starts, stops),
            texts.text_bounds.searchsorted(starts, "right") - 1,
        )
        own = Ragged.of_ranges(own, starts, stops).values | np.repeat(is_phrase, stops - starts)
        return cls(
            tokens.values,
            own,
            tokens.bounds,
            documents[rows],
            starts - texts.text_bounds[rows],
            counts < GUARANTEED_RUN,
        )

    @classmethod
    def joined(cls, parts: Sequence["Items"]) -> "Items":
        columns: Any = [np.concatenate(column) for column in zip(*parts, strict=True)]
        return cls(*columns)._replace(bounds=bounds_of(np.concatenate([np.diff(part.bounds) for part in parts])))


def _ranges(texts: SectionTokens, own_before: I64, by_sections: bool) -> tuple[I64, I64]:
    """A section is an item if it is long or, as a question, comes first. Without a long one, the whole is one too."""
    bounds, sections = texts.text_bounds, texts.tokens.bounds
    if not by_sections or len(sections) == len(bounds):
        return bounds[:-1], bounds[1:]
    counts, text_of = (
        np.diff(own_before[sections]),
        np.repeat(np.arange(len(bounds) - 1), np.diff(texts.first_sections)),
    )
    is_long, with_own = counts >= GUARANTEED_RUN, np.flatnonzero(counts)
    stands = is_long.copy()
    stands[with_own[run_starts(text_of[with_own])]] = True
    stands &= np.diff(sections) >= SHORTEST_ITEM
    is_whole = np.bincount(text_of, is_long) == 0
    is_whole &= np.bincount(text_of, stands * counts) < np.diff(own_before[bounds])
    return np.append(sections[:-1][stands], bounds[:-1][is_whole]), np.append(
        sections[1:][stands], bounds[1:][is_whole]
    )
