"""The parts of a section that the copy rule treats apart: its frame, and what has to stay word for word.

A frame is known by positive signs only. The last line of a chat looks much like a footer, and is all that it says.
Weaker signs do in an article: a long text that opens with no prompt, greeting or quotation.
"""

from simindex.native.kernel import I32, I64, U8, U64, Out, inlined, kernel, signed
from simindex.text.describing import is_digit
from simindex.text.lexicon import (
    AGENCY,
    APPEAL,
    ASKING,
    ASSISTANT,
    CALENDAR,
    DATELINE,
    GREETING,
    HINT,
    LABEL,
    MAKING,
    NOTICE,
    OFFICE,
    PROMPT,
    REQUEST,
    ROLE,
    TRADE,
    cues_at,
)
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
    INSTRUCTION,
    MARGIN,
    NAME,
    OPENS_LINE,
    OPENS_SENTENCE,
    QUOTED,
    SENSITIVE,
    SIGN,
    UNFAMILIAR,
    VERBATIM,
)

# In terms.
ARTICLE_SIZE = 100
_TINY_SECTION = 10
_LONGEST_CREDIT, _LONGEST_DATELINE = 40, 16
_LONGEST_VALUE = 4  # and label, of a line such as "Status: paid"
_OPENING, _CLOSING = 16, 24
_LONGEST_QUESTION = 40
_AFTERWORD = 12  # what may follow a closing credit
_LONG_TEXT = 2000
_HAN_OPENING = 5  # a label may follow the name of a paper
# In bytes, which make 20 words and 45 Han characters about as long.
_SHORTEST_HEADLINE, _LONGEST_HEADLINE = 15, 140

_OPENS_PIECE = OPENS_LINE | OPENS_SENTENCE | AFTER_BRACKET
_FIRST_LINE, _FIRST_PIECE, _LAST_LINE, _LAST_PIECE, _LAST_TWO_LINES = range(5)
_ENDS_LABEL = OPENS_SENTENCE | AFTER_BRACKET
_INSTRUCTS = REQUEST | MAKING
_BRACKETED = AFTER_BRACKET | BEFORE_BRACKET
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
def _cues_in(cues: U64, hashes: U64, start: int, stop: int) -> int:
    found = 0
    for at in range(max(start, 0), min(stop, len(hashes))):
        found |= cues_at(cues, hashes, at)
    return found


@inlined
def _is_date(utf8: U8, place: int) -> bool:
    """As 2024, 2024-05-03, 3/5/24 or 10:30."""
    number = digits = separators = 0
    while is_digit(utf8, place) or (digits and is_digit(utf8, place + 1)):
        if utf8[place] == _COLON:
            return True
        if utf8[place] in _DATE_SEPARATORS:
            separators += 1
        elif is_digit(utf8, place):
            number, digits = 10 * number + signed(utf8[place]) - _DIGIT_0, digits + 1
        else:
            break
        place += 1
    return (separators == 2 and digits <= 8) or (not separators and 1900 <= number < 2100)


@inlined
def _is_informal(traits: I32, start: int, stop: int) -> bool:
    """Several words without any capital are something that a person typed, and no footer."""
    return stop - start - _count(traits, start, stop, FIGURE) > 2 and not _count(traits, start, stop, CAPITAL | HAN)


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
    if cues & OFFICE and _count(traits, start, min(start + _LONGEST_VALUE, stop), BEFORE_COLON):
        return True
    is_name = start == 0 and 2 < stop <= _LONGEST_VALUE and _count(traits, start, stop, CAPITAL) == stop
    if (traits[stop - 1] & BEFORE_PAUSE and not is_name) or (stop < len(traits) and not traits[stop] & _ENDS_LABEL):
        return False
    if traits[start] & HAN and cues & OFFICE and stop - start < _LONGEST_DATELINE:
        return True
    is_set_off = _count(traits, start, stop, BEFORE_COLON | AFTER_BRACKET)
    plain_words = stop - start - _count(traits, start, stop, CAPITAL | FIGURE | COMMON)
    is_mostly_names = plain_words <= 2 and _count(traits, start, stop, CAPITAL) > plain_words
    return bool(cues & (LABEL | OFFICE) and (is_set_off or is_mostly_names))


