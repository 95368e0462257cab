"""Named arrays in one mapped file. Each block is checked against its sum when it is first read.

So no kernel ever follows a damaged offset, and a lookup still reads only what it needs.
"""

import math
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np

from simindex.native.hashing import GOLDEN
from simindex.native.kernel import I64, U64, Array, Mask, Out, inlined, kernel
from simindex.store.files import FileInfo, damaged, write_file
from simindex.store.mapped import MappedFile

BLOCK_BYTES = 1024
_BLOCK_WORDS = BLOCK_BYTES // 8


class _Layout(msgspec.Struct):
    """The footer: each array's type, shape and first block; and the blocks in all, which the sums follow."""

    arrays: dict[str, tuple[str, tuple[int, ...], int]]
    blocks: int


def write_arrays(folder: Path, kind: str, arrays: Mapping[str, Array], sync: bool = True) -> FileInfo:
    layout, parts = _Layout({}, 0), []
    for name, array in arrays.items():
        layout.arrays[name] = (array.dtype.str, array.shape, layout.blocks)
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        whole = len(data) // BLOCK_BYTES * BLOCK_BYTES
        last = np.zeros(BLOCK_BYTES, np.uint8)
        last[: len(data) - whole] = data[whole:]
        parts += [data[:whole].view(np.uint64), last.view(np.uint64)]
        layout.blocks += whole // BLOCK_BYTES + 1
    sums = [np.empty(len(part) // _BLOCK_WORDS, np.uint64) for part in parts]
    for part, its_sums in zip(parts, sums, strict=True):
        _sum_blocks(part, its_sums)
    return write_file(folder, kind, [each.data for each in parts + sums], msgspec.json.encode(layout), sync)


class Arrays:
    def __init__(self, file: MappedFile) -> None:
        self._file = file
        buffer = file.buffer()
        layout = msgspec.json.decode(buffer[len(buffer) - file.info.footer_size :], type=_Layout)
        self._words = np.frombuffer(buffer, np.uint64, layout.blocks * _BLOCK_WORDS)
        self._sums = np.frombuffer(buffer, np.uint64, layout.blocks, layout.blocks * BLOCK_BYTES)
        self._checked = np.zeros(layout.blocks, np.bool_)
        self._whole: set[str] = set()
        self._starts = {name: block * BLOCK_BYTES for name, (_, _, block) in layout.arrays.items()}
        self.unchecked: dict[str, Array] = {
            name: np.frombuffer(buffer, kind, math.prod(shape), self._starts[name]).reshape(shape)
            for name, (kind, shape, _) in layout.arrays.items()
        }

    def whole(self, name: str) -> Array:
        if name not in self._whole:
            self.touch(name, np.zeros(1, np.int64), np.array([len(self.unchecked[name])]))
            self._whole.add(name)
        return self.unchecked[name]

    def take(self, name: str, rows: I64) -> Array:
        self.touch(name, rows, rows + 1)
        return self.unchecked[name].take(rows, axis=0)

    def touch(self, name: str, starts: I64, stops: I64) -> None:
        """Check the blocks that hold these ranges of rows."""
        row_bytes, start = self.unchecked[name].strides[0], self._starts[name]
        if not _check_blocks(self._words, self._sums, self._checked, start, row_bytes, starts, stops):
            raise damaged(self._file.folder, self._file.info)


@inlined
def _block_sum(words: U64, block: int) -> np.uint64:
    block_words, total = words[block * _BLOCK_WORDS :], GOLDEN
    for at in range(_BLOCK_WORDS):
        total += (block_words[at] ^ block_words[at] >> np.uint64(32)) * (np.uint64(2 * at + 1) * GOLDEN)
    return total


@kernel
def _sum_blocks(words: U64, sums: Out[U64]) -> None:
    for block in range(len(sums)):
        sums[block] = _block_sum(words, block)


@kernel
def _check_blocks(
    words: U64, sums: U64, checked: Out[Mask], offset: int, row_bytes: int, starts: I64, stops: I64
) -> bool:
    for at in range(len(starts)):
        first, last = offset + starts[at] * row_bytes, offset + stops[at] * row_bytes - 1
        for block in range(first // BLOCK_BYTES, last // BLOCK_BYTES + 1):
            if not checked[block]:
                if _block_sum(words, block) != sums[block]:
                    return False
                checked[block] = True
    return True
