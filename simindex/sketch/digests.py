"""What is taken from a text's bytes: its length, and a checksum by which one of many identical ones stands for all."""

from typing import Any

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I64, U8, U32, U64, Out, kernel
from simindex.native.ragged import Ragged, characters_in
from simindex.native.vectors import eight_bytes
from simindex.text.sections import cut_sections


def text_digests(texts: Any, section_ends: Ragged) -> U64:
    """They cover every byte, because the copy rule reads capitals, punctuation, line ends and quoting signs."""
    sections, first_sections = cut_sections(Ragged.of_strings(texts), section_ends)
    digests = np.empty(len(texts), np.uint64)
    _digest(sections.values, sections.bounds, first_sections, digests)
    return digests


def count_characters(utf8: Ragged) -> U32:
    counts = np.empty(len(utf8), np.uint32)
    _count_characters(utf8.values, utf8.bounds, counts)
    return counts


@kernel
def _count_characters(utf8: U8, bounds: I64, counts: Out[U32]) -> None:
    for text in range(len(counts)):
        counts[text] = characters_in(utf8[bounds[text] : bounds[text + 1]])


@kernel
def _digest(utf8: U8, bounds: I64, first_sections: I64, digests: Out[U64]) -> None:
    for text in range(len(digests)):
        digest = GOLDEN
        for section in range(first_sections[text], first_sections[text + 1]):
            start, stop = bounds[section], bounds[section + 1]
            digest = mix(digest + np.uint64(stop - start))
            for word in range((stop - start) // 8):  # a sum, so that no word waits for the one before it
                digest += mix(eight_bytes(utf8, start + 8 * word) + np.uint64(word + 1) * GOLDEN)
            for at in range(stop - (stop - start) % 8, stop):
                digest = mix(digest + np.uint64(utf8[at]))
        digests[text] = digest
