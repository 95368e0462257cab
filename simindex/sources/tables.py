"""Records in memory, read by the same rules as a file's."""

import io
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simindex.errors import OptionError
from simindex.native.kernel import I64
from simindex.native.ragged import Ragged, number_array, numbers_of, string_scalar
from simindex.results import Skip
from simindex.sources.arrow_rows import rows_of
from simindex.sources.batches import Batch, Read, batched, wanted_rows
from simindex.sources.documents import Item
from simindex.sources.entries import Entry, ReadSettings
from simindex.sources.files import InMemory, SourceFile, Stamp
from simindex.sources.records import Row, documents_of, have_the_fields

_NO_FILE = SourceFile("", "", Stamp(0, 0), InMemory("", b""))
_RECORD_BYTES = 1 << 10  # a guess, for dicts


@dataclass(frozen=True, eq=False)
class Table:
    """An Arrow table or a list of dicts, or a slice of one that begins at the position `start`.

    Its documents have no file, and their rows count from 1. One without an id goes by its position.
    """

    records: Any
    ids: Any | None
    settings: ReadSettings
    start: int = 0
    ids_are_names: bool = False  # and not positions, which other data has too

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Item]:
        """One by one, with their values."""
        entry = self._entry(None, in_batches=False)
        return documents_of(entry, self._rows(entry), has_the_fields=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """Arrow would pickle all of the buffers that a slice lies in."""
        every_row = number_array(np.arange(len(self)))
        records = self.records if isinstance(self.records, list) else self.records.take(every_row)
        ids = None if self.ids is None else self.ids.take(every_row)
        return Table, (records, ids, self.settings, self.start, self.ids_are_names)

    @property
    def bytes(self) -> int:
        return len(self) * _RECORD_BYTES if isinstance(self.records, list) else int(self.records.nbytes)

    def require_text(self) -> None:
        fields = self.settings.text_fields
        if len(self) and not have_the_fields(self._rows(self._entry(None, in_batches=True)), fields):
            named = " and ".join(map(repr, fields))
            raise OptionError(
                f"the data has no strings in {named}: check `columns`; for chats it is such as 'messages.content'"
            )

    def slices(self, size: int) -> Iterator["Table"]:
        """Of about so many bytes."""
        step = -(-len(self) // max(1, -(-self.bytes // size)))
        for start in range(0, len(self), max(step, 1)):
            ids = None if self.ids is None else self.ids[start : start + step]
            yield replace(self, records=self.records[start : start + step], ids=ids, start=self.start + start)

    def batches(self, wanted: I64 | None = None) -> Iterator[Batch | Skip]:
        entry = self._entry(wanted, in_batches=True)
        for item in batched(cast(Iterator[Read], documents_of(entry, self._rows(entry), has_the_fields=True))):
            if isinstance(item, Batch):
                yield Batch(item.origins.set_column(0, "id", self._ids_of(item)), item.texts)
            else:
                yield item

    def read(self, rows: Mapping[str, I64]) -> Generator[Batch, None, None]:
        """As a `Place` does."""
        yield from (item for item in self.batches(rows[""]) if isinstance(item, Batch))

    def _entry(self, wanted: I64 | None, in_batches: bool) -> Entry:
        entry = Entry.of(_NO_FILE, io.BytesIO(), self.settings)
        entry.in_batches, entry.wanted_rows = in_batches, wanted
        return entry

    def _rows(self, entry: Entry) -> Iterator[Row | Batch]:
        first_row = self.start + 1
        if isinstance(self.records, list):
            rows = wanted_rows(entry, first_row, len(self)).tolist()
            yield from ((row, row, self.records[row - first_row]) for row in rows)
            return
        for batch in self.records.to_batches():
            yield from rows_of(entry, batch, first_row)
            first_row += len(batch)

    def _ids_of(self, batch: Batch) -> Any:
        positions = numbers_of(batch.origins["row"].combine_chunks()) - 1
        numbers = number_array(positions).cast(pa.large_string())
        if self.ids is None:
            return numbers
        ids = self.ids.take(number_array(positions - self.start))
        if Ragged.of_strings(ids).lengths.all():
            return ids
        return pc.if_else(pc.equal(ids, string_scalar("")), numbers, ids)
