"""The tokenizer's kernel. `cut_text` defines the tokens; the two loops before it only take the common cases faster."""

from typing import Any

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I64, U8, U32, U64, Out, inlined, kernel, signed
from simindex.native.vectors import bytes_in, eight_bytes, lowest_bit
from simindex.text.folding import (
    BLANK,
    CODE_MASK,
    CODE_POINTS,
    COMBINING,
    EXPANSION,
    EXTRA_MASK,
    EXTRA_SHIFT,
    INVISIBLE,
    KIND_SHIFT,
    LETTER,
    OPERATOR,
    SEPARATOR,
    SINGLE,
    UNSPACED,
)

_UNSPACED_LETTERS = 5  # the mean length of a Thai, Lao, Khmer or Burmese token
_NEWLINE, _SPACE, _BANG, _STAR, _MINUS, _EQUALS, _GREATER, _DIGIT_0, _DIGIT_9 = b"\n !*-=>09"
_COMMA, _PERIOD, _OPENING, _LOWER_A, _LOWER_Z = b",.(az"
_TILDE, _CARET, _QUESTION, _APOSTROPHE, _LOWER_I = b"~^?'i"
_CLOSING, _CLOSING_SQUARE = b")]"
_ARITHMETIC = tuple(b"=+*^")
_AFTER_A_VARIABLE = (*_ARITHMETIC, *b" -/<>)")  # the blank is the end of the text
_OFF_THE_LINE_LEADS = (0xC2, 0xE2)  # the first bytes of all that `_position` knows
_ALPHA, _OMEGA, _CURLY_APOSTROPHE, _MINUS_SIGN, _FIRST_EMOJI = map(ord, "αω’−☀")
_HAN_NUMERALS = tuple(map(ord, "〇零一二三四五六七八九十百千万亿"))
_ON_THE_LINE, _SUPERSCRIPT, _SUBSCRIPT, _FRACTION = range(4)
_ZERO, _ONE = np.uint64(0), np.uint64(1)
_LOWER_CASE = np.uint64(0x2020202020202020)  # digits have this bit already
_SINGLE_FACTOR = np.uint64(0xD6E8FEB86659FD93)
_letters, _alphabetic = bytes_in("09", "AZ", "az"), bytes_in("AZ", "az")
_operators = bytes_in("!!", "$&", "*+", "--", "//", "<>", "^^", "||", "~~")
_dashes, _stars, _no_number_follows = bytes_in("--"), bytes_in("**"), bytes_in("!/", ":~")
_equals, _greater, _newlines = bytes_in("=="), bytes_in(">>"), bytes_in("\n\n")
_beyond_ascii = bytes_in("\x80\xff")


@inlined
def _value(code: int) -> np.uint64:
    return np.uint64(code) if code < 128 else mix(np.uint64(code)) & ~_ONE


@inlined
def _single(code: int) -> np.uint64:
    return np.uint64(2 * code + 1) * _SINGLE_FACTOR


@inlined
def _append(word: Any, letters: Any, count: int) -> Any:
    """Shift in 1 to 8 letters of a byte each. The caller mixes the word after every eighth."""
    bits = np.uint64(8 * count & 63)
    return (word << bits | word >> (-bits & np.uint64(63))) ^ letters


@inlined
def _finish(word: Any) -> np.uint64:
    return mix(word + GOLDEN) & ~_ONE


@inlined
def _code_point(data: U8, at: int, end: int) -> tuple[int, int]:
    """The character at `at`, and where the next begins. The end reads as a blank."""
    lead = signed(data[at]) if at < end else signed(_SPACE)
    size = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead
    if size > 1:
        code &= 0x7F >> size
        for following in range(at + 1, min(at + size, end)):
            code = code << 6 | data[following] & 0x3F
    return code, at + int(size)


@inlined
def read_character(data: U8, at: int, end: int, table: U32) -> tuple[Any, int]:
    """The same, with the character's unit."""
    code, after = _code_point(data, at, end)
    return signed(table[min(code, CODE_POINTS - 1)]), after


@inlined
def _next(data: U8, at: int, end: int, table: U32, skipped: int) -> tuple[Any, int]:
    """The first unit from `at` on of a kind above `skipped`, and its end. Without one, a blank."""
    while at < end:
        unit, at = read_character(data, at, end, table)
        if unit >> KIND_SHIFT > skipped:
            return unit, at
    return signed(table[_SPACE]), end


