"""Parquet files of records."""

import itertools
from collections.abc import Iterator, Mapping
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from simindex.sources import limits
from simindex.sources.decoding import decode
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry
from simindex.sources.records import Row, documents_of, missing_field
from simindex.sources.refusals import RefusedError
from simindex.sources.streams import seekable

_READ_BYTES, _READ_ROWS = 4 * limits.MIB, 512
_WRITE_BYTES, _WRITE_ROWS = 32 * limits.MIB, 8192
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())


def read(entry: Entry) -> Iterator[Item]:
    return documents_of(entry, _rows(entry))


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    stream = seekable(entry.stream)
    file = _open(stream)
    int96_columns = [column.path for column in file.schema if column.physical_type == "INT96"]
    if int96_columns and not _fit_nanoseconds(stream, int96_columns):
        file = _open(stream, "us")
    schema = file.schema_arrow
    for name in edits.new_fields:
        schema = schema.remove(schema.names.index(name)) if name in schema.names else schema
        schema = schema.append(pa.field(name, pa.string()))
    # Spark and Hive, which write times as INT96, cannot read the nanoseconds that those would otherwise become.
    options = {"compression": "zstd", "use_deprecated_int96_timestamps": bool(int96_columns)}
    if _row_bytes(file) > _WRITE_BYTES:  # each of these would hold further copies of a huge value
        options |= {"write_statistics": False, "use_dictionary": False}
    with pq.ParquetWriter(target, schema, **options) as writer:
        for first_row, batch in _batches(file, None, _WRITE_BYTES, _WRITE_ROWS):
            rows = range(first_row, first_row + len(batch))
            changed = {row - first_row: edits.changed[row] for row in rows if row in edits.changed}
            batch = pa.record_batch(
                [_edited_column(batch, field, changed, field.name in edits.new_fields) for field in schema], schema
            )
            if kept := list(_kept_runs(batch, rows, edits)):
                writer.write_table(pa.Table.from_batches(kept).combine_chunks())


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


def _row_bytes(file: Any) -> int:
    """The mean size of a row, in the row group where that is largest."""
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    return max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)


def _batches(file: Any, columns: list[str] | None, most_bytes: int, most_rows: int) -> Iterator[tuple[int, Any]]:
    """Each batch, after the number of its first row."""
    metadata, done, widest = file.metadata, 0, _row_bytes(file)
    for batch in file.iter_batches(max(1, min(most_rows, most_bytes // (widest + 1))), None, columns, False):
        yield done + 1, batch
        done += len(batch)
    if done != metadata.num_rows:
        raise RefusedError("damaged", f"{done:,} of its {metadata.num_rows:,} rows are there")


def _rows(entry: Entry) -> Iterator[Row]:
    file, settings = _open(seekable(entry.stream)), entry.settings
    names = file.schema_arrow.names

    def columns_holding(*paths: str) -> list[str]:
        return [name for name in names if any(name in (path, path.partition(".")[0]) for path in paths)]

    for field in settings.text_fields:
        if not columns_holding(field):
            raise missing_field(
                field, [path for column in file.schema_arrow for path in _paths(column.name, column.type)]
            )
    columns = columns_holding(*settings.text_fields, settings.id_field, "url", settings.value_field or "url")
    for first_row, batch in _batches(file, columns, _READ_BYTES, _READ_ROWS):
        cells = zip(*(_values(batch[name], settings.encoding) for name in columns), strict=True)
        for row, values in enumerate(cells, first_row):
            refusal = next((value for value in values if type(value) is RefusedError), None)
            yield row, row, refusal or dict(zip(columns, values, strict=True))


def _paths(name: str, kind: Any) -> Iterator[str]:
    while hasattr(kind, "value_type"):
        kind = kind.value_type
    if pa.types.is_struct(kind):
        yield from (path for field in kind for path in _paths(f"{name}.{field.name}", field.type))
    else:
        yield name


def _values(column: Any, encoding: str | None) -> list[Any]:
    """A column as Python values, or for each the reason why it has none. A bad string costs only itself."""
    if column.nbytes > limits.TEXT_BYTES and len(column) > 1:
        return [
            value for at in range(len(column)) for value in _values(pa.concat_arrays([column[at : at + 1]]), encoding)
        ]
    if column.nbytes > limits.TEXT_BYTES:
        return [RefusedError("too_large", limits.TEXT_BYTES // limits.MIB)]
    if column.type not in _STRINGS + _BINARIES:
        return list(column.to_pylist())
    encoding = "utf-8" if column.type in _STRINGS else encoding
    return [_text(value, encoding) for value in column.cast(pa.large_binary()).to_pylist()]


def _text(value: bytes | None, encoding: str | None) -> str | RefusedError | None:
    try:
        return None if value is None else decode(value, encoding)
    except RefusedError as error:
        return error


def _kept_runs(batch: Any, rows: range, edits: Edits) -> Iterator[Any]:
    """Slices, because Arrow cannot filter every type that it can read."""
    done = 0
    for dropped, run in itertools.groupby(map(edits.drops, rows)):
        count = len(list(run))
        if not dropped:
            yield batch.slice(done, count)
        done += count


def _edited_column(batch: Any, field: Any, changed: Mapping[int, Mapping[str, str]], is_new: bool) -> Any:
    column = pa.nulls(len(batch), field.type) if is_new else batch[field.name]
    changes = [
        (at, path[len(field.name) + 1 :], text)
        for at, fields in changed.items()
        for path, text in fields.items()
        if f"{path}.".startswith(f"{field.name}.")
    ]
    if not changes:
        return column
    values = column.to_pylist()
    for at, path, text in changes:
        values[at] = _with_text(values[at], path, text)
    return pa.array(values, field.type)


def _with_text(value: Any, path: str, text: str) -> Any:
    if not path:
        return text
    head, _, rest = path.partition(".")
    key = int(head) if isinstance(value, list) else head
    value[key] = _with_text(value[key], rest, text)
    return value
