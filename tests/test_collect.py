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
from simindex.sources import fetching, limits, sitemaps
from simindex.sources.refusals import RefusedError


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


def results(*urls, failed=()):
    return json.dumps({"results": [{"url": url} for url in urls], "unresponsive_engines": failed})


def serve_search(site, *answers):
    site.routes = {"/search": lambda query: answers[int(query["pageno"][0]) - 1], "/1": linking(1), "/2": linking(2)}
    return f"collect --search tea --engine {site.url} --delay 0 --output pages"


LIMITED = (429, {"Retry-After": "0"}, "Too Many Requests")
SEARCH_FAILURES = [
    (LIMITED, "limiter"),
    ((502, {}, "Bad Gateway"), "HTTP 502"),
    (results(failed=[["brave", "timeout"], ["bing", "CAPTCHA"]]), "brave: timeout; bing: CAPTCHA"),
]


@pytest.mark.parametrize(("answer", "cause"), SEARCH_FAILURES)
def test_a_search_that_fails_at_once_is_an_error_with_its_cause(run, site, answer, cause):
    message = run(serve_search(site, answer), 1).stderr
    assert cause in message and "search.formats" not in message


@pytest.mark.parametrize(("answer", "cause"), SEARCH_FAILURES)
def test_a_search_that_fails_later_keeps_its_results(run, site, answer, cause):
    report = run(serve_search(site, results(f"{site.url}/1"), results(f"{site.url}/2"), answer)).stdout
    assert "Saved 2 pages" in report and "1 failed" in report and "pageno=3" in report and cause in report


def test_the_end_of_the_results_is_no_failure(run, site):
    assert "0 failed" in run(serve_search(site, results())).stdout
    always_down = [["bing", "CAPTCHA"]]
    command = serve_search(site, results(f"{site.url}/1", failed=always_down), results(failed=always_down))
    assert "Saved 1 page; 0 saved earlier; 0 failed" in run(command).stdout


@pytest.mark.parametrize("path", ["/x/../private", "/x/%2e%2E/private", "/./private", "/x\\..\\private", "/%70rivate"])
def test_no_spelling_gets_past_robots(site, path):
    site.routes = {
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/link": linking(1, site.url + path),
        "/moved": (302, {"Location": site.url + path}, ""),
        "/map": site.url + path,
    }
    for start in (path, "/link", "/moved", "/map"):
        (failure,) = collect(site.url + start, depth=1).failures
        assert "robots.txt" in failure.reason
    assert site.paths() == ["/link", "/moved", "/map"]


@pytest.mark.parametrize(("status", "saved"), [(203, 0), (206, 0), (404, 1)])
def test_robots_counts_with_any_successful_status(site, status, saved):
    site.routes = {"/robots.txt": (status, {}, "User-agent: *\nDisallow: /"), "/": (203, {}, linking(1))}
    assert collect(site.url).saved == saved


@pytest.mark.parametrize(
    ("location", "requested"),
    [
        ("/茅?q=茅".encode(), "/%E8%8C%85?q=%E8%8C%85"),
        ("/茶".encode("gbk"), "/%B2%E8"),
        (b"/%E8%8C%B6", "/%E8%8C%B6"),
        ("/5%/茶".encode(), "/5%25/%E8%8C%B6"),
    ],
)
def test_a_location_is_encoded_once(site, location, requested):
    site.routes = {"/": (302, {"Location": location.decode("latin-1")}, "")}
    collect(site.url)
    assert site.paths() == ["/", requested]


