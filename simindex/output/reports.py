"""Report files, of the kind that their ending names, and the export."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from simindex.drafts import replacing
from simindex.errors import require
from simindex.jobs.staging import staged
from simindex.output.rows import Results, write_rows
from simindex.output.targets import check_place, is_report_file, refuse_unless_replaceable
from simindex.output.wording import Wording
from simindex.results import CheckBatch, Comparison, DedupResult, Record, StripResult, to_table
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


def write_check_reports(result: CheckBatch | Comparison, targets: Sequence[Location], language: str | None) -> None:
    for target in targets:
        if target.suffix.lower() == ".html":
            _remove_linked_pages(target)
    write_each(targets, lambda path: _write_check_report(result, path, Wording(language)))


def _write_check_report(result: CheckBatch | Comparison, path: Path, words: Wording) -> None:
    records: Sequence[Record] = list(result) if isinstance(result, CheckBatch) else [result]
    if path.suffix.lower() == ".html":
        _write_check_pages(result, path, words)
    elif path.suffix.lower() == ".parquet":
        _write_parquet([to_table(records, type(records[0]))], path)
    else:
        write_lines(records, path)


def _write_check_pages(result: CheckBatch | Comparison, path: Path, words: Wording) -> None:
    from simindex.output.html.check_page import paper_page
    from simindex.output.html.class_pages import SHEET, ClassPages

    if isinstance(result, Comparison):
        return _write_page(paper_page(result.check, words, result), path)
    if len(result) == 1 and not result.skipped:
        return _write_page(paper_page(result[0], words), path)
    pages, folder = ClassPages(result, words), path.parent / _linked_folder_name(path)
    folder.mkdir(exist_ok=True)
    for name in (SHEET, *dict(pages.linked())):
        refuse_unless_replaceable(folder / name)
    write_lines(result.authors, folder / SHEET)
    for name, draw in pages.linked():
        _write_page(draw(), folder / name)
    _write_page(pages.overview(folder), path)


def _linked_folder_name(overview: Location) -> str:
    return f"{overview.name.removesuffix(overview.suffix)}_papers"


def _remove_linked_pages(overview: Location) -> None:
    """An earlier run's may have names that this one hides. A sheet that was filled in since is no longer a report."""
    folder = overview.parent / _linked_folder_name(overview)
    for file in folder.iterdir() if folder.is_dir() else ():
        if file.suffix in (".html", ".csv") and is_report_file(file):
            file.unlink()


def _write_page(page: str, path: Path) -> None:
    with replacing(path) as file:
        file.write(page.encode("utf-8", "replace"))


def write_dedup_report(result: DedupResult, drops: "Drops", subject: str, path: Path, language: str | None) -> None:
    if path.suffix.lower() == ".html":
        from simindex.output.html.dedup_page import duplicates_page

        _write_page(duplicates_page(result, drops, subject, Wording(language)), path)
    else:
        _write_listing(result, path)


def write_strip_report(result: StripResult, subject: str, path: Path, language: str | None) -> None:
    if path.suffix.lower() == ".html":
        from simindex.output.html.rendering import render

        _write_page(render("strip.html", Wording(language), result=result, subject=subject), path)
    else:
        _write_listing(result, path)


def export(index: Snapshot, path: Path) -> None:
    schema = export_schema(index.recipe)

    def tables() -> Iterator[Any]:
        yield pa.Table.from_batches([], schema)
        for segment in index.segments:
            yield segment.transient().documents(segment.live_rows(), schema.names)

    _write_parquet(tables(), path, index.manifest.settings())


def _write_listing(result: DedupResult | StripResult, path: Path) -> None:
    if path.suffix.lower() == ".parquet":
        _write_parquet(result.tables(), path, result.settings)
    else:
        write_lines(result, path)


def write_lines(results: Results, path: Path) -> None:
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
