"""Which texts of a PDF's page a reader does not see, and which are a watermark."""

import ctypes
import functools
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as raw

from simindex.sources.parsers.pdf_drawing import IMAGE, PATH, Box, Drawing, Drawn, is_slanted
from simindex.sources.parsers.pdfium_calls import children, four_each, function, handle_of, single
from simindex.sources.parsers.visibility import TINY_POINTS, WHITE, Colour, blends_in, count_characters

_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE,)
_STROKED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_BLACK = (0, 0, 0, 255)
_FAINT = 150  # the least of red, green and blue, on white paper
_TALL_POINTS, _WATERMARK_POINTS = 20, 36
_TILES = 3
_FEWEST_OUTLINES = 50
_MOST_COMPARISONS = 2_000_000  # of a light text with what lies under it


@dataclass
class Unseen:
    """`hidden` counts characters. `faint` texts stay for now, but are a watermark if most pages have them."""

    hidden: int = 0
    faint: set[str] = field(default_factory=set)


def switch_off_unseen(page: Any, drawing: Drawing, texts: list[int]) -> Unseen:
    """PDFium then makes its lines and spaces of what is left."""
    page_box = page.get_bbox()
    suspects = _suspects(drawing, texts, page_box)
    grounds, hidden, marked = _Grounds(drawing, len(suspects) == len(texts)), [], []
    for text, colour in suspects:
        turn, size = text.turn_and_size()
        if _is_hidden(text, colour, size, page_box, grounds):
            hidden.append(text)
        elif (is_faint := colour is not None and _is_faint(colour, text, grounds)) or is_slanted(turn):
            marked.append((text, is_faint, is_faint + is_slanted(turn) + (size >= _WATERMARK_POINTS)))
    if not (hidden or marked):
        return Unseen()
    wordings = _wordings(page, [*hidden, *(text for text, _, _ in marked)])
    tiles = Counter(wordings[text] for text, _, _ in marked if len(wordings[text]) > 3)
    watermarks = [text for text, _, signs in marked if signs + (tiles[wordings[text]] >= _TILES) > 1]
    for text in (*hidden, *watermarks):
        function("FPDFPageObj_SetIsActive", 2)(text.handle, 0)
    faint = {wordings[text] for text, is_faint, _ in marked if is_faint and len(wordings[text]) > 3}
    return Unseen(sum(count_characters(wordings[text]) for text in hidden), faint)


def _suspects(drawing: Drawing, texts: list[int], page: Box) -> list[tuple[Drawn, Colour | None]]:
    """The texts that are not plainly dark, of a usual height and on the page, each with its paint, if it has any."""
    handles = [drawing.handles[order] for order in texts]
    modes = list(map(function("FPDFTextObj_GetTextRenderMode"), handles))
    fills = four_each("FPDFPageObj_GetFillColor", "I", len(handles), handles, unset=_BLACK)
    light = {fill for fill in set(fills) if min(_over(fill, WHITE)) >= _FAINT}
    left, bottom, right, top = page
    return [
        (Drawn(order, handle, box, drawing.frames[order]), _paint(handle, mode, fill))
        for order, handle, box, mode, fill in zip(texts, handles, drawing.boxes(texts), modes, fills, strict=True)
        if fill in light
        or mode in _UNPAINTED
        or not (
            box[3] - box[1] < _TALL_POINTS and box[2] > left and box[3] > bottom and box[0] < right and box[1] < top
        )
        or (box[3] - box[1] < TINY_POINTS and box[2] > box[0])
    ]


def _paint(handle: int, mode: int, fill: Colour) -> Colour | None:
    if mode in _STROKED and (mode == raw.FPDF_TEXTRENDERMODE_STROKE or blends_in(fill, WHITE)):
        stroke: Colour = four_each("FPDFPageObj_GetStrokeColor", "I", 1, [handle], unset=_BLACK)[0]
        return stroke
    return None if mode in _UNPAINTED or not fill[3] else fill


