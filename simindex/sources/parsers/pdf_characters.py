"""A page's characters as PDFium orders them, and their lines."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import repeat
from typing import Any

from simindex.sources.parsers.boxes import Box
from simindex.sources.parsers.contract import Line
from simindex.sources.parsers.pdfium_calls import four_each, function, handle_of, structs

HYPHEN = "\x02"  # as PDFium marks one at a line's end
_LEFT_OUT = "\0"
_LINE = re.compile(r"[^\s\0](?:[^\r\n\x02]*[^\s\0])?")  # which may end in a hyphen
_ACCENTS = dict(
    zip(
        "´`ˆ^¨˜~ˇ˘˙˚¸¯˝˛",
        "\u0301\u0300\u0302\u0302\u0308\u0303\u0303\u030c\u0306\u0307\u030a\u0327\u0304\u030b\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_PRIVATE = re.compile("[\ue000-\uf8ff\ufffd]")
_SAMPLES = 32
_GARBLED_SHARE = 0.15  # symbols and formulas stay below it


class Characters:
    """`text` has one character for each of PDFium's, so its positions can be asked about."""

    def __init__(self, page: Any, page_box: Box, quarter_turns: int) -> None:
        self._textpage, self._page_box, self._turns = page.get_textpage(), page_box, quarter_turns
        self._handle, count = handle_of(self._textpage), self._textpage.count_chars()
        text = self._textpage.get_text_range()
        if len(text) != count:
            codes = map(function("FPDFText_GetUnicode", 2), repeat(self._handle), range(count))
            text = "".join([chr(code) if 0 <= code <= 0x10FFFF else _LEFT_OUT for code in codes])
        self.text: str = text.replace("\ufffe", HYPHEN)

    def leave_out(self, positions: Sequence[int]) -> None:
        self._replace(dict.fromkeys(positions, _LEFT_OUT))

    def leave_out_garbled(self) -> bool:
        """Whether much of the text is in a font that does not say which characters it draws."""
        sample = [at for at in range(0, len(self.text), len(self.text) // _SAMPLES | 1) if not self.text[at].isspace()]
        if len(self._unmapped(sample)) <= _GARBLED_SHARE * len(sample):
            return False
        visible = [at for at, each in enumerate(self.text) if not each.isspace()]
        unmapped = self._unmapped(visible)
        are_few = len(unmapped) <= max(_GARBLED_SHARE * len(visible), 20)
        if are_few or _reads_as_words([self.text[at] for at in unmapped]):
            return False
        self.leave_out(unmapped)
        return True

    def join_accents(self) -> None:
        """TeX draws an accent and its letter one over the other."""
        changes: dict[int, str] = {}
        for at in [found.start() for found in _ACCENT.finditer(self.text)]:
            for letter in (at + 1, at - 1):
                if 0 <= letter < len(self.text) and self.text[letter].isalpha() and self._stands_over(at, letter):
                    joined = unicodedata.normalize("NFC", self.text[letter].replace("ı", "i") + _ACCENTS[self.text[at]])
                    if len(joined) == 1:
                        changes |= {at: _LEFT_OUT, letter: joined}
                        break
        self._replace(changes)

    def line_spans(self) -> list[tuple[int, int]]:
        return [found.span() for found in _LINE.finditer(self.text)]

    def boxes(self, positions: Sequence[int]) -> list[Box]:
        """Left, top, right and bottom on the upright page, as high as the font."""
        left, bottom, right, top = self._page_box
        boxes = structs("FPDFText_GetLooseCharBox", 4, len(positions), repeat(self._handle), positions)
        if self._turns == 0:
            return [(a - left, top - b, c - left, top - d) for a, b, c, d in boxes]
        if self._turns == 1:
            return [(d - bottom, a - left, b - bottom, c - left) for a, b, c, d in boxes]
        if self._turns == 2:
            return [(right - c, d - bottom, right - a, b - bottom) for a, b, c, d in boxes]
        return [(top - b, right - c, top - d, right - a) for a, b, c, d in boxes]

    def sizes(self, positions: Sequence[int]) -> list[float]:
        sizes = map(function("FPDFText_GetFontSize", 2, ctypes.c_double), repeat(self._handle), positions)
        matrices = structs("FPDFText_GetMatrix", 6, len(positions), repeat(self._handle), positions)
        return [abs(size) * math.hypot(matrix[2], matrix[3]) for size, matrix in zip(sizes, matrices, strict=True)]

    def lines(self, spans: Sequence[tuple[int, int]]) -> list[Line]:
        """A line is as high as its last character, since the first may be a footnote's number."""
        firsts, lasts = self.boxes([start for start, _ in spans]), self.boxes([stop - 1 for _, stop in spans])
        return [
            Line(self.text[start:stop], first[0], last[1], last[2], last[3])
            for (start, stop), first, last in zip(spans, firsts, lasts, strict=True)
        ]

    def _unmapped(self, positions: Sequence[int]) -> list[int]:
        errors = map(function("FPDFText_HasUnicodeMapError", 2), repeat(self._handle), positions)
        return [at for at, error in zip(positions, errors, strict=True) if error == 1 or _PRIVATE.match(self.text[at])]

    def _stands_over(self, accent: int, letter: int) -> bool:
        above, below = four_each("FPDFText_GetCharBox", "d", 2, repeat(self._handle), [accent, letter])
        along = slice(2, 4) if self._turns % 2 else slice(0, 2)
        return bool(below[along][0] - 0.5 < sum(above[along]) / 2 < below[along][1] + 0.5)

    def _replace(self, changes: dict[int, str]) -> None:
        if changes:
            letters = list(self.text)
            for at, letter in changes.items():
                letters[at] = letter
            self.text = "".join(letters)


def _reads_as_words(letters: Sequence[str]) -> bool:
    """TeX's bitmap fonts have no map either, but their codes are ASCII's."""
    lower = [each for each in letters if "a" <= each <= "z"]
    return 2 * len(lower) > len(letters) and 0.25 < sum(each in "aeiou" for each in lower) / len(lower) < 0.6
