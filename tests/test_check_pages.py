"""What a person sees on the pages of a check."""

import os
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect
from texts import BREAD, TEA, prose

import simindex

NUMBERED = " ".join(f"word{at}" for at in range(1500))


def in_view(page, selector):
    box, size = page.locator(selector).bounding_box(), page.viewport_size
    return 0 <= box["y"] <= size["height"] - box["height"] + 1 and 0 <= box["x"] <= size["width"] - box["width"] + 1


def printed(page):
    return [each.get_textpage().get_text_range() for each in pypdfium2.PdfDocument(page.pdf())]


def place_of(page, selector, word):
    """The middle of a word on the screen."""
    return page.eval_on_selector(
        selector,
        """(element, word) => {
            const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
            while (walker.nextNode() && !walker.currentNode.data.includes(word));
            const at = walker.currentNode.data.indexOf(word);
            range.setStart(walker.currentNode, at);
            range.setEnd(walker.currentNode, at + word.length);
            const box = range.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        word,
    )


def shows(page, selector, word):
    box = page.locator(selector).bounding_box()
    return box["y"] < place_of(page, selector, word)[1] < box["y"] + box["height"]


@pytest.mark.parametrize("width", [390, 768, 1280])
def test_the_source_opens_in_view_at_the_clicked_place(index_of, visit, width):
    index_of([NUMBERED]).check(f"{prose(1, 3000)} {NUMBERED}", report="r.html")
    page = visit("r.html")
    page.set_viewport_size({"width": width, "height": 700})
    page.evaluate("y => scrollBy(0, y - 650)", place_of(page, "article", "word1200")[1])
    page.mouse.click(*place_of(page, "article", "word1200"))
    assert in_view(page, "#viewer") and shows(page, "#viewer .text", "word1200")
    assert page.evaluate(
        "([x, y]) => !!document.elementFromPoint(x, y).closest('article')", place_of(page, "article", "word1200")
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_keyboard_goes_from_passage_to_passage(index_of, visit):
    originals = [prose(at, 40) for at in range(30)]
    index_of(originals).check(" ".join(f"{each} {prose(each, 60)}" for each in originals), report="r.html")
    page = visit("r.html")
    page.keyboard.press("Tab")
    for original in originals[:2]:
        page.keyboard.press("Enter")
        assert page.inner_text("#viewer .text") == original and in_view(page, "#viewer")
        page.keyboard.press("Escape")
        page.keyboard.press("Tab")


def test_what_is_dismissed_leaves_the_figure_and_is_named_in_print(index_of, visit):
    one, two, three = (prose(at, 100) for at in range(3))
    index = index_of({"first": f"{one} {prose(8)} {two}", "second": three})
    index.check(" ".join([one, prose(5, 50), three, prose(6, 50), two]), report="r.html", lang="en")
    page = visit("r.html")
    page.locator("article span").first.click()
    page.click("#viewer .dismiss")
    expect(page.locator("#figure-copied")).to_have_text("50.0%")
    page.keyboard.press("Escape")
    page.locator(".sources .dismiss").last.click()
    page.reload()
    expect(page.locator("#figure-copied")).to_have_text("25.0%")
    top = " ".join(printed(page)[0].split()).partition("Sources")[0]
    assert "75.0%" in top and f"first: “{one[:30]}" in top and "[2] second" in top


def test_the_overview_leads_to_a_pair_and_prints_as_a_table(corpus, visit):
    papers = {f"student-{at:02}/a long name for a term paper.txt": prose(at, 300) for at in range(30)}
    for name in list(papers)[:2]:
        papers[name] += f" {NUMBERED}"
    simindex.check(corpus(papers), author="folder", report="r.html", lang="en")
    page = visit("r.html")
    assert len(printed(page)) <= 3
    page.set_viewport_size({"width": 768, "height": 700})
    assert page.locator(".papers td.name").first.bounding_box()["width"] > 150
    page.click(".pairs a")
    left, right = (f".panes section:nth-child({at}) article" for at in (1, 2))
    page.eval_on_selector(left, "(pane, y) => pane.scrollBy(0, y - 400)", place_of(page, left, "word900")[1])
    page.mouse.click(*place_of(page, left, "word900"))
    assert shows(page, right, "word900")


def test_what_is_left_out_stays_in_sight_with_its_reason_and_the_settings(index_of, visit):
    index = index_of({"tea": TEA, "bread": BREAD})
    index.check(f"{BREAD}\n“{TEA.strip()}”", ignore=BREAD, min_shared=7, report="r.html", lang="en")
    page = visit("r.html")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 30)")
    expect(page.locator(".left-out")).to_contain_text(BREAD[:40])
    expect(page.locator(".left-out")).to_have_attribute("data-reason", "Ignored")
    expect(page.locator("article .quoted")).to_contain_text(TEA[10:30])
    expect(page.locator("body")).to_contain_text("--min-shared 7")


def test_an_anonymized_rerun_leaves_no_word_of_a_sources_own(run, corpus):
    def form(name):
        return f"{prose(1, 60)} {name} {prose(2, 60)} {prose(name, 200)}"

    corpus({"archive/secretfile.txt": form("secretname"), "class/a.txt": form("mine"), "class/b.txt": TEA}, ".")
    run("build archive")
    for options, is_named in (("", True), ("--anonymize", False)):
        run(f"check class --report r.html {options}")
        pages = "".join(Path(each).read_text("utf-8") for each in ["r.html", *Path("r_papers").iterdir()])
        assert [word in pages for word in ("secretfile", "secretname", os.getcwd())] == [is_named, is_named, False]
