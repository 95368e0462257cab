"""Text in pictures, by RapidOCR, whose models for Chinese and English come with it."""

import functools
import io
import statistics
from collections.abc import Sequence
from typing import Any

from simindex.messages import Note
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import Line, NeedsOcr, Parsed
from simindex.sources.refusals import RefusedError

FEWEST_CHARACTERS = 40  # a picture with fewer is not one of text

_MOST_PIXELS = 2400  # on the longer side: A4 at 200 dpi
_MOST_FRAMES = 2000
_LEGIBLE, _SURE = 0.5, 0.85  # of a line, and of a picture that is the right way up


def parse(data: bytes, settings: ReadSettings) -> NeedsOcr:
    """An image file. Only a TIFF's frames are pages."""
    from PIL import Image

    with Image.open(io.BytesIO(data)) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if count == 1:
            return NeedsOcr([functools.partial(read_picture, data)], _of_pages)
        if count > _MOST_FRAMES:
            raise RefusedError("many_frames", _MOST_FRAMES)
        return NeedsOcr([functools.partial(read_picture, _frame(image, at)) for at in range(count)], _of_pages)


def read_picture(data: bytes, threads: int) -> list[Line]:
    """Nothing for a kind of picture that Pillow does not draw, such as WMF."""
    from PIL import Image, ImageOps

    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        return []
    return _recognized(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image), 1, threads)


def read_page(pdf: bytes, margins: Sequence[float], threads: int) -> list[Line]:
    """The one page of a PDF, less its left, bottom, right and top margin."""
    import pypdfium2 as pdfium

    with pdfium.PdfDocument(pdf) as file:
        scale = _MOST_PIXELS / max(file[0].get_size())
        return _recognized(file[0].render(scale, crop=margins).to_pil(), scale, threads)


def text_of(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)


def _of_pages(pages: Sequence[list[Line]]) -> Parsed:
    text = "\f".join(map(text_of, pages))
    if not text.strip():
        raise RefusedError("no_words_found")
    return Parsed(text, (Note.of("wordless_pictures", ("1",)),) if len(text) < FEWEST_CHARACTERS else ())


def _frame(image: Any, number: int) -> bytes:
    image.seek(number)
    image.convert("L").save(frame := io.BytesIO(), "PNG", compress_level=1)
    return frame.getvalue()


@functools.cache
def _engine(threads: int) -> Any:
    from rapidocr import RapidOCR

    settings = {
        "Global.log_level": "critical",
        "Global.max_side_len": _MOST_PIXELS,
        "Global.use_cls": False,  # it turns sound lines upside down
        "Global.text_score": 0.0,
        "Det.limit_type": "max",
        "Det.limit_side_len": _MOST_PIXELS * 2 // 3,
        "Rec.rec_batch_num": 1,
        "EngineConfig.onnxruntime.intra_op_num_threads": threads,
    }
    return RapidOCR(params=settings)


def _recognized(image: Any, scale: float, threads: int) -> list[Line]:
    found = _engine(threads)(image.convert("RGB"))
    if 0 < _certainty(found) < _SURE:
        found = max(found, _engine(threads)(image.convert("RGB").rotate(180)), key=_certainty)
    if not _certainty(found):
        return []
    boxes = found.boxes / scale
    lines = [
        Line(text, *box.min(axis=0).tolist(), *box.max(axis=0).tolist())
        for text, box, score in zip(found.txts, boxes, found.scores, strict=True)
        if score >= _LEGIBLE and text.strip()
    ]
    return _in_reading_order(lines) if lines else []


def _certainty(found: Any) -> float:
    return statistics.fmean(found.scores) if getattr(found, "scores", None) else 0


def _in_reading_order(lines: list[Line]) -> list[Line]:
    """They come row by row. Where two columns of prose stand side by side, the left one goes first."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    gutters = (left + (right - left) * percent / 100 for percent in range(30, 71, 2))
    gutter = min(gutters, key=lambda x: sum(line.left < x < line.right for line in lines))
    long = [line for line in lines if line.right - line.left > (right - left) / 5]
    if 4 * min(sum(line.right <= gutter for line in long), sum(line.left >= gutter for line in long)) < len(lines):
        return lines
    ordered: list[Line] = []
    waiting: list[Line] = []
    for line in lines:
        if line.left < gutter < line.right:
            ordered, waiting = ordered + waiting, []
        (waiting if line.left >= gutter else ordered).append(line)
    return ordered + waiting
