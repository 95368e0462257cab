"""The folder that `collect` fills: one small WARC file for each page, which keeps the page's URL with it."""

import io
import re
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator
from warcio.warcwriter import WARCWriter

from simindex.drafts import replace_file
from simindex.errors import OutputError
from simindex.sources.fetching import Page
from simindex.store.files import checksum

_FOLDER_TAG = ".simindex-collect"
_PRIVATE = "Simindex-Private"  # a header


class SavedPages:
    def __init__(self, folder: Path) -> None:
        if folder.exists() and not (folder / _FOLDER_TAG).exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise OutputError(f"{folder} is not empty, and `collect` did not make it: choose another --output")
        self._folder = folder

    def make_folder(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / _FOLDER_TAG).touch()

    def find(self, url: str) -> Page | None:
        if self._alias(url).exists():
            url = self._alias(url).read_text("utf-8")
        if not self._path(url).exists():
            return None
        with open(self._path(url), "rb") as file:
            record = next(ArchiveIterator(file))
            headers, body = record.rec_headers, record.content_stream().read()
        return Page(url, 200, headers["Content-Type"], body, headers.get(_PRIVATE) == "True")

    def save(self, page: Page, asked: str) -> bool:
        """Whether it is new. It is also found by the URL that was `asked` for."""
        url = page.url
        is_new = not self._path(url).exists()
        if is_new:
            replace_file(self._path(url), _as_warc(page))
        if asked != url:
            replace_file(self._alias(asked), url.encode())
        return is_new

    def _path(self, url: str) -> Path:
        readable = re.sub(r"[^A-Za-z0-9]+", "-", url.partition("://")[2].rpartition("@")[2]).strip("-")[:60]
        return self._folder / f"{readable}-{checksum(url.encode(errors='replace'))}.warc"

    def _alias(self, url: str) -> Path:
        """A hidden file that holds the URL which this one redirected to."""
        return self._folder / f".{self._path(url).stem}.redirect"


def _as_warc(page: Page) -> bytes:
    without_credentials, file = re.sub(r"(?<=://)[^/@]*@", "", page.url, count=1), io.BytesIO()
    writer = WARCWriter(file, gzip=False)
    record = writer.create_warc_record(
        without_credentials,
        "resource",
        io.BytesIO(page.body),
        len(page.body),
        warc_content_type=page.content_type or "application/octet-stream",
        warc_headers_dict={_PRIVATE: str(page.private)},
    )
    writer.write_record(record)
    return file.getvalue()
