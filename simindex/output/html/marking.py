"""A paper's text, cut into the stretches that are drawn alike."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simindex.native.kernel import I32
from simindex.native.ragged import run_starts
from simindex.output.html.differences import Piece
from simindex.results import REWORDED, CheckResult, Evidence, Span


class Marked(NamedTuple):
    """A part of a passage on one side, with the words to mark in it."""

    span: Span
    marks: Sequence[Span]
    kind: str

    @classmethod
    def in_paper(cls, part: Evidence) -> "Marked":
        return cls(part.span, part.marks, part.kind)

    @classmethod
    def in_source(cls, part: Evidence) -> "Marked":
        return cls(part.source_span, part.source_marks, part.kind)

    def pieces(self, text: str, offset: int) -> list[Piece]:
        """Of a stretch of the text that begins at `offset`."""
        pieces, start, style = [], 0, "shared" if self.kind == REWORDED else "differs"
        for mark_start, mark_end in self.marks:
            if (mark_start := max(mark_start - offset, start)) < (mark_end := min(mark_end - offset, len(text))):
                pieces += [(text[start:mark_start], ""), (text[mark_start:mark_end], style)]
                start = mark_end
        return [*pieces, (text[start:], "")]


class Stretch(NamedTuple):
    """It lies in the `part` of that number, or is left out for a `reason`. The first of either `begins` it."""

    start: int
    pieces: list[Piece]
    part: int | None
    reason: str | None
    is_quoted: bool
    begins: bool


def stretches(result: CheckResult, parts: Sequence[Marked]) -> list[Stretch]:
    """Where parts overlap, the shorter one shows, or it would be hidden altogether."""
    text = result.text
    longest_first = sorted(range(len(parts)), key=lambda at: parts[at].span[0] - parts[at].span[1])
    owners = _painted(len(text), ((at, *parts[at].span) for at in longest_first))
    left_out = _painted(len(text), ((at, each.start, each.end) for at, each in enumerate(result.left_out)))
    owners[left_out >= 0] = -1
    is_quoted = (_painted(len(text), ((0, *span) for span in result.quotations)) == 0) & (owners >= 0)
    starts = np.flatnonzero(run_starts(owners) | run_starts(left_out) | run_starts(is_quoted)).tolist()
    found, begun = [], set()
    for start, end in pairwise([*starts, len(text)]):
        number = int(owners[start])
        if number < 0:
            reason = result.left_out[left_out[start]].reason if left_out[start] >= 0 else None
            found.append(Stretch(start, [(text[start:end], "")], None, reason, False, True))
        else:
            pieces = parts[number].pieces(text[start:end], start)
            found.append(Stretch(start, pieces, number, None, bool(is_quoted[start]), number not in begun))
            begun.add(number)
    return found


def _painted(length: int, spans: Iterable[tuple[int, int, int]]) -> I32:
    numbers = np.full(length, -1, np.int32)
    for number, start, end in spans:
        numbers[start:end] = number
    return numbers
