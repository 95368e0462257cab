"""The size and colour of a shape's runs, and how far they may reach beyond it."""

import math
from typing import Any

from simindex.sources.parsers.boxes import Box, moved
from simindex.sources.parsers.lengths import EMU_IN_A_POINT
from simindex.sources.parsers.office_colours import CLEAR, Palette, fill_in, has_effects, share_of
from simindex.sources.parsers.packages import local_name
from simindex.sources.parsers.pptx_shapes import Shape
from simindex.sources.parsers.visibility import Colour

_USUAL_SIZE = 1800  # hundredths of a point
_MASTER_STYLES = {"title": "titleStyle", "body": "bodyStyle"}
# Generous, as shares of the type's size. UTF-8 gives Han characters, which are wider, more bytes.
_BYTE_WIDTH, _LINE_HEIGHT = 0.6, 1.4
_SHARE_ABOVE = {"t": 0.0, "b": 1.0}  # of the lines that do not fit, by where the text is anchored


class ShapeText:
    def __init__(self, shape: Shape, palette: Palette, master: Any, presentation: Any) -> None:
        self._shape, self._palette = shape, palette
        if kind := shape.placeholder_kind:
            defaults = master.findall(f"{{*}}txStyles/{{*}}{_MASTER_STYLES.get(kind, 'otherStyle')}")
        else:
            defaults = presentation.findall("{*}defaultTextStyle")
        self._list_styles = shape.inherited("{*}txBody/{*}lstStyle") + defaults
        shrinking = shape.element.find("{*}txBody/{*}bodyPr/{*}normAutofit")
        self._scale = 1 if shrinking is None else share_of(shrinking.get("fontScale", "100%"))

    @property
    def is_word_art(self) -> bool:
        """Its letters are stretched to its box, or have edges of their own."""
        warps = self._shape.inherited("{*}txBody/{*}bodyPr/{*}prstTxWarp")
        is_warped = any(warp.get("prst") != "textNoShape" for warp in warps)
        return is_warped or bool(self._shape.inherited("{*}txBody/{*}bodyPr/{*}sp3d/*"))

    def points(self, run: Any) -> float:
        size = next((each.get("sz") for each in self._properties(run) if each.get("sz")), _USUAL_SIZE)
        return int(size) / 100 * self._scale

    def colour(self, run: Any) -> Colour | None:
        """None also where something else may show its letters: a link's colour, an outline or a shadow."""
        properties = self._properties(run)
        if any(each.get("idx", "0") != "0" for each in self._shape.inherited("{*}style/{*}effectRef")):
            return None
        if any(map(has_effects, properties + self._shape.inherited("{*}spPr"))) or any(
            map(self._is_marked, properties)
        ):
            return None
        coloured = next((each for each in properties if fill_in(each) is not None), None)
        if coloured is None or coloured.getparent() is not run:
            if local_name(self._shape.element) != "sp":  # a table's style comes first
                return None
            by_style = self._shape.inherited("{*}style/{*}fontRef")
            is_own = coloured is not None and self._shape.element in coloured.iterancestors()
            if by_style and len(by_style[0]) and not is_own:
                return None if self._shape.placeholder_kind else self._palette.colour_in(by_style[0])
        return None if coloured is None else self._palette.of_fill(fill_in(coloured))

    def highlight(self, run: Any) -> Colour | None:
        highlights = (found for each in self._properties(run) for found in each.iterfind("{*}highlight"))
        return next(map(self._palette.colour_in, highlights), CLEAR)

    def reach(self) -> Box | None:
        """The shape's box on the slide, with room for the lines that may not fit into it."""
        shape = self._shape
        if not (placement := shape.placement()):
            return None
        (left, top, right, bottom), frame = placement
        across, down = math.hypot(*frame[:2]) or 1, math.hypot(*frame[2:4]) or 1  # groups stretch shapes, but not type
        width, height = self._extent((right - left) * across)
        wider, higher = max(width / across - (right - left), 0), max(height / down - (bottom - top), 0)
        is_turned = shape.text_setting("vert", "horz") != "horz" or shape.text_setting("rot", "0") != "0"
        if is_turned or frame[3] < 0:
            margin = max(right - left + wider, bottom - top + higher)
            return moved((left - margin, top - margin, right + margin, bottom + margin), frame)
        above = higher * _SHARE_ABOVE.get(shape.text_setting("anchor", "t"), 0.5)
        return moved((left - wider, top - above, right + wider, bottom + higher - above), frame)

    def _extent(self, room: float) -> tuple[float, float]:
        """An estimate of its width and height, where lines have that much room."""
        wraps = self._shape.text_setting("wrap", "square") != "none"
        width = height = 0.0
        for paragraph in self._shape.element.iter("{*}p"):
            runs = paragraph.findall("{*}r")
            sizes = [EMU_IN_A_POINT * self.points(run) for run in runs or [paragraph]]  # or an empty line
            lengths = [len(run.findtext("{*}t", "").encode()) for run in runs]
            length = _BYTE_WIDTH * sum(size * length for size, length in zip(sizes, lengths, strict=False))
            lines = math.ceil(length / max(room, *sizes, 1)) if wraps else 1
            width = max(width, max(sizes) if wraps else length)
            height += _LINE_HEIGHT * max(sizes) * (max(lines, 1) + len(paragraph.findall("{*}br")))
        return width, height

    def _properties(self, run: Any) -> list[Any]:
        """The strongest first."""
        own: list[Any] = run.findall("{*}rPr") + run.findall("../{*}pPr/{*}defRPr")
        level = 1 + sum(int(each.get("lvl", 0)) for each in run.iterfind("../{*}pPr"))
        return own + [each for style in self._list_styles for each in style.iterfind(f"{{*}}lvl{level}pPr/{{*}}defRPr")]

    def _is_marked(self, properties: Any) -> bool:
        outline = fill_in(properties.find("{*}ln"))
        is_outlined = outline is not None and self._palette.of_fill(outline) != CLEAR
        return is_outlined or properties.find("{*}hlinkClick") is not None
