"""The forms of a sitemap that sitemaps.org names: XML, an RSS or Atom feed, and plain text; any may be gzipped."""

import codecs
import io
import re
import string
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urljoin

from lxml import etree

from simindex.sources.compression import GZIP
from simindex.sources.fetching import MOST_BYTES, Page
from simindex.sources.links import web_addresses
from simindex.sources.refusals import RefusedError

# By root element: the element of one entry, and its child that holds the address.
_XML_FORMS = {
    "urlset": ("url", "loc"),
    "sitemapindex": ("sitemap", "loc"),
    "rss": ("item", "link"),
    "RDF": ("item", "link"),
    "feed": ("entry", "link"),
}
_URL_LINE = re.compile(rb"https?://\S+", re.IGNORECASE)


def sitemap_links(page: Page) -> list[str] | None:
    """The addresses that a sitemap lists; None if the page is no sitemap."""
    body = _unpacked(page.body).removeprefix(codecs.BOM_UTF8).strip()
    root = _root_name(body)
    if root in _XML_FORMS:
        try:
            return web_addresses(_xml_references(body, *_XML_FORMS[root]), page.url)
        except (etree.XMLSyntaxError, ValueError) as error:
            raise RefusedError("broken_sitemap", error) from None
    lines = _url_lines(body)
    return web_addresses(lines, page.url) if lines else None


def _unpacked(body: bytes) -> bytes:
    return GZIP.decompressed_whole(body, MOST_BYTES) if body.startswith(b"\x1f\x8b") else body


def _root_name(body: bytes) -> str | None:
    try:
        _, root = next(etree.iterparse(io.BytesIO(body), ("start",), resolve_entities=False))
    except (etree.XMLSyntaxError, StopIteration):
        return None
    return str(root.tag).rpartition("}")[2]


def _xml_references(body: bytes, entry_name: str, link_name: str) -> Iterator[str]:
    for _, entry in etree.iterparse(io.BytesIO(body), tag="{*}" + entry_name, resolve_entities=False):
        references = map(_reference, entry.iterfind("{*}" + link_name))
        if reference := next(filter(None, references), None):
            yield reference
        entry.clear()  # a whole tree would take many times the file's size


def _reference(link: Any) -> str | None:
    if link.get("href") is None:
        return str(link.text or "").strip()
    if link.get("rel", "alternate") != "alternate":  # Atom also links an entry's comments and attachments
        return None
    return str(urljoin(link.base or "", link.get("href")))


def _url_lines(body: bytes) -> list[str] | None:
    """The lines of a text that holds nothing but addresses, one on each."""
    if not _URL_LINE.match(body):
        return None
    lines = [line.strip() for line in body.splitlines() if line.strip()]
    if not all(map(_URL_LINE.fullmatch, lines)):
        return None
    return [quote(line, safe=string.punctuation) for line in lines]
