"""The table that says what each character is and what it folds to.

It is a data file, made by scripts/make_folding.py, because folding is part of the index format and
must not follow the Unicode version of the installed Python.

A unit is 32 bits: kind << 28 | Latin look-alike << 21 | folded code point. An EXPANSION unit holds
length << 21 | start instead, which point to further units after the table proper.
"""

import functools
from pathlib import Path

import numpy as np
import pyarrow as pa

from simindex.native.kernel import U32

INVISIBLE, BLANK, SEPARATOR, LETTER, UNSPACED, MARK, SINGLE, OPERATOR, EXPANSION = range(9)
KIND_SHIFT, EXTRA_SHIFT = 28, 21
CODE_MASK, EXTRA_MASK = (1 << EXTRA_SHIFT) - 1, 0x7F
CODE_POINTS = 0x110000
TABLE_FILE = Path(__file__).with_name("folding.zst")


@functools.cache
def folding_table() -> U32:
    with pa.input_stream(str(TABLE_FILE)) as stream:
        units = np.frombuffer(stream.read(), np.uint32).copy()
    # Stored as differences from the code point, which makes long runs of equal values.
    units[:CODE_POINTS] += np.arange(CODE_POINTS, dtype=np.uint32)
    return units


def units_of(code: int) -> list[tuple[int, int]]:
    """The kind and folded code point of each unit of a character."""
    table = folding_table()
    units = [unit := int(table[code])]
    if unit >> KIND_SHIFT == EXPANSION:
        units = table[unit & CODE_MASK :][: unit >> EXTRA_SHIFT & EXTRA_MASK].tolist()
    return [(unit >> KIND_SHIFT, unit & CODE_MASK) for unit in units]
