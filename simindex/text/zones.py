"""The parts of a section that the copy rule treats apart: its frame, and where every word counts.

A frame is known by positive signs only. The last line of a chat looks much like a footer, and is all that it says.
"""

from simindex.native.kernel import I32, I64, U64, Out, inlined, kernel, signed
from simindex.text.lexicon import APPEAL, ASKING, CALENDAR, LABEL, NOTICE, PROMPT, PUBLISHER, REQUEST, ROLE, cues_at
from simindex.text.traits import (
    CAPITAL,
    COMMON,
    CREDIT,
    DATE,
    ENGLISH,
    FIGURE,
    FOREIGN,
    HAN,
    HEADING,
    LOOSE,
    OPENS_SENTENCE,
    PAUSES,
    QUOTED,
    SIGN,
    STRICT,
    THEN_BLANK,
    THEN_BRACKET,
    THEN_BREAK,
    THEN_COLON,
    THEN_COMMA,
    THEN_QUESTION_MARK,
    THEN_STOP,
)

# In terms.
_TINY_SECTION = 10
_OPENING = 16  # where a prompt shows itself
_EDGE = 60  # where the frame may be, at either end
_LONGEST_BYLINE, _LONGEST_HEADING, _LONGEST_REQUEST = 20, 30, 50
_CLOSING = 20  # where a question and its answer may end
_FEW = 4
_ARTICLE = 100  # from here on, weaker signs of a frame will do

_NAMES_AND_FIGURES = CAPITAL | FIGURE | COMMON | SIGN


@inlined
def add_trait(traits: I32, start: int, stop: int, trait: int) -> None:
    part = traits[start:stop]  # a loop over a whole array becomes vector code
    for at in range(len(part) if trait else 0):
        part[at] |= trait


@inlined
def count_with(traits: I32, start: int, stop: int, trait: int) -> int:
    part, count = traits[start:stop], 0
    for at in range(len(part)):
        count += part[at] & trait != 0
    return count


@inlined
def _cues_in(cues: U64, hashes: U64, start: int, stop: int) -> int:
    found = 0
    for at in range(start, stop):
        found |= cues_at(cues, hashes, at)
    return found


@inlined
def _is_code(traits: I32, start: int) -> bool:
    return _TINY_SECTION <= len(traits) - start <= 6 * count_with(traits, start, len(traits), SIGN | THEN_BRACKET)


@inlined
def _is_english_or_chinese(traits: I32) -> bool:
    start, size = signed(0), len(traits)
    english, han = count_with(traits, start, size, ENGLISH), count_with(traits, start, size, HAN)
    return (50 * english >= size or 3 * han >= size) and count_with(traits, start, size, FOREIGN) < english + han / 20


@inlined
def _is_chat(hashes: U64, traits: I32, cues: U64) -> bool:
    """Does it open with a prompt, or have a label such as "User:"?"""
    if _cues_in(cues, hashes, signed(0), min(_OPENING, len(traits))) & PROMPT:
        return True
    for at in range(len(traits)):
        if traits[at] & THEN_COLON:
            label = at - 1 if traits[at] & (HAN | OPENS_SENTENCE) == HAN else at
            if traits[label] & (CAPITAL | OPENS_SENTENCE) and cues_at(cues, hashes, label) & ROLE:
                return True
    return False


@inlined
def _end_of_piece(hashes: U64, traits: I32, cues: U64, start: int) -> int:
    """A piece is a sentence, a line, what is in brackets, or in Chinese what stands between blanks."""
    for at in range(start + 1, len(traits)):
        before = traits[at - 1]
        if traits[at] & OPENS_SENTENCE or (before & traits[at] & HAN and before & THEN_BLANK and not before & PAUSES):
            return at
        if before & THEN_BRACKET and not (traits[at] & THEN_BRACKET and cues_at(cues, hashes, at) & LABEL):  # (AP)
            return at
    return len(traits)


