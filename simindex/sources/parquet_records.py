"""Parquet files of records."""

from collections.abc import Container, Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from simindex.sources.decoding import decode
from simindex.sources.documents import NO_FIELD, Entry, Item, RefusedError
from simindex.sources.records import Row, documents_of, missing_field
from simindex.sources.streams import seekable

_BATCH_ROWS = 512


def read(entry: Entry) -> Iterator[Item]:
    return documents_of(entry, _rows(entry))


def copy(entry: Entry, target: IO[bytes], dropped: Container[int]) -> None:
    file, done = _open(entry), 0
    with pq.ParquetWriter(target, file.schema_arrow, compression="zstd") as writer:
        for batch in file.iter_batches(16 * _BATCH_ROWS):
            rows = range(done + 1, done + len(batch) + 1)
            writer.write_batch(batch.filter(pa.array([row not in dropped for row in rows])))
            done += len(batch)


def _open(entry: Entry) -> Any:
    return pq.ParquetFile(seekable(entry), buffer_size=1 << 20, pre_buffer=False)


def _rows(entry: Entry) -> Iterator[Row]:
    file, options = _open(entry), entry.options
    names = file.schema_arrow.names

    def holding(*paths: str) -> list[str]:
        return [name for name in names if any(name in (path, path.partition(".")[0]) for path in paths)]

    if not holding(options.text_field):
        raise RefusedError(NO_FIELD, missing_field(options.text_field, names))
    columns, number = holding(options.text_field, options.id_field, "url"), 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
        for values in zip(*(_values(batch[name], options.encoding) for name in columns), strict=True):
            number += 1
            yield number, number, dict(zip(columns, values, strict=True))


def _values(column: Any, encoding: str | None) -> list[Any]:
    """A column as Python values. Strings go by way of bytes, so that a bad one costs only itself."""
    kinds = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    if column.type not in kinds:
        return list(column.to_pylist())
    encoding = "utf-8" if column.type in kinds[:2] else encoding
    return [value if value is None else decode(value, encoding) for value in column.cast(kinds[3]).to_pylist()]
