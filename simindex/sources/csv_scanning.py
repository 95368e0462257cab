"""Finding the wanted cells in plain rows of CSV, without the GIL.

A row is plain if it is quoted by the rules, is as wide as the header, and shows some text in its first text field.
"""

import numpy as np

from simindex.native.kernel import I32, I64, U8, Out, inlined, kernel, signed
from simindex.native.vectors import bytes_in, lowest_bit
from simindex.sources.spans import FIRST_TEXT, Spans, copy_bytes, note_span, room_for_spans

_QUOTE, _SPACE, _TAB, _NEWLINE, _RETURN = b'" \t\n\r'
_MAY_BE_BLANK = (0xC2, 0xE1, 0xE2, 0xE3)  # the first bytes of the blanks beyond ASCII
_special = bytes_in("\t\r", '""', ",,", ";;", "||")
_quotes = bytes_in('""')


def scan_rows(data: U8, start: int, delimiter: str, fields_of_columns: I64) -> tuple[I64, Spans]:
    """The bounds of the plain rows that follow each other from `start` on, and their spans.

    `fields_of_columns` has for each column a bit for each field that it is.
    """
    table = room_for_spans(data)
    bounds = np.empty(len(table) // 4 + 1, np.int64)
    rows, count = _scan_rows(data, start, ord(delimiter), fields_of_columns, bounds, table)
    return bounds[: rows + 1], Spans(data, table[: 4 * count].reshape(-1, 4), _unquote)


@inlined
def _next_quote(data: U8, at: int) -> int:
    while at + 64 <= len(data) and not _quotes(data, at):
        at += 64
    if at + 64 <= len(data):
        return at + signed(lowest_bit(_quotes(data, at)))
    while at < len(data) and data[at] != _QUOTE:
        at += 1
    return at


@inlined
def _end_of_cell(data: U8, at: int, delimiter: int) -> int:
    """-1 for a quotation that does not close, or in TSV goes on in another line: that may be no quotation."""
    if at < len(data) and data[at] == _QUOTE:
        end = _next_quote(data, at + 1) + 1
        while end < len(data) and data[end] == _QUOTE:
            end = _next_quote(data, end + 1) + 1
        for inside in range(at, min(end, len(data)) if delimiter == _TAB else at):
            if data[inside] in (_NEWLINE, _RETURN):
                return -1
        return end if end <= len(data) else -1
    while at < len(data) and data[at] != delimiter and data[at] != _NEWLINE and data[at] != _RETURN:
        at += 1 + (lowest_bit(_special(data, at + 1)) if at + 65 <= len(data) else 0)
    return at


@inlined
def _shows_text(cell: U8) -> bool:
    for byte in cell:  # noqa: SIM110
        if byte > _SPACE and byte != _QUOTE and byte & 0xC0 != 0x80 and byte not in _MAY_BE_BLANK:
            return True
    return False


@inlined
def _scan_row(data: U8, at: int, delimiter: int, columns: I64, table: I32, count: int, row: int) -> tuple[int, int]:
    """The row's end and the new count of spans, which is -1 if the row is not plain."""
    for column in range(len(columns)):
        while at < len(data) and data[at] == _SPACE:
            at += 1
        end = _end_of_cell(data, at, delimiter)
        if end < 0 or (columns[column] >> FIRST_TEXT & 1 and not _shows_text(data[at:end])):
            return at, -1
        for field in range(64 if columns[column] else 0):
            if columns[column] >> field & 1:
                count = note_span(table, count, row, field, at, end)
        after = signed(data[end]) if end < len(data) else _NEWLINE
        if after != delimiter if column + 1 < len(columns) else after not in (_NEWLINE, _RETURN):
            return at, -1
        at = end + 1 + (after == _RETURN and end + 1 < len(data) and data[end + 1] == _NEWLINE)
    return min(at, len(data)), count


@kernel
def _scan_rows(data: U8, at: int, delimiter: int, columns: I64, bounds: Out[I64], table: Out[I32]) -> tuple[int, int]:
    rows = count = signed(0)
    bounds[0] = at
    while bounds[rows] < len(data):
        end, new_count = _scan_row(data, bounds[rows], delimiter, columns, table, count, rows)
        if new_count < 0:
            break
        rows, count = rows + 1, new_count
        bounds[rows] = end
    return rows, count


@kernel
def _unquote(data: U8, starts: I32, stops: I32, utf8: Out[U8], bounds: Out[I64]) -> None:
    size = signed(0)
    for span in range(len(starts)):
        at, stop = signed(starts[span]), signed(stops[span])
        if at < stop and data[at] == _QUOTE:
            while at < stop:  # each stretch with the mark that ends it, of which the last is taken back
                end = _next_quote(data, at + 1) + 1
                size, at = copy_bytes(data, at + 1, end, utf8, size), end
            size -= 1
        else:
            size = copy_bytes(data, at, stop, utf8, size)
        bounds[span + 1] = size
