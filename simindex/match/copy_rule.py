"""The copy rule: a text is a copy of the kept one if that says all that it says. docs/dedup.md states it in words.

`match/witnesses.py` relies on three things that hold for every copy, so change the two together:

- the kept text has each of its figures and names, and each run of its verbatim terms;
- outside the frame, any `PASSAGE` terms in a row overlap a run that the kept text has too;
- so do the last `ENDING` terms of a section's body.
"""

import enum
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simindex.match.differences import RUN, Difference, Room, Text, TextPair, compare
from simindex.native.kernel import I32, I64, U8, U64, Out, inlined, kernel, signed
from simindex.text.spelling import abbreviates, is_respelled, negates
from simindex.text.terms import Section, Terms, section_of
from simindex.text.traits import (
    ALTERNATIVES_SHIFT,
    CAPITAL,
    COMMON,
    CREDIT,
    FIGURE,
    FOREIGN,
    FRAME,
    HAN,
    HEADLINE,
    INTRODUCES_QUOTE,
    NAME,
    NEGATION,
    NUMBERS,
    OPENS_SENTENCE,
    QUOTED,
    SIGN,
    UNFAMILIAR,
    VERBATIM,
)

# In terms.
PASSAGE, ENDING = 8, 4
_PHRASE = 4  # so many new terms in a row are no slip of the pen
_SHORT_SECTION = 50
_TERMS_PER_REWORDING = 16
_NEARBY, _WITHIN_SIGHT = 4, 300
_TYPOS_PER_HAN_WORD = 3


class Reason(enum.IntEnum):
    """Why a text is no copy."""

    NONE = 0
    FIGURE = 1
    NAME = 2  # or a Chinese word, since no capital tells the two apart
    NEGATION = 3
    ALTERNATIVE = 4  # an opposite, or another unit, month, colour or sign
    ORDER = 5
    PASSAGE = 6
    WORDING = 7  # where every word counts, or too much of it
    QUOTED = 8


# Kernels compile faster with plain numbers.
_NONE, _FIGURE, _NAME, _NEGATION, _ALTERNATIVE, _ORDER, _PASSAGE, _WORDING, _QUOTED = map(int, Reason)


@dataclass(frozen=True)
class Judgement:
    """`difference` is the one that decided: its first span lies in the text, and the other in the kept one."""

    reason: Reason
    difference: Difference | None

    @property
    def is_copy(self) -> bool:
        return self.reason is Reason.NONE


def judge(text: Text, kept: Text) -> Judgement:
    """Is `text` a copy of `kept`? Each is a string, or a list of sections, which count as joined by line breaks."""
    pair = TextPair(text, kept)
    reason, section, *ranges = judge_pairs(pair.terms, np.array([0], np.int32), np.array([1], np.int32))[0].tolist()
    return Judgement(Reason(reason), pair.differences(section, np.array(ranges))[0] if reason else None)


def judge_pairs(terms: Terms, texts: I32, kept: I32) -> I32:
    """A row for each pair: the reason, the section, and the deciding difference's terms in the text and the kept."""
    findings = np.zeros((len(texts), 6), np.int32)
    _judge_pairs(*terms, *Room.for_sections(terms.bounds), texts, kept, findings.reshape(-1))
    return findings


class _Change(NamedTuple):
    """A difference, in terms."""

    start: int
    stop: int
    kept_start: int
    kept_stop: int


@inlined
def _change(ranges: I32, number: int) -> _Change:
    at = 4 * number
    return _Change(signed(ranges[at]), signed(ranges[at + 1]), signed(ranges[at + 2]), signed(ranges[at + 3]))


@inlined
def _any_of(traits: I32, start: int, stop: int) -> int:
    """The traits that any of these terms has."""
    found = 0
    for at in range(max(start, 0), min(stop, len(traits))):
        found |= traits[at]
    return found


@inlined
def _holds(hashes: U64, term: np.uint64) -> bool:
    for at in range(len(hashes)):  # noqa: SIM110
        if hashes[at] == term:
            return True
    return False


@inlined
def _opens_sentence(section: Section, at: int) -> bool:
    return bool(at == len(section.traits) or section.traits[at] & (OPENS_SENTENCE | CREDIT))


