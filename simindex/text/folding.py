"""The table that says what each character is and what it folds to.

It is a data file, made by scripts/make_folding.py, because folding is part of the index format and
must not follow the Unicode version of the installed Python.

A unit is 32 bits: kind << 28 | Latin look-alike << 21 | folded code point. An EXPANSION unit holds
length << 21 | start instead, which point to further units after the table proper.
"""

import functools
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from simindex.native.kernel import U32
from simindex.native.ragged import bounds_of, spread

INVISIBLE, BLANK, SEPARATOR, LETTER, UNSPACED, COMBINING, SINGLE, OPERATOR, EXPANSION = range(9)
KIND_SHIFT, EXTRA_SHIFT = 28, 21
CODE_MASK, EXTRA_MASK = (1 << EXTRA_SHIFT) - 1, 0x7F
CODE_POINTS = 0x110000
_SIGNS = np.array(list(b"\0 \n\1\1\1\1\n"), np.uint32)  # by kind; 1 stands for the letter itself
TABLE_FILE = Path(__file__).with_name("folding.zst")


@functools.cache
def folding_table() -> U32:
    with pa.input_stream(str(TABLE_FILE)) as stream:
        units = np.frombuffer(stream.read(), np.uint32).copy()
    # Stored as differences from the code point, which makes long runs of equal values.
    units[:CODE_POINTS] += np.arange(CODE_POINTS, dtype=np.uint32)
    return units


def fold_letters(texts: Sequence[str]) -> list[str]:
    """Each text with its letters folded, a space for each blank, and a line break for any other sign."""
    table = folding_table()
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    units, bounds = table[codes], bounds_of(np.array(list(map(len, texts)), np.int64))
    expanded = np.flatnonzero(units >> KIND_SHIFT == EXPANSION)
    starts, further = (units[expanded] & CODE_MASK).astype(np.int64), (units[expanded] >> EXTRA_SHIFT & EXTRA_MASK) - 1
    units[expanded] = table[starts]
    units = np.insert(units, np.repeat(expanded + 1, further), table[spread(starts + 1, further)])
    bounds += bounds_of(further)[expanded.searchsorted(bounds)]
    signs = _SIGNS[units >> KIND_SHIFT]
    folded = np.where(signs == 1, units & CODE_MASK, signs).tobytes().decode("utf-32-le", "surrogatepass")
    return [folded[start:stop].replace("\0", "") for start, stop in pairwise(bounds.tolist())]
