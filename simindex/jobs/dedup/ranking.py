"""Keep order."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simindex.jobs.dedup.field import Field
from simindex.native.kernel import I32
from simindex.native.ragged import number_array, string_array

_SORT_KEYS = {
    "longest": [("characters", "descending")],
    "first": [("part", "ascending"), ("row", "ascending")],
    "newest": [("modified", "descending")],
}
KEEP_RULES = tuple(_SORT_KEYS)


def keep_order(field: Field, rising: I32, keep: str) -> tuple[I32, Any]:
    """The positions of these documents in keep order, the other index's first; and their ids, as they came."""
    if not len(rising):
        return rising, string_array([])
    columns, ids = [name for name, _ in _SORT_KEYS[keep]], []
    keys: list[Any] = []
    for segment, rows, _ in field.by_segment(rising):
        table = segment.documents(rows, ["id", *columns])
        ids += table["id"].chunks
        keys.append(table.select(columns))
    table, joined = pa.concat_tables(keys), pa.concat_arrays(ids)
    del keys, ids
    pa.default_memory_pool().release_unused()
    own = number_array((rising >= field.first_own).view(np.uint8))
    table = table.combine_chunks().append_column("id", joined).append_column("own", own)
    order = pc.sort_indices(table, [("own", "ascending"), *_SORT_KEYS[keep], ("id", "ascending")])
    return np.frombuffer(order.buffers()[1], np.uint64, len(order)).astype(np.int32), joined