@inlined
def _free_frame(text: Section, partners: I32) -> int:
    """The parts of the frame that may say anything: the credits, and a headline that is mostly another."""
    size = unpaired = at = 0
    while at < len(partners) and text.traits[at] & FRAME:
        if text.traits[at] & HEADLINE:
            size, unpaired = size + 1, unpaired + (partners[at] < 0)
        at += 1
    return FRAME if unpaired >= RUN and 2 * unpaired >= size else CREDIT


@inlined
def _fact_of_its_own(text: Section, kept: Section, change: _Change) -> int:
    """Does the text have a figure or a name here that the kept one has nowhere near?"""
    near = kept.hashes[max(change.kept_start - _WITHIN_SIGHT, 0) : change.kept_start + _WITHIN_SIGHT]
    for at in range(change.start, change.stop):
        if text.traits[at] & (FIGURE | NAME) and not _holds(near, text.hashes[at]):
            return _FIGURE if text.traits[at] & FIGURE else _NAME
    return _NONE


@inlined
def _without_frame(text: Section, kept: Section, change: _Change, free: int) -> _Change:
    start, stop, kept_start, kept_stop = change
    while start < stop and text.traits[start] & free:
        start += 1
    while start < stop and text.traits[stop - 1] & free:
        stop -= 1
    beside = text.traits[max(start - 1, 0)] & text.traits[min(start, len(text.traits) - 1)]
    if start == stop and (change.start < change.stop or beside & free):
        return _Change(start, start, kept_start, kept_start)
    while kept_start < kept_stop and kept.traits[kept_start] & (free | CREDIT):
        kept_start += 1
    while kept_start < kept_stop and kept.traits[kept_stop - 1] & CREDIT:
        kept_stop -= 1
    return _Change(start, stop, kept_start, kept_stop)


@inlined
def _added_sentences(kept: Section, change: _Change) -> tuple[int, int]:
    """The whole sentences on the kept side. They add to the text, and change nothing that it says."""
    start, stop = change.kept_start, change.kept_stop
    if change.start == change.stop and start < stop:
        # "[Dogs bark. The] cat" is the same insertion as "[The dogs bark.] The cat".
        for shift in range(min(start, stop - start) + 1):
            if shift and kept.hashes[start - shift] != kept.hashes[stop - shift]:
                break
            if _opens_sentence(kept, start - shift) and _opens_sentence(kept, stop - shift):
                return start, stop
    first, last = start, stop
    while first < stop and not _opens_sentence(kept, first):
        first += 1
    while last > first and not _opens_sentence(kept, last):
        last -= 1
    return first, last


@inlined
def _is_spelling(text: Section, kept: Section, change: _Change) -> bool:
    size = change.stop - change.start
    if not 0 < size <= change.kept_stop - change.kept_start:
        return False
    for step in range(size):
        word = text.utf8[text.starts[change.start + step] :]
        kept_word = kept.utf8[kept.starts[change.kept_start + step] :]
        is_initial = _any_of(kept.traits, change.kept_start + step - 1, change.kept_start + step + 2) & NAME
        if is_initial and abbreviates(word, kept_word):
            continue
        # "Paul" is not "Paula". A name that is known as one has to stand in the kept text in this spelling too.
        may_be_name = text.traits[change.start + step] & (CAPITAL | NAME | COMMON) == CAPITAL
        if may_be_name or size < change.kept_stop - change.kept_start or not is_respelled(word, kept_word):
            return False
    return True


@inlined
def _replaced_fact(text: Section, kept: Section, start: int, stop: int, kept_start: int, kept_stop: int) -> int:
    """Does a term of the kept text take the place of one of its own kind?"""
    for at in range(start, stop):
        traits, word = text.traits[at], text.utf8[text.starts[at] :]
        for kept_at in range(kept_start, kept_stop):
            both, alternatives = traits & kept.traits[kept_at], traits >> ALTERNATIVES_SHIFT
            if alternatives and alternatives == kept.traits[kept_at] >> ALTERNATIVES_SHIFT:
                return _FIGURE if alternatives == NUMBERS else _ALTERNATIVE
            if both & SIGN:
                return _ALTERNATIVE
            if both & CAPITAL and not both & COMMON:
                return _NAME
            if negates(word, kept.utf8[kept.starts[kept_at] :]):
                return _NEGATION
    return _NONE


