"""Reading one immutable segment."""

import functools
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simindex.lookup.postings import Postings
from simindex.native.kernel import I64, U64, Array, Mask
from simindex.native.ragged import bounds_of, number_array, run_bounds
from simindex.store.arrays import Arrays
from simindex.store.files import FileInfo, damaged
from simindex.store.manifest import SegmentInfo
from simindex.store.mapped import MappedFile

_GROUPS_AT_ONCE = 32
_FEW_ROWS = 2048  # without their text, these take less memory than is worth a mapping


class Segment:
    """Methods take row numbers in rising order. All are safe to call from several threads."""

    def __init__(self, folder: Path, info: SegmentInfo) -> None:
        self.folder, self.info = folder, info
        self.files = {file.name: MappedFile(folder, file) for file in info.files()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Segment, (self.folder, self.info)

    def transient(self) -> "Segment":
        """Another mapping, for a pass over much of the segment: dropping it gives the pages back."""
        if self.info.place and self.info.rows <= _FEW_ROWS:
            return self
        again = Segment(self.folder, self.info)
        return self if any(file.missing for file in again.files.values()) else again

    @functools.cached_property
    def sketch(self) -> Arrays:
        return Arrays(self.files[self.info.sketch.name])

    @functools.cached_property
    def live(self) -> Mask:
        live = np.ones(self.info.rows, np.bool_)
        if self.info.deleted:
            live[Arrays(self.files[self.info.deleted.name]).whole("rows")] = False
        return live

    @functools.cached_property
    def postings(self) -> Postings | None:
        if self.info.marks is None:
            return None
        marks = Arrays(self.files[self.info.marks.name])
        return Postings(
            marks.unchecked["directory"], marks.unchecked["entries"], marks.whole("first_blocks"), marks.touch
        )

    def live_rows(self) -> I64:
        return np.flatnonzero(self.live)

    def rows_with(self, name: str, keys: U64) -> I64:
        """The live rows whose id, file or source key is one of these."""
        if name == "id_keys" and len(keys) < self.info.rows:
            # Only the two keys around each place are checked: if they are sound, so was the search.
            places = self.sketch.unchecked["sorted_id_keys"].searchsorted(keys)
            around = np.clip(np.concatenate([places - 1, places]), 0, self.info.rows - 1)
            keys = keys[self.gather("sorted_id_keys", around)[len(keys) :] == keys]
        if not len(keys):
            return np.empty(0, np.int64)
        return np.flatnonzero(np.isin(self.sketch.whole(name), keys) & self.live)

    def gather(self, name: str, rows: I64) -> Array:
        return self.sketch.take(name, rows)

    def documents(self, rows: I64, columns: list[str] | None = None) -> Any:
        """These rows of the documents file, as a table."""
        return pa.concat_tables(self._documents.read(rows, columns))

    def texts(self, rows: I64) -> Any:
        return pa.concat_arrays(list(self.text_batches(rows)))

    def text_batches(self, rows: I64) -> Iterator[Any]:
        for table in self._texts.read(rows, None):
            yield table.column(0).combine_chunks()

    @functools.cached_property
    def _documents(self) -> "_RowReader":
        info = self.info.documents
        return _RowReader(self.folder, info, self.files[info.name].verified())

    @functools.cached_property
    def _texts(self) -> "_RowReader":
        info = self.info.texts  # too large to check whole: its pages carry checksums
        return _RowReader(self.folder, info, self.files[info.name].buffer())


class _RowReader:
    """Reads only the row groups that hold the rows asked for."""

    def __init__(self, folder: Path, info: FileInfo, buffer: Any) -> None:
        self._damage = damaged(folder, info)
        self._file = pq.ParquetFile(pa.BufferReader(buffer), page_checksum_verification=True, pre_buffer=False)
        metadata = self._file.metadata
        self._sizes = np.array([metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)])
        self._bounds = bounds_of(self._sizes)
        self._lock = threading.Lock()

    def read(self, rows: I64, columns: list[str] | None) -> Iterator[Any]:
        groups = self._bounds.searchsorted(rows, "right") - 1
        runs = run_bounds(groups)
        for first in range(0, len(runs) - 1, _GROUPS_AT_ONCE):
            bounds = runs[first : first + _GROUPS_AT_ONCE + 1]
            wanted = groups[bounds[:-1]]
            starts = bounds_of(self._sizes[wanted])
            try:
                with self._lock:
                    table = self._file.read_row_groups(wanted.tolist(), columns, use_threads=False)
                table.validate()
            except (OSError, pa.ArrowException):
                raise self._damage from None
            if len(table) != starts[-1]:
                raise self._damage
            places = rows[bounds[0] : bounds[-1]] + np.repeat(starts[:-1] - self._bounds[wanted], np.diff(bounds))
            consecutive = (places[1:] - places[:-1] == 1).all()
            yield table.slice(places[0], len(places)) if consecutive else table.take(number_array(places))
