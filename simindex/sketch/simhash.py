"""SimHash fingerprints, as rows of 64-bit words with the most significant word first."""

import numpy as np

from simindex.native.hashing import GOLDEN, mix, new_set
from simindex.native.kernel import I64, U8, U32, U64, Out, inlined, kernel, signed
from simindex.native.ragged import Ragged, slices
from simindex.native.vectors import majority_bits
from simindex.recipe import Recipe
from simindex.text.cutting import cut_text
from simindex.text.folding import folding_table
from simindex.text.shingles import write_distinct_shingles
from simindex.text.tokens import CHUNK_BYTES, TOKENS_PER_BYTE, tokenize_bytes


def fingerprints(utf8: Ragged, recipe: Recipe) -> U64:
    """Shape (n, words)."""
    codes, longest = np.empty((len(utf8), recipe.words), np.uint64), utf8.longest_at_most
    if recipe.features == "pairs" and longest <= CHUNK_BYTES:  # in one call, which is most of a short text's time
        room = np.empty(2 * (TOKENS_PER_BYTE * longest + 1), np.uint64)
        table = new_set(TOKENS_PER_BYTE * longest)
        _cut_and_vote(utf8.values, utf8.bounds, folding_table(), recipe.words, room, table, codes.ravel())
        return codes
    for start, stop in slices(utf8.bounds, CHUNK_BYTES):
        chunk = utf8.rows(start, stop)
        codes[start:stop] = simhashes(chunk, tokenize_bytes(chunk, placed=False)[0], recipe)
    return codes


def simhashes(utf8: Ragged, tokens: Ragged, recipe: Recipe) -> U64:
    """The same for texts that are already cut into tokens."""
    if recipe.features == "pairs":
        return _simhash_pairs(tokens, recipe.words)
    from simindex.sketch.keyword_simhash import simhash_keywords

    codes, wordless = simhash_keywords(utf8.as_strings().to_pylist(), recipe)
    # Texts without a keyword would all share the fingerprint 0.
    codes[wordless] = _simhash_pairs(tokens.take(wordless), recipe.words)
    return codes


def to_hex(code: U64) -> str:
    return code.astype(">u8").tobytes().hex()


def _simhash_pairs(tokens: Ragged, words: int) -> U64:
    codes, longest = np.empty((len(tokens), words), np.uint64), tokens.longest_at_most
    _vote_each(tokens.values, tokens.bounds, words, np.empty(longest, np.uint64), new_set(longest), codes.ravel())
    return codes


@inlined
def _vote(tokens: U64, room: U64, table: U64, code: U64) -> None:
    """Each bit of the code is what most of the text's distinct pairs have there."""
    pairs = room[: write_distinct_shingles(tokens, signed(2), room, table)]
    for word in range(len(code)):
        if word:
            for at in range(len(pairs)):
                pairs[at] = mix(pairs[at] + GOLDEN)
        code[word] = majority_bits(pairs, len(pairs))


@kernel
def _vote_each(tokens: U64, bounds: I64, words: int, room: Out[U64], table: Out[U64], codes: Out[U64]) -> None:
    for text in range(len(bounds) - 1):
        _vote(tokens[bounds[text] : bounds[text + 1]], room, table, codes[text * words : (text + 1) * words])


@kernel
def _cut_and_vote(
    utf8: U8, bounds: I64, folding: U32, words: int, room: Out[U64], table: Out[U64], codes: Out[U64]
) -> None:
    tokens, pairs = room[: len(room) // 2], room[len(room) // 2 :]
    no_spans = pairs.view(np.int64)  # only a place to write to
    for text in range(len(bounds) - 1):
        count = cut_text(utf8, bounds[text], bounds[text + 1], folding, tokens, signed(0), no_spans, signed(0))
        _vote(tokens[:count], pairs, table, codes[text * words : (text + 1) * words])
