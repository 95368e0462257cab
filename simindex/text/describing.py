"""Tokens to terms. A term is a token with its traits, except that a whole figure, such as -1,250.5, is one term."""

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I32, I64, U8, U32, U64, Out, inlined, kernel, signed
from simindex.text.cutting import read_character
from simindex.text.folding import BLANK, CODE_MASK, KIND_SHIFT, OPERATOR
from simindex.text.lexicon import SHORT_FORM_SHIFT, look_up
from simindex.text.traits import (
    AFTER_BRACKET,
    ALTERNATIVES_SHIFT,
    ARTICLE,
    BEFORE_BRACKET,
    BEFORE_COLON,
    BEFORE_COMMA,
    BEFORE_PAUSE,
    CAPITAL,
    COMMON,
    ENDS_QUESTION,
    FIGURE,
    FILLER,
    FOREIGN,
    HAN,
    MONTHS,
    NAME,
    NEGATION,
    NUMBERS,
    OPENS_LINE,
    OPENS_SENTENCE,
    QUOTED,
    SIGN,
)

LONG_WORD = 9  # letters
_NEWLINE, _SPACE, _MINUS, _PERIOD, _COMMA_SIGN, _TILDE, _AMPERSAND, _GREATER = b"\n -.,~&>"
_DIGIT_0, _DIGIT_9, _UPPER_A, _UPPER_Z, _LOWER_A, _LOWER_T = b"09AZat"
_FIRST_HAN, _LAST_HAN = 0x3400, 0x9FFF
_TWO_BYTES, _THREE_BYTES = 0xC3, 0xE0  # lead bytes of letters
_DASHES = tuple(map(ord, "~–—"))
_RAISED_LEADS = (0xC2, 0xE2)  # of ², ½ and ①, which fold to plain digits
_MARKUP_SIGNS = tuple(b"&/<>")
_NUMBER = NUMBERS << ALTERNATIVES_SHIFT

# What the gap between two tokens holds.
_BLANK, _BREAK, _STOP, _QUESTION, _COLON, _COMMA, _BRACKET, _QUOTING, _APOSTROPHE = (1 << bit for bit in range(9))
_PUNCTUATION = {
    _BREAK: "\n",
    _STOP: ".!?。؟।",
    _QUESTION: "?؟",
    _COLON: ":",
    _COMMA: ",;、",
    _BRACKET: "()[]{}【】",
    _QUOTING: ">:»",
    _APOSTROPHE: "'’",
}
_GAP_BITS = np.zeros(ord("】") + 2, np.int16)
for _bit, _signs in _PUNCTUATION.items():
    _GAP_BITS[list(map(ord, _signs))] |= _bit


@inlined
def _read_gap(utf8: U8, at: int, stop: int, folding: U32) -> tuple[int, int]:
    """What the gap holds, and its character if it has just one."""
    if stop == at + 1 and utf8[at] == _SPACE:
        return _BLANK, signed(_SPACE)
    gap = code = characters = 0
    while at < stop:
        lead = utf8[at]
        unit, at = read_character(utf8, at, stop, folding)
        code, characters = unit & CODE_MASK, characters + 1
        bits = signed(_GAP_BITS[min(code, len(_GAP_BITS) - 1)])
        bits = bits & ~_QUOTING if lead >= _THREE_BYTES else bits  # a Chinese line may be wrapped before a colon
        gap = gap & ~_QUOTING if bits & _BREAK else gap
        gap |= bits | (_BLANK if unit >> KIND_SHIFT == BLANK else 0)
    return gap, code if characters == 1 else 0


@inlined
def _read_token(utf8: U8, at: int, stop: int, folding: U32) -> tuple[int, int]:
    """The traits that its characters give a token, and the last of them."""
    traits = CAPITAL if _UPPER_A <= utf8[at] <= _UPPER_Z else 0
    code = 0
    while at < stop:
        if utf8[at] >= _LOWER_A and utf8[at] < _LOWER_A + 26:
            code, at = signed(utf8[at]), at + 1
            continue
        lead = utf8[at]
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
def is_digit(utf8: U8, at: int) -> bool:
    return bool(0 <= at < len(utf8) and _DIGIT_0 <= utf8[at] <= _DIGIT_9)


@inlined
def _continues_figure(before: int, traits: int, gap: int, separator: int) -> bool:
    if before >> ALTERNATIVES_SHIFT != NUMBERS or traits >> ALTERNATIVES_SHIFT != NUMBERS:
        return False
    if before & traits & FIGURE and not (before | traits) & SIGN:
        return separator != 0 and not gap & (_BLANK | _BRACKET)
    if traits & FIGURE:
        return gap & ~_BLANK == 0 and (before | traits) & SIGN != 0
    return gap & ~(_BLANK if traits & CAPITAL else _BLANK | _BREAK) == 0  # a line may be wrapped before "million"


@inlined
def _joint(separator: int, digits: int) -> int:
    """What a sign within a figure means, or 0 if nothing: 1,500 is 1500, and 1,50 is 1.50."""
    if separator == _COMMA_SIGN and 2 <= digits <= 3:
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
def _traits_before(gap: int) -> int:
    traits = BEFORE_PAUSE if gap & (_STOP | _COLON | _COMMA) else 0
    traits |= (BEFORE_COMMA if gap & _COMMA else 0) | (BEFORE_BRACKET if gap & _BRACKET else 0)
    return traits | (BEFORE_COLON if gap & _COLON else 0) | (ENDS_QUESTION if gap & _QUESTION else 0)


