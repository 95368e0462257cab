"""Parquet files that are tagged as ours: reports, and the export."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from simindex.drafts import replacing
from simindex.recipe import Recipe
from simindex.sources.own_reports import PARQUET_TAG
from simindex.store.snapshot import Snapshot


def export(index: Snapshot, path: Path) -> None:
    schema = _export_schema(index.recipe)

    def tables() -> Iterator[Any]:
        yield pa.Table.from_batches([], schema)
        for segment in index.segments:
            yield segment.transient().documents(segment.live_rows(), schema.names)

    write_parquet(tables(), path, index.manifest.settings())


def write_parquet(tables: Iterable[Any], path: Path, settings: Sequence[str] = ()) -> None:
    remaining = iter(tables)
    first = next(remaining)
    with replacing(path) as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in remaining:
            writer.write_table(table)
        writer.add_key_value_metadata({PARQUET_TAG: "1", "simindex.settings": " ".join(settings)[:10_000]})


def _export_schema(recipe: Recipe) -> Any:
    """The columns of the documents file that mean something without the text."""
    text, number = pa.large_string(), pa.int64()
    origins = {"file": text, "part": text, "row": number, "url": text, "modified": number}
    sizes = dict.fromkeys(("characters", "bytes", "shingles"), number)
    return pa.schema({"id": text, "simhash": pa.binary(recipe.bits // 8), **origins, **sizes})
