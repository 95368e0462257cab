"""Tokens to terms. A term is a token with its traits, except that a whole figure, such as -1,250.5, is one term."""

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I32, I64, U8, U32, U64, Out, inlined, kernel, signed
from simindex.native.vectors import bytes_in, lowest_bit
from simindex.text.cutting import read_character
from simindex.text.folding import BLANK, CODE_MASK, KIND_SHIFT, OPERATOR
from simindex.text.lexicon import SHORT_FORM_SHIFT, look_up
from simindex.text.traits import (
    ALTERNATIVES_SHIFT,
    CAPITAL,
    COMMON,
    DATE,
    FIGURE,
    FILLER,
    FOREIGN,
    HAN,
    NEGATION,
    NUMBERS,
    OPENS_SENTENCE,
    QUOTED,
    SIGN,
    THEN_APOSTROPHE,
    THEN_BLANK,
    THEN_BRACKET,
    THEN_BREAK,
    THEN_COLON,
    THEN_COMMA,
    THEN_QUESTION_MARK,
    THEN_QUOTING,
    THEN_STOP,
)

_NEWLINE, _SPACE, _MINUS, _PERIOD, _COMMA, _TILDE, _AMPERSAND, _GREATER, _COLON = b"\n -.,~&>:"
_DIGIT_0, _DIGIT_9, _UPPER_A, _UPPER_Z, _LOWER_A, _LOWER_T, _LOWER_Z = b"09AZatz"
_FIRST_HAN, _LAST_HAN = 0x3400, 0x9FFF
_FIRST_HAN_BYTES, _LAST_HAN_BYTES = 0xE4B8, 0xE9BF
_lower_case = bytes_in("az")
_TWO_BYTES, _THREE_BYTES = 0xC3, 0xE0  # lead bytes of letters
_DASHES = tuple(map(ord, "~–—"))
_RAISED_LEADS = (0xC2, 0xE2)  # of ², ½ and ①, which fold to plain digits
_MARKUP_SIGNS = tuple(b"&/<>")
_DATE_SEPARATORS, _LONGEST_DATE = tuple(b"-/."), 10
_LONGEST_TITLE = 3  # letters, as in "Mrs."

_PUNCTUATION = {
    THEN_BREAK: "\n",
    THEN_STOP: ".!?。؟।",
    THEN_QUESTION_MARK: "?؟",
    THEN_COLON: ":",
    THEN_COMMA: ",;、",
    THEN_BRACKET: "()[]{}【】",
    THEN_QUOTING: ">:»",
    THEN_APOSTROPHE: "'’",
}
_GAP_BITS = np.zeros(ord("】") + 2, np.int32)
for _bit, _signs in _PUNCTUATION.items():
    _GAP_BITS[list(map(ord, _signs))] |= _bit


@inlined
def is_digit(utf8: U8, at: int) -> bool:
    return bool(0 <= at < len(utf8) and _DIGIT_0 <= utf8[at] <= _DIGIT_9)


@inlined
def read_gap(utf8: U8, at: int, stop: int, folding: U32) -> tuple[int, int]:
    """What stands between two tokens, and its character if it is just one."""
    if stop == at + 1 and utf8[at] == _SPACE:
        return THEN_BLANK, signed(_SPACE)
    gap = code = characters = 0
    while at < stop:
        is_wide = utf8[at] >= _THREE_BYTES
        unit, at = read_character(utf8, at, stop, folding)
        code, characters = unit & CODE_MASK, characters + 1
        bits = signed(_GAP_BITS[min(code, len(_GAP_BITS) - 1)])
        gap |= bits | (THEN_BLANK if unit >> KIND_SHIFT == BLANK else 0)
        if bits & THEN_BREAK or (is_wide and bits & THEN_COLON):  # a Chinese line may be wrapped before a colon
            gap &= ~THEN_QUOTING
    return gap, code if characters == 1 else 0


@inlined
def _read_token(utf8: U8, start: int, stop: int, folding: U32) -> tuple[int, int]:
    """The traits that its characters give a token, and the last of them."""
    traits, code, at = CAPITAL if _UPPER_A <= utf8[start] <= _UPPER_Z else 0, 0, start
    while at < stop:
        lead = utf8[at]
        if _LOWER_A <= lead <= _LOWER_Z:
            code, at = signed(lead), at + 1
            continue
        unit, at = read_character(utf8, at, stop, folding)
        code = unit & CODE_MASK
        if _DIGIT_0 <= code <= _DIGIT_9:
            traits |= FIGURE
        elif unit >> KIND_SHIFT == OPERATOR:
            traits |= SIGN
        elif code >= 128 or _TWO_BYTES <= lead < _THREE_BYTES:  # Cyrillic may fold to Latin look-alikes
            traits |= HAN if _FIRST_HAN <= code <= _LAST_HAN else FOREIGN
    return traits, code


