"""The outcome of a dedup of data in memory, by the positions of its rows."""

import numpy as np

from simindex.jobs.dedup.drops import Drops
from simindex.native.ragged import numbers_of
from simindex.results import DedupResult, RowDuplicates


def by_position(result: DedupResult, drops: Drops, count: int) -> RowDuplicates:
    duplicated, kept, jaccards = np.zeros(count, np.bool_), np.full(count, -1), np.full(count, np.nan)
    pairs, participants, dropped = drops.duplicates.dropped, drops.participants, np.empty(0, np.int64)
    if len(pairs.judged):
        positions = numbers_of(participants.table(drops.documents, ["row"])[0].combine_chunks()) - 1
        if not participants.archive_is_in_memory:
            positions[drops.documents < participants.first_judged] = -1
        dropped = positions[pairs.judged]
        duplicated[dropped], kept[dropped], jaccards[dropped] = True, positions[pairs.kept], pairs.jaccards
    return RowDuplicates(duplicated, kept, jaccards, result, dropped)
