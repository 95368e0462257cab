"""The copy rule: a text is a copy of the kept one if that says all that it says. docs/dedup.md states it in words.

`match/witnesses.py` relies on what holds for every copy, so change the two together:

- the kept text has each of its figures, names and runs of verbatim terms, and the Han of a short section's body;
- outside the frame, any stretch that weighs `PASSAGE` overlaps a run that the kept text has too;
- so do the last `ENDING` terms of a section's body.
"""

import enum
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simindex.match.differences import RUN, Difference, Room, Text, TextPair, compare
from simindex.native.kernel import I32, I64, U8, U64, Out, inlined, kernel, signed
from simindex.text.describing import LONG_WORD
from simindex.text.lexicon import ATTRIBUTION, DECISIVE, ORDINARY, PROPER, SURNAME, WORD, cues_at, look_up, phrase_cues
from simindex.text.spelling import is_beginning, is_initial, is_respelled, negates, start_alike
from simindex.text.terms import Section, Terms, section_of
from simindex.text.traits import (
    ALTERNATIVES_SHIFT,
    BEFORE_COLON,
    BEFORE_COMMA,
    BEFORE_PAUSE,
    CAPITAL,
    COMMON,
    CREDIT,
    FIGURE,
    FOREIGN,
    FRAME,
    HAN,
    INSTRUCTION,
    MARGIN,
    MONTHS,
    NAME,
    NEGATION,
    NUMBERS,
    OPENS_LINE,
    OPENS_SENTENCE,
    QUOTED,
    SENSITIVE,
    SIGN,
    UNFAMILIAR,
    VERBATIM,
)
from simindex.text.zones import ARTICLE_SIZE

PASSAGE = 16  # by `weight`
# In terms.
ENDING = 4
_PHRASE = 4  # a longer addition holds a moved word by chance
SHORT_SECTION = 50
_TERMS_PER_REWORDING = 16
_NEARBY, _WITHIN_SIGHT = 4, 300

_LONGEST_SLIP = 3
_SLIPS_PER_DOUBT = 3
_PLAIN_OPENING = COMMON | OPENS_SENTENCE  # as "He" or "The", and unlike the "A" of "plan A"
_IN_FRAME = -2  # in place of a partner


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
_DOUBT = 16  # added to a reason that a slip of the pen may have given by chance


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
def _holds(hashes: U64, start: int, stop: int, term: np.uint64) -> bool:
    for at in range(max(start, 0), min(stop, len(hashes))):  # noqa: SIM110
        if hashes[at] == term:
            return True
    return False


@inlined
def weight(traits: int) -> int:
    """A word says as much as two Han characters."""
    return 1 if traits & HAN else 2


@inlined
def ends_body(traits: I32, at: int) -> bool:
    return bool(at + 1 == len(traits) or traits[at + 1] & FRAME)


@inlined
def _opens_sentence(traits: I32, at: int) -> bool:
    return bool(at == len(traits) or traits[at] & (OPENS_SENTENCE | CREDIT))


@inlined
def _opens_statement(traits: I32, at: int) -> bool:
    """Also a line of code, and what follows a Chinese comma, which often stands for a full stop."""
    if _opens_sentence(traits, at) or (traits[at] & OPENS_LINE and traits[0] & INSTRUCTION):
        return True
    return bool(traits[at] & HAN and traits[at - 1] & (BEFORE_COMMA | VERBATIM | SENSITIVE) == BEFORE_COMMA)


@inlined
def _is_quoted(traits: I32, kept_traits: I32, partners: I32) -> bool:
    quoted = 0
    for at in range(len(partners)):
        quoted += partners[at] >= 0 and kept_traits[partners[at]] & ~traits[at] & QUOTED != 0
    return quoted > 0 and quoted >= min(PASSAGE, len(partners)) // 2


