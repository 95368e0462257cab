"""A text as sentences of terms, whose order does not matter: stems, characters, and pairs of neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import F64, I64, U8, U32, U64, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import run_starts
from simindex.text.cutting import read_character
from simindex.text.describing import is_digit, read_gap
from simindex.text.folding import (
    CODE_MASK,
    EXPANSION,
    EXTRA_MASK,
    EXTRA_SHIFT,
    INVISIBLE,
    KIND_SHIFT,
    folding_table,
)
from simindex.text.sentences import sentence_starts
from simindex.text.tokens import SectionTokens, sizes_in_words
from simindex.text.traits import PAUSES

# The kinds of terms. A fact is a name or a figure.
NO_TERM, TINY_WORD, SHORT_WORD, WORD, FACT, WORD_PAIR, CHARACTER, CHARACTER_PAIR, CHARACTER_RUN = range(9)
TERMS_OF_A_TOKEN = 3

_STEM = 5  # letters
_LONG_SENTENCE = 25.0  # words; it is cut at its next comma, or at twice that
_UPPER_A, _UPPER_Z = b"AZ"


@dataclass(frozen=True)
class SentenceTerms:
    """A token has three terms in a row: its own, and those that it ends with one and with two tokens before it."""

    terms: U64
    kinds: U8
    opens: Mask  # the tokens that begin a sentence
    sizes: F64  # of the tokens, in words

    @classmethod
    def of(cls, text: str) -> "SentenceTerms":
        placed = SectionTokens.of_text(text)
        tokens, opens, count = placed.tokens.values, sentence_starts(placed), len(placed.tokens.values)
        terms, kinds = np.zeros(TERMS_OF_A_TOKEN * count, np.uint64), np.zeros(TERMS_OF_A_TOKEN * count, np.uint8)
        sizes = sizes_in_words(tokens)
        _read_terms(placed.utf8.values, tokens, placed.spans, sizes, folding_table(), opens, terms, kinds)
        return cls(terms, kinds, opens, sizes)

    def __len__(self) -> int:
        return len(self.opens)

    def only(self, wanted: Mask) -> "SentenceTerms":
        """A sentence ends where the other tokens begin or end."""
        return replace(self.without(~wanted), opens=self.opens | run_starts(wanted))

    def without(self, tokens: Mask) -> "SentenceTerms":
        """No term has a part in these."""
        kinds = self.kinds.copy()
        for term in range(TERMS_OF_A_TOKEN):
            for back in range(term + 1):
                kinds[term::TERMS_OF_A_TOKEN][back:][tokens[: len(tokens) - back]] = NO_TERM
        return replace(self, kinds=kinds)

    def between(self, start: int, stop: int) -> tuple[U64, U8]:
        """The terms and kinds of a range of tokens, a row for each."""
        return self.terms.reshape(len(self), -1)[start:stop], self.kinds.reshape(len(self), -1)[start:stop]

    @property
    def offsets(self) -> F64:
        """The words before each token, and before the end."""
        return np.append(0, np.cumsum(self.sizes))

    @property
    def bounds(self) -> I64:
        """Of the sentences' tokens."""
        return np.append(np.flatnonzero(self.opens), len(self))


@inlined
def _stem(utf8: U8, at: int, end: int, folding: U32) -> tuple[np.uint64, int]:
    """The hash of a word's first letters, and how many those are. It serves any language that inflects at the end."""
    stem, letters = GOLDEN, 0
    while at < end and letters < _STEM:
        unit, at = read_character(utf8, at, end, folding)
        is_ligature, first = unit >> KIND_SHIFT == EXPANSION, unit & CODE_MASK
        for part in range(min(unit >> EXTRA_SHIFT & EXTRA_MASK, _STEM - letters) if is_ligature else 1):
            letter = signed(folding[first + part]) if is_ligature else unit
            if letter >> KIND_SHIFT != INVISIBLE:
                look_alike = letter >> EXTRA_SHIFT & EXTRA_MASK
                stem, letters = stem * GOLDEN + np.uint64(look_alike or letter & CODE_MASK), letters + 1
    return mix(stem), letters


@inlined
def _own_term(utf8: U8, token: np.uint64, start: int, end: int, opens: bool, folding: U32) -> tuple[np.uint64, int]:
    if token & np.uint64(1):
        return mix(token), CHARACTER
    if is_digit(utf8, start):
        return token, FACT
    stem, letters = _stem(utf8, start, end, folding)
    if _UPPER_A <= utf8[start] <= _UPPER_Z and not opens:
        return stem, FACT
    return stem, WORD if letters == _STEM else SHORT_WORD if letters == _STEM - 1 else TINY_WORD


@inlined
def _kind_of_pair(first: int, second: int) -> int:
    """The words of one long name are no more evidence for standing together."""
    if first == second == FACT:
        return NO_TERM
    return CHARACTER_PAIR if first == second == CHARACTER else WORD_PAIR


@kernel
def _read_terms(
    utf8: U8, tokens: U64, spans: I64, sizes: F64, folding: U32, opens: Out[Mask], terms: Out[U64], kinds: Out[U8]
) -> None:
    size = 0.0
    for token in range(len(tokens)):
        at, start, end = TERMS_OF_A_TOKEN * token, spans[2 * token], spans[2 * token + 1]
        terms[at], kinds[at] = _own_term(utf8, tokens[token], start, end, opens[token], folding)
        gap = read_gap(utf8, spans[2 * token - 1], start, folding)[0] if token else 0
        after_a_pause, before = opens[token] or gap & PAUSES != 0, at - TERMS_OF_A_TOKEN
        if not after_a_pause:
            terms[at + 1], kinds[at + 1] = (
                mix(terms[before] * GOLDEN + terms[at]),
                _kind_of_pair(kinds[before], kinds[at]),
            )
            if kinds[at + 1] == kinds[before + 1] == CHARACTER_PAIR:
                terms[at + 2], kinds[at + 2] = mix(terms[before + 1] * GOLDEN + terms[at]), CHARACTER_RUN
        opens[token] |= size >= (_LONG_SENTENCE if after_a_pause else 2 * _LONG_SENTENCE)
        size = sizes[token] + (0.0 if opens[token] else size)
