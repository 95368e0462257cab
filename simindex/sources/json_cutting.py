"""Cutting the strings of plain lines of JSON where they stand, without the GIL. What stays keeps its escapes."""

import numpy as np

from simindex.native.kernel import I32, I64, U8, Mask, Out, inlined, kernel, signed
from simindex.native.ragged import characters_in, first_at_least
from simindex.sources.cuts import RowCuts
from simindex.sources.json_scanning import Paths, next_special, read_escape, scan_lines
from simindex.sources.lines import Block
from simindex.sources.spans import FIRST_TEXT

_BACKSLASH = ord("\\")


def bytes_to_cut(block: Block, first_row: int, cuts: RowCuts, paths: Paths) -> tuple[I64, I64, Mask]:
    """Each cut's range in the block, and whether that was found. It is, for all cuts of a line or for none."""
    lines = np.unique(cuts.rows) - first_row
    is_plain, spans = scan_lines(block.array, block.bounds[lines], block.bounds[lines + 1], paths)
    strings = spans.table[spans.table[:, 1] >= FIRST_TEXT]
    strings = strings[np.lexsort((strings[:, 1], strings[:, 0]))]
    records, string_starts, string_stops = (np.ascontiguousarray(strings[:, column]) for column in (0, 2, 3))
    first_cuts = np.append(cuts.rows.searchsorted(lines + first_row), len(cuts.rows))
    offsets = np.column_stack([cuts.starts, cuts.ends]).astype(np.int64).reshape(-1)
    characters = np.empty(len(lines), np.int64)
    _to_bytes(block.array, records, string_starts, string_stops, 2 * first_cuts, offsets, characters)
    is_found = is_plain & (characters == cuts.characters[first_cuts[:-1]])
    return offsets[0::2], offsets[1::2], np.repeat(is_found, np.diff(first_cuts))


@inlined
def _skip_characters(data: U8, at: int, stop: int, most: int) -> tuple[int, int]:
    """Where so many characters of a string end, or else the string; and how many that were."""
    count = 0
    while at < stop and count < most:
        if data[at] == _BACKSLASH:
            at, count = read_escape(data, at)[1], count + 1
            continue
        plain = data[at : min(next_special(data[: min(stop, at + most - count) + 64], at), stop, at + most - count)]
        at, count = at + len(plain), count + characters_in(plain)
    while at < stop and data[at] & 0xC0 == 0x80:
        at += 1
    return at, count


@kernel
def _to_bytes(
    data: U8, records: I32, starts: I32, stops: I32, first_offsets: I64, offsets: Out[I64], characters: Out[I64]
) -> None:
    """Turn offsets among the code points of each record's joined strings into places in the data."""
    for record in range(len(characters)):
        offset, counted = first_offsets[record], -1
        for string in range(first_at_least(records, record), first_at_least(records, record + 1)):
            at, stop, counted = signed(starts[string]), signed(stops[string]), counted + 1
            while True:
                wanted = offsets[offset] - counted if offset < first_offsets[record + 1] else 1 << 40
                at, skipped = _skip_characters(data, at, stop, wanted)
                counted += skipped
                if skipped < wanted:
                    break
                offsets[offset], offset = at, offset + 1
        characters[record] = counted
