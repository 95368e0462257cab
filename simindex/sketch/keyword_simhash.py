"""The classic SimHash, of weighted keywords and their MD5."""

import hashlib
from collections.abc import Sequence

import numpy as np

from simindex.native.kernel import F64, I64, U64, Out, kernel
from simindex.recipe import Recipe
from simindex.text.keywords import find_keywords


def simhash_keywords(texts: Sequence[str], recipe: Recipe) -> tuple[U64, I64]:
    """Their fingerprints, and the positions of the texts that have no keyword."""
    keywords = find_keywords(texts, recipe.dictionary)
    md5 = b"".join([hashlib.md5(word.encode(), usedforsecurity=False).digest() for word in keywords.vocabulary])
    digests = np.frombuffer(md5, ">u8").astype(np.uint64).reshape(-1, 2).take(keywords.words.values, axis=0)
    codes = np.empty((len(texts), recipe.words), np.uint64)
    _sum_weights(digests.ravel(), keywords.weights, keywords.words.bounds, recipe.words, np.empty(64), codes.ravel())
    return codes, np.flatnonzero(keywords.words.lengths == 0)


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
