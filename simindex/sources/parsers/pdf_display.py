"""Which texts of a PDF's page a reader does not see, and which are a watermark."""

import ctypes
import functools
import operator
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from simindex.sources.parsers.boxes import Box, area_of, is_outside, overlap
from simindex.sources.parsers.pdf_covers import maybe_swallowed
from simindex.sources.parsers.pdf_drawing import BLACK, IMAGE, PATH, Drawing, Drawn, is_slanted
from simindex.sources.parsers.pdf_rendering import Rendering
from simindex.sources.parsers.pdfium_calls import four_each, function, handle_of
from simindex.sources.parsers.visibility import (
    FAINT,
    TINY_POINTS,
    WHITE,
    Colour,
    blends_in,
    count_characters,
    is_light,
    over,
)

_UNPAINTED = raw.FPDF_TEXTRENDERMODE_INVISIBLE
_STROKED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_TALL_POINTS, _WATERMARK_POINTS = 20, 36
_TILES = 3
_FEWEST_OUTLINES = 50
_TRANSLUCENT = 128
_COVERED = 0.3  # of the smaller of two texts
_MOST_COMPARED = 50  # texts, each with all others of its page
_SAME_HEIGHT = 5  # points


class Faint(NamedTuple):
    """A faint text at some height of its page. It is a watermark or a header if most pages have it."""

    wording: str
    height: int


@dataclass
class Unseen:
    """`hidden` counts characters."""

    hidden: int = 0
    faint: set[Faint] = field(default_factory=set)


class _Marked(NamedTuple):
    """A text with some sign of a watermark."""

    text: Drawn
    is_faint: bool
    is_slanted: bool
    is_large: bool


def switch_off_unseen(page: Any, drawing: Drawing, page_box: Box, recurring: Set[Faint]) -> Unseen:
    """Those that are `recurring` go too. PDFium then makes its lines and spaces of what is left."""
    suspects, at_risk = _suspects(drawing, page_box), maybe_swallowed(drawing)
    if not (suspects or at_risk):
        return Unseen()
    light = [text for text, colour in suspects if colour and is_light(tuple(colour))]
    grounds = _Grounds(drawing, Rendering(page, drawing, page_box, light), len(suspects) == len(drawing.texts))
    hidden, marked = set(grounds.swallowed(at_risk)), []
    turns_and_sizes = drawing.turns_and_sizes([text.order for text, _ in suspects])
    for (text, colour), (turn, size) in zip(suspects, turns_and_sizes, strict=True):
        if text in hidden or _is_hidden(text, colour, size, page_box, grounds):
            hidden.add(text)
        elif (is_faint := colour is not None and _is_faint(colour, text, grounds)) or is_slanted(turn):
            marked.append(_Marked(text, is_faint, is_slanted(turn), size >= _WATERMARK_POINTS))
    if not (hidden or marked):
        return Unseen()
    wordings = _wordings(page, [*hidden, *(each.text for each in marked)])
    watermarks = _watermarks(marked, wordings, drawing)
    faint = {
        each.text: Faint(wordings[each.text], round(each.text.box[1] / _SAME_HEIGHT))
        for each in marked
        if each.is_faint and len(wordings[each.text]) > 3
    }
    for text in (*hidden, *watermarks, *(text for text in faint if faint[text] in recurring)):
        function("FPDFPageObj_SetIsActive", 2)(text.handle, 0)
    return Unseen(sum(count_characters(wordings[text]) for text in hidden), set(faint.values()))


def _watermarks(marked: list[_Marked], wordings: dict[Drawn, str], drawing: Drawing) -> list[Drawn]:
    """Those that one page gives away. A grey heading or a table's grey cells are upright, and cover no other text."""
    tiles = Counter(wordings[each.text] for each in marked if len(wordings[each.text]) > 3)
    slanted, upright = [], []
    for each in marked:
        stands_out = each.is_large or tiles[wordings[each.text]] >= _TILES
        if each.is_slanted and (each.is_faint or stands_out):
            slanted.append(each.text)
        elif stands_out:
            upright.append(each.text)
    if not upright:
        return slanted
    plain = drawing.drawn(sorted(set(drawing.texts) - {text.order for text in wordings}))
    covering = (text for text in upright[:_MOST_COMPARED] if any(_covers(text.box, each.box) for each in plain))
    stamped = {wordings[text] for text in covering}
    return slanted + [text for text in upright if wordings[text] in stamped]