@inlined
def _previous(data: U8, begin: int, at: int, table: U32, skipped: int) -> tuple[Any, int]:
    """The last unit before `at` of a kind above `skipped`, and its start. Without one, a blank."""
    end = at
    while at > begin:
        at -= 1
        if data[at] & 0xC0 != 0x80:
            unit = read_character(data, at, end, table)[0]
            if unit >> KIND_SHIFT > skipped:
                return unit, at
    return signed(table[_SPACE]), begin


@inlined
def _kind(unit: int, table: U32) -> int:
    """What a character is. One that expands counts as its first part."""
    if unit >> KIND_SHIFT == EXPANSION:
        return signed(table[unit & CODE_MASK]) >> KIND_SHIFT
    return unit >> KIND_SHIFT


@inlined
def _is_digit(unit: int) -> bool:
    return _DIGIT_0 <= unit & CODE_MASK <= _DIGIT_9


@inlined
def _is_latin_or_greek(unit: int) -> bool:
    return _LOWER_A <= unit & CODE_MASK <= _LOWER_Z or _ALPHA <= unit & CODE_MASK <= _OMEGA


@inlined
def _joins_a_word(unit: int, table: U32) -> bool:
    if (unit & CODE_MASK) in (_APOSTROPHE, _CURLY_APOSTROPHE):
        return True
    return _kind(unit, table) in (LETTER, COMBINING)


@inlined
def _position(code: int) -> int:
    if code in (0xB2, 0xB3, 0xB9) or 0x2070 <= code <= 0x207F:
        return _SUPERSCRIPT
    if 0x2080 <= code <= 0x2089:
        return _SUBSCRIPT
    if 0xBC <= code <= 0xBE or 0x2150 <= code <= 0x215F or code == 0x2189:
        return _FRACTION
    return _ON_THE_LINE


@inlined
def _implied_sign(data: U8, begin: int, at: int, end: int, table: U32) -> int:
    """The sign that plain text would have before `at`, or 0: 10² is 10^2, and 1½ is 1 1/2."""
    position = _position(_code_point(data, at, end)[0])
    if position == _ON_THE_LINE:
        return 0
    left, start = _previous(data, begin, at, table, INVISIBLE)
    if not _is_digit(left) or _position(_code_point(data, start, end)[0]) == position:
        return 0
    return _CARET if position == _SUPERSCRIPT else _SPACE


@inlined
def _phrase_ends(data: U8, begin: int, at: int, table: U32) -> bool:
    """Whether words, and not a number or a formula, come before `at`."""
    left, start = _previous(data, begin, at, table, BLANK)
    kind, code = _kind(left, table), left & CODE_MASK
    if kind in (SINGLE, UNSPACED):
        return code not in _HAN_NUMERALS
    if _previous(data, begin, at, table, INVISIBLE)[0] >> KIND_SHIFT == BLANK:
        return False
    if _is_latin_or_greek(left):  # one letter is a variable, or the start of A~D
        return _joins_a_word(_previous(data, begin, start, table, INVISIBLE)[0], table)
    if kind == OPERATOR:
        return bool(code == _BANG or code >= _FIRST_EMOJI)
    if kind == SEPARATOR:
        return bool(code in (_PERIOD, _QUESTION) or code >= 128)
    return not _is_digit(left)


@inlined
def _flourish_end(data: U8, begin: int, at: int, end: int, table: U32) -> int:
    """Where the tildes from `at` on end if they only close a phrase, as in 好喝～ and thanks~~; else `at`."""
    if not _phrase_ends(data, begin, at, table):
        return at
    stop = at
    adjacent, after = _next(data, stop, end, table, INVISIBLE)
    while adjacent & CODE_MASK == _TILDE:
        stop = after
        adjacent, after = _next(data, stop, end, table, INVISIBLE)
    right = _next(data, stop, end, table, BLANK)[0]
    if _is_digit(right) or right & CODE_MASK == _MINUS:  # a range or an estimate: 1月～3月, 约～5
        return at
    code = adjacent & CODE_MASK
    if code >= 128 or adjacent >> KIND_SHIFT == BLANK or code in (_BANG, _QUESTION, _PERIOD, _COMMA, _CLOSING):
        return stop
    return at