@inlined
def _traits_after(gap: int, before: int, in_lower_case: bool) -> int:
    """A line that starts in lower case goes on with the sentence of a wrapped text."""
    traits = (AFTER_BRACKET if gap & _BRACKET else 0) | (OPENS_SENTENCE if gap & _STOP else 0)
    if not gap & _BREAK:
        return traits | before & QUOTED
    return traits | OPENS_LINE | (QUOTED if gap & _QUOTING else 0) | (0 if in_lower_case else OPENS_SENTENCE)


@inlined
def _is_filler(utf8: U8, stop: int, code: int, traits: int, next_traits: int) -> bool:
    """A `~` that stands for a tone of voice or for a dash, and both tokens of `&nbsp;`."""
    if code == _TILDE:
        return not is_digit(utf8, stop) or is_digit(utf8, stop - 2)
    return bool((next_traits if code == _AMPERSAND else traits) & FILLER)


@inlined
def _traits_in_place(utf8: U8, start: int, stop: int, code: int, traits: int, gap: int) -> int:
    """Add what the bytes beside a token tell: the sign of a figure, a sign of markup, the "t" of "don't"."""
    is_between_digits = is_digit(utf8, start - 1) and is_digit(utf8, stop)
    if traits & FIGURE or (traits & SIGN and (code == _MINUS or is_between_digits)):
        return traits & ~CAPITAL | FIGURE | _NUMBER
    if code in _MARKUP_SIGNS and not (gap & _BLANK and stop < len(utf8) and utf8[stop] == _SPACE):
        return traits | COMMON
    return traits | (NEGATION if gap == _APOSTROPHE and code == _LOWER_T and stop == start + 1 else 0)


@inlined
def _is_name(traits: int, letters: int) -> bool:
    """Of a word with a capital. At the start of a sentence, few long words are names, and none that the lexicon has."""
    kind = traits >> ALTERNATIVES_SHIFT
    if traits & COMMON or letters == 1 or kind == MONTHS:
        return False
    return not traits & OPENS_SENTENCE or not (kind or traits & NEGATION or letters >= LONG_WORD)


@inlined
def _has_leading_point(utf8: U8, start: int) -> bool:
    return bool(start and utf8[start - 1] == _PERIOD and (start == 1 or utf8[start - 2] == _SPACE))


@inlined
def _describe_section(
    utf8: U8, offset: int, tokens: U64, spans: I64, folding: U32, words: U64, hashes: U64, traits: I32, places: I32
) -> int:
    count = end = before = length_before = signed(0)  # `before` has the traits of the token before
    figure = GOLDEN
    for token in range(len(tokens)):
        start, stop, value = spans[2 * token] - offset, spans[2 * token + 1] - offset, tokens[token]
        found, code = _read_token(utf8, start, stop, folding)
        short_form, known = divmod(look_up(words, value), 1 << SHORT_FORM_SHIFT)
        found |= known
        if found & (FILLER | SIGN) and len(tokens) > 1:
            next_traits = look_up(words, tokens[min(token + 1, len(tokens) - 1)])
            if _is_filler(utf8, stop, code, found, next_traits):
                continue
        gap, separator = _read_gap(utf8, end, start, folding)
        found = _traits_in_place(utf8, start, stop, code, found, gap)
        is_title = before & CAPITAL and length_before <= 3 and not gap & _BREAK and utf8[end] == _PERIOD  # Dr.
        if is_title or (separator and not (before | found) & HAN):  # example.com
            gap &= ~(_STOP | _QUESTION)

        # Chinese lines are wrapped anywhere, also between two digits.
        is_wrapped = before & found & FIGURE and separator == _NEWLINE and count > 1 and traits[count - 2] & HAN
        continues = is_wrapped or _continues_figure(before, found, gap, separator)
        if found >> ALTERNATIVES_SHIFT == NUMBERS:
            if not continues:
                has_point = found & FIGURE and _has_leading_point(utf8, start)
                figure, joint = GOLDEN, signed(_PERIOD) if has_point else 0
            elif found & FIGURE:
                joint = 0 if is_wrapped or gap & _BLANK else _joint(separator, stop - start)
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
            hashes[count - 1], traits[count - 1] = value, traits[count - 1] & ~(SIGN | CAPITAL | NAME) | FIGURE
            found |= before & QUOTED
        else:
            in_lower_case = count > 0 and _LOWER_A <= utf8[start] < _LOWER_A + 26
            found |= _traits_after(gap if count else gap | _BREAK, before, in_lower_case)
            if code == _GREATER and before & OPENS_LINE and not gap:  # "Doug> " and "|> "
                found |= QUOTED
            if found & CAPITAL and _is_name(found, stop - start):
                found |= NAME
            if count:
                traits[count - 1] |= _traits_before(gap)
                if found & ARTICLE and before & OPENS_SENTENCE and gap == _BLANK:
                    traits[count - 1] &= ~(CAPITAL | NAME)  # a verb or a preposition: "Write a"
            hashes[count], traits[count], places[2 * count] = value, found, start
            count += 1
        places[2 * count - 1], before, length_before, end = stop, found, stop - start, stop
    if count:
        traits[count - 1] |= _traits_before(_read_gap(utf8, end, len(utf8), folding)[0])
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
