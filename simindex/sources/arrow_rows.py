"""Arrow's record batches as rows to read, whether they come from Parquet, an Arrow file or memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from simindex.native.kernel import I64
from simindex.native.ragged import number_array
from simindex.sources import limits
from simindex.sources.arrow_columns import STRING_TYPES, PlainColumns
from simindex.sources.batches import Batch, runs_of, wanted_rows
from simindex.sources.decoding import decode
from simindex.sources.entries import Entry, ReadSettings
from simindex.sources.records import Row, missing_field
from simindex.sources.refusals import RefusedError

READ_BYTES, MOST_ROWS = limits.MIB, 8192
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())


def columns_to_read(schema: Any, settings: ReadSettings) -> list[str]:
    for field in settings.text_fields:
        if not columns_holding(schema.names, [field]):
            raise missing_field(field, [path for column in schema for path in _paths(column.name, column.type)])
    return columns_holding(schema.names, settings.wanted_fields)


def rows_of(entry: Entry, batch: Any, first_row: int) -> Iterator[Row | Batch]:
    """A batch as its maker cut it may hold gigabytes, so it is read in slices."""
    schema = pa.schema([field.with_type(_sliceable(field.type)) for field in batch.schema])
    step = rows_within(2 * READ_BYTES, batch.nbytes // max(len(batch), 1))
    for start in range(0, len(batch), step):
        some = batch.slice(start, step)
        rows = wanted_rows(entry, first_row + start, len(some))
        if not len(rows):
            continue
        if schema != batch.schema:
            some = pa.record_batch(list(map(_cast, some.columns, schema.types)), schema)
        if len(rows) < len(some):
            some = some.take(number_array(rows - first_row - start))
        yield from _rows_of_slice(entry, some, rows)


def rows_within(most_bytes: int, row_bytes: int) -> int:
    return max(1, min(MOST_ROWS, most_bytes // (row_bytes + 1)))


def columns_holding(names: Sequence[str], paths: Sequence[str]) -> list[str]:
    return [name for name in names if any(name in (path, path.partition(".")[0]) for path in paths)]


def _rows_of_slice(entry: Entry, batch: Any, rows: I64) -> Iterator[Row | Batch]:
    """`rows` has the number of each."""
    plain = PlainColumns.of(batch, entry.settings) if entry.in_batches else None
    for start, stop, are_plain in runs_of(plain.is_plain if plain else np.zeros(len(batch), np.bool_)):
        if plain and are_plain:
            yield Batch.of_records(entry, rows[start:stop], plain.fields(start, stop))
        else:
            yield from converted_rows(batch[start:stop], rows[start:stop].tolist(), entry.settings.encoding)


def converted_rows(batch: Any, rows: Sequence[int], encoding: str | None) -> Iterator[Row]:
    names = batch.schema.names
    for row, *values in zip(rows, *(_values(batch[name], encoding) for name in names), strict=True):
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


def _sliceable(kind: Any) -> Any:
    """A slice of views, or of a dictionary's codes, would count all the column's text as its own."""
    if pa.types.is_dictionary(kind):
        return _sliceable(kind.value_type)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        field = kind.value_field.with_type(_sliceable(kind.value_type))
        return pa.list_(field) if pa.types.is_list(kind) else pa.large_list(field)
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_sliceable(field.type)) for field in kind])
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def _cast(column: Any, kind: Any) -> Any:
    """Arrow cannot look a dictionary's codes up in views."""
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        return column.dictionary.cast(kind).take(column.indices)
    return column.cast(kind)
