"""An exact filter for the copy rule: each document waits only for those that hold one of its witnesses.

A document's witnesses are features, at least one of which any text that it is a copy of must hold. They are one
term or run that must stay, or else the runs that overlap one stretch of its body, whichever its group holds least.
What a template says is held by all and is never chosen, so chats and forms that differ in their own part never meet.
"""

from typing import NamedTuple

import numpy as np

from simindex.match.clustering import Allocate
from simindex.match.copy_rule import ENDING, PASSAGE, SHORT_SECTION, ends_body, weight
from simindex.match.differences import RUN, run_hash
from simindex.native.hashing import GOLDEN, find_slot, mix
from simindex.native.kernel import I32, I64, U32, U64, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import bounds_of
from simindex.text.terms import Terms
from simindex.text.traits import FIGURE, FRAME, HAN, INSTRUCTION, NAME, QUOTED, VERBATIM

NEEDS = 4  # features that a document needs all of; checking them is much cheaper than a comparison
_MOST_WITNESSES = PASSAGE + RUN - 1  # a Han character weighs 1
_SMALL_GROUP = 12  # comparing all its pairs is cheaper than choosing
_NO_HOLDERS_KNOWN = 1 << 62


class WaitingLists(NamedTuple):
    """A list for each feature in `features`, an open-addressed set. It is known by its slot there."""

    features: U64
    list_starts: I64
    list_stops: I64
    waiting: I32  # the lists' documents
    needs: I32  # `NEEDS` slots for each document, or -1
    is_filtered: Mask  # False for a document of a small group: those wait on one list, of `group_feature`


