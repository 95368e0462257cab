"""Texts as the copy rule reads them: sections of terms, each with its traits and its place."""

from typing import Any, NamedTuple

import numpy as np

from simindex.native.kernel import I32, I64, U8, U64, Allocate, Array, inlined
from simindex.native.ragged import Ragged, slices
from simindex.text.describing import describe
from simindex.text.folding import folding_table
from simindex.text.lexicon import cue_table, word_table
from simindex.text.sections import cut_sections
from simindex.text.tokens import tokenize_bytes
from simindex.text.traits import HAN
from simindex.text.zones import flag_zones

_CHUNK_BYTES = 1 << 18
_BYTES_PER_TERM = 3  # or more, in all but code and tables


class Terms(NamedTuple):
    """The terms of many texts. A kernel takes these arrays one by one, and puts them together again."""

    utf8: U8
    utf8_bounds: I64  # of the sections
    first_sections: I64  # of each text, and one more
    bounds: I64  # of each section's terms
    hashes: U64
    traits: I32
    starts: I32  # in bytes, from the start of the section
    cues: U64  # the lexicon's table


class Section(NamedTuple):
    utf8: U8
    hashes: U64
    traits: I32
    starts: I32


@inlined
def section_of(terms: Terms, section: int) -> Section:
    start, stop = terms.bounds[section], terms.bounds[section + 1]
    utf8 = terms.utf8[terms.utf8_bounds[section] : terms.utf8_bounds[section + 1]]
    return Section(utf8, terms.hashes[start:stop], terms.traits[start:stop], terms.starts[start:stop])


def read_terms(texts: Any, section_ends: Ragged, allocate: Allocate = np.zeros, ends: I32 | None = None) -> Terms:
    """Read an Arrow `large_string` array. If `ends` is given, it gets the byte at which each term ends."""
    sections, first_sections = cut_sections(Ragged.of_strings(texts), section_ends)
    room = int(sections.bounds[-1] - sections.bounds[0]) // _BYTES_PER_TERM + 1
    hashes, traits, starts = allocate(room, np.uint64), allocate(room, np.int32), allocate(room, np.int32)
    bounds = np.zeros(len(sections) + 1, np.int64)
    for first, stop in slices(sections.bounds, _CHUNK_BYTES):
        chunk, done = sections.rows(first, stop), bounds[first]
        tokens, spans = tokenize_bytes(chunk, placed=True)
        if (needed := done + len(tokens.values)) > len(hashes):
            hashes, traits, starts = (_grown(each[:done], 2 * needed, allocate) for each in (hashes, traits, starts))
        places, filled = np.empty(len(spans), np.int32), np.zeros(len(chunk) + 1, np.int64)
        cut = (chunk.values, chunk.bounds, tokens.values, tokens.bounds, spans)
        describe(*cut, folding_table(), word_table(), hashes[done:], traits[done:], places, filled)
        bounds[first : stop + 1], count = done + filled, filled[-1]
        starts[done : done + count] = places[0 : 2 * count : 2]
        if ends is not None:
            ends[done : done + count] = places[1 : 2 * count : 2]
        flag_zones(hashes, bounds[first : stop + 1], cue_table(False), traits)
    cues = cue_table(bool(np.bitwise_or.reduce(traits[: bounds[-1]]) & HAN))
    return Terms(sections.values, sections.bounds, first_sections, bounds, hashes, traits, starts, cues)


def _grown(values: Array, room: int, allocate: Allocate) -> Array:
    grown = allocate(room, values.dtype)
    grown[: len(values)] = values
    return grown
