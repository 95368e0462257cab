"""Which blocks of which documents hold a mark, in about four bytes a mark.

A directory takes a hash's top bits to a run of 32-bit entries. An entry holds the hash's next bits and a
block number. The rest of the hash is dropped, so about one lookup in 5,000 finds a stranger.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simindex.native.kernel import I64, U32, U64, Array, Out, kernel, signed
from simindex.native.ragged import bounds_of, first_at_least, spread
from simindex.native.vectors import prefetch

BLOCK_TOKENS = 256
_PACKED_BLOCK_BITS = np.uint64(24)
_ENTRIES_IN_A_BUCKET = 16
_LONG_BUCKET = 128  # that of a common term

RunTasks = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], object]


@dataclass(frozen=True, eq=False)
class Postings:
    """`first_blocks` holds each document's first block, then the number of blocks.

    `touch(name, starts, stops)` is told of each part of an array before it is read.
    """

    directory: U32
    entries: U32
    first_blocks: U32
    touch: Callable[[str, I64, I64], None] = lambda *_: None

    @property
    def blocks(self) -> int:
        return int(self.first_blocks[-1])

    @property
    def block_mask(self) -> int:
        """The bits of an entry that hold its block."""
        return (1 << self.blocks.bit_length()) - 1

    def find(self, hashes: U64) -> tuple[I64, I64]:
        """Where each hash's entries start, and how many there are."""
        bucket_bits = (len(self.directory) - 1).bit_length() - 1
        buckets = (hashes >> np.uint64(64 - bucket_bits)).astype(np.int64)
        self.touch("directory", buckets, buckets + 2)
        starts, stops = self.directory[buckets].astype(np.int64), self.directory[buckets + 1].astype(np.int64)
        self.touch("entries", starts, stops)
        _narrow(self.entries, hashes, bucket_bits, self.blocks.bit_length(), starts, stops)
        return starts, stops - starts

    def holders(self, starts: I64, counts: I64) -> tuple[I64, I64]:
        """The document and the block of each entry that `find` pointed to."""
        blocks = self.blocks_at(starts, counts)
        return self.documents_of(blocks), blocks.astype(np.int64)

    def blocks_at(self, starts: I64, counts: I64) -> U32:
        return self.entries[spread(starts, counts)] & np.uint32(self.block_mask)

    def documents_of(self, blocks: U32) -> I64:
        if len(blocks) > self.blocks:  # a table of all blocks then costs less than searching
            return np.repeat(np.arange(len(self.first_blocks) - 1), np.diff(self.first_blocks)).take(blocks)
        return self.first_blocks.searchsorted(blocks, "right") - 1


