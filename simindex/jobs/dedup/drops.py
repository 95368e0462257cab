"""The outcome of a dedup, held as arrays and read out a batch at a time."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.jobs.dedup.participants import Participants
from simindex.native.kernel import F64, I32, I64, U8, Array
from simindex.native.ragged import number_array, run_bounds
from simindex.results import Cluster

_BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class Drops:
    """A row for each dropped document, cluster by cluster.

    `dropped` and `kept` are positions in `documents` and in `ids`.
    """

    participants: Participants
    documents: I32
    ids: Any
    dropped: I32
    kept: I32
    jaccards: F64
    comparisons: int
    contained: F64 | None = None

    @functools.cached_property
    def bytes(self) -> Array:
        return self.participants.gather("bytes", self.documents)[self.dropped]

    @functools.cached_property
    def distances(self) -> U8:
        codes, distances = self.participants.gather("codes", self.documents), np.zeros(len(self.dropped), np.uint8)
        for start in range(0, len(distances), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            distances[rows] = np.bitwise_count(codes[self.dropped[rows]] ^ codes[self.kept[rows]]).sum(axis=1)
        return distances

    @functools.cached_property
    def cluster_bounds(self) -> I64:
        return run_bounds(self.kept)

    def tables(self) -> Iterator[Any]:
        """At least one table, with the columns of `Duplicate`."""
        for start in range(0, max(len(self.dropped), 1), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            columns = {
                "id": self.ids.take(number_array(self.dropped[rows])).cast(pa.string()),
                "kept": self.ids.take(number_array(self.kept[rows])).cast(pa.string()),
                "jaccard": number_array(self.jaccards[rows]),
                "distance": number_array(self.distances[rows].astype(np.int64)),
            }
            if self.contained is not None:
                columns["contained"] = number_array(self.contained[rows])
            yield pa.Table.from_pydict(columns)

    def largest(self, count: int) -> Iterator[Cluster]:
        bounds = self.cluster_bounds
        for cluster in np.argsort(-np.diff(bounds), kind="stable")[:count]:
            rows = slice(int(bounds[cluster]), int(bounds[cluster + 1]))
            kept = self.ids[int(self.kept[rows.start])].as_py()
            size = int(self.bytes[rows].sum(dtype=np.int64))
            yield Cluster(kept, rows.stop - rows.start, size, float(self.jaccards[rows].min()))
