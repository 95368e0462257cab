"""One polite, bounded HTTP request, which never goes from a public site to a private address."""

import ipaddress
import re
import socket
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import certifi
import urllib3
from protego import Protego

from simindex.sources import limits
from simindex.sources.addresses import redirect_target
from simindex.sources.refusals import RefusedError

AGENT = "simindex"
MOST_REDIRECTS = 8
LONGEST_WAIT = 120.0  # seconds that a site may ask for, by Retry-After or Crawl-delay
MOST_BYTES = 50 * limits.MIB  # of one answer: what the protocol allows a sitemap
_TRIES = 3
_REDIRECTS = (301, 302, 303, 307, 308)
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Page:
    """`private` says whether it came from a private address, so that its links may lead to one."""

    url: str
    status: int
    content_type: str
    body: bytes
    private: bool


def is_private(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 or int(ip) >> 32 == 0 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return not ip.is_global or ip.is_multicast


def allowed_addresses(host: str, port: int, may_be_private: bool) -> list[str]:
    """The host's addresses. Only these are connected to, so a second lookup cannot answer otherwise."""
    try:
        addresses = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        raise RefusedError("unknown_host", host) from None
    if not may_be_private and any(map(is_private, addresses)):
        raise RefusedError("private_address")
    return addresses


class Fetcher:
    def __init__(self, delay: float, timeout: float) -> None:
        self._delay, self._timeout = delay, timeout
        self._pools = urllib3.PoolManager(ca_certs=certifi.where())
        self._robots: dict[str, Protego | RefusedError] = {}
        self._free_at: defaultdict[str, float] = defaultdict(float)
        self._delays: dict[str, float] = {}
        self.stopping = threading.Event()

    def close(self) -> None:
        self.stopping.set()
        self._pools.clear()

    def fetch(self, url: str, may_be_private: bool, obey_robots: bool = True) -> Page:
        """Follow redirects to the last answer, whatever its status. `url` is one that `web_address` gave."""
        for _ in range(MOST_REDIRECTS + 1):
            if obey_robots:
                self._ask_robots(url, may_be_private)
            page, location = self._patiently(url, may_be_private)
            if page.status not in _REDIRECTS or not location:
                return page
            url, may_be_private = redirect_target(location, url), page.private
        raise RefusedError("many_redirects", MOST_REDIRECTS)

    def _ask_robots(self, url: str, may_be_private: bool) -> None:
        site = urljoin(url, "/robots.txt")
        if site not in self._robots:
            self._robots[site] = self._read_robots(site, may_be_private)
        verdict = self._robots[site]
        if isinstance(verdict, RefusedError):
            raise RefusedError(*verdict.args)
        if not verdict.can_fetch(url, AGENT):
            raise RefusedError("robots_forbid")

    def _read_robots(self, url: str, may_be_private: bool) -> Protego | RefusedError:
        """The site's rules, or why all of it is out of bounds. Its delay applies from here on."""
        page = self.fetch(url, may_be_private, obey_robots=False)
        if page.status >= 500 or page.status == 429:  # RFC 9309: then nothing is allowed
            return RefusedError("robots_down", page.status)
        body = page.body[: limits.MIB] if 200 <= page.status < 300 else b""
        rules = Protego.parse(body.decode("utf-8-sig", "replace"))
        delay = rules.crawl_delay(AGENT) or 0
        if delay > LONGEST_WAIT:
            return RefusedError("robots_slow", f"{delay:g}")
        if delay > self._delay:
            host = urlsplit(url).hostname or ""
            self._delays[host], self._free_at[host] = delay, time.monotonic() + delay
        return rules

    def _patiently(self, url: str, may_be_private: bool) -> tuple[Page, str | None]:
        try:
            # Given one stray %, urllib3 would encode the sound escapes a second time.
            parts = urllib3.util.parse_url(_STRAY_PERCENT.sub("%25", url))
        except ValueError:
            raise RefusedError("bad_address") from None
        host = (parts.host or "").strip("[]")
        for _ in range(_TRIES):
            if (wait := self._free_at[host] - time.monotonic()) > LONGEST_WAIT:
                raise RefusedError("asked_to_wait", round(wait))
            if self.stopping.wait(max(wait, 0)):
                raise RefusedError("interrupted")
            try:
                page, headers = self._get(url, parts, host, may_be_private)
            finally:
                self._free_at[host] = time.monotonic() + self._delays.get(host, self._delay)
            if page.status not in (429, 503):
                break
            self._free_at[host] = max(self._free_at[host], time.monotonic() + _seconds(headers.get("Retry-After")))
        return page, headers.get("Location")

    def _get(
        self, url: str, parts: urllib3.util.Url, host: str, may_be_private: bool
    ) -> tuple[Page, urllib3.HTTPHeaderDict]:
        port = parts.port or (443 if parts.scheme == "https" else 80)
        names = {"server_hostname": host, "assert_hostname": host} if parts.scheme == "https" else {}
        headers = {"Host": parts.netloc or host, "User-Agent": AGENT, "Accept-Encoding": "gzip"}
        deadline, failure = time.monotonic() + self._timeout, ""
        for address in allowed_addresses(host, port, may_be_private):
            pool = self._pools.connection_from_host(address, port, parts.scheme, names)
            try:
                response = pool.urlopen(
                    "GET", parts.request_uri, headers=headers, redirect=False, retries=False,
                    timeout=self._timeout, preload_content=False, assert_same_host=False,
                )  # fmt: skip
                with response:
                    body = self._body(response, deadline)
            except urllib3.exceptions.HTTPError as error:
                failure = str(error).rpartition(": ")[2]
                continue
            content_type = response.headers.get("Content-Type", "")
            return Page(url, response.status, content_type, body, is_private(address)), response.headers
        raise RefusedError("not_fetched", failure)

    def _body(self, response: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
        body = bytearray()
        while block := response.read1(1 << 16, decode_content=True):
            body += block
            if len(body) > MOST_BYTES:
                raise RefusedError("large_answer", MOST_BYTES // limits.MIB)
            if time.monotonic() > deadline or self.stopping.is_set():
                raise RefusedError("slow_answer", f"{self._timeout:g}")
        return bytes(body)


def _seconds(retry_after: str | None) -> float:
    try:
        return urllib3.Retry().parse_retry_after(retry_after or "")
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 1.0
