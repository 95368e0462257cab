"""A PDF's body in the order that the file draws it, with a form feed between pages, and then its footnotes."""

import contextlib
import functools
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium

from simindex.messages import Note
from simindex.sources.decoding import with_surrogates_paired
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers import ocr
from simindex.sources.parsers.boxes import Box, area_of
from simindex.sources.parsers.contract import Line, NeedsOcr, Parsed, page_ranges
from simindex.sources.parsers.flow import picture_notes
from simindex.sources.parsers.page_frames import remove_frames
from simindex.sources.parsers.pdf_characters import HYPHEN
from simindex.sources.parsers.pdf_display import Faint
from simindex.sources.parsers.pdf_footnotes import lines_that_end_a_note
from simindex.sources.parsers.pdf_pages import Page, read_page, words_of
from simindex.sources.parsers.visibility import LARGE_PICTURE
from simindex.sources.refusals import RefusedError

_REFUSALS = {"scanned": "scan", "garbled": "garbled_font", "outlined": "outlined_text"}
_CONTROLS = re.compile("[\0\x01\x03-\x08\x0b\x0c\x0e-\x1f\uffff]")
_HYPHEN_AT_THE_END = re.compile(r"(?<=[^\W\d_])[-\xad]$")
_BROKEN_WORD = re.compile(rf"{HYPHEN}(\n|\f)?(\w*)")
_WORD_BEFORE = re.compile(r"\w*$")


class _Unread(NamedTuple):
    """A page, by its position, that has some trouble; or else a large picture on it."""

    page: int
    trouble: str | None
    box: Box | None = None


def parse(data: bytes, settings: ReadSettings) -> Parsed | NeedsOcr:
    with _opened(data) as file:
        pages = _read_pages(file)
        remove_frames(pages, lambda at: words_of(file[at]))
        for before, page in pairwise(pages):
            if count := lines_that_end_a_note(before.footnotes, page.lines):
                page.lines, page.footnotes = page.lines[:-count], page.lines[-count:] + page.footnotes
        unread = _find_unread(pages)
    if not (settings.ocr and unread):
        return _assembled(pages, unread, has_tried_ocr=False)
    with _opened(data) as file:
        return NeedsOcr([_ocr_call(file, each) for each in unread], functools.partial(_with_ocr, pages, unread))


