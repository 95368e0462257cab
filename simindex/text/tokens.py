"""UTF-8 to folded tokens. A token is a 64-bit hash, odd for a single character and even for a word."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I64, U8, U32, U64, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, slices, string_array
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
    OPERATOR,
    SINGLE,
    UNSPACED,
    folding_table,
)

_CHUNK_BYTES = 1 << 19  # a chunk's tokens stay in the cache for the steps that follow
_TOKENS_PER_BYTE = 2  # at most: the three bytes of ㌖ are six kana
_UNSPACED_LETTERS = 5  # the mean length of a Thai, Lao, Khmer or Burmese token
_ZERO, _ONE, _BASE = np.uint64(0), np.uint64(1), np.uint64(5)
_NEWLINE, _SPACE, _BANG, _STAR, _MINUS, _EQUALS, _GREATER, _DIGIT_0, _DIGIT_9 = b"\n !*-=>09"
_COMMA, _PERIOD, _LOWER_A, _LOWER_Z = b",.az"


@dataclass(frozen=True)
class PlacedTokens:
    """A text's tokens, with the code points at which each starts and ends."""

    text: str
    tokens: U64
    starts: I64
    ends: I64


def tokenize(texts: Any) -> Ragged:
    """The tokens of each text of an Arrow `large_string` array."""
    return _tokenize(Ragged.of_strings(texts), placed=False)[0]


def tokenize_in_chunks(texts: Any) -> Iterator[Ragged]:
    """The same for many texts, a few consecutive ones at a time."""
    utf8 = Ragged.of_strings(texts)
    for start, stop in slices(utf8.bounds, _CHUNK_BYTES):
        yield _tokenize(utf8.rows(start, stop), placed=False)[0]


def place_tokens(text: str) -> PlacedTokens:
    utf8 = Ragged.of_strings(string_array([text]))
    tokens, spans = _tokenize(utf8, placed=True)
    if len(utf8.values) != len(text):
        before = np.zeros(len(utf8.values) + 1, np.int32)
        np.cumsum(utf8.values & 0xC0 != 0x80, out=before[1:])
        spans = before[spans].astype(np.int64)
    return PlacedTokens(text, tokens.values, spans[0::2], spans[1::2])


def _tokenize(utf8: Ragged, placed: bool) -> tuple[Ragged, I64]:
    room = _TOKENS_PER_BYTE * int(utf8.bounds[-1] - utf8.bounds[0]) + 1
    tokens, bounds = np.empty(room, np.uint64), np.zeros(len(utf8.bounds), np.int64)
    stride = 2 if placed else 0
    spans = np.empty(room * stride + 2, np.int64)
    _cut(utf8.values, utf8.bounds, folding_table(), _byte_values(), tokens, bounds, spans, stride)
    count = int(bounds[-1])
    return Ragged(tokens[:count], bounds), spans[: count * stride]


@functools.cache
def _byte_values() -> U64:
    values = np.ones(256, np.uint64)
    _fill_byte_values(folding_table(), values)
    return values


@kernel
def _fill_byte_values(table: U32, values: Out[U64]) -> None:
    """An ASCII letter's value, 0 for a separator, and 1 for a byte that needs a closer look."""
    for byte in range(128):
        kind = table[byte] >> KIND_SHIFT
        if kind != OPERATOR:
            values[byte] = _value(signed(table[byte] & CODE_MASK)) if kind == LETTER else _ZERO


@inlined
def _value(code: Any) -> np.uint64:
    return mix(np.uint64(code) + GOLDEN) & ~_ONE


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
    left, right = data[at - 1], data[min(after, end - 1)]
    emphasis = (left == _STAR) | (right == _STAR) | (right == _COMMA) | (right == _PERIOD)
    return bool(not emphasis and (left <= _SPACE) == (right <= _SPACE))


@kernel
def _cut(
    data: U8,
    offsets: I64,
    table: U32,
    byte_values: U64,
    tokens: Out[U64],
    bounds: Out[I64],
    spans: Out[I64],
    stride: int,
) -> None:
    count = 0
    for text in range(len(offsets) - 1):
        begin, end = offsets[text], offsets[text + 1]
        at, start = begin, begin
        word = _ZERO  # hash of the open word
        as_latin = _ZERO  # the same with Greek look-alikes read as Latin, once it has any
        unspaced = 0  # the last letter, while the open word is in a script without spaces
        single_end = -1  # where the last one-character token ended, for marks that follow it
        while at <= end:
            if as_latin == 0 and unspaced == 0:
                # ASCII, without a branch at the ends of words: the store counts only when one ends.
                while at < end and byte_values[data[np.uintp(at)]] != 1:
                    value = byte_values[data[np.uintp(at)]]
                    tokens[np.uintp(count)] = word
                    if stride:
                        spans[count * 2], spans[count * 2 + 1] = start, at
                        start = start if word else at
                    count += (word != 0) & (value == 0)
                    word = (word * _BASE + value) & (_ZERO - np.uint64(value != 0))
                    at += 1
                # Han and kana, which are three bytes each.
                while word == 0 and at + 2 < end and data[np.uintp(at)] >> 4 == 0xE:
                    second, third = data[np.uintp(at + 1)] & 0x3F, data[np.uintp(at + 2)] & 0x3F
                    entry = table[np.uintp((data[np.uintp(at)] & 0xF) << 12 | second << 6 | third)]
                    if entry >> KIND_SHIFT != SINGLE:
                        break
                    tokens[np.uintp(count)] = _value(signed(entry & CODE_MASK)) | _ONE
                    if stride:
                        spans[count * 2], spans[count * 2 + 1] = at, at + 3
                    count += 1
                    at += 3
                    single_end = at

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
                    if word:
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
                if word and not continues:
                    if as_latin:
                        for inside in range(start, at):
                            if _LOWER_A <= data[inside] | 0x20 <= _LOWER_Z:
                                word = as_latin
                    tokens[count] = word
                    spans[count * stride], spans[count * stride + 1] = start, after if part else at
                    count += 1
                    word = as_latin = _ZERO
                unspaced = code if kind == UNSPACED else 0

                if kind == LETTER or kind == UNSPACED:  # noqa: SIM109
                    start = start if word else at
                    look_alike = unit >> EXTRA_SHIFT & EXTRA_MASK
                    if look_alike or as_latin:
                        as_latin = (as_latin or word) * _BASE + (_value(look_alike) if look_alike else value)
                    word = word * _BASE + value
                elif kind >= SINGLE:
                    value |= _ONE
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
                    word = word * _BASE + _value(unit & CODE_MASK)
            tokens[count] = word
            spans[count * stride], spans[count * stride + 1] = begin, end
            count += word != 0
        bounds[text + 1] = count