@inlined
def _take_credit(utf8: U8, hashes: U64, traits: I32, starts: I32, cues: U64, start: int, stop: int) -> bool:
    """Flag these terms if they are a byline, a dateline, a timestamp or a notice."""
    notices = opening = idle = others = 0  # `idle` has a bit for each figure that is a time, a counter or an address
    for at in range(start, stop):
        found = cues_at(cues, hashes, at)
        notices += (1 if traits[at] & HAN else 2) if found & NOTICE else 0
        is_opening = at == start or (others < _HAN_OPENING if traits[at] & HAN else idle and not others)
        opening |= found if is_opening else 0
        if traits[at] & FIGURE and (
            notices > 1
            or opening & (OFFICE | APPEAL)
            or _cues_in(cues, hashes, at - 2, at + 2) & CALENDAR
            or _is_date(utf8, signed(starts[at]))
        ):
            idle |= 1 << at - start
        elif not (found & CALENDAR or traits[at] & (COMMON | SIGN)):
            others += 1
    is_labelled = _is_labelled(traits, start, stop, opening | found & OFFICE)
    is_notice = notices > 1 or (opening & APPEAL and traits[start] & CAPITAL)
    may_be_dateline = stop - start <= _LONGEST_DATELINE and 2 * stop <= len(traits)
    is_dateline = may_be_dateline and cues_at(cues, hashes, max(stop - 2, start)) & DATELINE
    is_dateline = is_dateline or (found & AGENCY and traits[stop - 1] & AFTER_BRACKET and others <= _LONGEST_VALUE)
    is_timestamp = idle and others <= (opening & LABEL != 0)
    if not (is_notice or is_labelled or is_dateline or is_timestamp or _is_signature(traits, start, stop)):
        return False
    for at in range(start, stop):
        traits[at] = traits[at] & ~(NAME | (FIGURE if idle >> at - start & 1 else 0)) | CREDIT
    return True