@inlined
def _has_sentence(text: Section, start: int, stop: int) -> bool:
    if stop == start + 1 and text.traits[start] & HAN and not ends_body(text.traits, start):
        return False  # left over by wrapping
    openings = 0
    for at in range(start, stop + 1):
        openings += _opens_sentence(text, at)
    return openings > 1


@inlined
def _weigh(text: Section, kept: Section, change: _Change) -> tuple[int, int]:
    """Why one difference outside the frame keeps the text; and if it does not, how many terms it rewords."""
    start, stop, kept_start, kept_stop = change
    first_added, last_added = _added_sentences(kept, change)
    is_woven_in = first_added > kept_start or last_added < kept_stop
    lost = _any_of(text.traits, start, stop)
    gained = _any_of(kept.traits, kept_start, first_added) | _any_of(kept.traits, last_added, kept_stop)
    before = _any_of(text.traits, start - 1, start)
    after = _any_of(text.traits, stop, stop + 1)
    around = before if first_added > kept_start else 0
    around |= after if last_added < kept_stop else 0

    if (lost ^ gained) & NEGATION:
        return _NEGATION, 0
    if stop - start >= (PASSAGE if lost & HAN else _PHRASE):
        return _PASSAGE, 0
    is_spelling = _is_spelling(text, kept, change)
    if not is_spelling:
        reason = _replaced_fact(text, kept, start, stop, kept_start, kept_stop)
        if reason:
            return reason, 0
    if (lost | around | before & after) & VERBATIM:
        return _WORDING, 0
    if is_spelling or not (stop > start or is_woven_in):
        return _NONE, 0
    if _has_sentence(text, start, stop):
        return _PASSAGE, 0
    if (lost | gained) & (SIGN | COMMON) == SIGN and stop - start + kept_stop - kept_start == 1:
        return _ALTERNATIVE, 0
    if (lost | around) & UNFAMILIAR or (lost | gained) & FOREIGN:
        return _WORDING, 0
    return _NONE, stop - start


@inlined
def _has_moved(text: Section, kept: Section, origin: _Change, target: _Change) -> bool:
    """Does a word that the text has at one difference stand in the kept text at the other?"""
    gained = kept.hashes[target.kept_start : target.kept_stop]
    if len(gained) <= _PHRASE:
        for at in range(origin.start, origin.stop):
            if not text.traits[at] & (COMMON | HEADLINE) and _holds(gained, text.hashes[at]):
                return True
    return False


@inlined
def _is_reordered(text: Section, kept: Section, earlier: _Change, later: _Change) -> bool:
    moves = _has_moved(text, kept, earlier, later) + _has_moved(text, kept, later, earlier)
    return moves == 2 or (moves == 1 and later.start - earlier.stop <= _NEARBY)