def _opened(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise RefusedError("password") from None
        raise


def _read_pages(file: Any) -> list[Page]:
    """Without the faint texts that most pages have.

    Each page is first read without those of the page before, and again only if that guess was wrong.
    """

    def read(at: int, recurring: set[Faint]) -> Page:
        with contextlib.closing(file[at]) as page:
            return read_page(page, recurring)

    pages: list[Page] = []
    guesses: list[set[Faint]] = []
    for at in range(len(file)):
        guesses.append(pages[-1].unseen.faint if pages else set())
        pages.append(read(at, guesses[at]))
    counts = Counter(text for page in pages for text in page.unseen.faint)
    recurring = {text for text, count in counts.items() if count > max(len(pages) / 2, 1)}
    return [
        read(at, recurring) if page.unseen.faint & (guesses[at] ^ recurring) else page for at, page in enumerate(pages)
    ]


def _find_unread(pages: Sequence[Page]) -> list[_Unread]:
    counts = Counter(size for page in pages if page.lines for size in {picture.size for picture in page.pictures})
    backgrounds, unread = {size for size, count in counts.items() if count > 1}, []
    for at, page in enumerate(pages):
        if trouble := page.trouble(backgrounds):
            unread.append(_Unread(at, trouble))
            continue
        large = (
            each.box for each in page.pictures if area_of(each.box) >= LARGE_PICTURE and each.size not in backgrounds
        )
        unread += [_Unread(at, None, box) for box in large if area_of(box) < 0.8 * page.width * page.height]
    return unread


def _ocr_call(file: Any, unread: _Unread) -> functools.partial[list[Line]]:
    """The page goes to its process as a PDF of its own."""
    with pdfium.PdfDocument.new() as alone:
        alone.import_pages(file, [unread.page])
        alone.save(data := io.BytesIO())
        page, turns = alone[0].get_bbox(), alone[0].get_rotation() // 90
    box = unread.box or page
    margins = [max(0, each) for each in (box[0] - page[0], box[1] - page[1], page[2] - box[2], page[3] - box[3])]
    return functools.partial(ocr.read_page, data.getvalue(), margins[turns:] + margins[:turns])


def _with_ocr(pages: list[Page], unread: Sequence[_Unread], recognized: Sequence[list[Line]]) -> Parsed:
    found = list(zip(unread, recognized, strict=True))
    for each, lines in found:
        if each.box is None:
            pages[each.page] = replace(pages[each.page], lines=lines, footnotes=[])
    remove_frames([pages[each.page] for each in unread if each.box is None])
    for each, lines in found:
        if each.box is not None:
            known = "".join(ocr.text_of(pages[each.page].lines).split())  # what is printed over the picture
            pages[each.page].lines += [line for line in lines if "".join(line.text.split()) not in known]
    wordless = [each for each, lines in found if len(ocr.text_of(lines)) < ocr.FEWEST_CHARACTERS]
    return _assembled(pages, wordless, has_tried_ocr=True)


def _assembled(pages: Sequence[Page], unread: Sequence[_Unread], has_tried_ocr: bool) -> Parsed:
    troubles = {each.page: each.trouble for each in unread if each.trouble}
    hidden = sum(page.unseen.hidden for page in pages)
    if not any(page.characters for at, page in enumerate(pages) if has_tried_ocr or at not in troubles):
        if unread:
            raise RefusedError("no_words_found" if has_tried_ocr else _REFUSALS[unread[0].trouble or "scanned"])
        if hidden:
            raise RefusedError("only_hidden", hidden)
    text = _text_of(pages)
    pictures = [each for each in unread if has_tried_ocr or each.box]
    areas = [area_of(each.box) if each.box else pages[each.page].width * pages[each.page].height for each in pictures]
    notes = picture_notes(areas, [each.page + 1 for each in pictures], text, has_tried_ocr)
    return Parsed(text, notes if has_tried_ocr else (*_trouble_notes(troubles), *notes), hidden)


def _trouble_notes(troubles: dict[int, str]) -> list[Note]:
    """One for each kind, with the numbers of its pages."""
    return [
        Note.of(f"{trouble}_pages", (page_ranges(at + 1 for at in troubles if troubles[at] == trouble),))
        for trouble in dict.fromkeys(troubles.values())
    ]


def _text_of(pages: Sequence[Page]) -> str:
    bodies = [_CONTROLS.sub("", ocr.text_of(page.lines)) for page in pages]
    for at, (body, following) in enumerate(pairwise(bodies)):
        if following[:1].islower() and _HYPHEN_AT_THE_END.search(body[-2:]):
            bodies[at] = body[:-1] + HYPHEN
    footnotes = _CONTROLS.sub("", ocr.text_of([line for page in pages for line in page.footnotes]))
    text = "\f".join(bodies) + (f"\n{footnotes}" if footnotes else "")
    text = with_surrogates_paired(text)
    return _with_words_joined(text) if HYPHEN in text else text


def _with_words_joined(text: str) -> str:
    """A hyphen at a line's end stays where the document writes the word so, or if it breaks no other words."""
    words = {word.strip(".,;:!?()“”\"'") for word in set(text.lower().split())}

    def halves(found: re.Match[str]) -> tuple[str, str]:
        before = _WORD_BEFORE.search(text, max(found.start() - 30, 0), found.start())
        return before[0].lower() if before else "", found[2].lower()

    broken = {found.start(): halves(found) for found in _BROKEN_WORD.finditer(text)}
    joined = sum(one + other in words for one, other in broken.values())
    whole = sum(f"{one}-{other}" in words or {one, other} <= words for one, other in broken.values())

    def mended(found: re.Match[str]) -> str:
        one, other = broken[found.start()]
        stays = one + other not in words and (f"{one}-{other}" in words or whole > joined)
        return "-" * stays + found[2] + "\f" * (found[1] == "\f")

    return _BROKEN_WORD.sub(mended, text)
