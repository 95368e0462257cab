"""Arrow's own files of records: the stream format, which Hugging Face saves, and the file format, or Feather."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa

from simindex.sources.arrow_editing import edited_schema, edited_table
from simindex.sources.arrow_rows import MOST_ROWS, columns_to_read, rows_of
from simindex.sources.batches import Batch
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry
from simindex.sources.records import Row, documents_of
from simindex.sources.refusals import RefusedError
from simindex.sources.streams import peek, seekable

_FILE_START = b"ARROW1"


def read(entry: Entry) -> Iterator[Item]:
    return documents_of(entry, _rows(entry))


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    """Without compression, since Arrow does not tell whether the source had any, and not every reader takes it."""
    source = _Batches(entry)
    schema = edited_schema(source.schema, edits)
    with (pa.ipc.new_file if source.is_file else pa.ipc.new_stream)(target, schema) as writer:
        for first_row, batch in source:
            for start in range(0, len(batch), MOST_ROWS):
                some = batch.slice(start, MOST_ROWS)
                writer.write_table(edited_table(some, first_row + start, schema, edits, entry.settings))


def _rows(entry: Entry) -> Iterator[Row | Batch]:
    source = _Batches(entry)
    columns = columns_to_read(source.schema, entry.settings)
    for first_row, batch in source:
        yield from rows_of(entry, batch.select(columns), first_row)


class _Batches:
    """Iterate over it for each batch, after the number of its first row."""

    def __init__(self, entry: Entry) -> None:
        self.is_file, self._allowance = peek(entry.stream, len(_FILE_START)) == _FILE_START, entry.allowance
        if peek(entry.stream, 4) == b"FEA1":
            raise RefusedError("old_feather")
        if self.is_file:
            reader = pa.ipc.open_file(seekable(entry.stream))
            self._batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            reader = self._batches = pa.ipc.open_stream(entry.stream)
        self.schema = reader.schema

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        first_row = 1
        for batch in self._batches:
            batch.validate(full=True)  # its offsets are the file's, and no kernel may follow a damaged one
            self._allowance.spend(batch.nbytes)
            yield first_row, batch
            first_row += len(batch)
