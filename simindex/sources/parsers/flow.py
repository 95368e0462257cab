"""Gathering the text of a word processor's document, with account of what is hidden or only a picture."""

import enum
import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from simindex.messages import Note
from simindex.sources.parsers.contract import Line, NeedsOcr, Parsed, page_ranges
from simindex.sources.parsers.ocr import FEWEST_CHARACTERS, read_picture, text_of
from simindex.sources.parsers.visibility import LARGE_PICTURE, close_gaps, count_characters, in_place_of
from simindex.sources.refusals import RefusedError

_AREA_OF_A_BYTE = 90  # square points of body text


class Hiding(enum.Enum):
    VANISHED = enum.auto()  # takes no room
    UNSEEN = enum.auto()  # tiny, or in the colour of its own shading
    PAGE_COLOURED = enum.auto()  # unseen, unless its page has a backdrop


class _Picture(NamedTuple):
    piece: int
    page: int
    area: float


class Flow:
    """`page` is as far as the file records page breaks. A backdrop is a shape or picture that text may run over."""

    def __init__(self, ocr: bool) -> None:
        self.pieces: list[str] = []
        self.page, self.hidden = 1, 0
        self._ocr, self._has_pictures = ocr, False
        self._large: list[_Picture] = []
        self._contents: list[bytes] = []
        self._page_coloured: dict[int, int] = {}  # the page of each such piece
        self._pages_with_backdrop: set[int] = set()
        self.has_backdrop_throughout = False

    def hide(self, text: str, hiding: Hiding) -> None:
        if hiding is Hiding.PAGE_COLOURED:  # its backdrop may be anchored further down
            self._page_coloured[len(self.pieces)] = self.page
            self.pieces.append(text)
        else:
            self.pieces.append(self._leave_out(text, takes_room=hiding is Hiding.UNSEEN))

    def add_backdrop(self) -> None:
        self._pages_with_backdrop.add(self.page)

    def add_picture(self, area: float, load: Callable[[], bytes]) -> None:
        self._has_pictures = True
        if area >= LARGE_PICTURE:
            self._large.append(_Picture(len(self.pieces), self.page, area))
            if self._ocr:
                self._contents.append(load())
            self.pieces.append("")

    def finish(self) -> Parsed | NeedsOcr:
        for piece, page in self._page_coloured.items():
            if not self.has_backdrop_throughout and page not in self._pages_with_backdrop:
                self.pieces[piece] = self._leave_out(self.pieces[piece], takes_room=True)
        contents, self._contents = self._contents, []
        if not contents:
            return self._parsed(self._large)
        return NeedsOcr([functools.partial(read_picture, content) for content in contents], self._with_texts)

    def _leave_out(self, text: str, takes_room: bool) -> str:
        """Counts it, and returns what stands in its place."""
        self.hidden += count_characters(text)
        if not takes_room:
            return ""
        return text if text.isspace() else in_place_of(text)

    def _with_texts(self, recognized: Sequence[list[Line]]) -> Parsed:
        texts = list(map(text_of, recognized))
        for picture, text in zip(self._large, texts, strict=True):
            self.pieces[picture.piece] = f"\n{text}\n" if text else ""
        return self._parsed(
            [each for each, text in zip(self._large, texts, strict=True) if len(text) < FEWEST_CHARACTERS]
        )

    def _parsed(self, unread: Sequence[_Picture]) -> Parsed:
        text = "".join(self.pieces)
        text = (close_gaps(text) if self.hidden else text).strip()
        if not text and self._has_pictures:
            raise RefusedError("no_words_found" if self._ocr else "only_pictures")
        if not text and self.hidden:
            raise RefusedError("only_hidden", self.hidden)
        areas, pages = [each.area for each in unread], [each.page for each in unread]
        return Parsed(text, picture_notes(areas, pages, text, self._ocr), self.hidden)


def picture_notes(areas: Sequence[float], pages: Sequence[int], text: str, ocr: bool) -> tuple[Note, ...]:
    """Where pictures are much of a document, it counts as read in part: others may differ in those alone."""
    are_much = 2 * sum(areas) > _AREA_OF_A_BYTE * len(text.encode("utf-8", "replace"))
    if not areas or (ocr and not are_much):
        return ()
    code = "wordless_pictures" if ocr else "much_in_pictures" if are_much else "some_pictures"
    return (Note.of(code, (page_ranges(pages),)),)
