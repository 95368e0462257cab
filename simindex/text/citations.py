"""Where a paper quotes others openly: quotations and the reference list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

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
_LONGEST_HEADING, _LONGEST_UNNUMBERED = 80, 250


def quotations(text: str) -> list[Span]:
    spans = [match.span() for match in _QUOTATION.finditer(text)]
    return sorted(spans + [match.span(1) for match in _OF_PARAGRAPHS.finditer(text)])


def reference_lists(text: str) -> Iterator[Span]:
    """Runs of entries under a heading, or of unmistakable ones without any, as endnotes are.

    The heading in the table of contents has no entries after it, and so starts nothing.
    """
    run, at = _Entries(0, 0), 0
    for line in text.splitlines(keepends=True):
        squeezed = "".join(line.split()) if len(line) < _LONGEST_HEADING else ""
        is_heading = bool(_LIST_HEADING.fullmatch(squeezed))
        if is_heading or _NEXT_HEADING.match(squeezed) or at - run.stop > _LONGEST_ENTRY:
            yield from run.as_list()
            run = _Entries(at, at, is_heading)
        if run.goes_on_with(line):
            run.add(at, at + len(line))
        elif run.count and not run.is_headed and line.strip():  # without a heading, prose ends the run
            yield from run.as_list()
            run.count = 0
        at += len(line)
    yield from run.as_list()


@dataclass
class _Entries:
    """A run of them, which starts with its heading if it has one."""

    start: int
    stop: int
    is_headed: bool = False
    count: int = 0

    def goes_on_with(self, line: str) -> bool:
        if len(line) > _LONGEST_ENTRY or not (self.is_headed or _YEAR.search(line)):
            return False
        entry = _IN_TEXT.sub("", line)
        if _TELLS_OF_A_YEAR.match(entry):
            return False
        has_sign, is_numbered = bool(_ENTRY_SIGN.search(entry)), bool(_ENTRY_NUMBER.match(entry))
        if self.is_headed:
            return has_sign or (bool(_YEAR.search(entry)) and (is_numbered or self.count > 0))
        return has_sign and (is_numbered or len(line) < _LONGEST_UNNUMBERED)

    def add(self, start: int, stop: int) -> None:
        if not self.count and not self.is_headed:
            self.start = start
        self.stop, self.count = stop, self.count + 1

    def as_list(self) -> list[Span]:
        """Its span, if it has enough entries to be one."""
        return [(self.start, self.stop)] if self.count >= (1 if self.is_headed else 2) else []


def titles(text: str) -> list[Span]:
    """Of works, where Chinese marks them."""
    return [found.span() for found in re.finditer("《[^《》]{1,40}》", text)]


def is_a_note(sentence: str) -> bool:
    """Whether it has what only a reference or an editor's note has."""
    return bool(_ENTRY_SIGN.search(sentence) or _NOTE_SIGN.search(sentence))