@inlined
def _is_line(traits: I32, start: int, stop: int) -> bool:
    return bool(traits[stop - 1] & THEN_BREAK and (start == 0 or traits[start - 1] & THEN_BREAK))


@inlined
def _is_credit(hashes: U64, traits: I32, cues: U64, start: int, stop: int, is_answer: bool) -> bool:
    """A notice; or else no sentence, but a byline or a timestamp."""
    found = plain_words = names = 0
    for at in range(start, stop):
        its_cues = cues_at(cues, hashes, at)
        found |= its_cues
        names += traits[at] & CAPITAL != 0 and not its_cues & CALENDAR
        plain_words += not (traits[at] & _NAMES_AND_FIGURES or its_cues & (LABEL | CALENDAR))
    first, last = cues_at(cues, hashes, start), cues_at(cues, hashes, stop - 1)
    figures, han = count_with(traits, start, stop, FIGURE), count_with(traits, start, stop, HAN)
    has_time = found & CALENDAR and figures > (han > 0 and not found & LABEL)  # 5分 may be a score
    has_other_figure = figures and not (has_time or count_with(traits, start, stop, DATE))
    is_notice = first & APPEAL or (found & NOTICE and (found & APPEAL or not has_other_figure))
    if is_notice and count_with(traits, start, stop, CAPITAL | HAN | SIGN):  # what someone typed has no capital
        return True
    is_sentence = traits[stop - 1] & THEN_STOP and count_with(traits, start, stop, CAPITAL) < stop - start
    if is_sentence or has_other_figure:
        return False
    if found & LABEL and 0 < han <= _LONGEST_BYLINE:
        return True
    if (first | last) & LABEL:
        return plain_words <= (0 if count_with(traits, start, stop, THEN_COLON) else 2)
    return bool(figures and not (plain_words or is_answer) and (not names or found & LABEL))


@inlined
def _ends_credit(traits: I32, start: int, stop: int) -> bool:
    """A number after a credit. At the end also the rest of its line, and the Chinese names that sign an article."""
    before = traits[start - 1] if start else 0
    if before & (CREDIT | THEN_BREAK) == CREDIT and not traits[stop - 1] & THEN_STOP:
        return 2 * start > len(traits) or count_with(traits, start, stop, FIGURE) == stop - start
    is_last = len(traits) >= _ARTICLE and start > len(traits) - _TINY_SECTION
    return bool(is_last and before & THEN_STOP and before & THEN_BRACKET and traits[start] & HAN)


@inlined
def _is_heading(hashes: U64, traits: I32, cues: U64, start: int, stop: int) -> bool:
    """A line that is no sentence. At the end, where a request may stand, only a publisher's name or address."""
    shortest = 5 if traits[start] & HAN else 3  # a name alone may be all that tells two forms apart
    if (
        not _is_line(traits, start, stop)
        or traits[stop - 1] & PAUSES
        or not shortest <= stop - start <= _LONGEST_HEADING
    ):
        return False
    if 2 * start < len(traits):
        return True
    is_names = count_with(traits, start, stop, _NAMES_AND_FIGURES) == stop - start
    return bool(is_names and (traits[start - 1] & CREDIT or _cues_in(cues, hashes, start, stop) & PUBLISHER))


@inlined
def _is_field(traits: I32, start: int, stop: int) -> bool:
    """A line of a form, such as "Status: paid" or "尊敬的张三："."""
    has_label = count_with(traits, start, min(start + _FEW, stop), THEN_COLON) or traits[stop - 1] & THEN_COLON
    return bool(has_label) and stop - start < 2 * _FEW and _is_line(traits, start, stop)


