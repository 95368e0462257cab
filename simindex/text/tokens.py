"""UTF-8 to folded tokens. A token is a 64-bit hash, odd for a single character and even for a word."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.native.kernel import I64, U64
from simindex.native.ragged import Ragged, slices, string_array
from simindex.text.cutting import cut
from simindex.text.folding import folding_table

_CHUNK_BYTES = 1 << 19  # a chunk's tokens stay in the cache for the steps that follow
_TOKENS_PER_BYTE = 2  # at most: the three bytes of ㌖ are six kana


@dataclass(frozen=True)
class PlacedTokens:
    """A text's tokens, with the code points at which each starts and ends."""

    text: str
    tokens: U64
    starts: I64
    ends: I64


def tokenize(texts: Any) -> Ragged:
    """The tokens of each text of an Arrow `large_string` array."""
    return tokenize_bytes(Ragged.of_strings(texts), placed=False)[0]


def tokenize_in_chunks(texts: Any) -> Iterator[Ragged]:
    """The same for many texts, a few consecutive ones at a time."""
    utf8 = Ragged.of_strings(texts)
    for start, stop in slices(utf8.bounds, _CHUNK_BYTES):
        yield tokenize_bytes(utf8.rows(start, stop), placed=False)[0]


def place_tokens(text: str) -> PlacedTokens:
    utf8 = Ragged.of_strings(string_array([text]))
    tokens, spans = tokenize_bytes(utf8, placed=True)
    if len(utf8.values) != len(text):
        before = np.zeros(len(utf8.values) + 1, np.int32)
        np.cumsum(utf8.values & 0xC0 != 0x80, out=before[1:])
        spans = before[spans].astype(np.int64)
    return PlacedTokens(text, tokens.values, spans[0::2], spans[1::2])


def tokenize_bytes(utf8: Ragged, placed: bool) -> tuple[Ragged, I64]:
    room = _TOKENS_PER_BYTE * int(utf8.bounds[-1] - utf8.bounds[0]) + 1
    tokens, bounds = np.empty(room, np.uint64), np.zeros(len(utf8.bounds), np.int64)
    stride = 2 if placed else 0
    spans = np.empty(room * stride + 2, np.int64)
    cut(utf8.values, utf8.bounds, folding_table(), tokens, bounds, spans, stride)
    count = int(bounds[-1])
    return Ragged(tokens[:count], bounds), spans[: count * stride]
