"""Word 97 and WPS documents and PowerPoint's slides, through office-oxide."""

import base64
import functools
import re
from typing import Any

import office_oxide

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import NeedsOcr, Parsed
from simindex.sources.parsers.flow import Flow, Hiding
from simindex.sources.parsers.lengths import EMU_IN_A_POINT
from simindex.sources.parsers.packages import Package
from simindex.sources.parsers.pptx_looks import without_unseen
from simindex.sources.parsers.visibility import LARGE_PICTURE, TINY_POINTS, WHITE, blends_in
from simindex.sources.refusals import RefusedError

_STREAMS = {"WordDocument": "doc", "PowerPoint Document": "ppt"}
_CHILDREN = ("elements", "content", "rows", "cells", "items", "nested")
_GROUNDS = ("table", "text_box")
_LONGEST_HEADING = 100  # characters
_LARGE_PICTURE_BYTES = 20_000  # where its size on the page is not told
# The library does not tell shapes, of which a page's colour is one. This is OfficeArt's record of a shape, and then
# among its properties of six bytes each: a fill colour other than white, a picture as its fill, or "behind the text".
_BACKDROP = re.compile(
    rb"\x0a\xf0\x08\0\0\0.{10}\x0b\xf0.{4}(?:.{6}){0,60}?(?:\x81\x01(?!\xff\xff\xff)|\x86\x41|\xbf\x03[\x20-\x3f])",
    re.DOTALL,
)


def parse(data: bytes, settings: ReadSettings) -> Parsed | NeedsOcr:
    kind = _kind_of(data)
    flow = Flow(settings.ocr)
    if kind == "pptx":
        data, flow.hidden = without_unseen(data)
    try:
        document = office_oxide.Document.from_bytes(data, kind).to_ir()
    except office_oxide.OfficeOxideError as error:
        if any(word in str(error).lower() for word in ("encrypt", "password")):
            raise RefusedError("password") from None
        raise
    flow.has_backdrop_throughout = kind == "doc" and bool(_BACKDROP.search(data))
    for number, section in enumerate(document["sections"], 1):
        if kind != "doc":
            flow.page = number
            flow.pieces.append("\f" * (number > 1))
        _gather(section, flow, is_on_paper=kind == "doc")
    return flow.finish()


def _kind_of(data: bytes) -> Any:
    """By what it holds, since WPS and others save one format under the ending of another."""
    if data.startswith(b"PK"):
        Package(data).check_size()
        return "pptx"
    places = {kind: data.find(stream.encode("utf-16-le") + b"\0\0") for stream, kind in _STREAMS.items()}
    if found := [kind for kind, place in places.items() if place >= 0]:
        return min(found, key=places.__getitem__)
    raise RefusedError("other_office")


def _gather(node: dict[str, Any], flow: Flow, is_on_paper: bool) -> None:
    """A shaded cell or paragraph is not told, so white text counts as hidden only in the running text."""
    kind = node.get("type")
    text = node.get("content" if kind == "code_block" else "text")
    if node.get("marker") == "comment":
        return
    if kind == "image" and node.get("data"):
        flow.add_picture(_area_of_picture(node), functools.partial(base64.b64decode, node["data"]))
    elif isinstance(text, str):
        is_tiny = 0 < (node.get("font_size_half_pt") or 0) <= 2 * TINY_POINTS
        if is_tiny or (is_on_paper and _is_white(node)):
            flow.hide(text, Hiding.UNSEEN if is_tiny else Hiding.PAGE_COLOURED)
        else:
            flow.pieces.append(text)
    else:
        children = [child for name in _CHILDREN for child in _listed(node.get(name))]
        is_on_paper = is_on_paper and kind not in _GROUNDS and not _is_a_white_heading(children)
        for child in children:
            _gather(child, flow, is_on_paper)
        flow.pieces.append("\n" if kind in ("paragraph", "heading", "line_break") else "")


def _listed(children: Any) -> list[dict[str, Any]]:
    return [children] if isinstance(children, dict) else children if isinstance(children, list) else []


def _is_white(span: dict[str, Any]) -> bool:
    return bool(span.get("color")) and blends_in(span["color"], span.get("highlight") or WHITE)


def _is_a_white_heading(spans: list[dict[str, Any]]) -> bool:
    return all(map(_is_white, spans)) and sum(len(span.get("text", "")) for span in spans) <= _LONGEST_HEADING


def _area_of_picture(image: dict[str, Any]) -> float:
    if (width := image.get("display_width_emu")) and (height := image.get("display_height_emu")):
        return float(width * height / EMU_IN_A_POINT**2)
    return LARGE_PICTURE if len(image["data"]) > _LARGE_PICTURE_BYTES else 0
