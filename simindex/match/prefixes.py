"""An exact filter for a Jaccard threshold t, on each document's rarest elements.

With shingles in one order, mostly from rare to common, two sets that reach t share one that is among the first
1 - t of the larger (its long prefix) and the first (1 - t) / (1 + t) of the smaller (its short prefix).
A template's shingles sort last, so documents that share only a template never meet.

Where even the rarest are common, a list is crowded. The same reasoning then splits it: with the shared element set
aside, the next one that two of its members share lies in the prefixes of what is left.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simindex.match.elements import CROWDED, Elements
from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I32, I64, U32, U64, Allocate, Out, kernel, signed
from simindex.native.ragged import run_bounds

_LOW_31 = (1 << 31) - 1
_HALF = np.uint64(32)


def prefix_lists(elements: Elements, sizes: I64, threshold: float, allocate: Allocate) -> tuple[I64, I32, I64, I32]:
    """Which lists each document probes, and each list's members: (bounds, probes, bounds, members)."""
    entries = _Prefixes(elements, sizes, threshold).entries(allocate)
    members, list_bounds = allocate(len(entries), np.int32), allocate(len(entries) + 1, np.int64)
    probes, probe_bounds = allocate(2 * len(entries), np.int32), np.zeros(len(sizes) + 1, np.int64)
    lists = _link(entries, members, list_bounds, probe_bounds, probes)
    return probe_bounds, probes, list_bounds[: lists + 1], members


class _Lists(NamedTuple):
    """Documents that have the same elements set aside, listed under each element that may come next."""

    members: U64  # sorted: the element's key << 32 | its place
    name: int  # a hash of what is set aside
    set_aside: int  # shingles
    most_growth: float  # of a list, when it is split


class _Prefixes:
    def __init__(self, elements: Elements, sizes: I64, threshold: float) -> None:
        self._elements, self._shingles = elements, int(sizes.sum())
        self._long = np.minimum(sizes, sizes - np.ceil(sizes * threshold - 1e-9).astype(np.int64) + 1)
        self._short = sizes - np.ceil(sizes * 2 * threshold / (1 + threshold) - 1e-9).astype(np.int64) + 1

    def entries(self, allocate: Allocate) -> U64:
        """Sorted: list << 32 | beyond the short prefix << 31 | document."""
        _, offsets, owners, firsts = self._elements
        members = self._list_prefixes(firsts[:-1], 0, allocate(int(self._long.sum()), np.uint64))
        entries, count = allocate(self._shingles, np.uint64), 0
        for lists in self._without_crowds(_Lists(members, 0, 0, np.inf)):
            _enter(lists.members, lists.name, lists.set_aside, offsets, owners, self._short, entries[count:])
            count += len(lists.members)
        entries[:count].sort()
        return entries[:count]

    def _list_prefixes(self, firsts: I64, set_aside: int, room: U64) -> U64:
        """The members for the long prefixes that begin at these places; none if they do not fit."""
        keys, offsets, owners, _ = self._elements
        members = room[: _take_prefixes(firsts, set_aside, keys, offsets, owners, self._long, room)]
        members.sort()
        return members

    def _without_crowds(self, lists: _Lists) -> Iterator[_Lists]:
        done = 0
        for start, stop in _crowded_ranges(lists.members):
            if finer := self._split(lists._replace(members=lists.members[start:stop])):
                yield lists._replace(members=lists.members[done:start])
                yield from self._without_crowds(finer)
                done = stop
        yield lists._replace(members=lists.members[done:])

    def _split(self, crowd: _Lists) -> _Lists | None:
        """One list as several, if that halves its pairs.

        All that comes of an element takes no more entries than its shingles would, which bounds time and memory.
        """
        places = crowd.members.astype(np.uint32).astype(np.int64)
        weights = self._elements.weights(places)
        room = int(min(weights.sum(), crowd.most_growth * len(places)))
        set_aside = crowd.set_aside + int(weights.max())
        members = self._list_prefixes(places + 1, set_aside, np.empty(room, np.uint64))
        if not len(members) or 2 * np.square(np.diff(run_bounds(members >> _HALF))).sum() > len(places) ** 2:
            return None
        return _Lists(members, hash((crowd.name, int(crowd.members[0] >> _HALF))), set_aside, room / len(members))


def _crowded_ranges(members: U64) -> Iterator[tuple[int, int]]:
    """A crowded list spans two samples that are half a crowd apart."""
    sampled = members[:: CROWDED // 2] >> _HALF
    keys = np.unique(sampled[1:][sampled[1:] == sampled[:-1]]) << _HALF
    starts, stops = members.searchsorted(keys), members.searchsorted(keys | np.uint64(0xFFFFFFFF), "right")
    crowded = stops - starts >= CROWDED
    return zip(starts[crowded].tolist(), stops[crowded].tolist(), strict=True)


@kernel
def _take_prefixes(
    firsts: I64, set_aside: int, keys: U32, offsets: I32, owners: I32, long: I64, members: Out[U64]
) -> int:
    count = 0
    for first in firsts:
        place, document = first, owners[first]
        while owners[place] == document and offsets[place] - set_aside < long[document]:
            if count == len(members):
                return 0
            members[count] = np.uint64(keys[place]) << _HALF | np.uint64(place)
            place, count = place + 1, count + 1
    return count


@kernel
def _enter(members: U64, name: int, set_aside: int, offsets: I32, owners: I32, short: I64, entries: Out[U64]) -> None:
    """Lists whose hashes collide only add candidates."""
    for at in range(len(members)):
        place = np.uint32(members[at])
        listed = mix(np.uint64(name) * GOLDEN + (members[at] >> _HALF))
        beyond = offsets[place] - set_aside >= short[owners[place]]
        entries[at] = listed << _HALF | np.uint64(beyond << 31 | owners[place])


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
