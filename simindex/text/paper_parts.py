"""The parts of a paper that are no part of its body. Each is known by its wording, never by a heading alone."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from simindex.results import Span
from simindex.text.citations import NUMBERING, reference_lists

_LINE = re.compile(r"[^\n\f]*[^\s][^\n\f]*")
_OPENING = re.compile(NUMBERING + r"(?:[中英]文)?(?:摘\s*要|引\s*言|绪\s*论|前\s*言|abstract\b|introduction\b)", re.I)
_SENTENCE = re.compile(
    r"[^。]{12}。|[\u4e00-\u9fff]{6}[,，.．][\u4e00-\u9fff]{6}|(?:\S+ ){7}\S*[^\W\dA-Z]{2}[.?!।](?: |$)"
)
_CLAUSE_WORDS = re.compile(
    r"\b(?:is|was|were|are|has|have|had|that|which|we|it|they|this|been|would|said|"
    r"he|she|but|not)\b|"
    r"[了是这也都就但]|我们|可以|因此"
)
_PROSE_BYTES = 70  # for each such word; titles and names have far fewer

_FORM_FIELD = re.compile(
    r"姓\s*名|学\s*号|[导教]\s*师|班\s*级|分类号|密\s*级|学[位士]论文|毕业(?:论文|设计)|"
    r"\b(?:name|course|class|instructor|date)\s*:|student (?:id|number|no)|"
    r"supervis[oe]|advis[oe]r|fulfil+ment|degree of",
    re.I,
)
_COVER_WORD = re.compile(
    r"大\s*学|学\s*院|专\s*业|院\s*系|日\s*期|实验报告|题\s*目|作\s*者|\d\s*年\s*\d+\s*月|"
    r"universit|college|department|faculty|school of|submitted|thesis|dissertation|\b(?:19|20)\d\d$",
    re.I,
)
_COVER_CHARACTERS, _COVER_LINE = 2500, 200
_TITLE_BYTES = 400  # between two lines of a form
_CODE = re.compile(r"=|\):$|[{};]$")

_DECLARES = re.compile(
    r"郑重(?:声明|承诺)|本人(?:声明|承诺|保证|授权)|完全了解.{0,30}?(?:规定|办法)|"
    r"I(?<!\wI),?[^.\n]{0,40}? (?:hereby |solemnly |do )*(?:declare|certify|confirm|grant|authori[sz]e)\b|"
    r"This is to certify|In presenting this",
    re.DOTALL,
)
_DECLARATION_WORD = re.compile(
    r"本人|学位|论文|声明|承诺|郑重|独立|原创|独创|诚信|成果|发表|撰写|引用|注明|标[注明]|致谢|谢意|贡献|授权|保留|复[印制]|数据库|"
    r"[查借]阅|[保解]密|法律|承担|签[名字]|日期|[导教]师|学校|抄袭|剽窃|版权|[缩影]印|电子版|责任|证书|"
    r"declar|certif|thesis|dissertation|\bmy own|original|submitted|degree|diploma|universit|institution|acknowledg|"
    r"publish|plagiar|sources?\b|knowledge|permission|librar|copyright|copies|\bsign|\bdate|supervis|\bI\b|\bwork\b|referenc",
    re.I,
)
_BYTES_FOR_A_WORD, _DECLARATION_CHARACTERS = 110, 3000

_CONTENTS = re.compile(r"\W*(?:[图表]?目\s*[录錄次]|(?:table of )?contents|list of (?:figures|tables))\W*", re.I)
_LEADS_TO_A_PAGE = re.compile(r"(?:[.·…．_-] ?){3}\s*[(（]?(?:\d{1,3}|[ivxIVXⅠ-Ⅻ]{1,5})[)）]?\s*$|……\s*\d+\s*$")
_LISTS_A_SECTION = re.compile(
    r"\D(?:\d{1,3}|\s[ivxIVXⅠ-Ⅻ]{1,5})\s*$|^\s*(?:\d+(?:\.\d+)*\.?\s*\D|第.{1,3}[章节]|chapter )", re.I
)
_ENTRY_BYTES, _FEWEST_ENTRIES, _LINES_BETWEEN_ENTRIES = 150, 3, 2

_THANKS_HEADING = re.compile(
    rf"^{NUMBERING}(?:致\s*[谢謝]|[谢謝]\s*辞|[后後]\s*[记記]|acknowledge?ments?)[\W_]*$", re.I | re.M
)
_THANKS = re.compile(
    r"感[谢謝激恩]|[谢謝敬]意|致[谢謝以]|悉心|衷心|教诲|受益|治学|无私|鼓励|关[心怀]|thank|grat[ei]|indebted|appreciat|encourag|guidance",
    re.I,
)
_THANKS_CHARACTERS, _LONGEST_THANKS = 4000, 600  # of the section; bytes of a sentence

_UNIT = re.compile(
    r"\s*(?:[^\n\f。！？]*(?:签[名字]|[Ss]ignature)[^\n\f。]*"  # a line to sign on
    r"|(?:[^\s。！？][ \t\u3000]*+){1,22}(?=[\n\f])"  # a short line
    r"|.+?(?:[。！？]|[.!?](?=\s)|\n\s*\n|$))",
    re.DOTALL,
)
_HEADER_LENGTHS, _HEADER_REPEATS = range(8, 81), 3


class Parts(NamedTuple):
    """`found` has spans by the name of their part. In the `formulaic` ones, what many papers share is a formula too."""

    found: dict[str, list[Span]]
    formulaic: dict[str, list[Span]]


def find_parts(text: str) -> Parts:
    lines = list(_LINE.finditer(text))
    declarations, thanks = list(_declarations(text)), _sections_of_thanks(text, lines)
    opening = next((line.start() for line in lines[:300] if len(line[0]) < 30 and _OPENING.match(line[0])), 0)
    found = {
        "repeated": _running_headers(lines),
        "thanks": [
            unit.span() for section in thanks for unit in _UNIT.finditer(text, *section) if _says_thanks(unit[0])
        ],
        "references": [entries for span in reference_lists(text) for entries in _without_prose(text, *span)],
        "contents": [entries for span in _contents(lines) for entries in _without_prose(text, *span)],
        "cover": _cover(text, lines, declarations),
        "declaration": declarations,
    }
    return Parts(found, {"cover": _front_matter(text, min(opening, 2 * _COVER_CHARACTERS)), "thanks": thanks})


def _front_matter(text: str, stop: int) -> list[Span]:
    """What stands before a paper's opening, unless it is a sentence of its own, as in a summary."""
    units = _UNIT.finditer(text, 0, stop)
    return [unit.span() for unit in units if not _SENTENCE.search(unit[0]) or _is_of_a_declaration(unit[0])]


