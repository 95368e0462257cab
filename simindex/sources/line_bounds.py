"""Where the lines of some bytes begin. A line ends at a newline, a carriage return, or both."""

import numpy as np

from simindex.native.kernel import I64, U8, Out, kernel
from simindex.native.vectors import bytes_in, lowest_bit

_NEWLINE, _RETURN = b"\n\r"
_newlines, _returns = bytes_in("\n\n"), bytes_in("\r\r")


def line_bounds(data: U8) -> I64:
    """The last line needs no end."""
    bounds = np.zeros(len(data) // 256 + 2, np.int64)
    while (count := _find_ends(data, bounds[1:])) >= len(bounds) - 1:
        bounds = np.zeros(count + 2, np.int64)
    bounds[count + 1] = len(data)
    return bounds[: count + 1 + (bounds[count] < len(data))]


@kernel
def _find_ends(data: U8, ends: Out[I64]) -> int:
    """Counts them all, and notes as many as there is room for."""
    count = at = 0
    while at < len(data):
        if at + 65 <= len(data):
            found, step = _newlines(data, at) | _returns(data, at) & ~_newlines(data, at + 1), 64
        else:
            is_followed = at + 1 < len(data) and data[at + 1] == _NEWLINE
            found, step = int(data[at] == _NEWLINE or (data[at] == _RETURN and not is_followed)), 1
        while found:
            ends[min(count, len(ends) - 1)] = at + lowest_bit(found) + 1
            found, count = found & found - 1, count + 1
        at += step
    return count
