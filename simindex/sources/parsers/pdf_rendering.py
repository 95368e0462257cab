"""What lies under and over a PDF's texts. It takes rendering, since PDFium tells a gradient as plain colour."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from simindex.sources.parsers.boxes import Box
from simindex.sources.parsers.pdf_drawing import IMAGE, PATH, SHADING, Drawing, Drawn
from simindex.sources.parsers.pdfium_calls import function
from simindex.sources.parsers.visibility import LEAST_CONTRAST, WHITE, Colour

_PIXELS = 800  # of the longer side
_TRACE = LEAST_CONTRAST // 3  # thin letters are paler at this size
_LEAST_INK = 0.05  # of a text's box


class Rendering:
    """The page is rendered only when asked about, and without its pictures, which are slow to decode."""

    def __init__(self, page: Any, drawing: Drawing, page_box: Box, light_texts: Sequence[Drawn]) -> None:
        self._page, self._drawing, self._box, self._light_texts = page, drawing, page_box, light_texts
        self._scale = _PIXELS / max(*page.get_size(), 1)

    def ground_under(self, text: Drawn) -> Colour:
        """The colour of the middle one of its pixels, by brightness."""
        if len(self._drawing.others) == len(self._pictures):
            return WHITE
        pixels = self._within(self._without_text, text.box).reshape(-1, 3)
        return pixels[pixels.sum(axis=1).argsort()[len(pixels) // 2]].tolist() if len(pixels) else WHITE

    def shows(self, text: Drawn) -> bool:
        """White letters that cross a rule change pixels too, but few, or in few rows."""
        changed = self._change(self._with_light_texts, text) >= LEAST_CONTRAST
        return bool(changed.sum() > _LEAST_INK * changed.size and 2 * changed.any(axis=1).sum() > len(changed))

    def swallowed(self, texts: Sequence[Drawn]) -> list[Drawn]:
        """Those that leave no trace among the shapes, but do on a blank page: a font may be missing here."""
        if not texts:
            return []
        with_texts = self._render(texts)
        if not (traceless := [text for text in texts if not (self._change(with_texts, text) >= _TRACE).any()]):
            return []
        alone = self._render(traceless, without=self._drawing.orders_of(PATH, SHADING))
        return [text for text in traceless if (self._within(alone, text.box) < 255 - LEAST_CONTRAST).any()]

    def _change(self, pixels: Any, text: Drawn) -> Any:
        """For each pixel of its box, against the page without text."""
        ink, ground = (self._within(each, text.box) for each in (pixels, self._without_text))
        return abs(ink.astype(int) - ground).max(axis=2)

    @functools.cached_property
    def _pictures(self) -> list[int]:
        return self._drawing.orders_of(IMAGE)

    @functools.cached_property
    def _without_text(self) -> Any:
        return self._render(())

    @functools.cached_property
    def _with_light_texts(self) -> Any:
        return self._render(self._light_texts)

    def _render(self, texts: Sequence[Drawn], without: Sequence[int] = ()) -> Any:
        left_out = {*self._drawing.texts, *self._pictures, *without} - {text.order for text in texts}
        self._switch(left_out, is_on=False)
        unturned = -self._page.get_rotation() % 360
        bitmap = self._page.render(self._scale, unturned, may_draw_forms=False, draw_annots=False, rev_byteorder=True)
        self._switch(left_out, is_on=True)
        return bitmap.to_numpy()[..., :3]

    def _switch(self, orders: set[int], is_on: bool) -> None:
        for order in orders:
            function("FPDFPageObj_SetIsActive", 2)(self._drawing.handles[order], int(is_on))

    def _within(self, pixels: Any, box: Box) -> Any:
        left, right = (max(edge - self._box[0], 0) * self._scale for edge in (box[0], box[2]))
        top, bottom = (max(self._box[3] - edge, 0) * self._scale for edge in (box[3], box[1]))
        return pixels[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
