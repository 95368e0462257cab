"""What one difference means. `lost` is what only the judged text has there, and `gained` what only the kept one has."""

from simindex.match import reasons
from simindex.match.sides import Side, adds_clause, count_of, holds, holds_around, is_bounded, is_long, words_of
from simindex.native.kernel import U64, inlined, signed
from simindex.text.lexicon import DECISIVE, FREE, ORDINARY, PROPER, SURNAME, WORD, look_up, phrase_cues
from simindex.text.spelling import is_abbreviated, is_respelled, negates, unspaced_hash
from simindex.text.traits import (
    ALTERNATIVES_SHIFT,
    CAPITAL,
    COMMON,
    CREDIT,
    ENGLISH,
    FIGURE,
    FOREIGN,
    FRAME,
    HAN,
    HEADING,
    LOOSE,
    NEGATION,
    NUMBERS,
    OPENS_SENTENCE,
    PAUSES,
    SIGN,
    STRICT,
    THEN_BLANK,
    THEN_BREAK,
    THEN_STOP,
)

_NEARBY = 4  # terms
# The letters from which one more or less is a typo. Below them it makes another word, or another name.
_SHORTEST_WORD, _SHORTEST_STRICT_WORD, _SHORTEST_NAME = signed(3), signed(6), signed(10)
_NO_LETTERS = SIGN | HAN | FOREIGN


@inlined
def judge_change(lost: Side, gained: Side, cues: U64) -> int:
    """The reason that it gives to keep the text, if any."""
    if _is_negated(lost, gained):
        return reasons.NEGATION
    reason = _replaced_fact(lost, gained)
    if reason:
        return reason
    if _asks_for_another_thing(lost, gained, cues) or _extends_name(lost, gained):
        return reasons.NAME
    if _replaces_han_word(lost, gained, cues):
        return reasons.PERHAPS_NAME
    if _breaks_strict_wording(lost, gained):
        return reasons.WORDING
    is_sentence = words_of(lost, LOOSE) >= 1 and is_bounded(lost, THEN_STOP)
    return reasons.PASSAGE if is_sentence else reasons.NONE


@inlined
def is_spelling(lost: Side, gained: Side) -> bool:
    """Typos, abbreviations, and other spaces or hyphens."""
    size = lost.stop - lost.start
    if not size or count_of(lost, NEGATION) != count_of(gained, NEGATION) or gained.start == gained.stop:
        return False
    if count_of(lost, _NO_LETTERS) or count_of(gained, _NO_LETTERS):
        return False
    has_figure = count_of(lost, FIGURE) or count_of(gained, FIGURE)
    if _unspaced_hash(lost) == _unspaced_hash(gained):
        return not has_figure or size != gained.stop - gained.start
    if has_figure or size != gained.stop - gained.start:
        return False
    text, kept = lost.section, gained.section
    for at in range(lost.start, lost.stop):
        word, kept_word = text.utf8[text.starts[at] :], kept.utf8[kept.starts[gained.start + at - lost.start] :]
        shortest = _SHORTEST_STRICT_WORD if text.traits[at] & STRICT else _SHORTEST_WORD
        if _is_name(lost, at) and not holds_around(gained, text.hashes[at], CREDIT):
            shortest = _SHORTEST_NAME
        if not (
            is_respelled(word, kept_word, shortest)
            or (is_abbreviated(word, kept_word) and text.traits[at] & (LOOSE | HEADING) != LOOSE)
        ):
            return False
    return True


@inlined
def is_swap(lost: Side, gained: Side, next_lost: Side, next_gained: Side) -> bool:
    """Do two words change places? Where one of them is paired, the other moves with what stood between."""
    forth, back = _moved_words(lost, next_gained), _moved_words(next_lost, gained)
    if forth + back <= 1 or (forth and back):
        return forth * back > 0
    origin, target = (lost, next_gained) if forth else (next_lost, gained)
    is_turned = origin.section.hashes[origin.start] != target.section.hashes[target.start]
    return bool(is_turned and next_lost.start - lost.stop <= _NEARBY)


@inlined
def _is_negated(lost: Side, gained: Side) -> bool:
    """A negation within a clause, an ending or a passage that the kept text adds changes nothing."""
    if lost.start == lost.stop and (adds_clause(gained, PAUSES | THEN_BREAK) or lost.stop == len(lost.section.traits)):
        return False
    if is_long(gained) and not _negates(lost):
        return bool(gained.section.traits[gained.start] & (NEGATION | OPENS_SENTENCE) == NEGATION)
    return _negates(lost) != _negates(gained)


@inlined
def _negates(side: Side) -> bool:
    """The one negation that is a common word, "non", reaches only the next word."""
    for at in range(side.start, side.stop):
        if side.section.traits[at] & NEGATION and (at + 1 == side.stop or not side.section.traits[at] & COMMON):
            return True
    return False


