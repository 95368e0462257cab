"""OpenDocument text: the body with its tables and frames, then its notes."""

import functools
import re
from typing import Any

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import NeedsOcr, Parsed
from simindex.sources.parsers.flow import Flow, Hiding
from simindex.sources.parsers.lengths import POINTS_IN_A_UNIT
from simindex.sources.parsers.packages import Package, attributes_of, local_name
from simindex.sources.parsers.visibility import TINY_POINTS, WHITE, blends_in, hex_colour
from simindex.sources.refusals import RefusedError

Look = dict[str, str]

_LEFT_OUT = {"tracked-changes", "annotation", "note-citation", "ruby-text", "binary-data", "forms"}
_SHAPES = {"custom-shape", "rect", "ellipse", "circle", "polygon", "polyline", "path", "line", "connector", "caption"}
_WRITTEN_AS = {"s": " ", "tab": "\t", "line-break": "\n", "text-box": "\n", **dict.fromkeys(_SHAPES, "\n")}
_PROPERTIES = ("display", "color", "background-color", "font-size", "use-window-font-color", "wrap", "break-before")
_UNKNOWN_GROUND = "?"


def parse(data: bytes, settings: ReadSettings) -> Parsed | NeedsOcr:
    package = Package(data)
    if b"encryption-data" in package.read_if_there("META-INF/manifest.xml"):
        raise RefusedError("password")
    content, flow = package.xml("content.xml"), Flow(settings.ocr)
    roots = [content, *([package.xml("styles.xml")] if "styles.xml" in package else [])]
    reader = _Reader(package, roots, flow)
    flow.has_backdrop_throughout = any(map(reader.gives_pages_a_backdrop, roots))
    reader.gather(content.find("{*}body"), {})
    for note in reader.notes:
        reader.gather(note, {})
    return flow.finish()


class _Reader:
    def __init__(self, package: Package, roots: list[Any], flow: Flow) -> None:
        self._package, self._flow = package, flow
        self._styles = {
            attributes_of(style).get("name"): style for root in reversed(roots) for style in root.iter("{*}style")
        }
        self._looks: dict[str | None, Look] = {}
        self.notes: list[Any] = []

    def gives_pages_a_backdrop(self, root: Any) -> bool:
        """By their colour, or by a shape in a header."""
        if any(map(_is_coloured, root.iter("{*}page-layout-properties", "{*}drawing-page-properties"))):
            return True
        in_headers = (element for page in root.iter("{*}master-page") for element in page.iter())
        looks = (self._look(attributes_of(element).get("style-name")) for element in in_headers)
        return any(look.get("wrap") == "run-through" for look in looks)

    def gather(self, element: Any, outer: Look) -> None:
        tag, attributes, flow = local_name(element), attributes_of(element), self._flow
        own = self._look(attributes.get("style-name"))
        look = outer | own
        if own.get("wrap") == "run-through":
            flow.add_backdrop()
        if tag == "frame" or tag in _SHAPES:
            look["background-color"] = _UNKNOWN_GROUND
            self._add_picture(element, attributes)
        if attributes.get("display") == "none":  # a hidden section
            look["display"] = "none"
        flow.page += tag == "soft-page-break" or own.get("break-before") == "page"
        flow.pieces.append(_WRITTEN_AS.get(tag, ""))
        self._add(element.text, look)
        for child in element:
            if local_name(child) == "note-body":
                self.notes.append(child)
            elif not _is_left_out(child):
                self.gather(child, look)
            self._add(child.tail, look)
        flow.pieces.append("\n" if tag in ("p", "h") else "")

    def _add(self, text: str | None, look: Look) -> None:
        if not text or (text.isspace() and "\n" in text):
            return
        if look.get("display") == "none":
            self._flow.hide(text, Hiding.VANISHED)
        elif 0 < _points(look.get("font-size", "")) <= TINY_POINTS:
            self._flow.hide(text, Hiding.UNSEEN)
        elif _blends_in(look):
            self._flow.hide(text, Hiding.UNSEEN if "background-color" in look else Hiding.PAGE_COLOURED)
        else:
            self._flow.pieces.append(text)

    def _add_picture(self, frame: Any, attributes: Look) -> None:
        if (image := frame.find("{*}image")) is not None:
            area = _points(attributes.get("width", "")) * _points(attributes.get("height", ""))
            self._flow.add_picture(
                area, functools.partial(self._package.read_if_there, attributes_of(image).get("href"))
            )

    def _look(self, name: str | None) -> Look:
        if name not in self._looks:
            self._looks[name] = {}  # a style may be its own parent
            if name and (style := self._styles.get(name)) is not None:
                found = (each for properties in style for each in attributes_of(properties).items())
                own = {key: value for key, value in found if key in _PROPERTIES and value != "transparent"}
                if "color" in own:
                    own.setdefault("use-window-font-color", "false")
                if any(attributes_of(properties).get("fill", "none") != "none" for properties in style):
                    own.setdefault("background-color", _UNKNOWN_GROUND)
                self._looks[name] = self._look(attributes_of(style).get("parent-style-name")) | own
        return self._looks[name]


def _is_left_out(element: Any) -> bool:
    """SVG's title and description name a drawing, whereas the title of the text namespace is a field."""
    return local_name(element) in _LEFT_OUT or ":svg-compatible:" in str(element.tag)


def _is_coloured(page_properties: Any) -> bool:
    properties = attributes_of(page_properties)
    fill = properties.get("fill", "none")
    colour = hex_colour(properties.get("fill-color" if fill == "solid" else "background-color")) or WHITE
    has_picture = any(len(image) or image.keys() for image in page_properties.iter("{*}background-image"))
    return fill not in ("none", "solid") or has_picture or not blends_in(colour, WHITE)


def _blends_in(look: Look) -> bool:
    if look.get("use-window-font-color", "true") == "true":
        return False
    colour, ground = hex_colour(look.get("color")), hex_colour(look.get("background-color", "#ffffff"))
    return colour is not None and ground is not None and blends_in(colour, ground)


def _points(length: str) -> float:
    found = re.fullmatch(r"(\d*\.?\d+)(\w\w)", length)
    return float(found[1]) * POINTS_IN_A_UNIT.get(found[2], 0) if found else 0
