"""Keep order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simindex.jobs.dedup.participants import Participants
from simindex.native.kernel import I32, U8
from simindex.native.ragged import number_array, numbers_of, string_array
from simindex.options import DedupOptions
from simindex.sketch.keys import keys_of

_SORT_KEYS = {
    "longest": [("characters", "descending")],
    "first": [("part", "ascending"), ("row", "ascending")],
    "newest": [("modified", "descending")],
}
_ARCHIVED, _SOUND, _DAMAGED, _UNWRITABLE = range(4)


@dataclass(frozen=True)
class Ranking:
    """Some documents in rising order, and their ids. `order` has their positions in keep order."""

    documents: I32
    ids: Any
    order: I32

    def in_order(self) -> I32:
        return self.documents[self.order]


def rank(participants: Participants, documents: I32, options: DedupOptions) -> Ranking:
    if not len(documents):
        return Ranking(documents, string_array([]), documents)
    sort_keys = _SORT_KEYS[options.keep]
    table, ids = _columns(participants, documents, [name for name, _ in sort_keys])
    table = table.append_column("id", ids).append_column("tier", number_array(_tiers(participants, documents, options)))
    order = pc.sort_indices(table, [("tier", "ascending"), *sort_keys, ("id", "ascending")])
    return Ranking(documents, ids, numbers_of(order).astype(np.int32))


def _columns(participants: Participants, documents: I32, names: list[str]) -> tuple[Any, Any]:
    tables, id_chunks = [], []
    for segment, rows, _ in participants.by_segment(documents):
        table = segment.documents(rows, ["id", *names])
        id_chunks += table["id"].chunks
        tables.append(table.select(names))
    table, ids = pa.concat_tables(tables).combine_chunks(), pa.concat_arrays(id_chunks)
    del tables, id_chunks
    pa.default_memory_pool().release_unused()
    return table, ids


def _tiers(participants: Participants, documents: I32, options: DedupOptions) -> U8:
    """What comes before any keep rule. A text without a file cannot stand for its copies in a cleaned corpus."""
    tiers = np.full(len(documents), _SOUND, np.uint8)
    if len(participants.damaged_keys) or options.output:
        files = participants.gather("file_keys", documents)
        tiers[np.isin(files, participants.damaged_keys)] = _DAMAGED
        if options.output:
            tiers[files == keys_of([""])] = _UNWRITABLE
    tiers[documents < participants.first_judged] = _ARCHIVED
    return tiers
