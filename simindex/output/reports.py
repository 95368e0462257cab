"""Report files, of the kind that their ending names, and the export."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from simindex.errors import require
from simindex.output.rows import write_rows
from simindex.output.targets import PARQUET_MARK, refuse_protected, replacing
from simindex.results import CheckBatch, CheckResult, Comparison, DedupResult, Source, to_table
from simindex.store.segment_writer import documents_schema
from simindex.store.snapshot import Snapshot

REPORT_ENDINGS = (".html", ".csv", ".jsonl", ".parquet")

Reportable = DedupResult | CheckBatch | Comparison


def check_reports(
    paths: Sequence[Path],
    protected: Sequence[Path],
    endings: Sequence[str] = REPORT_ENDINGS,
    language: str | None = None,
) -> None:
    """Refuse before the work is done, not after."""
    require(language in (None, "en", "zh"), "lang must be 'en' or 'zh'")
    for path in paths:
        require(path.suffix.lower() in endings, f"{path.name}: the name must end in {' or '.join(endings)}")
        refuse_protected(path, protected)


def write_report(result: Reportable, path: Path, language: str | None) -> None:
    kind = path.suffix.lower()[1:]
    records = (
        result if isinstance(result, DedupResult) else list(result) if isinstance(result, CheckBatch) else [result]
    )
    if kind == "html":
        from simindex.output.html import write_html

        write_html(result, path, language)
    elif kind == "parquet":
        tables = records.drops.tables() if isinstance(records, DedupResult) else [to_table(records, type(records[0]))]
        _write_parquet(tables, path)
    else:
        with replacing(path) as file:
            file.write(codecs.BOM_UTF8 if kind == "csv" else b"")  # Excel reads UTF-8 only with the mark
            write_rows(records, kind, file)


def export(index: Snapshot, path: Path) -> None:
    def tables() -> Iterator[Any]:
        yield pa.Table.from_batches([], documents_schema(index.recipe))
        for segment in index.segments:
            yield segment.transient().documents(segment.live_rows())

    _write_parquet(tables(), path)


def anonymized(result: CheckResult) -> CheckResult:
    """The result with a number for the name of every other document."""
    numbers: dict[str, str] = {}

    def hidden(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(numbers.setdefault(id, f"source {len(numbers) + 1}") for id in ids)

    def hide(sources: Sequence[Source]) -> tuple[Source, ...]:
        names = hidden(each.id for each in sources)
        return tuple(
            replace(each, id=name, url=None, alternatives=hidden(each.alternatives))
            for each, name in zip(sources, names, strict=True)
        )

    sources, rest = hide(result.sources), result.remainder
    rest = rest and replace(rest, left_out=hidden(rest.left_out), sources=hide(rest.sources))
    return replace(result, sources=sources, remainder=rest, searched=replace(result.searched, index="index"))


def _write_parquet(tables: Iterable[Any], path: Path) -> None:
    remaining = iter(tables)
    first = next(remaining)
    with replacing(path) as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in remaining:
            writer.write_table(table)
        writer.add_key_value_metadata({PARQUET_MARK: "1"})
