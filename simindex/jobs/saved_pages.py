"""The folder that `collect` fills: one small WARC file for each page, which keeps the page's URL with it."""

import io
import re
from pathlib import Path

from simindex.drafts import replace_file
from simindex.errors import OutputError
from simindex.sources import warc
from simindex.sources.fetching import Page
from simindex.store.files import checksum

_FOLDER_TAG = ".simindex-collect"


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
            headers, body = warc.read_page(file)
        return Page(url, 200, headers["Content-Type"], body, headers.get("Simindex-Private") == "True")

    def save(self, page: Page, asked: str) -> bool:
        """Whether it is new. It is also found by the URL that was `asked` for."""
        url, record = page.url, io.BytesIO()
        is_new = not self._path(url).exists()
        if is_new:
            public_url = re.sub(r"(?<=://)[^/@]*@", "", url, count=1)
            warc.write_page(record, public_url, page.content_type, page.body, {"Simindex-Private": str(page.private)})
            replace_file(self._path(url), record.getvalue())
        if asked != url:
            replace_file(self._alias(asked), url.encode())
        return is_new

    def _path(self, url: str) -> Path:
        readable = re.sub(r"[^A-Za-z0-9]+", "-", url.partition("://")[2].rpartition("@")[2]).strip("-")[:60]
        return self._folder / f"{readable}-{checksum(url.encode(errors='replace'))}.warc"

    def _alias(self, url: str) -> Path:
        """A hidden file that holds the URL which this one redirected to."""
        return self._folder / f".{self._path(url).stem}.redirect"
