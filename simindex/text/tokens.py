"""UTF-8 to folded tokens. A token is a 64-bit hash, odd for a single character and even for a word."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simindex.native.kernel import F64, I64, U8, U64, Out, kernel
from simindex.native.ragged import Ragged, characters_in, slices
from simindex.text.cutting import cut
from simindex.text.folding import folding_table
from simindex.text.sections import cut_sections

CHUNK_BYTES = 1 << 19  # a chunk's tokens stay in the cache for the steps that follow
_WORDS_PER_CHARACTER = 0.6
TOKENS_PER_BYTE = 2  # at most: the three bytes of ㌖ are six kana


@dataclass(frozen=True)
class PlacedTokens:
    """A text's tokens, with the code points at which each starts and ends."""

    text: str
    tokens: U64
    starts: I64
    ends: I64


class SectionTokens(NamedTuple):
    """Texts cut into sections, and those into tokens. If they are placed, `spans` has each one's first byte and end."""

    utf8: Ragged
    first_sections: I64  # of each text, and one more
    tokens: Ragged
    spans: I64

    @classmethod
    def of(cls, texts: Any, section_ends: Ragged, placed: bool = False) -> "SectionTokens":
        sections, first_sections = cut_sections(Ragged.of_strings(texts), section_ends)
        return cls(sections, first_sections, *tokenize_bytes(sections, placed))

    @classmethod
    def of_text(cls, text: str) -> "SectionTokens":
        """As one section, placed."""
        utf8 = Ragged.of_texts([text])
        return cls(utf8, np.arange(2), *tokenize_bytes(utf8, placed=True))

    @property
    def text_bounds(self) -> I64:
        """Each text's first token, and one more."""
        return self.tokens.bounds[self.first_sections]

    @property
    def by_text(self) -> Ragged:
        return Ragged(self.tokens.values, self.text_bounds)

    def characters_before(self, texts: I64, offsets: I64) -> I64:
        """The code points from the start of each of these texts to a byte offset. It is quickest if those rise."""
        counts = np.empty(len(offsets), np.int64)
        _count_characters_before(self.utf8.values, self.utf8.bounds[self.first_sections[texts]], offsets, counts)
        return counts


def tokenize(texts: Any) -> Ragged:
    """The tokens of each text of an Arrow `large_string` array."""
    return tokenize_bytes(Ragged.of_strings(texts), placed=False)[0]


def tokenize_in_chunks(texts: Any) -> Iterator[Ragged]:
    """The same for many texts, a few consecutive ones at a time."""
    utf8 = Ragged.of_strings(texts)
    for start, stop in slices(utf8.bounds, CHUNK_BYTES):
        yield tokenize_bytes(utf8.rows(start, stop), placed=False)[0]


def place_tokens(text: str) -> PlacedTokens:
    utf8, _, tokens, spans = SectionTokens.of_text(text)
    if len(utf8.values) != len(text):
        before = np.zeros(len(utf8.values) + 1, np.int32)
        np.cumsum(utf8.values & 0xC0 != 0x80, out=before[1:])
        spans = before[spans].astype(np.int64)
    return PlacedTokens(text, tokens.values, spans[0::2], spans[1::2])


def sizes_in_words(tokens: U64) -> F64:
    """So that one length serves every script."""
    return np.where(tokens & np.uint64(1), _WORDS_PER_CHARACTER, 1.0)


def tokenize_bytes(utf8: Ragged, placed: bool) -> tuple[Ragged, I64]:
    room = TOKENS_PER_BYTE * (utf8.bounds.item(-1) - utf8.bounds.item(0)) + 1
    tokens, bounds = np.empty(room, np.uint64), np.zeros(len(utf8.bounds), np.int64)
    stride = 2 if placed else 0
    spans = np.empty(room * stride + 2, np.int64)
    cut(utf8.values, utf8.bounds, folding_table(), tokens, bounds, spans, stride)
    count = bounds.item(-1)
    return Ragged(tokens[:count], bounds), spans[: count * stride]


@kernel
def _count_characters_before(utf8: U8, starts: I64, offsets: I64, counts: Out[I64]) -> None:
    for at in range(len(offsets)):
        goes_on = at > 0 and starts[at] == starts[at - 1] and offsets[at] >= offsets[at - 1]
        counted_until, counted = (offsets[at - 1], counts[at - 1]) if goes_on else (starts[at], 0)
        counts[at] = counted + characters_in(utf8[counted_until : offsets[at]])
