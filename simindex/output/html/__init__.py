"""Reports as single HTML files that work offline and print."""

import re
from pathlib import Path

from simindex.drafts import replacing
from simindex.errors import OutputError
from simindex.jobs.dedup.drops import Drops
from simindex.output.html.check_page import overview_page, paper_page
from simindex.output.html.dedup_page import duplicates_page
from simindex.output.html.strip_page import repeats_page
from simindex.output.html.wording import Wording
from simindex.output.targets import is_report_file
from simindex.results import CheckBatch, Comparison, DedupResult, StripResult
from simindex.sources.locations import printable


def write_dedup_page(result: DedupResult, drops: Drops, subject: str, path: Path, language: str | None) -> None:
    _write(path, duplicates_page(result, drops, subject, Wording(language)))


def write_strip_page(result: StripResult, subject: str, path: Path, language: str | None) -> None:
    _write(path, repeats_page(result, subject, Wording(language)))


def write_check_pages(result: CheckBatch | Comparison, path: Path, language: str | None) -> None:
    words = Wording(language)
    if isinstance(result, Comparison):
        page = paper_page(result.check, words, result)
    elif len(result) == 1 and not result.skipped:
        page = paper_page(result[0], words)
    else:
        page = overview_page(result, _write_papers(result, path.with_name(f"{path.stem}_papers"), words), words)
    _write(path, page)


def _write(path: Path, page: str) -> None:
    with replacing(path) as file:
        file.write(page.encode("utf-8", "replace"))


def _write_papers(batch: CheckBatch, folder: Path, words: Wording) -> list[Path]:
    """A page for each paper, so that it can be forwarded alone. Returns their paths from the overview."""
    folder.mkdir(exist_ok=True)
    stems = (re.sub(r"\W+", "-", each.query)[-50:].strip("-") for each in batch)
    names = [f"{number}-{stem}.html" for number, stem in enumerate(stems, 1)]
    for old in folder.glob("*.html"):
        if is_report_file(old):
            old.unlink()
        elif old.name in names:
            raise OutputError(f"{printable(old)} is not a simindex report: choose another name for --report")
    for name, result in zip(names, batch, strict=True):
        _write(folder / name, paper_page(result, words))
    return [Path(folder.name, name) for name in names]
