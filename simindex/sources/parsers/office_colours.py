"""The colours and fills of Office's shapes and slides, which a theme may name."""

import colorsys
from typing import Any

from simindex.sources.parsers.packages import local_name
from simindex.sources.parsers.visibility import Colour, hex_colour

CLEAR = (0, 0, 0, 0)

_FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_PRESETS = {"white": "FFFFFF", "black": "000000"}
_USUAL_ROLES = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_FIRST_BACKGROUND_STYLE = 1001


def fill_in(properties: Any) -> Any:
    """The element that says how something is filled, if its properties have one."""
    return None if properties is None else next((each for each in properties if local_name(each) in _FILLS), None)


def share_of(value: str) -> float:
    """It is in thousandths of a percent, unless it has the sign."""
    return float(value[:-1]) / 100 if value.endswith("%") else int(value) / 100_000


def has_effects(properties: Any) -> bool:
    """A shadow or a glow shows letters that have the colour of their ground."""
    return properties is not None and properties.find("{*}effectLst/*") is not None


class Palette:
    """Its colours have a fourth part, the opacity. None is what is not one known colour, such as a picture."""

    def __init__(self, theme: Any, roles: Any = None) -> None:
        """`roles` says which of the theme's colours serve as text and ground."""
        self._theme, self._roles = theme, _USUAL_ROLES if roles is None else roles

    def of_shape(self, fill: Any, style: Any) -> Colour | None:
        """By its own fill, or else by the theme's that its style refers to."""
        if fill is not None:
            return self.of_fill(fill)
        return CLEAR if style is None else self.of_reference(style.find("{*}fillRef"))

    def of_fill(self, fill: Any) -> Colour | None:
        if local_name(fill) == "noFill":
            return CLEAR
        return self.colour_in(fill) if local_name(fill) == "solidFill" else None

    def of_reference(self, reference: Any) -> Colour | None:
        """It gives the number of one of the theme's fills, and the colour to use in that."""
        if reference is None or (number := int(reference.get("idx", 0))) in (0, _FIRST_BACKGROUND_STYLE - 1):
            return CLEAR
        styles, first = (
            ("bgFillStyleLst", _FIRST_BACKGROUND_STYLE) if number >= _FIRST_BACKGROUND_STYLE else ("fillStyleLst", 1)
        )
        fills = self._in_theme(f"{{*}}fmtScheme/{{*}}{styles}/*")[number - first :]
        if not fills or local_name(fills[0]) != "solidFill":
            return None
        return self.colour_in(fills[0], self.colour_in(reference))

    def colour_in(self, holder: Any, referred: Colour | None = None) -> Colour | None:
        if (element := holder.find("*")) is None:
            return None
        name = element.get("val", "")
        if local_name(element) != "schemeClr":
            colour = _spelled_out(element)
        elif name == "phClr":
            colour = referred
        else:
            named = self._in_theme("{*}clrScheme/*")
            role = self._roles.get(name, name)
            colour = next((_spelled_out(each[0]) for each in named if local_name(each) == role and len(each)), None)
        for change in element:
            colour = colour and _changed(colour, local_name(change), share_of(change.get("val", "0")))
        return colour

    def _in_theme(self, path: str) -> list[Any]:
        return [] if self._theme is None else list(self._theme.iterfind(f"{{*}}themeElements/{path}"))


def _spelled_out(element: Any) -> Colour | None:
    value = element.get("lastClr") or element.get("val", "")
    colour = hex_colour(_PRESETS.get(value, value))
    return colour and (*colour, 255)


def _changed(colour: Colour, change: str, share: float) -> Colour | None:
    """Only the changes that Office's colour picker makes are worked out."""
    if change == "alpha":
        return (*colour[:3], round(255 * share))
    if change not in ("lumMod", "lumOff"):
        return None
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in colour[:3]))
    lightness = lightness * share if change == "lumMod" else lightness + share
    parts = colorsys.hls_to_rgb(hue, min(max(lightness, 0), 1), saturation)
    return (*(round(255 * part) for part in parts), colour[3])
