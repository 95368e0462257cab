"""Arrays in scratch files: those that one task leaves for others, and those too large for memory."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.native.kernel import Allocate, Array
from simindex.native.ragged import stable_order

_ALIGNMENT = 8


@dataclass(frozen=True)
class Spill:
    """`layout` has each array's type and length."""

    path: Path
    layout: tuple[tuple[str, int], ...]

    @classmethod
    def write(cls, path: Path, arrays: Sequence[Array]) -> "Spill":
        padded = [(np.ascontiguousarray(array), np.zeros(-array.nbytes % _ALIGNMENT, np.uint8)) for array in arrays]
        write_scratch(path, *(part for parts in padded for part in parts))
        return cls(path, tuple((array.dtype.str, len(array)) for array in arrays))

    @classmethod
    def write_sorted(cls, path: Path, columns: Sequence[Array], key_bits: int) -> "Spill":
        """The rows of a table in the order of its first column, for `rows_between`. Equal ones keep their order."""
        order = stable_order(columns[0], key_bits)
        return cls.write(path, [column.take(order) for column in columns])

    def arrays(self) -> list[Array]:
        """Mapped, so that only the parts that are used take memory, and only as long as they are."""
        with pa.memory_map(str(self.path)) as file:
            data = np.frombuffer(file.read_buffer(), np.uint8)
        arrays, offset = [], 0
        for kind, length in self.layout:
            size = length * np.dtype(kind).itemsize
            arrays.append(data[offset : offset + size].view(kind))
            offset += size + -size % _ALIGNMENT
        return arrays


def between(keys: Array, least: int, most: int) -> slice:
    """Of sorted keys."""
    return slice(int(keys.searchsorted(keys.dtype.type(least))), int(keys.searchsorted(keys.dtype.type(most), "right")))


def rows_between(spills: Sequence[Spill], least: int, most: int) -> list[Array]:
    """The columns of at least one sorted table, one table after another, where the key is from `least` to `most`."""
    parts = []
    for spill in spills:
        columns = spill.arrays()
        rows = between(columns[0], least, most)
        parts.append([column[rows].copy() for column in columns])
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def key_ranges(count: int, bits: int) -> list[tuple[int, int]]:
    """The least and the greatest key of so many equal ranges."""
    return [((at << bits) // count, ((at + 1 << bits) // count) - 1) for at in range(count)]


def write_scratch(path: Path, *arrays: Array) -> None:
    """The file is never truncated, so a repeated task, which writes the same bytes, disturbs no reader."""
    with open(path, "ab"), open(path, "r+b") as file:
        for array in arrays:
            file.write(array.data)


def allocator(scratch: Path, most_bytes: int) -> Allocate:
    """Larger arrays are files, whose pages the system can give back."""

    def allocate(count: int, kind: Any) -> Array:
        if count * np.dtype(kind).itemsize <= most_bytes:
            return np.zeros(count, kind)
        return np.asarray(np.memmap(scratch / secrets.token_hex(8), kind, "w+", shape=count))

    return allocate
