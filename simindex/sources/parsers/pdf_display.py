"""Which texts of a PDF's page a reader does not see, and which are a watermark."""

import ctypes
import functools
import operator
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as raw

from simindex.sources.parsers.pdf_drawing import IMAGE, PATH, Box, Drawing, Drawn, is_slanted
from simindex.sources.parsers.pdfium_calls import four_columns, four_each, function, handle_of
from simindex.sources.parsers.visibility import TINY_POINTS, WHITE, Colour, blends_in, count_characters

_UNPAINTED = raw.FPDF_TEXTRENDERMODE_INVISIBLE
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


def switch_off_unseen(page: Any, drawing: Drawing, page_box: Box) -> Unseen:
    """PDFium then makes its lines and spaces of what is left."""
    if not (suspects := _suspects(drawing, page_box)):
        return Unseen()
    grounds, hidden, marked = _Grounds(drawing, len(suspects) == len(drawing.texts)), [], []
    for (text, colour), (turn, size) in zip(
        suspects, drawing.turns_and_sizes([text.order for text, _ in suspects]), strict=True
    ):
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


def _suspects(drawing: Drawing, page: Box) -> list[tuple[Drawn, Colour | None]]:
    """The texts that are not plainly dark, of a usual height and on the page, each with its paint, if it has any."""
    texts, found = drawing.texts, set[int]()
    if not texts:
        return []
    handles = list(map(drawing.handles.__getitem__, texts))
    fills = four_columns("FPDFPageObj_GetFillColor", "I", len(texts), handles, unset=_BLACK)
    left, bottom, right, top = edges = drawing.edges(texts)
    heights = map(operator.sub, top, bottom)
    found.update(
        at for at, height in enumerate(heights) if not TINY_POINTS <= height < _TALL_POINTS and right[at] > left[at]
    )
    if min(right) < page[0] or min(top) < page[1] or max(left) > page[2] or max(bottom) > page[3]:
        found.update(at for at, box in enumerate(zip(*edges, strict=True)) if _is_outside(box, page))
    if min(map(max, fills[:3])) >= _FAINT or min(fills[3]) < 255:
        light = {fill for fill in set(zip(*fills, strict=True)) if _is_light(fill)}
        found.update(at for at, fill in enumerate(zip(*fills, strict=True)) if fill in light)
    if _UNPAINTED in drawing.modes:
        found.update(at for at, order in enumerate(texts) if drawing.modes[order] == _UNPAINTED)
    return [
        (
            Drawn(texts[at], handles[at], (left[at], bottom[at], right[at], top[at])),
            _paint(handles[at], drawing.modes[texts[at]], (fills[0][at], fills[1][at], fills[2][at], fills[3][at])),
        )
        for at in sorted(found)
    ]


def _is_outside(box: Box, page: Box) -> bool:
    return box[2] < page[0] or box[3] < page[1] or box[0] > page[2] or box[1] > page[3]


@functools.lru_cache(maxsize=1024)
def _is_light(colour: tuple[int, ...]) -> bool:
    return min(_over(colour, WHITE)) >= _FAINT


def _paint(handle: int, mode: int, fill: Colour) -> Colour | None:
    if mode in _STROKED and (mode == raw.FPDF_TEXTRENDERMODE_STROKE or blends_in(fill, WHITE)):
        stroke: Colour = four_each("FPDFPageObj_GetStrokeColor", "I", 1, [handle], unset=_BLACK)[0]
        return stroke
    return None if mode == _UNPAINTED or not fill[3] else fill


def _is_hidden(text: Drawn, colour: Colour | None, size: float, page: Box, grounds: "_Grounds") -> bool:
    left, bottom, right, top = text.box
    if _is_outside(text.box, page):
        return True
    if colour is None:
        return not grounds.could_show(text)
    height = min(top - bottom, right - left)
    if height / 2 <= size <= TINY_POINTS:  # a bitmap font's size may be in any unit
        return True
    if not _is_light(tuple(colour)):
        return False
    return (ground := grounds.under(text)) is not None and blends_in(_over(colour, ground), ground)


def _is_faint(colour: Colour, text: Drawn, grounds: "_Grounds") -> bool:
    if not _is_light(tuple(colour)):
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
                if self._drawing.others[shape.order] != PATH:
                    return None
                if _is_filled(shape):
                    fill = four_each("FPDFPageObj_GetFillColor", "I", 1, [shape.handle], unset=_BLACK)[0]
                    if fill[3] > 50:
                        return _over(fill, WHITE)
        return WHITE

    @functools.cached_property
    def _paths(self) -> int:
        return len(self._drawing.orders_of(PATH))

    @functools.cached_property
    def _pictures(self) -> list[Drawn]:
        return self._drawing.drawn(self._drawing.orders_of(IMAGE))

    @functools.cached_property
    def _shapes(self) -> list[Drawn]:
        """The topmost first, without rules and hairlines."""
        shapes = self._drawing.drawn(self._drawing.orders_of(PATH, IMAGE, raw.FPDF_PAGEOBJ_SHADING))
        return [each for each in reversed(shapes) if min(each.box[2] - each.box[0], each.box[3] - each.box[1]) > 3]


def _is_filled(path: Drawn) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    function("FPDFPath_GetDrawMode", 3)(path.handle, ctypes.addressof(fill), ctypes.addressof(stroke))
    return bool(fill.value)


def _holds(outer: Box, text: Box) -> bool:
    return outer[0] <= (text[0] + text[2]) / 2 <= outer[2] and outer[1] <= (text[1] + text[3]) / 2 <= outer[3]


def _wordings(page: Any, texts: list[Drawn]) -> dict[Drawn, str]:
    textpage, wordings = page.get_textpage(), {}
    room = ctypes.create_string_buffer(4 * textpage.count_chars() + 2)
    get_text, handle = function("FPDFTextObj_GetText", 4, ctypes.c_ulong), handle_of(textpage)
    for text in texts:
        size = min(get_text(text.handle, handle, ctypes.addressof(room), len(room)), len(room))
        wordings[text] = ctypes.string_at(room, size).decode("utf-16-le", "replace").rstrip("\0").strip()
    textpage.close()
    return wordings
