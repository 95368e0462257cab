"""What is drawn on a PDF's page, in order and in the page's own coordinates."""

import ctypes
import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from simindex.sources.parsers.pdfium_calls import Handle, children, four_each, function, handle_of, single, structs

Box = tuple[float, float, float, float]  # left, bottom, right, top
Matrix = tuple[float, float, float, float, float, float]

TEXT, PATH, IMAGE, FORM = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM
_IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
_DEEPEST_FORM, _SAMPLED_TEXTS = 32, 9


class Drawn(NamedTuple):
    """`order` is its place among all objects, and `frame` what the forms around it do to its coordinates."""

    order: int
    handle: Handle
    box: Box
    frame: Matrix

    def turn_and_size(self) -> tuple[float, float]:
        """Of a text: degrees against the clock, and points."""
        a, b, c, d, _, _ = _product(structs("FPDFPageObj_GetMatrix", 6, 1, [self.handle])[0], self.frame)
        size = single("FPDFTextObj_GetFontSize", ctypes.c_float, self.handle)
        return math.degrees(math.atan2(b * size, a * size)), abs(size) * math.hypot(c, d)


@dataclass
class Drawing:
    handles: list[Handle] = field(default_factory=list)
    kinds: list[int] = field(default_factory=list)
    frames: list[Matrix] = field(default_factory=list)

    @classmethod
    def of(cls, page: Any) -> "Drawing":
        drawing, handle = cls(), handle_of(page)
        drawing._add(children("FPDFPage_GetObject", handle, function("FPDFPage_CountObjects")(handle)), _IDENTITY, 0)
        return drawing

    def orders_of(self, *kinds: int) -> list[int]:
        return list(compress(range(len(self.kinds)), map(kinds.__contains__, self.kinds)))

    def boxes(self, orders: list[int]) -> list[Box]:
        boxes = four_each("FPDFPageObj_GetBounds", "f", len(orders), map(self.handles.__getitem__, orders))
        if self.frames.count(_IDENTITY) == len(self.frames):
            return boxes
        return [_moved(box, self.frames[order]) for order, box in zip(orders, boxes, strict=True)]

    def drawn(self, orders: list[int]) -> list[Drawn]:
        return [
            Drawn(at, self.handles[at], box, self.frames[at])
            for at, box in zip(orders, self.boxes(orders), strict=True)
        ]

    def quarter_turns(self, texts: list[int]) -> int | None:
        """Which way most of these texts run, unless all are slanted."""
        turns = (each.turn_and_size()[0] for each in self.drawn(texts[:: len(texts) // _SAMPLED_TEXTS + 1]))
        counts = Counter(round(turn / 90) % 4 for turn in turns if not is_slanted(turn))
        return counts.most_common(1)[0][0] if counts else None

    def _add(self, handles: list[Handle], frame: Matrix, depth: int) -> None:
        kinds, done = list(map(function("FPDFPageObj_GetType"), handles)), 0
        forms = [at for at, kind in enumerate(kinds) if kind == FORM] if FORM in kinds and depth < _DEEPEST_FORM else []
        for stop in [*forms, len(handles)]:
            self.handles += handles[done:stop]
            self.kinds += kinds[done:stop]
            self.frames += [frame] * (stop - done)
            done = stop + 1
            if stop < len(handles):
                form = handles[stop]
                inner = _product(structs("FPDFPageObj_GetMatrix", 6, 1, [form])[0], frame)
                self._add(
                    children("FPDFFormObj_GetObject", form, function("FPDFFormObj_CountObjects")(form)),
                    inner,
                    depth + 1,
                )


def is_slanted(degrees: float) -> bool:
    return 10 < degrees % 90 < 80


def area_of(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def overlap(one: Box, other: Box) -> Box:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def _product(first: Matrix, then: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = then
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def _moved(box: Box, frame: Matrix) -> Box:
    a, b, c, d, e, f = frame
    left, bottom, right, top = box
    xs = a * left + c * bottom, a * left + c * top, a * right + c * bottom, a * right + c * top
    ys = b * left + d * bottom, b * left + d * top, b * right + d * bottom, b * right + d * top
    return min(xs) + e, min(ys) + f, max(xs) + e, max(ys) + f
