"""Taking out of PowerPoint's slides what their audience does not see."""

import functools
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lxml import etree

from simindex.sources.parsers.boxes import Box, is_outside, is_within
from simindex.sources.parsers.lengths import EMU_IN_A_POINT
from simindex.sources.parsers.office_colours import CLEAR, Palette, fill_in
from simindex.sources.parsers.packages import Package, local_name, part_of_kind
from simindex.sources.parsers.pptx_shapes import Shape, is_set, shapes_of
from simindex.sources.parsers.pptx_text import ShapeText
from simindex.sources.parsers.visibility import (
    TINY_POINTS,
    WHITE,
    Colour,
    blends_in,
    count_characters,
    in_place_of,
    over,
)
from simindex.sources.refusals import RefusedError

_MOST_LAYERS = 500  # under one text; a slide with more is a drawing
_THIN_LINE = 6 * EMU_IN_A_POINT
_ODD_OR_DAMAGED = (ValueError, OverflowError, etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error, RefusedError)


class _Layer(NamedTuple):
    """A filled shape. None is a colour or a place that is not known."""

    colour: Colour | None
    box: Box | None
    fills_its_box: bool


def without_unseen(data: bytes) -> tuple[bytes, int]:
    """The file, and how many characters went."""
    try:
        return _without_unseen(Package(data)) or (data, 0)
    except _ODD_OR_DAMAGED:  # such as a length in centimetres, or a damaged layout: its text may still be read
        return data, 0


def _without_unseen(package: Package) -> tuple[bytes, int] | None:
    unseen = [(part, slide, text) for part, slide in _slides(package) for text in slide.unseen_texts()]
    changed, hidden = {}, 0
    for part, slide, text in unseen:
        hidden += count_characters(text.text)
        text.text = in_place_of(text.text)
        changed[part] = slide.root
    return (package.rewritten(changed), hidden) if changed else None


def _slides(package: Package) -> Iterator[tuple[str, "_Slide"]]:
    """Those that have a layout and a master."""
    root_of = functools.cache(package.xml)

    @functools.cache
    def related(part: str | None, kind: str) -> str | None:
        found = None if part is None else part_of_kind(package.relations_of(part), kind)
        return found if found and found in package else None

    if not (presentation := related("", "officeDocument")):
        return
    for part in {each.part for each in package.relations_of(presentation).values() if each.kind == "slide"}:
        layout = related(part, "slideLayout")
        master = related(layout, "slideMaster")
        if part in package and layout and master and (theme := related(master, "theme")):
            has_own_theme = related(part, "themeOverride") or related(layout, "themeOverride")
            sheets = package.xml(part), root_of(layout), root_of(master)
            yield part, _Slide(sheets, None if has_own_theme else root_of(theme), root_of(presentation))


def _outline_of(shape: Shape) -> list[_Layer]:
    """Text may stand on a thick line."""
    width = next((int(line.get("w")) for line in shape.inherited("{*}spPr/{*}ln") if line.get("w")), 0)
    if width <= _THIN_LINE:
        return []
    box = shape.box()
    return [_Layer(None, box and (box[0] - width, box[1] - width, box[2] + width, box[3] + width), False)]


