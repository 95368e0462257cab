"""Which tokens of a paper count, and why the others do not."""

import functools
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from simindex.match.alignment import Aligner
from simindex.native.kernel import U64, Array, Mask
from simindex.native.ragged import first_of_each, run_bounds
from simindex.results import LeftOut, Span
from simindex.sketch.marks import GUARANTEED_RUN
from simindex.text.paper_parts import find_parts
from simindex.text.shingles import gram_hashes
from simindex.text.tokens import PlacedTokens

REASONS = ("", "repeated", "phrase", "thanks", "references", "contents", "cover", "declaration", "template", "ignored")


class Body:
    """At first all of a paper counts."""

    def __init__(self, paper: PlacedTokens) -> None:
        self.paper, self._reasons = paper, np.zeros(len(paper.tokens), np.uint8)
        self._formulaic: dict[str, list[Span]] = {}

    @classmethod
    def without_frame(cls, paper: PlacedTokens, template: Mask, ignored: Sequence[U64]) -> "Body":
        body, parts = cls(paper), find_parts(paper.text)
        body._formulaic = parts.formulaic
        for reason, spans in parts.found.items():
            body._leave_out(reason, body.tokens_in(spans))
        body._leave_out("template", template)
        for tokens in ignored:
            if alignment := Aligner(paper.tokens, min(GUARANTEED_RUN, len(tokens))).align(tokens):
                body._leave_out("ignored", alignment.matched)
        body._leave_out("repeated", body._said_before())
        return body

    @property
    def counts(self) -> Mask:
        counts: Mask = self._reasons == 0
        return counts

    @property
    def formulaic(self) -> Mask:
        return self.tokens_in(span for spans in self._formulaic.values() for span in spans)

    @functools.cached_property
    def figures(self) -> Mask:
        text = self.paper.text
        return np.array([text[start].isdigit() for start in self.paper.starts.tolist()], np.bool_)

    def left_out_as(self, reason: str) -> Mask:
        left_out: Mask = self._reasons == REASONS.index(reason)
        return left_out

    def tokens_in(self, spans: Iterable[Span]) -> Mask:
        inside = np.zeros(len(self._reasons), np.bool_)
        for start, end in spans:
            inside[self.paper.starts.searchsorted(start) : self.paper.starts.searchsorted(end)] = True
        return inside

    def leave_out_formulas(self, held_by_many: Mask, phrases: Mask) -> None:
        """Once it is known what other papers have."""
        for reason, spans in self._formulaic.items():
            self._leave_out(reason, held_by_many & self.tokens_in(spans) & self.counts)
        self._leave_out("phrase", phrases & self.counts)

    def spans(self) -> tuple[LeftOut, ...]:
        paper, reasons = self.paper, self._reasons
        return tuple(
            LeftOut(int(paper.starts[start]), int(paper.ends[stop - 1]), REASONS[reasons[start]], stop - start)
            for start, stop in pairwise(run_bounds(reasons).tolist())
            if reasons[start]
        )

    def _leave_out(self, reason: str, tokens: Array) -> None:
        self._reasons[tokens] = REASONS.index(reason)

    def _said_before(self) -> Array:
        """The tokens of the runs that the body already has, so that padding counts once."""
        positions = np.flatnonzero(self.counts)
        runs = gram_hashes(self.paper.tokens[positions], GUARANTEED_RUN)
        if not (np.diff(np.sort(runs)) == 0).any():
            return positions[:0]
        is_again = np.ones(len(runs), np.bool_)
        is_again[first_of_each(runs)] = False
        return positions[np.convolve(is_again, np.ones(GUARANTEED_RUN, np.bool_))]