def _is_prose(text: str) -> bool:
    count = len(_CLAUSE_WORDS.findall(text))
    return count >= 3 and count * _PROSE_BYTES > len(text.encode("utf-8", "replace"))


def _without_prose(text: str, start: int, stop: int) -> Iterator[Span]:
    """Lines are judged some at a time, since a PDF's are too short to tell."""
    for line in _LINE.finditer(text, start, stop):
        if line.end() - start >= 150 or line.end() >= stop - 2:
            if not _is_prose(text[start : line.end()]):
                yield start, line.end()
            start = line.end()


def _cover(text: str, lines: list[re.Match[str]], declarations: list[Span]) -> list[Span]:
    """From the start to the last line of a form, before any sentence. A declaration may stand between two covers."""
    end = size = fields = words = between = 0
    for line in lines:
        if any(start < line.end() and line.start() < stop for start, stop in declarations):
            continue
        size += len(line[0].strip())
        if size > _COVER_CHARACTERS or between > _TITLE_BYTES or _ends_a_cover(line[0].strip()):
            break
        field, word = _FORM_FIELD.search(line[0]), _COVER_WORD.search(line[0].rstrip())
        if (field or word) and not _is_prose(text[end : line.end()] if not declarations else line[0]):
            end, fields, words, between = line.end(), fields + bool(field), words + bool(word), 0
        else:
            between += len(line[0].strip().encode("utf-8", "replace"))
    return [(0, end)] if fields and fields + words > 1 else []


def _ends_a_cover(line: str) -> bool:
    if len(line) > _COVER_LINE or _OPENING.match(line) or _CONTENTS.fullmatch(line) or _CODE.search(line):
        return True
    return bool(_SENTENCE.search(line)) and not re.search("fulfil|degree of", line, re.I)


