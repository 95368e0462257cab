"""RTF, through striprtf. That knows no formatting and drops footnotes, so both are seen to first."""

import math
import re
from dataclasses import dataclass, replace

from striprtf.striprtf import destinations, rtf_to_text

from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import NeedsOcr, Parsed
from simindex.sources.parsers.flow import Flow
from simindex.sources.parsers.visibility import TINY_POINTS, WHITE, Colour, blends_in
from simindex.sources.refusals import RefusedError

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_COLOUR_TABLE = re.compile(r"\\colortbl([^}]*)")
_AT_THE_END = ("footnote", "shptxt")  # notes, and text boxes
_DROPPED = ("fldinst", "nonshppict", "shprslt", "listtext", "pntext", "objdata")
_FRAME = tuple(part + pages for part in ("header", "footer") for pages in ("", "l", "r", "f"))
_DIVERTED = {*_AT_THE_END, *_DROPPED, *_FRAME, "pict"}
_TEXT_GROUNDS = ("cb", "chcbpat", "highlight")

# Left in the text for `parse`: what follows is seen, is hidden, takes room unseen; a picture.
_SEEN, _VANISHED, _UNSEEN, _PICTURE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"


@dataclass
class _State:
    """What a group inherits. Colours are numbers in the table."""

    output: list[str]
    is_text: bool = True
    font: str = ""
    vanishes: bool = False
    is_tiny: bool = False
    colour: int = 0
    ground: int = 0
    paragraph_ground: int = 0
    in_a_box: bool = False
    picture: "_Picture | None" = None


@dataclass
class _Picture:
    words: dict[str, int]
    digits: list[str]

    @property
    def area(self) -> float:
        """Its sides are in twentieths of a point, and its scales in percent."""
        sides = (
            self.words.get(f"pic{side}goal", 0) * self.words.get(f"picscale{axis}", 100) for side, axis in ("wx", "hy")
        )
        return math.prod(sides) / 2000**2

    def content(self) -> bytes:
        return bytes.fromhex("".join(self.digits))


def parse(data: bytes, settings: ReadSettings) -> Parsed | NeedsOcr:
    marking = _Marking(data.decode("latin-1"))
    text = rtf_to_text(marking.marked(), errors="replace")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    flow, pictures, kind = Flow(settings.ocr), iter(marking.pictures), _SEEN
    for piece in re.split(f"([{_SEEN}-{_PICTURE}])", text):
        if piece == _PICTURE and (picture := next(pictures, None)):
            flow.add_picture(picture.area, picture.content)
        elif piece in (_SEEN, _VANISHED, _UNSEEN):
            kind = piece
        elif kind == _SEEN:
            flow.pieces.append(piece)
        else:
            flow.hide(piece, takes_room=kind == _UNSEEN)
    return flow.finish()


class _Marking:
    """The same RTF with marks wherever the look of its text changes, and its notes at the end."""

    def __init__(self, source: str) -> None:
        self._source, self._colours = source, _colours_of(source)
        self._body: list[str] = []
        self._notes: list[str] = []
        self._states = [_State(self._body)]
        self._kinds = {id(self._body): _SEEN, id(self._notes): ""}  # the last mark in each
        self._unmarked_pictures = 0
        self.pictures: list[_Picture] = []

    def marked(self) -> str:
        at = 0
        while token := _TOKEN.match(self._source, at):
            at = token.end() + (max(int(token[2] or 0), 0) if token[1] == "bin" else 0)
            if token[0] == "}" and len(self._states) == 2:
                self._mark(self._states[0])
                return "".join([*self._body, *self._notes, "}"])
            self._take(token)
        raise RefusedError("broken", "its groups do not close")

    def _take(self, token: re.Match[str]) -> None:
        state, word = self._states[-1], token[1]
        if token[0] == "{":
            self._states.append(replace(state))
        elif token[0] == "}":
            self._states.pop()
            if state.output is not self._states[-1].output:  # the group was opened where it stood
                self._states[-1].output.append("}")
        elif word in _DIVERTED:
            self._divert(word, state)
            return
        elif state.picture:
            state.picture.words[word or ""] = int(token[2] or 0)
            state.picture.digits += [] if token[0][0] == "\\" or not state.is_text else [token[0]]
            state.is_text &= token[0] != "\\*"
        elif word and word != "u":
            self._apply(word, int(token[2] or 1), state)
        elif token[0] == "\\*":
            state.is_text = False
        elif state.is_text and token[0].strip("\r\n"):
            self._mark(state)
        if word == "par" and state.is_text:
            self._mark(replace(state, vanishes=False, is_tiny=False, colour=0))
        state.output.append({"cell": "\\tab ", "nestcell": "\\tab "}.get(word, token[0]))

    def _mark(self, state: _State) -> None:
        if self._kinds.get(id(state.output), kind := self._kind_of(state)) != kind:
            self._kinds[id(state.output)] = kind
            state.output.append(_as_rtf(kind))
        if state.output is self._body and self._unmarked_pictures:
            self._body.append(_as_rtf(_PICTURE) * self._unmarked_pictures)
            self._unmarked_pictures = 0

    def _divert(self, word: str, state: _State) -> None:
        is_in_the_text = state.output is self._body or state.output is self._notes
        if word in _AT_THE_END and is_in_the_text:
            state.output, state.is_text, state.in_a_box = self._notes, True, word == "shptxt"
            state.vanishes = False
            self._notes.append(f"\\par {{{state.font}")
            return
        if word == "pict" and state.output is self._body:
            state.picture, state.is_text = _Picture({}, []), True
            self.pictures.append(state.picture)
            self._unmarked_pictures += 1
        state.output = []

    def _apply(self, word: str, number: int, state: _State) -> None:
        if word == "plain":
            state.vanishes, state.is_tiny, state.colour, state.ground = False, False, 0, 0
        elif word == "pard":
            state.paragraph_ground, state.in_a_box = 0, state.in_a_box and state.output is self._notes
        elif word in ("v", "deleted"):
            state.vanishes = bool(number)
        elif word == "fs":
            state.is_tiny = number <= 2 * TINY_POINTS
        elif word == "f":
            state.font = f"\\f{number} "
        elif word == "cf":
            state.colour = number
        elif word in _TEXT_GROUNDS:
            state.ground = number
        elif word == "cbpat":
            state.paragraph_ground = number
        elif word == "intbl":
            state.in_a_box = True
        elif word in destinations:
            state.is_text = False

    def _kind_of(self, state: _State) -> str:
        """In a table or a text box, the ground is not known."""
        if state.vanishes:
            return _VANISHED
        colour, ground = (self._colours.get(each) for each in (state.colour, state.ground or state.paragraph_ground))
        is_white = colour is not None and not (state.in_a_box and ground is None) and blends_in(colour, ground or WHITE)
        return _UNSEEN if state.is_tiny or is_white else _SEEN


def _as_rtf(mark: str) -> str:
    return f"{{\\uc0\\u{ord(mark)} }}"


def _colours_of(source: str) -> dict[int, Colour]:
    table = _COLOUR_TABLE.search(source)
    entries = (re.findall(r"\\(?:red|green|blue)(\d{1,3})", each) for each in (table[1] if table else "").split(";"))
    return {number: tuple(map(int, parts)) for number, parts in enumerate(entries) if number and len(parts) == 3}
