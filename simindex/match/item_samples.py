"""Which items a host may hold. An item is known by a few shingles, spread evenly; a host looks up all of its."""

from typing import Any, NamedTuple

import numpy as np

from simindex.match.items import SHORTEST_ITEM, Items
from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I32, I64, U64, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, distinct, spread
from simindex.native.vectors import popcount, prefetch
from simindex.text.shingles import hash_run

_SAMPLES, _MOST_SAMPLES = 32, 64  # of an item; the latter for a share under a half
_SURVIVING = 0.22  # of the samples in the matched part: edits all over leave under half, and chance may halve that
_FEWEST_VOTES = 3
_CROWD = 64  # items with one sample
_SLACK = 64  # tokens
_LONG_GAP = 7  # samples in a row; edits seldom cost as many, and a missing part does
_CACHED_WORDS, _AHEAD = 1 << 17, 16


class Samples(NamedTuple):
    """`keys` item by item; and for each item how many it has, its tokens, whether it is exact, and its document."""

    keys: U64
    counts: I32
    lengths: I32
    exact: Mask
    documents: I32

    @classmethod
    def of(cls, items: Items, share: float) -> "Samples":
        most, lengths = _SAMPLES if share >= 0.5 else _MOST_SAMPLES, np.diff(items.bounds).astype(np.int32)
        keys, counts = np.empty(int(lengths.clip(max=most).sum()), np.uint64), np.empty(len(lengths), np.int32)
        room = np.empty(lengths.max(initial=0), np.uint64)
        _sample(items.tokens, items.telling, items.bounds, most, room, keys, counts)
        return cls(keys[: counts.sum()], counts, lengths, items.exact, items.documents.astype(np.int32))


