"""Files that are one document each."""

import codecs
import contextlib
import re

import xxhash

from simindex.messages import Note
from simindex.results import Skip
from simindex.sources.decoding import decode
from simindex.sources.documents import Deferred, Document
from simindex.sources.entries import Entry, ReadSettings
from simindex.sources.formats import HEAD_BYTES, HTML, OLD_OFFICE, PICTURE, TEXT, Format, Role
from simindex.sources.refusals import RefusedError, check_size

_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")
_PAGE_START = re.compile(r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:(?:!doctype\s+html|html|body)[\s>]|head>)", re.I | re.S)
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1A), *range(0x1C, 0x20)])


def read_document(entry: Entry, document: Document, format: Format, data: bytes) -> Document | Deferred:
    """Fill in a document's text, or say which parser will."""
    if format is OLD_OFFICE and _ENCRYPTED_OFFICE in data:
        raise RefusedError("password")
    refuse_unread(format, entry.settings)
    if not data:
        return document
    if not (format is TEXT or format is HTML or format.takes_text):
        return Deferred(document, format, data, (data, entry.settings))
    text = plain_text(data, entry.settings.encoding)
    if format is TEXT and not _PAGE_START.match(text, 0, HEAD_BYTES):
        document.text = text
        return document
    if format is TEXT:
        format = HTML
        entry.readers.add(HTML.versioned_name)
        check_size(len(data), HTML.most_bytes)
    return Deferred(document, format, data, (text, entry.settings))


def refuse_unread(format: Format, settings: ReadSettings) -> None:
    if format.role is Role.REFUSED:
        raise RefusedError(format.reader)
    if format is PICTURE and not settings.ocr:
        raise RefusedError("picture")


def plain_text(data: bytes, encoding: str | None) -> str:
    if not encoding and (kind := _binary_kind(data[:HEAD_BYTES])):
        raise RefusedError("known_binary", kind)
    text = decode(data, encoding)
    head = text[:HEAD_BYTES].rstrip("\0") if len(text) <= HEAD_BYTES else text[:HEAD_BYTES]
    utf8 = head.encode("utf-8", "replace")
    if len(utf8) - len(utf8.translate(None, _CONTROLS)) > max(1, len(head) // 20) or (text and not head):
        raise RefusedError("binary")
    return text


def _binary_kind(head: bytes) -> str | None:
    """The ending that its signature stands for. A text could begin with the same letters, but has no control codes."""
    has_controls = len(head.translate(None, _CONTROLS)) < len(head)
    if not has_controls or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)):
        return None
    import puremagic

    with contextlib.suppress(puremagic.PureError):
        for found in puremagic.magic_string(head):
            is_telling = len(found.byte_match.strip(b"\0")) >= 3 and 0 <= found.offset < 16
            if is_telling and found.extension and not found.mime_type.startswith("text/"):
                return str(found.extension)
    return None


def read_in_part(document: Document, content: bytes, left_out: Note) -> Skip:
    """Record that some of a document is missing from its text. It is then a duplicate only of the same bytes."""
    document.partial = xxhash.xxh3_64_intdigest(content) >> 1 | 1
    return Skip.of(document.id, document.row or None, left_out.code, left_out.details)
