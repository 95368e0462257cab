"""Taking out of a web page what its styles hide. No script is run, and no other file is fetched."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from resiliparse.parse.html import TEXT

from simindex.sources.parsers.lengths import POINTS_IN_A_UNIT
from simindex.sources.parsers.visibility import (
    TINY_POINTS,
    WHITE,
    Colour,
    blends_in,
    count_characters,
    hex_colour,
    in_place_of,
    over,
)

Declarations = dict[str, str]
Rule = tuple[str, Declarations]  # after its selector

_LENGTH = re.compile(r"(-?\d*\.?\d+)([a-z]*|%)")
_SIZE_IN_FONT = re.compile(r"(?<!\S)(?:\d*\.?\d+(?:[a-z]+|%)|0)(?=[\s/])")  # a bare number is a weight
_POINTS = POINTS_IN_A_UNIT | {"": POINTS_IN_A_UNIT["px"], "em": 12, "rem": 12, "%": 0.12}
_LARGEST_REM = 75  # points: pages for phones set it to 100 pixels
_INHERITED = ("inherit", "unset", "currentcolor")
_NO_GROUND = ("none", "transparent")
_OFF_THE_PAGE = -700  # points
_INLINE = {"span", "font", "i", "b", "em", "strong", "u", "s", "small", "sup", "sub", "q", "cite", "mark", "ins"}
_SITE_STYLE_CHARACTERS = 4000  # a longer sheet is a site's design, and slow to apply


class _Look(NamedTuple):
    """None is what cannot be worked out. That includes the default colour, which may follow a dark scheme."""

    is_gone: bool = False
    is_invisible: bool = False
    points: float | None = 12
    colour: Colour | None = None
    ground: Colour | None = WHITE

    @property
    def is_seen(self) -> bool:
        if self.is_gone or self.is_invisible or (self.points is not None and self.points <= TINY_POINTS):
            return False
        if self.colour is None or self.ground is None:
            return True
        return not blends_in(over(self.colour, self.ground), self.ground)


def remove_unseen(tree: Any) -> int:
    """Returns how many characters went.

    Scripts and linked sheets may show whole blocks, or give them a ground. Where a page has any, only what is hidden
    in the middle of a visible text goes.
    """
    for reading in tree.document.query_selector_all("rt, rp"):
        reading.text = ""
    is_a_site = tree.document.query_selector("script, link[rel~=stylesheet]") is not None
    rules = _rules_of_page(tree, is_a_site)
    # Applying all rules takes twice as long as extracting the text, and on most pages none of them hides anything.
    telling = _declarations(tree, [(selector, own) for selector, own in rules if _may_hide(own)])
    suspects = [element for element, own in telling.items() if _may_hide(own)]
    if is_a_site:
        suspects = [each for each in suspects if each.tag in _INLINE and _stands_in_a_text(each)]
    declared = _declarations(tree, rules) if suspects else {}
    suspects = [each for each in suspects if _may_hide(declared[each])]
    looks: dict[Any, _Look] = {}
    hidden, done = 0, set[Any]()
    for node in (node for suspect in suspects for node in _text_nodes(suspect, done)):
        if not (look := _look_of(node.parent, declared, looks)).is_seen and node.text.strip():
            hidden += count_characters(node.text)
            node.text = "" if look.is_gone else in_place_of(node.text)
    return hidden


def _may_hide(own: Declarations) -> bool:
    grounds = (value for name, value in own.items() if name.startswith("background"))
    return any(ground not in _NO_GROUND for ground in grounds) or not _with(_Look(), own).is_seen


def _rules_of_page(tree: Any, is_a_site: bool) -> list[Rule]:
    """By their specificity."""
    sheets = (each.text for each in tree.document.query_selector_all("style") if each.getattr("media") != "print")
    if is_a_site:
        rules = [rule for sheet in sheets if len(sheet) < _SITE_STYLE_CHARACTERS for rule in _rules_of_site(sheet)]
    else:
        rules = [rule for sheet in sheets for rule in _rules(sheet)]
    return sorted(rules, key=lambda rule: [rule[0].count(each) for each in "#."])


def _declarations(tree: Any, rules: list[Rule]) -> dict[Any, Declarations]:
    """Each element's own, the weakest first: attributes, then rules, then its `style`."""
    select, declared = tree.document.query_selector_all, defaultdict[Any, Declarations](dict)
    for selector, attribute, name in (
        ("font[color]", "color", "color"),
        ("body[text]", "text", "color"),
        ("[bgcolor]", "bgcolor", "background-color"),
        ("[background]", "background", "background-image"),
    ):
        for element in select(selector):
            value = element[attribute].strip().lower()
            declared[element][name] = f"#{value.lstrip('#')}" if hex_colour(value) else value
    for element in select("[hidden]"):
        declared[element]["display"] = "none"
    for selector, declarations in rules:
        try:
            matching = select(selector)
        except ValueError:
            continue
        for element in matching:
            declared[element] |= declarations
    for element in select("[style]"):
        declared[element] |= _parsed_declarations(element["style"])
    return declared


