"""Finding the wanted values in plain lines of JSON, without the GIL.

A line is plain if it is a valid object whose wanted values are strings, or for the key a whole number. Whatever else a
line is, the general reader takes it, and says what is wrong with it.
"""

from typing import NamedTuple

import numpy as np

from simindex.native.kernel import I32, I64, U8, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, bounds_of, string_array
from simindex.native.vectors import bytes_in, lowest_bit
from simindex.sources.entries import ReadSettings
from simindex.sources.spans import FIRST_TEXT, KEY, URL, Spans, copy_bytes, note_span, room_for_spans

_DEEPEST, _MOST_FIELDS = 32, 60
_QUOTE, _BACKSLASH, _SPACE, _TAB, _NEWLINE, _RETURN, _COMMA, _COLON, _PERIOD, _MINUS, _PLUS = b'"\\ \t\n\r,:.-+'
_OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_ARRAY, _DIGIT_0, _DIGIT_9, _LOWER_E, _LOWER_N, _LOWER_U = b"{}[09enu"
_LITERALS = tuple(int.from_bytes(each) for each in (b"null", b"true", b"false"))
_ESCAPED, _HEX = np.full(256, -1, np.int32), np.full(256, -1, np.int32)
_ESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_HEX[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]
_ONE_VALUE = 1 << KEY | 1 << URL
_special = bytes_in("\x00\x1f", '""', "\\\\")


class Paths(NamedTuple):
    """The names that lead to each field. Those of field f are the rows of `names` from `first_names[f]` on."""

    names: U8
    name_bounds: I64
    first_names: I64

    @classmethod
    def of(cls, settings: ReadSettings) -> "Paths | None":
        """None if a field takes a numbered item, or there are very many."""
        paths = [field.split(".") for field in (settings.id_field, "url", *settings.text_fields)]
        names = [name for path in paths for name in path]
        if len(paths) > _MOST_FIELDS or any(name.isdecimal() or not name for name in names):
            return None
        utf8 = Ragged.of_strings(string_array(names))
        return cls(utf8.values, utf8.bounds, bounds_of(np.array(list(map(len, paths)))))


def scan_lines(data: U8, starts: I64, stops: I64, paths: Paths) -> tuple[Mask, Spans]:
    """Which of these lines of UTF-8 are plain, and their spans."""
    is_plain, table = np.empty(len(starts), np.bool_), room_for_spans(data)
    count = _scan_lines(data, starts, stops, *paths, np.empty(4 * _DEEPEST, np.int64), is_plain, table)
    return is_plain, Spans(data, table[: 4 * count].reshape(-1, 4), _unescape)


@inlined
def _byte(line: U8, at: int) -> int:
    return signed(line[at]) if at < len(line) else 0


@inlined
def _after_blanks(line: U8, at: int) -> int:
    while _byte(line, at) in (_SPACE, _TAB, _NEWLINE, _RETURN):
        at += 1
    return at


@inlined
def _after_digits(line: U8, at: int) -> int:
    """-1 if there is none."""
    start = at
    while _DIGIT_0 <= _byte(line, at) <= _DIGIT_9:
        at += 1
    return at if at > start else -1


@inlined
def next_special(data: U8, at: int) -> int:
    """The next quotation mark, backslash or control character."""
    while at + 64 <= len(data):
        if _special(data, at):
            return at + signed(lowest_bit(_special(data, at)))
        at += 64
    while at < len(data) and data[at] >= _SPACE and data[at] != _QUOTE and data[at] != _BACKSLASH:
        at += 1
    return at


@inlined
def _code_unit(line: U8, at: int) -> int:
    """Of an escape such as \\u00e9; negative if it is none."""
    if at + 6 > len(line) or line[at] != _BACKSLASH or line[at + 1] != _LOWER_U:
        return -1
    return signed(_HEX[line[at + 2]] << 12 | _HEX[line[at + 3]] << 8 | _HEX[line[at + 4]] << 4 | _HEX[line[at + 5]])


@inlined
def read_escape(line: U8, at: int) -> tuple[int, int]:
    """The character that an escape stands for, and its end. Negative if it is malformed, or half of a pair."""
    if _byte(line, at + 1) != _LOWER_U:
        return signed(_ESCAPED[_byte(line, at + 1)]), at + 2
    code = _code_unit(line, at)
    if code >> 11 != 0xD800 >> 11:
        return code, at + 6
    low = _code_unit(line, at + 6)
    is_pair = code < 0xDC00 and low >> 10 == 0xDC00 >> 10
    return 0x10000 + ((code & 0x3FF) << 10 | low & 0x3FF) if is_pair else -1, at + 12


@inlined
def _end_of_string(data: U8, at: int) -> int:
    """After the closing mark of the string that opens at `at`, or -1. A line's end is a control character."""
    if _byte(data, at) != _QUOTE:
        return -1
    at = next_special(data, at + 1)
    while _byte(data, at) == _BACKSLASH:
        code, at = read_escape(data, at)
        if code < 0:
            return -1
        at = at if _byte(data, at) == _BACKSLASH else next_special(data, at)
    return at + 1 if _byte(data, at) == _QUOTE else -1