@pytest.mark.parametrize(
    ("encoding", "header", "head", "query"),
    [
        ("gbk", "; charset=GB2312", "<meta charset=utf-8>", "%B2%E8%26%23128512%3B"),
        ("gbk", "", "<!-- <meta charset=big5> --><meta charset=gbk>", "%B2%E8%26%23128512%3B"),
        ("big5", "", '<meta http-equiv="Content-Type" content="text/html; charset=big5">', "%AF%F9%26%23128512%3B"),
        ("gbk", "", "<p>" + "我们在山上的茶园里采摘新鲜的茶叶，然后带回村子。" * 9, "%B2%E8"),
        ("utf-8", "; charset=nonsense", "", "%E8%8C%B6%F0%9F%98%80"),
        ("utf-8-sig", "; charset=gbk", "", "%E8%8C%B6%F0%9F%98%80"),
        ("utf-16", "", "", "%E8%8C%B6%F0%9F%98%80"),
    ],
)
def test_a_query_is_sent_in_the_encoding_of_its_page(site, encoding, header, head, query):
    body = f'{head}<a href="/茶?a=%41&q=茶&#128512;#茶">x</a>'.encode(encoding)
    site.routes = {"/": (200, {"Content-Type": "text/html" + header}, body)}
    collect(site.url, depth=1)
    assert site.paths()[1].replace("%41", "A").startswith(f"/%E8%8C%B6?a=A&q={query}")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "sitemap",
    [
        "\ufeffSITE/1\r\n\r\nSITE/a/2\r\n",
        "<rss><channel><link>SITE/no</link><item><link>SITE/1</link></item>"
        "<item><link><![CDATA[ SITE/a/2 ]]></link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><link href="/no"/><entry><link rel="edit" href="/no"/>'
        '<link href="1"/></entry><entry xml:base="/a/"><link rel="alternate" href="2"/></entry></feed>',
        f'\n<?xml version="1.0"?><!--{" " * 3000}--><s:urlset xmlns:s="urn:sitemap"><s:url><s:loc>SITE/1</s:loc>'
        "<image><loc>SITE/no</loc></image></s:url><s:url><s:loc>SITE/a/2</s:loc></s:url></s:urlset>",
    ],
    ids=["text", "rss", "atom", "xml"],
)
def test_every_form_of_sitemap_is_read(site, sitemap, pack):
    body = pack(sitemap.replace("SITE", site.url).encode())
    site.routes = {"/map": (200, {"Content-Type": "text/plain"}, body), "/1": linking(1), "/a/2": linking(2)}
    assert collect(site.url + "/map").saved == 2 and site.paths() == ["/map", "/1", "/a/2"]


@pytest.mark.parametrize("text", ["SITE/1\nis where the recipe is.", "Write <urlset> first.", "<p>See <rss/></p>", ""])
def test_an_ordinary_text_stays_a_document(site, text):
    site.routes = {"/": (200, {"Content-Type": "text/plain"}, text.replace("SITE", site.url))}
    assert collect(site.url).saved == 1 and site.paths() == ["/"]


def test_a_linked_feed_does_not_lead_off_the_site(site):
    same_server_by_another_name = site.url.replace("127.0.0.1", "localhost")
    site.routes = {"/": linking(0, "/feed"), "/feed": f"{same_server_by_another_name}/1\n{site.url}/2"}
    collect(site.url, depth=1)
    assert site.paths() == ["/", "/feed", "/2"]


def test_a_sitemap_may_be_larger_than_a_page(site):
    entry = f"<url><loc>{site.url}/1</loc>{' ' * 40_000}</url>"
    site.routes = {"/map": f"<urlset>{entry * 1000}</urlset>", "/1": linking(1)}
    assert len(site.routes["/map"]) > limits.PAGE_BYTES and collect(site.url + "/map").saved == 1


def test_an_oversized_or_broken_sitemap_is_named(site, monkeypatch):
    monkeypatch.setattr(fetching, "MOST_BYTES", 10_000)
    monkeypatch.setattr(sitemaps, "MOST_BYTES", 10_000)
    lines = f"{site.url}/1\n".encode() * 1000
    site.routes = {
        "/a": lines,
        "/b": gzip.compress(lines),
        "/c": gzip.compress(lines[:999])[:-9],
        "/d": "<urlset><url>",
    }
    summary = collect([site.url + path for path in site.routes])
    for failure, reason in zip(summary.failures, ("larger", "larger", "damaged", "broken sitemap"), strict=True):
        assert reason in failure.reason


def test_what_is_no_web_address_is_a_failure(site):
    summary = collect(["nonsense", "http://[", "mailto:x"])
    assert [failure.reason for failure in summary.failures] == ["is not an http or https address"] * 3


def test_hosts_are_paced_and_retry_after_is_obeyed(site):
    answers = iter([(429, {"Retry-After": "1"}, ""), linking(1)])
    site.routes = {"/a": lambda _: next(answers), "/b": linking(2)}
    assert collect([f"{site.url}/a", f"{site.url}/b"], delay=0.2).saved == 2
    pauses = [later - earlier for (_, earlier), (_, later) in pairwise(site.requests)]
    assert min(pauses) >= 0.2 and pauses[1] >= 1


def test_a_retry_after_that_is_no_time_is_a_short_pause(site):
    answers = iter([(503, {"Retry-After": "Fri, 31 Dec 99999 23:59:59 GMT"}, ""), linking(1)])
    site.routes = {"/a": lambda _: next(answers)}
    assert collect([f"{site.url}/a"]).saved == 1


def test_an_option_of_the_wrong_type_is_named():
    with pytest.raises(simindex.OptionError, match="depth must be a whole number"):
        collect([], depth="1")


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
