"""A paper's text, cut into the stretches that are drawn alike."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simindex.native.kernel import I32
from simindex.native.ragged import run_starts
from simindex.output.html.differences import Piece
from simindex.results import CheckResult, Span


class Marked(NamedTuple):
    """A passage on one side, and its words that the other side lacks."""

    start: int
    end: int
    edits: Sequence[Span]


class Stretch(NamedTuple):
    """It lies in the `passage` of that number, or is left out for a `reason`. The first of either `begins` it."""

    start: int
    pieces: list[Piece]
    passage: int | None
    reason: str | None
    is_quoted: bool
    begins: bool


def stretches(result: CheckResult, passages: Sequence[Marked]) -> list[Stretch]:
    """Where passages overlap, the shorter one shows, or it would be hidden altogether."""
    text = result.text
    longest_first = sorted(range(len(passages)), key=lambda at: passages[at].start - passages[at].end)
    owners = _painted(len(text), ((at, passages[at].start, passages[at].end) for at in longest_first))
    parts = _painted(len(text), ((at, part.start, part.end) for at, part in enumerate(result.left_out)))
    owners[parts >= 0] = -1
    is_quoted = (_painted(len(text), ((0, *span) for span in result.quotations)) == 0) & (owners >= 0)
    starts = np.flatnonzero(run_starts(owners) | run_starts(parts) | run_starts(is_quoted)).tolist()
    found, begun = [], set()
    for start, end in pairwise([*starts, len(text)]):
        number, part = int(owners[start]), int(parts[start])
        if number < 0:
            reason = result.left_out[part].reason if part >= 0 else None
            found.append(Stretch(start, [(text[start:end], "")], None, reason, False, True))
        else:
            pieces = with_edits(text, passages[number].edits, start, end)
            found.append(Stretch(start, pieces, number, None, bool(is_quoted[start]), number not in begun))
            begun.add(number)
    return found


def with_edits(text: str, edits: Iterable[Span], start: int, end: int) -> list[Piece]:
    """`text[start:end]`, with the edits that fall inside it."""
    pieces = []
    for edit_start, edit_end in edits:
        if (edit_start := max(edit_start, start)) < (edit_end := min(edit_end, end)):
            pieces += [(text[start:edit_start], ""), (text[edit_start:edit_end], "differs")]
            start = edit_end
    return [*pieces, (text[start:end], "")]


def _painted(length: int, spans: Iterable[tuple[int, int, int]]) -> I32:
    numbers = np.full(length, -1, np.int32)
    for number, start, end in spans:
        numbers[start:end] = number
    return numbers
