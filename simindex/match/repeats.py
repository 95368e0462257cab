"""What repeats: the windows of tokens that several documents hold, and where each stands first.

A place is a document's number times 2**32, plus a token's position in it. Hashes propose, and the tokens confirm.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simindex.native.hashing import GOLDEN, find_slot
from simindex.native.kernel import I32, I64, U64, Array, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, distinct
from simindex.native.vectors import prefetch
from simindex.text.shingles import window_hashes

PLACE_SHIFT = 32
POSITION = (1 << PLACE_SHIFT) - 1

_AHEAD = 12  # windows


class Excerpts(NamedTuple):
    """Rows of tokens, each of at least one window, and the place at which each starts."""

    tokens: Ragged
    places: I64


class Repeats(NamedTuple):
    """Runs of windows that start at the places from `starts` to `stops`, and stand first from `origins` on."""

    starts: I64
    stops: I64
    origins: I64

    @classmethod
    def concatenated(cls, parts: Sequence["Repeats"]) -> "Repeats":
        return cls._make(map(np.concatenate, zip(np.empty((3, 0), np.int64), *parts, strict=True)))

    @classmethod
    def joined(cls, parts: Sequence["Repeats"]) -> "Repeats":
        """In the order of their places, and each run as long as it can be."""
        runs = cls.concatenated(parts)
        runs = runs.take(np.argsort(runs.starts))
        shifts, begins = runs.origins - runs.starts, np.ones(len(runs.starts), np.bool_)
        begins[1:] = (runs.starts[1:] != runs.stops[:-1]) | (shifts[1:] != shifts[:-1])
        return cls(runs.starts[begins], runs.stops[np.roll(begins, -1)], runs.origins[begins])

    def take(self, rows: Array | slice) -> "Repeats":
        return Repeats(self.starts[rows], self.stops[rows], self.origins[rows])


def find_repeats(read: Callable[[], Iterable[Excerpts]], windows: int, size: int, least_holders: int) -> Repeats:
    """Of about so many windows of `size` tokens. `read` is called twice, and only what repeats stays in memory.

    Between two equal windows of one document, no other document may have that window.
    """
    catalogue = _Catalogue(_hashes_seen_again(read(), windows, size), size)
    sightings = [catalogue.enter(excerpts) for excerpts in read()]
    return Repeats.joined([catalogue.repeats_among(each, least_holders) for each in sightings])


def _hashes_seen_again(all_excerpts: Iterable[Excerpts], windows: int, size: int) -> U64:
    """And a few others, since a Bloom filter remembers what was seen."""
    seen, again = np.zeros(1 << (windows // 4).bit_length(), np.uint64), [np.empty(0, np.uint64)]
    for excerpts in all_excerpts:
        hashes = window_hashes(excerpts.tokens, size).values
        again.append(distinct(hashes[: _keep_seen(hashes, seen)]))
    return distinct(np.concatenate(again))


class _Entries(NamedTuple):
    """An entry is a distinct window, and goes by the offset of its first token. Neighbours share their tokens."""

    tokens: U64
    firsts: I64
    holders: I32
    last_holders: I32

    @classmethod
    def with_room(cls, room: int) -> "_Entries":
        return cls(np.zeros(room, np.uint64), np.zeros(room, np.int64), *np.zeros((2, room), np.int32))


class _Sightings(NamedTuple):
    """Runs of windows that are consecutive entries."""

    places: I64
    entries: I64
    lengths: I64


class _Catalogue:
    """The windows that have certain hashes. Of two that differ under one hash, the second is never found."""

    def __init__(self, hashes: U64, size: int) -> None:
        self._size, self._used, self._entries = size, 0, _Entries.with_room(0)
        self._hashes = np.zeros(1 << (2 * len(hashes)).bit_length(), np.uint64)
        self._entry_of = np.full(len(self._hashes), -1, np.int64)
        _fill_set(hashes, self._hashes)

    def enter(self, excerpts: Excerpts) -> _Sightings:
        tokens, hashes = excerpts.tokens, window_hashes(excerpts.tokens, self._size)
        self._make_room(int(tokens.lengths.sum()) + 1)
        seen, used = _Sightings(*np.empty((3, len(hashes.values)), np.int64)), np.array([self._used])
        windows = (tokens.values, tokens.bounds, excerpts.places, hashes.values, self._size)
        count = _enter(*windows, self._hashes, self._entry_of, *self._entries, used, *seen)
        self._used = int(used[0])
        return _Sightings(*(column[:count].copy() for column in seen))

    def repeats_among(self, seen: _Sightings, least_holders: int) -> Repeats:
        found = Repeats(*np.empty((3, int(seen.lengths.sum())), np.int64))
        count = _split_by_origin(*seen, self._entries.firsts, self._entries.holders, least_holders, *found)
        return found.take(np.arange(count))

    def _make_room(self, more: int) -> None:
        if self._used + more > len(self._entries.tokens):
            old, self._entries = self._entries, _Entries.with_room(2 * (self._used + more))
            columns: Iterable[tuple[Any, Any]] = zip(self._entries, old, strict=True)
            for column, old_column in columns:
                column[: self._used] = old_column[: self._used]


@kernel
def _keep_seen(hashes: Out[U64], seen: Out[U64]) -> int:
    count, one, six = 0, np.uint64(1), np.uint64(63)
    for at in range(len(hashes)):
        word, other, bits = hashes[at] & np.uint64(len(seen) - 1), hashes[at] * GOLDEN, np.uint64(0)
        for shift in range(40, 64, 6):
            bits |= one << (other >> np.uint64(shift) & six)
        hashes[np.uintp(count)] = hashes[at]
        count += seen[word] & bits == bits
        seen[word] |= bits
    return count


@kernel
def _fill_set(hashes: U64, table: Out[U64]) -> None:
    for value in hashes:
        table[find_slot(table, np.uint64(len(table) - 1), value)] = value


@inlined
def _are_equal(left: U64, right: U64, size: int) -> bool:
    differing = np.uint64(0)
    for at in range(size):
        differing |= left[at] ^ right[at]
    return bool(differing == 0)


@inlined
def _count_holder(entries: _Entries, entry: int, place: int) -> None:
    is_new = entries.holders[entry] == 0
    entries.firsts[entry] = place if is_new else min(entries.firsts[entry], place)
    entries.holders[entry] += is_new or entries.last_holders[entry] != place >> PLACE_SHIFT
    entries.last_holders[entry] = place >> PLACE_SHIFT


@kernel
def _enter(
    tokens: U64,
    bounds: I64,
    places: I64,
    hashes: U64,
    size: int,
    wanted: U64,
    entry_of: Out[I64],
    stored: Out[U64],
    firsts: Out[I64],
    holders: Out[I32],
    last_holders: Out[I32],
    used: Out[I64],
    seen_places: Out[I64],
    seen_entries: Out[I64],
    seen_lengths: Out[I64],
) -> int:
    entries, count, window = _Entries(stored, firsts, holders, last_holders), 0, -1
    for row in range(len(places)):
        excerpt, entry, stored_until = tokens[bounds[row] : bounds[row + 1]], -1, 0
        for at in range(len(excerpt) - size + 1):
            window += 1
            ahead = signed(hashes[min(window + _AHEAD, len(hashes) - 1)] & np.uint64(len(wanted) - 1))
            prefetch(wanted, ahead)
            prefetch(entry_of, ahead)
            if entry >= 0 and holders[entry + 1] and stored[entry + size] == excerpt[at + size - 1]:
                entry, goes_on = entry + 1, True
            else:
                before, slot = entry, find_slot(wanted, np.uint64(len(wanted) - 1), hashes[window])
                entry = entry_of[slot]
                if entry >= 0 and not _are_equal(stored[entry:], excerpt[at:], size):
                    entry = -1
                elif entry < 0 and wanted[slot]:
                    for token in range(max(at, stored_until), at + size):
                        stored[used[0]], used[0] = excerpt[token], used[0] + 1
                    entry, stored_until = used[0] - size, at + size
                    entry_of[slot] = entry
                if entry < 0:
                    continue
                goes_on = before >= 0 and entry == before + 1
            _count_holder(entries, entry, places[row] + at)
            if not goes_on:
                seen_places[count], seen_entries[count], seen_lengths[count] = places[row] + at, entry, 0
                count += 1
            seen_lengths[count - 1] += 1
    return count


@kernel
def _split_by_origin(
    places: I64,
    entries: I64,
    lengths: I64,
    firsts: I64,
    holders: I32,
    least_holders: int,
    starts: Out[I64],
    stops: Out[I64],
    origins: Out[I64],
) -> int:
    count = 0
    for run in range(len(places)):
        expected = -1
        for at in range(lengths[run]):
            entry = entries[run] + at
            if holders[entry] < least_holders:
                expected = -1
                continue
            if firsts[entry] != expected:
                starts[count], origins[count], count = places[run] + at, firsts[entry], count + 1
            stops[count - 1], expected = places[run] + at + 1, firsts[entry] + 1
    return count


def held_by_most(texts: Ragged, holders: I64, count: int, window: int, least: int) -> Repeats:
    """In memory: what over half of `count` holders have, and at least `least`. Each text has its holder, rising."""
    rows = np.flatnonzero(texts.lengths >= window)
    excerpts = Excerpts(texts.take(rows), holders[rows] << PLACE_SHIFT | texts.bounds[rows])
    return find_repeats(lambda: [excerpts], len(texts.values), window, max(least, count // 2 + 1))