@inlined
def _take_margin(hashes: U64, traits: I32, starts: I32, cues: U64, start: int, stop: int) -> bool:
    """Flag an opening line that is short and no sentence, or a closing one of names or of the publishing trade."""
    size, is_last = stop - start, stop == len(traits)
    if not (3 <= size <= len(traits) // 4 and traits[start] & OPENS_LINE and (is_last or traits[stop] & OPENS_LINE)):
        return False
    is_sentence = traits[stop - 1] & BEFORE_PAUSE or not (is_last or traits[stop] & OPENS_SENTENCE)
    in_title_case = size > 3 and not is_sentence and _count(traits, start, stop, CAPITAL | COMMON | FIGURE) >= size - 1
    if cues_at(cues, hashes, start) & _INSTRUCTS:
        return False
    if 2 * stop <= len(traits):
        if is_sentence or not _SHORTEST_HEADLINE <= starts[stop] - starts[start] <= _LONGEST_HEADLINE:
            return False
    else:
        found = _cues_in(cues, hashes, start, stop)
        is_of_the_trade = found & (HINT | NOTICE) or (found & TRADE and _count(traits, start + 1, stop, NAME))
        if found & ASKING or traits[start - 1] & ENDS_QUESTION or not (in_title_case or is_of_the_trade):
            return False
    for at in range(start, stop):
        is_explained = in_title_case or at == start or len(traits) >= ARTICLE_SIZE
        traits[at] = traits[at] & ~(NAME if is_explained else 0) | MARGIN
        for other in range(stop, min(stop + ARTICLE_SIZE, len(traits))):
            if hashes[other] == hashes[at] and not traits[other] & CAPITAL:
                traits[at] &= ~CAPITAL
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
        if traits[at] & FIGURE and not year and _is_date(utf8, signed(starts[at])):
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
    is_labelled_number = traits[stop - 1] & FIGURE and traits[start] & AFTER_BRACKET  # unlike "Invoice 10442"
    if not is_labelled_number or _count(traits, start, stop, SIGN | BEFORE_PAUSE | VERBATIM):
        return start
    traits[stop - 1] &= ~FIGURE
    _add(traits, start, stop, CREDIT)
    return stop


@inlined
def _end_of_opening_piece(hashes: U64, traits: I32, starts: I32, cues: U64, start: int, stop: int) -> int:
    for at in range(start, min(start + _TINY_SECTION, stop)):
        if traits[at] & _BRACKETED == _BRACKETED and cues_at(cues, hashes, at) & AGENCY:
            return at + 1
    stop = _next_with(traits, start, min(stop, start + _LONGEST_CREDIT + 1), _OPENS_PIECE)
    for at in range(start, stop - 2):
        if cues_at(cues, hashes, at) & DATELINE and starts[at + 2] - starts[at + 1] > _HAN_BYTES:  # set off
            return at + 2
        if traits[at] & BEFORE_PAUSE:
            break
    return stop


@inlined
def _flag_chat_and_form(hashes: U64, traits: I32, cues: U64) -> None:
    """Flag a chat from its prompt or its first role label on, a greeting, and the value in a short line of a form."""
    start, size, line = signed(0), len(traits), 0
    if _cues_in(cues, hashes, start, start + _OPENING) & ASSISTANT:
        _add(traits, start, size, VERBATIM)
    for at in range(size):
        line = at if traits[at] & OPENS_LINE else line
        if at >= _LONGEST_VALUE and not traits[at] & BEFORE_COLON:
            continue
        is_in_word = traits[at] & BEFORE_COLON and traits[at] & HAN and not traits[at] & OPENS_SENTENCE
        label = at - 1 if is_in_word else at
        found = cues_at(cues, hashes, label)
        opens = traits[label] & (CAPITAL | OPENS_SENTENCE | OPENS_LINE)
        if opens and ((found & PROMPT and at < _LONGEST_VALUE) or (found & ROLE and traits[at] & BEFORE_COLON)):
            _add(traits, at, size, VERBATIM)
            return
        stop = _next_with(traits, at, min(size, at + _TINY_SECTION), OPENS_LINE)
        if found & GREETING and at == 0:
            _add(traits, at, stop, VERBATIM)
        is_field = traits[at] & BEFORE_COLON and at - line < _LONGEST_VALUE and stop - at - 1 <= _LONGEST_VALUE
        if is_field and not (found | cues_at(cues, hashes, line)) & (LABEL | APPEAL | NOTICE):
            for value in range(at + 1, stop):
                traits[value] |= VERBATIM if traits[value] & (CAPITAL | HAN) else SENSITIVE


@inlined
def _flag_questions(hashes: U64, traits: I32, cues: U64, first: int, last: int) -> None:
    """Flag an opening request or question, a closing question with its answer, and a last sentence of a few words."""
    sentence, opens_with_request = first, cues_at(cues, hashes, first) & _INSTRUCTS
    for at in range(first, last):
        sentence = at if traits[at] & OPENS_SENTENCE else sentence
        start = max(sentence, at - _LONGEST_QUESTION)
        if traits[at] & ENDS_QUESTION and at >= last - _CLOSING:
            _add(traits, start, last, SENSITIVE)
        elif start == first and (opens_with_request or traits[at] & ENDS_QUESTION):
            _add(traits, start, at + 1, SENSITIVE)
    if last - sentence <= _LONGEST_VALUE and last == len(traits):
        _add(traits, sentence, last, SENSITIVE)


@inlined
def _flag_language(hashes: U64, traits: I32, cues: U64) -> None:
    """Flag a request and the code that answers it, or a text in a language whose negations are unknown."""
    start, stop, size = signed(0), len(traits), len(traits)
    code = _next_with(traits, start, size, OPENS_LINE)
    is_request = code <= _LONGEST_QUESTION and _cues_in(cues, hashes, start, start + _LONGEST_VALUE + 1) & MAKING
    if is_request and _TINY_SECTION <= size - code <= 5 * _count(traits, code, size, SIGN | BEFORE_BRACKET):
        stop = code
    english, han = _count(traits, start, stop, ENGLISH), _count(traits, start, stop, HAN)
    is_english = 50 * english >= stop and 20 * _count(traits, start, stop, COMMON) >= stop
    if not (is_english or 3 * han >= stop) or _count(traits, start, stop, FOREIGN) >= english + han / 20:
        stop = start
    elif stop < size:
        _add(traits, start, stop, INSTRUCTION)
    _add(traits, stop, size, UNFAMILIAR)


@inlined
def _flag_frame(utf8: U8, hashes: U64, traits: I32, starts: I32, cues: U64) -> tuple[int, int]:
    """Peel lines, or else pieces of lines, off both ends. Returns the body, which is at least half."""
    first, last = _take_record_number(traits), _take_reference(utf8, traits, starts)
    is_article = len(traits) >= ARTICLE_SIZE and not traits[0] & (VERBATIM | INSTRUCTION | QUOTED)
    attempt, margins = _FIRST_LINE, 0 if traits[0] & INSTRUCTION else 1 + is_article
    while attempt <= _LAST_TWO_LINES:
        start, stop, nearest = first, last, max(first, last - _LONGEST_CREDIT - 1)
        if attempt == _FIRST_LINE:
            stop = _next_with(traits, first, min(last, first + _LONGEST_HEADLINE), OPENS_LINE)
        elif attempt == _FIRST_PIECE:
            stop = _end_of_opening_piece(hashes, traits, starts, cues, first, last)
        else:
            start = _last_with(traits, nearest, last, _OPENS_PIECE if attempt == _LAST_PIECE else OPENS_LINE)
        if attempt == _LAST_TWO_LINES:  # a few words after a closing credit are a part of it
            is_afterword = (
                is_article
                and last - start <= _AFTERWORD
                and not _cues_in(cues, hashes, start, last) & (_INSTRUCTS | ASKING)
            )
            start = _last_with(traits, nearest, start, OPENS_LINE)
            if not (is_afterword and cues_at(cues, hashes, start) & (OFFICE | APPEAL)):
                break
        size = stop - start
        fits = size <= len(traits) // 3 and 2 * (last - first - size) >= len(traits)
        fits = fits and not _count(traits, start, stop, ENDS_QUESTION | VERBATIM)
        fits = fits and not (attempt >= _LAST_LINE and _is_informal(traits, start, stop))
        is_taken = fits and size <= _LONGEST_CREDIT and _take_credit(utf8, hashes, traits, starts, cues, start, stop)
        if fits and margins and not is_taken:
            is_taken = _take_margin(hashes, traits, starts, cues, start, stop)
            margins -= is_taken
        if not is_taken:
            attempt += 1
            margins = 2 * is_article if attempt == _LAST_LINE else margins
        elif attempt < _LAST_LINE:
            first, attempt = stop, _FIRST_LINE
        else:
            last, attempt = start, _LAST_LINE
    return first, last


@kernel
def flag_zones(utf8: U8, utf8_bounds: I64, hashes: U64, starts: I32, bounds: I64, cues: U64, traits: Out[I32]) -> None:
    for section in range(len(bounds) - 1):
        start, stop = bounds[section], bounds[section + 1]
        if stop - start < _TINY_SECTION:
            _add(traits, start, stop, VERBATIM)
            continue
        its_hashes, its_traits = hashes[start:stop], traits[start:stop]
        _flag_language(its_hashes, its_traits, cues)
        _flag_chat_and_form(its_hashes, its_traits, cues)
        text = utf8[utf8_bounds[section] : utf8_bounds[section + 1]]
        first, last = _flag_frame(text, its_hashes, its_traits, starts[start:stop], cues)
        if not its_traits[0] & INSTRUCTION:
            _flag_questions(its_hashes, its_traits, cues, first, last)