@inlined
def _term_ends(data: U8, begin: int, at: int, table: U32, spaced: bool) -> bool:
    """Whether a term such as x, 2x, x², f(x) or a[i] comes before `at`. With `spaced`, a number will do."""
    left, at = _previous(data, begin, at, table, BLANK)
    while (left & CODE_MASK) in (_CLOSING, _CLOSING_SQUARE):
        left, at = _previous(data, begin, at, table, INVISIBLE)
    number = _is_digit(left)
    while _is_digit(left):
        left, at = _previous(data, begin, at, table, INVISIBLE)
    if not _is_latin_or_greek(left):
        return number and spaced
    outer = _previous(data, begin, at, table, INVISIBLE)[0]
    return _is_digit(outer) or not (_joins_a_word(outer, table) or outer & CODE_MASK == _PERIOD)


@inlined
def _term_begins(data: U8, at: int, end: int, table: U32) -> bool:
    """Whether a term such as y, y², g(x) or (b + c) comes from `at` on."""
    right, at = _next(data, at, end, table, BLANK)
    while right & CODE_MASK == _OPENING:
        right, at = _next(data, at, end, table, INVISIBLE)
    if not _is_latin_or_greek(right):
        return False
    outer, at = _next(data, at, end, table, INVISIBLE)
    if _joins_a_word(outer, table):
        return _is_digit(outer)
    if (outer & CODE_MASK) in (_PERIOD, _MINUS):  # U.S. and e-mail, but not the b of a-b-c
        further, at = _next(data, at, end, table, INVISIBLE)
        if outer & CODE_MASK == _PERIOD:
            return not _joins_a_word(further, table)
        return not (_joins_a_word(further, table) and _joins_a_word(_next(data, at, end, table, INVISIBLE)[0], table))
    if (right & CODE_MASK) in (_LOWER_A, _LOWER_I) and outer >> KIND_SHIFT == BLANK:  # the words "a" and "I"
        return (_next(data, at, end, table, BLANK)[0] & CODE_MASK) in _AFTER_A_VARIABLE
    return True


@inlined
def _is_minus(data: U8, begin: int, at: int, after: int, end: int, table: U32) -> bool:
    """A minus stands before a number, or between terms whose names are single letters."""
    following = _next(data, after, end, table, BLANK)[0]
    if not _is_latin_or_greek(following) and following & CODE_MASK != _OPENING:
        return _is_digit(following)
    left, right = _previous(data, begin, at, table, INVISIBLE)[0], _next(data, after, end, table, INVISIBLE)[0]
    spaced = left & CODE_MASK == right & CODE_MASK == _SPACE
    if not (_term_begins(data, after, end, table) and _term_ends(data, begin, at, table, spaced)):
        return False
    if spaced:
        return not _starts_a_line(data, begin, at)
    if _code_point(data, at, end)[0] == _MINUS_SIGN:
        return True
    if left >> KIND_SHIFT == BLANK or right >> KIND_SHIFT == BLANK:  # a bullet or an -option
        return False
    return _is_in_a_formula(data, begin, at, after, end, table)


@inlined
def _is_in_a_formula(data: U8, begin: int, at: int, after: int, end: int, table: U32) -> bool:
    """Tell x=a-b and (a-b) from A-Z and the x-y plane, by the signs beyond the two letters."""
    start, stop = _previous(data, begin, at, table, BLANK)[1], _next(data, after, end, table, BLANK)[1]
    left = _previous(data, begin, start, table, BLANK)[0] & CODE_MASK
    right = _next(data, stop, end, table, BLANK)[0] & CODE_MASK
    if left in _ARITHMETIC or right in _ARITHMETIC:
        return True
    return right in (_OPENING, _CLOSING) and data[after] >= _LOWER_A  # not the (L-R) of a caption


@inlined
def _starts_a_line(data: U8, begin: int, at: int) -> bool:
    while at > begin and data[at - 1] <= _SPACE and data[at - 1] != _NEWLINE:
        at -= 1
    return bool(at == begin or data[at - 1] == _NEWLINE)


@inlined
def _is_operator(data: U8, begin: int, at: int, after: int, end: int, table: U32, code: int) -> bool:
    """Tell `-`, `!`, `*` and `>` as operators from hyphens, exclamations and markup."""
    if code == _MINUS:
        return _is_minus(data, begin, at, after, end, table)
    left, right = data[at - 1] if at > begin else _SPACE, data[after] if after < end else _SPACE
    if code == _BANG:
        if (left <= _SPACE or left == _OPENING) and _LOWER_A <= right | 0x20 <= _LOWER_Z:
            return True
        return bool(_next(data, after, end, table, BLANK)[0] & CODE_MASK == _EQUALS)
    if code != _STAR and code != _GREATER:
        return True
    before = at - 1
    while before >= begin and at - before < 16 and (data[before] == _SPACE or data[before] == _GREATER):
        before -= 1
    if before < begin or data[before] == _NEWLINE:
        return False
    if code == _GREATER:
        return True
    doubled = (left == _STAR) | (right == _STAR)
    if right == _STAR:
        right = data[after + 1] if after + 1 < end else _SPACE
    elif left == _STAR:
        left = data[at - 2] if at - 2 >= begin else _NEWLINE
    if doubled:  # a power has operands or spaces on both sides; bold has neither
        return bool((left == _SPACE and right == _SPACE) or (_is_operand(left) and _is_operand(right)))
    return bool(right != _COMMA and right != _PERIOD and (left <= _SPACE) == (right <= _SPACE))