@functools.lru_cache(maxsize=64)
def _rules_of_site(sheet: str) -> list[Rule]:
    """Its pages repeat their sheets."""
    return list(_rules(sheet))


def _rules(sheet: str) -> Iterator[Rule]:
    import tinycss2

    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule" and (declarations := _parsed_declarations(tinycss2.serialize(rule.content))):
            selectors = tinycss2.serialize(rule.prelude).split(",")
            yield from ((selector.strip(), declarations) for selector in selectors if "::" not in selector)


@functools.lru_cache(maxsize=4096)
def _parsed_declarations(style: str) -> Declarations:
    import tinycss2

    if not re.search("display|visibility|opacity|color|background|font|left|top|indent|shadow", style, re.IGNORECASE):
        return {}
    found = (each for each in tinycss2.parse_blocks_contents(style) if each.type == "declaration")
    return {each.lower_name: tinycss2.serialize(each.value).strip().lower() for each in found}


def _look_of(element: Any, declared: dict[Any, Declarations], looks: dict[Any, _Look]) -> _Look:
    chain = []
    while element is not None and element not in looks:
        chain.append(element)
        element = element.parent
    look = _Look() if element is None else looks[element]
    for element in reversed(chain):
        if element.tag == "a" and element.hasattr("href"):  # a link has a colour of its own
            look = look._replace(colour=None)
        look = looks[element] = _with(look, declared.get(element, {}))
    return look


def _with(outer: _Look, own: Declarations) -> _Look:
    look = outer
    for name, value in own.items():
        if (name, value) == ("display", "none") or _moves_off_the_page(name, value):
            look = look._replace(is_gone=True)
        elif name == "visibility" and value not in _INHERITED:
            look = look._replace(is_invisible=value in ("hidden", "collapse"))
        elif name == "opacity" and re.fullmatch(r"0*\.?0+", value) and "animation" not in own:
            look = look._replace(is_invisible=True)
        elif name in ("font", "font-size") and value not in _INHERITED:
            look = look._replace(points=_font_points(name, value, outer.points))
        elif name == "color":
            look = look._replace(colour=outer.colour if value in _INHERITED else _colour(value))
        elif name in ("background", "background-color"):
            look = look._replace(ground=_ground(value, outer.ground))
    if any(own.get(name, "none") not in _NO_GROUND for name in ("background-image", "text-shadow")):
        look = look._replace(ground=None)
    return look


def _moves_off_the_page(name: str, value: str) -> bool:
    return name in ("left", "top", "text-indent", "margin-left") and (_points(value) or 0) < _OFF_THE_PAGE


def _ground(background: str, behind: Colour | None) -> Colour | None:
    if background in _NO_GROUND:
        return behind
    colour = _colour(background)
    if colour is None or (behind is None and colour[3] < 255):
        return None
    return over(colour, behind or WHITE)


def _font_points(name: str, value: str, inherited: float | None) -> float | None:
    if name == "font":
        value = size[0] if (size := _SIZE_IN_FONT.search(value)) else ""
    if not (length := _LENGTH.fullmatch(value)) or (number := float(length[1])) < 0:
        return None
    if number and length[2] in ("em", "%"):
        return None if inherited is None else inherited * number / (100 if length[2] == "%" else 1)
    return number * _LARGEST_REM if length[2] == "rem" else _points(value)


def _points(length: str) -> float | None:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS[found[2]] if found and found[2] in _POINTS else None


@functools.lru_cache(maxsize=4096)
def _colour(value: str) -> Colour | None:
    from tinycss2.color4 import Color, parse_color

    try:
        colour = parse_color(value)
    except ValueError:  # for an empty color()
        return None
    if not isinstance(colour, Color) or colour.space not in ("srgb", "hsl", "hwb"):  # tinycss2 takes no others to sRGB
        return None
    parts = (*colour.to("srgb").coordinates, colour.alpha)
    return [round(255 * min(max(part or 0, 0), 1)) for part in parts]


def _stands_in_a_text(element: Any) -> bool:
    return any(each is not None and each.type == TEXT and each.text.strip() for each in (element.prev, element.next))


def _text_nodes(root: Any, done: set[Any]) -> Iterator[Any]:
    waiting = [root]
    while waiting:
        if (node := waiting.pop()).type == TEXT:
            yield node
        elif node not in done and node.tag not in ("script", "style", "title", "template"):
            done.add(node)
            waiting += node.child_nodes
