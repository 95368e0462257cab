"""Taking out of a web page what its styles hide. No script is run, and no other file is fetched."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from resiliparse.parse.html import TEXT

from simindex.sources.parsers.visibility import TINY_POINTS, WHITE, Colour, blends_in, count_characters, in_place_of

Declarations = dict[str, str]

_LENGTH = re.compile(r"(-?\d*\.?\d+)(px|pt|em|rem|%)?")
_POINTS = {None: 0.75, "px": 0.75, "pt": 1, "em": 12, "rem": 12, "%": 0.12}
_OFF_THE_PAGE = -700  # points
_INLINE = {"span", "font", "i", "b", "em", "strong", "u", "s", "small", "sup", "sub", "q", "cite", "mark", "ins"}
_SITE_STYLE_CHARACTERS = 4000  # a longer sheet is a site's design, and slow to apply
_UNKNOWN_GROUND = (-100, -100, -100)


class _Look(NamedTuple):
    is_gone: bool = False
    is_invisible: bool = False
    is_tiny: bool = False
    colour: Colour = (0, 0, 0)
    ground: Colour = WHITE

    @property
    def is_seen(self) -> bool:
        return not (self.is_gone or self.is_invisible or self.is_tiny or blends_in(self.colour, self.ground))


def remove_unseen(tree: Any) -> int:
    """Returns how many characters went.

    Scripts and linked sheets may show whole blocks, or give them a ground. Where a page has any, only what is hidden
    in the middle of a visible text goes.
    """
    for reading in tree.document.query_selector_all("rt, rp"):
        reading.text = ""
    is_a_site = tree.document.query_selector("script, link[rel~=stylesheet]") is not None
    declared = _declarations(tree, is_a_site)
    suspects = [
        element for element, own in declared.items() if not _with(_Look(), own).is_seen or "background" in "".join(own)
    ]
    if is_a_site:
        suspects = [each for each in suspects if each.tag in _INLINE and _stands_in_a_text(each)]
    looks: dict[Any, _Look] = {}
    hidden, done = 0, set[Any]()
    for node in (node for suspect in suspects for node in _text_nodes(suspect, done)):
        if not (look := _look_of(node.parent, declared, looks)).is_seen and node.text.strip():
            hidden += count_characters(node.text)
            node.text = "" if look.is_gone else in_place_of(node.text)
    return hidden


def _declarations(tree: Any, is_a_site: bool) -> dict[Any, Declarations]:
    """Each element's own, the weakest first: attributes, then rules by their specificity, then its `style`."""
    select, declared = tree.document.query_selector_all, defaultdict[Any, Declarations](dict)
    for attribute, name in (
        ("hidden", "display"),
        ("color", "color"),
        ("bgcolor", "background"),
        ("background", "background"),
    ):
        for element in select(f"[{attribute}]"):
            declared[element][name] = "none" if attribute == "hidden" else element[attribute].lower()
    sheets = (each.text for each in select("style") if each.getattr("media") != "print")
    rules = [rule for sheet in sheets if not is_a_site or len(sheet) < _SITE_STYLE_CHARACTERS for rule in _rules(sheet)]
    for selector, declarations in sorted(rules, key=lambda rule: [rule[0].count(each) for each in "#."]):
        try:
            matching = select(selector)
        except ValueError:
            continue
        for element in matching:
            declared[element] |= declarations
    for element in select("[style]"):
        declared[element] |= _parsed_declarations(element["style"])
    return declared


def _rules(sheet: str) -> Iterator[tuple[str, Declarations]]:
    import tinycss2

    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule" and (declarations := _parsed_declarations(tinycss2.serialize(rule.content))):
            yield from (
                (each.strip(), declarations) for each in tinycss2.serialize(rule.prelude).split(",") if "::" not in each
            )


@functools.lru_cache(maxsize=4096)
def _parsed_declarations(style: str) -> Declarations:
    import tinycss2

    if not re.search("display|visibility|opacity|color|background|font|left|top|indent", style, re.IGNORECASE):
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
        look = looks[element] = _with(look, declared.get(element, {}))
    return look


def _with(look: _Look, own: Declarations) -> _Look:
    for name, value in own.items():
        if (name, value) == ("display", "none") or (
            name in ("left", "top", "text-indent", "margin-left") and (_points(value) or 0) < _OFF_THE_PAGE
        ):
            look = look._replace(is_gone=True)
        elif name == "visibility":
            look = look._replace(is_invisible=value != "visible")
        elif name == "opacity" and re.fullmatch(r"0*\.?0*", value) and "animation" not in own:
            look = look._replace(is_invisible=True)
        elif name == "font-size" and (points := _points(value)) is not None:
            look = look._replace(is_tiny=points <= TINY_POINTS)
        elif name == "color" and (colour := _colour(value)):
            look = look._replace(colour=colour[:3], is_invisible=look.is_invisible or not colour[3])
        elif name in ("background", "background-color", "background-image") and value not in ("none", "transparent"):
            look = look._replace(ground=(_colour(value) or _UNKNOWN_GROUND)[:3])
    return look


def _points(length: str) -> float | None:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS[found[2]] if found else None


@functools.lru_cache(maxsize=4096)
def _colour(value: str) -> Colour | None:
    from tinycss2.color3 import parse_color

    colour = parse_color(value)
    return [round(255 * part) for part in colour] if isinstance(colour, tuple) else None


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
