"""What is drawn on a PDF's page, in order and in the page's own coordinates."""

import functools
import math
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import compress, filterfalse
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from simindex.sources.parsers.boxes import IDENTITY, Box, Matrix, moved, product
from simindex.sources.parsers.pdfium_calls import Handle, children, columns_of, function, handle_of, structs

PATH, IMAGE = raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE
SHADING, FORM = raw.FPDF_PAGEOBJ_SHADING, raw.FPDF_PAGEOBJ_FORM
BLACK = (0, 0, 0, 255)
_DEEPEST_FORM, _SAMPLED_TEXTS = 32, 7


class Drawn(NamedTuple):
    """`order` is its place among all objects."""

    order: int
    handle: Handle
    box: Box


@dataclass
class Drawing:
    """Its objects, with those of forms in their places. `modes` says how each text is painted, and is -1 for others."""

    handles: list[Handle] = field(default_factory=list)
    modes: list[int] = field(default_factory=list)
    frames: list[Matrix] = field(default_factory=list)
    others: dict[int, int] = field(default_factory=dict)  # the kind of each that is no text

    @classmethod
    def of(cls, page: Any) -> "Drawing":
        drawing, handle = cls(), handle_of(page)
        drawing._add(children("FPDFPage_GetObject", handle, function("FPDFPage_CountObjects")(handle)), IDENTITY, 0)
        return drawing

    @functools.cached_property
    def texts(self) -> list[int]:
        return list(filterfalse(self.others.__contains__, range(len(self.handles))))

    @functools.cached_property
    def text_edges(self) -> list[Any]:
        return self.edges(self.texts)

    @functools.cached_property
    def text_fills(self) -> list[Any]:
        return self.fills(self.texts)

    def text_at(self, at: int) -> Drawn:
        """By its position among the `texts`."""
        order, (left, bottom, right, top) = self.texts[at], self.text_edges
        return Drawn(order, self.handles[order], (left[at], bottom[at], right[at], top[at]))

    def fills(self, orders: list[int]) -> list[Any]:
        """The columns of red, green, blue and opacity."""
        return columns_of(
            "FPDFPageObj_GetFillColor", "I", len(orders), map(self.handles.__getitem__, orders), unset=BLACK
        )

    def orders_of(self, *kinds: int) -> list[int]:
        return list(compress(self.others, map(kinds.__contains__, self.others.values())))

    def edges(self, orders: list[int]) -> list[Any]:
        """The four columns of their boxes."""
        edges = columns_of("FPDFPageObj_GetBounds", "f", len(orders), map(self.handles.__getitem__, orders))
        if self.frames.count(IDENTITY) < len(self.frames):
            for at, order in enumerate(orders):
                if (frame := self.frames[order]) is not IDENTITY:
                    edges[0][at], edges[1][at], edges[2][at], edges[3][at] = moved([each[at] for each in edges], frame)
        return edges

    def drawn(self, orders: list[int]) -> list[Drawn]:
        return [
            Drawn(at, self.handles[at], box)
            for at, box in zip(orders, zip(*self.edges(orders), strict=True), strict=True)
        ]

    def turns_and_sizes(self, texts: list[int]) -> list[tuple[float, float]]:
        """Degrees against the clock, and points."""
        handles = [self.handles[order] for order in texts]
        matrices = structs("FPDFPageObj_GetMatrix", 6, len(texts), handles)
        on_the_page = map(product, matrices, map(self.frames.__getitem__, texts))
        font_sizes = structs("FPDFTextObj_GetFontSize", 1, len(texts), handles)
        return [
            (math.degrees(math.atan2(b * size, a * size)), abs(size) * math.hypot(c, d))
            for (a, b, c, d, _, _), (size,) in zip(on_the_page, font_sizes, strict=True)
        ]

    def quarter_turns(self) -> int | None:
        """Which way most of its texts run, unless all are slanted."""
        sample = self.turns_and_sizes(self.texts[:: len(self.texts) // _SAMPLED_TEXTS + 1])
        turns = [round(turn / 90) % 4 for turn, _ in sample if not is_slanted(turn)]
        return max(turns, key=turns.count, default=None)

    def _add(self, handles: list[Handle], frame: Matrix, depth: int) -> None:
        modes, done = list(map(function("FPDFTextObj_GetTextRenderMode"), handles)), 0
        others = list(compress(range(len(modes)), map((-1).__eq__, modes))) if -1 in modes else []
        kinds = list(map(function("FPDFPageObj_GetType"), map(handles.__getitem__, others)))
        forms = list(compress(others, map(FORM.__eq__, kinds))) if depth < _DEEPEST_FORM else []
        for stop in [*(form + 1 for form in forms), len(handles)]:
            these = slice(bisect_left(others, done), bisect_left(others, stop))
            self.others.update(zip(map((len(self.handles) - done).__add__, others[these]), kinds[these], strict=True))
            self.handles += handles[done:stop]
            self.modes += modes[done:stop]
            self.frames += [frame] * (stop - done)
            if stop > done and depth < _DEEPEST_FORM and self.others.get(len(self.handles) - 1) == FORM:
                self._add_form(handles[stop - 1], frame, depth + 1)
            done = stop

    def _add_form(self, form: Handle, outer: Matrix, depth: int) -> None:
        frame = product(structs("FPDFPageObj_GetMatrix", 6, 1, [form])[0], outer)
        self._add(
            children("FPDFFormObj_GetObject", form, function("FPDFFormObj_CountObjects")(form)),
            IDENTITY if frame == IDENTITY else frame,
            depth,
        )


def is_slanted(degrees: float) -> bool:
    return 10 < degrees % 90 < 80