class _Slide:
    def __init__(self, sheets: Sequence[Any], theme: Any, presentation: Any) -> None:
        """`sheets` are the slide, its layout and its master."""
        self.root, self._layout, self._master = self._sheets = sheets
        self._presentation = presentation
        roles = self._first("{*}clrMapOvr/{*}overrideClrMapping")
        self._palette = Palette(theme, self._master.find("{*}clrMap") if roles is None else roles)
        self._animated = {target.get("spid") for target in self.root.iter("{*}spTgt")}

    def unseen_texts(self) -> Iterator[Any]:
        """The elements that hold them. An animation may move or colour a shape, so its text stays."""
        layers = [layer for shape in self._template_shapes() for layer in self._layers_of(shape)]
        for shape in shapes_of(self.root, self._sheets[1:]):
            layers += self._layers_of(shape)
            runs = [run for run in shape.element.iter("{*}r", "{*}fld") if run.findtext("{*}t", "").strip()]
            if runs and not self._is_animated(shape):
                yield from (run.find("{*}t") for run in self._unseen_among(runs, shape, layers))

    def _unseen_among(self, runs: list[Any], shape: Shape, layers: Sequence[_Layer]) -> list[Any]:
        text = ShapeText(shape, self._palette, self._master, self._presentation)
        reach = text.reach()
        if shape.is_hidden or (reach and self._is_off_the_slide(reach)):
            return runs
        if text.is_word_art:
            return []
        grounds = self._grounds(reach, layers)
        return [run for run in runs if text.points(run) <= TINY_POINTS or self._blends_in(run, text, grounds)]

    def _blends_in(self, run: Any, text: ShapeText, grounds: Sequence[Colour | None]) -> bool:
        if (colour := text.colour(run)) is None:
            return False
        if (highlight := text.highlight(run)) != CLEAR:
            grounds = [highlight]
        elif (fill := fill_in(run.find("../../../{*}tcPr"))) is not None:
            grounds = [self._palette.of_fill(fill)]
        return not colour[3] or all(
            ground is not None and ground[3] == 255 and blends_in(over(colour, ground), ground) for ground in grounds
        )

    def _grounds(self, reach: Box | None, layers: Sequence[_Layer]) -> list[Colour | None]:
        """Every colour that some of a text may stand on."""
        if reach is None or len(layers) > _MOST_LAYERS:
            return [None]
        grounds = []
        for layer in reversed(layers):
            if layer.box is None or not is_outside(reach, layer.box):
                grounds.append(layer.colour)
            if layer.box and layer.fills_its_box and is_within(reach, layer.box):
                return grounds
        return [*grounds, self._background()]

    def _background(self) -> Colour | None:
        if (background := self._first("{*}cSld/{*}bg/*")) is None:
            return (*WHITE, 255)
        if local_name(background) == "bgRef":
            return self._palette.of_reference(background)
        return self._palette.of_shape(fill_in(background), None)

    def _layers_of(self, shape: Shape) -> list[_Layer]:
        return self._fill_of(shape) + _outline_of(shape)

    def _fill_of(self, shape: Shape) -> list[_Layer]:
        """A clear shape makes no layer, nor does a connector."""
        if shape.is_hidden or local_name(shape.element) == "cxnSp":
            return []
        if local_name(shape.element) != "sp" or is_set(shape.element, "useBgFill"):
            return [_Layer(None, shape.box(), False)]
        fill = next((fill for fill in map(fill_in, shape.inherited("{*}spPr")) if fill is not None), None)
        colour = self._palette.of_shape(fill, next(iter(shape.inherited("{*}style")), None))
        if colour is not None and not colour[3]:
            return []
        if self._is_animated(shape):
            return [_Layer(None, shape.box(), False)]
        return [_Layer(colour, shape.box(), shape.fills_its_box())]

    def _template_shapes(self) -> list[Shape]:
        """What the master and the layout draw, unless they are told not to. Their placeholders are never drawn."""
        shapes: list[Shape] = []
        for sheet, template in ((self.root, self._layout), (self._layout, self._master)):
            if sheet.get("showMasterSp") in ("0", "false"):
                break
            shapes[:0] = [shape for shape in shapes_of(template) if not shape.placeholder_kind]
        return shapes

    def _is_animated(self, shape: Shape) -> bool:
        return any(label.get("id") in self._animated for label in shape.labels)

    def _is_off_the_slide(self, box: Box) -> bool:
        size = self._presentation.find("{*}sldSz")
        return size is not None and is_outside(box, (0, 0, int(size.get("cx", "")), int(size.get("cy", ""))))

    def _first(self, path: str) -> Any:
        return next((found for sheet in self._sheets for found in sheet.iterfind(path)), None)
