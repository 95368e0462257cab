"""Where a paper quotes others openly: quotations and the reference list."""

import re
from collections.abc import Iterator

from simindex.results import Span

# A quotation ends with its paragraph, so one stray mark cannot excuse a chapter.
_INSIDE = r"(?:[^{0}\n]|(?<![。！？.!?])(?<![。！？.!?]\r)\n(?![ \t\r]*\n|[ \u3000]{{2}})){{1,1500}}+"
_QUOTATION = re.compile(
    "|".join(left + _INSIDE.format(left + right) + right for left, right in ("“”", "「」", "『』", "«»", "„“"))
    + r'|"(?<![A-Za-z0-9]")(?=\S)'
    + _INSIDE.format('"')
    + '"'
    + r"|‘(?:[^‘’\n]|’(?=\w)){1,1500}+’|^>.*",
    re.MULTILINE,
)
# One of several paragraphs begins and ends with them, and may open each anew.
_OF_PARAGRAPHS = re.compile(
    r'^[ \t\u3000]*([“"](?:[^“”"\n]{1,1500}+\n\s*+[“"]?){1,5}[^“”"\n]{1,1500}+[”"])(?=[^\n]{0,60}$)', re.MULTILINE
)
NUMBERING = r"[\W\d_]*(?:第.{1,3}章|[一二三四五六七八九十]+)?[\W_]*"
_LIST_HEADING = re.compile(
    NUMBERING + r"(?:(?:主要)?[参參]考(?:文[献獻]|[资資]料|[书書]目)|引用文[献獻]|[注註][释釋]|尾[注註]|"
    r"references?|referencelist|bibliography|workscited|literaturecited|(?:end)?notes)[\W_]*",
    re.IGNORECASE,
)
_NEXT_HEADING = re.compile(
    r"[\W\d_]*(?:附[录錄件]|致[谢謝]|[后後][记記]|第.{1,3}[章题]|appendi|acknowledg|question\d)", re.IGNORECASE
)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)|https?://")
_ENTRY_NUMBER = re.compile(r"\s*(?:[\[［〔(（]\d{1,3}[\]］〕)）]|\d{1,3}[.、．]|[①-⑳])")
_ENTRY_SIGN = re.compile(
    r"[\[［](?:[JMDCNRSPZA]|(?:EB|DB|J)/OL)[\]］]|"
    r"出版社\s*[,，.:：\d)）]|[第版]\d+[期页]|\bpp?\. ?\d|\b[Vv]ol\. ?\d|\bdoi\b|"
    r"\d ?\(\d+\) ?[:：,] ?\d|\bPress\b|^\s*[A-Z][\w'-]+, (?:[A-Z]\.|[A-Z][a-z]+\.)"
)
_NOTE_SIGN = re.compile(r"第\s*[\d－—─～、-]{1,12}\s*[页卷辑章]|\d\s*[年月][初第\d]{0,2}版|责任编辑|作者单位|收稿日期")
_TELLS_OF_A_YEAR = re.compile(r"\s*\d{1,3}[.、．]\s*(?:\d{4}\s*年.{0,6}[，,]|In \d{4}\b)")
_IN_TEXT = re.compile(r"[(（][^()（）\d]{2,60}(?:1[5-9]|20)\d\d[^()（）]{0,30}[)）]")  # (Author, 2010, p. 4)
_LONGEST_ENTRY = 500  # characters, also of the wrapped lines between two that look like entries


def quotations(text: str) -> list[Span]:
    spans = [match.span() for match in _QUOTATION.finditer(text)]
    return sorted(spans + [match.span(1) for match in _OF_PARAGRAPHS.finditer(text)])


def reference_lists(text: str) -> Iterator[Span]:
    """Runs of entries under a heading, or of unmistakable ones without any, as endnotes are.

    The heading in the table of contents has no entries after it, and so starts nothing.
    """
    start, stop, entries, headed, at = 0, 0, 0, False, 0
    for line in [*text.splitlines(keepends=True), "appendix"]:
        squeezed = "".join(line.split()) if len(line) < 80 else ""
        heading = bool(_LIST_HEADING.fullmatch(squeezed))
        if heading or _NEXT_HEADING.match(squeezed) or at - stop > _LONGEST_ENTRY:
            if entries >= (1 if headed else 2):
                yield start, stop
            start, stop, entries, headed = at, at, 0, heading
        if len(line) <= _LONGEST_ENTRY and (headed or _YEAR.search(line)):
            entry = _IN_TEXT.sub("", line)
            entry = "" if _TELLS_OF_A_YEAR.match(entry) else entry
            year, number, sign = (
                bool(each) for each in (_YEAR.search(entry), _ENTRY_NUMBER.match(entry), _ENTRY_SIGN.search(entry))
            )
            if (sign or (year and (number or entries))) if headed else (sign and (number or len(line) < 250)):
                start = start if entries or headed else at
                stop, entries = at + len(line), entries + 1
        if not headed and entries and line.strip() and stop <= at:  # without a heading, prose ends the run
            if entries >= 2:
                yield start, stop
            entries = 0
        at += len(line)


def titles(text: str) -> list[Span]:
    """Of works, where Chinese marks them."""
    return [found.span() for found in re.finditer("《[^《》]{1,40}》", text)]


def is_a_note(sentence: str) -> bool:
    """Whether it has what only a reference or an editor's note has."""
    return bool(_ENTRY_SIGN.search(sentence) or _NOTE_SIGN.search(sentence))