@inlined
def _is_request(hashes: U64, traits: I32, cues: U64, start: int, stop: int) -> bool:
    """A question or an instruction, at the very start or end."""
    if start and stop <= len(traits) - _CLOSING:
        return False
    if traits[stop - 1] & THEN_QUESTION_MARK or cues_at(cues, hashes, start) & REQUEST:
        return True
    asks = _cues_in(cues, hashes, start, stop if traits[start] & HAN else start + 1) & ASKING
    return bool(asks and start > len(traits) - _CLOSING and not traits[stop - 1] & THEN_STOP)


@inlined
def _flag_prose(hashes: U64, traits: I32, cues: U64) -> None:
    size, start, is_answer = len(traits), signed(0), False
    edge, headlines_left = min(_EDGE, size // 3), 1 + (size >= _ARTICLE)  # further lines may be a list or an address
    while start < size:
        stop = _end_of_piece(hashes, traits, cues, start)
        is_at_edge = stop <= edge or start >= size - edge
        if _is_request(hashes, traits, cues, start, stop):
            zone, is_answer = STRICT, start > 0
        elif is_at_edge and (
            _is_credit(hashes, traits, cues, start, stop, is_answer) or _ends_credit(traits, start, stop)
        ):
            zone = CREDIT
        elif is_answer or _is_field(traits, start, stop):
            zone = STRICT
        elif is_at_edge and (headlines_left or stop > edge) and _is_heading(hashes, traits, cues, start, stop):
            zone, headlines_left = HEADING | LOOSE, max(headlines_left - 1, 0)
        else:
            zone, headlines_left = 0, 0
        add_trait(traits, start, stop, zone)
        start = stop


@inlined
def _flag_code(traits: I32, first_line: int) -> None:
    """The code must stay. Its request may be reworded, but for signs, figures and a verb that says something."""
    add_trait(traits, signed(0), first_line, LOOSE)
    if not count_with(traits, first_line, len(traits), QUOTED):  # a reply's signs only make it look like code
        add_trait(traits, first_line, len(traits), STRICT)
    for at in range(len(traits)):
        if traits[at] & (SIGN | FIGURE) if at else not traits[at] & COMMON:
            traits[at] |= STRICT


@inlined
def _flag_authors(traits: I32) -> int:
    """Flag a last line such as "Shum, D. and Gill, H. Brain 2011 43", after its first name. Returns where it starts."""
    start, stop, further_authors = len(traits) - 1, len(traits), 0
    while start > 0 and not traits[start - 1] & THEN_BREAK:
        start -= 1
        if start + 2 < stop and traits[start] & ENGLISH and traits[start + 1] & THEN_COMMA:
            further_authors += traits[start + 1] & traits[start + 2] & CAPITAL != 0
    is_names = 4 * count_with(traits, start, stop, _NAMES_AND_FIGURES | FOREIGN) >= 3 * (stop - start)
    if start <= 0 or not (further_authors and is_names and traits[stop - 1] & FIGURE):
        return stop
    add_trait(traits, start + 1, stop, CREDIT)
    return start


@inlined
def _flag_section(hashes: U64, traits: I32, cues: U64) -> None:
    start, size, first_line = signed(0), len(traits), signed(1)
    while first_line < min(size, _LONGEST_REQUEST) and not traits[first_line - 1] & THEN_BREAK:
        first_line += 1
    if size < _TINY_SECTION or _is_chat(hashes, traits, cues):
        add_trait(traits, start, size, STRICT)
    elif _is_code(traits, first_line) and not count_with(traits, start, size, FOREIGN):
        is_request = traits[0] & (CAPITAL | HAN)
        _flag_code(traits, first_line if is_request else start)
    elif _is_english_or_chinese(traits):
        _flag_prose(hashes, traits, cues)
    else:
        add_trait(traits, start, size, STRICT)


@kernel
def flag_zones(hashes: U64, bounds: I64, cues: U64, traits: Out[I32]) -> None:
    for section in range(len(bounds) - 1):
        start = bounds[section]
        stop = start + _flag_authors(traits[start : bounds[section + 1]])
        _flag_section(hashes[start:stop], traits[start:stop], cues)
