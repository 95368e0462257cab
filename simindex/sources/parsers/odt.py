"""OpenDocument text: the body with its tables and frames, then its notes."""

import functools
import re
from typing import Any

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import NeedsOcr, Parsed
from simindex.sources.parsers.flow import Flow
from simindex.sources.parsers.packages import Package, attributes_of, local_name
from simindex.sources.parsers.visibility import TINY_POINTS, blends_in, hex_colour
from simindex.sources.refusals import RefusedError

Look = dict[str, str]

_LEFT_OUT = {"tracked-changes", "annotation", "note-citation", "ruby-text", "title", "desc", "binary-data", "forms"}
_WRITTEN_AS = {"s": " ", "tab": "\t", "line-break": "\n", "text-box": "\n"}
_PROPERTIES = ("display", "color", "background-color", "font-size", "use-window-font-color")
_POINTS = {"pt": 1, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75}
_UNKNOWN_GROUND = "?"


def parse(data: bytes, settings: ReadSettings) -> Parsed | NeedsOcr:
    package = Package(data)
    if b"encryption-data" in package.read_if_there("META-INF/manifest.xml"):
        raise RefusedError("password")
    content, flow = package.xml("content.xml"), Flow(settings.ocr)
    reader = _Reader(package, [content, *([package.xml("styles.xml")] if "styles.xml" in package else [])], flow)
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

    def gather(self, element: Any, outer: Look) -> None:
        tag, attributes, flow = local_name(element), attributes_of(element), self._flow
        look = outer | self._look(attributes.get("style-name"))
        if tag in ("frame", "custom-shape"):
            look["background-color"] = _UNKNOWN_GROUND
            self._add_picture(element, attributes)
        if attributes.get("display") == "none":  # a hidden section
            look["display"] = "none"
        flow.page += tag == "soft-page-break"
        flow.pieces.append(_WRITTEN_AS.get(tag, ""))
        self._add(element.text, look)
        for child in element:
            if local_name(child) == "note-body":
                self.notes.append(child)
            elif local_name(child) not in _LEFT_OUT:
                self.gather(child, look)
            self._add(child.tail, look)
        flow.pieces.append("\n" if tag in ("p", "h") else "")

    def _add(self, text: str | None, look: Look) -> None:
        if not text or (text.isspace() and "\n" in text):
            return
        if look.get("display") == "none":
            self._flow.hide(text, takes_room=False)
        elif 0 < _points(look.get("font-size", "")) <= TINY_POINTS or _blends_in(look):
            self._flow.hide(text, takes_room=True)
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


def _blends_in(look: Look) -> bool:
    if look.get("use-window-font-color", "true") == "true":
        return False
    colour, ground = hex_colour(look.get("color")), hex_colour(look.get("background-color", "#ffffff"))
    return colour is not None and ground is not None and blends_in(colour, ground)


def _points(length: str) -> float:
    found = re.fullmatch(r"(\d*\.?\d+)(\w\w)", length)
    return float(found[1]) * _POINTS.get(found[2], 0) if found else 0