@inlined
def _introduces_quote(hashes: U64, traits: I32, cues: U64, change: _Change) -> bool:
    """Does the kept text add such words as "Jane Doe wrote:"?"""
    for at in range(change.kept_start, change.kept_stop):
        if traits[at] & (BEFORE_COLON | OPENS_LINE) and change.kept_stop - change.kept_start > 1:
            label = at - 1 if traits[at] & (HAN | OPENS_LINE) == HAN else at
            if cues_at(cues, hashes, label) & ATTRIBUTION:
                return True
    return False


@inlined
def _find_passage(traits: I32, partners: I32) -> int:
    """Where a stretch of the body has grown too long that shares single words with the kept text at most, or -1."""
    shared_until = size = total = 0
    for at in range(len(partners)):
        if at + 2 < len(partners) and min(partners[at], partners[at + 1]) >= 0 and partners[at + 2] == partners[at] + 2:
            shared_until = at + RUN
        if at < shared_until or traits[at] & FRAME:
            size = total = 0
            continue
        size, total = size + 1, total + weight(traits[at])
        if total >= PASSAGE or (size >= ENDING and ends_body(traits, at)):
            return at + 1 - size
    return -1


@inlined
def _set_frame_aside(traits: I32, partners: I32) -> int:
    """Flag the credits, and each line of the margin that is mostly another. Count the terms of the body."""
    body = line = unpaired = 0
    for at in range(len(traits)):
        body += traits[at] & (CREDIT | QUOTED) == 0
        if traits[at] & CREDIT:
            partners[at] = _IN_FRAME
        elif traits[at] & MARGIN:
            if traits[at] & OPENS_LINE:
                line, unpaired = at, 0
            unpaired += partners[at] < 0
            is_last = at + 1 == len(traits) or traits[at + 1] & OPENS_LINE
            if is_last and unpaired >= RUN and 5 * unpaired > 3 * (at + 1 - line):
                for term in range(line, at + 1):
                    partners[term] = _IN_FRAME
    return body


@inlined
def _without_frame(partners: I32, kept_traits: I32, change: _Change) -> _Change:
    start, stop, kept_start, kept_stop = change
    while start < stop and partners[start] == _IN_FRAME:
        start += 1
    while start < stop and partners[stop - 1] == _IN_FRAME:
        stop -= 1
    is_within = max(partners[max(start - 1, 0)], partners[min(start, len(partners) - 1)]) == _IN_FRAME
    if start == stop and (change.start < change.stop or is_within):
        return _Change(start, start, kept_start, kept_start)
    while kept_start < kept_stop and kept_traits[kept_start] & (FRAME if start > change.start else CREDIT):
        kept_start += 1
    while kept_start < kept_stop and kept_traits[kept_stop - 1] & CREDIT:
        kept_stop -= 1
    return _Change(start, stop, kept_start, kept_stop)


@inlined
def _fact_of_its_own(hashes: U64, traits: I32, kept_hashes: U64, change: _Change) -> int:
    """Does the text have a figure or a name here that the kept one has nowhere near?"""
    start, stop = change.kept_start - _WITHIN_SIGHT, change.kept_start + _WITHIN_SIGHT
    for at in range(change.start, change.stop):
        if traits[at] & (FIGURE | NAME) and not _holds(kept_hashes, start, stop, hashes[at]):
            return _FIGURE if traits[at] & FIGURE else _NAME
    return _NONE


@inlined
def _added_statements(kept_hashes: U64, kept_traits: I32, change: _Change) -> tuple[int, int]:
    """The whole statements on the kept side. They add to the text, and change nothing that it says."""
    start, stop = change.kept_start, change.kept_stop
    if change.start == change.stop and start < stop:
        # "[Dogs bark. The] cat" is the same insertion as "[The dogs bark.] The cat".
        for shift in range(min(start, stop - start) + 1):
            if shift and kept_hashes[start - shift] != kept_hashes[stop - shift]:
                break
            if _opens_statement(kept_traits, start - shift) and _opens_statement(kept_traits, stop - shift):
                return start, stop
    first = last = stop
    for at in range(start, stop + 1):
        if _opens_statement(kept_traits, at):
            first, last = min(first, at), at
    return first, last


