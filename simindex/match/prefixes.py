"""An exact filter for a Jaccard threshold t, on each document's rarest shingles.

With shingles ordered from rare to common, two sets that reach t share one that is among the first
1 - t of the larger (its long prefix) and the first (1 - t) / (1 + t) of the smaller (its short prefix).
A template's shingles sort last, so documents that share only a template never meet.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I32, I64, U8, U64, Array, Out, inlined, kernel, signed
from simindex.native.ragged import bounds_of, slices

_CHUNK_SHINGLES = 1 << 16
_LOW_31 = (1 << 31) - 1


def prefix_lists(
    shingles: U64,
    starts: I64,
    sizes: I64,
    groups: I64,
    threshold: float,
    allocate: Callable[[int, Any], Array],
) -> tuple[I64, I32, I64, I32]:
    """Which lists each document probes, and each list's members: (bounds, probes, bounds, members)."""
    bounds = bounds_of(sizes)
    counts = allocate(1 << min(32, int(bounds[-1]).bit_length() + 1), np.uint8)
    _count(shingles, starts, sizes, groups, counts)
    long = sizes - np.ceil(sizes * threshold - 1e-9).astype(np.int64) + 1
    short = sizes - np.ceil(sizes * 2 * threshold / (1 + threshold) - 1e-9).astype(np.int64) + 1
    entries, listed = allocate(int(long.sum()), np.uint64), 0
    for first, stop in slices(bounds, _CHUNK_SHINGLES):
        ranked = np.empty(bounds[stop] - bounds[first], np.uint64)
        _rank(shingles, starts[first:stop], sizes[first:stop], groups[first:stop], counts, ranked)
        ranked.sort()
        listed += _take_prefixes(ranked, first, stop, sizes, long, short, entries[listed:])
    entries = entries[:listed]
    entries.sort()
    members, list_bounds = allocate(listed, np.int32), allocate(listed + 1, np.int64)
    probes, probe_bounds = allocate(2 * listed, np.int32), np.zeros(len(sizes) + 1, np.int64)
    lists = _link(entries, members, list_bounds, probe_bounds, probes)
    return probe_bounds, probes, list_bounds[: lists + 1], members


@inlined
def _key(shingle: Any, group: Any) -> Any:
    """32 bits. Keys that collide only add candidates, and a group meets no other."""
    return (shingle + np.uint64(group) * GOLDEN) >> np.uint64(32)


@kernel
def _count(shingles: U64, starts: I64, sizes: I64, groups: I64, counts: Out[U8]) -> None:
    """Exact up to 128. Above that, a step takes ever more occurrences, so a byte orders any number."""
    mask = np.uint64(len(counts) - 1)
    for document in range(len(starts)):
        for at in range(starts[document], starts[document] + sizes[document]):
            slot = _key(shingles[at], groups[document]) & mask
            count = signed(counts[slot])
            chance = np.uint64(at) * GOLDEN >> np.uint64(32)
            counts[slot] += count < 128 or (count < 255 and chance >> np.uint64(32 - (count - 120) // 8) == 0)


@kernel
def _rank(shingles: U64, starts: I64, sizes: I64, groups: I64, counts: U8, ranked: Out[U64]) -> None:
    """document << 40 | count << 32 | key."""
    done, mask = 0, np.uint64(len(counts) - 1)
    for document in range(len(starts)):
        for at in range(starts[document], starts[document] + sizes[document]):
            key = _key(shingles[at], groups[document])
            ranked[done] = np.uint64(document << 40 | signed(counts[key & mask]) << 32) | key
            done += 1


@kernel
def _take_prefixes(ranked: U64, first: int, stop: int, sizes: I64, long: I64, short: I64, entries: Out[U64]) -> int:
    """key << 32 | beyond the short prefix << 31 | document, for the keys that occur more than once."""
    count = start = 0
    for document in range(first, stop):
        for place in range(min(long[document], sizes[document])):
            value = ranked[start + place]
            if np.uint8(value >> np.uint64(32)) > 1:
                entries[count] = value << np.uint64(32) | np.uint64((place >= short[document]) << 31 | document)
                count += 1
        start += sizes[document]
    return count


@kernel
def _link(entries: U64, members: Out[I32], list_bounds: Out[I64], probe_bounds: Out[I64], probes: Out[I32]) -> int:
    """A key has a list of short prefixes, which all its documents probe, and one of long, which those probe."""
    lists = 0
    for filling in range(2):  # count each document's probes, then place them
        lists = listed = start = 0
        while start < len(entries):
            middle = stop = start
            while stop < len(entries) and entries[stop] >> np.uint64(32) == entries[start] >> np.uint64(32):
                middle += entries[stop] >> np.uint64(31) & np.uint64(1) == 0
                stop += 1
            if middle > start and stop - start > 1:
                has_long = stop > middle
                for at in range(start, stop):
                    document = signed(entries[at]) & _LOW_31
                    members[listed + at - start] = document
                    for side in range(1 + (has_long and at < middle)):
                        probe_bounds[document] += 1 - 2 * filling
                        if filling:
                            probes[probe_bounds[document]] = lists + side
                list_bounds[lists + 1] = listed + middle - start
                lists, listed = lists + 1 + has_long, listed + stop - start
                list_bounds[lists] = listed
            start = stop
        if not filling:
            for document in range(1, len(probe_bounds)):
                probe_bounds[document] += probe_bounds[document - 1]
    return lists
