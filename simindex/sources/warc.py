"""WARC crawls, and their plain-text form, WET."""

import io
import itertools
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any
from urllib.parse import urlsplit

from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from simindex.messages import Note
from simindex.sources import limits
from simindex.sources.cuts import Cuts
from simindex.sources.decoding import detect
from simindex.sources.documents import Item
from simindex.sources.edits import Edits
from simindex.sources.entries import Entry
from simindex.sources.formats import HEAD_BYTES, Role, format_of
from simindex.sources.http_bodies import decoded_body
from simindex.sources.refusals import RefusedError, as_refusal, check_size, skip_for
from simindex.sources.streams import drain
from simindex.sources.whole_files import read_document, read_in_part

_WITH_CONTENT = ("response", "resource", "conversion")
_WITHOUT_CONTENT = ("warcinfo", "request", "metadata", "revisit", "continuation")
_DOCUMENT_TYPES = ("html", "text/plain", "text/markdown", "pdf", "wordprocessingml", "octet-stream")
_HEADER_BYTES = limits.MIB
_HEADERS = StatusAndHeadersParser([], verify=False)


@dataclass(frozen=True)
class _Record:
    row: int
    head: bytes
    headers: Any
    block: Any


def read(entry: Entry) -> Iterator[Item]:
    for record in _records(entry.stream):
        kind = record.headers.get_header("WARC-Type")
        url = (record.headers.get_header("WARC-Target-URI") or "").strip("<>").replace(" ", "%20") or None
        if kind in _WITHOUT_CONTENT or _is_the_crawlers(url):
            continue
        block = record.block.read(limits.TEXT_BYTES + 1)
        _check_end(record)
        try:
            if kind not in _WITH_CONTENT:
                raise RefusedError("not_a_document", f"a record of the type {kind}")
            yield from _page(entry, record, url, block)
        except Exception as error:
            yield skip_for(f"{entry.id}#{url or record.row}", as_refusal(error, "broken"), record.row)


def write(entry: Entry, target: IO[bytes], edits: Edits) -> None:
    """A field is a header. Only a record whose block is its text can be cut."""
    for record in _records(entry.stream):
        if edits.drops(record.row):
            continue
        cleared = [name for name in edits.new_fields if record.headers.remove_header(name)]
        if cleared or record.row in edits.changed:
            record = _with_headers(record, edits.changed.get(record.row, {}), record.block)
        if cuts := edits.cuts_of(record.row):
            record = _cut(record, cuts, entry.settings.encoding)
        target.write(record.head)
        shutil.copyfileobj(record.block, target)
        target.write(b"\r\n\r\n")
        target.flush()  # a compressed crawl has a frame for each record


def is_document(content_type: str) -> bool:
    return not content_type or any(kind in content_type.lower() for kind in _DOCUMENT_TYPES)


def _records(stream: IO[bytes]) -> Iterator[_Record]:
    """warcio's iterator takes a cut header for the end, and passes over a wrong length with a warning."""
    line = _next_line(stream)
    for row in itertools.count(1):
        if not line:
            return
        head = _rest_of_head(line, stream, row)
        headers = _HEADERS.parse(io.BytesIO(head))
        if not (length := headers.get_header("Content-Length") or "").isdecimal():
            raise RefusedError("damaged", f"record {row:,} has no length")
        record = _Record(row, head, headers, LimitReader(stream, int(length)))
        yield record
        _check_end(record)
        if stream.readline(2) not in (b"\r\n", b"\n"):
            raise RefusedError("damaged", f"record {row:,} does not end where it says")
        line = _next_line(stream)


def _next_line(stream: IO[bytes]) -> bytes:
    while (line := stream.readline(_HEADER_BYTES)).isspace():
        pass
    return line


def _rest_of_head(first_line: bytes, stream: IO[bytes], row: int) -> bytes:
    head, line = bytearray(first_line), first_line
    while not line.isspace():
        line = stream.readline(_HEADER_BYTES)
        head += line
        if not line or not first_line.startswith(b"WARC/") or len(head) > _HEADER_BYTES:
            raise RefusedError("damaged", f"record {row:,} has no whole header")
    return bytes(head)


def _check_end(record: _Record) -> None:
    drain(record.block)
    if record.block.limit:
        raise RefusedError("damaged", f"record {record.row:,} ends early")


def _is_the_crawlers(url: str | None) -> bool:
    """Its own log and arguments, name lookups and robots.txt."""
    if url is None:
        return False
    return url.startswith(("metadata:", "dns:")) or (
        url.endswith("/robots.txt") and urlsplit(url).path == "/robots.txt"
    )


def _page(entry: Entry, record: _Record, url: str | None, block: bytes) -> Iterator[Item]:
    check_size(len(block), limits.TEXT_BYTES)
    content_type, data = _payload(record, block)
    format = format_of(".html" if "html" in content_type.lower() else "", data[:HEAD_BYTES])
    entry.readers.add(format.versioned_name)
    if format.role not in (Role.DOCUMENT, Role.REFUSED):
        raise RefusedError("not_a_document", format.name)
    document = entry.record(url or record.row, record.row, "", url)
    document.is_wrapped = data is not block
    item = read_document(entry, document, format, data)
    why_truncated = record.headers.get_header("WARC-Truncated")
    notes = [read_in_part(document, data, Note.of("truncated_page", (why_truncated,)))] if why_truncated else []
    yield from (item, *notes)


def _payload(record: _Record, block: bytes) -> tuple[str, bytes]:
    """The content's type, and its bytes as a browser would have them."""
    http, stream = None, io.BytesIO(block)
    if record.headers.get_header("WARC-Type") == "response" and block.startswith(b"HTTP/"):
        http = _HEADERS.parse(stream)
        if http.get_statuscode() != "200":
            raise RefusedError("not_a_page", http.get_statuscode())
    content_type = (http or record.headers).get_header("Content-Type") or ""
    if not is_document(content_type):
        raise RefusedError("not_a_document", content_type)
    if http is None:
        return content_type, block
    codings = (http.get_header(name) or "" for name in ("Content-Encoding", "Transfer-Encoding"))
    return content_type, decoded_body(stream.read(), ",".join(codings))


def _cut(record: _Record, cuts: Cuts, encoding: str | None) -> _Record:
    old = record.block.read()
    encoding = encoding or detect(old)
    block = cuts.applied_to_raw(old.decode(encoding, "surrogateescape")).encode(encoding, "surrogateescape")
    for digest in ("WARC-Block-Digest", "WARC-Payload-Digest"):
        record.headers.remove_header(digest)
    return _with_headers(record, {"Content-Length": str(len(block))}, io.BytesIO(block))


def _with_headers(record: _Record, fields: Mapping[str, str], block: Any) -> _Record:
    headers = record.headers
    for name, value in fields.items():
        headers.replace_header(name, " ".join(value.splitlines()))
    lines = (f"{name}: {value}\r\n" for name, value in headers.headers)
    return _Record(
        record.row, record.head.splitlines(keepends=True)[0] + "".join([*lines, "\r\n"]).encode(), headers, block
    )
