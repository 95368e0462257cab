"""The copy rule: a text is a copy of the kept one if that says all that it says. docs/dedup.md states it in words."""

from dataclasses import dataclass

import numpy as np

from simindex.match import reasons
from simindex.match.changes import is_spelling, is_swap, judge_change
from simindex.match.differences import RUN, Difference, Room, Text, TextPair, compare
from simindex.match.reasons import Reason
from simindex.match.sides import PASSAGE_WORDS, Side, count_of, words_of
from simindex.native.hashing import GOLDEN, clear_set, find_slot
from simindex.native.kernel import I32, I64, U8, U64, Out, inlined, kernel, signed
from simindex.text.lexicon import ATTRIBUTION, look_up, phrase_cues
from simindex.text.shingles import hash_run
from simindex.text.spelling import look_alike
from simindex.text.terms import Section, Terms, section_of
from simindex.text.traits import (
    COMMON,
    CREDIT,
    FRAME,
    HEADING,
    LOOSE,
    QUOTED,
    THEN_BREAK,
    THEN_COLON,
    THEN_STOP,
)

# In words.
_SENTENCE = 3
_SHORT_SECTION, _SHORT_ANSWER = 40, 5
_WORDS_PER_REWORDING = 10
# Among typos, one may look like another fact by chance. So many harmless slips outweigh it.
_SLIPS_PER_DOUBT, _SLIPS_PER_NEGATION = 2, 8
_IN_FRAME = -2  # in place of a partner


@dataclass(frozen=True)
class Judgement:
    """`difference` is the one that decided: its first span lies in the text, and the other in the kept one."""

    reason: Reason
    difference: Difference | None


def judge(text: Text, kept: Text) -> Judgement:
    """Is `text` a copy of `kept`? Each is a string, or a list of sections, which count as joined by line breaks."""
    pair = TextPair(text, kept)
    room = Room.for_sections(pair.terms.bounds)
    reason, section = _judge_pair(*pair.terms, *room)
    return Judgement(Reason(reason), pair.differences(section, room.ranges[:4])[0] if reason else None)


@inlined
def judge_texts(terms: Terms, text: int, kept: int, room: Room) -> tuple[int, int]:
    """The reason, and the section that gives it. The deciding difference is then the first of the room's."""
    first, kept_first = terms.first_sections[text], terms.first_sections[kept]
    for number in range(terms.first_sections[text + 1] - first):
        section = section_of(terms, first + number)
        size, ranges = len(section.hashes), room.ranges
        if not size:
            continue
        if kept_first + number >= terms.first_sections[kept + 1] or (
            number and _is_only_mentioned(size, section_of(terms, kept_first + number))
        ):
            ranges[0], ranges[1], ranges[2], ranges[3] = 0, size, 0, 0
            return reasons.PASSAGE, number
        kept_section = section_of(terms, kept_first + number)
        count = compare(section.hashes, kept_section.hashes, room)
        reason, deciding = _judge_section(section, kept_section, terms.cues, room, count)
        if reason:
            for at in range(4):  # only quoting signs can decide where no term differs
                ranges[at] = ranges[4 * deciding + at] if count else at % 2 * size
            return reason, number
    return reasons.NONE, 0


@inlined
def _is_only_mentioned(size: int, kept: Section) -> bool:
    """A short answer, such as "Yes", is not given by a long one that has its words somewhere."""
    return size <= _SHORT_ANSWER and len(kept.hashes) > size + 2 * PASSAGE_WORDS


@inlined
def _judge_section(text: Section, kept: Section, cues: U64, room: Room, count: int) -> tuple[int, int]:
    """The reason, and the number of the difference that gives it."""
    partners, ranges, mask = room.partners[: len(text.hashes)], room.ranges, clear_set(room.table, count)
    if _is_quoted(text.traits, kept.traits, partners):
        return reasons.QUOTED, 0
    _set_frame_aside(text.traits, partners)
    size = words_of(Side(text, signed(0), len(partners)), CREDIT)
    allowance, passage = size / _WORDS_PER_REWORDING if size >= _SHORT_SECTION else 0.0, 0.0
    passage_start = signed(0)
    places = slips = slips_needed = first_doubt = doubted = 0
    lost_before, gained_before = Side(text, signed(0), signed(0)), Side(kept, signed(0), signed(0))
    for number in range(count):
        lost = Side(text, signed(ranges[4 * number]), signed(ranges[4 * number + 1]))
        gained = Side(kept, signed(ranges[4 * number + 2]), signed(ranges[4 * number + 3]))
        if lost.stop < len(partners) and _introduces_quote(gained, cues):
            return reasons.QUOTED, number
        lost, gained = _without_frame(lost, gained, partners)
        terms = max(lost.stop - lost.start, gained.stop - gained.start)
        if not terms or is_spelling(lost, gained):
            slips += terms > 0
            continue

        if lost.start - lost_before.stop >= RUN:  # words that the two share by chance do not end a passage
            passage, passage_start, places = 0.0, lost.start, places + 1
        passage += words_of(lost, CREDIT)
        if _is_passage(Side(text, passage_start, lost.stop), passage, places == 1 or gained.start == gained.stop):
            return reasons.PASSAGE, number
        if is_swap(lost_before, gained_before, lost, gained):
            return reasons.ORDER, number
        if _replaces_again(lost, gained, room.table, mask):
            return reasons.NAME, number
        reason = judge_change(lost, gained, cues)
        is_certain = reason in (reasons.FIGURE, reasons.NAME) or terms > RUN
        reason = reasons.NAME if reason == reasons.PERHAPS_NAME else reason
        if reason and is_certain:
            return reason, number
        allowance -= words_of(lost, COMMON | LOOSE | QUOTED)
        if reason and not slips_needed:
            first_doubt, doubted = reason, number
        if allowance < 0:
            return (first_doubt, doubted) if first_doubt else (reasons.WORDING, number)
        slips_needed += _SLIPS_PER_NEGATION if reason == reasons.NEGATION else _SLIPS_PER_DOUBT if reason else 0
        slips, lost_before, gained_before = slips + (terms <= 2 and not reason), lost, gained
    return first_doubt if slips < slips_needed else reasons.NONE, doubted


