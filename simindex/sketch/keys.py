"""64-bit keys of names, so that documents are found by id, file or source without reading Parquet."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simindex.native.hashing import GOLDEN, mix
from simindex.native.kernel import I64, U8, U64, Out, kernel
from simindex.native.ragged import Ragged, string_array

_SLASH = ord("/")


def name_keys(names: Any, first_part: bool = False) -> U64:
    """The key of each string of an Arrow `large_string` array, or of what precedes its first slash."""
    utf8, keys = Ragged.of_strings(names), np.empty(len(names), np.uint64)
    _hash_names(utf8.values, utf8.bounds, _SLASH if first_part else -1, keys)
    return keys


def keys_of(names: Sequence[str]) -> U64:
    return name_keys(string_array(names))


@kernel
def _hash_names(data: U8, bounds: I64, stop_byte: int, keys: Out[U64]) -> None:
    for name in range(len(keys)):
        key = GOLDEN
        for at in range(bounds[name], bounds[name + 1]):
            if data[at] == stop_byte:
                break
            key = (key ^ key >> np.uint64(29) ^ np.uint64(data[at])) * GOLDEN
        keys[name] = mix(key)