@inlined
def _is_operand(byte: int) -> bool:
    return _LOWER_A <= byte | 0x20 <= _LOWER_Z or _DIGIT_0 <= byte <= _DIGIT_9 or byte | 1 == _OPENING | 1


@inlined
def _ascii_words(
    data: U8, begin: int, at: int, end: int, tokens: U64, count: int, spans: I64, stride: int
) -> tuple[int, int]:
    """Take whole words, 64 bytes at a time, up to an operator or a word that may hold more than ASCII."""
    while at < end and at + 72 <= len(data):
        letters, foreign = _letters(data, at), _beyond_ascii(data, at)
        # Most of `-`, `*`, `=` and `>` are hyphens, rules and quoting, as the bytes beside them show.
        dashes, alphabetic = _dashes(data, at), _alphabetic(data, at)
        beside_no_term = alphabetic << 1 & alphabetic << 2 | dashes << 1 | _dashes(data, at + 1)
        plain = dashes & beside_no_term & _no_number_follows(data, at + 1)
        if at - 2 >= begin:
            plain |= _stars(data, at - 2) & _stars(data, at - 1) & _stars(data, at)
            plain |= _equals(data, at - 2) & _equals(data, at - 1) & _equals(data, at)
        quoting = _greater(data, at) & _newlines(data, at) << 1
        plain |= quoting | _greater(data, at) & quoting << 1
        limit = min(lowest_bit(foreign | _operators(data, at) & ~plain), end - at)
        sure = limit + (limit == end - at or (limit < 64 and foreign >> limit & 1 == 0))
        letters &= ~(-1 << limit) if limit < 64 else -1
        starts, stops = letters & ~(letters << 1), ~letters & letters << 1
        stops &= ~(-1 << sure) if sure < 64 else -1
        while stops:
            start, stop = at + lowest_bit(starts), at + lowest_bit(stops)
            starts, stops, word, first = starts & starts - 1, stops & stops - 1, _ZERO, start
            while stop - first > 8:
                word = mix(word ^ (eight_bytes(data, first) | _LOWER_CASE))
                first += 8
            last = (eight_bytes(data, first) | _LOWER_CASE) >> np.uint64(64 - 8 * (stop - first))
            word = _append(word, last, stop - first)
            tokens[np.uintp(count)] = _finish(mix(word) if stop - first == 8 else word)
            if stride:
                spans[2 * count], spans[2 * count + 1] = start, stop
            count += 1
        taken = min(limit, lowest_bit(starts))
        at += taken
        if limit < 64 or not taken:
            break
    return at, count


@inlined
def _wide_characters(
    data: U8, at: int, end: int, table: U32, tokens: U64, count: int, spans: I64, stride: int
) -> tuple[int, int, bool]:
    """Take Han, kana and their punctuation, which are three bytes each. Also says if the last was a token."""
    single = False
    while at + 2 < end:
        if data[np.uintp(at)] >> 4 != 0xE:
            if data[np.uintp(at)] not in (_NEWLINE, _SPACE):
                break
            at, single = at + 1, False  # wrapped lines are common
            continue
        second, third = data[np.uintp(at + 1)] & 0x3F, data[np.uintp(at + 2)] & 0x3F
        unit = signed(table[np.uintp((data[np.uintp(at)] & 0xF) << 12 | second << 6 | third)])
        if not (1 << SINGLE | 1 << SEPARATOR | 1 << BLANK) >> (unit >> KIND_SHIFT) & 1:
            break
        tokens[np.uintp(count)], single = _single(unit & CODE_MASK), unit >> KIND_SHIFT == SINGLE
        if stride:
            spans[2 * count], spans[2 * count + 1] = at, at + 3
        at, count = at + 3, count + single
    return at, count, single


