"""Parquet files of records."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simindex.native.kernel import I64, Mask
from simindex.native.ragged import bounds_of, run_bounds, slices
from simindex.results import Skip
from simindex.sources import limits
from simindex.sources.batches import Batch, runs_of
from simindex.sources.decoding import decode, detect
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry, ReadSettings, Stretch
from simindex.sources.json_text import first_step
from simindex.sources.parquet_columns import STRING_TYPES, PlainColumns
from simindex.sources.records import Row, cut_fields, documents_of, have_the_fields, missing_field
from simindex.sources.refusals import RefusedError, skip_for
from simindex.sources.streams import seekable
from simindex.sources.write_behind import WriteBehind

_READ_BYTES, _WRITE_BYTES, _MOST_ROWS = limits.MIB, 32 * limits.MIB, 8192
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())


def read(entry: Entry) -> Iterator[Item]:
    return documents_of(entry, _rows(entry, None))


def can_split(entry: Entry) -> bool:
    """Only the whole file could tell that a text field is in none of its records."""
    if _open(entry.stream).num_row_groups < 2:
        return False
    return have_the_fields(itertools.islice(_rows(entry, None), _MOST_ROWS), entry.settings.text_fields)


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
    schema = file.schema_arrow
    for name in edits.new_fields:
        schema = schema.remove(schema.names.index(name)) if name in schema.names else schema
        schema = schema.append(pa.field(name, pa.string()))
    # Spark and Hive, which write times as INT96, cannot read the nanoseconds that those would otherwise become.
    options = {"compression": "zstd", "use_deprecated_int96_timestamps": bool(int96_columns)}
    groups = _row_groups(file)
    if any(
        _row_bytes(group) > _WRITE_BYTES for group in groups
    ):  # each of these would hold further copies of a huge value
        options |= {"write_statistics": False, "use_dictionary": False}
    with pq.ParquetWriter(target, schema, **options) as writer, WriteBehind(entry.spare_thread) as behind:
        starts = enumerate(_first_rows(groups)[:-1].tolist())
        for first_row, batch in (each for at, row in starts for each in _batches(file, at, row, None, _WRITE_BYTES)):
            changed = _changed_fields(batch, first_row, edits, entry.settings)
            columns = [
                _edited_column(batch, field, changed, field.name in edits.new_fields, entry.settings.encoding)
                for field in schema
            ]
            batch = pa.record_batch(columns, schema)
            if kept := list(_kept_runs(batch, edits.drops_from(first_row, len(batch)))):
                behind.write(writer.write_table, pa.Table.from_batches(kept).combine_chunks())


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
    for batch in file.iter_batches(
        max(1, min(_MOST_ROWS, most_bytes // (_row_bytes(group) + 1))), [number], columns, False
    ):
        yield row, batch
        row += len(batch)
    if row != stop:
        raise RefusedError("damaged", f"its rows from {row:,} to {stop - 1:,} are missing")


def _rows(entry: Entry, stretch: Stretch | None) -> Iterator[Row | Batch | Skip]:
    file, settings = _open(seekable(entry.stream)), entry.settings
    names = file.schema_arrow.names

    for field in settings.text_fields:
        if not _columns_holding(names, [field]):
            raise missing_field(
                field, [path for column in file.schema_arrow for path in _paths(column.name, column.type)]
            )
    columns = _columns_holding(names, [*settings.text_fields, settings.id_field, "url", settings.value_field or "url"])
    first_rows = _first_rows(_row_groups(file))
    groups = np.arange(*stretch[:2]) if stretch else np.arange(file.num_row_groups)
    if entry.wanted_rows is not None:
        groups = np.intersect1d(groups, first_rows.searchsorted(entry.wanted_rows, "right") - 1)
    for group in groups.tolist():
        try:
            for first_row, batch in _batches(file, group, int(first_rows[group]), columns, _READ_BYTES):
                yield from _rows_of(entry, batch, first_row)
        except (OSError, pa.ArrowInvalid, RefusedError) as error:  # it costs the same, however the file is split
            yield skip_for(entry.id, error)


def _columns_holding(names: Sequence[str], paths: Sequence[str]) -> list[str]:
    return [name for name in names if any(name in (path, path.partition(".")[0]) for path in paths)]


def _rows_of(entry: Entry, batch: Any, first_row: int) -> Iterator[Row | Batch]:
    plain = PlainColumns.of(batch, entry.settings) if entry.in_batches else None
    for start, stop, are_plain in runs_of(plain.is_plain if plain else np.zeros(len(batch), np.bool_)):
        if plain and are_plain:
            yield Batch.of_records(entry, np.arange(first_row + start, first_row + stop), plain.fields(start, stop))
        else:
            yield from _converted_rows(batch.slice(start, stop - start), first_row + start, entry.settings.encoding)


def _converted_rows(batch: Any, first_row: int, encoding: str | None) -> Iterator[Row]:
    names = batch.schema.names
    for row, values in enumerate(zip(*(_values(batch[name], encoding) for name in names), strict=True), first_row):
        refusal = next((value for value in values if type(value) is RefusedError), None)
        yield row, row, refusal or dict(zip(names, values, strict=True))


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
    if column.type not in STRING_TYPES + _BINARIES:
        return list(column.to_pylist())
    values = column.cast(pa.large_binary()).to_pylist()
    if column.type in STRING_TYPES:
        return [None if value is None else value.decode("utf-8", "replace") for value in values]
    return [_text(value, encoding) for value in values]


def _text(value: bytes | None, encoding: str | None) -> str | RefusedError | None:
    try:
        return None if value is None else decode(value, encoding)
    except RefusedError as error:
        return error


def _kept_runs(batch: Any, is_dropped: Mask) -> Iterator[Any]:
    """Slices, because Arrow cannot filter every type that it can read."""
    for start, stop in itertools.pairwise(run_bounds(is_dropped).tolist()):
        if not is_dropped[start]:
            yield batch.slice(start, stop - start)


def _changed_fields(batch: Any, first_row: int, edits: Edits, settings: ReadSettings) -> dict[int, Mapping[str, str]]:
    """By the rows' positions in the batch."""
    if not (cuts := edits.cuts_by_row(first_row, len(batch))):
        rows = range(first_row, first_row + len(batch)) if edits.changed else ()
        return {row - first_row: edits.changed[row] for row in rows if row in edits.changed}
    texts = batch.select(_columns_holding(batch.schema.names, settings.text_fields))
    records = _converted_rows(texts, first_row, settings.encoding)
    return {
        row - first_row: cut_fields(record, settings.text_fields, cuts[row])
        for row, _, record in records
        if row in cuts
    }


