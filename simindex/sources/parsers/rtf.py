"""RTF, through striprtf. That knows no formatting and drops footnotes, so both are seen to first."""

import codecs
import math
import re
from dataclasses import dataclass, replace

from striprtf.striprtf import destinations, rtf_to_text

from simindex.sources.decoding import with_surrogates_paired
from simindex.sources.entries import ReadSettings
from simindex.sources.parsers.contract import NeedsOcr, Parsed
from simindex.sources.parsers.flow import Flow, Hiding
from simindex.sources.parsers.visibility import TINY_POINTS, WHITE, Colour, blends_in
from simindex.sources.refusals import RefusedError

_CONTROL = r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[89a-fA-F][0-9a-fA-F][@-\[\]-z|~]?|\\'[0-9a-fA-F]{2}|\\.|[{}]"
_FIRST_OF_TWO_BYTES = {"cp932": r"\x81-\x9f\xe0-\xfc", **dict.fromkeys(("gbk", "cp949", "cp950"), r"\x81-\xfe")}
_CODE_PAGE = re.compile(r"\\ansicpg(\d{1,5})")
_BEYOND_ASCII = re.compile(r"[\x80-\xff]+[@-~]?|(?<=^\\'[0-9a-fA-F]{2}).")  # with what may be a second byte
_PAGE_COLOUR = re.compile(r"\\background\b.{0,1000}?\\sn fillColor\}\s*\{\\sv (\d{1,8})\}", re.DOTALL)
_COLOUR_TABLE = re.compile(r"\\colortbl([^}]*)")
_AT_THE_END = ("footnote", "shptxt")  # notes, and text boxes
_DROPPED = ("fldinst", "nonshppict", "shprslt", "listtext", "pntext", "objdata")
_FRAME = tuple(part + pages for part in ("header", "footer") for pages in ("", "l", "r", "f"))
_DIVERTED = {*_AT_THE_END, *_DROPPED, *_FRAME, "pict"}
_TEXT_GROUNDS = ("cb", "chcbpat", "highlight")

_BEHIND_TEXT = {("shpwr", 3), ("shpfblwtxt", 1)}

# Noncharacters that are left in the text for `parse`. Some say how what follows looks, the others what stands there.
_SEEN, _DELETED, _VANISHED, _UNSEEN, _PAGE_COLOURED, _PICTURE, _BACKDROP, _NEW_PAGE = map(chr, range(0xFDD0, 0xFDD8))
_HIDINGS = {_VANISHED: Hiding.VANISHED, _UNSEEN: Hiding.UNSEEN, _PAGE_COLOURED: Hiding.PAGE_COLOURED}


@dataclass
class _State:
    """What a group inherits. Colours are numbers in the table."""

    output: list[str]
    is_text: bool = True
    font: str = ""
    in_a_header: bool = False
    is_deleted: bool = False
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
    source = _source_of(data)
    encoding = _encoding_of(source)
    marking = _Marking(source, encoding)
    text = rtf_to_text(marking.marked(), encoding, errors="replace")
    text = with_surrogates_paired(text)
    flow, pictures, kind = Flow(settings.ocr), iter(marking.pictures), _SEEN
    flow.has_backdrop_throughout = marking.has_backdrop_throughout
    for piece in re.split(f"([{_SEEN}-{_NEW_PAGE}])", text):
        if piece == _PICTURE and (picture := next(pictures, None)):
            flow.add_picture(picture.area, picture.content)
        elif piece == _BACKDROP:
            flow.add_backdrop()
        elif piece == _NEW_PAGE:
            flow.page += 1
        elif piece in (_SEEN, _DELETED, *_HIDINGS):
            kind = piece
        elif kind == _SEEN:
            flow.pieces.append(piece)
        elif kind != _DELETED:
            flow.hide(piece, _HIDINGS[kind])
    return flow.finish()


