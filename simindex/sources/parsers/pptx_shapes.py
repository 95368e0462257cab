"""The shapes of a slide: where they are, and what they take from its layout and master."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from simindex.sources.parsers.boxes import IDENTITY, Box, Matrix, moved, product
from simindex.sources.parsers.packages import local_name

_DRAWN = ("sp", "cxnSp", "pic", "graphicFrame", "contentPart")
_ALTERNATIVES = ("AlternateContent", "Choice", "Fallback")
_KIND_IN_MASTER = {"ctrTitle": "title"} | {kind: kind for kind in ("title", "dt", "ftr", "hdr", "sldNum")}
_UNITS_IN_A_DEGREE = 60_000


@dataclass(frozen=True)
class Shape:
    """`lineage` is its element, then the placeholders that it inherits from. `frame` is what its groups do to it."""

    lineage: Sequence[Any]
    frame: Matrix

    @property
    def element(self) -> Any:
        return self.lineage[0]

    @property
    def placeholder_kind(self) -> str | None:
        """As a master knows it."""
        placeholder = _placeholder_of(self.element)
        return None if placeholder is None else _kind_in_master(placeholder)

    @property
    def labels(self) -> list[Any]:
        """Its own and those of its groups, which have their ids and say whether they are hidden."""
        labels = (each.find("*/{*}cNvPr") for each in (self.element, *self.element.iterancestors("{*}grpSp")))
        return [label for label in labels if label is not None]

    @property
    def is_hidden(self) -> bool:
        return any(is_set(label, "hidden") for label in self.labels)

    def inherited(self, path: str) -> list[Any]:
        """What its lineage has there, the strongest first."""
        return [found for each in self.lineage if (found := each.find(path)) is not None]

    def text_setting(self, name: str, default: str) -> str:
        return next((each.get(name) for each in self.inherited("{*}txBody/{*}bodyPr") if each.get(name)), default)

    def placement(self) -> tuple[Box, Matrix] | None:
        """Its box before it is turned, and what takes that to the slide."""
        for transform in self.inherited("{*}spPr/{*}xfrm") + self.inherited("{*}xfrm"):
            if box := _box_in(transform, "off", "ext"):
                return box, product(_turn_of(transform, box), self.frame)
        return None

    def box(self) -> Box | None:
        placement = self.placement()
        return placement and moved(*placement)

    def fills_its_box(self) -> bool:
        outlines = self.inherited("{*}spPr/{*}prstGeom") + self.inherited("{*}spPr/{*}custGeom")
        is_upright = (placement := self.placement()) is not None and not placement[1][1]
        return is_upright and all(each.get("prst") in ("rect", "roundRect") for each in outlines)


def shapes_of(sheet: Any, templates: Sequence[Any] = ()) -> list[Shape]:
    """Those of a slide, layout or master, from the back to the front. `templates` are a slide's layout and master."""
    elements = _flattened(sheet.iterfind("{*}cSld/{*}spTree/*"), IDENTITY)
    return [Shape(_lineage(element, templates), frame) for element, frame in elements]


def is_set(element: Any, attribute: str) -> bool:
    return element.get(attribute) in ("1", "true")


def _flattened(elements: Any, frame: Matrix) -> Iterator[tuple[Any, Matrix]]:
    for element in elements:
        if (tag := local_name(element)) in _DRAWN:
            yield element, frame
        elif tag == "grpSp":
            yield from _flattened(element, product(_frame_of(element), frame))
        elif tag in _ALTERNATIVES:
            yield from _flattened(element, frame)


def _lineage(element: Any, templates: Sequence[Any]) -> list[Any]:
    """A layout's placeholder is known by its number, and a master's by its kind."""
    if not templates or (own := _placeholder_of(element)) is None:
        return [element]
    in_layout, in_master = (sheet.findall(".//{*}nvPr/{*}ph") for sheet in templates)
    models = [each for each in in_layout if each.get("idx", "0") == own.get("idx", "0")][:1]
    models = models or [each for each in in_layout if _kind_in_master(each) == _kind_in_master(own)][:1]
    kind = _kind_in_master(models[0] if models else own)
    models += [each for each in in_master if _kind_in_master(each) == kind][:1]
    return [element, *(each.getparent().getparent().getparent() for each in models)]


def _placeholder_of(element: Any) -> Any:
    return element.find("*/{*}nvPr/{*}ph")


def _kind_in_master(placeholder: Any) -> str:
    return _KIND_IN_MASTER.get(placeholder.get("type"), "body")


def _frame_of(group: Any) -> Matrix:
    """Its members have coordinates of their own, which are stretched to its box."""
    if (transform := group.find("{*}grpSpPr/{*}xfrm")) is None or not (outer := _box_in(transform, "off", "ext")):
        return IDENTITY
    inner = _box_in(transform, "chOff", "chExt") or outer
    across, down = ((outer[at + 2] - outer[at] or 1) / (inner[at + 2] - inner[at] or 1) for at in (0, 1))
    stretch = (across, 0, 0, down, outer[0] - across * inner[0], outer[1] - down * inner[1])
    return product(stretch, _turn_of(transform, outer))


def _box_in(transform: Any, corner_tag: str, size_tag: str) -> Box | None:
    corner, size = transform.find(f"{{*}}{corner_tag}"), transform.find(f"{{*}}{size_tag}")
    if corner is None or size is None:
        return None
    left, top = int(corner.get("x", 0)), int(corner.get("y", 0))
    return left, top, left + int(size.get("cx", 0)), top + int(size.get("cy", 0))


def _turn_of(transform: Any, box: Box) -> Matrix:
    """Mirrored and then turned, about its middle."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    across, down = (-1 if is_set(transform, flip) else 1 for flip in ("flipH", "flipV"))
    angle = math.radians(int(transform.get("rot", 0)) / _UNITS_IN_A_DEGREE)
    cosine, sine = math.cos(angle), math.sin(angle)
    return product((across, 0, 0, down, -across * x, -down * y), (cosine, sine, -sine, cosine, x, y))
