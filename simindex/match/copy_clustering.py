"""The keep rule under the copy rule: in keep order, a document goes for the first kept one that it is a copy of.

In a small group it is compared with all. In a large one, each shingle lists the first few kept documents that hold it,
and a document is compared with those on its shingles' lists. A template's lists are soon full, so a million chats
under one prompt cost a few comparisons each. A copy is still found, by any shingle of the part that tells its original
from the others, or else by its whole body.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simindex.match.clustering import Contest
from simindex.match.copy_rule import judge_texts
from simindex.match.differences import Room
from simindex.match.jaccard import chance_floor, count_members, load_set
from simindex.native.hashing import GOLDEN, clear_set, find_slot, mix, new_set
from simindex.native.kernel import F64, I32, I64, U8, U64, Allocate, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, run_bounds, spread
from simindex.native.vectors import popcount
from simindex.text.terms import Terms, read_terms
from simindex.text.traits import FRAME

SMALL_GROUP = 128  # documents
HOLDERS = 4  # on a shingle's list
_HUGE_GROUP = 1 << 20  # shingles
_SAMPLING = np.uint64(256)


@dataclass(frozen=True)
class CopyVerdicts:
    """For each document. At most one of `kept_for` and `near` names another; the other is -1."""

    kept_for: I32
    near: I32  # for one that stays, the document for which similarity alone would drop it
    jaccards: F64  # with the one named
    reasons: U8  # the `Reason` that it is no copy of its near match
    comparisons: int


def cluster_copies(
    contest: Contest,
    texts: Any,
    section_ends: Ragged,
    *,
    threshold: float,
    allocate: Allocate,
    codes: U64 | None = None,
    distance: int = 0,
) -> CopyVerdicts:
    """Take the contest's texts as an Arrow `large_string` array, and the byte at which each section ends in its text.

    With `codes`, a row for each text, pairs are bounded by `distance` and the chance floor in place of `threshold`.
    """
    count = len(texts)
    verdicts = np.full(count, -1, np.int32), np.full(count, -1, np.int32), np.zeros(count), np.zeros(count, np.uint8)
    if not count:
        return CopyVerdicts(*verdicts, 0)
    terms = read_terms(texts, section_ends, allocate)
    least = np.full(count, threshold) if codes is None else chance_floor(contest.sizes)
    flat_codes = np.empty(0, np.uint64) if codes is None else np.ascontiguousarray(codes).reshape(-1)
    by_group = np.argsort(contest.groups, kind="stable")
    group_bounds = run_bounds(contest.groups[by_group])
    group_keys = _most_keys(contest, by_group, group_bounds)
    lists = _Lists.with_room(int(group_keys.max()), int(contest.sizes.sum()) + count, allocate)
    nearness = (contest.shingles, contest.starts, contest.sizes, least, float(least.min()), flat_codes, distance)
    turns = (by_group, group_bounds, group_keys, contest.keepers.first, contest.turns)
    scratch = (new_set(int(contest.sizes.max())), np.zeros(count, np.int32), np.empty(count + 1, np.int32))
    arguments = (*terms, *Room.for_sections(terms.bounds), *lists, *nearness, *turns, *scratch, *verdicts)
    comparisons = _take_turns(*arguments)
    return CopyVerdicts(*verdicts, comparisons)


def _most_keys(contest: Contest, by_group: I64, group_bounds: I64) -> I64:
    """A bound on each large group's distinct keys. A huge group mostly repeats itself, so there a sample is counted."""
    most: I64 = np.add.reduceat(contest.sizes[by_group] + 1, group_bounds[:-1])
    most[np.diff(group_bounds) <= SMALL_GROUP] = 0
    for group in np.flatnonzero(most > _HUGE_GROUP).tolist():
        members, sample = by_group[group_bounds[group] : group_bounds[group + 1]], []
        for some in np.array_split(members, most[group] // _HUGE_GROUP):
            shingles = contest.shingles[spread(contest.starts[some], contest.sizes[some])]
            sample.append(shingles[shingles * GOLDEN < ~np.uint64(0) // _SAMPLING])
        most[group] = min(most[group], (len(np.unique(np.concatenate(sample))) + 64) * int(_SAMPLING) + len(members))
    return most


class _Lists(NamedTuple):
    """Linked lists of kept documents, one for each key of an open-addressed set. Neighbouring keys often share one."""

    keys: U64
    heads: I64  # for each slot, its list's last entry times 16, plus its length
    entries: I64  # the entry before, times 2**31, plus the document

    @classmethod
    def with_room(cls, keys: int, entries: int, allocate: Allocate) -> "_Lists":
        slots = max(1 << 15, 1 << (2 * keys).bit_length())
        entries = min(entries, 2 * HOLDERS * keys)
        return cls(allocate(slots, np.uint64), allocate(slots, np.int64), allocate(entries, np.int64))


@inlined
def _body_key(terms: Terms, document: int) -> np.uint64:
    key = GOLDEN
    for at in range(terms.bounds[terms.first_sections[document]], terms.bounds[terms.first_sections[document + 1]]):
        if not terms.traits[at] & FRAME:
            key = key * GOLDEN + terms.hashes[at]
    return mix(key)


@inlined
def _enter(lists: _Lists, mask: np.uint64, shingles: U64, body: np.uint64, document: int, used: int) -> int:
    extended = -1
    for at in range(len(shingles) + 1):
        key = shingles[at] if at < len(shingles) else body
        slot = find_slot(lists.keys, mask, key)
        head = lists.heads[slot] if lists.keys[slot] else 0
        if head & 15 < HOLDERS:
            if head != extended:
                lists.entries[used], used, extended = head >> 4 << 31 | document, used + 1, head
            lists.keys[slot], lists.heads[slot] = key, used - 1 << 4 | (head & 15) + 1
    return used


@inlined
def _gather(
    lists: _Lists, mask: np.uint64, shingles: U64, body: np.uint64, least: float, votes: I32, found: I32
) -> int:
    """Put those on the keys' lists that may share `least` of the shingles into `found`, and count them."""
    met = full_lists = count = walked = 0
    for at in range(len(shingles) + 1):
        slot = find_slot(lists.keys, mask, shingles[at] if at < len(shingles) else body)
        head = lists.heads[slot] if lists.keys[slot] else 0
        entry, full_lists = head >> 4, full_lists + (head & 15 == HOLDERS)
        if head == walked and head & 15 == HOLDERS:  # a full list counts for everyone anyway
            continue
        walked = head
        for _ in range(head & 15):
            entry, holder = lists.entries[entry] >> 31, lists.entries[entry] & (1 << 31) - 1
            found[met], met = holder, met + (votes[holder] == 0)
            votes[holder] += 1
    for at in range(met):
        holder = signed(found[at])
        if votes[holder] + full_lists >= int(least * len(shingles)):
            place, count = count, count + 1
            while place and found[place - 1] > holder:  # into keep order
                found[place], place = found[place - 1], place - 1
            found[place] = holder
        votes[holder] = 0
    return count


@inlined
def _bits_apart(codes: U64, words: int, one: int, other: int) -> int:
    bits = 0
    for word in range(words):
        bits += popcount(codes[one * words + word] ^ codes[other * words + word])
    return bits


@inlined
def _jaccard(table: U64, mask: np.uint64, size: int, other: U64, threshold: float) -> float:
    """Of the set in the table and another; or 0 if that is below the threshold."""
    total = size + len(other)
    needed = int(total * threshold / (1 + threshold))
    shared = count_members(table, mask, other, len(other) - needed) if needed <= min(size, len(other)) else 0
    return shared / (total - shared) if shared / max(total - shared, 1) >= threshold else 0.0


@kernel
def _take_turns(
    utf8: U8,
    utf8_bounds: I64,
    first_sections: I64,
    bounds: I64,
    hashes: U64,
    traits: I32,
    starts: I32,
    cues: U64,
    table: Out[U64],
    scratch: Out[I32],
    partners: Out[I32],
    ranges: Out[I32],
    keys: Out[U64],
    heads: Out[I64],
    entries: Out[I64],
    shingles: U64,
    shingle_starts: I64,
    sizes: I64,
    least: F64,
    lowest: float,
    codes: U64,
    distance: int,
    by_group: I64,
    group_bounds: I64,
    group_keys: I64,
    keepers: int,
    turns: int,
    own_set: Out[U64],
    votes: Out[I32],
    candidates: Out[I32],
    kept_for: Out[I32],
    near: Out[I32],
    jaccards: Out[F64],
    reasons: Out[U8],
) -> int:
    terms = Terms(utf8, utf8_bounds, first_sections, bounds, hashes, traits, starts, cues)
    room, lists, comparisons = Room(table, scratch, partners, ranges), _Lists(keys, heads, entries), 0
    for group in range(len(group_keys)):
        members, is_large = by_group[group_bounds[group] : group_bounds[group + 1]], group_keys[group] > 0
        mask, used, count = clear_set(keys, group_keys[group]), signed(0), signed(0)
        for document in members:
            own = shingles[shingle_starts[document] :][: sizes[document]]
            body = _body_key(terms, document) if is_large else GOLDEN
            if is_large and document >= keepers:
                count = _gather(lists, mask, own, body, lowest, votes, candidates)
            rivals = candidates[: count if document >= keepers else 0]
            own_mask = load_set(own_set, own) if len(rivals) else np.uint64(0)
            for kept in rivals:
                other = shingles[shingle_starts[kept] :][: sizes[kept]]
                jaccard = _jaccard(own_set, own_mask, len(own), other, min(least[kept], least[document]))
                comparisons += 1
                if not jaccard or _bits_apart(codes, len(codes) // len(sizes), signed(kept), document) > distance:
                    continue
                reason = judge_texts(terms, document, signed(kept), room)[0]
                if not reason:
                    kept_for[document], near[document], jaccards[document], reasons[document] = kept, -1, jaccard, 0
                    break
                if near[document] < 0 and near[kept] < 0:
                    near[document], jaccards[document], reasons[document] = kept, jaccard, reason
            if document >= turns or kept_for[document] >= 0:
                continue
            if is_large:
                used = _enter(lists, mask, own, body, document, used)
            else:
                candidates[count], count = document, count + 1
    return comparisons