@inlined
def _is_spelling(text: Section, kept: Section, change: _Change) -> bool:
    size = change.stop - change.start
    if not 0 < size <= change.kept_stop - change.kept_start:
        return False
    for at in range(change.start, change.stop):
        kept_at, traits = change.kept_start + at - change.start, text.traits[at]
        word, kept_word = text.utf8[text.starts[at] :], kept.utf8[kept.starts[kept_at] :]
        if _any_of(kept.traits, kept_at - 1, kept_at + 2) & NAME and is_initial(word, kept_word):
            continue
        if size < change.kept_stop - change.kept_start:
            return False
        # "Paul" is not "Paula". A name that is known as one has to stand in the kept text in this spelling too.
        shortest = LONG_WORD - 1 if traits & (CAPITAL | NAME | COMMON) == CAPITAL else 0
        are_months = traits >> ALTERNATIVES_SHIFT == MONTHS == kept.traits[kept_at] >> ALTERNATIVES_SHIFT
        if not (start_alike(word, kept_word) if are_months else is_respelled(word, kept_word, shortest)):
            return False
    return True


@inlined
def _replaced_fact(text: Section, kept: Section, change: _Change) -> int:
    """Does a term of the kept text take the place of one of its own kind?"""
    reason = _NONE
    for at in range(change.start, change.stop):
        traits, word = text.traits[at], text.utf8[text.starts[at] :]
        for kept_at in range(change.kept_start, change.kept_stop):
            both, either = traits & kept.traits[kept_at], traits | kept.traits[kept_at]
            kind = traits >> ALTERNATIVES_SHIFT if both >> ALTERNATIVES_SHIFT == either >> ALTERNATIVES_SHIFT else 0
            if kind == NUMBERS:
                return _FIGURE
            if both & SIGN:
                return _ALTERNATIVE
            if both & (CAPITAL | COMMON) == CAPITAL and either & _PLAIN_OPENING != _PLAIN_OPENING:
                return _NAME
            if negates(word, kept.utf8[kept.starts[kept_at] :]):
                return _NEGATION
            reason = _ALTERNATIVE + _DOUBT if kind else reason
    return reason


@inlined
def _read_han(hashes: U64, cues: U64, start: int, stop: int) -> int:
    """`ORDINARY` if all are parts of everyday words, `SURNAME` if one goes before, and the other cues of any."""
    result, before = ORDINARY, 0
    for at in range(max(start - 2, 0), stop):
        alone, starting = look_up(cues, hashes[at]), phrase_cues(cues, hashes, at)
        words, before = before | starting, starting
        if alone & SURNAME and not words & ORDINARY:
            result |= SURNAME if at < start else PROPER
        if at >= start:
            result = result & (words | alone | ~ORDINARY) | words & (WORD | PROPER | DECISIVE)
    return result


@inlined
def _is_han_fact(hashes: U64, kept_hashes: U64, cues: U64, change: _Change) -> bool:
    """No capital tells a name. Only a typo passes, and in a long text an everyday word for another or a phrase."""
    start, stop, kept_start, kept_stop = change
    lost, gained = _read_han(hashes, cues, start, stop), _read_han(kept_hashes, cues, kept_start, kept_stop)
    shorter, longer = min(stop - start, kept_stop - kept_start), max(stop - start, kept_stop - kept_start)
    if longer <= 2 and lost & gained & (SURNAME | PROPER):
        return True
    if longer == 1 and not lost & gained & WORD:
        return False
    is_slight = shorter == 1 or (lost if stop - start == shorter else gained) & ORDINARY
    is_expanded = is_slight and longer >= shorter + 2 and not lost & PROPER
    is_reworded = (is_expanded or lost & gained & ORDINARY) and not (lost | gained) & DECISIVE
    return not (is_reworded and len(hashes) >= 2 * ARTICLE_SIZE)


