"""Where sentences and lines begin. In doubt there is no boundary, so that a cut never splits a sentence."""

import functools

import numpy as np

from simindex.native.kernel import I64, U8, U32, U64, Mask, Out, inlined, kernel
from simindex.native.ragged import string_array
from simindex.text.describing import is_digit, read_gap
from simindex.text.folding import folding_table
from simindex.text.lexicon import key_table, look_up
from simindex.text.tokens import SectionTokens
from simindex.text.traits import THEN_BLANK, THEN_BREAK, THEN_COLON, THEN_COMMA, THEN_STOP

_ABBREVIATIONS = """
    mr mrs ms dr prof st jr sr gen sen rep gov lt col sgt capt rev pres mt ft inc corp co ltd bros dept univ
    vs etc cf al fig figs eq vol pp ed approx ca jan feb aug sept sep oct nov dec nr bzw mme
"""
_NEWLINE, _SPACE, _PERIOD, _LOWER_A, _LOWER_Z = b"\n .az"
_FULL_STOP = tuple("。".encode())
_SHORTEST_WRAPPED, _SHORTEST_FULL, _LONGEST_WRAPPED = 30, 45, 240  # bytes of a line
_MOST_WRAPS = 12  # in one sentence; more lines without a stop are a list
_GOES_ON, _STOP, _BREAK, _WRAP = range(4)


def sentence_starts(placed: SectionTokens) -> Mask:
    """For each token, whether it opens a sentence, a line or a section. A line that is only wrapped opens nothing."""
    opens = np.zeros(len(placed.tokens.values), np.bool_)
    texts = (placed.utf8.values, placed.utf8.bounds, placed.tokens.values, placed.tokens.bounds, placed.spans)
    _find_starts(*texts, folding_table(), _abbreviations(), np.empty(_MOST_WRAPS + 1, np.int64), opens)
    return opens


@functools.cache
def _abbreviations() -> U64:
    return key_table([(string_array(_ABBREVIATIONS.split()), 1)])


@inlined
def _is_lower_case(utf8: U8, at: int) -> bool:
    return bool(at < len(utf8) and _LOWER_A <= utf8[at] <= _LOWER_Z)


@inlined
def _line_length(utf8: U8, at: int, step: int) -> int:
    """The bytes from `at` to the next newline in that direction, as far as they matter."""
    length = 0
    while 0 <= at < len(utf8) and utf8[at] != _NEWLINE and length <= 2 * _LONGEST_WRAPPED:
        at, length = at + step, length + 1
    return length


@inlined
def _may_be_a_wrap(utf8: U8, end: int, start: int, gap: int, is_wrapped_text: bool) -> bool:
    """Whether the line that ends between two tokens is as full as those around it, or plainly goes on."""
    newline = newlines = 0
    for at in range(end, start):
        if utf8[at] == _NEWLINE:
            newline, newlines = at, newlines + 1
    length = _line_length(utf8, newline - 1, -1)
    if newlines != 1 or gap & THEN_COLON or not _SHORTEST_WRAPPED <= length <= _LONGEST_WRAPPED:
        return False
    if gap & THEN_COMMA or _is_lower_case(utf8, start):
        return True
    neighbour = max(_line_length(utf8, newline - length - 2, -1), _line_length(utf8, newline + 1, 1))
    is_full = length >= _SHORTEST_FULL and 4 * neighbour <= 5 * length
    return is_full and (is_wrapped_text or 4 * neighbour >= 3 * length)


@inlined
def _is_a_stop(utf8: U8, end: int, start: int, gap: int, is_beside_han: bool, is_shortened: bool) -> bool:
    """Of a gap that has a sign such as a period: unlike those in 3.5, in Mr. Smith, and in "Why?" he asked."""
    if start == len(utf8) or (gap & THEN_BREAK and not _is_lower_case(utf8, start)):
        return True
    if gap & THEN_COMMA or (is_shortened and utf8[end] == _PERIOD):
        return False
    if not gap & (THEN_BLANK | THEN_BREAK):
        return is_beside_han or (start - end >= 3 and (utf8[end], utf8[end + 1], utf8[end + 2]) == _FULL_STOP)
    return bool(utf8[end + 1] <= _SPACE or not _is_lower_case(utf8, start))


@inlined
def _starts_in_section(
    utf8: U8, offset: int, tokens: U64, spans: I64, folding: U32, abbreviations: U64, wraps: I64, opens: Mask
) -> None:
    """A line break is taken for a wrap only if a stop then closes the sentence. Until then it waits in `wraps`."""
    waiting, is_wrapped_text = 0, False
    for token in range(len(tokens)):
        is_last = token == len(tokens) - 1
        end, start = spans[2 * token + 1] - offset, len(utf8) if is_last else spans[2 * token + 2] - offset
        if not is_last and (start <= end or (start == end + 1 and utf8[end] == _SPACE)):
            continue
        gap, length = read_gap(utf8, end, start, folding)[0], spans[2 * token + 1] - spans[2 * token]
        is_number = is_digit(utf8, end - 1)
        is_shortened = opens[token] and length <= 2 if is_number else length == 1  # 2. in a list, or an initial
        is_shortened = is_shortened or look_up(abbreviations, tokens[token]) != 0
        is_beside_han = (tokens[token] | tokens[token + 1 - is_last]) & np.uint64(1) != 0 and not is_number
        kind = _GOES_ON
        if gap & THEN_STOP and _is_a_stop(utf8, end, start, gap, is_beside_han, is_shortened):
            kind = _STOP
        elif is_last or gap & THEN_BREAK:
            may_wrap = not is_last and waiting < _MOST_WRAPS and _may_be_a_wrap(utf8, end, start, gap, is_wrapped_text)
            kind = _WRAP if may_wrap else _BREAK
        if kind == _WRAP:
            wraps[waiting], waiting = token + 1, waiting + 1
        elif kind != _GOES_ON:
            for wrap in range(waiting):
                opens[wraps[wrap]] = kind == _BREAK
            is_wrapped_text, waiting = is_wrapped_text or (waiting > 0 and kind == _STOP), 0
            opens[token + 1 - is_last] |= not is_last


@kernel
def _find_starts(
    utf8: U8,
    utf8_bounds: I64,
    tokens: U64,
    bounds: I64,
    spans: I64,
    folding: U32,
    abbreviations: U64,
    wraps: Out[I64],
    opens: Out[Mask],
) -> None:
    for section in range(len(bounds) - 1):
        first, stop, offset = bounds[section], bounds[section + 1], utf8_bounds[section]
        if first < stop:
            opens[first], text = True, utf8[offset : utf8_bounds[section + 1]]
            _starts_in_section(
                text, offset, tokens[first:stop], spans[2 * first :], folding, abbreviations, wraps, opens[first:]
            )