def _edited_column(
    batch: Any, field: Any, changed: Mapping[int, Mapping[str, str]], is_new: bool, encoding: str | None
) -> Any:
    column, names = pa.nulls(len(batch), field.type) if is_new else batch[field.name], {*batch.schema.names, field.name}
    steps = ((at, *first_step(path, names), text) for at, fields in changed.items() for path, text in fields.items())
    changes = [(at, rest, text) for at, name, rest, text in steps if name == field.name]
    if not changes:
        return column
    values = (column.cast(pa.large_binary()) if field.type in STRING_TYPES else column).to_pylist()
    for at, path, text in changes:
        values[at] = _with_text(values[at], path, text, "utf-8" if field.type in STRING_TYPES else encoding)
    if field.type in STRING_TYPES:  # as bytes, so that a value that is no UTF-8 stays as it is
        return pa.array(values, pa.large_binary()).view(pa.large_string()).cast(field.type)
    return pa.array(values, field.type)


def _with_text(value: Any, path: str, text: str, encoding: str | None) -> Any:
    if not path:
        return text.encode(encoding or detect(value)) if isinstance(value, bytes) else text
    name, rest = first_step(path, value if isinstance(value, dict) else ())
    key = int(name) if isinstance(value, list) else name
    value[key] = _with_text(value[key], rest, text, encoding)
    return value
