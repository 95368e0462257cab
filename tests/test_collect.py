"""Every server here is one that the test starts on loopback."""

import gzip
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from documents import page_of
from texts import BREAD, prose

import simindex
from simindex.sources import fetching, limits
from simindex.sources.documents import RefusedError


@pytest.fixture
def site():
    """`routes` maps a path to a body, to (status, headers, body), or to a function of the query that gives one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, time.monotonic()))
            url = urlsplit(self.path)
            answer = server.routes.get(url.path, (404, {}, ""))
            answer = answer(parse_qs(url.query)) if callable(answer) else answer
            status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        server.paths = lambda: [path for path, _ in server.requests if path != "/robots.txt"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def linking(seed, *links):
    return (
        page_of("Title", prose(seed)).partition("<div>")[0]
        + f"<p>{prose(seed)}</p>"
        + "".join(f'<a href="{each}">x</a>' for each in links)
    )


def collect(urls=(), **options):
    return simindex.collect(urls, **{"output": "pages", "delay": 0} | options)


def test_links_are_followed_to_a_depth_and_reports_show_the_url(run, site):
    site.routes = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/": linking(0, "/a#top", "/private", "/gone", "mailto:x", "file:///a"),
        "/a": page_of("Bread", BREAD),
    }
    result = run(f"collect {site.url}/ --depth 1 --delay 0 --output pages")
    assert sorted(site.paths()) == ["/", "/a", "/gone"]
    assert "Saved 2 pages" in result.stdout and "robots.txt" in result.stdout and "HTTP 404" in result.stdout
    assert simindex.build("pages").check(BREAD).sources[0].url == f"{site.url}/a"


def test_a_second_run_resumes(site):
    site.routes = {"/": (302, {"Location": "/0"}, ""), **{f"/{at}": linking(at, f"/{at + 1}") for at in range(5)}}
    assert collect(site.url + "/", depth=4, max_pages=2).unvisited == 1
    summary = collect(site.url + "/", depth=4)
    assert (summary.saved, summary.already_saved) == (3, 2) and site.paths() == ["/", "/0", "/1", "/2", "/3", "/4"]


def test_sitemaps_and_url_files(run, site, corpus):
    pages = "".join(f"<url><loc>{site.url}/{at}</loc></url>" for at in range(2))
    site.routes = {
        "/index.xml": f"<sitemapindex><sitemap><loc>{site.url}/map.gz</loc></sitemap></sitemapindex>",
        "/map.gz": gzip.compress(f'<urlset xmlns="urn:sitemap">{pages}</urlset>'.encode()),
        **{f"/{at}": linking(at) for at in range(3)},
    }
    corpus({"urls.txt": f"\ufeff# seeds\r\n{site.url}/index.xml\r\n\r\n{site.url}/2\r\n"}, ".")
    run("collect --urls urls.txt --delay 0 --output pages")
    assert len(simindex.build("pages")) == 3


def test_search_pages_through_results_and_names_the_setting(site):
    def search(query):
        page = int(query["pageno"][0])
        return json.dumps({"results": [{"url": f"{site.url}/{page}"}] if page < 3 and query["q"] == ["茶 山"] else []})

    site.routes = {"/search": search, "/1": linking(1), "/2": linking(2)}
    assert collect(search="茶 山", engine=site.url).saved == 2
    site.routes["/search"] = (403, {}, "Forbidden")
    with pytest.raises(simindex.InputError, match=r"search\.formats"):
        collect(search="x", engine=site.url)


def test_hosts_are_paced_and_retry_after_is_obeyed(site):
    answers = iter([(429, {"Retry-After": "1"}, ""), linking(1)])
    site.routes = {"/a": lambda _: next(answers), "/b": linking(2)}
    assert collect([f"{site.url}/a", f"{site.url}/b"], delay=0.2).saved == 2
    pauses = [later - earlier for (_, earlier), (_, later) in pairwise(site.requests)]
    assert min(pauses) >= 0.2 and pauses[1] >= 1


def test_size_time_redirects_and_schemes_are_bounded(site, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 10_000)
    site.routes = {
        "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**7))),
        "/slow": lambda _: time.sleep(0.6) or "",
        "/loop": (302, {"Location": "/loop"}, ""),
        "/file": (302, {"Location": "file:///a.txt"}, ""),
        "/logo": (200, {"Content-Type": "image/png"}, "x"),
    }
    summary = collect([site.url + path for path in site.routes], timeout=0.3)
    for failure, reason in zip(
        summary.failures, ("larger", "timed out", "redirects", "not an http", "image/png"), strict=True
    ):
        assert reason in failure.reason


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "192.168.0.9",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_a_private_address_is_refused_before_any_connection(address, monkeypatch):
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (each, 80)) for each in ("93.184.216.34", address)]
    )
    assert not fetching.is_private("93.184.216.34")
    with pytest.raises(RefusedError, match="private"):
        fetching.allowed_addresses("site.example", 80, may_be_private=False)


def test_links_and_redirects_from_a_public_page_lose_the_right_to_private_addresses(site, monkeypatch):
    rights, allowed = [], fetching.allowed_addresses
    monkeypatch.setattr(fetching, "is_private", lambda _: False)  # the test's own server plays a public site
    monkeypatch.setattr(fetching, "allowed_addresses", lambda *args: rights.append(args[2]) or allowed(*args))
    site.routes = {"/": (302, {"Location": "/a"}, ""), "/a": linking(1, "/b"), "/b": linking(2)}
    collect(site.url + "/", depth=1)
    assert rights == [True, True, False, False]


def test_a_folder_of_other_files_is_refused(site, corpus):
    with pytest.raises(simindex.OutputError):
        collect(site.url, output=corpus({"mine.txt": "x"}))
