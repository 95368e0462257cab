"""`collect`: which web pages to fetch, and in what order."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from simindex.errors import require
from simindex.jobs.runner import Runner
from simindex.jobs.saved_pages import SavedPages
from simindex.options import CollectOptions
from simindex.results import CollectSummary, Skip
from simindex.sources import limits, warc
from simindex.sources.addresses import host_of, site_of, web_address
from simindex.sources.fetching import Fetcher, Page
from simindex.sources.links import page_links
from simindex.sources.refusals import RefusedError, skip_for
from simindex.sources.searching import SearchResults, search
from simindex.sources.sitemaps import sitemap_links

_HOSTS_AT_ONCE = 8
_WHOLE_PAGE = (200, 203)
_FAILURES_FOR_A_PAGE = 10  # bounds the requests of a run whose pages all fail, or are all sitemaps


@dataclass(frozen=True)
class _Visit:
    url: str
    depth: int
    may_be_private: bool


def collect(urls: Sequence[str], folder: Path, options: CollectOptions, runner: Runner) -> CollectSummary:
    require(bool(urls) or options.search is not None, "give URLs, --urls FILE or --search WORDS")
    pages = SavedPages(folder)
    crawl = _Crawl(pages, options)
    try:
        for url in urls:
            crawl.add_address(url)
        if options.search is not None and options.engine is not None:
            crawl.add_results(search(crawl.fetcher, options.engine, options.search, options.max_pages))
        pages.make_folder()
        return crawl.run(runner)
    finally:
        crawl.fetcher.close()


class _Crawl:
    """Hosts are fetched side by side, each one page at a time."""

    def __init__(self, pages: SavedPages, options: CollectOptions) -> None:
        self._pages, self._options = pages, options
        self.fetcher = Fetcher(options.delay, options.timeout)
        self._waiting: defaultdict[str, deque[_Visit]] = defaultdict(deque)  # by host
        self._running: dict[Future[tuple[str, list[_Visit]]], _Visit] = {}
        self._seen: set[str] = set()
        self._outcomes: Counter[str] = Counter()
        self._failures: list[Skip] = []

    def add_address(self, address: str) -> None:
        """Queue one of the user's addresses, which may be anywhere."""
        if url := self._parsed(address):
            self._queue(_Visit(url, 0, may_be_private=True))

    def add_results(self, results: SearchResults) -> None:
        for address in results.urls:
            if url := self._parsed(address):
                # Even a private engine reports the public web, so a result may be private only on its own host.
                self._queue(_Visit(url, 0, may_be_private=host_of(url) == results.private_host))
        if results.failure:
            self._failures.append(results.failure)

    def run(self, runner: Runner) -> CollectSummary:
        pool = ThreadPoolExecutor(_HOSTS_AT_ONCE)  # no `with`: Ctrl-C must not wait for a slow site
        with runner.progress("Collecting", None, " pages") as show:
            self._start_visits(pool)
            while self._running:
                for future in wait(self._running, 0.25, FIRST_COMPLETED).done:
                    self._finish_visit(future)
                    show(1)
                self._start_visits(pool)
        pool.shutdown()
        unvisited = sum(map(len, self._waiting.values()))
        return CollectSummary(self._outcomes["saved"], self._outcomes["known"], tuple(self._failures), unvisited)

    def _parsed(self, address: str) -> str | None:
        try:
            return web_address(address)
        except RefusedError as error:
            self._failures.append(skip_for(address, error))
            return None

    def _queue(self, visit: _Visit) -> None:
        if visit.url not in self._seen:
            self._seen.add(visit.url)
            self._waiting[host_of(visit.url)].append(visit)

    def _start_visits(self, pool: ThreadPoolExecutor) -> None:
        busy_hosts = {host_of(visit.url) for visit in self._running.values()}
        for host in self._waiting.keys() - busy_hosts:
            if not self._has_room():
                break
            visit = self._waiting[host].popleft()
            self._running[pool.submit(self._visit, visit)] = visit
            if not self._waiting[host]:
                del self._waiting[host]

    def _has_room(self) -> bool:
        pages = self._outcomes["saved"] + self._outcomes["known"] + len(self._running)
        fruitless = len(self._failures) + self._outcomes["other"]
        most = self._options.max_pages
        return len(self._running) < _HOSTS_AT_ONCE and pages < most and fruitless < most * _FAILURES_FOR_A_PAGE

    def _finish_visit(self, future: Future[tuple[str, list[_Visit]]]) -> None:
        visit = self._running.pop(future)
        try:
            outcome, further_visits = future.result()
        except RefusedError as error:
            self._failures.append(skip_for(visit.url, error))
        except ValueError:
            self._failures.append(Skip.of(visit.url, None, "bad_address"))
        else:
            self._outcomes[outcome] += 1
            for further in further_visits:
                self._queue(further)

    def _visit(self, visit: _Visit) -> tuple[str, list[_Visit]]:
        """Whether the page is "saved", "known" or some "other" thing, and the visits that it leads to."""
        outcome, page = "known", self._pages.find(visit.url)
        if page is None:
            page = self.fetcher.fetch(visit.url, visit.may_be_private)
            if page.status not in _WHOLE_PAGE:
                raise RefusedError("http_status", page.status)
            if (listed := sitemap_links(page)) is not None:
                return "other", _listed_visits(visit, page, listed)
            _require_document(page)
            outcome = "saved" if self._pages.save(page, visit.url) else "known"
        if page.url != visit.url:
            if outcome == "known" and page.url in self._seen:
                outcome = "other"  # counted under its final address
            self._seen.add(page.url)
        if visit.depth >= self._options.depth:
            return outcome, []
        return outcome, [_Visit(url, visit.depth + 1, page.private) for url in _on_the_site(page, page_links(page))]


def _listed_visits(visit: _Visit, sitemap: Page, urls: list[str]) -> list[_Visit]:
    if visit.depth > 0:  # a feed that a page links to must not lead the crawl away
        urls = _on_the_site(sitemap, urls)
    return [_Visit(url, visit.depth, sitemap.private) for url in urls]


def _on_the_site(page: Page, urls: list[str]) -> list[str]:
    site = site_of(page.url)
    return [url for url in urls if site_of(url) == site]


def _require_document(page: Page) -> None:
    if not warc.is_document(page.content_type):
        raise RefusedError("not_a_document", page.content_type)
    if len(page.body) > limits.PAGE_BYTES:
        raise RefusedError("large_answer", limits.PAGE_BYTES // limits.MIB)
