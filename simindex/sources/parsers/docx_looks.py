"""Which runs of a Word document cannot be seen, by their own properties or by their styles."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from simindex.sources.parsers.docx_text_boxes import TextBoxes
from simindex.sources.parsers.flow import Hiding
from simindex.sources.parsers.lengths import EMU_IN_A_TWIP
from simindex.sources.parsers.office_colours import CLEAR
from simindex.sources.parsers.packages import Package, Relation, attributes_of, local_name, part_of_kind, xml_of
from simindex.sources.parsers.visibility import TINY_POINTS, WHITE, Colour, blends_in, hex_colour

_NARROW_PERCENT = 10
_LIGHT = 200  # the least of red, green and blue
_OFF = ("0", "false", "off")
_EFFECTS = ("outline", "shadow", "emboss", "imprint", "glow")
_FAR = 16_000_000  # EMU: further than any page is long


class _Look(NamedTuple):
    """What one level says of a text. None leaves it to the next."""

    vanishes: bool | None = None
    is_tiny: bool | None = None
    colour: Colour | None = None
    ground: Colour | None = None

    def over(self, other: "_Look") -> "_Look":
        return _Look(*(theirs if own is None else own for own, theirs in zip(self, other, strict=True)))  # type: ignore[arg-type]

    @property
    def is_suspect(self) -> bool:
        return bool(self.vanishes or self.is_tiny or (self.colour and min(self.colour) > _LIGHT))


_AUTOMATIC = (-100, -100, -100)  # Word picks a colour that stands out
_SOMETHING = (-200, -200, -200)  # a highlight, a pattern, an outline, or what a shape or a table's style may give


class Looks:
    def __init__(self, package: Package, relations: dict[str, Relation], document: Any) -> None:
        self._w = document.tag.removesuffix("document")
        self._styles_xml = package.read_if_there(part_of_kind(relations, "styles"))
        self._document, self._boxes = document, TextBoxes(package, relations, document)
        self._page = self._colour_of_page(document.find(f"{self._w}background"))
        self._looks: dict[str, _Look] = {}

    def unseen_runs(self, root: Any) -> dict[Any, Hiding]:
        unseen = {run: Hiding.VANISHED for anchor in self._off_the_page(root) for run in anchor.iter(f"{self._w}r")}
        for run in self._suspects(root):
            paragraph = next(run.iterancestors(f"{self._w}p"), None)
            look = self._own(run, "rPr", "rStyle").over(self._own(paragraph, "pPr", "pStyle")).over(self._style(""))
            if hiding := self._hiding(look, paragraph):
                unseen[run] = hiding
        return unseen

    def _colour_of_page(self, background: Any) -> Colour:
        if background is None:
            return WHITE
        if any(fill.get("type", "solid") != "solid" for fill in background.iter("{*}fill")):
            return _SOMETHING
        return hex_colour(background.get(f"{self._w}color")) or WHITE

    def _suspects(self, root: Any) -> set[Any]:
        """Found by the few values that could hide a text, so that ordinary runs cost nothing."""
        w = self._w
        if self._style("").is_suspect or self._style(None).is_suspect:
            return set(root.iter(f"{w}r"))
        suspects = set()
        verdicts: dict[tuple[str, str | None], bool] = {}
        for element in root.iter(*(w + tag for tag in ("vanish", "color", "sz", "w", "shd", "rStyle", "pStyle"))):
            key = element.tag, element.get(f"{w}val")
            if key not in verdicts:
                is_style = element.tag.endswith("Style")
                verdicts[key] = (self._style(key[1]) if is_style else self._look_of([element])).is_suspect
            if verdicts[key] or (element.tag == f"{w}shd" and self._is_dark(element)):
                suspects.update(element.getparent().getparent().iter(f"{w}r"))
        return suspects

    def _is_dark(self, shading: Any) -> bool:
        return min(hex_colour(shading.get(f"{self._w}fill")) or WHITE) <= _LIGHT

    def _hiding(self, look: _Look, paragraph: Any) -> Hiding | None:
        if look.vanishes or look.is_tiny:
            return Hiding.VANISHED if look.vanishes else Hiding.UNSEEN
        if look.colour is None or paragraph is None:
            return None
        shading = look.ground or self._ground_around(paragraph)
        if not blends_in(look.colour, shading or self._page):
            return None
        return Hiding.UNSEEN if shading else Hiding.PAGE_COLOURED

    def _ground_around(self, paragraph: Any) -> Colour | None:
        """What a table or a text box gives it."""
        w = self._w
        for outer in paragraph.iterancestors(f"{w}tc", f"{w}tbl", f"{w}txbxContent"):
            properties = outer.find(f"{outer.tag}Pr")
            if local_name(outer) == "txbxContent":
                return self._ground_of_box(outer)
            if properties is not None and (ground := self._look_of(properties).ground):
                return ground
            style = self._styles.get(self._value(properties, "tblStyle") or "?")
            if style is not None and any(map(self._is_dark, style.iter(f"{w}shd"))):
                return _SOMETHING
        return None

    def _ground_of_box(self, content: Any) -> Colour | None:
        """None if the page shows through. A dark box may give its text a light colour."""
        fill = self._boxes.fill_around(content)
        if fill == CLEAR:
            return _SOMETHING if self._boxes.may_lie_on_a_drawing or self._has_dark_shading else None
        return fill if fill and fill[3] == 255 and min(fill) > _LIGHT else _SOMETHING

    @functools.cached_property
    def _has_dark_shading(self) -> bool:
        w = self._w
        names = {each.get(f"{w}val") for each in self._document.iter(f"{w}pStyle", f"{w}tblStyle")}
        styles = [style for name in names if (style := self._styles.get(name)) is not None]
        return any(self._is_dark(shading) for each in (self._document, *styles) for shading in each.iter(f"{w}shd"))

    def _own(self, element: Any, properties_tag: str, style_tag: str) -> _Look:
        properties = None if element is None else element.find(self._w + properties_tag)
        name = self._value(properties, style_tag)
        style = self._style(name) if name or style_tag == "pStyle" else _Look()
        return style if properties is None else self._look_of(properties).over(style)

    def _style(self, name: str | None) -> _Look:
        """With all that it is based on. None is the default for paragraphs, and "" the document's."""
        if (key := "?default" if name is None else name) not in self._looks:
            self._looks[key] = _Look()  # a style may be based on itself
            if (style := self._styles.get(key)) is not None:
                parts = [*style.iterfind(f"{self._w}rPr/*"), *style.iterfind(f"{self._w}pPr/{self._w}shd")]
                base = self._value(style, "basedOn")
                self._looks[key] = self._look_of(parts).over(self._style(base) if base else _Look())
        return self._looks[key]

    @functools.cached_property
    def _styles(self) -> dict[str, Any]:
        if not self._styles_xml:
            return {}
        w, root = self._w, xml_of(self._styles_xml)
        styles = {style.get(f"{w}styleId"): style for style in root.iterfind(f"{w}style")}
        default = root.find(f"{w}style[@{w}type='paragraph'][@{w}default='1']")
        return styles | {"": root.find(f"{w}docDefaults/{w}rPrDefault"), "?default": default}

    def _look_of(self, properties: Any) -> _Look:
        look: dict[str, Any] = {}
        for element in properties:
            tag, value = local_name(element), element.get(f"{self._w}val", "")
            if tag == "vanish":
                look["vanishes"] = value not in _OFF
            elif tag in ("sz", "w") and value.isdecimal():
                largest_unseen = 2 * TINY_POINTS if tag == "sz" else _NARROW_PERCENT
                look["is_tiny"] = look.get("is_tiny") or int(value) <= largest_unseen
            elif tag == "color":
                look["colour"] = hex_colour(value) or _AUTOMATIC
            elif (tag == "highlight" and value not in ("none", "white")) or _traces_letters(element, value):
                look["ground"] = _SOMETHING
            elif tag == "shd" and "ground" not in look:
                is_plain = value in ("clear", "nil", "")
                look["ground"] = hex_colour(element.get(f"{self._w}fill")) if is_plain else _SOMETHING
        return _Look(**look)

    def _value(self, properties: Any, tag: str) -> str | None:
        element = None if properties is None else properties.find(self._w + tag)
        return None if element is None else element.get(f"{self._w}val")

    def _off_the_page(self, root: Any) -> Iterator[Any]:
        """Anchors that would be off the pages of every section, upright or landscape."""
        sizes = list(root.iter(f"{self._w}pgSz"))
        for offset in root.iter("{*}posOffset"):
            side = self._w + ("w" if local_name(offset.getparent()) == "positionH" else "h")
            extents = (EMU_IN_A_TWIP * int(size.get(side)) for size in sizes if size.get(side, "").isdecimal())
            if abs(int(offset.text or 0)) > max(extents, default=_FAR):
                yield offset.getparent().getparent()


def _traces_letters(effect: Any, value: str) -> bool:
    """As WordArt does with white ones. Some programs write each effect, with no width or no paint."""
    if (tag := local_name(effect)) == "textOutline":
        return effect.find("{*}solidFill") is not None or effect.find("{*}gradFill") is not None
    return tag in _EFFECTS and value not in _OFF and attributes_of(effect).get("rad") != "0"