def _is_hidden(text: Drawn, colour: Colour | None, size: float, page: Box, grounds: "_Grounds") -> bool:
    left, bottom, right, top = text.box
    if right < page[0] or top < page[1] or left > page[2] or bottom > page[3]:
        return True
    if colour is None:
        return not grounds.could_show(text)
    height = min(top - bottom, right - left)
    if height / 2 <= size <= TINY_POINTS:  # a bitmap font's size may be in any unit
        return True
    if min(_over(colour, WHITE)) < _FAINT:
        return False
    return (ground := grounds.under(text)) is not None and blends_in(_over(colour, ground), ground)


def _is_faint(colour: Colour, text: Drawn, grounds: "_Grounds") -> bool:
    if min(_over(colour, WHITE)) < _FAINT:
        return False
    return colour[3] < 255 or ((ground := grounds.under(text)) is not None and min(ground) > min(colour[:3]))


def _over(colour: Colour, ground: Colour) -> Colour:
    return [(own * colour[3] + under * (255 - colour[3])) // 255 for own, under in zip(colour, ground, strict=False)]


class _Grounds:
    """What else the page has, which is looked at only if a text needs it."""

    def __init__(self, drawing: Drawing, has_no_plain_text: bool) -> None:
        self._drawing, self._has_no_plain_text, self._comparisons = drawing, has_no_plain_text, 0

    def could_show(self, text: Drawn) -> bool:
        """Whether unpainted text may be what OCR found in a picture, or stand for letters that are drawn as shapes."""
        are_outlines = self._has_no_plain_text and self._paths >= _FEWEST_OUTLINES
        return are_outlines or any(_holds(picture.box, text.box) for picture in self._pictures)

    def under(self, text: Drawn) -> Colour | None:
        """None for a picture or a gradient, and in doubt."""
        self._comparisons += len(self._shapes)
        if self._comparisons > _MOST_COMPARISONS:
            return None
        for shape in self._shapes:
            if shape.order < text.order and _holds(shape.box, text.box):
                if self._drawing.kinds[shape.order] != PATH:
                    return None
                if single("FPDFPath_GetDrawMode", ctypes.c_int, shape.handle, 2):
                    fill = four_each("FPDFPageObj_GetFillColor", "I", 1, [shape.handle], unset=_BLACK)[0]
                    if fill[3] > 50:
                        return _over(fill, WHITE)
        return WHITE

    @functools.cached_property
    def _paths(self) -> int:
        return self._drawing.kinds.count(PATH)

    @functools.cached_property
    def _pictures(self) -> list[Drawn]:
        return self._drawing.drawn(self._drawing.orders_of(IMAGE))

    @functools.cached_property
    def _shapes(self) -> list[Drawn]:
        """The topmost first, without rules and hairlines."""
        shapes = self._drawing.drawn(self._drawing.orders_of(PATH, IMAGE, raw.FPDF_PAGEOBJ_SHADING))
        return [each for each in reversed(shapes) if min(each.box[2] - each.box[0], each.box[3] - each.box[1]) > 3]


def _holds(outer: Box, text: Box) -> bool:
    return outer[0] <= (text[0] + text[2]) / 2 <= outer[2] and outer[1] <= (text[1] + text[3]) / 2 <= outer[3]


def _wordings(page: Any, texts: list[Drawn]) -> dict[Drawn, str]:
    textpage = page.get_textpage()
    handle, letters = handle_of(textpage), {text.handle: list[str]() for text in texts}
    for at, owner in enumerate(children("FPDFText_GetTextObject", handle, textpage.count_chars())):
        if owner in letters:
            letters[owner].append(chr(min(function("FPDFText_GetUnicode", 2)(handle, at), 0x10FFFF)))
    textpage.close()
    return {text: "".join(letters[text.handle]).strip() for text in texts}