def _declarations(text: str) -> Iterator[Span]:
    """The sentences around one that declares, as long as each is full of a declaration's words."""
    done = 0
    for found in _DECLARES.finditer(text):
        if found.start() < done:
            continue
        start = max(text.rfind("\n", 0, max(found.start() - 200, 0)) + 1, done, found.start() - 400)
        run: list[re.Match[str]] = []
        for unit in _UNIT.finditer(text, start, found.start() + _DECLARATION_CHARACTERS):
            if _is_of_a_declaration(unit[0]):
                run.append(unit)
            elif unit.end() <= found.start():
                run = []
            else:
                break
        done = found.end()
        if (
            run
            and run[-1].end() > found.start()
            and re.search(
                "论文|设计|报告|作业|thesis|dissertation|work|report|essay|assignment",
                text[run[0].start() : run[-1].end()],
            )
        ):
            yield run[0].start(), (done := run[-1].end())


def _is_of_a_declaration(unit: str) -> bool:
    size, words = (
        len("".join(unit.split()).encode("utf-8", "replace")),
        len({word.lower() for word in _DECLARATION_WORD.findall(unit)}),
    )
    return size <= 12 or (size <= _BYTES_FOR_A_WORD * words and (words > 1 or size <= 66))


def _contents(lines: list[re.Match[str]]) -> Iterator[Span]:
    """Lines that lead to a page number; under the heading also those that only name a section."""
    for run in _runs_of_contents(lines):
        entries = [line for line in run if not _heads_contents(line[0])]
        if len(entries) >= _FEWEST_ENTRIES:
            yield run[0].start(), entries[-1].end()


def _runs_of_contents(lines: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Of headings and entries. A few short lines may stand between them, as when an entry is wrapped."""
    run: list[re.Match[str]] = []
    is_headed, has_entries, others = False, False, 0
    for line in lines:
        if _heads_contents(line[0]):
            run = [*run, line] if has_entries else [line]
            is_headed, others = True, 0
        elif _LEADS_TO_A_PAGE.search(line[0][-40:]) or (is_headed and _names_a_section(line[0])):
            run.append(line)
            has_entries, others = True, 0
        elif run:
            others += 1
            if others > _LINES_BETWEEN_ENTRIES or not _fits_an_entry(line[0]):
                yield run
                run, is_headed, has_entries = [], False, False
    yield run


def _fits_an_entry(line: str) -> bool:
    return len(line) <= _ENTRY_BYTES and len(line.encode("utf-8", "replace")) <= _ENTRY_BYTES


def _heads_contents(line: str) -> bool:
    return _fits_an_entry(line) and bool(_CONTENTS.fullmatch(line))


def _names_a_section(line: str) -> bool:
    return _fits_an_entry(line) and bool(_LISTS_A_SECTION.search(line)) and not _SENTENCE.search(line)


def _sections_of_thanks(text: str, lines: list[re.Match[str]]) -> list[Span]:
    headings = [line for line in lines if len(line[0]) < 40 and _THANKS_HEADING.match(line[0])]
    return [(heading.start(), _end_of_thanks(text, heading.end())) for heading in headings[-2:]]


def _end_of_thanks(text: str, start: int) -> int:
    """After the last sentence that thanks, where no more than three in a row do not."""
    end, others = start, 0
    for unit in _UNIT.finditer(text, start, start + _THANKS_CHARACTERS):
        end, others = (unit.end(), 0) if _says_thanks(unit[0]) else (end, others + 1)
        if others > 3:
            break
    return end


def _says_thanks(sentence: str) -> bool:
    return len(sentence.encode("utf-8", "replace")) <= _LONGEST_THANKS and bool(_THANKS.search(sentence))


def _running_headers(lines: list[re.Match[str]]) -> list[Span]:
    """As a text that was saved from printed pages has them: a short line, again and again between others."""
    texts = [line[0].strip() for line in lines]
    counts = Counter(
        text
        for before, text in zip(["", *texts], texts, strict=False)
        if text != before and len(text) in _HEADER_LENGTHS
    )
    return [line.span() for line, text in zip(lines, texts, strict=True) if counts.get(text, 0) >= _HEADER_REPEATS]
