"""The texts of a PDF's page that a filled shape may swallow, by lying over them, or under them in their colour."""

from bisect import bisect_left
from itertools import compress

import pypdfium2.raw as raw

from simindex.sources.parsers.boxes import Box
from simindex.sources.parsers.pdf_drawing import PATH, Drawing, Drawn
from simindex.sources.parsers.pdfium_calls import columns_of
from simindex.sources.parsers.visibility import blends_in, is_light

_THINNEST = 4  # points: less is a rule
_SHORTEST = 30  # points of text: less is a label in a figure, and not worth rendering the page
_SLACK = 1  # point
_MOST_PATHS = 200  # the topmost: a figure may have thousands
# Other texts may be a stencil, which the shape shows.
_PAINTED = (raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)


def maybe_swallowed(drawing: Drawing) -> list[Drawn]:
    """By their boxes alone. A shape may have holes or be translucent, which only rendering tells."""
    if not drawing.texts or not (shapes := _filled_shapes(drawing)):
        return []
    bottoms = drawing.text_edges[1]
    upwards = sorted(range(len(bottoms)), key=bottoms.__getitem__)
    fills = zip(*drawing.fills([shape.order for shape in shapes]), strict=True)
    found: dict[int, Drawn] = {}
    for shape, fill in zip(shapes, fills, strict=True):
        box = shape.box[0] - _SLACK, shape.box[1] - _SLACK, shape.box[2] + _SLACK, shape.box[3] + _SLACK
        start, stop = (bisect_left(upwards, edge, key=bottoms.__getitem__) for edge in box[1::2])
        texts = _within(box, _at_risk(upwards[start:stop], shape, fill, drawing), drawing)
        if sum(text.box[2] - text.box[0] for text in texts) >= _SHORTEST:
            found |= {text.order: text for text in texts if drawing.modes[text.order] in _PAINTED}
    return list(found.values())


def _at_risk(texts: list[int], shape: Drawn, fill: tuple[int, ...], drawing: Drawing) -> list[int]:
    """Of these positions among the texts. Light texts on a light shape are looked at in any case."""
    earlier = bisect_left(drawing.texts, shape.order)
    if is_light(fill):
        return list(filter(earlier.__gt__, texts))
    return [at for at in texts if at < earlier or blends_in([part[at] for part in drawing.text_fills], fill)]


def _within(box: Box, texts: list[int], drawing: Drawing) -> list[Drawn]:
    left, _, right, top = drawing.text_edges
    return [drawing.text_at(at) for at in texts if box[0] <= left[at] and right[at] <= box[2] and top[at] <= box[3]]


def _filled_shapes(drawing: Drawing) -> list[Drawn]:
    if not (paths := drawing.orders_of(PATH)[-_MOST_PATHS:]):
        return []
    large = [
        path
        for path in drawing.drawn(paths)
        if path.box[2] - path.box[0] >= _SHORTEST and path.box[3] - path.box[1] >= _THINNEST
    ]
    fill_modes, _ = columns_of("FPDFPath_GetDrawMode", "i", len(large), [each.handle for each in large], unset=(0, 0))
    return list(compress(large, fill_modes))
