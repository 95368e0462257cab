"""WARC crawls, and their plain-text form, WET."""

import io
from collections.abc import Container, Iterator
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.warcwriter import WARCWriter

from simindex.sources import limits
from simindex.sources.documents import UNREADABLE, UNSUPPORTED, Entry, Item, RefusedError, refusal
from simindex.sources.single import read_bytes
from simindex.sources.streams import read_whole

_WITH_CONTENT = ("response", "resource", "conversion")
_DOCUMENT_TYPES = ("html", "text/plain", "text/markdown", "pdf", "wordprocessingml", "octet-stream")


def read(entry: Entry) -> Iterator[Item]:
    for row, record in enumerate(ArchiveIterator(entry.stream), 1):
        url = record.rec_headers.get_header("WARC-Target-URI")
        if record.rec_type in _WITH_CONTENT:
            try:
                name, data = _content(record)
                yield read_bytes(entry.record(url or row, row, "", url), name, data, entry.options)
            except RefusedError as error:
                yield refusal(f"{entry.id}#{url or row}", error, row)


def copy(entry: Entry, target: IO[bytes], dropped: Container[int]) -> None:
    writer = WARCWriter(target, gzip=False)
    for row, record in enumerate(ArchiveIterator(entry.stream, no_record_parse=True), 1):
        if row not in dropped:
            writer.write_record(record)


def write_page(target: IO[bytes], url: str, content_type: str, body: bytes, extra: dict[str, str]) -> None:
    writer = WARCWriter(target, gzip=False)
    options = {"warc_content_type": content_type or "application/octet-stream", "warc_headers_dict": extra}
    writer.write_record(writer.create_warc_record(url, "resource", io.BytesIO(body), len(body), **options))


def read_page(stream: IO[bytes]) -> tuple[dict[str, str], bytes]:
    """The headers and payload of a file that `write_page` wrote."""
    record = next(ArchiveIterator(stream))
    return dict(record.rec_headers.headers), record.content_stream().read()


def is_document(content_type: str) -> bool:
    return not content_type or any(kind in content_type.lower() for kind in _DOCUMENT_TYPES)


def _content(record: Any) -> tuple[str, bytes]:
    """A file name that tells the format, and the payload."""
    http = record.http_headers
    content_type = (http.get_header("Content-Type") if http else record.content_type) or ""
    if http and http.get_statuscode() != "200":
        raise RefusedError(UNSUPPORTED, f"is an HTTP {http.get_statuscode()} answer, not a page")
    if not is_document(content_type):
        raise RefusedError(UNSUPPORTED, f"is {content_type}, not a document")
    data = read_whole(record.content_stream(), limits.TEXT_BYTES)
    record.raw_stream.read()
    if getattr(record.raw_stream, "limit", 0):
        raise RefusedError(UNREADABLE, "is cut short: get a fresh copy")
    return ".html" if "html" in content_type.lower() else "", data
