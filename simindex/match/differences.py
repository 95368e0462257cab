"""What differs between two texts, read in order. A move or a swap is a difference like any other.

Runs of three terms that occur once in each text anchor the comparison, as far as they keep their order.
Between anchors, Myers' shortest edit script is followed a few edits at a time, so the work stays linear.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simindex.native.hashing import GOLDEN, clear_set, find_slot, mix, new_set
from simindex.native.kernel import I32, I64, U64, Array, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, string_array
from simindex.text.terms import read_terms

RUN = 3  # terms that must agree in a row to be more than chance
_EDITS_AT_A_TIME = 32
_DIAGONALS = 2 * _EDITS_AT_A_TIME + 3
_ABSENT, _REPEATED = -1, -2

Text = str | Sequence[str]  # one section, or several


@dataclass(frozen=True)
class Difference:
    """`text[start:end]` stands where the other text has `other[other_start:other_end]`. One may be empty."""

    start: int
    end: int
    other_start: int
    other_end: int


class Room(NamedTuple):
    """What a comparison writes to. One serves any number of them."""

    table: U64
    scratch: I32
    partners: I32  # for each term of the text, the equal one of the other that it is paired with, or -1
    ranges: I32  # four numbers for each difference: the start and stop of its terms in the text, then in the other

    @classmethod
    def for_sections(cls, bounds: I64) -> "Room":
        most = int(np.diff(bounds).max(initial=0)) + 1
        table = new_set(most)
        scratch = np.empty(2 * len(table) + 2 * most + _DIAGONALS**2, np.int32)
        return cls(table, scratch, np.empty(most, np.int32), np.empty(4 * most, np.int32))


class TextPair:
    """Two texts read as terms, with the way back to their code points."""

    def __init__(self, text: Text, other: Text) -> None:
        both = [[each] if isinstance(each, str) else list(each) or [""] for each in (text, other)]
        texts = string_array(["\n".join(sections) for sections in both])
        section_ends = Ragged.of_rows(
            [np.cumsum(Ragged.of_strings(string_array(each)).lengths + 1) - 1 for each in both]
        )
        utf8 = Ragged.of_strings(texts).values
        self._ends = np.empty(2 * len(utf8) + 1, np.int32)
        self.terms = read_terms(texts, section_ends, ends=self._ends)
        self._code_points = np.concatenate([[0], np.cumsum(utf8 & 0xC0 != 0x80)])

    def differences(self, section: int, ranges: Array) -> list[Difference]:
        """Turn ranges of terms, in the section of this number in both texts, into spans of the whole texts."""
        ranges = ranges.reshape(-1, 4)
        spans = np.hstack([self._spans(0, section, ranges[:, :2]), self._spans(1, section, ranges[:, 2:])])
        return [Difference(*row) for row in spans.tolist()]

    def _spans(self, text: int, section: int, ranges: Array) -> Array:
        terms = self.terms
        first_section, next_text = terms.first_sections[text : text + 2]
        section += first_section
        if section >= next_text:
            places = np.full(ranges.shape, terms.utf8_bounds[next_text])
        else:
            within = slice(*terms.bounds[section : section + 2])
            stops = np.append(0, self._ends[within])[ranges[:, 1]]
            starts = np.where(ranges[:, 0] < ranges[:, 1], np.append(terms.starts[within], 0)[ranges[:, 0]], stops)
            places = terms.utf8_bounds[section] + np.column_stack([starts, stops])
        spans: Array = self._code_points[places] - self._code_points[terms.utf8_bounds[first_section]]
        return spans


def differences(text: str, other: str) -> list[Difference]:
    """In order. What lies between them is the same but for case, punctuation and how figures are written."""
    pair = TextPair(text, other)
    hashes, bounds = pair.terms.hashes, pair.terms.bounds
    room = Room.for_sections(bounds)
    count = _compare(hashes[: bounds[1]], hashes[bounds[1] : bounds[2]], *room)
    return pair.differences(0, room.ranges[: 4 * count])


@inlined
def run_hash(hashes: U64, at: int) -> np.uint64:
    return mix((hashes[at] * GOLDEN + hashes[at + 1]) * GOLDEN + hashes[at + 2]) | np.uint64(1 << 63)


@inlined
def _pair_equal_ends(text: U64, other: U64, partners: I32, offset: int) -> tuple[int, int]:
    """Pair the terms with which both start, then those with which both end, and count each."""
    most, head, tail = min(len(text), len(other)), 0, 0
    while head < most and text[head] == other[head]:
        partners[head] = offset + head
        head += 1
    while head + tail < most and text[len(text) - 1 - tail] == other[len(other) - 1 - tail]:
        partners[len(text) - 1 - tail] = offset + len(other) - 1 - tail
        tail += 1
    return head, tail


@inlined
def _pair_unique_runs(text: U64, other: U64, partners: I32, table: U64, scratch: I32) -> None:
    """Pair the last terms of the runs that each has once."""
    mask = clear_set(table, len(text))
    in_text, in_other = scratch[: len(table)], scratch[len(table) :]
    for at in range(RUN - 1, len(text)):
        run = run_hash(text, at - RUN + 1)
        slot = find_slot(table, mask, run)
        in_text[slot], in_other[slot] = at if table[slot] == 0 else _REPEATED, _ABSENT
        table[slot] = run
    for at in range(RUN - 1, len(other)):
        slot = find_slot(table, mask, run_hash(other, at - RUN + 1))
        if table[slot] != 0 and in_text[slot] != _REPEATED:
            partners[in_text[slot]] = at if in_other[slot] == _ABSENT else -1
            in_other[slot] = at


@inlined
def _longest_rising_chain(partners: I32, earlier: I32, chain_ends: I32) -> int:
    """The last paired term of the longest chain that is in order in both texts. `earlier` leads back through it."""
    longest = 0
    for at in range(len(partners)):
        if partners[at] < 0:
            continue
        low, high = 0, longest
        if longest and partners[chain_ends[longest - 1]] < partners[at]:
            low = longest
        while low < high:
            middle = (low + high) // 2
            if partners[chain_ends[middle]] < partners[at]:
                low = middle + 1
            else:
                high = middle
        earlier[at], chain_ends[low] = chain_ends[low - 1] if low else -1, at
        longest = max(longest, low + 1)
    return signed(chain_ends[longest - 1]) if longest else -1


@inlined
def _last_edit(reached: I32, edits: int, diagonal: int, size: int, other_size: int) -> tuple[int, int]:
    """Where in the text the best path stands after its last edit (-1 if there is none), and its diagonal before."""
    if edits == 0:
        return 0, 0
    cell = (edits - 1) * _DIAGONALS + _DIAGONALS // 2 + diagonal
    by_insertion = signed(reached[cell + 1]) if diagonal < edits - 1 else -1
    by_deletion = signed(reached[cell - 1]) if diagonal > 1 - edits else -1
    by_insertion = by_insertion if by_insertion - diagonal <= other_size else -1
    # A tie goes to the path that strayed less, which shows a swap as two replacements.
    if 0 <= by_deletion < size and by_deletion + (diagonal > 0) >= by_insertion:
        return by_deletion + 1, diagonal - 1
    return by_insertion, diagonal + 1


@inlined
def _follow_fewest_edits(text: U64, other: U64, partners: I32, offset: int, reached: I32) -> tuple[int, int]:
    """Pair terms along the path that gets furthest with a few edits. Returns how far that is in each text."""
    size, other_size = len(text), len(other)
    furthest = best_edits = best_diagonal = -1
    for edits in range(_EDITS_AT_A_TIME + 1):
        for diagonal in range(-edits, edits + 1, 2):
            at = _last_edit(reached, edits, diagonal, size, other_size)[0]
            while 0 <= at < size and at - diagonal < other_size and text[at] == other[at - diagonal]:
                at += 1
            reached[edits * _DIAGONALS + _DIAGONALS // 2 + diagonal] = at
            gone = 2 * at - diagonal
            # Of equally long paths, take the one that leaves the texts' rests most alike in length.
            is_straighter = abs(size - other_size - diagonal) < abs(size - other_size - best_diagonal)
            if at >= 0 and (gone > furthest or (gone == furthest and is_straighter)):
                furthest, best_edits, best_diagonal = gone, edits, diagonal
        if furthest == size + other_size:
            break
    diagonal = best_diagonal
    for edits in range(best_edits, -1, -1):
        start, diagonal_before = _last_edit(reached, edits, diagonal, size, other_size)
        for at in range(start, reached[edits * _DIAGONALS + _DIAGONALS // 2 + diagonal]):
            partners[at] = offset + at - diagonal
        diagonal = diagonal_before
    return (furthest + best_diagonal) // 2, (furthest - best_diagonal) // 2


@inlined
def _pair_between_anchors(text: U64, other: U64, partners: I32, offset: int, scratch: I32) -> None:
    for at in range(len(partners)):
        partners[at] = -1
    head, tail = _pair_equal_ends(text, other, partners, offset)
    at, other_at, stop, other_stop = head, head, len(text) - tail, len(other) - tail
    while at < stop and other_at < other_stop:
        gone, other_gone = _follow_fewest_edits(
            text[at:stop], other[other_at:other_stop], partners[at:], offset + other_at, scratch
        )
        at, other_at = at + gone, other_at + other_gone


@inlined
def _pair_middle(text: U64, other: U64, partners: I32, offset: int, table: U64, scratch: I32) -> None:
    for at in range(len(partners)):
        partners[at] = -1
    _pair_unique_runs(text, other, partners, table, scratch)
    earlier, rest = scratch[: len(text)], scratch[len(text) :]
    anchor, stop, other_stop = _longest_rising_chain(partners, earlier, rest), len(text), len(other)
    while True:
        start, other_start = anchor + 1, partners[anchor] + 1 if anchor >= 0 else 0
        if start < stop:
            between = text[start:stop], other[other_start:other_stop]
            _pair_between_anchors(between[0], between[1], partners[start:stop], offset + other_start, rest)
        if anchor < 0:
            return
        partners[anchor] += offset
        anchor, stop, other_stop = signed(earlier[anchor]), start - 1, other_start - 1


@inlined
def _list_unpaired(partners: I32, other_size: int, ranges: I32) -> int:
    count = start = other_start = 0
    for at in range(len(partners) + 1):
        partner = partners[at] if at < len(partners) else other_size
        if partner >= 0:
            if at > start or partner > other_start:
                ranges[4 * count], ranges[4 * count + 1] = start, at
                ranges[4 * count + 2], ranges[4 * count + 3] = other_start, partner
                count += 1
            start, other_start = at + 1, partner + 1
    return count


@inlined
def compare(text: U64, other: U64, room: Room) -> int:
    """Fill the room's `partners` and `ranges`, and return the number of differences."""
    partners = room.partners[: len(text)]
    head, tail = _pair_equal_ends(text, other, partners, signed(0))
    stop, other_stop = len(text) - tail, len(other) - tail
    _pair_middle(text[head:stop], other[head:other_stop], partners[head:stop], head, room.table, room.scratch)
    return _list_unpaired(partners, len(other), room.ranges)


@kernel
def _compare(text: U64, other: U64, table: Out[U64], scratch: Out[I32], partners: Out[I32], ranges: Out[I32]) -> int:
    return compare(text, other, Room(table, scratch, partners, ranges))
