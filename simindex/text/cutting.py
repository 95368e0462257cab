"""The tokenizer's kernel. `cut` defines the tokens; the two loops before it only take the common cases faster."""

from typing import Any

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I64, U8, U32, U64, Out, inlined, kernel, signed
from simindex.native.vectors import bytes_in, eight_bytes, lowest_bit
from simindex.text.folding import (
    BLANK,
    CODE_MASK,
    CODE_POINTS,
    EXPANSION,
    EXTRA_MASK,
    EXTRA_SHIFT,
    INVISIBLE,
    KIND_SHIFT,
    LETTER,
    MARK,
    SEPARATOR,
    SINGLE,
    UNSPACED,
)

_UNSPACED_LETTERS = 5  # the mean length of a Thai, Lao, Khmer or Burmese token
_NEWLINE, _SPACE, _BANG, _STAR, _MINUS, _EQUALS, _GREATER, _DIGIT_0, _DIGIT_9 = b"\n !*-=>09"
_COMMA, _PERIOD, _OPENING, _LOWER_A, _LOWER_Z = b",.(az"
_ZERO, _ONE = np.uint64(0), np.uint64(1)
_LOWER_CASE = np.uint64(0x2020202020202020)  # digits have this bit already
_SINGLE_FACTOR = np.uint64(0xD6E8FEB86659FD93)
_letters = bytes_in("09", "AZ", "az")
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
def _read(data: U8, at: int, end: int, table: U32) -> tuple[Any, int]:
    """The unit of the character at `at`, and where the next begins. The end reads as a blank."""
    lead = signed(data[at]) if at < end else signed(_SPACE)
    size = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead
    if size > 1:
        code &= 0x7F >> size
        for following in range(at + 1, min(at + size, end)):
            code = code << 6 | data[following] & 0x3F
    return signed(table[min(code, CODE_POINTS - 1)]), at + int(size)


@inlined
def _is_operator(data: U8, begin: int, at: int, after: int, end: int, table: U32, code: int) -> bool:
    """Tell `-`, `!`, `*` and `>` as operators from hyphens, exclamations and markup."""
    left, right = data[at - 1] if at > begin else _SPACE, data[after] if after < end else _SPACE
    if code == _BANG and (left <= _SPACE or left == _OPENING) and _LOWER_A <= right | 0x20 <= _LOWER_Z:
        return True
    if code == _MINUS or code == _BANG:  # noqa: SIM109
        unit, after = _read(data, after, end, table)
        while after < end and unit >> KIND_SHIFT <= BLANK:
            unit, after = _read(data, after, end, table)
        following = unit & CODE_MASK
        return bool(following == _EQUALS if code == _BANG else _DIGIT_0 <= following <= _DIGIT_9)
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
        plain = _dashes(data, at) & _no_number_follows(data, at + 1)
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
    while at + 2 < end and data[np.uintp(at)] >> 4 == 0xE:
        second, third = data[np.uintp(at + 1)] & 0x3F, data[np.uintp(at + 2)] & 0x3F
        unit = signed(table[np.uintp((data[np.uintp(at)] & 0xF) << 12 | second << 6 | third)])
        if not (1 << SINGLE | 1 << SEPARATOR | 1 << BLANK) >> (unit >> KIND_SHIFT) & 1:
            break
        tokens[np.uintp(count)], single = _single(unit & CODE_MASK), unit >> KIND_SHIFT == SINGLE
        if stride:
            spans[2 * count], spans[2 * count + 1] = at, at + 3
        at, count = at + 3, count + single
    return at, count, single


@kernel
def cut(data: U8, offsets: I64, table: U32, tokens: Out[U64], bounds: Out[I64], spans: Out[I64], stride: int) -> None:
    """With a stride of 2, `spans` gets each token's first byte and end; with 0 it is a place to write to."""
    count = 0
    for text in range(len(offsets) - 1):
        begin, end = offsets[text], offsets[text + 1]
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

            unit, after = _read(data, at, end, table)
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
                if kind == MARK:  # added without a shift, so the order of stacked marks is no matter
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
                        repeated = count - bounds[text] > 1 and tokens[count - 1] == tokens[count - 2] == value
                        if repeated or not _is_operator(data, begin, at, after, end, table, code):
                            continue
                    tokens[count] = value
                    spans[count * stride], spans[count * stride + 1] = at, after
                    count += 1
                    single_end = after
            at = after

        if count == bounds[text]:  # a text of punctuation alone is one token
            at = begin
            while at < end:
                unit, at = _read(data, at, end, table)
                if unit >> KIND_SHIFT > BLANK:
                    word = mix(word + _single(unit & CODE_MASK))
            tokens[count] = word
            spans[count * stride], spans[count * stride + 1] = begin, end
            count += word != 0
        bounds[text + 1] = count
