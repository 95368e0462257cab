"""Report files, of the kind that their ending names."""

import codecs
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from simindex.drafts import replacing
from simindex.jobs.staging import staged
from simindex.output.parquet import write_parquet
from simindex.output.rows import Results, write_rows
from simindex.output.targets import is_report_file, refuse_unless_replaceable
from simindex.output.wording import Wording
from simindex.results import CheckBatch, Comparison, DedupResult, Record, StripResult, to_table
from simindex.sources.locations import Location

if TYPE_CHECKING:
    from simindex.jobs.dedup.drops import Drops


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
        write_parquet([to_table(records, type(records[0]))], path)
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
    if not folder.is_dir():
        return
    for file in folder.iterdir():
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


def _write_listing(result: DedupResult | StripResult, path: Path) -> None:
    if path.suffix.lower() == ".parquet":
        write_parquet(result.tables(), path, result.settings)
    else:
        write_lines(result, path)


def write_lines(results: Results, path: Path) -> None:
    format = path.suffix.lower()[1:]
    with replacing(path) as file:
        if format == "csv":
            file.write(codecs.BOM_UTF8)  # Excel reads UTF-8 only with it
        write_rows(results, format, file)
