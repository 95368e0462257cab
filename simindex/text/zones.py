"""The parts of a section that the copy rule treats apart: its frame, and what has to stay word for word.

A frame is known by positive signs only. The last line of a chat looks much like a footer, and is all that it says.
"""

from simindex.native.kernel import I32, I64, U8, U64, Out, inlined, kernel, signed
from simindex.text.describing import is_digit
from simindex.text.lexicon import APPEAL, ATTRIBUTION, CALENDAR, DATELINE, LABEL, NOTICE, OFFICE, ROLE, cues_at
from simindex.text.traits import (
    AFTER_BRACKET,
    BEFORE_BRACKET,
    BEFORE_COLON,
    BEFORE_COMMA,
    BEFORE_PAUSE,
    CAPITAL,
    COMMON,
    CREDIT,
    ENDS_QUESTION,
    ENGLISH,
    FIGURE,
    FOREIGN,
    HAN,
    HEADLINE,
    INTRODUCES_QUOTE,
    NAME,
    OPENS_LINE,
    OPENS_SENTENCE,
    SIGN,
    UNFAMILIAR,
    VERBATIM,
)

# In terms.
_TINY_SECTION = 10
_LONGEST_CREDIT, _LONGEST_DATELINE = 40, 16
_LONGEST_VALUE = 4  # and label, of a line such as "Status: paid"
_CLOSING = 24
_LONGEST_QUESTION = 40
_LONG_TEXT = 2000
_HAN_OPENING = 5  # a label may follow the name of a paper
# In bytes, which make 20 words and 45 Han characters about as long.
_SHORTEST_HEADLINE, _LONGEST_HEADLINE = 15, 140

_OPENS_PIECE = OPENS_LINE | OPENS_SENTENCE | AFTER_BRACKET
_FIRST_LINE, _FIRST_PIECE, _LAST_LINE, _LAST_PIECE = range(4)
_ENDS_LABEL = OPENS_SENTENCE | AFTER_BRACKET
_HAN_BYTES = 3
_COLON, _DIGIT_0 = b":0"
_DATE_SEPARATORS = tuple(b"/-.")


@inlined
def _add(traits: I32, start: int, stop: int, trait: int) -> None:
    for at in range(start, stop):
        traits[at] |= trait


@inlined
def _count(traits: I32, start: int, stop: int, trait: int) -> int:
    count = 0
    for at in range(start, stop):
        count += traits[at] & trait != 0
    return count


@inlined
def _next_with(traits: I32, at: int, stop: int, trait: int) -> int:
    """The first term after `at` that has the trait, or `stop`."""
    at += 1
    while at < stop and not traits[at] & trait:
        at += 1
    return at


@inlined
def _last_with(traits: I32, start: int, at: int, trait: int) -> int:
    """The last term before `at` that has the trait, or `start`."""
    at -= 1
    while at > start and not traits[at] & trait:
        at -= 1
    return at


@inlined
def _is_familiar(traits: I32) -> bool:
    start, size = signed(0), len(traits)
    english, han = _count(traits, start, size, ENGLISH), _count(traits, start, size, HAN)
    is_english = 50 * english >= size and 20 * _count(traits, start, size, COMMON) >= size
    return (is_english or 3 * han >= size) and _count(traits, start, size, FOREIGN) < english + han / 20


@inlined
def _is_year(utf8: U8, place: int) -> bool:
    number, stop = 0, place
    while is_digit(utf8, stop):
        number, stop = 10 * number + signed(utf8[stop]) - _DIGIT_0, stop + 1
    return stop == place + 4 and 1900 <= number < 2100


@inlined
def _is_date_or_clock(utf8: U8, place: int) -> bool:
    """As 2024-05-03, 3/5/24 or 10:30."""
    digits = separators = 0
    while is_digit(utf8, place) or (digits and is_digit(utf8, place + 1)):
        if utf8[place] == _COLON:
            return True
        if utf8[place] in _DATE_SEPARATORS:
            separators += 1
        elif is_digit(utf8, place):
            digits += 1
        else:
            break
        place += 1
    return separators == 2 and digits <= 8


@inlined
def _is_time(utf8: U8, hashes: U64, starts: I32, cues: U64, at: int) -> bool:
    """Does the figure tell a time, or count views, by its shape or by a word beside it?"""
    beside = 0
    for near in range(max(at - 2, 0), min(at + 2, len(hashes))):
        beside |= cues_at(cues, hashes, near)
    return beside & CALENDAR != 0 or _is_year(utf8, signed(starts[at])) or _is_date_or_clock(utf8, signed(starts[at]))


@inlined
def _is_signature(traits: I32, start: int, stop: int) -> bool:
    """A few Han characters in brackets after the last sentence, as Chinese reports are signed."""
    is_bracketed = (
        traits[start] & AFTER_BRACKET and traits[stop - 1] & (BEFORE_BRACKET | BEFORE_PAUSE) == BEFORE_BRACKET
    )
    is_last = stop == len(traits) and traits[start] & OPENS_SENTENCE
    return bool(is_bracketed and is_last and _count(traits, start, stop, HAN) == stop - start < _TINY_SECTION)


