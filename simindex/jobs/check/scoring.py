"""From a paper's alignments to its result: shares, credited sources, and passages with their evidence."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from simindex.match.alignment import Alignment, Alignments
from simindex.match.attribution import Credit, credit_originals
from simindex.match.jaccard import resemblance
from simindex.messages import Note
from simindex.native.kernel import I64, Array, Mask
from simindex.native.ragged import Ragged
from simindex.results import CheckResult, Evidence, Passage, Remainder, Searched, Source, Span
from simindex.text.citations import cited_spans
from simindex.text.disguises import count_invisible, count_look_alikes
from simindex.text.shingles import shingles_of
from simindex.text.tokens import PlacedTokens, place_tokens

_WHOLE_PAPER = 0.8  # a source with this overlap may be the paper's own draft
_BOILERPLATE_SOURCES = 5
_BOILERPLATE_OVERLAP = 0.5  # sources that share more than this are copies, however many they are


@dataclass(frozen=True)
class Candidate:
    id: str
    url: str | None
    alignment: Alignment
    text: Callable[[], str]
    digest: int = 0


class Scorer:
    """`counted` marks the paper's tokens that stand on both sides of each share."""

    def __init__(self, paper: PlacedTokens, counted: Mask, shingle: int) -> None:
        self._paper, self._counted, self._shingle = paper, counted, shingle
        self._total = max(1, int(counted.sum()))
        self._boilerplate = np.zeros(len(counted), np.bool_)
        self._pages = _page_breaks(paper.text)

    def result(
        self,
        id: str,
        candidates: Sequence[Candidate],
        min_shared: int,
        searched: Searched,
        notes: Sequence[Note],
    ) -> CheckResult:
        paper = self._paper
        if min_shared:
            candidates = [each for each in candidates if self._shared(place_tokens(each.text())) >= min_shared]
        candidates = sorted(candidates, key=lambda each: each.id)
        overlaps = (Alignments.of([each.alignment for each in candidates]).count(self._counted) / self._total).tolist()
        self._boilerplate = self._held_by_many(candidates, overlaps)
        copied = np.zeros(len(paper.tokens), np.bool_)
        for credit in (credits := self._credits(candidates)):
            copied[candidates[credit.original].alignment.matched[credit.credited]] = True
        uncited = copied.copy()
        for start, end in cited_spans(paper.text) if candidates else ():
            uncited[paper.starts.searchsorted(start) : paper.starts.searchsorted(end)] = False
        remainder = None
        if searched.index and max(overlaps, default=0) >= _WHOLE_PAPER:
            whole = {each.id for each, overlap in zip(candidates, overlaps, strict=True) if overlap >= _WHOLE_PAPER}
            rest = [each for each in candidates if each.id not in whole]
            others = self._sources(rest, self._credits(rest))
            remainder = Remainder(tuple(sorted(whole)), float(sum(each.copied for each in others)), others)
        return CheckResult(
            query=id,
            copied=self._share(copied),
            largest_source=max(overlaps, default=0.0),
            without_quotations=self._share(uncited),
            boilerplate=self._share(self._boilerplate & copied),
            tokens=int(self._counted.sum()),
            sources=self._sources(candidates, credits),
            remainder=remainder,
            invisible_characters=count_invisible(paper.text),
            look_alikes=count_look_alikes(paper.text),
            searched=searched,
            notes=tuple(notes),
            text=paper.text,
        )

    def _held_by_many(self, candidates: Sequence[Candidate], overlaps: Sequence[float]) -> Mask:
        partial = (each for each, overlap in zip(candidates, overlaps, strict=True) if overlap < _BOILERPLATE_OVERLAP)
        different = {each.digest: each.alignment for each in partial}  # reprints of one text count once
        holders = np.bincount(Alignments.of(list(different.values())).matched, minlength=len(self._counted))
        return holders >= _BOILERPLATE_SOURCES

    def _credits(self, candidates: Sequence[Candidate]) -> list[Credit]:
        return credit_originals([each.alignment for each in candidates], self._counted, self._boilerplate)

    def _share(self, tokens: Array) -> float:
        return int(self._counted[tokens].sum()) / self._total

    @functools.cached_property
    def _shingles(self) -> Ragged:
        return shingles_of(self._paper.tokens, self._shingle)

    def _shared(self, original: PlacedTokens) -> int:
        return resemblance(shingles_of(original.tokens, self._shingle), self._shingles)[0]

    def _sources(self, candidates: Sequence[Candidate], credits: Sequence[Credit]) -> tuple[Source, ...]:
        sources = []
        for credit in credits:
            candidate = candidates[credit.original]
            original, matched = place_tokens(candidate.text()), candidate.alignment.matched
            sources.append(
                Source(
                    id=candidate.id,
                    copied=self._share(matched[credit.credited]),
                    overlap=self._share(matched),
                    shared_shingles=self._shared(original),
                    passages=self._passages(candidate.alignment, credit, original),
                    alternatives=tuple(candidates[each].id for each in credit.alternatives),
                    url=candidate.url,
                )
            )
        return tuple(sources)

    def _passages(self, alignment: Alignment, credit: Credit, original: PlacedTokens) -> tuple[Passage, ...]:
        """The source's passages, cut down to the stretches that it is credited with."""
        paper, source_pages, passages = self._paper, _page_breaks(original.text), []
        for start, stop in _credited_stretches(alignment.bounds, credit.credited):
            matched, counterparts = alignment.matched[start:stop], np.sort(alignment.counterparts[start:stop])
            span = int(paper.starts[matched[0]]), int(paper.ends[matched[-1]])
            source_span = int(original.starts[counterparts[0]]), int(original.ends[counterparts[-1]])
            passages.append(
                Passage(
                    *span,
                    *source_span,
                    tokens=len(matched),
                    page=_page(self._pages, span[0]),
                    source_page=_page(source_pages, source_span[0]),
                    boilerplate=bool(2 * self._boilerplate[matched].sum() > len(matched)),
                    evidence=Evidence(
                        original.text[slice(*source_span)], _gaps(paper, matched), _gaps(original, counterparts)
                    ),
                )
            )
        return tuple(passages)


def _credited_stretches(bounds: I64, credited: Mask) -> list[Span]:
    """Ranges of an alignment's entries. One ends with its passage, or where a long run is another source's."""
    entries = np.flatnonzero(credited)
    breaks = (np.diff(bounds.searchsorted(entries, "right")) > 0) | (np.diff(entries) > 24)
    cuts = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(entries)]
    return [(int(entries[start]), int(entries[stop - 1]) + 1) for start, stop in pairwise(cuts)]


def _gaps(text: PlacedTokens, rising: Array) -> tuple[Span, ...]:
    """The spans of the tokens that lie between these."""
    before = np.flatnonzero(np.diff(rising) > 1)
    return tuple(zip(text.starts[rising[before] + 1].tolist(), text.ends[rising[before + 1] - 1].tolist(), strict=True))


def _page_breaks(text: str) -> I64:
    return np.array([match.start() for match in re.finditer("\f", text)], np.int64)


def _page(breaks: I64, offset: int) -> int | None:
    return int(breaks.searchsorted(offset)) + 1 if len(breaks) else None
