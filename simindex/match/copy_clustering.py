"""The keep rule under the copy rule: in keep order, a document that is still there is kept, and drops its copies.

Only pairs that reach the least Jaccard count. Documents that were kept although they are that near to another
are then found by the plain keep rule, run on what is left.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simindex.match.clustering import Allocate, Contest, cluster_by_distance, cluster_by_jaccard
from simindex.match.copy_rule import judge_pairs, judge_texts
from simindex.match.differences import RUN, Room, run_hash
from simindex.match.jaccard import chance_floor, count_members, load_set
from simindex.match.witnesses import NEEDS, WaitingLists, feature, group_feature, waiting_lists
from simindex.native.hashing import find_slot, new_set
from simindex.native.kernel import F64, I32, I64, U8, U64, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged
from simindex.native.vectors import popcount
from simindex.text.terms import Terms, read_terms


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
    kept_for, near = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    jaccards, reasons = np.zeros(count), np.zeros(count, np.uint8)
    if not count:
        return CopyVerdicts(kept_for, near, jaccards, reasons, 0)
    terms = read_terms(texts, section_ends, allocate)
    least = np.full(count, threshold) if codes is None else chance_floor(contest.sizes)
    comparisons = _drop_copies(contest, terms, least, codes, distance, allocate, kept_for, jaccards)

    left = _left_in_company(contest.groups, kept_for)
    if len(left):
        rest = _part_of(contest, left)
        if codes is None:
            similar = cluster_by_jaccard(rest, threshold, allocate)
        else:
            similar = cluster_by_distance(rest, codes[left], distance)
        found = similar.kept_for >= 0
        spared = left[found]
        near[spared], jaccards[spared] = left[similar.kept_for[found]], similar.jaccards[found]
        reasons[spared] = judge_pairs(terms, spared, near[spared])[:, 0]
        comparisons += similar.comparisons
    return CopyVerdicts(kept_for, near, jaccards, reasons, comparisons)


def _left_in_company(groups: I64, kept_for: I32) -> I32:
    """The documents that stay, if another of their group does too."""
    left = np.flatnonzero(kept_for < 0).astype(np.int32)
    _, group_numbers, group_sizes = np.unique(groups[left], return_inverse=True, return_counts=True)
    return left[group_sizes[group_numbers] > 1]


def _part_of(contest: Contest, documents: I32) -> Contest:
    keepers = None if contest.keepers is None else int(documents.searchsorted(contest.keepers))
    starts, sizes, groups = contest.starts[documents], contest.sizes[documents], contest.groups[documents]
    return replace(contest, starts=starts, sizes=sizes, groups=groups, keepers=keepers)


def _drop_copies(
    contest: Contest,
    terms: Terms,
    least: F64,
    codes: U64 | None,
    distance: int,
    allocate: Allocate,
    kept_for: I32,
    jaccards: F64,
) -> int:
    count = len(kept_for)
    lists = waiting_lists(terms, contest.groups, contest.keepers or 0, allocate)
    held_by, tried_by = np.full(len(lists.features), -1, np.int32), np.full(count, -1, np.int32)
    held = np.empty(2 * int(np.diff(terms.bounds[terms.first_sections]).max()) + 1, np.int32)
    flat_codes = np.empty(0, np.uint64) if codes is None else np.ascontiguousarray(codes).reshape(-1)
    nearness = (contest.shingles, contest.starts, contest.sizes, contest.groups, least, flat_codes, distance)
    scratch = (new_set(int(contest.sizes.max())), held, held_by, tried_by, np.empty(count, np.int32))
    turns = count if contest.keepers is None else contest.keepers
    arguments = (*terms, *Room.for_sections(terms.bounds), *lists, *nearness, turns, *scratch, kept_for, jaccards)
    return _take_turns(*arguments)


@inlined
def _note_if_listed(key: np.uint64, document: int, features: U64, held: I32, count: int, held_by: I32) -> int:
    slot = find_slot(features, np.uint64(len(features) - 1), key)
    if features[slot] == 0 or held_by[slot] == document:
        return count
    held[count], held_by[slot] = slot, document
    return count + 1


@inlined
def _find_held_lists(document: int, group: int, hashes: U64, lists: WaitingLists, held: I32, held_by: I32) -> int:
    """Put the slots of the features that the document holds in `held`, and count them."""
    count = _note_if_listed(group_feature(group), document, lists.features, held, signed(0), held_by)
    for at in range(len(hashes) if lists.is_filtered[document] else 0):
        count = _note_if_listed(feature(hashes[at], group), document, lists.features, held, count, held_by)
        if at + RUN <= len(hashes):
            count = _note_if_listed(
                feature(run_hash(hashes, at), group), document, lists.features, held, count, held_by
            )
    return count


@inlined
def _needs_are_met(document: int, kept: int, needs: I32, held_by: I32) -> bool:
    for at in range(NEEDS * document, NEEDS * (document + 1)):
        if needs[at] >= 0 and held_by[needs[at]] != kept:
            return False
    return True


@inlined
def _gather_candidates(
    kept: int, held: I32, lists: WaitingLists, held_by: I32, kept_for: I32, tried_by: I32, candidates: I32
) -> int:
    count = 0
    for slot in held:
        for at in range(lists.list_starts[slot], lists.list_stops[slot]):
            other = signed(lists.waiting[at])
            if other <= kept or kept_for[other] >= 0:
                # Its fate is sealed: take it off the list, so that no one passes it again.
                lists.waiting[at] = lists.waiting[lists.list_starts[slot]]
                lists.list_starts[slot] += 1
            elif _needs_are_met(other, kept, lists.needs, held_by) and tried_by[other] != kept:
                candidates[count], tried_by[other] = other, kept
                count += 1
    return count


@inlined
def _bits_apart(codes: U64, words: int, one: int, other: int) -> int:
    bits = 0
    for word in range(words):
        bits += popcount(codes[one * words + word] ^ codes[other * words + word])
    return bits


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
    features: U64,
    list_starts: Out[I64],
    list_stops: I64,
    waiting: Out[I32],
    needs: I32,
    is_filtered: Mask,
    shingles: U64,
    shingle_starts: I64,
    sizes: I64,
    groups: I64,
    least: F64,
    codes: U64,
    distance: int,
    turns: int,
    kept_shingles: Out[U64],
    held: Out[I32],
    held_by: Out[I32],
    tried_by: Out[I32],
    candidates: Out[I32],
    kept_for: Out[I32],
    jaccards: Out[F64],
) -> int:
    terms = Terms(utf8, utf8_bounds, first_sections, bounds, hashes, traits, starts, cues)
    room = Room(table, scratch, partners, ranges)
    lists = WaitingLists(features, list_starts, list_stops, waiting, needs, is_filtered)
    comparisons, words = 0, len(codes) // len(sizes)
    for kept in range(turns):
        if kept_for[kept] >= 0:
            continue
        its_hashes = hashes[bounds[first_sections[kept]] : bounds[first_sections[kept + 1]]]
        count = _find_held_lists(kept, groups[kept], its_hashes, lists, held, held_by)
        count = _gather_candidates(kept, held[:count], lists, held_by, kept_for, tried_by, candidates)
        comparisons, mask = comparisons + count, np.uint64(0)
        for other in candidates[:count]:
            threshold, total = min(least[kept], least[other]), sizes[kept] + sizes[other]
            needed = int(total * threshold / (1 + threshold))
            if groups[other] != groups[kept] or needed > min(sizes[kept], sizes[other]):
                continue
            if _bits_apart(codes, words, kept, signed(other)) > distance:
                continue
            if mask == 0:
                mask = load_set(kept_shingles, shingles[shingle_starts[kept] :][: sizes[kept]])
            its_shingles = shingles[shingle_starts[other] :][: sizes[other]]
            shared = count_members(kept_shingles, mask, its_shingles, sizes[other] - needed)
            if shared / (total - shared) >= threshold and not judge_texts(terms, signed(other), kept, room)[0]:
                kept_for[other], jaccards[other] = kept, shared / (total - shared)
    return comparisons
