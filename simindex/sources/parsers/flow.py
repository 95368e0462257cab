"""Gathering the text of a word processor's document, with account of what is hidden or only a picture."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from simindex.messages import Note
from simindex.sources.parsers.contract import Line, NeedsOcr, Parsed, page_ranges
from simindex.sources.parsers.ocr import FEWEST_CHARACTERS, read_picture, text_of
from simindex.sources.parsers.visibility import LARGE_PICTURE, close_gaps, count_characters, in_place_of
from simindex.sources.refusals import RefusedError

_AREA_OF_A_BYTE = 90  # square points of body text


class _Picture(NamedTuple):
    piece: int
    page: int
    area: float


class Flow:
    """`page` is as far as the file records page breaks."""

    def __init__(self, ocr: bool) -> None:
        self.pieces: list[str] = []
        self.page, self.hidden = 1, 0
        self._ocr, self._has_pictures = ocr, False
        self._large: list[_Picture] = []
        self._contents: list[bytes] = []

    def hide(self, text: str, takes_room: bool) -> None:
        if count := count_characters(text):
            self.hidden += count
            self.pieces.append(in_place_of(text) if takes_room else "")
        elif takes_room:
            self.pieces.append(text)

    def add_picture(self, area: float, load: Callable[[], bytes]) -> None:
        self._has_pictures = True
        if area >= LARGE_PICTURE:
            self._large.append(_Picture(len(self.pieces), self.page, area))
            self._contents += [load()] if self._ocr else []
            self.pieces.append("")

    def finish(self) -> Parsed | NeedsOcr:
        contents, self._contents = self._contents, []
        if not contents:
            return self._parsed(self._large)
        return NeedsOcr([functools.partial(read_picture, content) for content in contents], self._with_texts)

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
