"""An alignment's passages, with what a report needs to show them."""

import re
from itertools import pairwise

import numpy as np

from simindex.match.alignment import Alignment
from simindex.match.attribution import APART
from simindex.native.kernel import I64, Array, Mask
from simindex.results import Evidence, Passage, Span
from simindex.text.tokens import PlacedTokens

_ANCHOR_STEP = 10  # tokens


def passages_of(
    paper: PlacedTokens, original: PlacedTokens, alignment: Alignment, credited: Mask, boilerplate: Mask
) -> tuple[Passage, ...]:
    """Cut down to the stretches that the original is credited with."""
    pages, source_pages, passages = _page_breaks(paper.text), _page_breaks(original.text), []
    for start, stop in _credited_stretches(alignment.bounds, credited):
        matched, counterparts = alignment.matched[start:stop], np.sort(alignment.counterparts[start:stop])
        span = int(paper.starts[matched[0]]), int(paper.ends[matched[-1]])
        source_span = int(original.starts[counterparts[0]]), int(original.ends[counterparts[-1]])
        anchors = paper.starts[matched[::_ANCHOR_STEP]].tolist(), original.starts[counterparts[::_ANCHOR_STEP]].tolist()
        evidence = Evidence(
            original.text[slice(*source_span)],
            _gaps(paper, matched),
            _gaps(original, counterparts),
            tuple(zip(*anchors, strict=True)),
            _runs(matched[credited[start:stop]]),
        )
        is_common = bool(2 * boilerplate[matched].sum() > len(matched))
        passages.append(
            Passage(
                *span,
                *source_span,
                len(matched),
                _page(pages, span[0]),
                _page(source_pages, source_span[0]),
                is_common,
                evidence,
            )
        )
    return tuple(passages)


def _credited_stretches(bounds: I64, credited: Mask) -> list[Span]:
    """Ranges of an alignment's entries. One ends with its passage, or where a long run is another source's."""
    entries = np.flatnonzero(credited)
    breaks = (np.diff(bounds.searchsorted(entries, "right")) > 0) | (np.diff(entries) > APART)
    cuts = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(entries)]
    return [(int(entries[start]), int(entries[stop - 1]) + 1) for start, stop in pairwise(cuts)]


def _gaps(text: PlacedTokens, rising: Array) -> tuple[Span, ...]:
    """The spans of the tokens that lie between these."""
    before = np.flatnonzero(np.diff(rising) > 1)
    return tuple(zip(text.starts[rising[before] + 1].tolist(), text.ends[rising[before + 1] - 1].tolist(), strict=True))


def _runs(rising: Array) -> tuple[Span, ...]:
    breaks = np.flatnonzero(np.diff(rising) > 1)
    return tuple(
        zip(rising[np.append(0, breaks + 1)].tolist(), (rising[np.append(breaks, -1)] + 1).tolist(), strict=True)
    )


def _page_breaks(text: str) -> I64:
    return np.array([match.start() for match in re.finditer("\f", text)], np.int64)


def _page(breaks: I64, offset: int) -> int | None:
    return int(breaks.searchsorted(offset)) + 1 if len(breaks) else None