@inlined
def _has_moved(hashes: U64, traits: I32, kept_hashes: U64, origin: _Change, target: _Change) -> bool:
    """Does a word that the text has at one difference stand in the kept text at the other?"""
    if target.kept_stop - target.kept_start <= _PHRASE:
        for at in range(origin.start, origin.stop):
            if not traits[at] & (COMMON | MARGIN) and _holds(
                kept_hashes, target.kept_start, target.kept_stop, hashes[at]
            ):
                return True
    return False


@inlined
def _negates(traits: I32, start: int, stop: int) -> bool:
    """Do these terms negate what follows them? "Non", the one negation that is common, reaches only the next word."""
    for at in range(start, stop):  # noqa: SIM110
        if traits[at] & NEGATION and (at + 1 == stop or not traits[at] & COMMON):
            return True
    return False


@inlined
def _changed_wording(traits: I32, kept_hashes: U64, kept_traits: I32, change: _Change, is_spelling: bool) -> int:
    """What the kinds of the terms and their place say against a difference."""
    start, stop, kept_start, kept_stop = change
    first_added, last_added = _added_statements(kept_hashes, kept_traits, change)
    lost = _any_of(traits, start, stop)
    gained = _any_of(kept_traits, kept_start, first_added) | _any_of(kept_traits, last_added, kept_stop)
    before, after = _any_of(traits, start - 1, start), _any_of(traits, stop, stop + 1)
    touched = lost | (before if first_added > kept_start else 0) | (after if last_added < kept_stop else 0)
    openings = 0
    for at in range(start, stop + 1):
        openings += _opens_sentence(traits, at)

    is_negated = _negates(kept_traits, kept_start, first_added) or _negates(kept_traits, last_added, kept_stop)
    if is_negated != _negates(traits, start, stop):
        return _NEGATION
    if (touched | before & after) & VERBATIM:
        return _WORDING
    if is_spelling:
        return _NONE
    is_replaced = first_added > kept_start or last_added < kept_stop
    if is_replaced and (stop - start) * weight(lost) >= PASSAGE // 2 and not lost & kept_traits[0] & INSTRUCTION:
        return _PASSAGE
    if (lost | gained) & (SIGN | COMMON) == SIGN and stop - start + kept_stop - kept_start == 1:
        return _ALTERNATIVE
    if touched & UNFAMILIAR or (lost | gained) & FOREIGN:
        return _WORDING
    if openings > 1 and (stop - start > 1 or not lost & HAN or ends_body(traits, start)):  # wrapping strands characters
        return _PASSAGE + _DOUBT
    return _WORDING + _DOUBT if (touched | before & after) & SENSITIVE else _NONE


@inlined
def _breaks_off(text: Section, kept: Section, change: _Change) -> bool:
    """Does the text stop in the middle of a sentence, perhaps of a word, where the kept one goes on?"""
    last = len(text.traits) - 1
    if change.stop <= last or change.start < last or text.traits[last] & (BEFORE_PAUSE | VERBATIM):
        return False
    if change.kept_stop - change.kept_start < _PHRASE or last < SHORT_SECTION:
        return False
    return change.start > last or is_beginning(
        text.utf8[text.starts[last] :], kept.utf8[kept.starts[change.kept_start] :]
    )


