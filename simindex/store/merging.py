"""Which segments to merge and which band tables to rebuild, so that many small updates stay fast."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from simindex.lookup.hamming import HammingIndex
from simindex.store.arrays import write_arrays
from simindex.store.manifest import SegmentInfo, TableInfo
from simindex.store.segment import Segment
from simindex.store.segment_writer import SEGMENT_BYTES
from simindex.store.snapshot import BAND_ARRAYS, SAMPLE_PREFIX, postings_of_samples

T = TypeVar("T")

_SMALL_BYTES = 2 << 20
_MOST_SMALL = 6  # segments, or tables that are less than half full
_MOST_TABLE_ROWS, _TABLE_ROW_BYTES = 1 << 21, 600
_MOST_SCANNED_ROWS = 1 << 15


def plan_merges(segments: Sequence[SegmentInfo], compact: bool) -> list[list[SegmentInfo]]:
    """Groups of segments, each to be rewritten as one."""
    holed = [each for each in segments if each.deleted_rows > (0 if compact else each.live_rows)]
    small = [each for each in segments if each.live_bytes < _SMALL_BYTES and each not in holed]
    if not compact:
        small = _of_like_size(small, lambda each: each.live_bytes)
    groups = _packed(holed + small, lambda each: each.live_bytes, SEGMENT_BYTES)
    return [group for group in groups if len(group) > 1 or group[0].deleted]


def plan_tables(
    segments: Sequence[SegmentInfo], tables: Sequence[TableInfo], memory: int
) -> tuple[list[TableInfo], list[list[SegmentInfo]]]:
    """The tables that can stay, and the groups of segments that need a new one.

    Small segments come and go, so they share a table that is cheap to rebuild.
    """
    most_rows = min(_MOST_TABLE_ROWS, memory // _TABLE_ROW_BYTES)
    rows = {each.name: each.rows for each in segments}
    small = [each for each in segments if each.text_bytes < _SMALL_BYTES]
    small_names = {each.name for each in small}

    def size(table: TableInfo) -> int:
        return sum(rows[name] for name in table.segments)

    whole = [table for table in tables if all(name in rows for name in table.segments)]
    large = [table for table in whole if small_names.isdisjoint(table.segments)]
    merging = _of_like_size([table for table in large if size(table) < most_rows // 2], size)
    kept = [table for table in large if table not in merging]
    kept += [table for table in whole if set(table.segments) == small_names]
    covered = {name for table in kept for name in table.segments}
    new_large = [each for each in segments if each.name not in covered and each.name not in small_names]
    new_small = [each for each in small if each.name not in covered]
    return kept, [
        group for side in (new_large, new_small) for group in _packed(side, lambda each: each.rows, most_rows)
    ]


def band_table(folder: Path, infos: Sequence[SegmentInfo]) -> TableInfo:
    """A small one has no samples, since its segments' signatures are quickly scanned."""
    table = HammingIndex.build(np.concatenate([Segment(folder, info).sketch.whole("codes") for info in infos]), jobs=1)
    arrays = {name: getattr(table, name) for name in BAND_ARRAYS}
    if len(table) > _MOST_SCANNED_ROWS:
        postings = postings_of_samples(Segment(folder, info) for info in infos)
        arrays |= {SAMPLE_PREFIX + name: getattr(postings, name) for name in ("directory", "entries")}
    return TableInfo(tuple(info.name for info in infos), write_arrays(folder, "bands", arrays))


def _of_like_size(items: list[T], size: Callable[[T], int]) -> list[T]:
    """The smallest items, once there are too many, as far as none dwarfs the rest.

    An item grows by half or more in each merge, so it is rewritten a logarithmic number of times.
    """
    items = sorted(items, key=size)
    if len(items) <= _MOST_SMALL:
        return []
    while items and size(items[-1]) > 2 * sum(map(size, items[:-1])):
        items.pop()
    return items


def _packed(items: list[T], size: Callable[[T], int], limit: int) -> list[list[T]]:
    groups: list[list[T]] = []
    total = 0
    for item in items:
        total += size(item)
        if not groups or total > limit:
            groups.append([])
            total = size(item)
        groups[-1].append(item)
    return groups
