"""The outcome of a dedup, held as arrays and read out a batch at a time."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from simindex.jobs.dedup.participants import Participants
from simindex.jobs.dedup.ranking import Ranking
from simindex.match.reasons import Reason
from simindex.native.kernel import F64, I32, I64, U8, Array, Mask
from simindex.native.ragged import boolean_array, number_array, run_bounds
from simindex.results import Cluster, NearMatch

_BATCH_ROWS = 1 << 16
_SPAN_COLUMNS = ("start", "end", "kept_start", "kept_end")


class Pairs(NamedTuple):
    """Documents and the kept one that each was compared with, as positions in a `Ranking`."""

    judged: I32
    kept: I32
    jaccards: F64


class Contained(NamedTuple):
    """For each pair the share, and a row of `_SPAN_COLUMNS`."""

    shares: F64
    spans: I64


NO_PAIRS = Pairs(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))


@dataclass(frozen=True)
class Duplicates:
    """What a result holds. It needs no index, which may have been a temporary one.

    `dropped` goes cluster by cluster, and `distances`, `bytes` and `contained` with it. `spared` has the near matches
    that the copy rule keeps, and `reasons` why. In a feed, `archived` says of each drop whether the kept one is the
    archive's, since both sides may have its id.
    """

    ids: Any
    dropped: Pairs
    distances: U8
    bytes: Array
    contained: Contained | None
    spared: Pairs
    reasons: U8
    archived: Mask | None

    @functools.cached_property
    def cluster_bounds(self) -> I64:
        return run_bounds(self.dropped.kept)

    @property
    def strengths(self) -> F64:
        """What each drop rests on: its contained share, or else its Jaccard."""
        return self.dropped.jaccards if self.contained is None else self.contained.shares

    def tables(self) -> Iterator[Any]:
        for start in range(0, max(len(self.distances), 1), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            columns = {
                "id": self._ids_at(self.dropped.judged[rows]),
                "kept": self._ids_at(self.dropped.kept[rows]),
                "jaccard": number_array(self.dropped.jaccards[rows]),
                "distance": number_array(self.distances[rows].astype(np.int64)),
            }
            if self.contained is not None:
                columns["contained"] = number_array(self.contained.shares[rows])
                columns |= dict(zip(_SPAN_COLUMNS, map(number_array, self.contained.spans[rows].T), strict=True))
            if self.archived is not None:
                columns["archived"] = boolean_array(self.archived[rows])
            yield pa.Table.from_pydict(columns)

    def largest(self, count: int) -> Iterator[Cluster]:
        bounds = self.cluster_bounds
        for cluster in np.argsort(-np.diff(bounds), kind="stable")[:count]:
            rows = slice(int(bounds[cluster]), int(bounds[cluster + 1]))
            kept = self.ids[int(self.dropped.kept[rows.start])].as_py()
            size = int(self.bytes[rows].sum(dtype=np.int64))
            yield Cluster(kept, rows.stop - rows.start, size, float(self.dropped.jaccards[rows].min()))

    def near_matches(self) -> Iterator[NearMatch]:
        for row, (judged, kept, jaccard) in enumerate(zip(*self.spared, strict=True)):
            reason = Reason(self.reasons[row]).word
            yield NearMatch(self.ids[judged].as_py(), self.ids[kept].as_py(), float(jaccard), reason)

    def _ids_at(self, positions: I32) -> Any:
        return self.ids.take(number_array(positions)).cast(pa.string())


@dataclass(frozen=True)
class Drops:
    """The duplicates, and the way back to their documents: a position is one in `documents`."""

    participants: Participants
    documents: I32
    duplicates: Duplicates
    comparisons: int

    @classmethod
    def of(
        cls,
        participants: Participants,
        ranking: Ranking,
        dropped: Pairs,
        distances: U8,
        comparisons: int,
        contained: Contained | None = None,
        spared: tuple[Pairs, U8] | None = None,
    ) -> "Drops":
        sizes = participants.gather("bytes", ranking.documents)[dropped.judged]
        near, reasons = spared or (NO_PAIRS, np.empty(0, np.uint8))
        is_a_feed = participants.has_archive and participants.among_themselves
        archived = ranking.documents[dropped.kept] < participants.first_judged if is_a_feed else None
        duplicates = Duplicates(ranking.ids, dropped, distances, sizes, contained, near, reasons, archived)
        return cls(participants, ranking.documents, duplicates, comparisons)
