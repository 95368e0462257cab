"""Asking a SearXNG for addresses."""

import json
from dataclasses import dataclass
from urllib.parse import urlencode

from simindex.errors import InputError
from simindex.results import Skip
from simindex.sources.addresses import host_of, web_address
from simindex.sources.fetching import Fetcher
from simindex.sources.refusals import RefusedError, skip_for

_MOST_RESULT_PAGES = 50


@dataclass(frozen=True)
class SearchResults:
    """`private_host` is the engine's host if that is private. `failure` says why the results end early."""

    urls: list[str]
    private_host: str | None
    failure: Skip | None


@dataclass(frozen=True)
class _ResultPage:
    urls: list[str]
    failed_engines: dict[str, str]  # the cause, by name
    private: bool


def search(fetcher: Fetcher, engine: str, words: str, most: int) -> SearchResults:
    """Take page after page, until one brings nothing new. Only a failure of the first is an error."""
    try:
        first = _result_page(fetcher, _address(engine, words, 1))
        _require_working_engines(first, failed_before={})
    except RefusedError as error:
        raise InputError(f"the search engine {engine} {error}") from None

    found, failure = dict.fromkeys(first.urls), None
    for number in range(2, _MOST_RESULT_PAGES + 1):
        if not found or len(found) >= most:
            break
        address = _address(engine, words, number)
        try:
            page = _result_page(fetcher, address)
            _require_working_engines(page, first.failed_engines)
        except RefusedError as error:
            failure = skip_for(address, error)
            break
        if found.keys() >= set(page.urls):
            break
        found |= dict.fromkeys(page.urls)
    return SearchResults(list(found), host_of(engine) if first.private else None, failure)


def _address(engine: str, words: str, number: int) -> str:
    query = urlencode({"q": words, "format": "json", "pageno": number}, errors="replace")
    return web_address(f"{engine.rstrip('/').removesuffix('/search')}/search?{query}")


def _result_page(fetcher: Fetcher, address: str) -> _ResultPage:
    page = fetcher.fetch(address, may_be_private=True, obey_robots=False)
    if page.status == 429:
        raise RefusedError("search_limited")
    if page.status not in (200, 403):  # 403 is its answer to a format that is switched off
        raise RefusedError("http_status", page.status)
    try:
        answer = json.loads(page.body)
        urls = [str(result["url"]) for result in answer["results"] if "url" in result]
        failed_engines = {str(name): str(cause) for name, cause, *_ in answer.get("unresponsive_engines") or ()}
    except (ValueError, KeyError, TypeError):
        raise RefusedError("search_without_json", page.status) from None
    return _ResultPage(urls, failed_engines, page.private)


def _require_working_engines(page: _ResultPage, failed_before: dict[str, str]) -> None:
    """An empty page is the end of the results, unless engines broke down on it."""
    causes = [f"{name}: {cause}" for name, cause in page.failed_engines.items() if name not in failed_before]
    if causes and not page.urls:
        raise RefusedError("engines_failed", "; ".join(causes))
