"""Where the wanted values of some records stand in a block of bytes, and the way from there to their fields."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.native.kernel import I32, I64, U8, inlined
from simindex.native.ragged import Ragged
from simindex.native.vectors import copy_64
from simindex.sources.batches import Fields

KEY, URL, FIRST_TEXT = range(3)  # a span's field
_MOST_SPANS = 1 << 20  # in a block

# Writes what the spans from `starts` to `stops` stand for, and the bounds of each.
Decode = Callable[[U8, I32, I32, U8, I64], None]


@dataclass(frozen=True)
class Spans:
    """`table` has a row for each span, record by record: the record's position, the field, the start and the stop."""

    data: U8
    table: I32
    decode: Decode

    def fields(self, first: int, stop: int) -> Fields:
        """Of the records at these positions, each of which has a text."""
        spans = self.table[slice(*self.table[:, 0].searchsorted([first, stop]))]
        records, fields = spans[:, 0] - first, spans[:, 1]
        texts = spans[fields >= FIRST_TEXT]
        if len(texts) > stop - first:
            texts = texts[np.lexsort((texts[:, 1], texts[:, 0]))]
        keys, urls = np.zeros((2, stop - first, 4), np.int32)
        keys[records[fields == KEY]], urls[records[fields == URL]] = spans[fields == KEY], spans[fields == URL]
        return Fields(self._strings(texts), np.bincount(texts[:, 0] - first), self._strings(keys), self._strings(urls))

    def only(self, positions: I64) -> "Spans":
        """Of the records at these rising positions, which are numbered anew."""
        table = self.table[np.isin(self.table[:, 0], positions)]
        table[:, 0] = positions.searchsorted(table[:, 0])
        return Spans(self.data, table, self.decode)

    def _strings(self, spans: I32) -> Any:
        starts, stops = np.ascontiguousarray(spans[:, 2]), np.ascontiguousarray(spans[:, 3])
        utf8 = Ragged(np.empty(int((stops - starts).sum()) + 64, np.uint8), np.zeros(len(spans) + 1, np.int64))
        self.decode(self.data, starts, stops, utf8.values, utf8.bounds)
        return utf8.as_strings()


def room_for_spans(data: U8) -> I32:
    return np.empty(4 * min(len(data) // 8 + 64, _MOST_SPANS), np.int32)


@inlined
def note_span(table: I32, count: int, record: int, field: int, start: int, stop: int) -> int:
    """Returns the new count; or -1, also if it was that, once the table is full."""
    if not 0 <= 4 * count < len(table):
        return -1
    table[4 * count], table[4 * count + 1], table[4 * count + 2], table[4 * count + 3] = record, field, start, stop
    return count + 1


@inlined
def copy_bytes(data: U8, start: int, stop: int, target: U8, at: int) -> int:
    """Returns where the copy ends. Up to 64 bytes beyond that are overwritten."""
    while start < stop and start + 64 <= len(data):
        copy_64(data, start, target, at)
        step = min(64, stop - start)
        start, at = start + step, at + step
    while start < stop:
        target[at] = data[start]
        start, at = start + 1, at + 1
    return at