class SampleTable(NamedTuple):
    """Sorted `keys`, each with its item times 64 plus its number there.

    `likely` has a bit for each key, and `directory` the first key that belongs to each of its words.
    """

    likely: U64
    directory: I64
    keys: U64
    entries: I64
    listed: U64  # for each item, a bit for each of its samples that is in the table
    needed: I32  # how many of them a host must have
    missable: I32  # and how many it may lack in long gaps
    lengths: I32
    documents: I32

    @classmethod
    def of(cls, samples: Samples, share: float, most_crowded: float) -> "SampleTable":
        """Samples that a crowd of items has are left out, unless they are more than `most_crowded` of an item's."""
        order, counts = np.argsort(samples.keys), samples.counts
        keys, entries = samples.keys[order], spread(np.arange(len(counts)) * _MOST_SAMPLES, counts)[order]
        del order
        in_crowds = _in_crowds(keys)
        crowded = np.bincount(entries[in_crowds] // _MOST_SAMPLES, minlength=len(counts))
        crowded[(crowded > most_crowded * counts) | (crowded == counts)] = 0
        left_out = in_crowds[crowded[entries[in_crowds] // _MOST_SAMPLES] > 0]
        keys, entries = np.delete(keys, left_out), np.delete(entries, left_out)

        left, matched = counts - crowded, np.maximum(share * counts - crowded, 0)
        needed = np.clip(np.maximum(np.ceil(matched * _SURVIVING), np.minimum(_FEWEST_VOTES, matched / 2)), 1, left)
        bounds = np.where(samples.exact, left, needed).astype(np.int32), ((1 - share) * counts).astype(np.int32)
        return cls(*_listing(keys, entries, len(counts)), *bounds, samples.lengths, samples.documents)

    def without(self, is_gone: Mask) -> "SampleTable":
        stays = ~is_gone[self.entries // _MOST_SAMPLES]
        listing = _listing(self.keys[stays], self.entries[stays], len(is_gone))
        return SampleTable(*listing, self.needed, self.missable, self.lengths, self.documents)


def _in_crowds(keys: U64) -> I64:
    """The positions of the sorted keys that many share."""
    firsts = np.flatnonzero(keys[_CROWD:] == keys[:-_CROWD])
    crowds = distinct(keys[firsts])
    starts = keys.searchsorted(crowds)
    return spread(starts, keys.searchsorted(crowds, "right") - starts)


def _listing(keys: U64, entries: I64, items: int) -> tuple[U64, I64, U64, I64, U64]:
    words = 1 << min(len(keys), (1 << 16) + len(keys) // 6).bit_length()
    likely, directory, listed = np.zeros(words, np.uint64), np.zeros(words, np.int64), np.zeros(items, np.uint64)
    _list(keys, entries, likely, directory, listed)
    return likely, directory, keys, entries, listed


class Proposals(NamedTuple):
    """Pairs of an item and a host's row; and the rows of the hosts that have too many to list."""

    items: I64
    hosts: I64
    crowded: I64


class Voting:
    """A host is proposed for an item if it has enough of its samples close together, and a lower rank."""

    def __init__(self, table: SampleTable, item_ranks: I32) -> None:
        self.table, self._item_ranks, self._clock = table, item_ranks, 1
        self._votes, self._last_votes = np.zeros(len(table.needed), np.uint64), np.zeros(len(table.needed), np.int64)
        self._pairs = np.empty(len(table.needed) + (1 << 16), np.int64)

    @classmethod
    def unranked(cls, table: SampleTable) -> "Voting":
        return cls(table, np.ones(len(table.needed), np.int32))

    def propose(self, hosts: Ragged, host_ranks: I32 | None = None, most: int = 1 << 40) -> Proposals:
        """A host with more than `most` items is only named as crowded."""
        host_ranks = np.zeros(len(hosts), np.int32) if host_ranks is None else host_ranks
        found, is_crowded = [np.empty(0, np.int64)], np.zeros(len(hosts), np.bool_)
        progress = np.array([0, self._clock])  # the next host, and the clock
        state = (self._votes, self._last_votes, progress, is_crowded, self._pairs)
        arguments: Any = (hosts.values, hosts.bounds, host_ranks, *self.table[:-1], self._item_ranks, most, *state)
        while progress[0] < len(hosts):
            count = _vote(*arguments)
            found.append(self._pairs[:count].copy())
        self._clock, pairs = int(progress[1]), np.sort(np.concatenate(found))
        return Proposals(pairs >> 32, pairs & 0xFFFFFFFF, np.flatnonzero(is_crowded))


@inlined
def _size(tokens: U64, at: int) -> int:
    """Three words say as much as four characters."""
    return 3 + signed(tokens[np.uintp(at)] & np.uint64(1))


@inlined
def _key(tokens: U64, at: int) -> np.uint64:
    place, last = np.uintp(at), np.uintp(min(at + _size(tokens, at), len(tokens)) - 1)
    pair = tokens[place] * GOLDEN + tokens[place + np.uintp(1)]
    key: np.uint64 = ((pair * GOLDEN + tokens[place + np.uintp(2)]) * GOLDEN + tokens[last]) * GOLDEN
    return key


@inlined
def _word_and_bit(key: np.uint64, words: int) -> tuple[np.uint64, np.uint64]:
    return (key >> np.uint64(32)) * np.uint64(words) >> np.uint64(32), np.uint64(1) << (
        key >> np.uint64(26) & np.uint64(63)
    )


@inlined
def _in_long_gaps(lacking: np.uint64) -> int:
    """How many samples open such a gap."""
    opening = lacking
    for shift in range(1, _LONG_GAP):
        opening &= lacking >> np.uint64(shift)
    return signed(popcount(opening))


@kernel
def _list(keys: U64, entries: I64, likely: Out[U64], directory: Out[I64], listed: Out[U64]) -> None:
    for at in range(len(keys) - 1, -1, -1):
        word, bit = _word_and_bit(keys[at], len(likely))
        likely[word], directory[word] = likely[word] | bit, at
        listed[entries[at] // _MOST_SAMPLES] |= np.uint64(1) << np.uint64(entries[at] % _MOST_SAMPLES)


@kernel
def _sample(
    tokens: U64, telling: Mask, bounds: I64, most: int, room: Out[U64], keys: Out[U64], counts: Out[I32]
) -> None:
    done = 0
    for item in range(len(counts)):
        its_tokens, is_telling, count = tokens[bounds[item] : bounds[item + 1]], telling[bounds[item] :], 0
        if len(its_tokens) < SHORTEST_ITEM:
            room[0], count = hash_run(its_tokens, 0, len(its_tokens)), 1
        for telling_only in (True, False):
            for at in range(0 if count else len(its_tokens) - 2):
                last = at + _size(its_tokens, at) - 1
                if last < len(its_tokens) and not (telling_only and not (is_telling[at] and is_telling[last])):
                    room[count], count = _key(its_tokens, at), count + 1
        counts[item] = min(count, most)
        for sample in range(counts[item]):
            keys[done] = room[count * sample // counts[item]]
            for at in range(count * sample // counts[item], count * (sample + 1) // counts[item]):
                keys[done] = min(keys[done], room[at])
            done += 1


@kernel
def _vote(
    tokens: U64,
    bounds: I64,
    host_ranks: I32,
    likely: U64,
    directory: I64,
    keys: U64,
    entries: I64,
    listed: U64,
    needed: I32,
    missable: I32,
    lengths: I32,
    item_ranks: I32,
    most: int,
    votes: Out[U64],
    last_votes: Out[I64],
    progress: Out[I64],
    is_crowded: Out[Mask],
    pairs: Out[I64],
) -> int:
    """Go on from the host and the clock in `progress`, while there is room. The clock counts tokens."""
    count = 0
    while progress[0] < len(host_ranks) and count + len(needed) <= len(pairs):
        host, clock, first_pair = progress[0], progress[1], count
        its_tokens = tokens[bounds[host] : bounds[host + 1]]
        is_phrase = len(its_tokens) < SHORTEST_ITEM
        for at in range(1 if is_phrase else len(its_tokens) - 2):
            if len(likely) > _CACHED_WORDS and at + _AHEAD + 2 < len(its_tokens):
                ahead = signed(_word_and_bit(_key(its_tokens, at + _AHEAD), len(likely))[0])
                prefetch(likely, ahead)
                prefetch(directory, ahead)
            key = hash_run(its_tokens, 0, len(its_tokens)) if is_phrase else _key(its_tokens, at)
            word, bit = _word_and_bit(key, len(likely))
            if not likely[word] & bit:
                continue
            first = directory[word]
            while first < len(keys) and keys[first] < key:
                first += 1
            entry = first
            while entry < len(keys) and keys[entry] == key and not is_crowded[host]:
                item, vote = entries[entry] // _MOST_SAMPLES, np.uint64(1) << np.uint64(entries[entry] % _MOST_SAMPLES)
                if item_ranks[item] > host_ranks[host] and last_votes[item] <= clock + at:
                    goes_on = last_votes[item] >= max(clock, clock + at - lengths[item] - _SLACK)
                    votes[item], last_votes[item] = votes[item] | vote if goes_on else vote, clock + at
                    is_enough = popcount(votes[item]) >= needed[item]
                    if is_enough and _in_long_gaps(listed[item] & ~votes[item]) <= missable[item]:
                        # Its last vote is put at the host's end, so that it gets no more.
                        pairs[count], count, last_votes[item] = item << 32 | host, count + 1, clock + len(its_tokens)
                entry += 1
                is_crowded[host] = count - first_pair > most or entry - first > most * _CROWD
        count = first_pair if is_crowded[host] else count
        progress[0], progress[1] = host + 1, clock + len(its_tokens) + 1
    return count