@inlined
def _is_quoted(text: Section, kept: Section, partners: I32) -> bool:
    quoted = 0
    for at in range(len(partners)):
        quoted += partners[at] >= 0 and kept.traits[partners[at]] & ~text.traits[at] & QUOTED != 0
    return quoted > 0 and quoted >= min(PASSAGE, len(partners) // 2)


@inlined
def _find_passage(text: Section, partners: I32) -> int:
    """The start of a stretch of the body that shares single words with the kept text at most, or -1."""
    shared_until = stretch = 0
    for at in range(len(partners)):
        if (
            at + 2 < len(partners)
            and partners[at] >= 0
            and partners[at + 1] >= 0
            and partners[at + 2] == partners[at] + 2
        ):
            shared_until = at + RUN
        stretch = 0 if at < shared_until or text.traits[at] & FRAME else stretch + 1
        if stretch >= PASSAGE or (stretch >= ENDING and ends_body(text.traits, at)):
            return at + 1 - stretch
    return -1


@inlined
def ends_body(traits: I32, at: int) -> bool:
    return bool(at + 1 == len(traits) or traits[at + 1] & FRAME)


@inlined
def _allowance(text: Section, first_difference: int) -> int:
    """How many terms may be reworded. An opening that both share earns none: it may be a chat's prompt."""
    body = 0
    for at in range(len(text.traits)):
        body += text.traits[at] & CREDIT == 0
    if body < _SHORT_SECTION:
        return 0
    return min(body, len(text.traits) - first_difference) // _TERMS_PER_REWORDING


@inlined
def _replaces_han_word(text: Section, kept: Section, change: _Change) -> bool:
    size, kept_size = change.stop - change.start, change.kept_stop - change.kept_start
    if min(size, kept_size) == 0 or max(size, kept_size) == 1:
        return False
    return bool(text.traits[change.start] & kept.traits[change.kept_start] & HAN)


@inlined
def _judge_differences(text: Section, kept: Section, room: Room, count: int) -> tuple[int, int]:
    """The reason, and the number of the difference that gives it."""
    partners = room.partners[: len(text.hashes)]
    if _is_quoted(text, kept, partners):
        return _QUOTED, 0
    free, passage = _free_frame(text, partners), _find_passage(text, partners)
    allowance = _allowance(text, signed(room.ranges[0]) if count else 0)
    typos = han_words = first_han_word = 0
    earlier = _Change(signed(0), signed(0), signed(0), signed(0))
    for number in range(count):
        whole = _change(room.ranges, number)
        if whole.stop < len(partners) and _any_of(kept.traits, whole.kept_start, whole.kept_stop) & INTRODUCES_QUOTE:
            return _QUOTED, number
        change = _without_frame(text, kept, whole, free)
        reason, reworded = _weigh(text, kept, change)
        reason = _fact_of_its_own(text, kept, whole) or reason
        if reason:
            return reason, number
        if _is_reordered(text, kept, earlier, change):
            return _ORDER, number
        if 0 <= passage <= whole.stop:
            return _PASSAGE, number
        earlier, allowance = change, allowance - reworded
        if allowance < 0:
            return _WORDING, number
        if _replaces_han_word(text, kept, change):
            han_words, first_han_word = han_words + 1, first_han_word if han_words else number
        typos += max(change.stop - change.start, change.kept_stop - change.kept_start) == 1
    # Two typos side by side look like another word, but only among many typos are they likely.
    return _NAME if typos < _TYPOS_PER_HAN_WORD * han_words else _NONE, first_han_word


@inlined
def judge_texts(terms: Terms, text: int, kept: int, room: Room) -> tuple[int, int]:
    """The reason, and the section that gives it. The deciding difference is then the first of the room's."""
    first, kept_first = terms.first_sections[text], terms.first_sections[kept]
    for number in range(terms.first_sections[text + 1] - first):
        section = section_of(terms, first + number)
        if not len(section.hashes):
            continue
        ranges = room.ranges
        if kept_first + number >= terms.first_sections[kept + 1]:
            ranges[0], ranges[1], ranges[2], ranges[3] = 0, len(section.hashes), 0, 0
            return _PASSAGE, number
        kept_section = section_of(terms, kept_first + number)
        count = compare(section.hashes, kept_section.hashes, room)
        reason, deciding = _judge_differences(section, kept_section, room, count)
        if reason:
            for at in range(4):  # only quoting signs can decide where no term differs
                ranges[at] = ranges[4 * deciding + at] if count else at % 2 * len(section.hashes)
            return reason, number
    return _NONE, 0


@kernel
def _judge_pairs(
    utf8: U8,
    utf8_bounds: I64,
    first_sections: I64,
    bounds: I64,
    hashes: U64,
    traits: I32,
    starts: I32,
    table: Out[U64],
    scratch: Out[I32],
    partners: Out[I32],
    ranges: Out[I32],
    texts: I32,
    kept: I32,
    findings: Out[I32],
) -> None:
    terms = Terms(utf8, utf8_bounds, first_sections, bounds, hashes, traits, starts)
    room = Room(table, scratch, partners, ranges)
    for pair in range(len(texts)):
        findings[6 * pair], findings[6 * pair + 1] = judge_texts(terms, signed(texts[pair]), signed(kept[pair]), room)
        for at in range(4):
            findings[6 * pair + 2 + at] = ranges[at]
