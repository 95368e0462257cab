"""Items: the texts, or sections of them, that are looked for inside other documents."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simindex.match.common_text import NO_COMMON_TEXT, CommonText
from simindex.native.kernel import I64, U64, Mask
from simindex.native.ragged import Ragged, bounds_of, run_starts
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.text.tokens import SectionTokens

SHORTEST_ITEM = 6  # tokens; a shorter one is a phrase, and counts only if the other text is the same


class ItemRule(NamedTuple):
    """What of a document is looked for, and how much of that must be found.

    Its own tokens are those that are not `common` on its side. Those that are not `common_there`, on the other side,
    are telling too, and the share must be reached in both. A section with `least_section` own tokens is an item by
    itself, and so is the first of `least_first_section`.
    """

    share: float
    common: CommonText
    common_there: CommonText = NO_COMMON_TEXT
    least_section: float = math.inf
    least_first_section: float = math.inf
    most_own: float = math.inf


class Items(NamedTuple):
    """Each runs from its first own token to its last. One that is `exact` has too few telling ones to bear edits."""

    tokens: U64
    own: Mask
    telling: Mask
    bounds: I64
    documents: I64
    offsets: I64  # of the first token, in its document
    exact: Mask

    @classmethod
    def of(cls, texts: SectionTokens, documents: I64, rule: ItemRule) -> "Items":
        own = rule.common.own_tokens(texts)
        starts, stops, is_phrase = _trimmed_ranges(texts, bounds_of(own), rule)
        tokens = Ragged.of_ranges(texts.tokens.values, starts, stops)
        own = Ragged.of_ranges(own, starts, stops).values | np.repeat(is_phrase, tokens.lengths)
        telling = own & Ragged.of_ranges(rule.common_there.own_tokens(texts), starts, stops).values
        telling |= own & np.repeat(_counts(telling, tokens.bounds) == 0, tokens.lengths)
        exact = is_phrase | (_counts(telling, tokens.bounds) < GUARANTEED_RUN)
        rows = texts.text_bounds.searchsorted(starts, "right") - 1
        return cls(tokens.values, own, telling, tokens.bounds, documents[rows], starts - texts.text_bounds[rows], exact)

    def take(self, rows: I64) -> "Items":
        tokens, own, telling = (Ragged(each, self.bounds).take(rows) for each in (self.tokens, self.own, self.telling))
        columns = self.documents[rows], self.offsets[rows], self.exact[rows]
        return Items(tokens.values, own.values, telling.values, tokens.bounds, *columns)

    @classmethod
    def joined(cls, parts: Sequence["Items"]) -> "Items":
        columns: Any = [np.concatenate(column) for column in zip(*parts, strict=True)]
        return cls(*columns)._replace(bounds=bounds_of(np.concatenate([np.diff(part.bounds) for part in parts])))


def _counts(mask: Mask, bounds: I64) -> I64:
    counts: I64 = np.add.reduceat(mask, bounds[:-1], dtype=np.int64)
    return counts


def _trimmed_ranges(texts: SectionTokens, own_before: I64, rule: ItemRule) -> tuple[I64, I64, Mask]:
    """And which have only a phrase of their own. Those keep some of the common text beside it, to be told by."""
    starts, stops = _ranges(texts, own_before, rule)
    counts = own_before[stops] - own_before[starts]
    starts, stops, counts = (column[(counts > 0) & (counts <= rule.most_own)] for column in (starts, stops, counts))
    own_starts = own_before.searchsorted(own_before[starts], "right") - 1
    own_stops = own_before.searchsorted(own_before[stops])
    is_phrase, reach = counts < SHORTEST_ITEM, GUARANTEED_RUN - 1
    starts = np.where(is_phrase, np.clip(own_stops - reach, starts, own_starts), own_starts)
    return starts, np.where(is_phrase, np.clip(starts + reach, own_stops, stops), own_stops), is_phrase


def _ranges(texts: SectionTokens, own_before: I64, rule: ItemRule) -> tuple[I64, I64]:
    """Of the sections that are items; and of each text that has no long one, unless those are all of it."""
    bounds, sections = texts.text_bounds, texts.tokens.bounds
    counts = np.diff(own_before[sections])
    text_of = np.repeat(np.arange(len(bounds) - 1), np.diff(texts.first_sections))
    is_long = counts >= rule.least_section
    may_be_first = np.flatnonzero((counts > 0) & (np.diff(sections) >= rule.least_first_section))
    is_item = is_long.copy()
    is_item[may_be_first[run_starts(text_of[may_be_first])]] = True
    is_whole = np.bincount(text_of, is_long) == 0
    is_whole &= np.bincount(text_of, is_item * counts) < np.diff(own_before[bounds])
    starts = np.append(sections[:-1][is_item], bounds[:-1][is_whole])
    return starts, np.append(sections[1:][is_item], bounds[1:][is_whole])
