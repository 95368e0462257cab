"""Shingles that the same documents hold, taken together as one element. A stock paragraph is then one, not forty.

Elements only serve to filter. Shingles that are taken together by chance add candidates, and lose none.
"""

from typing import NamedTuple

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I32, I64, U32, U64, Allocate, Out, inlined, kernel, signed
from simindex.native.ragged import bounds_of, slices
from simindex.native.vectors import prefetch

CROWDED = 32  # holders
_CHUNK_SHINGLES = 1 << 16
_FIRST_SLOTS = 1 << 20
_AHEAD = 24  # shingles
_FIELDS = 3  # of a slot in the table of holders
_TAG, _COUNT, _CHECKSUM = range(_FIELDS)
_RANK_OF_UNIT_COST, _RANKS_PER_DOUBLING, _LAST_RANK = 96, 6, 254
_END = (1 << 32) - 1


class Elements(NamedTuple):
    """Each document's elements by rank, which is mostly rarest first, and then an end that weighs nothing."""

    keys: U32  # a byte for the rank, then a checksum of the holders
    offsets: I32  # how many of the document's shingles come before
    owners: I32
    firsts: I64  # for each document, and then the number of elements

    @classmethod
    def undivided(cls, sizes: I64) -> "Elements":
        """One element for all shingles, which filters nothing."""
        offsets = np.column_stack([np.zeros_like(sizes), sizes]).reshape(-1).astype(np.int32)
        places = np.arange(len(offsets), dtype=np.int32)
        return cls(np.zeros(len(offsets), np.uint32), offsets, places // 2, 2 * np.arange(len(sizes) + 1))

    def weights(self, places: I64) -> I32:
        """How many shingles these elements stand for."""
        weights: I32 = np.maximum(self.offsets[places + 1] - self.offsets[places], 0)
        return weights


def elements_of(shingles: U64, starts: I64, sizes: I64, groups: I64, allocate: Allocate) -> Elements:
    holders = _holders_table(shingles, starts, sizes, groups, allocate)
    _rank_crowded(holders, len(sizes))
    bounds = bounds_of(sizes + 1)
    keys, offsets, owners = (allocate(int(bounds[-1]) + 1, kind) for kind in (np.uint32, np.int32, np.int32))
    firsts, count = np.empty(len(sizes) + 1, np.int64), 0
    for first, stop in slices(bounds, _CHUNK_SHINGLES):
        listed = np.empty(bounds[stop] - bounds[first], np.uint64)
        _list_keys(shingles, starts[first:stop], sizes[first:stop], groups[first:stop], holders, listed)
        listed.sort()
        count = _merge(listed, first, stop, sizes, count, keys, offsets, owners, firsts)
    firsts[-1], owners[count] = count, -1
    return Elements(keys, offsets, owners, firsts)


def _holders_table(shingles: U64, starts: I64, sizes: I64, groups: I64, allocate: Allocate) -> U32:
    """An open-addressed table that grows with the distinct shingles."""
    slots = min(_FIRST_SLOTS, 1 << int(sizes.sum()).bit_length())
    while not _note_holders(shingles, starts, sizes, groups, table := allocate(_FIELDS * slots, np.uint32)):
        slots *= 2
    return table


def _rank_crowded(holders: U32, documents: int) -> None:
    """Turn counts of holders into ranks. The crowded rank by what they cost for each shingle of a prefix.

    A heavy element covers more of the prefix, and its list can be split, unless nearly all documents hold it. So
    stock paragraphs come before the seams between them, and a template comes last.
    """
    ranks, checksums = holders[_COUNT::_FIELDS], holders[_CHECKSUM::_FIELDS]
    crowded = np.flatnonzero(ranks >= CROWDED)
    _, elements, weights = np.unique(checksums[crowded], return_inverse=True, return_counts=True)
    counts, weights = ranks[crowded], weights[elements]
    costs = counts / weights / np.minimum(weights, documents / counts)
    ranks[crowded] = np.clip(_RANK_OF_UNIT_COST + _RANKS_PER_DOUBLING * np.log2(costs), CROWDED, _LAST_RANK)


@inlined
def note_elements(document: int, keys: U32, firsts: I64, held_by: I32) -> None:
    """The length of `held_by` is a power of two."""
    for key in keys[firsts[document] : firsts[document + 1] - 1]:
        held_by[key & np.uint32(len(held_by) - 1)] = document


@inlined
def may_share(noted: int, other: int, needed: int, keys: U32, offsets: I32, firsts: I64, held_by: I32) -> bool:
    """False if the elements alone show that the two documents share fewer than `needed` shingles."""
    end = firsts[other + 1] - 1
    most = signed(offsets[end])
    for place in range(firsts[other], end):
        weight = offsets[np.uintp(place + 1)] - offsets[np.uintp(place)]
        most -= weight * (held_by[keys[np.uintp(place)] & np.uint32(len(held_by) - 1)] != noted)
        if most < needed:
            return False
    return True


@inlined
def _slot(table: U32, shingles: U64, place: int, group: int) -> tuple[int, np.uint32]:
    """Where a shingle's fields are or belong, and the tag by which it is known there. A group meets no other."""
    mask, salt = np.uint64(len(table) // _FIELDS - 1), np.uint64(group) * GOLDEN
    prefetch(table, _FIELDS * signed((shingles[min(place + _AHEAD, len(shingles) - 1)] + salt) & mask))
    value = shingles[place] + salt
    slot, tag = value & mask, np.uint32(value >> np.uint64(32))
    while table[_FIELDS * signed(slot) + _TAG] != tag and table[_FIELDS * signed(slot) + _COUNT]:
        slot = (slot + np.uint64(1)) & mask
    return _FIELDS * signed(slot), tag


@kernel
def _note_holders(shingles: U64, starts: I64, sizes: I64, groups: I64, table: Out[U32]) -> bool:
    """False if the table is too small."""
    room = len(table) // _FIELDS * 3 // 4
    for document in range(len(starts)):
        holder = np.uint32(mix(np.uint64(document) + GOLDEN))
        for place in range(starts[document], starts[document] + sizes[document]):
            at, tag = _slot(table, shingles, place, groups[document])
            room -= table[at + _COUNT] == 0
            if room < 0:
                return False
            table[at + _TAG] = tag
            table[at + _COUNT] += 1
            table[at + _CHECKSUM] += holder
    return True


@kernel
def _list_keys(shingles: U64, starts: I64, sizes: I64, groups: I64, holders: U32, listed: Out[U64]) -> None:
    """document << 32 | key, for each shingle and each end."""
    done = 0
    for document in range(len(starts)):
        for place in range(starts[document], starts[document] + sizes[document]):
            at, _ = _slot(holders, shingles, place, groups[document])
            listed[done] = document << 32 | signed(holders[at + _COUNT]) << 24 | signed(holders[at + _CHECKSUM]) >> 8
            done += 1
        listed[done] = document << 32 | _END
        done += 1


@kernel
def _merge(
    listed: U64,
    first: int,
    stop: int,
    sizes: I64,
    count: int,
    keys: Out[U32],
    offsets: Out[I32],
    owners: Out[I32],
    firsts: Out[I64],
) -> int:
    at = 0
    for document in range(first, stop):
        firsts[document] = count
        for offset in range(sizes[document] + 1):
            if offset == 0 or listed[at] != listed[at - 1]:
                keys[count], offsets[count], owners[count] = listed[at], offset, document
                count += 1
            at += 1
    return count
