"""One page of a PDF: its lines, and what of it could not be read."""

import ctypes
import re
from collections.abc import Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from simindex.sources.parsers.boxes import Box, area_of, overlap
from simindex.sources.parsers.contract import Line
from simindex.sources.parsers.page_frames import Sheet
from simindex.sources.parsers.pdf_characters import Characters
from simindex.sources.parsers.pdf_display import Faint, Unseen, switch_off_unseen
from simindex.sources.parsers.pdf_drawing import IMAGE, PATH, Drawing
from simindex.sources.parsers.pdf_footnotes import split_footnotes
from simindex.sources.parsers.pdfium_calls import function

_STAMP_CHARACTERS = 100  # a scan may still carry a page number or a watermark
_STAMP_SHARE = 0.05  # or a library's notice, which covers less than this of the picture
_FEWEST_SEGMENTS = 500  # of the paths that draw a few lines of letters


class Picture(NamedTuple):
    """`size` is that of its data, by which a background is known on other pages."""

    box: Box
    size: int


@dataclass
class Page(Sheet):
    footnotes: list[Line]
    unseen: Unseen
    pictures: list[Picture]
    is_garbled: bool
    segments: int  # counted only on a page with little text

    @property
    def characters(self) -> int:
        return sum(len(line.text) for line in (*self.lines, *self.footnotes))

    def trouble(self, backgrounds: set[int]) -> str | None:
        """Why its text cannot be had, as the code of a note. To be asked once the frame is removed."""
        if self.is_garbled:
            return "garbled"
        if not (self.pictures or self.segments):
            return None
        characters = self.characters
        area = sum(area_of(each.box) for each in self.pictures if not (characters and each.size in backgrounds))
        covered = sum(abs((line.right - line.left) * (line.bottom - line.top)) for line in self.lines)
        if area > self.width * self.height / 2 and (characters < _STAMP_CHARACTERS or covered < _STAMP_SHARE * area):
            return "scanned"
        if self.segments >= _FEWEST_SEGMENTS and characters < _STAMP_CHARACTERS:
            return "outlined"
        return "scanned" if self.pictures and not characters else None


def read_page(page: Any, recurring: Set[Faint]) -> Page:
    drawing, box = Drawing.of(page), page.get_bbox()
    turns = drawing.quarter_turns()
    if turns is None:
        turns = page.get_rotation() // 90
    elif turns * 90 != page.get_rotation():  # PDFium orders words and lines as if they were upright
        page.set_rotation(turns * 90)
    unseen = switch_off_unseen(page, drawing, box, recurring)
    characters = Characters(page, box, turns)
    width, height = (box[3] - box[1], box[2] - box[0]) if turns % 2 else (box[2] - box[0], box[3] - box[1])
    is_garbled = characters.leave_out_garbled()
    characters.join_accents()
    lines, footnotes = split_footnotes(characters, height)
    segments = _segments(drawing) if len(characters.text) < 3 * _STAMP_CHARACTERS else 0
    return Page(lines, width, height, footnotes, unseen, _pictures(drawing, box), is_garbled, segments)


def words_of(page: Any) -> list[Line]:
    """Each word with its place, on a page that `read_page` has turned upright."""
    characters = Characters(page, page.get_bbox(), page.get_rotation() // 90)
    return characters.lines([word.span() for word in re.finditer(r"\S+", characters.text)])


def _pictures(drawing: Drawing, page: Box) -> list[Picture]:
    data_size = function("FPDFImageObj_GetImageDataRaw", 3, ctypes.c_ulong)
    images = drawing.drawn(drawing.orders_of(IMAGE)) if IMAGE in drawing.others.values() else []
    return [Picture(overlap(each.box, page), data_size(each.handle, 0, 0)) for each in images]


def _segments(drawing: Drawing) -> int:
    return sum(map(function("FPDFPath_CountSegments"), map(drawing.handles.__getitem__, drawing.orders_of(PATH))))