@dataclass(frozen=True)
class SortedMarks:
    """Each mark as the top of its hash and then its block; and how many blocks each document has."""

    packed: U64
    block_counts: I64

    def postings(self) -> Postings:
        first_blocks = bounds_of(self.block_counts).astype(np.uint32)
        bucket_bits = max(1, (len(self.packed) // _ENTRIES_IN_A_BUCKET).bit_length())
        directory, entries = np.zeros((1 << bucket_bits) + 1, np.uint32), np.empty(len(self.packed), np.uint32)
        count = _split(self.packed, bucket_bits, int(first_blocks[-1]).bit_length(), directory, entries)
        return Postings(directory, entries[:count], first_blocks)


class PostingsBuilder:
    def __init__(self) -> None:
        self._packed: list[U64] = [np.empty(0, np.uint64)]
        self._block_counts: list[Array] = [np.empty(0, np.int64)]
        self._blocks = 0

    def add(self, marks: Iterable[tuple[U64, U32]], token_bounds: I64) -> None:
        """Take the hashes and positions of the marks of further documents, whose tokens `token_bounds` divides."""
        counts = (np.diff(token_bounds) + BLOCK_TOKENS - 1) // BLOCK_TOKENS
        first_blocks = bounds_of(counts) + self._blocks
        for hashes, positions in marks:
            self._packed.append(packed := np.empty(len(hashes), np.uint64))
            _pack(hashes, positions, token_bounds, first_blocks, packed)
        self._block_counts.append(counts)
        self._blocks = int(first_blocks[-1])

    def sorted_marks(self) -> SortedMarks:
        packed = np.concatenate(self._packed)
        self._packed = []
        packed.sort()
        return SortedMarks(packed, np.concatenate(self._block_counts))

    def finish(self) -> Postings:
        return self.sorted_marks().postings()


def merge_marks(parts: Sequence[SortedMarks], run_tasks: RunTasks) -> SortedMarks:
    """What one builder would give for all the parts' documents. Each task merges one range of the hashes."""
    lowest_hashes = np.arange(len(parts), dtype=np.uint64) * np.uint64((2**64 - 1) // len(parts))
    lowest_hashes = lowest_hashes >> _PACKED_BLOCK_BITS << _PACKED_BLOCK_BITS
    pieces = [np.split(part.packed, part.packed.searchsorted(lowest_hashes[1:])) for part in parts]
    first_blocks = bounds_of(np.array([part.block_counts.sum() for part in parts]))[:-1].astype(np.uint64)
    packed = np.empty(sum(len(part.packed) for part in parts), np.uint64)
    by_range = list(zip(*pieces, strict=True))
    targets = np.split(packed, np.cumsum([sum(map(len, its_pieces)) for its_pieces in by_range])[:-1])
    run_tasks(_merge_range, [(*task, first_blocks) for task in zip(by_range, targets, strict=True)])
    return SortedMarks(packed, np.concatenate([part.block_counts for part in parts]))


def _merge_range(pieces: Sequence[U64], target: U64, first_blocks: U64) -> None:
    np.concatenate([piece + first for piece, first in zip(pieces, first_blocks, strict=True)], out=target)
    target.sort(kind="stable")  # which merges sorted runs


@kernel
def _pack(hashes: U64, positions: U32, token_bounds: I64, first_blocks: I64, packed: Out[U64]) -> None:
    document = 0
    for at in range(len(hashes)):
        position = signed(positions[at])
        if position < token_bounds[document]:  # the next kind of mark starts over
            document = 0
        while position >= token_bounds[document + 1]:
            document += 1
        block = first_blocks[document] + (position - token_bounds[document]) // BLOCK_TOKENS
        packed[at] = hashes[at] >> _PACKED_BLOCK_BITS << _PACKED_BLOCK_BITS | np.uint64(block)


@kernel
def _split(packed: U64, bucket_bits: int, block_bits: int, directory: Out[U32], entries: Out[U32]) -> int:
    count, previous, block_mask = 0, np.uint64(0), np.uint64((1 << block_bits) - 1)
    for at in range(len(packed)):
        value = packed[at]
        entries[np.uintp(count)] = value << np.uint64(bucket_bits) >> np.uint64(32) & ~block_mask | value & block_mask
        count += value != previous
        directory[(value >> np.uint64(64 - bucket_bits)) + np.uint64(1)] = count
        previous = value
    for bucket in range(1, len(directory)):
        directory[bucket] = max(directory[bucket], directory[bucket - 1])
    return count


@kernel
def _narrow(entries: U32, hashes: U64, bucket_bits: int, block_bits: int, starts: Out[I64], stops: Out[I64]) -> None:
    for at in range(len(hashes)):
        ahead = min(at + 16, len(hashes) - 1)
        prefetch(entries, starts[ahead])
        prefetch(entries, stops[ahead])
        wanted = np.uint32(hashes[at] << np.uint64(bucket_bits) >> np.uint64(32 + block_bits))
        bucket, below, equal = entries[starts[at] : stops[at]], 0, 0
        if len(bucket) > _LONG_BUCKET:
            lowest = signed(wanted) << block_bits
            stops[at] = starts[at] + first_at_least(bucket, lowest + (1 << block_bits))
            starts[at] += first_at_least(bucket, lowest)
            continue
        for entry in range(len(bucket)):
            below += bucket[entry] >> block_bits < wanted
            equal += bucket[entry] >> block_bits == wanted
        starts[at] += below
        stops[at] = starts[at] + equal
