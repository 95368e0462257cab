"""Parquet files of records."""

import itertools
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simindex.native.kernel import I64
from simindex.native.ragged import bounds_of, slices
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.arrow_editing import edited_schema, edited_table
from simindex.sources.arrow_rows import MOST_ROWS, READ_BYTES, columns_to_read, rows_of, rows_within
from simindex.sources.batches import Batch
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry, Stretch
from simindex.sources.records import Row, documents_of, have_the_fields
from simindex.sources.refusals import RefusedError, skip_for
from simindex.sources.streams import seekable
from simindex.sources.write_behind import WriteBehind

_WRITE_BYTES = 32 * limits.MIB


def read(entry: Entry) -> Iterator[Item]:
    return documents_of(entry, _rows(entry, None))


def can_split(entry: Entry) -> bool:
    """Only the whole file could tell that a text field is in none of its records."""
    if _open(entry.stream).num_row_groups < 2:
        return False
    return have_the_fields(itertools.islice(_rows(entry, None), MOST_ROWS), entry.settings.text_fields)


def stretches(stream: IO[bytes], size: int) -> Iterator[tuple[int, Stretch]]:
    """Runs of row groups that take about `size` bytes of the file, each after its bytes."""
    groups = _row_groups(_open(stream))
    sizes = [sum(group.column(at).total_compressed_size for at in range(group.num_columns)) for group in groups]
    bounds, first_rows = bounds_of(np.array(sizes, np.int64)), _first_rows(groups)
    for start, stop in slices(bounds, size):
        yield int(bounds[stop] - bounds[start]), Stretch(start, stop, int(first_rows[start]))


def read_stretch(entry: Entry, stretch: Stretch) -> Iterator[Item]:
    return documents_of(entry, _rows(entry, stretch), has_the_fields=True)


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    stream = seekable(entry.stream)
    file = _open(stream)
    int96_columns = [column.path for column in file.schema if column.physical_type == "INT96"]
    if int96_columns and not _fit_nanoseconds(stream, int96_columns):
        file = _open(stream, "us")
    schema = edited_schema(file.schema_arrow, edits)
    # Spark and Hive, which write times as INT96, cannot read the nanoseconds that those would otherwise become.
    options = {"compression": "zstd", "use_deprecated_int96_timestamps": bool(int96_columns)}
    groups = _row_groups(file)
    has_huge_values = any(_row_bytes(group) > _WRITE_BYTES for group in groups)
    if has_huge_values:  # statistics and dictionaries would hold further copies
        options |= {"write_statistics": False, "use_dictionary": False}
    with pq.ParquetWriter(target, schema, **options) as writer, WriteBehind(entry.spare_thread) as behind:
        for group, group_start in enumerate(_first_rows(groups)[:-1].tolist()):
            for first_row, batch in _batches(file, group, group_start, None, _WRITE_BYTES):
                if len(table := edited_table(batch, first_row, schema, edits, entry.settings)):
                    behind.write(writer.write_table, table)


def _open(stream: IO[bytes], int96_unit: str = "ns") -> Any:
    return pq.ParquetFile(
        stream,
        buffer_size=1 << 20,
        pre_buffer=False,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit=int96_unit,
    )


def _fit_nanoseconds(stream: IO[bytes], columns: list[str]) -> bool:
    """Arrow turns a time after 2262, such as the usual 9999-12-31, into another without a word."""
    fine, coarse = (_open(stream, unit).iter_batches(columns=columns, use_threads=False) for unit in ("ns", "us"))
    try:
        for in_nanoseconds, in_microseconds in zip(fine, coarse, strict=True):
            in_microseconds.cast(in_nanoseconds.schema)
    except pa.ArrowInvalid:
        return False
    return True


def _row_bytes(group: Any) -> int:
    return int(group.total_byte_size // max(group.num_rows, 1))


def _row_groups(file: Any) -> list[Any]:
    metadata = file.metadata
    return [metadata.row_group(at) for at in range(metadata.num_row_groups)]


def _first_rows(groups: Sequence[Any]) -> I64:
    """The number of each row group's first row, and one more."""
    return bounds_of(np.array([group.num_rows for group in groups], np.int64)) + 1


def _batches(file: Any, number: int, row: int, columns: list[str] | None, most_bytes: int) -> Iterator[tuple[int, Any]]:
    """Each batch of the row group that starts at `row`, after the number of its own first row."""
    group = file.metadata.row_group(number)
    stop = row + group.num_rows
    for batch in file.iter_batches(rows_within(most_bytes, _row_bytes(group)), [number], columns, use_threads=False):
        yield row, batch
        row += len(batch)
    if row != stop:
        raise RefusedError("damaged", f"its rows from {row:,} to {stop - 1:,} are missing")


def _rows(entry: Entry, stretch: Stretch | None) -> Iterator[Row | Batch | Skip]:
    file = _open(seekable(entry.stream))
    columns = columns_to_read(file.schema_arrow, entry.settings)
    first_rows = _first_rows(_row_groups(file))
    groups = np.arange(*stretch[:2]) if stretch else np.arange(file.num_row_groups)
    if entry.wanted_rows is not None:
        groups = np.intersect1d(groups, first_rows.searchsorted(entry.wanted_rows, "right") - 1)
    for group in groups.tolist():
        try:
            for first_row, batch in _batches(file, group, int(first_rows[group]), columns, READ_BYTES):
                yield from rows_of(entry, batch, first_row)
        except (OSError, pa.ArrowInvalid, RefusedError) as error:  # it costs the same, however the file is split
            yield skip_for(entry.id, error)
