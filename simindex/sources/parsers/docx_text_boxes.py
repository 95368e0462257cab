"""What lies behind the text in a Word document's text boxes."""

import functools
from typing import Any

from simindex.sources.parsers.office_colours import CLEAR, Palette, fill_in, has_effects
from simindex.sources.parsers.packages import Package, Relation, local_name, part_of_kind, xml_of
from simindex.sources.parsers.visibility import WHITE, Colour, blends_in, hex_colour

_PICTURES = ("{*}pic", "{*}chart", "{*}relIds", "{*}imagedata", "{*}wpc", "{*}contentPart")
_SHAPES = ("{*}wsp", "{*}shape", "{*}rect", "{*}roundrect", "{*}oval", "{*}polyline")


class TextBoxes:
    def __init__(self, package: Package, relations: dict[str, Relation], document: Any) -> None:
        self._package, self._relations, self._document = package, relations, document

    def fill_around(self, content: Any) -> Colour | None:
        """None if it is not one known colour."""
        shape = next(content.iterancestors(*_SHAPES), None)
        return None if shape is None else self._fill_of(shape)

    @functools.cached_property
    def may_lie_on_a_drawing(self) -> bool:
        """Where a box floats to is not recorded, so any picture or coloured shape of the document counts."""
        margins = (each.part for each in self._relations.values() if each.kind in ("header", "footer"))
        roots = [self._document, *(self._package.xml(part) for part in margins if part in self._package)]
        if any(next(root.iter(*_PICTURES), None) is not None for root in roots):
            return True
        fills = (self._fill_of(shape) for root in roots for shape in root.iter(*_SHAPES))
        return not all(fill == CLEAR or (fill and blends_in(fill, WHITE)) for fill in fills)

    def _fill_of(self, shape: Any) -> Colour | None:
        if local_name(shape) != "wsp":
            return _fill_of_old_shape(shape, self._fills_by_type)
        properties = shape.find("{*}spPr")
        if has_effects(properties):
            return None
        try:
            return self._palette.of_shape(fill_in(properties), shape.find("{*}style"))
        except ValueError:  # a number in some other notation
            return None

    @functools.cached_property
    def _fills_by_type(self) -> dict[str, str | None]:
        return {f"#{each.get('id')}": each.get("fillcolor") for each in self._document.iter("{*}shapetype")}

    @functools.cached_property
    def _palette(self) -> Palette:
        theme = self._package.read_if_there(part_of_kind(self._relations, "theme"))
        return Palette(xml_of(theme) if theme else None)


def _fill_of_old_shape(shape: Any, by_type: dict[str, str | None]) -> Colour | None:
    """In VML, whose shapes are white unless they say otherwise."""
    fills = shape.findall("{*}fill")
    if {shape.get("filled"), *(fill.get("on") for fill in fills)} & {"f", "false"}:
        return CLEAR
    if any(fill.get("opacity") or fill.get("type", "solid") != "solid" for fill in fills):
        return None
    names = [*(fill.get("color") for fill in fills), shape.get("fillcolor"), by_type.get(shape.get("type"))]
    name = next(filter(None, names), "white").partition(" ")[0]
    colour = WHITE if name == "white" else hex_colour(name)
    return colour and (*colour, 255)