@inlined
def _replaced_fact(lost: Side, gained: Side) -> int:
    """A figure that the kept text lacks, or a term in whose place it has another of the same kind."""
    text, kept, reason, is_passage = lost.section, gained.section, reasons.NONE, is_long(gained)
    for at in range(lost.start, lost.stop):
        is_figure = text.traits[at] & (FIGURE | HEADING) == FIGURE
        if is_passage or is_figure:
            is_elsewhere = holds_around(gained, text.hashes[at], signed(0))
            if is_figure and not is_elsewhere:
                return reasons.FIGURE
            if is_passage and is_elsewhere:  # a passage holds other names and figures by chance
                continue
        is_name, kind = _is_name(lost, at), text.traits[at] >> ALTERNATIVES_SHIFT
        for kept_at in range(gained.start, gained.stop):
            is_alternative = kind == kept.traits[kept_at] >> ALTERNATIVES_SHIFT != 0
            if is_alternative and kind == NUMBERS:
                return reasons.FIGURE
            word, kept_word = text.utf8[text.starts[at] :], kept.utf8[kept.starts[kept_at] :]
            both = text.traits[at] & kept.traits[kept_at]
            if is_name and _is_name(gained, kept_at):
                if not (both & OPENS_SENTENCE or is_respelled(word, kept_word, _SHORTEST_WORD)):
                    return reasons.NAME
                reason = reasons.PERHAPS_NAME
            elif negates(word, kept_word):
                return reasons.NEGATION
            elif (is_alternative or both & SIGN) and not is_passage:
                reason = reasons.ALTERNATIVE
    return reason


@inlined
def _asks_for_another_thing(lost: Side, gained: Side, cues: U64) -> bool:
    """A request for code may be put in other words, but has none of substance that the kept one lacks."""
    text, kept = lost.section, gained.section
    for at in range(lost.start, lost.stop):
        if text.traits[at] & (LOOSE | HEADING | COMMON) != LOOSE or look_up(cues, text.hashes[at]) & FREE:
            continue
        is_there = holds(_request_of(gained), text.hashes[at], signed(0))
        for kept_at in range(gained.start, gained.stop):
            is_there |= is_respelled(text.utf8[text.starts[at] :], kept.utf8[kept.starts[kept_at] :], _SHORTEST_WORD)
        if not is_there:
            return True
    return False


@inlined
def _request_of(side: Side) -> Side:
    """Without the code below it, whose names repeat the words of any request about it."""
    stop = signed(0)
    while stop < len(side.section.traits) and side.section.traits[stop] & LOOSE:
        stop += 1
    return Side(side.section, signed(0), stop)


@inlined
def _extends_name(lost: Side, gained: Side) -> bool:
    """By a doubled sign, as C++ does C."""
    kept, start, stop = gained
    if lost.start < lost.stop or start == 0 or not stop - start == count_of(gained, SIGN) == 2:
        return False
    is_attached = kept.traits[start - 1] & (CAPITAL | THEN_BLANK | THEN_BREAK | PAUSES) == CAPITAL
    return bool(is_attached and kept.hashes[start] == kept.hashes[start + 1])


@inlined
def _is_name(side: Side, at: int) -> bool:
    """A word with a capital, unless it has that only for its place."""
    traits = side.section.traits[at]
    if not traits & CAPITAL or not traits & (OPENS_SENTENCE | HEADING):
        return bool(traits & (CAPITAL | ENGLISH) == CAPITAL)
    return not (traits & COMMON or holds_around(side, side.section.hashes[at], CAPITAL))


@inlined
def _replaces_han_word(lost: Side, gained: Side, cues: U64) -> bool:
    """No capital tells a name. So only a typo passes, and an everyday word for another or for a phrase."""
    shorter, longer = min(count_of(lost, HAN), count_of(gained, HAN)), max(count_of(lost, HAN), count_of(gained, HAN))
    if not longer:
        return False
    one, other = _read_han(lost, cues), _read_han(gained, cues)
    if not shorter:
        return longer == 1 and one & other & SURNAME != 0
    if one & other & DECISIVE or (longer <= 2 and one & other & (SURNAME | PROPER)):
        return True
    if shorter == 1:  # a character counts where it is part of a word, unless that is an everyday one
        kinds = one & other if longer == 1 else one if count_of(lost, HAN) == 1 else 0
        return kinds & (WORD | ORDINARY) == WORD
    return not (one & other if longer < shorter + 2 else one) & ORDINARY


@inlined
def _read_han(side: Side, cues: U64) -> int:
    """`ORDINARY` if all are parts of everyday words, `SURNAME` if one goes before, and the other cues of any."""
    result, before, hashes = ORDINARY, 0, side.section.hashes
    for at in range(max(side.start - 2, 0), side.stop):
        alone, starting = look_up(cues, hashes[at]), phrase_cues(cues, hashes, at)
        words, before = before | starting, starting
        if alone & SURNAME and not words & ORDINARY:
            result |= SURNAME if at < side.start else PROPER
        if at >= side.start:
            result = result & (words | alone | ~ORDINARY) | words & (WORD | PROPER | DECISIVE)
    return result


@inlined
def _breaks_strict_wording(lost: Side, gained: Side) -> bool:
    """Where every word counts, the kept text may only add whole sentences."""
    is_touched = count_of(gained, STRICT) > 0 and not is_long(gained)
    if lost.start < lost.stop:
        return is_touched or count_of(lost, STRICT) > 0
    beside = Side(lost.section, max(lost.start - 1, 0), min(lost.stop + 1, len(lost.section.traits)))
    is_inside = count_of(beside, STRICT) == beside.stop - beside.start
    return (is_touched or is_inside) and not adds_clause(gained, THEN_STOP | THEN_BREAK)


@inlined
def _moved_words(lost: Side, gained: Side) -> float:
    """How much of what the text has at one difference the kept text has at another."""
    moved = 0.0
    for at in range(lost.start, lost.start if is_long(gained) else lost.stop):
        if holds(gained, lost.section.hashes[at], FRAME):
            moved += words_of(Side(lost.section, at, at + 1), COMMON | LOOSE)
    return moved


@inlined
def _unspaced_hash(side: Side) -> int:
    starts, utf8 = side.section.starts, side.section.utf8
    return unspaced_hash(utf8[starts[side.start] : starts[side.stop] if side.stop < len(starts) else len(utf8)])
