"""The links of a web page."""

import codecs
import contextlib
import re
from collections.abc import Iterable

import webencodings  # type: ignore[import-untyped, unused-ignore]
from resiliparse.parse.html import HTMLTree

from simindex.sources.addresses import web_address
from simindex.sources.decoding import decode, detect
from simindex.sources.fetching import Page
from simindex.sources.refusals import RefusedError

_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_HEAD_BYTES = 1 << 14  # in which a <meta> may name the encoding


def page_links(page: Page) -> list[str]:
    if "html" not in page.content_type.lower():
        return []
    text, encoding = _text_and_encoding(page)
    if encoding.startswith(("utf-16", "utf-32")):  # no address is sent in these
        encoding = "utf-8"
    document, base = HTMLTree.parse(text).document, page.url
    if declared_base := document.query_selector("base[href]"):
        with contextlib.suppress(RefusedError):
            base = web_address(declared_base["href"], page.url, encoding)
    return web_addresses((anchor["href"] for anchor in document.query_selector_all("a[href]")), base, encoding)


def web_addresses(references: Iterable[str], base: str, encoding: str = "utf-8") -> list[str]:
    """The references that lead to web pages, in full."""
    urls = []
    for reference in references:
        with contextlib.suppress(RefusedError):
            urls.append(web_address(reference, base, encoding))
    return urls


def _text_and_encoding(page: Page) -> tuple[str, str]:
    try:
        encoding = _declared_encoding(page) or detect(page.body)
        # Browsers read GBK as its superset, though they write plain GBK.
        return decode(page.body, "gb18030" if encoding == "gbk" else encoding), encoding
    except RefusedError:  # one bad byte should not hide the links; in Latin-1 a query keeps its bytes
        return decode(page.body, "latin-1"), "latin-1"


def _declared_encoding(page: Page) -> str | None:
    """In a browser's order: a byte order mark, the Content-Type header, a <meta>."""
    for order_mark, encoding in _BYTE_ORDER_MARKS.items():
        if page.body.startswith(order_mark):
            return encoding
    return _encoding_named_in(page.content_type) or _meta_encoding(page.body)


def _meta_encoding(body: bytes) -> str | None:
    head = HTMLTree.parse(decode(body[:_HEAD_BYTES], "latin-1")).document
    for meta in head.query_selector_all("meta[charset], meta[http-equiv='content-type' i][content]"):
        declaration = f"charset={meta['charset']}" if meta.hasattr("charset") else meta["content"]
        if encoding := _encoding_named_in(declaration):
            return "utf-8" if encoding.startswith("utf-16") else encoding  # what was readable as ASCII is no UTF-16
    return None


def _encoding_named_in(declaration: str) -> str | None:
    label = _CHARSET.search(declaration)
    encoding = webencodings.lookup(label[1]) if label else None
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):  # Python has no such codecs
        return None
    return str(encoding.codec_info.name)