def waiting_lists(terms: Terms, groups: I64, first_waiting: int, allocate: Allocate) -> WaitingLists:
    """List the documents from `first_waiting` on under their witnesses."""
    _, group_numbers, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)
    is_filtered = group_sizes[group_numbers] > _SMALL_GROUP
    witnesses, needs = _rarest_features(terms, groups, is_filtered, first_waiting, allocate)
    slots = 1 << (2 * int(np.count_nonzero(witnesses) + np.count_nonzero(needs))).bit_length()
    features = allocate(slots, np.uint64)
    witness_slots, need_slots = allocate(len(witnesses), np.int32), allocate(len(needs), np.int32)
    _enter(witnesses, features, witness_slots)
    _enter(needs, features, need_slots)
    listed = np.flatnonzero(witness_slots >= 0)
    entries = np.sort(witness_slots[listed].astype(np.int64) << 32 | listed // _MOST_WITNESSES)
    bounds = bounds_of(np.bincount(entries >> 32, minlength=slots))
    return WaitingLists(features, bounds[:-1].copy(), bounds[1:], entries.astype(np.int32), need_slots, is_filtered)


def _rarest_features(
    terms: Terms, groups: I64, is_filtered: Mask, first_waiting: int, allocate: Allocate
) -> tuple[U64, U64]:
    """Each document's witnesses and needs, in rows that are filled up with zeros."""
    text_bounds = terms.bounds[terms.first_sections]
    sizes = np.diff(text_bounds)
    # Counts that share a slot only make a choice less good.
    counts = allocate(1 << min(int(2 * sizes[is_filtered].sum()).bit_length(), 24), np.uint32)
    _count(terms.hashes, text_bounds, groups, is_filtered, counts)
    witnesses, needs = allocate(_MOST_WITNESSES * len(groups), np.uint64), allocate(NEEDS * len(groups), np.uint64)
    holders_before, need_holders = np.zeros(int(sizes.max()) + 1, np.int64), np.empty(NEEDS, np.int64)
    described = (terms.first_sections, terms.bounds, terms.hashes, terms.traits)
    _choose(*described, groups, is_filtered, first_waiting, counts, holders_before, need_holders, witnesses, needs)
    return witnesses, needs


@inlined
def group_feature(group: int) -> np.uint64:
    return mix(np.uint64(group) + GOLDEN)


@inlined
def feature(value: np.uint64, group: int) -> np.uint64:
    """Of a term or a run. Never 0, which is an empty slot."""
    return mix(value + np.uint64(group) * GOLDEN) | np.uint64(1 << 63)


@inlined
def _slots(counts: U32, key: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Two, or a rare feature that shared its slot with one of a template would pass for common."""
    mask = np.uint64(len(counts) - 1)
    return key & mask, key >> np.uint64(32) & mask


@inlined
def _add_holder(counts: U32, key: np.uint64) -> None:
    slot, other_slot = _slots(counts, key)
    counts[slot] += 1
    counts[other_slot] += 1


@inlined
def _other_holders(counts: U32, key: np.uint64) -> int:
    slot, other_slot = _slots(counts, key)
    return signed(min(counts[slot], counts[other_slot])) - 1


@kernel
def _count(hashes: U64, text_bounds: I64, groups: I64, is_filtered: Mask, counts: Out[U32]) -> None:
    for document in range(len(groups)):
        if is_filtered[document]:
            for at in range(text_bounds[document], text_bounds[document + 1]):
                _add_holder(counts, feature(hashes[at], groups[document]))
            for at in range(text_bounds[document], text_bounds[document + 1] - RUN + 1):
                _add_holder(counts, feature(run_hash(hashes, at), groups[document]))


@inlined
def _note_need(key: np.uint64, holders: int, needs: U64, need_holders: I64) -> None:
    """Keep the rarest distinct ones, rarest first."""
    if holders >= need_holders[NEEDS - 1]:
        return
    for at in range(NEEDS):
        if needs[at] == key:
            return
    at = NEEDS - 1
    while at > 0 and holders < need_holders[at - 1]:
        needs[at], need_holders[at] = needs[at - 1], need_holders[at - 1]
        at -= 1
    needs[at], need_holders[at] = key, holders


@inlined
def _note_needs(hashes: U64, traits: I32, group: int, counts: U32, needs: U64, need_holders: I64) -> None:
    for at in range(len(hashes)):
        is_short_han = len(hashes) < SHORT_SECTION and traits[at] & (HAN | FRAME | INSTRUCTION | QUOTED) == HAN
        if traits[at] & (FIGURE | NAME | VERBATIM) or is_short_han:
            key = feature(hashes[at], group)
            _note_need(key, _other_holders(counts, key), needs, need_holders)
        if at + RUN <= len(hashes) and traits[at] & traits[at + 1] & traits[at + 2] & VERBATIM:
            key = feature(run_hash(hashes, at), group)
            _note_need(key, _other_holders(counts, key), needs, need_holders)


@inlined
def _rarest_stretch(hashes: U64, traits: I32, group: int, counts: U32, holders_before: I64) -> tuple[int, int, int]:
    """How often others hold the runs that overlap it, and the range of those runs."""
    runs = max(len(hashes) - RUN + 1, 0)
    for at in range(runs):
        holders_before[at + 1] = holders_before[at] + _other_holders(counts, feature(run_hash(hashes, at), group))
    fewest, best_start, best_stop, body, first, total = _NO_HOLDERS_KNOWN, 0, 0, 0, 0, 0
    for at in range(len(hashes)):
        total += weight(traits[at])
        if traits[at] & FRAME:
            body, first, total = at + 1, at + 1, 0
            continue
        while total - weight(traits[first]) >= PASSAGE:
            first, total = first + 1, total - weight(traits[first])
        is_ending = at + 1 - body >= ENDING and ends_body(traits, at)
        if is_ending or total >= PASSAGE:
            start, stop = max((at + 1 - ENDING if is_ending else first) - (RUN - 1), 0), min(at + 1, runs)
            if holders_before[stop] - holders_before[start] < fewest:
                fewest, best_start, best_stop = holders_before[stop] - holders_before[start], start, stop
    return fewest, best_start, best_stop


@kernel
def _choose(
    first_sections: I64,
    bounds: I64,
    hashes: U64,
    traits: I32,
    groups: I64,
    is_filtered: Mask,
    first_waiting: int,
    counts: U32,
    holders_before: Out[I64],
    need_holders: Out[I64],
    witnesses: Out[U64],
    needs: Out[U64],
) -> None:
    for document in range(first_waiting, len(groups)):
        group, row, its_needs = groups[document], _MOST_WITNESSES * document, needs[NEEDS * document :]
        witnesses[row] = group_feature(group)
        if not is_filtered[document]:
            continue
        for at in range(NEEDS):
            need_holders[at] = _NO_HOLDERS_KNOWN
        fewest, first_run, stop_run = _NO_HOLDERS_KNOWN, 0, 0
        for section in range(first_sections[document], first_sections[document + 1]):
            start, stop = bounds[section], bounds[section + 1]
            _note_needs(hashes[start:stop], traits[start:stop], group, counts, its_needs, need_holders)
            holders, first, last = _rarest_stretch(
                hashes[start:stop], traits[start:stop], group, counts, holders_before
            )
            if holders < fewest:
                fewest, first_run, stop_run = holders, start + first, start + last
        if fewest < need_holders[0]:
            for at in range(first_run, stop_run):
                witnesses[row + at - first_run] = feature(run_hash(hashes, at), group)
        elif its_needs[0]:
            witnesses[row] = its_needs[0]


@kernel
def _enter(keys: U64, features: Out[U64], slots: Out[I32]) -> None:
    for at in range(len(keys)):
        slots[at] = -1
        if keys[at]:
            slot = find_slot(features, np.uint64(len(features) - 1), keys[at])
            features[slot], slots[at] = keys[at], slot
