"""The main text of a web page.

Extractors that miss the article return the frame around it, which is the same on all of a site's pages.
So the frame goes first, and a result that has nothing to do with the page's headline is not believed.
"""

import re
from typing import Any

from lxml import etree, html
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Parsed
from simindex.sources.parsers.html_looks import remove_unseen
from simindex.sources.parsers.visibility import close_gaps
from simindex.sources.refusals import RefusedError

_FRAME = (
    "//script|//style|//noscript|//svg|//select|//button|"
    "(//nav|//footer|//aside|//*[@role='navigation' or @role='contentinfo' or @id='footer' or @class='footer'])"
    "[not(self::body or self::html or .//h1 or .//main)]"
)
_BLOCKS = ("ul", "ol", "dl", "div", "table", "tr", "section", "header")
_FEWEST_LINKS, _LINK_SHARE = 3, 0.7  # of a block that is a menu or a list of other pages
_SHORTEST_PARAGRAPH = 30  # bytes
_PARAGRAPH = ".//p[string-length(normalize-space()) > 15][not(ancestor::header)]"
_UNREAD = "//body//script|//textarea"
_EMPTY_MOUNT = "//div[@id='app' or @id='root' or @id='__next'][not(*)][not(normalize-space())]"
_SHORT = 1000  # bytes
_MARKDOWN = re.compile(r"\\?\||^[|\- ]+$|^- ", re.MULTILINE)  # trafilatura's tables and lists
_TERM = re.compile(r"(?=([\u3040-\u9fff]{2}|\b[^\W\u3040-\u9fff]{4,}))")


def parse(page: str, settings: ReadSettings) -> Parsed:
    page, hidden = _as_seen(page)
    main = _main_text(page, settings.html)
    return Parsed(close_gaps(main) if hidden else main, hidden=hidden)


def whole_text(page: str) -> Parsed:
    """For a chapter or a mail, which has no frame."""
    page, hidden = _as_seen(page)
    text = _plain_text_of(page)
    return Parsed(close_gaps(text) if hidden else text, hidden=hidden)


def _as_seen(page: str) -> tuple[str, int]:
    tree = HTMLTree.parse(page)  # mended as a browser would; lxml alone loses text around stray tags
    hidden = remove_unseen(tree)
    return str(tree), hidden


def _main_text(page: str, extractor: str) -> str:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring(page.encode("utf-8", "replace"), parser)
    etree.strip_tags(root, "ruby", "rb", "rt", "rp")
    unread = sum(len(each.text or "") for each in root.xpath(_UNREAD))
    unread += _remove_frame(root)
    headlines = [each for each in root.iter("h1") if each.text_content().strip()]
    headline = max(headlines, key=lambda each: len(each.text_content()), default=None)
    around_headline = _plain(root if headline is None else _around(headline))
    article = None if headline is None else next(headline.iterancestors("article", "main"), None)
    in_article = _plain(article) if article is not None and article.xpath(_PARAGRAPH) else ""
    lacks_markup = headline is None and not root.xpath("//article//p|//main//p")
    main = _extracted(root, extractor)
    title = (root.findtext(".//title") or "") if headline is None else headline.text_content()
    # Only the page's own markup is reason to drop what was extracted; a guess may add to it, no more.
    if in_article and _share_in(main, in_article) < 1 / 3:
        return in_article
    if _misses_the_page(main, around_headline, title):
        main = _both(main, around_headline)
    doubtful = lacks_markup and 0 < len(main.encode()) < _SHORT and not _speaks_of(main, title)
    if doubtful and (unread > len(main) or root.xpath(_EMPTY_MOUNT)):
        raise RefusedError("only_frame")
    return main


def _extracted(root: Any, extractor: str) -> str:
    if extractor == "fast":
        return _plain(root, main_content=True)
    import trafilatura

    return _MARKDOWN.sub("", trafilatura.extract(root, include_comments=False, fast=True) or "").strip()


def _remove_frame(root: Any) -> int:
    """Returns the letters in the longest list of links that went."""
    longest = 0
    for element in root.xpath(_FRAME):
        element.drop_tree()
    # Links, their letters and all letters below each element, summed from the leaves up.
    totals: dict[Any, tuple[int, int, int]] = {}
    for element in reversed(list(root.iter())):
        links, linked, letters = totals.pop(element, (0, 0, 0))
        letters += len((element.text or "").strip())
        if element.tag == "a" and element.get("href"):
            links, linked = 1, letters
        elif element.tag == "h1":
            links = -(1 << 30)  # whatever holds the headline stays
        parent, tail = element.getparent(), len((element.tail or "").strip())
        if links >= _FEWEST_LINKS and linked > _LINK_SHARE * letters and element.tag in _BLOCKS:
            element.clear(keep_tail=True)
            longest = max(longest, letters)
            links = linked = letters = 0
        above = totals.get(parent, (0, 0, 0))
        totals[parent] = above[0] + links, above[1] + linked, above[2] + letters + tail
    return longest


def _around(headline: Any) -> Any:
    """The smallest element that holds the headline and a paragraph's worth of other text."""
    least = len(_letters(headline.text_content()).encode()) + 3 * _SHORTEST_PARAGRAPH
    for element in headline.iterancestors():
        if element.tag in ("body", "main", "article") or len(_letters(element.text_content()).encode()) > least:
            return element
    return headline


def _misses_the_page(main: str, around_headline: str, title: str) -> bool:
    """Whether `main` has neither the title's words nor most of the text around the headline."""
    if _speaks_of(main, title):
        return False
    return _letters(main) in ("", _letters(title)) or _share_in(around_headline, main) < 0.5


def _speaks_of(main: str, title: str) -> bool:
    body, terms = _letters(main).replace(_letters(title), "", 1), set(_TERM.findall(title.lower()))
    return 3 * sum(term in body for term in terms) > len(terms)


def _share_in(part: str, whole: str) -> float:
    """How much of the paragraphs of one text another has."""
    letters = _letters(whole)
    paragraphs = [line for line in map(_letters, part.splitlines()) if len(line.encode()) >= _SHORTEST_PARAGRAPH]
    if not paragraphs:
        return 1
    return sum(len(line) for line in paragraphs if line[:40] in letters) / sum(map(len, paragraphs))


def _both(main: str, around_headline: str) -> str:
    known = set(map(_letters, around_headline.splitlines()))
    return "\n".join([around_headline, *(line for line in main.splitlines() if _letters(line) not in known)]).strip()


def _plain(element: Any, main_content: bool = False) -> str:
    return _plain_text_of(html.tostring(element, encoding="unicode", with_tail=False), main_content)


def _plain_text_of(markup: str, main_content: bool = False) -> str:
    return str(extract_plain_text(markup, main_content=main_content, list_bullets=False, alt_texts=False)).strip()


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())