class _Marking:
    """The same RTF with marks wherever the look of its text changes, and its notes at the end."""

    def __init__(self, source: str, encoding: str) -> None:
        self._tokens, self._page_colour = _tokens_in(encoding), _colour_of_page(source)
        self._source, self._colours = source, _colours_of(source)
        self._body: list[str] = []
        self._notes: list[str] = []
        self._states = [_State(self._body)]
        self._kinds = {id(self._body): _SEEN, id(self._notes): ""}  # the last mark in each
        self._waiting_marks: list[str] = []  # for the next text: striprtf skips the groups that they arise in
        self.has_backdrop_throughout = False
        self.pictures: list[_Picture] = []

    def marked(self) -> str:
        at = 0
        while token := self._tokens.match(self._source, at):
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
            if state.is_text and token[0][0] != "\\":
                state.picture.digits.append(token[0])
            state.is_text &= token[0] != "\\*"
        elif word and word != "u":
            self._note_layout(word, int(token[2] or 1), state)
            self._apply(word, int(token[2] or 1), state)
        elif token[0] == "\\*":
            state.is_text = False
        elif state.is_text and token[0].strip("\r\n"):
            self._mark(state)
        if word == "par" and state.is_text:
            self._mark(replace(state, is_deleted=False, vanishes=False, is_tiny=False, colour=0))
        state.output.append(_rewritten(token))

    def _mark(self, state: _State) -> None:
        if self._kinds.get(id(state.output), kind := self._kind_of(state)) != kind:
            self._kinds[id(state.output)] = kind
            state.output.append(_as_rtf(kind))
        if state.output is self._body and self._waiting_marks:
            self._body += map(_as_rtf, self._waiting_marks)
            self._waiting_marks.clear()

    def _note_layout(self, word: str, number: int, state: _State) -> None:
        if (word, number) in _BEHIND_TEXT and state.in_a_header:
            self.has_backdrop_throughout = True
        elif (word, number) in _BEHIND_TEXT:
            self._waiting_marks.append(_BACKDROP)
        elif word in ("page", "pagebb") and number and state.is_text and state.output is self._body:
            self._waiting_marks.append(_NEW_PAGE)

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
            self._waiting_marks.append(_PICTURE)
        state.in_a_header |= word in _FRAME
        state.output = []

    def _apply(self, word: str, number: int, state: _State) -> None:
        if word == "plain":
            state.is_deleted = state.vanishes = state.is_tiny = False
            state.colour = state.ground = 0
        elif word == "pard":
            state.paragraph_ground, state.in_a_box = 0, state.in_a_box and state.output is self._notes
        elif word == "deleted":
            state.is_deleted = bool(number)
        elif word == "v":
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
        if state.is_deleted:
            return _DELETED
        if state.vanishes or state.is_tiny:
            return _VANISHED if state.vanishes else _UNSEEN
        colour, ground = (self._colours.get(each) for each in (state.colour, state.ground or state.paragraph_ground))
        if colour is None or (state.in_a_box and ground is None) or not blends_in(colour, ground or self._page_colour):
            return _SEEN
        return _UNSEEN if ground else _PAGE_COLOURED


def _source_of(data: bytes) -> str:
    """One character for each byte. Scripts write UTF-8 into RTF, whatever code page it names."""
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("latin-1")
    return re.sub(r"[^\0-\x7f]+", lambda found: _as_rtf(found[0]), text)


def _encoding_of(source: str) -> str:
    try:
        return codecs.lookup(f"cp{found[1]}").name if (found := _CODE_PAGE.search(source)) else "cp1252"
    except LookupError:
        return "cp1252"


def _tokens_in(encoding: str) -> re.Pattern[str]:
    """The second byte of a character that is not escaped may look like a brace or a backslash."""
    first = _FIRST_OF_TWO_BYTES.get(encoding)
    text = rf"(?:[{first}](?:[\x80-\xfe{{}}]|\\(?!'))|[^\\{{}}])++" if first else r"[^\\{}]+"
    return re.compile(f"{_CONTROL}|{text}", re.DOTALL)


def _rewritten(token: re.Match[str]) -> str:
    """striprtf decodes only bytes that are escaped, and only as far as they follow each other on one line."""
    if token[1]:
        return "\\tab " if token[1] in ("cell", "nestcell") else f"{token[0].rstrip()} "
    text = token[0] if token[0][0] == "\\" else token[0].replace("\r", "").replace("\n", "")
    return _BEYOND_ASCII.sub(lambda found: "".join(f"\\'{ord(byte):02x}" for byte in found[0]), text)


def _colour_of_page(source: str) -> Colour:
    found = _PAGE_COLOUR.search(source)
    return tuple(int(found[1]).to_bytes(4, "little")[:3]) if found else WHITE


def _as_rtf(characters: str) -> str:
    return "{\\uc0" + "".join(f"\\u{ord(each)} " for each in characters) + "}"


def _colours_of(source: str) -> dict[int, Colour]:
    table = _COLOUR_TABLE.search(source)
    entries = (re.findall(r"\\(?:red|green|blue)(\d{1,3})", each) for each in (table[1] if table else "").split(";"))
    return {number: tuple(map(int, parts)) for number, parts in enumerate(entries) if number and len(parts) == 3}
