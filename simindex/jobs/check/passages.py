"""Passages, with what a report needs to show them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simindex.match.alignment import Alignment
from simindex.match.attribution import APART
from simindex.native.kernel import I32, I64, Array, Mask
from simindex.results import COPIED, REWORDED, Evidence, Passage, Span
from simindex.text.sentence_terms import CHARACTER_PAIR, FACT, SHORT_WORD, WORD, SentenceTerms
from simindex.text.tokens import PlacedTokens

_ANCHOR_STEP = 10  # tokens


class CopiedStretch(NamedTuple):
    """Tokens of a paper and their counterparts, both rising, and which of them the original is credited with."""

    matched: I32
    counterparts: I32
    credited: Mask

    @property
    def ranges(self) -> tuple[int, int, int, int]:
        return (
            int(self.matched[0]),
            int(self.matched[-1]) + 1,
            int(self.counterparts[0]),
            int(self.counterparts[-1]) + 1,
        )


class RewordedSentence(NamedTuple):
    """A range of the paper's tokens and one of the original's, with the terms of both texts."""

    tokens: Span
    source_tokens: Span
    terms: SentenceTerms
    source_terms: SentenceTerms


Part = CopiedStretch | RewordedSentence


def copied_stretches(alignment: Alignment, credited: Mask) -> list[CopiedStretch]:
    """One ends with its passage, or where a long run is another source's."""
    entries = np.flatnonzero(credited)
    breaks = (np.diff(alignment.bounds.searchsorted(entries, "right")) > 0) | (np.diff(entries) > APART)
    cuts = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(entries)] if len(entries) else []
    return [
        CopiedStretch(alignment.matched[rows], np.sort(alignment.counterparts[rows]), credited[rows])
        for rows in (slice(entries[start], entries[stop - 1] + 1) for start, stop in pairwise(cuts))
    ]


class Passages:
    """Makes those of one paper and one original."""

    def __init__(self, paper: PlacedTokens, original: PlacedTokens) -> None:
        self._paper, self._original = paper, original
        self._pages, self._source_pages = _page_breaks(paper.text), _page_breaks(original.text)

    def of(self, parts: Sequence[Part], boilerplate: Mask) -> Passage:
        evidence = tuple(map(self.evidence, parts))
        matched = [each.matched for each in parts if isinstance(each, CopiedStretch)]
        reworded = sum(each.tokens[1] - each.tokens[0] for each in parts if isinstance(each, RewordedSentence))
        copied, start = sum(map(len, matched)), evidence[0].span[0]
        source_start = min(each.source_span[0] for each in evidence)
        source_end = max(each.source_span[1] for each in evidence)
        return Passage(
            start=start,
            end=evidence[-1].span[1],
            source_start=source_start,
            source_end=source_end,
            tokens=copied or reworded,
            page=_page(self._pages, start),
            source_page=_page(self._source_pages, source_start),
            boilerplate=2 * sum(int(boilerplate[each].sum()) for each in matched) > copied,
            kind=COPIED if copied else REWORDED,
            reworded_tokens=reworded,
            evidence=evidence,
        )

    def evidence(self, part: Part) -> Evidence:
        return self._of_stretch(part) if isinstance(part, CopiedStretch) else self._of_sentence(part)

    def _of_stretch(self, stretch: CopiedStretch) -> Evidence:
        paper, original, (matched, counterparts, credited) = self._paper, self._original, stretch
        source_span, source_edits = _span(original, stretch.ranges[2:]), _gaps(original, counterparts)
        anchors = paper.starts[matched[::_ANCHOR_STEP]].tolist(), original.starts[counterparts[::_ANCHOR_STEP]].tolist()
        return Evidence(
            COPIED,
            _span(paper, stretch.ranges[:2]),
            source_span,
            original.text[slice(*source_span)],
            marks=_gaps(paper, matched),
            source_marks=source_edits,
            source_only=source_edits,
            anchors=tuple(zip(*anchors, strict=True)),
            credited=_runs(matched[credited]),
        )

    def _of_sentence(self, sentence: RewordedSentence) -> Evidence:
        paper, original, (ours, theirs, terms, source_terms) = self._paper, self._original, sentence
        span, source_span = _span(paper, ours), _span(original, theirs)
        words = set(paper.tokens[slice(*ours)].tolist())
        source_only = [
            at for at, token in enumerate(original.tokens[slice(*theirs)].tolist(), theirs[0]) if token not in words
        ]
        return Evidence(
            REWORDED,
            span,
            source_span,
            original.text[slice(*source_span)],
            marks=_spans(paper, _in_shared_terms(terms, ours, source_terms, theirs)),
            source_marks=_spans(original, _in_shared_terms(source_terms, theirs, terms, ours)),
            source_only=_spans(original, source_only),
            anchors=((span[0], source_span[0]),),
            credited=(ours,),
        )


def _in_shared_terms(terms: SentenceTerms, tokens: Span, others: SentenceTerms, their_tokens: Span) -> list[int]:
    """Without the short words and single characters that any two sentences share."""
    theirs, shared = set(others.between(*their_tokens)[0].ravel().tolist()), set()
    rows = (each.tolist() for each in terms.between(*tokens))
    for token, ((own, pair, _), (kind, kind_of_pair, _)) in enumerate(zip(*rows, strict=True), tokens[0]):
        if kind in (SHORT_WORD, WORD, FACT) and own in theirs:
            shared.add(token)
        elif kind_of_pair == CHARACTER_PAIR and pair in theirs:
            shared |= {max(token - 1, tokens[0]), token}
    return sorted(shared)


def _span(text: PlacedTokens, tokens: Span) -> Span:
    return int(text.starts[tokens[0]]), int(text.ends[tokens[1] - 1])


def _spans(text: PlacedTokens, rising: list[int]) -> tuple[Span, ...]:
    """Of the runs of these tokens."""
    return tuple(_span(text, run) for run in _runs(np.array(rising))) if rising else ()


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
