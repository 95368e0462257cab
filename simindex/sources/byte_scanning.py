"""Lines and UTF-8 in a block of bytes, 64 at a time and without the GIL."""

import numpy as np

from simindex.native.kernel import I64, U8, Out, inlined, kernel
from simindex.native.vectors import bytes_in, lowest_bit

_NEWLINE, _RETURN = b"\n\r"
_newlines, _returns = bytes_in("\n\n"), bytes_in("\r\r")
_beyond_ascii, _continuing, _never = bytes_in("\x80\xff"), bytes_in("\x80\xbf"), bytes_in("\xc0\xc1", "\xf5\xff")
_leading_one, _leading_two, _leading_three = bytes_in("\xc0\xff"), bytes_in("\xe0\xff"), bytes_in("\xf0\xff")
_below_90, _below_a0 = bytes_in("\x80\x8f"), bytes_in("\x80\x9f")
_e0, _ed, _f0, _f4 = (bytes_in(2 * byte) for byte in "\xe0\xed\xf0\xf4")


def line_bounds(data: U8) -> I64:
    """A line ends at a newline, a carriage return, or both. The last needs no end."""
    bounds = np.zeros(len(data) // 256 + 2, np.int64)
    while (count := _find_ends(data, bounds[1:])) >= len(bounds) - 1:
        bounds = np.zeros(count + 2, np.int64)
    bounds[count + 1] = len(data)
    return bounds[: count + 1 + (bounds[count] < len(data))]


def is_utf8(data: U8) -> bool:
    """Ten times as fast as Arrow's check, on Chinese. The ends are checked in copies with zeros around them."""
    ends = np.zeros((2, 256), np.uint8)
    head, tail = data[:128], data[-128:]
    ends[0, 3 : 3 + len(head)], ends[1, 131 - len(tail) : 131] = head, tail
    return bool(_are_sound(ends[0], 3, 67) and _are_sound(data, 64, len(data) - 63) and _are_sound(ends[1], 67, 195))


@inlined
def _faults(data: U8, at: int) -> int:
    """A bit for each of 64 bytes that does not fit the three before it."""
    expected = _leading_one(data, at - 1) | _leading_two(data, at - 2) | _leading_three(data, at - 3)
    overlong = _e0(data, at - 1) & _below_a0(data, at) | _f0(data, at - 1) & _below_90(data, at)
    no_character = _ed(data, at - 1) & ~_below_a0(data, at) | _f4(data, at - 1) & ~_below_90(data, at)
    return int(expected ^ _continuing(data, at) | _never(data, at) | overlong | no_character)


@kernel
def _are_sound(data: U8, start: int, stop: int) -> bool:
    """The 64 bytes from `start` on, and from every 64th place below `stop`."""
    for at in range(start, stop, 64):
        if (_beyond_ascii(data, at - 3) | _beyond_ascii(data, at)) and _faults(data, at):
            return False
    return True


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
