"""SimHash fingerprints, as rows of 64-bit words with the most significant word first."""

import hashlib
from typing import Any

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import F64, I64, U32, U64, Out, kernel, signed
from simindex.native.ragged import Ragged, slices
from simindex.native.vectors import count_bits
from simindex.recipe import Recipe
from simindex.text.keywords import Keywords, find_keywords
from simindex.text.shingles import distinct_shingles
from simindex.text.tokens import CHUNK_BYTES, tokenize_bytes

_BLOCK = 255  # the most that `count_bits` takes


def fingerprints(texts: Any, recipe: Recipe) -> U64:
    """The fingerprints of an Arrow `large_string` array, shape (n, words)."""
    return fingerprints_of_bytes(Ragged.of_strings(texts), recipe)


def fingerprints_of_bytes(utf8: Ragged, recipe: Recipe) -> U64:
    codes = np.empty((len(utf8), recipe.words), np.uint64)
    for start, stop in slices(utf8.bounds, CHUNK_BYTES):
        chunk = utf8.rows(start, stop)
        codes[start:stop] = simhashes(chunk, tokenize_bytes(chunk, placed=False)[0], recipe)
    return codes


def simhashes(utf8: Ragged, tokens: Ragged, recipe: Recipe) -> U64:
    """The same for texts that are already cut into tokens."""
    if recipe.features == "pairs":
        return _simhash_pairs(tokens, recipe.words)
    keywords = find_keywords(utf8.as_strings().to_pylist(), recipe.dictionary)
    codes = _simhash_keywords(keywords, recipe.words)
    # Texts without a keyword would all share the fingerprint 0.
    wordless = np.flatnonzero(keywords.words.lengths == 0)
    codes[wordless] = _simhash_pairs(tokens.take(wordless), recipe.words)
    return codes


def to_hex(code: U64) -> str:
    return code.astype(">u8").tobytes().hex()


def _simhash_keywords(keywords: Keywords, words: int) -> U64:
    md5 = b"".join([hashlib.md5(word.encode(), usedforsecurity=False).digest() for word in keywords.vocabulary])
    digests = np.frombuffer(md5, ">u8").astype(np.uint64).reshape(-1, 2).take(keywords.words.values, axis=0)
    codes = np.empty((len(keywords.words), words), np.uint64)
    _sum_weights(digests.reshape(-1), keywords.weights, keywords.words.bounds, words, np.empty(64), codes.reshape(-1))
    return codes


def _simhash_pairs(tokens: Ragged, words: int) -> U64:
    pairs = distinct_shingles(tokens, 2)
    codes = np.empty((len(tokens), words), np.uint64)
    _vote(pairs.values, pairs.bounds, words, np.empty(64, np.uint32), codes.reshape(-1))
    return codes


@kernel
def _vote(features: Out[U64], bounds: I64, words: int, totals: Out[U32], codes: Out[U64]) -> None:
    for word in range(words):
        if word:
            for at in range(len(features)):
                features[at] = mix(features[at] + GOLDEN)
        for text in range(len(bounds) - 1):
            start, stop = bounds[text], bounds[text + 1]
            for bit in range(64):
                totals[bit] = 0
            for block in range(start, stop, _BLOCK):
                count_bits(features, block, min(_BLOCK, stop - block), totals)
            code = np.uint64(0)
            for bit in range(64):
                code |= np.uint64(2 * signed(totals[bit]) > stop - start) << np.uint64(bit)
            codes[text * words + word] = code


@kernel
def _sum_weights(digests: U64, weights: F64, bounds: I64, words: int, sums: Out[F64], codes: Out[U64]) -> None:
    # "More than half the weight" is the signed sum's sign, rounded as the simhash package rounds it.
    for text in range(len(bounds) - 1):
        for word in range(words):
            total = 0.0
            for bit in range(64):
                sums[bit] = 0.0
            for at in range(bounds[text], bounds[text + 1]):
                digest, weight = digests[2 * at + 2 - words + word], weights[at]
                total += weight
                for bit in range(64):
                    sums[bit] += weight if digest >> np.uint64(bit) & np.uint64(1) else 0.0
            code = np.uint64(0)
            for bit in range(64):
                code |= np.uint64(sums[bit] > total / 2) << np.uint64(bit)
            codes[text * words + word] = code
