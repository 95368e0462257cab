"""Where URLs come from: a page's links, a sitemap, a search engine."""

import contextlib
import itertools
import json
import zlib
from collections.abc import Iterator
from urllib.parse import urldefrag, urlencode, urljoin, urlsplit

from lxml import etree
from resiliparse.parse.html import HTMLTree

from simindex.errors import InputError
from simindex.sources.decoding import decode
from simindex.sources.documents import RefusedError
from simindex.sources.fetching import Fetcher, Page

_SITEMAP_BYTES = 50 << 20  # the protocol's own limit
_MOST_RESULT_PAGES = 50


def same_site_links(page: Page) -> Iterator[str]:
    if "html" not in page.content_type.lower():
        return
    document = HTMLTree.parse(decode(page.body)).document
    base = document.query_selector("base[href]")
    for anchor in document.query_selector_all("a[href]"):
        with contextlib.suppress(ValueError):
            url = urljoin(urljoin(page.url, base["href"] if base else ""), anchor["href"].strip())
            if urlsplit(url).scheme in ("http", "https") and _site(url) == _site(page.url):
                yield urldefrag(url).url


def sitemap_links(page: Page) -> list[str] | None:
    """The URLs of a sitemap or sitemap index; None if the page is neither."""
    try:
        body = (
            zlib.decompressobj(31).decompress(page.body, _SITEMAP_BYTES) if page.body[:2] == b"\x1f\x8b" else page.body
        )
        if b"<urlset" not in body[:2048] and b"<sitemapindex" not in body[:2048]:
            return None
        root = etree.fromstring(body.strip(), etree.XMLParser(resolve_entities=False))
    except (zlib.error, etree.XMLSyntaxError):
        return None
    return [place.text.strip() for place in root.iterfind("*/{*}loc") if place.text]


def search_results(fetcher: Fetcher, engine: str, words: str, most: int) -> tuple[list[str], bool]:
    """The URLs that a SearXNG finds, page after page until one brings nothing new; and whether it is private."""
    endpoint = engine.rstrip("/").removesuffix("/search") + "/search"
    found: dict[str, None] = {}
    for number in itertools.count(1):
        try:
            query = urlencode({"q": words, "format": "json", "pageno": number})
            page = fetcher.fetch(f"{endpoint}?{query}", may_be_private=True, obey_robots=False)
        except (RefusedError, ValueError) as error:
            raise InputError(f"the search engine {engine} {error.args[-1]}") from None
        try:
            urls = [str(result["url"]) for result in json.loads(page.body)["results"] if "url" in result]
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{engine} gave no JSON (HTTP {page.status}): add `json` to `search.formats` in its settings.yml"
            ) from None
        before = len(found)
        found |= dict.fromkeys(urls)
        if len(found) == before or len(found) >= most or number == _MOST_RESULT_PAGES:
            break
    return list(found), page.private


def _site(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")