def _covers(one: Box, other: Box) -> bool:
    return area_of(overlap(one, other)) > _COVERED * min(area_of(one), area_of(other))


def _suspects(drawing: Drawing, page: Box) -> list[tuple[Drawn, Colour | None]]:
    """The texts that are not plainly dark, of a usual height and on the page, each with its paint, if it has any."""
    texts, found = drawing.texts, set[int]()
    if not texts:
        return []
    handles, fills = list(map(drawing.handles.__getitem__, texts)), drawing.text_fills
    left, bottom, right, top = edges = drawing.text_edges
    heights = map(operator.sub, top, bottom)
    found.update(
        at for at, height in enumerate(heights) if not TINY_POINTS <= height < _TALL_POINTS and right[at] > left[at]
    )
    if min(right) < page[0] or min(top) < page[1] or max(left) > page[2] or max(bottom) > page[3]:
        found.update(at for at, box in enumerate(zip(*edges, strict=True)) if is_outside(box, page))
    if min(map(max, fills[:3])) >= FAINT or min(fills[3]) < 255:
        light = {fill for fill in set(zip(*fills, strict=True)) if is_light(fill)}
        found.update(at for at, fill in enumerate(zip(*fills, strict=True)) if fill in light)
    if _UNPAINTED in drawing.modes:
        found.update(at for at, order in enumerate(texts) if drawing.modes[order] == _UNPAINTED)
    return [
        (
            drawing.text_at(at),
            _paint(handles[at], drawing.modes[texts[at]], (fills[0][at], fills[1][at], fills[2][at], fills[3][at])),
        )
        for at in sorted(found)
    ]


def _paint(handle: int, mode: int, fill: Colour) -> Colour | None:
    if mode in _STROKED and (mode == raw.FPDF_TEXTRENDERMODE_STROKE or blends_in(fill, WHITE)):
        stroke: Colour = four_each("FPDFPageObj_GetStrokeColor", "I", 1, [handle], unset=BLACK)[0]
        return stroke
    return None if mode == _UNPAINTED or not fill[3] else fill


def _is_hidden(text: Drawn, colour: Colour | None, size: float, page: Box, grounds: "_Grounds") -> bool:
    left, bottom, right, top = text.box
    if is_outside(text.box, page):
        return True
    if colour is None:
        return not grounds.could_show(text)
    height = min(top - bottom, right - left)
    if height / 2 <= size <= TINY_POINTS:  # a bitmap font's size may be in any unit
        return True
    if not is_light(tuple(colour)):
        return False
    ground = grounds.under(text)
    return ground is not None and blends_in(over(colour, ground), ground) and not grounds.rendering.shows(text)


def _is_faint(colour: Colour, text: Drawn, grounds: "_Grounds") -> bool:
    """Pale on a paler ground, or mostly transparent on any."""
    if not is_light(tuple(colour)):
        return False
    if colour[3] < _TRANSLUCENT:
        return True
    return (ground := grounds.under(text)) is not None and min(ground) > min(colour[:3])


class _Grounds:
    """What else the page has, which is looked at only if a text needs it."""

    def __init__(self, drawing: Drawing, rendering: Rendering, has_no_plain_text: bool) -> None:
        self._drawing, self.rendering, self._has_no_plain_text = drawing, rendering, has_no_plain_text

    def could_show(self, text: Drawn) -> bool:
        """Whether unpainted text may be what OCR found in a picture, or stand for letters that are drawn as shapes."""
        are_outlines = self._has_no_plain_text and self._paths >= _FEWEST_OUTLINES
        return are_outlines or self._is_on_a_picture(text)

    def under(self, text: Drawn) -> Colour | None:
        """None for a picture."""
        return None if self._is_on_a_picture(text) else self.rendering.ground_under(text)

    def swallowed(self, texts: list[Drawn]) -> list[Drawn]:
        """Where there is a picture, a text may be what OCR found in it."""
        return self.rendering.swallowed([text for text in texts if not self._is_on_a_picture(text)])

    def _is_on_a_picture(self, text: Drawn) -> bool:
        return any(_holds(picture.box, text.box) for picture in self._pictures)

    @functools.cached_property
    def _paths(self) -> int:
        return len(self._drawing.orders_of(PATH))

    @functools.cached_property
    def _pictures(self) -> list[Drawn]:
        return self._drawing.drawn(self._drawing.orders_of(IMAGE))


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
