import csv
import json
import os
import textwrap
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from documents import PDF_SCAN, pdf_lines, pdf_of
from playwright.sync_api import expect
from texts import BREAD, BRIDGE, LIGHTHOUSE, TEA, prose, variant

import simindex
from simindex.output.terminal import table

SCRIPT = "</script><img src=x onerror=alert(1)><script>alert(2)</script>"


def test_every_report_has_the_same_rows(run, corpus):
    corpus({"茶.txt": TEA, "副本.txt": TEA[:-9]})
    printed = run(
        "dedup corpus --index .simindex --report r.csv --report r.jsonl --report r.parquet --format jsonl"
    ).rows
    assert [(row["id"], row["kept"]) for row in printed] == [("corpus/副本.txt", "corpus/茶.txt")]
    assert pq.read_table("r.parquet").to_pylist() == printed == [json.loads(Path("r.jsonl").read_text("utf-8"))]
    assert json.loads(run("dedup --format json").stdout) == printed
    assert Path("r.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with open("r.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == [{key: str(value) for key, value in printed[0].items()}]


def test_check_reports_and_tables(run, corpus):
    corpus({"corpus/a.txt": TEA, "p.txt": TEA, "q.txt": BREAD}, ".")
    run("build corpus")
    printed = run("check p.txt q.txt --report r.parquet --report r.csv --format jsonl").rows
    assert pq.read_table("r.parquet").to_pylist() == printed
    rows = list(csv.DictReader(run("check p.txt q.txt --format csv").stdout.splitlines()))
    assert [(row["query"], row["source"]) for row in rows] == [("p.txt", "corpus/a.txt"), ("q.txt", "")]
    assert "p.txt," in run("query p.txt --format csv").stdout


def test_hostile_names_stay_text(run, corpus):
    names = ["=cmd()", "line\nbreak", "\x1b[31mred\x9b", os.fsdecode(b"caf\xe9")]
    corpus(dict.fromkeys(names, TEA), "=HYPERLINK(1)")
    shown = run("dedup '=HYPERLINK(1)' --index .simindex --report r.csv").stdout + run("query '=HYPERLINK(1)'").stdout
    assert "\x1b" not in shown and "\x9b" not in shown and "line\\nbreak" in shown and "caf\\xe9" in shown
    with open("r.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in list(csv.reader(file))[1:] for cell in row[:2]]
    assert len(cells) == 6 and all(cell.startswith("'=") and "\x1b" not in cell for cell in cells)


def test_tables_line_up_with_chinese():
    assert list(table(["名称", "x"], [["a", "y"], ["中文名", "z"]])) == ["    名称  x", "       a  y", "  中文名  z"]


def test_no_output_replaces_an_input_but_a_report_replaces_itself(run, corpus):
    folder = corpus({"a.html": f"<html><p>{BREAD}</p></html>", "r.jsonl": '{"text": "x"}\n'})
    for line in ("dedup corpus --report corpus/r.jsonl", "build corpus", "check corpus/a.html --report corpus/a.html"):
        run(line, 0 if line.startswith("build") else 1)
    assert BREAD in (folder / "a.html").read_text() and (folder / "r.jsonl").read_text() == '{"text": "x"}\n'
    for _ in range(2):
        run("dedup corpus --index .simindex --report corpus/d.html --report corpus/d.csv --report corpus/d.parquet")
    assert len(simindex.open()) == 2


def test_the_dedup_page_searches_sorts_and_filters(index_of, visit):
    texts = {
        "tea": TEA,
        "tea 2": TEA,
        "tea 3": TEA,
        SCRIPT: BREAD + SCRIPT,
        "bread": BREAD.replace("week", "fortnight"),
    }
    index_of(texts).dedup(rule="jaccard", report="r.html", lang="en")
    page = visit("r.html")
    names = page.locator(".cluster:visible summary .name")
    assert names.all_inner_texts() == [SCRIPT, "tea"]
    assert {"week", "fortnight"} <= set(page.locator("mark").all_inner_texts())
    page.select_option("#sort", "size")
    assert names.all_inner_texts() == ["tea", SCRIPT]
    page.fill("#search", "FORTNIGHT")
    assert names.all_inner_texts() == [SCRIPT]
    page.fill("#search", "")
    page.locator(".histogram button").last.click()
    assert names.all_inner_texts() == ["tea"]
    assert page.pdf().startswith(b"%PDF")


def test_a_large_dedup_page_says_what_it_left_out(index_of, monkeypatch):
    monkeypatch.setattr("simindex.output.html.dedup_page._MOST_LISTED", 10)
    index_of([prose(1)] * 40 + [variant(prose(1), 0.03)]).dedup(rule="jaccard", report="r.html", lang="en")
    assert "lists 10 of 40 duplicates" in Path("r.html").read_text("utf-8")


def test_the_language_follows_the_locale(index_of, monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    index_of([TEA]).check(TEA, report="r.html")
    assert "总文字复制比" in Path("r.html").read_text("utf-8")


def test_a_click_shows_the_source_and_nothing_else_of_it(index_of, visit):
    index = index_of({"bread": f"{prose(1)} unmatched {prose(3)} {BREAD}", SCRIPT: BRIDGE})
    index.check(f"{SCRIPT} {BREAD.replace('week', 'month')} {prose(2)} {BRIDGE}", report="r.html", lang="en")
    assert "unmatched" not in Path("r.html").read_text("utf-8")
    page = visit("r.html")
    assert page.locator(".bar a").count() == 2 and page.locator("article mark").all_inner_texts() == ["month"]
    page.locator("article span").first.click()
    assert page.locator("#viewer mark").all_inner_texts() == ["week"]
    page.locator(".sources .badge").first.click()
    assert SCRIPT in page.inner_text("#viewer")


def test_the_overview_links_to_pages_that_can_hide_names(run, corpus, visit):
    corpus({"corpus/secret.txt": TEA, "class/甲 #1.txt": TEA + LIGHTHOUSE, "class/peer.txt": LIGHTHOUSE + BREAD}, ".")
    run("build corpus")
    run("check class --report r.html --anonymize --lang en")
    page = visit("r.html")
    page.locator("tbody a").first.click()
    assert page.inner_text(".subject") == "class/甲 #1.txt" and page.locator(".sources li").count() >= 2
    assert not any(name in page.content() for name in ("secret", "peer", os.getcwd()))


def test_inputs_behind_a_link_or_shaped_like_a_report_are_not_replaced(run, corpus):
    record = '{"id":"1","kept":"2","jaccard":1.0,"distance":0,"text":"mine"}\n'
    corpus({"corpus/a.txt": TEA, "real/r.jsonl": '{"text": "mine"}\n', "named.jsonl": record}, ".")
    Path("corpus/more").symlink_to("../real")
    for line in ("dedup corpus --report real/r.jsonl", "dedup named.jsonl --report named.jsonl"):
        assert "never replaced" in run(line, 1).stderr


def test_compare_has_a_page_and_notes_are_translated(run, corpus, visit):
    corpus({"a.txt": BREAD, "b.pdf": pdf_of(PDF_SCAN, pdf_lines(textwrap.wrap(BREAD)))}, ".")
    run("build a.txt")
    run("compare a.txt b.pdf --report compare.html --lang en")
    run("check b.pdf --report check.html --lang zh")
    assert visit("compare.html").locator(".figures dd").all_inner_texts()[:3] == ["100.0%", "1.000", "0"]
    assert "第 1 页是扫描图片" in visit("check.html").inner_text(".note")


def test_a_batchs_pages_replace_its_earlier_ones_and_nothing_else(run, corpus):
    corpus({"a.txt": TEA, "b.txt": BREAD, "c.txt": BRIDGE})
    run("build corpus")
    run("check corpus --report r.html")
    Path("r_papers/notes.html").write_text("mine")
    run("check corpus/a.txt corpus/b.txt --report r.html")
    assert sorted(os.listdir("r_papers")) == ["1-a-txt.html", "2-b-txt.html", "authors.csv", "notes.html"]


@pytest.mark.parametrize(
    ("one", "other", "marked"),
    [
        ("The buyer shall pay the seller.", "The seller shall pay the buyer.", {"buyer", "seller"}),
        ("It rose from 3 to 5.", "It rose from 5 to 3.", {"3", "5"}),
        (f"{TEA}\n{BRIDGE}", f"{BRIDGE}\n{TEA}", {"桥"}),
    ],
    ids=["roles", "figures", "sections"],
)
def test_a_swap_is_shown_as_a_difference(index_of, visit, one, other, marked):
    index = index_of([f"{BREAD} {one} {LIGHTHOUSE}", f"{BREAD} {other} {LIGHTHOUSE}"])
    index.dedup(rule="jaccard", report="r.html")
    shown = " ".join(visit("r.html").locator(".side mark").all_inner_texts())
    assert all(word in shown for word in marked) and "sourdough" not in shown


def test_near_matches_are_listed_beside_the_drops_with_their_reason(index_of, visit):
    texts = {name: BREAD.replace("week", f"{weeks} weeks") for name, weeks in (("a", 12), ("b", 12), (SCRIPT, 9))}
    for language, reason in (("zh", "数字不同"), ("en", "A figure of its own")):
        index_of(texts).dedup(report="r.html", lang=language)
        page = visit("r.html")
        assert page.locator("#near-items summary .name").all_inner_texts() == [SCRIPT]
        assert reason in page.inner_text(".verdict") and page.locator(".verdict mark").all_inner_texts() == ["9", "12"]
    page.fill("#search", "9 weeks")
    assert page.locator("#items .cluster:visible").count() == 0 and page.inner_text("#count") == "1"


def test_each_bar_lists_as_many_pairs_as_it_counts(index_of, visit):
    texts = [variant(prose(at % 15, 150), 0.004 * (at // 15), at) for at in range(240)]
    result = index_of(texts).dedup(0.75, rule="jaccard", report="r.html")
    page, counts = visit("r.html"), []
    assert page.locator(".histogram b").first.inner_text() == "0.75"
    page.click("#expand")
    for bar in page.locator(".histogram button").all():
        bar.click()
        counts.append(int(bar.locator("span").inner_text()))
        assert int(page.inner_text("#count")) == page.locator("#items .pair:not([hidden])").count() == counts[-1]
    assert sum(counts) == result.dropped and sum(map(bool, counts)) > 8
    bar.click()
    assert int(page.inner_text("#count")) == result.dropped


def test_the_page_says_that_more_differences_follow_and_compare_shows_all(run, corpus, visit):
    words = prose(1, 4000).split()
    changed = [word if at % 80 else "changed" for at, word in enumerate(words, 1)]
    corpus({"r.jsonl": "".join(json.dumps({"text": " ".join(text)}) + "\n" for text in (words, changed))})
    run("dedup corpus --rule jaccard --report r.html --lang en")
    assert "of 50 differences" in visit("r.html").inner_text(".pair .note")
    run("compare corpus/r.jsonl#1 corpus/r.jsonl#2 --report c.html")
    assert visit("c.html").locator(".differences .side:last-child mark").all_inner_texts() == ["changed"] * 50


def test_the_dedup_page_filters_after_back_and_follows_a_dark_screen(index_of, visit):
    index_of({"tea": TEA, "tea 2": TEA, "bread": BREAD, "bread 2": BREAD}).dedup(report="r.html")
    Path("other.html").write_text("<p>elsewhere")
    page = visit("r.html")
    page.fill("#search", "bread")
    visit("other.html").go_back()
    expect(page.locator(".cluster:visible")).to_have_count(1 if page.input_value("#search") else 2)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 30)")


def test_the_strip_page_ranks_passages_and_keeps_text_as_text(corpus, visit):
    plea, chapter = f"{prose('plea', 30)} {SCRIPT} end.", prose("chapter", 900) + "."
    files = {f"{at}.txt": f"{prose(at, 30)}. {plea}" for at in range(6)}
    simindex.strip(corpus(files | {"a.txt": chapter, "b.txt": f"Own. {chapter}"}), report="page.html", lang="en")
    page = visit("page.html")
    expect(page.locator("summary .quiet")).to_contain_text(["cuts: 1", "cuts: 5"])
    page.select_option("#sort", "cuts")
    first = page.locator("details").first
    expect(first.locator("del")).to_have_text([plea] * 3)
    expect(first).to_contain_text("It stays in corpus/0.txt")
    page.fill("#search", "b.txt")
    expect(page.locator("details:visible summary")).to_contain_text([chapter[:40]])
