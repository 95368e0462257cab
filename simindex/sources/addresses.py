"""Web addresses as a browser reads them, by the WHATWG URL standard."""

import re
import string
from urllib.parse import quote

from ada_url import URL

from simindex.sources.refusals import RefusedError

_QUERY = re.compile(r"([^?#]*\?)([^#]*)")
_NEVER_ENCODED = string.punctuation + string.whitespace  # left to the URL parser


def web_address(reference: str, base: str | None = None, encoding: str = "utf-8") -> str:
    """The one spelling of an http or https address: absolute, ASCII, without dot segments or a fragment.

    `encoding` is that of the page which holds the reference. It applies to the query; a path is always UTF-8.
    """
    try:
        url = URL(_with_encoded_query(reference, encoding), base)
        if url.protocol in ("http:", "https:"):
            return url.href.partition("#")[0]
    except ValueError:
        pass
    raise RefusedError("not_http")


def redirect_target(location: str, base: str) -> str:
    """Where a Location header leads. Its bytes arrive as Latin-1, and go back to the server as they came."""
    try:
        return web_address(quote(location, _NEVER_ENCODED, "latin-1"), base)
    except RefusedError:
        raise RefusedError("redirect_not_http") from None


def host_of(url: str) -> str:
    return URL(url).hostname


def site_of(url: str) -> str:
    return URL(url).host.removeprefix("www.")


def _with_encoded_query(reference: str, encoding: str) -> str:
    found = _QUERY.match(reference)
    if found is None:
        return reference
    before, query = found.groups()
    encoded = re.sub(r"[^\x00-\x7f]+", lambda run: _percent_encoded(run[0], encoding), query)
    return before + encoded + reference[found.end() :]


def _percent_encoded(text: str, encoding: str) -> str:
    """A character that the encoding lacks is sent as its HTML number, such as &#26481;."""
    return quote(text.encode(encoding, "xmlcharrefreplace"), safe="")
