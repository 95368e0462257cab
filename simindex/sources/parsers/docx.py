"""Word documents: the body with its tables and text boxes, then footnotes and endnotes."""

import re
from typing import Any

from lxml import etree

from simindex.sources import limits
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import NeedsOcr, Parsed
from simindex.sources.parsers.docx_looks import Looks
from simindex.sources.parsers.flow import Flow, Hiding
from simindex.sources.parsers.lengths import EMU_IN_A_POINT
from simindex.sources.parsers.packages import Package, Relation, attributes_of, local_name, part_of_kind
from simindex.sources.parsers.visibility import LARGE_PICTURE
from simindex.sources.refusals import RefusedError

# A text box is stored twice, the second time as a Fallback. `tabs` are tab stops, and `rt` a ruby's reading.
_LEFT_OUT = {"del", "moveFrom", "Fallback", "tabs", "rt"}
_WRITTEN_AS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "txbxContent": "\n"}
_OTHERS = ("t", "p", "sym", "symEx", "blip", "imagedata", "altChunk", "lastRenderedPageBreak")
_FLOATING = ("anchor", "pict")
_TAGS = [f"{{*}}{tag}" for tag in (*_OTHERS, *_FLOATING, *_LEFT_OUT, *_WRITTEN_AS)]
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"
_SYMBOL_FONT = dict(zip(_LATIN + _LATIN.upper(), _GREEK + _GREEK.upper(), strict=True)) | dict(
    zip("£³¹»±´¸¥®°", "≤≥≠≈±×÷∞→°", strict=True)
)


def parse(data: bytes, settings: ReadSettings) -> Parsed | NeedsOcr:
    flow = Flow(settings.ocr)
    _Document(data, flow, depth=0).gather()
    return flow.finish()


class _Document:
    def __init__(self, data: bytes, flow: Flow, depth: int) -> None:
        self._package, self._flow, self._depth = Package(data), flow, depth
        self._rendered_breaks = self._own_breaks = 0
        self._relations: dict[str, Relation] = {}

    def gather(self) -> None:
        body = part_of_kind(self._package.relations_of(""), "officeDocument")
        if body is None or local_name(root := self._package.xml(body)) != "document":
            raise RefusedError("not_word")
        relations = self._package.relations_of(body)
        looks = Looks(self._package, relations, root)
        for part in filter(None, [body, part_of_kind(relations, "footnotes"), part_of_kind(relations, "endnotes")]):
            self._relations = relations if part == body else self._package.relations_of(part)
            its_root = root if part == body else self._package.xml(part)
            unseen = looks.unseen_runs(its_root)
            if Hiding.PAGE_COLOURED in unseen.values() and self._has_backdrop_in_a_header(relations):
                self._flow.has_backdrop_throughout = True
            self._gather(its_root, unseen)

    def _has_backdrop_in_a_header(self, relations: dict[str, Relation]) -> bool:
        """That is how a template puts a picture behind its pages. A small one is a logo."""
        headers = (each.part for each in relations.values() if each.kind == "header" and each.part in self._package)
        anchors = (anchor for part in headers for anchor in self._package.xml(part).iter("{*}anchor"))
        return any(_lies_behind_text(anchor) and _area_of(anchor) >= LARGE_PICTURE for anchor in anchors)

    def _gather(self, root: Any, unseen: dict[Any, Hiding]) -> None:
        pieces, walk = self._flow.pieces, etree.iterwalk(root, ("start", "end"), _TAGS)
        for event, element in walk:
            tag = element.tag.rpartition("}")[2]
            if event == "end":
                pieces.append("\n" if tag == "p" else "")
            elif tag == "t" and unseen and element.getparent() in unseen:
                self._flow.hide(element.text or "", unseen[element.getparent()])
            elif tag == "t":
                pieces.append(element.text or "")
            elif tag in _LEFT_OUT:
                walk.skip_subtree()
            elif tag != "p":
                self._add_other(tag, element)

    def _add_other(self, tag: str, element: Any) -> None:
        flow, attributes = self._flow, attributes_of(element)
        flow.pieces.append(_WRITTEN_AS.get(tag, ""))
        relation = self._relations.get(attributes.get("embed") or attributes.get("id") or "")
        if tag in ("sym", "symEx"):
            flow.pieces.append(_symbol(attributes.get("font"), attributes.get("char", "")))
        elif tag in ("blip", "imagedata") and relation:
            flow.add_picture(_area_of_picture(element), lambda: self._package.read_if_there(relation.part))
        elif tag in _FLOATING and _lies_behind_text(element):
            flow.add_backdrop()
        elif tag == "altChunk" and relation:
            self._embed(self._package.read(relation.part), relation.part)
        self._rendered_breaks += tag == "lastRenderedPageBreak"
        self._own_breaks += tag == "br" and attributes.get("type") == "page"
        flow.page = max(flow.page, 1 + self._rendered_breaks, 1 + self._own_breaks)

    def _embed(self, data: bytes, name: str) -> None:
        """A page, a mail, RTF, plain text or another Word document, which Word shows in this place."""
        from simindex.sources.parsers.embedded import parse_embedded

        if self._depth >= limits.NESTING:
            raise RefusedError("too_deep", limits.NESTING)
        if data.startswith(b"PK"):
            _Document(data, self._flow, self._depth + 1).gather()
        else:
            parsed = parse_embedded(data, name)
            self._flow.pieces.append(f"{parsed.text}\n")
            self._flow.hidden += parsed.hidden


def _symbol(font: str | None, code: str) -> str:
    """A dingbat, which has no character of its own, is left out."""
    number = int(code, 16) if re.fullmatch("[0-9A-Fa-f]{1,5}", code) else 0x20
    if font == "Symbol":
        return _SYMBOL_FONT.get(chr(number & 0xFF), chr(number & 0xFF) if number & 0xFF < 0x40 else " ")
    return " " if 0xD800 <= number <= 0xF8FF or "dings" in (font or "") else chr(number)


def _lies_behind_text(drawing: Any) -> bool:
    return drawing.get("behindDoc") in ("1", "true") or any("z-index:-" in shape.get("style", "") for shape in drawing)


def _area_of_picture(element: Any) -> float:
    return next(map(_area_of, element.iterancestors("{*}inline", "{*}anchor", "{*}shape")), 0)


def _area_of(drawing: Any) -> float:
    if (extent := drawing.find("{*}extent")) is not None:
        return int(extent.get("cx", 0)) * int(extent.get("cy", 0)) / EMU_IN_A_POINT**2
    sides = re.findall(r"(?:^|;)\s*(?:width|height):([\d.]+)pt", drawing.get("style", ""))
    return float(sides[0]) * float(sides[1]) if len(sides) == 2 else 0