@inlined
def _end_of_scalar(line: U8, at: int) -> tuple[int, bool]:
    """After a number, true, false or null, or -1; and whether it is a number as Python prints a whole one."""
    word = 0
    if _byte(line, at) > _DIGIT_9:
        while _byte(line, at) > _DIGIT_9 and line[at] < _OPEN_OBJECT and line[at] > _OPEN_ARRAY + 2 and word < 1 << 40:
            word, at = word << 8 | signed(line[at]), at + 1
        return at if word in _LITERALS else -1, False
    first = at + (_byte(line, at) == _MINUS)
    whole = end = first + 1 if _byte(line, first) == _DIGIT_0 else _after_digits(line, first)
    if end > 0 and _byte(line, end) == _PERIOD:
        end = _after_digits(line, end + 1)
    if end > 0 and _byte(line, end) | 0x20 == _LOWER_E:
        end = _after_digits(line, end + 1 + (_byte(line, end + 1) in (_PLUS, _MINUS)))
    return end, end == whole and (first == at or _byte(line, first) != _DIGIT_0)


@inlined
def _fields_through(name: U8, fields: int, level: int, paths: Paths) -> tuple[int, int]:
    """Those of the fields whose path goes on with this name, and those of them that end with it.

    -1 for a name that could stand for another: one with an escape, or with a period within a dotted path.
    """
    passing = ending = 0
    for field in range(len(paths.first_names) - 1):
        row, left = paths.first_names[field] + level, paths.first_names[field + 1] - paths.first_names[field] - level
        if fields >> field & 1 and left > 0:
            wanted = paths.names[paths.name_bounds[row] : paths.name_bounds[row + 1]]
            is_equal = len(wanted) == len(name)
            for at in range(len(name)):
                if name[at] == _BACKSLASH or (name[at] == _PERIOD and left > 1):
                    return -1, -1
                is_equal = is_equal and name[at] == wanted[at]
            passing, ending = passing | signed(is_equal) << field, ending | signed(is_equal and left == 1) << field
    return passing, ending


@inlined
def _scan_record(data: U8, at: int, stop: int, paths: Paths, stack: I64, table: I32, count: int, record: int) -> int:
    """Note the line's spans. Returns their new count, or -1 if the line is not plain.

    For each open object or array, the stack has its closing bracket, the fields that lead through it, how many names
    led there, and for an object the fields that it has led on or for an array those that end in it.
    """
    line, depth, found = data[:stop], 0, 0
    fields, ending, level = (1 << len(paths.first_names) - 1) - 1, 0, 0
    at = _after_blanks(line, at)
    if _byte(line, at) != _OPEN_OBJECT:
        return -1
    while True:
        first = _byte(line, at)
        opens = first in (_OPEN_OBJECT, _OPEN_ARRAY)
        if opens:
            if depth == _DEEPEST or (ending if first == _OPEN_OBJECT else fields & _ONE_VALUE):
                return -1
            stack[4 * depth], stack[4 * depth + 1], stack[4 * depth + 2] = first + 2, fields, level
            stack[4 * depth + 3], depth, end = ending, depth + 1, at + 1
        else:
            end, is_whole = (_end_of_string(data, at), False) if first == _QUOTE else _end_of_scalar(line, at)
            is_string = first == _QUOTE
            if end < 0 or not (is_string or first == _LOWER_N or ending & ~(1 << URL | signed(is_whole) << KEY) == 0):
                return -1
            noted = ending if is_string else ending & signed(is_whole) << KEY
            for field in range(len(paths.first_names) - 1 if noted else 0):
                if noted >> field & 1:
                    count = note_span(table, count, record, field, at + is_string, end - is_string)
            found |= noted

        at = _after_blanks(line, end)
        if not opens or _byte(line, at) == stack[4 * depth - 4]:
            while depth and _byte(line, at) == stack[4 * depth - 4]:
                depth, at = depth - 1, _after_blanks(line, at + 1)
            if not depth:
                has_texts = found >> FIRST_TEXT == (1 << len(paths.first_names) - 1 - FIRST_TEXT) - 1
                return count if at == stop and has_texts else -1
            if _byte(line, at) != _COMMA:
                return -1
            at = _after_blanks(line, at + 1)

        fields, level, ending = stack[4 * depth - 3], stack[4 * depth - 2], stack[4 * depth - 1]
        if stack[4 * depth - 4] == _CLOSE_OBJECT:
            end = _end_of_string(data, at) if at < stop else -1
            if end < 0:
                return -1
            fields, ending = _fields_through(line[at + 1 : end - 1], fields, level, paths)
            at = _after_blanks(line, end)
            if fields < 0 or fields & stack[4 * depth - 1] or _byte(line, at) != _COLON:  # a name may be there twice
                return -1
            stack[4 * depth - 1] |= fields
            level, at = level + 1, _after_blanks(line, at + 1)


@kernel
def _scan_lines(
    data: U8,
    starts: I64,
    stops: I64,
    names: U8,
    name_bounds: I64,
    first_names: I64,
    stack: Out[I64],
    is_plain: Out[Mask],
    table: Out[I32],
) -> int:
    paths, count = Paths(names, name_bounds, first_names), signed(0)
    for record in range(len(starts)):
        new_count = _scan_record(data, starts[record], stops[record], paths, stack, table, count, record)
        is_plain[record], count = new_count >= 0, max(count, new_count)
    return count


@kernel
def _unescape(data: U8, starts: I32, stops: I32, utf8: Out[U8], bounds: Out[I64]) -> None:
    size = signed(0)
    for span in range(len(starts)):
        at, stop = signed(starts[span]), signed(stops[span])
        while at < stop:
            if data[at] != _BACKSLASH:
                end = min(next_special(data, at), stop)
                size, at = copy_bytes(data, at, end, utf8, size), end
                continue
            code, at = read_escape(data, at)
            following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            utf8[size] = code >> 6 * following | (0xFF80 >> following if following else 0)
            for byte in range(1, following + 1):
                utf8[size + byte] = 0x80 | code >> 6 * (following - byte) & 0x3F
            size += following + 1
        bounds[span + 1] = size
