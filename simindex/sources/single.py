"""Files that are one document each. The first bytes decide the format before the ending does."""

import re

from simindex.sources import docx, html, limits, pdf
from simindex.sources.decoding import decode
from simindex.sources.documents import (
    BINARY,
    PASSWORD,
    REPORT_MARK,
    UNSUPPORTED,
    Deferred,
    Document,
    ReadOptions,
    RefusedError,
)
from simindex.sources.streams import check_size

_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")
_OTHER_FORMATS = {
    _OLD_OFFICE: "is a legacy Word, WPS or other Office file: save it as .docx",
    b"Rar!\x1a\x07": "is a RAR archive: unpack it, or pack it as ZIP",
    b"7z\xbc\xaf\x27\x1c": "is a 7-Zip archive: unpack it, or pack it as ZIP",
    b"{\\rtf": "is an RTF file: save it as .docx",
}
_SIGNATURES = tuple(_OTHER_FORMATS)
_PAGE_START = re.compile(r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:(?:!doctype\s+html|html|body)[\s>]|head>)", re.I | re.S)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_HEAD = 4096


def read_bytes(document: Document, name: str, data: bytes, options: ReadOptions) -> Document | Deferred:
    """Fill in a document's text, or say which parser will."""
    name = name.lower()
    if data.startswith(_SIGNATURES):
        if data.startswith(_OLD_OFFICE) and _ENCRYPTED_OFFICE in data:
            raise RefusedError(PASSWORD, "is protected by a password: save a copy without it")
        raise RefusedError(UNSUPPORTED, next(why for mark, why in _OTHER_FORMATS.items() if data.startswith(mark)))
    if data.startswith(b"%PDF-") or (data and name.endswith(".pdf")):
        return Deferred(document, pdf.parse, (data,))
    if data.startswith(b"PK\x03\x04") or (data and name.endswith(".docx")):
        return Deferred(document, docx.parse, (data,))
    check_size(len(data), limits.TEXT_BYTES)
    text = decode(data, options.encoding)
    head = text[:_HEAD].rstrip("\0") if len(text) <= _HEAD else text[:_HEAD]
    if len(_CONTROLS.findall(head)) > max(1, len(head) // 20) or (text and not head):
        raise RefusedError(BINARY, "is binary, not text (for UTF-16 without a mark, give --encoding utf-16-le)")
    if name.endswith((".html", ".htm", ".xhtml", ".shtml")) or _PAGE_START.match(head):
        if REPORT_MARK in data[:_HEAD]:
            raise RefusedError(UNSUPPORTED, "is a simindex report")
        check_size(len(data), limits.PAGE_BYTES)
        return Deferred(document, html.parse, (text, options.html))
    document.text = text
    return document
