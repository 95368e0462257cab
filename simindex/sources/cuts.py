"""Taking ranges of code points out of a document: out of its text, or out of the fields that it was joined from."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from simindex.sources.refusals import RefusedError

_BAD_BYTES = re.compile("[\udc80-\udcff]+")


class Cuts(NamedTuple):
    """Rising ranges of a text that had so many `characters` when it was compared."""

    ranges: list[tuple[int, int]]
    characters: int

    def applied_to(self, text: str) -> str:
        return self.applied_to_sections([text])[0]

    def applied_to_sections(self, sections: Sequence[str]) -> list[str]:
        """To the text that has them on a line each. No range crosses from one into the next."""
        if sum(map(len, sections)) + len(sections) - 1 != self.characters:
            raise RefusedError("read_otherwise")
        left, offset, at = [], 0, 0
        for section in sections:
            pieces, done = [], 0
            while at < len(self.ranges) and self.ranges[at][0] < offset + len(section):
                start, end = self.ranges[at]
                pieces.append(section[done : start - offset])
                done, at = end - offset, at + 1
            left.append("".join([*pieces, section[done:]]))
            offset += len(section) + 1
        return left

    def applied_to_raw(self, text: str) -> str:
        """To a text that has a surrogate for each bad byte, where the reader had one character for several.

        It may also have a byte order mark, which the reader had not.
        """
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        return mark + self._applied_to_escaped(text[len(mark) :])

    def _applied_to_escaped(self, text: str) -> str:
        if len(text) == self.characters:
            return self.applied_to(text)
        offsets, surplus, at = [offset for pair in self.ranges for offset in pair], 0, 0
        for run in _BAD_BYTES.finditer(text):
            while at < len(offsets) and offsets[at] + surplus <= run.start():
                offsets[at], at = offsets[at] + surplus, at + 1
            surplus += len(run[0]) - len(run[0].encode("utf-8", "surrogateescape").decode("utf-8", "replace"))
        offsets[at:] = [offset + surplus for offset in offsets[at:]]
        return Cuts(list(zip(offsets[::2], offsets[1::2], strict=True)), self.characters + surplus).applied_to(text)


class RowCuts(NamedTuple):
    """The cuts of a part, as NumPy columns in the order of rows and starts. A part may have millions."""

    rows: Any
    starts: Any
    ends: Any
    characters: Any

    def by_row(self) -> dict[int, Cuts]:
        cuts: dict[int, Cuts] = {}
        for row, start, end, characters in zip(*(column.tolist() for column in self), strict=True):
            cuts.setdefault(row, Cuts([], characters)).ranges.append((start, end))
        return cuts

    def between(self, first_row: int, stop_row: int) -> "RowCuts":
        rows = slice(*self.rows.searchsorted([first_row, stop_row]))
        return RowCuts(*(column[rows] for column in self))
