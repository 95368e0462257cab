"""Telling a table's heading row from a running header, though both repeat at the top of pages."""

from collections.abc import Sequence
from itertools import pairwise

from simindex.sources.parsers.contract import Line

# In heights of the row.
_GUTTER = 0.5  # the least room between two columns
_FURTHEST_FIRST_ROW = 2
_DEPTH = 7  # of the rows that are looked at


def heads_a_table(row: Line, words: Sequence[Line]) -> bool:
    """Whether the gaps between its cells run on down through rows that follow closely."""
    height = row.bottom - row.top
    cells = [word for word in words if row.top < (word.top + word.bottom) / 2 < row.bottom]
    below = [word for word in words if row.bottom < (word.top + word.bottom) / 2 < row.bottom + _DEPTH * height]
    if not below or min(word.top for word in below) > row.bottom + _FURTHEST_FIRST_ROW * height:
        return False
    gaps, gutters = _gaps(cells, _GUTTER * height), _gaps(below, _GUTTER * height)
    running_on = sum(any(left < end and start < right for start, end in gutters) for left, right in gaps)
    return 2 * running_on > len(gaps)


def _gaps(words: Sequence[Line], least: float) -> list[tuple[float, float]]:
    """The left and right edges of the upright strips that no word touches."""
    gaps, reached = [], float("-inf")
    for word, following in pairwise(sorted(words, key=lambda word: word.left)):
        reached = max(reached, word.right)
        if following.left - reached > least:
            gaps.append((reached, following.left))
    return gaps