@inlined
def cut_text(data: U8, begin: int, end: int, table: U32, tokens: U64, count: int, spans: I64, stride: int) -> int:
    """Write a text's tokens after the first `count`, and return the new count."""
    first_token = count
    at, start, length = begin, begin, 0
    word = _ZERO  # hash of the open word, of `length` letters
    as_latin = _ZERO  # the same with Greek look-alikes read as Latin, once it has any
    unspaced = 0  # the last letter, while the open word is in a script without spaces
    single_end = -1  # where the last one-character token ended, for marks that follow it
    while at <= end:
        while length == 0 and at < end:
            if data[at] < 128:
                at, count = _ascii_words(data, begin, at, end, tokens, count, spans, stride)
            before = at
            at, count, single = _wide_characters(data, at, end, table, tokens, count, spans, stride)
            single_end = at if single else single_end
            if at == before:
                break

        unit, after = read_character(data, at, end, table)
        if length and at < end and data[at] in _OFF_THE_LINE_LEADS:
            sign = _implied_sign(data, begin, at, end, table)
            if sign:  # it takes no room and closes the word; then the character is read again
                unit, after = signed(table[sign]), at
        if unit & CODE_MASK == _TILDE and at > begin and data[at - 1] != _TILDE:  # a run is judged at its first
            stop = _flourish_end(data, begin, at, end, table)
            if stop > at:
                unit, after = signed(table[_SPACE]), stop
        expanded = unit >> KIND_SHIFT == EXPANSION
        first = unit & CODE_MASK
        for part in range(unit >> EXTRA_SHIFT & EXTRA_MASK if expanded else 1):
            if expanded:
                unit = signed(table[first + part])
            kind, code = unit >> KIND_SHIFT, unit & CODE_MASK
            value = _value(code)
            if kind == INVISIBLE:
                single_end = after if single_end == at else single_end
                continue
            if kind == COMBINING:  # added without a shift, so the order of stacked marks is no matter
                if length:
                    word += value
                    as_latin += value if as_latin else _ZERO
                elif single_end >= at:
                    tokens[count - 1] += value
                    spans[(count - 1) * stride + 1] = single_end = after
                continue

            continues = kind == LETTER and unspaced == 0
            if kind == UNSPACED and unspaced:
                # Cut where the letters say so, and an edit moves no boundary but its own.
                continues = mix(value + np.uint64(unspaced)) % np.uint64(_UNSPACED_LETTERS) != 0
            if length and not continues:
                if as_latin:
                    for inside in range(start, at):
                        if _LOWER_A <= data[inside] | 0x20 <= _LOWER_Z:
                            word = as_latin
                tokens[count] = _finish(word)
                spans[count * stride], spans[count * stride + 1] = start, after if part else at
                count += 1
                word, as_latin, length = _ZERO, _ZERO, 0
            unspaced = code if kind == UNSPACED else 0

            if kind == LETTER or kind == UNSPACED:  # noqa: SIM109
                start, length = start if length else at, length + 1
                look_alike = unit >> EXTRA_SHIFT & EXTRA_MASK
                if look_alike or as_latin:
                    as_latin = _append(as_latin or word, _value(look_alike or code), 1)
                word = _append(word, value, 1)
                if length & 7 == 0:
                    word, as_latin = mix(word), mix(as_latin)
            elif kind >= SINGLE:
                value = _single(code)
                if code < 128:  # a rule of ===== is two tokens, however long
                    repeated = count - first_token > 1 and tokens[count - 1] == tokens[count - 2] == value
                    if repeated or not _is_operator(data, begin, at, after, end, table, code):
                        continue
                tokens[count] = value
                spans[count * stride], spans[count * stride + 1] = at, after
                count += 1
                single_end = after
        at = after

    if count == first_token:  # a text of punctuation alone is one token
        at = begin
        while at < end:
            unit, at = read_character(data, at, end, table)
            if unit >> KIND_SHIFT > BLANK:
                word = mix(word + _single(unit & CODE_MASK))
        tokens[count] = word
        spans[count * stride], spans[count * stride + 1] = begin, end
        count += word != 0
    return count


@kernel
def cut(data: U8, offsets: I64, table: U32, tokens: Out[U64], bounds: Out[I64], spans: Out[I64], stride: int) -> None:
    """With a stride of 2, `spans` gets each token's first byte and end; with 0 it is a place to write to."""
    for text in range(len(offsets) - 1):
        bounds[text + 1] = cut_text(data, offsets[text], offsets[text + 1], table, tokens, bounds[text], spans, stride)
