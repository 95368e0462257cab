"""Report files, of the kind that their ending names, and the export."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from simindex.drafts import replacing
from simindex.errors import require
from simindex.jobs.staging import staged
from simindex.output.rows import Results, write_rows
from simindex.output.targets import check_place, refuse_unless_replaceable
from simindex.results import CheckBatch, CheckResult, Comparison, DedupResult, Record, Source, StripResult, to_table
from simindex.sources.locations import Location
from simindex.sources.own_reports import PARQUET_TAG
from simindex.store.segment_writer import export_schema
from simindex.store.snapshot import Snapshot

if TYPE_CHECKING:
    from simindex.jobs.dedup.drops import Drops

REPORT_ENDINGS = (".html", ".csv", ".jsonl", ".parquet")


def check_reports(
    paths: Sequence[Location], inputs: Sequence[Location], endings: Sequence[str] = REPORT_ENDINGS
) -> None:
    """Refuse before the work is done, not after."""
    for path in paths:
        require(path.suffix.lower() in endings, f"{path.name}: the name must end in {' or '.join(endings)}")
        check_place(path, inputs)
        refuse_unless_replaceable(path)


def write_each(targets: Sequence[Location], write: Callable[[Path], None]) -> None:
    for target in targets:
        with staged(target) as path:
            write(path)


def write_report(result: CheckBatch | Comparison, path: Path, language: str | None) -> None:
    records: Sequence[Record] = list(result) if isinstance(result, CheckBatch) else [result]
    if path.suffix.lower() == ".html":
        from simindex.output.html import write_check_pages

        write_check_pages(result, path, language)
    elif path.suffix.lower() == ".parquet":
        _write_parquet([to_table(records, type(records[0]))], path)
    else:
        _write_lines(records, path)


def write_dedup_report(result: DedupResult, drops: "Drops", subject: str, path: Path, language: str | None) -> None:
    if path.suffix.lower() == ".html":
        from simindex.output.html import write_dedup_page

        write_dedup_page(result, drops, subject, path, language)
    else:
        _write_listing(result, path)


def write_strip_report(result: StripResult, subject: str, path: Path, language: str | None) -> None:
    if path.suffix.lower() == ".html":
        from simindex.output.html import write_strip_page

        write_strip_page(result, subject, path, language)
    else:
        _write_listing(result, path)


def export(index: Snapshot, path: Path) -> None:
    schema = export_schema(index.recipe)

    def tables() -> Iterator[Any]:
        yield pa.Table.from_batches([], schema)
        for segment in index.segments:
            yield segment.transient().documents(segment.live_rows(), schema.names)

    _write_parquet(tables(), path, index.manifest.settings())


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
    settings = tuple(option for option in result.searched.settings if not option.startswith(("--include", "--exclude")))
    searched = replace(result.searched, index="index", settings=settings)
    return replace(result, sources=sources, remainder=rest, searched=searched)


def _write_listing(result: DedupResult | StripResult, path: Path) -> None:
    if path.suffix.lower() == ".parquet":
        _write_parquet(result.tables(), path, result.settings)
    else:
        _write_lines(result, path)


def _write_lines(results: Results, path: Path) -> None:
    format = path.suffix.lower()[1:]
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8 if format == "csv" else b"")  # Excel reads UTF-8 only with it
        write_rows(results, format, file)


def _write_parquet(tables: Iterable[Any], path: Path, settings: Sequence[str] = ()) -> None:
    remaining = iter(tables)
    first = next(remaining)
    with replacing(path) as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in remaining:
            writer.write_table(table)
        writer.add_key_value_metadata({PARQUET_TAG: "1", "simindex.settings": " ".join(settings)[:10_000]})