@inlined
def _judge_section(text: Section, kept: Section, cues: U64, partners: I32, ranges: I32, count: int) -> tuple[int, int]:
    """The reason, and the number of the difference that gives it."""
    if _is_quoted(text.traits, kept.traits, partners):
        return _QUOTED, 0
    passage = _find_passage(text.traits, partners)
    body = _set_frame_aside(text.traits, partners)
    # An opening that both share may be a chat's prompt and earns no rewording, unless a credit closes the text.
    prompt = 0 if text.traits[-1] & CREDIT else ranges[0]
    allowance = min(body, len(partners) - prompt) // _TERMS_PER_REWORDING if body >= SHORT_SECTION else 0
    free = QUOTED | kept.traits[0] & INSTRUCTION  # the words of others, and of a request for the same code
    slips = doubts = first_doubt = doubted = 0
    earlier = _Change(signed(0), signed(0), signed(0), signed(0))
    for number in range(count):
        whole = _change(ranges, number)
        if whole.stop < len(partners) and _introduces_quote(kept.hashes, kept.traits, cues, whole):
            return _QUOTED, number
        reason = _fact_of_its_own(text.hashes, text.traits, kept.hashes, whole)
        if reason or 0 <= passage <= whole.stop:
            return reason or _PASSAGE, number

        change = _without_frame(partners, kept.traits, whole)
        lost, gained = change.stop - change.start, change.kept_stop - change.kept_start
        if not (lost or gained) or _breaks_off(text, kept, whole):
            continue
        is_spelling = _is_spelling(text, kept, change)
        fact = _NONE if is_spelling else _replaced_fact(text, kept, change)
        if not fact and lost and gained and text.traits[change.start] & kept.traits[change.kept_start] & HAN:
            fact = _NAME + _DOUBT if _is_han_fact(text.hashes, kept.hashes, cues, change) else _NONE
        wording = _changed_wording(text.traits, kept.hashes, kept.traits, change, is_spelling)
        reason = (fact if fact and wording != _NEGATION else wording) % _DOUBT
        if 0 < fact < _DOUBT or 0 < wording < _DOUBT or (reason and max(lost, gained) > _LONGEST_SLIP):
            return reason, number
        forth = _has_moved(text.hashes, text.traits, kept.hashes, earlier, change)
        back = _has_moved(text.hashes, text.traits, kept.hashes, change, earlier)
        if (forth and back) or ((forth or back) and 1 < change.start - earlier.stop <= _NEARBY):
            return reason or _ORDER, number

        if reason and not doubts:
            first_doubt, doubted = reason, number
        earlier, doubts, slips = change, doubts + (reason > 0), slips + (max(lost, gained) == 1 and not reason)
        if lost and not (is_spelling or text.traits[change.start] & free):
            allowance -= lost
        if allowance < 0:
            return (first_doubt, doubted) if doubts else (_WORDING, number)
    return first_doubt if slips < _SLIPS_PER_DOUBT * doubts else _NONE, doubted


@inlined
def judge_texts(terms: Terms, text: int, kept: int, room: Room) -> tuple[int, int]:
    """The reason, and the section that gives it. The deciding difference is then the first of the room's."""
    first, kept_first = terms.first_sections[text], terms.first_sections[kept]
    for number in range(terms.first_sections[text + 1] - first):
        section = section_of(terms, first + number)
        size, ranges = len(section.hashes), room.ranges
        if not size:
            continue
        if kept_first + number >= terms.first_sections[kept + 1]:
            ranges[0], ranges[1], ranges[2], ranges[3] = 0, size, 0, 0
            return _PASSAGE, number
        kept_section = section_of(terms, kept_first + number)
        count = compare(section.hashes, kept_section.hashes, room)
        reason, deciding = _judge_section(section, kept_section, terms.cues, room.partners[:size], ranges, count)
        if reason:
            for at in range(4):  # only quoting signs can decide where no term differs
                ranges[at] = ranges[4 * deciding + at] if count else at % 2 * size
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
    cues: U64,
    table: Out[U64],
    scratch: Out[I32],
    partners: Out[I32],
    ranges: Out[I32],
    texts: I32,
    kept: I32,
    findings: Out[I32],
) -> None:
    terms = Terms(utf8, utf8_bounds, first_sections, bounds, hashes, traits, starts, cues)
    room = Room(table, scratch, partners, ranges)
    for pair in range(len(texts)):
        findings[6 * pair], findings[6 * pair + 1] = judge_texts(terms, signed(texts[pair]), signed(kept[pair]), room)
        for at in range(4):
            findings[6 * pair + 2 + at] = ranges[at]
