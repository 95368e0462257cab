"""Where sentences and lines begin. In doubt there is no boundary, so that a cut never splits a sentence."""

import functools

import numpy as np

from simindex.native.kernel import I64, U8, U32, U64, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import string_array
from simindex.native.vectors import bytes_in, lowest_bit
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
_newlines = bytes_in("\n\n")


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
def _length_of_line(utf8: U8, start: int) -> int:
    """As far as it matters."""
    at = start
    while at + 64 <= len(utf8) and at - start <= 2 * _LONGEST_WRAPPED and not _newlines(utf8, at):
        at += 64
    if at + 64 <= len(utf8):
        return at - start + signed(lowest_bit(_newlines(utf8, at)))
    while at < len(utf8) and utf8[at] != _NEWLINE:
        at += 1
    return at - start


@inlined
def _may_be_a_wrap(length: int, neighbour: int, gap: int, goes_on_in_lower_case: bool, is_wrapped_text: bool) -> bool:
    """Whether a line plainly goes on, or is as full as the longer of those beside it."""
    if gap & THEN_COLON or not _SHORTEST_WRAPPED <= length <= _LONGEST_WRAPPED:
        return False
    is_full = length >= _SHORTEST_FULL and 4 * neighbour <= 5 * length
    return bool(
        gap & THEN_COMMA or goes_on_in_lower_case or (is_full and (is_wrapped_text or 4 * neighbour >= 3 * length))
    )


@inlined
def _is_shortened(utf8: U8, start: int, end: int, opens_sentence: bool) -> bool:
    """An initial, or the number of a list's item."""
    return opens_sentence and end - start <= 2 if is_digit(utf8, end - 1) else end - start == 1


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
    waiting, is_wrapped_text, line_start, length_before = 0, False, 0, 0
    for token in range(len(tokens)):
        is_last = token == len(tokens) - 1
        end, start = spans[2 * token + 1] - offset, len(utf8) if is_last else spans[2 * token + 2] - offset
        if not is_last and (start <= end or (start == end + 1 and utf8[end] == _SPACE)):
            continue
        gap = read_gap(utf8, end, start, folding)[0]
        kind = _BREAK if is_last or gap & THEN_BREAK else _GOES_ON
        if gap & THEN_BREAK:
            newline = end + _length_of_line(utf8[:start], end)
            length, line_start = newline - line_start, start
            while utf8[line_start - 1] != _NEWLINE and line_start > end:
                line_start -= 1
            if line_start == newline + 1 and not is_last and waiting < _MOST_WRAPS:
                neighbour = max(length_before, _length_of_line(utf8, line_start))
                kind = (
                    _WRAP
                    if _may_be_a_wrap(length, neighbour, gap, _is_lower_case(utf8, start), is_wrapped_text)
                    else kind
                )
            length_before = length if line_start == newline + 1 else 0
        if gap & THEN_STOP:
            is_shortened = _is_shortened(utf8, spans[2 * token] - offset, end, opens[token])
            is_shortened = is_shortened or look_up(abbreviations, tokens[token]) != 0
            is_beside_han = (tokens[token] | tokens[token + 1 - is_last]) & np.uint64(1) != 0
            if _is_a_stop(utf8, end, start, gap, is_beside_han and not is_digit(utf8, end - 1), is_shortened):
                kind = _STOP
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