@inlined
def _is_labelled(traits: I32, start: int, stop: int, cues: int) -> bool:
    """As "By Jane Doe" or "来源：新华社", and unlike "by how much did it grow" or "分享一个故事"."""
    if traits[stop - 1] & BEFORE_PAUSE or (stop < len(traits) and not traits[stop] & _ENDS_LABEL):
        return False
    if traits[start] & HAN and cues & OFFICE:
        return True
    is_set_off = _count(traits, start, stop, BEFORE_COLON | AFTER_BRACKET)
    plain_words = stop - start - _count(traits, start, stop, CAPITAL | FIGURE | COMMON)
    is_mostly_names = plain_words <= 2 and _count(traits, start, stop, CAPITAL) > plain_words
    return bool(cues & (LABEL | OFFICE) and (is_set_off or is_mostly_names))


@inlined
def _take_credit(utf8: U8, hashes: U64, traits: I32, starts: I32, cues: U64, start: int, stop: int) -> bool:
    """Flag these terms if they are a byline, a dateline, a timestamp or a notice."""
    if stop - start > min(_LONGEST_CREDIT, len(traits) // 3) or _count(traits, start, stop, ENDS_QUESTION | VERBATIM):
        return False
    notices = opening = times = others = 0  # `times` has a bit for each term
    for at in range(start, stop):
        found = cues_at(cues, hashes, at)
        notices += (1 if traits[at] & HAN else 2) if found & NOTICE else 0
        is_opening = at == start or (others < _HAN_OPENING if traits[at] & HAN else times and not others)
        opening |= found if is_opening else 0
        if traits[at] & FIGURE and _is_time(utf8, hashes, starts, cues, at):
            times |= 1 << at - start
        elif not (found & CALENDAR or traits[at] & (COMMON | SIGN)):
            others += 1
    is_labelled = _is_labelled(traits, start, stop, opening | cues_at(cues, hashes, stop - 1) & OFFICE)
    is_notice = notices >= 2 or (opening & APPEAL and traits[start] & CAPITAL)
    may_be_dateline = stop - start <= _LONGEST_DATELINE and 2 * stop <= len(traits)
    is_dateline = may_be_dateline and cues_at(cues, hashes, max(stop - 2, start)) & DATELINE
    is_timestamp = times and others <= (opening & LABEL != 0)
    if not (is_notice or is_labelled or is_dateline or is_timestamp or _is_signature(traits, start, stop)):
        return False
    for at in range(start, stop):
        traits[at] = traits[at] & ~(NAME | (FIGURE if times >> at - start & 1 else 0)) | CREDIT
    return True


@inlined
def _take_headline(traits: I32, starts: I32, start: int, stop: int) -> bool:
    """Flag this line if it is short and no sentence. Capitals tell no name in one that is in title case."""
    if stop - start < 3 or 4 * (stop - start) > len(traits) or not traits[stop] & OPENS_SENTENCE:
        return False
    if traits[stop - 1] & BEFORE_PAUSE or _count(traits, start, stop, VERBATIM):
        return False
    if not _SHORTEST_HEADLINE <= starts[stop] - starts[start] <= _LONGEST_HEADLINE:
        return False
    in_title_case = stop - start > 3 and _count(traits, start, stop, CAPITAL | COMMON | FIGURE) >= stop - start - 1
    for at in range(start, stop):
        traits[at] = traits[at] & ~(NAME if in_title_case else 0) | HEADLINE
    return True


@inlined
def _take_reference(utf8: U8, traits: I32, starts: I32) -> int:
    """Flag a last line such as "Shum, D. and Gill, H. Brain 2011 43 216-223", and return where the body ends.

    Its first author and its year still count: with the title, they say which publication it is.
    """
    stop = len(traits)
    start = _last_with(traits, signed(0), stop, OPENS_LINE)
    further_authors = year = 0
    for at in range(start + 1, stop):
        if traits[at] & FIGURE and not year and _is_year(utf8, signed(starts[at])):
            year = at
        if at + 2 < stop and traits[at] & ENGLISH and traits[at + 1] & BEFORE_COMMA:
            further_authors += traits[at + 1] & traits[at + 2] & CAPITAL != 0
    if not (start and year and further_authors and (traits[start] | traits[start + 1]) & BEFORE_COMMA):
        return stop
    is_list = 4 * _count(traits, start, stop, CAPITAL | COMMON | FIGURE | FOREIGN) >= 3 * (stop - start)
    if not is_list or traits[stop - 1] & BEFORE_PAUSE or _count(traits, start, stop, VERBATIM):
        return stop
    for at in range(start, stop):
        traits[at] = traits[at] & ~(NAME | FIGURE) | CREDIT
    traits[start] |= NAME
    traits[year] |= FIGURE
    return start


@inlined
def _take_record_number(traits: I32) -> int:
    """Flag a first line that numbers a long text, as an archive does, and return where the rest starts."""
    start = signed(0)
    stop = _next_with(traits, start, _TINY_SECTION, OPENS_LINE)
    if len(traits) < _LONG_TEXT or stop > _LONGEST_VALUE + 1 or _count(traits, start, stop, FIGURE) != 1:
        return start
    if not traits[stop - 1] & FIGURE or _count(traits, start, stop, SIGN | BEFORE_PAUSE | VERBATIM):
        return start
    traits[stop - 1] &= ~FIGURE
    _add(traits, start, stop, CREDIT)
    return stop


@inlined
def _end_of_opening_piece(hashes: U64, traits: I32, starts: I32, cues: U64, start: int, stop: int) -> int:
    stop = _next_with(traits, start, min(stop, start + _LONGEST_CREDIT + 1), _OPENS_PIECE)
    for at in range(start, stop - 2):
        if cues_at(cues, hashes, at) & DATELINE and starts[at + 2] - starts[at + 1] > _HAN_BYTES:  # set off
            return at + 2
        if traits[at] & BEFORE_PAUSE:
            break
    return stop


@inlined
def _flag_frame(utf8: U8, hashes: U64, traits: I32, starts: I32, cues: U64) -> tuple[int, int]:
    """Peel lines, or else pieces of lines, off both ends. Returns the body, which is at least half."""
    first, last, has_headline = _take_record_number(traits), _take_reference(utf8, traits, starts), False
    attempt = _FIRST_LINE
    while attempt <= _LAST_PIECE:
        start, stop = first, last
        if attempt == _FIRST_LINE:
            stop = _next_with(traits, first, min(last, first + _LONGEST_HEADLINE), OPENS_LINE)
        elif attempt == _FIRST_PIECE:
            stop = _end_of_opening_piece(hashes, traits, starts, cues, first, last)
        else:
            nearest = max(first, last - _LONGEST_CREDIT - 1)
            start = _last_with(traits, nearest, last, OPENS_LINE if attempt == _LAST_LINE else _OPENS_PIECE)
        is_taken = False
        if 2 * (last - first - (stop - start)) >= len(traits):
            is_taken = _take_credit(utf8, hashes, traits, starts, cues, start, stop)
            is_line = attempt == _FIRST_LINE and traits[start] & traits[stop] & OPENS_LINE
            if is_line and not (is_taken or has_headline):
                is_taken = has_headline = _take_headline(traits, starts, start, stop)
        if not is_taken:
            attempt += 1
        elif attempt < _LAST_LINE:
            first, attempt = stop, _FIRST_LINE
        else:
            last, attempt = start, _LAST_LINE
    return first, last


@inlined
def _flag_labelled(hashes: U64, traits: I32, cues: U64) -> None:
    """Flag a chat from its first role label on, the value in a short line of a form, and the "wrote:" of a reply."""
    size, line = len(traits), 0
    for at in range(size):
        line = at if traits[at] & OPENS_LINE else line
        if not (traits[at] & BEFORE_COLON or line == at):
            continue
        label = at - 1 if traits[at] & HAN and at > line and not traits[at] & OPENS_SENTENCE else at
        found = cues_at(cues, hashes, label)
        if found & ATTRIBUTION:
            traits[at] |= INTRODUCES_QUOTE
        if not traits[at] & BEFORE_COLON:
            continue
        if found & ROLE and not traits[size - 1] & VERBATIM and traits[label] & (CAPITAL | OPENS_SENTENCE | OPENS_LINE):
            _add(traits, at, size, VERBATIM)
        elif at - line < _LONGEST_VALUE:
            stop = _next_with(traits, at, min(size, at + _LONGEST_VALUE + 2), OPENS_LINE)
            if stop - at - 1 <= _LONGEST_VALUE and not (found | cues_at(cues, hashes, line)) & (
                LABEL | APPEAL | NOTICE
            ):
                _add(traits, at + 1, stop, VERBATIM)


@inlined
def _flag_question_and_answer(traits: I32, first: int, last: int) -> None:
    """Flag a question that opens the body or stands near its end, and a last sentence of a few words."""
    sentence = first
    for at in range(first, last):
        sentence = at if traits[at] & OPENS_SENTENCE else sentence
        if traits[at] & ENDS_QUESTION and (sentence == first or at >= last - _CLOSING):
            _add(traits, max(sentence, at - _LONGEST_QUESTION), at + 1, VERBATIM)
    if last - sentence <= _LONGEST_VALUE:
        _add(traits, sentence, last, VERBATIM)


@kernel
def flag_zones(utf8: U8, utf8_bounds: I64, hashes: U64, starts: I32, bounds: I64, cues: U64, traits: Out[I32]) -> None:
    for section in range(len(bounds) - 1):
        start, stop = bounds[section], bounds[section + 1]
        if stop - start < _TINY_SECTION:
            _add(traits, start, stop, VERBATIM)
            continue
        if not _is_familiar(traits[start:stop]):
            _add(traits, start, stop, UNFAMILIAR)
        _flag_labelled(hashes[start:stop], traits[start:stop], cues)
        text = utf8[utf8_bounds[section] : utf8_bounds[section + 1]]
        first, last = _flag_frame(text, hashes[start:stop], traits[start:stop], starts[start:stop], cues)
        _flag_question_and_answer(traits[start:stop], first, last)
