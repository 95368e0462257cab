"""Several segments as one numbered sequence of documents."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.native.kernel import I64, Array, Mask
from simindex.native.ragged import Ragged, bounds_of, distinct, number_array, string_array
from simindex.sketch.keys import keys_of
from simindex.store.rereading import texts_of
from simindex.store.segment import Segment

_MANY = 1 << 15  # documents; more are read through mappings that are dropped again


class Collection:
    """A document's number is its row plus the rows of earlier segments, deleted ones included.

    Methods take numbers in any order, and answer in that order.
    """

    def __init__(self, segments: Sequence[Segment], is_transient: bool = False) -> None:
        self.segments, self._is_transient = list(segments), is_transient
        self.bases = bounds_of(np.array([segment.info.rows for segment in segments], np.int64))

    def __len__(self) -> int:
        return int(self.bases[-1])

    def transient(self) -> "Collection":
        """The same, for reads all over a large index: no segment's pages stay mapped once it has been read."""
        return Collection(self.segments, is_transient=True)

    def by_segment(self, rising: Array) -> Iterator[tuple[Segment, I64, slice]]:
        """Each segment that holds some of the documents, their rows, and their place in `rising`."""
        cuts = rising.searchsorted(self.bases.astype(rising.dtype))
        for at in np.flatnonzero(cuts[1:] > cuts[:-1]).tolist():
            segment, place = self.segments[at], slice(cuts[at], cuts[at + 1])
            rows = rising[place].astype(np.int64, copy=False) - self.bases[at]
            yield segment.transient() if self._is_transient or len(rising) > _MANY else segment, rows, place

    def find(self, id: str) -> tuple[Segment, I64] | None:
        """The segment and the one row of the live document that has this id."""
        for segment in self.segments:
            if len(rows := segment.rows_with("id_keys", keys_of([id]))):
                return segment, rows
        return None

    def gather(self, name: str, documents: Array) -> Array:
        """Rows of one of the sketch arrays."""
        order = np.argsort(documents, kind="stable")
        like = self.segments[0].sketch.unchecked[name] if self.segments else np.empty(0)
        values = np.empty((len(documents), *like.shape[1:]), like.dtype)
        for segment, rows, place in self.by_segment(documents[order]):
            values[order[place]] = segment.gather(name, rows)
        return values

    def are_live(self, documents: I64) -> Mask:
        live = np.ones(len(documents), np.bool_)
        owners = self.bases.searchsorted(documents, "right") - 1
        for at in distinct(owners).tolist():
            if self.segments[at].info.deleted:
                inside = np.flatnonzero(owners == at)
                live[inside] = self.segments[at].live[documents[inside] - self.bases[at]]
        return live

    def table(self, documents: Array, columns: list[str]) -> Any:
        """Columns of the documents files, for at least one document."""
        order = np.argsort(documents, kind="stable")
        parts = [segment.documents(rows, columns) for segment, rows, _ in self.by_segment(documents[order])]
        return _unsorted(pa.concat_tables(parts), order)

    def names(self, documents: Array) -> list[tuple[str, str | None]]:
        """Each document's id and URL."""
        if not len(documents):
            return []
        return list(zip(*self.table(documents, ["id", "url"]).to_pydict().values(), strict=True))

    def section_ends(self, documents: Array) -> Ragged:
        """Of at least one document."""
        return Ragged.of_lists(self.table(documents, ["sections"])[0].combine_chunks())

    def texts(self, documents: Array) -> Any:
        order = np.argsort(documents, kind="stable")
        parts = list(texts_of([(segment, rows) for segment, rows, _ in self.by_segment(documents[order])]))
        return _unsorted(pa.concat_arrays(parts), order) if parts else string_array([])


def _unsorted(values: Any, order: I64) -> Any:
    if (order[1:] > order[:-1]).all():
        return values
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return values.take(number_array(places))