@inlined
def _plain_traits(utf8: U8, end: int, start: int, stop: int) -> int:
    """Of a Han character right after the last token, or a word in lower case after a space; else -1."""
    if start == end:
        return (
            HAN
            if stop == start + 3 and _FIRST_HAN_BYTES <= utf8[start] << 8 | utf8[start + 1] <= _LAST_HAN_BYTES
            else -1
        )
    if start > end + 1 or utf8[end] != _SPACE or start + 64 > len(utf8):
        return -1
    return 0 if lowest_bit(~_lower_case(utf8, start)) == stop - start else -1


@inlined
def _traits_in_place(utf8: U8, start: int, stop: int, code: int, traits: int, gap: int) -> int:
    """Add what the bytes beside a token tell: the sign of a figure, a sign of markup, the "t" of "don't"."""
    is_between_digits = is_digit(utf8, start - 1) and is_digit(utf8, stop)
    if traits & FIGURE or (traits & SIGN and (code == _MINUS or is_between_digits)):
        return traits & ~CAPITAL | FIGURE | NUMBERS << ALTERNATIVES_SHIFT
    if code in _MARKUP_SIGNS and not (gap & THEN_BLANK and stop < len(utf8) and utf8[stop] == _SPACE):
        return traits | COMMON
    return traits | (NEGATION if gap == THEN_APOSTROPHE and code == _LOWER_T and stop == start + 1 else 0)


@inlined
def _continues_figure(before: int, traits: int, gap: int, separator: int) -> bool:
    if before >> ALTERNATIVES_SHIFT != NUMBERS or traits >> ALTERNATIVES_SHIFT != NUMBERS:
        return False
    if before & traits & FIGURE and not (before | traits) & SIGN:
        return separator != 0 and not gap & (THEN_BLANK | THEN_BRACKET)
    if traits & FIGURE:
        return gap & ~THEN_BLANK == 0 and (before | traits) & SIGN != 0
    return gap & ~(THEN_BLANK if traits & CAPITAL else THEN_BLANK | THEN_BREAK) == 0  # wrapped before "million"


@inlined
def _joint(separator: int, digits: int) -> int:
    """What a sign within a figure means, or 0 if nothing: 1,500 is 1500, and 1,50 is 1.50."""
    if separator == _COMMA and 2 <= digits <= 3:
        return signed(_PERIOD) if digits == 2 else 0
    return signed(_MINUS) if separator in _DASHES else separator


@inlined
def _extend_figure(figure: np.uint64, utf8: U8, at: int, stop: int, folding: U32, token: np.uint64) -> np.uint64:
    """Hash digit by digit, so that it does not matter where a figure was cut into tokens."""
    extended = figure
    while at < stop:
        lead = utf8[at]
        unit, at = read_character(utf8, at, stop, folding)
        code = unit & CODE_MASK
        if not (_DIGIT_0 <= code <= _DIGIT_9 or code == _MINUS) or lead in _RAISED_LEADS:
            return figure * GOLDEN + token
        extended = extended * GOLDEN + np.uint64(code)
    return extended


@inlined
def _is_date(figure: U8) -> bool:
    """As 2024-05-03, 03/05/24 or 10:30, and unlike 1.2.3 or a telephone number."""
    separators = 0
    for at in range(min(len(figure), _LONGEST_DATE)):
        if figure[at] == _COLON:
            return is_digit(figure, at + 2)
        separators += figure[at] in _DATE_SEPARATORS
    return separators == 2 and _LONGEST_DATE - 2 <= len(figure) <= _LONGEST_DATE


@inlined
def _place_after(before: int, gap: int, first_byte: int) -> int:
    """A line that starts in lower case goes on with the sentence of a wrapped text."""
    traits = OPENS_SENTENCE if gap & THEN_STOP else 0
    if not gap & THEN_BREAK:
        return traits | before & QUOTED
    is_wrapped = _LOWER_A <= first_byte <= _LOWER_Z
    return traits | (QUOTED if gap & THEN_QUOTING else 0) | (0 if is_wrapped else OPENS_SENTENCE)


