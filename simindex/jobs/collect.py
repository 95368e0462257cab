"""`collect`: web pages into a folder, one small WARC file each, which keeps the page's URL with it."""

import io
import re
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urldefrag

from simindex.errors import OutputError, require
from simindex.jobs.runner import Runner
from simindex.results import CollectSummary, Skip
from simindex.sources import warc
from simindex.sources.documents import UNREADABLE, UNSUPPORTED, RefusedError, refusal
from simindex.sources.fetching import Fetcher, Page
from simindex.sources.links import same_site_links, search_results, sitemap_links
from simindex.store.files import checksum, replace_file

MARK = ".simindex-collect"
_HOSTS_AT_ONCE = 8
_FAILURES_FOR_A_PAGE = 10  # bounds the requests of a run whose pages all fail, or are all sitemaps


@dataclass(frozen=True)
class CollectOptions:
    search: str | None
    engine: str | None
    depth: int
    max_pages: int
    delay: float
    timeout: float

    def __post_init__(self) -> None:
        require((self.search is None) == (self.engine is None), "--search and --engine go together")
        require(self.depth >= 0 and self.delay >= 0, "depth and delay must be 0 or more")
        require(self.max_pages >= 1 and self.timeout > 0, "max_pages and timeout must be above 0")


@dataclass(frozen=True)
class _Visit:
    url: str
    depth: int
    may_be_private: bool


def collect(urls: Sequence[str], folder: Path, options: CollectOptions, runner: Runner) -> CollectSummary:
    require(bool(urls) or options.search is not None, "give URLs, --urls FILE or --search WORDS")
    if folder.exists() and not (folder / MARK).exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{folder} is not empty, and `collect` did not make it: choose another --output")
    crawl = _Crawl(folder, options)
    try:
        for url in urls:  # the user's own addresses may be anywhere
            crawl.queue(_Visit(url, 0, True))
        if options.search is not None and options.engine is not None:
            # Even a private engine reports the public web, so a result may be private only on its own host.
            results, private = search_results(crawl.fetcher, options.engine, options.search, options.max_pages)
            for url in results:
                crawl.queue(_Visit(url, 0, private and _host(url) == _host(options.engine)))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MARK).touch()
        return crawl.run(runner)
    finally:
        crawl.fetcher.close()


class _Crawl:
    """Hosts are fetched side by side, each one page at a time."""

    def __init__(self, folder: Path, options: CollectOptions) -> None:
        self._folder, self._options = folder, options
        self.fetcher = Fetcher(options.delay, options.timeout)
        self._waiting: defaultdict[str, deque[_Visit]] = defaultdict(deque)
        self._seen: set[str] = set()

    def queue(self, visit: _Visit) -> None:
        url = visit.url.partition("#")[0]
        if url not in self._seen:
            self._seen.add(url)
            self._waiting[_host(url)].append(_Visit(url, visit.depth, visit.may_be_private))

    def run(self, runner: Runner) -> CollectSummary:
        running: dict[Future[tuple[str, list[_Visit]]], tuple[str, str]] = {}
        outcomes: defaultdict[str, int] = defaultdict(int)
        failures: list[Skip] = []
        most, pool = self._options.max_pages, ThreadPoolExecutor(_HOSTS_AT_ONCE)
        with runner.progress("Collecting", None, " pages") as show:
            while True:
                for host in self._waiting.keys() - {host for host, _ in running.values()}:
                    room = outcomes["saved"] + outcomes["known"] + len(running) < most
                    if (
                        room
                        and len(running) < _HOSTS_AT_ONCE
                        and len(failures) + outcomes["other"] < most * _FAILURES_FOR_A_PAGE
                    ):
                        visit = self._waiting[host].popleft()
                        running[pool.submit(self._visit, visit)] = host, visit.url
                        if not self._waiting[host]:
                            del self._waiting[host]
                if not running:
                    break
                for future in wait(running, 0.25, FIRST_COMPLETED).done:
                    url = running.pop(future)[1]
                    try:
                        outcome, links = future.result()
                    except RefusedError as error:
                        failures.append(refusal(url, error))
                    except ValueError:
                        failures.append(Skip(url, None, UNSUPPORTED, "is not a valid address, or redirects to none"))
                    else:
                        outcomes[outcome] += 1
                        for link in links:
                            self.queue(link)
                    show(1)
        pool.shutdown()
        return CollectSummary(
            outcomes["saved"], outcomes["known"], tuple(failures), sum(map(len, self._waiting.values()))
        )

    def _visit(self, visit: _Visit) -> tuple[str, list[_Visit]]:
        outcome, page = "known", self._saved(visit.url)
        if page is None:
            page = self.fetcher.fetch(visit.url, visit.may_be_private)
            if page.status != 200:
                raise RefusedError(UNREADABLE, f"answers HTTP {page.status}")
            if (listed := sitemap_links(page)) is not None:
                return "other", [_Visit(url, visit.depth, page.private) for url in listed]
            if not warc.is_document(page.content_type):
                raise RefusedError(UNSUPPORTED, f"is {page.content_type}, not a document")
            outcome = self._save(page, visit.url)
        if (final := urldefrag(page.url).url) != visit.url:
            outcome = "other" if final in self._seen and outcome == "known" else outcome
            self._seen.add(final)
        links = same_site_links(page) if visit.depth < self._options.depth else ()
        return outcome, [_Visit(url, visit.depth + 1, page.private) for url in links]

    def _path(self, url: str) -> Path:
        readable = re.sub(r"[^A-Za-z0-9]+", "-", url.partition("://")[2].rpartition("@")[2]).strip("-")[:60]
        return self._folder / f"{readable}-{checksum(url.encode(errors='replace'))}.warc"

    def _alias(self, url: str) -> Path:
        """A hidden file that holds the URL which this one redirected to."""
        return self._folder / f".{self._path(url).stem}.redirect"

    def _saved(self, url: str) -> Page | None:
        if self._alias(url).exists():
            url = self._alias(url).read_text("utf-8")
        if not self._path(url).exists():
            return None
        with open(self._path(url), "rb") as file:
            headers, body = warc.read_page(file)
        return Page(url, 200, headers["Content-Type"], body, headers.get("Simindex-Private") == "True")

    def _save(self, page: Page, asked: str) -> str:
        url, record = urldefrag(page.url).url, io.BytesIO()
        known = self._path(url).exists()
        if not known:
            public_url = re.sub(r"(?<=://)[^/@]*@", "", url, count=1)
            warc.write_page(record, public_url, page.content_type, page.body, {"Simindex-Private": str(page.private)})
            replace_file(self._path(url), record.getvalue())
        if asked != url:
            replace_file(self._alias(asked), url.encode())
        return "known" if known else "saved"


def _host(url: str) -> str:
    return re.split(r"[/:?]", url.partition("://")[2], maxsplit=1)[0].lower()
