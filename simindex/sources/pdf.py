"""PDF text, in the order that the file draws it, with a form feed between pages."""

import itertools
import re
from typing import Any

from simindex.messages import Note
from simindex.sources.documents import Parsed
from simindex.sources.refusals import RefusedError

_STAMP_CHARACTERS = 100  # a scan may still carry a page number or a watermark
_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r\n)?")  # as PDFium marks it


def parse(data: bytes) -> Parsed:
    import pypdfium2 as pdfium

    try:
        file = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise RefusedError("password") from None
        raise
    pages, scanned = [], []
    with file:
        for number, page in enumerate(file, 1):
            text = _LINE_END_HYPHEN.sub("", page.get_textpage().get_text_range())
            pages.append(text.replace("\r\n", "\n").replace("\f", "\n"))
            if len(text.strip()) < _STAMP_CHARACTERS and _is_picture(page, bool(text.strip())):
                scanned.append(number)
            page.close()
    if scanned and not any(text.strip() for number, text in enumerate(pages, 1) if number not in scanned):
        raise RefusedError("scan")
    left_out = Note.of("scanned_pages", (_ranges(scanned),)) if scanned else None
    return Parsed("\f".join(pages), left_out)


def _is_picture(page: Any, has_text: bool) -> bool:
    """Whether images fill half the page; on a page without any text, one image is enough."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    boxes = [image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > page.get_width() * page.get_height() / 2 if has_text else boxes)


def _ranges(numbers: list[int]) -> str:
    runs = (list(run) for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0][1]}-{run[-1][1]}" if len(run) > 1 else str(run[0][1]) for run in runs)