@inlined
def _describe_section(
    utf8: U8, offset: int, tokens: U64, spans: I64, folding: U32, words: U64, hashes: U64, traits: I32, places: I32
) -> int:
    count = end = before = length_before = signed(0)  # `before` has the traits of the token before
    figure = GOLDEN
    for token in range(len(tokens)):
        start, stop, value = spans[2 * token] - offset, spans[2 * token + 1] - offset, tokens[token]
        entry = look_up(words, value)
        short_form, known = entry >> SHORT_FORM_SHIFT, entry & (1 << SHORT_FORM_SHIFT) - 1
        plain = _plain_traits(utf8, end, start, stop) if count and not known & FILLER else -1
        if plain >= 0 and known >> ALTERNATIVES_SHIFT != NUMBERS:  # most words, for which all below comes to this
            before = plain | known | before & QUOTED
            if start > end:
                traits[np.uintp(count - 1)] |= THEN_BLANK
            hashes[np.uintp(count)], traits[np.uintp(count)] = value, before
            places[np.uintp(2 * count)], places[np.uintp(2 * count + 1)] = start, stop
            end, count = stop, count + 1
            continue
        found, code = _read_token(utf8, start, stop, folding)
        is_entity = code == _AMPERSAND and token + 1 < len(tokens) and look_up(words, tokens[token + 1]) & FILLER
        is_dash = code == _TILDE and (not is_digit(utf8, stop) or is_digit(utf8, stop - 2))
        if (known & FILLER or is_entity or is_dash) and len(tokens) > 1:
            continue
        gap, separator = read_gap(utf8, end, start, folding)
        found = _traits_in_place(utf8, start, stop, code, found | known, gap)
        is_title = before & CAPITAL and length_before <= _LONGEST_TITLE and utf8[end] == _PERIOD
        if (is_title and not gap & THEN_BREAK) or (separator and not (before | found) & HAN):  # or example.com
            gap &= ~(THEN_STOP | THEN_QUESTION_MARK)

        # Chinese lines are wrapped anywhere, also between two digits.
        is_wrapped = before & found & FIGURE and separator == _NEWLINE and count > 1 and traits[count - 2] & HAN
        continues = is_wrapped or _continues_figure(before, found, gap, separator)
        if found >> ALTERNATIVES_SHIFT == NUMBERS:
            if not continues:
                has_point = start and utf8[start - 1] == _PERIOD and (start == 1 or utf8[start - 2] == _SPACE)
                figure, joint = GOLDEN, signed(_PERIOD) if has_point and found & FIGURE else 0
            elif found & FIGURE:
                joint = 0 if is_wrapped or gap & THEN_BLANK else _joint(separator, stop - start)
            else:
                joint = signed(_SPACE)
            figure = figure * GOLDEN + np.uint64(joint) if joint else figure
            if short_form:
                figure = figure * GOLDEN + np.uint64(short_form >> 8) if short_form >> 8 else figure
                figure = figure * GOLDEN + np.uint64(short_form & 0xFF)
            else:
                figure = _extend_figure(figure, utf8, start, stop, folding, value)
            value, start = mix(figure), start - (joint != 0 and not continues)

        if continues:
            hashes[count - 1], traits[count - 1] = value, traits[count - 1] & ~(SIGN | CAPITAL | DATE) | FIGURE
            traits[count - 1] |= DATE if _is_date(utf8[places[2 * count - 2] : stop]) else 0
            found |= before & QUOTED
        else:
            if count:
                traits[count - 1] |= gap
            found |= _place_after(before, gap if count else gap | THEN_BREAK | THEN_STOP, signed(utf8[start]))
            opens_line = count == 1 or (count > 1 and traits[count - 2] & THEN_BREAK)
            found |= QUOTED if code == _GREATER and opens_line and not gap else 0  # "Doug> " and "|> "
            hashes[count], traits[count], places[2 * count] = value, found, start
            count += 1
        places[2 * count - 1], before, length_before, end = stop, found, stop - start, stop
    if count:
        traits[count - 1] |= read_gap(utf8, end, len(utf8), folding)[0] | THEN_BREAK
    return count


@kernel
def describe(
    utf8: U8,
    utf8_bounds: I64,
    tokens: U64,
    token_bounds: I64,
    spans: I64,
    folding: U32,
    words: U64,
    hashes: Out[U64],
    traits: Out[I32],
    places: Out[I32],
    bounds: Out[I64],
) -> None:
    """Write each section's terms from `bounds[0]` on. `places` gets their first byte and end within the section."""
    for section in range(len(utf8_bounds) - 1):
        offset, first, stop, done = (
            utf8_bounds[section],
            token_bounds[section],
            token_bounds[section + 1],
            bounds[section],
        )
        bounds[section + 1] = done + _describe_section(
            utf8[offset : utf8_bounds[section + 1]],
            offset,
            tokens[first:stop],
            spans[2 * first : 2 * stop],
            folding,
            words,
            hashes[done:],
            traits[done:],
            places[2 * done :],
        )