@inlined
def _replaces_again(lost: Side, gained: Side, replacements: U64, mask: np.uint64) -> bool:
    """One word for another may be a slip or a synonym. The same two again are another subject: nurses, and teachers."""
    if min(words_of(lost, COMMON), words_of(gained, COMMON)) < 1:
        return False
    text, kept = lost.section, gained.section
    if look_alike(text.utf8[text.starts[lost.start] :], kept.utf8[kept.starts[gained.start] :]):
        return False
    key = hash_run(text.hashes, lost.start, lost.stop) * GOLDEN + hash_run(kept.hashes, gained.start, gained.stop)
    slot = find_slot(replacements, mask, key)
    is_known = replacements[slot] == key
    replacements[slot] = key
    return bool(is_known)


@inlined
def _is_passage(stretch: Side, words: float, may_follow_prompt: bool) -> bool:
    """Fewer words will do for a sentence, and for an ending that is added or is the only difference."""
    text, start, stop = stretch
    if not _SENTENCE <= words < PASSAGE_WORDS:
        return words >= PASSAGE_WORDS
    is_last = stop + RUN > len(text.traits)
    opens = count_of(Side(text, max(start - RUN, 0), start), THEN_STOP) > 0
    closes = is_last or count_of(Side(text, stop - 1, stop - 1 + RUN), THEN_STOP) > 0
    return (opens and closes) or (is_last and may_follow_prompt)


@inlined
def _is_quoted(traits: I32, kept_traits: I32, partners: I32) -> bool:
    quoted = 0
    for at in range(len(partners)):
        quoted += partners[at] >= 0 and kept_traits[partners[at]] & ~traits[at] & QUOTED != 0
    return quoted > 0 and quoted >= min(PASSAGE_WORDS, len(partners) // 2)


@inlined
def _introduces_quote(gained: Side, cues: U64) -> bool:
    """Does the kept text add such words as "Jane Doe wrote:"?"""
    for at in range(gained.start + 1, gained.stop):
        if gained.section.traits[at] & (THEN_COLON | THEN_BREAK):
            hashes = gained.section.hashes
            if (look_up(cues, hashes[at]) | phrase_cues(cues, hashes, at - 1)) & ATTRIBUTION:
                return True
    return False


@inlined
def _set_frame_aside(traits: I32, partners: I32) -> None:
    """Flag the credits, and each heading that is mostly another."""
    line = unpaired = 0
    for at in range(len(traits)):
        unpaired += partners[at] < 0
        if traits[at] & CREDIT:
            partners[at] = _IN_FRAME
        if traits[at] & THEN_BREAK:
            if traits[at] & HEADING and unpaired >= RUN and 5 * unpaired > 3 * (at + 1 - line):
                for term in range(line, at + 1):
                    partners[term] = _IN_FRAME
            line, unpaired = at + 1, 0


@inlined
def _without_frame(lost: Side, gained: Side, partners: I32) -> tuple[Side, Side]:
    (text, start, stop), (kept, kept_start, kept_stop) = lost, gained
    while start < stop and partners[start] == _IN_FRAME:
        start += 1
    while start < stop and partners[stop - 1] == _IN_FRAME:
        stop -= 1
    is_within = max(partners[max(start - 1, 0)], partners[min(start, len(partners) - 1)]) == _IN_FRAME
    if start == stop and (lost.start < lost.stop or is_within):
        kept_stop = kept_start
    while kept_start < kept_stop and kept.traits[kept_start] & (FRAME if start > lost.start else CREDIT):
        kept_start += 1
    while kept_start < kept_stop and kept.traits[kept_stop - 1] & CREDIT:
        kept_stop -= 1
    return Side(text, start, stop), Side(kept, kept_start, kept_stop)


@kernel
def _judge_pair(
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
) -> tuple[int, int]:
    terms = Terms(utf8, utf8_bounds, first_sections, bounds, hashes, traits, starts, cues)
    return judge_texts(terms, signed(0), signed(1), Room(table, scratch, partners, ranges))
